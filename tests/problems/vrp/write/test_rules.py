"""Every output knows every rule."""

import datetime as dt
import json
import math
import random
from dataclasses import replace
from itertools import pairwise

import openpyxl
import pytest

import learnopt
from learnopt.problems.vrp.model.fleet import Break, Vehicle
from learnopt.problems.vrp.model.plan import Held
from learnopt.problems.vrp.read.formats import sol
from learnopt.problems.vrp.read.formats.plan import read_plan
from learnopt.problems.vrp.write.figures import plan_notes
from learnopt.problems.vrp.write.formats import write_plan
from learnopt.problems.vrp.write.page import page_of
from learnopt.problems.vrp.write.plot import figure_of
from learnopt.problems.vrp.write.report import Report
from learnopt.problems.vrp.write.rows import result_rows
from learnopt.problems.vrp.write.summary import summary
from learnopt.routing.metrics import Metric

READ_BACK = [".csv", ".xlsx", ".geojson", ".gpx"]
TWO_TRIPS = {0: [3, 1, 0, 4, 2]}


@pytest.fixture
def written(tmp_path):
    def write(report, suffix):
        write_plan(report, path := tmp_path / f"plan{suffix}")
        return path

    return write


@pytest.fixture
def hard_day(make_day, planned):
    """Anna's bike makes two trips, with two breaks and overtime. The bakery is served late."""
    anna = Vehicle(
        "Anna",
        capacity=(600,),
        shift_start=480,
        max_trips=2,
        reload_duration=20,
        rest=Break(15, 600, 600),
        more_breaks=(Break(30, 750, 750),),
        overtime_after=300,
        overtime_cost=1,
        profile="bike",
    )
    instance = make_day(fleet=(anna,), several_windows={2: ((480, 540), (840, 900))})
    instance.stops.windows[2] = 480, 900
    instance.stops.max_late[1] = 120
    instance.stops.setup[4] = 5
    report = planned(instance, TWO_TRIPS)
    assert report.plan.violations == []
    return report


@pytest.fixture
def week(make_day, planned):
    fleet = tuple(
        Vehicle(name, capacity=(900,), shift_start=480 + 1440 * day, day=day)
        for day in (0, 1)
        for name in ("Anna", "Ben")
    )
    instance = make_day(fleet=fleet, first_day=dt.date(2027, 3, 1))
    return planned(instance, {0: [1], 1: [2], 2: [3], 3: [4]})


def test_the_summary_of_a_hard_day(hard_day):
    assert summary(hard_day)[1:5] == [
        "duration 6 h 50 min, of which 1 h 50 min overtime: driving 4 h 40 min, service 40 min, "
        "setup 5 min, reloading 20 min, waiting 20 min, breaks 45 min",
        "  Anna  4 stops in 2 trips by bike, 1 late, 140 km, 8:00 to 14:50, "
        "breaks at 10:00 and 12:30, 1 h 50 min overtime, 600 of 600 kg",
        "1 stop late:",
        "  Bakery  1 h 30 min late, at 9:50 with Anna",
    ]


def test_the_rows_of_a_hard_day(hard_day):
    rows = [row for row in result_rows(hard_day) if row["vehicle"]]
    steps = ["start", "stop", "stop", "break", "reload", "stop", "break", "stop", "end"]
    assert [row["step"] for row in rows] == steps
    stops = [row for row in rows if row["step"] == "stop"]
    names = ["order_2", "trip_number", "late_min", "setup_min", "window_used", "load_kg"]
    assert [[row[name] for name in names] for row in stops] == [
        [1, 1, None, None, None, 100],
        [2, 1, 90, None, None, 0],
        [3, 2, None, 5, None, 200],
        [4, 2, None, None, "14:00 to 15:00", 0],
    ]
    assert (rows[4]["name"], rows[4]["load_kg"], rows[4]["profile"]) == ("Depot", 600, "bike")
    assert sum(row["driving_min"] or 0 for row in rows) == 280


def test_the_timeline_has_no_gap_and_no_overlap(hard_day):
    periods = [period for period, _ in page_of(hard_day).sheets[0].periods]
    assert (periods[0].start, periods[-1].end) == (480, 890)
    assert all(before.end == after.start for before, after in pairwise(periods))
    assert {"late", "setup", "reload", "waiting", "break"} < {each.activity for each in periods}


def test_every_output_names_the_late_stop(hard_day, written):
    said = "1 h 30 min late"
    book = openpyxl.load_workbook(written(hard_day, ".xlsx"))
    assert list(book["Summary"].values)[-1][0].strip() == f"Bakery: {said}, with Anna"
    header, *rows = book["Anna"].iter_rows(3, values_only=True)
    assert [row[1] for row in rows if row[header.index("late min")] == 90] == ["Bakery"]
    line, *points = json.loads(written(hard_day, ".geojson").read_text("utf-8"))["features"]
    assert [line["properties"][key] for key in ("trips", "late_stops", "overtime_min")] == [
        2,
        1,
        110,
    ]
    assert points[2]["properties"]["late_min"] == 90
    assert f"leave 10:00, {said}" in written(hard_day, ".gpx").read_text("utf-8")
    assert written(hard_day, ".sol").read_text().endswith("Late 1: 90\n")
    assert [line.name for line in page_of(hard_day).sheets[0].lines if line.late] == ["Bakery"]
    assert f"Bakery, {said}" in [text.get_text() for text in figure_of(hard_day).axes[0].texts]


def test_a_line_on_a_map_goes_through_the_reload(hard_day, written):
    line = json.loads(written(hard_day, ".geojson").read_text("utf-8"))["features"][0]
    latitudes = [50, 50.3, 50.1, 50, 50.4, 50.2, 50]
    assert [latitude for _, latitude in line["geometry"]["coordinates"]] == latitudes
    assert figure_of(hard_day).axes[0].collections[0].get_segments()[0][:, 1].tolist() == latitudes


def test_a_sol_file_keeps_reloads_and_each_routes_vehicle(hard_day, make_day, planned, written):
    path = written(hard_day, ".sol")
    assert sol.parse(path, path.read_text()) == TWO_TRIPS
    text = written(planned(make_day(), {2: [4, 2], 0: [3]}), ".sol").read_text()
    assert text == "Route #1: 3\nRoute #2:\nRoute #3: 4 2\nCost 140\n"


@pytest.mark.parametrize("suffix", READ_BACK)
def test_trips_and_weeks_read_back(hard_day, week, written, suffix):
    for report in (hard_day, week):
        assert read_plan(report.instance, written(report, suffix)).routes == report.plan.calls


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_no_added_column_is_taken_for_the_users_own(hard_day, written, suffix):
    again = learnopt.read(written(hard_day, suffix), vehicles=2, capacity={"kg": 900})
    assert again.locations.source.header == hard_day.instance.locations.source.header
    assert again.size == hard_day.instance.size


def test_a_week_goes_by_driver_and_date(week, written):
    names = [f"{name} on {day}" for name in ("Anna", "Ben") for day in ("Mon 1 Mar", "Tue 2 Mar")]
    assert summary(week)[0].startswith("4 of 5 stops with 2 vehicles in 4 shifts")
    assert summary(week)[3].startswith("  Anna on Tue 2 Mar  1 stop, 60 km, 8:00 to 10:10")
    assert openpyxl.load_workbook(written(week, ".xlsx")).sheetnames[2:] == names
    row = result_rows(week)[4]
    assert (row["driver"], row["shift_date"]) == ("Anna", "2027-03-02")
    assert row["arrival"] == "2027-03-02 09:00"
    page = page_of(week)
    assert page.figures[0] == ("days", "2027-03-01 to 2027-03-02")
    assert page.sheets[1].periods[0][0].start == page.ticks[0][0] == 480


def test_what_is_done_is_marked(make_day, planned, written):
    report = planned(make_day())
    activities = report.plan.routes[0].activities
    activities[:2] = [each._replace(done=True) for each in activities[:2]]
    assert summary(report)[2].startswith("  Anna  2 stops, 1 done, 40 km")
    assert [row["already_done"] for row in result_rows(report)[:3]] == ["yes", "yes", None]
    assert [line.done for line in page_of(report).sheets[0].lines] == [True, True, False, False]
    assert "stop 1, done" in written(report, ".gpx").read_text("utf-8")


@pytest.mark.parametrize("suffix", READ_BACK)
def test_held_orders_are_listed_and_are_in_no_route(make_day, planned, written, suffix):
    instance = make_day()
    plan = planned(instance, {0: [1, 2]}).plan
    plan = plan._replace(unserved=[], missing=[], held=(Held(3, 660),), unreleased=(4, 5))
    report = Report(instance, plan, {})
    assert summary(report)[0].startswith("2 of 5 stops")
    assert summary(report)[-2:] == [
        "1 order held for a later wave:",
        "  Dairy  it must leave by 11:00",
    ]
    assert plan_notes(report) == ["Not yet released, and so not yet planned: 2 orders."]
    assert [result_rows(report)[-1][name] for name in ("step", "name")] == ["held", "Dairy"]
    assert read_plan(instance, written(report, suffix))[:3] == ({0: [1, 2]}, {}, [])


def test_only_a_plan_on_straight_lines_points_to_roads(make_day, planned):
    by_matrix = make_day()
    straight = replace(by_matrix.locations, metric=Metric.GREAT_CIRCLE, costs=None)
    assert page_of(planned(by_matrix)).notes == []
    (note,) = page_of(planned(replace(by_matrix, locations=straight))).notes
    assert "straight lines" in note
    assert "--roads MAP.osm.pbf" in note


@pytest.mark.parametrize("seed", range(40))
def test_times_add_up_in_every_output_under_any_mix_of_rules(make_day, planned, written, seed):
    rng = random.Random(seed)
    vehicle = Vehicle(
        capacity=(2000,),
        start=rng.choice([0, None]),
        end=rng.choice([0, None]),
        shift_start=rng.uniform(400, 500),
        rest=rng.choice([Break(20), Break(30, 560, 640)]),
        break_after=rng.choice([math.inf, 100]),
        max_driving=rng.choice([math.inf, 35]),
        max_trips=2,
        reload_at=(0,),
        reload_duration=rng.choice([0, 15]),
    )
    instance = make_day(fleet=(vehicle,), pace=rng.uniform(1, 3))
    instance.stops.setup[1:] = rng.choices([0, 4], k=5)
    instance.stops.max_late[:] = math.inf
    calls = rng.sample(range(1, 6), 4)
    if rng.random() < 0.5:
        calls.insert(2, 0)
    report = planned(instance, {0: calls})

    (shift,) = report.shifts
    duration, *parts, _ = shift.times
    assert sum(parts) == pytest.approx(duration)
    assert sum(step.wait or 0 for step in shift.steps) == pytest.approx(shift.times.waiting)
    periods = [period for period, _ in page_of(report).sheets[0].periods]
    ends = [shift.route.departure, *(period.end for period in periods)]
    assert [period.start for period in periods] == pytest.approx(ends[:-1])
    assert ends[-1] == pytest.approx(shift.route.departure + duration)
    assert read_plan(instance, written(report, READ_BACK[seed % 4])).routes == {0: calls}
