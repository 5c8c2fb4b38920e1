"""The vehicles of a VRPLIB file."""

import math
import re
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.validity import MAX_STOPS, MAX_TRIPS
from learnopt.problems.vrp.read.formats.rows import Rows, lines_in
from learnopt.problems.vrp.read.formats.vrplib_file import VEHICLE_FIELDS, VrplibFile

ALLOWED = "VEHICLES_ALLOWED_CLIENTS_SECTION"
RELOADS = "VEHICLES_RELOAD_DEPOT_SECTION"
_DEPOTS = "VEHICLES_DEPOT_SECTION"
# DISTANCE, in the files of Christofides and of Golden, bounds travel and service together.
_FIELDS = {"CAPACITY": "capacity", "DISTANCE": "max_duration", **VEHICLE_FIELDS}
_FIELDS["VEHICLES_MAX_RELOADS"] = "max_reloads"
_SECTIONS = (_DEPOTS, ALLOWED, RELOADS, *(f"{key}_SECTION" for key in _FIELDS))
_MAX_PAIRS = 50_000_000


def read_fleet(
    file: VrplibFile, nodes: Floats, depots: Ints, loads: int, returns: bool
) -> tuple[tuple[Vehicle, ...], dict[int, frozenset[int]]]:
    """The fleet, with like vehicles that follow each other as one row; and `only_vehicles`."""
    count = _count(file)
    clients = len(nodes) - len(depots)
    shared: dict[str, Any] = {}
    varying: dict[str, list[Any]] = {}
    for key, name in _FIELDS.items():
        if name == "capacity" and not loads:
            continue
        if key in file:
            shared[name] = _values(file.keyword(key, name == "capacity"), 0, name, loads)[0]
        elif count and f"{key}_SECTION" in file:
            rows = _section(file, f"{key}_SECTION", count, None if name == "capacity" else 1)
            varying[name] = _values(rows, 1, name, loads)

    def vehicle(count: int, start: int, reload_at: tuple[int, ...] = (), **own: Any) -> Vehicle:
        rules = shared | own
        reloads = rules.pop("max_reloads", math.inf)
        if reload_at and reloads >= 1:
            trips = max(2, clients) if reloads == math.inf else int(reloads) + 1
            rules["max_trips"] = min(trips, MAX_TRIPS)
            rules["reload_at"] = () if reload_at == (start,) else reload_at
        return Vehicle(count=count, start=start, end=start if returns else None, **rules)

    if count is None:
        return tuple(vehicle(max(1, clients), depot) for depot in depots.tolist()), {}
    reloaded_at: set[int] = set()
    if RELOADS in file:
        varying["reload_at"] = _nodes_by_vehicle(file, RELOADS, count, nodes)
        reloaded_at.update(*varying["reload_at"])
    for stop in sorted(reloaded_at.difference(depots.tolist()))[:1]:
        raise file.at(RELOADS, f"node {nodes[stop]:g} of {RELOADS} is not in DEPOT_SECTION.")
    varying["start"] = _homes(file, count, nodes, depots, reloaded_at)
    allowed: list[tuple[int, ...]] = [()] * count
    if ALLOWED in file:
        allowed = _nodes_by_vehicle(file, ALLOWED, count, nodes)
    fleet = tuple(
        vehicle(len(list(alike)), **dict(zip(varying, values, strict=True)))
        for (_, *values), alike in groupby(zip(allowed, *varying.values(), strict=True))
    )
    return fleet, _only_vehicles(allowed, len(nodes), depots) if ALLOWED in file else {}


def _count(file: VrplibFile) -> int | None:
    if "VEHICLES" in file:
        return file.count("VEHICLES")
    if "TYPE" in file and file.word("TYPE") == "TSP":
        return 1
    listed = (len(lines_in(file.text, file.span(k), MAX_STOPS - 1)) for k in _SECTIONS if k in file)
    return max((max(1, count) for count in listed), default=None)


def _section(file: VrplibFile, key: str, count: int, values: int | None) -> Rows:
    return file.section(key, np.arange(1.0, count + 1), "vehicles", values)


def _values(rows: Rows, first: int, name: str, loads: int) -> list[Any]:
    what = name.replace("_", " ")
    values = rows.amounts(slice(first, None), what, unlimited=not name.endswith("cost"))
    if name != "capacity":
        return list(values[:, 0].tolist())
    if values.shape[1] != loads:
        message = f"there are {values.shape[1]} capacities here, and each node has {loads} loads."
        raise rows.fault(0, f"{message} Give a capacity for each load.")
    return list(map(tuple, values.tolist()))


def _homes(
    file: VrplibFile, count: int, nodes: Floats, depots: Ints, reloaded_at: set[int]
) -> list[int]:
    if _DEPOTS not in file:
        if not reloaded_at.issuperset(depots[1:].tolist()):
            message = f"there are {len(depots)} depots. Add a {_DEPOTS} with each vehicle's."
            raise file.at("DEPOT_SECTION", message)
        return [int(depots[0])] * count
    rows = _section(file, _DEPOTS, count, 1)
    homes = rows.positions(1, nodes)
    rows.refuse(~np.isin(homes, depots), rows.values[:, 1], "node {} is not in DEPOT_SECTION.")
    return list(homes.tolist())


def _nodes_by_vehicle(
    file: VrplibFile, key: str, count: int, nodes: Floats
) -> list[tuple[int, ...]]:
    """The positions of the nodes that a section lists for each vehicle."""
    if count * len(nodes) > _MAX_PAIRS:
        raise file.at(key, f"{key} has a limit of {_MAX_PAIRS:,} vehicles times nodes.")

    def read(line: re.Match[str]) -> tuple[float, tuple[int, ...], Rows]:
        width = len(line[0].split(maxsplit=len(nodes)))
        row = Rows.of(file.path, [line], width, "a vehicle's number, and each node at most once")
        stops = np.unique(row.positions(slice(1, None), nodes))
        return row.values[0, 0], tuple(stops.tolist()), row

    listed: dict[float, tuple[int, ...]] = {}
    for number, stops, row in map(read, file.lines(key, count, "vehicles")):
        if number in listed or not (number.is_integer() and 1 <= number <= count):
            raise row.fault(0, f"the vehicle {number:g} is repeated, or is not from 1 to {count}.")
        listed[number] = stops
    return [listed[number] for number in sorted(listed)]


def _only_vehicles(
    allowed: list[tuple[int, ...]], size: int, depots: Ints
) -> dict[int, frozenset[int]]:
    may = np.zeros((size, len(allowed)), bool)
    may[depots] = True
    for vehicle, stops in enumerate(allowed):
        may[list(stops), vehicle] = True

    @cache
    def vehicles(row: bytes) -> frozenset[int]:
        return frozenset(np.flatnonzero(np.frombuffer(row, bool)).tolist())

    return {stop: vehicles(may[stop].tobytes()) for stop in np.flatnonzero(~may.all(1)).tolist()}
