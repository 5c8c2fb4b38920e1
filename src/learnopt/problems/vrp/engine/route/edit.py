"""Changing a route, and giving it its new price."""

import math

import numpy as np

from learnopt.compiled.jit import inlined, kernel, subroutine
from learnopt.compiled.random import random_below
from learnopt.core.arrays import Ints
from learnopt.problems.vrp.engine.data import (
    CHANGING_LOADS,
    DURATIONS,
    MIXED_FLEET,
    NOBODY,
    RELOADS,
    SHIPMENTS,
    SURCHARGES,
    TIMES,
    UNUSABLE_LEGS,
    Data,
    Index,
    Record,
    has,
    load_count,
)
from learnopt.problems.vrp.engine.evaluate import Price, evaluate, unchanged
from learnopt.problems.vrp.engine.route.log import changed_route, edit_node, edit_route
from learnopt.problems.vrp.engine.route.nodes import (
    ELSEWHERE,
    REMOVED,
    State,
    first_route,
    is_stop,
)
from learnopt.problems.vrp.engine.rules.costs import may_serve, shortfall_cost, surcharge
from learnopt.problems.vrp.engine.rules.loads import update_rooms
from learnopt.problems.vrp.engine.rules.segments import set_shift, update_segments
from learnopt.problems.vrp.engine.rules.travel import distance, driving


@inlined
def resize(state: State, route: Record, size: int) -> None:
    """Only a route with stops holds a vehicle."""
    freed = int(route.size > 0) - int(size > 0)
    state.idle[route.type] += freed
    state.totals.may_open += freed
    route.size = size
    state.totals.reach = max(state.totals.reach, int(route.index) + 1)


@inlined
def free_route(data: Data, state: State) -> Index:
    """One that this move has emptied, if any: its penalties then stay with its stops."""
    for slot in range(state.totals.routes_logged):
        if changed_route(state, slot).size == 0:
            return changed_route(state, slot).index
    index = max(int(state.totals.free_route), first_route(data))
    while state.routes[index].size:
        index = index + 1 if index + 1 < len(state.routes) else first_route(data)
    state.totals.free_route = index
    return np.uint32(index)


@inlined
def move_to(state: State, node: Record, place: Index) -> None:
    """Give a start, a reload or an end its depot."""
    node.place = place
    if place != NOBODY:
        depot = state.nodes[place]
        node.x, node.y, node.z = depot.x, depot.y, depot.z


@inlined
def spare_reload(data: Data, state: State, depot: Index) -> Record:
    """A node at that depot, which is on no route."""
    first, index = len(data.stops), int(state.totals.free_reload)
    while index < first or state.nodes[index].route != ELSEWHERE:
        index = index + 1 if first <= index < state.routes[0].start - 1 else first
    state.totals.free_reload = index
    move_to(state, state.nodes[index], depot)
    return state.nodes[index]


@inlined
def connect(data: Data, route: Record, a: Record, b: Record) -> None:
    """Make b follow a, in place of the leg that a had."""
    vehicle = data.types[route.type]
    length = distance(data, vehicle, a, b)
    a.next, b.previous = b.index, a.index
    route.distance += length - a.distance
    a.distance = length
    if has(data, TIMES):
        time = driving(data, vehicle, a, b, length)
        route.driving += time - a.driving
        a.driving = time


@inlined
def _count(data: Data, state: State, route: Record, node: Index, sign: int) -> None:
    """Add a stop to its route's sums, or take it away."""
    if has(data, RELOADS) and not is_stop(data, node):
        return
    for load in range(load_count(data)):
        state.spare[route.index, load] -= sign * data.deliveries[node, load]
    route.visits += sign * data.stops[node].visits if has(data, SHIPMENTS) else sign
    if has(data, SURCHARGES):
        route.surcharge += sign * surcharge(data, route.type, node)


@inlined
def take_out(data: Data, state: State, route: Record, index: Index) -> None:
    """A stop joins the removed, and a reload the spare. Its neighbours are not yet connected."""
    node = edit_node(state, index)
    route.distance -= node.distance
    route.driving -= node.driving
    node.distance = node.driving = 0.0
    _count(data, state, route, index, -1)
    if has(data, RELOADS) and not is_stop(data, index):
        node.route = ELSEWHERE
    else:
        node.route = REMOVED
        state.removed[np.uint32(state.totals.removed)] = index
        state.totals.removed += 1


@subroutine
def remove(data: Data, state: State, index: Index) -> None:
    """Take one node off its route, which is still to be priced."""
    node = state.nodes[index]
    route = edit_route(data, state, node.route)
    take_out(data, state, route, index)
    connect(data, route, edit_node(state, node.previous), edit_node(state, node.next))
    resize(state, route, route.size - 1)


@inlined
def insert(data: Data, state: State, route: Record, index: Index, after: Index) -> None:
    """The route must be logged, and is still to be priced."""
    a, node = edit_node(state, after), edit_node(state, index)
    node.route = route.index
    node.distance = node.driving = 0.0
    connect(data, route, node, edit_node(state, a.next))
    connect(data, route, a, node)
    _count(data, state, route, index, 1)
    resize(state, route, route.size + 1)


@inlined
def update_sums(data: Data, state: State, route: Record, only: Index) -> None:
    """What the route keeps of each prefix and suffix."""
    if has(data, UNUSABLE_LEGS):
        _add_up_distance(state, route)
    if has(data, CHANGING_LOADS):
        update_rooms(data, state, route)
    if has(data, TIMES):
        update_segments(data, state, route, only)


@inlined
def price(data: Data, state: State, route: Record, only: Index) -> None:
    """After a change at the stop `only`, or anywhere if that is the route's start."""
    if len(data.features.level) == 1:
        _price(data, state, route, only)
    else:
        _price_apart(data, state, route, only)


@subroutine
def _price_apart(data: Data, state: State, route: Record, only: Index) -> None:
    _price(data, state, route, only)


@inlined
def _price(data: Data, state: State, route: Record, only: Index) -> None:
    if has(data, RELOADS) and only == route.start:
        _tidy_reloads(data, state, route)
    update_sums(data, state, route, only)
    route.cost = route.overload = route.lateness = 0.0
    route.rest = route.late_cost = route.shortfall_cost = 0.0
    if route.size == 0:
        return
    start = state.nodes[route.start]
    found = evaluate(data, state, route, start.index, unchanged(start), start.next, math.inf)
    set_price(data, route, found)


@inlined
def set_price(data: Data, route: Record, price: Price) -> None:
    route.cost, route.overload, route.lateness = price.cost, price.overload, price.lateness
    route.rest, route.late_cost = price.day.rest, price.day.late_cost
    if has(data, DURATIONS):
        route.workload = price.workload
        route.shortfall_cost = shortfall_cost(data, price.workload)


@inlined
def copy_price(source: Record, route: Record) -> None:
    route.cost, route.overload, route.lateness = source.cost, source.overload, source.lateness
    route.rest, route.late_cost = source.rest, source.late_cost
    route.workload, route.shortfall_cost = source.workload, source.shortfall_cost


@inlined
def _add_up_distance(state: State, route: Record) -> None:
    """A leg that cannot be used is so long that adding it and taking it away loses digits."""
    route.distance = 0.0
    node = state.nodes[route.start]
    while node.index != route.end:
        route.distance += node.distance
        node = state.nodes[node.next]


@inlined
def _tidy_reloads(data: Data, state: State, route: Record) -> None:
    """Drop each reload that separates no two trips, unless the vehicle needs it there."""
    vehicle = data.types[route.type]
    node = state.nodes[state.nodes[route.start].next]
    while node.index != route.end:
        if not is_stop(data, node.index):
            has_before = is_stop(data, node.previous)
            has_after = is_stop(data, node.next)
            loads = has_after and node.previous == route.start and not vehicle.loads_at_start
            unloads = has_before and node.next == route.end and not vehicle.unloads_at_end
            is_needed = (has_before and has_after) or loads or unloads
            if not is_needed or not _may_reload(data, vehicle, node.place):
                remove(data, state, node.index)
        node = state.nodes[node.next]


@inlined
def _may_reload(data: Data, vehicle: Record, depot: Index) -> bool:
    found = False
    for slot in range(vehicle.first_depot, vehicle.end_of_depots):
        found |= data.reload_depots[slot] == depot
    return found


@inlined
def _enter(state: State, route: Record, index: Index) -> Record:
    node = edit_node(state, index)
    node.route = route.index
    node.distance = node.driving = 0.0
    return node


@kernel
def assign(
    data: Data, state: State, index: Index, vehicle_type: Index, nodes: Ints, size: int
) -> None:
    """Give a route this type and the first `size` of these nodes, and price it."""
    route, vehicle = edit_route(data, state, index), data.types[vehicle_type]
    resize(state, route, 0)
    route.type = vehicle_type
    resize(state, route, size)
    route.distance = route.driving = route.surcharge = 0.0
    route.visits = 0
    for load in range(load_count(data)):
        state.spare[index, load] = data.capacities[vehicle_type, load]
    if has(data, TIMES):
        set_shift(state, vehicle, route)
    start, end = _enter(state, route, route.start), _enter(state, route, route.end)
    move_to(state, start, vehicle.start)
    move_to(state, end, vehicle.end)
    # An unused vehicle goes nowhere, even if its start and end differ.
    start.next, end.previous = end.index, start.index
    last = start
    for position in range(size + 1 if size else 0):
        node = _enter(state, route, nodes[position]) if position < size else end
        if position < size:
            _count(data, state, route, node.index, 1)
        connect(data, route, last, node)
        last = node
    price(data, state, route, route.start)


@inlined
def penalised_cost(route: Record) -> float:
    penalty = route.load_penalty * route.overload + route.time_penalty * route.lateness
    return float(route.cost + route.shortfall_cost + penalty)


@subroutine
def assign_cheapest(
    data: Data, state: State, index: Index, nodes: Ints, size: int, tries: int
) -> None:
    """As `assign`, with the best of the route's own type and up to so many idle ones.

    The route must hold a vehicle, or its type have an idle one.
    """
    route, types = state.routes[index], len(data.types)
    own = best = route.type
    assign(data, state, index, own, nodes, size)
    if not (has(data, MIXED_FLEET) and size and tries):
        return
    least, first = penalised_cost(route), random_below(state.random, types)
    for step in range(types):
        option = np.uint32((first + step) % types)
        if tries and option != own and state.idle[option] > 0 and may_serve(data, option, nodes[0]):
            tries -= 1
            assign(data, state, index, option, nodes, size)
            if penalised_cost(route) < least:
                best, least = option, penalised_cost(route)
    if best != route.type:
        assign(data, state, index, best, nodes, size)
