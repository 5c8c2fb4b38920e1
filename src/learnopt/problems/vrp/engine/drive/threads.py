"""Dividing a plan among threads: each gets routes that lie together, and works on them alone."""

from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.problems.vrp.engine.data import NOBODY
from learnopt.problems.vrp.engine.drive.prepare import Prepared
from learnopt.problems.vrp.engine.drive.solution import Fleet, Solution

FEWEST_ROUTES = 6
"""For each part. With fewer, too many good moves would cross from one part to another."""


class Part(NamedTuple):
    plan: Solution
    stops: Ints
    """Those of its routes, and some that are unserved."""
    fleet: Fleet


def partition(
    prepared: Prepared, plan: Solution, stops: Ints, count: int, rng: np.random.Generator
) -> list[Part]:
    """The cuts run a different way each time."""
    if count == 1:
        return [Part(plan, stops, prepared.fleet)]
    routes = len(plan.sizes)
    group = _groups(prepared, plan)
    owner = np.zeros(len(group) + routes, np.int64)
    _bisect(prepared, stops, group, owner, range(count), rng)
    counts, most_routes = prepared.fleet
    idle = counts - np.bincount(plan.types, minlength=len(counts))
    turns = rng.integers(count, size=len(idle))
    may_open = most_routes - routes
    parts = []
    for part in range(count):
        own = plan.only(np.flatnonzero(owner[:routes] == part))
        own_idle = (idle + (turns + part) % count) // count
        opened = min(may_open, int(own_idle.sum()))
        may_open -= opened
        own_counts = np.bincount(own.types, minlength=len(idle)) + own_idle
        fleet = Fleet(own_counts, len(own.sizes) + opened)
        parts.append(Part(own, stops[owner[group[stops]] == part], fleet))
    return parts


def _groups(prepared: Prepared, plan: Solution) -> Ints:
    """By stop: its route or, if it is unserved, a group of its own with what it needs."""
    stops, routes = prepared.data.stops, len(plan.sizes)
    group = np.arange(len(stops)) + routes
    group[plan.stops] = np.repeat(np.arange(routes), plan.sizes)
    needs = np.where(stops["is_attached"], stops["place"], stops["pickup"])
    needing = np.flatnonzero(needs != NOBODY)
    while (group[needing] != group[needs[needing]]).any():
        group[needing] = group[needs[needing]]
    return group


def _bisect(
    prepared: Prepared,
    stops: Ints,
    group: Ints,
    owner: Ints,
    parts: range,
    rng: np.random.Generator,
) -> None:
    """By which of two random stops a group is nearer to, which needs no coordinates."""
    owner[group[stops]] = parts[0]
    if len(parts) == 1 or not len(stops):
        return
    places = prepared.rows[stops]
    away: Floats = prepared.instance.locations.leg_costs(rng.choice(places, (2, 1)), places)
    nearer = np.subtract(*np.nan_to_num(away, posinf=0))
    sizes = np.bincount(group[stops])
    present = np.flatnonzero(sizes)
    order = present[np.argsort(np.bincount(group[stops], nearer)[present] / sizes[present])]
    half = len(parts) // 2
    is_first = np.zeros(len(sizes), bool)
    is_first[order] = np.cumsum(sizes[order]) - sizes[order] / 2 < len(stops) * half / len(parts)
    first = is_first[group[stops]]
    _bisect(prepared, stops[first], group, owner, parts[:half], rng)
    _bisect(prepared, stops[~first], group, owner, parts[half:], rng)
