import datetime as dt
import json
from dataclasses import replace
from xml.etree import ElementTree

import openpyxl
import pytest

import learnopt
from learnopt.core.errors import InputError
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.wording import span
from learnopt.problems.vrp.read.formats.plan import read_plan
from learnopt.problems.vrp.write.formats import write_plan
from learnopt.problems.vrp.write.page import page_of
from learnopt.problems.vrp.write.plot import check_plot, figure_of, plot_plan
from learnopt.problems.vrp.write.rows import result_rows
from learnopt.problems.vrp.write.summary import summary


def test_csv_has_the_users_columns_and_each_steps_times(make_day, planned, tmp_path):
    write_plan(planned(make_day(), {0: [1, 2], 2: [5, 4]}), path := tmp_path / "plan.csv")
    lines = path.read_text("utf-8-sig").splitlines()
    assert lines[:5] == [
        "vehicle,order_2,step,name,lat,lon,kg,order,arrival,wait_min,service_start,departure,"
        "load_kg,driving_min,distance_km,reason",
        "Anna,,start,Depot,50.0,8,0,A0,,,,8:00,300,,,",
        "Anna,1,stop,Bakery,50.1,8,100,A1,8:20,0,8:20,8:30,200,20,10,",
        "Anna,2,stop,Café,50.2,8,200,A2,8:50,40,9:30,9:40,0,20,10,",
        "Anna,,end,Depot,50.0,8,0,A0,10:20,0,,,0,40,20,",
    ]
    assert lines[-1] == ",,unserved,Dairy,50.3,8,300,A3,,,,,,,,would fit with one more van"


@pytest.mark.parametrize(
    ("rest", "where", "began", "waiting"),
    [
        ((15, 505, 510), "before driving on", "8:30", 25),
        ((15, 535, 545), "on arriving at the next stop", "8:55", 25),
        ((15, 590, 590), "on the road", "9:50", 40),
    ],
)
def test_a_break_is_a_row_and_the_times_add_up(make_day, planned, rest, where, began, waiting):
    report = planned(make_day(rest=rest), {0: [1, 2]})
    rows = result_rows(report)
    assert [(r["name"], r["arrival"]) for r in rows if r["step"] == "break"] == [
        (f"Break, {where}", began)
    ]
    assert report.shifts[0].times == (115 + waiting, 80, 20, 0, 0, waiting, 15, 0)
    assert sum(row["wait_min"] or 0 for row in rows) == waiting


def test_an_open_route_has_no_row_for_a_depot(make_day, planned):
    instance = make_day(fleet=(Vehicle(start=None, end=None, capacity=(900,)),), other_depots=(0,))
    rows = result_rows(planned(instance, {0: [3, 4]}))
    assert [(r["name"], r["distance_km"]) for r in rows if r["vehicle"]] == [
        ("Dairy", 0),
        ("Florist", 10),
    ]


def test_what_is_not_known_is_not_shown(make_day, planned):
    day = planned(make_day(has_distances=False))
    assert "distance_km" not in result_rows(day)[0]
    assert "km" not in " ".join(summary(day))
    instance = make_day(clock=False)
    day = planned(replace(instance, stops=instance.stops.without_rules(6, 1)))
    assert "arrival" not in result_rows(day)[0]
    assert not page_of(day).ticks


@pytest.mark.parametrize(
    ("first_day", "shift", "text", "value"),
    [
        (None, 480, "9:00", dt.time(9)),
        (None, 1410, "24:30", dt.timedelta(hours=24.5)),
        (dt.date(2027, 3, 1), 1410, "2027-03-02 00:30", dt.datetime(2027, 3, 2, 0, 30)),
    ],
)
def test_a_workbook_has_real_times(make_day, planned, tmp_path, first_day, shift, text, value):
    fleet = (Vehicle("Anna", capacity=(900,), shift_start=shift),)
    day = planned(make_day(fleet=fleet, first_day=first_day), {0: [3]})
    write_plan(day, path := tmp_path / "plan.xlsx")
    header, _, stop, _ = openpyxl.load_workbook(path)["Anna"].iter_rows(3, values_only=True)
    assert (result_rows(day)[1]["arrival"], stop[header.index("arrival")]) == (text, value)


def test_a_workbook_sums_up_and_is_ready_to_print(make_day, planned, tmp_path):
    write_plan(planned(make_day()), path := tmp_path / "plan.xlsx")
    book = openpyxl.load_workbook(path)
    assert book.sheetnames == ["Summary", "Unserved", "Anna", "Ben"]
    *_, total = book["Summary"].values
    assert total == ("Total", 4, 120, dt.time(8), dt.time(11), 320, 240, 40, 40, 0, 1000, 1800)
    assert list(book["Unserved"].values)[-1][:2] == ("would fit with one more van", "Grocer")
    assert book["Ben"].print_title_rows == "$1:$3"
    assert book["Ben"].sheet_properties.pageSetUpPr.fitToPage


def test_any_name_gets_a_sheet_and_stays_text(make_day, planned, tmp_path):
    names = ["summary", "a/b", "A:B", "'=1+1'", "🚚" * 20, "=1+1"]
    labels = ["Depot", "=SUM(A1)", "@x", "007", "#N/A", "b\x07ell", "History"]
    instance = make_day(labels, names, range(7))
    write_plan(planned(instance, {v: [v + 1] for v in range(6)}), path := tmp_path / "plan.xlsx")
    book = openpyxl.load_workbook(path)
    tabs = ["summary (2)", "a b", "A B (2)", "=1+1", "🚚" * 15, "=1+1 (2)"]
    assert book.sheetnames[2:] == tabs
    assert [book[tab]["A1"].value for tab in tabs] == names
    assert [book[tab]["B5"].value for tab in tabs[:4]] == labels[1:5]
    assert not {cell.data_type for sheet in book for row in sheet for cell in row} & {"f", "e"}


def test_geojson_is_cut_at_the_date_line(make_day, planned, tmp_path):
    instance = make_day()
    instance.locations.points[:, 1] = 179.5, -179.5, -179, 179, 178, 177
    write_plan(planned(instance), path := tmp_path / "plan.geojson")
    anna, ben, *points = json.loads(path.read_text("utf-8"))["features"]
    assert (anna["geometry"]["type"], ben["geometry"]["type"]) == ("MultiLineString", "LineString")
    assert (anna["properties"]["driving_min"], anna["properties"]["waiting_min"]) == (80, 40)
    assert points[1]["geometry"]["coordinates"] == [-179.5, 50.1]
    assert points[-1]["properties"]["reason"] == "would fit with one more van"


def test_gpx_keeps_names_as_text(make_day, planned, tmp_path):
    labels = ["Depot", "</name>&amp;", "a\x01b", "c", "d", "e"]
    write_plan(planned(make_day(labels)), path := tmp_path / "plan.gpx")
    root = ElementTree.parse(path).getroot()
    assert [child.tag.split("}")[1] for child in root] == ["wpt", "rte", "rte"]
    points = root[1].findall("{*}rtept")
    assert [p.findtext("{*}name") for p in points] == ["Depot", "</name>&amp;", "a b", "Depot"]
    assert points[1].attrib == {"lat": "50.1", "lon": "8"}
    assert points[1].findtext("{*}desc") == "stop 1, arrive 8:20, leave 8:30"


def test_without_coordinates_only_tables_and_the_page_are_written(make_day, planned, tmp_path):
    instance = make_day()
    day = planned(replace(instance, locations=replace(instance.locations, points=None)))
    with pytest.raises(InputError, match="needs latitude and longitude"):
        write_plan(day, tmp_path / "plan.gpx")
    with pytest.raises(InputError, match="needs coordinates"):
        check_plot(day.instance, tmp_path / "plan.png")
    check_plot(day.instance, path := tmp_path / "plan.html")
    plot_plan(day, path)
    assert "8:50 to 9:30: waiting at Café" in path.read_text("utf-8")


def test_the_summary(make_day, planned):
    assert summary(planned(make_day())) == [
        "4 of 5 stops with 2 vehicles, distance 120 km",
        "duration 5 h 20 min: driving 4 h 00 min, service 40 min, waiting 40 min",
        "  Anna  2 stops, 40 km, 8:00 to 10:20, 300 of 900 kg",
        "  Ben   2 stops, 80 km, 8:00 to 11:00, 700 of 900 kg",
        "1 stop not served:",
        "  Grocer  would fit with one more van",
    ]


def test_the_summary_of_hundreds_is_short(make_day, planned):
    instance = make_day([f"s{n}" for n in range(301)], ["Van"] * 200, range(301))
    lines = summary(planned(instance, {v: [v + 1] for v in range(200)}))
    assert len(lines) == 25
    assert "190 more vehicles" in lines[12]
    assert "90 more stops" in lines[-1]


def test_the_picture_has_a_line_for_each_route(make_day, planned, tmp_path):
    report = planned(make_day(names=["_$\\x$", "Ben"]))
    axes = figure_of(report).axes[0]
    assert axes.collections[0].get_segments()[1][:, 1].tolist() == [50, 50.4, 50.3, 50]
    legend = [text.get_text() for text in axes.get_legend().get_texts()]
    assert legend == ["_$\\x$", "Ben", "depot", "not served"]
    plot_plan(report, tmp_path / "plan.svg")


def test_the_page_has_each_routes_lines_and_a_scale_that_spans_them(make_day, planned):
    page = page_of(planned(make_day()))
    line = page.sheets[0].lines[2]
    cells = dict(zip(page.header, line.cells, strict=True))
    assert (line.mark, line.name, cells["wait"]) == (2, "Café", "40 min")
    assert line.details == [("kg", "200"), ("order", "A2")]
    assert (page.ticks[0], page.ticks[-1]) == ((480, "8:00"), (660, "11:00"))


@pytest.mark.parametrize(
    ("rest", "said"),
    [
        ((30, 520, 560), "break at 8:50"),
        ((30, 600, 620), "no break due"),
        ((30, 400, 480), "no break due"),
    ],
)
def test_a_routes_line_says_when_its_break_is(make_day, planned, rest, said):
    line = summary(planned(make_day(rest=rest), {0: [1, 2]}))[2]
    assert line == f"  Anna  2 stops, 40 km, 8:00 to 10:20, {said}, 300 of 900 kg"


def test_a_time_under_a_minute_is_in_seconds(make_day):
    spans = [span(make_day(), time) for time in (0, 0.001, 0.77, 0.999, 61)]
    assert spans == ["0 min", "under 1 s", "46 s", "1 min", "1 h 01 min"]


def test_a_driver_is_told_what_to_collect_for_later_stops(make_day, planned, tmp_path):
    instance = make_day()
    instance.stops.picked_up_at[3] = 4
    write_plan(planned(instance), path := tmp_path / "plan.xlsx")
    rows = [row for row in openpyxl.load_workbook(path)["Ben"].values if row[1]]
    cells = [row[rows[0].index("to collect")] for row in rows[1:]]
    assert cells == [None, "300 kg for Dairy", None, None]
    assert page_of(planned(instance)).sheets[1].lines[1].details[0] == ("collect", cells[1])
    again = learnopt.read(path, vehicles=2, capacity="kg=900")
    assert again.locations.source.header == instance.locations.source.header


def test_the_page_gives_the_date_of_a_time_after_midnight(make_day, planned):
    fleet = (Vehicle("Anna", capacity=(900,), shift_start=1410),)
    page = page_of(planned(make_day(fleet=fleet, first_day=dt.date(2027, 3, 1)), {0: [3]}))
    assert page.sheets[0].lines[1].cells[0] == "0:30 on Tue 2 Mar"
    assert (1440, "Tue 2 Mar") in page.ticks


def test_order_lines_stay_under_their_visit_and_are_no_stops(make_day, planned, tmp_path):
    lines = [["Bakery", "50.1", "8", "60", "A7"], ["Bakery", "50.1", "8", "40", "A8"]]
    day = planned(instance := make_day(order_lines={1: lines}))
    write_plan(day, path := tmp_path / "plan.xlsx")
    rows = [row[:6] for row in openpyxl.load_workbook(path)["Anna"].values]
    assert rows[5:7] == [("line", None, None, None, 60, "A7"), ("line", None, None, None, 40, "A8")]
    assert page_of(day).sheets[0].lines[1].order_lines[1] == [("kg", "40"), ("order", "A8")]
    assert read_plan(instance, path)[:2] == ({0: [1, 2], 1: [4, 3]}, {})
    assert learnopt.read(path, vehicles=2, capacity={"kg": 900}).size == instance.size


def test_the_workbook_and_the_page_give_each_columns_role(make_day, planned, tmp_path):
    day = planned(make_day(columns={"stops": {"name": "label", "order": "note"}}))
    write_plan(day, path := tmp_path / "plan.xlsx")
    last = [row[0].strip() for row in list(openpyxl.load_workbook(path)["Summary"].values)[-3:]]
    assert last == ["How the columns of the stops were read:", "name: label", "order: note"]
    assert page_of(day).roles == {"stops": {"name": "label", "order": "note"}}
