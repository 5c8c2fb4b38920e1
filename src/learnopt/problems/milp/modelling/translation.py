"""What the translations of every tool's models share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from learnopt.backends.linear import LinearProgram, SparseRows
from learnopt.backends.special import Products, SpecialParts
from learnopt.problems.milp.formats.assembly import assembled
from learnopt.problems.milp.instance import MILP


class Translation(NamedTuple):
    """A program, and the tool's own object for each of its columns and rows."""

    instance: MILP
    variables: list[Any]
    constraints: list[Any]


class Columns(NamedTuple):
    """A bound of None is no bound."""

    names: list[str]
    lower: list[Any]
    upper: list[Any]
    integer: list[bool]


_PLACEHOLDER = Columns(["constant"], [0], [0], [False])
"""For a model with no free variable, whose constraints still hold or do not."""


@dataclass
class Rows:
    """Constraints, gathered one at a time."""

    names: list[str] = field(default_factory=list)
    starts: list[int] = field(default_factory=lambda: [0])
    columns: list[int] = field(default_factory=list)
    values: list[float] = field(default_factory=list)
    lower: list[float] = field(default_factory=list)
    upper: list[float] = field(default_factory=list)
    products: dict[int, Products] = field(default_factory=dict)
    """Of the rows that are quadratic, by their places."""

    def add(
        self, name: str, columns: Sequence[int], values: Sequence[float], lower: float, upper: float
    ) -> None:
        self.names.append(name)
        self.columns += columns
        self.values += values
        self.starts.append(len(self.columns))
        self.lower.append(lower)
        self.upper.append(upper)


def assemble(
    name: str,
    columns: Columns,
    rows: Rows,
    objective: tuple[Sequence[int], Sequence[float]],
    constant: float,
    maximise: bool,
    special: SpecialParts,
) -> MILP:
    """`objective` is the columns that have a cost, and their costs."""
    columns = columns if columns.names else _PLACEHOLDER
    costs = np.zeros(len(columns.names))
    costs[list(objective[0])] = objective[1]
    program = LinearProgram.of(
        costs,
        SparseRows(np.array(rows.starts), np.array(rows.columns), np.array(rows.values, float)),
        row_lower=rows.lower,
        row_upper=rows.upper,
        lower=[-math.inf if bound is None else bound for bound in columns.lower],
        upper=[math.inf if bound is None else bound for bound in columns.upper],
        integer=columns.integer,
        names=columns.names,
        row_names=rows.names,
        offset=constant,
        maximise=maximise,
    )
    return assembled(name, program, special, rows.products, {})
