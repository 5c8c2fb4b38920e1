"""The linear relaxation of a program."""

from typing import NamedTuple

import numpy as np
from highspy import HighsModelStatus

from learnopt.backends.highs.duals import relaxed
from learnopt.backends.highs.session import loaded
from learnopt.backends.highs.threads import on_own_thread
from learnopt.backends.linear import LinearProgram
from learnopt.core.arrays import Floats


class Relaxation(NamedTuple):
    values: Floats
    objective: float
    duals: Floats
    reduced_costs: Floats


def solve_relaxation(program: LinearProgram, seconds: float) -> Relaxation | None:
    """None if it has no optimum, or none was found in time."""
    highs = loaded(relaxed(program), {"time_limit": seconds})
    on_own_thread(highs.run)
    if highs.getModelStatus() != HighsModelStatus.kOptimal:
        return None
    found = highs.getSolution()
    objective = highs.getInfo().objective_function_value
    return Relaxation(
        np.array(found.col_value), objective, np.array(found.row_dual), np.array(found.col_dual)
    )
