"""The search against every possible plan, on tiny instances with any mix of rules."""

import math
from functools import cache
from itertools import permutations, product

import numpy as np
import pytest

from learnopt.core.budget import Budget
from learnopt.problems.vrp.check.reasons import why_unserved
from learnopt.problems.vrp.check.violations import broken_rules, check_plan, follow_route
from learnopt.problems.vrp.model.fleet import Break, Vehicle
from learnopt.problems.vrp.model.instance import NO_STOP, VRP, Stops
from learnopt.problems.vrp.search.method import search_plan
from learnopt.routing.locations import Locations
from learnopt.routing.metrics import Metric

DEPOTS, CLIENTS = 2, 5
SIZE = DEPOTS + CLIENTS


def tiny(seed):
    """Random matrices, which break the triangle inequality. Each rule has its own chance."""
    rng = np.random.default_rng(seed)
    share = rng.choice([0.1, 0.3, 0.6])

    def rule(chosen, otherwise):
        return chosen if rng.random() < share else otherwise

    def some(chosen, otherwise):
        return np.where(rng.random(SIZE) < rule(0.5, 0), chosen, otherwise)

    def matrix():
        values = rng.integers(1, 300, (SIZE, SIZE)) / 10
        values = rule(np.minimum(values, values.T), values)
        values[rng.random(values.shape) < rule(0.15, 0)] = math.inf
        np.fill_diagonal(values, 0)
        return values

    loads, opens = rule(2, 1), rng.integers(0, 60, SIZE).astype(float)
    sources = np.full(SIZE, NO_STOP)
    for stop in range(DEPOTS + 1, SIZE) if rule(True, False) else ():
        sources[stop] = rng.choice([NO_STOP, rng.integers(DEPOTS, stop)])
    windows = np.column_stack([some(opens, -math.inf), some(opens + 25, math.inf)])
    windows[:DEPOTS] = rule([[0, 120], [5, 100]], [-math.inf, math.inf])
    stops = Stops.without_rules(SIZE)._replace(
        deliveries=rng.integers(1, 50, (SIZE, loads)) / 10,
        pickups=rng.integers(0, 50, (SIZE, loads)) / 10 * rule(1, 0),
        picked_up_at=sources,
        windows=windows,
        service=some(rng.integers(1, 12, SIZE), 0.0),
        prizes=some(rng.integers(0, 40, SIZE), math.inf),
        priorities=some(rng.integers(1, 4, SIZE), 0.0),
    )
    fleet = tuple(
        Vehicle(
            start=rule([1, None][rng.integers(2)], 0),
            end=rule([1, None][rng.integers(2)], 0),
            capacity=tuple(rng.integers(4, 14, loads).astype(float)),
            shift_start=rule(10.0, 0.0),
            shift_end=rule(90.0, math.inf),
            max_duration=rule(70.0, math.inf),
            max_distance=rule(55.0, math.inf),
            max_stops=rule(2, math.inf),
            skills=frozenset(rule({"lift"}, ())),
            rest=rule(Break(8.0, 20.0, 35.0), None),
            fixed_cost=rule(25.0, 0.0),
            distance_cost=rule(rng.choice([0.0, 1.7]), 1.0),
            driving_cost=rule(0.6, 0.0),
            duration_cost=rule(0.4, 0.0),
        )
        for _ in range(2)
    )
    return VRP(
        Locations(Metric.MATRIX, costs=matrix()),
        stops,
        fleet,
        ("kg", "litres")[:loads],
        other_depots=tuple(range(DEPOTS)),
        skills=rule({SIZE - 1: frozenset({"lift"})}, {}),
        only_vehicles=rule({DEPOTS: frozenset({1})}, {}),
        durations=rule(matrix(), None),
    )


def score(instance, plan):
    """Required stops left out, by priority from the highest; then the objective."""
    checked = check_plan(instance, plan)
    assert checked.violations == []
    left_out = instance.stops.priorities[checked.missing].tolist()
    return [left_out.count(level) for level in (3, 2, 1, 0)], checked.objective


def all_plans(instance):
    """For each way to share out the stops, the cheapest order of each route."""

    @cache
    def cheapest(vehicle, stops):
        routes = (follow_route(instance, vehicle, order) for order in permutations(stops))
        sound = [route for route in routes if not any(broken_rules(instance, route))]
        return min(sound, key=lambda route: route.cost).stops if sound else None

    for owners in product(range(-1, instance.vehicles), repeat=CLIENTS):
        shares = {v: tuple(instance.clients[np.equal(owners, v)]) for v in set(owners) - {-1}}
        plan = {vehicle: cheapest(vehicle, stops) for vehicle, stops in shares.items()}
        if None not in plan.values():
            yield plan


@pytest.mark.parametrize("seed", range(120))
def test_the_search_finds_the_best_plan_and_true_reasons(seed):
    instance = tiny(seed)
    plans = list(all_plans(instance))
    missing, objective = min(score(instance, plan) for plan in plans)
    found = search_plan(instance, Budget()).plan
    assert score(instance, found) == (missing, pytest.approx(objective))
    servable = {stop for plan in plans for stops in plan.values() for stop in stops}
    for stop, reason in why_unserved(instance, check_plan(instance, found)).items():
        assert stop not in servable or "cannot be served" not in reason
        assert stop in servable or "would fit" not in reason
