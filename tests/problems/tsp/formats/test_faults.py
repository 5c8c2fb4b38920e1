"""Files that could easily give a wrong tour or a refusal, and others of the same kinds."""

import datetime as dt
from itertools import permutations
from pathlib import Path

import openpyxl
import pytest

import learnopt
from learnopt import InputError
from learnopt.io.tables.writer import write_table

FAULTS = Path(__file__).parent / "faults"
PLACES = [[52.09, 5.12], [52.11, 5.06]]


def shortest(instance):
    return min(instance.evaluate([0, *rest]) for rest in permutations(range(1, instance.size)))


@pytest.mark.parametrize(
    ("name", "options", "length", "unit"),
    [
        ("graphhopper.json", {"cost": "duration"}, 3748, "s"),
        ("ors-km.json", {}, 41.24, "km"),
        ("de-matrix.csv", {}, 3350, None),
        ("zero-triangle.csv", {}, 18, None),
        ("z.csv", {}, 202.84, None),
        ("clock-matrix.csv", {}, 135, "min"),
    ],
)
def test_the_right_length(name, options, length, unit):
    instance = learnopt.read(FAULTS / name, **options)
    assert (shortest(instance), instance.unit) == (pytest.approx(length, abs=0.005), unit)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("graphhopper.json", {}, "--cost duration or --cost distance"),
        ("uncomputed-formulas.xlsx", {}, r"row \d: .* a formula with no saved result"),
        ("headerless-degrees.csv", {}, "--format latlon .* --format points"),
        ("geo-not-degrees.tsp", {}, "line 6: latitude 5100 is outside"),
        ("failed-geocode.csv", {}, "line 8: this stop is at exactly 0, 0"),
        ("hidden-row.xlsx", {}, r"row \d: .*--hidden-rows skip .*--hidden-rows keep"),
        ("windows-ignored.csv", {}, "'window_start' .* fleets need --vehicles"),
        ("windows-ignored.csv", {"capacity": 60}, "'window_start' .* fleets need --vehicles"),
        ("failed-geocode.csv", {"capacity": 60}, "--vehicles.* --format items"),
        ("xy-as-knapsack.txt", {}, "--format knapsack, or --format points"),
    ],
)
def test_a_file_that_must_be_refused(name, options, message):
    with pytest.raises(InputError, match=message):
        learnopt.read(FAULTS / name, **options)


def test_each_way_out():
    assert learnopt.read(FAULTS / "headerless-degrees.csv", format="latlon").unit == "km"
    assert learnopt.read(FAULTS / "headerless-degrees.csv", format="points").unit is None
    assert learnopt.read(FAULTS / "xy-as-knapsack.txt", format="points").size == 5
    assert learnopt.read(FAULTS / "xy-as-knapsack.txt", format="knapsack").problem == "knapsack"
    kept, left = (
        learnopt.read(FAULTS / "hidden-row.xlsx", hidden_rows=h) for h in ("keep", "skip")
    )
    assert kept.size == left.size + 1


def test_a_sheet_that_was_sorted_after_its_reply_was_fetched():
    instance = learnopt.read(FAULTS / "resorted-stops.csv", matrix=FAULTS / "osrm-reply.json")
    route = ["Depot", "Library", "Bakery", "Garage", "School", "Clinic"]
    assert instance.evaluate(list(map(instance.labels.index, route))) == shortest(instance) == 3748


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("driver-column.csv", ["Depot", "Bakery"]),
        ("one-cell.csv", ["Depot", "Bakery"]),
        ("cp1252.csv", ["Zürich", "Genève"]),
        ("utf16.txt", ["Zürich", "Genève"]),
    ],
)
def test_the_right_labels(name, labels):
    instance = learnopt.read(FAULTS / name)
    assert (instance.labels[:2], instance.unit) == (labels, "km")


@pytest.mark.parametrize(
    ("name", "weights"),
    [("de-thousands.csv", [1200, 900, 1500, 800]), ("pounds.csv", [120_000, 85_500, 40_000])],
)
def test_marks_between_thousands(name, weights):
    assert learnopt.read(FAULTS / name, capacity=2000).weights.tolist() == weights


@pytest.mark.parametrize(
    "text",
    [
        'A,"52.09, 5.12"\nB,"52.11, 5.06"',
        "name;gps\nA;52.09, 5.12\nB;52.11, 5.06",
        "name\tgps\nA\t52,09; 5,12\nB\t52,11; 5,06",
        'name,"lon, lat"\nA,"[5.12, 52.09]"\nB,"[5.06, 52.11]"',
        'name,lat/long\nA,"(52.09,5.12)"\nB,"(52.11,5.06)"',
        "WKT,name\nPOINT (5.12 52.09),A\nPOINT (5.06 52.11),B",
        'name,lat,lon\nA,"52,090","5,120"\nB,"52,110","5,060"',
        "name;lat;lon\nA;52.090;5.120\nB;52.110;5.060",
        "driver name,customer name,lat,lon\nAl,A,52.09,5.12\nBo,B,52.11,5.06",
        "region,shop,lat,lon,altitude,due\nWest,A,52.09,5.12,3,2027-03-01\nWest,B,52.11,5.06,4,",
        "name,lat,lon,window_start,service\nA,52.09,5.12,,0:10\nB,52.11,5.06,,0:05",
    ],
)
def test_places_as_people_write_them(read, text):
    instance = read(text)
    assert (instance.latlon.tolist(), instance.labels) == (PLACES, ["A", "B"])


ADJACENCY = "0,5,0,0,7\n5,0,3,0,0\n0,3,0,4,0\n0,0,4,0,6\n7,0,0,6,0"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y,Ready Time,Due Date\n1,2,0,90\n3,4,5,60", "'Ready Time' .* --vehicles"),
        ("x,y,opens\n1,2,\n3,4,9:30 AM", "'opens' .* --vehicles"),
        ("x,y,when\n1,2,9:00-12:00\n3,4,", "'when' .* --vehicles"),
        ("name,x,y,picked_up_at\nA,1,2,\nB,3,4,A", "'picked_up_at' .* --vehicles"),
        ("x,y,elevation\n1,2,3\n4,5,6", "could be a third coordinate"),
        ("lat,lon,drop_lat,drop_lon\n1,2,3,4", "several sets of coordinates"),
        ('a,b\n"1.5, 2.5","3.5, 4.5"', "several sets of coordinates"),
        ('name,coordinates\nA,"[5.12, 52.09]"', "in either order"),
        ("52.09,5.12\n52.11,5.06\n52.5,5.5", "could be degrees"),
        ("x,y\n155000,463000\n0,0\n156000,464000\n157000,462000", "line 3: .* exactly 0, 0"),
        (",A,B\nA,0,0:25\nB,25,0", "line 3: '25' is a plain number"),
        (";A;B\nA;0;1.200\nB;1.500;0", "line 2: 1.200 could be"),
        ("\tA\tB\tC\nA\t0\t950\t1.200\nB\t950\t0\t700\nC\t1.200\t700\t0", "line 2: 1.200 could"),
        (ADJACENCY, "zeros could be legs that are free"),
    ],
)
def test_what_is_never_settled_in_silence(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_third_coordinate_can_be_chosen_or_left_out(read):
    text = "name,x,y,elevation\nA,1,2,3\nB,4,5,6"
    assert read(text, columns="x,y").points.shape == (2, 2)
    for columns in ("x,y,elevation", "name,x,y,elevation"):
        assert read(text, columns=columns).points.tolist() == [[1, 2, 3], [4, 5, 6]]


def test_zeros_that_are_true(read):
    assert read(ADJACENCY, format="matrix").costs[0, 2] == 0
    together = "0,0,0,4,4\n0,0,0,4,4\n0,0,0,4,4\n4,4,4,0,0\n4,4,4,0,0"
    assert read(together).costs[0].tolist() == [0, 0, 0, 4, 4]
    assert read("name,x,y\nDepot,0,0\nA,100,101\nB,101,100\nC,100,100").size == 4


def test_bad_rows_are_listed_together_up_to_ten(read):
    with pytest.raises(InputError, match=r"line 2: x is '\?'.*\n.*line 4: y is empty[^\n]*$"):
        read("x,y\n?,1\n2,2\n3,")
    with pytest.raises(InputError) as error:
        read("lat,lon\n" + "".join(f"{100 + row},1\n" for row in range(50)))
    assert str(error.value).split("\n")[10:] == ["There are more."]


def test_a_fault_that_many_rows_have_is_given_once(read):
    with pytest.raises(InputError, match=r"^[^\n]*line 2: latitude.* 49 more: 3, 4, [^\n]*$"):
        read("lat,lon\n" + "100,1\n" * 50)


def test_a_workbooks_types_come_back_in_its_output(tmp_path):
    own = [
        1,
        2,
        dt.datetime(2027, 3, 1),
        dt.time(9, 30),
        dt.timedelta(hours=26),
        True,
        "12",
        "True",
    ]
    book = openpyxl.Workbook()
    book.active.append(["x", "y", *"abcdef"])
    book.active.append(own)
    book.active["C2"].number_format = "dd/mm/yyyy"
    book.save(tmp_path / "in.xlsx")
    table = learnopt.read(tmp_path / "in.xlsx").source
    write_table(tmp_path / "out.xlsx", table.header, table.columns_at([0]), table)
    written = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [(cell.value, type(cell.value)) for cell in written] == [(v, type(v)) for v in own]
    assert written[2].number_format == "dd/mm/yyyy"


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".geojson"])
@pytest.mark.parametrize("name", ["driver-column.csv", "one-cell.csv"])
def test_an_output_reads_back_as_the_same_stops(tmp_path, name, suffix):
    result = learnopt.solve(FAULTS / name, method="nearest")
    result.save(tmp_path / f"route{suffix}")
    again = learnopt.read(tmp_path / f"route{suffix}")
    assert again.labels == result.labels
    assert again.evaluate(list(range(again.size))) == pytest.approx(result.objective)


def test_the_units_of_coordinates_count(read):
    rows = "A,5.12,52.09\nB,5.06,52.11\n"
    assert read(f"name,x,y\n,deg,deg\n{rows}").evaluate([0, 1]) == pytest.approx(9.32, abs=0.01)
    with pytest.raises(InputError, match="differ in unit"):
        read(f"name,x (km),y (m)\n{rows}")
