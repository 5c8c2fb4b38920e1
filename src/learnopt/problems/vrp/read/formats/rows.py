"""Lines of numbers in a benchmark file, and the rules that each kind of column must keep."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.core.errors import InputError
from learnopt.io.text import rounded, shown
from learnopt.problems.vrp.model.stops import NO_STOP
from learnopt.problems.vrp.model.validity import MAX_AMOUNT
from learnopt.routing.checks import check_points

_LINE = re.compile(r"\S.*")


def load_names(loads: int) -> tuple[str, ...]:
    """For a format that gives its loads none."""
    return ("demand",) if loads == 1 else tuple(f"load {n + 1}" for n in range(loads))


def error_at(path: Path, text: str, offset: int, message: str) -> InputError:
    line = text.count("\n", 0, offset) + 1
    return InputError(f"{path}, line {line}: {message}")


def lines_in(text: str, span: tuple[int, int], most: int) -> list[re.Match[str]]:
    """The lines that are not blank, up to one more than `most`."""
    return list(islice(_LINE.finditer(text, *span), most + 1))


@dataclass(frozen=True)
class Rows:
    """Each row begins with the number of its node or vehicle."""

    path: Path
    lines: list[re.Match[str]]
    values: Floats
    """Shape (rows, columns)."""

    @classmethod
    def of(cls, path: Path, lines: list[re.Match[str]], width: int, what: str) -> "Rows":
        """There is at least one line. `what` names the `width` numbers that each must have."""
        rows = cls(path, lines, np.empty((0, width)))
        texts = list(map(re.Match.group, lines))
        with suppress(ValueError):
            # NumPy would make room for every row at the width of the first.
            if len(texts[0].split(maxsplit=width)) == width:
                return replace(rows, values=np.loadtxt(texts, comments=None, ndmin=2))
        words = [text.split(maxsplit=width) for text in texts]
        for row in (row for row, each in enumerate(words) if len(each) != width):
            cut = row == len(lines) - 1 and len(words[row]) < width
            message = f"expected {what}, not {shown(lines[row][0].strip())}."
            raise rows.fault(row, message + " Is the file truncated?" * cut)
        raise rows._bad_word(words)

    def fault(self, row: int, message: str) -> InputError:
        return error_at(self.path, self.lines[row].string, self.lines[row].start(), message)

    def refuse(self, bad: Bools, values: Floats, message: str) -> None:
        """Raise for the first bad value, which takes the place of `{}` in the message."""
        if bad.any():
            first = tuple(np.argwhere(bad)[0])
            raise self.fault(first[0], message.format(rounded(values[first])))

    def in_order(self) -> "Rows":
        """Sorted by the first column, which must hold whole numbers, each once."""
        order = np.argsort(self.values[:, 0], kind="stable")
        rows = Rows(self.path, [self.lines[row] for row in order.tolist()], self.values[order])
        numbers = rows.values[:, 0]
        whole = (np.abs(numbers) < 2**53) & (numbers == np.floor(numbers))
        rows.refuse(~whole, numbers, "a line begins with a whole number, not with {}.")
        rows.refuse(np.diff(numbers, prepend=np.nan) == 0, numbers, "the number {} is repeated.")
        return rows

    @property
    def labels(self) -> list[str]:
        return list(map(str, self.values[:, 0].astype(np.int64).tolist()))

    def points(self, columns: slice) -> Floats:
        check_points(self.values[:, columns], self.fault)
        return np.ascontiguousarray(self.values[:, columns])

    def amounts(self, columns: int | slice, what: str, unlimited: bool = False) -> Floats:
        """Loads, costs, limits or durations. Only a limit may be infinite."""
        values = self.values[:, columns]
        self.refuse(values < 0, values, f"the {what} {{}} is negative.")
        usable = (values <= MAX_AMOUNT) | (unlimited & (values == np.inf))
        self.refuse(~usable, values, f"the {what} {{}} is not a number up to {MAX_AMOUNT:g}.")
        return values.copy()

    def windows(self, column: int) -> Floats:
        opens, closes = self.values[:, column], self.amounts(column + 1, "window's end", True)
        usable = (opens == -np.inf) | ((opens >= 0) & (opens <= MAX_AMOUNT))
        self.refuse(~usable, opens, "a window cannot start at {}. Times begin at 0.")
        self.refuse(closes < opens, closes, "this window ends at {}, before it starts.")
        return np.column_stack([opens, closes])

    def positions(self, columns: int | slice, numbers: Floats) -> Ints:
        """Where the nodes that these columns name are among the sorted `numbers`."""
        named = self.values[:, columns]
        self.refuse(~np.isin(named, numbers), named, "there is no node {}.")
        return np.searchsorted(numbers, named)

    def shipments(self, demand: int, depots: Ints) -> tuple[Floats, Ints]:
        """`Stops.deliveries` and `Stops.picked_up_at`, from rows that end with their partners.

        A delivery names its pickup in the last column but one, and has a negative demand.
        A pickup names its delivery in the last.
        """
        numbers, loads, (pickup, delivery) = *self.values[:, [0, demand]].T, self.values.T[-2:]
        at_depot = np.isin(np.arange(len(numbers)), depots)
        roles = (pickup != 0).astype(int) + (delivery != 0)
        self.refuse(at_depot & (roles > 0), numbers, "the depot {} cannot be part of a shipment.")
        self.refuse(~at_depot & (roles != 1), numbers, "{} must name a pickup or a delivery.")
        named = np.where(at_depot, numbers, pickup + delivery)
        self.refuse(~np.isin(named, numbers), named, "there is no node {}. Is the file truncated?")
        partner, delivers = np.searchsorted(numbers, named), pickup != 0
        paired = (named[partner] == numbers) & (delivers != delivers[partner])
        self.refuse(~at_depot & ~paired, named, "the node {} does not name this one in return.")
        self.refuse(~(np.abs(loads) <= MAX_AMOUNT), loads, "{} is not a demand.")
        self.refuse(~delivers & (loads < 0), loads, "the pickup's demand {} is negative.")
        self.refuse(
            loads != -loads[partner], loads, "the demand {} is not the opposite of its partner's."
        )
        return np.where(delivers, -loads, 0.0)[:, None], np.where(delivers, partner, NO_STOP)

    def refuse_at_depots(self, columns: int | slice, depots: Ints, what: str) -> None:
        values = self.values[:, columns]
        bad = np.zeros(values.shape, bool)
        bad[depots] = values[depots] != 0
        self.refuse(bad, values, f"this node is a depot, so its {what} must be 0, not {{}}.")

    def _bad_word(self, words: list[list[str]]) -> InputError:
        for row, word in ((row, word) for row, each in enumerate(words) for word in each):
            try:
                # Unlike Python, NumPy takes only plain digits.
                float(word.encode().replace(b"_", b"?"))
            except ValueError:
                return self.fault(row, f"{shown(word)} is not a number.")
        raise AssertionError("Every word is a number.")
