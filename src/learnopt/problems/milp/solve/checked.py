"""One run of either back end, to a solution that has been checked."""

from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from learnopt.backends.interface import Ending, Request, Run, finite
from learnopt.backends.scip import parameters as scip_parameters
from learnopt.backends.settings import Given
from learnopt.core.arrays import Floats
from learnopt.core.budget import Budget
from learnopt.core.result import Answer, SolveStats, Status, StoppedBy
from learnopt.parallel import Crashed
from learnopt.problems.milp.instance import MILP, Values
from learnopt.problems.milp.solve import scip_run
from learnopt.problems.milp.solve.repair import TIGHTER, repaired

BACKENDS = {"scip": "SCIP", "highs": "HiGHS"}
GIVEN_UP = (
    "It found no solution, and with integers that have no bounds it might search without end. "
    "Give them bounds, or give a --time-limit to search for longer."
)
_LEAST_SECONDS = 1.0
"""For repairing the solution of a solve that used all of its time."""


@dataclass(frozen=True, eq=False)
class Solved:
    """What a solve found. The values hold, to `tolerance`."""

    backend: str
    status: Status
    values: Floats | None
    objective: float | None
    bound: float | None
    stopped_by: StoppedBy
    stats: SolveStats
    tolerance: float
    inexact: bool = False
    """The solver claimed a better solution, which does not hold."""
    given_up: bool = False
    """A watchdog ended it."""

    @property
    def reason(self) -> str | None:
        if self.given_up and self.values is None:
            return GIVEN_UP
        if self.inexact:
            return (
                f"{BACKENDS.get(self.backend, self.backend)}'s best solution breaks a constraint, "
                "through rounding errors. Make the largest coefficients and limits smaller."
            )
        return "It stopped before it found a solution." if self.status == "unknown" else None

    def answer(self, instance: MILP) -> Answer:
        status = self.status
        solution = None
        if self.values is not None:
            solution = Values(instance.linear_part.by_name(self.values), self.tolerance)
        no_optimum = status == "unbounded" or status == "infeasible-or-unbounded"
        return Answer(
            solution,
            proven=status in ("optimal", "infeasible"),
            bound=self.bound,
            reason=self.reason,
            unbounded=status if no_optimum else None,  # type: ignore[arg-type]
            effort=self.stats,
            stopped_by=self.stopped_by,
        )


def parse_settings(backend: str, given: Given) -> dict[str, Any]:
    """The checked values of `--set`."""
    if backend == "scip":
        return scip_parameters.parse_settings(given)
    from learnopt.backends.highs import parameters as highs_parameters

    return highs_parameters.parse_settings(given)


def solve_once(instance: MILP, request: Request, budget: Budget) -> Solved:
    with _run(instance, request, budget) as run:
        return _checked(instance, run, request, budget)


def _checked(instance: MILP, run: Run, request: Request, budget: Budget) -> Solved:
    """From a solver's claims. The request's back end does any repair."""
    if request.cutoff is not None:
        run = _within(run, request.cutoff, instance.linear_part.sign)
    ending = run.ending
    if ending == "infeasible-or-unbounded":
        ending = _which_of_the_two(instance, request, budget)
    solved = Solved(
        backend=request.backend,
        status="unknown",
        values=None,
        objective=None,
        bound=None,
        stopped_by=run.stopped_by,
        stats=run.stats,
        tolerance=0.0,
    )
    if ending == "infeasible-or-unbounded":
        return replace(solved, status=ending)
    if ending == "infeasible" or ending == "unbounded":
        stats = run.stats._replace(finished=True, counted_seconds=run.stats.seconds)
        # Where only the cutoff is out of reach, it is a bound on the objective.
        bound = request.cutoff if ending == "infeasible" else None
        return replace(solved, status=ending, bound=bound, stopped_by="optimality", stats=stats)
    complete = partial(_with_best_rest, instance, request.backend, budget)
    values, tolerance, inexact = repaired(instance, run, complete)
    solved = replace(solved, bound=finite(run.bound), tolerance=tolerance, inexact=inexact)
    if values is None:
        return solved
    status: Status = "optimal" if ending == "optimal" and not inexact else "feasible"
    objective = instance.objective(values)
    return replace(solved, status=status, values=values, objective=objective)


def _within(run: Run, cutoff: float, sign: int) -> Run:
    """Solvers keep solutions beyond a cutoff, and their bounds say nothing of what lies there."""
    run = run._replace(bound=sign * min(sign * run.bound, sign * cutoff))
    if sign * run.best < sign * cutoff:
        return run
    return run._replace(
        solutions=(), ending="infeasible" if run.ending == "optimal" else run.ending
    )


def _run(instance: MILP, request: Request, budget: Budget) -> AbstractContextManager[Run]:
    if request.backend == "scip":
        return scip_run.run(instance, request, budget)
    # OR-Tools brings a HiGHS of its own, so highspy is imported only where it is used.
    from learnopt.problems.milp.solve import highs_run

    return highs_run.run(instance, request, budget)


def _which_of_the_two(instance: MILP, request: Request, budget: Budget) -> Ending:
    """Presolving may not tell. With any solution at all, it is unbounded."""
    plain = Request(request.backend, request.settings)
    with _run(instance.without_objective(), plain, budget) as run:
        if run.ending in ("infeasible", "infeasible-or-unbounded"):
            return "infeasible"
        return "infeasible-or-unbounded" if next(iter(run.solutions), None) is None else "unbounded"


def _with_best_rest(instance: MILP, backend: str, budget: Budget, values: Floats) -> Floats | None:
    """Keep the integers, and solve for the other variables."""
    lower, upper = instance.linear_part.bounds_fixing_integers(values)
    own = budget if budget.remaining > _LEAST_SECONDS else Budget(_LEAST_SECONDS)
    request = Request(backend, TIGHTER[backend][0])
    with suppress(Crashed), _run(instance.restricted(lower, upper), request, own) as run:
        return next(iter(run.solutions), None)
    return None
