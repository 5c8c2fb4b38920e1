"""The network that prices the orders which may wait. It runs on NumPy alone."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.core.model import Model
from learnopt.problems.vrp.waves.features import FEATURES, Observation, observe
from learnopt.problems.vrp.waves.history import History
from learnopt.problems.vrp.waves.wave import Wave

KIND = "waves"
WIDTH = 32
SHAPES = {
    "centre": (len(FEATURES),),
    "spread": (len(FEATURES),),
    "first.weight": (WIDTH, len(FEATURES)),
    "first.bias": (WIDTH,),
    "second.weight": (WIDTH, WIDTH),
    "second.bias": (WIDTH,),
    "last.weight": (1, WIDTH),
    "linear": (len(FEATURES) + 1,),
}
"""`linear` goes straight from the features to the price, and ends with a constant."""
_LARGEST_LOG = 5.0

Pricing = Callable[[Wave], Floats | None]
"""Gives what `decide` takes."""


def send_all(wave: Wave) -> Floats:
    return np.full(len(wave.orders), np.inf)


def no_prices(wave: Wave) -> None:
    return None


class Policy(NamedTuple):
    weights: Mapping[str, Floats]
    history: History | None = None

    @classmethod
    def of(cls, model: Model) -> "Policy":
        weights = model.weights
        model.check_shapes(SHAPES)
        if "history.releases" not in weights:
            return cls(weights)
        size = weights["history.releases"].size
        model.check_shapes(
            {"history.points": (size, 2), "history.releases": (size,), "history.weight": (1,)}
        )
        points, releases = (
            weights[f"history.{name}"].astype(float) for name in ("points", "releases")
        )
        return cls(weights, History(points, releases, float(weights["history.weight"][0])))

    def model(self) -> Model:
        weights = {name: self.weights[name] for name in SHAPES}
        architecture = {"kind": KIND, "width": WIDTH, "holds": "nothing of any customer"}
        if self.history is not None:
            for name, values in self.history._asdict().items():
                weights[f"history.{name}"] = np.atleast_1d(values).astype(np.float32)
            architecture["holds"] = (
                f"the coordinates and release times of {len(self.history.points):,} past orders, "
                "with no names or loads. Share it only with those who may see them"
            )
        return Model(KIND, "vrp", architecture, weights)

    def log_prices(self, features: Floats) -> Floats:
        """In units of the observation."""
        weights = self.weights
        inputs = (features - weights["centre"]) / weights["spread"]
        hidden = np.tanh(inputs @ weights["first.weight"].T + weights["first.bias"])
        hidden = np.tanh(hidden @ weights["second.weight"].T + weights["second.bias"])
        linear = inputs @ weights["linear"][:-1] + weights["linear"][-1]
        return np.asarray(hidden @ weights["last.weight"][0] + linear)

    def prices(self, wave: Wave) -> Floats:
        if not (wave.at_hand and wave.may_wait.any()):
            return np.zeros(len(wave.orders))
        observation = observe(wave, self.history)
        return prices_of(observation, self.log_prices(observation.features))


def prices_of(observation: Observation, log_prices: Floats) -> Floats:
    multiples = np.exp(np.clip(log_prices, -_LARGEST_LOG, _LARGEST_LOG), dtype=float)
    return np.asarray(observation.own_costs + observation.unit * multiples)
