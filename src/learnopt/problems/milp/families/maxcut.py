"""Maximum cut: split a graph's vertices in two, with the most weight between the parts."""

import numpy as np

from learnopt.problems.milp.families.builder import Builder

EDGES_PER_VERTEX = 3


def generate(size: int, rng: np.random.Generator) -> Builder:
    """`size` vertices, and one more that stays on its side, since the sides could be swapped."""
    model = Builder()
    side = [model.binary(f"side({v})", upper=int(v > 0)) for v in range(size + 1)]
    for edge in range(EDGES_PER_VERTEX * size):
        a, b = rng.choice(side, 2, replace=False)
        cut = model.variable(f"cut({edge})", -int(rng.integers(1, 101)), upper=1)
        model.at_most(f"one_in({edge})", {cut: 1, a: -1, b: -1}, 0)
        model.at_most(f"one_out({edge})", {cut: 1, a: 1, b: 1}, 2)
    return model
