import math
from dataclasses import replace

import numpy as np
import pytest

import learnopt
from learnopt import VRP, Break, InputError, Vehicle
from learnopt.problems.vrp.output import summary

PLACES = {"Depot": 0, "A": 10, "B": 20, "C": 30, "P": -10, "Q": -20, "R": -30, "New": 25}
VANS = [Vehicle(name, capacity=(4,)) for name in ("East", "West")]
PLAN = [{"name": "East", "labels": ["A", "B", "C"]}, {"name": "West", "labels": ["P", "Q", "R"]}]


def day(vans=VANS, without=(), done=None, **rules):
    """On a line, with 5 of service: East is at A from 10 to 15, B from 25 and C from 40."""
    labels = [label for label in PLACES if label not in without]
    instance = VRP.from_arrays(
        [[PLACES[label], 0] for label in labels],
        labels=labels,
        vehicles=vans,
        service=5,
        **{"demand": [0] + [1] * (len(labels) - 1), **rules},
    )
    return replace(instance, done={labels.index(k): v for k, v in (done or {}).items()})


def steps(result, name):
    [route] = [route for route in result.solution if route["name"] == name]
    labels = list(PLACES)
    return [
        (each["kind"], labels[each["stop"]], each["start"], each.get("done", False))
        for each in route["activities"]
        if each["stop"] is not None
    ]


def replanned(instance, now, initial=PLAN):
    result = learnopt.solve(instance, now=now, initial=initial, iterations=500)
    left_out = [f"'{each['label']}' is not served." for each in result.unserved]
    assert learnopt.check(instance, result, now=now) == (pytest.approx(result.objective), left_out)
    return result


def test_no_route_leaves_before_now_and_a_later_order_waits_for_its_release():
    result = learnopt.solve(day(release=[0] * 7 + [80]), now=50, iterations=500)
    assert sorted(route["departure"] for route in result.solution) == [50, 80]


def test_what_is_begun_stays_and_a_new_order_is_fetched_from_the_depot():
    result = replanned(day(vans=[VANS[0], replace(VANS[1], max_trips=1)]), now=17)
    assert steps(result, "East")[:4] == [
        ("start", "Depot", 0, True),
        ("stop", "A", 10, True),
        ("stop", "B", 25, True),
        ("reload", "Depot", 50, False),
    ]
    assert result.objective == 60 + 100
    assert result.changes == [{"label": "New", "before": None, "after": "East"}]


def test_goods_stay_on_the_van_that_loaded_them():
    crossed = [{"name": "East", "labels": ["A", "R"]}, {"name": "West", "labels": ["P", "C"]}]
    result = replanned(day(without=["B", "Q", "New"]), 5, crossed)
    assert [route["labels"] for route in result.solution] == [["A", "R"], ["P", "C"]]
    free = learnopt.solve(day(without=["B", "Q", "New"]), iterations=500)
    assert free.objective < result.objective


def test_a_van_that_may_make_one_trip_does_not_go_again():
    result = replanned(day(vans=[replace(van, max_trips=1) for van in VANS]), now=200)
    assert [each["label"] for each in result.unserved] == ["New"]
    assert all(done for *_, done in steps(result, "East"))


def test_a_van_that_is_back_goes_again_no_sooner_than_now():
    result = replanned(day(), now=200)
    [again] = [name for name in ("East", "West") if len(steps(result, name)) > 5]
    assert steps(result, again)[4:6] == [
        ("reload", "Depot", 200, False),
        ("stop", "New", 225, False),
    ]


def test_done_overrides_the_plan():
    behind = replanned(day(without=["New"], done={"B": False, "C": False}), now=50)
    assert steps(behind, "East")[2] in [("stop", "B", 60, False), ("stop", "C", 70, False)]
    ahead = replanned(day(without=["New"], done={"B": True}), now=18)
    assert steps(ahead, "East")[2:4] == [("stop", "B", 18, True), ("stop", "C", 28, False)]


def test_the_goods_of_a_van_that_broke_down_are_fetched_from_its_last_stop(tmp_path):
    instance = day(vans=VANS[1:], without=["New"])
    result = replanned(instance, now=17)
    assert steps(result, "East") == [("start", "Depot", 0, True), ("stop", "A", 10, True)]
    assert [(kind, label) for kind, label, _, _ in steps(result, "West")][4] == ("reload", "A")
    assert result.objective == 10 + 120
    assert "East is not in the fleet" in result.notes[-1]
    result.save(tmp_path / "plan.csv")
    again = replanned(instance, 20, tmp_path / "plan.csv")
    assert (again.objective, again.changes) == (result.objective, [])


def test_the_work_since_the_last_break_counts():
    vans = [replace(van, rest=Break(7), break_after=50) for van in VANS]
    result = replanned(day(vans=vans, without=["New"]), now=27)
    [rest] = [each for each in result.solution[0]["activities"] if each["kind"] == "break"]
    assert 30 <= rest["start"] <= 50


def test_a_plan_keeps_its_times_when_served_rows_are_taken_out():
    first = learnopt.solve(day(without=["New"]), initial=PLAN, iterations=0)
    result = replanned(day(without=["New", "A"]), 17, first)
    assert result.solution[0]["service_starts"] == pytest.approx([25, 40], abs=0.01)


def test_check_finds_what_the_rest_of_the_day_breaks():
    late = day(without=["New"], windows=[(0, 999)] * 3 + [(0, 45)] + [(0, 999)] * 3)
    assert learnopt.check(late, PLAN, now=5).violations == []
    [broken] = learnopt.check(replace(late, done={1: False}), PLAN, now=9).violations
    assert "serves 'C' at 49" in broken


@pytest.mark.parametrize(
    ("instance", "options", "message"),
    [
        (day(done={"A": True}), {}, "'A' is marked as done, which needs --now"),
        (day(done={"New": True}), {"now": 9, "initial": PLAN}, "on no route"),
        (
            day(done={"A": False, "B": True}, picked_up_at=[-1, -1, 1, *[-1] * 5]),
            {"now": 30, "initial": PLAN},
            "its pickup at 'A' is not",
        ),
        (
            day([replace(van, shift_start=50) for van in VANS], done={"A": True}),
            {"now": 30, "initial": PLAN},
            "the shift of East starts at 50",
        ),
        (day([replace(VANS[0], shift_end=50)]), {"now": 60}, "the last shift ends at 50"),
        (day(), {"now": "10:00"}, "must be one too"),
    ],
)
def test_contradictions_are_refused(instance, options, message):
    with pytest.raises(InputError, match=message):
        learnopt.solve(instance, **options)


def random_day(seed):
    """The morning's instance, and the same with two more orders and perhaps one van less."""
    rng, size = np.random.default_rng(seed), 13

    def maybe(value, otherwise):
        return value if rng.random() < 0.35 else otherwise

    rest = maybe(Break(10, 60, 90), maybe(Break(10), None))
    van = Vehicle(
        end=maybe(None, 0),
        capacity=(maybe(8, 20),),
        shift_end=maybe(260, math.inf),
        max_duration=maybe(220, math.inf),
        max_distance=maybe(200, math.inf),
        rest=rest,
        break_after=maybe(70, math.inf) if rest else math.inf,
        max_trips=maybe(2, None),
        reload_duration=maybe(6, 0),
        duration_cost=maybe(0.5, 0),
    )
    opens, points = rng.integers(0, 150, size), rng.random((size, 2)) * 50
    rules = {
        "demand": [0, maybe(0, 2), *rng.integers(0, 5, size - 2)],
        "pickup": [0, 0, *rng.integers(0, 3, size - 2) * maybe(1, 0)],
        "picked_up_at": [-1, -1, *maybe([1, 1], [-1, -1]), *[-1] * (size - 4)],
        "windows": [(0, math.inf)] + [maybe((at, at + 60), (0, math.inf)) for at in opens[1:]],
        "service": rng.integers(2, 9, size),
        "setup": rng.integers(0, 4, size) * maybe(1, 0),
    }
    vans = [replace(van, name=name) for name in "XYZ"]
    morning = {name: values[:-2] for name, values in rules.items()}
    return (
        VRP.from_arrays(points[:-2], vehicles=vans, **morning),
        VRP.from_arrays(points, vehicles=maybe(vans[1:], vans), **rules),
        int(rng.integers(5, 160)),
    )


@pytest.mark.parametrize("seed", range(25))
def test_any_day_keeps_its_past_and_can_be_planned_again(seed):
    morning, later, now = random_day(seed)
    first = learnopt.solve(morning, iterations=200)
    for time in (now, now + 25):
        result = learnopt.solve(later, now=time, initial=first, iterations=200)
        found = learnopt.check(later, result, now=time).violations
        assert [each for each in found if "is not served" not in each] == []
        before, after = (
            {
                (r["name"], s): t
                for r in each.solution
                for s, t in zip(r["stops"], r["service_starts"], strict=True)
            }
            for each in (first, result)
        )
        for (name, stop), start in before.items():
            if start < time and stop != 1:
                assert after[name, stop] == pytest.approx(start, abs=0.02)
        assert all(start >= time for visit, start in after.items() if visit not in before)
        served = [stop for _, stop in after if stop != 1]
        assert sorted(served + [e["stop"] for e in result.unserved if e["stop"] != 1]) == [
            *range(2, 13)
        ]
        first = result


def test_rounded_times_make_no_stop_late(tmp_path):
    stops = [
        {"name": "Depot", "x": 0, "y": 0},
        {"name": "A", "x": 10.1, "y": 0, "window": "8:00-9:00"},
        {"name": "B", "x": 20.3, "y": 0, "window": "11:00-12:00"},
    ]
    options = {"vehicles": 1, "speed": 30, "shift": "8:00-17:00"}
    learnopt.solve(stops, output=tmp_path / "plan.csv", **options)
    result = learnopt.solve(stops, now="10:00", initial=tmp_path / "plan.csv", **options)
    assert result.solution[0]["service_starts"] == pytest.approx([540, 660], abs=0.5)
    assert not any("late" in each for each in result.solution[0]["activities"])


def test_a_breakdown_before_the_first_stop_is_told_and_a_van_that_has_not_left_goes_twice():
    plan = [{"name": "East", "labels": ["A", "B", "C", "P", "Q"]}]
    result = replanned(day(vans=VANS[1:], without=["R", "New"]), 5, plan)
    assert result.notes[-1].endswith(
        "broken down before its first stop. Its goods are taken to be still at the depot."
    )
    assert [route["name"] for route in result.solution] == ["West"]
    assert result.unserved == []


def test_time_spent_idle_is_waiting():
    plan = [{"name": "East", "labels": ["C", "A"]}, {"name": "West", "labels": ["P"]}]
    instance = day(vans=VANS[1:], without=["B", "Q", "R", "New"])
    result = replanned(instance, 40, plan)
    assert "service 15, waiting 15" in summary(instance, result)[1]
    instance = day(without=["New"], done={"B": False, "C": False})
    late = replanned(instance, now=50)
    assert "service 30, waiting 35" in summary(instance, late)[1]


def test_a_window_that_has_closed_is_the_reason():
    windows = [(0, 999)] * 7 + [(0, 150)]
    [lost] = learnopt.solve(day(windows=windows), now=200, initial=PLAN, iterations=100).unserved
    assert lost["reason"].endswith("it closes at 150, and no vehicle can be there before 225")


def test_priorities_are_not_blamed_where_none_were_given():
    [lost] = replanned(day(vans=[replace(van, max_stops=3) for van in VANS]), now=17).unserved
    assert "priority" not in lost["reason"]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "json"])
def test_check_asks_for_now_where_part_of_the_plan_is_done(tmp_path, suffix):
    replanned(day(), now=200).save(path := tmp_path / f"plan.{suffix}")
    assert "give --now" in learnopt.check(day(), path).violations[-1]
    assert "--now" not in learnopt.check(day(), PLAN).violations[-1]


def test_a_driver_whose_shift_broke_off_is_counted_once():
    def shift(name, date):
        return {"name": name, "date": f"2027-03-0{date}", "shift": "8:00-17:00"}

    stops = [{"name": "Depot", "x": 0, "y": 0}] + [
        {"name": f"Job {date}", "x": 5, "y": date, "date": f"2027-03-0{date}"} for date in (1, 2, 3)
    ]
    rota, options = [shift("Eva", date) for date in (1, 2, 3)], {"speed": 30, "iterations": 50}
    first = learnopt.solve(stops, vehicles=rota, **options)
    now = "2027-03-02 12:00"
    instance = learnopt.read(stops, vehicles=rota[::2], speed=30)
    result = learnopt.solve(instance, now=now, initial=first, iterations=50)
    assert "1 vehicle in 3 shifts" in summary(instance, result)[0]
    assert (result.solution[-1]["name"], result.solution[-1]["date"]) == ("Eva", "2027-03-02")
    assert learnopt.check(stops, result, vehicles=rota[::2], speed=30, now=now).violations == []
