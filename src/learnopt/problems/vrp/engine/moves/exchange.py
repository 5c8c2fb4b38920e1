"""Moves on long stretches, which removing short strings would hardly ever find."""

from learnopt.compiled.jit import inlined, subroutine
from learnopt.compiled.random import random_below
from learnopt.problems.vrp.engine.data import TIMES, Data, Index, Record, has
from learnopt.problems.vrp.engine.moves.settings import Settings
from learnopt.problems.vrp.engine.route.edit import assign, assign_cheapest, free_route
from learnopt.problems.vrp.engine.route.nodes import (
    AFTER,
    BEFORE,
    FIRST_EMPTY,
    State,
    may_open,
    write_out,
)
from learnopt.problems.vrp.engine.rules.segments import join, stored
from learnopt.problems.vrp.engine.rules.travel import distance, driving

_TYPES_TRIED = 3


@inlined
def exchange_tails(
    data: Data, state: State, settings: Settings, seed: Index, threshold: float
) -> None:
    """Join the seed to a neighbour by 2-opt* or 2-opt.

    The new legs and their time warp only choose the neighbour. The routes are then priced in full.
    """
    nodes, a = state.nodes, state.nodes[seed]
    one, after_a = state.routes[a.route], nodes[a.next]
    vehicle = data.types[one.type]
    slot = random_below(state.random, settings.width)
    for _ in range(settings.width):
        near = data.neighbours[seed, 1, slot]
        slot = slot + 1 if slot + 1 < settings.width else 0
        b = nodes[near.stop]
        if b.route < FIRST_EMPTY or b.index == a.next or b.index == seed:
            continue
        if b.route != a.route:
            before_b = nodes[b.previous]
            back = distance(data, vehicle, before_b, after_a)
            cost = vehicle.distance_cost * (near.distance + back - a.distance - before_b.distance)
            if has(data, TIMES) and cost < threshold:
                warp = _warp(data, state, vehicle, a, b, near.distance)
                warp += _warp(data, state, vehicle, before_b, after_a, back)
                old = one.lateness + state.routes[b.route].lateness
                cost += one.time_penalty * (warp / data.time_unit - old)
            if cost < threshold:
                _cross(data, state, a, b, False)
                return
        if data.reversible and b.next != seed:
            back = distance(data, vehicle, after_a, nodes[b.next])
            if vehicle.distance_cost * (near.distance + back - a.distance - b.distance) < threshold:
                _cross(data, state, a, b, True)
                return


@inlined
def _warp(data: Data, state: State, vehicle: Record, a: Record, b: Record, length: float) -> float:
    leg = driving(data, vehicle, a, b, length)
    return join(stored(state, a.index, BEFORE), leg, stored(state, b.index, AFTER)).warp


@subroutine
def _cross(data: Data, state: State, a: Record, b: Record, reverse: bool) -> None:
    """After a comes b, and then the rest of b's route: its tail, or its head in reverse."""
    nodes, one, two = state.nodes, state.routes[a.route], state.routes[b.route]
    first, second = state.sequences[0], state.sequences[1]
    if one.index == two.index:
        later = a.next
        while later != b.index and later != one.end:
            later = nodes[later].next
        if later != b.index:
            a, b = b, a
        size = write_out(state, nodes[one.start].next, a.next, True, first, 0)
        size = write_out(state, b.index, a.index, False, first, size)
        size = write_out(state, b.next, one.end, True, first, size)
        assign(data, state, one.index, one.type, first, size)
        return
    size = write_out(state, nodes[one.start].next, a.next, True, first, 0)
    if reverse:
        size = write_out(state, b.index, two.start, False, first, size)
        rest = write_out(state, nodes[one.end].previous, a.index, False, second, 0)
        rest = write_out(state, b.next, two.end, True, second, rest)
    else:
        size = write_out(state, b.index, two.end, True, first, size)
        rest = write_out(state, nodes[two.start].next, b.index, True, second, 0)
        rest = write_out(state, a.next, one.end, True, second, rest)
    assign(data, state, two.index, two.type, second, rest)
    assign(data, state, one.index, one.type, first, size)


@subroutine
def change_vehicles(data: Data, state: State, seed: Index) -> None:
    """Give the seed's route another type, or split it, or swap or merge it with a route nearby."""
    nodes, one = state.nodes, state.routes[state.nodes[seed].route]
    first, second = state.sequences[0], state.sequences[1]
    move = random_below(state.random, 4)
    option = state.routes[FIRST_EMPTY + random_below(state.random, len(data.types))].type
    size = write_out(state, nodes[one.start].next, one.end, True, first, 0)
    if move == 0 and state.idle[option] > 0:
        assign(data, state, one.index, option, first, size)
        return
    if move == 1 and may_open(state, option):
        rest = write_out(state, nodes[seed].next, one.end, True, second, 0)
        two = state.routes[free_route(data, state)]
        assign(data, state, two.index, option, second, 0)
        assign_cheapest(data, state, two.index, second, rest, _TYPES_TRIED)
        assign_cheapest(data, state, one.index, first, size - rest, _TYPES_TRIED)
        return
    near = data.adjacent[seed, random_below(state.random, data.adjacent.shape[1])]
    two = state.routes[nodes[near].route]
    if move < 2 or two.index == one.index:
        two = state.routes[nodes[random_below(state.random, len(data.stops))].route]
    if two.index < FIRST_EMPTY or two.index == one.index:
        return
    if move == 3:
        size = write_out(state, nodes[two.start].next, two.end, True, first, size)
        assign(data, state, two.index, two.type, second, 0)
        assign_cheapest(data, state, one.index, first, size, _TYPES_TRIED)
    elif two.type != one.type:
        rest = write_out(state, nodes[two.start].next, two.end, True, second, 0)
        own_type = one.type
        assign(data, state, one.index, two.type, first, size)
        assign(data, state, two.index, own_type, second, rest)
