"""The starts and ends of windows, shifts and breaks, as their cells have them."""

import re
from collections.abc import Collection
from functools import cached_property

import numpy as np

from learnopt.core.arrays import Bools
from learnopt.io.tables.distinct import Distinct
from learnopt.io.tables.moments import is_moment, is_plain, moment_of, split_ranges
from learnopt.io.tables.times import clock_minutes
from learnopt.io.tables.units import MINUTES, unit_among, unit_in_brackets
from learnopt.io.tables.vocabulary.words import says
from learnopt.problems.vrp.model.validity import MAX_WINDOWS
from learnopt.problems.vrp.read.sheets.sheet import Sheet
from learnopt.problems.vrp.read.sheets.times.weekdays import WORKING_DAYS, hours_on

_ON_HALF_DAY = re.compile(r"([1-9]|1[0-2])([:.]\d\d)?")
_AS_CLOCK = re.compile(r"h?h:?mm", re.IGNORECASE)


class Periods:
    """For each row of a sheet, a start and an end. Either may be empty."""

    def __init__(self, sheet: Sheet, roles: tuple[str, str], sides: list[Distinct]) -> None:
        self.sheet, self.roles, self.sides = sheet, roles, sides
        self.is_one_column = roles[0] == roles[1]
        distinct = dict.fromkeys(text for side in sides for text in side.texts if text)
        self.moments = {text: found for text in distinct if (found := moment_of(text))}
        self.plain = [text for text in distinct if is_plain(text)]
        self.title = sheet.title(roles[not any(sides[0].texts)])
        names = [sheet.name(sheet.roles[role]) for role in roles if role in sheet.roles]
        names += [sheet.title(role) for role in roles]
        brackets = [unit_in_brackets(name) or "" for name in names]
        self.says_clock = any(map(_AS_CLOCK.fullmatch, brackets))
        """Whether its name says that 930 is 9:30."""
        # The hours in `opening hours` and `start hour` are no unit.
        named = {unit_among(text, MINUTES) for text in brackets}
        if not self.is_one_column:
            named |= {unit_among(name, ("minutes", "s")) for name in names}
        if len(named := named - {None}) > 1:
            sheet.fault(None, f"{' and '.join(map(sheet.title, roles))} differ in unit.")
        self.unit = next(iter(named), None)

    @classmethod
    def between(cls, sheet: Sheet, start: str, end: str) -> "Periods":
        """From a column of starts and a column of ends, which may be the same."""
        sides = [sheet.distinct(role).changed(_or_empty) for role in (start, end)]
        return cls(sheet, (start, end), sides)

    @classmethod
    def ranges(
        cls,
        sheet: Sheet,
        role: str,
        most: int = MAX_WINDOWS,
        weekdays: Collection[int] = WORKING_DAYS,
    ) -> list["Periods"]:
        """From a column such as `9:00-12:00, 13:00-17:00`: the first of each row, the second..."""
        cells = sheet.distinct(role).changed(_or_empty)
        found = {cell: split_ranges(hours_on(cell, weekdays)) or [] for cell in cells.texts}
        bad = cells.rows_where(lambda cell: cell and not found[cell])
        if sheet.subject == "stops" and bad and all(is_moment(sheet.cells(role)[r]) for r in bad):
            wanted = "Give a start and an end, such as 9:00-12:00, or 9:00-9:00 for a fixed time."
        else:
            wanted = "Give a start and an end that hold on the days planned, such as 9:00-12:00."
        sheet.refuse(role, bad, wanted)
        too_many = cells.rows_where(lambda cell: len(found[cell]) > most)
        sheet.refuse(role, too_many, f"That is over the limit of {most} for its ranges.")
        parts = []
        for part in range(max(1, min(most, max(map(len, found.values()), default=0)))):
            ends = {cell: [*own[part : part + 1], ("", "")][0] for cell, own in found.items()}
            sides = [{cell: pair[side] for cell, pair in ends.items()} for side in (0, 1)]
            parts.append(cls(sheet, (role, role), [cells.changed(s.__getitem__) for s in sides]))
        return parts

    @cached_property
    def texts(self) -> list[list[str]]:
        """Each row's start, and each row's end."""
        return [side.by_row(side.texts, object).tolist() for side in self.sides]

    @cached_property
    def is_filled(self) -> Bools:
        """Shape (rows, 2)."""
        return np.column_stack([s.by_row(list(map(bool, s.texts)), bool) for s in self.sides])

    @cached_property
    def lacks_half_of_day(self) -> Bools:
        """Shape (rows, 2): the times, such as 2 and 2:30, that may be in the afternoon too."""
        marks = [[bool(_ON_HALF_DAY.fullmatch(text)) for text in s.texts] for s in self.sides]
        return np.column_stack([s.by_row(m, bool) for s, m in zip(self.sides, marks, strict=True)])

    def plain_as_clock(self) -> dict[str, float]:
        """Those of the numbers, such as 9, 930 and 9.30, that can only be meant as clock times."""
        found = {
            text: clock_minutes(f"{text}:00" if len(text) < 3 else text.replace(",", ".").zfill(4))
            for text in self.plain
            if re.fullmatch(r"[12]?\d|0\d|\d{3,4}|\d\d?[.,]\d\d", text)
        }
        times = {text: time for text, time in found.items() if time is not None}
        # 540 and 1020 are more likely minutes after midnight than 5:40 and 10:20.
        is_round = all(time % 15 == 0 or time % 60 == 59 for time in times.values())
        has_zero = any(re.fullmatch(r"0\d{3}", text) for text in self.moments)
        is_sure = self.says_clock or has_zero or (is_round and len(times) == len(self.plain))
        return times if is_sure else {}


def _or_empty(cell: str) -> str:
    return "" if says(cell, "any_time") else cell
