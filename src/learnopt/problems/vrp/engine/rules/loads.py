"""By how much a route's goods exceed its capacity."""

import math

from learnopt.compiled.jit import inlined, subroutine
from learnopt.problems.vrp.engine.data import (
    CHANGING_LOADS,
    NOBODY,
    Data,
    Index,
    Record,
    has,
    load_count,
)
from learnopt.problems.vrp.engine.route.nodes import (
    LEAVING,
    ONWARD,
    UP_TO,
    State,
    is_stop,
    write_out,
)


@inlined
def excess_now(data: Data, state: State, route: Record) -> float:
    if has(data, CHANGING_LOADS):
        return float(route.excess)
    excess = 0.0
    for load in range(load_count(data)):
        excess += max(0.0, -state.spare[route.index, load])
    return excess


@inlined
def excess_with(data: Data, state: State, route: Record, stop: Index, after: Index) -> float:
    """With one more stop, whose goods come from a depot or go to one."""
    excess = route.excess if has(data, CHANGING_LOADS) else 0.0
    for load in range(load_count(data)):
        delivered = data.deliveries[stop, load]
        if has(data, CHANGING_LOADS):
            up_to, onward = state.rooms[after, UP_TO, load], state.rooms[after, ONWARD, load]
            room = min(up_to - delivered, onward - data.pickups[stop, load])
            excess += max(0.0, -room) - max(0.0, -min(up_to, onward))
        else:
            excess += max(0.0, delivered - state.spare[route.index, load])
    return float(excess)


@inlined
def least_excess_with_shipment(
    data: Data, state: State, route: Record, delivery: Index, first: Index, last: Index
) -> float:
    """With its goods on board after the nodes `first` and `last`, whatever lies between."""
    excess = 0.0
    for load in range(load_count(data)):
        room = min(state.rooms[first, LEAVING, load], state.rooms[last, LEAVING, load])
        excess += max(0.0, data.deliveries[delivery, load] - room)
    return float(max(route.excess, excess))


@subroutine
def _walk_load(data: Data, state: State, route: Record, size: int, load: int) -> float:
    """The excess of one load on `state.walked`, over all its trips.

    It leaves the room after each node in `state.walked_rooms`.
    """
    rooms = state.walked_rooms
    room = data.capacities[route.type, load]
    excess = from_depot = for_depot = 0.0
    first = 0
    rooms[0] = room
    for position in range(1, size):
        node = state.walked[position]
        if is_stop(data, node):
            delivered, collected = data.deliveries[node, load], data.pickups[node, load]
            room += delivered - collected
            from_depot += delivered if data.stops[node].pickup == NOBODY else 0.0
            for_depot += collected if data.stops[node].delivery == NOBODY else 0.0
        else:
            # Only now is it known what was loaded at the trip's start.
            least = math.inf
            for earlier in range(first, position):
                rooms[earlier] -= from_depot
                least = min(least, rooms[earlier])
            excess += max(0.0, -least)
            room += for_depot - from_depot
            first = position
            from_depot = for_depot = 0.0
        rooms[position] = room
    return float(excess)


@inlined
def walk_all_loads(data: Data, state: State, route: Record, size: int) -> float:
    excess = 0.0
    for load in range(load_count(data)):
        excess += _walk_load(data, state, route, size, load)
    return excess


@subroutine
def update_rooms(data: Data, state: State, route: Record) -> None:
    """Store the room after each node, and the least on its trip up to there and from there on."""
    size = write_out(state, route.start, route.end, True, state.walked, 0)
    state.walked[size] = route.end
    route.excess = 0.0
    for load in range(load_count(data)):
        route.excess += _walk_load(data, state, route, size + 1, load)
        least = math.inf
        for position in range(size):
            node, room = state.walked[position], state.walked_rooms[position]
            least = min(least, room) if is_stop(data, node) else room
            state.rooms[node, LEAVING, load] = room
            state.rooms[node, UP_TO, load] = least
        least = math.inf
        for position in range(size - 1, -1, -1):
            node = state.walked[position]
            least = min(least, state.walked_rooms[position])
            state.rooms[node, ONWARD, load] = least
            least = least if is_stop(data, node) else math.inf
