import json
from dataclasses import replace

import numpy as np

import learnopt
from learnopt.problems.milp.generator import generate
from learnopt.problems.milp.prediction.day import Day, recurring
from learnopt.problems.milp.prediction.history import History
from learnopt.problems.milp.prediction.learned import LearnedSolution


def test_the_guess_follows_todays_demand_and_doubts_only_what_varied(history, day):
    low, high = (history.guess(day(demand).linear_part) for demand in (23, 47))
    assert (low.values.sum(), high.values.sum()) == (3, 5)
    assert np.flatnonzero(low.doubts > 0).tolist() == [3, 4]


def test_variables_are_matched_by_name_and_may_come_and_go(history_of, day):
    past = history_of([day(25, order=range(10 + (number < 2))) for number in range(6)])
    guess = past.guess(day(25, order=[11, 10, 9, 2, 8, 1, 7]).linear_part)
    assert guess.values.tolist() == [0, 0, 0, 1, 0, 1, 0]
    assert guess.doubts.tolist() == [np.inf, np.inf, 0, 0, 0, 0, 0]


def test_a_name_is_the_same_in_each_tools_brackets(day):
    program = day(25).linear_part
    written = replace(program, names=[f"on(Secret_Site_{unit})" for unit in range(12)])
    assert (Day.of(written).keys == Day.of(program).keys).all()
    assert len(set(Day.of(written).keys)) == 12


def test_names_that_stand_for_other_things_get_no_guess(history, day):
    assert history.guess(day(35, costs=np.arange(12.0)).linear_part) is None
    assert history.guess(generate("network", 3, np.random.default_rng(0)).linear_part) is None


def test_names_carry_over_between_a_plants_days_and_not_between_random_programs():
    def carry(family, size):
        programs = (generate(family, size, np.random.default_rng(n)).linear_part for n in (1, 2))
        first, second = map(Day.of, programs)
        return recurring(first, second) > first.integer.sum() / 2

    assert all(carry(family, 6) for family in ("commitment", "lotsizing", "network"))
    assert not any(carry(family, 40) for family in ("setcover", "auction", "facility", "indset"))


def test_a_model_file_holds_hashes_and_gives_the_same_guess(history, day, model_with, tmp_path):
    model_with(history).save(path := tmp_path / "plant.safetensors")
    assert b"Secret" not in path.read_bytes()
    model = learnopt.load_model(path)
    json.dumps(model.describe(), allow_nan=False)
    stored = LearnedSolution.in_model(model).predictor
    assert (stored.keys == history.keys).all()
    ours, theirs = (one.guess(day(31).linear_part) for one in (stored, history))
    assert np.array_equal(ours.values, theirs.values)
    assert np.array_equal(ours.doubts, theirs.doubts)


def test_a_value_that_float32_would_round_is_not_predicted(day):
    program = day(25).linear_part
    past = History.of([Day.of(program)] * 4, [np.r_[2.0**24 + 1, 2.0**24 - 1, np.zeros(10)]] * 4)
    guess = past.guess(program)
    assert (guess.doubts[0], guess.values[1]) == (np.inf, 2**24 - 1)


def test_a_day_that_is_left_out_has_no_vote(history_of, day):
    past, odd = history_of([day(25)] * 4 + [day(31)]), day(29).linear_part
    assert past.guess(odd).doubts[3] > 0
    assert past.without(4).guess(day(25).linear_part).doubts[3] == 0
