"""An order that is too large for every vehicle, as several stops at one place."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, repeat
from typing import TypeVar

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.stops import Stops
from learnopt.problems.vrp.model.travel import Profile
from learnopt.problems.vrp.model.validity import MAX_STOPS
from learnopt.problems.vrp.read.sheets.amounts import Load
from learnopt.problems.vrp.read.sheets.rows.visits import amount_cell
from learnopt.problems.vrp.read.sheets.sheet import Sheet

MAX_PARTS = 100
_Rule = TypeVar("_Rule")


def with_orders_split(instance: VRP, sheet: Sheet, loads: Sequence[Load], usual: bool) -> VRP:
    """An order's first part keeps its position, and the others come after the last stop.

    `usual` is --split, which is for the empty cells.
    """
    cells = sheet.cells("split")
    may_split = np.where(np.array(cells) == "", usual, sheet.answers("split"))
    if not (loads and may_split.any()):
        return instance
    amounts = np.hstack([instance.stops.deliveries, instance.stops.pickups])
    smallest = np.tile(np.min([vehicle.capacity for vehicle in instance.fleet], axis=0), 2)
    parts, size = dict[int, list[Floats]](), instance.size
    for stop in np.flatnonzero(may_split & (amounts > smallest).any(axis=1)).tolist():
        found = _parts(amounts[stop], _rooms(instance, stop))
        if len(found) > MAX_PARTS:
            sheet.fault(stop, f"this order would go in more than the limit of {MAX_PARTS} parts.")
        elif len(found) > 1:
            parts[stop], size = found, size + len(found) - 1
        if size > MAX_STOPS:
            raise sheet.table.error(None, f"in parts, it has over {MAX_STOPS:,} stops.")
    return _in_parts(instance, sheet, loads, parts) if parts else instance


def _in_parts(
    instance: VRP, sheet: Sheet, loads: Sequence[Load], parts: Mapping[int, list[Floats]]
) -> VRP:
    order = [*range(instance.size), *(stop for stop, own in parts.items() for _ in own[1:])]
    split, added = _among(instance, order), iter(range(instance.size, len(order)))
    rows, labels = list(map(sheet.table.row, order)), instance.labels_of(order)
    for stop, own in parts.items():
        whole = sum(part.sum() for part in own)
        for number, part in enumerate(own, 1):
            at = stop if number == 1 else next(added)
            split.stops.deliveries[at], split.stops.pickups[at] = np.split(part, 2)
            split.stops.prizes[at] *= part.sum() / whole
            labels[at] += f" (part {number} of {len(own)})"
            _write_part(rows[at], sheet, labels[at], loads, part)
    source = sheet.table.with_rows(rows, [sheet.table.lines[stop] for stop in order])
    return replace(
        split,
        locations=replace(split.locations, labels=labels, source=source),
        notes=(*split.notes, f"orders that go in parts: {len(parts):,}"),
    )


def _write_part(
    row: list[str], sheet: Sheet, label: str, loads: Sequence[Load], part: Floats
) -> None:
    """Into the user's own columns, where one column holds the whole of an amount."""
    if "label" in sheet.roles:
        row[sheet.roles["label"]] = label
    for load, amount in zip(loads, np.add(*np.split(part, 2)).tolist(), strict=True):
        filled = [role for role in (*load.deliveries, *load.pickups) if row[sheet.roles[role]]]
        if len(filled) == 1 and not load.times:
            row[sheet.roles[filled[0]]] = amount_cell(sheet, amount)


def _rooms(instance: VRP, stop: int) -> list[Floats]:
    """The capacity of each trip that could serve a stop, for its deliveries and its pickups."""
    rooms: list[Floats] = []
    for first, vehicle in zip(instance.first_vehicles, instance.fleet, strict=False):
        count = sum(
            instance.may_serve(first + each, stop) for each in range(min(vehicle.count, MAX_PARTS))
        )
        rooms += [np.tile(vehicle.capacity, 2)] * min(count * int(vehicle.trips), MAX_PARTS)
    return rooms


def _parts(amounts: Floats, rooms: list[Floats]) -> list[Floats]:
    """Each trip, from the largest, takes all that it can. Whole amounts stay whole."""

    def share(room: Floats, left: Floats) -> float:
        return float(min(1.0, (room[left > 0] / left[left > 0]).min()))

    rooms = sorted(
        (room for room in rooms if share(room, amounts)), key=lambda room: -share(room, amounts)
    )
    parts, left = list[Floats](), amounts
    for room in chain(rooms, repeat(rooms[0], MAX_PARTS + 1)) if rooms else ():
        part = np.round(left * share(room, left), 9)
        part = np.minimum(np.where(amounts % 1 == 0, np.floor(part), part), room)
        if not part.any():
            return []
        parts.append(part)
        if not (left := np.round(left - part, 9)).any() or len(parts) > MAX_PARTS:
            break
    return parts


def _among(instance: VRP, order: list[int]) -> VRP:
    """With a stop for each of these. They begin with the present ones, in their order."""

    def by_stop(rules: Mapping[int, _Rule]) -> dict[int, _Rule]:
        return {at: rules[stop] for at, stop in enumerate(order) if stop in rules}

    legs = np.ix_(order, order)
    return replace(
        instance,
        locations=instance.locations.among(order),
        stops=Stops._make(rule[order] for rule in instance.stops),
        skills=by_stop(instance.skills),
        only_vehicles=by_stop(instance.only_vehicles),
        several_windows=by_stop(instance.several_windows),
        done=by_stop(instance.done),
        durations=None if instance.durations is None else instance.durations[legs],
        profiles={
            name: Profile(*(each[legs] for each in p)) for name, p in instance.profiles.items()
        },
    )
