"""Weighted maximum satisfiability: break clauses of the least total weight."""

import numpy as np

from learnopt.problems.milp.families.builder import Builder

CLAUSES_PER_VARIABLE = 6


def generate(size: int, rng: np.random.Generator) -> Builder:
    """`size` truth values, in clauses of two or three."""
    model = Builder()
    truths = [model.binary(f"true({v})") for v in range(size)]
    for clause in range(CLAUSES_PER_VARIABLE * size):
        members = rng.permutation(truths)[: rng.integers(2, 4)]
        signs = rng.choice((-1, 1), len(members))
        broken = model.binary(f"broken({clause})", int(rng.integers(1, 101)))
        terms = {broken: 1, **dict(zip(members, signs, strict=True))}
        model.at_least(f"clause({clause})", terms, 1 - (signs < 0).sum())
    return model
