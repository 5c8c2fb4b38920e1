"""A tour to find: the stops, what each leg costs, and the shape of the route."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from learnopt.core.arrays import Floats, Ints
from learnopt.tsp.metrics import Metric, distances


@dataclass(frozen=True, eq=False)
class TSP:
    """Make one with `from_points`, `from_latlon`, `from_matrix` or `learnopt.read`."""

    problem: ClassVar[str] = "tsp"

    metric: Metric
    points: Floats | None = field(default=None, repr=False)
    """Shape (stops, 2 or 3). Beside a matrix they are only for drawing."""
    costs: Floats | None = field(default=None, repr=False)
    """Shape (origins, destinations). The diagonal is 0, and a leg that cannot be used is inf."""
    labels: Sequence[str] | None = field(default=None, repr=False)
    name: str = "tour"
    fixed_edges: tuple[tuple[int, int], ...] = ()
    """Legs that the tour must use: either way round if the costs are symmetric."""
    start: int | None = None
    end: int | None = None
    open: bool = False

    @classmethod
    def from_points(cls, xy: ArrayLike, name: str = "tour") -> Self:
        return cls(Metric.EXACT, points=np.array(xy, dtype=float), name=name)

    @classmethod
    def from_matrix(cls, costs: ArrayLike, name: str = "tour") -> Self:
        matrix = np.array(costs, dtype=float)
        np.fill_diagonal(matrix, 0)
        return cls(Metric.MATRIX, costs=matrix, name=name)

    @property
    def size(self) -> int:
        stops = self.points if self.costs is None else self.costs
        assert stops is not None
        return len(stops)

    @property
    def symmetric(self) -> bool:
        return self.costs is None or bool(np.array_equal(self.costs, self.costs.T))

    def leg_costs(self, origins: Ints, destinations: Ints) -> Floats:
        """The cost of each leg. The two arrays broadcast."""
        if self.costs is not None:
            return self.costs[origins, destinations]
        assert self.points is not None
        lengths = distances(self.metric, self.points[origins], self.points[destinations])
        return np.where(origins == destinations, 0.0, lengths)

    def cost_matrix(self) -> Floats:
        """Shape (origins, destinations)."""
        stops = np.arange(self.size)
        return self.leg_costs(stops[:, None], stops[None, :])

    def evaluate(self, solution: Ints) -> float:
        """The length of a tour, which must be feasible."""
        assert np.array_equal(np.sort(solution), np.arange(self.size))
        legs = self.leg_costs(solution, np.roll(solution, -1))
        return float(legs[: -1 if self.open else None].sum())

    def labels_of(self, solution: Sequence[int]) -> list[str]:
        if self.labels is None:
            return list(map(str, solution))
        return [self.labels[stop] for stop in solution]
