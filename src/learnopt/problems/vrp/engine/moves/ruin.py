"""Choosing the stops that a move removes: strings around a seed, or all that a route needs."""

import numpy as np

from learnopt.compiled.jit import inlined, subroutine
from learnopt.compiled.random import random_below
from learnopt.problems.vrp.engine.data import NOBODY, RELOADS, SHIPMENTS, Data, Index, Record, has
from learnopt.problems.vrp.engine.moves.settings import Settings
from learnopt.problems.vrp.engine.route.edit import connect, price, remove, resize, take_out
from learnopt.problems.vrp.engine.route.log import changed_route, count_loss, edit_node, edit_route
from learnopt.problems.vrp.engine.route.nodes import (
    FIRST_EMPTY,
    REMOVED,
    UNSERVED,
    State,
    fraction,
    happens,
    is_stop,
    trip_start,
)

_MOST_KEPT = 6
_LONGEST_EMPTIED = 100


@inlined
def remove_strings(data: Data, state: State, settings: Settings, seed: Index) -> None:
    """A trip loses one string at most. Unserved stops on the way join the removed."""
    strings = int(1 + fraction(state) * settings.most_strings) if settings.longest_string else 0
    to_recall = 1 + random_below(state.random, settings.most_recalled + 1)
    # An overloaded route may have to swap stops with a distant one, so ruin some at random too.
    is_scattered = _is_stuck(data, state, settings, seed) and happens(state, 512)
    cut = 0
    for slot in range(data.adjacent.shape[1]):
        stop = data.adjacent[seed, slot]
        if is_scattered and slot:
            stop = np.uint32(random_below(state.random, len(data.stops)))
        index = state.nodes[stop].route
        if index == UNSERVED and to_recall:
            _recall(data, state, stop)
            to_recall -= 1
        elif index >= FIRST_EMPTY and cut < strings:
            trip = trip_start(data, state, stop) if has(data, RELOADS) else index
            if not _is_among(state, trip, cut):
                state.keys[cut] = trip
                cut += 1
                _remove_string(data, state, settings, edit_route(data, state, index), stop)
        if cut == strings and not (to_recall and _has_recalled(state)):
            break


@subroutine
def empty_route(data: Data, state: State, seed: Index) -> None:
    """Remove all of the seed's route, unless it is very long."""
    route = state.routes[state.nodes[seed].route]
    for _ in range(route.size if route.size <= _LONGEST_EMPTIED else 0):
        remove(data, state, state.nodes[route.start].next)


@subroutine
def recall_for_new_route(data: Data, state: State, settings: Settings, seed: Index) -> None:
    """The unserved seed, and then those that it leads to, as many as a route may take."""
    wanted = 2 + int(fraction(state) * 3 * settings.route_size)
    _recall(data, state, seed)
    slot = 0
    while slot < state.totals.removed < wanted:
        for near in range(settings.width):
            stop = data.neighbours[state.removed[slot], near & 1, near // 2].stop
            if state.nodes[stop].route == UNSERVED:
                _recall(data, state, stop)
        slot += 1


@inlined
def finish_ruin(data: Data, state: State) -> None:
    if has(data, SHIPMENTS):
        _remove_partners(data, state)
    for slot in range(state.totals.routes_logged):
        route = changed_route(state, slot)
        price(data, state, route, route.start)


@inlined
def _is_stuck(data: Data, state: State, settings: Settings, seed: Index) -> bool:
    route = state.routes[state.nodes[seed].route]
    if route.index == UNSERVED:
        return bool(data.stops[seed].weight > 0 and settings.longest_string > 0)
    return bool(route.overload > 0 and route.load_penalty > settings.stuck_penalty)


@inlined
def _has_recalled(state: State) -> bool:
    return bool(state.totals.prize_change < 0 or state.totals.missing_change < 0)


@inlined
def _is_among(state: State, trip: Index, cut: int) -> bool:
    found = False
    for slot in range(cut):
        found |= state.keys[slot] == trip
    return found


@inlined
def _recall(data: Data, state: State, stop: Index) -> None:
    edit_node(state, stop).route = REMOVED
    state.removed[np.uint32(state.totals.removed)] = stop
    state.totals.removed += 1
    count_loss(data, state, stop, -1)


@inlined
def _trip_size(data: Data, state: State, route: Record, stop: Index) -> int:
    if not has(data, RELOADS):
        return int(route.size)
    size, node = 0, state.nodes[trip_start(data, state, stop)].next
    while is_stop(data, node):
        size += 1
        node = state.nodes[node].next
    return size


@inlined
def _remove_string(
    data: Data, state: State, settings: Settings, route: Record, stop: Index
) -> None:
    """A string that holds `stop`. A split string keeps some stops in its middle."""
    nodes, size = state.nodes, _trip_size(data, state, route, stop)
    length = min(size, int(1 + fraction(state) * min(size, settings.longest_string)))
    kept, part = 0, length
    if 1 < length < size and happens(state, settings.split_chance):
        kept = 1 + random_below(state.random, min(size - length, _MOST_KEPT))
        part = 1 + random_below(state.random, length - 1)
    first = last = stop
    onward = random_below(state.random, length + kept)
    for step in range(length + kept - 1):
        may_go_back = is_stop(data, nodes[first].previous)
        if is_stop(data, nodes[last].next) and (step < onward or not may_go_back):
            last = nodes[last].next
        else:
            first = nodes[first].previous
    left = length
    while left:
        before = edit_node(state, nodes[first].previous)
        for _ in range(part):
            take_out(data, state, route, first)
            first = nodes[first].next
        connect(data, route, before, edit_node(state, first))
        left -= part
        part = left
        for _ in range(kept if left else 0):
            first = nodes[first].next
    resize(state, route, route.size - length)


@subroutine
def _remove_partners(data: Data, state: State) -> None:
    """A delivery and its pickup go together, and a pickup with the stop that it is attached to."""
    slot = 0
    while slot < state.totals.removed:
        index = state.removed[slot]
        stop, following = data.stops[index], state.nodes[index].next
        is_attached = is_stop(data, following) and data.stops[following].is_attached
        for partner in (stop.pickup, stop.delivery, following if is_attached else NOBODY):
            if partner != NOBODY and state.nodes[partner].route >= FIRST_EMPTY:
                remove(data, state, partner)
            elif partner != NOBODY and state.nodes[partner].route == UNSERVED:
                _recall(data, state, partner)
        if stop.is_attached and state.nodes[stop.place].route == UNSERVED:
            _recall(data, state, stop.place)
        slot += 1
