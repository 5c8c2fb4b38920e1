"""Each point's neighbours, from a k-d tree.

A city's neighbours are its nearest few, and then the nearest that are not hidden. A neighbour k is
in the way from i to j when the angle i-k-j is not acute, and two in the way hide j. The second kind
of neighbour joins clusters, and the rows of a grid.
"""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, kernel
from learnopt.core.arrays import Floats, Ints

_LEAF = 8
NEAREST = 8
MOST_NEIGHBOURS = 16
HIDERS = 2


class Tree(NamedTuple):
    """The root is node 1. Node i has the children 2i and 2i + 1, which share its run of points."""

    points: Floats
    """Shape (cities, 3), in the tree's order."""
    source: Ints
    """Where each point was before."""
    run: Ints
    """Shape (nodes, 2): the first point, and one past the last."""
    box: Floats
    """Shape (nodes, 2, 3): the lowest corner and the highest."""


def build_tree(points: Floats) -> Tree:
    """Points that are near in the plane end up near in memory, which the cache rewards."""
    nodes = 2 << ((len(points) - 1) // _LEAF).bit_length()
    tree = Tree(
        points.copy(),
        np.arange(len(points)),
        np.empty((nodes, 2), np.int64),
        np.empty((nodes, 2, 3)),
    )
    _split_all(tree)
    return tree


@kernel
def _split_all(tree: Tree) -> None:
    tree.run[1, 0], tree.run[1, 1] = 0, len(tree.points)
    for node in range(1, len(tree.run)):
        first, last = tree.run[node, 0], tree.run[node, 1]
        widest, width = 0, -1.0
        for axis in range(3):
            low = high = tree.points[first, axis]
            for point in range(first, last):
                low, high = min(low, tree.points[point, axis]), max(high, tree.points[point, axis])
            tree.box[node, 0, axis], tree.box[node, 1, axis] = low, high
            if high - low > width:
                widest, width = axis, high - low
        if 2 * node < len(tree.run):
            middle = (first + last) // 2
            _select(tree, widest, first, last - 1, middle)
            tree.run[2 * node, 0], tree.run[2 * node, 1] = first, middle
            tree.run[2 * node + 1, 0], tree.run[2 * node + 1, 1] = middle, last


@inlined
def _select(tree: Tree, axis: int, low: int, high: int, middle: int) -> None:
    """Quickselect: no point before `middle` is further along the axis than any after it."""
    points = tree.points
    while low < high:
        pivot = points[low + (low * 7919 + high * 104729) % (high - low + 1), axis]
        left, right = low, high
        while left <= right:
            while points[left, axis] < pivot:
                left += 1
            while points[right, axis] > pivot:
                right -= 1
            if left <= right:
                for each in range(3):
                    points[left, each], points[right, each] = (
                        points[right, each],
                        points[left, each],
                    )
                tree.source[left], tree.source[right] = tree.source[right], tree.source[left]
                left, right = left + 1, right - 1
        if right < middle:
            low = left
        if middle < left:
            high = right


class Query(NamedTuple):
    """Scratch space for one city's search."""

    cities: Ints
    """The nearest cities in sight, from the nearest."""
    squares: Floats
    """Their squared distances."""
    hiders: Floats
    """Shape (2, 3, MOST_NEIGHBOURS): each neighbour's point, and the vector from it to the city."""
    stack: Ints


def new_query() -> Query:
    hiders = np.zeros((2, 3, MOST_NEIGHBOURS))
    return Query(np.empty(NEAREST, np.int64), np.empty(NEAREST), hiders, np.empty(128, np.int64))


@kernel
def find_neighbours(
    tree: Tree, query: Query, found: Ints, most: int, first: int, last: int
) -> None:
    """Fill these cities' rows of `found`, so far NOBODY: the nearest cities, then unhidden ones."""
    for city in range(first, last):
        known, seen = 0, NEAREST
        while known < most and seen == NEAREST:
            seen, sure = _search(tree, query, city, known), 1 if known else NEAREST
            # Each new neighbour may hide those that follow, unless they are among the nearest.
            for slot in range(seen):
                other = query.cities[slot]
                if known < most and (slot < sure or not _hides_point(tree, query, known, other)):
                    found[city, known] = other
                    for axis in range(3):
                        query.hiders[0, axis, known] = corner = tree.points[other, axis]
                        query.hiders[1, axis, known] = tree.points[city, axis] - corner
                    known += 1


@inlined
def _search(tree: Tree, query: Query, city: int, known: int) -> int:
    """List the nearest cities that the `known` neighbours do not hide, and return how many."""
    points, squares, seen = tree.points, query.squares, 0
    for slot in range(NEAREST):
        squares[slot] = np.inf
    query.stack[0], height = 1, 1
    while height:
        height -= 1
        node = query.stack[height]
        # Cities are in the tree's order, so this goes down the city's own side first.
        while tree.run[node, 0] <= city < tree.run[node, 1] and 2 * node < len(tree.run):
            node = 2 * node + (city >= tree.run[2 * node, 1])
            query.stack[height], height = node ^ 1, height + 1
        if _square_to_box(tree, city, node) >= squares[NEAREST - 1]:
            continue
        if known and _hides_box(tree, query, known, node):
            continue
        if 2 * node < len(tree.run):
            near = 2 * node + (city >= tree.run[2 * node, 1])
            query.stack[height], query.stack[height + 1] = near ^ 1, near
            height += 2
            continue
        for other in range(tree.run[node, 0], tree.run[node, 1]):
            x, y = points[city, 0] - points[other, 0], points[city, 1] - points[other, 1]
            square = x**2 + y**2 + (points[city, 2] - points[other, 2]) ** 2
            if other == city or square >= squares[NEAREST - 1]:
                continue
            if known and _hides_point(tree, query, known, other):
                continue
            slot, seen = min(seen, NEAREST - 1), min(seen + 1, NEAREST)
            while slot and squares[slot - 1] > square:
                squares[slot], query.cities[slot] = squares[slot - 1], query.cities[slot - 1]
                slot -= 1
            squares[slot], query.cities[slot] = square, other
    return seen


@inlined
def _square_to_box(tree: Tree, city: int, node: int) -> float:
    x, y = _outside(tree, city, node, 0), _outside(tree, city, node, 1)
    return x**2 + y**2 + _outside(tree, city, node, 2) ** 2


@inlined
def _outside(tree: Tree, city: int, node: int, axis: int) -> float:
    place = tree.points[city, axis]
    return float(place - min(max(place, tree.box[node, 0, axis]), tree.box[node, 1, axis]))


# These two look at every slot and never leave early, so that they compile to vector instructions.


@inlined
def _hides_point(tree: Tree, query: Query, known: int, other: int) -> bool:
    """A known neighbour hides itself."""
    x, y, z = tree.points[other, 0], tree.points[other, 1], tree.points[other, 2]
    at, in_the_way = query.hiders, 0
    for slot in range(MOST_NEIGHBOURS):
        dx, dy, dz = x - at[0, 0, slot], y - at[0, 1, slot], z - at[0, 2, slot]
        dot = at[1, 0, slot] * dx + at[1, 1, slot] * dy + at[1, 2, slot] * dz
        itself = (dx == 0) & (dy == 0) & (dz == 0)
        in_the_way += (slot < known) * (int(dot <= 0) + int(itself))
    return in_the_way >= HIDERS


@inlined
def _hides_box(tree: Tree, query: Query, known: int, node: int) -> bool:
    in_the_way = 0
    for slot in range(MOST_NEIGHBOURS):
        most = _furthest_back(tree, query, slot, node, 0) + _furthest_back(
            tree, query, slot, node, 1
        )
        in_the_way += (slot < known) & (most + _furthest_back(tree, query, slot, node, 2) <= 0)
    return in_the_way >= HIDERS


@inlined
def _furthest_back(tree: Tree, query: Query, slot: int, node: int, axis: int) -> float:
    """One axis's share of how far the box reaches from a neighbour towards the city."""
    corner, back = query.hiders[0, axis, slot], query.hiders[1, axis, slot]
    low, high = tree.box[node, 0, axis], tree.box[node, 1, axis]
    return float(back * ((high if back > 0 else low) - corner))
