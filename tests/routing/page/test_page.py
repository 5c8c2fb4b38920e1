import datetime as dt
import re
import shutil
import subprocess
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import learnopt
from learnopt.core.errors import InputError
from learnopt.routing.locations import Locations
from learnopt.routing.metrics import Metric
from learnopt.routing.page.content import Line, Page, Period, Sheet
from learnopt.routing.page.write import MAX_STOPS, check_page, write_page
from learnopt.routing.roads.streets import Streets

POINTS = np.array([[50, 8], [50.1, 8], [50.1, 8.2], [49.9, 8], [49.9, 7.8], [50, 8.3]])
LABELS = ("Depot", "Bakery", "Café", "Dairy", "Florist", "Grocer")
PHONE, SIDEWAYS_PHONE, TABLET = (
    {"width": width, "height": height} for width, height in [(360, 740), (800, 360), (768, 1024)]
)
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


def two_routes(labels=LABELS, name="Van", points=POINTS, metric=Metric.GREAT_CIRCLE):
    def sheet(number, stops):
        marks = ["start", 1, 2, "end"]
        path = zip([0, *stops, 0], marks, strict=True)
        lines = [Line(stop, mark, labels[stop], [name], [(name, name)]) for stop, mark in path]
        lines.insert(2, Line(None, "break", "Break", [""]))
        periods = [(Period("driving", 0, 15), name), (Period("break", 15, 45), "half an hour")]
        return Sheet(f"{name} {number}", name, [(name, name)], lines, periods)

    locations = Locations(metric, points, np.zeros((6, 6)), labels, name)
    sheets = [sheet(1, [1, 2]), sheet(2, [3, 4])]
    return Page(locations, [(name, name)], [name], sheets, [0], [(5, name)], [(0, name), (60, "1")])


def busy_day(vans=1, stops=17, left_out=0):
    """Long names, an address, a phone and notes at every stop, and five loads."""
    size = 1 + vans * stops + left_out
    points = np.random.default_rng(0).uniform([50, 8], [50.2, 8.3], (size, 2))
    labels = ["Depot", *(f"Corner shop {stop}" for stop in range(1, size))]
    loads = "1,250 kg, 12 pallets, 340 crates, 4.5 m3, 18 cages"
    cells = ["10:15", "12 min", "10:27", "10:42", loads, "12.41 km, 25 min"]
    details = [
        ("address", "Unit 14, Riverside Industrial Estate, Long Lane"),
        ("phone", "+44 1632 960123"),
        ("notes", "Ring twice at the side gate, and leave the empty crates under the stairs"),
    ]
    sheets = []
    for van in range(vans):
        served = enumerate(range(1 + van * stops, 1 + (van + 1) * stops), 1)
        lines = [Line(stop, mark, labels[stop], cells, details) for mark, stop in served]
        lines = [Line(0, "start", "Depot", cells), *lines, Line(0, "end", "Depot", cells)]
        periods = [(Period("driving", van, 60), "driving")]
        sheets.append(Sheet(f"Delivery van, north side {van + 1}", "8:00", [], lines, periods))
    reasons = ["it needs {} kg; the largest vehicle takes 900 kg", "it needs a fridge"]
    unserved = [(stop, reasons[stop % 2].format(stop)) for stop in range(size - left_out, size)]
    header = ["arrival", "wait", "service begins", "departure", "load", "leg"]
    locations = Locations(Metric.GREAT_CIRCLE, points, None, labels, "Monday")
    return Page(locations, [], header, sheets, [0], unserved, [(0, "8:00"), (60, "9:00")])


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def opened(browser, tmp_path):
    """Each request is stopped, and listed in `tab.asked`. Any error fails the test."""
    errors, contexts = [], []

    def open_page(page, fragment="", **options):
        if isinstance(page, Page):
            write_page(page, path := tmp_path / "plan.html")
            page = path
        contexts.append(browser.new_context(offline=True, **options))
        tab = contexts[-1].new_page()
        tab.asked = []
        tab.route(re.compile("^(?!file:)"), lambda r: (tab.asked.append(r.request.url), r.abort()))
        tab.on("pageerror", lambda error: errors.append(error))
        tab.on("console", lambda line: "Content Security" in line.text and errors.append(line.text))
        tab.goto(page.as_uri() + fragment)
        return tab

    yield open_page
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture(params=[500, 0], ids=["small", "large"])
def small_or_large(request, monkeypatch):
    monkeypatch.setattr("learnopt.routing.page.write._MOST_LINES_AT_ONCE", request.param)


def numbers(tab):
    return tab.locator(".number").all_text_contents()


def test_nothing_is_requested_until_the_reader_asks_for_streets(opened):
    tab = opened(two_routes())
    tab.locator(".number").first.click()
    tab.locator(".leaflet-control-zoom-out").click()
    tab.locator(".only").last.click()
    tab.pdf()
    assert tab.asked == []
    with tab.expect_event("requestfailed"):
        tab.select_option("#streets", "streets")
    assert {url.split("/")[2] for url in tab.asked} == {"tile.openstreetmap.org"}


def test_routes_are_numbered_directed_and_switched(opened):
    tab = opened(two_routes())
    assert numbers(tab) == ["1", "2", "1", "2"]
    tab.locator("[data-route] input").last.uncheck()
    assert numbers(tab) == ["1", "2"]
    assert not tab.locator("#route-2").is_visible()
    north, east, _ = tab.locator(".arrow").evaluate_all("a => a.map(e => e.style.transform)")
    assert (north, east) == ("rotate(-90deg)", "rotate(0deg)")
    tab.locator(".number").last.click()
    assert tab.locator(".leaflet-popup b").text_content() == "2. Café"
    link = tab.locator(".leaflet-popup-content a").first
    assert link.get_attribute("href").endswith("=50.100000%2C8.200000")


@pytest.mark.usefixtures("small_or_large")
def test_names_stay_text(opened):
    name = "</noscript></script></title><img src=//a.invalid onerror=window.hit=1>\"'{{1}}&amp;<!--"
    for marker in (".number", ".depot", ".left-out"):
        # A popup moves the view, which may then leave the next marker out.
        tab = opened(two_routes([name] * 6, name))
        tab.locator(marker).first.dispatch_event("click")
        assert name in tab.locator(".leaflet-popup b").last.text_content()
    tab.fill("#search", "onerror")
    assert tab.locator("#found button").first.text_content().startswith(name)
    tab.pdf()
    assert (tab.title(), tab.locator("tbody th").first.text_content()) == (name, name)
    assert (tab.locator("img").count(), tab.evaluate("window.hit"), tab.asked) == (0, None, [])
    links = tab.locator(".sheet a").evaluate_all("links => links.map(a => a.search)")
    assert len(links) == 10
    assert all(
        re.fullmatch(r"\?api=1&destination=[\d.%C]+(&waypoints=[\d.%C]+)?", s) for s in links
    )


@pytest.mark.usefixtures("small_or_large")
def test_each_route_that_is_on_prints_on_its_own_page(opened):
    def pages():
        return len(re.findall(rb"/Type /Page\b", tab.pdf()))

    tab = opened(two_routes())
    assert pages() == 3
    assert tab.locator("#route-1 .sketch text").all_text_contents() == ["1", "2"]
    tab.locator(".only").first.click()
    assert pages() == 2
    tab.evaluate("() => { window.print = () => {} }")
    tab.locator(".print").first.click()
    assert (pages(), pages()) == (1, 2)


@pytest.mark.usefixtures("small_or_large")
def test_a_phone_needs_no_sideways_scrolling_and_shows_the_timeline_to_scale(opened):
    page = two_routes(["Long" * 40] * 6, "Name" * 5)
    tab = opened(page, "#route-2", viewport={"width": 360, "height": 740})
    assert tab.locator("#route-2 table").is_visible()
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    rest, day = (tab.locator(part).last for part in (".day .break", ".day div"))
    day.scroll_into_view_if_needed()
    rest.click()
    assert tab.locator("#period").text_content() == "half an hour"
    assert rest.bounding_box()["width"] == pytest.approx(day.bounding_box()["width"] / 2, abs=1)


@pytest.mark.usefixtures("small_or_large")
def test_the_sheets_can_be_read_without_scripts(opened):
    tab = opened(two_routes(), java_script_enabled=False)
    tab.locator(".sheet summary").first.click()
    assert tab.locator("tbody th").nth(1).inner_text() == "Bakery"
    assert tab.locator("tbody th").nth(1).is_visible()
    assert tab.locator(".day .break").first.is_visible()
    assert not tab.locator("#map").is_visible()


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_plain_coordinates_have_y_upwards_and_no_links(opened, scale):
    tab = opened(two_routes(points=POINTS[:, ::-1] * scale, metric=Metric.EXACT))
    bakery, cafe, dairy, _ = (each.bounding_box() for each in tab.locator(".number").all())
    assert bakery["x"] < cafe["x"]
    assert bakery["y"] < dairy["y"]
    assert tab.locator(".sheet a, #streets").count() == 0


def test_a_large_plans_sheets_are_built_when_they_are_opened_or_printed(opened):
    tab = opened(busy_day(vans=30))
    assert tab.locator("table").count() == 0
    tab.locator("#route-3 summary").click()
    tab.locator("#route-3 tbody").first.wait_for()
    assert (tab.locator("table").count(), tab.locator("tbody").count()) == (1, 19)
    tab.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert (tab.locator("table").count(), tab.locator(".day i").count()) == (30, 30)


def test_without_coordinates_there_is_no_map(opened):
    tab = opened(two_routes(points=None, metric=Metric.MATRIX))
    tab.locator(".only").last.click()
    assert tab.get_by_text("Dairy").is_visible()
    assert tab.locator("#map").count() == 0


def test_a_tour_gets_the_same_page_and_stays_whole_over_the_date_line(opened, tmp_path):
    tour = learnopt.TSP.from_latlon([[-17, 179.9], [-17, -179.9], [-17.3, -179.9]], "ABC")
    (result := learnopt.solve(tour, method="nearest")).plot(path := tmp_path / "tour.html")
    tab = opened(path)
    assert tab.locator("tbody th").all_text_contents() == [*result.labels, "A"]
    west, east = (tab.locator(".number").nth(stop).bounding_box()["x"] for stop in (0, 1))
    assert 100 < east - west < 400


def test_too_many_stops_are_refused():
    with pytest.raises(InputError, match="up to 50,000 stops"):
        check_page(Locations(Metric.EXACT, np.zeros((MAX_STOPS + 1, 2))))


@pytest.mark.parametrize("size", [PHONE, SIDEWAYS_PHONE, TABLET])
def test_notes_have_the_width_of_the_sheet(opened, size):
    tab = opened(busy_day(), viewport=size)
    notes, sheet = (tab.locator(part).first for part in ("[data-name=notes]", ".lines"))
    assert notes.bounding_box()["height"] < 70
    assert tab.locator("tbody").nth(1).bounding_box()["height"] < size["height"] / 2.5
    assert sheet.evaluate("sheet => sheet.scrollWidth <= sheet.clientWidth")
    assert tab.evaluate("document.documentElement.scrollWidth") == size["width"]


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="Poppler is not installed")
def test_a_long_route_prints_on_few_pages_which_all_name_the_driver(opened):
    printed = opened(busy_day()).pdf(format="A4")
    text = subprocess.run(["pdftotext", "-", "-"], input=printed, capture_output=True, check=True)
    _, *pages = text.stdout.decode().strip("\f").split("\f")
    assert len(pages) == 2
    assert all("Delivery van, north side 1" in page for page in pages)


@pytest.mark.usefixtures("small_or_large")
def test_a_marker_names_all_that_is_at_its_address(opened):
    points = POINTS.copy()
    points[[2, 3, 5]] = points[1] + [[0, 0], [1e-6, 0], [0, 0]]
    tab = opened(two_routes(points=points))
    marker = tab.locator(".leaflet-marker-icon", has=tab.locator(".left-out"))
    assert marker.locator("span").all_text_contents()[:3] == ["1", "2", "1"]
    marker.click()
    names = tab.locator(".entry b").all_text_contents()
    assert names == ["Grocer", "1. Bakery", "2. Café", "1. Dairy"]
    tab.pdf()
    assert tab.locator(".overview .sketch text").all_text_contents() == ["1", "2", "1", "2"]


def test_a_stop_says_when_service_begins_and_the_break_before_it(opened):
    page = busy_day(stops=2)
    page.sheets[0].lines.insert(2, Line(None, "break", "Break", ["9:45", "", "", "10:15", "", ""]))
    tab = opened(page)
    tab.locator(".number").last.click()
    said = tab.locator(".entry div").all_text_contents()
    assert {"after a break from 9:45 to 10:15", "service begins: 10:27"} < set(said)


@pytest.mark.usefixtures("small_or_large")
def test_the_search_finds_a_stop_on_a_route_that_is_off_and_one_left_out(opened):
    tab = opened(two_routes(), "#route-2")
    tab.fill("#search", "CAFE")
    assert tab.locator("#found button").all_text_contents() == ["CaféVan 1, stop 2"]
    tab.press("#search", "Enter")
    assert tab.locator(".entry b").text_content() == "2. Café"
    tab.get_by_text("In the list").click()
    assert tab.locator("tbody.found").is_visible()
    tab.fill("#search", "groc")
    tab.locator("#found button").click()
    assert tab.locator(".entry").last.text_content() == "Grocernot servedVan"
    tab.fill("#search", "butcher")
    assert tab.locator("#found").text_content() == "No stop matches."


def test_stops_left_out_are_folded_grouped_and_switched_off(opened):
    tab = opened(busy_day(left_out=200))
    assert tab.locator("#unserved").bounding_box()["height"] < 60
    assert tab.locator(".left-out").count() > 50
    tab.uncheck("#crosses")
    assert (tab.locator(".left-out").count(), tab.locator("#unserved").is_visible()) == (0, False)
    tab.locator("a.warning").click()
    assert tab.locator("#unserved details summary").all_inner_texts() == [
        "it needs … kg; the largest vehicle takes … kg 100 stops",
        "it needs a fridge 100 stops",
    ]
    tab.locator("#unserved details summary").first.click()
    assert "Corner shop 18 it needs 18 kg" in tab.locator("#unserved li").first.inner_text()


def test_a_street_map_that_may_be_refused_or_fails_gets_a_message(opened):
    tab = opened(two_routes())
    tab.route(re.compile("openstreetmap"), lambda route: None)
    tab.select_option("#streets", "streets")
    assert "opened from a file" in tab.locator("#streets-message").text_content()
    tab.select_option("#streets", "terrain")
    tab.get_by_text("The street map did not load").wait_for()
    tab.select_option("#streets", "")
    assert not tab.locator("#streets-message").is_visible()


@pytest.mark.usefixtures("small_or_large")
def test_a_reload_keeps_the_drivers_place_unless_the_plan_is_new(opened, tmp_path):
    tab = opened(busy_day(vans=3), viewport=PHONE)
    tab.locator(".only").last.click()
    (line := tab.locator("#route-3 tbody").nth(12)).scroll_into_view_if_needed()
    before = line.bounding_box()["y"]
    tab.wait_for_function("() => history.state?.open.at(-1)")
    tab.reload()
    assert not tab.locator("#route-1").is_visible()
    assert line.bounding_box()["y"] == pytest.approx(before, abs=2)
    write_page(busy_day(vans=2), tmp_path / "plan.html")
    tab.reload()
    assert tab.locator("#route-1").is_visible()


def test_sixty_vans_on_a_phone_have_whole_names_and_no_stop_under_a_control(opened):
    tab = opened(busy_day(vans=60, stops=2), viewport=PHONE)
    name = tab.locator(".day a").first
    assert name.evaluate("name => name.scrollWidth <= name.clientWidth")
    covered = tab.evaluate(
        """() => {
          const controls = all(".leaflet-control").map((each) => each.getBoundingClientRect());
          const corner = document.getElementById("map").getBoundingClientRect();
          return data.positions.filter((position) => {
            const { x, y } = routeMap.map.latLngToContainerPoint(position).add(corner);
            return controls.some(({ left, right, top, bottom }) =>
              x > left - 10 && x < right + 10 && y > top - 10 && y < bottom + 10);
          });
        }"""
    )
    assert covered == []


def test_order_lines_notes_and_the_roles_of_columns_are_shown(opened):
    page = two_routes()._replace(notes=["Straight lines."], roles={"stops": {"Kilos": "kg"}})
    orders = [[("item", "Rye")], [("item", "Rolls"), ("crates", "2")]]
    page.sheets[0].lines[1] = page.sheets[0].lines[1]._replace(order_lines=orders)
    tab = opened(page, "#route-1")
    assert tab.locator(".details li").all_inner_texts() == ["Rye", "Rolls 2"]
    tab.locator(".number").first.click()
    assert tab.locator(".entry div").last.text_content() == "item: Rolls, crates: 2"
    assert tab.get_by_text("Straight lines.").is_visible()
    assert tab.locator("#roles dl").text_content() == "Kiloskg"


def test_late_done_and_held_stops_are_marked_and_a_date_can_be_chosen(opened):
    page = two_routes()._replace(unserved=[], held=[(5, "it must leave by 11:00")])
    lines = page.sheets[0].lines
    lines[1], lines[3] = lines[1]._replace(done=True), lines[3]._replace(late="12 min late")
    page.sheets[:] = [s._replace(date=dt.date(2027, 3, d)) for d, s in enumerate(page.sheets, 1)]
    tab = opened(page)
    assert tab.locator("#late li").inner_text() == "Café 12 min late, with Van 1"
    assert tab.locator(".was-done").all_text_contents() == ["1"]
    assert tab.locator("#route-1 .stages a").all_text_contents() == ["2 to end"]
    tab.locator(".held").click()
    assert tab.locator(".entry").last.text_content() == "Grocerheldit must leave by 11:00"
    tab = opened(page)
    tab.locator(".number.is-late").click()
    assert tab.locator(".entry div").nth(1).text_content() == "12 min late"
    tab.get_by_text("Tue 2").click()
    assert [sheet.is_visible() for sheet in tab.locator(".sheet").all()] == [False, True]


def test_roads_and_their_streets_are_drawn_and_credited_with_no_network(opened):
    def round_a_corner(places, profile):
        return np.insert(places, 1, [places[0, 0], places[0, 1] + 0.05], axis=0)

    name = "<b>Mill</b> Lane"
    along = np.array([[50.001, 7.99], [50.001, 8.01]])
    streets = Streets(along, np.array([2]), np.array([2]), np.array([name], object))
    roads = SimpleNamespace(shape=round_a_corner, streets=lambda: streets)
    page = two_routes()
    tab = opened(page._replace(locations=replace(page.locations, roads=roads)))
    assert "OpenStreetMap contributors" in tab.inner_text(".leaflet-control-attribution")
    assert tab.evaluate("shapeOf(data, 0)[1]") == {"lat": 50, "lng": 8.05}
    assert not tab.locator(".street").count()
    tab.evaluate("void routeMap.map.setView([50, 8], 16, {animate: false})")
    assert tab.locator(".street").all_text_contents() == [name]
    tab.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert tab.locator(".sketch .credit").count() == 3
    assert len(tab.locator(".sketch polyline").first.get_attribute("points").split()) == 5
    assert not tab.asked


def test_a_tours_page_gives_its_columns_roles_and_says_that_it_is_on_straight_lines(tmp_path):
    (stops := tmp_path / "stops.csv").write_text("town,lat,lon\nA,50,8\nB,51,8\nC,50,9\n")
    learnopt.solve(stops, method="nearest").plot(path := tmp_path / "tour.html")
    assert "<dt>lat</dt><dd>latitude</dd>" in path.read_text("utf-8")
    assert "Legs are straight lines" in path.read_text("utf-8")
