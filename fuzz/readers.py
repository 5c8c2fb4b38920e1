"""Fuzz a reader with atheris: `python fuzz/readers.py TARGET -max_total_time=30`.

Whatever a file holds, reading it must give a sound instance or an InputError. An input's first byte
chooses the options, and what follows a form feed is the file of --matrix.
"""

import io
import sys
import tempfile
import warnings
import zipfile
from functools import partial
from pathlib import Path

import atheris
import numpy as np
import openpyxl

with atheris.instrument_imports(include=["learnopt"]):
    from learnopt.api.read import read_all
    from learnopt.core.errors import InputError

STOPS = 'id,name,lat,lon\n31,"A, b",1.5,2\n7,B,3,4\n20,C,5,6\n'
SHEET = "xl/worksheets/sheet1.xml"
SEEDS = {
    "stops": [
        STOPS,
        "Title;;\nx;y;name\n1,5;2.000,5;a\n3;4;b",
        "# x y\n1 2 3\n2 4 5\n3 1 1\n4 0 0",
    ],
    "costs": [
        ",A,B,C,notes\nA,0,1,2,x\nB,3,0,,y\nC,5,6,0,",
        "0;;\n3;0;\n-5;6,5;0",
        "id,1,2\n1,0,5\n2,5,0",
        "from,to,cost\nA,B,1\nB,A,2\nB,C,3\nb,B,1",
        STOPS + "\f,A,B,C\nA,0,1,2\nB,3,0,\nC,5,6,0",
        STOPS + "\ffrom,to,km\n31,7,1\n7,20,2\n31,20,3",
    ],
    "tsplib": [
        "TYPE:TSP\nDIMENSION:2\nEDGE_WEIGHT_TYPE:GEO\nNODE_COORD_SECTION\n1 0 0\n2 1 1\n"
        "FIXED_EDGES_SECTION\n1 2\n-1\nEOF",
        "DIMENSION:3\nEDGE_WEIGHT_TYPE:EXPLICIT\nEDGE_WEIGHT_FORMAT:UPPER_ROW\n"
        "EDGE_WEIGHT_SECTION\n5 6 7\nDISPLAY_DATA_SECTION\n1 0 0\n2 1 1\n3 2 2",
    ],
    "vrplib": [
        "TYPE:VRPTW\nDIMENSION:2\nVEHICLES:1\nCAPACITY:5\nEDGE_WEIGHT_TYPE:EUC_2D\n"
        "NODE_COORD_SECTION\n1 0 0\n2 1 1\nDEMAND_SECTION\n# c\n1 0\n2 1\n"
        "TIME_WINDOW_SECTION\n1 0 9\n2 1 5\nRELEASE_TIME_SECTION\n1 0\n2 1\n"
        "VEHICLES_RELOAD_DEPOT_SECTION\n1 1\nDEPOT_SECTION\n1\nEOF"
    ],
    "vroom": [
        '{"vehicles":[{"id":1,"start_index":0,"capacity":[2],"speed_factor":2,'
        '"breaks":[{"id":1,"service":1,"time_windows":[[1,5]]}],"steps":[{"type":"job","id":1}]}],'
        '"jobs":[{"id":1,"location_index":1,"setup":1,"time_windows":[[0,2],[4,9]]}],'
        '"matrices":{"car":{"durations":[[0,1],[1,0]]}}}'
    ],
    "gpx": [
        '<gpx><wpt lat="1" lon="2"><name>A</name><ele>3</ele><extensions><kg>4</kg></extensions>'
        '</wpt><rte><rtept lat="1.5" lon="2"><name>B</name></rtept></rte></gpx>'
    ],
    "osrm": ['{"durations":[[0,1],[null,0]],"sources":[{"location":[1,2]},{"location":[3,4]}]}'],
    "mps": [
        "NAME\nROWS\n N c\n G r\nCOLUMNS\n x c 1 r 1\n y r 2\nRHS\n R r 2\nRANGES\n R r 1\n"
        "BOUNDS\n UP B x 1\n BV B y\nQUADOBJ\n x x 2\nENDATA"
    ],
    "lp": ["Maximize\n 3 x[1] + y\nSubject To\n c: x[1] + y <= 4\nBounds\n y <= 1\nGen\n y\nEnd"],
    "setcover": ["2 3\n4 5 6\n1\n3\n2\n1 2"],
    "knapsack": [
        "name,weight,value\ntent,4,7\nstove,6.5,9\nlamp,1,2",
        "3 10\n7 4\n9 6.5\n2 1\n0 1 1",
        "2\n0 7 4\n1 9 6\n10",
        "one\nn 2\nc 10\nz 9\ntime 0.00\n1,7,4,0\n2,9,7,1\n-----\n",
    ],
}
TABLE_OPTIONS = [
    *({"columns": columns} for columns in ("1", "2,3", "1,2,3", "a,x,y", "from,to,c", "")),
    *({"format": name} for name in ("matrix", "legs", "edges", "latlon", "points")),
    {"format": "matrix", "columns": "1"},
    {"cost": "distance"},
    {"capacity": 5},
]
KNAPSACK_OPTIONS = [
    *({"capacity": 5, "columns": columns} for columns in (None, "2,3", "3,1,2", "a,weight,value")),
    *({"format": name} for name in ("knapsack", "pisinger", "jooken")),
]


def check(folder, name, choices, content):
    options = dict([*choices, *[{}] * 256][-1 if not content else content[0]])
    main, _, matrix = content[1:].partition(b"\f")
    (folder / name).write_bytes(workbook_with(main) if name.endswith(".xlsx") else main)
    if matrix:
        options["matrix"] = folder / "costs.csv"
        options["matrix"].write_bytes(matrix)
    try:
        instances = read_all(folder / name, **options)
    except InputError:
        return
    for instance in instances:
        if instance.problem == "milp":
            assert instance.size > 0
            continue
        assert len(instance.labels_of(range(instance.size))) == instance.size
        if instance.problem == "tsp":
            assert instance.size > 0
            assert (instance.cost_matrix() > -np.inf).all()
        elif instance.problem == "knapsack":
            assert instance.whole.capacity >= instance.evaluate([]) == 0


def workbook_parts():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in (["name", "x", "y"], ["A", 1.5, 2], ["B", 3, "=B3"]):
        book.active.append(row)
    book.save(saved)
    archive = zipfile.ZipFile(saved)
    return {name: archive.read(name) for name in archive.namelist()}


PARTS = workbook_parts()
SEEDS["xlsx"] = [PARTS[SHEET].decode(), PARTS[SHEET].decode().replace("<f>B3</f><v />", "<v>4</v>")]


def workbook_with(sheet):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        for name, part in (PARTS | {SHEET: sheet}).items():
            archive.writestr(name, part)
    return saved.getvalue()


def main():
    if len(sys.argv) < 2 or sys.argv[1] not in SEEDS:
        sys.exit(f"Give a target, then any of libFuzzer's options. Targets: {', '.join(SEEDS)}.")
    target, folder = sys.argv[1], Path(tempfile.mkdtemp(prefix="learnopt-fuzz-"))
    (folder / "corpus").mkdir()
    for number, seed in enumerate(SEEDS[target]):
        for first in (0, 255):
            (folder / f"corpus/{number}-{first}").write_bytes(bytes([first]) + seed.encode())
    suffixes = {"tsplib": ".tsp", "osrm": ".json", "xlsx": ".xlsx", "mps": ".mps", "lp": ".lp"}
    suffixes |= {"vrplib": ".vrp", "vroom": ".json", "gpx": ".gpx"}
    name = "in" + suffixes.get(target, ".csv")
    choices = {
        **dict.fromkeys(("stops", "costs", "xlsx"), TABLE_OPTIONS),
        "knapsack": KNAPSACK_OPTIONS,
        "setcover": [{"format": "setcover"}],
    }.get(target, [])
    warnings.simplefilter("error")
    arguments = [sys.argv[0], f"-artifact_prefix={folder}/", "-timeout=5", *sys.argv[2:]]
    atheris.Setup([*arguments, str(folder / "corpus")], partial(check, folder, name, choices))
    atheris.Fuzz()


if __name__ == "__main__":
    main()
