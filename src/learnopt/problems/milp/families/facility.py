"""Capacitated facility location (Cornuéjols et al.): open facilities, and share out the demand."""

import numpy as np
from scipy import sparse

from learnopt.problems.milp.formats.rows import Rows

MOST_FACILITIES = 100
CAPACITY_TO_DEMAND = 5


def generate(size: int, rng: np.random.Generator) -> Rows:
    """`size` customers. The variables are each customer's share at each facility, then openings."""
    count = min(size, MOST_FACILITIES)
    customers = rng.random((size, 1, 2))
    facilities = rng.random((1, count, 2))
    demands = rng.integers(5, 36, size)
    capacities = rng.integers(10, 161, count)
    fixed = np.floor(rng.integers(100, 111, count) * capacities**0.5 + rng.integers(0, 91, count))
    capacities = np.floor(capacities * CAPACITY_TO_DEMAND * demands.sum() / capacities.sum())
    transport = 10 * np.linalg.norm(customers - facilities, axis=2) * demands[:, None]

    each = sparse.eye_array(count)
    served = [sparse.kron(sparse.eye_array(size), np.ones((1, count)), "coo"), None]
    enough_in_all = [None, sparse.coo_array(capacities[None])]
    within_capacity = [sparse.kron(demands[None], each, "coo"), sparse.diags_array(-capacities)]
    only_if_open = [sparse.eye_array(size * count), -sparse.vstack([each] * size)]
    matrix = sparse.block_array([served, enough_in_all, within_capacity, only_if_open])
    limits = np.concatenate([np.ones(size), [demands.sum()], np.zeros(count + size * count)])
    costs = np.concatenate([transport.ravel(), fixed])
    return Rows(costs, matrix, limits, limits > 0, binary=np.arange(len(costs)) >= size * count)
