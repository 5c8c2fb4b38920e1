"""The networks that score candidates. `decode.scorer` runs the same weights without torch."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, pad

from learnopt.core.arrays import Floats
from learnopt.decode.scorer import Observation, ScorerShape, Weights
from learnopt.learn.policy.observations import Batch, Edges
from learnopt.nn.bipartite import FILTERS


class HalfConvolution(nn.Module):
    """x'_i = x_i W_root + b + sum over neighbours j of x_j MLP(e_ji), then layer normalisation.

    The edge network's last layer is linear, so its matrix is a sum of shared matrices weighted by
    its hidden units. Summing the neighbours for each unit first spares a matrix for each edge.
    """

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.embed = nn.Linear(features, width)
        self.edge = nn.Linear(1, FILTERS)
        self.mix = nn.Linear((1 + FILTERS) * width, width)
        # The units start as a constant and as the positive and negative parts of the coefficient.
        self.edge.weight.data[:, 0] = torch.tensor([0.0, 1.0, -1.0])
        self.edge.bias.data[:] = torch.tensor([0.2, 0.01, 0.01])

    def forward(self, own: Tensor, others: Tensor, edges: Edges) -> Tensor:
        sent = others.index_select(0, edges.senders)
        sums = [
            torch.zeros_like(own).index_add(0, edges.receivers, unit[:, None] * sent)
            for unit in self.edge(edges.values[:, None]).relu().T
        ]
        return layer_norm(self.mix(torch.cat([own, *sums], dim=1)), own.shape[1:]).relu()


class ScorerNetwork(nn.Module):
    """Two hidden layers on a candidate's features and, if there is a graph, on its embedding."""

    def __init__(self, shape: ScorerShape) -> None:
        super().__init__()
        layers = shape.layers()
        self.first = nn.Linear(*layers["first"])
        self.second = nn.Linear(*layers["second"])
        self.last = nn.Linear(*layers["last"])
        if shape.graph_width:
            self.columns = HalfConvolution(shape.column_features, shape.graph_width)
            self.rows = HalfConvolution(shape.row_features, shape.graph_width)

    def forward(self, batch: Batch) -> Tensor:
        """Shape (candidates, 1)."""
        inputs, graphs = batch.features, batch.graphs
        if graphs is not None:
            columns = self.columns.embed(graphs.column_features).relu()
            rows = self.rows(self.rows.embed(graphs.row_features).relu(), columns, graphs.to_rows)
            candidates = self.columns(columns[graphs.candidates], rows, graphs.to_candidates)
            inputs = torch.cat([inputs, candidates], dim=1)
        scores: Tensor = self.last(self.second(self.first(inputs).relu()).relu())
        return scores

    def start_from(self, weights: Weights) -> None:
        self.load_state_dict({name: torch.tensor(weights[name]) for name in self.state_dict()})


class States(Batch):
    """A batch with what each state's value is told from: a summary of the search, where there are
    any, and otherwise the mean of its candidates.
    """

    def __init__(
        self, states: Sequence[Observation], device: torch.device, summaries: Sequence[Floats] = ()
    ) -> None:
        super().__init__(states, device)
        if summaries:
            given = torch.as_tensor(np.array(summaries, np.float32), device=device)
            # Padded, so that one value network, and so one checkpoint, serves both.
            self.summaries = pad(given, (0, self.features.shape[1] - given.shape[1]))
        else:
            self.summaries = self.mean(self.features)


class QNetwork(nn.Module):
    """Q(s, a) = V(s) + the candidate's score against the mean of its state.

    States differ far more than their actions do. With V apart, the scorer need only rank, so it
    can start from an imitator's weights and is all that a solve runs.
    """

    def __init__(self, shape: ScorerShape) -> None:
        super().__init__()
        self.scorer = ScorerNetwork(shape)
        self.value = nn.Sequential(
            nn.Linear(shape.features, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 1)
        )
        self.spread: Tensor
        self.register_buffer("spread", torch.ones(()))

    def forward(self, batch: States) -> Tensor:
        """Shape (states, most candidates), and minus infinity where there is no candidate."""
        scores = self.spread * self.scorer(batch)
        offsets = self.value(batch.summaries) - batch.mean(scores)
        return batch.table((scores + offsets[batch.owners])[:, 0])
