"""Timing models against each other on held-out instances, under the user's own stopping rule."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from learnopt.core.model import Model
from learnopt.core.result import SolveStats
from learnopt.evaluation.paired_runs import Comparison, run_when_free, warn_of_crash
from learnopt.evaluation.report import Costs
from learnopt.evaluation.split import LEAST_TO_COMPARE, Split
from learnopt.evaluation.statistics import shifted_geometric_mean
from learnopt.evaluation.verdict import Verdict
from learnopt.learn.pipeline.stages import Pipeline
from learnopt.parallel import Executor
from learnopt.problems.milp.decisions.policy import model_of
from learnopt.problems.milp.learned.settings import with_settings
from learnopt.problems.milp.prediction.trust import USUAL_GAP
from learnopt.problems.milp.training.auto.paired_run import PairedRun, Solve, costs_of
from learnopt.problems.milp.training.corpus import Entry

SHIFT = 1.0
MOST_INSTANCES = 40
MOST_SEEDS = 3
PATIENCE = 4.0
"""Cutting a solve off at this many times the fastest hides only how great a win is."""
FAR_WORSE = 1.5
"""A part is not kept if it makes one instance take this many times as long, and a second more."""
TRIAL_DAYS = 2
"""So many past days are solved by the quick settings of both back ends."""
_PROBES = 4
_PROBE_PATIENCE = 2.5
_FEW = 2 * LEAST_TO_COMPARE


@dataclass
class Evaluator:
    pipeline: Pipeline
    corpus: Split[Entry]
    executor: Executor
    rule: Mapping[str, Any]
    limit: float
    """The seconds that each solve may take."""
    backends: Sequence[str] = ("scip",)
    """Those that may be chosen. The first has the faster defaults."""
    unseen: Callable[[Model, Entry], Model] = lambda model, _: model
    """A model as it would be if it had not learned this instance's solution."""

    @property
    def default_seconds(self) -> float:
        """What the faster default takes, or the limit if it was cut off."""
        return float(self.pipeline.notes.get("default_seconds", self.limit))

    @property
    def quickest(self) -> str:
        """The back end whose quick settings solved the past days sooner."""
        seconds = self.pipeline.notes.get("quick_seconds", {})
        return min(self.backends, key=lambda backend: sum(seconds.get(backend, ())[:TRIAL_DAYS]))

    @property
    def quick_seconds(self) -> float:
        """What those usually took, from a start."""
        seconds = self.pipeline.notes.get("quick_seconds", {}).get(self.quickest)
        return min(fmean(seconds) if seconds else math.inf, self.default_seconds)

    @property
    def gap(self) -> float:
        """What predictions aim for."""
        return min(1.0, float(self.rule.get("limits/gap") or USUAL_GAP))

    @property
    def is_hard(self) -> bool:
        """Whether the defaults finish nothing in time, so that integrals are compared."""
        return bool(self.pipeline.notes.get("hard", False))

    def paired_run(self, entry: Entry, models: Sequence[Model | None], **more: Any) -> PairedRun:
        models = [model and self.unseen(model, entry) for model in models]
        usual = PairedRun(entry, models, self.rule, self.limit, stop=self.pipeline.stop)
        return replace(usual, **more)

    def probe(self, seconds: float) -> tuple[dict[str, float], bool]:
        """The usual seconds of each back end's defaults, and whether all were cut off."""
        workers = self.executor.workers
        time_left = self.pipeline.deadline(seconds)
        how = {"seconds": min(self.limit, seconds * workers / 3), "patience": _PROBE_PATIENCE}
        models = [default_model(backend) for backend in self.backends]
        runs = (
            (entry.name, self.paired_run(entry, models, **how).whole)
            for number, entry in enumerate(self.corpus.train[: max(_PROBES, workers)])
            if number < 2 or time_left() > 0
        )
        ended = [_stats(run) for _, run in run_when_free(self.executor, runs, warn_of_crash) if run]
        usual = _typical(map(costs_of, ended)) or [0.0] * len(models)
        cut_off = not any(stats.finished for solves in ended for stats in solves)
        return dict(zip(self.backends, usual, strict=True)), cut_off

    def validate(
        self, candidates: Sequence[Model], present: Model, seconds: float
    ) -> tuple[int, Verdict]:
        """The fastest candidate, and whether it beats the present model by more than the noise.

        A small folder's training instances take part too, with new seeds and leave-one-out.
        """

        def summarise(runs: list[list[Solve]]) -> Costs:
            repeats = [[theirs, *ours] for *ours, theirs in map(_stats, runs)]
            costs = _typical(costs_of(solves, penalty=1.5) for solves in repeats)
            failed = summary_of(repeats).failed
            worse = [n for n, cost in enumerate(costs) if cost > FAR_WORSE * costs[0] + 1]
            if len(repeats) < MOST_SEEDS:
                return Costs(costs, failed, doubtful=bool(set(worse) - set(failed)))
            return Costs(costs, [*failed, *worse])

        entries = list(self.corpus.validation[:MOST_INSTANCES])
        entries += self.corpus.train[:_FEW] if len(entries) < _FEW else []
        # The present model goes last, so that a faster candidate can cut it off.
        models = [*candidates, present]
        comparison = self.comparison(entries, models, seconds, summarise, patience=PATIENCE)
        return comparison.validate(SHIFT)

    def comparison(
        self,
        entries: Sequence[Entry],
        models: Sequence[Model],
        seconds: float,
        summarise: Callable[[list[list[Solve]]], Costs],
        **how: Any,
    ) -> Comparison[list[Solve]]:
        entries = entries[:MOST_INSTANCES]
        time_left = self.pipeline.deadline(seconds)

        def prepare(number: int, seed: int) -> Callable[[], list[Solve] | None]:
            own = {"seed": seed, "total_seconds": time_left(), **how}
            return self.paired_run(entries[number], models, **own).whole

        most_runs = min(MOST_INSTANCES, MOST_SEEDS * len(entries))
        return Comparison(self.executor, entries, most_runs, time_left, prepare, summarise)


def default_model(backend: str) -> Model:
    return model_of([]) if backend == "scip" else with_settings(model_of([]), backend, {})


def summary_of(repeats: Sequence[Sequence[SolveStats]]) -> Costs:
    """One instance's costs for a report, from its paired runs."""
    solvers = range(len(repeats[0]))
    return Costs(
        _typical(map(_seconds_run, repeats)),
        failed=[n for n in solvers if any(_fails(solves[n], solves[0]) for solves in repeats)],
        unfinished=[n for n in solvers if not all(solves[n].finished for solves in repeats)],
        integrals=[fmean(solves[n].integral for solves in repeats) for n in solvers],
    )


def _stats(solves: Sequence[Solve]) -> list[SolveStats]:
    return [one.stats for one in solves]


def _seconds_run(solves: Sequence[SolveStats]) -> list[float]:
    """A solve that was cut off counts for as long as it ran, but never beats one that finished."""
    slowest = max((s.seconds for s in solves if s.finished), default=max(s.seconds for s in solves))
    return [s.seconds if s.finished else max(s.seconds, slowest) for s in solves]


def _typical(repeats: Iterable[Sequence[float]]) -> list[float]:
    return [shifted_geometric_mean(column, SHIFT) for column in zip(*repeats, strict=True)]


def _fails(ours: SolveStats, theirs: SolveStats) -> bool:
    """A mean hides one such instance, but without a time limit its solve might never end."""
    return theirs.finished and not ours.finished and ours.counted_seconds > 3 * theirs.seconds + 1
