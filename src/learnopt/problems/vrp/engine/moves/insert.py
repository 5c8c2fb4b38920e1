"""Where to look for a removed stop's cheapest position, and putting it there."""

import numpy as np

from learnopt.compiled.jit import inlined, subroutine
from learnopt.compiled.random import random_below
from learnopt.problems.vrp.engine.data import (
    CHANGING_LOADS,
    NOBODY,
    PROFILES,
    RELOADS,
    SHIPMENTS,
    WALK,
    Data,
    Index,
    Record,
    has,
)
from learnopt.problems.vrp.engine.moves.candidates import consider, walk_candidates
from learnopt.problems.vrp.engine.moves.positions import (
    Position,
    best_delivery,
    best_new_trip,
    nowhere,
)
from learnopt.problems.vrp.engine.moves.settings import Settings
from learnopt.problems.vrp.engine.route.edit import (
    assign,
    copy_price,
    free_route,
    insert,
    price,
    spare_reload,
    update_sums,
)
from learnopt.problems.vrp.engine.route.log import changed_route, edit_route
from learnopt.problems.vrp.engine.route.nodes import (
    FIRST_EMPTY,
    State,
    first_route,
    happens,
    may_open,
)
from learnopt.problems.vrp.engine.rules.costs import may_serve, surcharge, violation
from learnopt.problems.vrp.engine.rules.loads import excess_with
from learnopt.problems.vrp.engine.rules.travel import distance

NEAR, DEPOT_LEGS, EVERYWHERE, NEW_ROUTE = range(4)
"""How much an insertion looks at, besides the stop's neighbours and the routes that have changed:
nothing, the first and last legs of other routes, or all of them. NEW_ROUTE looks at no route."""
_MOST_NEW_ROUTES = 8
_MOST_OTHER_ROUTES = 48
_MOST_ROUTES_PASSED = 1000
_MOST_NODES = 2000
"""Of other routes, in one insertion."""
_SHIPMENT_NEIGHBOURS = 2
_LONG_ROUTE = 20
"""On a changed route with more stops, only the new legs and the ends are tried."""


@inlined
def best_position(
    data: Data, state: State, settings: Settings, stop: Index, limit: float, scope: int
) -> Position:
    """Beside one of the stop's neighbours or, if that costs much, further afield."""
    best, blind = nowhere(limit), NOBODY
    is_delivery = has(data, SHIPMENTS) and data.stops[stop].pickup != NOBODY
    if is_delivery and data.stops[data.stops[stop].pickup].is_attached:
        source = state.nodes[data.stops[data.stops[stop].pickup].place]
        if source.route < FIRST_EMPTY:
            return best
        return best_delivery(data, state, state.routes[source.route], source.index, stop, 0, best)
    if happens(state, settings.blink_chance):
        near = data.neighbours[stop, 0, random_below(state.random, min(4, settings.width))]
        blind = near.stop if happens(state, 512) else state.nodes[near.stop].previous
    if has(data, WALK):
        state.totals.insertions += 1
    if scope != NEW_ROUTE and not is_delivery:
        best = _beside_neighbours(data, state, settings.width, stop, blind, best)
        if has(data, WALK):
            best = walk_candidates(data, state, stop, best)
    # A longer detour than this may be beaten on a long leg, of which neither end is a neighbour.
    furthest = data.neighbours[stop, 0, max(0, settings.width - 1)].distance
    is_unsure = best.cost > settings.doubt * furthest * data.types[0].distance_cost
    if is_unsure and not is_delivery and scope < EVERYWHERE:
        best = _beside_changes(data, state, stop, blind, best)
    count = _choose_routes(data, state, stop, best.cost, scope, is_unsure or is_delivery)
    for slot in range(count):
        route = state.routes[state.chosen[slot]]
        if is_delivery:
            best = _best_shipment(data, state, settings, route, stop, best)
        elif _least_cost(data, state, route, stop) < best.cost:
            is_passed = route.size > _LONG_ROUTE if route.logged else scope == DEPOT_LEGS
            only_ends = is_passed and scope < EVERYWHERE
            best = _along_route(data, state, route, stop, only_ends, blind, best)
    if has(data, WALK):
        best = walk_candidates(data, state, stop, best)
    if has(data, RELOADS) and not is_delivery:
        best = _on_new_trip(data, state, stop, count, best)
    return best


@inlined
def _beside_neighbours(
    data: Data, state: State, width: int, stop: Index, blind: Index, best: Position
) -> Position:
    nodes, node = state.nodes, state.nodes[stop]
    # A neighbour that is on no route costs infinitely much, which is quicker than testing for it.
    for slot in range(width):
        near = data.neighbours[stop, 0, slot]
        a = nodes[near.stop]
        b, route = nodes[a.next], state.routes[a.route]
        vehicle = data.types[route.type]
        there = distance(data, vehicle, a, node) if has(data, PROFILES) else near.distance
        onward = distance(data, vehicle, node, b)
        best = consider(data, state, route, a, node, b, there, onward, blind, best)

        near = data.neighbours[stop, 1, slot]
        b = nodes[near.stop]
        a, route = nodes[b.previous], state.routes[b.route]
        vehicle = data.types[route.type]
        there = distance(data, vehicle, a, node)
        onward = distance(data, vehicle, node, b) if has(data, PROFILES) else near.distance
        best = consider(data, state, route, a, node, b, there, onward, blind, best)
    return best


@inlined
def _beside_changes(
    data: Data, state: State, stop: Index, blind: Index, best: Position
) -> Position:
    """The legs that this move has made on long routes."""
    nodes, node = state.nodes, state.nodes[stop]
    for slot in range(state.totals.nodes_logged):
        a = nodes[state.old_nodes[slot].index]
        route = state.routes[a.route]
        if route.size > _LONG_ROUTE and a.index != route.end:
            b, vehicle = nodes[a.next], data.types[route.type]
            there, onward = distance(data, vehicle, a, node), distance(data, vehicle, node, b)
            best = consider(data, state, route, a, node, b, there, onward, blind, best)
    return best


@inlined
def _along_route(
    data: Data,
    state: State,
    route: Record,
    stop: Index,
    only_ends: bool,
    blind: Index,
    best: Position,
) -> Position:
    nodes, node, vehicle = state.nodes, state.nodes[stop], data.types[route.type]
    a = nodes[route.start]
    while a.index != route.end:
        b = nodes[a.next]
        there, onward = distance(data, vehicle, a, node), distance(data, vehicle, node, b)
        best = consider(data, state, route, a, node, b, there, onward, blind, best)
        skips = only_ends and a.index == route.start and route.size > 0
        a = nodes[nodes[route.end].previous] if skips else b
    return best


@inlined
def _least_cost(data: Data, state: State, route: Record, stop: Index) -> float:
    """What the stop adds wherever it goes on the route, by which most routes are passed over."""
    cost = surcharge(data, route.type, stop)
    if route.size == 0:
        cost += data.types[route.type].fixed_cost
    if not has(data, CHANGING_LOADS):
        overload = violation(excess_with(data, state, route, stop, route.start))
        cost += route.load_penalty * max(0.0, overload - route.overload)
    return float(cost)


@inlined
def _choose_routes(
    data: Data, state: State, stop: Index, limit: float, scope: int, with_changed: bool
) -> int:
    """List in `state.chosen` some new routes, those that the move has changed, and others."""
    count, types = 0, len(data.types)
    most = _MOST_OTHER_ROUTES if scope == EVERYWHERE else _MOST_NEW_ROUTES
    option = random_below(state.random, types) if types > _MOST_NEW_ROUTES else 0
    for _ in range(types):
        if may_open(state, option) and may_serve(data, np.uint32(option), stop):
            state.chosen[count] = FIRST_EMPTY + option
            count += 1
            if count == most:
                break
        option = option + 1 if option + 1 < types else 0
    if scope == NEW_ROUTE:
        return count
    for slot in range(state.totals.routes_logged if with_changed or scope != NEAR else 0):
        state.chosen[count] = changed_route(state, slot).index
        count += changed_route(state, slot).size > 0
    if scope != NEAR:
        count = _choose_others(data, state, stop, limit, count)
    elif has(data, SHIPMENTS) and data.stops[stop].pickup != NOBODY:
        count = _choose_nearby(data, state, stop, count)
    return count


@inlined
def _choose_others(data: Data, state: State, stop: Index, limit: float, count: int) -> int:
    first, reach = first_route(data), state.totals.reach
    index = first + random_below(state.random, reach - first)
    routes = nodes = 0
    for _ in range(min(reach - first, _MOST_ROUTES_PASSED)):
        route = state.routes[np.uint32(index)]
        if route.size and not route.logged and may_serve(data, route.type, stop):
            state.chosen[count] = index
            count += _least_cost(data, state, route, stop) < limit
            routes += 1
            nodes += route.size
            if routes == _MOST_OTHER_ROUTES or nodes > _MOST_NODES:
                break
        index = index + 1 if index + 1 < reach else first
    return count


@inlined
def _choose_nearby(data: Data, state: State, stop: Index, count: int) -> int:
    """The routes of the first neighbours of a delivery and of its pickup."""
    for end in (stop, data.stops[stop].pickup):
        for slot in range(min(_SHIPMENT_NEIGHBOURS + 1, data.adjacent.shape[1])):
            index = state.nodes[data.adjacent[end, slot]].route
            is_new = index >= FIRST_EMPTY
            for other in range(count):
                is_new &= state.chosen[other] != index
            state.chosen[count] = index
            count += is_new
    return count


@inlined
def _best_shipment(
    data: Data, state: State, settings: Settings, route: Record, stop: Index, best: Position
) -> Position:
    after = route.start
    while after != route.end and may_serve(data, route.type, stop):
        best = best_delivery(data, state, route, after, stop, settings.blink_chance // 8, best)
        after = state.nodes[after].next
    return best


@subroutine
def _on_new_trip(data: Data, state: State, stop: Index, count: int, best: Position) -> Position:
    """On each of the chosen routes and, if it may pay, on others."""
    round_trip = data.round_trips[stop]
    if data.types[0].distance_cost * round_trip < best.cost:
        count = _choose_others(data, state, stop, best.cost, count)
    for slot in range(count):
        route = state.routes[state.chosen[slot]]
        vehicle = data.types[route.type]
        may_pay = vehicle.distance_cost * round_trip < best.cost
        if may_pay or not (vehicle.loads_at_start and vehicle.unloads_at_end):
            best = best_new_trip(data, state, route, stop, best)
    return best


@inlined
def place(data: Data, state: State, stop: Index, position: Position) -> None:
    """Insert the stop, with what goes with it, and price its route."""
    has_pickup = has(data, SHIPMENTS) and position.pickup_after != NOBODY
    has_reload = has(data, RELOADS) and position.depot != NOBODY
    after = position.pickup_after if has_pickup else position.after
    index = state.nodes[after].route
    if index < first_route(data):
        vehicle_type, index = state.routes[index].type, free_route(data, state)
        assign(data, state, index, vehicle_type, state.removed, 0)
        after = state.routes[index].start
    route = edit_route(data, state, index)
    if has_pickup:
        _insert(data, state, route, data.stops[stop].pickup, after)
        after = position.after
    insert(data, state, route, stop, after)
    if has_reload:
        reload = spare_reload(data, state, position.depot).index
        _insert(data, state, route, reload, after if position.reloads_first else stop)
    if has(data, WALK) and not (has_pickup or has_reload):
        # It has just been walked, which takes long.
        update_sums(data, state, route, stop)
        copy_price(state.priced, route)
    else:
        price(data, state, route, route.start if has_pickup or has_reload else stop)


@subroutine
def _insert(data: Data, state: State, route: Record, node: Index, after: Index) -> None:
    insert(data, state, route, node, after)
