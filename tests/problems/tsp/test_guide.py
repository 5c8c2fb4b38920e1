from dataclasses import replace

import numpy as np
import pytest
import torch

import learnopt
from learnopt import TSP, InputError
from learnopt.core.budget import Budget
from learnopt.core.config import Run
from learnopt.core.options import TrainOptions
from learnopt.learn.loop.weights import load_weights
from learnopt.problems.tsp.generator import SHAPES, generate
from learnopt.problems.tsp.guide.scores import edge_logits
from learnopt.problems.tsp.search.cycle import as_cycle
from learnopt.problems.tsp.training.guide import Sources, guide
from learnopt.problems.tsp.training.guide_examples import solve
from learnopt.problems.tsp.training.guide_network import Guide, Incidence

GUIDE = learnopt.load_model("guide")


def scores_by_stops(instance):
    cycle = as_cycle(instance)
    graph = cycle.graph(Budget())
    stops = np.sort(np.argsort(cycle.city_of)[graph.ends])
    return edge_logits(graph, GUIDE, Budget())[np.lexsort(stops.T)]


@pytest.mark.parametrize(("shape", "size"), [("uniform", 3500), ("lines", 77), ("roads", 50)])
def test_the_compiled_network_is_the_torch_one(shape, size):
    instance = generate(size, np.random.default_rng(1), shape)
    solved = solve(instance, None, 0)
    example = solved.example()
    network = Guide(GUIDE.architecture["width"], GUIDE.architecture["rounds"])
    load_weights(network, GUIDE)
    expected = network(
        torch.tensor(example.features), torch.tensor(example.ends).long(), example.size
    )
    actual = edge_logits(solved.cycle.graph(Budget()), GUIDE, Budget())
    np.testing.assert_allclose(actual, expected.detach(), atol=1e-3)


def test_the_sums_have_the_right_gradients():
    incidence = Incidence(torch.tensor([[0, 1], [2, 1], [0, 3], [1, 3]]), 5)
    for function, rows in ((incidence.onto_cities, 4), (incidence.onto_edges, 5)):
        values = torch.arange(2.0 * rows, dtype=torch.float64).view(rows, 2).requires_grad_()
        assert torch.autograd.gradcheck(function, values)


def test_scale_and_place_do_not_matter():
    points = np.random.default_rng(2).random((80, 2))
    plain, moved = (scores_by_stops(TSP.from_points(xy)) for xy in (points, 1e6 * points + 5e7))
    np.testing.assert_allclose(plain, moved, atol=1e-2)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_shipped_guide_knows_more_than_geometry(shape):
    hits = np.zeros(2)
    for seed in range(4):
        instance = generate(120, np.random.default_rng([9, seed]), shape)
        solved = solve(instance, None, 100)
        example, graph = solved.example(), solved.cycle.graph(Budget())
        for index, model in enumerate((GUIDE, None)):
            ranked = np.argsort(-edge_logits(graph, model, Budget())[example.free])
            hits[index] += example.used[example.free][ranked[:120]].sum()
    assert hits[0] > hits[1]


@pytest.mark.parametrize("workers", [1, 2])
def test_training_learns_and_its_model_guides_a_search(tmp_path, workers):
    config = {"width": 16, "rounds": 2, "held_out": 6, "warmup_steps": 5, "learning_rate": 0.01}
    output = tmp_path / "mine.safetensors"
    model = learnopt.train(
        "tsp", method="guide", size=40, steps=60, config=config, output=output, workers=workers
    )
    assert model.results["surprise"] < 1.5
    result = learnopt.solve(generate(50, np.random.default_rng(0)), model=output)
    assert (result.model, result.status) == ("mine", "feasible")


@pytest.mark.parametrize(
    "change", [{"width": 48}, {"width": 0}, {"rounds": 10**9}, {"rounds": "9"}]
)
def test_a_guide_whose_sizes_are_wrong_is_refused(change):
    damaged = replace(GUIDE, architecture=GUIDE.architecture | change)
    with pytest.raises(InputError, match="damaged"):
        learnopt.solve(generate(20, np.random.default_rng(0)), model=damaged)


def test_a_guide_whose_scores_overflow_is_refused():
    damaged = replace(GUIDE, weights={name: 1e5 * array for name, array in GUIDE.weights.items()})
    with pytest.raises(InputError, match="not finite"):
        learnopt.solve(generate(20, np.random.default_rng(0)), model=damaged)


def test_a_region_is_labelled_with_its_part_of_the_tour():
    rng = np.random.default_rng(0)
    example = solve(generate(300, rng), GUIDE, 50).region(100, rng).example()
    assert 100 < example.size < 140
    assert example.used[~example.free].all()
    assert example.size - 2 <= example.used.sum() <= example.size


def test_training_takes_lists_and_solves_each_instance_once(tmp_path, monkeypatch):
    rng, solved = np.random.default_rng(0), []
    own = [generate(30, rng, "roads"), generate(90, rng), generate(30, rng).with_route(open=True)]
    monkeypatch.setattr(
        "learnopt.problems.tsp.training.guide.solve",
        lambda *args: solved.append(args[0]) or solve(*args),
    )
    settings = {"width": 16, "rounds": 1}
    run = Run("tsp", TrainOptions(steps=3, size=40), tmp_path / "m.safetensors", "", None, settings)
    assert guide(run, Sources(own, own[:1], own[1:])).results["instances"] == 2
    assert sorted(map(id, solved)) == sorted(map(id, own))


@pytest.mark.parametrize("shift", [-20, 20])
def test_a_guide_whose_odds_do_not_add_up_is_set_aside(shift):
    lost = replace(
        GUIDE, weights=GUIDE.weights | {"score.bias": GUIDE.weights["score.bias"] + shift}
    )
    instance = generate(300, np.random.default_rng(0))
    tours = [
        learnopt.solve(instance, model=m, iterations=0).solution for m in (lost, "none", GUIDE)
    ]
    assert tours[0] == tours[1] != tours[2]
