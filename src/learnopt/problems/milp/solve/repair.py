"""From a solver's solutions, which keep to its own tolerance, to one that holds as it is."""

import math
from collections.abc import Callable
from typing import NamedTuple

from learnopt.backends.feasibility import TOLERANCE, snapped, without_noise
from learnopt.backends.interface import Run
from learnopt.core.arrays import Floats
from learnopt.problems.milp.instance import MILP

TIGHTER = {
    "scip": (
        {"numerics/feastol": 1e-9},
        {"numerics/feastol": 1e-13, "numerics/epsilon": 1e-15, "numerics/sumepsilon": 1e-13},
    ),
    "highs": ({"mip_feasibility_tolerance": 1e-9, "primal_feasibility_tolerance": 1e-9},),
}
"""Settings to solve again with, in turn."""
_LOOSEST_TOLERANCE = 1e-3
_ROUNDING_LOSS, _REPAIR_LOSS = 1e-9, 1e-13
"""The share of the objective that a solution may lose, and still count as the solver's best."""


class Repaired(NamedTuple):
    values: Floats | None
    tolerance: float
    inexact: bool
    """The solver claimed a better solution, which does not hold."""


def repaired(instance: MILP, run: Run, complete: Callable[[Floats], Floats | None]) -> Repaired:
    """The best solution that holds. `complete` keeps the integers, and solves for the rest."""
    program = instance.linear_part
    factor = instance.scaled.objective_factor
    tolerance = max(TOLERANCE, min(10 * run.feasibility_tolerance, _LOOSEST_TOLERANCE))
    # Ten times 1e-6 is not quite 1e-5.
    tolerance = TOLERANCE if math.isclose(tolerance, TOLERANCE) else tolerance

    def holding(values: Floats | None) -> Floats | None:
        if values is None:
            return None
        values = snapped(program, values)
        versions = without_noise(values), values
        return next((version for version in versions if instance.holds(version, tolerance)), None)

    rank = -1
    for rank, values in enumerate(run.solutions):
        kept = holding(values)
        allowed = _REPAIR_LOSS if kept is None or rank else _ROUNDING_LOSS
        if kept is None and not rank:
            kept = holding(complete(snapped(program, values)))
        if kept is not None:
            loss = program.sign * (instance.objective(kept) - run.best)
            if instance.special.objective is not None:
                # SCIP knows a quadratic objective only through a constraint, with its tolerance.
                allowed = tolerance
            inexact = loss > max(tolerance / factor, allowed * abs(run.best))
            return Repaired(kept, tolerance, inexact)
    return Repaired(None, tolerance, inexact=rank >= 0)
