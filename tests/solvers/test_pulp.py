"""These run on PuLP 3 and on PuLP 4."""

import pulp
import pytest

import learnopt
from learnopt.problems.milp.modelling.from_pulp import IS_PULP_4


def bakery(kind="Integer", names="xy"):
    plan = pulp.LpProblem("bakery", pulp.LpMaximize)
    x, y = (plan.add_variable(name, 0, 3, kind) for name in names)
    plan += 3 * x + 2 * y + 7
    plan += x + y <= 4.5, "oven"
    return plan, x, y


def status_of(plan, **keywords):
    found = plan.solve(learnopt.PulpSolver(**{"msg": False} | keywords))
    return found.status.name if IS_PULP_4 else pulp.LpSolution[plan.sol_status]


def test_two_variables_with_one_name_stay_two():
    plan, x, y = bakery(names="xx")
    assert status_of(plan).startswith("Optimal")
    assert (x.varValue, y.varValue, plan.objective.value()) == (3, 1, 18)
    assert learnopt.solve(plan).solution == {"x": 3, "x#2": 1}


@pytest.mark.parametrize(("kind", "keywords"), [("Continuous", {}), ("Integer", {"mip": False})])
def test_an_lp_has_duals_and_slacks(kind, keywords):
    plan, x, y = bakery(kind)
    plan += x - y >= 1, "mix"
    status_of(plan, **keywords)
    oven, mix = plan.constraints()
    assert (y.varValue, x.dj, oven.pi, oven.slack, mix.pi, mix.slack) == (1.5, 1, 2, 0, 0, 0.5)


def test_no_solution_leaves_no_old_values():
    plan, x, y = bakery()
    status_of(plan)
    plan += x + y >= 5
    assert status_of(plan) == ("Infeasible" if IS_PULP_4 else "No Solution Exists")
    assert x.varValue is None


def test_a_start_and_a_time_limit():
    plan, x, y = bakery()
    assert status_of(plan, timeLimit=0) == ("TimeLimit" if IS_PULP_4 else "No Solution Found")
    x.setInitialValue(1)
    y.setInitialValue(2)
    status = status_of(plan, timeLimit=0, warmStart=True)
    assert status == ("TimeLimit" if IS_PULP_4 else "Solution Found")
    assert plan.objective.value() == 14


def test_the_log_and_the_options_reach_the_back_end(tmp_path, capfd):
    plan, _, _ = bakery()
    path = tmp_path / "log.txt"
    status_of(plan, logPath=path, gapRel=0.25, gapAbs=0.5, options=["mip_max_nodes=77"])
    assert capfd.readouterr() == ("", "")
    assert "tolerance: 25%" in path.read_text()
    status_of(plan, msg=True)
    assert "HiGHS" in capfd.readouterr().out
    with pytest.raises(learnopt.InputError, match="no parameter 'mip_max_node'"):
        status_of(plan, options=["mip_max_node=77"])


def test_it_is_copied_and_stored_with_its_keywords():
    solver = learnopt.PulpSolver(timeLimit=5, method="scip")
    for other in (solver.copy(), pulp.getSolverFromDict(solver.toDict())):
        assert (other.timeLimit, other.optionsDict) == (5, {"method": "scip"})


@pytest.mark.skipif(IS_PULP_4, reason="It adds them by another call.")
def test_special_ordered_sets_hold():
    plan, x, y = bakery()
    plan.sos1["pair"] = {x: 1, y: 2}
    assert status_of(plan).startswith("Optimal")
    assert (x.varValue, y.varValue) == (3, 0)


def test_its_files_are_kept_if_asked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status_of(bakery()[0], keepFiles=True, maxNodes=50, threads=1)
    assert learnopt.check("bakery-pulp.mps", "bakery-pulp.sol") == (18, [])
    assert learnopt.PulpSolver(keepFiles=True).copy().keepFiles


def test_a_solution_may_be_keyed_by_variables(caplog):
    plan, x, y = bakery()
    assert learnopt.check(plan, {x: 3, y: 1}) == (18, [])
    assert learnopt.solve(plan, initial={x: 2}).objective == 18
    assert not caplog.text
    plan, x, _ = bakery(names="xx")
    with pytest.raises(learnopt.InputError, match="Several variables are called 'x'"):
        learnopt.check(plan, {x: 3})
