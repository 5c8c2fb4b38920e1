"""The rules on the order of a route's nodes: shipments, and trips."""

import math

from learnopt.compiled.jit import subroutine
from learnopt.problems.vrp.engine.data import NOBODY, Data, Record
from learnopt.problems.vrp.engine.route.nodes import State, is_stop


@subroutine
def walk_order(data: Data, state: State, vehicle: Record, size: int) -> tuple[float, int]:
    """How many rules on trips `state.walked` breaks, and how many visits it makes.

    Going back to a stop for more goods counts as a trip. The first number is infinite if a
    shipment is delivered before it is picked up.
    """
    state.totals.stamp += 1
    broken = 0.0
    visits = trips = 0
    is_loaded = vehicle.loads_at_start
    has_collected = False
    for position in range(1, size - 1):
        node, previous = state.walked[position], state.walked[position - 1]
        if not is_stop(data, node):
            is_loaded = True
            has_collected = False
            continue
        stop = data.stops[node]
        is_new_visit = stop.place != state.nodes[previous].place
        if stop.is_attached and is_new_visit:
            return math.inf, 0
        if stop.pickup != NOBODY and state.stamps[stop.pickup] != state.totals.stamp:
            return math.inf, 0
        state.stamps[node] = state.totals.stamp
        visits += is_new_visit
        if is_new_visit and not stop.visits:
            trips += state.called[stop.place] == state.totals.stamp
            state.called[stop.place] = state.totals.stamp
        trips += not is_stop(data, previous)
        broken += stop.needs_loading and not is_loaded
        has_collected |= stop.needs_unloading
    broken += has_collected and not vehicle.unloads_at_end
    return broken + max(0.0, trips - vehicle.max_trips), visits
