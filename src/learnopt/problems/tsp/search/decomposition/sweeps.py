"""A large instance, searched one region at a time.

A sweep cuts the points into cells. Each cell is searched with a margin from the cells before it,
so that no seam is left. The first tour only has to pass through the cells in a sensible order.
"""

from collections.abc import Callable
from itertools import count
from random import Random
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.core.budget import Budget
from learnopt.problems.tsp.graph.costs import leg_costs
from learnopt.problems.tsp.graph.kdtree import Tree, build_tree
from learnopt.problems.tsp.search.construction.greedy import make_greedy_tour, new_fragments
from learnopt.problems.tsp.search.cycle import Cycle
from learnopt.problems.tsp.search.decomposition.regions import Region
from learnopt.problems.tsp.search.rounds import Context

MOST_CITIES = 20_000
"""More points than this are searched in regions."""
CELL = 10_000
"""The most cities in a cell."""
_MARGIN = 14
"""Times the square root of a cell's cities: about seven rows along two of its sides."""
_NEAR_CELLS = 8
_LONG_EDGES = 0.1
"""As a share of a cell."""
_MOST_ITERATIONS_A_CITY = 3
"""In one sweep. More would only repeat rounds, where new cells would do better."""
_LEAST_SECONDS = 8e-6
"""For each city. A region gains little in less, so it is better to leave the last ones out."""
_FIRST_SWEEP_SECONDS = 2e-4
"""For each city. With twice as much time, a first sweep is cut down to a sixth of it."""

Search = Callable[[Cycle, int, Budget, int | None], Ints]
"""Gives the best order of a region's cycle, given its cell's size, the time and the iterations."""


class Cell(NamedTuple):
    cities: Ints
    points: Floats
    box: Floats
    """Shape (2, 3): the lowest corner and the highest."""


def sweep_regions(
    cycle: Cycle,
    search: Search,
    context: Context,
    iterations: int | None,
    start: Ints | None = None,
) -> Ints:
    """The best order of the cycle's points that these iterations find, or else the time."""
    assert cycle.tree is not None
    # Turning the order into a checked answer takes about as long as making the cycle did.
    budget = context.budget.part(context.budget.remaining - context.budget.elapsed)
    cells = _in_touring_order(_cells(cycle.tree, np.arange(cycle.size)))
    order = _first_tour(cycle, cells)
    if start is not None:
        order = min(order, start.astype(np.uint32), key=lambda o: leg_costs(cycle.costs, o).sum())
    seconds = budget.remaining
    if iterations is None and seconds > 2 * _FIRST_SWEEP_SECONDS * cycle.size:
        seconds = min(seconds / 6, _FIRST_SWEEP_SECONDS * cycle.size)
    most = int(_MOST_ITERATIONS_A_CITY * cycle.size)
    for done in count(0, most):
        now = None if iterations is None else min(most, iterations - done)
        order = _sweep(
            cycle, order, cells, search, context._replace(budget=budget.part(seconds)), now
        )
        if (
            iterations is not None and iterations <= done + most
        ) or budget.remaining <= budget.elapsed / 20:
            break
        turned = build_tree(cycle.costs.points @ _rotation(cycle.costs.points, context.random))
        cells, seconds = _cells(turned, turned.source), min(budget.remaining, 6 * budget.elapsed)
    return order


def _sweep(
    cycle: Cycle,
    order: Ints,
    cells: list[Cell],
    search: Search,
    context: Context,
    iterations: int | None,
) -> Ints:
    """Search each cell's region, and last that of the longest edges, which may span many cells."""
    budget, place, steps = context.budget, np.empty_like(order), np.arange(len(order))
    sizes = [len(cell.cities) for cell in cells] + [1 + int(_LONG_EDGES * len(cells[0].cities))]
    done, total = 0, sum(sizes)
    for index, size in enumerate(sizes):
        if budget.exhausted:
            break
        seconds = max(budget.remaining * size / (total - done), _LEAST_SECONDS * size)
        own = budget.part(min(seconds, budget.remaining))
        share = (
            None
            if iterations is None
            else iterations * (done + size) // total - iterations * done // total
        )
        if index < len(cells):
            place[order] = steps
            places = place[np.concatenate([cells[index].cities, _margin(cells, index)])]
        else:
            places = np.argpartition(leg_costs(cycle.costs, order), -size)[-size:]
        region = Region.around(cycle, order, places)
        order, done = region.spliced(order, search(region.cycle, size, own, share)), done + size
        context.report(order, done / total)
    return order


def _cells(tree: Tree, cities: Ints) -> list[Cell]:
    """The nodes of the tree's first level whose runs are short enough."""
    first = 1 << ((len(tree.points) - 1) // CELL).bit_length()
    runs, boxes = tree.run[first : 2 * first].tolist(), tree.box[first : 2 * first]
    return [
        Cell(cities[start:stop], tree.points[start:stop], box)
        for (start, stop), box in zip(runs, boxes, strict=True)
    ]


def _margin(cells: list[Cell], index: int) -> Ints:
    """The cities of earlier cells that are nearest to this one."""
    cell = cells[index]

    def squares_to(low: Floats, high: Floats) -> Floats:
        apart = np.maximum(np.maximum(cell.box[0] - high, low - cell.box[1]), 0)
        return np.asarray(np.einsum("pa,pa->p", apart, apart))

    if index == 0:
        return cell.cities[:0]
    boxes = np.array([earlier.box for earlier in cells[:index]])
    nearest = squares_to(boxes[:, 0], boxes[:, 1]).argsort(kind="stable")[:_NEAR_CELLS]
    points = np.concatenate([cells[near].points for near in nearest])
    wanted = min(int(_MARGIN * len(cell.cities) ** 0.5), len(points) - 1)
    chosen = np.argpartition(squares_to(points, points), wanted)[:wanted]
    return np.concatenate([cells[near].cities for near in nearest])[chosen]


def _in_touring_order(cells: list[Cell]) -> list[Cell]:
    """By 2-opt among their centres. The tree's own order jumps across the map."""
    centres = np.array([cell.points[::64].mean(axis=0) for cell in cells])
    apart = np.linalg.norm(centres[:, None] - centres, axis=2)
    order, improved = np.arange(len(cells)), True
    while improved:
        improved = False
        for cut in range(len(cells) - 2):
            a, b, c, d = order[cut], order[cut + 1], order, np.roll(order, -1)
            gains = (apart[a, b] + apart[c, d] - apart[a, c] - apart[b, d])[cut + 2 :]
            if gains.max() > 1e-9 * apart[a, b]:
                last = cut + 3 + gains.argmax()
                order[cut + 1 : last], improved = order[cut + 1 : last][::-1].copy(), True
    return [cells[index] for index in order]


def _first_tour(cycle: Cycle, cells: list[Cell]) -> Ints:
    dummy = np.arange(len(cycle.costs.points), cycle.size)
    fragments = new_fragments(np.concatenate([dummy, *(cell.cities for cell in cells)]))
    make_greedy_tour(fragments, cycle.costs, cycle.fixed_edges, 0)
    return fragments.order


def _rotation(points: Floats, random: Random) -> Floats:
    """A random one, which keeps flat points in their plane."""
    axes, rotation = 3 if points[:, 2].any() else 2, np.eye(3)
    normal = [[random.gauss() for _ in range(axes)] for _ in range(axes)]
    rotation[:axes, :axes] = np.linalg.qr(normal)[0]
    return rotation
