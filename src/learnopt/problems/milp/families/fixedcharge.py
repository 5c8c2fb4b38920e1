"""Fixed-charge transportation (Balinski): a lane costs a sum to open, and more for each tonne."""

from itertools import product

import numpy as np

from learnopt.problems.milp.families.builder import Builder

SUPPLY_TO_DEMAND = 1.1


def generate(size: int, rng: np.random.Generator) -> Builder:
    """`size` sources, and as many sinks."""
    demands = rng.integers(10, 50, size)
    supplies = rng.uniform(10, 50, size)
    supplies = np.ceil(supplies * SUPPLY_TO_DEMAND * demands.sum() / supplies.sum())
    model = Builder()
    flows = {}
    for a, b in product(range(size), repeat=2):
        flow = flows[a, b] = model.variable(f"flow({a},{b})", int(rng.integers(3, 9)))
        lane = model.binary(f"open({a},{b})", int(rng.integers(100, 400)))
        model.at_most(f"only_if_open({a},{b})", {flow: 1, lane: -min(supplies[a], demands[b])}, 0)
    for a in range(size):
        model.at_most(f"supply({a})", {flows[a, b]: 1 for b in range(size)}, supplies[a])
        model.equal(f"demand({a})", {flows[b, a]: 1 for b in range(size)}, demands[a])
    return model
