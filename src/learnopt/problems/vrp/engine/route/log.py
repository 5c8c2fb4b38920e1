"""The log of a move: what it has changed, what that has cost, and keeping it."""

import math

import numpy as np

from learnopt.compiled.jit import inlined
from learnopt.core.arrays import Floats
from learnopt.problems.vrp.engine.data import (
    DURATIONS,
    RELOADS,
    Data,
    Index,
    Record,
    has,
    load_count,
)
from learnopt.problems.vrp.engine.route.nodes import State, first_route, is_violated


@inlined
def begin_move(state: State) -> None:
    totals = state.totals
    if totals.changes_missing:
        _clear(state.missing_change)
    totals.changes_missing = False
    totals.nodes_logged = totals.routes_logged = totals.removed = 0
    totals.prize_change = totals.missing_change = 0.0


@inlined
def edit_node(state: State, index: Index) -> Record:
    """The node, logged so that it may be changed."""
    node, totals = state.nodes[index], state.totals
    state.old_nodes[np.uint32(totals.nodes_logged)] = node
    totals.nodes_logged += not node.logged
    node.logged = True
    return node


@inlined
def edit_route(data: Data, state: State, index: Index) -> Record:
    """The route, logged so that it may be changed."""
    route = state.routes[index]
    if not route.logged:
        slot = np.uint32(state.totals.routes_logged)
        state.old_routes[slot] = route
        for load in range(load_count(data)):
            state.old_spare[slot, load] = state.spare[index, load]
        state.totals.routes_logged += 1
        route.logged = True
    return route


@inlined
def changed_route(state: State, slot: int) -> Record:
    return state.routes[state.old_routes[np.uint32(slot)].index]


@inlined
def count_loss(data: Data, state: State, stop: Index, sign: int) -> None:
    """With 1 the stop is left out, and with -1 it no longer is."""
    rules, totals = data.stops[stop], state.totals
    totals.prize_change += sign * rules.prize
    if rules.weight:
        state.missing_change[rules.level] += sign * rules.weight
        totals.missing_change = _at_highest_level(state.missing_change)
        totals.changes_missing = True


@inlined
def _at_highest_level(changes: Floats) -> float:
    """Which is all that counts, however many stops of a lower priority it costs."""
    for level in range(len(changes)):
        if changes[level]:
            return float(changes[level])
    return 0.0


@inlined
def _clear(changes: Floats) -> None:
    for level in range(len(changes)):
        changes[level] = 0.0


@inlined
def change(data: Data, state: State, finished: bool) -> float:
    """What the move has cost so far, penalties included.

    Until it has `finished`, this leaves out what further stops could win back.
    """
    totals = state.totals
    total = totals.prize_change + totals.missing_change * data.missing_cost
    for slot in range(totals.routes_logged):
        old = state.old_routes[slot]
        new = state.routes[old.index]
        total += new.cost - old.cost
        if has(data, DURATIONS):
            total += (new.shortfall_cost if finished else 0.0) - old.shortfall_cost
        total += old.load_penalty * (new.overload - old.overload)
        total += old.time_penalty * (new.lateness - old.lateness)
    return float(total)


@inlined
def keep(data: Data, state: State) -> None:
    """Make the move part of the plan. The log of routes stays, to be read."""
    totals = state.totals
    for slot in range(totals.nodes_logged):
        state.nodes[state.old_nodes[slot].index].logged = False
    for slot in range(totals.routes_logged):
        old = state.old_routes[slot]
        new = state.routes[old.index]
        totals.cost += new.cost - old.cost + new.shortfall_cost - old.shortfall_cost
        totals.violated += int(is_violated(new)) - int(is_violated(old))
        if not new.unsaved:
            state.unsaved[totals.unsaved] = new.index
            totals.unsaved += 1
        new.logged = False
        new.unsaved = True
        if new.size == 0 and new.index >= first_route(data):
            totals.free_route = new.index
    totals.cost += totals.prize_change
    if totals.changes_missing:
        for level in range(len(state.missing_change)):
            state.missing_since_best[level] += state.missing_change[level]
        totals.missing_since_best = _at_highest_level(state.missing_since_best)


@inlined
def save_if_best(data: Data, state: State) -> None:
    """Only the routes that have changed since the last best plan are copied."""
    totals = state.totals
    is_first = totals.best_cost == math.inf
    is_cheaper = totals.missing_since_best == 0 and totals.cost < totals.best_cost
    if totals.violated or not (is_first or is_cheaper or totals.missing_since_best < 0):
        return
    totals.best_cost = totals.cost
    if totals.missing_since_best:
        totals.missing_since_best = 0.0
        _clear(state.missing_since_best)
    for slot in range(totals.unsaved):
        route = state.routes[state.unsaved[slot]]
        route.unsaved = False
        state.best_types[route.index] = route.type
        node = state.nodes[route.start]
        while node.index != route.end:
            state.best_next[node.index] = node.next
            if has(data, RELOADS):
                state.best_places[node.index] = node.place
            node = state.nodes[node.next]
    totals.unsaved = 0
