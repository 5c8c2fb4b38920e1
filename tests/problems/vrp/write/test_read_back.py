import json
from dataclasses import replace

import openpyxl
import pytest

from learnopt.core.errors import InputError
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.read.formats.plan import read_plan
from learnopt.problems.vrp.write.formats import PLAN_SUFFIXES, write_plan

ROUTES = {0: [1, 2], 1: [4, 3]}
every_format = pytest.mark.parametrize("suffix", [each for each in PLAN_SUFFIXES if each != ".sol"])


@pytest.fixture
def written(planned, tmp_path):
    def write(instance, suffix, routes=ROUTES):
        write_plan(planned(instance, routes), path := tmp_path / f"plan{suffix}")
        return path

    return write


@pytest.fixture
def typed(tmp_path):
    def write(text, suffix=".csv"):
        (path := tmp_path / f"typed{suffix}").write_text(text, "utf-8")
        return path

    return write


@every_format
@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (["Depot", "Bakery", "Café", "Dairy", "Florist", "Grocer"], ["Anna", "Ben"]),
        (["Depot", "=A1", "-b", "007", "7", 'a\x07,\n"b'], ["Unserved", "=a/b" * 12]),
        (["Shop"] * 6, ["Van", "Van"]),
        (["0", "2", "1", "", "stop", "break"], ["2", "1"]),
    ],
)
def test_every_format_reads_back(make_day, written, suffix, labels, names):
    instance, routes = make_day(labels, names, rest=(15, 535, 545)), {0: [2, 1], 1: [5, 3]}
    assert read_plan(instance, written(instance, suffix, routes))[:5] == (routes, {}, [], [], {})


@every_format
def test_a_plan_with_no_routes_reads_back(make_day, written, suffix):
    assert read_plan(make_day(), written(make_day(), suffix, {}))[:5] == ({}, {}, [], [], {})


@every_format
def test_yesterdays_plan_is_matched_by_name(make_day, written, suffix):
    path = written(make_day(), suffix, {0: [1, 2], 1: [4, 3], 2: [5]})
    labels = ["Yard", "dairy", "New", "Bakery", "Florist", "Grocer"]
    today = make_day(labels, ["Ben", "Anna"], [0, 3, 7, 1, 4, 5])
    assert read_plan(today, path)[:3] == ({0: [4, 1], 1: [3]}, {"Café": "Anna"}, ["Cleo"])


@every_format
@pytest.mark.parametrize("has_labels", [True, False])
def test_stops_that_labels_do_not_tell_apart_are_followed(make_day, written, suffix, has_labels):
    def day(places):
        instance = make_day(["Depot", *["Shop"] * 5], places=places)
        bare = replace(instance.locations, labels=None, source=None)
        return instance if has_labels else replace(instance, locations=bare)

    path = written(day([0, 1, 2, 3, 4, 5]), suffix)
    assert read_plan(day([0, 5, 4, 3, 2, 1]), path).routes == {0: [5, 4], 1: [2, 3]}


def test_a_workbook_edited_by_hand(make_day, written):
    instance = make_day()
    book = openpyxl.load_workbook(path := written(instance, ".xlsx"))
    anna, ben = book["Anna"], book["Ben"]
    ben.append([cell.value for cell in anna[5]])
    anna.delete_rows(5)
    anna.append([None, "grocer "])
    anna.append([None, "Nobody"])
    book.copy_worksheet(ben).title = "Cleo"
    book["Cleo"].delete_rows(6, 3)
    ben.delete_rows(5)
    book.save(path)
    plan = read_plan(instance, path)
    assert plan[:3] == ({0: [2, 5], 1: [3, 1], 2: [4]}, {"Nobody": "Anna"}, [])
    assert plan.notes == [
        "The stops of 'Ben' were taken in the order of their rows, not their numbers."
    ]


def test_a_csv_file_edited_by_hand(make_day, written, typed):
    instance = make_day()
    header, *rows = written(instance, ".csv").read_text("utf-8-sig").splitlines()
    rows[1:3] = rows[2], ",,,Florist", rows[1]
    rows[6] = rows[6].removeprefix("Ben")
    rows[-1] = "Cleo" + rows[-1]
    plan = read_plan(instance, typed("\n".join([header, *rows])))
    assert plan.routes == {0: [2, 4, 1], 1: [3], 2: [5]}


@pytest.mark.parametrize(
    "text",
    [
        "vehicle,stop\nAnna,Bakery\nBen,Florist\nAnna,Café\nBen,Dairy\n,Grocer\nTotal,",
        "Today\n\nCustomer;Driver\nBakery;anna\ncafé;Anna\nFlorist;BEN\nDairy;Ben",
        "Anna,Bakery\nAnna,Café\nBen,Florist\nBen,Dairy",
        "Fahrer,Kunde\nAnna,Bakery\nAnna,Café\nBen,Florist\nBen,Dairy",
        "van,stop\nAnna,Depot\n,Bakery\n,Café\n,Depot\nBen,Florist\n,Dairy",
        "name,van,seq\nDairy,Ben,20\nCafé,Anna,2\nBakery,Anna,1\nFlorist,Ben,3",
        "van,stop,name\nBen,2,Dairy\nBen,1,Florist\nAnna,1,Bakery\nAnna,2,Café",
        "van,order,name\nAnna,904,Bakery\nAnna,311,Café\nBen,72,Florist\nBen,18,Dairy",
        "van,name\nAnna,Bakery\nAnna,Café\nvan,name\nBen,Florist\nBen,Dairy",
    ],
)
def test_a_table_as_a_dispatcher_types_it(make_day, typed, text):
    assert read_plan(make_day(), typed(text))[:3] == (ROUTES, {}, [])


@pytest.mark.parametrize("sheets", [["Anna", "Ben"], ["Plan"]])
def test_a_workbook_as_a_dispatcher_types_it(make_day, tmp_path, sheets):
    book = openpyxl.Workbook()
    rows = {
        "Anna": [["Customer"], ["Bakery"], ["Café"]],
        "Ben": [["Florist"], ["Dairy"]],
        "Plan": [
            ["van", "stop"],
            *zip(["Anna"] * 2 + ["Ben"] * 2, ["Bakery", "Café", "Florist", "Dairy"], strict=True),
        ],
    }
    for name in sheets:
        sheet = book.create_sheet(name)
        for row in rows[name]:
            sheet.append(row)
    book.save(path := tmp_path / "typed.xlsx")
    assert read_plan(make_day(), path)[:3] == (ROUTES, {}, [])


@pytest.mark.parametrize(("one", "two"), [("1", "2"), ("0", "1"), ("Anna", "Ben")])
def test_vehicles_that_have_no_names(make_day, typed, one, two):
    instance = make_day(fleet=(Vehicle(count=2, capacity=(900,)),))
    path = typed(f"van,stop\n{one},Bakery\n{one},Café\n{two},Florist\n{two},Dairy\nEve,Grocer")
    assert read_plan(instance, path)[:3] == (ROUTES, {}, ["Eve"])


@pytest.mark.parametrize(
    ("first", "route", "unknown"), [("Café", [2, 1], []), ("Gone", [1], ["Gone"])]
)
def test_a_first_row_of_data_is_not_taken_for_a_header(make_day, typed, first, route, unknown):
    plan = read_plan(make_day(names=["Van"]), typed(f"Van,{first}\nVan,Bakery"))
    assert (plan.routes, [*plan.unknown_stops]) == ({0: route}, unknown)


def test_what_breaks_a_rule_is_kept_for_the_check(make_day, typed):
    path = typed("van,stop\nAnna,Bakery\nAnna,Depot\nAnna,Café\nBen,Bakery")
    assert read_plan(make_day(), path).routes == {0: [1, 0, 2], 1: [1]}


def test_json_is_matched_by_label_and_else_by_position(make_day, typed):
    routes = [
        {"vehicle": 1, "name": "Anna", "stops": [5, 4], "labels": ["Bakery", "Café"]},
        {"vehicle": 1, "stops": [4, 3, 99]},
    ]
    for given in (routes, typed(json.dumps({"solution": routes}), ".json")):
        assert read_plan(make_day(), given)[:3] == (ROUTES, {"stop at position 99": "Ben"}, [])
    alike = make_day(["Shop"] * 6, ["Van", "Van"])
    route = {"vehicle": 1, "name": "Van", "stops": [4, 3], "labels": ["Shop", "Shop"]}
    assert read_plan(alike, [route]).routes == {1: [4, 3]}


@pytest.mark.parametrize(
    ("text", "suffix", "message"),
    [
        ("name,kg\nBakery,1\nCafé,2", ".csv", "no column says which vehicle"),
        ("a,b\n1,2\n3,4", ".csv", "no column holds the labels"),
        ('{"solution": [1, 2]}', ".json", "route 1: a route needs `labels`"),
        ('{"solution": null}', ".json", "no list of routes"),
        ("<gpx><trk/></gpx>", ".gpx", "no routes"),
        ("<gpx><rte>", ".gpx", "not valid GPX"),
    ],
)
def test_what_is_no_plan_is_refused(make_day, typed, text, suffix, message):
    with pytest.raises(InputError, match=message):
        read_plan(make_day(), typed(text, suffix))
