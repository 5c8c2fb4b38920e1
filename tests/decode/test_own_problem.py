"""The tardiness example, and what check_problem says when it is spoilt."""

import re
import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest

import learnopt

ROOT = Path(__file__).parents[2]
EXAMPLE = runpy.run_path(ROOT / "examples/tardiness.py")
Tardiness = EXAMPLE["Tardiness"]


def test_the_example_beats_the_usual_rule(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rule, policy = EXAMPLE["main"](steps=150, instances=8, learning_rate=0.01)
    assert policy < rule


def test_the_tutorial_quotes_the_example():
    source = (ROOT / "examples/tardiness.py").read_text()
    tutorial = (ROOT / "docs/how-to/your-own-problem.md").read_text()
    methods = re.findall(r"```python\n(    def .*?)```", tutorial, re.DOTALL)
    assert methods
    assert all(method in source for method in methods)


@pytest.mark.parametrize("policy", ["local", "pointer"])
def test_a_class_in_the_working_folder_trains_and_solves_by_every_method(
    policy, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "examples/tardiness.py", "jobs.py")
    config = {"validation_instances": 2, "test_instances": 2}
    model = learnopt.train("jobs:Tardiness", policy=policy, size=5, steps=2, config=config)
    case = learnopt.Case(Tardiness(), [[1, 1, 9], [2, 1, 2], [1, 5, 3]])
    assert sorted(learnopt.solve(case, model=model, starts=3).solution) == [0, 1, 2]
    for method in ("sample", "active-search"):
        result = learnopt.solve(case, model=model, method=method, samples=300)
        assert (result.solution, result.objective) == ([1, 2, 0], 0)
    larger = learnopt.Case(Tardiness(), np.random.default_rng(0).integers(1, 9, (12, 3)))
    greedy = learnopt.solve(larger, model=model).objective
    for seed in range(8):
        options = {"method": "sample", "samples": 2, "temperature": 50, "seed": seed}
        assert learnopt.solve(larger, model=model, **options).objective <= greedy
    with pytest.raises(learnopt.InputError, match="needs a trained policy"):
        learnopt.solve(case)
    with pytest.raises(learnopt.InputError, match="no method expert"):
        learnopt.train("jobs:Tardiness", method="supervised")
    fewer = spoilt(features=lambda self, state: Tardiness.features(self, state)[..., :2])
    with pytest.raises(learnopt.InputError, match="train anew"):
        learnopt.solve(learnopt.Case(fewer, case.instance), model=model)


def test_a_case_accepts_only_whole_and_allowed_solutions():
    case = learnopt.Case(Tardiness(), [[1, 1, 0], [2, 3, 1]])
    assert case.evaluate([0, 1]) == 1 + 3 * 2
    for wrong in ([0], [0, 0], [0, 1, 1], [0, -1]):
        with pytest.raises(AssertionError):
            case.evaluate(wrong)


def spoilt(**methods):
    return type("Spoilt", (Tardiness,), methods)()


def nan_late(self, state):
    return np.where(state.now[:, None, None] > 3, np.nan, Tardiness.features(self, state))


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({"allowed": lambda _, s: s.waiting & (s.now[:, None] < 3)}, r"allowed\(\), after.*empty"),
        ({"allowed": lambda _, s: s.waiting * 1}, "not booleans"),
        ({"allowed": lambda _, s: s.waiting.squeeze()}, r"batch of one, gave the shape \(10,\)"),
        ({"features": nan_late}, r"features\(\), after \d+ choices.*NaN"),
        ({"features": lambda _, s: s.due}, r"shape \(rows, items, features\)"),
        ({"cost": lambda _, s: s.cost - s.cost.mean()}, "depend on another"),
        ({"cost": lambda _, s: s.cost + s.cost[1] * 0}, "batch of one, raised IndexError"),
        ({"cost": lambda _, s: s.cost + np.inf}, "infinity"),
        ({"step": lambda _, s, choices: s}, "still False"),
        ({"step": lambda _, s, choices: None}, "returned nothing"),
        ({"finished": lambda _, s: s.waiting.any(axis=1)}, "before any choice"),
        ({"expert": lambda _, jobs: [0] * len(jobs)}, "no solution"),
    ],
)
def test_check_problem_names_the_fault(methods, message):
    with pytest.raises(learnopt.InputError, match=message):
        learnopt.check_problem(spoilt(**methods))


def test_a_case_checks_a_solution_when_asserts_are_off():
    path = ROOT / "src/learnopt/decode/problem.py"
    optimised = {"__name__": "learnopt.decode.problem"}
    exec(compile(path.read_text(encoding="utf-8"), path, "exec", optimize=1), optimised)
    with pytest.raises(AssertionError, match="not allowed"):
        optimised["Case"](Tardiness(), [[1, 1, 0], [2, 3, 1]]).evaluate([0, 0])
