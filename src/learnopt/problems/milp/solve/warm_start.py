"""The solution of --initial as a start for the solver. A bad one is reported, and ends nothing."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from learnopt.backends.feasibility import TOLERANCE, snapped
from learnopt.backends.linear import LinearProgram
from learnopt.core.arrays import Floats
from learnopt.io.text import did_you_mean, shown
from learnopt.problems.milp.instance import MILP
from learnopt.problems.milp.solutions import completed, placed
from learnopt.problems.milp.violations import special_violations, variable_violations, violations


class Start(NamedTuple):
    """A modelling tool's values, in the order of the columns."""

    values: Floats
    """NaN where the solver is to find one."""
    is_guess: bool = False
    """Nobody asked for it, so its faults are not reported."""


def start_for(instance: MILP, initial: object, rolls: bool = False) -> Floats | None:
    """A value for each variable, or NaN. Solutions list no zeros, so those are tried first.

    Where the horizon `rolls`, a solution with other names too is an earlier one, and has no fault.
    """
    if isinstance(initial, Start):
        values, is_quiet = initial
    else:
        values, unknown = placed(instance, initial)
        is_quiet = False
        if unknown and rolls and not np.isnan(values).all():
            return values
        if unknown:
            count = f"{len(unknown):,} of the start's names"
            hint = did_you_mean(unknown[0], instance.linear_part.names)
            instance.warn(f"{count} are no variable's, such as {shown(unknown[0], 80)}.{hint}")
    whole = completed(instance, values)
    missing = np.isnan(values)
    if missing.all() and (isinstance(initial, Start) or initial):
        return None
    if instance.holds(whole):
        tidy = snapped(instance.linear_part, whole)
        return tidy if instance.holds(tidy) else whole
    if not is_quiet:
        _report_fault(instance, values, leaves_open=isinstance(initial, Start))
    return None if missing.all() else values


def _report_fault(instance: MILP, values: Floats, leaves_open: bool) -> None:
    missing = int(np.isnan(values).sum())
    as_whole = next(violations(instance, completed(instance, values)), "")
    fault = next(_certain_faults(instance, values), None) if missing else as_whole
    if fault:
        instance.warn(f"the start is infeasible, and the solve goes on. {fault}")
    elif not leaves_open:
        instance.warn(
            f"the start leaves out {missing:,} of {len(values):,} variables, which the solver will "
            f"try to find. They cannot all be zero: {as_whole}",
        )


def _certain_faults(instance: MILP, values: Floats) -> Iterator[str]:
    """Those that no values of the missing variables can mend."""
    program = instance.scaled.program
    yield from variable_violations(program, values)
    yield from special_violations(instance, values)
    least, most = (_extreme_activities(program, values, sign) for sign in (-1, 1))
    hopeless = (least > program.row_upper + TOLERANCE) | (most < program.row_lower - TOLERANCE)
    for row in np.flatnonzero(hopeless).tolist():
        yield f"Row {program.row_names[row]} cannot hold with its values."


def _extreme_activities(program: LinearProgram, values: Floats, sign: int) -> Floats:
    rows = program.rows
    bounds = np.where(
        sign * rows.values > 0, program.upper[rows.columns], program.lower[rows.columns]
    )
    given = values[rows.columns]
    reached = np.where(rows.values == 0, 0, np.where(np.isnan(given), bounds, given))
    return rows.sums(rows.values * reached)
