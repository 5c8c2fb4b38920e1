"""An instance as a VRPLIB file that reads back with the same numbers."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.core.errors import InputError
from learnopt.io.text import printable
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.stops import NO_STOP
from learnopt.problems.vrp.read.formats.vrplib_file import VEHICLE_FIELDS
from learnopt.problems.vrp.read.formats.vrplib_fleet import RELOADS
from learnopt.routing.metrics import Metric


def instance_text(instance: VRP) -> str:
    """Raises InputError for a rule that the format cannot hold. Labels become node numbers."""
    for rule in _unwritable(instance):
        raise InputError(f"{instance.name}: {rule} cannot be written to a VRPLIB file.")
    stops = instance.stops
    timed = np.isfinite(stops.windows).any()
    kind = "VRPTW" if timed else "CVRP" if instance.load_names else "VRP"
    keywords = {"NAME": printable(instance.name), "TYPE": kind, "DIMENSION": instance.size}
    sections: list[str] = []
    for found, lines in (_fleet(instance), _travel(instance)):
        keywords, sections = keywords | found, lines + sections
    columns = {
        "DEMAND": (stops.deliveries, bool(instance.load_names)),
        "BACKHAUL": (stops.pickups, stops.pickups.any()),
        "SERVICE_TIME": (stops.service, stops.service.any()),
        "RELEASE_TIME": (stops.release, stops.release.any()),
        "PRIZE": (np.nan_to_num(stops.prizes, posinf=0), np.isfinite(stops.prizes).any()),
    }
    for name, (values, needed) in columns.items():
        if needed:
            at_stops = np.where(instance.is_depot[:, None], 0, values.reshape(instance.size, -1))
            sections += _section(name, at_stops)
    if timed:
        sections += _section("TIME_WINDOW", stops.windows)
    depots = map(str, (np.flatnonzero(instance.is_depot) + 1).tolist())
    head = (f"{key} : {value}" for key, value in keywords.items())
    return "\n".join([*head, *sections, "DEPOT_SECTION", *depots, "-1", "EOF", ""])


def _unwritable(instance: VRP) -> Iterator[str]:
    stops = instance.stops
    blank = Vehicle()
    present = {
        "shipments": (stops.picked_up_at != NO_STOP).any(),
        "skills, or stops that are kept for some vehicles": instance.skills
        or instance.only_vehicles,
        "a window for leaving a depot": not instance.windows_bound_returns,
        "several windows": instance.several_windows,
        "lateness": stops.max_late.any(),
        "setup times": stops.setup.any(),
        "profiles": instance.profiles,
        "unloading before the end": stops.pickups.any()
        and not all(row.unloads_at_end for row in instance.fleet),
        "priorities": stops.priorities.any(),
        "an optional stop with no prize": (stops.prizes[instance.clients] == 0).any(),
        "times that differ from distances": instance.durations is not None or instance.pace != 1,
        "an open route, or one between two depots": any(
            row.start is None or row.start != row.end for row in instance.fleet
        ),
    }
    yield from (rule for rule, found in present.items() if found)
    held: tuple[str, ...] = ("name", "count", "start", "end", "capacity", "max_trips", "reload_at")
    held += tuple(VEHICLE_FIELDS.values())
    for row in instance.fleet:
        rest = replace(row, **{name: getattr(blank, name) for name in held})
        yield from (
            f"a vehicle's {k}" for k, value in vars(rest).items() if value != vars(blank)[k]
        )


def _travel(instance: VRP) -> tuple[dict[str, str], list[str]]:
    points = instance.locations.points
    metric = instance.locations.metric
    lines = [] if points is None else _section("NODE_COORD", points)
    if points is not None and metric is Metric.EXACT and instance.rounding != "dimacs":
        weights = "EUC" if instance.rounding == "nearest" else "EXACT"
        return {"EDGE_WEIGHT_TYPE": f"{weights}_{points.shape[1]}D"}, lines
    keywords = {"EDGE_WEIGHT_TYPE": "EXPLICIT", "EDGE_WEIGHT_FORMAT": "FULL_MATRIX"}
    if points is not None and points.shape[1] == 3:
        keywords["NODE_COORD_TYPE"] = "THREED_COORDS"
    stops = np.arange(instance.size)
    rows = (instance.legs(stop, stops)[0].tolist() for stop in stops[:, None])
    return keywords, ["EDGE_WEIGHT_SECTION", *map(_numbers, rows), *lines]


def _fleet(instance: VRP) -> tuple[dict[str, str], list[str]]:
    keywords = {"VEHICLES": str(instance.vehicles)}
    lines = []
    counts = [row.count for row in instance.fleet]
    for key, name in {"CAPACITY": "capacity", **VEHICLE_FIELDS}.items():
        values = np.array([np.atleast_1d(getattr(row, name)) for row in instance.fleet], float)
        if (values != values[0]).any():
            lines += _section(key, np.repeat(values, counts, axis=0))
        elif getattr(instance.fleet[0], name) != getattr(Vehicle(), name):
            keywords[key] = _numbers(values[0].tolist())
    if any(row.trips > 1 for row in instance.fleet):
        vehicles = [row for row in instance.fleet for _ in range(row.count)]
        lines.append(RELOADS)
        for number, row in enumerate(vehicles, 1):
            lines.append(_numbers([number, *(depot + 1 for depot in row.reload_depots)]))
        lines += _section("VEHICLES_MAX_RELOADS", np.array([[row.trips - 1] for row in vehicles]))
    if instance.is_depot.sum() > 1:
        homes = np.array([[row.start] for row in instance.fleet], float) + 1
        lines += _section("VEHICLES_DEPOT", np.repeat(homes, counts, axis=0))
    return keywords, lines


def _section(name: str, rows: Floats) -> list[str]:
    lines = (f"{number} {_numbers(row)}" for number, row in enumerate(rows.tolist(), 1))
    return [f"{name}_SECTION", *lines]


def _numbers(row: list[float]) -> str:
    return " ".join([repr(value).removesuffix(".0") for value in row])
