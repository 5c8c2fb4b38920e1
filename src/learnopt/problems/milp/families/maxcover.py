"""Budgeted maximum coverage: buy sites that reach the most people."""

import numpy as np

from learnopt.problems.milp.families.builder import Builder

TOWNS_PER_SITE = 2
SITES_PER_TOWN = 5
BUDGET = 0.12
"""As a share of the price of all sites."""


def generate(size: int, rng: np.random.Generator) -> Builder:
    """`size` sites."""
    prices = rng.integers(50, 101, size)
    model = Builder()
    sites = [model.binary(f"buy({site})") for site in range(size)]
    model.at_most("budget", dict(zip(sites, prices, strict=True)), round(BUDGET * prices.sum()))
    for town in range(TOWNS_PER_SITE * size):
        reached = model.variable(f"reached({town})", -int(rng.integers(1, 101)), upper=1)
        near = dict.fromkeys(rng.permutation(sites)[:SITES_PER_TOWN], -1)
        model.at_most(f"in_reach({town})", {reached: 1, **near}, 0)
    return model
