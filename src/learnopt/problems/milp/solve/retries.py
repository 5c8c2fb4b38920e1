"""A whole solve. This is the only place that decides to run a solver again."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

from learnopt.backends.interface import Request
from learnopt.core.budget import Budget
from learnopt.parallel import Crashed
from learnopt.problems.milp.instance import MILP
from learnopt.problems.milp.solve.checked import Solved, solve_once
from learnopt.problems.milp.solve.portfolio import best_among, solve_together
from learnopt.problems.milp.solve.repair import TIGHTER
from learnopt.problems.milp.solve.watchdog import InfiniteTree, StalledProof, Watchdog, watched

_OWN_LIMITS = {"limits/time", "limits/nodes", "limits/totalnodes", "time_limit", "mip_max_nodes"}


@dataclass(frozen=True)
class Alternatives:
    """Other ways to solve the same program."""

    beside: Request | None = None
    """Runs on a second thread."""
    other_backend: Request | None = None
    """Its presolving and cuts may end a search that the first back end could not."""
    after_stall: Request | None = None
    """Takes over from a proof that stalls, as learned settings may on an odd day."""
    usual_seconds: float = math.inf
    """What `after_stall` usually takes."""


def solve_program(
    instance: MILP, request: Request, budget: Budget, alternatives: Alternatives | None = None
) -> Solved:
    alternatives = alternatives or Alternatives()
    beside = alternatives.beside
    # Preparing the arrays is done before a request restarts the clock.
    instance.scaled  # noqa: B018
    # A limit among the user's settings would begin anew with each attempt.
    has_own_limit = bool(_OWN_LIMITS & request.settings.keys())
    has_time = budget.remaining > 2 * alternatives.usual_seconds

    if alternatives.after_stall is not None and has_time and not has_own_limit:
        watchdog = StalledProof(request, alternatives.usual_seconds)
        solved = _attempt(instance, request, beside, budget, watchdog)
        if solved.given_up:
            start = request.start if solved.values is None else solved.values
            request = replace(alternatives.after_stall, start=start, restarts_clock=False)
            solved = _continued(instance, solved, _attempt(instance, request, beside, budget))
    elif budget.time_limit is None and not has_own_limit:
        solved = _attempt(
            instance, request, beside, budget, InfiniteTree(instance, request, budget)
        )
        if solved.given_up and solved.values is None and alternatives.other_backend is not None:
            request = replace(alternatives.other_backend, restarts_clock=False)
            solved = _attempt(
                instance, request, None, budget, InfiniteTree(instance, request, budget)
            )
    else:
        solved = _attempt(instance, request, beside, budget)

    if beside is not None and solved.backend != request.backend:
        request = beside
    return _with_tighter_tolerances(instance, request, budget, solved)


def _attempt(
    instance: MILP,
    request: Request,
    beside: Request | None,
    budget: Budget,
    watchdog: Watchdog | None = None,
) -> Solved:
    def solve(budget: Budget) -> Solved:
        if beside is None:
            return solve_once(instance, request, budget)
        return solve_together(instance, [request, beside], budget)

    return solve(budget) if watchdog is None else watched(solve, budget, watchdog)


def _continued(instance: MILP, first: Solved, second: Solved) -> Solved:
    """A second attempt that was cut off may not have got as far as the first."""
    stats = second.stats._replace(nodes=first.stats.nodes + second.stats.nodes)
    if second.stats.finished:
        return replace(second, stats=stats)
    best = best_among([second, first], instance.linear_part.sign)
    return replace(best, stats=stats, stopped_by=second.stopped_by, given_up=False)


def _with_tighter_tolerances(
    instance: MILP, request: Request, budget: Budget, solved: Solved
) -> Solved:
    """Solve again while the best solution holds only within the solver's tolerance."""
    with suppress(Crashed):
        for tighter in TIGHTER[request.backend]:
            if not solved.inexact or solved.stopped_by not in ("optimality", "gap"):
                break
            settings = {**request.settings, **tighter}
            exact = replace(request, settings=settings, incumbent=None, restarts_clock=False)
            again = solve_once(instance, exact, budget)
            if again.values is None and solved.values is not None:
                break
            solved = again
    return solved
