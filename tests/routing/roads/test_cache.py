import os
import shutil
import signal
import subprocess
import sys
import time
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import learnopt
from learnopt.core.errors import InputError
from learnopt.routing.roads import map_file

pytest.importorskip("osrm")

VADUZ = Path(__file__).parents[3] / "examples/vaduz.osm.pbf"
SHOPS = {"depot": (47.1411, 9.5215), "shop": (47.165, 9.51)}


@pytest.fixture
def stops(town, sheet):
    return sheet(depot=town.depot, corner=town.corner)


@pytest.fixture
def programs(monkeypatch):
    """The names of those that are run."""
    run, names = map_file._run, []

    def spy(command, *others, **environment):
        names.append(Path(command[0]).name if "LUA_PATH" in environment else "cut")
        return run(command, *others, **environment)

    monkeypatch.setattr(map_file, "_run", spy)
    return names


def test_a_map_is_prepared_once_by_its_content(town, stops, tmp_path, empty_cache, programs):
    first = learnopt.read(stops, roads=town.map)
    copy = Path(shutil.copy(town.map, tmp_path / "copy (1).osm"))
    learnopt.read(stops, roads=copy)
    assert programs.count("osrm-extract") == 1
    copy.write_text(copy.read_text().replace("residential", "primary"))
    assert learnopt.read(stops, roads=copy).costs[0, 1] < first.costs[0, 1]


def test_tomorrows_stops_use_todays_cut(town, sheet, empty_cache, programs, monkeypatch):
    monkeypatch.setattr(map_file, "LARGE_BYTES", 0)
    learnopt.read(sheet(depot=town.depot, corner=town.corner, farm=town.farm), roads=town.map)
    learnopt.read(sheet(depot=town.depot, middle=town.middle), roads=town.map)
    assert programs.count("cut") == programs.count("osrm-extract") == 1


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (VADUZ.read_bytes()[:300_000], "cut off"),
        (VADUZ.read_bytes()[:20], "cut off"),
        (b"<html>Not found</html>", "cannot read it as a map"),
        (b"", "cannot read it as a map"),
    ],
    ids=["most", "little", "page", "empty"],
)
def test_a_wrong_map(sheet, tmp_path, empty_cache, monkeypatch, content, cause, is_large):
    monkeypatch.setattr(map_file, "LARGE_BYTES", -1 if is_large else 10**9)
    (tmp_path / "map.osm.pbf").write_bytes(content)
    with pytest.raises(InputError, match=f"map.osm.pbf: .*{cause}"):
        learnopt.read(sheet(**SHOPS), roads=tmp_path / "map.osm.pbf")
    assert not list(empty_cache.glob("*"))


def test_a_map_with_no_roads_for_the_profile(town, stops, tmp_path, empty_cache):
    paths = tmp_path / "paths.osm"
    paths.write_text(town.map.read_text().replace("residential", "footway"))
    with pytest.raises(InputError, match="for the profile car: There are no edges"):
        learnopt.read(stops, roads=paths)
    assert not list(empty_cache.glob("*car*"))


def test_a_full_disk(town, stops, empty_cache, monkeypatch):
    """Here the disk fills while OSRM writes."""
    run = map_file._run

    def failing(command, *others, **environment):
        is_last = "customize" in str(command[0])
        return run(
            [sys.executable, "-c", "exit(1)"] if is_last else command, *others, **environment
        )

    with monkeypatch.context() as full:
        full.setattr(map_file, "_run", failing)
        full.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(0))
        with pytest.raises(InputError, match=r"the disk is full.*LEARNOPT_MAP_CACHE"):
            learnopt.read(stops, roads=town.map)
    assert [entry.name.count("-") for entry in empty_cache.iterdir()] == [2]
    assert learnopt.read(stops, roads=town.map).costs[0, 1] > 0


def test_a_cache_that_cannot_be_made(town, stops, monkeypatch):
    monkeypatch.setenv("LEARNOPT_MAP_CACHE", str(stops))
    with pytest.raises(InputError, match="cannot keep the prepared map there"):
        learnopt.read(stops, roads=town.map)


def test_a_damaged_entry_is_made_again(town, stops, empty_cache, programs):
    learnopt.read(stops, roads=town.map)
    [graph] = empty_cache.glob("*/map.osrm.mldgr")
    whole = graph.stat().st_size
    graph.unlink()
    graph.write_bytes(b"")
    learnopt.read(stops, roads=town.map)
    assert (graph.stat().st_size, programs.count("osrm-extract")) == (whole, 2)


def test_two_runs_at_once(town, stops, empty_cache, programs):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: learnopt.read(stops, roads=town.map), range(2))
    assert programs.count("cut") == 2
    assert (first.costs == second.costs).all()
    assert [entry.name[:4] for entry in empty_cache.iterdir()] == ["map-", "map-"]


def test_ctrl_c(sheet, empty_cache):
    script = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from learnopt.cli.main import main; main()"
    )
    command = [sys.executable, "-c", script, "solve", sheet(**SHOPS), "--roads", VADUZ]
    with subprocess.Popen([*command, "--profile", "foot"], stderr=subprocess.PIPE) as process:
        while process.poll() is None and not list(empty_cache.glob("unfinished-*/map.osrm*")):
            time.sleep(0.005)
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert not [*empty_cache.glob("unfinished-*"), *empty_cache.glob("*foot*")]


def test_entries_long_unused_are_removed(town, stops, empty_cache):
    for name, days in [("map-old", 100), ("map-recent", 30), ("unfinished-0", 2), ("mine", 400)]:
        (empty_cache / name).mkdir(parents=True)
        os.utime(empty_cache / name, (time.time() - days * 86400,) * 2)
    learnopt.read(stops, roads=town.map)
    names = {entry.name for entry in empty_cache.iterdir()}
    assert names & {"map-old", "map-recent", "unfinished-0", "mine"} == {"map-recent", "mine"}
