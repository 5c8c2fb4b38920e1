import pytest

import learnopt
from learnopt import InputError
from learnopt.problems.vrp.output import summary
from learnopt.problems.vrp.write.overview import overview

RULES = "name,break_minutes,overtime_cost_per_hour,overtime_after,shift"


def with_limit(day, column, cell, shift):
    header, row = f"{RULES},{column}", f"A,30,9,8,{shift},{cell}"
    if column == "overtime_after":
        header, row = RULES, f"A,30,9,{cell},{shift}"
    if not shift:
        header, row = header.replace(",shift", ""), row.replace(",,", ",").rstrip(",")
    return day("||", f"{header}|{row}", speed=60).fleet[0]


@pytest.mark.parametrize(
    ("column", "cell", "shift", "way_out"),
    [
        ("break_after", "270", "7:00-21:00", "write 270 min"),
        ("max_driving", "120", "", "write 120 min"),
        ("max_hours", "480", "7:00-21:00", "write 480 min"),
        ("max_hours", "480", "", "write 480 min"),
        ("overtime_after", "450", "7:00-21:00", "write 450 min"),
        ("overtime_after", "17:00", "7:00-21:00", "time of day"),
        ("max_driving", "12:00", "8:00-17:00", "time of day"),
        ("max_hours", "17:00", "8:00-18:00", "time of day"),
    ],
)
def test_hours_that_cannot_be_meant_are_refused(day, column, cell, shift, way_out):
    with pytest.raises(InputError, match=f"line 2: {column} is {cell}.*{way_out}"):
        with_limit(day, column, cell, shift)


@pytest.mark.parametrize(
    ("column", "cell", "shift", "hours"),
    [
        ("max_hours", "480 min", "7:00-21:00", 8),
        ("max_hours", "24", "7:00-21:00", 24),
        ("max_hours", "999", "7:00-21:00", 999),
        ("max_hours", "100000", "7:00-21:00", 100_000),
        ("max_hours", "10:00", "8:00-17:00", 10),
        ("max_hours", "60", "2027-03-01 08:00 - 2027-03-04 17:00", 60),
        ("max_hours", "60", "", 60),
        ("max_duration (min)", "2000", "7:00-21:00", 2000 / 60),
    ],
)
def test_hours_that_can_be_meant_stay(day, column, cell, shift, hours):
    assert with_limit(day, column, cell, shift).max_duration == pytest.approx(60 * hours)


@pytest.mark.parametrize("column", ["reload_at", "start", "end"])
def test_a_depots_name_may_differ_only_in_case_and_spacing(export, column):
    stops = "name,x,y,kg|Depot,0,0,|Old Tip,1,0,|Bin,2,0,5"
    assert export(stops, f"name,capacity_kg,{column}|Lorry,9,old  TIP")[0].is_depot[1]
    with pytest.raises(InputError, match=f"line 2: {column}.*old tip yard"):
        export(stops, f"name,capacity_kg,{column}|Lorry,9,old tip yard")


def test_unnamed_vehicles_keep_their_names_on_each_day(day):
    stops = "date,vehicle|,|2027-03-01,2|2027-03-02,1|2027-03-03,2"
    instance = day(stops, 2, speed=60, shift="8:00-17:00", days="2027-03-01..2027-03-03")
    result = learnopt.solve(instance, iterations=50)
    assert [route["name"] for route in result.solution] == ["Vehicle 2", "Vehicle 1", "Vehicle 2"]
    assert "2 vehicles in 3 shifts" in summary(instance, result)[0]
    assert overview(instance, result)["vehicles"] == "2"


ROTA = "name,date,shift|Eva,2027-03-01,8:00-17:00|Eva,2027-03-02,off"


def test_a_day_off_has_its_date(day):
    assert "off duty, with no shift: Eva on 2027-03-02" in day("||", ROTA, speed=60).notes


def test_a_date_with_no_shift_asks_for_one(day):
    with pytest.raises(InputError, match=r"kept by --date\. Give one a shift on that date\.$"):
        day("||", ROTA, speed=60, date="2027-03-09")
