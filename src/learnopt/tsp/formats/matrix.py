"""A square table of costs, with rows as origins and with or without labels."""

from itertools import pairwise

import numpy as np

from learnopt.core.arrays import Bools, Floats
from learnopt.core.table import Table
from learnopt.core.table_numbers import is_number
from learnopt.core.text import shown, stem_of
from learnopt.tsp import checks
from learnopt.tsp.instance import TSP
from learnopt.tsp.metrics import Metric

FORBIDDEN = ("", "null", "none", "∞")
"""Beside inf, the ways to say that a leg cannot be used."""


def parse_matrix(table: Table, stops: int | None = None) -> TSP:
    """`table` is straight from the reader. The number of `stops`, if known, settles the layout."""
    table = table.below(_title_rows(table))
    checks.check_matrix_size(len(table) - 1, table.path)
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
                raise body.error(*_unmatched(origins, labels))
            columns = [columns[position] for position in order]
        origins = origins or labels
    costs = read_costs(body, columns, ignored=np.eye(size, dtype=bool))
    checks.settle_costs(costs, body.error)
    return TSP(Metric.MATRIX, costs=costs, labels=origins, name=stem_of(table.path))


def read_costs(table: Table, columns: list[int], ignored: Bools) -> Floats:
    """Shape (rows, columns). Any text may stand in the `ignored` cells."""
    costs = table.numbers_or_nan(columns, FORBIDDEN)
    costs[ignored] = 0
    if np.isnan(costs).any():
        row, column = divmod(int(np.isnan(costs).argmax()), len(columns))
        raise table.error(
            row,
            f"{shown(table.row(row)[columns[column]])} in {table.column_name(columns[column])} is "
            "not a cost. For a leg that cannot be used, leave the cell empty or write inf.",
        )
    return costs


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
    return len({table.row(row)[columns[row]] for row in rows}) == 1


def is_labelled_twice(table: Table) -> bool:
    """Whether most labels down the side are also along the top, which only a matrix has."""
    table = table.below(_title_rows(table))
    if len(table) < 2:
        return False
    top = table.cells(0)
    if is_number(top[0]):
        return False
    margin = next(column for column, cell in enumerate(table.cells(1)) if cell)
    side = {checks.label_key(table.row(row)[margin]) for row in range(1, min(len(table), 50))}
    shared = side.intersection(map(checks.label_key, top[1:])) - set(FORBIDDEN)
    named = not all(map(is_number, shared)) or (len(shared) > 1 and len(table) <= len(top))
    return named and 2 * len(shared) > len(side) and are_mostly_costs(table.cells(1)[margin + 1 :])


def is_cost(cell: str) -> bool:
    return is_number(cell) or cell.lower().lstrip("+-") in (*FORBIDDEN, "inf", "infinity", "nan")


def are_mostly_costs(cells: list[str]) -> bool:
    return 2 * sum(map(is_cost, cells)) >= len(cells)


def _title_rows(table: Table) -> int:
    """The rows at the top that hold one or two cells with text in them, such as a date."""
    for row in range(table.title_rows(), len(table)):
        filled = [cell for cell in table.cells(row) if cell]
        if len(filled) > 2 or len(table) - row < 4 or all(map(is_cost, filled)):
            return row if any(map(is_cost, filled)) or row < len(table) - 1 else 0
    return 0


def filled_columns(table: Table, header: list[str] | None = None) -> list[int]:
    """All columns but the empty margins of a sheet, or the one after a delimiter at line ends."""
    columns = list(range(table.width))
    # A column of the matrix itself is empty too if its stop cannot be reached.
    needed = len(table) + (not is_cost(next(filter(None, table.cells(-1)))))
    named = {column for column, label in enumerate(header or table.header or ()) if label}
    for side in (-1, 0):
        while len(columns) > needed and columns[side] not in named:
            if any(table.column(columns[side])):
                break
            columns.pop(side)
    return columns


def _has_header(table: Table, stops: int | None) -> bool:
    columns = filled_columns(table)
    corner, *top = (table.row(0)[column] for column in columns)
    if sum(not is_cost(cell) for cell in top) * 2 > len(list(filter(None, top))):
        return True
    if stops is not None:
        return len(table) == stops + 1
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
    labels = header if short else [table.row(0)[column] for column in columns]
    if not all(labels) or any(header[columns[-1] + 1 :]):
        raise table.error(0, f"this row must have a label for each of {len(columns)} columns.")
    return labels


def _unmatched(origins: list[str], destinations: list[str]) -> tuple[int, str]:
    left = set(destinations)
    row = 0
    while origins[row] in left:
        left.remove(origins[row])
        row += 1
    return row, (
        f"the row {shown(origins[row])} has no column of its own. A matrix has the same "
        "labels down the side as along the top. "
        "If this is a table of stops, choose their --columns."
    )
