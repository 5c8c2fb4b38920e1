"""Plans with reloads, dates and departures of their own, in every format."""

import datetime as dt
import json
from dataclasses import replace

import numpy as np
import pytest

import learnopt
from learnopt.core.result import Answer
from learnopt.problems.vrp.check.score import check_plan
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.stops import Stops
from learnopt.problems.vrp.read.formats.plan import read_plan
from learnopt.problems.vrp.result import verify
from learnopt.problems.vrp.write.formats import write_plan
from learnopt.problems.vrp.write.report import Report
from learnopt.routing.locations import Locations
from learnopt.routing.metrics import Metric

every_format = pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".geojson", ".gpx", ".json"])
MONDAY = dt.date(2027, 3, 1)
ANNA = Vehicle("Anna", shift_start=480, shift_end=1020)


def day(*fleet, closes=np.inf, **fields):
    """Places along a road, 11.1 km and 22.2 minutes apart. The last is a tip."""
    points = np.column_stack([50 + np.arange(5) / 10, np.full(5, 8.0)])
    locations = Locations(Metric.GREAT_CIRCLE, points, labels=["Depot", *"ABC", "Tip"], unit="km")
    stops = Stops.without_rules(5)
    stops.service[1:4], stops.windows[1, 1] = 10, closes
    return VRP(locations, stops, fleet, **{"pace": 2, "clock": True, "other_depots": (4,)} | fields)


def week(first_day=MONDAY, days=(0, 1)):
    shifts = (
        replace(ANNA, day=n, shift_start=480 + 1440 * n, shift_end=1020 + 1440 * n) for n in days
    )
    return day(*shifts, first_day=first_day)


@pytest.fixture
def written(tmp_path):
    def write(instance, routes, suffix, leaves=()):
        path = tmp_path / f"plan{suffix}"
        plan = check_plan(instance, routes, {at: (time, time) for at, time in dict(leaves).items()})
        if suffix != ".json":
            write_plan(Report(instance, plan, {}), path)
            return path
        solution = verify(instance, Answer(routes)).solution
        for route, own in zip(solution, plan.routes, strict=True):
            route["departure"] = own.departure
        path.write_text(json.dumps({"solution": solution}))
        return path

    return write


@every_format
def test_reloads_stay_even_at_the_ends_of_a_route(written, suffix):
    instance = day(replace(ANNA, max_trips=2, reload_at=(0, 4)), replace(ANNA, name="Ben"))
    routes = {0: [4, 1, 0, 2, 4], 1: [3]}
    assert read_plan(instance, written(instance, routes, suffix)).routes == routes


@every_format
@pytest.mark.parametrize("fields", [{}, {"first_day": MONDAY}, {"clock": False}])
@pytest.mark.parametrize("start", [0, None])
def test_check_keeps_a_plans_own_departure(written, suffix, fields, start):
    vehicle, routes = replace(ANNA, start=start), {0: [1, 2, 3]}
    path = written(day(vehicle, **fields), routes, suffix, {0: 600})
    assert learnopt.check(day(vehicle, closes=630, **fields), path).violations == []
    [late] = learnopt.check(day(vehicle, closes=590, **fields), path).violations
    assert "serves 'A' at" in late


@every_format
def test_a_departure_that_was_rounded_up_makes_no_stop_late(written, suffix):
    instance = day(ANNA, closes=600)
    path = written(instance, {0: [1, 2, 3]}, suffix, {0: 577.76})
    assert learnopt.check(instance, path).violations == []


@every_format
@pytest.mark.parametrize(
    ("today", "routes", "leaves"),
    [
        (week(), {0: [1], 1: [3, 2]}, {0: 500, 1: 2040}),
        (week(dt.date(2027, 3, 2), [0]), {0: [3, 2]}, {0: 600}),
        (week(dt.date(2027, 3, 8)), {0: [1], 1: [3, 2]}, {0: 500, 1: 2040}),
    ],
    ids=["the same week", "its second day", "the next week"],
)
def test_a_weeks_shifts_are_found_by_their_dates(written, suffix, today, routes, leaves):
    plan = read_plan(today, written(week(), {0: [1], 1: [3, 2]}, suffix, {0: 500, 1: 2040}))
    assert plan.routes == routes
    assert {at: round(np.mean(times)) for at, times in plan.departures.items()} == leaves


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".geojson", ".json"])
def test_one_days_plan_is_found_in_its_week(written, suffix):
    path = written(week(dt.date(2027, 3, 2), [0]), {0: [3, 2]}, suffix)
    assert read_plan(week(), path).routes == {1: [3, 2]}


@pytest.mark.parametrize("dates", [("2027-03-01", "2027-03-02"), ("1/3/27", "3/2/2027")])
def test_a_typed_plan_may_have_a_column_of_dates(tmp_path, dates):
    path = tmp_path / "typed.csv"
    path.write_text("driver,date,stop\nAnna,{1},A\nAnna,{0},B\nAnna,{1},C".format(*dates))
    assert read_plan(week(), path).routes == {0: [2], 1: [1, 3]}


@every_format
def test_the_route_of_a_vehicle_that_is_gone_is_kept_with_its_times(written, suffix):
    path = written(day(replace(ANNA, max_trips=2)), {0: [1, 0, 2]}, suffix)
    plan = read_plan(day(replace(ANNA, name="Ben")), path)
    assert (plan.routes, plan.gone) == ({}, {"Anna": [0, 1, 0, 2]})
    assert plan.stranded == {1: "Anna", 2: "Anna"}
    assert plan.starts == pytest.approx({1: 502.2, 2: 579}, abs=0.6)
