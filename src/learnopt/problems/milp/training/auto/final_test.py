"""The final test of `auto`, and its report."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from learnopt.core.model import SUFFIX, Model, load_model
from learnopt.evaluation.report import Costs, EvaluationReport, as_figures
from learnopt.evaluation.statistics import Speedup
from learnopt.problems.milp.learned.settings import backend_of, settings_alone, with_settings
from learnopt.problems.milp.solve.checked import BACKENDS
from learnopt.problems.milp.training.auto.evaluator import (
    SHIFT,
    Evaluator,
    default_model,
    summary_of,
)
from learnopt.problems.milp.training.auto.paired_run import Solve
from learnopt.problems.milp.training.corpus import Entry, opened
from learnopt.problems.milp.training.solutions.fixing_race import excess_of

_CLEARLY_SLOWER, _CLEARLY_WIDER = 2.0, 1.25
"""A default that the first few solves showed to be so much worse is not timed again.

The second is for integrals, which vary less than seconds.
"""
_RIVAL = "the other default"
_UNLEARNED = "no learned parts"
_PREDICT = "predict"


def final_test(evaluator: Evaluator, final: Model) -> tuple[EvaluationReport, str | None]:
    """The report and, if the `final` model must not be handed over, the reason.

    If the other back end's defaults turn out to be the faster, they become the plain model.
    """
    pipeline = evaluator.pipeline
    plain, *kept = pipeline.models()
    # What is tested is a file, read as `solve --model` reads it.
    path = pipeline.parts / f"kept-for-test{SUFFIX}"
    final.save(path)
    final = load_model(path)
    chain = [plain, *kept[:-1], final] if kept else [plain]
    models = {str(place): model for place, model in enumerate(chain)}
    if rival := _close_rival(evaluator):
        models[_RIVAL] = default_model(rival)
    unlearned = None
    if "solution" in pipeline.kept:
        # Heuristics that only a start made needless are back on, or it would get their credit.
        twin = with_settings(settings_alone(final), **pipeline.notes["unstarted"])
        same = (name for name, model in models.items() if _solves_alike(model, twin))
        unlearned = next(same, _UNLEARNED)
        models.setdefault(unlearned, twin)
    if "solution" in final.architecture:
        models[_PREDICT] = final
    runs = _Runs.of(evaluator, models) if kept or _PREDICT in models else _Runs([], {})

    baseline = "0"
    if runs.by_entry and _RIVAL in models and runs.compare("0", _RIVAL).ratio > 1:
        baseline = _RIVAL
        pipeline.plain = models[_RIVAL]
    tested = runs.costs([baseline, *map(str, range(1, len(chain)))]) if kept else []
    name = f"default {BACKENDS[backend_of(pipeline.plain)]}"
    report = EvaluationReport(name, "seconds", SHIFT, costs=tested)
    if runs.by_entry and unlearned:
        report = _with_learned_share(report, runs.compare(unlearned, str(len(kept))))
    if runs.by_entry and _PREDICT in models:
        excesses = _excesses(runs)
        report = _with_predictions(report, runs, baseline, list(excesses.values()))
        pipeline.notes.setdefault("excesses", []).extend(
            excess for entry, excess in excesses.items() if _was_solved(runs.by_entry[entry])
        )
    return report, _fault_in(report)


def _close_rival(evaluator: Evaluator) -> str | None:
    first, *others = evaluator.backends
    probed = evaluator.pipeline.notes.get("probed", {})
    clearly = _CLEARLY_WIDER if evaluator.is_hard else _CLEARLY_SLOWER
    return next((other for other in others if probed[other] < clearly * probed[first]), None)


def _fault_in(report: EvaluationReport) -> str | None:
    if failed := sum(len(costs.values) - 1 in costs.failed for _, costs in report.costs):
        return f"it did not finish {failed} that {report.baseline} soon did"
    if report.costs and (ratio := report.speedup().ratio) < 1:
        return f"it reached {ratio:.2f}x"
    return None


@dataclass(frozen=True)
class _Runs:
    solvers: list[str]
    by_entry: dict[Entry, list[list[Solve]]]
    """Each test instance's paired runs."""

    @classmethod
    def of(cls, evaluator: Evaluator, models: dict[str, Model]) -> "_Runs":
        entries = evaluator.corpus.test
        seconds = evaluator.pipeline.remaining
        comparison = evaluator.comparison(
            entries, [*models.values()], seconds, lambda _: Costs(()), predicts=_PREDICT in models
        )
        return cls([*models], {entries[n]: runs for n, runs in comparison.measure().items()})

    def costs(self, solvers: Sequence[str]) -> list[tuple[str, Costs]]:
        places = [self.solvers.index(solver) for solver in solvers]
        return [
            (entry.name, summary_of([[run[place].stats for place in places] for run in runs]))
            for entry, runs in self.by_entry.items()
        ]

    def compare(self, before: str, after: str) -> Speedup:
        """By the integrals, if neither finished any instance."""
        return EvaluationReport("", "", SHIFT, costs=self.costs([before, after])).speedup()


def _solves_alike(model: Model, unlearned: Model) -> bool:
    def solver(one: Model) -> tuple[str, object]:
        highs = one.architecture.get("highs", {})
        return backend_of(one), one.settings if backend_of(one) == "scip" else highs

    return not model.weights and solver(model) == solver(unlearned)


def _with_learned_share(report: EvaluationReport, share: Speedup) -> EvaluationReport:
    finding = f"Against the same back end and settings with no learned part: {share}."
    return _adding(report, "learned", as_figures(share), finding)


def _excesses(runs: _Runs) -> dict[Entry, float]:
    """Of each answer by prediction, over the best solution that any solve of that day found."""
    excesses = {}
    for entry, repeats in runs.by_entry.items():
        predicted = repeats[0][-1]
        if predicted.is_prediction and predicted.values is not None:
            found = (one.values for run in repeats for one in run if one.values is not None)
            excesses[entry] = max(excess_of(opened(entry), predicted.values, x) for x in found)
    return excesses


def _was_solved(repeats: Sequence[Sequence[Solve]]) -> bool:
    return any(one.stats.finished and not one.is_prediction for run in repeats for one in run)


def _with_predictions(
    report: EvaluationReport, runs: _Runs, baseline: str, excesses: list[float]
) -> EvaluationReport:
    gain = runs.compare(baseline, _PREDICT)
    mean = fmean(excesses or [0])
    worst = max([0, *excesses])
    days = len(runs.by_entry)
    solved = sum(repeats[0][-1].values is not None for repeats in runs.by_entry.values())
    figures = {
        **as_figures(gain),
        "mean_excess": mean,
        "worst_excess": worst,
        "predicted": len(excesses),
        "solved": solved,
        "instances": days,
    }
    finding = (
        f"--method predict against {report.baseline}: {gain}. It stopped at its prediction on "
        f"{len(excesses)} of {days}, with a mean excess of {mean:.3%} and a worst of {worst:.3%}."
    )
    return _adding(report, "predict", figures, finding)


def _adding(report: EvaluationReport, key: str, figures: Any, finding: str) -> EvaluationReport:
    figures = {**report.figures, key: figures}
    return replace(report, figures=figures, findings=[*report.findings, finding])
