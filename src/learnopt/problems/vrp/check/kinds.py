"""A fleet as its kinds of vehicle, and which stops each kind may serve."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Bools, Ints
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import VRP


class Kind(NamedTuple):
    """Vehicles that differ only in their names, and in the stops that are kept for them."""

    vehicle: Vehicle
    positions: list[int]


def kinds_of(instance: VRP) -> list[Kind]:
    positions: dict[Vehicle, list[int]] = {}
    for row, first in zip(instance.fleet, instance.first_vehicles, strict=False):
        kind = replace(row, name="", count=1)
        positions.setdefault(kind, []).extend(range(first, first + row.count))
    return [Kind(vehicle, own) for vehicle, own in positions.items()]


class Access:
    """Stops that ask for the same skills and vehicles are a group, which is tested once."""

    def __init__(self, instance: VRP, stops: Ints) -> None:
        groups: dict[tuple[frozenset[str], frozenset[int] | None], int] = {}
        self.group_of = np.zeros(instance.size, int)
        self.group_of[stops] = [
            groups.setdefault(key, len(groups)) for key in _requirements(instance, stops)
        ]
        self.groups = list(groups)

    def may_serve(self, kind: Kind, stops: Ints) -> Bools:
        """Whether one of a kind's vehicles may serve each of the stops."""
        has, positions = kind.vehicle.skills, set(kind.positions)
        allowed = [
            skills <= has and (only is None or not only.isdisjoint(positions))
            for skills, only in self.groups
        ]
        return np.array(allowed, bool)[self.group_of[stops]]


def _requirements(
    instance: VRP, stops: Ints
) -> Iterator[tuple[frozenset[str], frozenset[int] | None]]:
    for stop in stops.tolist():
        only = instance.only_vehicles.get(stop)
        yield frozenset(instance.skills.get(stop, ())), None if only is None else frozenset(only)
