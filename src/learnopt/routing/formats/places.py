"""Coordinates for stops that have none, from the table of --places."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from learnopt.core.errors import InputError
from learnopt.io.source import Source
from learnopt.io.tables.cells import cell_of
from learnopt.io.tables.faults import refuse_all
from learnopt.io.tables.names import name_key
from learnopt.io.tables.notation import decimal_mark
from learnopt.io.tables.table import Table
from learnopt.io.tables.vocabulary.words import concepts_in, plain
from learnopt.io.text import shown
from learnopt.routing.formats import coordinates, stops

_Place = tuple[str, ...]
"""The cells of a pair of coordinates."""


class _Link(NamedTuple):
    column: int
    """Of the stops."""
    places: list[set[_Place]]
    """For each stop that has none, those of the rows with the same cell."""


def with_places(table: Table, given: object) -> Table:
    """`table` is past `with_header`. It gets columns for the coordinates if it has none."""
    source = Source(given)
    if source.is_object:
        raise InputError("places= takes a path, a frame or a list of dicts.")
    known = source.table.with_header(stops.NAMES)
    layout = coordinates.found_layout(known, None)
    known = known.only([r for r, cell in enumerate(known.column(layout.coordinates[0])) if cell])
    if not len(known) or table.header is None:
        raise table.error(None, f"it needs a header, and {source.path} needs coordinates.")
    table, own = _with_coordinate_columns(table, layout.geographic, source.path)
    rows = [table.row(row) for row in range(len(table))]
    lacking = [row for row, cells in enumerate(rows) if not any(cells[c] for c in own)]
    if not lacking:
        return table
    mark = decimal_mark(table)
    points = coordinates.read_points(known, layout)[:, :2].tolist()
    places = [tuple(cell_of(value).replace(".", mark) for value in point) for point in points]
    links = list(_links(table, lacking, known, layout.coordinates, places))
    if not links:
        raise table.error(
            None,
            f"it shares no column with {source.path}, whose columns are: {known.listed_header()}. "
            "Give the customers' numbers, or the postcodes, the same name in both.",
        )
    links.sort(key=lambda link: -len(set(table.column(link.column))))
    best = max(links, key=lambda link: sum(len(found) == 1 for found in link.places))
    refuse_all(
        table.error(
            row,
            f"{table.column_name(best.column)} is {shown(rows[row][best.column])}, and "
            f"{source.path} has {'several places' if found else 'no place'} for that. Correct "
            "either, or give this row its coordinates.",
        )
        for row, found in zip(lacking, best.places, strict=True)
        if len(found) != 1
    )
    for row, (place,) in zip(lacking, best.places, strict=True):
        rows[row][own[0]], rows[row][own[1]] = place
    return table.with_rows(rows, table.lines)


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
    table: Table, lacking: list[int], known: Table, axes: list[int], places: list[_Place]
) -> Iterator[_Link]:
    """By the columns that both have, or else by any two of text."""
    pairs = [(a, b) for a in range(table.width) for b in range(known.width) if b not in axes]
    names = [(table.column_name(a), known.column_name(b)) for a, b in pairs]
    shared = [pair for pair, (a, b) in zip(pairs, names, strict=True) if _are_alike(a, b)]
    of_text = [(a, b) for a, b in pairs if a in table.text_columns() and b in known.text_columns()]
    for own, theirs in shared or of_text:
        by_key: dict[str, set[_Place]] = {}
        for cell, place in zip(known.column(theirs), places, strict=True):
            by_key.setdefault(_key(cell), set()).add(place)
        by_key.pop("", None)
        cells = table.column(own)
        found = [by_key.get(_key(cells[row]), set()) for row in lacking]
        if shared or any(found):
            yield _Link(own, found)


def _are_alike(first: str, second: str) -> bool:
    """As `Customer No` and `customer_id` are."""
    kinds = [concepts_in(name) & {"customer", "stop", "id", "name"} for name in (first, second)]
    return name_key(first) == name_key(second) or (len(kinds[0]) > 1 and kinds[0] == kinds[1])


def _key(cell: str) -> str:
    """Postcodes are typed with a space and without, and a spreadsheet drops their first zeros."""
    return re.sub(r"^0+(?=\d+$)", "", re.sub(r"[\s-]", "", plain(cell)))
