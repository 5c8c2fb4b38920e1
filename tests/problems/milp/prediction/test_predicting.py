import copy
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import learnopt
from learnopt.backends.linear import Row
from learnopt.core.budget import Budget
from learnopt.core.errors import InputError
from learnopt.core.result import Answer
from learnopt.problems.milp import output
from learnopt.problems.milp.formats.read import parse_program
from learnopt.problems.milp.generator import generate
from learnopt.problems.milp.learned.profile import is_like, range_of, with_profile
from learnopt.problems.milp.prediction.fixing import FixingRule, complete
from learnopt.problems.milp.prediction.guess import Guess
from learnopt.problems.milp.solve import method, retries

BACKENDS = pytest.mark.parametrize("backend", ["scip", "highs"])


def misleading(day):
    """Usual-looking days. The first four cannot keep what always held, and the last should not."""
    usual, costs = day(35), 100.0 + 10 * np.arange(12)
    return [
        day(54),
        usual.restricted(upper=np.r_[0, np.ones(11)]),
        usual.restricted(lower=np.r_[np.zeros(11), 1]),
        usual.restricted(rows=[Row(np.array([0, 1]), np.ones(2), upper=1)]),
        day(35, costs=np.r_[900, costs[1:-1], 1]),
    ]


@pytest.fixture
def starts(monkeypatch):
    """The start of each full solve."""
    seen, real = [], method.solve_program

    def noting(instance, request, *more):
        seen.append(request.start)
        return real(instance, request, *more)

    monkeypatch.setattr(method, "solve_program", noting)
    return seen


@BACKENDS
def test_a_prediction_starts_the_solve_and_changes_no_optimum(
    history, day, model_with, backend, starts
):
    for instance in [day(35), *misleading(day)]:
        result = learnopt.solve(instance, model=model_with(history, backend))
        assert instance.holds(starts[-1])
        assert (result.status, result.method) == ("optimal", backend)
        assert result.objective == learnopt.solve(instance).objective


@BACKENDS
@pytest.mark.parametrize("maximise", [False, True])
@pytest.mark.parametrize("gap", [0.01, 0.3, 1.0])
def test_with_a_gap_the_bound_is_true_and_near(history_of, day, model_with, backend, maximise, gap):
    model = model_with(history_of([day(35, maximise=maximise)] * 4), backend)
    sign, costs = -1 if maximise else 1, 100.0 + 10 * np.arange(12)
    for first in (100, 139, 180, 900):
        instance = day(35, costs=np.r_[first, costs[1:]], maximise=maximise)
        result = learnopt.solve(instance, model=model, gap=gap)
        optimum = learnopt.solve(instance).objective
        assert sign * result.bound <= sign * optimum + 1e-6 <= sign * result.objective + 2e-6
        assert result.gap <= gap
        assert result.status == "feasible" or result.objective == optimum


@BACKENDS
@pytest.mark.parametrize("asks_relaxation", [False, True])
def test_predict_stops_at_its_prediction_on_an_ordinary_day_with_a_true_bound(
    history, day, model_with, backend, asks_relaxation, starts
):
    model = model_with(history, backend, asks_relaxation=asks_relaxation)
    for instance in (day(35), day(54)):
        result = learnopt.solve(instance, model=model, method="predict")
        assert (result.status, result.method, starts) == ("feasible", "predict", [])
        summary = output.summary(instance, result)[-1]
        assert "predicted solution" in summary
        assert f"The gap is {result.gap:.2%}" in summary
        assert 0 < result.bound <= learnopt.solve(instance).objective <= result.objective
        starts.clear()


@pytest.mark.parametrize(
    ("number", "words"),
    [
        (1, "upper bound of on[Secret Site,0] is 0"),
        (2, "lower bound of on[Secret Site,11] is 1"),
        (3, "a coefficient of"),
        (4, "the cost of"),
    ],
)
def test_predict_solves_in_full_if_a_number_that_never_varied_has_changed(
    history, day, model_with, caplog, number, words
):
    instance = misleading(day)[number]
    result = learnopt.solve(instance, model=model_with(history), method="predict")
    assert (result.method, result.objective) == ("scip", learnopt.solve(instance).objective)
    assert words in caplog.text


@pytest.mark.parametrize(
    ("usual_gap", "demand", "words"),
    [
        (0.2, 35, None),
        (0.1, 35, "13.92% from the bound"),
        (0, 35, "training did not"),
        (0, 40, None),
    ],
)
def test_the_gap_to_the_relaxation_decides_whether_a_prediction_stands(
    history, day, model_with, caplog, usual_gap, demand, words
):
    model = model_with(history, usual_gap=usual_gap)
    result = learnopt.solve(day(demand), model=model, method="predict")
    assert result.method == ("scip" if words else "predict")
    assert words in caplog.text if words else not caplog.text


def test_a_start_that_lost_in_training_starts_no_full_solve(history, day, model_with, starts):
    model = model_with(history, usual_gap=0)
    model.architecture["solution"]["proof"] = None
    result = learnopt.solve(day(35), model=model, method="predict")
    assert starts == [None]
    assert (result.status, result.objective) == ("optimal", learnopt.solve(day(35)).objective)


def test_a_full_solve_that_finds_nothing_in_time_leaves_the_prediction(
    history, day, model_with, monkeypatch
):
    model = model_with(history, usual_gap=0)
    model.architecture["solution"]["proof"] = None
    monkeypatch.setattr(method, "solve", lambda *_, **__: Answer(None, stopped_by="time"))
    result = learnopt.solve(day(35), model=model, method="predict")
    predicted = learnopt.solve(day(35), model=model_with(history), method="predict")
    assert (result.status, result.objective) == ("feasible", predicted.objective)
    assert result.bound == predicted.bound


@pytest.mark.parametrize(("worst", "expected"), [(0.002, "predict"), (1.2, "scip")])
def test_a_model_with_no_usual_gap_is_trusted_by_its_test(
    history, day, model_with, worst, expected
):
    model = replace(model_with(history), results={"predict": {"solved": 9, "worst_excess": worst}})
    del model.architecture["solution"]["usual_gap"]
    assert learnopt.solve(day(35), model=model, method="predict").method == expected


@pytest.mark.parametrize("name", [None, "predict"])
def test_only_an_infeasible_day_is_called_infeasible(history, day, model_with, name):
    model = model_with(history)
    assert learnopt.solve(day(121), model=model, method=name).status == "infeasible"
    assert learnopt.solve(day(120), model=model, method=name).objective == 1867


@pytest.mark.parametrize("demand", [5, 72])
def test_predict_solves_a_day_far_outside_the_past_in_full(
    history, day, model_with, caplog, demand
):
    result = learnopt.solve(day(demand), model=model_with(history), method="predict")
    assert result.objective == learnopt.solve(day(demand)).objective
    assert result.gap <= 0.001
    assert "whole program is solved" in caplog.text


def test_a_predicted_solution_is_not_recorded(history, day, model_with, tmp_path):
    learnopt.solve(day(35), model=model_with(history), method="predict", record=tmp_path)
    assert [path.suffix for path in tmp_path.iterdir()] == [".mps"]


def test_names_reused_for_other_things_give_no_start(history, day, model_with, starts, caplog):
    other, model = day(35, costs=np.arange(12.0, 0, -1)), model_with(history)
    assert learnopt.solve(other, model=model).objective == 17
    assert starts == [None]
    result = learnopt.solve(other, model=model, method="predict")
    assert (result.status, result.method, result.objective) == ("optimal", "scip", 17)
    assert "whole program is solved" in caplog.text


def test_fixings_that_only_integers_rule_out_are_searched_near():
    """The relaxation can keep z at 0 with x at a half, so it does not show what must move."""
    program = parse_program("Min\n z\nST\n 2 x + z = 1\nBinary\n x z\nEnd\n", "lp")
    sure_of_z = Guess(np.zeros(2), program.values_of({"z": 0}, missing=np.inf))
    found = complete(program, sure_of_z, FixingRule(0.1, False, "highs-brief", 0, 60), Budget())
    assert found.objective == 1


def test_constraints_that_are_not_linear_hold_in_a_prediction():
    text = "Max\n x + y + 3 z\nST\n c: [ x * y ] <= 0\n x + y + z <= 3\nBinary\n x y z\nEnd\n"
    program = parse_program(text, "lp")
    rule = FixingRule(0.1, False, "highs-brief", 0, 60)
    assert complete(program, Guess(np.ones(3), np.zeros(3)), rule, Budget()).objective == 4


def test_a_users_start_is_used_where_it_is_better(history, day, model_with, starts):
    instance = misleading(day)[-1]
    best = learnopt.solve(instance).solution
    learnopt.solve(instance, model=model_with(history), initial=best)
    assert instance.linear_part.by_name(starts[-1]) == best


def test_predict_needs_a_learned_solution(day):
    for model in (None, "milp"):
        with pytest.raises(InputError, match="needs a learned solution"):
            learnopt.solve(day(35), method="predict", model=model)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("kind", "graph"),
        ("predictor", {"days": 2, "variables": 12, "probes": 12, "ridge": 1}),
        ("predictor", None),
        ("start", {"doubt": 0.1}),
        ("calibration", {"usual": [1], "overlap": [1]}),
        ("proof", {"backend": "abacus", "settings": {}}),
        ("proof", {"backend": "scip", "settings": {"limits/gap": 1}}),
        ("proof", {"backend": "highs", "settings": {"mip_rel_gap": 1}}),
    ],
)
def test_a_damaged_or_unsafe_model_is_refused(history, day, model_with, key, value):
    model = model_with(history)
    architecture = copy.deepcopy(model.architecture)
    architecture["solution"][key] = value
    with pytest.raises(InputError, match=r"damaged|no model may set"):
        learnopt.solve(day(35), model=replace(model, architecture=architecture))


def test_a_model_knows_its_own_family_at_any_size_and_no_other():
    sizes = {"setcover": 100, "auction": 60, "facility": 30, "indset": 100}
    sizes |= dict.fromkeys(("commitment", "lotsizing", "network"), 6)
    programs = {f: generate(f, n, np.random.default_rng(0)).linear_part for f, n in sizes.items()}
    for family in list(sizes)[:4]:
        for model in map(learnopt.load_model, (family, f"branch-{family}")):
            assert [f for f, program in programs.items() if is_like(model, program)] == [family]
    general = learnopt.load_model("milp")
    assert all(is_like(general, program) for program in programs.values())
    # A stored general model may have a profile for each of its families.
    stored = with_profile(general, [range_of([programs[f]]) for f in list(sizes)[:4]])
    assert [f for f, program in programs.items() if is_like(stored, program)] == list(sizes)[:4]


def test_an_unlike_program_gets_plain_scip(history, day, model_with, starts, caplog):
    model = with_profile(model_with(history, "highs"), range_of([day(35).linear_part]))
    assert learnopt.solve(day(35), model=model).method == "highs"
    result = learnopt.solve(generate("network", 3, np.random.default_rng(0)), model=model)
    assert (result.method, result.status, starts[-1]) == ("scip", "optimal", None)
    assert "unlike" in caplog.text


@pytest.mark.parametrize(("time_limit", "tries"), [(None, 2), (1000, 2), (100, 1)])
def test_a_proof_that_stalls_goes_on_with_the_faster_default(
    history, day, model_with, monkeypatch, time_limit, tries
):
    seen, real = [], retries.solve_once

    def stalling_with_a_model(instance, request, budget):
        seen.extend([request] if request.start is not None else [])
        for _ in range(4 if request.model else 0):
            budget.started -= 10
            budget.report(467, bound=402)
        solved = real(instance, request, Budget())
        return replace(solved, stopped_by="interrupt") if budget.stop.is_set() else solved

    monkeypatch.setattr(retries, "solve_once", stalling_with_a_model)
    model = model_with(history, "scip", default_backend="highs")
    result = learnopt.solve(day(35), model=model, time_limit=time_limit)
    assert [(one.backend, one.model is None) for one in seen] == [("scip", False), ("highs", True)][
        :tries
    ]
    assert day(35).holds(seen[-1].start)
    assert (result.status, result.objective) == ("optimal", 467)


@pytest.mark.parametrize(("start_gap", "effort"), [(0.2, 0.0), (0.1, None)])
def test_a_start_unusually_far_from_the_bound_gets_the_heuristics_back(
    history, day, model_with, monkeypatch, start_gap, effort
):
    seen, real = [], method.solve_program
    monkeypatch.setattr(method, "solve_program", lambda *a: seen.append(a[1]) or real(*a))
    model = model_with(history, "highs", start_gap=start_gap)
    settings = {"mip_heuristic_effort": 0.0, "mip_allow_restart": False}
    model.architecture["solution"]["proof"]["settings"] = settings
    assert learnopt.solve(day(35), model=model).objective == 467
    used = seen[0].model.architecture["highs"]
    assert (used.get("mip_heuristic_effort"), used["mip_allow_restart"]) == (effort, False)


def test_a_plain_solve_imports_nothing_of_prediction(tmp_path):
    (tmp_path / "a.lp").write_text("Max\n x\nST\n x <= 1\nEnd\n")
    code = "import sys, learnopt; learnopt.solve('a.lp'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert "milp.solve.retries" in modules
    assert "milp.prediction" not in modules
