"""Quadratic terms, indicators, SOS and semi-continuity, scored from the user's own variables."""

import itertools
from pathlib import Path

import numpy as np
import pyscipopt
import pytest

import learnopt
from learnopt.problems.milp.formats.read import parse_program

FAULTS = Path(__file__).parent / "formats/faults"
POINTS = list(itertools.product(range(-2, 4), range(4), range(4), (0, 1)))


def random_program(seed):
    """Its LP text, its cost, and whether a point (x, y, z, b) is feasible."""
    rng = np.random.default_rng(seed)
    c, (limit, low, on, kind) = rng.integers(-4, 5, 7).tolist(), rng.integers(0, [9, 3, 2, 2])
    text = f"""{"Maximize" if seed % 2 else "Minimize"}
     {c[0]:+} x {c[1]:+} y {c[2]:+} z {c[3]:+} b + [ {2 * c[4]:+} x ^ 2 {2 * c[5]:+} x * y ] / 2 + 1
    Subject To
     bowl: {c[6]:+} z + [ x ^ 2 - y * z ] <= {limit}
     rule: b = {on} -> {low} <= x + y <= {low + 1}
    Bounds
     -2 <= x <= 3
     2 <= y <= 3
     z <= 3
    Generals
     x y z
    Binaries
     b
    Semis
     y
    SOS
     few: S{kind + 1}:: z:3 x:1 y:2
    End"""

    def cost(x, y, z, b):
        return c[0] * x + c[1] * y + c[2] * z + c[3] * b + c[4] * x * x + c[5] * x * y + 1

    def is_feasible(x, y, z, b):
        in_set = not (x and z) and (kind == 1 or not (y and (x or z)))
        by_rule = b != on or low <= x + y <= low + 1
        return c[6] * z + x * x - y * z <= limit and by_rule and in_set and y != 1

    return text, cost, is_feasible


@pytest.mark.parametrize("seed", range(12))
def test_check_and_solve_agree_with_enumeration_also_through_mps(seed):
    text, cost, is_feasible = random_program(seed)
    from_lp = parse_program(text, "lp")
    costs = [cost(*point) for point in POINTS if is_feasible(*point)]
    for instance in (from_lp, parse_program(from_lp.text.decode(), "mps")):
        for point in POINTS[seed % 3 :: 3]:
            objective, broken = learnopt.check(instance, dict(zip("xyzb", point, strict=True)))
            assert (objective, not broken) == (cost(*point), is_feasible(*point))
        result = learnopt.solve(instance)
        assert (result.status, result.objective) == ("optimal", (max if seed % 2 else min)(costs))
        assert result.solution.keys() <= set("xyzb")


@pytest.mark.parametrize("seed", range(4))
def test_a_start_needs_only_the_users_variables(seed, caplog):
    text, cost, is_feasible = random_program(seed)
    point = max(filter(lambda point: is_feasible(*point), POINTS), key=lambda p: (p[1], p[0]))
    start = dict(zip("xyzb", point, strict=True))
    result = learnopt.solve(parse_program(text, "lp"), initial=start, time_limit=1e-9)
    assert (result.objective, caplog.text) == (cost(*point), "")


@pytest.mark.parametrize(("name", "objective"), [("quadratic", 12), ("indicator", 30)])
def test_an_optimum_is_scored_as_the_file_has_it(name, objective):
    assert learnopt.check(FAULTS / f"{name}.lp", FAULTS / f"{name}-optimum.csv") == (objective, [])


def test_a_solution_that_lists_scips_helpers_is_read():
    assert learnopt.check(FAULTS / "quadratic.lp", {"x": 3, "quadobjvar": 1}) == (12, [])
    assert learnopt.check(FAULTS / "indicator.lp", {"x": 10, "indslack_rule": 9}) == (30, [])


def test_a_solve_that_stops_at_a_gap_gives_its_solutions_own_cost():
    result = learnopt.solve(FAULTS / "miqp-gap.lp", gap=0.2)
    x = np.array([result.solution.get(f"x{i}", 0) for i in range(14)])
    linear = np.array([34, 14, 8, 15, 19, 33, 20, 8, 16, 26, 33, 30, 39, 11])
    squares = np.array([5, 1, 3, 2, 2, 4, 2, 3, 2, 1, 4, 3, 4, 4])
    assert result.bound <= result.objective == squares @ x**2 - linear @ x


def test_what_is_broken_is_named(caplog):
    program, start = FAULTS / "sos2.lp", FAULTS / "sos2-broken.csv"
    fault = "The SOS2 set pw allows only two neighbouring variables not to be zero, and has x, z."
    assert learnopt.check(program, start) == (28, [fault])
    assert learnopt.solve(program, initial=start).objective == 32
    assert fault in caplog.text
    assert learnopt.check(FAULTS / "indicator.lp", {"x": 4, "b": 1}).violations == [
        "Row rule, which must hold when b is 1, is 4: 3 above its upper limit of 1."
    ]


@pytest.mark.parametrize("row", ["[ 1e-10 x ^ 2 ] <= 4e-10", "b = 1 -> 1e-10 x <= 2e-10"])
def test_a_row_in_tiny_units_holds(row):
    program = parse_program(f"Max\n x\nST\n r: {row}\n b = 1\n x <= 9\nEnd", "lp")
    assert learnopt.solve(program).objective == pytest.approx(2, abs=1e-4)
    assert len(learnopt.check(program, {"x": 3, "b": 1}).violations) == 1


def test_a_conflict_names_an_indicator_once():
    text = "Min\n x\nST\n rule: b = 1 -> x <= 1\n on: b >= 1\n need: x >= 2\nEnd"
    conflict = learnopt.solve(parse_program(text, "lp"), explain=True).conflict
    assert sorted(conflict) == ["need", "on", "rule"]


def test_a_pyscipopt_model_is_checked_from_its_users_variables():
    model = pyscipopt.Model()
    x, y, z = (model.addVar(name, ub=10, obj=1) for name in "xyz")
    model.addConsIndicator(x <= 1, model.addVar("b", "B"), name="rule")
    model.addConsSOS2([x, y, z], name="pw")
    model.addConsSOS1([x, y], name="one")
    assert learnopt.check(model, {"x": 10}) == (10, [])
    for values, name in [({"x": 3, "b": 1}, "rule"), ({"x": 1, "z": 1}, "pw")]:
        [fault] = learnopt.check(model, values).violations
        assert f"constraint {name} " in fault


@pytest.mark.parametrize("method", ["scip", "highs"])
@pytest.mark.parametrize(("sense", "sign"), [("maximize", 1), ("minimize", -1)])
def test_a_pyscipopt_models_objective_limit_holds(method, sense, sign):
    model = pyscipopt.Model()
    model.setObjective(sign * (2 * model.addVar("x", "I", ub=3) + 10), sense)
    model.setObjlimit(sign * 15)
    assert learnopt.solve(model, method=method).objective == sign * 16
    model.setObjlimit(sign * 17)
    assert learnopt.solve(model, method=method).status == "infeasible"
