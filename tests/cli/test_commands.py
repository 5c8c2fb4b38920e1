import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import learnopt
from learnopt.api.generate import generate
from learnopt.core.result import Answer
from learnopt.problems.tsp import baselines

STOPS = "name,x,y\n[red]A,0,0\nB\x1b[2J,3,0\nC,3,4\nD,0,4\n"
QUICK = ("--method", "nearest")


@pytest.fixture
def run(tmp_path, monkeypatch, cli):
    """Run a command in a folder that holds stops.csv; gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    Path("stops.csv").write_text(STOPS)
    return cli


def test_the_summary_shows_labels_as_plain_text(run):
    status, out, err = run("solve", "stops.csv", *QUICK)
    assert status == 0
    assert "length 14" in out
    assert "[red]A -> B [2J -> C -> D -> [red]A" in out
    assert "Error" not in err


def test_json_is_alone_on_standard_output(run):
    route = ("--start", "D", "--open", "--output", "new/o.csv")
    status, out, _ = run("solve", "stops.csv", *QUICK, *route, "--json")
    result = json.loads(out)
    assert (status, result["solution"], result["objective"]) == (0, [3, 2, 1, 0], 10)
    assert learnopt.read("new/o.csv").labels == result["labels"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--output", "stops.csv"], "would overwrite the input"),
        (["--output", "."], "would overwrite the input"),
        (["--output", "link.csv"], "would overwrite the input"),
        (["--output", "o.pdf"], "Unknown --output extension"),
        (["--output", "o.geojson"], "needs latitude"),
        (["--output", "stops.csv/o.csv"], "is not a folder"),
        (["--plot", "o.jpg"], "Unknown --plot extension"),
        (["stops.csv", "--output", "o.csv"], "names a folder"),
        (["--start", "Z"], "not the label of any stop"),
        (["--samples", "3"], "--samples does not apply"),
        (["--time-limit", "nan"], "above 0"),
    ],
)
def test_bad_options_are_refused_before_solving(run, arguments, message):
    Path("link.csv").hardlink_to("stops.csv")
    status, out, err = run("solve", "stops.csv", *arguments, *QUICK)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert Path("stops.csv").read_text() == STOPS


def test_a_batch_reports_bad_files_and_solves_the_rest(run):
    Path("day").mkdir()
    files = {"Stops.csv": "x,y\n0,0\n1,0", "bad.csv": "x,y\n1,?", "notes.md": "", "~$a.xlsx": ""}
    for name, content in files.items():
        Path("day", name).write_text(content)
    status, out, err = run(
        "solve", "gone.csv", "day", "stops.csv", *QUICK, "--json", "--output", "o"
    )
    assert status == 2
    records = [json.loads(line) for line in out.splitlines()]
    assert [record.get("objective") for record in records] == [None, 2, None, 14]
    assert [Path(r["file"]).name for r in records if "error" in r] == ["gone.csv", "bad.csv"]
    assert err.count("Error") == 2
    assert "gone.csv: no such file" in err
    assert "bad.csv, line 2" in err
    assert {path.name for path in Path("o").iterdir()} == {"Stops.csv", "stops-2.csv"}


ITEMS = "item,weight,value\nA,1,3\nB,2,4\n"
OUTPUTS = [
    (STOPS, ["--output", "o/", *QUICK], "a.csv"),
    (STOPS, ["--plot", "o/", *QUICK], "a.png"),
    (ITEMS, ["--output", "o/", "--capacity", "2", "--method", "ratio"], "a.csv"),
    ("NAME\nROWS\n N c\nCOLUMNS\n x c 1\nENDATA\n", ["--output", "o/"], "a.sol"),
]


@pytest.mark.parametrize(("content", "options", "name"), OUTPUTS)
def test_a_folders_file_is_replaced_only_if_learnopt_wrote_it(run, content, options, name):
    Path("a.txt").write_text(content)
    assert [run("solve", "a.txt", *options)[0] for _ in range(2)] == [0, 0]
    Path("o", name).write_text(ITEMS)
    status, _, err = run("solve", "a.txt", *options)
    assert (status, Path("o", name).read_text()) == (2, ITEMS)
    assert "not as learnopt wrote it" in err


@pytest.mark.parametrize(("content", "options", "name"), OUTPUTS)
def test_yesterdays_output_does_not_pass_for_that_of_a_bad_file(run, content, options, name):
    Path("day").mkdir()
    for _ in range(2):
        Path("day/a.txt").write_text(content)
        assert run("solve", "day", *options)[0] == 0
        yesterday = Path("o", name).read_bytes()
        Path("day/a.txt").write_text("")
        status, out, _ = run("solve", "day", *options, "--json")
        assert (status, list(json.loads(out))) == (2, ["file", "error"])
        assert not Path("o", name).exists()
        assert Path("o", f"{name}.stale").read_bytes() == yesterday


@pytest.mark.skipif(sys.platform == "win32", reason="ctypes turns a crash into OSError there.")
def test_a_crash_in_a_single_solve_says_where_it_happened(tmp_path):
    (tmp_path / "a.lp").write_text("Max\n a + b\nST\n a + b <= 1\nBinary\n a b\nEnd\n")
    code = """
import ctypes, pyscipopt
from learnopt.cli.main import main
crashing = {"optimizeNogil": lambda _: ctypes.string_at(0)}
pyscipopt.Model = type("Model", (pyscipopt.Model,), crashing)
main()
"""
    command = [sys.executable, "-c", code, "solve", "a.lp"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode != 0, done.stdout) == (True, "")
    assert "Segmentation fault" in done.stderr
    assert "scip/session.py" in done.stderr


def test_infeasible_is_an_answer_and_leaves_the_old_output(run):
    Path("m.csv").write_text(",A,B,C\nA,0,1,\nB,1,0,\nC,1,1,0")
    Path("o.csv").write_text("yesterday")
    status, out, err = run("solve", "m.csv", *QUICK, "--output", "o.csv")
    assert status == 0
    assert "infeasible" in out
    assert "'C'" in out
    assert "not written" in err
    assert Path("o.csv").read_text() == "yesterday"


def test_an_infeasible_program_points_to_explain(run):
    Path("p.lp").write_text("Min\n x\nST\n a: x >= 2\n b: x <= 1\nEnd\n")
    assert "--explain" in run("solve", "p.lp")[1]
    assert "--explain" not in run("solve", "p.lp", "--explain")[1]


def test_ctrl_c_prints_and_writes_the_best_so_far(run, monkeypatch):
    def interrupted(instance, job):
        signal.raise_signal(signal.SIGINT)
        assert job.budget.exhausted
        return Answer(np.array([0, 2, 1, 3]))

    monkeypatch.setattr(baselines, "nearest", interrupted)
    status, out, _ = run("solve", "stops.csv", *QUICK, "--json", "--output", "o.tour")
    assert (status, json.loads(out)["objective"]) == (130, 18)
    assert "1\n3\n2\n4\n-1" in Path("o.tour").read_text()


def test_a_table_with_a_capacity_is_a_knapsack(run):
    Path("items.csv").write_text("item;weight;value\nA;0,1;3\nB;0,2;4\nC;0,3;5")
    options = ("--capacity", "0.3", "--method", "ratio", "--output", "o.csv")
    status, out, _ = run("solve", "items.csv", *options, "--json")
    assert (status, json.loads(out)["labels"]) == (0, ["A", "B"])
    assert "C;" not in Path("o.csv").read_text()


@pytest.mark.parametrize(("kind", "field"), [("tsp", "points"), ("knapsack", "weights")])
def test_generated_files_hold_the_seeds_instances(run, kind, field):
    assert (
        run("generate", kind, "--size", "9", "--count", "2", "--seed", "3", "--output", "g")[0] == 0
    )
    first, second = (getattr(instance, field) for instance in learnopt.read_all("g"))
    assert np.array_equal(first, getattr(next(generate(kind, 9, seed=3)), field))
    assert not np.array_equal(first, second)
    assert not np.array_equal(first, getattr(next(generate(kind, 9, seed=4)), field))
    assert run("generate", kind, "--shape", "cube")[0] == 2


def test_models_describes_a_file(run):
    model = learnopt.Model("m", "tsp", {"kind": "guide"}, {"w": np.ones(5)}, results={"gap": 0.25})
    model.save("m.safetensors")
    status, out, _ = run("models", "m.safetensors")
    assert status == 0
    assert "weights: 5\n" in out
    assert "results:\n  gap: 0.25\n" in out
    assert run("models", "stops.csv")[0] == 2


def test_the_module_runs_without_heavy_imports():
    command = [sys.executable, "-X", "importtime", "-m", "learnopt", "--version"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout == f"learnopt {learnopt.__version__}\n"
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "numba", "torch", "matplotlib", "rich"}


def test_the_bundled_example_reads():
    instance = learnopt.read(Path(__file__).parents[2] / "examples/stops.csv")
    paris_to_london = instance.cost_matrix()[0, instance.labels.index("London")]
    assert paris_to_london == pytest.approx(344, abs=2)


def test_a_folder_of_days_ends_with_a_table(cli, tmp_path):
    (tmp_path / "mon.csv").write_text("name,x,y,demand\nD,0,0,0\nA,3,0,5\nB,0,4,5\n")
    (tmp_path / "tue.csv").write_text("name,x,y,demand\nD,0,0,0\nA,3,0,5\nB,0,4,9\n")
    status, out, _ = cli("solve", tmp_path, "--vehicles", 4, "--capacity", 6)
    header, _, *rows = [line.strip("|").split("|") for line in out.splitlines()[-4:]]
    assert status == 3
    assert [[cell.strip() for cell in row] for row in (header, *rows)] == [
        ["name", "status", "vehicles", "distance", "stops left out"],
        ["mon", "feasible", "2", "14", "0"],
        ["tue", "partial", "1", "6", "1"],
    ]
