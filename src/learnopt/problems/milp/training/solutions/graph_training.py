"""Training the graph network to say which variables end at their rounded values in the root LP."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from learnopt.backends.highs.relaxation import solve_relaxation
from learnopt.core.arrays import Bools, Floats
from learnopt.core.config import positive
from learnopt.core.model import Model
from learnopt.decode.scorer import Observation
from learnopt.learn.loop.trainer import Figures, LoopConfig
from learnopt.learn.loop.weights import weights_of
from learnopt.learn.policy.observations import Batch
from learnopt.learn.rl.scorer import ScorerNetwork
from learnopt.problems.milp.decisions.policy import model_of
from learnopt.problems.milp.instance import MILP
from learnopt.problems.milp.prediction.graph import SHAPE, observe


@dataclass(frozen=True)
class GraphConfig(LoopConfig):
    batch: int = positive(2)
    learning_rate: float = positive(1e-2)
    warmup_steps: int = 10


class Example(NamedTuple):
    root: Observation
    stays: Bools


def example_of(instance: MILP, solution: Floats, seconds: float) -> Example | None:
    program = instance.scaled.program
    relaxation = solve_relaxation(program, seconds) if program.integer.any() else None
    if relaxation is None:
        return None
    stays = relaxation.values.round() == solution.round()
    return Example(observe(program, relaxation), stays[program.integer])


class GraphTraining:
    def __init__(
        self,
        examples: Sequence[Example],
        held_out: Sequence[Example],
        config: GraphConfig,
        device: torch.device,
    ) -> None:
        self.examples = examples
        self.held_out = held_out
        self.config = config
        self.device = device
        self.scorer = ScorerNetwork(SHAPE).to(device)
        self.networks = {"scorer": self.scorer}

    def loss(self, rng: np.random.Generator) -> tuple[Tensor, Figures]:
        drawn = rng.integers(len(self.examples), size=self.config.batch)
        return self._cross_entropy([self.examples[index] for index in drawn]), {}

    def validate(self) -> Figures:
        return {"cross_entropy": float(self._cross_entropy(self.held_out))}

    def test(self) -> dict[str, Any]:
        return {}

    def export(self) -> Model:
        return replace(model_of([]), weights=weights_of(self.scorer))

    def _cross_entropy(self, examples: Sequence[Example]) -> Tensor:
        logits = self.scorer(Batch([example.root for example in examples], self.device))[:, 0]
        stays = torch.as_tensor(np.concatenate([example.stays for example in examples]))
        return torch.nn.functional.binary_cross_entropy_with_logits(logits, stays.to(logits))
