"""Imitation: learn to rank candidates as an expert does, on the states that the learner reaches."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from learnopt.core.config import positive
from learnopt.core.model import Model
from learnopt.learn.loop.trainer import Figures, LoopConfig
from learnopt.learn.loop.weights import weights_of
from learnopt.learn.policy.observations import Batch
from learnopt.learn.rl.experience import Example, ExperienceSource
from learnopt.learn.rl.own import OwnScorer
from learnopt.learn.rl.scorer import ScorerNetwork


@dataclass(frozen=True)
class ImitationConfig(LoopConfig):
    batch: int = positive(64)
    memory: int = positive(20_000)
    """Batches are drawn from this many of the newest states."""
    reuse: float = positive(60.0)
    """How many times a state is shown, on average."""
    sharpness: float = positive(3.0)
    """The target chance of a candidate is in proportion to this power of its merit."""
    feature_noise: float = 0.0
    """The standard deviation of noise on the features that are learned from."""


class Imitation:
    """A checkpoint holds no states: a resumed run collects new ones."""

    def __init__(
        self, source: ExperienceSource, config: ImitationConfig, device: torch.device
    ) -> None:
        self.source, self.config, self.device = source, config, device
        shape = source.shape
        scorer = OwnScorer(shape.network, shape.features) if shape.network else ScorerNetwork(shape)
        self.scorer = scorer.to(device)
        self.held_out = source.held_out_examples(weights_of(self.scorer))
        if source.initial_weights is not None:
            self.scorer.start_from(source.initial_weights)
        self.networks = {"scorer": self.scorer}
        self.examples: deque[Example] = deque(maxlen=config.memory)
        self.collected = self.shown = 0

    def loss(self, rng: np.random.Generator) -> tuple[Tensor, Figures]:
        config = self.config
        self.shown += config.batch
        while self.collected < config.batch + self.shown / config.reuse:
            examples = self.source.examples(weights_of(self.scorer), rng)
            self.examples += examples
            self.collected += len(examples)
        self.source.note_step()
        drawn = rng.integers(len(self.examples), size=config.batch)
        examples = [self.examples[index] for index in drawn]
        batch = self._batch(examples)
        batch.add_noise(config.feature_noise, rng)
        loss, merit = self._compare(batch, examples)
        return loss, {"merit": merit, "states": self.collected}

    def validate(self) -> Figures:
        if not self.held_out:
            return self.source.validate(weights_of(self.scorer))
        loss, merit = self._compare(self._batch(self.held_out), self.held_out)
        return {"cross_entropy": float(loss), "merit": merit}

    def test(self) -> dict[str, Any]:
        return self.source.test(weights_of(self.scorer))

    def export(self) -> Model:
        return self.source.export(weights_of(self.scorer))

    def _batch(self, examples: Sequence[Example]) -> Batch:
        return Batch([example.state for example in examples], self.device)

    def _compare(self, batch: Batch, examples: Sequence[Example]) -> tuple[Tensor, float]:
        """The cross-entropy, and the merit of the scorer's choice as a share of the best."""
        shares = np.concatenate([merits / merits.max() for _, merits in examples])
        merits = batch.table(torch.tensor(shares, dtype=torch.float32, device=self.device), 0)
        scores = batch.table(self.scorer(batch)[:, 0], -1e9)
        targets = torch.nn.functional.normalize(merits**self.config.sharpness, p=1)
        chosen = merits.gather(1, scores.argmax(dim=1, keepdim=True))
        return torch.nn.functional.cross_entropy(scores, targets), float(chosen.mean())
