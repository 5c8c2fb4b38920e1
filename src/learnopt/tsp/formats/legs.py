"""A table with a row for each leg: from, to and cost."""

from collections.abc import Sequence

import numpy as np

from learnopt.core.arrays import Bools
from learnopt.core.errors import InputError
from learnopt.core.table import Table, split_columns
from learnopt.core.text import shown, stem_of
from learnopt.tsp import checks
from learnopt.tsp.formats.matrix import read_costs
from learnopt.tsp.instance import TSP
from learnopt.tsp.metrics import Metric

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
) -> TSP:
    """`kind` is `legs` for one way, `edges` for both ways, or None to tell from the rows."""
    table, given = table.named_by(split_columns(columns))
    if cost is not None and (given or table.header is None):
        raise InputError(f"--cost does not apply to {table.path}, unless it picks a named column.")
    chosen = table.choose(given) or _columns(table, cost)
    if len(chosen) != 3:
        raise table.error(None, "a table of legs needs three columns: --columns FROM,TO,COST.")
    position_of: dict[str, int] = {}
    pairs = zip(table.column(chosen[0]), table.column(chosen[1]), strict=True)
    stops = (position_of.setdefault(label, len(position_of)) for pair in pairs for label in pair)
    origins, destinations = np.fromiter(stops, np.int64).reshape(-1, 2).T
    if "" in position_of:
        row = int(np.argmax((origins == position_of[""]) | (destinations == position_of[""])))
        raise table.error(row, "this leg lacks its origin or its destination.")
    size = len(position_of)
    checks.check_matrix_size(size, table.path)
    values = read_costs(table, chosen[2:], ignored=origins == destinations)[:, 0]
    listed = np.zeros((size, size), dtype=bool)
    listed[origins, destinations] = origins != destinations
    costs = np.full((size, size), np.inf)
    if kind == "edges" or (kind is None and _lists_pairs_once(table, listed)):
        origins, destinations = np.minimum(origins, destinations), np.maximum(origins, destinations)
        costs[destinations, origins] = values
    costs[origins, destinations] = values
    labels = list(position_of)
    for row in np.flatnonzero(costs[origins, destinations] != values)[:1].tolist():
        leg = f"{shown(labels[origins[row]])} to {shown(labels[destinations[row]])}"
        raise table.error(row, f"the leg from {leg} is given again with another cost. Keep one.")
    checks.settle_costs(
        costs, lambda _, why: table.error(int(checks.are_costs(values).argmin()), why)
    )
    return TSP(Metric.MATRIX, costs=costs, labels=labels, name=stem_of(table.path))


def _columns(table: Table, cost: str | None) -> list[int]:
    if table.header is None:
        table.check_even()
        return sorted(table.text_columns() + table.numeric_columns())
    ends = [column for column in map(table.find, (ORIGIN, DESTINATION)) if column is not None]
    if cost is None and all(map(table.matches, COSTS.values())):
        raise table.error(None, "it has a duration and a distance. Choose one with --cost.")
    column = table.find(COST if cost is None else COSTS[cost])
    if column is not None:
        return [*ends, column]
    if cost is not None:
        raise table.error(None, f"it has no {cost} column. Give --columns FROM,TO,COST.")
    return [*ends, *(column for column in table.numeric_columns() if column not in ends)]


def _lists_pairs_once(table: Table, listed: Bools) -> bool:
    """Whether the rows are one triangle of a symmetric matrix."""
    if (listed & listed.T).any() or not listed.any():
        return False
    if np.array_equal(np.sort(listed.sum(axis=1)), np.arange(len(listed))):
        return True
    raise table.error(
        None,
        "no leg is given in both directions, so they could be one-way or two-way. "
        "Give --format legs for one-way, or --format edges for two-way.",
    )
