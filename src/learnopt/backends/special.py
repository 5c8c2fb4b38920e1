"""The parts of a program that are not linear: quadratic terms, indicators, SOS, semi-continuity.

They speak only of the user's own variables, by their columns in the linear part.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from learnopt.backends.linear import INFINITY, Row
from learnopt.core.arrays import Floats, Ints
from learnopt.core.errors import InputError


class Products(NamedTuple):
    """The sum of `values * x[first] * x[second]`."""

    first: Ints
    second: Ints
    values: Floats

    @classmethod
    def of(cls, terms: Iterable[tuple[int, int, float]]) -> "Products | None":
        """From each term's two columns and coefficient. None if there is no term."""
        nonzero = [term for term in terms if term[2] != 0]
        if not nonzero:
            return None
        first, second, values = zip(*nonzero, strict=True)
        if not all(abs(value) < INFINITY for value in values):
            raise InputError("A quadratic coefficient is not a number, or is 1e20 or more in size.")
        return cls(np.array(first), np.array(second), np.array(values, float))

    def times(self, factor: float) -> "Products":
        return self._replace(values=factor * self.values)

    def at(self, values: Floats) -> float:
        return float(self.values @ (values[self.first] * values[self.second]))


class QuadraticRow(NamedTuple):
    """The row's limits hold for its linear terms plus the products."""

    row: Row
    products: Products
    factor: float = 1.0
    """What the row is multiplied by for solving and checking, as `scaling.py` says."""


class Indicator(NamedTuple):
    """The row must hold when the binary variable in `column` has `value`."""

    row: Row
    column: int
    value: int
    factor: float = 1.0
    """What the row is multiplied by for solving and checking, as `scaling.py` says."""


class OrderedSet(NamedTuple):
    """At most `kind` of its variables are not zero, and those are neighbours."""

    name: str
    kind: int
    """1 or 2."""
    columns: Ints
    """In the order of their weights."""

    @classmethod
    def of(cls, name: str, kind: int, members: Iterable[tuple[int, float]]) -> "OrderedSet":
        """From each member's column and weight."""
        by_weight = sorted(members, key=lambda member: member[1])
        return cls(name, kind, np.array([column for column, _ in by_weight], int))


class SemiContinuous(NamedTuple):
    """A variable that is either zero, or at least as far from zero as `threshold`.

    Its bounds in the linear part include zero.
    """

    column: int
    threshold: float


@dataclass(frozen=True, eq=False)
class SpecialParts:
    objective: Products | None = None
    """Added to the linear objective."""
    quadratic_rows: Sequence[QuadraticRow] = ()
    indicators: Sequence[Indicator] = ()
    ordered_sets: Sequence[OrderedSet] = ()
    semi_continuous: Sequence[SemiContinuous] = ()

    @property
    def kinds(self) -> list[str]:
        """Those that are present, in words."""
        present = {
            "quadratic terms": self.objective is not None or self.quadratic_rows,
            "indicator constraints": self.indicators,
            "SOS constraints": self.ordered_sets,
            "semi-continuous variables": self.semi_continuous,
        }
        return [kind for kind, parts in present.items() if parts]


def allow_zero(columns: Iterable[int], lower: Floats, upper: Floats) -> list[SemiContinuous]:
    """Make these variables semi-continuous. Their bounds are widened in place, to include zero."""
    variables = []
    for column in columns:
        if lower[column] > 0:
            variables.append(SemiContinuous(column, float(lower[column])))
        elif upper[column] < 0:
            variables.append(SemiContinuous(column, float(upper[column])))
        lower[column] = min(lower[column], 0)
        upper[column] = max(upper[column], 0)
    return variables
