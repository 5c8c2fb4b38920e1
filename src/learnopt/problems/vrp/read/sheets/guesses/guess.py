"""A guess, and what the guesses of one round have left open."""

import re
from collections.abc import Collection
from typing import NamedTuple

from learnopt.problems.vrp.read.sheets.columns.roles import Roles
from learnopt.problems.vrp.read.sheets.sheet import Sheet


class Guess(NamedTuple):
    sheet: Sheet
    column: int
    role: str = ""
    """For --role."""
    kept: tuple[str, ...] | None = None
    """For --where."""
    reason: str = ""
    """Why it is only a note."""


class Round:
    """No two of its guesses give the same role."""

    def __init__(
        self, stops: Sheet, vehicles: Sheet, roles: Roles, settled: Collection[tuple[Sheet, int]]
    ) -> None:
        self.stops, self.vehicles, self.loads = stops, vehicles, roles.loads
        self.open = [each for each in roles.open_columns if each not in settled]
        sheets = stops, vehicles
        self._taken = {(sheet, role) for sheet in sheets for role in sheet.roles if sheet.has(role)}

    def open_in(self, sheet: Sheet) -> list[int]:
        return [column for each, column in self.open if each is sheet]

    def is_free(self, sheet: Sheet, role: str) -> bool:
        return (sheet, role) not in self._taken

    def take(self, guess: Guess) -> None:
        self.open = [each for each in self.open if each != (guess.sheet, guess.column)]
        self._taken.add((guess.sheet, re.split("[ :]", guess.role)[0]))


def rough_numbers(cells: list[str]) -> list[int]:
    """Their whole parts, which is enough to compare columns."""
    digits = (re.match(r"\d{1,15}", re.sub(r"[., ](?=\d{3}\b)", "", cell)) for cell in cells)
    return [int(found[0]) for found in digits if found]


def are_like_minutes(numbers: list[int]) -> bool:
    return any(numbers) and all(number % 5 == 0 and number <= 240 for number in numbers)
