"""Training a guide to tell which edges the search's best solutions hold."""

import threading
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
import torch
from torch import Tensor

from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.core.config import Run, positive
from learnopt.core.errors import InputError, check_choice
from learnopt.core.model import Model
from learnopt.decode.spec import PolicyTrainOptions
from learnopt.learn.loop.trainer import Figures, LoopConfig, fit
from learnopt.learn.loop.weights import load_weights, weights_of
from learnopt.nn.lanes import LANES
from learnopt.parallel import Executor, open_executor
from learnopt.routing.guide.network import Edges
from learnopt.routing.training.guide_network import Guide

_TRAINING, _VALIDATION, _TEST = range(3)
_SMALLEST = 12
_FOR_A_POLICY = "To train a policy, add --method actor-critic or supervised."
_LABELS_IN_A_TASK, _TASKS_AHEAD = 8, 4

Source = Callable[[np.random.Generator], Any] | Sequence[Any]
"""A function that draws a new instance, or a list, whose instances are each solved only once."""


class Sources(NamedTuple):
    training: Source
    validation: Source
    test: Source


class Example(NamedTuple):
    features: Floats
    """Shape (edges, 2, features)."""
    ends: Ints
    used: Bools
    """Whether the solution holds each edge."""
    free: Bools
    """Whether the edge is a choice: not fixed."""
    size: int

    @classmethod
    def of(cls, graph: Edges, used: Bools, free: Bools) -> "Example":
        features = graph.describe(0, len(used)).reshape(len(used), 2, graph.features)
        return cls(features, graph.ends.astype(np.int32), used, free, graph.cities)


class Labeller(Protocol):
    """How a problem's instances become examples."""

    problem: str
    features: int

    def solve(self, instance: Any) -> Any: ...

    def example(self, solved: Any, rng: np.random.Generator) -> Example: ...


@dataclass(frozen=True)
class GuideConfig(LoopConfig):
    size: int = positive(300)
    """Instances have from a quarter of this many stops up to this many."""
    shapes: tuple[str, ...] = ()
    """Drawn with equal chances, so a shape that is named twice comes twice as often."""
    width: int = positive(32)
    rounds: int = positive(10)
    batch: int = positive(6)
    uses: float = positive(5.0)
    """How often an instance is learned from, on average: labelling costs more than a step."""
    memory: int = positive(3000)
    """How many of the latest instances are drawn from."""
    held_out: int = positive(60)


Config = TypeVar("Config", bound=GuideConfig)


def sized_as(config: Config, model: Model | None) -> Config:
    sizes = {key: model.architecture[key] for key in ("width", "rounds")} if model else {}
    return replace(config, **sizes)


def configure(run: Run, defaults: Config, shapes: Collection[str]) -> Config:
    if PolicyTrainOptions.among(run.options).policy is not None:
        raise InputError(f"--policy does not apply to the method guide. {_FOR_A_POLICY}")
    if run.init and run.init.kind != "guide":
        raise InputError(f"--init needs a guide, and {run.init.name} is not one. {_FOR_A_POLICY}")
    config = run.configure(sized_as(defaults, run.init))
    if config.width % LANES:
        raise InputError(f"--config: width must be a multiple of {LANES}.")
    if config.size < _SMALLEST:
        raise InputError(f"--size must be {_SMALLEST} or more to train a guide.")
    for shape in config.shapes or [""]:
        check_choice("shape", shape, shapes)
    return config


def generated(
    config: GuideConfig, generate: Callable[[int, np.random.Generator, str], Any]
) -> Sources:
    def draw(rng: np.random.Generator) -> Any:
        size = int(rng.integers(max(_SMALLEST, config.size // 4), config.size + 1))
        return generate(size, rng, rng.choice(config.shapes))

    return Sources(draw, draw, draw)


def train_guide(
    run: Run,
    config: GuideConfig,
    labeller: Labeller,
    sources: Sources,
    stop: threading.Event | None = None,
) -> Model:
    """With generated instances, every worker but one labels them."""
    labelling = run.threads - 1 if callable(sources.training) else 0
    run = replace(run, threads=run.threads - labelling)
    with open_executor(labelling) as executor:
        build = partial(
            GuideTrainer, config, run, labeller, sources, executor if labelling else None
        )
        return fit(build, config, run, stop)


class GuideTrainer:
    def __init__(
        self,
        config: GuideConfig,
        run: Run,
        labeller: Labeller,
        sources: Sources,
        executor: Executor | None,
        device: torch.device,
    ) -> None:
        self.config, self.device, self.labeller, self.sources = config, device, labeller, sources
        self.network = Guide(config.width, config.rounds, labeller.features).to(device)
        if run.init:
            load_weights(self.network, run.init)
        self.networks = {"guide": self.network}
        self.examples: list[Example] = []
        self.executor = executor
        self.stream: Iterator[Example] | None = None
        self.held_out, self.solved_once = cache(self._label_held_out), cache(labeller.solve)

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
        return Model("guide", self.labeller.problem, architecture, weights_of(self.network))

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
        while self.executor is None:
            yield self._draw(self.sources.training, rng)
        label = partial(_labelling_task, self.labeller, self.sources.training)
        tasks: deque[Future[list[Example]]] = deque()
        while True:
            while len(tasks) < _TASKS_AHEAD * self.executor.workers:
                tasks.append(self.executor.submit(label, int(rng.integers(2**63))))
            yield from tasks.popleft().result()

    def _draw(self, source: Source, rng: np.random.Generator) -> Example:
        if callable(source):
            return _label(self.labeller, source, rng)
        return self.labeller.example(self.solved_once(source[int(rng.integers(len(source)))]), rng)

    def _label_held_out(self, purpose: int) -> list[Example]:
        rng = np.random.default_rng(np.random.SeedSequence(0, spawn_key=(purpose,)))
        source, count = self.sources[purpose], self.config.held_out
        if callable(source):
            return [self._draw(source, rng) for _ in range(count)]
        return [self.labeller.example(self.solved_once(each), rng) for each in source[:count]]


def _label(labeller: Labeller, draw: Any, rng: np.random.Generator) -> Example:
    return labeller.example(labeller.solve(draw(rng)), rng)


def _labelling_task(labeller: Labeller, draw: Any, seed: int) -> list[Example]:
    rng = np.random.default_rng(seed)
    return [_label(labeller, draw, rng) for _ in range(_LABELS_IN_A_TASK)]


def merge(examples: Sequence[Example]) -> Example:
    """One graph that holds them all."""
    offsets = np.cumsum([0, *(example.size for example in examples)])
    return Example(
        np.concatenate([example.features for example in examples]),
        np.concatenate([e.ends + offset for e, offset in zip(examples, offsets, strict=False)]),
        np.concatenate([example.used for example in examples]),
        np.concatenate([example.free for example in examples]),
        int(offsets[-1]),
    )
