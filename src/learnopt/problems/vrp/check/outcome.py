"""A plan that the checker has passed, with the reason for each stop that it leaves out."""

from collections.abc import Mapping
from typing import NamedTuple

from learnopt.problems.vrp.check.score import check_plan
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Plan, Routes


class Outcome(NamedTuple):
    """A method gives this in place of routes if it planned, and had checked, parts of the day."""

    plan: Plan
    reasons: Mapping[int, str]


def sound_plan(instance: VRP, routes: Routes) -> Plan:
    plan = check_plan(instance, routes)
    if plan.violations:
        raise AssertionError(plan.violations[0])
    return plan


def outcome_of(
    instance: VRP, solution: Routes | Plan | Outcome, as_told: VRP | None = None
) -> Outcome:
    """A plan is one that the checker has already passed. The reasons go by `as_told`, if given."""
    if isinstance(solution, Outcome):
        return solution
    plan = solution if isinstance(solution, Plan) else sound_plan(instance, solution)
    if not plan.unserved:
        return Outcome(plan, {})
    from learnopt.problems.vrp.check.reasons import why_unserved

    return Outcome(plan, why_unserved(as_told or instance, plan))
