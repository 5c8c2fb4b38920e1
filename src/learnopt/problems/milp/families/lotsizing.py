"""Capacitated lot sizing with set-up times (Trigeiro et al.): when to make each product."""

import numpy as np

from learnopt.backends.linear import LinearProgram
from learnopt.problems.milp.families.builder import Builder

WEEKS = 12
UTILISATION = 0.9
"""Of the line, if each product were made in its economic lots."""
OVERTIME_COST = 8
"""For each minute. Overtime keeps every plan of demand feasible."""


def generate(size: int, plant: np.random.Generator, day: np.random.Generator) -> LinearProgram:
    """`size` products on one line. Each day has its own orders and opening stocks."""
    usual = plant.uniform(40, 160, (size, 1)) * plant.uniform(0.4, 1.6, (size, WEEKS))
    holding = plant.uniform(1, 5, size).round(1)
    weeks_between = plant.uniform(1.5, 3.5, size)
    setup_costs = (holding * usual.mean(axis=1) * weeks_between**2 / 2).round()
    setup_minutes = plant.integers(10, 51, size)
    minutes = plant.uniform(0.7, 1.3, size).round(2)
    load = minutes @ usual.mean(axis=1) + (setup_minutes / weeks_between).sum()
    cover = plant.uniform(0, 1, size) * weeks_between * usual.mean(axis=1)
    demand = (usual * day.uniform(0.95, 1.05) * day.uniform(0.85, 1.15, usual.shape)).round()
    opening = (cover * day.uniform(0.85, 1.15, size)).round()

    model = Builder()
    line = [{model.variable(f"overtime({t})", OVERTIME_COST): -1.0} for t in range(WEEKS)]
    for item in range(size):
        carried: dict[int, float] = {}
        for t in range(WEEKS):
            key = f"p{item + 1},{t}"
            make = model.variable(f"make({key})")
            stock = model.variable(f"stock({key})", holding[item])
            setup = model.binary(f"setup({key})", setup_costs[item])
            needed = demand[item, t] - (0 if t else opening[item])
            model.equal(f"balance({key})", {**carried, make: 1, stock: -1}, needed)
            model.at_most(f"needs_setup({key})", {make: 1, setup: -demand[item, t:].sum()}, 0)
            line[t] |= {make: minutes[item], setup: setup_minutes[item]}
            carried = {stock: 1}
    for t, terms in enumerate(line):
        model.at_most(f"line({t})", terms, round(load / UTILISATION))
    return model.program()
