"""The text formats of the public knapsack benchmarks. Each holds its own capacity."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from learnopt.io.tables.grids import PackedRows
from learnopt.io.tables.numbers import SEPARATOR
from learnopt.io.tables.reader import filled_rows
from learnopt.io.tables.table import Table
from learnopt.io.text import shown, stem_of, suffix_of
from learnopt.problems.knapsack.instance import MAX_ITEMS, Knapsack
from learnopt.problems.knapsack.item_table import item_numbers, parse_capacity

_NUMBER = r"[-+]?[\d.]+(?:[eE][-+]?\d+)?"
_END = r"[ \t]*(?:\n\s*|$)"
_PISINGER = re.compile(r"\s*\S[^\n]*\n\s*n[ \t]+\d+[ \t]*\n\s*c[ \t]")
_PLAIN = re.compile(rf"\s*(\d{{1,18}})[ \t]+{_NUMBER}{_END}(?:{_NUMBER}[ \t]+{_NUMBER}{_END}|$)")
_JOOKEN = re.compile(rf"\s*\d+{_END}\d+[ \t]+{_NUMBER}[ \t]+{_NUMBER}{_END}")
_OWN_SUFFIXES = ("", ".kp", ".in")


def format_of(path: Path, text: str) -> str | None:
    """The benchmark format that a text is in, if any.

    Two of them resemble a list of coordinates. So unless the file is named as such files are, its
    count must be right too.
    """
    head = text[:1000]
    if _PISINGER.match(head):
        return "pisinger"
    own_name = suffix_of(path) in _OWN_SUFFIXES
    if _JOOKEN.match(head) and (own_name or len(text.rstrip().rpartition("\n")[2].split()) == 1):
        return "jooken"
    if plain := _PLAIN.match(head):
        if own_name:
            return "knapsack"
        count, rows = int(plain[1]), [line for line in text.split("\n") if line.strip()]
        solved = len(rows) == count + 2 and _is_solution(rows[-1].split(), count)
        if solved or len(rows) == count + 1:
            return "knapsack"
    return None


def read_plain(path: Path, text: str) -> list[Knapsack]:
    """`count capacity`, then `value weight` for each item, and perhaps a solution."""
    table = _lines(path, text)
    count, capacity = _cells(table, 0, "count capacity")
    items = _items(table, 1, _count(table, 0, count), "value weight")
    end = 1 + len(items)
    _expect_end(table, end + (end < len(table) and _is_solution(table.cells(end), len(items))))
    return [_knapsack(items, _capacity(table, 0, capacity), stem_of(path))]


def read_jooken(path: Path, text: str) -> list[Knapsack]:
    """`count`, then `id value weight` for each item, then `capacity`."""
    table = _lines(path, text)
    items = _items(table, 1, _count(table, 0, *_cells(table, 0, "count")), "id value weight")
    end = 1 + len(items)
    capacity = _capacity(table, end, *_cells(table, end, "capacity"))
    _expect_end(table, end + 1)
    return [_knapsack(items, capacity, stem_of(path))]


def read_pisinger(path: Path, text: str) -> list[Knapsack]:
    """Blocks: a name, `n`, `c`, `z`, `time`, `id,value,weight,chosen` for each item, dashes."""
    table, row, instances = _lines(path, text.replace(",", " ")), 0, []
    while row < len(table):
        name, fields = " ".join(table.cells(row)), {}
        row += 1
        while row < len(table) and table.cells(row)[0] in ("n", "c", "z", "time"):
            key, number = _cells(table, row, "key number")
            fields[key] = (row, number)
            row += 1
        if "n" not in fields or "c" not in fields:
            raise table.error(row - 1, f"{shown(name)} needs the lines 'n COUNT' and 'c CAPACITY'.")
        items = _items(table, row, _count(table, *fields["n"]), "id value weight chosen")
        instances.append(_knapsack(items, _capacity(table, *fields["c"]), name))
        row += len(items)
        if row < len(table) and SEPARATOR.join(table.cells(row)).strip("-"):
            raise table.error(
                row, f"expected '-----' after the {len(items)} items of {shown(name)}."
            )
        row += 1
    return instances


def _lines(path: Path, text: str) -> Table:
    packed = list(map(SEPARATOR.join, map(str.split, text.split("\n"))))
    return Table(path, *filled_rows(packed, range(1, len(packed) + 1)), " ")


def _cells(table: Table, row: int, layout: str) -> list[str]:
    if row >= len(table):
        raise table.error(None, f"it ends where '{layout}' should follow. Is it truncated?")
    cells = table.cells(row)
    if len(cells) != layout.count(" ") + 1:
        raise table.error(row, f"expected '{layout}', not {shown(' '.join(cells))}.")
    return cells


def _count(table: Table, row: int, text: str) -> int:
    if not (text.isdecimal() and len(text) < 20 and int(text) <= MAX_ITEMS):
        raise table.error(row, f"the count of items must be 0 to {MAX_ITEMS:,}, not {shown(text)}.")
    return int(text)


def _capacity(table: Table, row: int, text: str) -> float:
    return parse_capacity(text, str(table.error(row, "the capacity")))


def _items(table: Table, first: int, count: int, layout: str) -> Table:
    if first + count > len(table):
        raise table.error(
            len(table) - 1,
            f"the file ends after {len(table) - first} of {count} items. Is it truncated? "
            "If it is not a knapsack, give --format.",
        )
    rows = slice(first, first + count)
    header = tuple(layout.split())
    for row in np.flatnonzero(table.grid.widths[rows] != len(header))[:1].tolist():
        _cells(table, first + row, layout)
    assert isinstance(table.grid, PackedRows)
    return replace(table, grid=table.grid.part(rows), lines=table.lines[rows], header=header)


def _is_solution(cells: list[str], count: int) -> bool:
    return len(cells) == count and set(cells) <= {"0", "1"}


def _expect_end(table: Table, row: int) -> None:
    if row < len(table):
        raise table.error(
            row,
            "there are more lines than the count on the first line allows. "
            "Correct the count or, if this is not a knapsack, give --format.",
        )


def _knapsack(items: Table, capacity: float, name: str) -> Knapsack:
    header = items.header or ()
    weights, values = item_numbers(items, [header.index("weight")], header.index("value"))
    labels = items.column(0) if "id" in header else None
    return Knapsack(weights=weights, values=values, capacity=capacity, labels=labels, name=name)
