"""A start that comes with the relaxation's bound. Budgets are made to have begun long ago."""

import numpy as np
import pytest

import learnopt
from learnopt.backends.highs.relaxation import solve_relaxation
from learnopt.core.budget import Budget
from learnopt.core.options import Job
from learnopt.problems.milp.decisions.policy import model_of
from learnopt.problems.milp.options import ProgramOptions
from learnopt.problems.milp.prediction import fixing
from learnopt.problems.milp.prediction.fixing import FixingRule, complete
from learnopt.problems.milp.prediction.guess import Guess
from learnopt.problems.milp.prediction.method import solve_from
from learnopt.problems.milp.prediction.standing import Standing
from learnopt.problems.milp.solve import method

BACKENDS = pytest.mark.parametrize("backend", ["scip", "highs"])
NO_GUESS = Guess(np.zeros(12), np.full(12, np.inf))


def core_of(size):
    return FixingRule(0.1, True, "scip-bare", 0, 60, core=size)


def test_the_core_has_the_least_reduced_costs_and_what_the_guess_disputes(day):
    program = day(55).linear_part
    relaxation = solve_relaxation(program, 60)

    def free(guess):
        return np.flatnonzero(~fixing._sure(program, guess, core_of(3), relaxation)[1]).tolist()

    assert free(NO_GUESS) == [4, 5, 6]
    disputing = Guess(np.r_[np.ones(6), 0, 0, 1, 0, 0, 0], np.zeros(12))
    assert {5, 8} < set(free(disputing))


@pytest.mark.parametrize(("maximise", "sign"), [(False, 1), (True, -1)])
def test_a_solution_and_a_true_bound_are_reported_before_any_search(day, maximise, sign):
    told, instance = [], day(35, maximise=maximise)
    found = complete(instance, NO_GUESS, core_of(3), Budget(progress=lambda _, *n: told.append(n)))
    expected = (7 + sign * 460, 7 + sign * 395)
    assert told[0] == told[-1] == (found.objective, found.bound) == pytest.approx(expected)


def test_a_rounded_relaxation_is_no_prediction_unless_the_user_stops(day, monkeypatch):
    budget = Budget()
    monkeypatch.setattr(fixing, "_attempts", lambda *_: [None])
    assert complete(day(35), NO_GUESS, core_of(3), budget) is None
    monkeypatch.setattr(fixing, "_attempts", lambda *_: [budget.stop.set()])
    assert complete(day(35), NO_GUESS, core_of(3), budget).objective == 467


def test_the_gap_is_whole_until_there_is_a_solution_and_a_bound():
    standing = Standing(budget := Budget(), maximise=False)
    for objective, bound in [(100, None), (None, 90), (120, 90), (None, 90)]:
        budget.started -= 1000
        standing.bound = bound
        standing.note(objective)
    assert standing.integral() == pytest.approx(2000 + 200, rel=0.01)


@BACKENDS
def test_the_integral_of_a_solve_goes_on_from_that_of_its_start(day, backend):
    start = complete(day(35), NO_GUESS, core_of(3), Budget())._replace(integral=500.0)
    job = Job(ProgramOptions(method=backend), (model_of([]),), Budget())
    job.budget.started -= 10_000
    assert solve_from(start, day(35), job).effort.integral == pytest.approx(500, rel=0.01)


@BACKENDS
def test_a_solve_that_is_cut_off_keeps_the_bound_of_its_start(day, backend):
    start = complete(day(35), NO_GUESS, core_of(3), Budget())
    job = Job(ProgramOptions(method=backend), (model_of([]),), Budget(0.0))
    answer = solve_from(start, day(35), job)
    assert (answer.status, answer.bound) == ("feasible", pytest.approx(402))


@BACKENDS
def test_a_start_within_the_gap_of_the_relaxation_needs_no_solver(day, backend, monkeypatch):
    start = complete(day(39), NO_GUESS, core_of(3), Budget())
    monkeypatch.setattr(method, "answer_to", lambda *_: pytest.fail("A solver was run."))
    job = Job(ProgramOptions(method=backend, gap=0.03), (model_of([]),), Budget())
    answer = solve_from(start, day(39), job)
    assert (answer.status, answer.stopped_by, answer.method) == ("feasible", "gap", backend)
    assert answer.bound == pytest.approx(454)


@BACKENDS
@pytest.mark.parametrize("gap", [0, 0.002, 0.01])
def test_fixing_by_reduced_costs_keeps_the_gap_and_a_true_bound(packing, backend, gap):
    fixed = 0
    for seed in range(8):
        instance = packing(seed, 2, 30)
        optimum = learnopt.solve(instance).objective
        guess = Guess(np.zeros(30), np.full(30, np.inf))
        start = complete(instance, guess, core_of(2), Budget())
        rest = fixing.fixed_by_reduced_costs(instance, start, start.objective).linear_part
        fixed += (rest.lower == rest.upper).sum()
        job = Job(ProgramOptions(method=backend, gap=gap), (model_of([]),), Budget())
        answer = solve_from(start, instance, job)
        objective = instance.evaluate(answer.solution.by_name)
        assert optimum - 1e-6 <= answer.bound <= objective * (1 + 1.02 * gap) + 1e-6
        assert not answer.proven or objective == pytest.approx(optimum)
    assert fixed > 20
