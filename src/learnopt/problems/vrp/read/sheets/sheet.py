"""A table whose columns have roles, read column by column with every bad cell reported."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.io.tables.distinct import Distinct
from learnopt.io.tables.faults import Faults
from learnopt.io.tables.grids import PackedRows
from learnopt.io.tables.names import name_key
from learnopt.io.tables.table import Reading, Table
from learnopt.io.text import shown
from learnopt.problems.vrp.model.validity import MAX_AMOUNT, are_amounts

_BLANKS = {"-", "\u2013", "\u2014"}
_UNLIMITED = ("unlimited", "no limit", "none", "∞")
_LETTER = re.compile(r"[^\W\d_]")
_MOST_ALIKE = 3
"""A column with more bad cells than this, and no good ones, is reported once."""


class Sheet:
    def __init__(self, table: Table, faults: Faults) -> None:
        """`table` is past `with_header`."""
        self.table, self.faults = table, faults
        self.header = table.header or ()
        self.roles: dict[str, int] = {}
        """The column that has each role, by the role's name in the manual."""
        self._cells: dict[int, list[str]] = {}
        self._distinct: dict[int, Distinct] = {}

    @classmethod
    def of_option(cls, option: str, cells: dict[str, str], faults: Faults) -> "Sheet":
        """An option's values as one row, so that they are read just as cells are."""
        table = Table.of_cells(Path(option), list(cells), [list(cells.values())])
        sheet = cls(table, faults)
        sheet.roles = {role: column for column, role in enumerate(cells)}
        return sheet

    def __len__(self) -> int:
        return len(self.table)

    def fault(self, row: int | None, message: str) -> None:
        self.faults.add(self.table.error(row, message))

    def column(self, column: int) -> list[str]:
        if column not in self._cells:
            distinct = self.distinct_in(column)
            self._cells[column] = distinct.by_row(distinct.texts, object).tolist()
        return self._cells[column]

    def distinct_in(self, column: int) -> Distinct:
        """A dash stands for an empty cell."""
        if column not in self._distinct:
            found = Distinct.of(self.table.column(column))
            if not _BLANKS.isdisjoint(found.texts):
                found = found.changed(lambda text: "" if text in _BLANKS else text)
            self._distinct[column] = found
        return self._distinct[column]

    def distinct(self, role: str) -> Distinct:
        if role in self.roles:
            return self.distinct_in(self.roles[role])
        return Distinct([""], np.zeros(len(self), np.int64))

    def texts(self, column: int) -> list[str]:
        """A column's filled cells, each once."""
        return list(filter(None, self.distinct_in(column).texts))

    def cells(self, role: str) -> list[str]:
        return self.column(self.roles[role]) if role in self.roles else [""] * len(self)

    def title(self, role: str) -> str:
        return self.header[self.roles[role]] if role in self.roles else role

    def has(self, role: str) -> bool:
        return role in self.roles and any(self.distinct(role).texts)

    def free_columns(self) -> list[int]:
        """Those that have no role yet. One whose name begins with `note` never gets one."""
        return [
            column
            for column, name in enumerate(self.header)
            if column not in self.roles.values() and not name.casefold().startswith("note")
        ]

    def refuse(self, role: str, rows: Collection[int], wanted: str) -> None:
        """Report the cells of these rows, which are not what is `wanted`."""
        if not rows:
            return
        cells, title = self.cells(role), self.title(role)
        if len(rows) > _MOST_ALIKE and len(rows) == sum(map(bool, cells)):
            first = next(iter(rows))
            cause = f"{title} is {shown(cells[first])}, and no other row of it can be read either."
            self.fault(first, f"{cause} {wanted} {carry_along(title)}")
            return
        for row in rows:
            if cells[row].startswith("="):
                self.faults.add(self.table.not_a_number(row, self.roles[role]))
            else:
                self.fault(row, f"{title} is {shown(cells[row])}. {wanted}")

    def amounts(
        self, role: str, empty: float, skip: Collection[str] = (), whole: bool = False
    ) -> Floats:
        """Numbers of 0 or more. A limit, whose `empty` is inf, may also say that it is none.

        The cells in `skip` count as empty.
        """
        values = np.full(len(self), empty)
        if not self.has(role):
            return values
        # `12 kg` is 12 in a column that has kg in its name.
        words = "|".join(re.findall(r"[^\W\d_][^\W_]*", f"{self.title(role)} {role}"))
        unit = re.compile(rf"(?<=\d)\s?(?:{words})$", re.IGNORECASE)
        cells = self.distinct(role)
        if skip or _LETTER.search("".join(cells.texts)):
            cells = cells.changed(lambda text: "" if text in skip else unit.sub("", text))
        self.table.readings[self.roles[role]] = Reading((self.roles[role],))
        with self.faults.collecting():
            read = self.numbers_in(cells.texts, cells.first_rows().tolist(), _UNLIMITED)
            good = are_amounts(read, empty == math.inf) & (
                read == np.floor(read) if whole else True
            )
            values = np.where(good, read, empty)[cells.codes]
            filled = cells.by_row(list(map(bool, cells.texts)), bool)
            bad = np.flatnonzero(filled & ~good[cells.codes]).tolist()
            kind = "whole number" if whole else "number"
            self.refuse(role, bad, f"Give a {kind} from 0 to {MAX_AMOUNT:g}, or leave it empty.")
        return values

    def numbers_in(
        self, texts: list[str], rows: Sequence[int], missing: Collection[str] = ()
    ) -> Floats:
        """As `numbers_or_nan`, for texts that were taken from these rows."""
        grid = PackedRows(texts, np.ones(len(texts), np.int64))
        lines = list(map(self.table.lines.__getitem__, rows))
        alone = replace(self.table, grid=grid, lines=lines, header=("",), readings={})
        return alone.numbers_or_nan([0], missing)[:, 0]

    def note(self, subject: str) -> str:
        """Which columns were used as what, and which were not."""
        used = [
            self.header[column] + f" as {role}" * (name_key(self.header[column]) != name_key(role))
            for role, column in sorted(self.roles.items(), key=lambda item: item[1])
        ]
        others = [
            self.table.column_name(column)
            for column, name in enumerate(self.header)
            if column not in self.roles.values() and (name or any(self.column(column)))
        ]
        carried = f"; only carried along: {', '.join(others)}" if others else ""
        return f"columns of {subject}: {', '.join(used) or 'none'}{carried}"


def listed(cell: str) -> list[str]:
    """The entries of a cell such as `fridge, tail lift`."""
    return [entry for part in re.split(r"[,;|+/\n]", cell) if (entry := part.strip())]


def carry_along(title: str) -> str:
    return f"If it is no rule, call it {shown(f'note {title}', 60)}."
