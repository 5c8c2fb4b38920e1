"""Random integer programs: textbook families, other classics, and three of one plant's days."""

from importlib import import_module

import numpy as np

from learnopt.problems.milp.instance import MILP

SMALL_SIZES = {"setcover": 400, "auction": 100, "facility": 40, "indset": 400}
"""Rows, items, customers and vertices at which a solve takes seconds."""
NEXT_SIZES = {"setcover": 500, "auction": 200, "facility": 100, "indset": 500}
"""The next larger sizes in the literature."""
PLANT_SIZES = {"commitment": 12, "lotsizing": 150, "network": 15}
"""Units, products and depots at which a solve to a gap of 0.1% takes seconds."""
CLASSIC_SIZES = {
    "multiknapsack": 45,
    "genassign": 30,
    "setpartition": 28,
    "maxcut": 65,
    "mtz": 16,
    "cutstock": 20,
}
"""At these, and at the next, a solve under lean settings takes under a second as a rule."""
UNSEEN_SIZES = {"maxsat": 60, "jobshop": 8, "fixedcharge": 9, "maxcover": 90}
"""Kept out of the general model's training, to measure it on."""
USUAL_SIZES = SMALL_SIZES | PLANT_SIZES | CLASSIC_SIZES | UNSEEN_SIZES
GENERAL_SIZES = {
    **{"setcover": 300, "auction": 80, "facility": 35, "indset": 350},
    **{"commitment": 8, "lotsizing": 2, "network": 15},
    **CLASSIC_SIZES,
}
"""What the general model learns from. Small instances give the most states for the time."""
MAX_SIZES = {"setcover": 20_000, "auction": 2_000, "facility": 2_000, "indset": 100_000}
MAX_SIZES |= {"commitment": 1_000, "lotsizing": 10_000, "network": 200}
MAX_SIZES |= dict.fromkeys(CLASSIC_SIZES | UNSEEN_SIZES, 300)


def generate(family: str, size: int, rng: np.random.Generator, plant: int = 0) -> MILP:
    """In a family of one plant, `rng` picks the day."""
    make = import_module(f"learnopt.problems.milp.families.{family}").generate
    if family in PLANT_SIZES:
        return MILP.from_linear(make(size, np.random.default_rng(plant), rng), family)
    instance: MILP = make(size, rng).as_instance(family)
    return instance
