"""Moves on reloads, and on whole trips."""

import numpy as np

from learnopt.compiled.jit import inlined, subroutine
from learnopt.compiled.random import random_below
from learnopt.core.arrays import Ints
from learnopt.problems.vrp.engine.data import Data, Index, Record
from learnopt.problems.vrp.engine.route.edit import insert, price, remove, spare_reload
from learnopt.problems.vrp.engine.route.log import changed_route, edit_route
from learnopt.problems.vrp.engine.route.nodes import (
    FIRST_EMPTY,
    State,
    happens,
    is_stop,
    trip_end,
    trip_start,
    write_out,
)

_SPLIT, _JOIN, _SHIFT, _MOVE, _SWAP = range(5)


@subroutine
def change_trips(data: Data, state: State, seed: Index) -> None:
    """Split the seed's trip, join it to the next, shift its reload, move it or swap it."""
    nodes, route = state.nodes, state.routes[state.nodes[seed].route]
    move = random_below(state.random, 5)
    if move >= _MOVE:
        other = np.uint32(random_below(state.random, len(data.stops)))
        if nodes[other].route >= FIRST_EMPTY:
            _move_trip(data, state, seed, other, move == _SWAP)
    else:
        forward = happens(state, 512)
        reload = trip_end(data, state, seed) if forward else trip_start(data, state, seed)
        if move != _SPLIT and reload != route.start and reload != route.end:
            remove(data, state, reload)
        if move != _JOIN:
            _add_reload(data, state, route, seed if forward else nodes[seed].previous)
    state.totals.removed = 0
    for slot in range(state.totals.routes_logged):
        changed = changed_route(state, slot)
        price(data, state, changed, changed.start)


@inlined
def _add_reload(data: Data, state: State, route: Record, after: Index) -> None:
    """At any of the vehicle's depots, if it has one."""
    vehicle = data.types[route.type]
    depots = int(vehicle.end_of_depots) - int(vehicle.first_depot)
    if depots:
        depot = data.reload_depots[vehicle.first_depot + random_below(state.random, depots)]
        state.sequences[1, 0] = spare_reload(data, state, depot).index
        _insert_all(data, state, state.sequences[1], 1, after)


@inlined
def _move_trip(data: Data, state: State, seed: Index, other: Index, swaps: bool) -> None:
    """Put the seed's trip in place of another stop's, or else just before or after that."""
    nodes, own, others = state.nodes, state.sequences[0], state.sequences[1]
    start, other_start = trip_start(data, state, seed), trip_start(data, state, other)
    if start == other_start:
        return
    size = _remove_trip(data, state, start, own)
    if swaps:
        _insert_all(data, state, others, _remove_trip(data, state, other_start, others), start)
        _insert_all(data, state, own, size, other_start)
        return
    route = state.routes[nodes[other].route]
    if happens(state, 512):
        _add_reload(data, state, route, other_start)
        _insert_all(data, state, own, size, other_start)
    else:
        last = nodes[trip_end(data, state, other)].previous
        _insert_all(data, state, own, size, last)
        _add_reload(data, state, route, last)


@subroutine
def _remove_trip(data: Data, state: State, start: Index, into: Ints) -> int:
    first = state.nodes[start].next
    size = write_out(state, first, trip_end(data, state, first), True, into, 0)
    while is_stop(data, state.nodes[start].next):
        remove(data, state, state.nodes[start].next)
    return size


@subroutine
def _insert_all(data: Data, state: State, nodes: Ints, size: int, after: Index) -> None:
    route = edit_route(data, state, state.nodes[after].route)
    for position in range(size):
        insert(data, state, route, nodes[position], after)
        after = nodes[position]
