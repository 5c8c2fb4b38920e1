"""The agent's memory: uniform replay, and prioritised replay on a binary tree in an array."""

from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.decode.scorer import Observation


class Transition(NamedTuple):
    """Observations are shared, not copied, and so is the matrix within them."""

    state: Observation
    action: int
    reward: float
    successors: tuple[Observation, ...]
    """None at the end, one along the solver's steps, and one for each open child in a subtree."""
    summaries: tuple[Floats, ...] = ()
    """Of the whole search, at the state and then at each successor. Empty if none were taken."""


class Sample(NamedTuple):
    slots: Ints
    transitions: list[Transition]
    weights: Floats


class Replay:
    """The newest transitions, each as likely to be drawn as any other."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.transitions: list[Transition] = []
        self.added = 0

    def add(self, transition: Transition) -> int:
        """Write over the oldest if it is full, and return the slot."""
        slot = self.added % self.capacity
        self.transitions[slot : slot + 1] = [transition]
        self.added += 1
        return slot

    def sample(self, count: int, rng: np.random.Generator) -> Sample:
        slots = rng.integers(len(self.transitions), size=count)
        return Sample(slots, [self.transitions[slot] for slot in slots], np.ones(count))

    def learned(self, slots: Ints, errors: Floats) -> None:
        """Hear the TD errors of a sample."""


class PrioritisedReplay(Replay):
    """Draws in proportion to |TD error| ** alpha (Schaul et al.), and weighs against that bias."""

    def __init__(self, capacity: int, alpha: float, beta: float) -> None:
        super().__init__(capacity)
        self.alpha, self.beta = alpha, beta
        self.tree = SumTree(capacity)
        self.highest = 1.0

    def add(self, transition: Transition) -> int:
        slot = super().add(transition)
        self.tree.set(np.array([slot]), np.array([self.highest]))
        return slot

    def sample(self, count: int, rng: np.random.Generator) -> Sample:
        points = (np.arange(count) + rng.random(count)) / count * self.tree.total
        slots = np.minimum(self.tree.find(points), len(self.transitions) - 1)
        weights = self.tree.get(slots) ** -self.beta
        return Sample(slots, [self.transitions[slot] for slot in slots], weights / weights.max())

    def learned(self, slots: Ints, errors: Floats) -> None:
        priorities = (np.abs(errors) + 1e-3) ** self.alpha
        self.tree.set(slots, priorities)
        self.highest = max(self.highest, float(priorities.max()))


class SumTree:
    """Entry i is the sum of entries 2i and 2i + 1. The root is entry 1, and leaves come last."""

    def __init__(self, capacity: int) -> None:
        self.levels = (capacity - 1).bit_length()
        self.first_leaf = 2**self.levels
        self.sums = np.zeros(2 * self.first_leaf)

    @property
    def total(self) -> float:
        return float(self.sums[1])

    def get(self, slots: Ints) -> Floats:
        values: Floats = np.take(self.sums, self.first_leaf + slots)
        return values

    def set(self, slots: Ints, values: Floats) -> None:
        entries = self.first_leaf + slots
        self.sums[entries] = values
        for _ in range(self.levels):
            entries = entries // 2
            self.sums[entries] = self.sums[2 * entries] + self.sums[2 * entries + 1]

    def find(self, points: Floats) -> Ints:
        """The slot that holds each point, when the values are laid end to end."""
        entries = np.ones(len(points), np.int64)
        for _ in range(self.levels):
            left = self.sums[2 * entries]
            right = points >= left
            entries, points = 2 * entries + right, points - left * right
        return np.asarray(entries - self.first_leaf)
