"""Whether values keep to a program, in its own units."""

from collections.abc import Iterator

import numpy as np

from learnopt.backends.linear import LinearProgram, Row
from learnopt.backends.special import (
    Indicator,
    OrderedSet,
    QuadraticRow,
    SemiContinuous,
    SpecialParts,
)
from learnopt.core.arrays import Bools, Floats

TOLERANCE = 1e-5
"""The solvers keep to 1e-6 in the presolved program, and errors grow on the way back from it."""
_NOISE = 1e-9
_ROUNDING_ERROR = 1e-13
"""The share of a row's terms that floating point may lose."""


def snapped(program: LinearProgram, values: Floats) -> Floats:
    """With integers whole and bounds kept."""
    values = np.minimum(np.maximum(values, program.lower), program.upper)
    return np.where(program.integer, values.round(), values) + 0.0


def without_noise(values: Floats) -> Floats:
    return np.where(np.abs(values - values.round()) < _NOISE, values.round(), values) + 0.0


def broken_variables(program: LinearProgram, values: Floats, tolerance: float) -> Bools:
    """Out of bounds, or not whole."""
    fractional = program.integer & (np.abs(values - values.round()) > tolerance)
    return fractional | _outside(values, program.lower, program.upper, tolerance, 0.0)


def broken_rows(program: LinearProgram, values: Floats, tolerance: float) -> Bools:
    rows = program.rows
    terms = rows.values * values[rows.columns]
    lost = _ROUNDING_ERROR * rows.sums(np.abs(terms))
    return _outside(rows.sums(terms), program.row_lower, program.row_upper, tolerance, lost)


def broken_special(
    special: SpecialParts, values: Floats, tolerance: float
) -> Iterator[QuadraticRow | Indicator | OrderedSet | SemiContinuous]:
    """As in SCIP, the tolerance of these is relative for numbers above 1. A NaN breaks nothing."""

    def breaks(row: Row, activity: float, factor: float) -> bool:
        slack = tolerance * max(1 / factor, abs(activity))
        return activity < row.lower - slack or activity > row.upper + slack

    for quadratic in special.quadratic_rows:
        activity = quadratic.row.activity(values) + quadratic.products.at(values)
        if breaks(quadratic.row, activity, quadratic.factor):
            yield quadratic
    for indicator in special.indicators:
        applies = abs(values[indicator.column] - indicator.value) < 0.5
        if applies and breaks(indicator.row, indicator.row.activity(values), indicator.factor):
            yield indicator
    for ordered_set in special.ordered_sets:
        used = np.flatnonzero(np.abs(values[ordered_set.columns]) > tolerance)
        if len(used) and used[-1] - used[0] >= ordered_set.kind:
            yield ordered_set
    for variable in special.semi_continuous:
        least = abs(variable.threshold)
        if tolerance < abs(values[variable.column]) < least - tolerance * max(1, least):
            yield variable


def _outside(
    values: Floats, lower: Floats, upper: Floats, tolerance: float, lost: Floats | float
) -> Bools:
    """A tolerance that the user has loosened is relative, as SCIP's own is."""
    slack = lost + tolerance * (np.maximum(1, np.abs(values)) if tolerance > TOLERANCE else 1)
    return np.asarray((values < lower - slack) | (values > upper + slack))
