"""Fixed-charge network design: which lanes between depots to run, and how each shipment travels."""

import numpy as np

from learnopt.backends.linear import LinearProgram
from learnopt.problems.milp.families.builder import Builder

NEIGHBOURS = 4
SHIPMENTS_PER_DEPOT = 2
FIXED_COST = 40
"""Of a lane, as the tonnes that cost as much to carry along it."""
CAPACITY = (60, 140)
CARRIER_MARKUP = 8
"""An outside carrier takes any shipment directly, which keeps every day feasible."""


def generate(size: int, plant: np.random.Generator, day: np.random.Generator) -> LinearProgram:
    """`size` depots, or two if that is more. Each day has its own tonnages and price of fuel."""
    size = max(size, 2)
    places = plant.random((size, 2))
    distances = 5 + 100 * np.linalg.norm(places[:, None] - places, axis=2)
    near = np.argsort(distances, axis=1)[:, 1 : NEIGHBOURS + 1].tolist()
    lanes = sorted({lane for a in range(size) for b in near[a] for lane in ((a, b), (b, a))})
    fixed = [FIXED_COST * distances[lane] * plant.uniform(0.7, 1.3) for lane in lanes]
    capacities = plant.integers(*CAPACITY, len(lanes))
    ends = [plant.choice(size, 2, replace=False) for _ in range(SHIPMENTS_PER_DEPOT * size)]
    usual = plant.uniform(5, 25, len(ends))
    tonnes = (usual * day.uniform(0.95, 1.05) * day.uniform(0.85, 1.15, len(ends))).round(1)
    rates = (distances * day.uniform(0.95, 1.05)).round(2)

    model = Builder()
    labels = [f"d{a + 1},d{b + 1}" for a, b in lanes]
    runs = [model.binary(f"run({x})", round(cost)) for x, cost in zip(labels, fixed, strict=True)]
    loads = [{run: -float(capacity)} for run, capacity in zip(runs, capacities, strict=True)]
    for number, ((origin, destination), weight) in enumerate(zip(ends, tonnes, strict=True), 1):
        leaving: list[dict[int, float]] = [{} for _ in range(size)]
        price = CARRIER_MARKUP * rates[origin, destination]
        carrier = model.variable(f"carrier(s{number})", price)
        leaving[origin][carrier] = 1
        leaving[destination][carrier] = -1
        for (a, b), label, run, load in zip(lanes, labels, runs, loads, strict=True):
            flow = model.variable(f"flow(s{number},{label})", rates[a, b])
            leaving[a][flow] = 1
            leaving[b][flow] = -1
            load[flow] = 1
            model.at_most(f"only_if_run(s{number},{label})", {flow: 1, run: -weight}, 0)
        for depot, terms in enumerate(leaving):
            supply = weight if depot == origin else -weight if depot == destination else 0
            model.equal(f"balance(s{number},d{depot + 1})", terms, supply)
    for label, load in zip(labels, loads, strict=True):
        model.at_most(f"capacity({label})", load, 0)
    return model.program()
