"""A run of `--method auto`: parts trained in turn under one clock, and kept if they win."""

import hashlib
import logging
import shutil
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from time import monotonic
from typing import Any

from learnopt.core.config import Run
from learnopt.core.errors import InputError
from learnopt.core.model import SUFFIX, Model, load_model
from learnopt.evaluation.report import EvaluationReport
from learnopt.evaluation.report_page import write_page
from learnopt.evaluation.split import LEAST_TO_COMPARE
from learnopt.evaluation.verdict import Verdict
from learnopt.io.files import writing
from learnopt.learn.loop.checkpoint import read_record, write_record
from learnopt.learn.loop.folder import RunFolder, open_record, read_log
from learnopt.learn.loop.hardware import find_device
from learnopt.parallel import core_count

USUAL_SECONDS = 600.0
_REPORT_SECONDS = 2.5
_SAVE_SECONDS = 10.0


class Pipeline:
    """Its clock runs from the start of `train`, so the limit covers reading and compiling."""

    def __init__(
        self, run: Run, plain: Model, start: Model, config: Any, stop: threading.Event
    ) -> None:
        """`plain` is the model before anything is learned, and `start` has the first weights."""
        self.run, self.config, self.stop, self.folder = run, config, stop, RunFolder(run.output)
        if run.options.resume and read_record(self.folder.last).finished:
            raise InputError(f"The run in {self.folder.path} has ended. Start a new one.")
        self.record = open_record(run, usual_steps=None)
        self.record.time_limit = self.record.time_limit or USUAL_SECONDS
        self.notes = self.record.notes
        """Whatever the parts need to go on after --resume, as JSON."""
        self.outcomes: dict[str, str] = self.notes.setdefault("outcomes", {})
        self.kept: list[str] = self.notes.setdefault("kept", [])
        self.parts = self.folder.path / "parts"
        self._began, self._saved = run.began - self.record.seconds, monotonic()
        self.plain = plain
        self.completed: Callable[[Model], Model] = lambda model: model
        """Adds what every published model has, whichever parts are kept."""
        if not run.options.resume:
            with writing(self.parts):
                if self.parts.exists():
                    shutil.rmtree(self.parts)
            start.save(self.folder.start)
            self.publish(plain)
        self.save()

    @property
    def workers(self) -> int:
        return self.run.options.workers or core_count()

    @property
    def seconds(self) -> float:
        """The whole budget."""
        return self.record.time_limit or USUAL_SECONDS

    @property
    def remaining(self) -> float:
        """Less what the report will take."""
        return max(0.0, self._began + self.seconds - _REPORT_SECONDS - monotonic())

    def deadline(self, seconds: float) -> Callable[[], float]:
        """A function that gives what is left of these seconds: none after Ctrl-C."""
        end = monotonic() + min(seconds, self.remaining)
        return lambda: 0.0 if self.stop.is_set() else max(0.0, end - monotonic())

    def reserve(self, tests: Iterable[Hashable]) -> None:
        """Note the test instances' contents. A resumed run with others may have trained on them."""
        digest = hashlib.sha256()
        for content in tests:
            digest.update(repr(content).encode())
        if self.notes.setdefault("tests", digest.hexdigest()) != digest.hexdigest():
            raise InputError(
                "--resume: the instances have changed since the run began. Give the same ones, or "
                "start a new run with another --output."
            )

    def models(self) -> list[Model]:
        """The plain model, and the model after each kept part."""
        return [self.plain, *(load_model(self.parts / f"kept-{p}{SUFFIX}") for p in self.kept)]

    def tell(self, message: str) -> None:
        """A line of progress, for the logger `learnopt` and for the run's `progress.log`."""
        line = f"[{monotonic() - self._began:4.0f} s] {message}"
        logging.getLogger("learnopt").info(line)
        path = self.folder.path / "progress.log"
        with writing(path), path.open("a", encoding="utf-8") as log:
            print(line, file=log)

    def warn_if_short(self, needed: float, why: str) -> None:
        if needed > self.seconds:
            message = (
                f"A time limit of {self.seconds:,.0f} s is too small: {why}. {would_do(needed)} "
                "Going on with what there is."
            )
            self.notes["warning"] = message
            logging.getLogger("learnopt").warning(message)

    def train_part(
        self,
        part: str,
        seconds: float,
        init: Model,
        train: Callable[[Run], Model],
        most_steps: int | None = None,
    ) -> Model:
        """Give `train` a run of its own in this one's folder, or resume the one that is there."""
        output = self.parts / f"{part}{SUFFIX}"
        checkpoint = RunFolder(output).last
        if checkpoint.exists() and read_record(checkpoint).finished:
            return load_model(output)
        resume = checkpoint.exists()
        options = replace(self.run.options, time_limit=seconds, steps=most_steps, resume=resume)
        return train(replace(self.run, options=options, output=output, init=init, threads=1))

    def decide(self, part: str, candidate: Model, verdict: Verdict) -> None:
        """A verdict that Ctrl-C cut short is left for --resume to reach again."""
        self.check_stop()
        if verdict.wins:
            candidate.save(self.parts / f"kept-{part}{SUFFIX}")
            self.kept.append(part)
        needed = self.seconds * (LEAST_TO_COMPARE + 1) / max(verdict.instances, 0.5)
        self.conclude(part, f"{verdict}. {would_do(needed)}" if verdict.ran_out else str(verdict))

    def conclude(self, part: str, outcome: str) -> None:
        self.outcomes[part] = outcome
        self.tell(f"{part}: {outcome}")
        self.publish(self.models()[-1])
        self.save()

    def check_stop(self) -> None:
        if self.stop.is_set():
            raise KeyboardInterrupt

    def save(self, now: bool = True) -> None:
        if now or monotonic() - self._saved > _SAVE_SECONDS:
            self._saved = monotonic()
            self.record.seconds = self._saved - self._began
            write_record(self.record, self.folder.last)

    def publish(self, model: Model, results: Mapping[str, Any] | None = None) -> Model:
        """Write the best model so far to the output."""
        seconds = round(monotonic() - self._began, 1)
        training = {
            "command": self.record.command,
            "seed": self.run.seed,
            "config": asdict(self.config),
            "workers": self.workers,
            "seconds": seconds,
            "total_seconds": seconds,
            "parts": {name: load_model(path).training for name, path in self._trained().items()},
        }
        name = self.run.output.stem
        model = replace(
            self.completed(model), name=name, training=training, results=dict(results or {})
        )
        model.save(self.run.output)
        return model

    def finish(self, report: EvaluationReport, fault: str | None = None) -> Model:
        """Add the parts' outcomes and curves, and write the report and the model.

        A model that the test shows to be worse than the plain one, or to have a `fault`, is not
        handed over.
        """
        self.check_stop()
        notes, curves = [*report.notes], {**report.curves, **self._curves()}
        notes += [self.notes["warning"]] if "warning" in self.notes else []
        report = replace(report, parts=self.outcomes, kept=self.kept, notes=notes, curves=curves)
        unfinished = report.unfinished()
        if report.costs and (report.results()["high"] or 1) < 1:
            fault = f"it reached {report.results()['speedup']:.2f}x"
        if fault:
            lost = f"What won in validation was dropped after the test, where {fault}."
            report = replace(report, kept=(), costs=(), figures={}, findings=[lost])
        write_page(report, self.run.output.stem, self.folder.page)
        model = self.publish(self.models()[len(report.kept)], report.results())
        by_instance = {
            "test": [(name, row.measured) for name, row in report.costs],
            "integrals": [(name, row.integrals) for name, row in report.costs if row.integrals],
            "unfinished": unfinished,
        }
        self.folder.write_report({**model.describe(), **by_instance})
        self.record.finished = True
        self.save()
        return model

    def _trained(self) -> dict[str, Any]:
        paths = sorted(self.parts.glob(f"*{SUFFIX}"))
        return {p.stem: p for p in paths if not p.name.startswith(("kept-", "."))}

    def _curves(self) -> dict[str, list[tuple[float, float]]]:
        curves: dict[str, list[tuple[float, float]]] = {}
        for part, path in self._trained().items():
            for step, _, name, value in read_log(RunFolder(path).path):
                if name.startswith("validation/"):
                    title = f"{part}: {name.replace('/', ' ').replace('_', ' ')}, by step"
                    curves.setdefault(title, []).append((step, value))
        return curves


def would_do(seconds: float) -> str:
    """What every complaint of too little time ends with."""
    return f"About --time-limit {float(f'{seconds * 1.1:.2g}'):.0f} would do."


def first_model(run: Run, usual: Callable[[], Model]) -> Model:
    """What learning starts from: --init or the usual model, or on --resume the run's own copy."""
    return load_model(RunFolder(run.output).start) if run.options.resume else run.init or usual()


@contextmanager
def open_pipeline(
    run: Run, plain: Model, start: Model, config: Any, stop: threading.Event
) -> Iterator[Pipeline]:
    """However the block ends, the checkpoint is up to date.

    This replaces the output and begins a run, so whatever can be refused should be before.
    """
    find_device(run.options.device)
    pipeline = Pipeline(run, plain, start, config, stop)
    try:
        yield pipeline
    except KeyboardInterrupt:
        pipeline.save()
        raise
