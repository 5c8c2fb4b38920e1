import json
from dataclasses import replace
from math import inf
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import learnopt
from learnopt import Break, InputError, Vehicle
from learnopt.problems.vrp.check.outcome import sound_plan

EXAMPLE = Path(__file__).parents[5] / "examples" / "deliveries.xlsx"


def test_every_column_of_the_vehicles(day):
    vans = (
        "name,count,start,end,capacity_kg,shift_start,shift_end,max_hours,max_km,max_stops,skills,"
        "break_minutes,break_from,break_until,fixed_cost,cost_per_km,cost_per_hour,phone|"
        "Van,2,Depot,b,900.5,8:00,17:00,7.5,120,9,Fridge; tail lift,30,12:00,13:00,50,0.4,30,123|"
        "Bike,,,anywhere,,,,,,,,,,,5,,,|Off duty,0,C,,,,,,,,,,,,1,,,"
    )
    instance = day("kg||2.5||", vans, speed=30, capacity="kg=80", shift="9:00-12:00")
    skills, rest = frozenset({"fridge", "tail lift"}), Break(30, 720, 780)
    van = Vehicle("Van", 2, 0, 2, (900.5,), 480, 1020, 450, 120, 9, skills, rest, 50, 0.4, 0, 0.5)
    assert instance.fleet == (
        replace(van, break_after=360),
        Vehicle("Bike", 1, 0, None, (80,), 540, 720, fixed_cost=5, distance_cost=0),
    )
    assert (instance.clients.tolist(), instance.pace, instance.unit) == ([1], 2, None)
    assert instance.notes[1].endswith("only carried along: phone")


def test_every_column_of_the_stops(day):
    stops = (
        "demand,pickup,kg,pickup_kg,picked_up_at,skills,vehicle,priority,prize,price||"
        "1,2,3,4,,Fridge,Van 2,5,,9|6,,7 kg,,A,,Van,,8.5,9|,,,,E,,,,,9||"
    )
    instance = day(stops, "name,count,start,capacity,max_kg|Van,2,Depot,10,20|Car,1,E,5,")
    rules = instance.stops
    assert instance.load_names == ("demand", "kg")
    assert [vehicle.capacity for vehicle in instance.fleet] == [(10, 20), (5, inf)]
    assert rules.deliveries[1:3].tolist() == [[1, 3], [6, 7]]
    assert rules.pickups[1].tolist() == [2, 4]
    assert rules.picked_up_at.tolist() == [-1, -1, 1, -1, -1, -1]
    assert (rules.priorities[1], rules.prizes[1:3].tolist()) == (5, [inf, 8.5])
    assert (instance.skills, instance.only_vehicles) == (
        {1: {"fridge"}},
        {1: {1}, 2: {0, 1}, 3: {2}},
    )


@pytest.mark.parametrize(
    ("header", "options"),
    [
        ("weight", {"capacity": 9}),
        ("Weight (kg)", {"capacity": {"kg": 9}}),
        ("weight_kg", {"vehicles": "Capacity (kg)|9"}),
        ("demand", {"vehicles": "name,Capacity (kg)|Van,9"}),
        ("pallets", {"vehicles": "name,pallets capacity|Van,9"}),
    ],
)
def test_a_capacity_finds_its_load(day, header, options):
    instance = day(f"{header}||4", **options)
    assert (instance.stops.deliveries.tolist(), instance.fleet[0].capacity) == ([[0], [4]], (9,))


def test_the_summary_says_how_each_column_was_used(day):
    notes = day("ready,weight,phone||9:00,4,555", speed=50, capacity=9).notes
    assert notes[0] == (
        "columns of stops: name, x, y, ready as window_start, weight as demand_weight; "
        "only carried along: phone"
    )


@pytest.mark.parametrize(
    ("stops", "options", "message"),
    [
        ("||", {"vehicles": "name,max_stpos|Van,3"}, "max_stpos=max_stops"),
        ("windw_start||9:00", {}, "windw_start=window_start"),
        ("skils||fridge", {}, "skils=skills"),
        ("kg,pickup_m3||1,1", {"capacity": "kg=3"}, "'pickup_m3'.*no capacity limits it"),
        ("weight||1", {"capacity": "wieght=3"}, "no such column.*--capacity weight=C"),
        ("weight,volume||1,1", {"capacity": 3}, "could limit 'weight' or 'volume'"),
        ("kg|5|1", {"capacity": 9}, "line 2: this is a depot, as it is the first row"),
        ("kg||1", {"capacity": "kg=lots"}, "--capacity: kg is 'lots'"),
        ("||", {"vehicles": "name,start|Van,Depto"}, "line 2: start 'Depto' is not.*'Depot'"),
        ("||", {"start": "Yard"}, "--start.* 'Yard' is not the label of any stop"),
        ("picked_up_at||B|A", {}, "loop: 'A' at 'B' at 'A'"),
        ("vehicle||Lorry", {}, "vehicle is 'Lorry'. The vehicles are 'Vehicle 1'"),
        ("||", {"vehicles": 0}, "--vehicles must be a whole number"),
        ("||", {"vehicles": "name,count|Van,0"}, "it has 0 vehicles"),
        ("||", {"vehicles": "name,cost_per_km|Van,1|Car,"}, "line 3: this vehicle has no costs"),
        ("||", {"vehicles": "name,start|Van,A", "start": "A"}, "--start does not apply"),
        ("||", {"open": True, "end": "A"}, "exclude each other"),
        ("||", {"unit": "min"}, "--unit min does not apply"),
    ],
)
def test_what_is_not_understood_is_refused(day, stops, options, message):
    with pytest.raises(InputError, match=message):
        day(stops, **options)


def test_a_column_of_notes_is_never_a_rule(day):
    assert not day("note window||9:00-10:00").has_times


def test_all_bad_rows_of_both_sheets_are_listed_at_once(tmp_path):
    book = openpyxl.load_workbook(EXAMPLE)
    for row in range(3, 18):
        book["stops"][f"F{row}"] = -row
    book["stops"]["B20"], book["stops"]["D21"], book["vehicles"]["C3"] = None, "soon", "nan"
    book.save(tmp_path / "day.xlsx")
    with pytest.raises(InputError) as error:
        learnopt.read(tmp_path / "day.xlsx", speed=30)
    places = {line.split("day.xlsx, ")[1].split(":")[0] for line in str(error.value).split("\n")}
    rows = (*range(3, 18), 20, 21)
    assert places == {"sheet 'vehicles', row 3", *(f"sheet 'stops', row {row}" for row in rows)}


def test_a_workbook_and_its_frames_are_the_same_day():
    pandas = pytest.importorskip("pandas")
    sheets = pandas.read_excel(EXAMPLE, sheet_name=None)
    read = learnopt.read(EXAMPLE, speed=30)
    built = learnopt.VRP.from_tables(sheets["stops"], sheets["vehicles"], speed=30)
    assert read.fleet == built.fleet
    assert read.fleet[0].rest == Break(30, 690, 780)
    assert all(map(np.array_equal, read.stops, built.stops))


@pytest.fixture
def reply(tmp_path):
    seconds, metres = [[0, 600], [900, 0]], [[0, 5000], [7000, 0]]
    path = tmp_path / "osrm.json"
    path.write_text(json.dumps({"code": "Ok", "durations": seconds, "distances": metres}))
    return path


@pytest.mark.parametrize(
    ("options", "objective"),
    [
        ({}, 12),
        ({"cost": "duration"}, 25),
        ({"open": True}, 5),
        ({"vehicles": [{"cost_per_km": 2, "cost_per_hour": 60}]}, 24 + 35),
    ],
)
def test_road_times_are_in_minutes_and_kilometres(day, reply, options, objective):
    assert sound_plan(day("service||10", matrix=reply, **options), {0: [1]}).objective == objective


def test_a_master_matrix_needs_its_unit_for_clock_times(day):
    Path("all.csv").write_text(",A,Z,Depot\nA,0,60,120\nZ,60,0,60\nDepot,180,60,0\n")
    with pytest.raises(InputError, match="needs the unit of the matrix"):
        day("due||9:00", matrix="all.csv")
    instance = day("due||9:00", matrix="all.csv", unit="s")
    assert (sound_plan(instance, {0: [1]}).objective, instance.unit, instance.has_distances) == (
        5,
        "min",
        False,
    )
    assert sound_plan(day("due||200", matrix="all.csv"), {0: [1]}).objective == 300


def test_plain_times_beside_a_matrix_in_seconds_are_refused(day, reply):
    with pytest.raises(InputError, match="could be in min or, as the matrix is, in s"):
        day("due||3600", matrix=reply)


def test_a_few_legs_become_a_whole_matrix(day):
    legs = [
        f"{a},{b},1" for a, b in zip(["Depot", *"ABCDEFGH"], [*"ABCDEFGH", "Depot"], strict=True)
    ]
    Path("legs.csv").write_text("\n".join(["from,to,km", *legs]))
    instance = day("|" * 9, matrix="legs.csv", format="legs")
    assert isinstance(instance.locations.costs, np.ndarray)
    assert sound_plan(instance, {0: list(range(1, 9))}).objective == 9


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".geojson"])
def test_an_output_can_be_solved_again(tmp_path, suffix):
    def rules(instance):
        rows = np.column_stack(instance.stops).tolist()
        return dict(zip(instance.locations.labels, rows, strict=True))

    first, path = learnopt.read(EXAMPLE, speed=30), tmp_path / f"plan{suffix}"
    result = learnopt.solve(first, iterations=300, output=path)
    assert any(route["break_start"] for route in result.solution)
    again = learnopt.read(path, vehicles=EXAMPLE, speed=30)
    assert (again.size, rules(again), again.only_vehicles) == (first.size, rules(first), {})
    assert {*again.locations.source.header} == {*first.locations.source.header}


def test_collect_from_is_where_an_order_is_picked_up(day):
    assert day("Collect from||B|").stops.picked_up_at.tolist() == [-1, 2, -1]


def test_small_numbers_are_not_taken_for_the_labels_of_other_stops(tmp_path):
    path, rows = tmp_path / "stops.csv", "\n1,0,0,\n2,1,0,3\n3,2,0,2\n"
    path.write_text(f"id,x,y,stairs{rows}")
    with pytest.raises(InputError, match="stairs=note"):
        learnopt.read(path, vehicles=1)
    path.write_text(f"id,x,y,comes from{rows}")
    with pytest.raises(InputError, match="comes from=picked_up_at"):
        learnopt.read(path, vehicles=1)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.active.title = "Orders"
    for row in [("name", "x", "y"), ("Depot", 0, 0), ("A", 3, 4), ("B", 6, 8)]:
        book.active.append(row)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path / "day.xlsx")
    return path / "day.xlsx"


VANS = [("name", "max_stops"), ("Blue", 5)]


@pytest.mark.parametrize("name", ["Vans", "TRUCKS", "Fleet", "Drivers", "Vehicle list", "Flota"])
def test_the_usual_names_of_the_vehicles_sheet(tmp_path, name):
    path = workbook(tmp_path, **{name: VANS})
    assert learnopt.read(path).vehicle_name(0) == "Blue"
    assert learnopt.read(path, sheet="Orders", speed=30).vehicle_name(0) == "Blue"
    assert learnopt.read(path, sheet="Orders").problem == "tsp"


def test_a_sheet_of_drivers_with_no_numbers_leaves_a_tour_a_tour(tmp_path):
    path = workbook(tmp_path, Drivers=[("name",), ("Blue",)])
    assert (learnopt.read(path).problem, learnopt.read(path, speed=30).problem) == ("tsp", "vrp")


def test_the_only_other_sheet_holds_the_vehicles_whatever_its_name(tmp_path):
    assert learnopt.read(workbook(tmp_path, Sheet2=VANS), speed=30).vehicle_name(0) == "Blue"


def test_two_sheets_that_could_hold_the_vehicles_need_a_choice(tmp_path):
    path = workbook(tmp_path, Drivers=[("name", "age"), ("Ann", 40)], Vans=VANS)
    with pytest.raises(InputError, match=r"'Drivers', 'Vans'\? Choose with --vehicles"):
        learnopt.read(path)
    assert learnopt.read(path, vehicles="Vans").vehicle_name(0) == "Blue"


def test_a_reply_with_only_durations_says_how_to_get_distances(day):
    Path("osrm.json").write_text(json.dumps({"code": "Ok", "durations": [[0, 6], [9, 0]]}))
    with pytest.raises(InputError, match="annotations=duration,distance"):
        day("service||10", "cost_per_km|2", matrix="osrm.json")
