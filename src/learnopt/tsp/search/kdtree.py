"""Each point's neighbours, from a k-d tree.

A city's neighbours are its nearest few, and then the nearest that are not hidden. A neighbour k is
in the way from i to j when the angle i-k-j is not acute, and two in the way hide j. The second kind
of neighbour joins clusters, and the rows of a grid.
"""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, kernel
from learnopt.core.arrays import Floats, Ints
from learnopt.tsp.search.costs import NOBODY

_LEAF = 8
HIDERS = 2


class Tree(NamedTuple):
    """Node i has the children 2i and 2i + 1, which share its run of points."""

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
        np.zeros((nodes, 2), np.int64),
        np.zeros((nodes, 2, 3)),
    )
    _split_all(tree)
    return tree


@kernel
def _split_all(tree: Tree) -> None:
    tree.run[1, 1] = len(tree.points)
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

    squares: Floats
    """The squared distance of each neighbour found."""
    stack: Ints


def new_query(width: int) -> Query:
    return Query(np.empty(width), np.empty(128, np.int64))


@kernel
def find_neighbours(
    tree: Tree, query: Query, found: Ints, nearest: int, most: int, first: int, last: int
) -> None:
    """Fill these cities' rows of `found`, so far NOBODY: `nearest` cities, then unhidden ones."""
    for city in range(first, last):
        known, wanted = 0, nearest
        while wanted <= most:
            _search(tree, query, found, city, known, wanted)
            if found[city, wanted - 1] == NOBODY:
                break
            known, wanted = wanted, wanted + 1


@inlined
def _search(tree: Tree, query: Query, found: Ints, city: int, known: int, wanted: int) -> None:
    """Fill the slots from `known` to `wanted` with the nearest cities that are not hidden."""
    for slot in range(known, wanted):
        query.squares[slot] = np.inf
    query.stack[0], height = 1, 1
    while height:
        height -= 1
        node = query.stack[height]
        reach = query.squares[wanted - 1]
        if _square_to_box(tree, city, node) >= reach or _hides_box(tree, found, city, known, node):
            continue
        if 2 * node < len(tree.run):
            # Cities are in the tree's order, so this opens the city's own side first.
            near = 2 * node + (city >= tree.run[2 * node, 1])
            query.stack[height], query.stack[height + 1] = near ^ 1, near
            height += 2
            continue
        for other in range(tree.run[node, 0], tree.run[node, 1]):
            square = _dot(tree.points, other, city, city)
            if other == city or square >= query.squares[wanted - 1]:
                continue
            if _hides_point(tree, found, city, known, other):
                continue
            slot = wanted - 1
            while slot > known and query.squares[slot - 1] > square:
                query.squares[slot], found[city, slot] = (
                    query.squares[slot - 1],
                    found[city, slot - 1],
                )
                slot -= 1
            query.squares[slot], found[city, slot] = square, other


@inlined
def _dot(points: Floats, corner: int, a: int, b: int) -> float:
    """The dot product of the vectors from `corner` to a and to b."""
    total = 0.0
    for axis in range(3):
        total += (points[a, axis] - points[corner, axis]) * (points[b, axis] - points[corner, axis])
    return total


@inlined
def _square_to_box(tree: Tree, city: int, node: int) -> float:
    total = 0.0
    for axis in range(3):
        place = tree.points[city, axis]
        outside = place - min(max(place, tree.box[node, 0, axis]), tree.box[node, 1, axis])
        total += outside * outside
    return total


@inlined
def _hides_point(tree: Tree, found: Ints, city: int, known: int, other: int) -> bool:
    in_the_way = 0
    for slot in range(known):
        neighbour = found[city, slot]
        in_the_way += (_dot(tree.points, neighbour, city, other) <= 0) + (neighbour == other)
        if in_the_way >= HIDERS:
            return True
    return False


@inlined
def _hides_box(tree: Tree, found: Ints, city: int, known: int, node: int) -> bool:
    in_the_way = 0
    for slot in range(known):
        most = 0.0
        for axis in range(3):
            corner = tree.points[found[city, slot], axis]
            back = tree.points[city, axis] - corner
            most += max(
                back * (tree.box[node, 0, axis] - corner), back * (tree.box[node, 1, axis] - corner)
            )
        in_the_way += most <= 0
        if in_the_way >= HIDERS:
            return True
    return False
