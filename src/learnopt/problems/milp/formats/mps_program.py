"""From what an MPS file states, section by section, to a program of arrays."""

import math
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from learnopt.backends.linear import LinearProgram, SparseRows
from learnopt.backends.special import OrderedSet, Products, SemiContinuous, SpecialParts, allow_zero
from learnopt.core.arrays import Bools, Floats
from learnopt.problems.milp.formats.assembly import assembled
from learnopt.problems.milp.formats.mps_columns import Columns
from learnopt.problems.milp.instance import MILP


@dataclass
class Statements:
    """Rows and columns are given by their places. The rows include those of kind N."""

    rows: dict[str, int]
    columns: Columns
    row_kinds: list[str] = field(default_factory=list)
    objective: int | None = None
    maximise: bool = False
    costs_are_negated: bool = False
    right_sides: dict[int, float] = field(default_factory=dict)
    ranges: dict[int, float] = field(default_factory=dict)
    bounds: list[tuple[str, int, float]] = field(default_factory=list)
    """Each one's kind, column and value."""
    sets: list[tuple[str, int, list[tuple[int, float]]]] = field(default_factory=list)
    """Each one's name and kind, and its columns with their weights."""
    conditions: dict[int, tuple[int, int]] = field(default_factory=dict)
    products: dict[int, dict[tuple[int, int], float]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    lists_whole_matrix: bool = False
    """Whether each of the objective's products of two variables is listed both ways."""


def program_of(stated: Statements, name: str) -> MILP:
    # A row of kind N constrains nothing, so the others are numbered anew without it.
    is_kept = np.array([kind != "N" for kind in stated.row_kinds], bool)
    new_place = np.cumsum(is_kept) - 1
    rows, columns, values = stated.columns.entries()
    is_cost = rows == stated.objective
    costs = np.bincount(columns[is_cost], values[is_cost], len(stated.columns.places))
    kept = is_kept[rows]
    row_lower, row_upper = _row_limits(stated)
    lower, upper, integer, semi_continuous = _variables(stated)
    constant = 0.0 if stated.objective is None else stated.right_sides.get(stated.objective, 0.0)
    program = LinearProgram.of(
        0.0 - costs if stated.costs_are_negated else costs,
        SparseRows.of_entries(
            new_place[rows[kept]], columns[kept], values[kept], height=int(is_kept.sum())
        ),
        row_lower=row_lower[is_kept],
        row_upper=row_upper[is_kept],
        lower=lower,
        upper=upper,
        integer=integer,
        names=list(stated.columns.places),
        row_names=[row for row, place in stated.rows.items() if is_kept[place]],
        offset=0.0 - constant,
        maximise=stated.maximise,
    )
    special = SpecialParts(
        objective=_objective_products(stated),
        ordered_sets=[OrderedSet.of(*found) for found in stated.sets],
        semi_continuous=semi_continuous,
    )
    products = {}
    for row, listed in stated.products.items():
        if is_kept[row] and (terms := Products.of((*pair, v) for pair, v in listed.items())):
            products[int(new_place[row])] = terms
    conditions = {int(new_place[row]): when for row, when in stated.conditions.items()}
    return assembled(name, program, special, products, conditions)


def _row_limits(stated: Statements) -> tuple[Floats, Floats]:
    kinds = np.array(stated.row_kinds, str)
    sides = np.zeros(len(kinds))
    sides[list(stated.right_sides)] = list(stated.right_sides.values())
    lower = np.where(kinds == "L", -math.inf, sides)
    upper = np.where(kinds == "G", math.inf, sides)
    for row, width in stated.ranges.items():
        if kinds[row] == "G" or (kinds[row] == "E" and width > 0):
            upper[row] = sides[row] + abs(width)
        else:
            lower[row] = sides[row] - abs(width)
    return lower, upper


def _variables(stated: Statements) -> tuple[Floats, Floats, Bools, list[SemiContinuous]]:
    """The lower and upper bounds, and which are integers and which semi-continuous."""
    integer = np.array(stated.columns.integer, bool)
    lower = np.zeros(len(integer))
    # An integer that has no bound at all is binary.
    upper = np.where(integer, 1, math.inf)
    upper[[column for _, column, _ in stated.bounds]] = math.inf
    for kind, column, value in stated.bounds:
        if kind in ("LO", "LI", "FX"):
            lower[column] = value
        if kind in ("UP", "UI", "FX", "SC", "SI"):
            upper[column] = value
        if kind in ("MI", "FR"):
            lower[column] = -math.inf
        if kind in ("PL", "FR"):
            upper[column] = math.inf
        if kind == "BV":
            lower[column] = 0
            upper[column] = 1
        if kind in ("LI", "UI", "SI", "BV"):
            integer[column] = True
    semis = [column for kind, column, _ in stated.bounds if kind in ("SC", "SI")]
    return lower, upper, integer, allow_zero(semis, lower, upper)


def _objective_products(stated: Statements) -> Products | None:
    """The objective has half of `x @ matrix @ x`."""
    listed = {} if stated.objective is None else stated.products[stated.objective]
    return Products.of(
        (first, second, value / 2 if first == second or stated.lists_whole_matrix else value)
        for (first, second), value in listed.items()
    )
