"""The plans of a population, as the kernels read them."""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, kernel
from learnopt.core.arrays import Floats, Ints
from learnopt.problems.vrp.engine.data import NOBODY, Data, Index, Records, record
from learnopt.problems.vrp.engine.drive.solution import Solution
from learnopt.problems.vrp.engine.moves.settings import HARD
from learnopt.problems.vrp.engine.route.nodes import State, first_route, is_stop

DEPOT = np.uint32(NOBODY - 1)
"""As a stop's neighbour: the start or the end of its route, or a reload."""

MEMBER_ROUTE = record(first=int, end=int, size=int, type=np.uint32, key=int)
"""It is a range of the plan's calls. Routes that differ nearly always have different keys."""
MEMBER_STOP = record(route=np.uint32, previous=np.uint32, next=np.uint32)
"""All NOBODY for a stop that is not served, and for a depot."""


class Members(NamedTuple):
    """A row for each plan. Every plan keeps the rules, and serves the same required stops."""

    costs: Floats
    route_counts: Ints
    calls: Ints
    """As `Solution.stops`."""
    routes: Records
    stops: Records


class Member(NamedTuple):
    calls: Ints
    routes: Records
    stops: Records


def new_members(data: Data, state: State, rows: int) -> Members:
    return Members(
        costs=np.full(rows, np.inf),
        route_counts=np.zeros(rows, np.int64),
        calls=np.zeros((rows, state.routes["start"][0]), np.uint32),
        routes=np.zeros((rows, len(state.routes)), MEMBER_ROUTE),
        stops=np.zeros((rows, len(data.stops)), MEMBER_STOP),
    )


def solution_in(members: Members, row: int) -> Solution:
    routes = members.routes[row, : members.route_counts[row]]
    calls = members.calls[row, : routes["size"].sum()].copy()
    penalties = np.full((len(routes), 2), HARD)
    return Solution(calls, routes["size"].copy(), routes["type"].copy(), penalties)


@inlined
def member_in(members: Members, row: int) -> Member:
    routes = members.routes[row][: members.route_counts[row]]
    return Member(members.calls[row], routes, members.stops[row])


@kernel
def store_best(data: Data, state: State, members: Members, row: int) -> None:
    """Write the state's best plan into a row."""
    stops = members.stops[row]
    for stop in range(len(stops)):
        stops[stop].route = stops[stop].previous = stops[stop].next = NOBODY
    count = size = 0
    for index in range(first_route(data), state.totals.reach):
        end, node = state.routes[index].end, state.best_next[state.routes[index].start]
        route, previous = members.routes[row, count], DEPOT
        route.first, route.type = size, state.best_types[index]
        route.key = route.type
        while node != end:
            call = node if is_stop(data, node) else state.best_places[node]
            members.calls[row, size] = call
            size += 1
            route.key = (route.key + call + 1) * 0x2545F4914F6CDD1D
            route.key ^= route.key >> 29
            following = state.best_next[node]
            if is_stop(data, node):
                stops[node].route, stops[node].previous = count, previous
                stops[node].next = as_neighbour(data, following)
            previous, node = as_neighbour(data, node), following
        route.end, route.size = size, size - route.first
        count += route.size > 0
    members.costs[row], members.route_counts[row] = state.totals.best_cost, count


@inlined
def as_neighbour(data: Data, node: Index) -> Index:
    return node if is_stop(data, node) else DEPOT


@inlined
def leads_to(data: Data, plan: Member, stop: Index, following: Index) -> bool:
    """Whether the plan has that leg. Where routes are as good backwards, either way counts."""
    beside = plan.stops[stop]
    return bool((beside.next == following) | (data.reversible & (beside.previous == following)))


@inlined
def comes_from(data: Data, plan: Member, stop: Index, previous: Index) -> bool:
    beside = plan.stops[stop]
    return bool((beside.previous == previous) | (data.reversible & (beside.next == previous)))


@inlined
def legs_apart(data: Data, one: Member, other: Member) -> int:
    """How many stops go on to another place in one plan than in the other."""
    count = 0
    for stop in range(len(one.stops)):
        count += not leads_to(data, other, stop, one.stops[stop].next)
    return count
