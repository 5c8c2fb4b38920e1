"""Solving and checking with --now."""

from dataclasses import replace

from learnopt.core.errors import InputError
from learnopt.core.options import Job
from learnopt.core.result import Answer
from learnopt.core.spec import Solver
from learnopt.problems.vrp.check.changes import Change, changes_between
from learnopt.problems.vrp.check.outcome import Outcome, outcome_of
from learnopt.problems.vrp.check.score import check_plan
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Plan, Routes
from learnopt.problems.vrp.model.validity import check_instance
from learnopt.problems.vrp.model.wording import moment, stop_name
from learnopt.problems.vrp.options import WaveOptions
from learnopt.problems.vrp.read.formats.plan import ReadPlan, read_plan
from learnopt.problems.vrp.under_way.day import DayUnderWay
from learnopt.problems.vrp.under_way.past import refuse_row
from learnopt.problems.vrp.under_way.rest import from_now


def refuse_done_without_now(instance: VRP) -> None:
    for stop, is_done in instance.done.items():
        if is_done:
            message = "is marked as done, which needs --now. Give the time, or take the row out."
            raise refuse_row(instance, stop, message)


def solve_the_rest(method: Solver[VRP], instance: VRP, job: Job) -> Answer:
    now, earlier = instance.now, job.initial
    if now is None:
        refuse_done_without_now(instance)
        return method(instance, job)
    if earlier is not None and not isinstance(earlier, ReadPlan):
        earlier = read_plan(instance, earlier)
    if now > (last := max(instance.hours_of(v)[3] for v in instance.fleet)):
        raise InputError(
            f"{instance.name}: --now is {moment(instance, now)}, and the last shift ends at "
            f"{moment(instance, last)}."
        )
    day = DayUnderWay(instance, now, earlier, WaveOptions.among(job.options).every is not None)
    check_instance(day.rest)
    ahead = None if earlier is None else ReadPlan(day.routes_ahead, {}, [], [], {})
    answer = method(day.rest, replace(job, initial=ahead))
    if answer.solution is None:
        return answer
    rest, reasons = outcome_of(day.rest, answer.solution, from_now(day.rest, day.anchors))
    plan, extras = day.whole_plan(rest), dict(answer.extras)
    if notes := [*extras.get("notes", ()), *day.notes(rest)]:
        extras["notes"] = notes
    if "unbalanced_objective" in extras:
        extras["unbalanced_objective"] += plan.objective - rest.objective
    if earlier is not None:
        extras["changes"] = _changes(day, earlier, plan)
    return replace(answer, solution=Outcome(plan, reasons), extras=extras)


def _changes(day: DayUnderWay, earlier: ReadPlan, plan: Plan) -> list[Change]:
    def still_to_do(routes: Routes) -> Routes:
        ahead = {v: [stop for stop in calls if stop not in day.done] for v, calls in routes.items()}
        return {vehicle: calls for vehicle, calls in ahead.items() if calls}

    stranded = {stop: name for stop, name in earlier.stranded.items() if stop not in day.done}
    before = still_to_do(earlier.routes)
    after = still_to_do({route.vehicle: route.stops for route in plan.routes})
    return changes_between(day.instance, before, after, stranded, earlier.unknown_stops)


def check_the_rest(instance: VRP, now: float, given: ReadPlan) -> Plan:
    """Only what is still to be done can break a rule."""
    day = DayUnderWay(instance, now, given)
    routes, violations = {}, []
    for position, calls in day.routes_ahead.items():
        again = [stop for stop in calls if stop in day.done and day.rest.is_depot[stop]]
        violations += [f"{stop_name(day.rest, stop)} is done, and served again." for stop in again]
        if position not in day.pasts or day.pasts[position].whole is None:
            routes[position] = [stop for stop in calls if stop not in again]
    departures = {v: times for v, times in given.departures.items() if v not in day.pasts}
    rest = check_plan(day.rest, routes, departures)
    return day.whole_plan(rest._replace(violations=violations + rest.violations))
