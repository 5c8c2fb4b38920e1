"""The lines of an export as visits: those with one label and one place are one."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.io.tables.cells import cell_of
from learnopt.io.tables.notation import decimal_mark
from learnopt.io.tables.units import split_amount
from learnopt.problems.vrp.read.sheets.loads import Load
from learnopt.problems.vrp.read.sheets.roles import order_column
from learnopt.problems.vrp.read.sheets.sheet import BLANKS, Sheet
from learnopt.routing.checks import label_keys

_MUST_AGREE = (
    "window",
    "appointment",
    "date",
    "release",
    "vehicle",
    "picked_up_at",
    "done",
    "max_late",
    "late_cost",
    "split",
)
"""What the roles begin with in which two lines of a visit cannot differ."""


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
    keys, orders = label_keys(lines.cells("label")), order_cells(lines)
    column = order_column(lines)
    if column is not None and ("job" in lines.concepts(column) or lines.has("direction")):
        # Two jobs at one address each take their time, and two shipments go their own ways.
        keys = [order or key for key, order in zip(keys, orders, strict=True)]
    elif column is not None and len(set(orders)) < len(set(keys)):
        keys = [order or key for key, order in zip(keys, orders, strict=True)]
    if len(set(keys)) == len(keys) or not any(keys):
        return Visits(np.arange(len(lines)), {}, len(lines))
    rules = [label_keys(lines.cells(role)) for role in lines.roles if role.startswith(_MUST_AGREE)]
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
            is_one = role in (
                "label",
                "latitude",
                "longitude",
                "x",
                "y",
                "z",
                "location",
            ) or role.startswith(_MUST_AGREE)
            rows[visit][column] = (
                "; ".join(filled) if len(filled) > 1 and not is_one else next(iter(filled), "")
            )
    for load in loads:
        for role in (*load.deliveries, *load.pickups):
            if role not in load.times:
                totals = visits.summed(load.amounts(lines, role, 0.0))
                for visit in visits.merged:
                    rows[visit][lines.roles[role]] = amount_cell(lines, role, totals[visit])
    return lines.over(table.with_rows(rows, [table.lines[line] for line in firsts]))


def amount_cell(sheet: Sheet, role: str, amount: float) -> str:
    """In the notation of the column's other cells."""
    word = split_amount(next(iter(sheet.sample(sheet.roles[role])), ""))[1]
    number = cell_of(round(float(amount), 9)).replace(".", decimal_mark(sheet.table))
    return (
        f"{number} {sheet.word_in_cells(sheet.roles[role]) * bool(word)}".strip() if amount else ""
    )


def _agree(first: list[str], second: list[str]) -> bool:
    return all(a == b or not (a and b) for a, b in zip(first, second, strict=True))


def _once_or_summed(values: list[float]) -> float:
    given = [value for value in values if value]
    return given[0] if len(set(given)) == 1 else sum(given)
