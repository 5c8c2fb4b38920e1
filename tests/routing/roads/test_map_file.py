import json
import pickle
import re
import shlex
import shutil
import socket
import subprocess
import time
from importlib.resources import files
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import learnopt
from learnopt.cli.main import main
from learnopt.core.errors import InputError
from learnopt.routing.metrics import Metric, distances
from learnopt.routing.roads import map_file

osrm = pytest.importorskip("osrm")

ROOT = Path(__file__).parents[3]
EXAMPLE, VADUZ = ROOT / "examples/deliveries.xlsx", ROOT / "examples/vaduz.osm.pbf"
PROGRAMS = files("osrm") / "bin"


@pytest.fixture(scope="module")
def by_hand(tmp_path_factory):
    """The example's map, prepared as OSRM's manual says."""
    base = tmp_path_factory.mktemp("osrm") / "map"
    profile = files("osrm") / "share/profiles/car.lua"
    for program, *words in [
        ("osrm-extract", "-p", profile, "-o", base, VADUZ),
        ("osrm-partition", base),
        ("osrm-customize", base),
    ]:
        subprocess.run([PROGRAMS / program, *words], check=True, capture_output=True)
    return f"{base}.osrm"


@pytest.fixture
def server(by_hand):
    """A real server, whose limits are far below the usual ones."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    limits = ["--max-table-size", "15", "--max-viaroute-size", "5"]
    command = [PROGRAMS / "osrm-routed", by_hand, "-a", "MLD", "-i", "127.0.0.1", "-p", str(port)]
    with subprocess.Popen([*command, *limits, "-l", "NONE"]) as process:
        while process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.02)
        yield f"http://127.0.0.1:{port}"
        process.kill()


def km_along(latlon):
    return distances(Metric.GREAT_CIRCLE, latlon[:-1], latlon[1:]).sum()


def test_each_leg_is_osrms_own(by_hand, monkeypatch):
    monkeypatch.setattr(map_file, "_LEGS_AT_ONCE", 300)
    day = learnopt.read(EXAMPLE, roads=VADUZ)
    engine = osrm.OSRM(storage_config=by_hand, algorithm="MLD", use_shared_memory=False)
    places = [(lon, lat) for lat, lon in day.locations.latlon.tolist()]
    reply = engine.Table(osrm.TableParameters(coordinates=places, annotations=["all"]))
    assert day.durations * 60 == pytest.approx(np.array(list(map(list, reply["durations"]))))
    assert day.locations.costs * 1000 == pytest.approx(
        np.array(list(map(list, reply["distances"])))
    )
    assert not day.locations.symmetric


def test_a_real_server_gives_what_the_map_gives(server):
    served, local = (learnopt.read(EXAMPLE, roads=roads) for roads in (server, VADUZ))
    assert served.durations == pytest.approx(local.durations)
    assert served.locations.costs == pytest.approx(local.locations.costs)
    stops = list(range(12))
    line = learnopt.read(EXAMPLE, roads=server).locations.line_through(stops)
    assert km_along(line) == pytest.approx(km_along(local.locations.line_through(stops)))


@pytest.mark.parametrize("profile", ["bike", "foot"])
def test_a_server_for_cars_is_not_taken_for_another_profile(server, profile):
    with pytest.raises(InputError, match=f"profile is {profile}, and the server's .* for driving"):
        learnopt.read(EXAMPLE, roads=server, profile=profile)


def test_a_slowdown_changes_only_the_times():
    usual, slow = (learnopt.read(EXAMPLE, roads=VADUZ, slowdown=factor) for factor in (None, 1.5))
    assert slow.durations == pytest.approx(1.5 * usual.durations)
    assert (slow.locations.costs == usual.locations.costs).all()


def test_check_finds_a_plan_late_on_slower_roads(tmp_path):
    plan = tmp_path / "plan.xlsx"
    result = learnopt.solve(EXAMPLE, roads=VADUZ, output=plan)
    assert result.status == "feasible"
    checked = learnopt.check(EXAMPLE, plan, roads=VADUZ)
    assert (checked.objective, checked.violations) == (pytest.approx(result.objective), [])
    assert learnopt.check(EXAMPLE, plan, roads=VADUZ, slowdown=4).violations


def test_a_tour_is_the_quickest_or_the_shortest(town, sheet):
    stops = sheet(depot=town.depot, corner=town.corner, again=town.corner)
    quickest = learnopt.read(stops, roads=town.map)
    shortest = learnopt.read(stops, roads=town.map, cost="distance")
    assert (quickest.unit, shortest.unit) == ("min", "km")
    assert quickest.costs[1, 2] == shortest.costs[2, 1] == 0
    # A grid has no diagonals: 3.78 km north and 2.43 km east.
    assert shortest.costs[0, 1] == pytest.approx(6.2, abs=0.02)


def test_one_stop_is_a_tour(town, sheet, tmp_path):
    result = learnopt.solve(sheet(depot=town.depot), roads=town.map, plot=tmp_path / "tour.html")
    assert result.objective == 0


def test_each_profile_has_its_own_roads(town, sheet):
    stops = sheet(depot=town.depot, farm=town.farm, middle=town.middle)
    car, truck, bike, foot = (
        learnopt.read(stops, roads=town.map, profile=profile).costs
        for profile in ("car", "truck", "bike", "foot")
    )
    assert car[0, 1] < bike[0, 1] < foot[0, 1] < truck[0, 1] == np.inf
    assert truck[0, 2] == car[0, 2]
    stops = sheet(depot=town.depot, shop=town.shop)
    assert learnopt.read(stops, roads=town.map).costs[0, 1] < np.inf
    with pytest.raises(InputError, match=r"(?s)'shop' is 2.0 km from .* a road for truck"):
        learnopt.read(stops, roads=town.map, profile="truck")


def test_each_vehicle_goes_by_its_own_profile(town, sheet, tmp_path):
    """Only the walker reaches the hut, and the truck cannot reach the farm."""
    stops, vehicles = sheet(depot=town.depot, hut=town.hut, farm=town.farm), tmp_path / "fleet.csv"
    vehicles.write_text("name,profile,max_stops\nWalker,Foot,1\nVan,,1\nLorry,truck,1\n")
    result = learnopt.solve(stops, roads=town.map, vehicles=vehicles, output=tmp_path / "a.geojson")
    assert {route["vehicle"]: route["stops"] for route in result.solution} == {0: [1], 1: [2]}
    walk, drive, *_ = json.loads((tmp_path / "a.geojson").read_text())["features"]
    assert list(town.hut[::-1]) in walk["geometry"]["coordinates"]
    lines = [np.array(each["geometry"]["coordinates"])[:, ::-1] for each in (walk, drive)]
    assert sum(map(km_along, lines)) == pytest.approx(result.objective, rel=0.005)


def test_stops_far_from_roads_are_refused_together(town, sheet):
    stops = sheet(depot=town.depot, hut=town.hut, swapped=town.corner[::-1], middle=town.middle)
    with pytest.raises(InputError) as refusal:
        learnopt.read(stops, roads=town.map, vehicles=1)
    hut, swapped, way_out = str(refusal.value).splitlines()
    assert hut.endswith("line 3: 'hut' is 1.8 km from the nearest road.")
    assert re.search(r"line 4: 'swapped' is 5,\d+ km from .* look swapped", swapped)
    assert "500 m" in way_out
    assert "--max-off-road" in way_out


def test_the_limit_is_an_option(town, sheet):
    stops = sheet(depot=town.depot, hut=town.hut)
    assert np.isfinite(learnopt.read(stops, roads=town.map, max_off_road=2000).costs).all()


def test_a_sheet_with_every_stop_swapped(town, sheet):
    stops = sheet(depot=town.depot[::-1], corner=town.corner[::-1])
    with pytest.raises(InputError, match=r"(?s)'depot' is 5,\d+ km off the map.*swapped.*46.90"):
        learnopt.read(stops, roads=town.map)


@pytest.mark.parametrize("island", ["large_island", "small_island"])
def test_a_stop_that_no_road_reaches_is_unserved(town, sheet, tmp_path, island):
    stops = sheet(depot=town.depot, corner=town.corner, island=getattr(town, island))
    result = learnopt.solve(stops, roads=town.map, vehicles=1, plot=tmp_path / "plan.html")
    [unserved] = result.unserved
    assert (result.status, unserved["label"]) == ("partial", "island")
    assert "by road" in unserved["reason"]
    tour = learnopt.solve(stops, roads=town.map)
    assert tour.status == "infeasible"
    assert "'island'" in tour.reason


def test_lines_follow_the_roads_and_are_as_long_as_the_plan(tmp_path):
    day = pickle.loads(pickle.dumps(learnopt.read(EXAMPLE, roads=VADUZ)))
    for name in ("plan.geojson", "plan.gpx"):
        result = learnopt.solve(day, output=tmp_path / name)
        assert "OpenStreetMap contributors" in (tmp_path / name).read_text()
        checked = learnopt.check(day, tmp_path / name)
        assert checked.objective == pytest.approx(result.objective)
    features = json.loads((tmp_path / "plan.geojson").read_text())["features"]
    lines = [each["geometry"]["coordinates"] for each in features[: len(result.solution)]]
    tracks = ElementTree.parse(tmp_path / "plan.gpx").findall("{*}trk/{*}trkseg")
    for line, track in zip(lines, tracks, strict=True):
        assert [[float(point.get(axis)) for axis in ("lon", "lat")] for point in track] == line
    drawn = sum(km_along(np.array(line)[:, ::-1]) for line in lines)
    assert drawn == pytest.approx(result.objective, rel=0.005)


def test_the_page_holds_the_streets_near_its_routes(town, sheet, tmp_path):
    page = tmp_path / "tour.html"
    result = learnopt.solve(
        sheet(depot=town.depot, farm=town.farm), roads=town.map, cost="distance", plot=page
    )
    roads = json.loads(re.search(r'id="map-data".*?>(.*?)</script>', page.read_text())[1])["roads"]

    def unpacked(text):
        return np.cumsum(np.array(text.split(","), int).reshape(-1, 2), axis=0) / 1e5

    assert km_along(unpacked(*roads["shapes"])) == pytest.approx(result.objective, rel=0.005)
    assert {"Row 0", "Row 3", "</script><b>Farm & lane"} <= {row[1] for row in roads["streets"]}
    assert unpacked(roads["streetPoints"])[:, 0].min() > town.large_island[0] + 0.05
    assert "Legs follow the roads of town.osm" in page.read_text()
    assert "straight lines" not in page.read_text()


@pytest.mark.parametrize("profile", ["car", "bike", "foot"])
def test_the_cut_of_a_large_map_gives_the_same_legs(sheet, monkeypatch, profile):
    places = learnopt.read(EXAMPLE, speed=30).locations.latlon
    in_vaduz = places[abs(places[:, 0] - 47.141) < 0.01]
    stops = sheet(**{f"shop {number}": place for number, place in enumerate(in_vaduz)})
    whole = learnopt.read(stops, roads=VADUZ, profile=profile)
    monkeypatch.setattr(map_file, "LARGE_BYTES", 0)
    monkeypatch.setattr(map_file, "MARGIN_KM", 1)
    cut = learnopt.read(stops, roads=VADUZ, profile=profile)
    assert len(cut.roads.streets().sizes) < 0.7 * len(whole.roads.streets().sizes)
    assert cut.costs == pytest.approx(whole.costs)


def test_the_manuals_commands(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    pages = (ROOT / "README.md").read_text() + (ROOT / "docs/how-to/roads.md").read_text()
    commands = re.findall(r"(?:^|bin/)learnopt (.* --roads examples/.*)", pages, re.M)
    assert commands
    for command in commands:
        with pytest.raises(SystemExit) as stopped:
            main(shlex.split(command, comments=True))
        assert stopped.value.code == int(command.partition("# exits with")[2] or 0), command
