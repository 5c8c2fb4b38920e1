"""What --roads costs in time and memory, on stops at a map's own addresses.

python benchmarks/roads.py liechtenstein.osm.pbf
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np
import osmium
from osmium import osm

SOLVE = "from learnopt.cli.main import main; main()"
# A few addresses are mountain huts, far from any road.
READ = """import learnopt, sys
learnopt.read(sys.argv[1], roads=sys.argv[2], vehicles=1, capacity=2000, max_off_road=5000)"""
FLEET = ["--vehicles", "10", "--capacity", "25"]
REPEATS = 5
ID_STEPS = {"n": 10**10, "w": 2 * 10**9, "r": 10**8}


def write_stops(source, path, count):
    """A depot and this many stops."""
    ways = osmium.FileProcessor(source).with_locations()
    ways.with_filter(osmium.filter.KeyFilter("addr:housenumber"))
    places = [(way.nodes[0].lat, way.nodes[0].lon) for way in ways if way.is_way()]
    chosen = np.random.default_rng(1).choice(places, count + 1, replace=False)
    rows = [f"stop {n},{lat},{lon},{int(n > 0)}\n" for n, (lat, lon) in enumerate(chosen)]
    path.write_text("".join(["name,lat,lon,demand\n", *rows]))


def write_ten_copies(source, path):
    """Side by side in two rows, with the original in the middle of the lower one."""
    box = osmium.FileProcessor(source).header.box()
    wide, high = box.top_right.lon - box.bottom_left.lon, box.top_right.lat - box.bottom_left.lat
    shifts = list(product((0, high), wide * np.array([0, -2, -1, 1, 2])))
    with osmium.SimpleWriter(path) as writer:
        for kind, (copy, (north, east)) in product(
            (osm.NODE, osm.WAY, osm.RELATION), enumerate(shifts)
        ):
            for each in osmium.FileProcessor(source, kind):
                if kind == osm.NODE:
                    moved = {"location": (each.lon + east, each.lat + north)}
                elif kind == osm.WAY:
                    moved = {"nodes": [node.ref + copy * ID_STEPS["n"] for node in each.nodes]}
                else:
                    members = ((m.type, m.ref, m.role) for m in each.members)
                    moved = {"members": [(t, n + copy * ID_STEPS[t], r) for t, n, r in members]}
                writer.add(each.replace(id=each.id + copy * ID_STEPS[each.type_str()], **moved))


def run(cache, script, *words):
    """Seconds on the clock, CPU seconds with those of its programs, and the most MB of any."""
    began, environment = time.perf_counter(), os.environ | {"LEARNOPT_MAP_CACHE": str(cache)}
    command = [sys.executable, "-c", script, *map(str, words)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=environment, **quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main(source, folder):
    few, many, large = folder / "200.csv", folder / "2000.csv", folder / "ten.osm.pbf"
    page, kept = folder / "plan.html", folder / "cache"
    write_stops(source, few, 200)
    write_stops(source, many, 2000)
    write_ten_copies(source, large)
    day = [SOLVE, "solve", few, *FLEET]
    rows = {
        "200 stops on straight lines": (kept, *day, "--speed", 30),
        "on a prepared map": (kept, *day, "--roads", source),
        "straight lines, with the page": (kept, *day, "--speed", 30, "--plot", page),
        "a prepared map, with the page": (kept, *day, "--roads", source, "--plot", page),
        "the map's first use": (None, *day, "--roads", source),
        "the first use of ten copies": (None, *day, "--roads", large),
        "reading 2,000 stops, with their table": (kept, READ, many, source),
    }
    for name, (cache, *command) in rows.items():
        if cache:
            run(cache, *command)
        runs = [run(cache or tempfile.mkdtemp(dir=folder), *command) for _ in range(REPEATS)]
        clock, cpu, memory = map(statistics.median, zip(*runs, strict=True))
        print(f"{name}: {clock:.2f} s, {cpu:.2f} CPU s, {memory:.0f} MB", flush=True)
    print(f"the page: {page.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
