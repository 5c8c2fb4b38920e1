"""A load: how much of it each row has, and how much each vehicle takes."""

import math
from dataclasses import dataclass, field

import numpy as np

from learnopt.core.arrays import Bools, Floats
from learnopt.io.tables.units import KILOGRAMS, LITRES, unit_among
from learnopt.problems.vrp.read.sheets.sheet import BLANKS, Sheet

_MOST_TONNES = 60
"""No vehicle on a road takes more, so beside tonnes a larger plain number is in kilograms."""


@dataclass
class Load:
    name: str
    unit: str | None
    """A concept of the vocabulary, if the stops or else a limit name one."""
    deliveries: list[str] = field(default_factory=list)
    """Keys of the stops' roles."""
    pickups: list[str] = field(default_factory=list)
    times: dict[str, str] = field(default_factory=dict)
    """For a column that is for one piece, that of the number of pieces."""
    counted: dict[str, Bools] = field(default_factory=dict)
    """For a column that repeats an order's total on each of its lines, the lines that count."""
    limits: list[tuple[Sheet, str]] = field(default_factory=list)
    """The vehicles' column and then --capacity, which fills its empty cells."""

    def role(self, kind: str) -> str:
        """For `demand`, `pickup` or `capacity`."""
        return kind if self.name == "demand" else f"{kind}_{self.name}"

    def amounts(self, sheet: Sheet, role: str, empty: float) -> Floats:
        """In the load's unit, whichever the column or a cell has."""
        if self.unit is None:
            return sheet.amounts(role, empty)
        known = KILOGRAMS if self.unit in KILOGRAMS else LITRES
        factors: dict[str | None, float] = {unit: known[unit] / known[self.unit] for unit in known}
        own = sheet.unit(role, known) or unit_among(sheet.word_in_cells(sheet.roles[role]), known)
        values = sheet.amounts(role, empty, units=factors | {None: factors.get(own, 1.0)})
        if own is None and self.unit == "t" and are_kilograms(values):
            return values / 1000
        return values

    def total(self, stops: Sheet, roles: list[str]) -> Floats:
        """For each row, of the `deliveries` or of the `pickups`."""
        total = np.zeros(len(stops))
        for role in roles:
            pieces = stops.amounts(self.times[role], 1.0) if role in self.times else 1.0
            total += self.amounts(stops, role, 0.0) * pieces * self.counted.get(role, True)
        return total

    def capacities(self, vehicles: Sheet) -> Floats:
        values, is_empty = np.full(len(vehicles), math.inf), np.ones(len(vehicles), bool)
        for sheet, role in self.limits:
            if sheet.subject == "vehicles":
                values = self.amounts(vehicles, role, math.inf)
                is_empty = np.array([not cell for cell in vehicles.cells(role)])
                _refuse_not_applicable(vehicles, role)
            elif is_empty.any():
                values[is_empty] = self.amounts(sheet, role, math.inf)[0]
            else:
                cause = f"--capacity for {self.name} does not apply"
                vehicles.fault(None, f"{cause}, since each vehicle has its own.")
        return values


def _refuse_not_applicable(vehicles: Sheet, role: str) -> None:
    """Elsewhere `n/a` is an empty cell. A vehicle with it might take any amount, or none."""
    for row, cell in enumerate(vehicles.table.column(vehicles.roles[role])):
        if cell[:1].isalpha() and cell in BLANKS:
            vehicles.fault(row, f"{vehicles.title(role)} is {cell!r}. Write 0, or unlimited.")


def are_kilograms(values: Floats) -> bool:
    """For weights with no unit, beside others in tonnes."""
    given = values[(values > 0) & (values < math.inf)]
    return bool(len(given)) and bool(np.median(given) > _MOST_TONNES)
