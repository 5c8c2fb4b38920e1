"""Ranking each stop's neighbours by the guide's odds."""

from functools import partial

import numpy as np

from learnopt.core.budget import Budget
from learnopt.core.model import Model
from learnopt.problems.vrp.guide.features import Legs, legs_of
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.search.neighbours import Neighbours
from learnopt.routing.guide.network import network_logits

_FEWEST_LEGS, _MOST_LEGS = 0.02, 2.0
"""A plan has under one leg for each stop, and the chances should add up to about that."""


def scored_legs(instance: VRP, near: Neighbours) -> Legs:
    """Where direction does not matter, the best plan hardly uses any but the nearest."""
    return legs_of(instance, near, 20 if near.undirected else 32)


def guided(instance: VRP, near: Neighbours, guide: Model, budget: Budget) -> Neighbours:
    """The likeliest first; or as they were, if time runs out or the odds do not add up."""
    legs = scored_legs(instance, near)
    logits = network_logits(legs.graph, guide, budget)
    if logits is None:
        return near
    if not _FEWEST_LEGS < (1 + np.tanh(logits / 2)).sum() / 2 / len(near.lists) < _MOST_LEGS:
        return near
    odds = np.full(near.lists.shape, -np.inf, np.float32)
    odds[:, :, : legs.of_neighbours.shape[2]] = logits[legs.of_neighbours]
    order = np.argsort(-odds, axis=2, kind="stable")
    ranked = partial(np.take_along_axis, indices=order, axis=2)
    return near._replace(
        lists=ranked(near.lists),
        distances=ranked(near.distances),
        proximities=ranked(near.proximities),
        guided=True,
    )
