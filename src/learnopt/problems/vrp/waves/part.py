"""Some orders and some vehicles as an instance of their own, and the search on it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from learnopt.core.arrays import Ints
from learnopt.core.budget import Budget
from learnopt.problems.vrp.check.kinds import Kind
from learnopt.problems.vrp.check.score import first_sound_plan
from learnopt.problems.vrp.engine.search import search_plan
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Route
from learnopt.problems.vrp.model.rows import with_rows
from learnopt.problems.vrp.model.stops import NO_STOP


@dataclass(frozen=True)
class Effort:
    """What one wave may spend. With no limit at all, the search has its usual effort."""

    budget: Budget = field(default_factory=Budget)
    iterations: int | None = None
    iterations_a_stop: int | None = None
    seed: int = 0
    threads: int = 1

    def part(self, share: float) -> "Effort":
        """With this share of the time that is left."""
        return replace(self, budget=self.budget.part(share * self.budget.remaining))

    def search(self, instance: VRP) -> list[Route]:
        iterations = self.iterations
        if self.iterations_a_stop is not None:
            iterations = self.iterations_a_stop * len(instance.clients)
        found = search_plan(
            instance, self.budget, iterations=iterations, seed=self.seed, threads=self.threads
        )
        return first_sound_plan(instance, [found.plan, *found.earlier]).routes


class Part:
    """Its rows are the orders, then the stops where their goods are picked up, then the depots."""

    def __init__(self, whole: VRP, orders: Ints, fleet: Sequence[Kind]) -> None:
        sources = np.setdiff1d(whole.stops.picked_up_at[orders], [NO_STOP, *orders])
        self.rows = np.concatenate([orders, sources, np.flatnonzero(whole.is_depot)])
        most = None if whole.only_vehicles else max(1, len(orders))
        fleet = [Kind(vehicle, positions[:most]) for vehicle, positions in fleet]
        self.vehicles = [position for kind in fleet for position in kind.positions]
        rows = tuple(replace(vehicle, count=len(positions)) for vehicle, positions in fleet)
        self.instance = with_rows(whole, self.rows, rows)
        if whole.only_vehicles:
            new = {position: index for index, position in enumerate(self.vehicles)}
            only_vehicles = {
                stop: frozenset(new[position] for position in positions if position in new)
                for stop, positions in self.instance.only_vehicles.items()
            }
            self.instance = replace(self.instance, only_vehicles=only_vehicles)

    def in_the_whole(self, route: Route) -> Route:
        row_of = defaultdict(lambda: NO_STOP, {s: int(self.rows[s]) for s in route.path})
        activities = [
            each._replace(
                stop=row_of[each.stop], collects=tuple(map(row_of.__getitem__, each.collects))
            )
            for each in route.activities
        ]
        return Route(self.vehicles[route.vehicle], activities, route.cost)
