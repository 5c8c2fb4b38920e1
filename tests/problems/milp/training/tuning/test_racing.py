import math
from concurrent.futures import Future
from types import SimpleNamespace

import numpy as np
import pytest

from learnopt.core.result import Answer, SolveStats
from learnopt.problems.milp.decisions.policy import model_of
from learnopt.problems.milp.learned.tunable import checked_settings
from learnopt.problems.milp.solve.highs_run import settings_in
from learnopt.problems.milp.training.auto import paired_run
from learnopt.problems.milp.training.auto.paired_run import PairedRun, costs_of
from learnopt.problems.milp.training.corpus import Recipe
from learnopt.problems.milp.training.tuning.parameter_space import (
    DEFAULT,
    PARAMETER_SPACE,
    SPACES,
    configured,
    default_of,
    settings_for,
)
from learnopt.problems.milp.training.tuning.racing import Tuner
from learnopt.problems.milp.training.tuning.surrogate import SurrogateModel


def stats(seconds, finished=True, integral=1.0):
    return SolveStats(seconds, seconds, finished, 100, 0, integral)


def test_hard_instances_are_compared_by_their_integrals():
    hard = [stats(20, False, 4.0), stats(20, False, 1.0)]
    assert costs_of(hard) == pytest.approx([20, 5])
    assert costs_of([stats(9), stats(20, False, 0.01)], penalty=2) == [9, 40]


def test_a_slow_solve_is_cut_off_and_the_users_rule_holds(packing, whole_core):
    hard = packing(0, 30, 100)
    [stopped] = PairedRun(hard, [None], {"limits/gap": 10.0}, seconds=60)()
    assert stopped.finished
    [limited] = PairedRun(hard, [None], {"limits/time": 0.05}, seconds=60)()
    assert (limited.finished, limited.counted_seconds) == (False, 0.05)
    assert PairedRun(hard, [None], {}, seconds=60, total_seconds=0.05)() == []


def test_time_without_a_core_is_not_counted(packing, monkeypatch):
    """The process has its core for a quarter of the time."""
    solved = []
    monkeypatch.setattr(paired_run, "monotonic", lambda: 12 * len(solved))
    monkeypatch.setattr(paired_run, "process_time", lambda: 3 * len(solved))
    answer = Answer(None, effort=stats(12))
    monkeypatch.setattr(paired_run, "solve", lambda *_: solved.append(1) or answer)
    assert PairedRun(packing(0), [None], {}, seconds=60)()[0].seconds == pytest.approx(3)


def test_effects_are_seen_through_noise_and_unequal_instances():
    rng, rounds = np.random.default_rng(0), []
    for _ in range(150):
        size = rng.normal(0, 2)
        drawn = [{k: rng.choice(list(at)) for k, at in PARAMETER_SPACE.items()} for _ in range(6)]
        true = [-0.2 * (at["child"] == "up") + 0.3 * (at["scaling"] == "off") for at in drawn]
        rounds.append(list(zip(drawn, size + rng.normal(true, 0.25), strict=True)))
    surrogate = SurrogateModel(rounds)
    assert surrogate.log_cost({**DEFAULT, "child": "up"}) == pytest.approx(-0.2, abs=0.05)
    best = surrogate.best({**DEFAULT, "scaling": "off"})
    assert (best["child"], best["scaling"]) == ("up", "on")


class MadeUpSolver:
    """Two settings outside the initial design make it faster, and one in it makes it slower."""

    workers = 1

    def __init__(self):
        self.rng, self.rounds = np.random.default_rng(0), 0

    def submit(self, _, run):
        self.rounds += 1
        size, future = self.rng.lognormal(1, 1), Future()
        future.set_result([stats(size * self.time(m.settings)) for m in run.models])
        return future

    def time(self, settings):
        factors = {("lp/pricing", "d"): 0.6, ("nodeselection/childsel", "u"): 0.6}
        factors["conflict/enable", False] = 3
        noise = self.rng.lognormal(0, 0.2)
        return noise * math.prod(factors.get(pair, 1) for pair in settings.items())


def evaluator_for(solver, rounds):
    return SimpleNamespace(
        executor=solver,
        pipeline=SimpleNamespace(deadline=lambda _: lambda: rounds - solver.rounds),
        corpus=SimpleNamespace(train=[Recipe("auction", 1, 0, 0, 0)]),
        limit=100,
        is_hard=False,
        backends=["scip"],
        quickest="scip",
        paired_run=lambda entry, models, **more: PairedRun(entry, models, {}, **more),
    )


def test_the_race_finds_the_good_settings_and_goes_on_from_its_notes():
    solver, notes = MadeUpSolver(), {}
    first = Tuner(evaluator_for(solver, 20), notes, seed=0)
    first.tune(1, lambda: None)
    raced = [at for observed in first.rounds for at, _ in observed]
    ended = [at for at in raced if at not in [first.incumbent, *first.challengers]]
    assert any(raced.count(at) == 1 for at in ended)
    second = Tuner(evaluator_for(solver, 45), notes, seed=0)
    second.tune(1, lambda: None)
    assert len(second.rounds) == 45
    found = settings_for(second.incumbent)
    assert (found["lp/pricing"], found["nodeselection/childsel"]) == ("d", "u")
    assert "conflict/enable" not in found


def test_a_small_lead_wins_a_race_that_ends_early():
    class PrefersNoCuts(MadeUpSolver):
        def time(self, settings):
            return 0.85 if settings.get("separating/impliedbounds/freq") == -1 else 1

    tuner = Tuner(evaluator_for(PrefersNoCuts(), 2), {}, seed=0)
    tuner.tune(1, lambda: None)
    assert tuner.incumbent["cuts"] == "off"


def test_first_configurations_that_are_like_a_failure_are_not_tried():
    class NeedsCuts(MadeUpSolver):
        def time(self, settings):
            return 1 if settings.get("separating/impliedbounds/freq") != -1 else 20

    tuner = Tuner(evaluator_for(NeedsCuts(), 3), {}, seed=0)
    tuner.tune(1, lambda: None)
    first, *later = ([at["cuts"] for at, _ in observed] for observed in tuner.rounds)
    assert "off" in first
    assert not any("off" in cuts for cuts in later)


@pytest.mark.parametrize(
    ("mean_gap", "last_finishes", "limits"),
    [(0.01, False, [100, 20, 20]), (1, False, [100, 100, 100]), (0.01, True, [100, 100, 100])],
)
def test_rounds_are_short_only_where_none_finishes_and_bounds_come_early(
    mean_gap, last_finishes, limits
):
    seen = []

    class TooHard(MadeUpSolver):
        def submit(self, _, run):
            self.rounds += 1
            seen.append(run.seconds)
            ends, future = [False] * (len(run.models) - 1) + [last_finishes], Future()
            future.set_result([stats(run.seconds, end, mean_gap * run.seconds) for end in ends])
            return future

    Tuner(evaluator_for(TooHard(), 3), {}, seed=0).tune(1, lambda: None)
    assert seen == limits


def test_from_a_start_that_will_not_finish_a_small_steady_gain_is_seen():
    seen = []

    class Bounding(MadeUpSolver):
        def submit(self, _, run):
            self.rounds += 1
            seen.append(run.seconds)
            gains = ["nodeselection/bfs/maxplungedepth" in model.settings for model in run.models]
            future = Future()
            future.set_result([stats(run.seconds, False, 1 - 0.1 * gain) for gain in gains])
            return future

    evaluator = evaluator_for(Bounding(), 2)
    evaluator.is_hard = True
    tuner = Tuner(evaluator, {}, 0, dict.fromkeys(evaluator.corpus.train))
    tuner.tune(1, lambda: None)
    assert (seen, tuner.incumbent["nodes"]) == ([10, 10], "strictly by bound")


def test_no_setting_drops_a_users_start():
    for parameter, levels in PARAMETER_SPACE.items():
        for level in levels:
            assert not [
                n for n in settings_for({**DEFAULT, parameter: level}) if "completesol" in n
            ]


def test_every_level_is_one_that_a_model_may_set():
    for backend, space in SPACES.items():
        for parameter, levels in space.items():
            for level in levels:
                model = configured(model_of([]), {**default_of(backend), parameter: level})
                own = checked_settings(model) if backend == "scip" else settings_in(model)
                assert bool(own) == (level != DEFAULT[parameter])
