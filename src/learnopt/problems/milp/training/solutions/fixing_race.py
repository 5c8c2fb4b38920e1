"""Choosing how much to fix, and how to solve for the rest, by a race that drops the worst.

Each day is predicted without its own solution. One rule is chosen for `--method predict`, which
must be quick, and one for a start, whose excess the full solve would have to make up for.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from statistics import fmean
from threading import Event
from typing import NamedTuple

from learnopt.core.arrays import Floats
from learnopt.core.budget import Budget
from learnopt.evaluation.paired_runs import run_when_free, warn_of_crash
from learnopt.io.progress import progress_bar
from learnopt.problems.milp.instance import MILP
from learnopt.problems.milp.prediction.fixing import (
    MOST_NODES,
    FixingRule,
    Prediction,
    complete,
    relaxation_of,
)
from learnopt.problems.milp.prediction.learned import LearnedSolution, Predictor
from learnopt.problems.milp.prediction.trust import MOST_EXCESS
from learnopt.problems.milp.training.auto.evaluator import Evaluator
from learnopt.problems.milp.training.corpus import Entry, opened

_DOUBTS = (0.1, 0.02, 0.0, 0.25)
_PATIENCE, _LEAST_PATIENCE_SECONDS = 0.25, 1.0
"""A trial is cut off at this share of a full solve, by when it has lost."""
_SHARE_OF_A_HARD_SOLVE = 0.12
_PRUNE_AFTER = (2, 4, 8, 12)
_MARGIN = 0.7
"""Of the gap. The known solutions have an excess too, and a mean over a few days may be lucky."""
_GAP_MARGIN = 1.1


class Trial(NamedTuple):
    seconds: float
    """Without those of the relaxation."""
    relaxation_seconds: float
    excess: float
    """Over the day's best known solution, as a fraction. Infinite if there is no prediction."""
    prediction: Prediction | None


def excess_of(instance: MILP, values: Floats, best: Floats) -> float:
    loss = instance.objective(values) - instance.objective(best)
    return instance.linear_part.sign * loss / (abs(instance.objective(best)) or 1)


@dataclass
class FixingRace:
    evaluator: Evaluator
    days: Mapping[Entry, Floats]
    predictor_for: Callable[[Entry], Predictor]
    solve_seconds: float
    """What a full solve usually takes."""
    trials: dict[FixingRule, dict[Entry, Trial]] = field(default_factory=dict)

    @property
    def gap(self) -> float:
        return self.evaluator.gap

    def choose(self, seconds: float) -> tuple[FixingRule, FixingRule] | None:
        """The rules for a start and for `predict`, unless none is of any use."""
        rules = self._for_hard_days() if self.evaluator.is_hard else self._for_usual_days()
        self.run(rules, seconds)
        if not (rules := [rule for rule in rules if self.trials.get(rule)]):
            return None
        start = min(rules, key=self._start_cost)
        predict = min(rules, key=self._predict_cost)
        return (start, predict) if self._start_cost(start) < 0.9 * self.solve_seconds else None

    def run(self, rules: list[FixingRule], seconds: float) -> None:
        """Only the best are left in `rules`."""
        evaluator = self.evaluator
        time_left = evaluator.pipeline.deadline(seconds)
        stop = evaluator.pipeline.stop
        each = max(_PATIENCE * self.solve_seconds, _LEAST_PATIENCE_SECONDS)
        runs = (
            (entry, partial(_try, entry, best, self.predictor_for(entry), (*rules,), each, stop))
            for entry, best in self.days.items()
            if time_left() > 0 and not all(entry in self.trials.get(rule, ()) for rule in rules)
        )
        ended = run_when_free(evaluator.executor, runs, lambda e, why: warn_of_crash(e.name, why))
        with progress_bar("Predicting") as show:
            for count, (entry, trials) in enumerate(ended, 1):
                show(count / len(self.days), entry.name)
                for rule, trial in trials.items():
                    self.trials.setdefault(rule, {})[entry] = trial
                if count in _PRUNE_AFTER:
                    rules[:] = self._survivors(rules)
        evaluator.pipeline.check_stop()

    def usual_gap(self, rule: FixingRule) -> float:
        """A little more than the widest gap to the relaxation of any good prediction."""
        gaps = [
            trial.prediction.gap
            for trial in self.trials[rule].values()
            if trial.prediction is not None and trial.excess <= max(MOST_EXCESS, self.gap)
        ]
        return _GAP_MARGIN * max(gaps) + self.gap if gaps else 0.0

    def starts(self, rule: FixingRule, seconds: float) -> dict[Entry, Prediction]:
        self.run([rule], seconds)
        trials = self.trials.get(rule, {})
        return {entry: trial.prediction for entry, trial in trials.items() if trial.prediction}

    def _for_usual_days(self) -> list[FixingRule]:
        allowed = max(1.0, self.solve_seconds)
        tight = self.gap / 2
        loose = min(1.0, 2 * self.gap)
        rules = []
        for solver, gap, doubts in (
            ("highs-brief", tight, _DOUBTS),
            ("highs-brief", loose, _DOUBTS[:2]),
            ("highs-light", tight, _DOUBTS[:1]),
            ("highs-light", loose, _DOUBTS[:1]),
            ("scip-brief", tight, _DOUBTS[:1]),
            ("scip-no-cuts", tight, _DOUBTS[:1]),
            ("highs", tight, _DOUBTS[:1]),
        ):
            rules += [FixingRule(doubt, False, solver, gap, allowed) for doubt in doubts]
        briefly = FixingRule(0.1, True, "highs-brief", tight, allowed)
        return rules + [replace(briefly, doubt=doubt) for doubt in (0.25, 0.1, 0.5, 0.02)]

    def _for_hard_days(self) -> list[FixingRule]:
        """Each solves the relaxation first, as the gap is whole until there is a bound."""
        allowed = _SHARE_OF_A_HARD_SOLVE * self.solve_seconds
        usual = FixingRule(0.25, True, "highs-brief", self.gap / 2, allowed, MOST_NODES)
        cores = [replace(usual, solver="scip-bare", core=core) for core in (3.5, 5)]
        return [*cores, usual, replace(usual, doubt=0.1), replace(usual, solver="scip-brief")]

    def _survivors(self, rules: Sequence[FixingRule]) -> list[FixingRule]:
        """By turns the best that is left for each use."""
        rankings = (sorted(rules, key=cost) for cost in (self._start_cost, self._predict_cost))
        order = dict.fromkeys(rule for pair in zip(*rankings, strict=True) for rule in pair)
        return list(order)[: max(3, (2 * len(rules)) // 3)]

    def _start_cost(self, rule: FixingRule) -> float:
        """Its own seconds, and about what its excess costs the full solve."""
        if self.evaluator.is_hard:
            return fmean(map(self._integral, self.trials[rule].values()))
        shares = [
            1 if trial.prediction is None else 0.6 * min(1, max(0, trial.excess) / (2 * self.gap))
            for trial in self.trials[rule].values()
        ]
        seconds = self._seconds(rule, with_relaxation=rule.asks_relaxation)
        return seconds + self.solve_seconds * fmean(shares)

    def _integral(self, trial: Trial) -> float:
        """The primal-dual integral, if the full solve made no headway."""
        if (found := trial.prediction) is None:
            return self.solve_seconds
        return found.integral + max(0, self.solve_seconds - trial.seconds) * found.gap

    def _predict_cost(self, rule: FixingRule) -> float:
        """Its seconds, steeply more if its mean excess is over the gap. A failure solves it all."""
        trials = self.trials[rule].values()
        excess = fmean([trial.excess for trial in trials if trial.prediction] or [0.0])
        failures = fmean(trial.prediction is None for trial in trials)
        penalty = max(1, excess / (_MARGIN * self.gap)) ** 4
        return (self._seconds(rule, with_relaxation=True) + failures * self.solve_seconds) * penalty

    def _seconds(self, rule: FixingRule, with_relaxation: bool) -> float:
        trials = self.trials[rule].values()
        return fmean(one.seconds + with_relaxation * one.relaxation_seconds for one in trials)


def _try(
    entry: Entry,
    best: Floats,
    predictor: Predictor,
    rules: Sequence[FixingRule],
    seconds: float,
    stop: Event,
) -> dict[FixingRule, Trial]:
    instance = opened(entry)
    instance.scaled  # noqa: B018
    budget = Budget(stop=stop)
    relaxation = relaxation_of(instance, max(rule.seconds for rule in rules) + seconds)
    relaxation_seconds = budget.elapsed
    guess = LearnedSolution(predictor, rules[0], rules[0]).guess(instance, 0, relaxation)
    guess_seconds = budget.elapsed - relaxation_seconds
    timed = {}
    for rule in rules:
        budget = Budget(seconds, stop)
        found = guess and complete(instance, guess, rule, budget)
        timed[rule] = guess_seconds + budget.elapsed, found
    # The known solution may itself be only a prediction.
    known = [best, *(found.values for _, found in timed.values() if found)]

    def excess(found: Prediction | None) -> float:
        return max(excess_of(instance, found.values, x) for x in known) if found else math.inf

    return {
        rule: Trial(seconds, relaxation_seconds, excess(found), found)
        for rule, (seconds, found) in timed.items()
    }
