"""The lines of an export as visits: those with one label and one place are one."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.io.tables.cells import cell_of
from learnopt.io.tables.notation import decimal_mark
from learnopt.problems.vrp.read.sheets.amounts import Load
from learnopt.problems.vrp.read.sheets.columns.roles import order_column
from learnopt.problems.vrp.read.sheets.sheet import BLANKS, Sheet
from learnopt.routing.checks import label_keys

_MUST_AGREE = (
    *("window", "appointment", "closed", "date", "release", "vehicle", "picked_up_at", "done"),
    *("finish_by", "max_late", "late_cost", "split"),
)
"""What the roles begin with in which two lines of a visit cannot differ."""
_OF_THE_PLACE = ("label", "latitude", "longitude", "x", "y", "z", "location", "xy")


class Visits(NamedTuple):
    of_line: Ints
    """Each line's visit. They are numbered in the order of their first lines."""
    merged: dict[int, list[int]]
    """The lines of each visit that has several."""
    size: int

    def first_lines(self) -> list[int]:
        return list(np.unique(self.of_line, return_index=True)[1].tolist())

    def summed(self, values: Floats) -> Floats:
        sums = np.zeros((self.size, *values.shape[1:]))
        np.add.at(sums, self.of_line, values)
        return np.round(sums, 9) if self.merged else sums

    def highest(self, values: Floats) -> Floats:
        highest = np.full(self.size, -np.inf)
        np.maximum.at(highest, self.of_line, values)
        return highest

    def united(self, sets: Sequence[frozenset[str]]) -> list[frozenset[str]]:
        found = [sets[line] for line in self.first_lines()]
        for visit, lines in self.merged.items():
            found[visit] = frozenset[str]().union(*map(sets.__getitem__, lines))
        return found

    def once_or_summed(self, values: Floats, orders: Sequence[str]) -> Floats:
        """A time that an order repeats on each of its lines counts once. Others add up."""
        found = values[self.first_lines()]
        for visit, lines in self.merged.items():
            by_order = defaultdict(list)
            for line in lines:
                by_order[orders[line]].append(float(values[line]))
            found[visit] = _once_or_summed(list(map(_once_or_summed, by_order.values())))
        return found


def find_visits(lines: Sheet, places: Sequence[int], depots: Collection[int]) -> Visits:
    """`places` are the columns of the coordinates."""
    keys = _keys(lines)
    if len(set(keys)) == len(keys) or not any(keys):
        return Visits(np.arange(len(lines)), {}, len(lines))
    rules = [label_keys(lines.cells(role)) for role in lines.roles if role.startswith(_MUST_AGREE)]
    if not places:
        # A matrix may know the places by any of these.
        places = [c for c in lines.notes if lines.concepts(c) & {"address", "stop", "customer"}]
    where = [lines.table.column(place) for place in places]
    visits: list[list[int]] = []
    said: list[list[str]] = []
    by_key: dict[tuple[str, ...], list[int]] = defaultdict(list)
    of_line = np.empty(len(lines), np.int64)
    for line, key in enumerate(keys):
        own = [cells[line] for cells in rules]
        place = (cells[line].rstrip("0") if "." in cells[line] else cells[line] for cells in where)
        alike = by_key[key, *place] if key and line not in depots else []
        # Only the latest few are tried, so that a sheet with one label takes no quadratic time.
        visit = next((each for each in alike[-20:] if _agree(said[each], own)), len(visits))
        if visit == len(visits):
            alike.append(visit)
            visits.append([])
            said.append(own)
        visits[visit].append(line)
        said[visit] = [old or new for old, new in zip(said[visit], own, strict=True)]
        of_line[line] = visit
    return Visits(of_line, {v: each for v, each in enumerate(visits) if len(each) > 1}, len(visits))


def _keys(lines: Sheet) -> list[str]:
    """What the lines of a visit share, beside their place: the label, or the order's number."""
    labels, column = label_keys(lines.cells("label")), order_column(lines)
    if column is None:
        return labels
    orders = order_cells(lines)
    # Two jobs at one address each take their time, and two shipments go their own ways.
    are_apart = "job" in lines.concepts(column) or lines.has("direction")
    if are_apart or len(set(orders)) < len(set(labels)):
        return [order or label for label, order in zip(labels, orders, strict=True)]
    return labels


def count_totals_once(lines: Sheet, visits: Visits, loads: Sequence[Load]) -> list[str]:
    """Find the columns such as `Order weight` that have one amount on all lines of an order.

    It returns their names.
    """
    orders, titles = list(zip(visits.of_line.tolist(), order_cells(lines), strict=True)), []
    firsts = dict(zip(orders[::-1], range(len(lines))[::-1], strict=True))
    first_lines = np.array([firsts[order] for order in orders])
    is_first = first_lines == np.arange(len(lines))
    for load in loads:
        for role in (*load.deliveries, *load.pickups):
            cells = np.array(lines.cells(role))
            is_repeated = (cells == cells[first_lines]).all() and len({*cells[~is_first]}) > 1
            if is_repeated and lines.concepts(lines.roles[role]) & {"order", "total"}:
                load.counted[role] = is_first
                titles.append(lines.title(role))
    return titles


def order_cells(lines: Sheet) -> list[str]:
    column = order_column(lines)
    return [""] * len(lines) if column is None else label_keys(lines.column(column))


def merged_sheet(lines: Sheet, visits: Visits, loads: Sequence[Load]) -> Sheet:
    """A row for each visit, as the outputs show it."""
    if not visits.merged:
        return lines
    table, firsts, roles = lines.table, visits.first_lines(), lines.role_by_column()
    rows = list(map(table.row, firsts))
    for visit, own in visits.merged.items():
        for column, cells in enumerate(zip(*map(table.row, own), strict=True)):
            filled = list(dict.fromkeys(cell for cell in cells if cell and cell not in BLANKS))
            role = roles.get(column, "")
            if role in _OF_THE_PLACE or role.startswith(_MUST_AGREE):
                filled = filled[:1]
            rows[visit][column] = filled[0] if len(filled) == 1 else "; ".join(filled)
    for load in loads:
        for role in (*load.deliveries, *load.pickups):
            if role not in load.times:
                totals = visits.summed(load.total(lines, [role]))
                for visit in visits.merged:
                    rows[visit][lines.roles[role]] = amount_cell(lines, totals[visit])
    return lines.over(table.with_rows(rows, [table.lines[line] for line in firsts]))


def amount_cell(sheet: Sheet, amount: float) -> str:
    """In the load's unit, and in the table's notation."""
    number = cell_of(round(float(amount), 9)).replace(".", decimal_mark(sheet.table))
    return number if amount else ""


def _agree(first: list[str], second: list[str]) -> bool:
    return all(a == b or not (a and b) for a, b in zip(first, second, strict=True))


def _once_or_summed(values: list[float]) -> float:
    given = [value for value in values if value]
    return given[0] if len(set(given)) == 1 else sum(given)
