"""Gymnasium action spaces for decisions whose number of candidates changes at every step.

A vector environment fixes its action space when it is built, and never sees a mask. So that it can
still sample every candidate and no masked action, the actions from `WRAPPING` on are valid in any
state: each stands for its remainder by the number of candidates.
"""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import batch_space

from learnopt.core.errors import InputError

WRAPPING = 2**30


def candidate_of(action: Any, count: int) -> int:
    if not (0 <= action < count or WRAPPING <= action < 2 * WRAPPING) or action != int(action):
        raise InputError(f"Action {action} is masked: the candidates are 0 to {count - 1}.")
    return int(action) % count


class Candidates(spaces.Discrete[np.int64]):
    """The actions in one state. `sample()` keeps to its mask unless it is given another."""

    def __init__(self, mask: Any, seed: int | None = None) -> None:
        super().__init__(len(mask), seed=seed)
        self.mask = mask

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        return super().sample(
            self.mask if mask is None and probability is None else mask, probability
        )


class AnyCandidate(spaces.Discrete[np.int64]):
    """The actions in every state. A mask or probabilities may have any length."""

    def __init__(self) -> None:
        super().__init__(2 * WRAPPING)

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        return _draw(self.np_random, mask, probability)


class _AnyCandidates(spaces.MultiDiscrete):
    """`AnyCandidate` for each environment of a vector."""

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        given = ([None] * len(self) if rows is None else rows for rows in (mask, probability))
        return np.array([_draw(self.np_random, *own) for own in zip(*given, strict=True)])


@batch_space.register(AnyCandidate)
def _batched(space: AnyCandidate, n: int = 1) -> _AnyCandidates:
    return _AnyCandidates([int(space.n)] * n)


def _draw(rng: np.random.Generator, mask: Any, probability: Any) -> Any:
    if mask is None and probability is None:
        return rng.integers(WRAPPING, 2 * WRAPPING)
    count = len(probability if mask is None else mask)
    return spaces.Discrete(count, seed=rng).sample(mask, probability)
