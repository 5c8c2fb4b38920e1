from dataclasses import replace
from datetime import date, timedelta
from types import SimpleNamespace

import numpy as np
import pytest

import learnopt
from learnopt.backends.highs.relaxation import Relaxation
from learnopt.backends.linear import LinearProgram
from learnopt.parallel import open_executor
from learnopt.problems.milp.prediction import calibration, method
from learnopt.problems.milp.prediction.calibration import Calibration, Examples
from learnopt.problems.milp.prediction.day import Day, in_overlap, periods_in
from learnopt.problems.milp.prediction.guess import Guess
from learnopt.problems.milp.prediction.history import History
from learnopt.problems.milp.training.solutions.calibrating import calibration_for

HORIZON = 8
DELIVERIES = np.random.default_rng(0).integers(2, size=60)


def rolling(first, period=lambda day: date(2026, 1, 20) + timedelta(day)):
    """A delivery fills an even load up to an odd one. The relaxation never pays for it."""
    days = range(first, first + HORIZON)
    names = [f"{family}[{period(day)}]" for family in ("delivers", "pairs") for day in days]
    loads = 2 + DELIVERIES[days]
    program = LinearProgram.of(
        np.repeat([1, 0], HORIZON),
        np.c_[np.eye(HORIZON), 2 * np.eye(HORIZON)],
        row_lower=loads,
        row_upper=loads,
        upper=2,
        integer=True,
        names=names,
        offset=1,
    )
    return learnopt.MILP(program), np.r_[DELIVERIES[days], np.ones(HORIZON)]


def test_the_regression_finds_the_weights_that_made_its_labels():
    rng = np.random.default_rng(0)
    features, true = rng.normal(size=(20_000, 3)), np.array([3, -2, 0.5])
    labels = rng.random(20_000) < 1 / (1 + np.exp(-features @ true))
    found = calibration._logistic_regression(features, labels, prior=-true)
    assert found == pytest.approx(true, abs=0.15)


@pytest.mark.parametrize("right", ["vote", "relaxation"])
def test_the_guess_follows_whichever_was_right_on_past_days(right):
    rng = np.random.default_rng(0)
    program = LinearProgram.of(np.ones(2000), np.ones((1, 2000)), upper=1, integer=True)
    values = {"vote": rng.integers(2, size=2000), "relaxation": rng.integers(2, size=2000)}
    relaxation = Relaxation(values["relaxation"] * 1.0, 0, np.zeros(1), np.ones(2000))
    vote = Guess(values["vote"] * 1.0, np.full(2000, 0.01), relaxation)
    fitted = Calibration.fitted([Examples.of(program, vote, values[right])])
    guess = fitted.applied_to(program, vote)
    assert (guess.values == values[right]).all()
    assert guess.doubts.max() < 0.02


def test_a_variable_with_no_past_is_guessed_from_its_reduced_cost(history, day, model_with):
    instance = day(35, costs=100.0 + 10 * np.arange(13), order=range(13))
    learned = method.LearnedSolution.in_model(model_with(history, calibration=Calibration()))
    guess = learned.guess(instance, 60)
    assert (guess.values[12], guess.doubts[12] < 0.01) == (0, True)
    assert replace(learned, calibration=None).guess(instance, 60).doubts[12] == np.inf


@pytest.mark.parametrize("period", [lambda day: f"{20 + day}", lambda day: date(2026, 1, 1 + day)])
def test_zeros_are_known_as_far_as_the_earlier_solution_reaches(period):
    days = [rolling(first, period) for first in range(5)]
    periods = periods_in([instance.linear_part for instance, _ in days])
    (before, solution), (today, expected) = days[0], days[3]
    listed = today.values_of(before.linear_part.by_name(solution), missing=np.nan)
    expected[np.arange(2 * HORIZON) % HORIZON >= HORIZON - 3] = np.nan
    np.testing.assert_array_equal(in_overlap(today.linear_part, periods, listed), expected)


def test_yesterdays_solution_is_learned_from_and_used(model_with, monkeypatch, caplog, tmp_path):
    past = dict(map(rolling, np.random.default_rng(0).permutation(30)))
    periods = periods_in([instance.linear_part for instance in past])
    history = History.of([Day.of(one.linear_part, periods) for one in past], [*past.values()])
    history = replace(history, periods=periods, ridge=1e6)
    with open_executor(0) as executor:
        pipeline = SimpleNamespace(deadline=lambda _: lambda: 1)
        evaluator = SimpleNamespace(executor=executor, pipeline=pipeline, limit=60)
        fitted = calibration_for(evaluator, past, lambda _: history, periods, 1)
    model = model_with(history, calibration=fitted)

    guesses, real = [], method.complete
    monkeypatch.setattr(method, "complete", lambda *a: guesses.append(a[1]) or real(*a))
    learnopt.solve(rolling(40)[0]).save(tmp_path / "yesterday.sol")
    today, solution = rolling(41)
    for initial in (None, tmp_path / "yesterday.sol"):
        result = learnopt.solve(today, model=model, initial=initial)
        assert result.objective == today.objective(solution)
    assert not caplog.text
    alone, helped = (guess.doubts[: HORIZON - 1] for guess in guesses)
    is_idle = solution[: HORIZON - 1] == 0
    assert helped[is_idle].max() < 0.1 < alone[is_idle].min()
    assert helped[~is_idle].min() > 0.1
