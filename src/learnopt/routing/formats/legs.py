"""A table with a row for each leg: from, to and cost."""

import unicodedata
from collections.abc import Sequence
from itertools import chain
from operator import not_

import numpy as np

from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.core.errors import InputError
from learnopt.io.tables.distinct import Distinct
from learnopt.io.tables.names import split_columns
from learnopt.io.tables.table import Table
from learnopt.io.text import shown, stem_of
from learnopt.routing import checks
from learnopt.routing.formats.matrix import read_costs
from learnopt.routing.locations import Locations, Measure
from learnopt.routing.metrics import Metric
from learnopt.routing.sparse import CostMatrix, matrix_of_legs
from learnopt.routing.units import measure_of, unit_in

ORIGIN = ("origin", "from", "source", "src", "start")
DESTINATION = ("destination", "to", "target", "dest", "dst", "end")
COSTS = {
    "duration": ("duration", "time", "seconds", "minutes", "hours"),
    "distance": ("distance", "dist", "length", "km", "miles", "metres", "meters"),
}
COST = ("cost", "weight", "price", *COSTS["duration"], *COSTS["distance"])
NAMES = (*ORIGIN, *DESTINATION, *COST)


def has_named_ends(table: Table) -> bool:
    return bool(table.matches(ORIGIN) and table.matches(DESTINATION))


def parse_legs(
    table: Table, kind: str | None, columns: str | Sequence[str] | None, cost: str | None
) -> Locations:
    """`kind` is `legs` for one way, `edges` for both ways, or None to tell from the rows."""
    table, given = table.named_by(split_columns(columns))
    if cost is not None and (given or table.header is None):
        raise InputError(f"--cost does not apply to {table.path}, unless it picks a named column.")
    chosen = table.choose(given) or _columns(table, cost)
    both = not given and cost is None and all(map(table.matches, COSTS.values()))
    if len(chosen) != 3 + both:
        raise table.error(None, "a table of legs needs three columns: --columns FROM,TO,COST.")
    labels, origins, destinations = _stops(table, *chosen[:2])
    measures = {}
    for column in chosen[2:]:
        values, unit = read_costs(table, [column], ignored=origins == destinations)
        costs = _matrix(table, kind, labels, origins, destinations, values[:, 0])
        unit = unit or unit_in(table.column_name(column))
        named = next((name for name in COSTS if column in table.matches(COSTS[name])), None)
        if (measure := named or (unit and measure_of(unit))) is None:
            return Locations(Metric.MATRIX, costs=costs, labels=labels, name=stem_of(table.path))
        # In "time (m)", the m is not metres.
        measures[measure] = Measure(costs, unit if unit and measure_of(unit) == measure else None)
    return Locations.measured(measures, stem_of(table.path), labels)


def _matrix(
    table: Table,
    kind: str | None,
    labels: list[str],
    origins: Ints,
    destinations: Ints,
    values: Floats,
) -> CostMatrix:
    _refuse_twins(table, labels, origins, destinations, values != 0)
    size, rows = len(labels), np.flatnonzero(origins != destinations)
    if not (valid := checks.are_costs(values[rows])).all():
        bad = int(rows[valid.argmin()])
        checks.settle_costs(np.full((2, 2), values[bad]), lambda _, why: table.error(bad, why))
    tails, heads, given = origins[rows], destinations[rows], values[rows]
    if kind == "edges" or (kind is None and _lists_pairs_once(table, size, tails, heads)):
        ends = np.column_stack([tails, heads])
        costs = matrix_of_legs(size, ends.ravel(), ends[:, ::-1].ravel(), given.repeat(2))
    else:
        costs = matrix_of_legs(size, tails, heads, given)
    for row in rows[costs[tails, heads] != given][:1].tolist():
        leg = f"{shown(labels[origins[row]])} to {shown(labels[destinations[row]])}"
        raise table.error(row, f"the leg from {leg} is given again with another cost. Keep one.")
    return costs


def _stops(table: Table, origin: int, destination: int) -> tuple[list[str], Ints, Ints]:
    """The labels in the order that they appear, and each row's two ends as positions."""
    written = Distinct.of(chain.from_iterable(table.grid.texts([origin, destination])))
    for end in written.rows_where(not_)[:1]:
        raise table.error(end // 2, "this leg lacks its origin or its destination.")
    stops = Distinct.of(map(checks.spelling, written.texts))
    checks.check_matrix_size(len(stops.texts), table.path)
    ends = stops.codes[written.codes]
    return [written.texts[first] for first in stops.first_rows()], ends[::2], ends[1::2]


def _refuse_twins(
    table: Table, labels: list[str], origins: Ints, destinations: Ints, costly: Bools
) -> None:
    """Labels that differ only in case, width or a full stop are two only if a leg joins them."""
    keys = (checks.label_key(unicodedata.normalize("NFKC", s)).rstrip(".") for s in labels)
    first_of: dict[str, int] = {}
    firsts = np.array([first_of.setdefault(key, stop) for stop, key in enumerate(keys)])
    between = costly & (firsts[origins] == firsts[destinations]) & (origins != destinations)
    unsure = firsts != np.arange(len(labels))
    unsure[origins[between]] = unsure[destinations[between]] = False
    for stop in np.flatnonzero(unsure)[:1].tolist():
        raise table.error(
            int(np.argmax((origins == stop) | (destinations == stop))),
            f"{shown(labels[stop])} and {shown(labels[firsts[stop]])} could be one stop or two. "
            "Spell them alike, or add the leg between them, with the cost inf if there is none.",
        )


def _columns(table: Table, cost: str | None) -> list[int]:
    if table.header is None:
        table.check_even()
        return sorted(table.text_columns() + table.numeric_columns())
    ends = [column for column in map(table.find, (ORIGIN, DESTINATION)) if column is not None]
    if cost is None and all(map(table.matches, COSTS.values())):
        return [*ends, *(c for c in map(table.find, COSTS.values()) if c is not None)]
    column = table.find(COST if cost is None else COSTS[cost])
    if column is not None:
        return [*ends, column]
    if cost is not None:
        raise table.error(None, f"it has no {cost} column. Give --columns FROM,TO,COST.")
    return [*ends, *(column for column in table.numeric_columns() if column not in ends)]


def _lists_pairs_once(table: Table, size: int, origins: Ints, destinations: Ints) -> bool:
    """Whether the rows are one triangle of a symmetric matrix."""
    # A leg that comes back shows it, and most tables have one for their very first.
    if not len(origins) or ((origins == destinations[0]) & (destinations == origins[0])).any():
        return False
    listed = np.sort(origins * size + destinations)
    listed = listed[np.diff(listed, prepend=-1) > 0]
    if np.isin(destinations * size + origins, listed).any():
        return False
    if np.array_equal(np.sort(np.bincount(listed // size, minlength=size)), np.arange(size)):
        return True
    raise table.error(
        None,
        "no leg is given in both directions, so they could be one-way or two-way. "
        "Give --format legs for one-way, or --format edges for two-way.",
    )
