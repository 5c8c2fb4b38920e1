"""The price of one place for a stop: alone, with its pickup, or with a reload."""

from typing import NamedTuple

from learnopt.compiled.jit import inlined, subroutine
from learnopt.problems.vrp.engine.data import NOBODY, TIMES, Data, Index, Record, has
from learnopt.problems.vrp.engine.evaluate import Middle, Price, evaluate, increase
from learnopt.problems.vrp.engine.route.edit import spare_reload
from learnopt.problems.vrp.engine.route.nodes import BEFORE, State, happens, is_stop
from learnopt.problems.vrp.engine.rules.costs import violation
from learnopt.problems.vrp.engine.rules.loads import least_excess_with_shipment
from learnopt.problems.vrp.engine.rules.segments import any_time, join, own, stored
from learnopt.problems.vrp.engine.rules.travel import distance, driving

_LONGEST_RIDE = 100
"""A shipment's delivery is tried within this many nodes of its pickup."""


class Position(NamedTuple):
    """A stop goes in after one node. A shipment's pickup, or a reload, may go in with it."""

    cost: float
    after: Index
    """NOBODY if there is no position."""
    pickup_after: Index
    depot: Index
    """Of a reload just after the stop or, if `reloads_first`, just before it."""
    reloads_first: bool


@inlined
def nowhere(limit: float) -> Position:
    return Position(limit, NOBODY, NOBODY, NOBODY, False)


@inlined
def price_between(
    data: Data,
    state: State,
    route: Record,
    a: Record,
    stop: Record,
    b: Record,
    there: float,
    onward: float,
    limit: float,
) -> Price:
    """Of a route with a stop between two nodes, at the distances `there` and `onward`."""
    vehicle = data.types[route.type]
    to = driving(data, vehicle, a, stop, there)
    fro = driving(data, vehicle, stop, b, onward)
    time = own(data, state, vehicle, stop.index) if has(data, TIMES) else any_time()
    detour = there + onward - a.distance
    middle = Middle(1, stop.index, NOBODY, detour, to + fro - a.driving, to, time, fro)
    return evaluate(data, state, route, a.index, middle, b.index, limit)


@subroutine
def _cost_of_two(
    data: Data,
    state: State,
    route: Record,
    prefix: Index,
    middle: Middle,
    suffix: Index,
    limit: float,
) -> float:
    return increase(route, evaluate(data, state, route, prefix, middle, suffix, limit))


@subroutine
def best_new_trip(data: Data, state: State, route: Record, stop: Index, best: Position) -> Position:
    """The better of `best` and each place on the route for a trip with only this stop."""
    vehicle = data.types[route.type]
    a = state.nodes[route.start]
    while a.index != route.end:
        b = state.nodes[a.next]
        follows_a_trip = is_stop(data, a.index) and not is_stop(data, b.index)
        loads = a.index == route.start and not vehicle.loads_at_start
        unloads = b.index == route.end and not vehicle.unloads_at_end
        comes_first = a.index == route.start and is_stop(data, b.index)
        for slot in range(vehicle.first_depot, vehicle.end_of_depots):
            depot = data.reload_depots[slot]
            for reloads_first in (True, False):
                if (follows_a_trip or loads) if reloads_first else (comes_first or unloads):
                    option = Position(best.cost, a.index, NOBODY, depot, reloads_first)
                    cost = cost_with_reload(data, state, route, stop, option)
                    if cost < best.cost:
                        best = Position(cost, a.index, NOBODY, depot, reloads_first)
        a = b
    return best


@inlined
def cost_with_reload(
    data: Data, state: State, route: Record, stop: Index, position: Position
) -> float:
    """The position's cost is the limit."""
    vehicle = data.types[route.type]
    a = state.nodes[position.after]
    b = state.nodes[a.next]
    reload = spare_reload(data, state, position.depot)
    first = reload if position.reloads_first else state.nodes[stop]
    last = state.nodes[stop] if position.reloads_first else reload
    there = distance(data, vehicle, a, first)
    across = distance(data, vehicle, first, last)
    onward = distance(data, vehicle, last, b)
    to = driving(data, vehicle, a, first, there)
    between = driving(data, vehicle, first, last, across)
    fro = driving(data, vehicle, last, b, onward)
    time = join(
        own(data, state, vehicle, first.index), between, own(data, state, vehicle, last.index)
    )
    detour = there + across + onward - a.distance
    extra_driving = to + between + fro - a.driving
    middle = Middle(2, first.index, last.index, detour, extra_driving, to, time, fro)
    return _cost_of_two(data, state, route, a.index, middle, b.index, position.cost)


@subroutine
def best_delivery(
    data: Data, state: State, route: Record, after: Index, stop: Index, blink: int, best: Position
) -> Position:
    """The better of `best` and each place for a delivery whose pickup would follow `after`."""
    nodes, vehicle = state.nodes, data.types[route.type]
    a, delivery, pickup = nodes[after], nodes[stop], nodes[data.stops[stop].pickup]
    # The middle runs from the pickup to `last`, and stands for the route's nodes up to `a`.
    detour = distance(data, vehicle, a, pickup)
    to = extra_driving = driving(data, vehicle, a, pickup, detour)
    time = own(data, state, vehicle, pickup.index)
    last = pickup
    for _ in range(_LONGEST_RIDE):
        warp = join(stored(state, after, BEFORE), to, time).warp
        if (
            route.time_penalty * (violation(warp / data.time_unit) - route.lateness)
            >= best.cost
            > 0
        ):
            break
        excess = least_excess_with_shipment(data, state, route, stop, after, a.index)
        if route.load_penalty * (violation(excess) - route.overload) >= best.cost > 0:
            break
        b = nodes[a.next]
        there, onward = (
            distance(data, vehicle, last, delivery),
            distance(data, vehicle, delivery, b),
        )
        reaching = driving(data, vehicle, last, delivery, there)
        fro = driving(data, vehicle, delivery, b, onward)
        middle = Middle(
            2,
            pickup.index,
            stop,
            detour + there + onward - a.distance,
            extra_driving + reaching + fro - a.driving,
            to,
            join(time, reaching, own(data, state, vehicle, stop)),
            fro,
        )
        if vehicle.distance_cost * middle.detour < best.cost:
            cost = _cost_of_two(data, state, route, after, middle, b.index, best.cost)
            if cost < best.cost and not happens(state, blink):
                best = Position(cost, last.index, after, NOBODY, False)
        if b.index == route.end:
            break
        leg = a.driving
        if last.index == pickup.index:
            length = distance(data, vehicle, pickup, b)
            leg = driving(data, vehicle, pickup, b, length)
            detour += length - a.distance
            extra_driving += leg - a.driving
            least = vehicle.distance_cost * detour + vehicle.driving_cost * extra_driving
            if least >= best.cost:
                break
        time = join(time, leg, own(data, state, vehicle, b.index))
        a = last = b
    return best
