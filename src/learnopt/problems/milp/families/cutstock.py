"""Cutting stock over listed patterns: how many rolls to cut in each, to meet every order."""

import numpy as np

from learnopt.problems.milp.families.builder import Builder

PATTERNS_PER_WIDTH = 3
WIDTHS_PER_PATTERN = 5


def generate(size: int, rng: np.random.Generator) -> Builder:
    """`size` widths. A pattern costs the roll that it needs, and each width is in one."""
    widths = rng.integers(10, 60, size)
    model = Builder()
    pieces: list[dict[int, float]] = [{} for _ in range(size)]
    for number in range(PATTERNS_PER_WIDTH * size):
        cut = [number % size, *rng.integers(size, size=WIDTHS_PER_PATTERN)]
        rolls = model.integer(f"rolls({number})", widths[cut].sum() + rng.integers(60))
        for width in cut:
            pieces[width][rolls] = pieces[width].get(rolls, 0) + 1
    for width, terms in enumerate(pieces):
        model.at_least(f"order({width})", terms, int(rng.integers(3, 20)))
    return model
