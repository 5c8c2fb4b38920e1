"""The routes that a wave sends. A policy only prices the orders, and the search chooses."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Bools, Floats
from learnopt.io.tables.times import MINUTES_A_DAY
from learnopt.problems.vrp.check.kinds import Kind
from learnopt.problems.vrp.check.route import follow_route
from learnopt.problems.vrp.check.violations import broken_rules
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Route
from learnopt.problems.vrp.waves.part import Effort, Part
from learnopt.problems.vrp.waves.vehicles import after_sending, goes_at, leaving_from
from learnopt.problems.vrp.waves.wave import Wave

_SHARE_OF_A_TRIAL = 0.15
"""Of the time left, as is the next. Both apply only where the fleet is limited."""
_SHARE_OF_THE_PLAN = 0.8
_BRIEF_ITERATIONS = 20
"""For each stop."""
_LATER_TRIPS = 3
_RAISE = 2.0
_FULLEST = 0.95
"""The share of later days' capacity that held orders and those to come may take together."""
_DEVIATIONS = 2.0
"""Room is kept for this many standard deviations more than the expected load to come."""
_ATTEMPTS = 4


class Decision(NamedTuple):
    routes: list[Route]
    sent: Bools
    """For each of the wave's orders, as is `held`."""
    held: Bools


def decide(wave: Wave, prices: Floats | None, effort: Effort) -> Decision:
    """An order that may wait is sent if that costs less than its price. With infinite prices, all
    that fits is sent. With none, all is planned, and only routes with an urgent order are sent.

    If later waves cannot serve all that is held, more is sent: first those orders, then any.
    """
    urgent = ~wave.may_wait
    if wave.is_unlimited:
        return choose(wave, prices, urgent, effort)
    sends_all = _is_infinite(prices)
    # Brief searches settle what has to go, so that the last one keeps most of the effort.
    brief = replace(effort, iterations_a_stop=effort.iterations_a_stop or _BRIEF_ITERATIONS)
    for attempt in range(_ATTEMPTS):
        decision = choose(wave, prices, urgent, brief.part(_SHARE_OF_A_TRIAL))
        crowded_out = _crowded_out(wave, decision, effort.part(_SHARE_OF_A_TRIAL))
        fills_later_days = _fills_later_days(wave, decision)
        if _is_infinite(prices) or not (crowded_out.any() or fills_later_days):
            break
        urgent = urgent | crowded_out
        is_next_last = attempt == _ATTEMPTS - 2
        if is_next_last or (attempt and crowded_out.any()) or (prices is None and fills_later_days):
            prices = np.full(len(wave.orders), math.inf)
        elif prices is not None:
            prices = _RAISE * prices
    if effort.iterations_a_stop is None:
        better = choose(wave, prices, urgent, effort.part(_SHARE_OF_THE_PLAN))
        left_out = _crowded_out(wave, better, effort)
        if _count_lost(better, left_out) <= _count_lost(decision, crowded_out):
            decision, crowded_out = better, left_out
    decision = decision._replace(held=decision.held & ~crowded_out)
    return decision if sends_all else _without_later_routes(wave, decision)


def _is_infinite(prices: Floats | None) -> bool:
    return prices is not None and bool(np.isinf(prices).all())


def _count_lost(decision: Decision, crowded_out: Bools) -> int:
    return int((~decision.sent & (crowded_out | ~decision.held)).sum())


def _without_later_routes(wave: Wave, decision: Decision) -> Decision:
    """A route that would not have left by the next wave is held, so its vehicle stays free."""
    must_go = set(wave.orders[~wave.may_wait].tolist())
    routes = [
        route
        for route in decision.routes
        if route.departure < wave.now + wave.waves.every or not must_go.isdisjoint(route.stops)
    ]
    sent = np.isin(wave.orders, [stop for route in routes for stop in route.stops])
    return Decision(routes, sent, decision.held | (decision.sent & ~sent))


def choose(wave: Wave, prices: Floats | None, urgent: Bools, effort: Effort) -> Decision:
    """With no thought of whether later waves have room."""
    routes = []
    if wave.at_hand and wave.can_go.any():
        part, sends_all = wave.part, _is_infinite(prices)
        planned = effort.search(_priced(wave, prices, urgent))
        has_vehicles_to_spare = wave.is_unlimited or 2 * len(planned) <= len(part.vehicles)
        must_go = set(wave.orders[urgent].tolist())
        for route in planned:
            whole = part.in_the_whole(route)
            may_stay = not sends_all and must_go.isdisjoint(whole.stops)
            if may_stay and prices is not None:
                may_stay = has_vehicles_to_spare and _can_wait(wave, route)
            if not may_stay:
                routes.append(whole)
    sent = np.isin(wave.orders, [stop for route in routes for stop in route.stops])
    return Decision(routes, sent, wave.may_wait & ~sent)


def _priced(wave: Wave, prices: Floats | None, urgent: Bools) -> VRP:
    instance, size = wave.part.instance, int(wave.can_go.sum())
    may_wait, rules = wave.may_wait[wave.can_go], instance.stops
    prizes, priorities, max_late = (
        rules.prizes.copy(),
        rules.priorities.copy(),
        rules.max_late.copy(),
    )
    if prices is not None:
        priced = np.minimum(prizes[:size], prices[wave.can_go])
        prizes[:size] = np.where(urgent[wave.can_go], prizes[:size], priced)
    if not wave.is_unlimited and np.isinf(prizes[:size][may_wait]).any():
        # Those that can wait least come first.
        _, rank = np.unique(
            -np.minimum(wave.latest, wave.now + 3 * wave.waves.every), return_inverse=True
        )
        priorities[:size] += rank[wave.can_go] * (1 + priorities.max())
    max_late[:size][may_wait] = 0
    stops = rules._replace(prizes=prizes, priorities=priorities, max_late=max_late)
    return replace(instance, stops=stops)


def _can_wait(wave: Wave, route: Route) -> bool:
    """Whether the same route could leave at the next wave, by when it may have been improved."""
    instance, following = wave.part.instance, wave.now + wave.waves.every
    later = follow_route(instance, route.vehicle, route.calls, (following, math.inf))
    is_late = any(activity.late for activity in later.activities)
    return not (is_late or any(broken_rules(instance, later)))


def _crowded_out(wave: Wave, decision: Decision, effort: Effort) -> Bools:
    """The required orders among the held ones for which a plan of the later waves has no place."""
    held = decision.held & wave.instance.is_required[wave.orders]
    fleet = after_sending(wave.fleet, decision.routes, wave.waves, wave.now, reuse=True)
    fleet = leaving_from(fleet, wave.now + wave.waves.every)
    fleet = [_with_later_trips(wave, kind) for kind in fleet if kind.vehicle.loads_at_start]
    if not held.any() or not fleet:
        return np.asarray(held)
    part = Part(wave.instance, wave.orders[held], fleet)
    part.instance.stops.max_late[:] = 0
    routes = replace(effort, iterations_a_stop=_BRIEF_ITERATIONS).search(part.instance)
    served = part.rows[[stop for route in routes for stop in route.stops]]
    return np.asarray(held & ~np.isin(wave.orders, served))


def _fills_later_days(wave: Wave, decision: Decision) -> bool:
    """With daily waves: whether, by some later day, the held orders that are due leave too little
    room for those to come. Each day is taken to bring orders like the last one's, and as urgent."""
    later = [kind for kind in wave.fleet if not goes_at(kind.vehicle, wave.waves, wave.now)]
    dated = [vehicle.day for vehicle, _ in later if vehicle.day is not None]
    if wave.waves.every < MINUTES_A_DAY or not later or len(dated) < len(later):
        return False
    rules, days = wave.instance.stops, np.unique(dated)
    loads = rules.deliveries[wave.orders]
    is_new = rules.release[wave.orders] > max(0.0, wave.now - wave.waves.every)
    rooms = np.array([len(own) * each.trips * np.array(each.capacity) for each, own in later])
    days_left = np.searchsorted(days * MINUTES_A_DAY, wave.leave_by, "right")
    for count, day in enumerate(days, 1):
        # How many of the coming days bring an order like this one that is due by then.
        copies = is_new * (np.maximum(0, count - days_left) if count < len(days) else count)
        held = loads[decision.held & (days_left <= count)].sum(axis=0)
        to_come = copies @ loads + _DEVIATIONS * np.sqrt(copies @ loads**2)
        room = rooms[np.array(dated) <= day].sum(axis=0)
        if ((held > 0) & (held + to_come > _FULLEST * room)).any():
            return True
    return False


def _with_later_trips(wave: Wave, kind: Kind) -> Kind:
    """Where the user set no limit, a vehicle can go again at each wave of its shift."""
    vehicle, every = kind.vehicle, wave.waves.every
    if vehicle.max_trips is not None or vehicle.start is None or vehicle.start != vehicle.end:
        return kind
    last = min(wave.waves.until, wave.instance.hours_of(vehicle)[3])
    trips = int(min(_LATER_TRIPS, 1 + max(0.0, last - vehicle.shift_start) / every))
    if trips == 1:
        return kind
    # On average it waits half of the time between two waves.
    waiting = vehicle.reload_duration + every / 2
    return kind._replace(vehicle=replace(vehicle, max_trips=trips, reload_duration=waiting))
