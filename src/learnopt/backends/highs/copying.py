"""Copying the program out of a user's `highspy.Highs`, which is left as it was."""

from typing import Any

import numpy as np
from highspy import HighsVarType, MatrixFormat, ObjSense

from learnopt.backends.linear import INFINITY, LinearProgram, SparseRows
from learnopt.backends.special import Products, SpecialParts, allow_zero
from learnopt.core.errors import InputError

_INTEGERS = (HighsVarType.kInteger, HighsVarType.kSemiInteger)
_SEMIS = (HighsVarType.kSemiContinuous, HighsVarType.kSemiInteger)


def copy_of(highs: Any) -> tuple[LinearProgram, SpecialParts]:
    if highs.getNumLinearObjectives():
        raise InputError("This Highs has several objectives. Keep one, or add them up.")
    if highs.getOptions().objective_bound < INFINITY:
        raise InputError("This Highs has an objective_bound. Write that limit as a row instead.")
    model = highs.getModel()
    lp = model.lp_
    kinds = list(lp.integrality_) or [HighsVarType.kContinuous] * lp.num_col_
    lower = np.array(lp.col_lower_, float)
    upper = np.array(lp.col_upper_, float)
    semis = [column for column, kind in enumerate(kinds) if kind in _SEMIS]
    special = SpecialParts(
        objective=_products(model.hessian_), semi_continuous=allow_zero(semis, lower, upper)
    )
    outer, inner, values = _entries(lp.a_matrix_)
    by_column = lp.a_matrix_.format_ == MatrixFormat.kColwise
    rows, columns = (inner, outer) if by_column else (outer, inner)
    program = LinearProgram.of(
        lp.col_cost_,
        SparseRows.of_entries(rows, columns, values, height=lp.num_row_),
        row_lower=lp.row_lower_,
        row_upper=lp.row_upper_,
        lower=lower,
        upper=upper,
        integer=[kind in _INTEGERS for kind in kinds],
        names=_names(lp.col_names_, lp.num_col_, "c"),
        row_names=_names(lp.row_names_, lp.num_row_, "r"),
        offset=lp.offset_,
        maximise=lp.sense_ == ObjSense.kMaximize,
    )
    return program, special


def _entries(matrix: Any) -> tuple[Any, Any, Any]:
    """Of a compressed matrix: each entry's outer index, inner index and value."""
    lengths = np.diff(np.array(matrix.start_, int))
    outer = np.repeat(np.arange(len(lengths)), lengths)
    count = len(outer)
    return outer, np.array(matrix.index_[:count], int), np.array(matrix.value_[:count], float)


def _products(hessian: Any) -> Products | None:
    """HiGHS keeps a triangle of the matrix Q, and the objective has half of `x @ Q @ x`."""
    first, second, values = _entries(hessian)
    return Products.of(
        zip(first, second, np.where(first == second, values / 2, values), strict=True)
    )


def _names(given: list[str], count: int, prefix: str) -> list[str]:
    """Those that are missing are named as in HiGHS's own files."""
    padded = [*given, *[""] * (count - len(given))]
    return [name or f"{prefix}{place}" for place, name in enumerate(padded)]
