"""Each city's neighbours in a matrix, by the rule that `kdtree` uses for points."""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, kernel
from learnopt.core.arrays import Floats, Ints
from learnopt.problems.tsp.graph.costs import DIRECTED, FORBIDDEN, NOBODY, Costs, cost
from learnopt.problems.tsp.graph.kdtree import HIDERS


class Row(NamedTuple):
    """Scratch space: the cities that are still in sight, and what they cost."""

    cities: Ints
    costs: Ints
    in_the_way: Ints


def new_row(size: int) -> Row:
    return Row(*np.empty((3, size), np.int64))


def list_cheapest_legs(costs: Costs, found: Ints) -> None:
    """Fill `found`, so far NOBODY, from a sparse matrix. Its legs hide none of each other."""
    stops, (keys, values) = len(costs.matrix), costs.legs[costs.legs[:, 0] != NOBODY].T
    cities, others = np.divmod(keys, stops)
    cities, others, values = (each[cities != others] for each in (cities, others, values))
    if costs.rule == DIRECTED:
        cities, others = np.append(cities + stops, others), np.append(others, cities + stops)
        values = np.tile(values, 2)
    order = np.lexsort((values, cities))
    cities, others = cities[order], others[order]
    slots = np.arange(len(cities)) - np.searchsorted(cities, cities)
    kept = slots < found.shape[1]
    found[cities[kept], slots[kept]] = others[kept]


@inlined
def twin(costs: Costs, city: int) -> int:
    """Where a tour that enters `city` leaves it."""
    stops = len(costs.matrix)
    if costs.rule != DIRECTED:
        return city
    return city + stops if city < stops else city - stops


@kernel
def scan_neighbours(
    costs: Costs, row: Row, found: Ints, nearest: int, most: int, first: int, last: int
) -> None:
    """Fill these cities' rows of `found`, so far NOBODY: `nearest` cities, then unhidden ones."""
    stops = len(costs.matrix)
    for city in range(first, last):
        # Each city starts its scan after itself, so that ties do not all go to the same few.
        own = twin(costs, city)
        base = own - own % stops
        count = 0
        for step in range(1, stops):
            other = own + step if own + step < base + stops else own + step - stops
            row.cities[count], row.costs[count] = other, cost(costs, city, other)
            row.in_the_way[count] = 0
            count += row.costs[count] < FORBIDDEN
        hiding = 0
        for slot in range(most):
            if slot >= nearest:
                for hider in range(hiding, slot):
                    count = _drop_hidden(costs, row, count, city, found[city, hider])
                hiding = slot
            found[city, slot] = _take_nearest(row, count)
            if found[city, slot] == NOBODY:
                break


@inlined
def _take_nearest(row: Row, count: int) -> int:
    least = FORBIDDEN
    for index in range(count):
        least = min(least, row.costs[index])
    if least == FORBIDDEN:
        return NOBODY
    index = 0
    while row.costs[index] != least:
        index += 1
    row.costs[index] = FORBIDDEN
    return int(row.cities[index])


@inlined
def _drop_hidden(costs: Costs, row: Row, count: int, city: int, hider: int) -> int:
    """Pythagoras tells from three costs whether the angle at the hider is acute."""
    near = float(cost(costs, city, hider))
    kept = 0
    for index in range(count):
        other, direct = row.cities[index], row.costs[index]
        onward = float(cost(costs, twin(costs, hider), other))
        in_the_way = row.in_the_way[index] + (near**2 + onward**2 <= float(direct) ** 2)
        row.cities[kept], row.costs[kept], row.in_the_way[kept] = other, direct, in_the_way
        kept += (direct < FORBIDDEN) & (in_the_way < HIDERS)
    return kept


@kernel
def balance_rows(matrix: Ints, rows: Floats, columns: Floats) -> None:
    """Set each row's potential between its two cheapest usable legs, net of the columns'.

    Alternating this on a matrix and its transpose climbs the dual of the assignment problem.
    """
    for row in range(len(matrix)):
        least = second = np.inf
        for column in range(len(matrix)):
            net = matrix[row, column] - columns[column]
            if net < second and column != row and matrix[row, column] < FORBIDDEN:
                least, second = min(least, net), max(least, net)
        if least < np.inf:
            rows[row] = (least + second) / 2 if second < np.inf else least
