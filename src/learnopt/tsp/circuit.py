"""Any route as a round trip on a cost matrix, which is what the exact method and peers solve."""

from dataclasses import dataclass
from itertools import permutations
from typing import Self

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.core.errors import InputError
from learnopt.core.result import Answer
from learnopt.tsp.instance import TSP
from learnopt.tsp.reach import why_infeasible

MAX_STOPS = 5000
TINY = 3
"""Up to this many stops every order is tried, as most solvers refuse so few."""


@dataclass(frozen=True)
class Circuit:
    """A path gets one more node, which is free to reach and joins its two ends."""

    instance: TSP
    costs: Floats
    """Shape (nodes, nodes); inf on the diagonal and for a leg that cannot be used."""
    fixed: Ints
    """Shape (legs, 2). Either way round if the costs are symmetric."""
    symmetric: bool

    @classmethod
    def of(cls, instance: TSP, method: str) -> Self:
        check_size(instance, method, MAX_STOPS)
        costs = np.pad(instance.cost_matrix(), (0, int(instance.open)))
        np.fill_diagonal(costs, np.inf)
        return cls(instance, costs, fixed_legs(instance), instance.symmetric)

    @property
    def size(self) -> int:
        return len(self.costs)

    def cycle_of(self, solution: Ints) -> Ints:
        return np.append(solution, self.instance.size) if self.instance.open else solution


def check_size(instance: TSP, method: str, limit: int) -> None:
    if instance.size > limit:
        raise InputError(
            f"{instance.name}: the method {method} takes up to {limit:,} stops, not "
            f"{instance.size:,}. Use the default method, search."
        )


def cannot(instance: TSP, method: str, what: str) -> InputError:
    return InputError(
        f"{instance.name}: the method {method} cannot solve {what}. Use search or exact."
    )


def fixed_legs(instance: TSP) -> Ints:
    """The fixed edges, and the legs that tie a path's given ends to the joining node."""
    legs = list(instance.fixed_edges)
    if instance.open and instance.start is not None:
        legs.append((instance.size, instance.start))
    if instance.open and instance.end is not None:
        legs.append((instance.end, instance.size))
    pairs = np.array(legs, dtype=np.int64).reshape(-1, 2)
    return np.unique(np.sort(pairs) if instance.symmetric else pairs, axis=0) if legs else pairs


def route_of(instance: TSP, cycle: Ints) -> Ints | None:
    """The route that a round trip stands for, or None if it breaks one of the instance's rules."""
    legs = fixed_legs(instance)
    following = np.empty_like(cycle)
    following[cycle] = np.roll(cycle, -1)
    kept = following[legs[:, 0]] == legs[:, 1]
    if not kept.all() and instance.symmetric:
        kept |= following[legs[:, 1]] == legs[:, 0]
    first = instance.size if instance.open else instance.start or 0
    route = np.roll(cycle, -int(np.argmax(cycle == first)))[int(instance.open) :]
    if instance.open and (
        instance.start not in (None, route[0]) or instance.end not in (None, route[-1])
    ):
        route = route[::-1]
    usable = np.isfinite(instance.leg_costs(route, np.roll(route, -1)))
    return route if kept.all() and usable[: -1 if instance.open else None].all() else None


def checked_answer(instance: TSP, cycle: Ints | None, method: str) -> Answer:
    """A heuristic's round trip as an answer, unless it breaks one of the instance's rules."""
    route = None if cycle is None else route_of(instance, cycle)
    if cycle is None:
        return Answer(None, reason=f"{method} was stopped before it had a tour.")
    if route is None and why_infeasible(instance):
        return no_tour(instance)
    if route is None:
        return Answer(
            None,
            reason=f"{method} found no tour that keeps to the usable legs and the fixed edges. "
            "Try the method search or exact.",
        )
    return Answer(route)


def try_every_order(instance: TSP) -> Answer:
    """The optimum of a tiny instance."""
    orders = permutations(range(instance.size + instance.open))
    routes = [route_of(instance, np.array(order)) for order in orders if order[0] == 0]
    best = min(
        (route for route in routes if route is not None), key=instance.evaluate, default=None
    )
    return no_tour(instance) if best is None else Answer(best, proven=True)


def no_tour(instance: TSP) -> Answer:
    """The answer once it is proven that no tour exists, with the stop at fault if there is one."""
    general = "Every tour needs a leg that cannot be used, or breaks a fixed edge."
    return Answer(None, proven=True, reason=why_infeasible(instance) or general)
