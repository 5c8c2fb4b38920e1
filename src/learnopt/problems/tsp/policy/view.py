"""What the local policy sees of a tour: distances, and the guide's probabilities for edges."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import count
from math import gcd
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.core.budget import Budget
from learnopt.core.errors import InputError
from learnopt.core.model import Model
from learnopt.decode.local import LocalDecoder, trace_of
from learnopt.decode.problem import NO_CHOICE
from learnopt.decode.rollout import Plan, Rollouts
from learnopt.problems.tsp.guide.scores import edge_logits
from learnopt.problems.tsp.instance import TSP
from learnopt.problems.tsp.policy.forest import new_forest
from learnopt.problems.tsp.policy.kernel import (
    FEATURES,
    VIEW,
    RolloutState,
    ScoredGraph,
    build_tours,
    measure_crowding,
)
from learnopt.problems.tsp.search.cycle import as_cycle

_PREFIX = "guide."
_WORK_AT_ONCE = 1_000_000
"""A choice counts as a look at every city, and as 500 more for the network."""


class Prepared(NamedTuple):
    scored: ScoredGraph
    rankings: tuple[tuple[Ints, Floats], ...]
    """The edges' ends and weights, from the likeliest and from the shortest."""
    city_of: Ints
    """Each stop's city. Stops at one place are one city."""


class GuidedView:
    """Starts differ in the first city. With no guide, probabilities come from geometry alone."""

    features = FEATURES

    def __init__(self, guide: Model | None) -> None:
        self.guide = guide
        self.prepared: WeakKeyDictionary[TSP, Prepared] = WeakKeyDictionary()

    def roll_out(self, policy: LocalDecoder, instances: Sequence[TSP], plan: Plan) -> Rollouts:
        rows, stops = len(instances) * plan.count, instances[0].size
        network, log = policy.network(VIEW), policy.new_log(plan, rows, rows * stops, VIEW)
        solutions, costs = np.empty((rows, stops), np.int64), np.empty(rows)
        for group, instance in enumerate(instances):
            own = slice(group * plan.count, (group + 1) * plan.count)
            if instance not in self.prepared:
                self.prepared[instance] = _prepare(instance, self.guide, plan)
            scored, rankings, city_of = self.prepared[instance]
            state = _new_state(_beginnings(plan, group, city_of), rankings)
            choices, at_once = state.tours.size, 1 + _WORK_AT_ONCE // (stops + 500)
            for done in range(0, choices, at_once):
                plan.check_time()
                chances = plan.rng.random((min(at_once, choices - done), 2))
                build_tours(scored, state, network, log, own.start, done, chances)
            solutions[own] = state.tours.argsort()[:, city_of].argsort(kind="stable")
            costs[own] = tour_lengths(instance, solutions[own])
        return Rollouts(solutions, costs, trace_of([log], plan))

    def complete(self, model: Model) -> Model:
        if self.guide is None:
            return model
        weights = {_PREFIX + name: array for name, array in self.guide.weights.items()}
        architecture = {**model.architecture, "guide": self.guide.architecture}
        return replace(model, architecture=architecture, weights=model.weights | weights)


@lru_cache(maxsize=8)
def guide_in(model: Model) -> Model | None:
    """The guide that a local policy was trained to read, from the policy's own file."""
    architecture = model.architecture.get("guide")
    if architecture is None:
        return None
    if not isinstance(architecture, dict):
        raise InputError(f"The model {model.name} is damaged: its guide is not described.")
    weights = {
        name.removeprefix(_PREFIX): array
        for name, array in model.weights.items()
        if name.startswith(_PREFIX)
    }
    return Model(model.name, model.problem, architecture, weights)


def tour_lengths(instance: TSP, tours: Ints) -> Floats:
    """Of round trips of shape (rows, stops)."""
    lengths: Floats = instance.leg_costs(tours, np.roll(tours, -1, axis=1)).sum(axis=1)
    return lengths


def _prepare(instance: TSP, guide: Model | None, plan: Plan) -> Prepared:
    cycle, budget = as_cycle(instance), plan.budget or Budget()
    graph = cycle.graph(budget)
    logits = edge_logits(graph, guide, budget)
    plan.check_time()
    odds = np.repeat(0.5 + 0.5 * np.tanh(logits / 2, dtype=float), 2)
    cities, neighbours = graph.ends.ravel(), graph.ends[:, ::-1].ravel()
    sides = np.argsort(2 * cities - odds)
    points, matrix = cycle.costs.points, cycle.costs.matrix.astype(float)
    if len(matrix):
        lengths = matrix[cities, neighbours]
    else:
        lengths = np.linalg.norm(points[cities] - points[neighbours], axis=1)
    expected, mass = (np.bincount(cities, w, cycle.size) for w in (odds * lengths, odds))
    scale = expected / (mass + 1e-300) + 1e-12 * lengths.max(initial=0) + 1e-300
    by_side = neighbours[sides], odds[sides], lengths[sides]
    scored = ScoredGraph(points, matrix, graph.first, *by_side, scale, np.zeros((cycle.size, 3)))
    for first, last in budget.ranges(cycle.size, first=128):
        measure_crowding(scored, first, last)
    plan.check_time()
    rankings = tuple(_ranked(graph.ends, weights[::2]) for weights in (1 - odds, lengths))
    return Prepared(scored, rankings, cycle.city_of)


def _ranked(ends: Ints, weights: Floats) -> tuple[Ints, Floats]:
    order = np.argsort(weights)
    return ends[order], weights[order]


def _beginnings(plan: Plan, group: int, city_of: Ints) -> Ints:
    """Shape (rows, cities): each row's first city and any forced ones, and -1 elsewhere."""
    cities = int(city_of.max()) + 1
    tours = np.full((plan.count, cities), NO_CHOICE)
    if plan.forced is not None:
        forced = plan.forced[group * plan.count : (group + 1) * plan.count]
        tours[:, : forced.shape[1]] = np.append(city_of, NO_CHOICE)[forced]
    else:
        # Cities are numbered by place, so a stride near the golden section spreads the starts.
        stride = next(step for step in count(int(0.618 * cities)) if gcd(step, cities) == 1)
        start = 0 if plan.starts is None else plan.starts[group]
        tours[:, 0] = (city_of[0] + start * stride) % cities
    return tours


def _new_state(tours: Ints, rankings: Sequence[tuple[Ints, Floats]]) -> RolloutState:
    cities = tours.shape[1]
    unvisited, slot, lookahead = np.full((3, cities), NO_CHOICE)
    view, distances = np.zeros(VIEW, np.int64), np.zeros(VIEW)
    live, crowding = np.ones(cities, bool), np.zeros((cities, 3))
    forests = (new_forest(*ranking, cities) for ranking in rankings)
    return RolloutState(
        tours, live, unvisited, view, distances, slot, lookahead, crowding, *forests
    )
