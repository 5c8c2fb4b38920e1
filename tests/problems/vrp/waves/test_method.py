import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import learnopt
from learnopt import VRP, InputError, Vehicle
from learnopt.problems.vrp.check.score import check_plan
from learnopt.problems.vrp.generator import generate, waves_day
from learnopt.problems.vrp.waves.days import wholesalers_days
from learnopt.problems.vrp.waves.decision import decide
from learnopt.problems.vrp.waves.features import observe
from learnopt.problems.vrp.waves.history import History
from learnopt.problems.vrp.waves.part import Effort
from learnopt.problems.vrp.waves.policy import Policy, no_prices, send_all
from learnopt.problems.vrp.waves.replay import Replay
from learnopt.problems.vrp.waves.schedule import Waves

ALWAYS = (0, math.inf)


def line(closes, vehicles=9, **rules):
    """Orders at 10, -10, 20, -20 and so on, each of which fills a vehicle."""
    points = [[0, 0]] + [[10 * (1 + n // 2) * (-1) ** n, 0] for n in range(len(closes))]
    fleet = {"capacity": 1} if isinstance(vehicles, int) else {}
    windows = [ALWAYS] + [(0, time) for time in closes]
    demand = [0] + [1] * len(closes)
    return VRP.from_arrays(
        points, vehicles=vehicles, demand=demand, windows=windows, **fleet, **rules
    )


def decided(instance, now=0, **options):
    result = learnopt.solve(instance, now=now, every=60, iterations=200, **options)
    sent = sorted(stop for route in result.solution for stop in route["stops"])
    return sent, {each["stop"]: each["latest"] for each in result.held}, result


@pytest.mark.parametrize("model", ["waves", "none"])
def test_an_order_is_held_only_while_a_later_wave_can_take_it(model):
    instance = line([69, 70, 200, math.inf, 500], release=[0, 0, 0, 0, 0, 1])
    sent, held, result = decided(instance, model=model)
    assert (sent, held) == ([1], {2: 60, 3: 180, 4: None})
    assert (result.status, result.unserved) == ("feasible", [])
    assert result.unreleased == [{"stop": 5, "label": "5"}]
    assert decided(instance, model=model, until=130)[1] == {2: 60, 3: 120, 4: 120}
    assert decided(instance, model=model, until=0)[0] == [1, 2, 3, 4]


@pytest.mark.parametrize("model", ["waves", "none"])
def test_a_small_fleet_sends_what_later_waves_have_no_room_for(model):
    van = Vehicle(capacity=(1,), shift_end=100)
    sent, held, result = decided(line([80, 80], [van]), model=model)
    assert (len(sent), len(held), result.unserved) == (1, 1, [])
    *_, result = decided(line([80, 80, 80], [van]), model=model)
    assert [each["reason"] for each in result.unserved] == [
        "no room was found for it, at this wave or at a later one"
    ]


def test_only_a_vehicle_with_the_skill_lets_an_order_wait():
    vans = [Vehicle(capacity=(1,)), Vehicle(capacity=(1,), skills=frozenset("x"), shift_end=50)]
    assert decided(line([500, 500], vans, skills={2: "x"}), model="none")[:2] == ([2], {1: 480})


def test_the_policy_takes_along_what_is_on_the_way_and_holds_what_is_far():
    points = [[0, 0], [40, 0], [20, 0], [-40, 0], [-41, 1], [-40, 2]]
    windows = [ALWAYS, (0, 70), *[(0, 400)] * 4]
    instance = VRP.from_arrays(points, vehicles=9, windows=windows)
    assert decided(instance)[0] == [1, 2]


def test_a_wave_can_come_in_a_day_under_way():
    instance = line([500, 500, 150], [Vehicle(capacity=(2,), count=2)])
    sent, held, result = decided(instance, now=5, initial=[[1, 2]], model="none")
    assert (sent, held) == ([1, 2], {3: 125})
    assert result.solution[0]["departure"] == 0


def days():
    rng = np.random.default_rng(0)
    grocer = waves_day(60, rng)
    few = (replace(grocer.instance.fleet[0], count=4, reload_duration=300),)
    yield grocer
    yield grocer._replace(instance=replace(grocer.instance, fleet=few))
    yield wholesalers_days(generate(40, rng, "roads"), 12, 5, 2, 0.7, rng)


@pytest.mark.parametrize("day", list(days()))
def test_a_replay_keeps_every_rule_and_knows_no_order_early(day):
    instance, policy = day.instance, Policy.of(learnopt.load_model("waves"))
    again = replace(instance, fleet=tuple(replace(v, max_trips=20) for v in instance.fleet))
    plans = [
        Replay(*day).run(pricing, lambda: Effort(iterations_a_stop=30))
        for pricing in (send_all, no_prices, policy.prices)
    ]
    for plan in [*plans, Replay(*day).hindsight(Effort(iterations_a_stop=100))]:
        checked = check_plan(again, plan.calls)
        assert (checked.violations, checked.missing) == ([], plan.missing)
        assert checked.objective == pytest.approx(plan.objective)


def test_the_shipped_policy_beats_the_rules_on_generated_days():
    costs = np.zeros(3)
    for seed in range(4):
        instance, waves = waves_day(200, np.random.default_rng(seed))
        policy = Policy.of(learnopt.load_model("waves"))
        for index, pricing in enumerate((policy.prices, no_prices, send_all)):
            plan = Replay(instance, waves).run(pricing, lambda: Effort(iterations_a_stop=50))
            costs[index] += plan.objective
    assert costs[0] < costs[1] < costs[2]


def test_features_have_no_units():
    def features(scale):
        rng = np.random.default_rng(0)
        closes, points = rng.uniform(100, 400, 30), rng.random((30, 2)) * 30
        instance = VRP.from_arrays(
            points * scale,
            vehicles=4,
            capacity=9 * scale,
            demand=[0] + [scale] * 29,
            windows=[ALWAYS] + [(0, time * scale) for time in closes[1:]],
            service=3 * scale,
            release=rng.choice([0, 0, 60, 120], 30) * scale,
        )
        wave = Replay(instance, Waves(60 * scale)).wave
        return [observe(wave, past).features for past in (None, History.of([instance], rng))]

    assert np.array(features(1)) == pytest.approx(np.array(features(64)), abs=1e-3)


def test_history_expects_only_the_orders_of_the_hours_to_come():
    history = History(np.zeros((3, 2)), np.array([480.0, 600, 700]), 0.5)
    expected = history.expected(1440, 1440 + 500, 1440 + np.array([600.0, 500 + 2 * 1440]))
    assert expected.tolist() == [[0, 0.5, 0], [1, 1, 1]]


def test_solving_needs_no_torch():
    script = (
        "import sys, learnopt; "
        "day = learnopt.VRP.from_arrays([[0, 0], [5, 5]], vehicles=1, service=1); "
        "assert learnopt.solve(day, now=0, every=9).held; assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"until": 100}, "need --every"),
        ({"every": 0}, "a span above 0"),
        ({"every": "1d"}, "plain numbers"),
        ({"every": 60, "now": 50, "until": 40}, "before --now"),
        ({"every": 60, "initial": [[1]]}, "needs --now"),
        ({"every": 60, "method": "search"}, "--every does not apply"),
        ({"every": 60, "model": "local-vrp"}, "needs a waves network"),
        ({"every": 1e-3, "until": 90}, "more than 10,000 waves"),
    ],
)
def test_wrong_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        learnopt.solve(line([100]), **options)


def test_a_wholesalers_sheet_has_a_wave_each_morning():
    orders = [
        {"name": "Depot", "x": 0, "y": 0},
        {"name": "Today", "x": 9, "y": 0, "date_from": "2027-03-01", "date_until": "2027-03-01"},
        {"name": "Later", "x": -9, "y": 0, "date_from": "2027-03-01", "date_until": "2027-03-03"},
    ]
    fleet = {"vehicles": 1, "shift": "8:00-17:00", "speed": 30, "days": "2027-03-01..2027-03-05"}
    result = learnopt.solve(orders, now="2027-03-01 9:00", every="1d", **fleet)
    assert [(route["date"], route["labels"]) for route in result.solution] == [
        ("2027-03-01", ["Today"])
    ]
    assert result.held == [{"stop": 2, "label": "Later", "latest": 2 * 1440 + 9 * 60}]
    with pytest.raises(InputError, match="needs a date too"):
        learnopt.solve(orders, now="9:00", every="1d", **fleet)


def test_a_route_that_would_leave_after_the_next_wave_keeps_no_vehicle():
    windows = [ALWAYS, (150, 200), (150, 200)]
    instance = VRP.from_arrays([[0, 0], [10, 0], [10, 1]], vehicles=1, windows=windows)
    eager = learnopt.WavesEnv([instance], every=60, until=180)
    eager.reset()
    assert [eager.step(100)[1] < 0 for _ in range(3)] == [False, False, True]


def test_check_takes_the_waves_into_account():
    instance = line([69, 200, 500], [Vehicle(capacity=(1,))], release=[0, 0, 0, 130])
    *_, wave = decided(instance, model="none")
    assert learnopt.check(instance, wave, now=0, every=60) == (wave.objective, [])
    assert learnopt.check(instance, [], now=0, every=60).violations == ["'1' is not served."]
    replay = learnopt.solve(instance, every=60, iterations=100)
    assert learnopt.check(instance, replay, every=60) == (replay.objective, [])
    assert "makes 3 trips" in learnopt.check(instance, replay).violations[0]


def test_daily_waves_need_shifts_on_several_days():
    orders = [{"name": "Depot", "x": 0, "y": 0}, {"name": "A", "x": 9, "y": 0}]
    with pytest.raises(InputError, match="Give --days"):
        learnopt.solve(orders, vehicles=1, shift="8:00-17:00", speed=30, now="8:00", every="1d")


def test_an_order_released_on_an_earlier_date_is_known():
    order = {"name": "A", "x": 9, "y": 0, "release": "2027-02-22 14:00", "date_until": "2027-03-01"}
    orders = [{"name": "Depot", "x": 0, "y": 0}, order]
    options = {"vehicles": 1, "shift": "8:00-17:00", "speed": 30, "now": "8:00", "every": 60}
    assert learnopt.solve(orders, **options).unreleased == []
    with pytest.raises(InputError, match="--days"):
        learnopt.solve([*orders, {**order, "name": "B", "date_until": "2027-03-02"}], **options)


def held_today(closes, prices):
    """Orders of 1, and a van for 100 on each of four days. Those due today are elsewhere."""
    vans = [
        Vehicle(capacity=(100,), shift_start=1440 * day + 480, shift_end=1440 * day + 1000, day=day)
        for day in range(4)
    ]
    points = [[0, 0]] + [[50 if day else -50, 0] for day in closes]
    demand = [0] + [1] * len(closes)
    windows = [ALWAYS] + [(0, 1440 * day + 1000) for day in closes]
    instance = VRP.from_arrays(points, vehicles=vans, demand=demand, release=470, windows=windows)
    wave = Replay(instance, Waves(1440)).wave
    prices = prices and np.full(len(closes), prices)
    return decide(wave, prices, Effort(iterations_a_stop=5)).held.sum()


@pytest.mark.parametrize("prices", [1e-3, None])
def test_daily_waves_keep_room_for_the_orders_to_come(prices):
    assert (held_today([3] * 50, prices), held_today([3] * 70, prices)) == (50, 0)


def test_daily_waves_keep_room_tomorrow_for_orders_that_cannot_wait():
    """Over all the days there is room for them, but tomorrow brings 60 that must go at once."""
    assert held_today([0] * 60 + [1] * 5, prices=1e-9) == 5
    assert held_today([0] * 60 + [1] * 22, prices=1e-9) == 0
