"""The policy gradient, with the day's cost as the reward and a paired day as the baseline.

The policy explores by Gaussian noise on its linear weights, drawn once for a whole day. The same
day is then replayed with the opposite noise, so that the luck of its orders cancels. That takes
the place of the first paper's critic, which could explain far less of the cost.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch

from learnopt.core.arrays import Floats
from learnopt.learn.loop.trainer import Figures
from learnopt.parallel import Executor
from learnopt.problems.vrp.model.plan import Plan
from learnopt.problems.vrp.training.waves.cases import Case
from learnopt.problems.vrp.waves.days import Day
from learnopt.problems.vrp.waves.features import FEATURES
from learnopt.problems.vrp.waves.part import Effort
from learnopt.problems.vrp.waves.policy import Policy, Pricing
from learnopt.problems.vrp.waves.replay import Replay, cost_with_losses

NOISE = np.append(np.full(len(FEATURES), 0.035), 0.1).astype(np.float32)
"""The standard deviation of each linear weight. The level of all prices matters most."""
_LARGEST_ADVANTAGE = 0.04
"""As a share of the day's cost, so that one day with lost orders does not outweigh many others."""


def replayed(day: Day, pricing: Pricing, iterations: int, seed: int) -> Plan:
    return Replay(*day).run(pricing, lambda: Effort(iterations_a_stop=iterations, seed=seed))


def shifted(policy: Policy, shift: Floats) -> Policy:
    """`shift` is in standard deviations of the noise."""
    linear = policy.weights["linear"] + (NOISE * shift).astype(np.float32)
    return policy._replace(weights={**policy.weights, "linear": linear})


def _paired_costs(
    policy: Policy, iterations: int, task: tuple[Callable[[], Case], Floats, int]
) -> Sequence[float]:
    make_case, noise, seed = task
    day, history = make_case()
    policies = (shifted(policy._replace(history=history), sign * noise) for sign in (1, -1))
    plans = (replayed(day, each.prices, iterations, seed) for each in policies)
    return [cost_with_losses(day.instance, plan) for plan in plans]


class Shift(torch.nn.Module):
    """What is learned: a change of the linear weights, and whether the user's history is used."""

    has_begun: torch.Tensor

    def __init__(self) -> None:
        super().__init__()
        self.mean = torch.nn.Parameter(torch.zeros(len(NOISE)))
        self.register_buffer("has_begun", torch.zeros(1))


class PolicyGradient:
    def __init__(
        self,
        shift: Shift,
        start: Policy,
        draw: Callable[[int], Callable[[], Case]],
        executor: Executor,
        batch: int,
        iterations: int,
    ) -> None:
        """`draw` gives, for a seed, what a worker calls to get its case."""
        self.shift, self.start, self.draw = shift, start, draw
        self.executor, self.batch, self.iterations = executor, batch, iterations

    def policy(self) -> Policy:
        return shifted(self.start, self.shift.mean.detach().cpu().numpy())

    def loss(self, rng: np.random.Generator) -> tuple[torch.Tensor, Figures]:
        mean = self.shift.mean
        self.shift.has_begun.fill_(1)
        seeds = rng.integers(2**31, size=self.batch).tolist()
        noise = rng.normal(size=(self.batch, len(NOISE)))
        tasks = zip(map(self.draw, seeds), noise, seeds, strict=True)
        run = partial(_paired_costs, self.policy(), self.iterations)
        costs = np.array(list(self.executor.map(run, tasks)))
        excess = (costs[:, 0] - costs[:, 1]) / np.maximum(1e-9, costs.sum(axis=1))
        excess = np.clip(excess / _LARGEST_ADVANTAGE, -1, 1)
        actions = mean.detach() + mean.new_tensor(noise)
        log_probabilities = -0.5 * ((actions - mean) ** 2).sum(dim=1)
        loss = (mean.new_tensor(excess) * log_probabilities).mean()
        return loss, {"price_level": float(NOISE[-1] * mean[-1].item())}
