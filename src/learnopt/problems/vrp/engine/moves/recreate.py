"""Putting the removed stops back, one at a time, each where it costs least."""

import math

import numpy as np

from learnopt.compiled.jit import inlined
from learnopt.compiled.random import random_below
from learnopt.problems.vrp.engine.data import (
    LOSSES,
    NOBODY,
    SHIPMENTS,
    UNUSABLE_LEGS,
    Data,
    Index,
    has,
)
from learnopt.problems.vrp.engine.moves.insert import (
    DEPOT_LEGS,
    EVERYWHERE,
    NEAR,
    NEW_ROUTE,
    best_position,
    place,
)
from learnopt.problems.vrp.engine.moves.settings import Settings
from learnopt.problems.vrp.engine.route.log import change, count_loss
from learnopt.problems.vrp.engine.route.nodes import UNSERVED, State, fraction, happens


@inlined
def recreate(
    data: Data, state: State, settings: Settings, threshold: float, opens_route: bool
) -> bool:
    """Whether the move costs less than the threshold. It is given up as soon as it cannot.

    With `opens_route`, the stops keep their order, and the first gets a new route at any cost.
    """
    totals = state.totals
    if not opens_route:
        _sort(data, state)
    usual_scope = DEPOT_LEGS if happens(state, settings.depot_legs_chance) else NEAR
    if happens(state, settings.wide_chance):
        usual_scope = EVERYWHERE
    margin = 0.0 if opens_route else _margin(data, state, settings)
    at_a_loss = 1 + random_below(state.random, totals.removed) if margin else 0
    for slot in range(totals.removed):
        stop = state.removed[slot]
        if has(data, SHIPMENTS) and data.stops[stop].delivery != NOBODY:
            continue  # A pickup goes in with its delivery.
        allowed = math.inf if margin == math.inf else threshold - change(data, state, False)
        if not allowed > 0:
            return False
        loss = data.stops[stop].prize + data.stops[stop].weight * data.missing_cost
        limit = min(allowed, loss + (margin if slot < at_a_loss else 0.0))
        scope = usual_scope
        if opens_route and slot == 0:
            limit, scope = allowed, NEW_ROUTE
        while True:
            best = best_position(data, state, settings, stop, limit, scope)
            # A required stop that would be left out is worth a wider look.
            if best.after != NOBODY or limit < data.missing_cost or scope >= EVERYWHERE:
                break
            scope = EVERYWHERE
        if best.after != NOBODY:
            place(data, state, stop, best)
        else:
            _leave_out(data, state, stop)
    return change(data, state, True) < threshold


@inlined
def _leave_out(data: Data, state: State, stop: Index) -> None:
    state.nodes[stop].route = UNSERVED
    count_loss(data, state, stop, 1)
    if has(data, SHIPMENTS) and data.stops[stop].pickup != NOBODY:
        state.nodes[data.stops[stop].pickup].route = UNSERVED


@inlined
def _margin(data: Data, state: State, settings: Settings) -> float:
    """How much more than leaving it out each of a move's first few insertions may cost."""
    may_force = has(data, UNUSABLE_LEGS) and state.totals.missing_change < 0
    if may_force and happens(state, settings.force_chance):
        return math.inf
    if has(data, LOSSES) and happens(state, settings.loss_chance):
        return float(data.missing_cost)
    return 0.0


@inlined
def _sort(data: Data, state: State) -> None:
    """By turn, and then at random or by one of the instance's orders."""
    order = random_below(state.random, len(data.orders) * 3 // 2 + 1)
    stops, keys = state.removed, state.keys
    for slot in range(state.totals.removed):
        stop, position = stops[slot], np.uint32(slot)
        key = data.orders[order, stop] if order < len(data.orders) else fraction(state)
        if has(data, LOSSES | SHIPMENTS):
            key += data.stops[stop].turn
        while position and keys[np.uint32(position - 1)] > key:
            below = np.uint32(position - 1)
            stops[position], keys[position] = stops[below], keys[below]
            position = below
        stops[position], keys[position] = stop, key
