"""Ending a solve that gets nowhere: one that finds no solution, or one whose proof has stalled."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from learnopt.backends.interface import Request
from learnopt.backends.settings import gap_in
from learnopt.core.budget import Budget, StopWhen
from learnopt.problems.milp.instance import MILP
from learnopt.problems.milp.solve.checked import Solved, solve_once

FIRST_WAIT_SECONDS = 10.0
WAIT_SECONDS_PER_ENTRY = 0.02
_STALL_SHARE = 0.5
"""The share of a usual solve's time before which no proof counts as stalled."""

Watchdog = Callable[[float, float | None, float | None], bool]
"""Says whether to stop, from the seconds so far, the best objective and the bound."""


def watched(solve: Callable[[Budget], Solved], budget: Budget, watchdog: Watchdog) -> Solved:
    """The result has `given_up` set if the watchdog ended the solve."""
    stop = StopWhen(budget.stop.is_set)

    def on_progress(share: float | None, best: float | None, bound: float | None = None) -> None:
        budget.report(best, share, bound)
        if not stop.is_set() and watchdog(own.elapsed, best, bound):
            stop.set()

    own = Budget(budget.time_limit, stop, on_progress, budget.started)
    solved = solve(own)
    budget.started = own.started
    if solved.stopped_by == "interrupt" and not budget.stop.is_set():
        return replace(solved, stopped_by="limit", given_up=True)
    return solved


class InfiniteTree:
    """No solution has come for long, and the rows let an integer grow without limit.

    Branching then need never prove that there is no solution.
    """

    def __init__(self, instance: MILP, request: Request, budget: Budget) -> None:
        self._instance = instance
        self._stop = budget.stop
        entries = len(instance.linear_part.rows.values)
        self._wait = FIRST_WAIT_SECONDS + WAIT_SECONDS_PER_ENTRY * entries
        self._due = self._wait + (0 if request.restarts_clock else budget.elapsed)

    def __call__(self, seconds: float, best: float | None, bound: float | None) -> bool:
        if best is None and seconds <= self._due:
            return False
        is_due = best is None
        self._due = math.inf
        return is_due and has_unbounded_integers(self._instance, Budget(self._wait, self._stop))


class StalledProof:
    """At its recent pace, the gap would take longer to close than a usual solve takes in all."""

    def __init__(self, request: Request, usual_seconds: float) -> None:
        self._usual_seconds = usual_seconds
        self._cutoff = request.cutoff
        self._gap = gap_in(request.settings) or 0.0
        self._times: list[float] = []
        self._distances: list[float] = []
        """At each of those times, how far the bound still had to move."""

    def __call__(self, seconds: float, best: float | None, bound: float | None) -> bool:
        # Until the root's LP gives a bound, beginning again would only repeat that LP.
        if best is None or bound is None:
            return False
        # SCIP reports a cutoff as its best objective, and that already allows for the gap.
        is_cutoff = self._cutoff is not None and math.isclose(best, self._cutoff)
        distance = abs(best - bound) - (0 if is_cutoff else self._gap * abs(best))
        self._times.append(seconds)
        self._distances.append(distance)
        halfway = bisect_left(self._times, (self._times[0] + seconds) / 2)
        recent_seconds = seconds - self._times[halfway]
        if seconds < _STALL_SHARE * self._usual_seconds or recent_seconds == 0:
            return False
        pace = (self._distances[halfway] - distance) / recent_seconds
        return distance > max(0, pace) * self._usual_seconds


def has_unbounded_integers(instance: MILP, budget: Budget) -> bool:
    """Whether a ray of the relaxation moves an integer. If none does, the tree is finite."""
    program = instance.linear_part
    free = program.integer & (np.isinf(program.lower) | np.isinf(program.upper))
    if not free.any():
        return False
    # Random costs are at right angles to no such ray.
    costs = free * np.random.default_rng(0).uniform(1, 2, len(free))
    relaxed = replace(program, costs=costs, integer=np.zeros_like(free))
    ways = (MILP(replace(relaxed, maximise=way)) for way in (True, False))
    return any(solve_once(way, Request("highs"), budget).status == "unbounded" for way in ways)
