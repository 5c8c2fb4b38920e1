"""Which columns of a table hold its coordinates, and whether they are degrees."""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.io.tables.faults import refuse_all
from learnopt.io.tables.names import has_word, name_key
from learnopt.io.tables.numbers import number_pair
from learnopt.io.tables.table import SAMPLE_ROWS, Table, are_mostly
from learnopt.io.tables.units import unit_in_brackets
from learnopt.io.tables.vocabulary.words import concepts_in, spellings
from learnopt.io.text import as_argument, shown
from learnopt.routing.units import unit_in

LATITUDE = spellings("latitude")
LONGITUDE = spellings("longitude")
X = spellings("x")
Y = spellings("y")
Z = spellings("z")
_HEIGHT = ("elevation", "altitude", "elev", "alt")
_DEGREES = re.compile(r"°[NE]?|deg|degrees?", re.IGNORECASE)
_IN_DEGREES = re.compile(r"-?1?\d?\d[.,]\d{3,}")
_PAST_THE_POLE = re.compile(r"-?(9\d|1\d\d)[.,]")
_PARTED = re.compile("[,; ]")
HOW = "Give --columns [LABEL,]X,Y by name or number, with --format latlon if they are degrees."


class Layout(NamedTuple):
    coordinates: list[int]
    """Latitude and longitude, or x, y and perhaps z, or the one column that holds a pair."""
    geographic: bool
    label: int | None = None

    def roles(self) -> dict[int, str]:
        names = ["latitude", "longitude"] if self.geographic else ["x", "y", "z"]
        if len(self.coordinates) == 1:
            names = ["location" if self.geographic else "xy"]
        label = {} if self.label is None else {self.label: "label"}
        return label | dict(zip(self.coordinates, names, strict=False))


def has_named_coordinates(table: Table) -> bool:
    named = any(table.matches(a) and table.matches(b) for a, b in ((LATITUDE, LONGITUDE), (X, Y)))
    return named or bool(pair_columns(table))


def pair_columns(table: Table) -> list[int]:
    """The columns with both coordinates in each cell, as maps copy them."""
    return [
        column
        for column, cells in enumerate(table.sample_columns)
        if table.given_roles.get(column) != "note"
        and _PARTED.search("".join(cells))
        and 2 * sum(number_pair(cell) is not None for cell in cells) > len(cells)
    ]


def is_numbering(table: Table, column: int) -> bool:
    """Whether a column of numbers reads as ids: 1, 2, 3, or with zeros in front."""
    cells = [table.row(row)[column] for row in range(min(len(table), SAMPLE_ROWS))]
    if not all(cell.isdecimal() and len(cell) < 30 for cell in cells):
        return False
    counts = all(int(after) == int(before) + 1 for before, after in pairwise(cells))
    return counts or any(cell.startswith("0") and len(cell) > 1 for cell in cells)


def chosen_layout(table: Table, chosen: list[int], kind: str | None) -> Layout | None:
    """From --columns [LABEL,]X,Y[,Z]. None if it gives no coordinates."""
    if len(chosen) in (1, 2) and chosen[-1] in pair_columns(table):
        count = 1
        layout = _one_cell(table, chosen[-1], kind)
    elif len(chosen) < 2:
        return None
    elif len(chosen) == 4 or (
        len(chosen) == 3 and chosen[0] in table.matches(X) and chosen[1] in table.matches(Y)
    ):
        count = 3
        layout = _two_columns(table, chosen[-3:-1], kind)
        if layout.geographic:
            raise table.error(None, f"latitude and longitude take no third coordinate. {HOW}")
        layout = Layout(chosen[-3:], False)
    elif len(chosen) > 4:
        raise table.error(None, f"--columns gives {len(chosen)} columns. {HOW}")
    else:
        count = 2
        layout = _two_columns(table, chosen[-2:], kind)
    return layout._replace(label=chosen[0] if len(chosen) > count else None)


def found_layout(table: Table, kind: str | None) -> Layout:
    """From the header, or else from the cells."""
    on_globe, on_plane = (_has_two(table, *names) for names in ((LATITUDE, LONGITUDE), (X, Y)))
    if not (on_globe or on_plane) and (pairs := pair_columns(table)):
        _refuse_several(table, pairs)
        return _one_cell(table, pairs[0], kind)
    if table.header is None:
        return _unnamed(table, kind == "latlon")
    if given := {role.casefold() for role in table.given_roles.values()} & {*LATITUDE, *X}:
        kind = kind or ("latlon" if given & {*LATITUDE} else "points")
    if on_globe and on_plane and kind is None:
        raise table.error(
            None, "it has both x, y and latitude, longitude. Choose a pair with --columns."
        )
    if not (on_globe or on_plane):
        raise table.error(None, _why_none(table))
    names = (LATITUDE, LONGITUDE) if on_globe and not (on_plane and kind == "points") else (X, Y)
    pair = [column for column in map(table.find, names) if column is not None]
    worded = [[c for c in table.numeric_columns() if has_word(table.names[c], n)] for n in names]
    if min(map(len, worded)) > 1 and not given:
        _refuse_several(table, sorted(worded[0] + worded[1]))
    layout = _two_columns(table, pair, kind)
    return layout if layout.geographic else Layout(pair + _third(table), False)


def likely_degrees(table: Table) -> list[int]:
    """Two columns whose cells look like latitudes and longitudes, in that order, or none."""
    found = [
        column
        for column, cells in enumerate(table.sample_columns)
        if cells and are_mostly(_IN_DEGREES.fullmatch, cells)
    ]
    if len(found) != 2:
        return []
    is_past_the_pole = any(map(_PAST_THE_POLE.match, table.sample_columns[found[0]]))
    return found[::-1] if is_past_the_pole else found


def is_one_region(table: Table, layout: Layout) -> bool:
    """Whether the points are close together and far from the origin, as degrees are."""
    axes = [
        [float(cell.replace(",", ".")) for cell in filter(_IN_DEGREES.fullmatch, cells)]
        for cells in (table.sample_columns[column] for column in layout.coordinates)
    ]
    if not all(axes):
        return False
    width = max(max(axis) - min(axis) for axis in axes)
    return max(abs(axis[0]) for axis in axes) > 10 * max(width, 0.1)


def _why_none(table: Table) -> str:
    if degrees := likely_degrees(table):
        names = map(table.column_name, degrees)
        roles = (
            f"{name}={role}" for name, role in zip(names, ("latitude", "longitude"), strict=True)
        )
        way_out = f"Perhaps give --role {' --role '.join(map(as_argument, roles))}. Or else:"
    elif any(concepts_in(name) & {"address", "customer"} for name in table.names):
        way_out = (
            "Addresses are not looked up. Give --places FILE, a table with the coordinates of your "
            "customers or of their postcodes. A geocoder such as Nominatim or Pelias makes one. "
            "If it does have coordinates:"
        )
    else:
        way_out = ""
    return (
        "no columns are called x and y, or latitude and longitude. "
        f"Its columns are: {table.listed_header()}. {f'{way_out} {HOW}'.strip()} "
        "For costs, give --format matrix or --format legs."
    )


def read_points(table: Table, layout: Layout) -> Floats:
    """Shape (stops, coordinates)."""
    if not layout.coordinates:
        return np.empty((len(table), 0))
    if len({unit_in(unit) for unit in _units(table, layout.coordinates)} - {None}) > 1:
        listed = ", ".join(shown(table.column_name(column)) for column in layout.coordinates)
        raise table.error(None, f"the coordinates {listed} differ in unit. Convert them to one.")
    if len(layout.coordinates) > 1:
        return table.numbers(layout.coordinates, ungrouped=layout.geographic)
    cells = table.column(layout.coordinates[0])
    name = table.column_name(layout.coordinates[0])
    pairs = list(map(number_pair, cells))
    refuse_all(
        table.error(row, f"{name} is {shown(cell)}. Write two numbers, such as 52.09, 5.12.")
        for row, cell in enumerate(cells)
        if pairs[row] is None
    )
    order = _order_in(name)
    if order is None and layout.geographic and cells[0].startswith("["):
        raise table.error(
            0,
            f"{shown(cells[0])} could be in either order. Call its column lat/lon or lon/lat.",
        )
    is_wkt = cells[0].upper().startswith("POINT")
    x_first = is_wkt or order in ("lon", "x") or (order is None and not layout.geographic)
    return np.array(pairs)[:, :: -1 if x_first == layout.geographic else 1].copy()


def _units(table: Table, columns: list[int]) -> list[str]:
    return [unit_in_brackets(table.column_name(column)) or "" for column in columns]


def _has_two(table: Table, first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    firsts, seconds = table.matches(first), table.matches(second)
    return bool(firsts and seconds) and len({*firsts, *seconds}) > 1


def _refuse_several(table: Table, columns: list[int]) -> None:
    if len(columns) > 1:
        listed = ", ".join(shown(table.column_name(column)) for column in columns[:6])
        raise table.error(
            None, f"it has several sets of coordinates: {listed}. Choose with --columns."
        )


def _two_columns(table: Table, pair: list[int], kind: str | None) -> Layout:
    latitudes, longitudes = table.matches(LATITUDE), table.matches(LONGITUDE)
    in_degrees = all(_DEGREES.fullmatch(unit) for unit in _units(table, pair))
    if kind == "points" or not (kind or in_degrees or set(pair) & {*latitudes, *longitudes}):
        return Layout(pair, False)
    swapped = pair[0] in longitudes + table.matches(X) or pair[1] in latitudes
    return Layout(pair[::-1] if swapped else pair, True)


def _one_cell(table: Table, column: int, kind: str | None) -> Layout:
    flat = _order_in(table.column_name(column)) in ("x", "y")
    return Layout([column], kind != "points" and (kind is not None or not flat))


def _order_in(name: str) -> str | None:
    """Which coordinate a name such as `lon/lat` puts first."""
    first = re.search(
        r"lat(?=\w*\W*l)|l(?:on|ng)(?=\w*\W*lat)|x(?=[\W_]*y)|y(?=[\W_]*x)", name.lower()
    )
    return first and first[0].replace("lng", "lon")


def _third(table: Table) -> list[int]:
    if (z := table.find(Z)) is not None and any(table.column(z)):
        return [z]
    for column, name in enumerate(table.names):
        if name_key(name) in _HEIGHT and column in table.numeric_columns():
            raise table.error(
                None,
                f"{shown(name)} could be a third coordinate. Give --columns LABEL,X,Y,Z to use "
                "it, or --columns X,Y to leave it out.",
            )
    return []


def _unnamed(table: Table, geographic: bool) -> Layout:
    table.check_even()
    numeric = table.numeric_columns()
    if len(numeric) == 2:
        return Layout(numeric, geographic)
    if len(numeric) == 3 and is_numbering(table, numeric[0]):
        return Layout(numeric[1:], geographic, None if table.text_columns() else numeric[0])
    raise table.error(
        None,
        f"it has no header, and {len(numeric)} columns of numbers where stops have 2. {HOW} "
        f"A cost matrix would be square, and this has {len(table)} rows; for from,to,cost "
        "give --format legs.",
    )
