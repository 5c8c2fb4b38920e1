"""Writing a linear program a variable and a row at a time, as a modeller does."""

import math
from collections.abc import Mapping

import numpy as np

from learnopt.backends.linear import LinearProgram, SparseRows
from learnopt.problems.milp.instance import MILP


class Builder:
    """A cost to minimise. A variable is its column's number."""

    def __init__(self) -> None:
        self._variables: list[tuple[str, float, float, float, bool]] = []
        self._rows: list[tuple[str, Mapping[int, float], float, float]] = []

    def variable(
        self, name: str, cost: float = 0, lower: float = 0, upper: float = math.inf
    ) -> int:
        self._variables.append((name, cost, lower, upper, False))
        return len(self._variables) - 1

    def integer(self, name: str, cost: float = 0, lower: float = 0, upper: float = math.inf) -> int:
        self._variables.append((name, cost, lower, upper, True))
        return len(self._variables) - 1

    def binary(self, name: str, cost: float = 0, lower: float = 0, upper: float = 1) -> int:
        return self.integer(name, cost, lower, upper)

    def at_most(self, name: str, terms: Mapping[int, float], limit: float) -> None:
        self._rows.append((name, terms, -math.inf, limit))

    def at_least(self, name: str, terms: Mapping[int, float], limit: float) -> None:
        self._rows.append((name, terms, limit, math.inf))

    def equal(self, name: str, terms: Mapping[int, float], value: float) -> None:
        self._rows.append((name, terms, value, value))

    def as_instance(self, name: str) -> MILP:
        return MILP.from_linear(self.program(), name)

    def program(self) -> LinearProgram:
        names, costs, lower, upper, integer = zip(*self._variables, strict=True)
        row_names, terms, row_lower, row_upper = zip(*self._rows, strict=True)
        rows = [sorted(entry for entry in row.items() if entry[1]) for row in terms]
        entries = np.array([entry for row in rows for entry in row])
        return LinearProgram.of(
            costs,
            SparseRows(np.cumsum([0, *map(len, rows)]), entries[:, 0].astype(int), entries[:, 1]),
            row_lower=row_lower,
            row_upper=row_upper,
            lower=lower,
            upper=upper,
            integer=integer,
            names=names,
            row_names=row_names,
        )
