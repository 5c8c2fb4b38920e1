"""Training the guide to tell which edges the search's best tours hold."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor

from learnopt.compiled.lanes import LANES
from learnopt.core.config import Run, positive
from learnopt.core.errors import InputError, check_choice
from learnopt.core.model import Model
from learnopt.learn.loop import Figures, LoopConfig, fit
from learnopt.learn.weights import load_weights, weights_of
from learnopt.tsp.generator import SHAPES, generate
from learnopt.tsp.training.guide_examples import Example, label, merge
from learnopt.tsp.training.guide_network import Guide

_TRAINING, _VALIDATION, _TEST = range(3)
_SMALLEST = 12


@dataclass(frozen=True)
class GuideConfig(LoopConfig):
    size: int = positive(300)
    """Instances have from a quarter of this many stops up to this many."""
    shapes: tuple[str, ...] = ("uniform", "uniform", "uniform", "clustered", *SHAPES)
    """Drawn with equal chances, so a shape that is named twice comes twice as often."""
    width: int = positive(32)
    rounds: int = positive(10)
    batch: int = positive(6)
    uses: float = positive(5.0)
    """How often an instance is learned from, on average: labelling costs more than a step."""
    memory: int = positive(3000)
    """How many of the latest instances are drawn from."""
    label_kicks: float = positive(1.5)
    """For each stop."""
    held_out: int = positive(60)


def guide(run: Run) -> Model:
    """With --init, that guide is the starting point and also guides the search for labels."""
    if run.options.policy is not None:
        raise InputError("--policy does not apply to the method guide.")
    if run.init and run.init.kind != "guide":
        raise InputError(f"--init needs a guide, and {run.init.name} is a {run.init.kind} network.")
    sizes = {key: run.init.architecture[key] for key in ("width", "rounds")} if run.init else {}
    config = run.configure(GuideConfig(**sizes))
    if config.width % LANES:
        raise InputError(f"--config: width must be a multiple of {LANES}.")
    if config.size < _SMALLEST:
        raise InputError(f"--size must be {_SMALLEST} or more to train a guide.")
    for shape in config.shapes or [""]:
        check_choice("shape", shape, SHAPES)
    return fit(lambda device: GuideTrainer(config, run, device), config, run)


class GuideTrainer:
    def __init__(self, config: GuideConfig, run: Run, device: torch.device) -> None:
        self.config, self.run, self.device = config, run, device
        self.network = Guide(config.width, config.rounds).to(device)
        if run.init:
            load_weights(self.network, run.init)
        self.networks = {"guide": self.network}
        self.examples: list[Example] = []
        self.held_out = cache(self._label_held_out)

    def loss(self, rng: np.random.Generator) -> tuple[Tensor, Figures]:
        config = self.config
        fresh = max(rng.poisson(config.batch / config.uses), 10 * config.batch - len(self.examples))
        self.examples = [*self.examples, *(self._label(rng) for _ in range(fresh))][
            -config.memory :
        ]
        chosen = rng.integers(len(self.examples), size=config.batch)
        return self._surprise(merge([self.examples[index] for index in chosen])), {}

    def validate(self) -> Figures:
        return {
            "surprise": float(
                np.mean([self._surprise(e).item() for e in self.held_out(_VALIDATION)])
            )
        }

    def test(self) -> dict[str, Any]:
        examples = self.held_out(_TEST)
        with torch.no_grad():
            surprise = np.mean([self._surprise(example).item() for example in examples])
        return {"instances": len(examples), "surprise": float(surprise)}

    def export(self) -> Model:
        architecture = {"kind": "guide", "width": self.config.width, "rounds": self.config.rounds}
        return Model("guide", "tsp", architecture, weights_of(self.network))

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

    def _label(self, rng: np.random.Generator) -> Example:
        config = self.config
        size = int(rng.integers(max(_SMALLEST, config.size // 4), config.size + 1))
        instance = generate(size, rng, rng.choice(config.shapes))
        return label(instance, self.run.init, round(config.label_kicks * size))

    def _label_held_out(self, purpose: int) -> list[Example]:
        rng = np.random.default_rng(np.random.SeedSequence(0, spawn_key=(purpose,)))
        return [self._label(rng) for _ in range(self.config.held_out)]
