"""The bounds and constraints that some values break, each as a sentence."""

from collections.abc import Iterator, Sequence

import numpy as np

from learnopt.backends.feasibility import TOLERANCE, broken_rows, broken_special, broken_variables
from learnopt.backends.linear import LinearProgram
from learnopt.backends.scip.constraints import broken_others
from learnopt.backends.special import Indicator, OrderedSet, QuadraticRow, SemiContinuous
from learnopt.core.arrays import Floats
from learnopt.core.budget import Budget
from learnopt.io.text import rounded
from learnopt.problems.milp.instance import MILP
from learnopt.problems.milp.output import listed


def violations(instance: MILP, values: Floats) -> Iterator[str]:
    """By the tolerance that `solve` keeps to."""
    program = instance.linear_part
    yield from variable_violations(program, values)
    activities = program.activities(values)
    broken = np.flatnonzero(broken_rows(instance.scaled.program, values, TOLERANCE))
    for row in broken.tolist():
        limits = program.row_lower[row], program.row_upper[row]
        yield f"Row {program.row_names[row]} {_excess(activities[row], *limits, 'limit')}"
    yield from special_violations(instance, values)
    if instance.scip_text is not None:
        yield from _found_by_scip(instance, values)


def variable_violations(program: LinearProgram, values: Floats) -> Iterator[str]:
    """A NaN breaks nothing."""
    for column in np.flatnonzero(broken_variables(program, values, TOLERANCE)).tolist():
        name = program.names[column]
        value = float(values[column])
        lower = program.lower[column]
        upper = program.upper[column]
        if not lower - TOLERANCE <= value <= upper + TOLERANCE:
            yield f"{name} {_excess(value, lower, upper, 'bound')}"
        if program.integer[column] and abs(value - round(value)) > TOLERANCE:
            yield f"{name} is {rounded(value)}, and must be a whole number."


def special_violations(instance: MILP, values: Floats) -> Iterator[str]:
    """A NaN breaks nothing."""
    for broken in broken_special(instance.special, values, TOLERANCE):
        yield _described(broken, instance.linear_part.names, values)


def _described(
    broken: QuadraticRow | Indicator | OrderedSet | SemiContinuous,
    names: Sequence[str],
    values: Floats,
) -> str:
    match broken:
        case QuadraticRow(row, products):
            activity = row.activity(values) + products.at(values)
            return f"Row {row.name} {_excess(activity, row.lower, row.upper, 'limit')}"
        case Indicator(row, column, value):
            excess = _excess(row.activity(values), row.lower, row.upper, "limit")
            return f"Row {row.name}, which must hold when {names[column]} is {value}, {excess}"
        case OrderedSet(name, kind, columns):
            used = listed([names[column] for column in columns if abs(values[column]) > TOLERANCE])
            allowed = "one variable" if kind == 1 else "two neighbouring variables"
            return f"The SOS{kind} set {name} allows only {allowed} not to be zero, and has {used}."
        case SemiContinuous(column, threshold):
            limit = f"at {'least' if threshold > 0 else 'most'} {rounded(threshold)}"
            return f"{names[column]} is {rounded(values[column])}, and must be 0 or {limit}."


def _excess(value: float, lower: float, upper: float, limit: str) -> str:
    side, way = (lower, "below its lower") if value < lower else (upper, "above its upper")
    return f"is {rounded(value)}: {abs(value - side):.6g} {way} {limit} of {rounded(side)}."


def _found_by_scip(instance: MILP, values: Floats) -> Iterator[str]:
    if broken_variables(instance.linear_part, values, TOLERANCE).any():
        yield "The constraints that are not linear cannot be checked until the variables are right."
        return
    with instance.opened(Budget(), {}) as session:
        for kind, name in broken_others(session.model, values, TOLERANCE):
            yield f"The {kind} constraint {name} does not hold."
