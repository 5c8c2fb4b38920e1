"""Actor-critic training: the paper's Algorithm 1."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from learnopt.core.config import Run, positive
from learnopt.core.errors import InputError
from learnopt.decode.problem import Problem
from learnopt.decode.rollout import Plan
from learnopt.learn.loop.trainer import Figures
from learnopt.learn.policy.critic import Critic
from learnopt.learn.policy.networks import count_features
from learnopt.learn.policy.training import PolicyConfig, PolicyTrainer


@dataclass(frozen=True)
class ActorCriticConfig(PolicyConfig):
    smallest: int = 0
    """If above 0 and below `size`, each batch has a size of its own between the two."""
    rollouts: int = positive(8)
    """Solutions sampled for each instance. The paper takes 1."""
    critic: bool = True
    entropy: float = 0.0
    """The weight of a bonus for keeping choices open, in units of cost."""

    def __post_init__(self) -> None:
        if self.rollouts == 1 and not self.critic:
            raise InputError("--config: a baseline needs critic = true or rollouts above 1.")


def baselines(costs: Tensor, predictions: Tensor | None) -> Tensor:
    """For each of the costs, (instances, rollouts), the mean of the others and the critic's guess.

    With one rollout this is the paper's baseline. No cost is in its own, so there is no bias.
    """
    others, count = costs.sum(1, keepdim=True) - costs, costs.shape[1] - 1
    return others / count if predictions is None else (others + predictions[:, None]) / (count + 1)


def policy_gradient_loss(advantages: Tensor, log_likelihood: Tensor) -> Tensor:
    """With advantages L - b, its gradient estimates that of the expected cost."""
    return (advantages.detach() * log_likelihood).mean()


class ActorCritic(PolicyTrainer):
    config: ActorCriticConfig

    def __init__(
        self, problem: Problem, config: ActorCriticConfig, run: Run, device: torch.device
    ) -> None:
        super().__init__(problem, config, run, device)
        self.critic: Critic | None = None
        if config.critic:
            features = count_features(problem, self.example)
            critic = self.initialised(Critic(features, config.width))
            self.critic = self.networks["critic"] = critic

    def loss(self, rng: np.random.Generator) -> tuple[Tensor, Figures]:
        largest = self.config.size
        size = int(rng.integers(min(self.config.smallest or largest, largest), largest + 1))
        instances = [self.problem.generate(size, rng) for _ in range(self.config.instances)]
        plan = Plan(self.config.rollouts, temperature=1.0, rng=rng, record=True)
        rollouts = self.roll_out(instances, plan)
        log_likelihood = self.policy.log_likelihood(rollouts).view(len(instances), -1)
        costs = self._tensor(rollouts.costs).view(len(instances), -1)
        figures = {"sampled_cost": costs.mean().item(), "entropy": -log_likelihood.mean().item()}
        costs = costs + self.config.entropy * log_likelihood.detach()
        if self.critic is None:
            return policy_gradient_loss(costs - baselines(costs, None), log_likelihood), figures
        self.critic.track(costs)
        predictions = self.critic(
            self._tensor(self.problem.features(self.problem.start(instances)))
        )
        error = (predictions[:, None] - costs).square().mean()
        actor_loss = policy_gradient_loss(costs - baselines(costs, predictions), log_likelihood)
        return actor_loss + error / self.critic.spread**2, {**figures, "critic_error": error.item()}

    def _tensor(self, array: object) -> Tensor:
        return torch.tensor(array, dtype=torch.float32, device=self.device)
