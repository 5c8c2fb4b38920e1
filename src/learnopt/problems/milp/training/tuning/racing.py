"""Tuning the back end and its settings by racing: challengers against the best so far.

In each round the incumbent and a few challengers solve one training instance. A slow solve is cut
off, a challenger that falls behind is pruned, and one that is clearly ahead becomes the incumbent.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import fmean, median, stdev
from typing import Any

import numpy as np

from learnopt.core.result import SolveStats
from learnopt.evaluation.paired_runs import run_when_free, warn_of_crash
from learnopt.problems.milp.decisions.policy import model_of
from learnopt.problems.milp.prediction.fixing import Prediction
from learnopt.problems.milp.training.auto.evaluator import Evaluator
from learnopt.problems.milp.training.auto.paired_run import PairedRun, costs_of
from learnopt.problems.milp.training.corpus import Entry
from learnopt.problems.milp.training.tuning.parameter_space import (
    DEFAULT,
    DESIGN_FOR_A_BOUND,
    DESIGN_FOR_A_START,
    INITIAL_DESIGN,
    QUICK,
    Configuration,
    configured,
    default_of,
    tidied,
)
from learnopt.problems.milp.training.tuning.surrogate import NOISE, Round, SurrogateModel

CHALLENGERS = 5
MOST_ROUNDS = 400
_PATIENCE = 2.0
_MOST_ROUNDS_OF_A_CHALLENGER = 6
_GREEDY_EVERY = 6
"""One challenger in so many is the surrogate's best configuration, and not a draw."""
_OTHER_EVERY = 3
"""One in so many is of the incumbent's rival back end, unless that is hopeless."""
_SHORT_ROUND = 0.2
"""The share of the limit that a round runs for, where no solve would finish anyway."""
_NOISE_OF_A_BOUND = 0.05
"""From one start, the integral varies with the bound alone, and far less than a solve's time."""


class Tuner:
    """`notes` holds all that it knows, as JSON, so that a resumed run goes on from it."""

    def __init__(
        self,
        evaluator: Evaluator,
        notes: dict[str, Any],
        seed: int,
        starts: Mapping[Entry, Prediction] | None = None,
    ) -> None:
        """With `starts`, it races on those instances, and every solve has its start."""
        self.evaluator = evaluator
        self.notes = notes
        self.starts = starts or {}
        self.default = default_of(evaluator.backends[0])
        # A checkpoint may be from before a parameter was added.
        self.rounds: list[Round] = [
            [({**DEFAULT, **at}, cost) for at, cost in observed]
            for observed in notes.get("heats", [])
        ]
        first = QUICK[evaluator.quickest] if self.starts else self.default
        self._bounding = bool(self.starts) and evaluator.is_hard
        self.incumbent: Configuration = {**DEFAULT, **notes.get("champion", first)}
        notes |= {"heats": self.rounds, "champion": self.incumbent}
        self.solves: list[list[Any]] = notes.setdefault("efforts", [])
        """The incumbent's, in each round."""
        self.curve: list[float] = notes.setdefault("curve", [])
        """After each round, the incumbent's speed-up by the surrogate model."""
        notes.setdefault("any_finished", False)
        self.rng = np.random.default_rng([seed, len(self.rounds)])
        self.challengers: list[Configuration] = []
        self.surrogate = SurrogateModel(self.rounds, _NOISE_OF_A_BOUND if self._bounding else NOISE)
        self._proposed = 0

    def tune(self, seconds: float, after_round: Callable[[], None]) -> None:
        runs = self._paired_runs(self.evaluator.pipeline.deadline(seconds))
        for (_, configurations), solves in run_when_free(
            self.evaluator.executor, runs, lambda key, crash: warn_of_crash(key[0], crash)
        ):
            if not solves:
                continue
            costs = [math.log(cost + 0.02) for cost in costs_of(solves, penalty=1.2)]
            self.rounds.append(list(zip(configurations, costs, strict=False)))
            self.solves.append(list(solves[0]))
            self.notes["any_finished"] |= any(stats.finished for stats in solves)
            self.surrogate.add(self.rounds[-1])
            self._review()
            self.curve.append(math.exp(-self._log_cost(self.incumbent)))
            after_round()
        # Dear solves allow too few rounds for a clear lead, and a likely one is better than none.
        ahead = [one for one in self.challengers if self._is_ahead(one)]
        self._promote(min([self.incumbent, *ahead], key=self.surrogate.log_cost))

    def finalists(self) -> list[Configuration]:
        """The incumbent and, if it differs, what the surrogate model suggests."""
        suggested = self.surrogate.best(self.incumbent)
        found = [self.incumbent, *[suggested] * (suggested != self.incumbent)]
        return [configuration for configuration in found if configuration != self.default]

    def best_of(self, backend: str) -> Configuration:
        """By the surrogate model, among the configurations that were tried."""
        if self.incumbent["back end"] == backend:
            return self.incumbent
        tried = [at for observed in self.rounds for at, _ in observed if at["back end"] == backend]
        return min(tried, key=self.surrogate.log_cost, default=default_of(backend))

    def recent_solves(self) -> list[SolveStats]:
        return [SolveStats(*stats) for stats in self.solves[len(self.solves) // 2 :]]

    def _paired_runs(
        self, time_left: Callable[[], float]
    ) -> Iterator[tuple[tuple[str, list[Configuration]], PairedRun]]:
        """Each round, after the name of its instance and the configurations in it."""
        train = list(self.starts) or self.evaluator.corpus.train
        while time_left() > 0 and len(self.rounds) < MOST_ROUNDS:
            while len(self.challengers) < CHALLENGERS:
                self.challengers.append(self._propose())
            entry = train[int(self.rng.integers(len(train)))]
            configurations = [self.incumbent, *self.challengers]
            run = self.evaluator.paired_run(
                entry,
                [configured(model_of([]), configuration) for configuration in configurations],
                total_seconds=time_left(),
                patience=_PATIENCE,
                seed=int(self.rng.integers(2**31)),
                seconds=self._round_limit(),
                start=self.starts.get(entry),
            )
            yield (entry.name, configurations), run

    def _round_limit(self) -> float:
        """One hard instance among easy ones must not take the time of ten rounds.

        If all are too hard, many short rounds tell more than a few whole ones, provided that
        the bounds come early enough for the integrals to differ.
        """
        limit = self.evaluator.limit
        if self.starts and not self._bounding:
            limit = min(limit, 1.5 * self.evaluator.quick_seconds + 0.5)
        recent = self.recent_solves()
        if (recent or self.evaluator.is_hard) and not self.notes["any_finished"]:
            mean_gap = median([stats.integral / stats.counted_seconds for stats in recent] or [0])
            short = _SHORT_ROUND / (2 if self._bounding else 1)
            is_short = mean_gap < 0.5 and (self._bounding or not self.starts)
            return short * limit if is_short else limit
        seconds = [stats.counted_seconds for stats in recent]
        return min(limit, 4 * median(seconds) + 0.5 if len(recent) > 2 else math.inf)

    def _propose(self) -> Configuration:
        """The initial design, less what is like earlier failures, and then the surrogate."""
        self._proposed += 1
        tried = [configuration for observed in self.rounds for configuration, _ in observed]
        tried += [self.incumbent, *self.challengers]
        hopeless = self.surrogate.log_cost(self.incumbent) + math.log(_PATIENCE)
        for configuration in map(tidied, self._design()):
            if configuration not in tried and self.surrogate.log_cost(configuration) < hopeless:
                return configuration
        for backend in set(self.evaluator.backends) - {self.incumbent["back end"]}:
            rival = self.surrogate.guess(self.best_of(backend), self.rng)
            close = self.surrogate.log_cost(rival) < hopeless - math.log(_PATIENCE) / 2
            if self._proposed % _OTHER_EVERY == 1 and close and rival not in tried:
                return rival
        best = self.surrogate.best(self.incumbent)
        if self._proposed % _GREEDY_EVERY == 0 and best not in tried:
            return best
        return self.surrogate.guess(self.incumbent, self.rng)

    def _design(self) -> list[Configuration]:
        """With no start, those of the faster default's back end come first."""
        backends = self.evaluator.backends
        if self.starts:
            design = [*(DESIGN_FOR_A_BOUND if self._bounding else ()), *DESIGN_FOR_A_START]
            if self.evaluator.quickest == "scip":
                design.sort(key=lambda at: at["back end"] != "scip")
            return [at for at in design if at["back end"] in backends]
        return [at for backend in backends for at in INITIAL_DESIGN if at["back end"] == backend]

    def _log_cost(self, configuration: Configuration) -> float:
        return self.surrogate.log_cost(configuration) - self.surrogate.log_cost(self.default)

    def _review(self) -> None:
        winners = []
        for challenger in list(self.challengers):
            if not (differences := self._differences(challenger)):
                continue
            behind = fmean(differences)
            doubt = _doubt(differences, self.surrogate.noise)
            if len(differences) >= 2 and behind < -1.5 * doubt:
                winners.append((behind, challenger))
            elif behind > 0.5 * doubt or len(differences) >= _MOST_ROUNDS_OF_A_CHALLENGER:
                self.challengers.remove(challenger)
        if winners:
            _, winner = min(winners, key=lambda pair: pair[0])
            self._promote(winner)

    def _promote(self, winner: Configuration) -> None:
        self.challengers = [one for one in self.challengers if one != winner]
        self.incumbent = self.notes["champion"] = winner

    def _is_ahead(self, challenger: Configuration) -> bool:
        differences = self._differences(challenger)
        return len(differences) >= 2 and fmean(differences) < 0

    def _differences(self, configuration: Configuration) -> list[float]:
        """How far behind the incumbent it was, in each round that both ran."""
        differences = []
        for observed in self.rounds:
            own = [cost for at, cost in observed if at == configuration]
            incumbent = [cost for at, cost in observed if at == self.incumbent]
            differences += [own[0] - incumbent[0]] if own and incumbent else []
        return differences


def _doubt(differences: Sequence[float], noise: float) -> float:
    """The standard error of their mean, with a few differences not trusted to show the spread."""
    spread = stdev(differences) if len(differences) > 1 else 0.0
    return max(spread, noise) / math.sqrt(len(differences))
