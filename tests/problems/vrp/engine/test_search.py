"""The search on instances too large for brute force."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import learnopt
from learnopt import VRP, Vehicle
from learnopt.core.budget import Budget
from learnopt.problems.vrp.check.score import check_plan
from learnopt.problems.vrp.engine.drive import travel
from learnopt.problems.vrp.engine.drive.prepare import prepare
from learnopt.problems.vrp.engine.search import search_plan
from learnopt.problems.vrp.generator import SHAPES, generate


def day(size, shape="uniform", seed=0):
    return generate(size, np.random.default_rng(seed), shape)


def savings(instance):
    return search_plan(instance, Budget(), iterations=0).plan


def cost(instance, plan):
    checked = check_plan(instance, plan)
    assert (checked.violations, checked.missing) == ([], [])
    return checked.objective


def vehicles_of(plan):
    return {stop: vehicle for vehicle, stops in plan.items() for stop in stops}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_search_beats_savings_and_a_seed_gives_one_plan(shape):
    instance = day(80, shape)
    first, again = (search_plan(instance, Budget(), iterations=8000, seed=3) for _ in range(2))
    assert first == again
    assert cost(instance, first.plan) < 0.995 * cost(instance, savings(instance))


def test_clusters_that_each_fill_a_vehicle_get_one_each():
    rng = np.random.default_rng(0)
    centres = 100 * np.exp(2j * np.pi * np.arange(8) / 8)
    places = np.append(0, np.repeat(centres, 10) + rng.random(80) + 1j * rng.random(80))
    points, demand = np.column_stack([places.real, places.imag]), [0] + [1] * 80
    instance = VRP.from_arrays(points, demand=demand, vehicles=8, capacity=10)
    plan = search_plan(instance, Budget(), iterations=5000).plan
    assert sorted(map(sorted, plan.values())) == np.arange(1, 81).reshape(8, 10).tolist()


@pytest.mark.parametrize("shape", ["clustered", "windows"])
def test_threads_give_one_plan_that_is_about_as_good(shape):
    instance = day(400, shape, seed=1)
    one, two, again = (
        search_plan(instance, Budget(), iterations=60_000, threads=count) for count in (1, 2, 2)
    )
    assert two == again != one
    assert cost(instance, two.plan) == pytest.approx(cost(instance, one.plan), rel=0.03)


@pytest.mark.parametrize("rounding", ["none", "nearest", "dimacs"])
def test_distances_that_are_worked_out_are_those_of_the_matrix(monkeypatch, rounding):
    instance = replace(day(60, "windows"), rounding=rounding)
    with_matrix = cost(instance, savings(instance))
    monkeypatch.setattr(travel, "_CACHED_UP_TO", 0)
    assert not travel.needs_matrix(instance)
    assert cost(instance, savings(instance)) == pytest.approx(with_matrix)
    assert cost(instance, search_plan(instance, Budget(), iterations=3000).plan) < with_matrix


def test_a_search_that_is_interrupted_gives_a_whole_plan():
    instance, budget = day(100, "windows"), Budget()
    budget.progress = lambda *_: budget.stop.set()
    plan = search_plan(instance, budget, iterations=10**12).plan
    assert cost(instance, plan) <= cost(instance, savings(instance))


def test_no_time_at_all_gives_a_whole_plan():
    result = learnopt.solve(day(100, "windows"), time_limit=1e-6)
    assert (result.status, result.stopped_by) == ("feasible", "time")


@pytest.mark.parametrize(("by", "allowed"), [("duration", 30), ("stops", 1)])
def test_balance_evens_out_the_routes_and_says_what_it_cost(by, allowed):
    rng = np.random.default_rng(2)
    points, service = rng.uniform(0, 20, (46, 2)), [0] + [10] * 45
    instance = VRP.from_arrays(
        points, speed=30, service=service, demand=[0] + [1] * 45, vehicles=3, capacity=20
    )
    plain, even = (learnopt.solve(instance, iterations=8000, balance=each) for each in (None, by))

    def spread(result):
        return np.ptp([len(r[by]) if by == "stops" else r[by] for r in result.solution])

    assert spread(even) <= allowed < spread(plain)
    assert even.to_json()["balance_cost"] == pytest.approx(even.objective - plain.objective)


def test_new_orders_leave_the_others_with_their_vehicles():
    instance = day(105)
    before_the_orders = replace(instance, other_depots=tuple(range(101, 106)))
    old = search_plan(before_the_orders, Budget(), iterations=20_000).plan
    new = search_plan(instance, Budget(), iterations=20_000, initial=old).plan
    fresh = search_plan(instance, Budget(), iterations=20_000).plan
    before, after = vehicles_of(old), vehicles_of(new)
    assert np.mean([after[stop] == vehicle for stop, vehicle in before.items()]) >= 0.85
    assert cost(instance, new) < 1.04 * cost(instance, fresh)


def test_a_tour_needs_none_of_the_fleets_kernels():
    script = (
        "import sys, learnopt; learnopt.solve(learnopt.TSP.from_points([[0, 0], [1, 0], [0, 1]]));"
        "print([name for name in sys.modules if 'vrp.engine' in name])"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout == "[]\n"


@pytest.mark.parametrize("seed", range(3))
def test_large_orders_are_packed_into_the_few_vehicles_that_take_them(seed):
    large = [55, 52, 60, 47, 100, 98, 95, 90, 99, 96, 93]
    instance = day(60, seed=seed)
    instance.stops.deliveries[1 : 1 + len(large), 0] = large
    fleet = tuple(
        Vehicle(count=count, capacity=(room,), fixed_cost=room / 100, distance_cost=room**0.5 / 10)
        for count, room in ((10, 40.0), (6, 110.0), (1, 290.0))
    )
    assert learnopt.solve(replace(instance, fleet=fleet)).status == "feasible"


def test_fewest_vehicles_come_before_distance():
    rng = np.random.default_rng(1)
    opens = np.append(0, rng.permutation(30) * 200)
    windows = np.column_stack([opens, opens + 60])
    windows[0] = 0, 10_000
    instance = VRP.from_arrays(rng.uniform(-40, 40, (31, 2)), windows=windows, vehicles=30)
    plain, fewest = (learnopt.solve(instance, fewest_vehicles=each) for each in (None, True))
    assert (fewest.status, len(fewest.solution)) == ("feasible", 1)
    assert len(plain.solution) > 1
    assert plain.objective < fewest.objective


def test_a_route_of_optional_stops_is_opened_though_it_pays_only_when_full():
    rng = np.random.default_rng(0)
    points = np.vstack([[0, 0], rng.normal(0, 2, (30, 2)) + np.array([100, 0])])
    for prize, served in (10, 30), (5, 0):
        instance = VRP.from_arrays(points, prizes=[np.inf] + [prize] * 30, vehicles=3)
        found = search_plan(instance, Budget(), iterations=3000, start={0: [0]})
        assert sum(map(len, found.plan.values())) == served


def test_lateness_with_no_cost_serves_only_a_stop_that_would_be_left_out():
    points, windows = [[0, 0], [10, 0], [10, 3]], [(0, 100), (10, 10), (0, 11)]
    for vehicles, late in (2, 0), (1, 2):
        day = VRP.from_arrays(points, windows=windows, max_late=[0, 30, 30], vehicles=vehicles)
        result = learnopt.solve(day)
        activities = [each for route in result.solution for each in route["activities"]]
        assert (result.status, sum(each.get("late", 0) for each in activities)) == (
            "feasible",
            late,
        )


def test_a_limit_that_no_route_can_reach_is_left_out_of_the_search():
    instance = day(20)
    (vehicle,) = instance.fleet
    huge = replace(vehicle, max_distance=1e6, max_duration=1e6, max_stops=1e6, shift_end=1e6)
    assert prepare(replace(instance, fleet=(huge,)), {}).data.features.present == 0
