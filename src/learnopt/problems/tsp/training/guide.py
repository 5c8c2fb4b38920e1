"""Training the guide to tell which edges the search's best tours hold."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from learnopt.core.config import Run, positive
from learnopt.core.errors import InputError, check_choice
from learnopt.core.model import Model
from learnopt.decode.spec import PolicyTrainOptions
from learnopt.learn.loop.trainer import Figures, LoopConfig, fit
from learnopt.learn.loop.weights import load_weights, weights_of
from learnopt.nn.lanes import LANES
from learnopt.parallel import Executor, open_executor
from learnopt.problems.tsp.generator import SHAPES, generate
from learnopt.problems.tsp.instance import TSP
from learnopt.problems.tsp.training.guide_examples import Example, Solved, merge, solve
from learnopt.problems.tsp.training.guide_network import Guide

_TRAINING, _VALIDATION, _TEST = range(3)
_SMALLEST = 12
_FOR_A_POLICY = "To train a policy, add --method actor-critic or supervised."
_LABELS_IN_A_TASK = 8
_TASKS_AHEAD = 4

Draw = Callable[[np.random.Generator], TSP]
Source = Draw | Sequence[TSP]
"""A function that draws a new instance, or a list, whose instances are each solved only once."""


class Sources(NamedTuple):
    training: Source
    validation: Source
    test: Source


@dataclass(frozen=True)
class GuideConfig(LoopConfig):
    size: int = positive(300)
    """Instances have from a quarter of this many stops up to this many. Of an instance with more
    points, a region of this many is taken."""
    shapes: tuple[str, ...] = ("uniform", "uniform", "uniform", "clustered", *SHAPES)
    """Drawn with equal chances, so a shape that is named twice comes twice as often."""
    width: int = positive(32)
    rounds: int = positive(10)
    batch: int = positive(6)
    uses: float = positive(5.0)
    """How often an instance is learned from, on average: labelling costs more than a step."""
    memory: int = positive(3000)
    """How many of the latest instances are drawn from."""
    held_out: int = positive(60)
    label_kicks: float = positive(0.4)
    """For each stop."""
    regions: float = 0.1
    """The chance that an instance of points gives one of its regions in place of itself."""


def guide(run: Run, sources: Sources | None = None) -> Model:
    """With --init, that guide is the starting point and also guides the search for labels.

    Without `sources`, instances are generated.
    """
    config = _configure(run)
    draw = partial(_generated, config)
    return train_guide(run, config, sources or Sources(draw, draw, draw))


def sized_as(config: GuideConfig, model: Model | None) -> GuideConfig:
    sizes = {key: model.architecture[key] for key in ("width", "rounds")} if model else {}
    return replace(config, **sizes)


def _configure(run: Run) -> GuideConfig:
    if PolicyTrainOptions.among(run.options).policy is not None:
        raise InputError(f"--policy does not apply to the method guide. {_FOR_A_POLICY}")
    if run.init and run.init.kind != "guide":
        raise InputError(f"--init needs a guide, and {run.init.name} is not one. {_FOR_A_POLICY}")
    config = run.configure(sized_as(GuideConfig(), run.init))
    if config.width % LANES:
        raise InputError(f"--config: width must be a multiple of {LANES}.")
    if config.size < _SMALLEST:
        raise InputError(f"--size must be {_SMALLEST} or more to train a guide.")
    for shape in config.shapes or [""]:
        check_choice("shape", shape, SHAPES)
    return config


def _generated(config: GuideConfig, rng: np.random.Generator) -> TSP:
    size = int(rng.integers(max(_SMALLEST, config.size // 4), config.size + 1))
    return generate(size, rng, rng.choice(config.shapes))


def train_guide(
    run: Run, config: GuideConfig, sources: Sources, stop: threading.Event | None = None
) -> Model:
    """With generated instances, every worker but one labels them."""
    labelling = run.threads - 1 if callable(sources.training) else 0
    run = replace(run, threads=run.threads - labelling)
    with open_executor(labelling) as executor:
        build = partial(GuideTrainer, config, run, sources, executor if labelling else None)
        return fit(build, config, run, stop)


@dataclass
class Labeller:
    """Turns instances into examples. It is sent to the workers, which the trainer cannot be."""

    config: GuideConfig
    guide: Model | None

    def solve(self, instance: TSP) -> Solved:
        return solve(instance, self.guide, round(self.config.label_kicks * instance.size))

    def example(self, solved: Solved, rng: np.random.Generator) -> Example:
        points = len(solved.cycle.costs.points)
        if points > self.config.size:
            solved = solved.region(self.config.size, rng)
        elif points >= _SMALLEST and rng.random() < self.config.regions:
            solved = solved.region(2 * points // 3, rng)
        return solved.example()

    def new_example(self, draw: Draw, rng: np.random.Generator) -> Example:
        return self.example(self.solve(draw(rng)), rng)

    def new_examples(self, draw: Draw, seed: int) -> list[Example]:
        """One task of a worker."""
        rng = np.random.default_rng(seed)
        return [self.new_example(draw, rng) for _ in range(_LABELS_IN_A_TASK)]


class GuideTrainer:
    def __init__(
        self,
        config: GuideConfig,
        run: Run,
        sources: Sources,
        executor: Executor | None,
        device: torch.device,
    ) -> None:
        self.config = config
        self.device = device
        self.sources = sources
        self.labeller = Labeller(config, run.init)
        self.network = Guide(config.width, config.rounds).to(device)
        if run.init:
            load_weights(self.network, run.init)
        self.networks = {"guide": self.network}
        self.examples: list[Example] = []
        self.executor = executor
        self.stream: Iterator[Example] | None = None
        self.held_out = cache(self._label_held_out)
        self.solved_once = cache(self.labeller.solve)

    def loss(self, rng: np.random.Generator) -> tuple[Tensor, Figures]:
        config = self.config
        fresh = max(rng.poisson(config.batch / config.uses), 10 * config.batch - len(self.examples))
        self.stream = self.stream or self._new_examples(rng)
        self.examples += islice(self.stream, fresh)
        del self.examples[: -config.memory]
        chosen = rng.integers(len(self.examples), size=config.batch)
        return self._surprise(merge([self.examples[index] for index in chosen])), {}

    def validate(self) -> Figures:
        return {"surprise": self._mean_surprise(_VALIDATION)}

    def test(self) -> dict[str, Any]:
        return {"instances": len(self.held_out(_TEST)), "surprise": self._mean_surprise(_TEST)}

    def export(self) -> Model:
        architecture = {"kind": "guide", "width": self.config.width, "rounds": self.config.rounds}
        return Model("guide", "tsp", architecture, weights_of(self.network))

    def _mean_surprise(self, purpose: int) -> float:
        with torch.no_grad():
            return float(np.mean([self._surprise(each).item() for each in self.held_out(purpose)]))

    def _surprise(self, example: Example) -> Tensor:
        """The cross-entropy of the free edges, in nats for each city."""
        features, ends, used, free = (
            torch.as_tensor(part, device=self.device) for part in example[:4]
        )
        logits = self.network(features, ends.long(), example.size)
        each = torch.nn.functional.binary_cross_entropy_with_logits(
            logits, used.float(), reduction="none"
        )
        return (each * free).sum() / example.size

    def _new_examples(self, rng: np.random.Generator) -> Iterator[Example]:
        """Workers stay some tasks ahead."""
        source = self.sources.training
        while self.executor is None or not callable(source):
            yield self._draw(source, rng)
        label = partial(self.labeller.new_examples, source)
        tasks: deque[Future[list[Example]]] = deque()
        while True:
            while len(tasks) < _TASKS_AHEAD * self.executor.workers:
                tasks.append(self.executor.submit(label, int(rng.integers(2**63))))
            yield from tasks.popleft().result()

    def _draw(self, source: Source, rng: np.random.Generator) -> Example:
        if callable(source):
            return self.labeller.new_example(source, rng)
        return self.labeller.example(self.solved_once(source[int(rng.integers(len(source)))]), rng)

    def _label_held_out(self, purpose: int) -> list[Example]:
        rng = np.random.default_rng(np.random.SeedSequence(0, spawn_key=(purpose,)))
        source = self.sources[purpose]
        count = self.config.held_out
        if callable(source):
            return [self._draw(source, rng) for _ in range(count)]
        return [self.labeller.example(self.solved_once(each), rng) for each in source[:count]]
