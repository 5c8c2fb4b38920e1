import json

import cvxpy as cp
import numpy as np
import pytest

import learnopt


def solved(problem, **keywords):
    solver = learnopt.CvxpySolver(**keywords)
    problem.solve(solver=solver)
    return solver.result


def test_entries_have_the_users_names_and_indices():
    on, target = cp.Variable((2, 3), "on", boolean=True), np.array([[0, 1, 0], [0, 0, 1]])
    problem = cp.Problem(cp.Minimize(cp.sum(cp.abs(on - target)) + 4))
    result = solved(problem)
    assert (problem.value, on.value.tolist()) == (4, target.tolist())
    assert result.solution == {"on[0,1]": 1, "on[1,2]": 1}


def test_unnamed_variables_have_the_same_names_each_time():
    def day():
        x = cp.Variable(2, nonneg=True)
        return solved(cp.Problem(cp.Maximize(cp.sum(x)), [x <= [1, 2]])).solution

    assert day() == day() == {"var1[0]": 1, "var1[1]": 2}


def test_a_conflict_has_labels_or_places_and_there_is_a_certificate():
    x = cp.Variable(2, "x")
    rows = [(x <= 1).set_label("room"), x[0] >= -9, x[1] >= 2]
    problem = cp.Problem(cp.Minimize(cp.sum(x)), rows)
    assert solved(problem, explain=True).conflict == ["room[1]", "constraints[2]"]
    assert problem.status == cp.INFEASIBLE
    assert rows[0].dual_value[1] == rows[2].dual_value > 0


def test_a_new_parameter_is_solved_without_a_word_about_the_last_solution(caplog):
    x, room = cp.Variable(integer=True), cp.Parameter()
    problem, solver = cp.Problem(cp.Maximize(x), [x <= room]), learnopt.CvxpySolver()
    for room.value in (5.5, 2.5):
        assert problem.solve(solver=solver) == int(room.value)
    assert not caplog.text


def test_limits():
    x = cp.Variable(3, integer=True, bounds=[0, 3])
    problem = cp.Problem(cp.Maximize(np.array([3, 2, 4]) @ x), [np.array([2, 1, 3]) @ x <= 7.5])
    with pytest.raises(cp.SolverError, match="time limit"):
        problem.solve(solver=learnopt.CvxpySolver(), time_limit=1e-9)
    x.value = np.array([1, 1, 1])
    with pytest.warns(UserWarning, match="inaccurate"):
        problem.solve(solver=learnopt.CvxpySolver(), time_limit=1e-9)
    assert (problem.status, problem.value) == (cp.USER_LIMIT, 9)


@pytest.mark.parametrize(
    ("function", "words"),
    [(lambda x: cp.norm(cp.hstack([x, 1])), "Euclidean norm"), (cp.exp, "exponential")],
)
def test_what_is_not_linear_is_refused_by_name(function, words):
    with pytest.raises(cp.SolverError, match=words):
        solved(cp.Problem(cp.Minimize(function(cp.Variable()))))


@pytest.mark.filterwarnings("ignore:.*DPP")
@pytest.mark.parametrize("ignore_dpp", [False, True])
def test_the_result_and_the_record_have_the_users_sign(tmp_path, ignore_dpp):
    x, room = cp.Variable(bounds=[1, 9]), cp.Parameter(value=4)
    rows = [(x <= room).set_label("room")]
    most, least = (cp.Problem(sense(2 * x + 1), rows) for sense in (cp.Maximize, cp.Minimize))
    solver = learnopt.CvxpySolver(duals=True, record=tmp_path)
    # CVXPY shows a solver each problem only the first time.
    for problem, value, price in [(most, 9, 2), (least, 3, 0)] * 2:
        assert problem.solve(solver=solver, ignore_dpp=ignore_dpp) == value
        assert (solver.result.objective, solver.result.bound) == (value, value)
        assert solver.result.duals["room"] == rows[0].dual_value == price
    assert sorted(learnopt.solve(path).objective for path in tmp_path.glob("*.mps")) == [3, 9]


def test_solve_says_how_to_explain_a_problem():
    problem = cp.Problem(cp.Minimize(cp.Variable()))
    with pytest.raises(learnopt.InputError, match=r"explain=True\), see solver.result.conflict"):
        learnopt.solve(problem, explain=True)


def test_names_are_made_only_when_they_are_asked_for(monkeypatch):
    x, solver = cp.Variable(3, "x", integer=True, bounds=[0, 2]), learnopt.CvxpySolver()
    problem = cp.Problem(cp.Maximize(x[0] - x[1] + x[2]), [x[2] <= 1])
    with monkeypatch.context() as patch:
        patch.delattr("learnopt.backends.entry_names.EntryNames.where")
        assert problem.solve(solver=solver) == 3
    assert json.dumps(solver.result.solution) == '{"x[0]": 2.0, "x[2]": 1.0}'
    assert json.dumps(problem.solver_stats.extra_stats.to_json())


@pytest.mark.parametrize("sign", [1, -1])
def test_a_quadratic_objective_with_integers(sign):
    x = cp.Variable(2, integer=True)
    loss = cp.sum_squares(x - [1.4, 2.8]) + cp.square(x[0] - x[1]) + 3
    problem = cp.Problem(cp.Minimize(loss) if sign > 0 else cp.Maximize(-loss), [x >= 0, x <= 5])
    solver = learnopt.CvxpySolver()
    problem.solve(solver=solver)
    assert x.value.tolist() == [2, 2]
    assert solver.result.objective == pytest.approx(sign * 4, abs=1e-5)
