"""Learning solutions: solve past days, fit a predictor, and choose how much of its guess to fix."""

from collections.abc import Mapping, Sequence, Sized
from dataclasses import replace
from functools import cache, partial
from statistics import median_low
from typing import NamedTuple

from learnopt.core.arrays import Floats
from learnopt.core.config import Run
from learnopt.core.model import SUFFIX, Model, load_model
from learnopt.learn.loop.trainer import fit
from learnopt.learn.pipeline.stages import would_do
from learnopt.problems.milp.decisions.policy import model_of
from learnopt.problems.milp.prediction.calibration import Calibration
from learnopt.problems.milp.prediction.day import Day, periods_in, recurring
from learnopt.problems.milp.prediction.fixing import Prediction
from learnopt.problems.milp.prediction.graph import GraphPredictor
from learnopt.problems.milp.prediction.history import FEWEST_DAYS, LEAST_KNOWN, History
from learnopt.problems.milp.prediction.learned import LearnedSolution, Predictor
from learnopt.problems.milp.prediction.periods import Periods
from learnopt.problems.milp.training.auto.evaluator import Evaluator
from learnopt.problems.milp.training.corpus import Entry, opened
from learnopt.problems.milp.training.solutions.calibrating import calibration_for
from learnopt.problems.milp.training.solutions.fixing_race import FixingRace
from learnopt.problems.milp.training.solutions.graph_training import (
    GraphConfig,
    GraphTraining,
    example_of,
)
from learnopt.problems.milp.training.solutions.labels import solved

MOST_DAYS = 120
MOST_GRAPH_STEPS = 600
_FEWEST_SOLVED = FEWEST_DAYS + 2
_COMPARED_DAYS = 6
_CALIBRATING_SHARE = 0.1
_HELD_OUT_SHARE = 0.25
_MOST_HELD_OUT = 12


class NothingLearned(Exception):
    """Its text is the part's outcome."""


class Recurrence(NamedTuple):
    """How many of a day's integer variables come back on other days."""

    periods: Periods
    integers: int
    recurring: int

    @classmethod
    def among(cls, entries: Sequence[Entry]) -> "Recurrence":
        programs = [opened(entry).linear_part for entry in entries[:_COMPARED_DAYS]]
        periods = periods_in(programs)
        first, *others = (Day.of(program, periods) for program in programs)
        count = median_low(recurring(first, other) for other in others)
        return cls(periods, int(first.integer.sum()), count)

    @property
    def is_enough(self) -> bool:
        return self.recurring > LEAST_KNOWN * self.integers

    def __str__(self) -> str:
        told = f"{self.recurring:,} of {self.integers:,} integer variables recur"
        if not self.is_enough:
            return f"{told}, which is too few to learn their values by name"
        if self.periods != Periods():
            kind = "dates" if self.periods.dates else "running indices"
            return f"{told}, with the {kind} in their names counted from the horizon's start"
        return told


class SolutionLearner:
    """`learned` is the result so far, which a resumed run finds in the run's folder."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.pipeline = evaluator.pipeline
        self._path = self.pipeline.parts / f"kept-predictor{SUFFIX}"
        stored = self._path.exists()
        self.learned = LearnedSolution.in_model(load_model(self._path)) if stored else None
        self._race: FixingRace | None = None

    def learn_by_name(
        self, periods: Periods, solving: float, racing: float, solve_seconds: float
    ) -> None:
        """The validation days are learned from too, since each is left out when it is solved."""
        day_of = cache(lambda entry: Day.of(opened(entry).linear_part, periods))

        def history_of(days: Mapping[Entry, Floats]) -> History | None:
            if len(days) < _FEWEST_SOLVED:
                return None
            history = History.of(list(map(day_of, days)), list(days.values()), periods)
            return history if len(history.keys) else None

        days = solved(self.evaluator, self._entries(), None, solving, history_of)
        self._check_enough(days, solving, solve_seconds)
        if (history := history_of(days)) is None:
            raise NothingLearned("not tried: no integer variable comes back often enough")
        names = [opened(entry).linear_part.names for entry in days]
        history = history.with_ranges(list(map(day_of, days)), names)
        self.pipeline.notes["days"] = [n for n, e in enumerate(self._entries()) if e in days]
        if self.learned is not None and "excesses" in self.pipeline.notes:
            calibration = self.learned.calibration
        else:
            predictor_for = partial(self._without, history)
            seconds = _CALIBRATING_SHARE * racing
            calibration = calibration_for(self.evaluator, days, predictor_for, periods, seconds)
        self._choose_rules(history, calibration, days, racing, solve_seconds)

    def learn_by_graph(self, present: Model, seconds: float, solve_seconds: float) -> None:
        entries = self.evaluator.corpus.train[:MOST_DAYS]
        days = list(solved(self.evaluator, entries, present, 0.4 * seconds).items())
        self._check_enough(days, 0.4 * seconds, solve_seconds)
        held = min(_MOST_HELD_OUT, max(2, round(_HELD_OUT_SHARE * len(days))))
        limit = self.evaluator.limit
        held_out, examples = (
            list(filter(None, (example_of(opened(entry), values, limit) for entry, values in part)))
            for part in (days[:held], days[held:])
        )
        if not held_out or not examples:
            raise NothingLearned("not tried: there are no integer variables, or no root LP")

        def train(run: Run) -> Model:
            build = partial(GraphTraining, examples, held_out, config := GraphConfig())
            return fit(build, config, run, self.pipeline.stop, fresh=True)

        part = self.pipeline.train_part
        network = part("solution", 0.3 * seconds, model_of([]), train, MOST_GRAPH_STEPS)
        predictor = GraphPredictor(network.weights)
        self._choose_rules(predictor, None, dict(days[:held]), 0.3 * seconds, solve_seconds)

    def starts(self, seconds: float) -> dict[Entry, Prediction]:
        """For each day that was learned from, the start that the other days give it."""
        assert self._race is not None
        assert self.learned is not None
        return self._race.starts(self.learned.for_start, seconds)

    def unseen(self, model: Model, entry: Entry) -> Model:
        if "solution" not in model.architecture or self._day_of(entry) is None:
            return model
        learned = LearnedSolution.in_model(model)
        return replace(learned, predictor=self._without(learned.predictor, entry)).added_to(model)

    def _choose_rules(
        self,
        predictor: Predictor,
        calibration: Calibration | None,
        days: Mapping[Entry, Floats],
        seconds: float,
        usual: float,
    ) -> None:
        proof = min(usual, self.evaluator.quick_seconds)
        predictor_for = partial(self._without, predictor)
        self._race = FixingRace(self.evaluator, days, predictor_for, calibration, usual, proof)
        if self.learned is None or "excesses" not in self.pipeline.notes:
            self.learned = self._raced(self._race, predictor, seconds)
        self.learned = replace(self.learned, predictor=predictor)
        self.learned.added_to(model_of([])).save(self._path)

    def _raced(self, race: FixingRace, predictor: Predictor, seconds: float) -> LearnedSolution:
        """The note `excesses` gets those of the predictions whose days' optima are known."""
        if not (rules := race.choose(0.8 * seconds)):
            raise NothingLearned("not kept: predicted solutions were too poor, or too slow")
        for_start, for_predict = rules
        race.run([for_predict], 0.2 * seconds)
        entries = self._entries()
        unproven = [entries[place] for place in self.pipeline.notes.get("unproven", ())]
        self.pipeline.notes["excesses"] = [
            excess for entry, excess in race.excesses(for_predict).items() if entry not in unproven
        ]
        self.pipeline.save()
        return LearnedSolution(
            predictor,
            for_start,
            for_predict,
            usual_gap=race.usual_gap(for_predict),
            start_gap=race.start_gap(for_start),
            calibration=race.calibration,
        )

    def _without(self, predictor: Predictor, entry: Entry) -> Predictor:
        day = self._day_of(entry)
        if day is None or not isinstance(predictor, History):
            return predictor
        return predictor.without(day)

    def _day_of(self, entry: Entry) -> int | None:
        entries = self._entries()
        days = [entries[number] for number in self.pipeline.notes.get("days", ())]
        return days.index(entry) if entry in days else None

    def _entries(self) -> list[Entry]:
        corpus = self.evaluator.corpus
        return [*corpus.train[:MOST_DAYS], *corpus.validation[:MOST_DAYS]][:MOST_DAYS]

    def _check_enough(self, days: Sized, seconds: float, solve_seconds: float) -> None:
        if len(days) >= _FEWEST_SOLVED:
            return
        needed = 2 * _FEWEST_SOLVED * solve_seconds / self.evaluator.executor.workers
        longer = needed * self.pipeline.seconds / max(seconds, 1e-3)
        advice = f". {would_do(longer)}" if needed > seconds else ""
        raise NothingLearned(f"not tried: only {len(days)} instances had a solution{advice}")
