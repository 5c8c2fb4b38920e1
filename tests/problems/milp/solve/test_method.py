import csv
import json
import os
import signal
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import pyscipopt
import pytest

import learnopt
from learnopt import MILP, InputError
from learnopt.api.generate import generate
from learnopt.backends.scip.parameters import defaults
from learnopt.core.model import Model
from learnopt.problems.milp.formats.read import parse_program
from learnopt.problems.milp.peers.scip_presets import warm_up_program

SMALL = """Maximize
 3 x + 2 y + z
Subject To
 c: x + y + z <= 4.5
Bounds
 x <= 3
Generals
 x y z
End
"""
HARD = next(generate("setcover", 1000))


def program(objective, *rows):
    return parse_program("\n".join([objective, "Subject To", *rows, "End\n"]), "lp")


@pytest.fixture
def run(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    Path("plan.lp").write_text(SMALL)
    return cli


def test_json_has_the_non_zeros_by_name_and_scip_is_silent(run):
    status, out, err = run("solve", "plan.lp", "--json")
    answer = json.loads(out)
    assert (status, err, answer["solution"]) == (0, "", {"x": 3, "y": 1})
    keys = "problem", "method", "model", "status", "objective", "bound", "labels"
    assert [answer[key] for key in keys] == ["milp", "scip", None, "optimal", 11, 11, None]


def test_the_log_goes_to_standard_error_when_it_is_asked_for(run):
    _, out, err = run("solve", "plan.lp", "--json", "--set", "display/verblevel=5")
    assert json.loads(out)["objective"] == 11
    assert "optimal solution found" in err


def test_the_summary_says_which_way_and_scip_reads_the_solution_back(run):
    assert "objective 11, maximised" in run("solve", "plan.lp", "--output", "best.sol")[1]
    model = pyscipopt.Model()
    model.readProblem("plan.lp")
    assert model.getSolObjVal(model.readSolFile("best.sol")) == 11
    run("solve", "plan.lp", "--output", "best.csv")
    assert Path("best.csv").read_text().split() == ["variable,value", "x,3", "y,1"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--plot a.png", "--plot does not apply"),
        ("--output a.tour", ".sol"),
        ("--iterations 5", "does not apply"),
        ("--capacity 5", "does not apply"),
        ("--gap 5", "0.01 for 1%"),
        ("--gap 0.1 --set limits/gap=0.2", "disagree"),
        ("--set limits/node=1", "Did you mean"),
        ("--model guide", "is for tsp"),
    ],
)
def test_wrong_options_are_refused(run, options, message):
    status, out, err = run("solve", "plan.lp", *options.split())
    assert (status, out) == (2, "")
    assert message in err


@pytest.mark.parametrize(
    ("rows", "status"),
    [
        (["y - z >= 1"], "unbounded"),
        (["y - z >= 1", "z - w >= 1", "w - y >= 1"], "infeasible"),
        (["x <= 1", "x >= 2"], "infeasible"),
    ],
)
def test_no_optimum(rows, status):
    result = learnopt.solve(program("Maximize x", *rows))
    assert (result.status, result.objective, result.bound) == (status, None, None)


def test_a_gap_stops_it_as_feasible():
    result = learnopt.solve(warm_up_program(), gap=0.2)
    assert (result.status, result.effort.finished) == ("feasible", True)
    assert result.objective < result.bound <= 1.2 * result.objective


def test_the_users_setting_beats_the_models_even_at_scips_default():
    name = "branching/pscost/priority"
    model = Model("mine", "milp", {"kind": "scip", "decisions": {}}, {}, settings={name: 100_000})
    for own, strong_branching in (({}, False), ({name: defaults()[name]}, True)):
        result = learnopt.solve(warm_up_program(), model=model, set={"limits/nodes": 5, **own})
        assert (result.model, result.effort.strong_branching_lps > 0) == ("mine", strong_branching)


def test_an_unfinished_solve_counts_to_the_time_limit():
    result = learnopt.solve(warm_up_program(), time_limit=1000, set=["limits/nodes=1"])
    gap = 1 - result.objective / result.bound
    assert (result.nodes, result.effort.counted_seconds) == (1, 1000)
    assert result.effort.integral == pytest.approx(1000 * gap, abs=result.seconds)


@pytest.mark.parametrize("values", [{"x": 4}, {"y": 0.5}, {"y": 5}, {"y": -1}, {"w": 1}])
def test_evaluate_refuses_what_is_not_a_solution(values):
    instance = parse_program(SMALL, "lp")
    assert instance.evaluate({"x": 1, "z": 2}) == 5
    with pytest.raises(AssertionError):
        instance.evaluate(values)


def test_from_scip_keeps_every_kind_of_constraint_and_leaves_the_model_alone():
    model = pyscipopt.Model("mine")
    model.hideOutput()
    x, y, z = (model.addVar(name, "I", ub=10) for name in ("x[0]", "the y", "z"))
    on, off = model.addVar("on", "B"), model.addVar("off", "B")
    model.addCons(x * x + y * y <= 30)
    model.addConsSOS1([y, z])
    model.addConsIndicator(z <= 2, on)
    model.addConsIndicator(x <= 4, on)
    model.addConsXor([on, off], True)
    model.setObjective(x + 3 * y + 2 * z + 20 * on + 7, "maximize")
    result = learnopt.solve(MILP.from_scip(model))
    assert model.getStageName() == "PROBLEM"
    model.optimize()
    assert (result.name, result.objective, result.solution["the y"]) == ("mine", 44, 5)
    assert model.getObjVal() == learnopt.solve(MILP.from_scip(model)).objective == 44


def test_from_scip_refuses_what_it_cannot_copy():
    model = pyscipopt.Model()
    model.addVar("x"), model.addVar("x")
    with pytest.raises(InputError, match="Rename 'x'"):
        MILP.from_scip(model)
    model.includeConshdlr(pyscipopt.Conshdlr(), "lazy", "", needscons=False)
    with pytest.raises(InputError, match="constraint handler"):
        MILP.from_scip(model)


def test_a_batch_skips_an_instance_that_crashes():
    @dataclass(frozen=True, eq=False)
    class Fatal(MILP):
        def evaluate(self, *_):
            os._exit(11)

    good = parse_program(SMALL, "lp")
    first, crashed, last = learnopt.solve_many([good, Fatal(good.linear_part), good], threads=1)
    assert (first.objective, crashed.status, last.objective) == (11, "unknown", 11)
    assert "ended its worker twice" in crashed.reason


def test_ctrl_c_in_a_batch_returns_the_incumbent_and_the_bound():
    user = os.getpid()

    def press():
        began = time.process_time()
        while time.process_time() < began + 1:
            time.sleep(0.05)
        os.kill(user, signal.SIGINT)

    class Impatient(MILP):
        def __setstate__(self, state):
            vars(self).update(state)
            threading.Thread(target=press).start()

    running, waiting = learnopt.solve_many([Impatient(HARD.linear_part), HARD], threads=1)
    assert (running.status, running.interrupted, waiting.status) == ("feasible", True, "unknown")
    assert running.bound < running.objective


@pytest.mark.parametrize("kind", ["setcover", "auction", "facility", "indset"])
def test_generated_files_hold_the_generated_programs(run, kind):
    paths = run("generate", kind, "--size", "6", "--count", "2")[1].split()
    assert paths[1] == f"{kind}-6-seed0-0001.mps"
    expected = learnopt.solve(next(generate(kind, 6, first=1)))
    assert learnopt.solve(paths[1]).objective == expected.objective > 0
    assert learnopt.solve(next(generate(kind, 1))).status == "optimal"
    assert "over the limit" in run("generate", kind, "--size", "999999")[2]


@pytest.mark.parametrize(
    "name", ["flugpl", "egout", "enigma", "MANN_a9.clq", "stein27_inf", "infeasible-mip0", "gas11"]
)
def test_miplib(data, name):
    folder = data / "milp/miplib3"
    rows = csv.DictReader((folder / "optima.csv").read_text().splitlines())
    [listed] = [row for row in rows if row["name"] == name]
    result = learnopt.solve(next(folder.glob(f"{name}.*")))
    assert result.status == listed["status"]
    assert (result.objective or 0) == pytest.approx(float(listed["optimum"] or 0))


def test_bench_names_a_peer_model_that_is_wrong(run):
    architecture = {"kind": "scip", "decisions": {}}
    Model("", "milp", architecture, {}, settings={"limits/gap": 0.5}).save("bad.safetensors")
    status, _, err = run("bench", "plan.lp", "--against", "bad.safetensors")
    assert status == 2
    assert "no model may set" in err


def test_plain_scip_starts_without_numba(run):
    command = [sys.executable, "-X", "importtime", "-m", "learnopt", "solve", "plan.lp"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "pyscipopt" in imported
    assert "numba" not in imported
