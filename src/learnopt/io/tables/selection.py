"""The rows of a table that count: those that --where keeps, and none that adds up the others."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from learnopt.core.arrays import Bools
from learnopt.core.errors import InputError
from learnopt.io.tables.cells import cell_of
from learnopt.io.tables.distinct import Distinct
from learnopt.io.tables.numbers import is_number
from learnopt.io.tables.options import EVERY_OTHER, TableOptions
from learnopt.io.tables.table import Reading, Table
from learnopt.io.tables.vocabulary.words import plain, spellings
from learnopt.io.tables.writer import unused_name
from learnopt.io.text import did_you_mean, shown

_TOTALS = frozenset(spellings("sum"))


def with_roles(table: Table, options: TableOptions) -> Table:
    roles = {column: role for column, role in options.roles.items() if column != EVERY_OTHER}
    return replace(table, roles=roles) if roles else table


def selected(table: Table, options: TableOptions, known_roles: Collection[str]) -> Table:
    """For a table that is read alone, past `with_header`: its rows that count."""
    check_columns("--role", table.roles, [table])
    for column, role in table.roles.items():
        if role not in known_roles:
            choices = ", ".join(known_roles)
            raise table.error(None, f"{shown(column)} cannot be {shown(role)}. Give {choices}.")
    table = without_totals(table)
    return table.only(rows_of(table, options)) if options.kept_cells else table


def rows_of(table: Table, options: TableOptions) -> list[int]:
    """Those that --where keeps. There is at least one."""
    check_columns("--where", options.kept_cells, [table])
    if not (kept := rows_kept(table, options.kept_cells)).any():
        raise table.error(None, "--where keeps none of its rows.")
    return list(np.flatnonzero(kept).tolist())


def check_columns(option: str, names: Collection[str], tables: Sequence[Table]) -> None:
    header = [name for table in tables for name in table.header or ()]
    for name in names:
        if not any(table.columns_called(name) for table in tables):
            hint = did_you_mean(name, header) or f" The columns are: {tables[0].listed_header()}."
            raise tables[0].error(None, f"there is no column {shown(name)} for {option}.{hint}")


def rows_kept(table: Table, kept_cells: Mapping[str, Sequence[object]]) -> Bools:
    """A cell that is a list, such as `Mon, Wed`, is kept for any of its entries.

    A name that ends in `!` drops the rows that have the cells.
    """
    kept = np.ones(len(table), bool)
    for name, wanted in kept_cells.items():
        keys = {cell_key(cell_of(each)) for each in wanted}
        for column in table.columns_called(name):
            cells = Distinct.of(table.column(column))
            if name.endswith("!"):
                kept &= cells.by_row([cell_key(text) not in keys for text in cells.texts], bool)
                continue
            entries = ([text, *filter(None, re.split("[,;/]", text))] for text in cells.texts)
            kept &= cells.by_row([not keys.isdisjoint(map(cell_key, e)) for e in entries], bool)
    return kept


def cell_key(cell: str) -> str:
    """A cell without its case, its accents, its spacing and a full stop after it."""
    return " ".join(plain(cell).rstrip(". ").split())


def without_totals(table: Table, places: Sequence[int] = ()) -> Table:
    """Without a last row that adds up the others, or any row that says total and has no place.

    `places` are the columns of the coordinates.
    """
    totals = {len(table) - 1} if len(table) > 1 and _is_total(table) else set[int]()
    for column in places[:1]:
        for row in [
            row for row, cell in enumerate(table.column(column)) if not cell[-1:].isdigit()
        ]:
            cells = table.row(row)
            has_place = any(re.search(r"\d", cells[each]) for each in places)
            if not has_place and any(_TOTALS.intersection(_words(c)[-1:]) for c in cells):
                totals.add(row)
    return table.only([row for row in range(len(table)) if row not in totals]) if totals else table


def roles_by_name(table: Table, roles: Mapping[int, str]) -> dict[str, str]:
    """Each column's role, as a result has it. Those that have none are notes."""
    named: dict[str, str] = {}
    for column in range(table.width):
        name = table.column_name(column)
        if column in roles or (table.header and table.header[column]) or any(table.column(column)):
            name = unused_name(name, list(named)) if name in named else name
            named[name] = roles.get(column, "note")
    return named


def _is_total(table: Table) -> bool:
    """Whether the last row says so, or is alone in having no text, and holds the columns' sums."""
    last = table.row(len(table) - 1)
    numeric = [column for column, cell in enumerate(last) if is_number(cell)]
    texts = [cell for cell in last if cell and not is_number(cell)]
    says_total = any(_TOTALS.intersection(_words(text)) for text in texts)
    if not says_total and (texts or len(table) < 3 or not table.text_columns()):
        return False
    sums = []
    for column in numeric:
        with suppress(InputError), np.errstate(all="ignore"):
            *others, total = table.values_by(Reading((column,)))[:, 0]
            sums.append(bool(total) and np.isclose(np.nansum(others), total, rtol=1e-4))
    return bool(sums) and (all(sums) or (says_total and 2 * sum(sums) >= len(sums)))


def _words(cell: str) -> list[str]:
    """Those before any bracket, as in `Total (12 orders)`."""
    return re.findall(r"[^\W\d_]+", cell.casefold().partition("(")[0])
