"""The dual side of a linear program."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from highspy import HighsModelStatus, HighsSolution

from learnopt.backends.highs.session import loaded
from learnopt.backends.highs.threads import on_own_thread
from learnopt.backends.linear import LinearProgram
from learnopt.backends.scaling import scaled
from learnopt.core.arrays import Floats


class Duals(NamedTuple):
    """By how much the objective grows with each row's limit, and with each variable's bound."""

    rows: Floats
    columns: Floats


def duals_at(program: LinearProgram, values: Floats, seconds: float) -> Duals | None:
    """With the integers fixed at these values. None if that program is not solved in time."""
    lower, upper = program.bounds_fixing_integers(values)
    inner, objective_factor, row_factors = scaled(relaxed(program.restricted(lower, upper)))
    highs = loaded(inner, {"time_limit": seconds})
    start = HighsSolution()
    # From the solution it finds a basis, and has few steps left.
    start.col_value = values.tolist()
    start.value_valid = True
    highs.setSolution(start)
    on_own_thread(highs.run)
    if highs.getModelStatus() != HighsModelStatus.kOptimal:
        return None
    found = highs.getSolution()
    rows = np.array(found.row_dual) * row_factors / objective_factor
    return Duals(rows + 0.0, np.array(found.col_dual) / objective_factor + 0.0)


def dual_ray(program: LinearProgram, seconds: float) -> Floats | None:
    """Multiples of the rows whose sum nothing can keep to, if even the relaxation is infeasible."""
    inner, _, row_factors = scaled(relaxed(program))
    highs = loaded(inner, {"time_limit": seconds, "presolve": "off"})
    on_own_thread(highs.run)
    _, exists, ray = on_own_thread(highs.getDualRay)  # type: ignore[attr-defined]
    return np.asarray(ray) * row_factors if exists else None


def relaxed(program: LinearProgram) -> LinearProgram:
    return replace(program, integer=np.zeros_like(program.integer))
