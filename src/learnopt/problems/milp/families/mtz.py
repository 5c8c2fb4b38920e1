"""A shortest tour, with the ordering rows of Miller, Tucker and Zemlin against subtours."""

from itertools import permutations

import numpy as np

from learnopt.problems.milp.families.builder import Builder


def generate(size: int, rng: np.random.Generator) -> Builder:
    """`size` cities besides the first. The two ways between a pair differ a little in length."""
    cities = range(size + 1)
    places = rng.random((size + 1, 2))
    lengths = 1000 * np.linalg.norm(places[:, None] - places, axis=2)
    lengths = (lengths * rng.uniform(1, 1.3, lengths.shape)).round()
    model = Builder()
    legs = {
        leg: model.binary(f"leg({leg[0]},{leg[1]})", lengths[leg])
        for leg in permutations(cities, 2)
    }
    turns = {city: model.variable(f"turn({city})", lower=1, upper=size) for city in cities[1:]}
    for a in cities:
        model.equal(f"leave({a})", {legs[a, b]: 1 for b in cities if b != a}, 1)
        model.equal(f"enter({a})", {legs[b, a]: 1 for b in cities if b != a}, 1)
    for a, b in permutations(turns, 2):
        model.at_most(f"order({a},{b})", {turns[a]: 1, turns[b]: -1, legs[a, b]: size}, size - 1)
    return model
