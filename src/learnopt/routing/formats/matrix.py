"""A square table of costs, with rows as origins and with or without labels."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Bools, Floats
from learnopt.core.errors import InputError
from learnopt.io.tables.faults import Faults
from learnopt.io.tables.names import name_key
from learnopt.io.tables.numbers import is_number
from learnopt.io.tables.table import NOT_COMPUTED, SAMPLE_ROWS, Table, are_mostly
from learnopt.io.tables.times import duration_minutes
from learnopt.io.text import shown, stem_of
from learnopt.routing import checks
from learnopt.routing.locations import Locations, Measure
from learnopt.routing.metrics import Metric
from learnopt.routing.units import measure_of, unit_in

FORBIDDEN = ("", "null", "none", "∞")
"""Beside inf, the ways to say that a leg cannot be used."""
_EXTRAS = ("id", "lat", "latitude", "lon", "lng", "longitude", "demand", "total", "sum")
_NOTES = ("note", "notes", "remarks", "comment", "comments")
"""With `_EXTRAS`, the names of columns that are not stops."""


class _Layout(NamedTuple):
    body: Table
    """The rows below the header."""
    columns: list[int]
    """The column of each row's stop."""
    labels: list[str] | None


def parse_matrix(
    table: Table, stops: int | None = None, columns: str | Sequence[str] | None = None
) -> Locations:
    """`table` is straight from the reader, and `columns` may name the column of labels.

    The number of `stops`, if known, settles the layout.
    """
    titles = [cell for row in range(_title_rows(table)) for cell in table.cells(row)]
    table = table.below(_title_rows(table))
    checks.check_matrix_size(len(table) - 1, table.path)
    body, places, labels = _by_label(table, stops, columns) or _by_position(table, stops)
    costs, unit = read_costs(body, places, ignored=np.eye(len(body), dtype=bool))
    checks.settle_costs(costs, body.error)
    if _is_one_triangle(costs, body, places):
        costs = np.minimum(costs, costs.T)
    elif (unfilled := _triangle_of_zeros(costs)) is not None:
        costs = np.where(unfilled, costs.T, costs)
    corner = [cell for cell in table.cells(0)[: min(places)] if len(body) < len(table)]
    if unit := unit or unit_in(" ".join(corner)) or unit_in(" ".join(titles), whole_words=True):
        measures = {measure_of(unit): Measure(costs, unit)}
        return Locations.measured(measures, stem_of(table.path), labels)
    return Locations(Metric.MATRIX, costs=costs, labels=labels, name=stem_of(table.path))


def _is_one_triangle(costs: Floats, body: Table, places: Sequence[int]) -> bool:
    """As in a road atlas, which gives each distance once. Any `inf` says that legs are one-way."""
    missing, below = np.isinf(costs), np.tri(len(costs), k=-1, dtype=bool)
    if len(costs) < 3 or not any(np.array_equal(missing, half) for half in (below, below.T)):
        return False
    rows = ((body.row(row), np.flatnonzero(gaps).tolist()) for row, gaps in enumerate(missing))
    return not any(cells[places[column]] != "" for cells, gaps in rows for column in gaps)


def _triangle_of_zeros(costs: Floats) -> Bools | None:
    """The side of the diagonal that was never filled in, where a program wrote 0 for nothing."""
    below = np.tri(len(costs), k=-1, dtype=bool)
    for half in (below, below.T) if len(costs) > 2 else ():
        other = costs[half.T]
        if not costs[half].any() and 2 * np.count_nonzero(other[np.isfinite(other)]) > len(other):
            return half
    return None


def has_zeros_for_missing_legs(costs: Floats) -> bool:
    """As an adjacency matrix has. Stops that are truly at one place share all their zeros."""
    zeros = costs == 0
    size, count = len(costs), np.count_nonzero(zeros) - len(costs)
    if size < 5 or 4 * count < size * (size - 1) or np.isinf(costs).any():
        return False
    return np.array_equal(zeros, zeros.T) and not np.array_equal(zeros, zeros[zeros.argmax(axis=1)])


def _by_label(
    table: Table, stops: int | None, columns: str | Sequence[str] | None
) -> _Layout | None:
    """Where every row's label is also a column's name. Other columns may stand anywhere."""
    top, body = table.cells(0), table.below(1)
    given = replace(table, header=tuple(table.row(0))).choose(columns or ())
    if len(given) > 1 or (given and not len(body)):
        raise table.error(None, "for a matrix, --columns names one column, that of the labels.")
    side = given[0] if given else _label_column(table)
    names = {column: name for column, name in enumerate(top) if name and column != side}
    if side is None or (not given and all(map(is_cost, names.values()))):
        return None
    body.check_even()
    labels = body.column(side)
    keys, along_top = checks.label_keys(labels), set(checks.label_keys(top))
    for row in (row for row, key in enumerate(keys) if key not in along_top or not key):
        raise _no_column(body, row, labels[row])
    known = set(keys)
    places = [column for column, name in names.items() if checks.label_key(name) in known]
    order = match_labels(labels, [names[column] for column in places])
    if order is None or places[-1] >= body.width:
        if given:
            raise table.error(0, "this row must have each row's label once, above its costs.")
        return None
    if not given and stops is None:
        _refuse_spare_costs(table, {side, *places}, side)
    return _Layout(body, [places[position] for position in order], labels)


def _refuse_spare_costs(table: Table, used: set[int], side: int) -> None:
    """A column of numbers that no row is named for may be a stop whose row has been lost."""
    body, top = table.below(1), table.row(0)
    for column in range(body.width):
        if column in used or name_key(top[column]) in _EXTRAS + _NOTES:
            continue
        if ((cells := body.sample_columns[column]) or top[column]) and are_mostly_costs(cells):
            raise body.error(
                -1,
                f"the matrix ends here with {len(body)} rows and {len(used)} columns or more: "
                f"{shown(top[column])} (column {column + 1}) has no row. Is it truncated? To leave "
                f"out such columns, give --format matrix --columns {side + 1}.",
            )


def _by_position(table: Table, stops: int | None) -> _Layout:
    """A square of costs, with nothing but labels around it."""
    header = table.cells(0) if _has_header(table, stops) else None
    body = table.below(1) if header else table
    if not len(body):
        raise table.error(0, "there are no costs below this row.")
    body.check_even()
    columns = filled_columns(body, header)
    size = len(body)
    origins = None
    if len(columns) == size + 1 and (header or columns[0] in body.text_columns()):
        origins = body.column(columns.pop(0))
    if len(columns) != size:
        count = len(columns) - (columns[0] in body.text_columns())
        raise body.error(
            size - 1,
            f"the matrix ends here with {size} rows and {count} columns, but it must be square. "
            "Is it truncated? If this is a table of stops, choose their --columns.",
        )
    if header:
        labels = _destinations(table, header, columns)
        if origins:
            order = match_labels(origins, labels)
            if order is None:
                row = _first_unmatched(origins, labels)
                raise _no_column(body, row, origins[row])
            columns = [columns[position] for position in order]
        origins = origins or labels
    return _Layout(body, columns, origins)


def read_costs(table: Table, columns: list[int], ignored: Bools) -> tuple[Floats, str | None]:
    """Shape (rows, columns), and `min` if written as 1:05. `ignored` cells may hold any text."""
    costs = table.numbers_or_nan(columns, missing=FORBIDDEN)
    costs[ignored] = 0
    plain = np.isfinite(costs) & (costs != 0)
    timed, faults = False, Faults()
    for row in np.flatnonzero(np.isnan(costs).any(axis=1)).tolist():
        cells = table.row(row)
        for column in np.flatnonzero(np.isnan(costs[row])).tolist():
            cell, name = cells[columns[column]], table.column_name(columns[column])
            if (minutes := duration_minutes(cell)) is None:
                way_out = "For a leg that cannot be used, leave the cell empty or write inf."
                cause = NOT_COMPUTED if cell.startswith("=") else f"not a cost. {way_out}"
                faults.add(table.error(row, f"{shown(cell)} in {name} is {cause}"))
                break
            costs[row, column], timed = minutes, True
    faults.check()
    if timed and plain.any():
        row, column = divmod(int(plain.argmax()), len(columns))
        raise table.error(
            row,
            f"{shown(table.row(row)[columns[column]])} is a plain number, and other costs are "
            "times. Write them all alike, such as 1:05.",
        )
    return costs, "min" if timed else None


def match_labels(wanted: list[str], offered: list[str]) -> list[int] | None:
    """Where each wanted label is among those offered, if the two name the same stops."""
    if wanted == offered:
        return list(range(len(wanted)))
    for key in (str, checks.label_key):
        position_of = {key(label): position for position, label in enumerate(offered)}
        order = [position_of.get(key(label), -1) for label in wanted]
        if sorted(order) == list(range(len(offered))):
            return order
    return None


def has_blank_diagonal(table: Table) -> bool:
    """Whether a square table's diagonal holds only zeros, or only one word or filler."""
    columns = filled_columns(table)[-len(table) :]
    rows = range(min(len(table), len(columns)))
    return len({table.grid.cell(row, columns[row]) for row in rows}) == 1


def is_labelled_twice(table: Table) -> bool:
    """Whether most labels down the side are also along the top, which only a matrix has."""
    return _label_column(table.below(_title_rows(table))) is not None


def _label_column(table: Table) -> int | None:
    """The first column, or another one of text, most of whose cells name a column of costs."""
    if len(table) < 2 or is_number(table.cells(0)[0]):
        return None
    top, first = checks.label_keys(table.cells(0)), table.row(1)
    margin, *others = (column for column, cell in enumerate(first) if cell)
    rows = range(1, min(len(table), SAMPLE_ROWS))
    for column in [margin, *(other for other in others if not is_cost(first[other]))][:SAMPLE_ROWS]:
        side = {checks.label_key(table.grid.cell(row, column)) for row in rows}
        places = [c for c, key in enumerate(top) if key in side and c != column]
        shared = {top[c] for c in places} - set(FORBIDDEN)
        named = not all(map(is_number, shared)) or (len(shared) > 1 and len(table) <= len(top))
        if named and 2 * len(shared) > len(side) and are_mostly_costs([first[c] for c in places]):
            return column
    return None


def is_cost(cell: str) -> bool:
    if is_number(cell) or cell.lower().lstrip("+-") in (*FORBIDDEN, "inf", "infinity", "nan"):
        return True
    # 5D or 12h is more often a stop's label than a duration.
    return (":" in cell or " " in cell or "min" in cell) and duration_minutes(cell) is not None


def are_mostly_costs(cells: list[str]) -> bool:
    return are_mostly(is_cost, cells)


def _title_rows(table: Table) -> int:
    """The rows at the top that hold one or two cells with text in them, such as a date."""
    for row in range(table.title_rows(), len(table)):
        filled = [cell for cell in table.cells(row) if cell]
        if len(filled) > 2 or len(table) - row < 4 or all(map(is_cost, filled)):
            return row if any(map(is_cost, filled)) or row < len(table) - 1 else 0
    return 0


def filled_columns(table: Table, header: list[str] | None = None) -> list[int]:
    """All columns but the empty margins of a sheet, or the one after a delimiter at line ends."""
    # A column of the matrix itself is empty too if its stop cannot be reached.
    needed = len(table) + (not is_cost(next(filter(None, table.cells(-1)))))
    named = [column for column, label in enumerate(header or table.header or ()) if label]
    first, end = table.margins()
    end = min(table.width, max(end, needed, *(column + 1 for column in named)))
    return list(range(max(0, min(first, end - needed, *named)), end))


def _has_header(table: Table, stops: int | None) -> bool:
    columns = filled_columns(table)
    corner, *top = table.row(0)[columns[0] : columns[-1] + 1]
    if sum(not is_cost(cell) for cell in top) * 2 > len(list(filter(None, top))):
        return True
    if stops is not None and len(table) == stops + 1:
        return True
    if len(table) == stops and (is_cost(corner) or has_blank_diagonal(table)):
        return False
    if len(table) == len(columns) + 1:
        # Data frames write their columns' positions.
        return [corner, *top] == list(map(str, range(len(columns))))
    side = table.below(1).column(columns[0])
    if not top or is_number(corner) or len(set(top)) < len(top) or sorted(top) != sorted(side):
        return False
    return _numbers_are_labels(table, top)


def _numbers_are_labels(table: Table, top: list[str]) -> bool:
    """Numbers along the top and the side are labels, or else the costs of a symmetric matrix."""
    if not all(map(str.isdecimal, top)):
        return False
    if not has_blank_diagonal(table) or any(len(cell) > 1 and cell[0] == "0" for cell in top):
        return True
    ordered = all((len(a), a) < (len(b), b) for a, b in pairwise(top))
    if len(top) > 1 and (ordered or min(map(len, top)) > 5):
        raise table.error(
            0,
            "this row could be the stops' labels, or the first stop's costs. In the top left "
            "cell, write a word such as id if they are labels, or 0 if they are costs.",
        )
    return False


def _destinations(table: Table, header: list[str], columns: list[int]) -> list[str]:
    # R writes no cell above the rows' labels.
    short = columns[0] == 1 and len(header) == len(columns) and header[0]
    labels = header if short else table.row(0)[columns[0] : columns[-1] + 1]
    if not all(labels) or any(header[columns[-1] + 1 :]):
        raise table.error(0, f"this row must have a label for each of {len(columns)} columns.")
    return labels


def _first_unmatched(origins: list[str], destinations: list[str]) -> int:
    left = set(destinations)
    row = 0
    while origins[row] in left:
        left.remove(origins[row])
        row += 1
    return row


def _no_column(body: Table, row: int, label: str) -> InputError:
    return body.error(
        row,
        f"the row {shown(label)} has no column of its own. A matrix has the same labels down the "
        "side as along the top. If this is a table of stops, choose their --columns.",
    )
