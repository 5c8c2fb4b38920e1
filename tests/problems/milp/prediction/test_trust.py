from dataclasses import replace

import numpy as np
import pytest

from learnopt.backends.linear import LinearProgram
from learnopt.problems.milp.prediction.day import Day
from learnopt.problems.milp.prediction.history import History
from learnopt.problems.milp.prediction.learned import LearnedSolution
from learnopt.problems.milp.prediction.trust import passes_validation

SIZE = 2000
"""More variables than describe a day."""


def plant(seed, days_away=1):
    """Prices move by a tenth, wages never do, and a different person is away each day."""
    prices = 50 * np.random.default_rng(seed).uniform(0.9, 1.1, SIZE // 2)
    return LinearProgram.of(
        np.r_[prices, np.full(SIZE // 2, 20)],
        np.ones((1, SIZE)),
        row_lower=10,
        upper=np.arange(SIZE) != SIZE // 2 + seed // days_away,
        integer=True,
        names=[f"{family}[{n}]" for family in ("buy", "works") for n in range(SIZE // 2)],
    )


def history_of(programs):
    days = list(map(Day.of, programs))
    history = History.of(days, [np.zeros(SIZE)] * len(days))
    return history.with_ranges(days, [program.names for program in programs])


@pytest.fixture(scope="module")
def predictor(model_with):
    history = history_of(list(map(plant, range(25))))
    return LearnedSolution.in_model(model_with(history)).predictor


def test_ordinary_days_are_not_unusual(predictor):
    assert [predictor.guess(plant(seed)).unusual for seed in range(100, 110)] == [None] * 10


@pytest.mark.parametrize("factor", [3, 1 / 3])
@pytest.mark.parametrize("column", range(0, SIZE, 333))
def test_any_one_cost_that_changes_threefold_is_named(predictor, column, factor):
    today = plant(100)
    today.costs[column] *= factor
    assert predictor.guess(today).unusual.startswith(f"the cost of {today.names[column]} is")


def test_a_bound_may_change_only_in_a_family_where_that_is_usual(predictor):
    today = plant(100)
    today.upper[7] = 0
    assert predictor.guess(today).unusual.startswith("the upper bound of buy[7] is 0")


def test_leave_of_several_days_is_usual_for_a_person_who_never_took_any():
    history = history_of([plant(seed, days_away=3) for seed in range(24)])
    assert history.guess(plant(100, days_away=3)).unusual is None


def test_a_new_variable_is_unusual_where_there_never_was_one(predictor):
    today = plant(100)
    renamed = replace(today, names=["new", *today.names[1:]])
    assert "variables are not those" in predictor.guess(renamed).unusual


@pytest.mark.parametrize(
    ("excesses", "passes"),
    [([0.001] * 4, True), ([0] * 3, False), ([0.002] * 9, False), ([0] * 30 + [0.02], False)],
)
def test_validation_needs_enough_days_a_low_mean_and_no_bad_day(excesses, passes):
    assert passes_validation(excesses, gap=0.001) == passes
