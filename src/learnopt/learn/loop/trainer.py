"""The one training loop. A trainer says what to minimise, and the loop does the rest."""

import math
import threading
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any, Protocol

import numpy as np
import torch

from learnopt.core.budget import stop_on_interrupt
from learnopt.core.clock import clock
from learnopt.core.config import Run, positive
from learnopt.core.errors import InputError, check_choice
from learnopt.core.model import Model
from learnopt.io.progress import progress_bar
from learnopt.learn.loop.checkpoint import Record, TrainingState
from learnopt.learn.loop.folder import Log, RunFolder, open_record
from learnopt.learn.loop.hardware import computing, find_device
from learnopt.learn.loop.soap import Soap

OPTIMIZERS: dict[str, Any] = {"soap": Soap, "adam": torch.optim.Adam}
FEWEST_STEPS_BETWEEN_VALIDATIONS = 50

Figures = dict[str, float]


@dataclass(frozen=True)
class LoopConfig:
    """The hyperparameters that every trainer has. A trainer's config inherits them."""

    steps: int = positive(2000)
    """The length of a run that is given neither --steps nor --time-limit."""
    optimizer: str = "soap"
    learning_rate: float = positive(3e-3)
    warmup_steps: int = 50
    cooldown: float = 0.7
    """The last share of the run, over which the rate falls in a line to zero."""
    decay: float = positive(1.0)
    """The rate is multiplied by this every `decay_steps`."""
    decay_steps: int = positive(5000)
    gradient_norm: float = positive(1.0)
    """Each network's gradient is clipped to this."""
    validations: int = positive(20)
    snapshots: bool = False
    """Whether the model at every validation is kept in the run's folder."""
    checkpoint_seconds: float = 30.0
    log_steps: int = positive(50)

    def rate(self, step: int, share: float) -> float:
        warm = min(1.0, (step + 1) / (self.warmup_steps + 1))
        cool = min(1.0, (1 - share) / self.cooldown) if self.cooldown else 1.0
        return self.learning_rate * warm * cool * self.decay ** (step // self.decay_steps)


class StopTraining(Exception):
    """A trainer has no more to learn from, or no more time to wait for it."""


class Trainer(Protocol):
    """What the loop needs of a way to learn."""

    @property
    def networks(self) -> Mapping[str, torch.nn.Module]:
        """All that is optimised and checkpointed, already on the device."""

    def loss(self, rng: np.random.Generator) -> tuple[torch.Tensor, Figures]:
        """One batch's loss, and figures to log. For --resume, all chance must come from `rng`."""

    def validate(self) -> Figures:
        """Figures on fixed instances. The first is the score: the lower, the better."""

    def test(self) -> dict[str, Any]:
        """The best weights' results on instances that neither training nor validation saw."""

    def export(self) -> Model:
        """The problem, architecture and present weights. The loop fills in the rest."""


def fit(
    build: Callable[[torch.device], Trainer],
    config: LoopConfig,
    run: Run,
    stop: threading.Event | None = None,
    fresh: bool = False,
) -> Model:
    """Train, and leave the weights that validated best in the output file.

    `build` runs with torch seeded and on the run's clock. It loads `run.init` itself.
    After Ctrl-C, the checkpoint and the model are written before KeyboardInterrupt is raised.
    A caller that listens for Ctrl-C itself gives its `stop`. With `fresh`, the first weights are
    random even if there is a `run.init`, which then brings other things.
    """
    check_choice("optimizer", config.optimizer, OPTIMIZERS)
    device = find_device(run.options.device)
    record = open_record(run, config.steps)
    began = clock.now() - record.seconds
    with computing(run.threads), torch.random.fork_rng(devices=[]):
        torch.manual_seed(run.seed)
        loop = _Loop(build(device), config, run, record, began, fresh or not record.inherited)
        with closing(loop.log), stop_on_interrupt() as heard:
            model = loop.finish(complete=loop.train(stop or heard))
    if not record.finished:
        raise KeyboardInterrupt
    return model


class _Loop:
    def __init__(
        self,
        trainer: Trainer,
        config: LoopConfig,
        run: Run,
        record: Record,
        began: float,
        fresh: bool,
    ) -> None:
        self.trainer, self.config, self.run, self.record = trainer, config, run, record
        self.began, self.fresh = began, fresh
        self.folder = RunFolder(run.output)
        networks = torch.nn.ModuleDict(trainer.networks)
        optimizer = OPTIMIZERS[config.optimizer](networks.parameters(), lr=config.learning_rate)
        self.state = TrainingState(networks, optimizer, np.random.default_rng(run.seed), record)
        if run.options.resume:
            self.state.restore(self.folder.last)
        self.log = Log(self.folder.path, record.step if run.options.resume else None)
        self.recent: dict[str, list[float]] = defaultdict(list)
        self.validated = replace(record)
        self.validation_seconds = 0.0
        self.saved_at = record.seconds

    def train(self, stop: threading.Event) -> bool:
        """False if Ctrl-C ended it."""
        record = self.record
        if not record.best:
            self._validate()
        with progress_bar("Training") as show, suppress(StopTraining):
            while record.share < 1 and not stop.is_set():
                self._step()
                if record.step % self.config.log_steps == 0:
                    self._log_recent()
                if self._validation_is_due():
                    self._validate()
                elif record.seconds - self.saved_at >= self.config.checkpoint_seconds:
                    self._save()
                name, score = next(iter(record.best.items()))
                show(record.share, f"step {record.step:,}, best {name} {score:.5g}")
        self._read_clock()
        self._log_recent()
        if record.step > self.validated.step:
            self._validate()
        self._save()
        return record.share >= 1 or not stop.is_set()

    def finish(self, complete: bool) -> Model:
        """The checkpoint says that the run has finished only once all else is written."""
        self.state.restore(self.folder.best)
        model = self._publish(self.trainer.test() if complete else {})
        self.folder.write_report(model.describe())
        self.log.plot()
        self.state.restore(self.folder.last)
        self.record.finished = complete
        self._save()
        return model

    def _step(self) -> None:
        record, optimizer = self.record, self.state.optimizer
        rate = self.config.rate(record.step, record.share)
        optimizer.param_groups[0]["lr"] = rate
        loss, figures = self.trainer.loss(self.state.rng)
        optimizer.zero_grad()
        loss.backward()
        for network in self.state.networks.values():
            norm = torch.nn.utils.clip_grad_norm_(
                [*network.parameters()], self.config.gradient_norm
            )
            if not math.isfinite(norm):
                raise InputError(
                    f"Training diverged at step {record.step}: the gradient is not finite. The "
                    f"best model so far is {self.run.output}. Lower learning_rate in --config."
                )
        optimizer.step()
        record.step += 1
        self._read_clock()
        for name, value in {**figures, "loss": loss.item(), "learning_rate": rate}.items():
            self.recent[name].append(value)

    def _read_clock(self) -> None:
        self.record.seconds = clock.now() - self.began

    def _log_recent(self) -> None:
        means = {name: fmean(values) for name, values in self.recent.items()}
        self.log.add(self.record.step, self.record.seconds, "train", means)
        self.recent.clear()

    def _validation_is_due(self) -> bool:
        """Only a run with a time limit consults the clock, so --steps and a seed fix the model."""
        now, then, count = self.record, self.validated, self.config.validations
        affordable = not now.time_limit or now.seconds - then.seconds > 10 * self.validation_seconds
        return (
            int(now.share * count) > int(then.share * count)
            and now.step - then.step >= FEWEST_STEPS_BETWEEN_VALIDATIONS
            and affordable
        )

    def _validate(self) -> None:
        record, before = self.record, clock.now()
        with torch.no_grad():
            figures = {name: float(value) for name, value in self.trainer.validate().items()}
        self.validation_seconds = clock.now() - before
        self._read_clock()
        self.validated = replace(record)
        self.log.add(record.step, record.seconds, "validation", figures)
        score = next(iter(figures))
        # Random weights can win a short, noisy validation, and are never what a user wants.
        untrained = record.best_step == 0 and self.fresh
        # With more time or less, a resumed run may validate by another score.
        if score not in record.best or untrained or figures[score] <= record.best[score]:
            record.best, record.best_step = figures, record.step
            self.state.save(self.folder.best)
            self._publish({})
        if self.config.snapshots:
            self._write(self.folder.snapshot(record.step), record.step, figures, {})
        self._save()

    def _save(self) -> None:
        self.log.write()
        self.state.save(self.folder.last)
        self.saved_at = self.record.seconds

    def _publish(self, results: dict[str, Any]) -> Model:
        return self._write(self.run.output, self.record.best_step, self.record.best, results)

    def _write(self, path: Path, step: int, validation: Figures, results: dict[str, Any]) -> Model:
        """Save the present weights, which are those of this step."""
        record = self.record
        earlier = record.inherited.get("total_seconds", 0)
        training = {
            "command": record.command,
            "seed": self.run.seed,
            "config": asdict(self.config),
            "steps": record.step,
            "best_step": step,
            "validation": validation,
            "device": self.run.options.device or "cpu",
            "workers": self.run.options.workers or 1,
            "seconds": round(record.seconds, 1),
            "total_seconds": round(record.seconds + earlier, 1),
            **({"init": record.inherited} if record.inherited else {}),
        }
        model = replace(self.trainer.export(), name=path.stem, training=training, results=results)
        model.save(path)
        return model
