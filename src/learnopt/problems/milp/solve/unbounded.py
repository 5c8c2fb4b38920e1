"""Telling that a program is unbounded, which SCIP may leave open or never finish proving."""

from collections.abc import Callable
from contextlib import suppress

from learnopt.backends.feasibility import snapped
from learnopt.backends.interface import Ending
from learnopt.backends.scip import solutions
from learnopt.backends.scip.arrays import variables_of
from learnopt.backends.scip.progress import Progress
from learnopt.backends.scip.session import ScipError, Session
from learnopt.backends.scip.special import with_helpers
from learnopt.core.arrays import Floats
from learnopt.core.budget import Budget
from learnopt.problems.milp.instance import MILP

_FIRST_WAIT_SECONDS = 0.5
_WAIT_SECONDS_PER_ENTRY = 5e-4


def optimize(instance: MILP, session: Session, report: Callable[[float, float], None]) -> Ending:
    """Solve, and look for a ray whenever the root has gone far too long without a bound.

    `report` is given the best objective and the bound many times a second.
    """
    budget = session.budget
    program = instance.linear_part
    progress = Progress(session)
    unbounded = False
    wait = _FIRST_WAIT_SECONDS + _WAIT_SECONDS_PER_ENTRY * (
        len(program.rows.values) + len(program.names)
    )
    due = budget.elapsed + wait

    def is_unbounded() -> bool:
        nonlocal due, wait, unbounded
        report(progress.best, progress.bound)
        if not unbounded and budget.elapsed > due and progress.lacks_root_bound:
            brief = Budget(min(wait, budget.remaining), budget.stop)
            with suppress(ScipError):
                start = _any_solution(instance, brief)
                unbounded = start is not None and _has_ray(instance, brief, start)
            wait *= 4
            due = budget.elapsed + wait
        return unbounded

    ending = session.optimize(until=is_unbounded)
    return "unbounded" if unbounded else ending


def _any_solution(instance: MILP, budget: Budget) -> Floats | None:
    with instance.without_objective().opened(budget, {}) as session:
        session.optimize()
        start = next(solutions.found(session), None)
    return None if start is None else snapped(instance.linear_part, start)


def _has_ray(instance: MILP, budget: Budget, start: Floats) -> bool:
    """Whether the objective improves without end from this solution.

    Variables of constraints that are not linear stay where they are. The rest may be fractional:
    some multiple of a rational ray is whole.
    """
    # The LP solver has been seen to cycle on a presolved program that is unbounded.
    with instance.opened(budget, {"presolving/maxrounds": 0}) as session:
        model = session.model
        start = with_helpers(start, session.helpers)
        values = dict(zip((v.name for v in variables_of(model)), start.tolist(), strict=True))
        for constraint in model.getConss():
            if constraint.getConshdlrName() != "linear":
                for variable in model.getConsVars(constraint) or model.getVars():
                    solutions.fix(model, variable, values.get(variable.name, 0.0))
                model.delCons(constraint)
        for variable in model.getVars():
            if variable.vtype() == "INTEGER":
                model.chgVarType(variable, "C")
            elif variable.vtype() == "BINARY":
                solutions.fix(model, variable, values[variable.name])
        # The start shows that it is not infeasible.
        return session.optimize() in ("unbounded", "infeasible-or-unbounded")
