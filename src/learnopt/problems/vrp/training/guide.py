"""Training the fleets' guide, on plans that the search finds."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from learnopt.core.budget import Budget
from learnopt.core.config import Run, positive
from learnopt.core.model import Model
from learnopt.problems.vrp.generator import SHAPES, generate
from learnopt.problems.vrp.guide.features import FEATURES
from learnopt.problems.vrp.guide.scores import scored_legs
from learnopt.problems.vrp.model.instance import NO_STOP, VRP
from learnopt.problems.vrp.search.method import search_plan
from learnopt.problems.vrp.search.neighbours import find_neighbours
from learnopt.routing.training.guide import Example, GuideConfig, configure, generated, train_guide


@dataclass(frozen=True)
class FleetGuideConfig(GuideConfig):
    size: int = positive(320)
    shapes: tuple[str, ...] = ("clustered", "windows", *SHAPES, "windows", "roads")
    rounds: int = positive(4)
    batch: int = positive(4)
    uses: float = positive(14.0)
    held_out: int = positive(24)
    label_iterations: int = positive(500)
    """For each stop."""


@dataclass
class FleetLabeller:
    config: FleetGuideConfig
    guide: Model | None

    problem, features = "vrp", FEATURES

    def solve(self, instance: VRP) -> Example:
        iterations = self.config.label_iterations * len(instance.clients)
        plan = search_plan(instance, Budget(), iterations=iterations, guide=self.guide).plan
        following, near = np.full(instance.size, NO_STOP), find_neighbours(instance)
        for stops in plan.values():
            for stop, after in pairwise(stops):
                following[stop] = after
        legs = scored_legs(instance, near)
        a, b = legs.stops.T
        used = (following[a] == b) | ((following[b] == a) & near.undirected)
        return Example.of(legs.graph, used, np.ones_like(used))

    def example(self, solved: Example, rng: np.random.Generator) -> Example:
        return solved


def guide(run: Run) -> Model:
    """With --init, that guide is the starting point and also guides the search for labels."""
    config = configure(run, FleetGuideConfig(), SHAPES)
    return train_guide(run, config, FleetLabeller(config, run.init), generated(config, generate))
