"""Days in waves as a Gymnasium environment."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from learnopt.core.arrays import Floats
from learnopt.core.errors import InputError
from learnopt.core.options import check_count
from learnopt.problems.vrp.generator import waves_day
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.validity import check_instance
from learnopt.problems.vrp.waves.days import Day
from learnopt.problems.vrp.waves.decision import decide
from learnopt.problems.vrp.waves.features import FEATURES, observe
from learnopt.problems.vrp.waves.part import Effort
from learnopt.problems.vrp.waves.replay import Replay, cost_with_losses
from learnopt.problems.vrp.waves.schedule import Waves


class WavesEnv(gymnasium.Env[Any, Any]):
    """An episode is a day, and a step is a wave.

    An observation has a row of `features` for each open order. An action has a price for each, or
    one for all, in tenths of the usual trip to one order alone: 0 holds an order if it can wait,
    and inf sends it if it fits. The rewards add up to minus the day's cost, with its lost orders.
    """

    features = FEATURES

    def __init__(
        self,
        days: Sequence[VRP] | None = None,
        every: str | float | None = None,
        until: str | float | None = None,
        size: int = 300,
        iterations: int = 50,
    ) -> None:
        """With no `days`, days of `size` orders are generated. `iterations` are for each order."""
        check_count("size", size, least=1)
        check_count("iterations", iterations, least=0)
        if days is None and (every is not None or until is not None):
            raise InputError("every and until apply only to days of your own.")
        if isinstance(days, str | Path | VRP) or (days is not None and not len(days)):
            raise InputError("days is a list of fleets' days, as learnopt.read_all gives it.")
        for day in days or ():
            check_instance(day)
        self._days = [Day(day, Waves.of(day, every, until)) for day in days or ()]
        self._size, self._iterations = size, iterations
        self._replay: Replay | None = None
        self._paid = 0.0
        self.observation_space = spaces.Sequence(spaces.Box(-10, 10, (len(FEATURES),)), stack=True)
        self.action_space = spaces.Sequence(spaces.Box(0, np.inf, ()), stack=True)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        rng = self.np_random
        day = (
            self._days[rng.integers(len(self._days))] if self._days else waves_day(self._size, rng)
        )
        self._replay, self._paid = Replay(*day), 0.0
        if self._replay.wave is None:
            raise InputError(f"{day.instance.name}: no wave has both an order and a vehicle.")
        return self._seen(self._replay)

    def step(self, action: Floats | float) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        replay = self._replay
        if replay is None or replay.wave is None:
            raise gymnasium.error.ResetNeeded("Call reset to begin a day.")
        wave, multiples = replay.wave, np.asarray(action, float)
        if multiples.shape not in ((), wave.orders.shape) or not (multiples >= 0).all():
            raise InputError(f"An action is one price, or {len(wave.orders)}, each 0 or more.")
        seen = observe(wave, None)
        effort = Effort(
            iterations_a_stop=self._iterations, seed=int(self.np_random.integers(2**31))
        )
        replay.send(decide(wave, seen.own_costs + seen.unit * multiples, effort))
        paid = sum(route.cost for route in replay.routes)
        if is_over := replay.wave is None:
            paid = cost_with_losses(replay.instance, replay.plan())
        reward, self._paid = self._paid - paid, paid
        observation, info = self._seen(replay)
        return observation, reward, is_over, False, info

    def _seen(self, replay: Replay) -> tuple[Floats, dict[str, Any]]:
        if (wave := replay.wave) is None:
            return np.zeros((0, len(FEATURES)), np.float32), {"lost": replay.plan().missing}
        info = {
            "instance": wave.instance,
            "now": wave.now,
            "orders": wave.orders,
            "latest": wave.latest,
        }
        return observe(wave, None).features, info
