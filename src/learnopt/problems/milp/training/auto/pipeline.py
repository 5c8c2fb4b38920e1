"""`--method auto` for integer programs: the back end and its settings, solutions, and branching."""

from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from learnopt.core.budget import stop_on_interrupt
from learnopt.core.config import Run
from learnopt.core.model import Model, load_model
from learnopt.evaluation.report import EvaluationReport
from learnopt.evaluation.split import LEAST_TO_COMPARE
from learnopt.io.files import replacing
from learnopt.io.progress import progress_bar
from learnopt.learn.pipeline.stages import first_model, open_pipeline, would_do
from learnopt.parallel import open_executor
from learnopt.problems.milp.decisions.policy import model_of, policies_of
from learnopt.problems.milp.learned.profile import Profile, with_profile
from learnopt.problems.milp.learned.settings import backend_of, with_settings
from learnopt.problems.milp.learned.tunable import as_set_file
from learnopt.problems.milp.options import ProgramOptions, ProgramTrainOptions
from learnopt.problems.milp.prediction.learned import LearnedSolution
from learnopt.problems.milp.prediction.trust import FEWEST_VALIDATED, passes_validation
from learnopt.problems.milp.solve.method import named_backend
from learnopt.problems.milp.training.auto import budget_allocation as shares
from learnopt.problems.milp.training.auto.budget_allocation import BudgetAllocation
from learnopt.problems.milp.training.auto.evaluator import MOST_INSTANCES, Evaluator, default_model
from learnopt.problems.milp.training.auto.final_test import final_test
from learnopt.problems.milp.training.corpus import content_of, corpus_of, opened, profile_of_corpus
from learnopt.problems.milp.training.decisions.methods import stopping_rule
from learnopt.problems.milp.training.decisions.stage import learn_branching
from learnopt.problems.milp.training.solutions.stage import (
    NothingLearned,
    Recurrence,
    SolutionLearner,
)
from learnopt.problems.milp.training.tuning.parameter_space import (
    DEFAULT,
    Configuration,
    configured,
    described,
    settings_for,
    with_start,
    without_start,
)
from learnopt.problems.milp.training.tuning.racing import Tuner

_LIKELY_GAIN = 1.3
"""Days differ so much that the interval of a few often includes 1, whatever the gain.

Dropping the part for that made training a matter of luck. It still has to win the test.
"""
_HOLDS_FACTS = (
    "The model holds facts about your plant: the integer values of {days} past solutions, and "
    "those days' costs, bounds and limits, under hashes of the names. Share it as you would those."
)


@dataclass(frozen=True)
class AutoConfig:
    size: int = 0
    warm_start: bool = True
    """Branching starts from the shipped model `milp`, unless --init names another."""
    solutions: bool = True
    """Learn solutions. Without them, the model holds no number of any instance."""


def auto(run: Run) -> Model:
    config = run.configure(AutoConfig())
    rule = stopping_rule(run)
    corpus = corpus_of(run.source, run.test, config.size, run.seed, LEAST_TO_COMPARE)
    start = first_model(run, lambda: load_model("milp") if config.warm_start else model_of([]))
    policies_of(start)
    profile = profile_of_corpus(run.source, corpus)
    cluster = ProgramTrainOptions.among(run.options).cluster
    only_scip = named_backend(ProgramOptions(set=rule)) or not opened(corpus.train[0]).is_linear
    with (
        stop_on_interrupt() as stop,
        open_executor(run.options.workers, cluster, stop) as executor,
        open_pipeline(run, model_of([]), start, config, stop) as pipeline,
    ):
        if not pipeline.notes.get("digests_of_arrays"):
            # A checkpoint without this note has digests of text, which cannot be compared.
            pipeline.notes.pop("tests", None)
            pipeline.notes["digests_of_arrays"] = True
        pipeline.reserve(map(content_of, corpus.test[:MOST_INSTANCES]))
        recurrence = Recurrence.among(corpus.train)
        if config.solutions:
            pipeline.tell(f"{recurrence}.")
        limit = shares.solve_limit(pipeline.seconds, executor.workers)
        limit = min(limit, rule.get("limits/time", limit))
        backends = ["scip"] if only_scip else ["highs", "scip"]
        evaluator = Evaluator(pipeline, corpus, executor, rule, limit, backends)
        if "default_seconds" not in pipeline.notes:
            shares.check_budget(evaluator)
        evaluator.backends = pipeline.notes.get("backends", ["scip"])
        plan = _Plan(evaluator, config, profile, recurrence)
        plan.learn(start)
        model = pipeline.finish(*plan.test())
    with replacing(pipeline.folder.path / "settings.set") as scratch:
        scratch.write_text(as_set_file(model.settings), encoding="utf-8")
    return model


class _Plan:
    """One plant's days give starts first, so that the race is among solves that have one.

    Other instances are raced as they are, which makes the solves that the graph needs cheap.
    """

    def __init__(
        self,
        evaluator: Evaluator,
        config: AutoConfig,
        profile: Profile | None,
        recurrence: Recurrence,
    ) -> None:
        self.evaluator = evaluator
        self.pipeline = evaluator.pipeline
        self.notes = self.pipeline.notes
        self.profile = profile
        self.recurrence = recurrence
        self.learner = SolutionLearner(evaluator)
        self.pipeline.plain = default_model(evaluator.backends[0])
        self.pipeline.completed = self._completed
        evaluator.unseen = self.learner.unseen
        if "by_name" not in self.notes:
            untuned = "tuning" not in self.notes
            self.notes["by_name"] = config.solutions and untuned and recurrence.is_enough
        self.tuner = self._tuner()
        wants_graph = config.solutions and not self.tuner.starts
        self.allocation = BudgetAllocation(evaluator, self.tuner, wants_graph)

    def learn(self, start: Model) -> None:
        outcomes = self.pipeline.outcomes
        allocation = self.allocation
        if "settings" not in outcomes and not (self.tuner.starts and "solution" in outcomes):
            self._race()
            if not allocation.start_goes_first():
                self._learn_settings()
        if self.tuner.starts and "solution" not in outcomes:
            # Solves that all take the whole limit need little margin.
            margin = 1.05 if self.evaluator.is_hard else 1.5
            self._validate_start(self.tuner.finalists(), margin * allocation.start_validation())
        if "settings" not in outcomes and "solution" in self.pipeline.kept:
            advice = would_do(allocation.seconds_for_both())
            self.pipeline.conclude("settings", f"not tried without a start. {advice}")
        elif "settings" not in outcomes:
            self._learn_settings()
        if "scip" not in self.notes and backend_of(self.pipeline.models()[-1]) != "scip":
            self._learn_settings_for_scip()
        if "branch" not in outcomes:
            learn_branching(allocation, start)
        if allocation.wants_graph and "solution" not in outcomes:
            self._learn_graph()

    def test(self) -> tuple[EvaluationReport, str | None]:
        notes = self.notes
        kept = self.pipeline.kept
        self.pipeline.tell("Testing on the instances that were held out.")
        final = self._completed(self.pipeline.models()[-1], on_trial=True)
        report, fault = final_test(self.evaluator, final)
        told = [f"Each solve had at most {self.evaluator.limit:.3g} s."]
        if self.learner.learned and not self._predictions_passed():
            told.insert(0, self._why_predictions_failed())
        for part, title in (
            ("settings", "The settings with no start" if "solution" in kept else "The settings"),
            ("solution", "The part `solution` has settings of its own, for a solve from its start"),
            ("branch", "Branching"),
        ):
            told += [f"{title}: {notes[part]}."] if part in kept and part in notes else []
        if "scip" in notes:
            told.append(f"For model.attach and model.settings: {notes['scip']['described']}.")
        if (learned := self.learner.learned) and (facts := learned.predictor.description()):
            told.append(_HOLDS_FACTS.format(**facts))
        curve = list(enumerate(self.tuner.curve, 1))
        curves = {"settings: estimated speed-up, by round": curve} if curve else {}
        return replace(report, notes=told, curves=curves), fault

    def _tuner(self) -> Tuner:
        evaluator = self.evaluator
        seconds = self.pipeline.seconds
        starts = None
        if self.notes["by_name"]:
            # A resumed run keeps to the days that it has solved.
            solving = 0.0 if self.learner.learned else shares.SOLVING_SHARE * seconds
            fixing = shares.FIXING_SHARE * seconds
            try:
                self.pipeline.tell("Solving past days, and learning to predict their solutions.")
                self.learner.learn_by_name(
                    self.recurrence.periods, solving, fixing, evaluator.default_seconds
                )
                starts = self.learner.starts(fixing / 2)
            except NothingLearned as outcome:
                self.notes["by_name"] = False
                self.pipeline.conclude("solution", str(outcome))
        return Tuner(evaluator, self.notes.setdefault("tuning", {}), self.pipeline.run.seed, starts)

    def _race(self) -> None:
        pipeline = self.pipeline
        tuner = self.tuner
        pipeline.tell("Racing settings.")
        with progress_bar("Tuning") as show:

            def after_round() -> None:
                show(1 - pipeline.remaining / pipeline.seconds, f"about {tuner.curve[-1]:.1f}x")
                pipeline.save(now=False)

            tuner.tune(self.allocation.first_tuning(), after_round)
            tuner.tune(self.allocation.more_tuning(), after_round)
        pipeline.publish(configured(model_of([]), self._on_its_own(tuner.incumbent)))
        pipeline.check_stop()

    def _learn_settings(self) -> None:
        pipeline = self.pipeline
        allocation = self.allocation
        found = map(self._on_its_own, self.tuner.finalists())
        if not (finalists := [one for one in found if one != self.tuner.default]):
            pipeline.conclude("settings", "not kept: no trial beat the defaults")
            return
        seconds = (1.2 if self.tuner.starts else 1.5) * allocation.settings_validation()
        if self.tuner.starts or not allocation.can_compare(3, seconds):
            finalists = finalists[:1] if self.tuner.starts else finalists[-1:]
        candidates = [configured(model_of([]), configuration) for configuration in finalists]
        best, verdict = self.evaluator.validate(candidates, pipeline.plain, seconds)
        self.notes |= {"settings": described(finalists[best]), "configuration": finalists[best]}
        verdict = verdict._replace(enough=_LIKELY_GAIN) if self.tuner.starts else verdict
        pipeline.decide("settings", candidates[best], verdict)

    def _learn_settings_for_scip(self) -> None:
        """`model.attach` and `model.settings` serve SCIP, even where HiGHS is the faster."""
        best = self._on_its_own(self.tuner.best_of("scip"))
        seconds = self.allocation.scip_validation()
        wins = False
        if seconds and best != DEFAULT:
            candidate = configured(model_of([]), best)
            wins = self.evaluator.validate([candidate], model_of([]), 1.3 * seconds)[1].wins
            self.pipeline.check_stop()
        best = best if wins else DEFAULT
        self.notes["scip"] = {"described": described(best), "settings": settings_for(best)}

    def _learn_graph(self) -> None:
        pipeline = self.pipeline
        allocation = self.allocation
        if not (seconds := allocation.for_graph()):
            why = allocation.why_no_graph()
            pipeline.conclude(
                "solution",
                f"not tried: {self.recurrence}. A graph network needs no names, but {why}",
            )
            return
        time_left = pipeline.deadline(seconds)
        try:
            present = pipeline.models()[-1]
            self.learner.learn_by_graph(present, 0.7 * seconds, allocation.usual_solve())
        except NothingLearned as outcome:
            pipeline.conclude("solution", str(outcome))
            return
        tuned = self.notes.get("configuration") if "settings" in pipeline.kept else None
        configuration = with_start(tuned or self.tuner.default)
        self._validate_start([configuration], max(time_left(), 0.3 * seconds))

    def _validate_start(self, finalists: list[Configuration], seconds: float) -> None:
        learned = self.learner.learned
        present = self.pipeline.models()[-1]
        assert learned is not None
        finalists = finalists or [self.tuner.default]
        finalists = finalists if self.allocation.can_compare(4, seconds) else finalists[:1]
        candidates = [replace(learned, proof=_solver(one)).added_to(present) for one in finalists]
        best, verdict = self.evaluator.validate(candidates, present, seconds)
        self.notes["solution"] = described(finalists[best])
        self.notes["unstarted"] = _solver(without_start(finalists[best]))
        self.pipeline.decide("solution", candidates[best], verdict._replace(enough=_LIKELY_GAIN))

    def _on_its_own(self, configuration: Configuration) -> Configuration:
        return without_start(configuration) if self.tuner.starts else configuration

    def _predictions_passed(self) -> bool:
        return passes_validation(self.notes.get("excesses", ()), self.evaluator.gap)

    def _why_predictions_failed(self) -> str:
        excesses = self.notes.get("excesses", ())
        why = f"only {len(excesses)} predictions could be compared with a solve that finished"
        if len(excesses) >= FEWEST_VALIDATED:
            why = f"their mean excess was {fmean(excesses):.2%}, and the worst {max(excesses):.2%}"
        return (
            f"The predictions failed their validation: {why}. So --method predict will solve in "
            "full, unless the bound shows that it need not. Train for longer, or on more days."
        )

    def _completed(self, model: Model, on_trial: bool = False) -> Model:
        """A predictor whose start won nothing still serves `--method predict`."""
        default = backend_of(self.pipeline.plain)
        is_tuned = {"settings", "branch"} & set(self.pipeline.kept)
        if not is_tuned and backend_of(model) != default:
            # The test showed the other back end's defaults to be the faster.
            model = with_settings(model, default, {})
        learned = self.learner.learned
        if "solution" in model.architecture:
            learned = LearnedSolution.in_model(model)
        if learned is not None:
            usual_gap = learned.usual_gap if on_trial or self._predictions_passed() else 0.0
            model = replace(learned, usual_gap=usual_gap, default_backend=default).added_to(model)
        if backend_of(model) != "scip" and "scip" in self.notes:
            model = replace(model, settings=self.notes["scip"]["settings"])
        return with_profile(model, self.profile)


def _solver(configuration: Configuration) -> dict[str, Any]:
    return {"backend": configuration["back end"], "settings": settings_for(configuration)}
