"""Supervised training: raise the likelihood of the choices that the problem's expert makes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from learnopt.core.config import Run, positive
from learnopt.core.errors import InputError
from learnopt.decode.problem import Problem
from learnopt.decode.rollout import Plan, padded
from learnopt.learn.loop.trainer import Figures
from learnopt.learn.policy.training import PolicyConfig, PolicyTrainer


@dataclass(frozen=True)
class SupervisedConfig(PolicyConfig):
    reuse: float = positive(8.0)
    """How many times an instance is shown, on average, for each time that the expert is asked."""
    pool: int = positive(20_000)
    """Batches are drawn from this many of the newest instances."""


class Supervised(PolicyTrainer):
    """Instances are numbered, and a number seeds its instance, so a checkpoint needs no labels."""

    config: SupervisedConfig

    def __init__(
        self, problem: Problem, config: SupervisedConfig, run: Run, device: torch.device
    ) -> None:
        if not hasattr(problem, "expert"):
            raise InputError(
                f"{problem.name} has no method expert(instance) to imitate. Add one, or use "
                "--method actor-critic."
            )
        super().__init__(problem, config, run, device)
        self.expert, self.seed = problem.expert, run.seed
        self.labelled: dict[int, tuple[Any, Any]] = {}
        self.shown = torch.zeros((), dtype=torch.int64)
        self.networks["progress"] = torch.nn.Module()
        self.networks["progress"].register_buffer("shown", self.shown)

    def loss(self, rng: np.random.Generator) -> tuple[Tensor, Figures]:
        config = self.config
        self.shown += config.instances
        newest = config.instances + int(int(self.shown) / config.reuse)
        numbers = rng.integers(max(0, newest - config.pool), newest, config.instances)
        instances, labels = zip(*map(self._example, numbers.tolist()), strict=True)
        plan = Plan(temperature=1.0, rng=rng, forced=padded(labels), record=True)
        rollouts = self.roll_out(instances, plan)
        return -self.policy.log_likelihood(rollouts).mean(), {}

    def _example(self, number: int) -> tuple[Any, Any]:
        if number not in self.labelled:
            rng = np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=(0, number)))
            instance = self.problem.generate(self.config.size, rng)
            self.labelled[number] = instance, self.expert(instance)
            if len(self.labelled) > 2 * self.config.pool:
                del self.labelled[next(iter(self.labelled))]
        return self.labelled[number]
