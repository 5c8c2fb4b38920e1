"""The arrays that CVXPY hands to a solver, under the names that its user knows."""

import re
from collections.abc import Mapping
from itertools import count
from operator import itemgetter
from typing import Any

import numpy as np
from cvxpy import settings

from learnopt.backends.entry_names import EntryNames
from learnopt.backends.linear import LinearProgram, sign_of
from learnopt.backends.special import Products, SpecialParts
from learnopt.problems.milp.instance import MILP

_UNNAMED = re.compile(rf"{settings.VAR_PREFIX}\d+")


def labels_in(problem: Any) -> dict[int, str]:
    """A name for each constraint's id. CVXPY's reductions keep the id, and drop the label."""
    return {c.id: c.label or f"constraints[{i}]" for i, c in enumerate(problem.constraints)}


def translate(data: Mapping[str, Any], labels: Mapping[int, str], maximise: bool) -> MILP:
    """Minimise `c @ x`, where `A @ x` equals `b` in the first rows and is at most `b` below.

    With `maximise`, CVXPY has negated the user's objective, and that is undone.
    """
    problem = data[settings.PARAM_PROB]
    width = len(data[settings.C])
    lower, upper = (
        np.full(width, default) if data[key] is None else np.array(data[key], float)
        for key, default in ((settings.LOWER_BOUNDS, -np.inf), (settings.UPPER_BOUNDS, np.inf))
    )
    integer = np.zeros(width, bool)
    binary = _places(problem.x.boolean_idx)
    integer[binary] = integer[_places(problem.x.integer_idx)] = True
    lower[binary] = np.maximum(lower[binary], 0)
    upper[binary] = np.minimum(upper[binary], 1)
    sides = data[settings.B]
    sign = sign_of(maximise)
    program = LinearProgram.of(
        sign * data[settings.C],
        data[settings.A],
        row_lower=np.where(np.arange(len(sides)) < problem.cone_dims.zero, sides, -np.inf),
        row_upper=sides,
        lower=lower,
        upper=upper,
        integer=integer,
        names=_variable_names(problem),
        row_names=_row_names(problem, labels),
        offset=sign * data[settings.OFFSET],
        maximise=maximise,
    )
    return MILP(program, "problem", SpecialParts(_products(data.get(settings.P), sign)))


def _products(matrix: Any, sign: int) -> Products | None:
    """CVXPY's objective has half of `x @ matrix @ x`."""
    if matrix is None:
        return None
    entries = matrix.tocoo()
    return Products.of(zip(entries.row, entries.col, sign * entries.data / 2, strict=True))


def _places(indices: list[tuple[int]]) -> Any:
    return np.fromiter(map(itemgetter(0), indices), np.intp, len(indices))


def _variable_names(problem: Any) -> EntryNames:
    """CVXPY numbers unnamed variables through the whole process, so they are numbered anew."""
    arrays = []
    numbers = count(1)
    for variable in sorted(problem.variables, key=lambda each: problem.var_id_to_col[each.id]):
        name = f"var{next(numbers)}" if _UNNAMED.fullmatch(variable.name()) else variable.name()
        arrays.append((name, variable.shape))
    return EntryNames(arrays)


def _row_names(problem: Any, labels: Mapping[int, str]) -> EntryNames:
    """The rows that are not the user's define a function such as `abs` or `max`."""
    arrays = []
    numbers = count(1)
    for constraint in problem.constraints:
        name = labels.get(constraint.id) or f"auxiliary{next(numbers)}"
        arrays.append((name, constraint.shape))
    return EntryNames(arrays)
