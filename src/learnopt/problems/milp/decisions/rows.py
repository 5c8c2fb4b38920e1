"""What the unfixed columns leave of each row of a node's LP."""

from learnopt.backends.scip.relaxation import (
    COST,
    FRACTION,
    LOWER,
    REDUCED_COST,
    UPPER,
    VALUE,
    Relaxation,
)
from learnopt.compiled.jit import inlined, kernel
from learnopt.core.arrays import Floats

# The fields of a row's summary.
SLACK, REACH, UNFIXED, FRACTIONAL, FRACTIONAL_COST, PRICE = range(6)
"""REACH is the most that unfixed columns could add to the row, and PRICE the least reduced cost
at which a column on its bound takes a unit off it."""
ROW_FIELDS = 6
TOLERANCE = 1e-5


@kernel
def summarise_rows(lp: Relaxation, summary: Floats) -> None:
    """Fill `summary`, of shape (rows, ROW_FIELDS)."""
    matrix = lp.matrix
    for row in range(len(summary)):
        for field in range(ROW_FIELDS):
            summary[row, field] = 0
        summary[row, SLACK] = lp.limits[row]
        summary[row, PRICE] = 1e30
    for column in range(len(lp.columns)):
        fields = lp.columns[column]
        entries = range(matrix.starts[column], matrix.starts[column + 1])
        if fields[VALUE]:
            for entry in entries:
                summary[matrix.rows[entry], SLACK] -= matrix.values[entry] * fields[VALUE]
        if fields[LOWER] < fields[UPPER]:
            above = fields[UPPER] - fields[VALUE]
            below = fields[VALUE] - fields[LOWER]
            distance = fractionality(fields)
            reduced_cost = abs(fields[REDUCED_COST]) if min(above, below) < TOLERANCE else 1e30
            for entry in entries:
                value = matrix.values[entry]
                sums = summary[matrix.rows[entry]]
                adds, relieves = (above, below) if value > 0 else (below, above)
                sums[REACH] += abs(value) * adds
                sums[UNFIXED] += 1
                sums[FRACTIONAL] += distance > TOLERANCE
                sums[FRACTIONAL_COST] += distance * abs(fields[COST])
                if relieves > TOLERANCE:
                    sums[PRICE] = min(sums[PRICE], reduced_cost / abs(value))


@inlined
def fractionality(column: Floats) -> float:
    """The distance to the nearest whole number, or 0 for a continuous column."""
    return float(min(column[FRACTION], 1 - column[FRACTION]))


@inlined
def is_live(row: Floats) -> bool:
    """Whether unfixed columns could still break the row."""
    return bool(row[REACH] > row[SLACK] + TOLERANCE)
