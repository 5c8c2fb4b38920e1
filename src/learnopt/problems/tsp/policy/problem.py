"""The tour as a `Problem`: choose the next city until none is left."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.core.model import Model
from learnopt.core.options import Job, SolveOptions
from learnopt.problems.tsp.instance import TSP
from learnopt.problems.tsp.policy.view import GuidedView, guide_in, tour_lengths
from learnopt.routing.metrics import Metric


@dataclass
class PartialTours:
    instances: Sequence[TSP]
    unvisited: Bools
    """Shape (rows, cities)."""
    tours: Ints
    """Shape (rows, cities), of which `length` columns are filled."""
    length: int = 0


def _turns_and_mirrors() -> Floats:
    """The square's eight symmetries, and the same turned a little further.

    Turned by much, a square of points looks unlike any that a network was trained on.
    """
    angles = np.add.outer([0, 0.2], np.arange(4) * np.pi / 2).ravel()
    turns = [np.array([[np.cos(a), np.sin(a)], [-np.sin(a), np.cos(a)]]) for a in angles]
    return np.array([turn * [side, 1] for turn in turns for side in (1, -1)])


class Tours:
    """Round trips. Training instances are uniform in the unit square."""

    name = "tsp"
    symmetries = _turns_and_mirrors()

    def __init__(self, guide: Model | None = None, from_corner: bool = False) -> None:
        """A local policy will read `guide` in place of its own. With `from_corner`, the expert
        starts at the lower left, where a network can tell which way round is anticlockwise."""
        self.guide, self.from_corner = guide, from_corner

    def generate(self, size: int, rng: np.random.Generator) -> TSP:
        return TSP(Metric.EXACT, points=rng.random((size, 2)))

    def start(self, instances: Sequence[TSP]) -> PartialTours:
        shape = len(instances), instances[0].size
        return PartialTours(instances, np.ones(shape, bool), np.empty(shape, np.int64))

    def features(self, state: PartialTours) -> Floats:
        """The coordinates, centred and scaled to unit variance."""
        points = np.array([instance.points for instance in state.instances])
        points -= points.mean(axis=1, keepdims=True)
        spread = points.std(axis=(1, 2), keepdims=True)
        features: Floats = points / np.where(spread > 0, spread, 1)
        return features

    def allowed(self, state: PartialTours) -> Bools:
        return state.unvisited

    def step(self, state: PartialTours, choices: Ints) -> PartialTours:
        state.unvisited[np.arange(len(choices)), choices] = False
        state.tours[:, state.length] = choices
        state.length += 1
        return state

    def finished(self, state: PartialTours) -> Bools:
        return np.full(len(state.tours), state.length == state.tours.shape[1])

    def cost(self, state: PartialTours) -> Floats:
        lengths, first = [], 0
        for instance, rows in groupby(state.instances):
            last = first + len(list(rows))
            lengths.append(tour_lengths(instance, state.tours[first:last]))
            first = last
        return np.concatenate(lengths)

    def order_costs(self, instances: Sequence[TSP], orders: Ints) -> Floats:
        return np.concatenate(list(map(tour_lengths, instances, orders)))

    def local_view(self, model: Model | None) -> GuidedView:
        return GuidedView(self.guide or (model and guide_in(model)))

    def expert(self, instance: TSP) -> Ints:
        """The product's own search, from a fixed start and anticlockwise so that labels agree."""
        from learnopt.problems.tsp.search.method import search

        tour: Ints = search(instance, Job(SolveOptions(iterations=instance.size // 2))).solution
        assert instance.points is not None
        x, y = instance.points[tour].T
        if x @ np.roll(y, -1) < y @ np.roll(x, -1):
            tour = tour[::-1]
        start = instance.points.sum(axis=1).argmin() if self.from_corner else 0
        return np.roll(tour, -int(np.argmax(tour == start)))
