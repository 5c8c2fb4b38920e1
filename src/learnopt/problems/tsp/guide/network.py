"""The guide's forward pass, compiled. `training/guide_network.py` is its twin in torch.

Edges and cities each hold a vector. In a round, every city sums its edges and updates itself; then
every edge is updated from itself and its two cities.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, kernel
from learnopt.core.arrays import Floats, Ints
from learnopt.core.budget import Budget
from learnopt.core.errors import InputError
from learnopt.core.model import Model
from learnopt.nn.dense import dense
from learnopt.nn.lanes import LANES, load, maximum, splat, store, total
from learnopt.problems.tsp.graph.edges import Graph
from learnopt.problems.tsp.guide.features import FEATURES, measure_graph, side_features

EDGE_SUM_SCALE = 0.25
_TILE = 64
_EDGES_AT_ONCE = 2**14


class Weights(NamedTuple):
    """Dense layers, each with its bias as its last row. The rounds' are stacked on a first axis."""

    embed: Floats
    city: Floats
    send: Floats
    edge: Floats
    score: Floats
    """Shape (1, width + 1)."""


class State(NamedTuple):
    edges: Floats
    """Shape (edges, width)."""
    cities: Floats
    """Shape (cities, 2 * width): the city's own vector, then the sum of its edges."""
    sent: Floats
    """Shape (cities, width)."""
    tile: Floats
    product: Floats


def guide_logits(graph: Graph, model: Model, budget: Budget) -> Floats | None:
    """Each edge's log-odds of being in the best tour, or None if the budget ends first."""
    measured = measure_graph(graph)
    weights = _weights(model)
    edges = len(graph.ends)
    state = _new_state(edges, len(graph.first) - 1, weights.embed.shape[1])
    for first in range(0, edges, _EDGES_AT_ONCE):
        if budget.exhausted:
            return None
        features = side_features(graph, measured, first, min(edges, first + _EDGES_AT_ONCE))
        _embed(state, weights.embed, features, first)
    logits = np.empty(edges, np.float32)
    rounds = len(weights.edge)
    done = 0
    finite = True
    for first, done in budget.ranges(rounds, first=1 + _EDGES_AT_ONCE // (edges + 1)):
        finite = _pass_messages(state, weights, graph.ends, first, done, logits)
    if done < rounds:
        return None
    if not finite:
        raise InputError(f"The model {model.name} is damaged: its scores are not finite.")
    return logits


def _new_state(edges: int, cities: int, width: int) -> State:
    rows = _aligned_empty(edges + 3 * cities + 2 * _TILE, width)
    of_cities, rest = rows[edges : edges + 2 * cities], rows[edges + 2 * cities :]
    tiles = rest[cities:-_TILE], rest[-_TILE:]
    return State(rows[:edges], of_cities.reshape(cities, 2 * width), rest[:cities], *tiles)


@lru_cache(maxsize=8)
def _weights(model: Model) -> Weights:
    width, rounds = model.architecture.get("width"), model.architecture.get("rounds")
    if (
        not (isinstance(width, int) and isinstance(rounds, int))
        or width % LANES
        or not 0 < rounds <= len(model.weights)
    ):
        raise InputError(f"The model {model.name} is damaged: its width or its rounds are wrong.")

    def layer(name: str, inputs: int, outputs: int) -> Floats:
        model.check_shapes({f"{name}.weight": (outputs, inputs), f"{name}.bias": (outputs,)})
        return np.vstack([model.weights[f"{name}.weight"].T, model.weights[f"{name}.bias"]])

    def of_rounds(name: str, inputs: int) -> Floats:
        return np.stack([layer(f"rounds.{index}.{name}", inputs, width) for index in range(rounds)])

    return Weights(
        embed=_aligned(layer("embed", FEATURES, width)),
        city=_aligned(of_rounds("city", 2 * width)),
        send=_aligned(of_rounds("send", width)),
        edge=_aligned(of_rounds("edge", width)),
        score=_aligned(layer("score", width, 1).T),
    )


def _aligned_empty(*shape: int) -> Floats:
    """Starts at a cache line, so that no vector straddles two."""
    size = math.prod(shape)
    room = np.empty(size + LANES, np.float32)
    first = -room.__array_interface__["data"][0] // room.itemsize % LANES
    return room[first : first + size].reshape(shape)


def _aligned(values: Floats) -> Floats:
    copy = _aligned_empty(*values.shape)
    copy[...] = values
    return copy


@inlined
def _relu(matrix: Floats, row: int, column: int) -> Floats:
    """In this order it passes on a NaN, which tells of a damaged model."""
    return maximum(splat(0.0), load(matrix, row, column))  # type: ignore[no-any-return]


@kernel
def _embed(state: State, layer: Floats, features: Floats, first_edge: int) -> None:
    """An edge starts as the sum of what its two ends see."""
    for first in range(0, len(features), _TILE):
        rows = min(_TILE, len(features) - first)
        dense(features[first:], layer, state.product, rows)
        for row in range(0, rows, 2):
            for column in range(0, layer.shape[1], LANES):
                both = _relu(state.product, row, column) + _relu(state.product, row + 1, column)
                store(state.edges, first_edge + (first + row) // 2, column, both)


@kernel
def _pass_messages(
    state: State, weights: Weights, ends: Ints, first: int, last: int, logits: Floats
) -> bool:
    """Run these rounds. After the network's last, fill in `logits`, and say if all are finite."""
    finite = True
    if first == 0:
        for city in range(len(state.cities)):
            for column in range(0, state.cities.shape[1], LANES):
                store(state.cities, city, column, splat(0.0))
    for index in range(first, last):
        _sum_edges(state, ends)
        _update_cities(state, weights.city[index], weights.send[index])
        _update_edges(state, weights.edge[index], ends)
    if last == len(weights.edge):
        width = state.edges.shape[1]
        for edge in range(len(ends)):
            sums = splat(0.0)
            for column in range(0, width, LANES):
                sums = sums + _relu(state.edges, edge, column) * load(weights.score, 0, column)
            logits[edge] = total(sums) + weights.score[0, width]
            # `math.isfinite` tests x - x, which reordered sums turn into 0.
            finite &= abs(logits[edge]) < math.inf
    return finite


@inlined
def _sum_edges(state: State, ends: Ints) -> None:
    width = state.edges.shape[1]
    for edge in range(len(ends)):
        for column in range(0, width, LANES):
            message = _relu(state.edges, edge, column) * splat(EDGE_SUM_SCALE)
            for end in range(2):
                city = ends[edge, end]
                store(
                    state.cities,
                    city,
                    width + column,
                    load(state.cities, city, width + column) + message,
                )


@inlined
def _update_cities(state: State, update: Floats, send: Floats) -> None:
    width = state.edges.shape[1]
    for first in range(0, len(state.cities), _TILE):
        rows = min(_TILE, len(state.cities) - first)
        dense(state.cities[first:], update, state.product, rows)
        for row in range(rows):
            for column in range(0, width, LANES):
                store(state.cities, first + row, column, _relu(state.product, row, column))
                store(state.cities, first + row, width + column, splat(0.0))
        dense(state.cities[first:], send, state.sent[first:], rows)


@inlined
def _update_edges(state: State, update: Floats, ends: Ints) -> None:
    width = state.edges.shape[1]
    for first in range(0, len(ends), _TILE):
        rows = min(_TILE, len(ends) - first)
        for row in range(rows):
            for column in range(0, width, LANES):
                store(state.tile, row, column, _relu(state.edges, first + row, column))
        dense(state.tile, update, state.product, rows)
        for row in range(rows):
            edge = first + row
            for column in range(0, width, LANES):
                heard = load(state.sent, ends[edge, 0], column) + load(
                    state.sent, ends[edge, 1], column
                )
                change = load(state.product, row, column) + heard
                store(state.edges, edge, column, load(state.edges, edge, column) + change)
