"""Limits in hours that were written in minutes or as a time of day, and so would never apply."""

import math
import re

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.io.tables.units import MINUTES
from learnopt.problems.vrp.read.sheets.sheet import Sheet

_DAY = 24
_WEEK = 7 * _DAY
_NO_LIMIT = (99, 999, 1000)
"""Hours that plainly mean no limit. So does any number that is over a day even as minutes."""
_NOON = 12
_LONGEST_WORKING_DAY = 16


def refuse_false_hours(sheet: Sheet, role: str, minutes: Floats, shifts: Floats) -> None:
    """`minutes` is the column as it was read, and `shifts` has each row's start and end."""
    if not sheet.has(role):
        return
    hours, lengths = minutes / 60, (shifts[:, 1] - shifts[:, 0]) / 60
    cells, is_open = sheet.cells(role), lengths == math.inf
    unit = sheet.unit(role, MINUTES)
    if unit == "hours" or (unit is None and role != "max_hours"):
        # A route with no end to its shift may take days, but not without a break.
        longest = _WEEK if role in ("max_hours", "overtime_after") else _DAY
        is_over = hours > np.where(is_open, longest, np.maximum(lengths, _DAY))
        rows = np.flatnonzero(is_over & (hours <= 60 * _DAY) & ~np.isin(hours, _NO_LIMIT)).tolist()
        for row in (row for row in rows if re.fullmatch(r"[\d.,]+", cells[row])):
            sheet.fault(
                row,
                f"{sheet.title(role)} is {cells[row]} hours, so it would never apply. For minutes, "
                f"write {cells[row]} min, and for no limit leave it empty.",
            )
    least = _LONGEST_WORKING_DAY if role == "max_hours" else _NOON
    rows = np.flatnonzero(
        (hours >= least) & (hours < _DAY) & (is_open | (hours >= lengths))
    ).tolist()
    for row in (row for row in rows if ":" in cells[row]):
        sheet.fault(
            row,
            f"{sheet.title(role)} is {cells[row]}, which looks like a time of day. Give a length "
            "of time, such as 8 h, or for no limit leave it empty.",
        )
