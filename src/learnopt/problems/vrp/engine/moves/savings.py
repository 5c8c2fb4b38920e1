"""Clarke and Wright's savings: join routes end to end, where that saves most first."""

import math

from learnopt.compiled.jit import inlined, kernel
from learnopt.core.arrays import Floats, Ints
from learnopt.problems.vrp.engine.data import RELOADS, SHIPMENTS, Data, Record, has, load_count
from learnopt.problems.vrp.engine.route.edit import assign, assign_cheapest, penalised_cost
from learnopt.problems.vrp.engine.route.log import begin_move, keep
from learnopt.problems.vrp.engine.route.nodes import (
    FIRST_EMPTY,
    State,
    is_stop,
    is_violated,
    write_out,
)
from learnopt.problems.vrp.engine.route.undo import undo

_TYPES_TRIED = 11


@kernel
def merge_routes(data: Data, state: State, legs: Ints, largest: Floats) -> None:
    """Make each of these legs in turn, if it joins two routes' ends and keeps the rules.

    `largest` is the greatest capacity for each load.
    """
    nodes, sequence = state.nodes, state.sequences[0]
    for leg in range(len(legs)):
        a, b = nodes[legs[leg, 0]], nodes[legs[leg, 1]]
        one, two = state.routes[a.route], state.routes[b.route]
        if min(a.route, b.route) < FIRST_EMPTY or a.route == b.route:
            continue
        a_is_last, b_is_first = not is_stop(data, a.next), not is_stop(data, b.previous)
        if not (a_is_last or (data.reversible and not is_stop(data, a.previous))):
            continue
        if not (b_is_first or (data.reversible and not is_stop(data, b.next))):
            continue
        if _is_too_heavy(data, state, one, two, largest):
            continue
        begin_move(state)
        if a_is_last:
            size = write_out(state, nodes[one.start].next, one.end, True, sequence, 0)
        else:
            size = write_out(state, nodes[one.end].previous, one.start, False, sequence, 0)
        last = two.end if b_is_first else two.start
        size = write_out(state, b.index, last, b_is_first, sequence, size)
        assign(data, state, two.index, two.type, sequence, 0)
        assign_cheapest(data, state, one.index, sequence, size, _TYPES_TRIED)
        if is_violated(one) or not penalised_cost(one) < math.inf:
            undo(data, state)
        else:
            keep(data, state)


@inlined
def _is_too_heavy(data: Data, state: State, one: Record, two: Record, largest: Floats) -> bool:
    """A quick test that spares most merges from being priced."""
    is_heavy = False
    for load in range(0 if has(data, SHIPMENTS | RELOADS) else load_count(data)):
        carried = data.capacities[one.type, load] - state.spare[one.index, load]
        carried += data.capacities[two.type, load] - state.spare[two.index, load]
        is_heavy |= carried > largest[load]
    return is_heavy
