"""Starts, checks, duals and conflicts."""

import json
import re
import signal
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pyscipopt
import pytest
from scipy.optimize import Bounds, LinearConstraint, milp

import learnopt
from learnopt.backends.linear import LinearProgram
from learnopt.problems.milp.generator import generate
from learnopt.problems.milp.instance import MILP

BAKERY = """Maximize
 profit: 3 x[rye] + 2 y + 0.5 z + 7
Subject To
 oven: x[rye] + y + z <= 4.5
 order: y + z >= 1
Bounds
 x[rye] <= 3
 y <= 3
General
 x[rye] y
End
"""
both = pytest.mark.parametrize("method", ["scip", "highs"])


@pytest.fixture
def bakery(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "bakery.lp").write_text(BAKERY)
    return path


@both
@pytest.mark.parametrize("suffix", [".sol", ".csv", ".tsv", ".xlsx", ".json"])
def test_every_output_is_checked_and_started_from(bakery, suffix, method, caplog):
    path = bakery.with_name(f"best{suffix}")
    learnopt.solve(bakery, output=path)
    assert learnopt.check(bakery, path) == (18.25, [])
    result = learnopt.solve(bakery, method=method, initial=path, time_limit=1e-9)
    assert (result.objective, result.stopped_by) == (18.25, "time")
    assert not caplog.text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("scip.sol", "solution status: optimal\nobjective value:   12\nx[rye]  1 \t(obj:3)\ny 1\n"),
        ("gurobi.sol", "# Objective value = 12\r\nx[rye] 1\r\ny 1e0\r\nz 0\r\n"),
        ("miplib.sol", "=obj= 12\nx[rye] 1\ny 1\n"),
        ("typed.csv", "Monday\n\nNote;Value;Variable\n;1,0;x[rye]\nok;1;y\n"),
        ("bare.csv", "x[rye],1\ny,1\n"),
    ],
)
def test_other_writers_solutions(bakery, name, text):
    bakery.with_name(name).write_text(text)
    assert learnopt.check(bakery, name) == (12, [])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y 1\nz nan\n", "line 2: 'z nan' is not a name and"),
        ("y 1\ny 2\n", "line 2: 'y' has another"),
    ],
)
def test_a_bad_solution_file(bakery, text, message):
    bakery.with_name("bad.sol").write_text(text)
    with pytest.raises(learnopt.InputError, match=message):
        learnopt.check(bakery, "bad.sol")


def test_check_says_by_how_much(bakery, cli):
    bakery.with_name("mine.sol").write_text("x[rye] 5\ny 0.25\nw 1\n")
    status, out, _ = cli("check", bakery, "mine.sol", "--json")
    assert status == 3
    assert json.loads(out) == {
        "objective": 22.5,
        "violations": [
            "'w' is not one of the variables.",
            "x[rye] is 5: 2 above its upper bound of 3.",
            "y is 0.25, and must be a whole number.",
            "Row oven is 5.25: 0.75 above its upper limit of 4.5.",
            "Row order is 0.25: 0.75 below its lower limit of 1.",
        ],
    }


def test_a_solution_may_have_a_space_where_the_file_has_an_underscore(bakery):
    bakery.write_text(BAKERY.replace("x[rye]", "x[dark_rye]"))
    found = learnopt.check(bakery, {"x[dark rye]": 3, "y": 1})
    assert found == learnopt.check(bakery, {"x[dark_rye]": 3, "y": 1})
    twice = learnopt.check(bakery, {"x[dark rye]": 1, "x[dark_rye]": 3, "y": 1})
    assert twice.objective == found.objective
    assert twice.violations[0].startswith("'x[dark rye]' is not one of the variables.")


def test_check_counts_the_unknown_names_after_the_first_ten(bakery):
    violations = learnopt.check(bakery, {f"old{n}": 1 for n in range(25)}).violations
    assert violations[10] == "The solution has 15 more such names."


def test_constraints_that_are_not_linear(bakery):
    rows = " small: [ y ^ 2 ] <= 4\n tiny: [ z ^ 2 ] <= 0.25\nBounds"
    bakery.write_text(BAKERY.replace("Bounds", rows))
    assert learnopt.check(bakery, {"y": 3}).violations == [
        "Row small is 9: 5 above its upper limit of 4."
    ]
    with pytest.raises(learnopt.InputError, match="--duals needs a linear program"):
        learnopt.solve(bakery, duals=True)
    bakery.write_text(
        BAKERY.replace("Bounds", rows).replace("y <= 3", "3 <= y <= 9").replace("4.5", "45")
    )
    assert learnopt.solve(bakery, explain=True).conflict == ["small", "y >= 3"]


@both
@pytest.mark.parametrize(
    ("start", "words"),
    [
        ({"x[rye]": 3, "y": 3, "z": 0}, "infeasible, and the solve goes on. Row oven is 6"),
        ({"x[rye]": 3, "y": 3}, "infeasible, and the solve goes on. Row oven cannot hold"),
        ({"y": 1.5}, "infeasible, and the solve goes on. y is 1.5"),
        ({"x[rye]": 1}, "leaves out 2 of 3 variables"),
        ({"y": 1, "old": 1}, "1 of the start's names are no variable's, such as 'old'"),
    ],
)
def test_a_start_with_a_fault_is_reported(bakery, caplog, method, start, words):
    assert learnopt.solve(bakery, method=method, initial=start).objective == 18.25
    assert words in caplog.text


@both
def test_a_partial_start_is_completed(method):
    rng = np.random.default_rng(0)
    weights, chosen = rng.integers(10**4, 10**5, (4, 40)), rng.integers(0, 2, 40)
    sums = weights @ chosen
    program = LinearProgram.of(
        np.ones(40), weights, row_lower=sums, row_upper=sums, upper=1, integer=True
    )
    start = dict(zip(program.names[:-6], chosen.tolist(), strict=False))
    options = {"method": method, "set": {"limits/nodes": 1}}
    assert learnopt.solve(MILP.from_linear(program), **options).objective is None
    found = learnopt.solve(MILP.from_linear(program), initial=start, **options)
    assert found.objective == chosen.sum()


@both
@pytest.mark.parametrize("unit", [1, 1e-7])
def test_duals_are_the_slopes_of_the_objective(method, unit):
    rng = np.random.default_rng(1)
    program = LinearProgram.of(
        unit * rng.uniform(1, 2, 6),
        unit * rng.uniform(0, 1, (4, 6)),
        row_upper=unit * rng.uniform(4, 6, 4),
        integer=[True] + [False] * 5,
        maximise=True,
    )
    result = learnopt.solve(MILP.from_linear(program), method=method, duals=True)
    wider = replace(program, row_upper=program.row_upper + unit * np.array([1, 2, 3, 4]) * 1e-3)
    gain = learnopt.solve(MILP.from_linear(wider)).objective - result.objective
    duals = np.array(list(result.duals.values()))
    assert gain == pytest.approx(duals @ (wider.row_upper - program.row_upper), rel=1e-4, abs=0)
    reduced = program.costs - duals @ program.matrix
    assert list(result.reduced_costs.values()) == pytest.approx(reduced, abs=unit * 1e-9)


def can_hold(program, names):
    """By SciPy, with only these rows and bounds."""
    limits = [
        [bound if f"{x} {sign} {bound:g}" in names else far for x, bound in pairs]
        for sign, far, pairs in (
            (">=", -1e3, zip(program.names, program.lower, strict=True)),
            ("<=", 1e3, zip(program.names, program.upper, strict=True)),
        )
    ]
    kept = np.isin(program.row_names, names)
    sides = np.where(kept, program.row_lower, -np.inf), np.where(kept, program.row_upper, np.inf)
    rows = LinearConstraint(program.matrix, *sides)
    return milp(
        0 * program.costs, constraints=rows, bounds=Bounds(*limits), integrality=program.integer
    ).success


def test_a_conflict_is_infeasible_and_needs_each_member():
    kinds = set()
    for seed in range(40):
        rng = np.random.default_rng(seed)
        matrix = rng.integers(-4, 5, (7, 5)) * (rng.random((7, 5)) < 0.6)
        low = matrix @ rng.uniform(0, 1, 5) + rng.normal(0, seed % 3, 7)
        program = LinearProgram.of(
            np.ones(5),
            matrix,
            row_lower=low.round(1),
            row_upper=np.where(rng.random(7) < 0.3, low.round(1) + 0.5, np.inf),
            upper=rng.integers(1, 3, 5),
            integer=rng.random(5) < 0.7 * (seed % 4 > 0),
        )
        result = learnopt.solve(MILP.from_linear(program), explain=True)
        if result.status != "infeasible":
            assert result.conflict is None
            continue
        names, relaxed = result.conflict, replace(program, integer=np.zeros(5, bool))
        assert not can_hold(program, names), seed
        assert all(can_hold(program, [*set(names) - {name}]) for name in names), seed
        kinds.add((bool(program.integer.any()), can_hold(relaxed, names)))
    assert len(kinds) == 3


@pytest.mark.parametrize(("lower", "upper"), [(5, 3), (0.2, 0.8)])
def test_bounds_that_conflict_alone(lower, upper):
    program = LinearProgram.of([1], [[1]], row_upper=9, lower=lower, upper=upper, integer=True)
    result = learnopt.solve(MILP.from_linear(program), explain=True)
    assert result.conflict == [f"x1 >= {lower}", f"x1 <= {upper}"]


def test_the_summary(bakery, cli):
    out = cli("solve", bakery, "--duals")[1]
    assert "duals: oven = 0.5\n  reduced costs: x[rye] = 2.5, y = 1.5" in out
    assert "the time limit" in cli("solve", bakery, "--time-limit", 1e-9)[1]
    bakery.with_name("start.sol").write_text("y 1\n")
    out = cli("solve", bakery, "--time-limit", 1e-9, "--initial", "start.sol")[1]
    assert "objective 9" in out
    assert "It reached the time limit." in out
    bakery.write_text(BAKERY.replace(">= 1", ">= 5"))
    out = cli("solve", bakery, "--explain")[1]
    assert "These cannot all hold: oven, order, x[rye] >= 0." in out


@both
def test_the_progress_line_has_the_best_the_bound_and_the_gap(tmp_path, monkeypatch, cli, method):
    lines = []

    def show(share, text):
        lines.append(text)
        if sum("gap" in line for line in lines) == 1 and "gap" in text:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr("learnopt.cli.batch.progress_bar", lambda label: nullcontext(show))
    (path := tmp_path / "hard.mps").write_bytes(
        generate("auction", 200, np.random.default_rng(0)).text
    )
    assert "It was interrupted. The gap is" in cli("solve", path, "--method", method)[1]
    assert re.fullmatch(r"best [\d.]+, bound [\d.]+, gap [\d.]+%", lines[-1])


@pytest.mark.parametrize("suffix", [".sol", ".csv", ".xlsx"])
def test_an_output_holds_the_duals_and_still_reads_back(bakery, suffix):
    path = bakery.with_name(f"best{suffix}")
    result = learnopt.solve(bakery, duals=True, output=path)
    assert learnopt.check(bakery, path) == (18.25, [])
    assert {row["constraint"]: row["dual"] for row in result.table()}["oven"] == 0.5
    if suffix == ".csv":
        assert ",,,oven,0.5\n" in path.read_text()
    if suffix == ".sol":
        assert "# dual oven 0.5\n" in path.read_text()
        scip = pyscipopt.Model()
        y = scip.addVar("y")
        assert scip.readSolFile(str(path))[y] == 1


def test_a_variable_that_is_fixed_need_not_be_listed():
    program = LinearProgram.of([1, 10], [[1, 1]], row_lower=2, lower=[0, 2], upper=[5, 2])
    assert learnopt.check(MILP.from_linear(program), {"x1": 1}) == (21, [])
