"""The first weights, from plans made in hindsight, after Baty et al. (2024).

At each wave of such a plan the search is given the network's prices. An order that it sends and
hindsight held was priced too high, and the other way round too low. That difference is the gradient
of a Fenchel-Young loss.
"""

import math
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import torch

from learnopt.core.arrays import Bools, Floats
from learnopt.learn.loop.trainer import Figures
from learnopt.parallel import Executor
from learnopt.problems.vrp.check.route import follow_route
from learnopt.problems.vrp.check.violations import broken_rules
from learnopt.problems.vrp.model.plan import Route
from learnopt.problems.vrp.training.waves.cases import Case
from learnopt.problems.vrp.training.waves.network import PriceNetwork
from learnopt.problems.vrp.waves.decision import Decision, choose
from learnopt.problems.vrp.waves.features import Observation, observe
from learnopt.problems.vrp.waves.part import Effort
from learnopt.problems.vrp.waves.policy import prices_of
from learnopt.problems.vrp.waves.replay import Replay
from learnopt.problems.vrp.waves.wave import Wave

_KEPT_EXAMPLES = 400
_FIRST_DAYS = 8
_NOISE = 0.1
"""On the logarithm of each price."""


class Example(NamedTuple):
    wave: Wave
    observation: Observation
    sent: Bools
    """In hindsight."""


def examples_of(make_case: Callable[[int], Case], iterations: int, seed: int) -> list[Example]:
    """Each route of the plan is sent at the last wave at which it can leave."""
    day, history = make_case(seed)
    replay = Replay(*day)
    routes = Replay(*day).hindsight(Effort(iterations_a_stop=iterations, seed=seed)).routes
    leaves = [_last_wave(replay, route) for route in routes]
    examples = []
    while (wave := replay.wave) is not None:
        leaving = [route for route, at in zip(routes, leaves, strict=True) if at == wave.now]
        sent = np.isin(wave.orders, [stop for route in leaving for stop in route.stops])
        if (wave.may_wait & wave.can_go).any():
            examples.append(Example(wave, observe(wave, history), sent))
        replay.send(Decision(leaving, sent, ~sent))
    return examples


def _last_wave(replay: Replay, route: Route) -> float:
    instance, waves = replay.instance, replay.waves
    time = float(waves.last_by(replay.first, np.array(route.departure)))
    while not waves.is_last(time):
        later = follow_route(instance, route.vehicle, route.calls, (time + waves.every, math.inf))
        if any(broken_rules(instance, later)):
            break
        time += waves.every
    return time


def _sent_at(iterations: int, task: tuple[Wave, Floats, int]) -> Bools:
    wave, prices, seed = task
    effort = Effort(iterations_a_stop=iterations, seed=seed)
    return choose(wave, prices, ~wave.may_wait, effort).sent


class Imitation:
    """Examples are not checkpointed, so a resumed run makes new ones."""

    def __init__(
        self,
        network: PriceNetwork,
        make_case: Callable[[int], Case],
        executor: Executor,
        batch: int,
        iterations: int,
        hindsight_iterations: int,
        uses: int,
    ) -> None:
        self.network, self.executor, self.batch, self.uses = network, executor, batch, uses
        self.new_examples = partial(examples_of, make_case, hindsight_iterations)
        self.sent_at = partial(_sent_at, iterations)
        self.examples: deque[Example] = deque(maxlen=_KEPT_EXAMPLES)
        self.uses_left = 0

    def loss(self, rng: np.random.Generator) -> tuple[torch.Tensor, Figures]:
        while self.uses_left < self.batch:
            self._add_days(rng)
        self.uses_left -= self.batch
        batch = [
            self.examples[index] for index in rng.integers(len(self.examples), size=self.batch)
        ]
        device = self.network.centre.device
        log_prices = [
            self.network(torch.tensor(each.observation.features, device=device)) for each in batch
        ]
        tasks = []
        for (wave, observation, _), own in zip(batch, log_prices, strict=True):
            noisy = own.detach().cpu().numpy() + _NOISE * rng.normal(size=len(own))
            tasks.append((wave, prices_of(observation, noisy), int(rng.integers(2**31))))
        errors = [
            (sent.astype(np.float32) - each.sent)[each.wave.may_wait]
            for each, sent in zip(batch, self.executor.map(self.sent_at, tasks), strict=True)
        ]
        priced = [own[each.wave.may_wait] for own, each in zip(log_prices, batch, strict=True)]
        error = np.concatenate(errors)
        loss = (torch.cat(priced) * torch.tensor(error, device=device)).mean()
        return loss, {"wrong": float(np.abs(error).mean()), "too_many_sent": float(error.mean())}

    def _add_days(self, rng: np.random.Generator) -> None:
        count = self.executor.workers if self.examples else max(_FIRST_DAYS, self.executor.workers)
        for examples in self.executor.map(
            self.new_examples, rng.integers(2**31, size=count).tolist()
        ):
            self.examples += examples
            self.uses_left += self.uses * len(examples)
        if not self.network.centre.any() and self.examples:
            features = np.concatenate(
                [e.observation.features[e.wave.may_wait] for e in self.examples]
            )
            self.network.centre.copy_(torch.tensor(features.mean(axis=0)))
            self.network.spread.copy_(torch.tensor(np.maximum(0.4, features.std(axis=0))))
