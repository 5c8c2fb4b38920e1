"""The COLUMNS section, which is most of an MPS file. Thousands of lines are read at a time."""

import re
from collections.abc import Mapping
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from learnopt.backends.scip.files import Unreadable
from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.io.text import shown
from learnopt.problems.milp.formats.mps_words import (
    Numbers,
    new_name,
    no_entries,
    no_such,
    unknown_section,
)

_COMMENT = re.compile(r"^[^\S\n]*\*.*", re.M)
_LINE_END = "\0"
"""No text that is read holds this character."""
_UNKNOWN = -1

Words = NDArray[np.object_]


class Columns:
    def __init__(self, rows: Mapping[str, int], numbers: Numbers) -> None:
        """`rows` has the place of each row, by its name."""
        self._rows = rows
        self._numbers = numbers
        self.places: dict[str, int] = {}
        """Of each column, by its name."""
        self.integer: list[bool] = []
        """For each column, whether it stands between the markers of integers."""
        self._entries: list[tuple[Ints, Ints, Floats]] = [
            (np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))
        ]
        self._after_intorg = False
        self._rows_of_last = np.empty(0, np.int64)
        self._last = ""
        """The column that the next lines may go on with."""
        self._faults: list[tuple[int, str]] = []
        """Each with the place of its word."""

    def entries(self) -> tuple[Ints, Ints, Floats]:
        """The row, the column and the value of each that was read."""
        rows, columns, values = map(np.concatenate, zip(*self._entries, strict=True))
        return rows, columns, values

    def read(self, text: str, first_line: int) -> None:
        """Whole lines in the free format."""
        text = _COMMENT.sub("", text) if "*" in text else text
        split = f"{text}\n".replace("\n", f" {_LINE_END} ").split()
        words = np.fromiter(split, object, len(split))
        ends = np.flatnonzero(words == np.array(_LINE_END, object))
        starts, counts = self._well_formed(words, ends)

        # An entry is a row and a number. A marker's line counts as one.
        pairs = counts // 2
        line_of = np.repeat(np.arange(len(starts)), pairs)
        earlier_on_line = np.arange(len(line_of)) - (np.cumsum(pairs) - pairs)[line_of]
        places = starts[line_of] + 1 + 2 * earlier_on_line
        columns = words[starts]
        rows = words[places]
        numbers = words[places + 1]
        codes = np.fromiter(
            map(self._rows.get, rows.tolist(), repeat(_UNKNOWN)), np.int64, len(rows)
        )
        is_marker = self._markers(words, places, (codes == _UNKNOWN) & (counts == 3)[line_of])
        columns[line_of[is_marker]] = ""
        earlier_columns = len(self.places)
        is_new = self._begin_columns(columns, words, starts)
        entries = np.flatnonzero(~is_marker)
        values = self._checked_numbers(numbers[entries].tolist(), places[entries])
        for entry in self._repeats(is_new.astype(np.int64).cumsum()[line_of], codes)[:1].tolist():
            twice = (
                f"{shown(columns[line_of[entry]])} has two entries in the row {shown(rows[entry])}"
            )
            self._add(places[entry], f"{twice}. If two columns have this name, rename one.")
        for entry in np.flatnonzero((codes == _UNKNOWN) & ~is_marker)[:1].tolist():
            self._add(places[entry], no_such("row", rows[entry]))
        if self._faults:
            place, cause = min(self._faults, key=lambda fault: fault[0])
            raise Unreadable(cause, first_line + int(np.searchsorted(ends, place)))

        column_of_line = earlier_columns - 1 + np.cumsum(is_new & (columns != ""))
        self._entries.append((codes[entries], column_of_line[line_of[entries]], values))

    def _add(self, place: int, cause: str) -> None:
        self._faults.append((place, cause))

    def _well_formed(self, words: Words, ends: Ints) -> tuple[Ints, Ints]:
        """Each line's first place and its number of words, as far as a line that is not."""
        counts = np.diff(ends, prepend=-1) - 1
        starts = (ends - counts)[counts > 0]
        counts = counts[counts > 0]
        for line in np.flatnonzero((counts < 3) | (counts % 2 == 0))[:1].tolist():
            found = " ".join(words[starts[line] : starts[line] + counts[line]])
            self._add(starts[line], (unknown_section if found.isalpha() else no_entries)(found))
            return starts[:line], counts[:line]
        return starts, counts

    def _markers(self, words: Words, places: Ints, possible: Bools) -> Bools:
        is_marker = np.zeros(len(places), bool)
        for entry in np.flatnonzero(possible).tolist():
            kind, marker = map(_unquoted, words[places[entry] : places[entry] + 2])
            is_marker[entry] = kind == "MARKER"
            if kind == "MARKER" and marker not in ("INTORG", "INTEND"):
                self._add(places[entry], f"a marker is 'INTORG' or 'INTEND', not {shown(marker)}.")
        return is_marker

    def _begin_columns(self, columns: Words, words: Words, starts: Ints) -> Bools:
        """Whether each line has another column than the line before. A marker's column is empty."""
        is_new: Bools = columns != np.append(np.array([self._last], object), columns)[:-1]
        begins = is_new | (columns == "")
        for start, name in zip(starts[begins].tolist(), columns[begins].tolist(), strict=True):
            try:
                if name:
                    self.places[new_name(name, "column", name in self.places)] = len(self.integer)
                    self.integer.append(self._after_intorg)
                else:
                    self._after_intorg = _unquoted(words[start + 2]) == "INTORG"
            except Unreadable as error:
                self._add(start, str(error))
                break
            self._last = name
        return is_new

    def _checked_numbers(self, words: list[str], places: Ints) -> Floats:
        try:
            return np.fromiter(map(self._numbers.__getitem__, words), float, len(words))
        except Unreadable as error:
            first = next(at for at, word in enumerate(words) if word not in self._numbers)
            self._add(places[first], str(error))
            return np.zeros(len(words))

    def _repeats(self, columns: Ints, codes: Ints) -> Ints:
        """The entries whose column has had their row before. Column 0 goes on with the last one."""
        earlier = self._rows_of_last
        if len(columns):
            own = codes[columns == columns[-1]]
            self._rows_of_last = own if columns[-1] else np.append(earlier, own)
        keys = np.append(earlier, columns * (2 * len(self._rows) + 1) + codes)
        order = np.argsort(keys, stable=True)
        repeats = np.sort(order[1:][np.diff(keys[order]) == 0]) - len(earlier)
        repeats = repeats[repeats >= 0]
        return np.asarray(repeats[codes[repeats] != _UNKNOWN])


def _unquoted(word: str) -> str:
    return word.strip("'\"")
