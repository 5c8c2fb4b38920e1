"""Every plan of a tiny day, priced by the checker alone."""

import math
from functools import cache
from itertools import chain, permutations, product

import numpy as np

from learnopt.problems.vrp.check.route import follow_route
from learnopt.problems.vrp.check.score import check_plan
from learnopt.problems.vrp.check.violations import broken_rules
from learnopt.problems.vrp.model.stops import NO_STOP


def score(instance, plan):
    """Required stops left out, by priority from the highest; lateness with no cost; the objective.

    A source with no load counts at its delivery's priority, if that is higher, and one that
    several deliveries share does not count.
    """
    checked = check_plan(instance, plan)
    assert checked.violations == []
    stops, left_out = instance.stops, []
    for stop in checked.missing:
        source = stops.picked_up_at[stop]
        if not instance.is_only_source[stop]:
            is_pair = source != NO_STOP and _is_own_pickup(instance, source)
            level = max(stops.priorities[stop], stops.priorities[source] * is_pair)
            left_out += [level] * (1 + (is_pair and instance.is_required[source]))
    late = sum(_unpriced_lateness(instance, route) for route in checked.routes)
    return [left_out.count(level) for level in (3, 2, 1, 0)], late, checked.objective


def _is_own_pickup(instance, source):
    return instance.is_only_source[source] and (instance.stops.picked_up_at == source).sum() == 1


def _unpriced_lateness(instance, route):
    stops = (each for each in route.activities if each.kind == "stop")
    return round(sum(each.late for each in stops if not instance.stops.late_cost[each.stop]), 6)


def all_plans(instance):
    """For each way to share out the stops, the best order of each route."""
    is_free = instance.is_only_source & np.isinf(instance.stops.prizes)
    clients = np.array([stop for stop in instance.clients if not is_free[stop]], int)

    @cache
    def best(vehicle, stops):
        routes = (
            follow_route(instance, vehicle, calls) for calls in _orders(instance, vehicle, stops)
        )
        sound = [route for route in routes if not any(broken_rules(instance, route))]
        ranks = [(_unpriced_lateness(instance, route), route.cost) for route in sound]
        return sound[ranks.index(min(ranks))].calls if sound and min(ranks)[1] < math.inf else None

    for owners in product(range(-1, instance.vehicles), repeat=len(clients)):
        shares = {v: tuple(clients[np.equal(owners, v)].tolist()) for v in set(owners) - {-1}}
        plan = {vehicle: best(vehicle, stops) for vehicle, stops in shares.items()}
        if None not in plan.values():
            yield plan


def _orders(instance, position, stops):
    """With a call at a source for each delivery that may have one, and with any reloads."""
    sources, vehicle = instance.stops.picked_up_at, instance.vehicle(position)
    needed = set(sources[list(stops)].tolist())
    if any(_is_own_pickup(instance, stop) and stop not in needed for stop in stops):
        return
    calls = [sources[stop] for stop in stops if sources[stop] != NO_STOP]
    calls = [s for s in calls if instance.is_only_source[s] and np.isinf(instance.stops.prizes[s])]
    for order in set(permutations([*stops, *map(int, calls)])):
        merged = [stop for at, stop in enumerate(order) if not at or stop != order[at - 1]]
        if any(sources[s] not in (NO_STOP, *merged[:at]) for at, s in enumerate(merged)):
            continue
        between = [(None, *vehicle.reload_depots)] * (len(merged) - 1)
        first = (None,) if vehicle.loads_at_start else (None, *vehicle.reload_depots)
        last = (None,) if vehicle.unloads_at_end else (None, *vehicle.reload_depots)
        for reloads in product(first, *between, last):
            if sum(each is not None for each in reloads[1:-1]) < vehicle.trips:
                path = chain.from_iterable(zip(reloads, [*merged, None], strict=True))
                yield [each for each in path if each is not None]
