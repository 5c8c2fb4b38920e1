"""A plan as flat arrays, and its way into and out of the search's state."""

import math
from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, kernel
from learnopt.compiled.random import random_below
from learnopt.core.arrays import Floats, Ints
from learnopt.problems.vrp.engine.data import NOBODY, RELOADS, Data, Index, Records, has
from learnopt.problems.vrp.engine.moves.settings import HARD
from learnopt.problems.vrp.engine.route.edit import (
    assign,
    assign_cheapest,
    penalised_cost,
    spare_reload,
)
from learnopt.problems.vrp.engine.route.log import (
    begin_move,
    count_loss,
    edit_node,
    edit_route,
    keep,
    save_if_best,
)
from learnopt.problems.vrp.engine.route.nodes import (
    ELSEWHERE,
    FIRST_EMPTY,
    REMOVED,
    UNSERVED,
    State,
    first_route,
    is_violated,
    may_open,
)
from learnopt.problems.vrp.engine.route.undo import undo
from learnopt.problems.vrp.engine.rules.costs import may_serve

_TYPES_TRIED = 15


class Fleet(NamedTuple):
    """The vehicles that a search may use."""

    counts: Ints
    """By type."""
    most_routes: int


class Solution(NamedTuple):
    stops: Ints
    """Of one route after another. A depot among them is a reload."""
    sizes: Ints
    types: Ints
    """NOBODY asks for the cheapest idle type that keeps the rules."""
    penalties: Floats
    """Shape (routes, 2): for load and for time."""

    @classmethod
    def of(cls, routes: list[list[int]], types: list[int]) -> "Solution":
        stops = np.array([stop for route in routes for stop in route], np.uint32)
        sizes = np.array([len(route) for route in routes], np.int64)
        return cls(stops, sizes, np.array(types, np.uint32), np.full((len(routes), 2), HARD))

    @classmethod
    def joined(cls, parts: list["Solution"]) -> "Solution":
        return cls(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))

    def only(self, routes: Ints) -> "Solution":
        """These routes, in this order."""
        sizes = self.sizes[routes]
        old_firsts = (np.cumsum(self.sizes) - self.sizes)[routes]
        new_firsts = np.cumsum(sizes) - sizes
        positions = np.arange(sizes.sum()) + np.repeat(old_firsts - new_firsts, sizes)
        return Solution(self.stops[positions], sizes, self.types[routes], self.penalties[routes])

    def with_penalty(self, penalty: float) -> "Solution":
        return self._replace(penalties=np.full_like(self.penalties, penalty))


def load(data: Data, state: State, solution: Solution, stops: Ints, fleet: Fleet) -> None:
    """Start from a solution, to work on these stops with this fleet."""
    routes = state.routes
    first, given = FIRST_EMPTY + len(data.types), len(solution.sizes)
    for column, name in enumerate(("load_penalty", "time_penalty")):
        penalties = solution.penalties[:, column]
        routes[name] = np.sort(penalties)[given // 2] if given else HARD
        routes[name][first : first + given] = penalties[: len(routes) - first]
    load_routes(data, state, solution.stops, solution.sizes, solution.types, stops, fleet)


@kernel
def load_routes(
    data: Data, state: State, calls: Ints, sizes: Ints, types: Ints, stops: Ints, fleet: Fleet
) -> None:
    """As `load`, with the penalties that the state's routes have."""
    _clear(data, state, stops, fleet)
    for vehicle_type in range(len(data.types)):
        begin_move(state)
        empty = np.uint32(FIRST_EMPTY + vehicle_type)
        # No penalty could mend a route whose only stop is too much for it.
        state.routes[empty].load_penalty = HARD
        assign(data, state, empty, np.uint32(vehicle_type), state.sequences[0], 0)
        keep(data, state)
    index, first = first_route(data), 0
    for given in range(len(sizes)):
        if index < len(state.routes):
            own = calls[first : first + sizes[given]]
            index += _add_route(data, state, np.uint32(index), types[given], own)
        first += sizes[given]
    save_if_best(data, state)


@inlined
def _clear(data: Data, state: State, stops: Ints, fleet: Fleet) -> None:
    totals = state.totals
    for node in range(state.routes[0].start):
        state.nodes[node].route = ELSEWHERE
    totals.cost, totals.best_cost = 0.0, math.inf
    for stop in stops:
        state.nodes[stop].route = UNSERVED
        totals.cost += data.stops[stop].prize
    for index in range(len(state.routes)):
        route = state.routes[index]
        route.size, route.unsaved = 0, False
        route.overload = route.lateness = route.shortfall_cost = 0.0
        # A position beside a node that is on no route costs infinitely much.
        route.cost = -math.inf if index < FIRST_EMPTY else 0.0
        state.best_next[route.start] = route.end
    for vehicle_type in range(len(state.idle)):
        state.idle[vehicle_type] = fleet.counts[vehicle_type]
    totals.unsaved = totals.violated = totals.free_route = totals.reach = 0
    totals.may_open = fleet.most_routes


@inlined
def _add_route(data: Data, state: State, index: Index, vehicle_type: Index, stops: Ints) -> bool:
    """Serve unserved stops by an empty route, if they may be served so."""
    is_free_to_choose = vehicle_type == NOBODY
    if is_free_to_choose:
        vehicle_type = _any_idle_type(data, state, stops[0])
    if vehicle_type == NOBODY or not may_open(state, vehicle_type):
        return False
    begin_move(state)
    nodes = state.sequences[0]
    for position in range(len(stops)):
        nodes[position] = stop = stops[position]
        if has(data, RELOADS) and state.nodes[stop].route == ELSEWHERE:
            nodes[position] = spare_reload(data, state, stop).index
            edit_node(state, nodes[position]).route = REMOVED
        count_loss(data, state, stop, -1)
    route = edit_route(data, state, index)
    route.type = vehicle_type
    assign_cheapest(data, state, index, nodes, len(stops), _TYPES_TRIED * is_free_to_choose)
    if not penalised_cost(route) < math.inf or (is_free_to_choose and is_violated(route)):
        undo(data, state)
        return False
    keep(data, state)
    return True


@inlined
def _any_idle_type(data: Data, state: State, stop: Index) -> Index:
    first = random_below(state.random, len(data.types))
    for step in range(len(data.types)):
        option = np.uint32((first + step) % len(data.types))
        if state.idle[option] > 0 and may_serve(data, option, stop):
            return option
    return NOBODY


def current(data: Data, state: State) -> Solution:
    used = state.routes[state.routes["size"] > 0]
    following = np.ascontiguousarray(state.nodes["next"])
    return _read(data, state, used, following, state.nodes["place"], used["type"].copy())


def best(data: Data, state: State) -> Solution:
    """The best plan that kept every rule since the state was loaded. There must be one."""
    routes = state.routes
    used = routes[state.best_next[routes["start"]] != routes["end"]]
    types = state.best_types[used["index"]]
    return _read(data, state, used, state.best_next, state.best_places, types)


def _read(
    data: Data, state: State, routes: Records, following: Ints, places: Ints, types: Ints
) -> Solution:
    nodes = np.empty(state.routes["start"][0], np.uint32)
    sizes = np.zeros(len(routes), np.int64)
    _follow(following, routes["start"].copy(), nodes, sizes)
    nodes = nodes[: sizes.sum()]
    stops = np.where(nodes < len(data.stops), nodes, places[nodes])
    penalties = np.column_stack([routes["load_penalty"], routes["time_penalty"]])
    return Solution(stops, sizes, types, penalties)


@kernel
def _follow(following: Ints, starts: Ints, nodes: Ints, sizes: Ints) -> None:
    """`nodes` has room for all that are neither a start nor an end."""
    count = 0
    for route in range(len(starts)):
        node = following[starts[route]]
        while node < len(nodes):
            nodes[count] = node
            node = following[node]
            count += 1
            sizes[route] += 1
