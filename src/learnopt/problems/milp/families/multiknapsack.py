"""Multidimensional knapsack (Chu and Beasley), with a few copies of some items."""

import numpy as np

from learnopt.problems.milp.families.builder import Builder

RESOURCES = 5
MOST_COPIES = 3


def generate(size: int, rng: np.random.Generator) -> Builder:
    """`size` items, whose values follow their weights."""
    weights = rng.integers(1, 1000, (RESOURCES, size))
    values = (weights.mean(axis=0) + 500 * rng.random(size)).round()
    copies = rng.integers(1, MOST_COPIES + 1, size)
    model = Builder()
    take = [model.integer(f"take({i})", -values[i], upper=copies[i]) for i in range(size)]
    for resource, row in enumerate(weights):
        model.at_most(f"limit({resource})", dict(zip(take, row, strict=True)), row @ copies // 3)
    return model
