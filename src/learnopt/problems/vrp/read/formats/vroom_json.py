"""The objects of VROOM's input, read key by key, with errors that name their place."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import numpy as np

from learnopt.core.arrays import Bools, Floats
from learnopt.core.errors import InputError
from learnopt.io.tables.cells import cell_of
from learnopt.io.text import shown
from learnopt.problems.vrp.model.stops import Window, joined_windows
from learnopt.problems.vrp.model.validity import MAX_WINDOWS
from learnopt.routing import checks

_LARGEST = 2**64
_ANY_TIME = (-math.inf, math.inf)
_RULES = (
    *("amount", "delivery", "pickup", "skills", "priority", "time_window", "time_windows"),
    *("setup", "service", "setup_per_type", "service_per_type", "capacity", "breaks", "costs"),
    *("fixed", "per_hour", "per_km", "per_task_hour", "speed_factor", "max_load", "max_tasks"),
    *("max_travel_time", "max_distance"),
)
"""The keys that set a rule, in one kind of object or another."""


@dataclass(slots=True)
class Entry:
    path: Path
    place: str
    """Such as `jobs[3]`."""
    values: dict[str, Any]

    def __contains__(self, key: str) -> bool:
        return self.values.get(key) is not None

    def error(self, key: str, message: str) -> InputError:
        return InputError(f"{self.path}, {self._place_of(key)}: {message}")

    def unsupported(self, key: str, what: str) -> InputError:
        return self.error(key, f"{what} is not supported. Remove it to plan without that rule.")

    def check_keys(self, known: tuple[str, ...], parent: "Entry | None" = None) -> None:
        """VROOM lets users add keys of their own. One that looks like a rule is a mistake.

        It is harmless where the same object, or its `parent`, sets that rule in the right way.
        """
        for key, value in self.values.items():
            if key in known or value in (None, 0, [], {}):
                continue
            if close := _closest(key, known):
                if close in self:
                    continue
                way_out = f"Did you mean {close}?"
            elif key in _RULES and not isinstance(value, str):
                if parent is not None and parent.values.get(key) == value:
                    continue
                way_out = "Move it to where its rule belongs, or remove it."
            else:
                continue
            raise self.error("", f"{shown(key)} is not a key that VROOM reads here. {way_out}")

    def entry(self, key: str) -> "Entry":
        return self._entry(key, self.values.get(key))

    def entries(self, key: str) -> "Entries":
        listed = self._list(key)
        place = self._place_of(key)
        if set(map(type, listed)) - {dict}:
            for n, each in enumerate(listed):
                self._entry(f"{key}[{n}]", each)
        return Entries(self.path, [f"{place}[{n}]" for n in range(len(listed))], listed)

    def number(self, key: str, default: float | None = None) -> float:
        value = self.values.get(key)
        return default if value is None and default is not None else self._number(key, value)

    def whole(self, key: str) -> int:
        return self._whole(key, self.values.get(key))

    def numbers(self, key: str) -> list[float]:
        return [self._number(key, value) for value in self._list(key)]

    def amounts(self, key: str, loads: int, needed: bool = False) -> list[float]:
        amounts = self.numbers(key)
        if len(amounts) != loads and (amounts or needed):
            message = (
                f"it has {len(amounts)} amounts, and the first vehicle's capacity has {loads}."
            )
            raise self.error(key, f"{message} Give as many everywhere.")
        return amounts or [0.0] * loads

    @property
    def description(self) -> str:
        return cell_of(self.values.get("description"))

    def skills(self) -> frozenset[str]:
        return frozenset(f"skill {self._whole('skills', each)}" for each in self._list("skills"))

    def window(self, key: str) -> Window:
        return self._window(key, self.values[key]) if key in self else _ANY_TIME

    def windows(self, key: str) -> tuple[Window, ...]:
        """At least one, in order. Those that overlap are joined."""
        if len(given := self._list(key)) > MAX_WINDOWS:
            raise self.error(key, f"it is over the limit of {MAX_WINDOWS} windows.")
        return joined_windows([self._window(key, each) for each in given]) or (_ANY_TIME,)

    def latlon(self, key: str) -> tuple[float, float]:
        """A third number, the elevation, is not used."""
        pair = self.values.get(key)
        if not (isinstance(pair, list) and len(pair) >= 2 and all(map(_is_number, pair[:2]))):
            raise self._expected(key, "[longitude, latitude]", pair)
        return pair[1], pair[0]

    def matrix(self, key: str) -> Floats:
        rows = self._list(key)
        checks.check_matrix_size(len(rows), self.path)
        if not rows:
            raise self._expected(key, "a square matrix", self.values.get(key))
        matrix = np.empty((len(rows), len(rows)))
        for n, row in enumerate(rows):
            if not isinstance(row, list) or len(row) != len(rows):
                raise self._expected(f"{key}[{n}]", f"a row of {len(rows):,} numbers", row)
            matrix[n] = _numbers_or_nan(row)
            for column in np.flatnonzero(~(matrix[n] >= 0)).tolist():
                matrix[n, column] = self._number(f"{key}[{n}][{column}]", row[column])
        return matrix

    def _window(self, key: str, window: object) -> Window:
        if not isinstance(window, list) or len(window) != 2:
            raise self._expected(key, "a window as [start, end]", window)
        start, end = (self._number(key, time) for time in window)
        if end < start:
            raise self.error(key, f"the window {window} ends before it starts.")
        return start, end

    def _place_of(self, key: str) -> str:
        return f"{self.place}.{key}" if self.place and key else self.place or key or "at the top"

    def _expected(self, key: str, what: str, value: object) -> InputError:
        found = "nothing" if value is None else shown(json.dumps(value))
        return self.error(key, f"expected {what}, and found {found}.")

    def _entry(self, key: str, value: object) -> "Entry":
        if not isinstance(value, dict):
            raise self._expected(key, "an object", value)
        return Entry(self.path, self._place_of(key), value)

    def _list(self, key: str) -> list[Any]:
        if (value := self.values.get(key)) is None:
            return []
        if not isinstance(value, list):
            raise self._expected(key, "a list", value)
        return value

    def _number(self, key: str, value: Any) -> float:
        if not _is_number(value) or value < 0:
            raise self._expected(key, "a number that is not negative", value)
        return float(value)

    def _whole(self, key: str, value: Any) -> int:
        if type(value) is int and 0 <= value < _LARGEST:
            return value
        if not self._number(key, value).is_integer():
            raise self._expected(key, "a whole number", value)
        return int(value)


class Entries:
    """Many objects, read a key at a time. An object with an unusual value reads it as an Entry."""

    def __init__(self, path: Path, places: list[str], values: list[dict[str, Any]]) -> None:
        self.path = path
        self._places = places
        self._values = values
        self.keys = set[str]().union(*values)
        """Those that any of them has."""

    @classmethod
    def of(cls, path: Path, entries: Sequence[Entry]) -> "Entries":
        return cls(path, [each.place for each in entries], [each.values for each in entries])

    def __len__(self) -> int:
        return len(self._values)

    def __getitem__(self, row: int) -> Entry:
        return Entry(self.path, self._places[row], self._values[row])

    def __iter__(self) -> Iterator[Entry]:
        return map(Entry, repeat(self.path), self._places, self._values)

    def __add__(self, other: "Entries") -> "Entries":
        if not other:
            return self
        return Entries(self.path, self._places + other._places, self._values + other._values)

    def rows_with(self, key: str) -> list[int]:
        if key not in self.keys:
            return []
        return [row for row, value in enumerate(self._all(key)) if value is not None]

    def only(self, rows: Sequence[int]) -> "Entries":
        if len(rows) == len(self):
            return self
        return Entries(self.path, [self._places[r] for r in rows], [self._values[r] for r in rows])

    def check_keys(self, known: tuple[str, ...]) -> None:
        if any(key in _RULES or _closest(key, known) for key in self.keys.difference(known)):
            for entry in self:
                entry.check_keys(known)

    def ids(self) -> list[int]:
        """They all differ."""
        ids = self.wholes("id")
        if len(set(ids)) < len(ids):
            first: dict[int, str] = {}
            for entry, number in zip(self, ids, strict=True):
                if (place := first.setdefault(number, entry.place)) != entry.place:
                    raise entry.error("id", f"{place} has the same id. Give each its own.")
        return ids

    def wholes(self, key: str) -> list[int]:
        given = self._all(key)
        if set(map(type, given)) == {int} and min(given) >= 0 and max(given) < _LARGEST:
            return given
        return [entry.whole(key) for entry in self]

    def numbers(self, key: str) -> Floats:
        """0 where there is none."""
        found = np.zeros(len(self))
        rows = self.rows_with(key)
        found[rows] = _numbers_or_nan(self.only(rows)._all(key))
        return self._settled(found, found >= 0, lambda entry: entry.number(key))

    def amounts(self, key: str, loads: int) -> Floats:
        """Shape (objects, loads), with 0 where there are none."""
        found = np.zeros((len(self), loads))
        rows = self.rows_with(key)
        # With no loads, there is no place for a NaN to show a fault.
        for row in () if loads else rows:
            self[row].amounts(key, loads)
        found[rows] = _lists_or_nan(self.only(rows)._all(key), loads)
        return self._settled(found, found >= 0, lambda entry: entry.amounts(key, loads))

    def latlon(self, key: str) -> Floats:
        found = _lists_or_nan(self._all(key), 2)[:, ::-1].copy()
        return self._settled(found, ~np.isnan(found), lambda entry: entry.latlon(key))

    def _all(self, key: str) -> list[Any]:
        return list(map(dict.get, self._values, repeat(key)))

    def _settled(self, found: Floats, usual: Bools, read: Callable[[Entry], Any]) -> Floats:
        if not usual.all():
            for row in dict.fromkeys(np.nonzero(~usual)[0].tolist()):
                found[row] = read(self[row])
        return found


def _numbers_or_nan(values: list[Any]) -> Floats:
    """NaN for any that may not be one of VROOM's numbers."""
    if set(map(type, values)) <= {int, float}:
        with suppress(OverflowError):
            numbers = np.fromiter(values, float, len(values))
            return np.where(np.abs(numbers) < float(_LARGEST), numbers, math.nan)
    return np.full(len(values), math.nan)


def _of_length(values: list[Any], length: int) -> list[list[Any]]:
    """With a list of None in place of any value that is not a list of this length."""
    if set(map(type, values)) == {list} and set(map(len, values)) == {length}:
        return values
    return [v if type(v) is list and len(v) == length else [None] * length for v in values]


def _lists_or_nan(values: list[Any], length: int) -> Floats:
    numbers = _numbers_or_nan(list(chain.from_iterable(_of_length(values, length))))
    return numbers.reshape(len(values), length)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < _LARGEST


@lru_cache(maxsize=256)
def _closest(key: str, known: tuple[str, ...]) -> str | None:
    """The key of which this is a misspelling. One with another word, as `location_id`, is none."""
    letters = key[:100].lower().replace("_", "")
    near = {each.replace("_", ""): each for each in known}
    candidates = [each for each in near if abs(len(each) - len(letters)) <= 1]
    return next((near[each] for each in get_close_matches(letters, candidates, 1, 0.85)), None)
