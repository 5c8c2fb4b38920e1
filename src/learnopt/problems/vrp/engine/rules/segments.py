"""Stretches of a route summed up so that two can be joined in constant time (Vidal et al., 2013).

A vehicle that would be late is set back to the end of the window, and the sum of those steps
is its time warp. So one late stop does not make all that follow late as well.

Segments are exact for one hard window a stop. For the other rules of time they are a lower bound.
"""

import math
from typing import NamedTuple

from learnopt.compiled.jit import inlined, subroutine
from learnopt.problems.vrp.engine.data import (
    DURATIONS,
    RELOADS,
    SEVERAL_WINDOWS,
    Data,
    Index,
    Record,
    has,
)
from learnopt.problems.vrp.engine.route.nodes import AFTER, BEFORE, OWN, State, is_stop


class Segment(NamedTuple):
    """Begun at a time t up to `latest`, it is done at max(t + busy, earliest)."""

    earliest: float
    latest: float
    busy: float
    warp: float


@inlined
def join(a: Segment, driving: float, b: Segment) -> Segment:
    warp = max(0.0, a.earliest + driving - b.latest)
    between = driving - warp
    return Segment(
        max(a.earliest + between + b.busy, b.earliest),
        min(a.latest, b.latest - between - a.busy),
        a.busy + between + b.busy,
        a.warp + warp + b.warp,
    )


@inlined
def duration(segment: Segment) -> float:
    return max(segment.busy, segment.earliest - segment.latest) + segment.warp


@inlined
def window(opens: float, closes: float, service: float) -> Segment:
    return Segment(opens + service, closes, service, 0.0)


@inlined
def any_time() -> Segment:
    return window(-math.inf, math.inf, 0.0)


@inlined
def stored(state: State, node: Index, which: int) -> Segment:
    """The node's OWN segment, or that of its route BEFORE or AFTER it."""
    segment = state.segments[node, which]
    return Segment(segment.earliest, segment.latest, segment.busy, segment.warp)


@inlined
def _store(state: State, node: Index, which: int, segment: Segment) -> None:
    into = state.segments[node, which]
    into.earliest, into.latest, into.busy, into.warp = segment


@inlined
def own(data: Data, state: State, vehicle: Record, node: Index) -> Segment:
    """One node alone."""
    if has(data, RELOADS | SEVERAL_WINDOWS):
        return _own_for_vehicle(data, state, vehicle, node)
    return stored(state, node, OWN)


@subroutine
def _own_for_vehicle(data: Data, state: State, vehicle: Record, node: Index) -> Segment:
    """A reload takes the vehicle's time. Of several windows, only those in its shift count."""
    segment = stored(state, node, OWN)
    if node >= state.routes[0].start:
        return segment
    timing = data.timings[state.nodes[node].place]
    first, last = int(timing.first_window), int(timing.last_window)
    if not is_stop(data, node):
        hours = data.windows[first]
        return window(hours.opens, hours.closes, vehicle.reload_duration)
    if first == last or data.stops[node].is_attached:
        return segment
    while first < last and data.windows[first].closes + timing.max_late < vehicle.leaves_from:
        first += 1
    while last > first and data.windows[last].opens > vehicle.returns_by:
        last -= 1
    closes = data.windows[last].closes + timing.max_late
    return window(data.windows[first].opens, closes, segment.busy)


@inlined
def set_shift(state: State, vehicle: Record, route: Record) -> None:
    _store(state, route.start, OWN, window(vehicle.leaves_from, vehicle.leaves_by, 0.0))
    _store(state, route.end, OWN, window(vehicle.returns_from, vehicle.returns_by, 0.0))


@subroutine
def update_segments(data: Data, state: State, route: Record, only: Index) -> None:
    """After a change at the stop `only`, or anywhere if that is the route's start.

    Without durations, only the earliest end of what is before and the latest start of what is
    after are ever read. Those soon stop changing, where a vehicle waits.
    """
    nodes, vehicle = state.nodes, data.types[route.type]
    is_whole = only == route.start
    has_durations = has(data, DURATIONS)
    may_stop = not is_whole and not has_durations

    node = only
    segment = own(data, state, vehicle, node)
    if not is_whole:
        previous = nodes[nodes[node].previous]
        segment = join(stored(state, previous.index, BEFORE), previous.driving, segment)
    while True:
        old = state.segments[node, BEFORE]
        is_same = (old.earliest == segment.earliest) & (old.warp == segment.warp)
        if may_stop and node != only and is_same:
            break
        old.earliest, old.warp = segment.earliest, segment.warp
        if has_durations:
            _store(state, node, BEFORE, segment)
        if node == route.end:
            break
        leg, node = nodes[node].driving, nodes[node].next
        segment = join(segment, leg, own(data, state, vehicle, node))

    node = route.end if is_whole else only
    segment = own(data, state, vehicle, node)
    if not is_whole:
        segment = join(segment, nodes[node].driving, stored(state, nodes[node].next, AFTER))
    while True:
        old = state.segments[node, AFTER]
        is_same = (old.latest == segment.latest) & (old.warp == segment.warp)
        if may_stop and node != only and is_same:
            break
        old.latest, old.warp = segment.latest, segment.warp
        if has_durations:
            _store(state, node, AFTER, segment)
        if node == route.start:
            break
        node = nodes[node].previous
        segment = join(own(data, state, vehicle, node), nodes[node].driving, segment)
