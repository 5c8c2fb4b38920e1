"""Time by a forward walk: breaks, several windows, lateness, setups and release times.

It follows the method of `check/schedule.py`, which explains it, and must find the same cost. It
differs in two ways: a vehicle that is too late is set back as in a segment, and where a route's
duration does not matter, a label has no slack.
"""

import math

import numpy as np

from learnopt.compiled.jit import inlined, kernel
from learnopt.problems.vrp.engine.data import (
    DURATIONS,
    NOBODY,
    RELEASE_TIMES,
    Data,
    Index,
    Record,
    has,
)
from learnopt.problems.vrp.engine.route.nodes import FIRST_EMPTY, MOST_LABELS, State, is_stop
from learnopt.problems.vrp.engine.rules.costs import Day, duration_cost
from learnopt.problems.vrp.engine.rules.labels import (
    TIE,
    Visit,
    allowed_driving,
    dominates,
    drive,
    forget_work,
    serve,
    stay_before,
    take_break,
    take_timed_break,
)
from learnopt.problems.vrp.engine.rules.travel import distance, driving

_MOST_KEPT = 12
_MOST_BREAKS_ON_A_LEG = 100


@kernel
def walk_times(data: Data, state: State, vehicle: Record, size: int, most_warp: float) -> Day:
    """The best schedule of `state.walked`. Its warp is infinite if it would pass `most_warp`."""
    labels = state.labels
    last_opening = _last_opening(data, state, vehicle, size)
    count = _depart(data, state, vehicle, last_opening)
    for position in range(1, size):
        a, b = state.nodes[state.walked[position - 1]], state.nodes[state.walked[position]]
        if is_stop(data, b.index) and a.place == b.place:
            continue  # Two pickups at one stop are one visit.
        length, leg = a.distance, a.driving
        if a.route < FIRST_EMPTY or a.next != b.index:
            length = distance(data, vehicle, a, b)
            leg = driving(data, vehicle, a, b, length)
        moves = length > 0 or leg > 0 or a.place == NOBODY
        visit = _visit(data, state, vehicle, position, size, moves)
        for slot in range(count):
            labels[slot].left = leg
            labels[slot].window = NOBODY
        # A label adds its other ways to go on behind the last label, so they get their turn too.
        slot = 0
        while slot < count:
            label = labels[slot]
            if label.window == NOBODY:
                count = _arrive(data, state, vehicle, label, visit, count)
            count = _choose_window(data, state, label, visit, count)
            serve(vehicle, label, visit, data.windows[label.window])
            _settle(data, vehicle, label, last_opening)
            slot += 1
        if count > 1:
            count = _prune(state, count)
        if labels[0].warp > most_warp:
            return Day(0.0, math.inf, 0.0, 0.0)
    return _best(state, vehicle, count)


@inlined
def _release(data: Data, state: State, depot: int) -> float:
    """Of the trip that begins at this position."""
    release = -math.inf
    position = depot + 1
    while has(data, RELEASE_TIMES) and is_stop(data, state.walked[position]):
        release = max(release, data.timings[state.walked[position]].release)
        position += 1
    return release


@inlined
def _last_opening(data: Data, state: State, vehicle: Record, size: int) -> float:
    """No wait ends later, so slack beyond it is of no use."""
    if not has(data, DURATIONS):
        return -math.inf
    last = vehicle.returns_from
    for position in range(1, size - 1):
        timing = data.timings[state.nodes[state.walked[position]].place]
        last = max(last, max(timing.release, data.windows[timing.last_window].opens))
    if vehicle.break_duration and vehicle.first_break < vehicle.end_of_breaks:
        last = max(last, data.breaks[vehicle.end_of_breaks - 1].earliest)
    return float(min(last, vehicle.returns_by))


@inlined
def _depart(data: Data, state: State, vehicle: Record, last_opening: float) -> int:
    """A label before each timed break, and one after all of them. Returns their number."""
    time = max(vehicle.leaves_from, _release(data, state, 0))
    count = 0
    for next_break in range(vehicle.first_break, vehicle.end_of_breaks + 1):
        label = state.labels[count]
        label.time = label.departure = time
        label.slack = math.inf
        label.work = label.late_cost = label.timed_rest = 0.0
        label.driven = vehicle.driven
        label.warp = max(0.0, time - vehicle.leaves_by)
        label.next_break = next_break
        label.has_just_rested = False
        stay_before(label, vehicle.leaves_by)
        _settle(data, vehicle, label, last_opening)
        count += label.warp < math.inf
        if next_break < vehicle.end_of_breaks:
            rest = data.breaks[next_break]
            time = max(time, max(rest.latest, rest.earliest + rest.duration))
    return count


@inlined
def _visit(
    data: Data, state: State, vehicle: Record, position: int, size: int, moves: bool
) -> Visit:
    if position == size - 1:
        return Visit(vehicle.return_window, vehicle.return_window, 0.0, -math.inf, 0.0, 0.0, 0.0)
    node = state.nodes[state.walked[position]]
    timing = data.timings[node.place]
    first, last = timing.first_window, timing.last_window
    if not is_stop(data, node.index):
        ready = _release(data, state, position) - vehicle.reload_duration
        return Visit(first, last, vehicle.reload_duration, ready, 0.0, 0.0, 0.0)
    service = timing.service + (timing.setup if moves else 0.0)
    return Visit(
        first, last, service, -math.inf, timing.max_late, timing.late_cost, timing.late_fee
    )


@inlined
def _arrive(
    data: Data, state: State, vehicle: Record, label: Record, visit: Visit, count: int
) -> int:
    """Drive the leg, with the breaks that it needs. Returns the new number of labels."""
    for _ in range(_MOST_BREAKS_ON_A_LEG):
        if label.next_break < vehicle.end_of_breaks and count < MOST_LABELS:
            rest = data.breaks[label.next_break]
            if _is_worth_taking(data, vehicle, label, visit, rest):
                state.labels[count] = label
                take_timed_break(vehicle, state.labels[count], rest)
                count += 1
        allowed = allowed_driving(vehicle, label)
        if label.left <= allowed:
            break
        drive(label, allowed)
        take_break(label, vehicle.break_duration)
    label.warp += max(0.0, label.left - allowed_driving(vehicle, label))
    drive(label, label.left)
    label.window = visit.first_window
    if label.work > 0 and vehicle.break_duration and count < MOST_LABELS:
        waits = _last_opening_to_try(data, visit, label.time, label.slack) > label.time
        if waits or label.work + visit.service > vehicle.break_after:
            state.labels[count] = label
            take_break(state.labels[count], vehicle.break_duration)
            count += 1
    return count


@inlined
def _is_worth_taking(
    data: Data, vehicle: Record, label: Record, visit: Visit, rest: Record
) -> bool:
    """A break is put off, unless this may be the last chance, or time is lost here anyway."""
    arrival = label.time + label.left
    opens = _last_opening_to_try(data, visit, arrival, label.slack)
    may_be_last_chance = max(arrival + label.slack, opens) + visit.service > rest.latest
    fills_a_wait = opens > max(arrival, rest.earliest)
    work = label.work + max(arrival, opens) + visit.service - label.time
    is_due = label.left > allowed_driving(vehicle, label) or work > vehicle.break_after
    return bool(may_be_last_chance or fills_a_wait or is_due)


@inlined
def _last_opening_to_try(data: Data, visit: Visit, arrival: float, slack: float) -> float:
    index: Index = visit.first_window
    while index < visit.last_window and data.windows[index].closes < arrival + slack:
        index = np.uint32(index + 1)
    return float(max(data.windows[index].opens, visit.not_before))


@inlined
def _choose_window(data: Data, state: State, label: Record, visit: Visit, count: int) -> int:
    """The first that can be met. Another label tries the next, if that may be better."""
    while label.window < visit.last_window:
        closes = data.windows[label.window].closes
        if label.time <= closes + visit.max_late:
            if label.time + label.slack > closes and count < MOST_LABELS:
                state.labels[count] = label
                state.labels[count].window += np.uint32(1)
                count += 1
            break
        label.window += np.uint32(1)
    return count


@inlined
def _settle(data: Data, vehicle: Record, label: Record, last_opening: float) -> None:
    """Drop what can no longer matter. The warp is infinite if it has missed a timed break."""
    has_timed_break = label.next_break < vehicle.end_of_breaks
    latest = data.breaks[label.next_break].latest if has_timed_break else math.inf
    forget_work(vehicle, label, min(latest, vehicle.returns_by))
    stay_before(label, min(latest, last_opening))
    if label.time > latest:
        label.warp = math.inf


@inlined
def _prune(state: State, count: int) -> int:
    """Keep those with the least warp that no other dominates. Returns their number."""
    labels = state.labels
    least = math.inf
    for slot in range(count):
        least = min(least, labels[slot].warp)
    kept = 0
    for slot in range(count):
        is_needed = labels[slot].warp == least
        for other in range(kept if is_needed else 0):
            is_needed &= not dominates(labels[other], labels[slot])
        if not is_needed:
            continue
        for other in range(kept - 1, -1, -1):
            if dominates(labels[slot], labels[other]):
                kept -= 1
                labels[other] = labels[kept]
        labels[kept] = labels[slot]
        kept += 1
        if kept > _MOST_KEPT:
            kept -= 1
            latest = kept
            for other in range(kept):
                latest = other if labels[other].time > labels[latest].time else latest
            labels[latest] = labels[kept]
    return kept


@inlined
def _best(state: State, vehicle: Record, count: int) -> Day:
    """The one that is least too long, then the cheapest, then the one that waits least."""
    best = Day(0.0, 0.0, 0.0, 0.0)
    least_excess = least_cost = least_time = math.inf
    for slot in range(count):
        label = state.labels[slot]
        duration = label.time - label.departure
        excess = max(0.0, duration - vehicle.max_duration)
        cost = label.late_cost + duration_cost(vehicle, duration)
        time = duration - label.timed_rest
        is_better = cost < least_cost - TIE or (cost <= least_cost + TIE and time < least_time)
        if excess < least_excess or (excess == least_excess and is_better):
            least_excess, least_cost, least_time = excess, cost, time
            needed = vehicle.break_duration if duration > vehicle.break_after else 0.0
            rest = max(label.timed_rest, needed)
            best = Day(duration + label.warp, label.warp, label.late_cost, rest)
    return best
