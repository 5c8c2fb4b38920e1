"""Choosing how much to fix, and how to solve for the rest, by a race that drops the worst.

Each day is predicted without its own solution. One rule is chosen for `--method predict`, which
must be quick, and one for a start, whose excess the full solve would have to make up for.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from statistics import fmean
from threading import Event
from typing import NamedTuple

from learnopt.core.arrays import Floats
from learnopt.core.budget import Budget
from learnopt.evaluation.paired_runs import run_when_free, warn_of_crash
from learnopt.io.progress import progress_bar
from learnopt.problems.milp.instance import MILP
from learnopt.problems.milp.prediction.calibration import Calibration
from learnopt.problems.milp.prediction.fixing import MOST_NODES, FixingRule, Prediction, complete
from learnopt.problems.milp.prediction.learned import Predictor, guess_of
from learnopt.problems.milp.prediction.trust import MOST_EXCESS
from learnopt.problems.milp.training.auto.evaluator import Evaluator
from learnopt.problems.milp.training.auto.paired_run import CpuShare
from learnopt.problems.milp.training.corpus import Entry, opened

_SOLVERS = ("highs-brief", "highs-light", "scip-few-cuts", "scip-no-cuts")
_VARIANTS = (
    (0.05, True, 0.5),
    (0.1, False, 1.2),
    (0.03, False, 0.5),
    (0.02, True, 0.5),
    (0.1, True, 0.5),
    (0.05, True, 1.2),
    (0.02, True, 1.2),
    (0.03, False, 1.2),
    (0.2, False, 0.5),
    (0.007, True, 0.5),
    (0.002, True, 0.25),
)
"""A doubt, whether the relaxation must agree, and the fixed program's gap over the user's."""
_SOLVER_DAYS = 3
_SOLVER_SHARE = 0.25
_PATIENCE, _LEAST_PATIENCE_SECONDS = 0.25, 1.0
"""A trial is cut off at this share of a full solve, by when it has lost."""
_SHARE_OF_A_HARD_SOLVE = 0.12
_PRUNE_EVERY = 2
_ENOUGH_DAYS = 20
"""A rule is dropped only to give the others this many, as one odd day can rank them wrongly."""
_MARGIN = 0.6
"""Of the gap. The known solutions have an excess too, and a mean over a few days may be lucky."""
_GAP_MARGIN = 1.1


class Trial(NamedTuple):
    seconds: float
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
    calibration: Calibration | None
    solve_seconds: float
    """What a full solve usually takes."""
    proof_seconds: float
    """The same with quick settings and a start."""
    trials: dict[FixingRule, dict[Entry, Trial]] = field(default_factory=dict)

    @property
    def gap(self) -> float:
        return self.evaluator.gap

    def choose(self, seconds: float) -> tuple[FixingRule, FixingRule] | None:
        """The rules for a start and for `predict`, unless none is of any use."""
        time_left = self.evaluator.pipeline.deadline(seconds)
        if self.evaluator.is_hard:
            rules = self._for_hard_days()
        else:
            rules = self._variants(self._with_best_solver(_SOLVER_SHARE * seconds))
        self.run(rules, time_left())
        if not (rules := [rule for rule in rules if self.trials.get(rule)]):
            return None
        start = min(rules, key=self._start_cost)
        predict = min(rules, key=self._predict_cost)
        return (start, predict) if self._start_cost(start) < 0.9 * self.solve_seconds else None

    def run(self, rules: list[FixingRule], seconds: float, most_days: int | None = None) -> None:
        """Only the best are left in `rules`."""
        evaluator = self.evaluator
        time_left = evaluator.pipeline.deadline(seconds)
        stop = evaluator.pipeline.stop
        each = max(_PATIENCE * self.solve_seconds, _LEAST_PATIENCE_SECONDS)
        trying = partial(_try, calibration=self.calibration, seconds=each, stop=stop)
        runs = (
            (entry, partial(trying, entry, best, self.predictor_for(entry), (*rules,)))
            for entry, best in islice(self.days.items(), most_days)
            if time_left() > 0 and not all(entry in self.trials.get(rule, ()) for rule in rules)
        )
        ended = run_when_free(evaluator.executor, runs, lambda e, why: warn_of_crash(e.name, why))
        with progress_bar("Predicting") as show:
            for count, (entry, trials) in enumerate(ended, 1):
                show(count / len(self.days), entry.name)
                for rule, trial in trials.items():
                    self.trials.setdefault(rule, {})[entry] = trial
                is_short = self._seconds_for(rules, _ENOUGH_DAYS - count) > time_left()
                if count % _PRUNE_EVERY == 0 and (is_short or count >= _ENOUGH_DAYS):
                    rules[:] = self._survivors(rules)
        evaluator.pipeline.check_stop()

    def usual_gap(self, rule: FixingRule) -> float:
        """The widest gap to the relaxation up to which its predictions were good enough."""
        trials = self.trials[rule].values()
        found = sorted((one.prediction.gap, one.excess) for one in trials if one.prediction)
        next_gap = math.inf
        while found:
            excesses = [excess for _, excess in found]
            is_good = fmean(excesses) <= _MARGIN * self.gap
            if is_good and max(excesses) <= max(MOST_EXCESS, self.gap):
                widest = found[-1][0]
                return min(_GAP_MARGIN * widest + self.gap, (widest + next_gap) / 2)
            next_gap, _ = found.pop()
        return 0.0

    def start_gap(self, rule: FixingRule) -> float:
        """A little more than the widest gap to the relaxation of any good start."""
        trials = self.trials[rule].values()
        gaps = [one.prediction.gap for one in trials if one.prediction and one.excess <= self.gap]
        return _GAP_MARGIN * max(gaps, default=0.0) + self.gap

    def excesses(self, rule: FixingRule) -> dict[Entry, float]:
        """On the days on which its prediction would be the answer."""
        usual_gap = self.usual_gap(rule)
        return {
            entry: max(0.0, trial.excess)
            for entry, trial in self.trials[rule].items()
            if trial.prediction is not None and trial.prediction.gap <= max(usual_gap, self.gap)
        }

    def starts(self, rule: FixingRule, seconds: float) -> dict[Entry, Prediction]:
        self.run([rule], seconds)
        trials = self.trials.get(rule, {})
        starts = {entry: trial.prediction for entry, trial in trials.items() if trial.prediction}
        # A day that needs no proof says nothing of the settings for one.
        to_prove = {entry: one for entry, one in starts.items() if not one.is_within(self.gap)}
        return to_prove or starts

    def _with_best_solver(self, seconds: float) -> FixingRule:
        """Solvers differ in much the same way every day, so a few days tell."""
        allowed = max(1.0, self.solve_seconds)
        rules = [FixingRule(0.05, True, solver, self.gap / 2, allowed) for solver in _SOLVERS]
        self.run(rules, seconds, _SOLVER_DAYS)
        return min(filter(self.trials.get, rules), key=self._start_cost, default=rules[0])

    def _variants(self, rule: FixingRule) -> list[FixingRule]:
        return [
            replace(rule, doubt=doubt, asks_relaxation=asks, gap=min(1.0, gaps * self.gap))
            for doubt, asks, gaps in _VARIANTS
        ]

    def _for_hard_days(self) -> list[FixingRule]:
        """Each solves the relaxation first, as the gap is whole until there is a bound."""
        allowed = _SHARE_OF_A_HARD_SOLVE * self.solve_seconds
        usual = FixingRule(0.1, True, "highs-brief", self.gap / 2, allowed, MOST_NODES)
        cores = [replace(usual, solver="scip-bare", core=core) for core in (3.5, 5)]
        return [*cores, usual, replace(usual, doubt=0.03), replace(usual, solver="scip-brief")]

    def _seconds_for(self, rules: Sequence[FixingRule], days: int) -> float:
        return days * sum(map(self._seconds, rules)) / self.evaluator.executor.workers

    def _survivors(self, rules: Sequence[FixingRule]) -> list[FixingRule]:
        """By turns the best that is left for each use."""
        rankings = (sorted(rules, key=cost) for cost in (self._start_cost, self._predict_cost))
        order = dict.fromkeys(rule for pair in zip(*rankings, strict=True) for rule in pair)
        return list(order)[: max(3, (2 * len(rules)) // 3)]

    def _start_cost(self, rule: FixingRule) -> float:
        """Its own seconds, and about what its excess costs the full solve."""
        if self.evaluator.is_hard:
            return fmean(map(self._integral, self.trials[rule].values()))
        shares = [self._share_of_a_proof(trial) for trial in self.trials[rule].values()]
        return self._seconds(rule) + self.proof_seconds * fmean(shares)

    def _share_of_a_proof(self, trial: Trial) -> float:
        if trial.prediction is None:
            return 1.0
        if trial.prediction.is_within(self.gap):
            return 0.0
        return 0.2 + 0.6 * min(1, max(0, trial.excess) / (2 * self.gap))

    def _integral(self, trial: Trial) -> float:
        """The primal-dual integral, if the full solve made no headway."""
        if (found := trial.prediction) is None:
            return self.solve_seconds
        return found.integral + max(0, self.solve_seconds - trial.seconds) * found.gap

    def _predict_cost(self, rule: FixingRule) -> float:
        """Its seconds, and a default solve's for each day on which it is not the answer."""
        answered = len(self.excesses(rule)) / len(self.trials[rule])
        return self._seconds(rule) + (1 - answered) * self.solve_seconds

    def _seconds(self, rule: FixingRule) -> float:
        return fmean(trial.seconds for trial in self.trials[rule].values())


def _try(
    entry: Entry,
    best: Floats,
    predictor: Predictor,
    rules: Sequence[FixingRule],
    calibration: Calibration | None,
    seconds: float,
    stop: Event,
) -> dict[FixingRule, Trial]:
    instance = opened(entry)
    instance.scaled  # noqa: B018
    budget = Budget(stop=stop)
    cpu_share = CpuShare()
    longest = max(rule.seconds for rule in rules) + seconds
    guess = guess_of(predictor, calibration, instance, longest)
    guess_seconds = budget.elapsed * cpu_share()
    timed = {}
    for rule in rules:
        budget = Budget(seconds, stop)
        cpu_share = CpuShare()
        found = guess and complete(instance, guess, rule, budget)
        timed[rule] = guess_seconds + budget.elapsed * cpu_share(), found
    # The known solution may itself be only a prediction.
    known = [best, *(found.values for _, found in timed.values() if found)]

    def excess(found: Prediction | None) -> float:
        return max(excess_of(instance, found.values, x) for x in known) if found else math.inf

    return {rule: Trial(seconds, excess(found), found) for rule, (seconds, found) in timed.items()}
