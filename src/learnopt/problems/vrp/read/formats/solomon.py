"""Solomon's instances: one depot, one kind of vehicle, and a line with a window for each stop."""

import re
from pathlib import Path

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.core.errors import InputError
from learnopt.io.text import stem_of
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import VRP, Rounding
from learnopt.problems.vrp.model.stops import Stops
from learnopt.problems.vrp.model.validity import MAX_STOPS
from learnopt.problems.vrp.read.formats.rows import Rows, lines_in
from learnopt.routing.locations import Locations
from learnopt.routing.metrics import Metric

HEAD = 4096
"""A format is told from this many characters."""
COLUMNS = "a number, x, y, a demand, a ready time, a due date and a service time"
DEMAND = 3
DEPOTS = np.array([0])
_HEADINGS = re.compile(
    r"^[ \t]*VEHICLES?\s+NUMBER[ \t]+CAPACITY\b(?P<fleet>[^a-z]*)^[ \t]*CUSTOMERS?\s+CUST.*",
    re.MULTILINE | re.IGNORECASE,
)


def recognises(path: Path, text: str) -> bool:
    return _HEADINGS.search(text[:HEAD]) is not None


def parse(path: Path, text: str, rounding: Rounding | None = None) -> VRP:
    headings = _HEADINGS.search(text[:HEAD])
    if headings is None or len(fleet := lines_in(text, headings.span("fleet"), 1)) != 1:
        raise InputError(
            f"{path}: Solomon's format begins with the lines VEHICLE, NUMBER CAPACITY, those two "
            "numbers, CUSTOMER and the columns' names. This file does not."
        )
    vehicles = Rows.of(path, fleet, 2, "the number of vehicles and their capacity")
    rows = read_stops(path, text, headings.end(), 7, COLUMNS)
    deliveries = rows.amounts(DEMAND, "demand")[:, None]
    return instance_of(vehicles, rows, rounding, deliveries)


def read_stops(path: Path, text: str, start: int, width: int, columns: str) -> Rows:
    """The rows from an offset to the end of the file. The lowest number is the depot's."""
    lines = lines_in(text, (start, len(text)), MAX_STOPS)
    if not lines:
        raise InputError(f"{path}: it ends before its first stop. Is the file truncated?")
    if len(lines) > MAX_STOPS:
        raise InputError(f"{path}: it has more than the limit of {MAX_STOPS:,} stops.")
    rows = Rows.of(path, lines, width, columns).in_order()
    rows.refuse_at_depots(DEMAND, DEPOTS, "demand")
    rows.refuse_at_depots(6, DEPOTS, "service time")
    return rows


def instance_of(
    vehicles: Rows,
    rows: Rows,
    rounding: Rounding | None,
    deliveries: Floats,
    picked_up_at: Ints | None = None,
) -> VRP:
    count = vehicles.amounts(0, "number of vehicles")
    vehicles.refuse(
        (count % 1 != 0) | (count < 1) | (count > MAX_STOPS),
        count,
        f"there cannot be {{}} vehicles. Give a whole number from 1 to {MAX_STOPS:,}.",
    )
    capacity = tuple(vehicles.amounts(1, "capacity", unlimited=True).tolist())
    stops = Stops.without_rules(len(rows.lines), 1)._replace(
        deliveries=deliveries, windows=rows.windows(4), service=rows.amounts(6, "service time")
    )
    return VRP(
        Locations(Metric.EXACT, rows.points(slice(1, 3)), None, rows.labels, stem_of(rows.path)),
        stops if picked_up_at is None else stops._replace(picked_up_at=picked_up_at),
        (Vehicle(count=int(count[0]), capacity=capacity),),
        load_names=("demand",),
        rounding=rounding or "none",
    )
