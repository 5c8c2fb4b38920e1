"""Any route as a round trip on a cost matrix, which is what the exact method and peers solve."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.core.errors import InputError
from learnopt.core.result import Answer
from learnopt.problems.tsp.instance import TSP
from learnopt.problems.tsp.reach import why_infeasible

MAX_STOPS = 5000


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


def fillers_in(costs: Floats, ratio: float, stops: int) -> Bools | None:
    """The legs, if any, whose cost such as 1e30 only says "avoid me". No cost is negative.

    They cost over `ratio` times a typical stop's cheapest leg, and more than a few whole tours.
    """
    cheapest = np.min(costs, axis=1, where=costs > 0, initial=np.inf)
    fillers: Bools = costs > np.median(cheapest) * ratio
    if fillers.any() and costs[fillers].min() > 4 * stops * costs[~fillers].max():
        return fillers
    return None


def route_of(instance: TSP, cycle: Ints) -> Ints | None:
    """The route that a round trip stands for, or None if it breaks one of the instance's rules."""
    route = instance.as_solution(cycle)
    if instance.open:
        dummy = int(np.argmax(cycle == instance.size))
        route = np.concatenate([cycle[dummy + 1 :], cycle[:dummy]])
        fits = instance.start in (None, route[0]) and instance.end in (None, route[-1])
        route = route[::-1] if instance.symmetric and not fits else route
    if instance.open or instance.fixed_edges or instance.costs is not None:
        try:
            instance.evaluate(route)
        except AssertionError:
            return None
    return route


def checked_answer(instance: TSP, cycle: Ints | None, method: str) -> Answer:
    """A heuristic's round trip as an answer, unless it breaks one of the instance's rules."""
    route = None if cycle is None else route_of(instance, cycle)
    if cycle is None:
        return Answer(None, reason=f"{method} was stopped before it had a tour.")
    if route is None and (reason := why_infeasible(instance)):
        return no_tour(reason)
    if route is None:
        return Answer(
            None,
            reason=f"{method} found no tour that keeps to the usable legs and the fixed edges. "
            "One may still exist: try search or exact, with a longer --time-limit.",
        )
    return Answer(route)


def unchanged_if_tied(instance: TSP, answer: Answer, order: Ints) -> Answer:
    """The user's order in place of an answer that is just as long, such as its reverse."""
    if answer.solution is None:
        return answer
    found, given = instance.length_of(answer.solution), instance.length_of(order)
    # Sums of whole costs are exact, and others depend a little on their order.
    rounding = 0 if found.is_integer() and given.is_integer() else 1e-14
    if not math.isclose(given, found, rel_tol=rounding):
        return answer
    try:
        instance.evaluate(order)
    except AssertionError:
        return answer
    return replace(answer, solution=order)


def no_tour(reason: str | None) -> Answer:
    """The answer once it is proven that no tour exists, with the stop at fault if there is one."""
    general = "Every tour needs a leg that cannot be used, or breaks a fixed edge."
    return Answer(None, proven=True, reason=reason or general)
