"""What each parameter's level does to the time, estimated from all rounds at once.

A change of settings changes the tree, which moves one solve's time by a third either way. No
single trial can see a gain of a tenth through that, but a regression over all of them can.
"""

from collections.abc import Sequence

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.problems.milp.training.tuning.parameter_space import (
    DEFAULT,
    PARAMETER_SPACE,
    SPACES,
    Configuration,
    tidied,
)

NOISE = 0.25
"""The usual spread of the logarithm of one solve's time."""
_PRIOR = 0.15
_PRIOR_OF_A_BACK_END = 0.7
_MOST_CHANGES = 4
_COLUMNS = [(parameter, level) for parameter, levels in PARAMETER_SPACE.items() for level in levels]

Round = Sequence[tuple[Configuration, float]]
"""Settings that ran on the same instance and worker, each with the logarithm of its cost."""


class SurrogateModel:
    """A Bayesian linear model in which the parameters add up."""

    def __init__(self, rounds: Sequence[Round], noise: float = NOISE) -> None:
        self.noise = noise
        priors = [_PRIOR_OF_A_BACK_END if name == "back end" else _PRIOR for name, _ in _COLUMNS]
        self._precision = np.diag(1 / np.square(priors))
        self._pull = np.zeros(len(_COLUMNS))
        for observed in rounds:
            self.add(observed)

    def add(self, observed: Round) -> None:
        used = np.array([_used(configuration) for configuration, _ in observed])
        costs = np.array([cost for _, cost in observed])
        # Taking out the round's means takes out the instance and the worker.
        inputs = used - used.mean(axis=0)
        self._precision += inputs.T @ inputs / self.noise**2
        self._pull += inputs.T @ (costs - costs.mean()) / self.noise**2

    @property
    def means(self) -> Floats:
        return np.linalg.solve(self._precision, self._pull)

    def log_cost(self, configuration: Configuration) -> float:
        """Against SCIP's defaults."""
        return float(self.means @ (_used(configuration) - _used(DEFAULT)))

    def best(self, start: Configuration) -> Configuration:
        """`start`, with every change that probably helps."""
        return tidied({**start, **_changes(start, self.means, least_gain=0.03)})

    def guess(self, start: Configuration, rng: np.random.Generator) -> Configuration:
        """Thompson sampling: `start`, with the best changes under one plausible draw."""
        drawn = rng.multivariate_normal(self.means, np.linalg.inv(self._precision))
        changes = list(_changes(start, drawn, least_gain=0).items())
        return tidied({**start, **dict(changes[:_MOST_CHANGES])})


def _used(configuration: Configuration) -> Floats:
    return np.array([configuration[parameter] == level for parameter, level in _COLUMNS], float)


def _changes(start: Configuration, effects: Floats, least_gain: float) -> dict[str, str]:
    """The best level of each of its back end's parameters that gains, the greatest gain first."""
    effect = dict(zip(_COLUMNS, effects.tolist(), strict=True))
    own = [(name, at) for name, at in _COLUMNS if name in SPACES[start["back end"]]]
    gains = {(name, at): effect[name, start[name]] - effect[name, at] for name, at in own}
    changes: dict[str, str] = {}
    for parameter, level in sorted(gains, key=gains.__getitem__, reverse=True):
        if gains[parameter, level] > least_gain:
            changes.setdefault(parameter, level)
    return changes
