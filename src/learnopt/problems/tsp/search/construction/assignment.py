"""The cheapest way to give each stop one successor, by shortest augmenting paths.

It makes several loops, not a tour. But the less symmetric the costs, the fewer the loops, and
joining them is then a first tour that no local search would find.
"""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, kernel
from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.core.budget import Budget
from learnopt.problems.tsp.graph.costs import FORBIDDEN, NOBODY

_MOST_STOPS = 1000
"""The time grows as the cube, and here it matches that of a whole default search."""


class _Assignment(NamedTuple):
    origin: Ints
    """By column: the row that has it, or NOBODY."""
    destination: Ints
    potential: Floats
    """By column. Net of potentials, each row's own column is its cheapest."""
    distance: Floats
    reached_from: Ints
    settled: Bools


def cheapest_assignment(matrix: Ints, budget: Budget) -> Ints:
    """Its legs as (departure, arrival) cities, or none if that would take too long."""
    stops, deadline = len(matrix), budget.elapsed + budget.remaining / 4
    nothing = np.empty((0, 2), np.int64)
    if stops > _MOST_STOPS:
        return nothing
    origin, destination, reached_from = np.full((3, stops), NOBODY)
    potential, distance = np.zeros((2, stops))
    state = _Assignment(
        origin, destination, potential, distance, reached_from, np.zeros(stops, bool)
    )
    for first, last in budget.ranges(stops, first=32):
        _assign_rows(matrix, state, first, last)
        if budget.elapsed > deadline:
            return nothing
    rows = np.flatnonzero(destination != NOBODY)
    return np.column_stack([rows + stops, destination[rows]])


def patched(matrix: Ints, legs: Ints, budget: Budget) -> Ints:
    """An assignment as one loop, by Karp's rule: the smallest loop joins where it costs least."""
    stops, deadline = len(matrix), budget.elapsed + budget.remaining / 4
    if len(legs) < stops:
        return legs
    after, loop = legs[:, 1].copy(), np.arange(stops)
    # Each stop takes the lowest number on its loop, looking twice as far ahead each time.
    ahead = after
    for _ in range(stops.bit_length()):
        loop, ahead = np.minimum(loop, loop[ahead]), ahead[ahead]
    while loop.min() < loop.max() and budget.elapsed < deadline:
        inside = loop == loop[np.bincount(loop)[loop].argmin()]
        a, b = np.flatnonzero(inside)[:, None], np.flatnonzero(~inside)
        extra = (
            matrix[a, after[b]] + matrix[b, after[a]] - matrix[a, after[a]] - matrix[b, after[b]]
        )
        row, column = divmod(int(extra.argmin()), len(b))
        pair = np.array([a[row, 0], b[column]])
        after[pair], loop[inside] = after[pair[::-1]], loop[b[column]]
    return np.column_stack([legs[:, 0], after])


@kernel
def _assign_rows(matrix: Ints, state: _Assignment, first: int, last: int) -> None:
    for row in range(first, last):
        column = _nearest_free_column(matrix, state, row)
        if column == NOBODY:
            continue
        for other in range(len(matrix)):
            if state.settled[other]:
                state.potential[other] += state.distance[other] - state.distance[column]
        while column != NOBODY:
            state.origin[column] = mover = state.reached_from[column]
            column, state.destination[mover] = state.destination[mover], column


@inlined
def _nearest_free_column(matrix: Ints, state: _Assignment, row: int) -> int:
    """Dijkstra's search, in which a row that loses its column moves on to another."""
    for column in range(len(matrix)):
        state.distance[column], state.settled[column] = np.inf, False
    offset = 0.0
    while True:
        nearest, least = NOBODY, np.inf
        for column in range(len(matrix)):
            if state.settled[column]:
                continue
            distance = offset + matrix[row, column] - state.potential[column]
            usable = column != row and matrix[row, column] < FORBIDDEN
            if usable and distance < state.distance[column]:
                state.distance[column], state.reached_from[column] = distance, row
            distance = state.distance[column]
            if distance < least or (distance == least < np.inf and state.origin[column] == NOBODY):
                nearest, least = column, distance
        if nearest == NOBODY or state.origin[nearest] == NOBODY:
            return nearest
        state.settled[nearest], row = True, state.origin[nearest]
        offset = least - matrix[row, nearest] + state.potential[nearest]
