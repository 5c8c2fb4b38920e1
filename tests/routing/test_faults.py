"""Workbooks, replies and maps that are easy to misread, and others of their kinds."""

import json
import zipfile
from math import inf
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import learnopt
from learnopt import InputError
from learnopt.io.tables.reader import read_sheets, read_table
from learnopt.io.tables.workbook import failed_formula
from learnopt.problems.vrp.check.outcome import sound_plan

FAULTS = Path(__file__).parent / "faults"


def day(stops, matrix):
    return learnopt.read(FAULTS / stops, vehicles=1, matrix=FAULTS / matrix)


def changed(tmp_path, name, change):
    document = json.loads((FAULTS / name).read_text())
    change(document)
    (tmp_path / name).write_text(json.dumps(document))
    return tmp_path / name


def test_a_merged_cell_holds_for_its_whole_range():
    fleet = learnopt.read(FAULTS / "merged-capacity.xlsx").fleet
    assert [row.capacity for row in fleet] == [(10,)] * 3
    skills = learnopt.read(FAULTS / "merged-skills.xlsx").skills
    assert skills == {stop: {"fridge"} for stop in (1, 2, 3)}


def test_merged_titles_headers_and_tall_rows_are_not_repeated(tmp_path):
    book = openpyxl.Workbook()
    rows = [["Monday"], ["name", "kg", "m3"], [], ["A", 5], ["B", 1, 2], [], ["North"], ["C", 7, 8]]
    for row in [*rows, ["D", None, 9]]:
        book.active.append(row)
    for merged in ("A1:C1", "A2:A3", "B4:C4", "A5:A6", "B5:B6", "C5:C6", "A7:C7", "B8:B9"):
        book.active.merge_cells(merged)
    book.active.row_dimensions[8].hidden = True
    book.save(tmp_path / "t.xlsx")
    table = read_table(tmp_path / "t.xlsx", hidden_rows="skip")
    found = [",".join(table.row(row)) for row in range(len(table))]
    assert found == ["Monday,,", "name,kg,m3", "A,5,5", "B,1,2", "North,,", "D,7,9"]
    assert read_sheets(tmp_path / "t.xlsx")["Sheet"].row(6) == ["D", "7", "9"]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ('<c t="str"><f>2*4</f></c>', "=2*4"),
        ("<c>\n <f>2*4</f>\n <v> </v>\n</c>", "=2*4"),
        ("<c><f>2*4</f><v/></c>", "=2*4"),
        ("<c><f>2*4</f><v>8</v></c>", "8"),
        ("<c t='str'><f>T(1)</f><v></v></c>", ""),
    ],
)
def test_a_formula_has_its_result_or_stays_a_formula(tmp_path, cell, text):
    book = openpyxl.Workbook()
    book.active.append([1])
    book.save(tmp_path / "plain.xlsx")
    with (
        zipfile.ZipFile(tmp_path / "plain.xlsx") as plain,
        zipfile.ZipFile(tmp_path / "t.xlsx", "w") as edited,
    ):
        for name in plain.namelist():
            edited.writestr(name, plain.read(name).replace(b"</row>", f"{cell}</row>".encode()))
    assert read_table(tmp_path / "t.xlsx").cells(0) == ["1", text]


def test_error_values_are_told_from_text():
    assert all(map(failed_formula, ["#N/A", "#DIV/0!", "#NAME?", "#¡VALOR!", "#NV", "=A1"]))
    assert not any(map(failed_formula, ["#12", "#A", "N/A", "#ref", ""]))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("formula-str.xlsx", "row 3: demand is '=2\\*4', a formula with no saved result"),
        ("formula-prefixed.xlsx", "row 3: demand is '=2\\*4', a formula with no saved result"),
        ("formula-skill.xlsx", "row 3: skills is '#N/A', a spreadsheet's error value"),
        ("strict.xlsx", "Strict Open XML.*Save it as"),
        ("vroom-misplaced-keys.json", r"shipments\[0\].pickup: 'amount' is not a key"),
    ],
)
def test_what_would_lose_a_rule_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        learnopt.read(FAULTS / name)


@pytest.mark.parametrize("reply", ["island-ors.json", "island-valhalla.json"])
def test_a_place_with_no_road_leaves_the_others_matched_by_coordinates(reply):
    assert day("island.csv", reply).locations.costs[0].tolist() == [0, inf, 1.2]


@pytest.mark.parametrize(
    ("reply", "km"),
    [("ors-v4.json", 5.4), ("google-static.json", 5.4), ("osrm-negative.json", 3.9)],
)
def test_a_reply_is_read_in_its_own_units(reply, km):
    assert learnopt.check(day("four.csv", reply), [[1, 2, 3]]).objective == pytest.approx(km)


@pytest.mark.parametrize(
    ("stops", "reply", "message"),
    [
        ("four.csv", "other-targets.json", "its diagonal is not 0"),
        ("four.csv", "graphhopper-error.json", "Cannot find from_points: 2"),
        ("three.csv", "google-zero.json", "with condition among the fields"),
    ],
)
def test_a_reply_that_cannot_be_trusted_is_refused(stops, reply, message):
    with pytest.raises(InputError, match=message):
        day(stops, reply)


def test_a_leg_far_below_zero_is_not_a_free_one(tmp_path):
    def with_a_marker(reply):
        reply["durations"][0][2] = -1

    with pytest.raises(InputError, match="from place 0 to place 2 is -1"):
        day("four.csv", changed(tmp_path, "ors-v4.json", with_a_marker))


def test_a_filler_on_the_diagonal_is_no_leg(tmp_path):
    costs = [[999, 1, 2], [3, 999, 4], [5, 6, 999]]
    (tmp_path / "r.json").write_text(json.dumps({"durations": costs}))
    assert np.asarray(learnopt.read(tmp_path / "r.json").costs)[1].tolist() == [3, 0, 4]


def test_googles_status_of_zero_is_success(tmp_path):
    def with_codes(elements):
        for element in elements:
            element["status"] = {"code": 0}

    reply = changed(tmp_path, "google-static.json", with_codes)
    assert day("four.csv", reply).legs(0, 1)[1] == pytest.approx(2)


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("same-place.gpx", ["D", "Flat 1", "Flat 2", "B"]),
        ("extension-name.gpx", ["P0", "P1", "P2", "P3"]),
        ("time.gpx", ["P0", "P1", "P2", "P3"]),
    ],
)
@pytest.mark.parametrize("fleet", [{}, {"vehicles": 1}])
def test_a_gpx_file_has_each_stop_under_its_own_name(name, labels, fleet):
    assert learnopt.read(FAULTS / name, **fleet).labels_of(range(4)) == labels


def test_a_route_that_returns_and_repeats_its_waypoints_adds_no_stop(tmp_path):
    def point(tag, lat, name):
        return f'<{tag} lat="{lat}" lon="5"><name>{name}</name></{tag}>'

    steps = [("52.0", "D"), ("52.10", "A"), ("52.1", "B"), ("52", "D")]
    route = "".join(point("rtept", *step) for step in steps)
    (tmp_path / "t.gpx").write_text(f"<gpx>{point('wpt', 52.1, 'A')}<rte>{route}</rte></gpx>")
    assert learnopt.read(tmp_path / "t.gpx").labels == ["A", "D", "B"]


@pytest.mark.parametrize(
    ("name", "plan", "cost"),
    [
        ("comment.vrp", {0: [1]}, 10),
        ("vroom-elevation.json", {0: [0]}, 200),
        ("vroom-own-key.json", {0: [0]}, 200),
        ("vroom-same-vehicle-id.json", {0: [0], 1: [1]}, 400),
    ],
)
def test_what_the_formats_own_solver_takes_is_read(name, plan, cost):
    instance = learnopt.read(FAULTS / name)
    assert sound_plan(instance, plan).objective == cost
    assert len({instance.vehicle_name(vehicle) for vehicle in plan}) == len(plan)


def test_vrooms_priorities_add_up():
    [route] = learnopt.solve(FAULTS / "vroom-priority.json").solution
    assert sorted(route["labels"]) == ["2", "3", "4"]
