"""Vehicles that the search need not tell apart, and what each type pays to serve each stop."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import VRP


class VehicleTypes(NamedTuple):
    vehicles: list[Vehicle]
    members: list[list[int]]
    """The positions in the fleet of each type's vehicles."""
    rows: Ints
    """By stop: its row of the next two."""
    allowed: Floats
    """Shape (rows, types): 0 where the type may serve the stop, and inf where not."""
    moved: Floats
    """1 where the stop would have changed vehicle."""


def group_vehicles(instance: VRP, homes: Mapping[int, int]) -> VehicleTypes:
    """`homes` are the vehicles that stops are to stay with, if they can."""
    rows, examples = np.zeros(instance.size, np.int64), [-1]
    known: dict[object, int] = {}
    for stop in sorted({*instance.skills, *instance.only_vehicles, *homes}):
        needs = instance.skills.get(stop), instance.only_vehicles.get(stop), homes.get(stop)
        if needs not in known:
            known[needs] = len(examples)
            examples.append(stop)
        rows[stop] = known[needs]
    named = set(homes.values()).union(*instance.only_vehicles.values())
    groups: dict[tuple[Vehicle, tuple[bool, ...], tuple[bool, ...]], list[int]] = {}
    for row, first in zip(instance.fleet, instance.first_vehicles, strict=False):
        positions = range(first, first + row.count)
        alike = [position for position in positions if position not in named]
        for members in (*([each] for each in positions if each in named), alike):
            if members:
                allowed = tuple(instance.may_serve(members[0], stop) for stop in examples)
                moved = tuple(homes.get(stop, members[0]) != members[0] for stop in examples)
                key = replace(row, name="", count=1, skills=frozenset()), allowed, moved
                groups.setdefault(key, []).extend(members)
    return VehicleTypes(
        [vehicle for vehicle, _, _ in groups],
        [sorted(members) for members in groups.values()],
        rows,
        np.where([allowed for _, allowed, _ in groups], 0.0, math.inf).T,
        np.array([moved for _, _, moved in groups], float).T,
    )
