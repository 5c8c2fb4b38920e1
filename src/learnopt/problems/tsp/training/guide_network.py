"""The guide in torch. `guide/network.py` runs the same weights, compiled."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from learnopt.problems.tsp.guide.features import FEATURES
from learnopt.problems.tsp.guide.network import EDGE_SUM_SCALE


class Round(nn.Module):
    """Every city hears its edges, and then every edge hears its two cities."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.city = nn.Linear(2 * width, width)
        self.send = nn.Linear(width, width)
        self.edge = nn.Linear(width, width)

    def forward(
        self, edges: Tensor, cities: Tensor, incidence: "Incidence"
    ) -> tuple[Tensor, Tensor]:
        active = edges.relu()
        sums = incidence.onto_cities(active) * EDGE_SUM_SCALE
        cities = self.city(torch.cat([cities, sums], dim=1)).relu()
        return edges + self.edge(active) + incidence.onto_edges(self.send(cities)), cities


class Guide(nn.Module):
    def __init__(self, width: int, rounds: int) -> None:
        super().__init__()
        self.embed = nn.Linear(FEATURES, width)
        self.rounds = nn.ModuleList(Round(width) for _ in range(rounds))
        self.score = nn.Linear(width, 1)
        # Every round adds to the edges, which must not grow with the depth.
        for name, parameter in self.rounds.named_parameters():
            if "city" not in name:
                parameter.data /= rounds**0.5

    def forward(self, features: Tensor, ends: Tensor, size: int) -> Tensor:
        """Features of shape (edges, 2, features) and ends of shape (edges, 2) give log-odds."""
        incidence = Incidence(ends, size)
        edges = self.embed(features).relu().sum(dim=1)
        cities = edges.new_zeros(size, edges.shape[1])
        for layer in self.rounds:
            edges, cities = layer(edges, cities, incidence)
        logits: Tensor = self.score(edges.relu()).squeeze(1)
        return logits


class Incidence:
    """Sums between cities and edges. Each direction is the other's gradient, and both are gathers,
    which on a CPU are several times faster than the scatters that autograd would use."""

    def __init__(self, ends: Tensor, size: int) -> None:
        cities = ends.flatten()
        degrees = torch.bincount(cities, minlength=size)
        self.by_edge = cities, torch.arange(0, len(cities), 2, device=ends.device)
        self.by_city = cities.argsort(stable=True) // 2, degrees.cumsum(0) - degrees

    def onto_cities(self, edges: Tensor) -> Tensor:
        return _gather(edges, self.by_city, self.by_edge)

    def onto_edges(self, cities: Tensor) -> Tensor:
        return _gather(cities, self.by_edge, self.by_city)


Bags = tuple[Tensor, Tensor]


class _Gather(torch.autograd.Function):
    @staticmethod
    def forward(
        context: torch.autograd.function.FunctionCtx, rows: Tensor, bags: Bags, transposed: Bags
    ) -> Tensor:
        context.transposed = transposed  # type: ignore[attr-defined]
        return _sum_bags(rows, bags)

    @staticmethod
    def backward(
        context: torch.autograd.function.FunctionCtx, gradient: Tensor
    ) -> tuple[Tensor, None, None]:
        return _sum_bags(gradient, context.transposed), None, None  # type: ignore[attr-defined]


_gather: Callable[[Tensor, Bags, Bags], Tensor] = _Gather.apply


def _sum_bags(rows: Tensor, bags: Bags) -> Tensor:
    return nn.functional.embedding_bag(bags[0], rows.detach().contiguous(), bags[1], mode="sum")
