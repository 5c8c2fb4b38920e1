"""Putting the removed stops back, one at a time, each where it costs least."""

import math

import numpy as np

from learnopt.compiled.jit import inlined
from learnopt.compiled.random import random_below
from learnopt.problems.vrp.search.data import (
    DISTANCE_LIMITS,
    LOSSES,
    NOBODY,
    SHIPMENTS,
    Data,
    Index,
    has,
)
from learnopt.problems.vrp.search.insertion import (
    DEPOT_LEGS,
    EVERYWHERE,
    NEAR,
    Position,
    best_position,
)
from learnopt.problems.vrp.search.routes import assign, insert, price
from learnopt.problems.vrp.search.ruin import fraction, happens
from learnopt.problems.vrp.search.settings import Settings
from learnopt.problems.vrp.search.shipments import best_shipment_position
from learnopt.problems.vrp.search.state import (
    REMOVED,
    UNSERVED,
    State,
    change,
    edit_route,
    first_route,
    free_route,
)


@inlined
def recreate(data: Data, state: State, settings: Settings, threshold: float) -> bool:
    """Whether the move costs less than the threshold. It is given up as soon as it cannot."""
    totals = state.totals
    _sort(data, state)
    scope = DEPOT_LEGS if happens(state, settings.depot_legs_chance) else NEAR
    if happens(state, settings.wide_chance):
        scope = EVERYWHERE
    stake = _stake(data, state, settings)
    gambles = 1 + random_below(state.random, totals.removed) if stake else 0
    for slot in range(totals.removed):
        stop = state.removed[slot]
        if state.visits[stop].route != REMOVED:
            continue
        allowed = math.inf if stake == math.inf else threshold - change(data, state, False)
        if not allowed > 0:
            return False
        loss = stake if slot < gambles else 0.0
        loss += _loss(data, stop) + _loss_of_source(data, state, stop)
        best = _find(data, state, settings, stop, min(loss, allowed), scope)
        if best.after != NOBODY:
            _place(data, state, stop, best)
        else:
            state.visits[stop].route = UNSERVED
            totals.prize_change += data.stops[stop].prize
            totals.missing_change += data.stops[stop].weight
    return change(data, state, True) < threshold


@inlined
def _stake(data: Data, state: State, settings: Settings) -> float:
    """How much more than leaving it out each of a move's first few insertions may cost."""
    may_force = has(data.rules, DISTANCE_LIMITS) and state.totals.missing_change < 0
    if may_force and happens(state, settings.force_chance):
        return math.inf
    gambles = has(data.rules, LOSSES) and happens(state, settings.gamble_chance)
    return float(data.missing_cost) if gambles else 0.0


@inlined
def _loss(data: Data, stop: Index) -> float:
    return float(data.stops[stop].prize + data.stops[stop].weight * data.missing_cost)


@inlined
def _loss_of_source(data: Data, state: State, stop: Index) -> float:
    source = data.stops[stop].source if has(data.rules, SHIPMENTS) else NOBODY
    return (
        _loss(data, source) if source != NOBODY and state.visits[source].route == REMOVED else 0.0
    )


@inlined
def _find(
    data: Data, state: State, settings: Settings, stop: Index, limit: float, scope: int
) -> Position:
    # A stop that would be left out is worth a wider look.
    scope = EVERYWHERE if limit >= data.missing_cost else scope
    if has(data.rules, SHIPMENTS):
        if data.stops[stop].only_source:
            return Position(limit, NOBODY, NOBODY)
        if data.stops[stop].source != NOBODY:
            return best_shipment_position(data, state, settings, stop, limit, scope != NEAR)
    return best_position(data, state, settings, stop, limit, scope)


@inlined
def _place(data: Data, state: State, stop: Index, position: Position) -> None:
    with_source = has(data.rules, SHIPMENTS) and position.source_after != NOBODY
    first = position.source_after if with_source else position.after
    index = state.visits[first].route
    if index < first_route(data):
        vehicle_type, index = state.routes[index].type, free_route(data, state)
        assign(data, state, index, vehicle_type, state.removed, 0)
        first = state.routes[index].start
    route = edit_route(data, state, index)
    if with_source:
        insert(data, state, route, data.stops[stop].source, first)
    insert(data, state, route, stop, position.after if with_source else first)
    price(data, state, route, route.start if with_source else stop)


@inlined
def _sort(data: Data, state: State) -> None:
    """By turn, and then at random or by one of the instance's orders."""
    order = random_below(state.random, len(data.orders) * 3 // 2 + 1)
    stops, keys = state.removed, state.scratch
    for slot in range(state.totals.removed):
        stop, place = stops[slot], np.uint32(slot)
        key = data.orders[order, stop] if order < len(data.orders) else fraction(state)
        if has(data.rules, LOSSES | SHIPMENTS):
            key += data.stops[stop].turn
        while place and keys[np.uint32(place - 1)] > key:
            below = np.uint32(place - 1)
            stops[place], keys[place], place = stops[below], keys[below], below
        stops[place], keys[place] = stop, key
