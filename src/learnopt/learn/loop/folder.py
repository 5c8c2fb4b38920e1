"""The folder beside a model that holds its run's checkpoints, logs, curve and report."""

import csv
import json
import shutil
import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from learnopt.core.config import Run
from learnopt.core.errors import InputError, require
from learnopt.io.figures import save_figure
from learnopt.io.files import replacing, writing
from learnopt.learn.loop.checkpoint import Record, read_record


class RunFolder:
    """`tours.safetensors` has the folder `tours.run`."""

    def __init__(self, model: Path) -> None:
        self.path = model.with_suffix(".run")
        self.last = self.path / "last.safetensors"
        self.best = self.path / "best.safetensors"
        self.start = self.path / "start.safetensors"
        self.page = self.path / "report.html"

    def snapshot(self, step: int) -> Path:
        return self.path / f"step-{step}.safetensors"

    def set_snapshots_aside(self) -> None:
        """An earlier run's must not pass for those of a new one."""
        if earlier := list(self.path.glob("step-*.safetensors")):
            aside = self.path / "previous-snapshots"
            with writing(aside):
                shutil.rmtree(aside, ignore_errors=True)
                aside.mkdir()
                for path in earlier:
                    path.replace(aside / path.name)

    def write_report(self, report: Mapping[str, Any]) -> None:
        with replacing(self.path / "report.json") as scratch:
            scratch.write_text(json.dumps(report, indent=2) + "\n", encoding="utf-8")


def open_record(run: Run, usual_steps: int | None) -> Record:
    """On --resume, --steps counts from the run's start and --time-limit from now.

    A new run writes over its output from its first step, so it keeps a copy of the model there.
    """
    options, folder = run.options, RunFolder(run.output)
    unlimited = options.steps is None and options.time_limit is None
    if not options.resume:
        if folder.last.exists() and not read_record(folder.last).finished:
            raise InputError(
                f"{folder.path} holds an unfinished run. Continue it with --resume, choose "
                "another --output, or delete the folder."
            )
        if run.output.is_file():
            with replacing(folder.path / "previous.safetensors") as scratch:
                shutil.copyfile(run.output, scratch)
        folder.set_snapshots_aside()
        steps = usual_steps if unlimited else options.steps
        inherited = run.init.training if run.init else {}
        identity = dict(run.identity)
        return Record(run.command, identity, options.time_limit, steps, inherited=inherited)
    record = read_record(folder.last)
    if not unlimited:
        record.steps = options.steps
        record.time_limit = options.time_limit and record.seconds + options.time_limit
    if record.finished and record.share >= 1:
        raise InputError(
            f"The run in {folder.path} ended after {record.step} steps. To train on, give "
            "--time-limit or a larger --steps."
        )
    return replace(record, finished=False, command=f"{record.command} && {run.command}")


def read_log(folder: Path) -> list[tuple[int, float, str, float]]:
    """Each figure's step, seconds, name and value."""
    path = folder / "log.csv"
    try:
        _, *rows = csv.reader(path.read_text(encoding="utf-8").splitlines())
        return [(int(step), float(at), name, float(value)) for step, at, name, value in rows]
    except ValueError as error:
        raise InputError(f"{path}: not a training log. Move it away to go on.") from error


class Log:
    """A run's figures, in a CSV file with a row for each, and for TensorBoard."""

    def __init__(self, folder: Path, resumed_step: int | None) -> None:
        """Figures from after `resumed_step`, or all if there is none, were lost work and go."""
        require("tensorboard")
        from torch.utils.tensorboard import SummaryWriter

        self.path = folder / "log.csv"
        self.rows: list[tuple[int, float, str, float]] = []
        if resumed_step is not None and self.path.exists():
            self.rows = [row for row in read_log(folder) if row[0] <= resumed_step]
        self._write_csv()
        self._events, self._on_board = folder / "tensorboard", len(self.rows)
        # TensorBoard forgets what earlier files hold from this step on.
        first_step = 0 if resumed_step is None else resumed_step + 1
        with writing(self._events):
            self.board = SummaryWriter(self._events, purge_step=first_step)

    def add(self, step: int, seconds: float, group: str, figures: Mapping[str, float]) -> None:
        for name, value in figures.items():
            self.rows.append((step, round(seconds, 2), f"{group}/{name}", float(value)))

    def write(self) -> None:
        """The CSV file comes first: on a full disk, TensorBoard's thread prints a traceback."""
        self._write_csv()
        with writing(self._events):
            for step, seconds, name, value in self.rows[self._on_board :]:
                self.board.add_scalar(name, value, step, time.time() + seconds - self.rows[-1][1])
            self.board.flush()
        self._on_board = len(self.rows)

    def _write_csv(self) -> None:
        with (
            replacing(self.path) as scratch,
            scratch.open("w", newline="", encoding="utf-8") as file,
        ):
            csv.writer(file).writerows([("step", "seconds", "name", "value"), *self.rows])

    def plot(self) -> None:
        """Draw each figure against the step."""
        from matplotlib.figure import Figure

        curves = defaultdict(list)
        for step, _, name, value in self.rows:
            curves[name].append((step, value))
        figure = Figure(figsize=(7, 1.8 * len(curves)), layout="constrained")
        panels = figure.subplots(len(curves), sharex=True, squeeze=False)[:, 0]
        for panel, (name, points) in zip(panels, curves.items(), strict=True):
            panel.plot(*zip(*points, strict=True), marker=".", markersize=3)
            panel.set_title(name, loc="left", fontsize=10)
        panels[-1].set_xlabel("step")
        save_figure(figure, self.path.with_name("curve.png"))

    def close(self) -> None:
        with writing(self._events):
            self.board.close()
