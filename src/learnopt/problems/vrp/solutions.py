"""Someone else's plan: what it breaks, and what of it a search can start from."""

import math
from typing import Any

from learnopt.core.result import Check
from learnopt.io.source import Source
from learnopt.io.text import shown
from learnopt.problems.vrp.check.changes import Change, changes_between
from learnopt.problems.vrp.check.proofs import proofs_for
from learnopt.problems.vrp.check.score import check_plan
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Routes
from learnopt.problems.vrp.model.validity import check_instance
from learnopt.problems.vrp.model.wording import stop_name, vehicle_names
from learnopt.problems.vrp.read.formats import sol
from learnopt.problems.vrp.read.formats.plan import ReadPlan, read_plan
from learnopt.problems.vrp.under_way.method import check_the_rest, refuse_done_without_now


def read_solution(instance: VRP, source: Source) -> ReadPlan:
    text = source.text
    if text is not None and (source.suffix == ".sol" or sol.recognises(source.path, text)):
        return _known_part(instance, sol.parse(source.path, text))
    return read_plan(instance, source)


def _known_part(instance: VRP, numbered: Routes) -> ReadPlan:
    plan = ReadPlan({}, {}, [], [], {})
    for vehicle, stops in numbered.items():
        is_known = vehicle < instance.vehicles
        name = instance.vehicle_name(vehicle) if is_known else f"Route #{vehicle + 1}"
        known = [stop for stop in stops if stop < instance.size]
        plan.unknown_stops.update({str(stop): name for stop in stops if stop >= instance.size})
        if not is_known:
            plan.unknown_vehicles.append(name)
            plan.stranded.update(dict.fromkeys(known, name))
        elif known:
            plan.routes[vehicle] = known
    return plan


def check_solution(instance: VRP, solution: Any) -> Check:
    check_instance(instance)
    given = _as_read(instance, solution)
    if instance.now is None:
        refuse_done_without_now(instance)
        plan = check_plan(instance, given.routes, given.departures)
    else:
        plan = check_the_rest(instance, instance.now, given)
    broken_down = {vehicle.name for vehicle in plan.broken_down}
    if broken_down:
        broken_down.update(
            vehicle_names(instance.with_vehicles(plan.broken_down))[instance.vehicles :]
        )
    unknown_vehicles = [name for name in given.unknown_vehicles if name not in broken_down]
    proofs = proofs_for(instance, plan.missing)
    causes = {stop: f", and cannot be: {proof}" for stop, proof in proofs.items()}
    violations = [
        *(f"{shown(name)} is not a vehicle of the fleet." for name in unknown_vehicles),
        *(f"{shown(label)} is not a stop of {instance.name}." for label in given.unknown_stops),
        *plan.violations,
        *(
            f"{stop_name(instance, stop)} is not served{causes.get(stop, '')}."
            for stop in plan.missing
        ),
    ]
    if violations and given.has_done and instance.now is None:
        violations[-1] += " Part of this plan is done: give --now to check only the rest."
    return Check(plan.objective if math.isfinite(plan.objective) else None, violations)


def starting_plan(instance: VRP, solution: Any) -> Routes:
    """Without cancelled orders and vehicles that are gone. It may still break rules."""
    return _as_read(instance, solution).routes


def changes_since(instance: VRP, solution: Any, plan: Routes) -> list[Change]:
    given = _as_read(instance, solution)
    return changes_between(instance, given.routes, plan, given.stranded, given.unknown_stops)


def _as_read(instance: VRP, solution: Any) -> ReadPlan:
    return solution if isinstance(solution, ReadPlan) else read_plan(instance, solution)
