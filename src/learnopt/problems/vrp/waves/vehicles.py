"""Which vehicles a wave can send, and when those that it sends are back."""

from collections.abc import Sequence
from dataclasses import replace

from learnopt.io.tables.times import MINUTES_A_DAY
from learnopt.problems.vrp.check.kinds import Kind
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Route
from learnopt.problems.vrp.waves.schedule import Waves


def is_unlimited(instance: VRP, fleet: Sequence[Kind]) -> bool:
    """Whether every order could have a vehicle of its own, of any kind."""
    fewest = min(len(kind.positions) for kind in fleet)
    return fewest >= len(instance.clients) and not instance.only_vehicles


def leaving_from(fleet: Sequence[Kind], time: float) -> list[Kind]:
    """Those whose shifts are not over, with no sooner start. Any under way keeps its own."""
    return [
        Kind(_starting(vehicle, time) if vehicle.loads_at_start else vehicle, positions)
        for vehicle, positions in fleet
        if vehicle.shift_end >= time or not vehicle.loads_at_start
    ]


def _starting(vehicle: Vehicle, time: float) -> Vehicle:
    return vehicle if vehicle.shift_start >= time else replace(vehicle, shift_start=time)


def goes_at(vehicle: Vehicle, waves: Waves, now: float) -> bool:
    """Whether it can leave before the next wave. Tomorrow's shift is left to tomorrow's wave."""
    following = now + waves.every
    if waves.is_last(now) or not vehicle.loads_at_start:
        return True
    is_of_a_later_day = vehicle.day is not None and vehicle.day * MINUTES_A_DAY > now
    if is_of_a_later_day and following < vehicle.shift_end:
        return False
    return vehicle.shift_start < following


def after_sending(
    fleet: Sequence[Kind], routes: Sequence[Route], waves: Waves, now: float, reuse: bool
) -> list[Kind]:
    """With `reuse`, a vehicle that ends where it loads can go again at a wave after its return."""
    route_of = {route.vehicle: route for route in routes}
    positions_of: dict[Vehicle, list[int]] = {}
    for vehicle, positions in fleet:
        if idle := [position for position in positions if position not in route_of]:
            positions_of.setdefault(vehicle, []).extend(idle)
        for position in sorted(route_of.keys() & positions) if reuse else ():
            if (back := _returned(vehicle, route_of[position], waves, now)) is not None:
                positions_of.setdefault(back, []).append(position)
    return [Kind(vehicle, positions) for vehicle, positions in positions_of.items()]


def _returned(vehicle: Vehicle, route: Route, waves: Waves, now: float) -> Vehicle | None:
    """With what is left of its limits. Where work is limited, the driver first has a break."""
    depot = vehicle.start if vehicle.loads_at_start else vehicle.base
    is_spent = vehicle.max_trips is not None and route.trips >= vehicle.max_trips
    if depot is None or vehicle.end != depot or is_spent:
        return None
    back, rest = route.activities[-1].end, vehicle.rest
    ready = back + vehicle.reload_duration + (rest.duration if rest and vehicle.limits_work else 0)
    leaves = max(now + waves.every, float(waves.first_from(now, ready)))
    shift_end = min(vehicle.shift_end, route.departure + vehicle.max_duration)
    if leaves >= shift_end:
        return None
    starts = [each.start for each in route.activities if each.kind == "break"]
    return replace(
        vehicle.without_breaks_at(starts, back),
        start=depot,
        base=None,
        loads_at_start=True,
        driven=0.0,
        shift_start=leaves,
        shift_end=shift_end,
        overtime_after=max(0.0, vehicle.overtime_after - (leaves - route.departure)),
        max_distance=max(0.0, vehicle.max_distance - route.distance),
        max_stops=vehicle.max_stops - len(route.stops),
        max_trips=None if vehicle.max_trips is None else vehicle.max_trips - route.trips,
        fixed_cost=0.0,
    )
