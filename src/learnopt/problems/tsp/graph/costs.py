"""The cost of an edge as the kernels see it: a symmetric whole number, so that gains are exact."""

import math
from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, kernel
from learnopt.core.arrays import Floats, Ints

EUCLIDEAN, MATRIX, DIRECTED, SPHERE, MANHATTAN, MAXIMUM = range(6)

FORBIDDEN = 2**54
"""A leg that cannot be used: dearer than any whole tour without one."""
WRONG_WAY = 2**56
"""Joins two arrivals or two departures."""
NOBODY = -1
_NO_LEGS = np.zeros((0, 2), np.int64)


class Costs(NamedTuple):
    """With the rule DIRECTED, stop i is two cities: its arrival i and its departure i + stops."""

    rule: int
    points: Floats
    """Shape (cities, 3), or (0, 3) with a matrix."""
    matrix: Ints
    """Shape (stops, stops), or (0, 0) with points, or (stops, 0) with `legs`."""
    legs: Ints
    """The usable entries of a sparse matrix, as a hash table. A row is a key and a cost."""
    rounding: float
    """Added to a distance before its fraction is dropped."""
    radius: float
    dummy: int
    """A city that costs nothing to reach, which closes a path into a cycle; or NOBODY."""


def point_costs(rule: int, points: Floats, rounding: float = 0.5, radius: float = 0.0) -> Costs:
    padded = np.zeros((len(points), 3))
    padded[:, : points.shape[1]] = points
    return Costs(rule, padded, np.zeros((0, 0), np.int64), _NO_LEGS, rounding, radius, NOBODY)


def matrix_costs(rule: int, matrix: Ints) -> Costs:
    return Costs(rule, np.zeros((0, 3)), np.ascontiguousarray(matrix), _NO_LEGS, 0.0, 0.0, NOBODY)


def sparse_costs(rule: int, stops: int, origins: Ints, destinations: Ints, values: Ints) -> Costs:
    """Legs between different stops, each given once. All others are FORBIDDEN."""
    keys = np.concatenate([np.arange(stops) * (stops + 1), origins * stops + destinations])
    table = np.full((4 << len(keys).bit_length(), 2), [NOBODY, FORBIDDEN])
    _insert(table, keys, np.pad(values, (stops, 0)))
    return matrix_costs(rule, np.zeros((stops, 0), np.int64))._replace(legs=table)


@kernel
def _insert(table: Ints, keys: Ints, values: Ints) -> None:
    for leg in range(len(keys)):
        row = _row_of(table, keys[leg])
        table[row, 0], table[row, 1] = keys[leg], values[leg]


@inlined
def _row_of(table: Ints, key: int) -> int:
    """The row with this key, or the empty one where it would go."""
    row = (key * 0x1E3779B97F4A7C15 >> 32) & (len(table) - 1)
    while table[row, 0] != key and table[row, 0] != NOBODY:
        row = (row + 1) & (len(table) - 1)
    return row


@inlined
def _entry(costs: Costs, origin: int, destination: int) -> int:
    if len(costs.legs):
        return int(costs.legs[_row_of(costs.legs, origin * len(costs.matrix) + destination), 1])
    return int(costs.matrix[origin, destination])


@inlined
def cost(costs: Costs, a: int, b: int) -> int:
    if a == costs.dummy or b == costs.dummy:
        return 0
    if costs.rule == MATRIX or costs.rule == DIRECTED:
        if costs.rule == DIRECTED:
            a, b = max(a, b) - len(costs.matrix), min(a, b)
            if a < 0 or b >= len(costs.matrix):
                return WRONG_WAY
        return _entry(costs, a, b)
    x = abs(costs.points[a, 0] - costs.points[b, 0])
    y = abs(costs.points[a, 1] - costs.points[b, 1])
    z = abs(costs.points[a, 2] - costs.points[b, 2])
    distance = math.sqrt(x * x + y * y + z * z)
    if costs.rule != EUCLIDEAN:
        if costs.rule == SPHERE:
            distance = 2 * costs.radius * math.asin(min(1.0, distance / 2))
        else:
            distance = x + y + z if costs.rule == MANHATTAN else max(x, max(y, z))
    return int(distance + costs.rounding)


@inlined
def holds(pairs: Ints, city: int, other: int) -> bool:
    return bool((pairs[city, 0] == other) | (pairs[city, 1] == other))


def edge_costs(costs: Costs, ends: Ints) -> Ints:
    """The cost of each row of `ends`, of shape (edges, 2)."""
    result = np.empty(len(ends), np.int64)
    _fill_costs(costs, ends.astype(np.int64, copy=False), result)
    return result


def leg_costs(costs: Costs, order: Ints) -> Ints:
    """The cost of the edge after each place of a tour."""
    return edge_costs(costs, np.column_stack([order, np.roll(order, -1)]))


@kernel
def _fill_costs(costs: Costs, ends: Ints, result: Ints) -> None:
    for edge in range(len(ends)):
        result[edge] = cost(costs, ends[edge, 0], ends[edge, 1])
