"""Rows and objectives in tiny units, multiplied up so that no solver takes them for zero."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from learnopt.backends.linear import INFINITY, LinearProgram, Row
from learnopt.core.arrays import Floats
from learnopt.core.errors import InputError

_SMALL = 1e-4
"""A row whose largest coefficient is below this is scaled."""
_SAFE = 1e-6
"""So is one with a coefficient that matters and is below this."""
_NEGLIGIBLE, _USUAL_REACH = 1e-7, 1e9
"""A term matters if it can grow past the first. An unbounded variable may reach the second."""
_WIDEST_RATIO = 1e15


class Scaled(NamedTuple):
    """A program with the same solutions. Each factor is a power of two."""

    program: LinearProgram
    objective_factor: float
    row_factors: Floats


def scaled(program: LinearProgram, quadratic_costs: Floats | None = None) -> Scaled:
    """The caller multiplies any `quadratic_costs` by the objective's factor."""
    rows = program.rows
    reaches = np.maximum(-program.lower, program.upper)
    factors = np.ones(len(program.row_names))
    owners = rows.owners
    for row in np.unique(owners[np.abs(rows.values) < _SMALL]).tolist():
        entries = slice(*rows.starts[row : row + 2])
        what = f"the row {program.row_names[row]!r}"
        factors[row] = _factor_for(rows.values[entries], reaches[rows.columns[entries]], what)
    costs = program.costs
    if quadratic_costs is not None:
        costs = np.append(costs, quadratic_costs)
        reaches = np.append(reaches, np.ones(len(quadratic_costs)))
    factor = _factor_for(costs, reaches, "the objective")
    changed = replace(
        program,
        costs=program.costs * factor,
        offset=program.offset * factor,
        rows=rows._replace(values=rows.values * factors[owners]),
        row_lower=program.row_lower * factors,
        row_upper=program.row_upper * factors,
    )
    return Scaled(changed, factor, factors)


def row_factor(program: LinearProgram, row: Row, quadratic: Floats | None = None) -> float:
    """For a row that is not among the linear ones. It may have `quadratic` coefficients too."""
    quadratic = np.zeros(0) if quadratic is None else quadratic
    reaches = np.maximum(-program.lower[row.columns], program.upper[row.columns])
    return _factor_for(
        np.append(row.values, quadratic),
        np.append(reaches, np.ones(len(quadratic))),
        f"the row {row.name!r}",
    )


def _factor_for(coefficients: Floats, reaches: Floats, what: str) -> float:
    """`reaches` say how large each one's variable may be."""
    sizes = np.abs(coefficients)
    if not (largest := float(sizes.max(initial=0))):
        return 1.0
    factor = 1 / largest if largest < _SMALL else 1.0
    terms = sizes * factor * np.where(reaches < INFINITY, reaches, _USUAL_REACH)
    smallest = float(sizes[terms > _NEGLIGIBLE].min(initial=largest))
    if largest > _WIDEST_RATIO * smallest and smallest < _SAFE:
        raise InputError(
            f"The coefficients of {what} run from {smallest:g} to {largest:g}, which is too wide "
            "to solve reliably. Change the units of its variables, or take out the tiny terms."
        )
    return float(2.0 ** math.ceil(math.log2(max(factor, _SAFE / smallest))))
