"""Generalised assignment: give each job to one agent, within the agents' capacities."""

import numpy as np

from learnopt.problems.milp.families.builder import Builder

AGENTS = 5


def generate(size: int, rng: np.random.Generator) -> Builder:
    """`size` jobs. The less of an agent a job takes, the more it costs (Laguna et al.)."""
    needs = rng.integers(1, 101, (AGENTS, size))
    costs = 151 - needs + rng.integers(-50, 51, needs.shape)
    model = Builder()
    does = [
        [model.binary(f"does({a},{j})", costs[a, j]) for j in range(size)] for a in range(AGENTS)
    ]
    for job in range(size):
        model.equal(f"done({job})", {row[job]: 1 for row in does}, 1)
    for agent, row in enumerate(needs):
        # The jobs that fall to it in turn always fit, so there is a solution.
        capacity = max(0.8 * row.sum() // AGENTS, row[agent::AGENTS].sum())
        model.at_most(f"capacity({agent})", dict(zip(does[agent], row, strict=True)), capacity)
    return model
