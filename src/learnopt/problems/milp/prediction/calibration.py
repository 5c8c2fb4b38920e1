"""Weighing the past days' vote against today's relaxation and yesterday's solution.

A logistic regression gives the chance that an integer ends at its rounded value in the relaxation.
Plants differ in which of the three tells most, and a new variable has only the relaxation.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from learnopt.backends.feasibility import TOLERANCE
from learnopt.backends.linear import LinearProgram
from learnopt.core.arrays import Bools, Floats
from learnopt.problems.milp.prediction.guess import Guess

_PRIOR = (2.0, 0.5, -0.1, -1.7, -0.3, 1.2, 0.3, 0.0)
"""A weight for each column of `_features`, for a plant of which nothing is known."""
_LEAST_DOUBT = 0.005
"""A vote of a few dozen days is never surer than this."""
_NEWTON_STEPS = 30
_MOST_ROWS = 10_000
"""Of one day."""


class Examples(NamedTuple):
    """A row for each integer variable."""

    features: Floats
    stays: Bools
    """Whether it ended at its rounded value."""

    @classmethod
    def of(cls, program: LinearProgram, vote: Guess, solution: Floats) -> "Examples":
        """`vote` has the relaxation, and comes from other days than this."""
        assert vote.relaxation is not None
        stays = (solution.round() == vote.relaxation.values.round())[program.integer]
        rows = np.random.default_rng(0).permutation(len(stays))[:_MOST_ROWS]
        return cls(_features(program, vote)[rows], stays[rows])


@dataclass(frozen=True)
class Calibration:
    usual: Sequence[float] = _PRIOR
    overlap: Sequence[float] = _PRIOR
    """The weights for a variable whose value in an earlier horizon is known."""

    @classmethod
    def fitted(cls, days: Sequence[Examples]) -> "Calibration":
        if not days:
            return cls()
        features, stays = map(np.concatenate, zip(*days, strict=True))
        overlaps = features[:, -1] != 0
        without_earlier = np.c_[features[:, :-1], np.zeros(len(stays))]
        usual = _logistic_regression(without_earlier, stays, np.array(_PRIOR))
        overlap = _logistic_regression(features[overlaps], stays[overlaps], usual)
        return cls(usual.tolist(), overlap.tolist())

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Calibration":
        weights = np.array([stored["usual"], stored["overlap"]], float)
        if weights.shape != (2, len(_PRIOR)) or not np.isfinite(weights).all():
            raise ValueError("its calibration")
        return cls(*weights.tolist())

    def applied_to(self, program: LinearProgram, vote: Guess) -> Guess:
        """Without a relaxation, the vote stays as it is."""
        if vote.relaxation is None:
            return vote
        features = _features(program, vote)
        overlaps = features[:, -1] != 0
        chances = np.zeros(len(vote.values))
        chances[program.integer] = _sigmoid(
            np.where(overlaps, features @ self.overlap, features @ self.usual)
        )
        rounded = vote.relaxation.values.round()
        follows_vote = (chances < 0.5) & (vote.values != rounded) & np.isfinite(vote.doubts)
        doubts = np.where(follows_vote, np.maximum(chances, vote.doubts), 1 - chances)
        return vote._replace(
            values=np.where(follows_vote, vote.values, rounded),
            doubts=np.where(program.integer, doubts, np.inf),
        )


def _features(program: LinearProgram, vote: Guess) -> Floats:
    """Shape (integer variables, weights). The last column is 0 where there is no earlier value."""
    assert vote.relaxation is not None
    integer = program.integer
    relaxed = vote.relaxation.values[integer]
    rounded = relaxed.round()
    fraction = np.abs(relaxed - rounded)
    is_fractional = fraction > TOLERANCE

    # The log odds of the vote for the rounded value. They are 0 for a variable with no past.
    doubts = vote.doubts[integer].clip(_LEAST_DOUBT, 0.5)
    support = np.where(vote.values[integer] == rounded, 1, -1) * np.log(1 / doubts - 1)

    costs = np.abs(vote.relaxation.reduced_costs[integer])
    is_priced = costs > TOLERANCE**2
    usual_cost = np.median(costs[is_priced]) if is_priced.any() else 1.0

    earlier = np.full(len(rounded), np.nan) if vote.earlier is None else vote.earlier[integer]
    agreement = np.where(earlier.round() == rounded, 1, -1) * ~np.isnan(earlier)
    columns = [
        np.ones(len(rounded)),
        support,
        support * is_fractional,
        2 * fraction,
        is_fractional,
        np.log1p(10 * costs / usual_cost),
        ~is_priced,
        agreement,
    ]
    return np.stack(columns, axis=1)


def _logistic_regression(features: Floats, labels: Bools, prior: Floats) -> Floats:
    """By Newton's method, with a ridge towards the prior. No weight moves far in one step."""
    weights = prior
    for _ in range(_NEWTON_STEPS):
        chances = _sigmoid(features @ weights)
        gradient = features.T @ (chances - labels) + weights - prior
        hessian = (features.T * chances * (1 - chances)) @ features + np.eye(len(prior))
        step = np.linalg.solve(hessian, gradient)
        weights = weights - step / max(1, 2 * np.abs(step).max())
    return weights


def _sigmoid(logits: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-logits.clip(-30, 30))))
