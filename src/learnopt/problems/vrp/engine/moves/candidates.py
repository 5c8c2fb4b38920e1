"""Positions for a stop alone. Where a price needs a walk, only the most promising are walked."""

import math

import numpy as np

from learnopt.compiled.jit import inlined, subroutine
from learnopt.problems.vrp.engine.data import NOBODY, WALK, Data, Index, Record, has
from learnopt.problems.vrp.engine.evaluate import increase
from learnopt.problems.vrp.engine.moves.positions import Position, price_between
from learnopt.problems.vrp.engine.route.edit import set_price
from learnopt.problems.vrp.engine.route.nodes import State
from learnopt.problems.vrp.engine.rules.travel import distance


@inlined
def consider(
    data: Data,
    state: State,
    route: Record,
    a: Record,
    stop: Record,
    b: Record,
    there: float,
    onward: float,
    blind: Index,
    best: Position,
) -> Position:
    """The better of `best` and the position between a and b. One after `blind` is overlooked.

    If its price needs a walk, it is only listed, with its lower bound, for `walk_candidates`.
    """
    cost = increase(route, price_between(data, state, route, a, stop, b, there, onward, -math.inf))
    wins = (cost < best.cost) & (a.index != blind)
    if not has(data, WALK):
        after = a.index if wins else best.after
        return Position(cost if wins else best.cost, after, NOBODY, NOBODY, False)
    totals = state.totals
    if wins and state.listed[a.index] != totals.insertions:
        state.listed[a.index] = totals.insertions
        candidate = state.candidates[np.uint32(totals.candidates)]
        candidate.bound, candidate.after = cost, a.index
        totals.candidates += 1
    return best


@subroutine
def walk_candidates(data: Data, state: State, stop: Index, best: Position) -> Position:
    """From the lowest bound up, until no bound is below the best price. It empties the list.

    The best one's price is left in the route `state.priced`.
    """
    candidates, node = state.candidates, state.nodes[stop]
    while state.totals.candidates:
        lowest = 0
        for slot in range(1, state.totals.candidates):
            lowest = slot if candidates[slot].bound < candidates[lowest].bound else lowest
        if not candidates[lowest].bound < best.cost:
            break
        a = state.nodes[candidates[lowest].after]
        state.totals.candidates -= 1
        candidates[lowest] = candidates[state.totals.candidates]
        b, route = state.nodes[a.next], state.routes[a.route]
        vehicle = data.types[route.type]
        there, onward = distance(data, vehicle, a, node), distance(data, vehicle, node, b)
        price = price_between(data, state, route, a, node, b, there, onward, best.cost)
        if increase(route, price) < best.cost:
            best = Position(increase(route, price), a.index, NOBODY, NOBODY, False)
            set_price(data, state.priced, price)
    state.totals.candidates = 0
    return best
