"""`--method auto` for one network: train it on a user's instances, and keep it if it wins."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.core.budget import StopWhen, stop_on_interrupt
from learnopt.core.clock import clock
from learnopt.core.config import Run, positive
from learnopt.core.errors import InputError
from learnopt.core.model import Model, load_model
from learnopt.evaluation.paired_runs import Comparison
from learnopt.evaluation.report import Costs, EvaluationReport
from learnopt.evaluation.split import LEAST_TO_COMPARE, Split, split
from learnopt.learn.pipeline.stages import Pipeline, first_model, open_pipeline, would_do
from learnopt.learn.pipeline.task import FineTuningTask
from learnopt.parallel import Executor, open_threads

SHIFT = 1.0
"""Against costs in milliseconds or percent."""
_COMPARING_SHARES = (0.2, 0.4)
"""Of the time, for each of validation and the test: as a rule, and at most when runs are long."""
_WRAP_UP_SECONDS = 1.5
"""The loop's last validation and its curves come after its time limit."""
_USEFUL_SECONDS = 30.0
_RUNS_AN_INSTANCE = 5
_VARIANT_SHARE = 0.9
_MOST_GENERATED = 400
_MOST_GENERATED_ITEMS = 10**6


@dataclass(frozen=True)
class FineTuningConfig:
    size: int = 0
    """Of generated instances."""
    learning_rate: float = positive(1e-3)
    steps: int = 0
    """If not 0, training ends after so many, even with time left."""
    heats: int = positive(400)
    """The most paired runs in validation, and again in the test."""


def fine_tune(run: Run, task: FineTuningTask) -> Model:
    config = run.configure(FineTuningConfig())
    start = _start(run, task)
    parts = _parts(run, task, config.size)
    with (
        stop_on_interrupt() as stop,
        open_pipeline(run, start, start, config, stop) as pipeline,
        open_threads(pipeline.workers) as executor,
    ):
        pipeline.reserve(map(task.content, parts.test))
        whose = f"the {task.part} of --init" if run.init else f"the shipped {task.part}"
        baseline = pipeline.notes.setdefault("baseline", whose)
        fine_tuning = _FineTuning(pipeline, task, parts, config, executor)
        if task.part not in pipeline.outcomes:
            fine_tuning.train_and_validate(start)
        costs = fine_tuning.test() if pipeline.kept else []
        notes = task.notes([row.values for _, row in costs])
        return pipeline.finish(
            EvaluationReport(baseline, task.measure, SHIFT, costs=costs, notes=notes)
        )


def _start(run: Run, task: FineTuningTask) -> Model:
    shipped = load_model(task.shipped)
    start = first_model(run, lambda: shipped)
    if start.kind != shipped.kind:
        raise InputError(
            f"--init: {start.name} is a {start.kind} network, and --method auto needs a "
            f"{shipped.kind} one, such as {task.shipped}."
        )
    return start


def _parts(run: Run, task: FineTuningTask, size: int) -> Split[Any]:
    if isinstance(run.source, str):
        size = size or 100
        count = max(3 * LEAST_TO_COMPARE, min(_MOST_GENERATED, _MOST_GENERATED_ITEMS // size))
        # `generate` and `bench` use keys of two numbers, so they never make these instances.
        rng = np.random.default_rng(np.random.SeedSequence(run.seed, spawn_key=(0, 0, 0)))
        instances = [task.generate(size, rng) for _ in range(count)]
    elif size:
        raise InputError("--size does not apply to a folder of instances.")
    else:
        instances = run.source
    useful, tests = _useful(instances, task), _useful(run.test, task)
    return split(useful, tests, task.content, run.seed, LEAST_TO_COMPARE)


def _useful(instances: Sequence[Any], task: FineTuningTask) -> list[Any]:
    useful = [instance for instance in instances if not task.is_idle(instance)]
    if instances and not useful:
        raise InputError(f"No {task.part} can help with these instances: each {task.idle}.")
    if len(useful) < len(instances):
        count = f"{len(instances) - len(useful)} of {len(instances)}"
        logging.getLogger("learnopt").warning(f"Left out {count} instances: each {task.idle}.")
    return useful


@dataclass
class _FineTuning:
    pipeline: Pipeline
    task: FineTuningTask
    parts: Split[Any]
    config: FineTuningConfig
    executor: Executor

    def train_and_validate(self, start: Model) -> None:
        pipeline, part = self.pipeline, self.task.part
        validation, test = self._comparing_seconds(start)
        seconds = pipeline.remaining - validation - test - _WRAP_UP_SECONDS
        pipeline.check_stop()
        if seconds < _WRAP_UP_SECONDS and not pipeline.run.options.resume:
            advice = would_do(2 * (pipeline.seconds + _WRAP_UP_SECONDS - seconds))
            pipeline.conclude(part, f"not tried: too little time was left for it. {advice}")
            return
        candidate = pipeline.train_part(part, max(seconds, 0.1), start, self._train)
        seconds = pipeline.remaining * validation / (validation + test or 1)
        comparison = self._comparison([start, candidate], seconds, validating=True)
        _, verdict = comparison.validate(SHIFT, look_every=len(comparison.instances))
        pipeline.decide(part, candidate, verdict)

    def test(self) -> list[tuple[str, Costs]]:
        pipeline = self.pipeline
        return self._comparison(pipeline.models(), pipeline.remaining, validating=False).test()

    def _train(self, run: Run) -> Model:
        options = replace(run.options, steps=self.config.steps or None)
        run = replace(run, options=options, threads=self.pipeline.run.threads)
        return self.task.train(run, self.parts, self.config.learning_rate, self.pipeline.stop)

    def _comparing_seconds(self, start: Model) -> tuple[float, float]:
        """What to set aside for validation, and for the test."""
        pipeline, (usual, most) = self.pipeline, _COMPARING_SHARES
        one_run, cut_off = self._probe(start)
        fewest = one_run * max(1.5, 2 * LEAST_TO_COMPARE / pipeline.workers) * (1 + cut_off)
        why = f"comparing models takes {'over' if cut_off else 'about'} {one_run:.2g} s an instance"
        if fewest / usual < _USEFUL_SECONDS:
            why = "training needs longer to show a gain"
        if not pipeline.run.options.resume:
            pipeline.warn_if_short(max(fewest / usual, _USEFUL_SECONDS), why)
        seconds, most_runs = pipeline.remaining, self.config.heats

        def reserve(runs: int) -> float:
            enough = 1.5 * one_run * runs / pipeline.workers
            return min(max(min(enough, usual * seconds), fewest), most * seconds)

        return reserve(most_runs), reserve(
            min(most_runs, len(self.parts.test) * self.task.test_seeds)
        )

    def _probe(self, start: Model) -> tuple[float, bool]:
        """The seconds of a typical paired run, and whether that is only where it was cut off."""
        pipeline, by_size = self.pipeline, sorted(self.parts.train, key=lambda one: one.size)
        ends = [clock.now()]
        deadline = ends[0] + pipeline.remaining / 20
        stop = StopWhen(lambda: pipeline.stop.is_set() or clock.now() > deadline)
        # The first call pays for imports, so there are more if they are cheap.
        while len(ends) == 1 or (len(ends) < 4 and 2 * ends[-1] - ends[0] < deadline):
            self.task.paired_run(by_size[len(by_size) // 2], [start], 0, stop)
            ends.append(clock.now())
        return 2 * (ends[-1] - ends[-2]), stop.is_set()

    def _comparison(
        self, models: Sequence[Model], seconds: float, validating: bool
    ) -> Comparison[Floats]:
        """Whether a model suits one instance is largely luck, which seeds do not average out. So in
        validation, later seeds leave out some stops or items. The test takes instances whole.
        """
        most = self.config.heats
        instances = self.parts.validation if validating else self.parts.test
        seeds = most if validating else self.task.test_seeds
        instances = instances[: max(LEAST_TO_COMPARE, most // min(seeds, _RUNS_AN_INSTANCE))]
        time_left = self.pipeline.deadline(seconds)
        stop = StopWhen(lambda: time_left() <= 0)

        def paired_run(number: int, seed: int) -> Floats | None:
            instance = instances[number]
            if validating and seed:
                shuffled = np.random.default_rng([seed, number]).permutation(instance.size)
                kept = np.sort(shuffled[: round(_VARIANT_SHARE * instance.size)])
                instance = self.task.subset(instance, kept)
            # Whichever model goes second finds the caches warm, so they take turns.
            order = slice(None, None, -1 if (seed + number) % 2 else 1)
            found = self.task.paired_run(instance, models[order], seed, stop)[order]
            return None if stop.is_set() else found

        return Comparison(
            self.executor,
            instances,
            most_runs=len(instances) * max(1, min(seeds, most // len(instances))),
            time_left=time_left,
            prepare=lambda number, seed: partial(paired_run, number, seed),
            summarise=lambda runs: Costs(self.task.costs(np.stack(runs))),
        )
