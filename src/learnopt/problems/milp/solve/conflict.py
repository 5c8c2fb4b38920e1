"""Why a program is infeasible: rows and bounds that cannot all hold, none of which can be spared.

HiGHS finds those of the relaxation quickly. SCIP is slower, and also reasons with integers.
"""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from learnopt.backends.highs.conflict import Subsystem, conflict_in_relaxation
from learnopt.backends.linear import LinearProgram, Row
from learnopt.backends.scip.conflict import conflict_in, constraint_names, keep_only
from learnopt.core.arrays import Ints
from learnopt.core.budget import Budget
from learnopt.io.text import rounded
from learnopt.parallel import Crashed
from learnopt.problems.milp.instance import MILP

_MOST_NODES = 5_000
"""With integers that have lost their bounds, a search may never end."""


class Conflict(NamedTuple):
    names: list[str]
    irreducible: bool
    """Whether each member is proven to be needed."""


def find_conflict(instance: MILP, budget: Budget) -> Conflict:
    """A row is given by its name, and a bound as in `x <= 4`."""
    program = instance.scaled.program
    if crossed := _crossed_bounds(program):
        return _named(program, crossed)
    if not instance.is_linear:
        return _by_scip(_with_bounds_as_rows(instance), budget)
    part = conflict_in_relaxation(program, budget.remaining)
    if part is not None and not program.integer[_members(program, part.rows)].any():
        return _named(program, part)
    # With its integers, less of it may be enough.
    smaller = _alone(program, part or _rows_by_scip(program, budget))
    return _needed(MILP.from_linear(smaller), list(smaller.row_names), budget)


def _crossed_bounds(program: LinearProgram) -> Subsystem | None:
    lowest = np.where(program.integer, np.ceil(program.lower - 1e-6), program.lower)
    column = np.flatnonzero(lowest > program.upper + 1e-6)[:1]
    return Subsystem(column[:0], column, column) if len(column) else None


def _by_scip(instance: MILP, budget: Budget) -> Conflict:
    """SCIP's finder gives some sets that are feasible or reducible, so its answer is tested."""
    with instance.opened(budget, {"iis/greedy/nodelimperiter": _MOST_NODES}) as session:
        every = constraint_names(session.model)
        found = conflict_in(session.model, budget.remaining / 2)
    is_right = found and _ending_with(instance, set(found), budget) == "infeasible"
    needed, irreducible = _needed(instance, found if is_right else every, budget)
    places = {name: place for place, name in enumerate(instance.linear_part.row_names)}
    names = sorted(needed, key=lambda name: places.get(name, -1))
    return Conflict(names, irreducible)


def _needed(instance: MILP, names: list[str], budget: Budget) -> Conflict:
    """The deletion filter: drop what it stays infeasible without, more at once while that works."""
    needed = list[str]()
    count = 1
    irreducible = True
    while names and not budget.exhausted:
        ending = _ending_with(instance, {*needed, *names[count:]}, budget)
        if ending == "infeasible":
            names = names[count:]
            count = 2 * count
        elif count > 1:
            count //= 2
        else:
            needed = [*needed, names[0]]
            names = names[1:]
            irreducible &= ending != "stopped"
    return Conflict(needed + names, irreducible and not names)


def _ending_with(instance: MILP, names: set[str], budget: Budget) -> str:
    with suppress(Crashed), instance.opened(budget, {"limits/nodes": _MOST_NODES}) as session:
        keep_only(session.model, names)
        return session.optimize()
    return "stopped"


def _rows_by_scip(program: LinearProgram, budget: Budget) -> Subsystem:
    """With every bound of their variables."""
    names = _by_scip(MILP.from_linear(program), budget).names
    rows = np.flatnonzero(np.isin(program.row_names, names))
    members = _members(program, rows)
    lower, upper = (members[np.isfinite(b[members])] for b in (program.lower, program.upper))
    return Subsystem(rows, lower, upper)


def _members(program: LinearProgram, rows: Ints) -> Ints:
    return np.unique(program.rows.columns[np.isin(program.rows.owners, rows)])


def _bound_rows(program: LinearProgram, part: Subsystem) -> list[Row]:
    def row(column: int, sign: str, lower: float, upper: float) -> Row:
        name = f"{program.names[column]} {sign} {rounded(lower if sign == '>=' else upper)}"
        return Row(np.array([column]), np.ones(1), lower, upper, name)

    return [
        *(row(j, ">=", program.lower[j], math.inf) for j in part.lower.tolist()),
        *(row(j, "<=", -math.inf, program.upper[j]) for j in part.upper.tolist()),
    ]


def _named(program: LinearProgram, part: Subsystem) -> Conflict:
    names = [program.row_names[row] for row in part.rows.tolist()]
    return Conflict(names + [row.name for row in _bound_rows(program, part)], irreducible=True)


def _alone(program: LinearProgram, part: Subsystem) -> LinearProgram:
    """The subsystem's rows and variables, with its bounds as rows so that they may be dropped."""
    chosen = program.with_only(part.rows).restricted(rows=_bound_rows(program, part))
    used, columns = np.unique(np.append(chosen.rows.columns, 0), return_inverse=True)
    return LinearProgram.of(
        np.zeros(len(used)),
        chosen.rows._replace(columns=columns[:-1]),
        row_lower=chosen.row_lower,
        row_upper=chosen.row_upper,
        lower=-math.inf,
        integer=program.integer[used],
        row_names=chosen.row_names,
    )


def _with_bounds_as_rows(instance: MILP) -> MILP:
    """Binary variables keep theirs, as constraints such as indicators need them."""
    program = instance.linear_part
    binary = program.integer & (program.lower >= 0) & (program.upper <= 1)
    lower = np.where(binary, 0.0, -math.inf)
    upper = np.where(binary, 1.0, math.inf)
    tighter = np.flatnonzero(program.lower > lower), np.flatnonzero(program.upper < upper)
    rows = _bound_rows(program, Subsystem(np.zeros(0, np.intp), *tighter))
    return instance.restricted(lower, upper, rows)
