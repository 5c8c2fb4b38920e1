"""The search's inner loop: ruin, recreate, and keep the result if it is not too much worse."""

import math

import numpy as np

from learnopt.compiled.jit import inlined, kernel
from learnopt.compiled.random import random_below
from learnopt.core.arrays import Ints
from learnopt.problems.vrp.engine.data import LOSSES, MIXED_FLEET, RELOADS, TIMES, Data, Index, has
from learnopt.problems.vrp.engine.moves.exchange import change_vehicles, exchange_tails
from learnopt.problems.vrp.engine.moves.recreate import recreate
from learnopt.problems.vrp.engine.moves.reload import change_trips
from learnopt.problems.vrp.engine.moves.ruin import (
    empty_route,
    finish_ruin,
    recall_for_new_route,
    remove_strings,
)
from learnopt.problems.vrp.engine.moves.settings import HARD, Settings
from learnopt.problems.vrp.engine.route.log import (
    begin_move,
    change,
    changed_route,
    keep,
    save_if_best,
)
from learnopt.problems.vrp.engine.route.nodes import (
    FIRST_EMPTY,
    UNSERVED,
    State,
    fraction,
    happens,
)
from learnopt.problems.vrp.engine.route.undo import undo


@kernel
def anneal(
    data: Data, state: State, settings: Settings, seeds: Ints, first: int, last: int
) -> None:
    """Run these iterations. They go round the list of seeds, so that memory is read in order."""
    position = first % len(seeds)
    for _ in range(first, last):
        chosen = position + random_below(state.random, min(settings.spread, len(seeds)))
        seed = seeds[np.uint32(chosen - (len(seeds) if chosen >= len(seeds) else 0))]
        position = position + 1 if position + 1 < len(seeds) else 0
        begin_move(state)
        # Drawn first, so that a move can be given up as soon as it costs more.
        threshold = -settings.temperature * math.log(fraction(state))
        if _move(data, state, settings, seed, threshold):
            keep(data, state)
            save_if_best(data, state)
        else:
            undo(data, state)
        _adapt_penalties(data, state, settings)


@inlined
def _move(data: Data, state: State, settings: Settings, seed: Index, threshold: float) -> bool:
    """Whether it is to be kept."""
    route = state.nodes[seed].route
    if route >= FIRST_EMPTY:
        if has(data, MIXED_FLEET) and happens(state, settings.vehicle_chance):
            change_vehicles(data, state, seed)
        elif has(data, RELOADS) and happens(state, settings.trip_chance):
            change_trips(data, state, seed)
        elif happens(state, settings.tails_chance):
            exchange_tails(data, state, settings, seed, threshold)
        if state.totals.routes_logged:
            cost = change(data, state, True)
            # One that costs too much may yet be mended by ruining around it.
            if cost < threshold or not cost < math.inf:
                return cost < threshold
        elif settings.closing_chance and happens(state, settings.closing_chance):
            empty_route(data, state, seed)
    opens_route = has(data, LOSSES) and route == UNSERVED
    opens_route = opens_route and happens(state, settings.opening_chance)
    if opens_route:
        recall_for_new_route(data, state, settings, seed)
    else:
        remove_strings(data, state, settings, seed)
    finish_ruin(data, state)
    return recreate(data, state, settings, threshold, opens_route)


@inlined
def _adapt_penalties(data: Data, state: State, settings: Settings) -> None:
    """Each route has its own, which settle where it is violated for a set share of the time."""
    for slot in range(state.totals.routes_logged):
        route = changed_route(state, slot)
        route.load_penalty = _adapted(settings, route.load_penalty, route.overload)
        if has(data, TIMES):
            route.time_penalty = _adapted(settings, route.time_penalty, route.lateness)


@inlined
def _adapted(settings: Settings, penalty: float, violation: float) -> float:
    factor = settings.penalty_rise if violation > 0 else settings.penalty_fall
    return min(HARD, max(settings.least_penalty, penalty * factor))
