"""Several observations as one batch of tensors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from learnopt.decode.scorer import Observation
from learnopt.nn.bipartite import Graph, list_edges


class Edges(NamedTuple):
    senders: Tensor
    receivers: Tensor
    values: Tensor


class Graphs(NamedTuple):
    """One graph with a component for each state."""

    column_features: Tensor
    row_features: Tensor
    candidates: Tensor
    """Their places among the columns."""
    to_rows: Edges
    to_candidates: Edges


class Batch:
    """The candidates of all states lie in one list. `table` gives each state a row of its own."""

    def __init__(self, observations: Sequence[Observation], device: torch.device) -> None:
        counts = np.array([len(observation.features) for observation in observations])
        features = np.concatenate([observation.features for observation in observations])
        self.features = torch.as_tensor(features, device=device)
        self.counts = torch.as_tensor(counts, device=device)
        self.owners = torch.repeat_interleave(self.counts)
        self.present = torch.arange(int(counts.max()), device=device) < self.counts[:, None]
        graphs = [graph for _, graph in observations if graph is not None]
        self.graphs = _joined(graphs, counts.tolist(), device) if graphs else None

    def add_noise(self, deviation: float, rng: np.random.Generator) -> None:
        """Like the penalty of ridge regression, it keeps a scorer from fitting chance."""
        if deviation:
            noise = torch.from_numpy(rng.standard_normal(self.features.shape, np.float32))
            self.features = self.features + deviation * noise.to(self.features.device)

    def table(self, values: Tensor, filler: float = -torch.inf) -> Tensor:
        """Shape (states, most candidates)."""
        return values.new_full(self.present.shape, filler).masked_scatter(self.present, values)

    def mean(self, values: Tensor) -> Tensor:
        """Over each state's candidates: from shape (candidates, n) to (states, n)."""
        return torch.segment_reduce(values, "mean", lengths=self.counts)


def _joined(graphs: Sequence[Graph], counts: Sequence[int], device: torch.device) -> Graphs:
    room = max(len(graph.matrix.values) for graph in graphs)
    ends, values = np.empty((room, 2), np.int64), np.empty(room, np.float32)
    candidates, to_rows, to_candidates = [], [], []
    first_column = first_row = first_candidate = 0
    for graph, count in zip(graphs, counts, strict=True):
        edges = list_edges(graph, ends, values)
        columns, rows = ends[:edges, 0], ends[:edges, 1] + first_row
        own = np.searchsorted(columns, count)
        to_rows.append((columns + first_column, rows, values[:edges].copy()))
        to_candidates.append((rows[:own], columns[:own] + first_candidate, values[:own].copy()))
        candidates.append(np.arange(count) + first_column)
        first_column += len(graph.columns)
        first_row += len(graph.row_features)
        first_candidate += count

    def joined(parts: Sequence[np.ndarray]) -> Tensor:
        return torch.as_tensor(np.concatenate(parts), device=device)

    return Graphs(
        joined([graph.column_features for graph in graphs]),
        joined([graph.row_features for graph in graphs]),
        joined(candidates),
        Edges(*map(joined, zip(*to_rows, strict=True))),
        Edges(*map(joined, zip(*to_candidates, strict=True))),
    )
