"""A table whose columns have roles, read column by column with every bad cell reported."""

import math
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.core.options import flag
from learnopt.io.tables.cells import cell_of
from learnopt.io.tables.distinct import Distinct
from learnopt.io.tables.faults import Faults
from learnopt.io.tables.grids import PackedRows
from learnopt.io.tables.names import name_key
from learnopt.io.tables.notation import without_thousands
from learnopt.io.tables.selection import cell_key, roles_by_name
from learnopt.io.tables.table import Reading, Table
from learnopt.io.tables.units import split_amount, unit_among, unit_in_brackets
from learnopt.io.tables.vocabulary.cells import SAMPLE, answer_of
from learnopt.io.tables.vocabulary.roles import NOTE
from learnopt.io.tables.vocabulary.words import all_concepts_in, concepts_in, plain
from learnopt.io.text import as_argument, shown
from learnopt.problems.vrp.model.validity import MAX_AMOUNT, are_amounts

BLANKS = {"-", "--", "\u2013", "\u2014", "n/a", "N/A", "NULL", "null"}
_UNLIMITED = ("unlimited", "no limit", "none", "∞")
_LETTER = re.compile(r"[^\W\d_]")
_MOST_ALIKE = 3
"""A column with more bad cells than this, and no good ones, is reported once."""
_AMOUNTS = ("demand", "pickup", "capacity")
_COPY = " #"
"""Before the number of a further column with the same role."""


class Sheet:
    def __init__(self, subject: str, table: Table, faults: Faults) -> None:
        """`subject` is `stops` or `vehicles`, and `table` is past `with_header`."""
        self.subject, self.table, self.faults = subject, table, faults
        self.header = table.header or ()
        self.roles: dict[str, int] = {}
        """The column that has each role, by the role's name in the manual."""
        self.notes: set[int] = set()
        """The columns that are known to be only carried along."""
        self.given = dict(table.given_roles)
        """By column, what --role says."""
        self.decimal_mark: str | None = None
        """That of the export, where its numbers show it."""
        self._cells: dict[int, list[str]] = {}
        self._words: dict[int, str] = {}
        self._distinct: dict[int, Distinct] = {}

    @classmethod
    def of_option(cls, option: str, cells: Mapping[str, object], faults: Faults) -> "Sheet":
        """An option's values as one row, so that they are read just as cells are."""
        row = [str(cell_of(cell)) for cell in cells.values()]
        sheet = cls(option, Table.of_cells(Path(option), list(cells), [row]), faults)
        sheet.roles = {role: column for column, role in enumerate(cells)}
        return sheet

    def option(self, role: str, given: object) -> "Sheet":
        """The option that fills a column's empty cells. It is refused if there are none."""
        if given is not None and self.has(role) and all(self.distinct(role).texts):
            self.fault(None, f"{flag(role)} does not apply, since each row has its own.")
        return Sheet.of_option(flag(role), {role: given}, self.faults)

    def __len__(self) -> int:
        return len(self.table)

    def over(self, table: Table) -> "Sheet":
        """The same roles, for other rows."""
        sheet = Sheet(self.subject, table, self.faults)
        sheet.roles, sheet.notes, sheet.given = self.roles, self.notes, self.given
        sheet.decimal_mark = self.decimal_mark
        return sheet

    def only(self, rows: Sequence[int]) -> "Sheet":
        is_all = len(rows) == len(self) and list(rows) == list(range(len(self)))
        return self if is_all else self.over(self.table.only(rows))

    def fault(self, row: int | None, message: str) -> None:
        self.faults.add(self.table.error(row, message))

    def name(self, column: int) -> str:
        """What a column is read as: its role of --role, or else its name in the header."""
        given = self.given.get(column)
        return self.header[column] if given is None else given.partition(":")[0].strip()

    def concepts(self, column: int) -> frozenset[str]:
        return concepts_in(self.name(column))

    def chosen_cells(self, column: int) -> set[str] | None:
        """The keys of the cells that --role lists after a colon, if it does."""
        _, colon, cells = self.given.get(column, "").partition(":")
        return {*map(cell_key, [cells, *cells.split(",")])} if colon else None

    def give(self, role: str, column: int) -> str:
        """The key in `roles`, which is not the role itself if another column has that too."""
        key = f"{role}{_COPY}{column}" if role in self.roles else role
        self.roles[key] = column
        return key

    def keys_of(self, role: str) -> list[str]:
        return [key for key in self.roles if key.partition(_COPY)[0] == role]

    def free_columns(self) -> list[int]:
        """Those that have no role yet."""
        taken = {*self.roles.values(), *self.notes}
        return [column for column in range(len(self.header)) if column not in taken]

    def column(self, column: int) -> list[str]:
        if column not in self._cells:
            distinct = self.distinct_in(column)
            self._cells[column] = distinct.by_row(distinct.texts, object).tolist()
        return self._cells[column]

    def distinct_in(self, column: int) -> Distinct:
        """A dash stands for an empty cell."""
        if column not in self._distinct:
            found = Distinct.of(self.table.column(column))
            if not BLANKS.isdisjoint(found.texts):
                found = found.changed(lambda text: "" if text in BLANKS else text)
            self._distinct[column] = found
        return self._distinct[column]

    def distinct(self, role: str) -> Distinct:
        if role in self.roles:
            return self.distinct_in(self.roles[role])
        return Distinct([""], np.zeros(len(self), np.int64))

    def texts(self, column: int) -> list[str]:
        """A column's filled cells, each once."""
        return list(filter(None, self.distinct_in(column).texts))

    def sample(self, column: int) -> list[str]:
        """The first of the `texts`."""
        return list(filter(None, self.distinct_in(column).texts[: SAMPLE + 1]))

    def cells(self, role: str) -> list[str]:
        return self.column(self.roles[role]) if role in self.roles else [""] * len(self)

    def title(self, role: str) -> str:
        return self.table.column_name(self.roles[role]) if role in self.roles else role

    def has(self, role: str) -> bool:
        return role in self.roles and any(self.distinct(role).texts)

    def word_in_cells(self, column: int) -> str:
        """The commonest word after a number, such as the kg of `12 kg`, or nothing."""
        if column not in self._words:
            words = Counter(filter(None, (split_amount(cell)[1] for cell in self.sample(column))))
            self._words[column] = max(words, key=words.__getitem__, default="")
        return self._words[column]

    def unit(self, role: str, units: Collection[str]) -> str | None:
        """That of the plain numbers: in brackets in --role, or else in the column's name."""
        if role not in self.roles:
            return None
        name = self.name(self.roles[role])
        texts = (unit_in_brackets(name) or "", self.title(role), name)
        return next(filter(None, (unit_among(text, units) for text in texts)), None)

    def refuse(self, role: str, rows: Collection[int], wanted: str) -> None:
        """Report the cells of these rows, which are not what is `wanted`."""
        if not rows:
            return
        cells, title = self.cells(role), self.title(role)
        if len(rows) > _MOST_ALIKE and len(rows) == sum(map(bool, cells)):
            first = next(iter(rows))
            cause = f"{title} is {shown(cells[first])}, and no other row of it can be read either."
            way_out = f"If it is no rule, give --role {as_argument(f'{title}={NOTE}')}."
            self.fault(first, f"{cause} {wanted} {way_out}")
            return
        for row in rows:
            self.fault(row, f"{title} is {shown(cells[row])}. {wanted}")

    def answers(self, role: str) -> list[bool]:
        """Yes or no, or whether the cell is among those that --role lists."""
        cells = self.distinct(role)
        if role in self.roles and (chosen := self.chosen_cells(self.roles[role])) is not None:
            keys = ({cell_key(text), *map(cell_key, listed(text))} for text in cells.texts)
            return list(cells.by_row([not chosen.isdisjoint(each) for each in keys], bool).tolist())
        self.refuse(role, cells.rows_where(lambda cell: answer_of(cell) is None), "Give yes or no.")
        return list(cells.by_row([bool(answer_of(text)) for text in cells.texts], bool).tolist())

    def amounts(
        self,
        role: str,
        empty: float,
        skip: Collection[str] = (),
        whole: bool = False,
        units: Mapping[str | None, float] | None = None,
    ) -> Floats:
        """Numbers of 0 or more. A limit, whose `empty` is inf, may also say that it is none.

        The cells in `skip` count as empty. `units` has the factor for each unit that a cell may
        name, and under None that for a plain number.
        """
        values, units = np.full(len(self), empty), units or {None: 1.0}
        if not self.has(role):
            return values
        cells = self.distinct(role)
        if skip:
            cells = cells.changed(lambda text: "" if text in skip else text)
        texts, factors = cells.texts, np.full(len(cells.texts), units[None])
        if _LETTER.search("".join(texts)):
            parts = [self._number_and_factor(role, text, units) for text in texts]
            texts, factors = [text for text, _ in parts], np.array([factor for _, factor in parts])
        if role.startswith(_AMOUNTS) and self.header and self.table.lines[0] >= 0:
            texts = without_thousands(texts, self.decimal_mark)
        self.table.readings[self.roles[role]] = Reading((self.roles[role],))
        with self.faults.collecting():
            read = self.numbers_in(texts, cells.first_rows().tolist(), _UNLIMITED)
            # Rounding keeps 1.1 t from being a little more than 1,100 kg.
            read = np.where(factors == 1, read, np.round(read * factors, 9))
            good = are_amounts(read, empty == math.inf) & (
                read == np.floor(read) if whole else True
            )
            values = np.where(good, read, empty)[cells.codes]
            filled = cells.by_row(list(map(bool, cells.texts)), bool)
            bad = np.flatnonzero(filled & ~good[cells.codes]).tolist()
            kind = "whole number" if whole else "number"
            self.refuse(role, bad, f"Give a {kind} from 0 to {MAX_AMOUNT:g}, or leave it empty.")
        return values

    def _number_and_factor(
        self, role: str, cell: str, units: Mapping[str | None, float]
    ) -> tuple[str, float]:
        """A word after the number is a unit, or says again what the column holds."""
        number, word = split_amount(cell)
        if word and (unit := unit_among(word, list(filter(None, units)))):
            return number, units[unit]
        usual = self.word_in_cells(self.roles[role]) if role.startswith(_AMOUNTS) else ""
        name = f"{self.title(role)} {role} {usual if all_concepts_in(usual) else ''}"
        is_repeated = plain(word) in re.findall(r"[^\W_]+", plain(name))
        is_meant = is_repeated or all_concepts_in(word) & (all_concepts_in(name) | {"money"})
        return number if is_meant else cell, units[None]

    def numbers_in(
        self, texts: list[str], rows: Sequence[int], missing: Collection[str] = ()
    ) -> Floats:
        """As `numbers_or_nan`, for texts that were taken from these rows."""
        grid = PackedRows(texts, np.ones(len(texts), np.int64))
        lines = list(map(self.table.lines.__getitem__, rows))
        alone = replace(self.table, grid=grid, lines=lines, header=("",), readings={})
        return alone.numbers_or_nan([0], missing)[:, 0]

    def role_by_column(self) -> dict[int, str]:
        return {c: key.partition(_COPY)[0] for key, c in reversed(self.roles.items())}

    def columns(self) -> dict[str, str]:
        """Each column's role, by the column's name."""
        return roles_by_name(self.table, self.role_by_column())

    def summary(self) -> str:
        """Which columns were used as what, and which were not."""
        roles = self.columns()
        used = [
            name
            if name_key(name) == name_key(role) or (name, role) == ("name", "label")
            else f"{name} as {role}"
            for name, role in roles.items()
            if role != NOTE
        ]
        others = [name for name, role in roles.items() if role == NOTE]
        carried = f"; only carried along: {', '.join(others)}" if others else ""
        return f"columns of {self.subject}: {', '.join(used) or 'none'}{carried}"


def listed(cell: str) -> list[str]:
    """The entries of a cell such as `fridge, tail lift`."""
    return [entry for part in re.split(r"[,;|+/&\n、]", cell) if (entry := part.strip(" ."))]
