"""The plan being searched: routes as linked lists of nodes.

The first nodes are the stops. Then come spare ones for reloads, and last each route's start and
end. A node that is no stop stands at whichever depot it is given.
"""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined
from learnopt.compiled.random import new_random, random_below
from learnopt.core.arrays import Floats, Ints
from learnopt.problems.vrp.engine.data import (
    CHANGING_LOADS,
    RELOADS,
    SEGMENT,
    TIMES,
    Data,
    Index,
    Record,
    Records,
    record,
)

# The first routes are no routes: they say why a node is on none.
ELSEWHERE, UNSERVED, REMOVED, FIRST_EMPTY = map(np.uint32, range(4))
"""From FIRST_EMPTY on, each vehicle type has a route that stays empty, to price a new one by."""

OWN, BEFORE, AFTER = range(3)
LEAVING, UP_TO, ONWARD = range(3)
MOST_LABELS = 48

NODE = record(
    index=np.uint32,
    next=np.uint32,
    previous=np.uint32,
    route=np.uint32,
    place=np.uint32,
    logged=np.bool_,
    distance=float,  # To the next node, as is the driving.
    driving=float,
    x=float,
    y=float,
    z=float,
)
ROUTE = record(
    index=np.uint32,
    start=np.uint32,
    end=np.uint32,
    type=np.uint32,
    size=np.int32,  # Its stops and reloads.
    visits=np.int32,
    logged=np.bool_,
    unsaved=np.bool_,  # It differs from its copy in the best plan.
    distance=float,
    cost=float,  # This and the next three are its `Price`.
    overload=float,
    lateness=float,
    workload=float,
    load_penalty=float,
    time_penalty=float,
    driving=float,
    surcharge=float,
    excess=float,  # The part of the overload that is goods, where loads rise and fall.
    rest=float,  # The time in its breaks.
    late_cost=float,
    # For too light a workload. It is apart from the cost, or an insertion would seek a detour.
    shortfall_cost=float,
)
LABEL = record(  # `check/schedule.py` explains them.
    time=float,
    departure=float,
    slack=float,
    work=float,
    driven=float,
    late_cost=float,
    warp=float,
    timed_rest=float,
    left=float,  # The driving to the next node.
    next_break=np.uint32,
    window=np.uint32,  # The first that it may use there, or NOBODY until it has arrived.
    has_just_rested=np.bool_,
)
CANDIDATE = record(bound=float, after=np.uint32)
TOTALS = record(
    nodes_logged=int,
    routes_logged=int,
    removed=int,
    unsaved=int,
    violated=int,  # How many routes break a rule.
    may_open=int,  # How many more routes there may be.
    reach=int,  # No route from this one on has been used.
    stamp=int,
    insertions=int,
    candidates=int,
    free_route=np.uint32,  # Where to begin looking for one.
    free_reload=np.uint32,
    changes_missing=np.bool_,  # The move has served or dropped a required stop.
    cost=float,
    best_cost=float,
    prize_change=float,
    missing_change=float,  # At the highest level that has changed in this move.
    missing_since_best=float,  # The same, since the best plan.
)


class State(NamedTuple):
    nodes: Records
    routes: Records
    spare: Floats
    """Shape (routes, loads): the capacity less the deliveries."""
    rooms: Floats
    """Shape (nodes, 3, loads): the room on LEAVING a node; its trip's least UP_TO and ONWARD."""
    segments: Records
    """Shape (nodes, 3): each node's OWN, and its route BEFORE and AFTER, itself included."""
    idle: Ints
    """How many vehicles of each type have no route."""
    missing_change: Floats
    """By level of priority: the weight of the required stops that this move has left out."""
    missing_since_best: Floats
    old_nodes: Records
    old_routes: Records
    old_spare: Floats
    removed: Ints
    best_next: Ints
    """By node, in the best plan that keeps every rule."""
    best_places: Ints
    best_types: Ints
    unsaved: Ints
    totals: Record
    random: Ints
    # The rest is room to work in.
    keys: Floats
    chosen: Ints
    """The routes that an insertion looks at."""
    candidates: Records
    listed: Ints
    """By node: the position after it is a candidate if this equals `totals.insertions`."""
    priced: Record
    sequences: Ints
    """Shape (2, nodes): two routes that a move writes out."""
    walked: Ints
    """The route that `evaluate` walks."""
    walked_rooms: Floats
    labels: Records
    stamps: Ints
    """By node: those equal to `totals.stamp` have been seen."""
    called: Ints
    """The same, for the places of pickups."""


def new_state(data: Data, vehicles: int, rng: np.random.Generator) -> State:
    """With room for this many routes."""
    stops, loads = data.deliveries.shape
    present = data.features.present
    reloads = 2 * stops + 8 if present & RELOADS else 0
    levels = int(data.stops["level"].max()) + 1
    routes = np.zeros(FIRST_EMPTY + len(data.types) + vehicles + 2, ROUTE)
    routes["index"] = np.arange(len(routes))
    routes["start"] = stops + reloads + 2 * routes["index"]
    routes["end"] = routes["start"] + 1
    size = stops + reloads + 2 * len(routes)
    nodes = np.zeros(size, NODE)
    nodes["index"] = np.arange(size)
    nodes["place"][:stops] = data.stops["place"]
    for axis, name in enumerate("xyz"):
        nodes[name][:stops] = data.travel.points[data.stops["place"], axis]
    segments = np.zeros((size if present & TIMES else 0, 3), SEGMENT)
    segments[:stops, OWN] = data.segments[: len(segments)]
    longest = stops + reloads + 4
    return State(
        nodes=nodes,
        routes=routes,
        spare=np.zeros((len(routes), loads)),
        rooms=np.zeros((size if present & CHANGING_LOADS else 0, 3, loads)),
        segments=segments,
        idle=np.zeros(len(data.types), np.int64),
        missing_change=np.zeros(levels),
        missing_since_best=np.zeros(levels),
        old_nodes=np.zeros(size + 1, NODE),
        old_routes=np.zeros(len(routes), ROUTE),
        old_spare=np.zeros((len(routes), loads)),
        removed=np.zeros(stops, np.uint32),
        best_next=np.zeros(size, np.uint32),
        best_places=np.zeros(size, np.uint32),
        best_types=np.zeros(len(routes), np.uint32),
        unsaved=np.zeros(len(routes), np.uint32),
        # The padding keeps threads out of each other's cache lines.
        totals=np.zeros(3, TOTALS)[1],
        random=new_random(rng),
        keys=np.zeros(stops),
        chosen=np.zeros(3 * len(routes) + 8, np.uint32),
        candidates=np.zeros(size, CANDIDATE),
        listed=np.zeros(size, np.int64),
        priced=np.zeros(3, ROUTE)[1],
        sequences=np.zeros((2, longest), np.uint32),
        walked=np.zeros(longest, np.uint32),
        walked_rooms=np.zeros(longest),
        labels=np.zeros(MOST_LABELS, LABEL),
        stamps=np.zeros(size, np.int64),
        called=np.zeros(stops, np.int64),
    )


@inlined
def first_route(data: Data) -> int:
    return int(FIRST_EMPTY + len(data.types))


@inlined
def is_stop(data: Data, node: Index) -> bool:
    return bool(node < len(data.stops))


@inlined
def is_violated(route: Record) -> bool:
    return bool((route.overload > 0) | (route.lateness > 0))


@inlined
def may_open(state: State, vehicle_type: int) -> bool:
    return bool(state.idle[vehicle_type] > 0 and state.totals.may_open > 0)


@inlined
def trip_start(data: Data, state: State, node: Index) -> Index:
    """The start or the reload that a node's trip begins at."""
    while is_stop(data, node):
        node = state.nodes[node].previous
    return node


@inlined
def trip_end(data: Data, state: State, stop: Index) -> Index:
    while is_stop(data, stop):
        stop = state.nodes[stop].next
    return stop


@inlined
def write_out(state: State, first: Index, end: Index, forward: bool, into: Ints, at: int) -> int:
    """Copy the nodes from `first` up to but not `end`, and return where the copy ends."""
    while first != end:
        into[np.uint32(at)] = first
        at += 1
        first = state.nodes[first].next if forward else state.nodes[first].previous
    return at


@inlined
def happens(state: State, chance: int) -> bool:
    """The chance is out of 1,024."""
    return random_below(state.random, 1024) < chance


@inlined
def fraction(state: State) -> float:
    """Above 0 and below 1."""
    return (random_below(state.random, 2**30) + 0.5) / 2**30
