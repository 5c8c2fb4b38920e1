"""Set partitioning, as in crew scheduling: choose duties that hold each trip exactly once."""

import numpy as np

from learnopt.problems.milp.families.builder import Builder

DUTIES_PER_TRIP = 8
LONGEST_DUTY = 7
ALONE_COST = 150


def generate(size: int, rng: np.random.Generator) -> Builder:
    """`size` trips. Each may also be a dear duty by itself, so there is a solution."""
    model = Builder()
    holders = [{model.binary(f"alone({trip})", ALONE_COST): 1} for trip in range(size)]
    for number in range(DUTIES_PER_TRIP * size):
        trips = rng.permutation(size)[: rng.integers(3, LONGEST_DUTY + 1)]
        duty = model.binary(f"duty({number})", 40 + rng.integers(10, 50, len(trips)).sum())
        for trip in trips:
            holders[trip][duty] = 1
    for trip, terms in enumerate(holders):
        model.equal(f"once({trip})", terms, 1)
    return model
