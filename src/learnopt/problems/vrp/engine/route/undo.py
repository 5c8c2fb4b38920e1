"""Taking a move back."""

from learnopt.compiled.jit import inlined
from learnopt.problems.vrp.engine.data import TIMES, Data, has, load_count
from learnopt.problems.vrp.engine.route.edit import resize, update_sums
from learnopt.problems.vrp.engine.route.nodes import State
from learnopt.problems.vrp.engine.rules.segments import set_shift


@inlined
def undo(data: Data, state: State) -> None:
    """The log of routes stays, to be read."""
    for slot in range(state.totals.nodes_logged):
        state.nodes[state.old_nodes[slot].index] = state.old_nodes[slot]
    for slot in range(state.totals.routes_logged):
        old = state.old_routes[slot]
        route = state.routes[old.index]
        resize(state, route, 0)
        route.type = old.type
        resize(state, route, old.size)
        state.routes[old.index] = old
        for load in range(load_count(data)):
            state.spare[old.index, load] = state.old_spare[slot, load]
        if old.size:
            if has(data, TIMES):
                set_shift(state, data.types[old.type], route)
            update_sums(data, state, route, route.start)
