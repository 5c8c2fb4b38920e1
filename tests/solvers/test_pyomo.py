import subprocess
import sys

import pyomo.environ as pyo
import pytest
from pyomo.contrib.solver.common.util import NoOptimalSolutionError
from pyomo.gdp import Disjunction

import learnopt
from learnopt.cli.main import main
from learnopt.solvers.pyomo import Solver


@pytest.fixture
def plan():
    plan = pyo.ConcreteModel("bakery")
    plan.x = pyo.Var(["rye loaf", "bun"], domain=pyo.NonNegativeIntegers, bounds=(0, 3))
    plan.oven = pyo.Constraint(expr=sum(plan.x.values()) <= 4.5)
    plan.profit = pyo.Objective(expr=3 * plan.x["rye loaf"] + 2 * plan.x["bun"] + 7, sense=-1)
    return plan


@pytest.mark.parametrize("imports", ["learnopt, pyomo.environ", "pyomo.environ, learnopt"])
def test_the_factory_knows_it_in_either_order_of_imports(imports):
    code = f"import {imports}; print(type(pyomo.environ.SolverFactory('learnopt')).__name__)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "PyomoSolver\n"


def test_importing_learnopt_imports_no_tool():
    code = (
        "from learnopt import solve; import sys; print({'pyomo','pulp','cvxpy'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("keywords", "method"),
    [({}, "highs"), ({"method": "scip"}, "scip"), ({"set": {"presolving/maxrounds": 0}}, "scip")],
)
def test_values_land_in_the_variables(plan, keywords, method):
    solver = pyo.SolverFactory("learnopt", **keywords)
    results = solver.solve(plan)
    pyo.assert_optimal_termination(results)
    assert plan.x.extract_values() == {"rye loaf": 3, "bun": 1}
    assert results.problem.lower_bound == results.problem.upper_bound == 18
    assert solver.result.method == method


def test_solve_takes_the_model_and_leaves_it_alone(plan):
    result = learnopt.solve(plan)
    assert (result.name, result.objective) == ("bakery", 18)
    assert result.solution == {plan.x["rye loaf"].name: 3, "x[bun]": 1}
    assert plan.x["bun"].value is None


def test_a_variable_times_zero_gets_a_value(plan):
    plan.idle, plan.unused = pyo.Var(bounds=(2, 2)), pyo.Var()
    plan.profit.expr += 0 * plan.idle
    learnopt.PyomoSolver().solve(plan)
    assert (pyo.value(plan.profit), plan.idle.value, plan.unused.value) == (18, 2, None)


@pytest.mark.parametrize(("value", "condition"), [(1, "optimal"), (3, "infeasible")])
def test_every_variable_is_fixed(plan, value, condition):
    plan.x.fix(value)
    assert learnopt.PyomoSolver().solve(plan).solver.termination_condition == condition


def test_duals_have_the_integers_fixed(plan):
    plan.extra = pyo.Var(bounds=(0, None))
    plan.oven.set_value(sum(plan.x.values()) + plan.extra <= 4.5)
    plan.profit.expr += plan.extra / 2
    plan.dual, plan.rc = (pyo.Suffix(direction=pyo.Suffix.IMPORT) for _ in "ab")
    learnopt.PyomoSolver().solve(plan)
    assert (plan.dual[plan.oven], plan.rc[plan.x["bun"]]) == (0.5, 1.5)


def test_infeasible_is_a_status_with_its_conflict(plan, caplog):
    plan.order = pyo.Constraint(expr=plan.x["bun"] >= 4)
    results = learnopt.PyomoSolver(explain=True).solve(plan)
    assert results.solver.termination_condition == "infeasible"
    assert "cannot all hold: order, x[bun] <= 3." in caplog.text
    with pytest.raises(NoOptimalSolutionError):
        Solver().solve(plan)


@pytest.mark.parametrize("method", ["scip", "highs"])
def test_a_start_stands_when_there_is_no_time_and_keywords_do_not_stay(plan, method):
    plan.x.set_values({"rye loaf": 1, "bun": 1})
    solver = learnopt.PyomoSolver(method=method)
    results = solver.solve(plan, warmstart=True, timelimit=0, options={"limits/nodes": 5})
    assert results.solver.termination_condition == "maxTimeLimit"
    assert results.problem.lower_bound == 12
    assert solver.options.value() == {}
    pyo.assert_optimal_termination(solver.solve(plan))


def test_an_infeasible_start_is_reported(plan, caplog):
    plan.x.set_values({"rye loaf": 3, "bun": 3})
    learnopt.PyomoSolver().solve(plan, warmstart=True)
    assert "infeasible, and the solve goes on. Row oven is 6: 1.5 above" in caplog.text
    assert pyo.value(plan.profit) == 18


@pytest.mark.parametrize(("method", "word"), [("scip", "SCIP Status"), ("highs", "HiGHS")])
def test_tee_shows_the_log(plan, capfd, method, word):
    solver = learnopt.PyomoSolver(method=method)
    solver.solve(plan)
    assert capfd.readouterr() == ("", "")
    solver.solve(plan, tee=True)
    assert word in capfd.readouterr().out


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda x: pyo.Constraint(expr=x["bun"] ** 3 <= 4), r"odd has the nonlinear term 'x\[bun"),
        (
            lambda x: pyo.Objective(expr=x["bun"]),
            "several active objectives, such as profit and odd",
        ),
        (lambda x: Disjunction(expr=[x["bun"] <= 1, x["bun"] >= 3]), "odd.* is a Disjunct"),
        (lambda x: pyo.LogicalConstraint(expr=pyo.lnot(x["bun"] <= 1)), "odd is a Logical"),
        (lambda x: pyo.Constraint(expr=float("nan") * x["bun"] <= 1), "in 'odd' is not a number"),
    ],
)
def test_what_cannot_be_passed_on_is_refused_by_name(plan, make, message):
    plan.odd = make(plan.x)
    with pytest.raises(learnopt.InputError, match=message):
        learnopt.PyomoSolver().solve(plan)


def test_other_refusals(plan):
    plan.size = pyo.Var(domain=pyo.Set(initialize=[1, 5, 6]))
    plan.profit.expr += plan.size
    with pytest.raises(learnopt.InputError, match="the domain of size"):
        learnopt.solve(plan)
    with pytest.raises(learnopt.InputError, match="abstract"):
        learnopt.solve(pyo.AbstractModel())
    with pytest.raises(learnopt.InputError, match="Unknown option 'timelimt'"):
        learnopt.PyomoSolver(timelimt=3)


def test_a_script_that_did_not_import_learnopt_is_told_to(capsys):
    with pytest.raises(SystemExit):
        main(["model.nl", "-AMPL"])
    assert "import learnopt" in capsys.readouterr().err


def test_a_solution_may_be_keyed_by_variables(plan, caplog):
    plan.spare, plan.unused = pyo.Var(), pyo.Var()
    plan.spare.fix(2)
    values = [(plan.x["rye loaf"], 3), (plan.x["bun"], 1), (plan.spare, 2), (plan.unused, None)]
    assert learnopt.check(plan, pyo.ComponentMap(values)) == (18, [])
    assert learnopt.solve(plan, initial=pyo.ComponentMap(values)).objective == 18
    assert not caplog.text
    with pytest.raises(learnopt.InputError, match="spare is fixed at 2"):
        learnopt.check(plan, pyo.ComponentMap([(plan.spare, 3)]))
    assert learnopt.check(plan, {"x[bnu]": 1}).violations[0].endswith("Did you mean 'x[bun]'?")


@pytest.mark.parametrize("suffix", [".lp", ".mps"])
def test_a_solution_need_not_list_the_constant_of_a_written_file(plan, tmp_path, suffix):
    path = str(tmp_path / f"plan{suffix}")
    plan.write(path, io_options={"symbolic_solver_labels": True})
    assert learnopt.check(path, {"x(bun)": 1}) == (9, [])


@pytest.mark.parametrize(
    ("options", "start"),
    [({"mipgap": 1}, "HiGHS has no"), ({"mip_max_nodes": "a"}, "mip_max_nodes")],
)
def test_a_bad_option_is_not_called_set(plan, options, start):
    with pytest.raises(learnopt.InputError, match=f"^{start}"):
        learnopt.PyomoSolver().solve(plan, options=options)


def test_the_classic_keywords_for_files(plan, tmp_path, monkeypatch, capfd):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    solver = pyo.SolverFactory("learnopt", solver_io="python")
    solver.solve(plan, logfile=tmp_path / "log", solnfile=tmp_path / "a.sol", suffixes=["dual"])
    assert "HiGHS" in (tmp_path / "log").read_text()
    assert learnopt.check(plan, tmp_path / "a.sol") == (18, [])
    assert capfd.readouterr().out == ""
    solver.solve(plan, keepfiles=True)
    assert learnopt.check(*capfd.readouterr().out.split()[2:]) == (18, [])


def test_quadratic_terms_go_to_scip_and_into_the_record(plan, tmp_path):
    rye, bun = plan.x.values()
    plan.profit.expr -= rye**2
    plan.mix = pyo.Constraint(expr=rye * bun + bun <= 5)
    solver = learnopt.PyomoSolver(record=tmp_path)
    pyo.assert_optimal_termination(solver.solve(plan))
    points = [(r, b) for r in range(4) for b in range(4) if r + b <= 4 and r * b + b <= 5]
    best = max(3 * r + 2 * b + 7 - r * r for r, b in points)
    assert (pyo.value(plan.profit), solver.result.objective) == (best, best)
    assert learnopt.solve(next(tmp_path.glob("*.mps"))).objective == best


def test_a_piecewise_function_goes_as_its_ordered_set():
    plan = pyo.ConcreteModel()
    plan.x, plan.y = pyo.Var(bounds=(0, 3)), pyo.Var()
    curve = {"pw_pts": [0, 1, 2, 3], "f_rule": [0, 5, 1, 9], "pw_constr_type": "EQ"}
    plan.curve = pyo.Piecewise(plan.y, plan.x, **curve)
    plan.x.fix(1.5)
    plan.height = pyo.Objective(expr=plan.y)
    learnopt.PyomoSolver().solve(plan)
    assert plan.y.value == pytest.approx(3)


def test_a_fixed_member_of_a_set_counts(plan):
    plan.one = pyo.SOSConstraint(var=plan.x, sos=1)
    plan.x["bun"].fix(1)
    learnopt.PyomoSolver().solve(plan)
    assert plan.x.extract_values() == {"rye loaf": 0, "bun": 1}
