"""Quick proofs that no tour exists, which name the stop at fault."""

from typing import Any

import numpy as np

from learnopt.core.arrays import Bools
from learnopt.core.clock import clock
from learnopt.io.text import shown
from learnopt.problems.tsp.instance import TSP
from learnopt.routing.sparse import CostMatrix, SparseCosts, count_usable

Legs = Any
"""Which legs are usable, as a square array of booleans: NumPy's, or SciPy's sparse one."""


def why_infeasible(instance: TSP) -> str | None:
    """Why forbidden legs rule out every tour. None means only that no quick reason was found."""
    if instance.costs is None or count_usable(instance.costs) == instance.size * (
        instance.size - 1
    ):
        return None
    usable = _usable_legs(instance, instance.costs)
    return (
        _cut_off(instance, usable)
        or _apart(instance, usable)
        or _dead_end(instance, usable)
        or _unmatched(instance, usable)
    )


def _usable_legs(instance: TSP, costs: CostMatrix) -> Legs:
    """Without those into a path's start or out of its end."""
    stops = np.arange(instance.size)
    may_enter, may_leave = stops != (instance.start if instance.open else -1), stops != instance.end
    if not isinstance(costs, SparseCosts):
        usable = (costs < np.inf) & may_enter & may_leave[:, None]
        np.fill_diagonal(usable, False)
        return usable
    with clock.paused():
        from scipy.sparse import csgraph, csr_array  # noqa: F401

    origins, destinations, _ = costs.legs()
    kept = may_leave[origins] & may_enter[destinations]
    return csr_array((kept[kept], (origins[kept], destinations[kept])), (len(stops), len(stops)))


def _cut_off(instance: TSP, usable: Legs) -> str | None:
    """A stop with no way in or no way out, unless it can be an end of the path."""
    no_way_in, no_way_out = usable.sum(axis=0) == 0, usable.sum(axis=1) == 0
    if (no_way_in & no_way_out).any():
        return f"No usable leg connects {_named(instance, no_way_in & no_way_out)} to the route."
    for stuck, end, way in ((no_way_in, instance.start, "to"), (no_way_out, instance.end, "from")):
        if instance.open and end is not None:
            stuck[end] = False
        if stuck.sum() > (instance.open and end is None):
            return f"No usable leg leads {way} {_named(instance, stuck)}."
    return None


def _apart(instance: TSP, usable: Legs) -> str | None:
    """Stops that no chain of legs joins to the start or to the end."""
    first = instance.start if instance.open else instance.start or 0
    last = instance.end if instance.open else first
    for legs, stop, cause in (
        (usable, first, "{} cannot be reached from {}."),
        (usable.T, last, "There is no way from {} to {}."),
        (usable + usable.T, 0, "{} cannot be reached from {}."),
    ):
        if stop is not None and (apart := ~_reached(legs, stop)).any():
            return cause.format(_named(instance, apart), shown(instance.label_of(stop)))
    return None


def _dead_end(instance: TSP, usable: Legs) -> str | None:
    """A stop with one neighbour, which a route cannot pass through."""
    lonely = (usable + usable.T).sum(axis=1) < 2
    ends = [stop for stop in (instance.start, instance.end) if instance.open and stop is not None]
    lonely[ends] = False
    if instance.size > 2 and lonely.sum() > 2 * instance.open - len(ends):
        return f"Only one other stop connects to {_named(instance, lonely)}, which is a dead end."
    return None


def _unmatched(instance: TSP, usable: Legs) -> str | None:
    """Stops that compete for too few next stops. Branch and cut settles smaller instances."""
    if isinstance(usable, np.ndarray):
        return None
    from scipy.sparse.csgraph import maximum_bipartite_matching

    left_over = maximum_bipartite_matching(usable, "column") < 0
    if left_over.sum() <= instance.open:
        return None
    return f"Too few legs lead on from some stops, such as {_named(instance, left_over)}."


def _reached(legs: Legs, start: int) -> Bools:
    seen: Bools = np.arange(legs.shape[0]) == start
    if not isinstance(legs, np.ndarray):
        from scipy.sparse.csgraph import breadth_first_order

        seen[breadth_first_order(legs, start, return_predecessors=False)] = True
        return seen
    frontier = seen.copy()
    while frontier.any():
        frontier = legs[frontier].any(axis=0) & ~seen
        seen |= frontier
    return seen


def _named(instance: TSP, stops: Bools) -> str:
    positions = np.flatnonzero(stops).tolist()
    names = ", ".join(map(shown, instance.labels_of(positions[:5])))
    return names + (f" and {len(positions) - 5} more" if len(positions) > 5 else "")
