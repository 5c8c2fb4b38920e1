import numpy as np
import pytest
import torch
from scipy.sparse import random_array

from learnopt.decode.scorer import Observation, Scorer, ScorerShape
from learnopt.learn.loop.weights import weights_of
from learnopt.learn.policy.observations import Batch, Edges
from learnopt.learn.rl.scorer import HalfConvolution, QNetwork, ScorerNetwork, States
from learnopt.nn.bipartite import DEAD, FILTERS, Graph, Matrix

CPU = torch.device("cpu")


def observation(seed, shape):
    rng = np.random.default_rng(seed)
    features = rng.uniform(-1, 1, (3 + seed, shape.features)).astype(np.float32)
    if not shape.graph_width:
        return Observation(features)
    sparse = random_array((14, 30), density=0.3, format="csc", dtype=np.float32, random_state=rng)
    matrix = Matrix(sparse.indptr, sparse.indices, 2 * sparse.data - 1)
    places = rng.permutation([*range(9), *[DEAD] * 5]).astype(np.int32)
    columns = rng.permutation(30)[: 15 + seed].astype(np.int32)
    tables = (rng.random(size, np.float32) for size in ((len(columns), 4), (9, 3)))
    return Observation(features, Graph(matrix, columns, places, *tables))


@pytest.mark.parametrize("graph_width", [0, 16, 32])
def test_the_compiled_scorer_is_the_torch_one(graph_width):
    torch.manual_seed(0)
    shape = ScorerShape(6, 32, graph_width, 4, 3)
    network, states = ScorerNetwork(shape), [observation(seed, shape) for seed in range(4)]
    scorer = Scorer(shape, weights_of(network))
    expected = network(Batch(states, CPU))[:, 0] - network.last.bias
    assert np.concatenate([scorer(s) for s in states]) == pytest.approx(expected.detach(), abs=1e-5)
    some = np.array([4, 0, 2])
    assert scorer(states[3].only(some)) == pytest.approx(scorer(states[3])[some], abs=1e-5)


def test_the_half_convolution_is_the_slides_formula_with_a_matrix_for_each_edge():
    torch.manual_seed(0)
    layer, own, others = HalfConvolution(2, 16), torch.randn(3, 16), torch.randn(4, 16)
    edges = Edges(torch.tensor([0, 1, 3, 3]), torch.tensor([0, 0, 0, 2]), torch.randn(4))
    root, *shared = layer.mix.weight.T.reshape(1 + FILTERS, 16, 16)
    sums = own @ root + layer.mix.bias
    for j, i, value in zip(*edges, strict=True):
        hidden = layer.edge(value[None]).relu()
        sums[i] = sums[i] + others[j] @ sum(h * m for h, m in zip(hidden, shared, strict=True))
    expected = torch.nn.functional.layer_norm(sums, (16,)).relu()
    assert torch.allclose(layer(own, others, edges), expected, atol=1e-5)


def test_q_ranks_as_its_scorer_does_and_never_picks_what_is_not_there():
    shape = ScorerShape(6, 16)
    network, states = QNetwork(shape), [observation(seed, shape) for seed in range(4)]
    values, scorer = network(States(states, CPU)), Scorer(shape, weights_of(network.scorer))
    assert values.argmax(dim=1).tolist() == [scorer(state).argmax() for state in states]
    assert values.isfinite().sum(dim=1).tolist() == [3, 4, 5, 6]
