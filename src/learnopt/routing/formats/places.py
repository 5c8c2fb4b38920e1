"""Coordinates for stops that have none, from the table of --places."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from learnopt.core.errors import InputError
from learnopt.io.source import Source
from learnopt.io.tables.cells import cell_of
from learnopt.io.tables.faults import refuse_all
from learnopt.io.tables.names import name_key
from learnopt.io.tables.notation import decimal_mark
from learnopt.io.tables.table import Table
from learnopt.io.tables.vocabulary.roles import NOTE, role_of
from learnopt.io.tables.vocabulary.words import concepts_in, plain
from learnopt.io.text import shown
from learnopt.routing.formats import coordinates, stops

_OF_A_PLACE = ("window", "closed", "service", "setup", "skills")
"""What the roles begin with that a table of customers may hold beside their coordinates."""


class _Link(NamedTuple):
    column: int
    """Of the stops."""
    rows: list[list[int]]
    """For each stop that has no coordinates, a row for each different place with the same cell."""


def with_places(table: Table, given: object, with_rules: bool = False) -> Table:
    """`table` is past `with_header`. It gets columns for the coordinates if it has none.

    `with_rules` also adds the places' columns such as opening hours, names and addresses, if it
    lacks them.
    """
    known, layout = _known_places(given)
    if table.header is None:
        raise table.error(None, "beside --places, it needs a header.")
    table, own = _with_coordinate_columns(table, layout.geographic, known.path)
    unjoined = table
    rules = _rules_only_in(known, table) if with_rules else []
    notes = _notes_only_in(known, table, layout.coordinates) if with_rules else []
    added = [*notes, *rules]
    # As notes, they leave the stops' labels as they are.
    roles = dict.fromkeys(map(known.column_name, notes), NOTE) | dict(table.roles)
    table = replace(table, roles=roles)
    table = table.under([*(table.header or ()), *map(known.column_name, added)])
    rows = [table.row(row) for row in range(len(table))]
    lacking = [row for row, cells in enumerate(rows) if not any(cells[c] for c in own)]
    points = list(map(tuple, coordinates.read_points(known, layout)[:, :2].tolist()))
    links = list(_links(unjoined, lacking, known, layout.coordinates, points))
    if lacking and not links:
        raise table.error(
            None,
            f"it shares no column with {known.path}, whose columns are: {known.listed_header()}. "
            "Give the customers' numbers, or the postcodes, the same name in both.",
        )
    if not lacking:
        return table
    links.sort(key=lambda link: -len(set(table.column(link.column))))
    best = max(links, key=lambda link: list(map(len, link.rows)).count(1))
    mark = decimal_mark(table)
    refuse_all(
        table.error(
            row,
            f"{table.column_name(best.column)} is {shown(rows[row][best.column])}, and "
            f"{known.path} has {'several places' if found else 'no place'} for that. Correct "
            "either, or give this row its coordinates.",
        )
        for row, found in zip(lacking, best.rows, strict=True)
        if len(found) != 1
    )
    for row, (found,) in zip(lacking, best.rows, strict=True):
        for column, value in zip(own, points[found], strict=True):
            rows[row][column] = cell_of(value).replace(".", mark)
        rows[row][unjoined.width :] = [known.row(found)[column] for column in added]
    origins = {table.lines[row]: found for row, (found,) in zip(lacking, best.rows, strict=True)}
    return replace(table.with_rows(rows, table.lines), placed_by=(known, origins))


def _known_places(given: object) -> tuple[Table, coordinates.Layout]:
    """The rows that have coordinates."""
    if not isinstance(given, Table):
        if (source := Source(given)).is_object:
            raise InputError("places= takes a path, a frame or a list of dicts.")
        given = source.table.with_header(stops.NAMES)
    layout = coordinates.found_layout(given, None)
    rows = [row for row, cell in enumerate(given.column(layout.coordinates[0])) if cell]
    if not rows:
        raise given.error(None, "none of its rows has coordinates.")
    return (given if len(rows) == len(given) else given.only(rows)), layout


def _rules_only_in(known: Table, table: Table) -> list[int]:
    def roles(of: Table) -> list[str]:
        named = zip(of.names, of.sample_columns, strict=False)
        found = (role_of("stops", name, cells) if cells else None for name, cells in named)
        return [each.role if each else "" for each in found]

    own = {role.partition("_")[0] for role in roles(table)}
    return [
        column
        for column, role in enumerate(roles(known))
        if role.startswith(_OF_A_PLACE) and role.partition("_")[0] not in own
    ]


def _notes_only_in(known: Table, table: Table, axes: list[int]) -> list[int]:
    """Its columns of text that cannot be a rule, such as names and addresses."""
    found = []
    for column in sorted({*known.text_columns()} - {*axes}):
        name = known.column_name(column)
        role = role_of("stops", name, known.sample_columns[column])
        if role and role.role == NOTE and not any(_are_alike(name, own) for own in table.names):
            found.append(column)
    return found


def _with_coordinate_columns(
    table: Table, geographic: bool, other: Path
) -> tuple[Table, list[int]]:
    if not coordinates.has_named_coordinates(table):
        names = ["latitude", "longitude"] if geographic else ["x", "y"]
        return table.under([*(table.header or ()), *names]), [table.width, table.width + 1]
    layout = coordinates.found_layout(table, None)
    if layout.geographic != geographic or len(layout.coordinates) != 2:
        wanted = "latitude and longitude" if geographic else "x and y"
        raise table.error(None, f"beside {other}, its coordinates must be two columns: {wanted}.")
    return table, layout.coordinates


def _links(
    table: Table, lacking: list[int], known: Table, axes: list[int], points: list[tuple[float, ...]]
) -> Iterator[_Link]:
    """By the columns that both have, or else by any two of text."""
    pairs = [(a, b) for a in range(table.width) for b in range(known.width) if b not in axes]
    names = [(table.column_name(a), known.column_name(b)) for a, b in pairs]
    shared = [pair for pair, (a, b) in zip(pairs, names, strict=True) if _are_alike(a, b)]
    own_texts = table.text_columns()
    known_texts = known.text_columns()
    of_text = [(a, b) for a, b in pairs if a in own_texts and b in known_texts]
    for own, theirs in shared or of_text:
        by_key: dict[str, dict[tuple[float, ...], int]] = {}
        for row, (cell, point) in enumerate(zip(known.column(theirs), points, strict=True)):
            by_key.setdefault(_key(cell), {}).setdefault(point, row)
        by_key.pop("", None)
        cells = table.column(own)
        found = [list(by_key.get(_key(cells[row]), {}).values()) for row in lacking]
        if shared or any(found):
            yield _Link(own, found)


def _are_alike(first: str, second: str) -> bool:
    """As `Customer No` and `customer_id` are."""
    kinds = [concepts_in(name) & {"customer", "stop", "id", "name"} for name in (first, second)]
    return name_key(first) == name_key(second) or (len(kinds[0]) > 1 and kinds[0] == kinds[1])


def _key(cell: str) -> str:
    """Postcodes are typed with a space and without, and a spreadsheet drops their first zeros."""
    return re.sub(r"^0+(?=\d+$)", "", re.sub(r"[\s-]", "", plain(cell)))
