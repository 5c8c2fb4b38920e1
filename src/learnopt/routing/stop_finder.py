"""Finding today's stops by the names that a plan or a tour gives them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache
from itertools import count
from typing import NamedTuple

from learnopt.io.tables.names import name_key
from learnopt.io.text import printable
from learnopt.routing.checks import label_key
from learnopt.routing.locations import Locations
from learnopt.routing.own_columns import COORDINATES, own_columns


class Entry(NamedTuple):
    """One line of a plan, as it was written."""

    vehicle: str
    label: str
    step: str = ""
    """Such as `start` or `break`, where the plan says."""
    cells: Mapping[str, str] = {}
    """By `column_key`. They tell apart stops that have one label."""
    position: int | None = None
    """It does so too, as long as the stop there has this label."""
    start: str | float | None = None
    """When the visit begins, as it was written."""
    departure: str | float | None = None


def column_key(name: str) -> str:
    """GeoJSON and GPX rename the columns of coordinates."""
    key = name_key(name)
    return key[:3].replace("lng", "lon") if key in COORDINATES else key


def text_key(text: str) -> str:
    """A text without what writing it changes: case, spacing and the quote before a formula."""
    return label_key(printable(re.sub(r"^'(?=\s*[=+@-])", "", text).replace("\ufffd", " ")))


def value_key(text: str) -> str:
    """Also without what a spreadsheet changes: 007 and 7.0 are 7."""
    if re.fullmatch(r"-?\d{1,15}([.,]\d+)?", text):
        return f"{float(text.replace(',', '.')):.7f}"
    return text_key(text)


class Names:
    """Positions by name: by the exact text if any has it, and else by ever looser keys."""

    def __init__(self, names: Sequence[str]) -> None:
        self.only = dict(zip(names, count()))
        """The position of each name that no other has."""
        if len(self.only) < len(names):
            self.only = {name: self.only[name] for name, n in Counter(names).items() if n == 1}
        self._by = cache(lambda key: _positions_by(map(key, names)))

    def find(self, name: str) -> list[int]:
        if name in self.only:
            return [self.only[name]]
        return (
            self._by(str).get(name)
            or self._by(text_key).get(text_key(name))
            or self._by(value_key).get(value_key(name), [])
        )


class StopFinder:
    def __init__(self, locations: Locations, depots: Collection[int] = ()) -> None:
        self._locations, self._depots, self._own = locations, depots, own_columns(locations)
        self.header = self._own.header
        self.label_column = self.header[self._own.label]
        self.labels = Names(locations.labels_of(range(locations.size)))
        self._keys = [column_key(name) for name in self.header]
        self._cells = cache(self._cells_of)
        self._alike = cache(self._stops_by)
        self._taken: set[int] = set()

    def take_all(self, labels: Sequence[str], entry_at: Callable[[int], Entry]) -> list[int | None]:
        """`take` for each line of a plan. Its entry is needed only if its label leaves a doubt."""
        known = {} if self._locations.labels is None else self.labels.only
        stops, done = list(map(known.get, labels)), 0
        for line in [line for line, stop in enumerate(stops) if stop is None]:
            self._taken.update(stop for stop in stops[done:line] if stop is not None)
            stops[line], done = self.take(entry_at(line)), line
        return stops

    def take(self, entry: Entry) -> int | None:
        """Of stops with one label, the one whose cells agree most, and then one not yet taken."""
        found = self.labels.find(entry.label)
        is_settled = len(found) == 1 and self._locations.labels is not None
        stop = found[0] if is_settled else self._likeliest(entry, found)
        if stop is not None:
            self._taken.add(stop)
        return stop

    def _likeliest(self, entry: Entry, found: list[int]) -> int | None:
        given = {
            key: value_key(cell) for key, cell in entry.cells.items() if cell and key in self._keys
        }
        # Stops with no labels are known by position, which changes from day to day.
        axes = tuple(sorted(given.keys() & COORDINATES))
        if len(axes) > 1 and self._locations.labels is None:
            found = self._alike(axes).get(tuple(given[axis] for axis in axes), [])
        if len(found) > 1:
            columns = tuple(sorted(given))
            same = self._alike(columns).get(tuple(given[key] for key in columns), [])
            found = sorted({*same} & {*found}) or found

        def likeness(stop: int) -> tuple[bool, int, bool, bool]:
            agreed = sum(self._cells(stop)[key] == cell for key, cell in given.items())
            is_of_kind = (stop in self._depots) == (entry.step in ("start", "reload", "end"))
            return is_of_kind, agreed, stop not in self._taken, stop == entry.position

        return max(found, key=likeness) if len(found) > 1 else next(iter(found), None)

    def _cells_of(self, stop: int) -> dict[str, str]:
        cells = ("" if cell is None else str(cell) for cell in self._own.row(stop))
        return dict(zip(self._keys, map(value_key, cells), strict=True))

    def _stops_by(self, columns: tuple[str, ...]) -> dict[object, list[int]]:
        stops = map(self._cells, range(self._locations.size))
        return _positions_by(tuple(cells[key] for key in columns) for cells in stops)


def _positions_by(keys: Iterable[object]) -> dict[object, list[int]]:
    positions = defaultdict(list)
    for position, key in enumerate(keys):
        positions[key].append(position)
    return dict(positions)
