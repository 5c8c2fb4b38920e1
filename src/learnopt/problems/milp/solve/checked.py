"""Solving a program with either back end, to a solution that has been checked."""

from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from learnopt.backends.interface import Ending, Request, Run, finite
from learnopt.backends.settings import Given
from learnopt.core.arrays import Floats
from learnopt.core.budget import Budget
from learnopt.core.errors import load_function
from learnopt.core.result import Answer, SolveStats, Status, StoppedBy
from learnopt.parallel import Crashed
from learnopt.problems.milp.instance import MILP, Values
from learnopt.problems.milp.solve.repair import TIGHTER, repaired

BACKENDS = {"scip": "SCIP", "highs": "HiGHS"}
ENDLESS = (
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
    endless: bool = False
    """It was given up, as it might never have ended."""

    @property
    def reason(self) -> str | None:
        if self.endless:
            return ENDLESS
        if self.inexact:
            return (
                f"{BACKENDS.get(self.backend, self.backend)}'s best solution breaks a constraint, "
                "through rounding errors. Make the largest coefficients and limits smaller."
            )
        return "It stopped before it found a solution." if self.status == "unknown" else None

    def answer(self, instance: MILP) -> Answer:
        status, solution = self.status, None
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
    return dict(load_function(f"learnopt.backends.{backend}.parameters:parse_settings")(given))


def solve_program(instance: MILP, request: Request, budget: Budget) -> Solved:
    """If the best solution holds only within the solver's tolerance, tighten it and solve again."""
    instance.scaled  # noqa: B018 (Reading is done before a request restarts the clock.)
    solved = _solve_once(instance, request, budget)
    for tighter in TIGHTER[request.backend]:
        if not solved.inexact or solved.stopped_by not in ("optimality", "gap"):
            break
        settings = {**request.settings, **tighter}
        exact = replace(request, settings=settings, incumbent=None, restarts_clock=False)
        try:
            again = _solve_once(instance, exact, budget)
        except Crashed:
            break
        if again.values is None and solved.values is not None:
            break
        solved = again
    return solved


def checked(instance: MILP, run: Run, request: Request, budget: Budget) -> Solved:
    """From a solver's claims. The request's back end does any repair."""
    if request.cutoff is not None:
        run = _within(run, request.cutoff, -1 if instance.linear_part.maximise else 1)
    ending = run.ending
    if ending == "infeasible-or-unbounded":
        ending = _which_of_the_two(instance, request, budget)
    solved = Solved(request.backend, "unknown", None, None, None, run.stopped_by, run.stats, 0.0)
    if ending == "infeasible-or-unbounded":
        return replace(solved, status=ending)
    if ending == "infeasible" or ending == "unbounded":
        stats = run.stats._replace(finished=True, counted_seconds=run.stats.seconds)
        return replace(solved, status=ending, stopped_by="optimality", stats=stats)
    complete = partial(_with_best_rest, instance, request.backend, budget)
    values, tolerance, inexact = repaired(instance, run, complete)
    solved = replace(solved, bound=finite(run.bound), tolerance=tolerance, inexact=inexact)
    if values is None:
        return solved
    status: Status = "optimal" if ending == "optimal" and not inexact else "feasible"
    objective = instance.linear_part.objective(values)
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
    run = load_function(f"learnopt.problems.milp.solve.{request.backend}_run:run")
    return run(instance, request, budget)  # type: ignore[no-any-return]


def _solve_once(instance: MILP, request: Request, budget: Budget) -> Solved:
    with _run(instance, request, budget) as run:
        return checked(instance, run, request, budget)


def _which_of_the_two(instance: MILP, request: Request, budget: Budget) -> Ending:
    """Presolving may not tell. With any solution at all, it is unbounded."""
    plain = Request(request.backend, request.settings)
    with _run(instance.without_objective(), plain, budget) as run:
        if run.ending in ("infeasible", "infeasible-or-unbounded"):
            return "infeasible"
        return "infeasible-or-unbounded" if next(iter(run.solutions), None) is None else "unbounded"


def _with_best_rest(instance: MILP, backend: str, budget: Budget, values: Floats) -> Floats | None:
    """Keep the integers, and solve for the other variables."""
    program = instance.linear_part
    lower, upper = (np.where(program.integer, values, b) for b in (program.lower, program.upper))
    own = budget if budget.remaining > _LEAST_SECONDS else Budget(_LEAST_SECONDS)
    request = Request(backend, TIGHTER[backend][0])
    with suppress(Crashed), _run(instance.restricted(lower, upper), request, own) as run:
        return next(iter(run.solutions), None)
    return None
