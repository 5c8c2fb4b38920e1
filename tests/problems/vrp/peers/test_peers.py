"""Each peer, on tiny days where one rule changes the best plan, against brute force."""

import math
import time
from dataclasses import replace
from functools import cache
from itertools import permutations

import numpy as np
import pytest

from learnopt.core.budget import Budget
from learnopt.core.errors import InputError
from learnopt.problems.vrp.check.score import check_plan
from learnopt.problems.vrp.model.fleet import Break, Vehicle
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.stops import Stops
from learnopt.problems.vrp.model.travel import Profile
from learnopt.problems.vrp.peers import worker
from learnopt.problems.vrp.peers.whole import WholeInstance
from learnopt.routing.locations import Locations
from learnopt.routing.metrics import Metric

PACKAGES = {"pyvrp": "pyvrp", "hgs": "hygese", "vroom": "vroom", "ortools": "ortools"}
POINTS = np.array([[0, 0], [10, 1], [12, 9], [3, 11], [-4, 6.5]])
INF = math.inf


def day(fleet=({"count": 2},), stops=(), points=POINTS, **rules):
    """Without other rules, the best plan is one route round the four stops, 39.7 long."""
    columns = {"deliveries": [[0], [0.1], [0.2], [0.3], [0.4]], **dict(stops)}
    return VRP(
        Locations(Metric.EXACT, points, name="day"),
        Stops.without_rules(5, 1)._replace(**{k: np.array(v) for k, v in columns.items()}),
        tuple(Vehicle(**{"capacity": (1.0,), **row}) for row in fleet),
        load_names=("kg",),
        **rules,
    )


def both(**rules):
    return [{"count": 2, **rules}]


ANY = [-INF, INF]
SLOW = np.hypot(*(POINTS[:, None] - POINTS).T) + 30 * np.roll(np.eye(5), 1, axis=1)
FAR = 3 * np.hypot(*(POINTS[:, None] - POINTS).T)
SHIPPED = {"picked_up_at": [-1, 3, -1, -1, 2], "deliveries": [[0], [0.6], [0], [0], [0.6]]}
# Each day, and the peers that refuse it.
DAYS = {
    "plain": (day(), ""),
    "capacity": (day(both(capacity=(0.5,))), ""),
    "pickups": (day(stops={"pickups": [[0], [0.5], [0], [0], [0.5]]}), "hgs"),
    "windows": (day(stops={"windows": [ANY, [30, 40], ANY, [0, 11.5], [50, INF]]}), "hgs"),
    "shifts": (day(both(shift_start=1e6, shift_end=1e6 + 39), {"service": [0, 1, 1, 1, 1]}), "hgs"),
    "duration": (day(both(max_duration=38)), "hgs vroom"),
    "distance": (day(both(max_distance=38)), "hgs"),
    "max_stops": (day(both(max_stops=2)), "hgs"),
    "skills": (
        day([{}, {"skills": frozenset("a")}], skills={2: frozenset("a")}, only_vehicles={3: {0}}),
        "hgs",
    ),
    "open end": (day(both(end=None)), "hgs"),
    "open start": (day(both(start=None)), "hgs"),
    "two depots": (day([{}, {"start": 2, "end": 4}]), "hgs"),
    "unused depot": (day(other_depots=(2,)), ""),
    "prizes": (day(stops={"prizes": [INF, INF, 1.5, 50, INF]}), "hgs vroom"),
    "priorities": (
        day([{"max_stops": 1}], {"priorities": [0, 0, 5, 0, 0]}),
        "hgs pyvrp",
    ),
    "shipments": (day(stops=SHIPPED), "hgs"),
    "prices": (day([{"fixed_cost": 25.5, "distance_cost": 0.35}, {"distance_cost": 1.1}]), "hgs"),
    "driving": (day(both(driving_cost=0.5), durations=SLOW), "hgs"),
    "hours": (day(both(duration_cost=0.5), durations=SLOW), "hgs"),
    "breaks": (day(both(shift_end=44, rest=Break(6, 5, 15))), "hgs pyvrp ortools"),
    "two breaks": (
        day(both(shift_end=44, rest=Break(3, 5, 15), more_breaks=(Break(3, 20, 30),))),
        "hgs pyvrp ortools",
    ),
    "work between breaks": (
        day(both(shift_end=44, rest=Break(6), break_after=25)),
        "hgs pyvrp ortools",
    ),
    "driving between breaks": (day(both(rest=Break(6), max_driving=25)), " ".join(PACKAGES)),
    "a break that is never due": (day(both(shift_end=60, rest=Break(6, 70, 80))), "hgs"),
    "several windows": (
        day(
            both(shift_end=60),
            {"windows": [ANY, ANY, [0, 50], ANY, ANY]},
            several_windows={2: ((0, 15.5), (48, 50))},
        ),
        "hgs",
    ),
    "setup": (day(both(shift_end=43), {"setup": [0, 1, 1, 1, 1]}), "hgs"),
    "shared setup": (
        day(both(shift_end=41), {"setup": [0, 0, 3, 3, 0]}, POINTS[[0, 1, 2, 2, 3]]),
        "hgs pyvrp ortools",
    ),
    "profiles": (
        day(
            [{"profile": "far"}, {"shift_end": 20, "speed_factor": 2}],
            profiles={"far": Profile(FAR, FAR)},
        ),
        "hgs ortools",
    ),
    "release": (day(both(shift_end=50), {"release": [0, 0, 0, 0, 30]}), "hgs vroom ortools"),
    "trips": (
        day([{"capacity": (0.7,), "max_trips": 2, "reload_duration": 5, "shift_end": 70}]),
        "hgs vroom ortools",
    ),
    "overtime": (day(both(overtime_after=36, overtime_cost=9)), "hgs vroom ortools"),
    "lateness": (
        day(stops={"windows": [ANY, [0, 5], ANY, ANY, ANY], "max_late": [0, 9, 0, 0, 0]}),
        " ".join(PACKAGES),
    ),
}


def solver(peer):
    pytest.importorskip(PACKAGES[peer])
    return pytest.importorskip(f"learnopt.problems.vrp.peers.{peer}").solve


def rank(instance, plan):
    checked = check_plan(instance, plan)
    lost = instance.stops.priorities[checked.missing].sum()
    return len(checked.violations), lost, len(checked.missing), checked.objective


@cache
def best(name):
    instance = DAYS[name][0]
    clients = instance.clients.tolist()
    calls = clients + [0] * (instance.fleet[0].trips > 1)
    return min(
        rank(instance, dict(enumerate([order[:cut], order[cut:]][: instance.vehicles])))
        for size in range(len(calls) + 1)
        for order in permutations(calls, size)
        for cut in range(size + 1)
    )


@pytest.mark.parametrize("peer", PACKAGES)
@pytest.mark.parametrize("name", DAYS)
def test_a_peer_finds_the_best_plan_or_refuses_the_rule(name, peer, monkeypatch):
    (instance, refusing), solve = DAYS[name], solver(peer)
    if peer in refusing.split():
        with pytest.raises(InputError, match="cannot be given"):
            solve(instance, Budget(), 0)
        return
    if peer == "pyvrp":
        monkeypatch.setattr("learnopt.problems.vrp.peers.pyvrp._PATIENCE", 200)
    assert rank(instance, solve(instance, Budget(), 0)) == pytest.approx(best(name))


@pytest.mark.parametrize("peer", PACKAGES)
def test_a_fleet_that_is_too_small_breaks_no_rule(peer):
    instance, solve = day([{"capacity": (0.5,)}]), solver(peer)
    plan = check_plan(instance, solve(instance, Budget(0.05), 0))
    assert plan.missing
    assert not plan.violations


@pytest.mark.parametrize("peer", ["pyvrp", "vroom", "ortools"])
def test_a_shared_pickup_is_refused(peer):
    with pytest.raises(InputError, match="shipments that share a stop"):
        solver(peer)(day(stops={"picked_up_at": [-1, 3, 3, -1, -1]}), Budget(), 0)


def test_a_peer_that_hangs_is_stopped_and_the_next_solve_is_not_held_up(monkeypatch):
    def solve(instance, budget, seed):
        time.sleep(seed)
        return {0: [instance.size - 1]}

    solve.__module__ = "time"
    monkeypatch.setattr(worker, "_GRACE_SECONDS", 0.1)
    assert worker.in_worker(solve, day(), Budget(0.01), 3600) == {}
    assert worker.in_worker(solve, day(), Budget(), 0) == {0: [4]}


@pytest.mark.parametrize(("rounding", "scale"), [("nearest", 1), ("dimacs", 10)])
def test_rounded_legs_are_scaled_with_no_loss(rounding, scale):
    instance, stops = day(rounding=rounding), np.arange(5)
    whole, legs = WholeInstance(instance), instance.legs(stops[:, None], stops)[0]
    assert np.array_equal(whole.distances[:5, :5] / scale, legs)
    assert np.array_equal(whole.durations, whole.distances)
    assert whole.deliveries.sum() == whole.capacity(instance.fleet[0])[0]


def test_other_numbers_are_rounded_to_the_safe_side():
    instance = day(stops={"windows": [[math.e, math.pi * 9]] * 5})
    instance, stops = replace(instance, pace=1 / 7), np.arange(5)
    whole = WholeInstance(instance)
    extra = whole.durations[:5, :5] / whole.time_scale - instance.legs(stops[:, None], stops)[1]
    assert 0 <= extra.min() < extra.max() < 1e-4
    opens, closes = whole.windows[1] / whole.time_scale + whole.origin
    assert math.e < opens < closes < math.pi * 9
