"""The cases that every problem has: commands, methods, reading, writing and checking."""

import json
import tempfile
from functools import partial
from itertools import count
from pathlib import Path
from xml.etree import ElementTree

import inputs
import numpy as np
import pandas as pd
import peers
import polars as pl
import vrplib
from case import Case, python
from inputs import instance_file, items, legs, orders, square, stops

import learnopt

BATCH = 8
FILE_NUMBERS = count()
KINDS = {"tour": "tsp", "fleet": "vrp", "knapsack": "knapsack", "program": "setcover"}
SUFFIXES = {"tour": ".tsp", "fleet": ".vrp", "knapsack": ".kp", "program": ".mps"}


def command(problem, script, *options, cold=False):
    """The peer is a script that reads the same file, and solves it."""

    def calls(size):
        path = instance_file(KINDS[problem], SUFFIXES[problem], size)

        def ours():
            cache = {"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=".")} if cold else {}
            python("-m", "learnopt", "solve", path, *options, **cache)

        return ours, script and partial(python, "-c", script, path)

    return calls


LKH = """import sys, elkai
rows = [line.split() for line in open(sys.argv[1]) if line[0].isdigit()]
print(elkai.Coordinates2D({n: (float(x), float(y)) for n, x, y in rows}).solve_tsp(runs=1))"""
PYVRP = """import sys, pyvrp
print(pyvrp.solve(pyvrp.read(sys.argv[1], "exact"), pyvrp.stop.MaxIterations(250)))"""
ORTOOLS = """import sys
from ortools.algorithms.python.knapsack_solver import KnapsackSolver, SolverType
(_, room), *rows = ([int(1e6 * float(n)) for n in line.split()] for line in open(sys.argv[1]))
solver = KnapsackSolver(SolverType.KNAPSACK_MULTIDIMENSION_BRANCH_AND_BOUND_SOLVER, "")
solver.init([value for value, _ in rows], [[weight for _, weight in rows]], [room])
print(solver.solve())"""
SCIP = """import sys, pyscipopt
model = pyscipopt.Model(); model.readProblem(sys.argv[1]); model.optimize()"""


def solving(problem, peer, count=1, **options):
    def calls(size):
        given = inputs.instances(KINDS[problem], size, count)
        if problem == "program":
            given = [inputs.saved(each, f"program-{n}.mps") for n, each in enumerate(given)]

        def ours():
            if count == 1:
                return float(learnopt.solve(given[0], threads=1, **options).objective)
            return float(sum(each.objective for each in learnopt.solve_many(given, **options)))

        return ours, peer and (lambda: sum(map(peer, given)))

    return calls


def batch_of_programs(count):
    """It grows by the number of programs, since each one's time grows too fast with its size."""
    return solving("program", peers.scip, count)(50)


def reading(make, peer, **options):
    def calls(size):
        path = make(size)
        return partial(learnopt.read, path, **options), partial(peer, path)

    return calls


def reading_table(table, suffix):
    def calls(size):
        if suffix == "frame":
            source, peer = table(size), lambda frame: frame.to_numpy().tolist()
        elif suffix == "polars":
            source, peer = pl.DataFrame(table(size).to_dict("list")), pl.DataFrame.rows
        else:
            source = inputs.table_file(table, suffix, size)
            peer = peers.read_xlsx if suffix == ".xlsx" else pd.read_csv
        options = inputs.options_for(table, size)
        return partial(learnopt.read, source, **options), partial(peer, source)

    return calls


def load_json(path):
    return json.loads(path.read_text())


def to_new_files(suffix, write):
    """Replacing a file would also time the wait for the disk, which only learnopt asks for."""
    return lambda: write(Path(f"written-{next(FILE_NUMBERS)}{suffix}"))


def writing(problem, suffix):
    """The peer writes the same rows or document, which it is handed ready."""

    def peer_for(instance, result):
        if suffix == ".html":
            return partial(peers.write_html, result.table())
        if suffix in (".png", ".svg"):
            routes = result.solution if problem == "fleet" else [{"stops": result.solution}]
            order = [stop for route in routes for stop in route["stops"]]
            return partial(peers.draw, getattr(instance, "locations", instance).points[order])
        if suffix in (".csv", ".xlsx"):
            return partial(
                peers.write_csv if suffix == ".csv" else peers.write_xlsx, result.table()
            )
        result.save(path := Path(f"{problem}{suffix}"))
        if suffix == ".geojson":
            document = load_json(path)
            return lambda other: other.write_text(json.dumps(document))
        if suffix == ".gpx":
            return ElementTree.parse(path).write
        lines = [line.split() for line in path.read_text().splitlines()]
        return lambda other: other.write_text("\n".join(map(" ".join, lines)))

    def calls(size):
        instance, result = inputs.solved(problem, size)
        ours = result.plot if suffix in (".png", ".svg", ".html") else result.save
        peer = peer_for(instance, result)
        return to_new_files(suffix, ours), peer and to_new_files(suffix, peer)

    return calls


def checking(problem, suffix, peer):
    def calls(size):
        instance, result = inputs.solved(problem, size)
        given, known = Path(f"solution{suffix}"), instance
        if suffix:
            result.save(given)
            theirs = given
        else:
            given, theirs = result, [route["stops"] for route in result.solution]
        if problem == "program":
            known = peers.scip_model(result.file)
        return lambda: float(learnopt.check(instance, given).objective), lambda: peer(known, theirs)

    return calls


def stepping(name, decision):
    """An episode of up to `size` nodes. Plain SCIP has the same settings, and a cheap rule."""

    def calls(size):
        from learnopt.problems.milp.training.decisions.episodes import lean_settings

        path = instance_file("auction", ".mps", 100)
        settings = {"limits/nodes": size, "branching/mostinf/priority": 50_000}
        settings |= {"separating/maxroundsroot": 3}
        env = getattr(learnopt, name)(learnopt.read(path), set=settings)

        def episode():
            env.reset(seed=0)
            while not any(env.step(0)[2:4]):
                pass

        def plain():
            peers.scip(path, lean_settings(decision) | settings)

        return episode, plain

    return calls


read_vrplib = partial(vrplib.read_instance, compute_edge_weights=False)
read_solomon = partial(read_vrplib, instance_format="solomon")
BRIEFLY = {"iterations": 2000}
TABLES = {"tour": stops, "fleet": orders, "knapsack": items}
READERS = {".csv": "pandas", ".xlsx": "openpyxl", "frame": "pandas, to lists"}
WRITERS = {".csv": "csv", ".xlsx": "XlsxWriter", ".geojson": "json", ".gpx": "ElementTree"}
WRITERS |= {".sol": "str.join", ".tour": "str.join", ".html": "str.join"}
WRITERS |= {".png": "matplotlib", ".svg": "matplotlib"}
OUTPUTS = {
    "tour": (".csv", ".xlsx", ".tour", ".geojson", ".png", ".svg", ".html"),
    "fleet": (".csv", ".xlsx", ".sol", ".geojson", ".gpx", ".png", ".html"),
    "knapsack": (".csv", ".xlsx"),
    "program": (".csv", ".xlsx", ".sol"),
}


def rows_for(suffix):
    return 500 if suffix == ".xlsx" else 2000


CASES = [
    Case("command tour", 60, "LKH", command("tour", LKH)),
    Case("command fleet", 60, "PyVRP", command("fleet", PYVRP, "--iterations", 2000)),
    Case("command knapsack", 200, "OR-Tools", command("knapsack", ORTOOLS)),
    Case("command program", 100, "SCIP", command("program", SCIP), grows=False),
    Case("solve tour", 100, "LKH", solving("tour", peers.lkh)),
    Case("solve fleet", 60, "PyVRP", solving("fleet", peers.pyvrp, **BRIEFLY)),
    Case("solve knapsack", 200, "OR-Tools", solving("knapsack", peers.branch_and_bound)),
    Case("solve program", 100, "SCIP", solving("program", peers.scip, method="scip"), grows=False),
    Case("solve_many tours", 30, "LKH", solving("tour", peers.lkh, BATCH)),
    Case("solve_many fleets", 20, "PyVRP", solving("fleet", peers.pyvrp, BATCH, **BRIEFLY)),
    Case(
        "solve_many knapsacks", 200, "OR-Tools", solving("knapsack", peers.branch_and_bound, BATCH)
    ),
    Case("solve_many programs", BATCH, "SCIP", batch_of_programs),
    Case(
        "method tour exact",
        30,
        "CP-SAT",
        solving("tour", peers.circuit, method="exact"),
        grows=False,
    ),
    Case(
        "method tour christofides",
        30,
        "NetworkX",
        solving("tour", peers.christofides, method="christofides"),
    ),
    Case("method tour nearest", 1000, "NumPy", solving("tour", peers.nearest, method="nearest")),
    Case("method fleet savings", 60, "OR-Tools", solving("fleet", peers.savings, method="savings")),
    Case("method knapsack ratio", 2000, "a loop", solving("knapsack", peers.ratio, method="ratio")),
    Case(
        "method knapsack random",
        200,
        "a loop",
        solving("knapsack", peers.random_orders, method="random"),
    ),
    Case(
        "method program highs",
        100,
        "HiGHS",
        solving("program", peers.highs, method="highs"),
        grows=False,
    ),
    *(
        Case(
            f"method {problem} {method}", size, "", solving(problem, None, method=method, **options)
        )
        for problem in TABLES
        for method, size, options in [
            ("greedy", 100, {}),
            ("sample", 50, {"samples": 16}),
            ("active-search", 20, {"samples": 16}),
        ]
    ),
    *(
        Case(f"read {problem} {suffix}", rows_for(suffix), peer, reading_table(table, suffix))
        for problem, table in TABLES.items()
        for suffix, peer in READERS.items()
    ),
    Case("read tour quoted .csv", 2000, "pandas", reading_table(inputs.addresses, ".csv")),
    Case("read tour polars", 2000, "polars, to rows", reading_table(stops, "polars")),
    Case("read matrix frame", 40_000, "pandas, to lists", reading_table(square, "frame")),
    Case("read matrix .csv", 40_000, "pandas", reading_table(square, ".csv")),
    Case("read legs .csv", 10_000, "pandas", reading_table(legs, ".csv")),
    Case("read osrm", 40_000, "json", reading(inputs.osrm, load_json)),
    Case("read geojson", 2000, "json", reading(inputs.geojson, load_json)),
    Case("read gpx", 2000, "ElementTree", reading(inputs.gpx, ElementTree.parse)),
    Case("read vroom", 2000, "json", reading(inputs.vroom, load_json, speed=40)),
    Case("read vroom matrix", 40_000, "json", reading(inputs.vroom_matrix, load_json)),
    Case("read li-lim", 2000, "NumPy", reading(inputs.li_lim, partial(np.loadtxt, skiprows=1))),
    Case(
        "read pisinger",
        2000,
        "pandas",
        reading(inputs.pisinger, partial(pd.read_csv, skiprows=5, header=None)),
    ),
    Case(
        "read setcover",
        400,
        "NumPy",
        reading(inputs.setcover, partial(np.fromfile, dtype=int, sep=" ")),
    ),
    Case(
        "read tsplib", 2000, "vrplib", reading(partial(instance_file, "tsp", ".tsp"), read_vrplib)
    ),
    Case(
        "read vrplib", 2000, "vrplib", reading(partial(instance_file, "vrp", ".vrp"), read_vrplib)
    ),
    Case("read solomon", 2000, "vrplib", reading(inputs.solomon, read_solomon)),
    Case(
        "read knapsack .kp",
        2000,
        "pandas",
        reading(partial(instance_file, "knapsack", ".kp"), partial(pd.read_csv, sep=" ")),
    ),
    Case(
        "read program .mps",
        400,
        "SCIP",
        reading(partial(inputs.program_file, ".mps"), peers.scip_model),
    ),
    Case(
        "read program .lp",
        400,
        "SCIP",
        reading(partial(inputs.program_file, ".lp"), peers.scip_model),
    ),
    *(
        Case(
            f"write {problem} {suffix}", rows_for(suffix), WRITERS[suffix], writing(problem, suffix)
        )
        for problem, suffixes in OUTPUTS.items()
        for suffix in suffixes
    ),
    Case("check tour .csv", 2000, "a loop", checking("tour", ".csv", peers.check_tour)),
    Case("check fleet result", 2000, "a loop", checking("fleet", "", peers.check_routes)),
    Case("check fleet .sol", 2000, "a loop", checking("fleet", ".sol", peers.check_plan)),
    Case("check knapsack .csv", 2000, "a loop", checking("knapsack", ".csv", peers.check_knapsack)),
    Case("check program .sol", 2000, "SCIP", checking("program", ".sol", peers.check_program)),
    Case("step branching", 30, "SCIP", stepping("BranchingEnv", "branch")),
    Case("step node selection", 30, "SCIP", stepping("NodeSelectionEnv", "node")),
    Case("step cut selection", 30, "SCIP", stepping("CutSelectionEnv", "cut")),
    *(
        Case(
            f"cold {problem}",
            size,
            "",
            command(problem, None, *options, cold=True),
            grows=False,
            warms_up=False,
        )
        for problem, size, options in [
            ("tour", 60, ()),
            ("fleet", 60, ("--iterations", 2000)),
            ("program", 100, ()),
            ("knapsack", 200, ()),
        ]
    ),
]
