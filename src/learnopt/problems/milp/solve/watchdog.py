"""Ending a solve that has no limit, where branching need never prove that there is no solution."""

import threading
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from learnopt.backends.interface import Request
from learnopt.core.budget import Budget
from learnopt.problems.milp.instance import MILP
from learnopt.problems.milp.solve.checked import Solved, solve_program

FIRST_WAIT_SECONDS, WAIT_SECONDS_PER_ENTRY = 10.0, 0.02
OWN_LIMITS = {"limits/time", "limits/nodes", "limits/totalnodes", "time_limit", "mip_max_nodes"}


class _Stop(threading.Event):
    """Also set when the caller's is, which is never set from here: it would end a whole batch."""

    def __init__(self, callers: threading.Event) -> None:
        super().__init__()
        self.callers = callers

    def is_set(self) -> bool:
        return super().is_set() or self.callers.is_set()


def unless_endless(
    instance: MILP, request: Request, budget: Budget, solve: Callable[[Request, Budget], Solved]
) -> Solved:
    """Give up if no solution has come for long, and the rows let an integer grow without end."""
    if budget.time_limit is not None or OWN_LIMITS & request.settings.keys():
        return solve(request, budget)
    wait = FIRST_WAIT_SECONDS + WAIT_SECONDS_PER_ENTRY * len(instance.linear_part.rows.values)
    stop, undecided = _Stop(budget.stop), True
    due = wait if request.restarts_clock else budget.elapsed + wait

    def watch(share: float | None, best: float | None, bound: float | None = None) -> None:
        nonlocal undecided
        budget.report(best, share, bound)
        if undecided and (best is not None or own.elapsed > due):
            undecided = False
            if best is None and _has_unbounded_integers(instance, Budget(wait, stop)):
                stop.set()

    own = Budget(None, stop, watch, budget.started)
    solved = solve(request, own)
    budget.started = own.started
    if solved.stopped_by == "interrupt" and not budget.stop.is_set():
        return replace(solved, stopped_by="limit", endless=solved.values is None)
    return solved


def _has_unbounded_integers(instance: MILP, budget: Budget) -> bool:
    """Whether a ray of the relaxation moves an integer. If none does, the tree is finite."""
    program = instance.linear_part
    free = program.integer & (np.isinf(program.lower) | np.isinf(program.upper))
    if not free.any():
        return False
    # Random costs are at right angles to no such ray.
    costs = free * np.random.default_rng(0).uniform(1, 2, len(free))
    relaxed = replace(program, costs=costs, integer=np.zeros_like(free))
    ways = (MILP.from_linear(replace(relaxed, maximise=way)) for way in (True, False))
    return any(solve_program(way, Request("highs"), budget).status == "unbounded" for way in ways)
