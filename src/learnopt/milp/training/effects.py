"""What each knob's position does to the time, estimated from all heats at once.

A change of settings changes the tree, which moves one solve's time by a third either way. No
single trial can see a gain of a tenth through that, but a regression over all of them can.
"""

from collections.abc import Sequence

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.milp.training.knobs import KNOBS, Positions, tidied

NOISE = 0.25
"""The usual spread of the logarithm of one solve's time."""
_PRIOR = 0.15
_COLUMNS = [(knob, position) for knob, positions in KNOBS.items() for position in positions]

Heat = Sequence[tuple[Positions, float]]
"""Settings that ran on the same instance and worker, each with the logarithm of its cost."""


class Effects:
    """A Bayesian linear model in which the knobs add up."""

    def __init__(self, heats: Sequence[Heat]) -> None:
        precision, pull = np.eye(len(_COLUMNS)) / _PRIOR**2, np.zeros(len(_COLUMNS))
        for heat in heats:
            used = np.array(
                [[at[knob] == position for knob, position in _COLUMNS] for at, _ in heat]
            )
            # Taking out the heat's means takes out the instance and the worker.
            inputs, costs = used - used.mean(axis=0), np.array([cost for _, cost in heat])
            precision += inputs.T @ inputs / NOISE**2
            pull += inputs.T @ (costs - costs.mean()) / NOISE**2
        self.covariance = np.linalg.inv(precision)
        self.means = self.covariance @ pull

    def best(self, start: Positions) -> Positions:
        """`start`, with every change that probably helps."""
        return self._improved(start, self.means, margin=0.02)

    def guess(self, start: Positions, rng: np.random.Generator) -> Positions:
        """Thompson sampling: the best changes if one plausible set of effects were the true one."""
        drawn = rng.multivariate_normal(self.means, self.covariance, method="cholesky")
        return self._improved(start, drawn, margin=0.1)

    def _improved(self, start: Positions, effects: Floats, margin: float) -> Positions:
        effect = dict(zip(_COLUMNS, effects.tolist(), strict=True))
        for knob, position in start.items():
            effect[knob, position] -= margin
        return tidied({k: min(KNOBS[k], key=lambda at: effect[k, at]) for k in KNOBS})
