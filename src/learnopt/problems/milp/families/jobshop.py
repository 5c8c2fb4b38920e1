"""The job shop in Manne's form: order each machine's jobs, so that the last ends soonest."""

from itertools import combinations, product

import numpy as np

from learnopt.problems.milp.families.builder import Builder

MACHINES = 6


def generate(size: int, rng: np.random.Generator) -> Builder:
    """`size` jobs, each of which visits every machine in an order of its own."""
    minutes = rng.integers(1, 100, (size, MACHINES))
    horizon = minutes.sum()
    model = Builder()
    end = model.variable("end", 1)
    starts = [[model.variable(f"start({j},{m})") for m in range(MACHINES)] for j in range(size)]
    for job, own in enumerate(starts):
        route = rng.permutation(MACHINES)
        for m, following in zip(route, [*(own[m] for m in route[1:]), end], strict=True):
            model.at_least(f"route({job},{m})", {following: 1, own[m]: -1}, minutes[job, m])
    for (a, b), m in product(combinations(range(size), 2), range(MACHINES)):
        first = model.binary(f"before({a},{b},{m})")
        lead = {starts[b][m]: 1, starts[a][m]: -1, first: -horizon}
        model.at_least(f"ahead({a},{b},{m})", lead, minutes[a, m] - horizon)
        model.at_most(f"behind({a},{b},{m})", lead, -minutes[b, m])
    return model
