"""VRPLIB's instances, with the sections that PyVRP adds to them."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.io.text import stem_of, suffix_of
from learnopt.problems.vrp.model.instance import VRP, Rounding
from learnopt.problems.vrp.model.stops import Stops
from learnopt.problems.vrp.model.validity import MAX_AMOUNT
from learnopt.problems.vrp.read.formats.rows import Rows, load_names
from learnopt.problems.vrp.read.formats.solomon import HEAD
from learnopt.problems.vrp.read.formats.vrplib_file import VrplibFile
from learnopt.problems.vrp.read.formats.vrplib_fleet import ALLOWED, RELOADS, read_fleet
from learnopt.routing import checks
from learnopt.routing.formats.tsplib import WEIGHT_TYPES, read_drawing, read_matrix
from learnopt.routing.locations import Locations
from learnopt.routing.metrics import GLOBE, Metric

_SHIPMENTS = "PICKUP_AND_DELIVERY_SECTION"
_WINDOWS = "TIME_WINDOW_SECTION"
# The sections that each type implies. A file that lacks one was cut short between two sections.
_TYPES = {
    **dict.fromkeys(
        ("TSP", "VRP", "CVRP", "ACVRP", "DCVRP", "ADCVRP", "OVRP", "HFVRP", "HVRP", "MDVRP"), ()
    ),
    **dict.fromkeys(("VRPTW", "CVRPTW", "MDVRPTW", "HFVRPTW", "OVRPTW"), (_WINDOWS,)),
    **dict.fromkeys(("VRPB", "VRPSPD", "VRPMPD"), ("BACKHAUL_SECTION",)),
    **dict.fromkeys(("PCVRP", "CPTP"), ("PRIZE_SECTION",)),
    "MTVRP": (RELOADS,),
    "MTVRPTW": (RELOADS, _WINDOWS),
    "MTVRPTWR": (RELOADS, _WINDOWS),
    "PCVRPTW": ("PRIZE_SECTION", _WINDOWS),
    "SDVRP": (ALLOWED,),
    "SDVRPTW": (ALLOWED, _WINDOWS),
    "PDPTW": (_SHIPMENTS,),
}
_FLEET_KEYWORD = re.compile(
    r"^[ \t]*(TYPE[ \t:]+\w*(VRP|PDP|CPTP)"
    r"|(CAPACITY|VEHICLES)[ \t]*:[ \t]*\d|(DEMAND|DEPOT)_SECTION)",
    re.MULTILINE | re.IGNORECASE,
)


def recognises(path: Path, text: str) -> bool:
    head = text[:HEAD]
    if suffix_of(path) == ".vrp":
        return re.search(r"^[ \t]*[A-Z_]+[ \t]*:", head, re.MULTILINE | re.IGNORECASE) is not None
    return "DIMENSION" in head.upper() and _FLEET_KEYWORD.search(head) is not None


def parse(path: Path, text: str, rounding: Rounding | None = None) -> VRP:
    file = VrplibFile(path, text)
    file.check_keywords()
    kind = file.word("TYPE") if "TYPE" in file else "VRP"
    if kind not in _TYPES:
        raise file.unsupported("TYPE", ", ".join(_TYPES))
    if _SHIPMENTS in file and kind != "PDPTW":
        raise file.at(_SHIPMENTS, f"{_SHIPMENTS} is supported only with TYPE : PDPTW.")
    locations, nodes, usual = _locations(file, file.count("DIMENSION"))
    depots = _depots(file, nodes)
    stops = (_shipments if _SHIPMENTS in file else _stops)(file, nodes, depots)
    stops.release[:] = _times(file, "RELEASE_TIME", nodes, depots)
    loads = stops.deliveries.shape[1]
    if loads and "CAPACITY_SECTION" not in file:
        file.span("CAPACITY")
    has_capacity = kind in ("CVRP", "ACVRP") or "CAPACITY" in file or "CAPACITY_SECTION" in file
    if has_capacity and not loads and "EOF" not in file:
        file.span("DEMAND_SECTION")  # It may have been cut short before its demands.
    fleet, only_vehicles = read_fleet(file, nodes, depots, loads, not kind.startswith("OVRP"))
    for section in _TYPES[kind]:
        file.span(section)
    if stops.pickups.any() and not all(row.unloads_at_end for row in fleet):
        message = "with backhauls, a vehicle that may not reload at its own depot is not supported."
        raise file.at(RELOADS, message)
    if kind == "VRPB":
        locations = _deliveries_first(locations, stops, depots)
    return VRP(
        locations,
        stops,
        fleet,
        load_names=load_names(loads),
        other_depots=tuple(sorted(set(depots.tolist()) - {row.start for row in fleet})),
        only_vehicles=only_vehicles,
        rounding=rounding or usual,
    )


def _locations(file: VrplibFile, size: int) -> tuple[Locations, Floats, Rounding]:
    """With the nodes' numbers, in order, and the rounding that the file calls for."""
    weights = file.word("EDGE_WEIGHT_TYPE")
    name = stem_of(file.path)
    if weights == "EXPLICIT":
        costs = read_matrix(file, size)
        labels = list(map(str, range(1, size + 1)))
        if (costs < 0).any():
            raise file.at("EDGE_WEIGHT_SECTION", f"the cost {costs.min():g} below is negative.")
        costs[costs > MAX_AMOUNT] = np.inf  # Such a filler stands for no road.
        locations = Locations(Metric.MATRIX, read_drawing(file, size), costs, labels, name)
        return locations, np.arange(1.0, size + 1), "none"
    if weights not in WEIGHT_TYPES:
        raise file.unsupported("EDGE_WEIGHT_TYPE", f"EXPLICIT, {', '.join(WEIGHT_TYPES)}")
    if "EDGE_WEIGHT_SECTION" in file:
        raise file.unsupported("EDGE_WEIGHT_TYPE", "EXPLICIT, since there are edge weights")
    metric, dimensions = WEIGHT_TYPES[weights]
    rows = file.section("NODE_COORD_SECTION", size, "nodes", dimensions)
    points = rows.points(slice(1, None))
    if metric in GLOBE:
        checks.check_degrees(points, rows.fault, f"{weights} takes latitude and then longitude.")
    # Sets differ in how they round EUC_2D, so that is left to the instance.
    rounds = metric is Metric.EUC
    locations = Locations(Metric.EXACT if rounds else metric, points, None, rows.labels, name)
    return locations, rows.values[:, 0], "nearest" if rounds else "none"


def _depots(file: VrplibFile, nodes: Floats) -> Ints:
    if "DEPOT_SECTION" not in file:
        return np.array([0])
    numbers = nodes.astype(np.int64).tolist()
    # PyVRP counts the depots from 1, whatever number the first node has.
    if numbers[0] == 0 and 1 not in numbers and file.word("DEPOT_SECTION") == "1":
        numbers[0] = 1
    depots = file.positions("DEPOT_SECTION", numbers, len(nodes))
    if not depots:
        raise file.at("DEPOT_SECTION", "DEPOT_SECTION lists no depot. Is the file truncated?")
    return np.unique(depots)


def _stops(file: VrplibFile, nodes: Floats, depots: Ints) -> Stops:
    def section(name: str, values: int | None) -> Rows | None:
        key = f"{name}_SECTION"
        return file.section(key, nodes, "nodes", values) if key in file else None

    def at_stops(rows: Rows, what: str) -> Floats:
        rows.refuse_at_depots(slice(1, None), depots, what)
        return rows.amounts(slice(1, None), what)

    stops = Stops.without_rules(len(nodes))
    if rows := section("DEMAND", None) or section("LINEHAUL", None):
        deliveries = at_stops(rows, "demand")
        stops = stops._replace(deliveries=deliveries, pickups=np.zeros_like(deliveries))
    if rows := section("BACKHAUL", stops.deliveries.shape[1] or None):
        stops = stops._replace(pickups=at_stops(rows, "backhaul"))
        if not stops.deliveries.size:
            stops = stops._replace(deliveries=np.zeros_like(stops.pickups))
    if rows := section("TIME_WINDOW", 2):
        stops.windows[:] = rows.windows(1)
    stops.service[:] = _times(file, "SERVICE_TIME", nodes, depots)
    if rows := section("PRIZE", 1):
        prizes = rows.amounts(1, "prize", unlimited=True)
        stops.prizes[prizes > 0] = prizes[prizes > 0]  # A prize of 0 marks a required stop.
    return stops


def _times(file: VrplibFile, key: str, nodes: Floats, depots: Ints) -> Floats:
    """From a section, or from a keyword for all stops. 0 if there is neither."""
    times = np.zeros(len(nodes))
    what = key.lower().replace("_", " ")
    if f"{key}_SECTION" in file:
        rows = file.section(f"{key}_SECTION", nodes, "nodes", 1)
        rows.refuse_at_depots(1, depots, what)
        times[:] = rows.amounts(1, what)
    elif key in file:
        times[:] = file.keyword(key).amounts(0, what)
        times[depots] = 0
    return times


def _shipments(file: VrplibFile, nodes: Floats, depots: Ints) -> Stops:
    """Each line has a node, its demand, window and service, and its pickup and delivery."""
    rows = file.section(_SHIPMENTS, nodes, "nodes", 6)
    rows.refuse_at_depots(4, depots, "service time")
    deliveries, picked_up_at = rows.shipments(1, depots)
    if _WINDOWS in file:
        again = file.section(_WINDOWS, nodes, "nodes", 2)
        differs = (again.windows(1) != rows.windows(2)).any(axis=1)
        again.refuse(differs, nodes, f"the node {{}} has another window in {_SHIPMENTS}.")
    return Stops.without_rules(len(nodes), 1)._replace(
        deliveries=deliveries,
        picked_up_at=picked_up_at,
        windows=rows.windows(2),
        service=rows.amounts(4, "service time"),
    )


def _deliveries_first(locations: Locations, stops: Stops, depots: Ints) -> Locations:
    """In the type VRPB a route begins with a delivery, and makes none after a pickup."""
    costs = locations.cost_matrix()
    linehauls, backhauls = stops.deliveries.any(axis=1), stops.pickups.any(axis=1)
    costs[np.ix_(depots, backhauls)] = costs[np.ix_(backhauls, linehauls)] = np.inf
    np.fill_diagonal(costs, 0)
    return replace(locations, metric=Metric.MATRIX, costs=costs)
