"""The one function that prices a route: as it is, or with the nodes that a move would add.

It first joins what the route keeps of its prefix and its suffix, in constant time. For most
instances that is the price. For the rules in WALK it is a lower bound, and a candidate that passes
it is written out and walked.
"""

import math
from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, subroutine
from learnopt.problems.vrp.engine.data import (
    DURATIONS,
    NOBODY,
    RELOADS,
    SHIPMENTS,
    SURCHARGES,
    TIME_WALK,
    TIMES,
    WALK,
    Data,
    Index,
    Record,
    has,
)
from learnopt.problems.vrp.engine.route.nodes import AFTER, BEFORE, State, is_stop, write_out
from learnopt.problems.vrp.engine.rules.costs import (
    Day,
    duration_cost,
    lateness,
    overwork_cost,
    past_limits,
    surcharge,
    travel_cost,
    violation,
    workload,
)
from learnopt.problems.vrp.engine.rules.loads import (
    excess_now,
    excess_with,
    least_excess_with_shipment,
    walk_all_loads,
)
from learnopt.problems.vrp.engine.rules.order import walk_order
from learnopt.problems.vrp.engine.rules.segments import Segment, any_time, duration, join, stored
from learnopt.problems.vrp.engine.rules.walk import walk_times


class Middle(NamedTuple):
    """What lies between a prefix and a suffix: the route's own nodes, and up to two new ones."""

    added: int
    first: Index
    """The new node that follows the prefix."""
    last: Index
    """If two are added, the new node before the suffix."""
    detour: float
    """By how much the route's distance grows."""
    extra_driving: float
    to: float
    """The driving from the prefix."""
    time: Segment
    fro: float
    """The driving to the suffix."""


class Price(NamedTuple):
    cost: float
    overload: float
    """How far it is past its capacity, and its limits on distance, stops and trips."""
    lateness: float
    workload: float
    day: Day


@inlined
def unchanged(prefix: Record) -> Middle:
    """Between a node and the next."""
    return Middle(0, NOBODY, NOBODY, 0.0, 0.0, prefix.driving, any_time(), 0.0)


@inlined
def increase(route: Record, price: Price) -> float:
    """By how much a new price is above the route's own, with its penalties."""
    more = price.cost - route.cost + route.load_penalty * (price.overload - route.overload)
    return float(more + route.time_penalty * (price.lateness - route.lateness))


@inlined
def evaluate(
    data: Data,
    state: State,
    route: Record,
    prefix: Index,
    middle: Middle,
    suffix: Index,
    limit: float,
) -> Price:
    """The price of a route's nodes up to `prefix`, the middle, and those from `suffix` on.

    If its `increase` is not below the limit, it may be only a lower bound.
    """
    vehicle = data.types[route.type]
    distance = route.distance + middle.detour
    cost = travel_cost(data, vehicle, distance, route.driving + middle.extra_driving)
    visits = int(np.int64(route.visits))
    excess = _least_excess(data, state, route, prefix, middle, suffix)
    if has(data, SURCHARGES):
        cost += route.surcharge
    for added in range(middle.added):
        node = middle.last if added else middle.first
        if not has(data, RELOADS) or is_stop(data, node):
            cost += surcharge(data, route.type, node)
            visits += data.stops[node].visits if has(data, SHIPMENTS) else 1

    day = Day(0.0, 0.0, 0.0, 0.0)
    if has(data, TIMES):
        head = join(stored(state, prefix, BEFORE), middle.to, middle.time)
        whole = join(head, middle.fro, stored(state, suffix, AFTER))
        day = Day(duration(whole), whole.warp, 0.0, 0.0)
        if has(data, TIME_WALK):
            # New nodes are taken to save none of the route's breaks, and none of its lateness.
            length = max(day.duration, whole.busy + whole.warp + route.rest)
            day = Day(length, whole.warp, route.late_cost, route.rest)
    price = _price(data, vehicle, cost, excess, distance, visits, day)

    if has(data, WALK) and increase(route, price) < limit:
        allowed = (limit - increase(route, price)) / route.time_penalty
        most_warp = (price.lateness + allowed) * data.time_unit
        size = _write_out(state, route, prefix, middle, suffix)
        if has(data, SHIPMENTS | RELOADS):
            broken, visits = walk_order(data, state, vehicle, size)
            if middle.added == 2 and broken < math.inf:
                excess = walk_all_loads(data, state, route, size)
            excess += broken
        if has(data, TIME_WALK) and excess < math.inf:
            day = walk_times(data, state, vehicle, size, most_warp)
        price = _price(data, vehicle, cost, excess, distance, visits, day)
    return price


@inlined
def _price(
    data: Data, vehicle: Record, cost: float, excess: float, distance: float, visits: int, day: Day
) -> Price:
    overload = violation(excess + past_limits(data, vehicle, distance, visits))
    late = lateness(data, vehicle, day) if has(data, TIMES) else 0.0
    work = 0.0
    if has(data, DURATIONS):
        work = workload(data, day, visits)
        cost += duration_cost(vehicle, day.duration) + overwork_cost(data, work)
    return Price(cost + day.late_cost, overload, late, work, day)


@inlined
def _least_excess(
    data: Data, state: State, route: Record, prefix: Index, middle: Middle, suffix: Index
) -> float:
    if middle.added == 0:
        return excess_now(data, state, route)
    if middle.added == 1:
        return excess_with(data, state, route, middle.first, prefix)
    if is_stop(data, middle.first) and is_stop(data, middle.last):
        last = state.nodes[suffix].previous
        return least_excess_with_shipment(data, state, route, middle.last, prefix, last)
    return 0.0  # A new reload may relieve a trip.


@subroutine
def _write_out(state: State, route: Record, prefix: Index, middle: Middle, suffix: Index) -> int:
    """Into `state.walked`, from the start to the end. Returns the number of nodes."""
    walked, following = state.walked, state.nodes[prefix].next
    size = write_out(state, route.start, following, True, walked, 0)
    walked[size] = middle.first
    size = write_out(state, following, suffix, True, walked, size + (middle.added > 0))
    walked[size] = middle.last
    size = write_out(state, suffix, route.end, True, walked, size + (middle.added > 1))
    walked[size] = route.end
    return size + 1
