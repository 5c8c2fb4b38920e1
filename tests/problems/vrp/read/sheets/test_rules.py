"""Several windows, days, trips, breaks, lateness, profiles and split orders, from their columns."""

from datetime import date
from math import inf
from pathlib import Path

import pytest

import learnopt
from learnopt import Break, InputError
from learnopt.problems.vrp.check.outcome import sound_plan

DAY = 24 * 60


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("window", '"7:00-12:00, 13:30-16:00"'),
        ("window", "13:30-16:00 / 7:00-10:00 / 9:00-12:00"),
        ("window", "7-12 and 1:30pm-4pm"),
        ("window,window_2", "7:00-12:00,13:30-16:00"),
        ("Opening hours,Closed for lunch", "7:00-16:00,12:00-13:30"),
        ("Open 1,Close 1,Open 2,Close 2", "7:00,12:00,13:30,16:00"),
    ],
)
def test_several_windows(day, header, cells):
    instance = day(f"{header}||{cells}", speed=60)
    assert instance.windows_of(1) == ((420, 720), (810, 960))


WEEK = "date_from,date_until,window|,,7:00-18:00|2027-03-02,2027-03-03,9:00-12:00|,2027-03-01,|,,"


def test_a_week_has_a_shift_and_a_window_for_each_day(day):
    instance = day(WEEK, 1, speed=60, shift="6:00-17:00", days="2027-03-01..2027-03-03")
    shifts = [(each.day, each.shift_start, each.shift_end) for each in instance.fleet]
    assert shifts == [(d, d * DAY + 420, d * DAY + 1020) for d in range(3)]
    assert instance.windows_of(1) == tuple((d * DAY + 540, d * DAY + 720) for d in (1, 2))
    assert (instance.windows_of(2), instance.windows_of(3)) == (((0, DAY - 1),), ((-inf, inf),))
    assert instance.first_day == date(2027, 3, 1)


@pytest.mark.parametrize(
    "rota",
    [
        "Driver,Date,shift|A,2027-03-01,8:00-17:00|A,2027-03-02,OFF|A,2027-03-03,8:00-17:00",
        "Driver,Start,End|A,2027-03-01 08:00,2027-03-01 17:00|A,2027-03-03 08:00,2027-03-03 17:00",
    ],
)
def test_each_order_of_a_rota_is_served_on_its_date(day, rota):
    instance = day("date||2027-03-03|2027-03-02|2027-03-01", rota, speed=60)
    result = learnopt.solve(instance, iterations=50)
    assert [(r["labels"], r["departure"] // DAY) for r in result.solution] == [
        (["C"], 0),
        (["A"], 2),
    ]
    assert [each["label"] for each in result.unserved] == ["B"]
    alone = day("date||2027-03-03|2027-03-02|2027-03-01", rota, speed=60, date="2027-03-03")
    assert (alone.labels_of(alone.clients), [v.shift_start for v in alone.fleet]) == (["A"], [480])


def test_the_new_columns_of_the_stops(day):
    header = "release,setup,max_late,late_cost,done"
    instance = day(f"{header}||14:00,5,10,,no|,,,2,|,,,,", speed=60)
    rules = instance.stops
    assert (rules.release.tolist(), rules.setup.tolist()) == ([0, 840, 0, 0], [0, 5, 0, 0])
    assert (rules.max_late.tolist(), rules.late_cost.tolist()) == ([0, 10, inf, 0], [0, 0, 2, 0])
    assert instance.done == {1: False}
    filled = day("max_late||10|", speed=60, max_late="1 h", late_cost=3).stops
    assert (filled.max_late.tolist(), filled.late_cost.tolist()) == ([0, 10, 60], [0, 3, 3])


def test_the_new_columns_of_the_vehicles(day):
    vans = (
        "name,max_trips,reload_minutes,reload_at,break_minutes,break_after,max_driving,"
        "overtime_after,overtime_cost_per_hour,speed_factor|"
        "Van,3,20,Depot; B,45,5,4:30,8,30,|Bike,,,,30,,,,,0.5"
    )
    instance = day("|||", vans, speed=60, max_trips=2, reload_minutes=5)
    van, bike = instance.fleet
    assert (van.max_trips, van.reload_duration, van.reload_at) == (3, 20, (0, 2))
    assert (van.rest, van.break_after, van.max_driving) == (Break(45), 300, 270)
    assert (van.overtime_after, van.overtime_cost) == (480, 0.5)
    assert (bike.max_trips, bike.reload_duration, bike.break_after, bike.speed_factor) == (
        2,
        5,
        360,
        0.5,
    )
    assert instance.clients.tolist() == [1]


@pytest.mark.parametrize(
    ("vans", "rest"),
    [
        ("Lunch|12:00-12:30", Break(30, 720, 720)),
        ("Break start,Break end|12:00,12:30", Break(30, 720, 720)),
        ("Break start,Break (min)|12:00,30", Break(30, 720, 720)),
        ("shift|8:00-12:00 / 12:30-17:00", Break(30, 720, 720)),
        ("break_after,break_until,break_minutes|11:30,13:00,30", Break(30, 690, 780)),
    ],
)
def test_a_break_as_people_write_it(day, vans, rest):
    assert day("||", f"name,{vans}".replace("|", "|V,"), speed=60).fleet[0].rest == rest


def test_homes_become_depots_after_the_stops(export):
    vans = "Engineer,Home Lat,Home Lon|A,52.2,5.2|B,52.3,5.3"
    instance, options = export("Job,lat,lon,Duration|WO1,52.1,5.1,60|WO2,52.0,5.0,30", vans)
    assert (options, instance.clients.tolist()) == ([], [0, 1])
    assert [(each.start, each.end) for each in instance.fleet] == [(2, 2), (3, 3)]
    assert instance.locations.points[3].tolist() == [52.3, 5.3]


def test_each_profile_has_its_matrix(day):
    for name, minutes in (("car", 10), ("bike", 30)):
        Path(f"{name}.csv").write_text(f"min,Depot,A\nDepot,0,{minutes}\nA,{minutes},0\n")
    vans = "name,profile|Van,car|Cargo,Bicycle"
    for matrix in (["car.csv", "bike=bike.csv"], {"bike": "bike.csv", "car": "car.csv"}):
        instance = day("||", vans, matrix=matrix)
        assert [sound_plan(instance, {vehicle: [1]}).objective for vehicle in (0, 1)] == [20, 60]


def test_vehicles_may_have_speeds(day):
    instance = day("||", "name,Speed (km/h),Speed note|Van,60,|Bike,15,")
    assert [instance.legs(0, 1, each)[1] for each in instance.fleet] == [10, 40]


def test_an_order_too_large_for_every_vehicle_goes_in_parts(day):
    vans = "name,count,capacity_kg|Lorry,1,900|Van,2,500"
    instance = day("kg,service||1800,10|400,5", vans, split=True)
    assert instance.labels_of(instance.clients) == [
        "A (part 1 of 3)",
        "B",
        "A (part 2 of 3)",
        "A (part 3 of 3)",
    ]
    assert instance.stops.deliveries[:, 0].tolist() == [0, 900, 400, 500, 400]
    assert instance.locations.source.row(3) == ["A (part 2 of 3)", "10", "0", "500", "10"]
    assert day("kg,split||1800,no|1000,yes", vans).stops.deliveries[:, 0].tolist() == [
        0,
        1800,
        900,
        100,
    ]


@pytest.mark.parametrize(
    ("stops", "options", "message"),
    [
        ("kg||5", {"vehicles": "capacity,reload_at|9,A"}, "line 2: reload_at is 'A'.*no depot"),
        ("||", {"vehicles": "name,reload_at|V,Tip"}, "line 2: reload_at 'Tip' is not the label"),
        (
            "service||300",
            {"vehicles": "break_minutes,break_after|30,4"},
            "line 3: 'A' takes longer",
        ),
        ("||", {"vehicles": "name,max_driving|V,4"}, "line 2: max_driving.*needs a length"),
        ("||", {"vehicles": "name,max_trips|V,101"}, "line 2: max_trips.*from 1 to 100"),
        ("||", {"vehicles": "name,overtime_after|V,8"}, "line 2: overtime needs both"),
        ("||", {"vehicles": "name,profile|V,car|W,bike"}, "line 3: the profile bike has no"),
        ("kg||5", {"vehicles": "name,max_kg|V,9|W,n/a"}, "line 3: max_kg is 'n/a'"),
        ("||", {"reload_minutes": 5}, "no vehicle reloads"),
        ("window|8:00-9:00 10:00-11:00|", {}, "line 2: this is a depot, which has only one"),
        ("window||" + "8:00-9:00 " * 101, {}, "line 3: window.*limit of 100"),
        ("date||2027-02-30", {}, "line 3: date is '2027-02-30'"),
        ("date_from,date_until||2027-03-02,2027-03-01", {}, "line 3: its last date is before"),
        ("||", {"days": "2027-03-05..2027-03-01"}, "earlier date first"),
        ("kg||5000", {"capacity": 1, "split": True}, "line 3: .*limit of 100 parts"),
    ],
)
def test_bad_input_names_its_line(day, stops, options, message):
    with pytest.raises(InputError, match=message):
        day(stops, speed=60, **options)
