"""The stops in a plan that --output wrote, so that they can be planned again."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from learnopt.io.tables.reader import pack_rows
from learnopt.io.tables.table import SAMPLE_ROWS, Table
from learnopt.problems.vrp.write.workbook import SUMMARY, UNSERVED

_ADDED = re.compile(r"(trip_number|to_collect|load|distance|reason)(?:_(.*?))??(?:_\d+)?")
"""The columns that follow the user's own in a plan with no times."""
_DEPOT_STEPS = ("start", "reload", "end")


def stops_of_table(table: Table) -> Table:
    """The user's own columns, and each depot once. Any other table stays as it is."""
    header = table.cells(0)
    if [_base(name) for name in header[:3]] != ["vehicle", "order", "step"]:
        return table
    reasons = [column for column, name in enumerate(header) if _base(name) == "reason"]
    if not reasons:
        return table
    end = reasons[-1] + 1
    own = [*range(3, _first_added(header[:end])), *range(end, len(header))]
    rows = ((table.lines[row], table.row(row)) for row in range(len(table)))
    steps = ((line, cells[2], [cells[column] for column in own]) for line, cells in rows)
    return replace(pack_rows(table.path, _stops(steps), table.delimiter), sheet=table.sheet)


def is_plan_workbook(sheets: Sequence[str]) -> bool:
    return list(sheets[:2]) == [SUMMARY, UNSERVED]


def stops_of_workbook(sheets: Mapping[str, Table]) -> Table:
    """The drivers' sheets, and then the unserved. Rows are numbered as if all were one sheet."""
    steps: list[tuple[str, list[str]]] = []
    tables = [table for name, table in sheets.items() if name not in (SUMMARY, UNSERVED)]
    width = 0
    for table in [*tables, *(sheets[name] for name in (UNSERVED,) if name in sheets)]:
        rows = [table.row(row) for row in range(len(table))]
        tops = (
            r for r, row in enumerate(rows[:SAMPLE_ROWS]) if _base(row[0]) in ("order", "reason")
        )
        if (top := next(tops, None)) is not None:
            width = width or _first_added(rows[top])
            steps += [(cells[0], cells[1:width]) for cells in rows[top + bool(steps) :]]
    numbered = ((line, step, cells) for line, (step, cells) in enumerate(steps, 1))
    return pack_rows(next(iter(sheets.values())).path, _stops(numbered), None)


def _stops(steps: Iterable[tuple[int, str, list[str]]]) -> Iterator[tuple[int, list[str]]]:
    depots = set()
    for line, step, cells in steps:
        if step not in ("break", "line") and not (step in _DEPOT_STEPS and tuple(cells) in depots):
            yield line, cells
        if step in _DEPOT_STEPS:
            depots.add(tuple(cells))


def _first_added(header: Sequence[str]) -> int:
    """They come last. A name that is there twice is the user's own the first time."""
    first, seen = len(header), set[str]()
    header = [name.replace(" ", "_") for name in header]
    # In a plan with times, they begin with the arrival, the wait and the service's start.
    for column in reversed(range(1, len(header) - 2)):
        if (_base(header[column]), _base(header[column + 2])) == ("arrival", "service_start"):
            return column
    while first > 1 and _ADDED.fullmatch(name := header[first - 1]) and _base(name) not in seen:
        first -= 1
        seen.add(_base(name))
    return first


def _base(name: str) -> str:
    """Without the number that keeps an added column apart from the user's."""
    return re.sub(r"[_ ]\d+$", "", name)
