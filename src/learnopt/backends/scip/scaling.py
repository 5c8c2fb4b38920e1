"""Loading SCIP's own text with its tiny rows scaled, as `backends/scaling.py` says."""

from collections import defaultdict

from pyscipopt import Constraint, Model, Variable

from learnopt.backends.scaling import Scaled
from learnopt.backends.scip import arrays, files

FINEST = {"numerics/epsilon": 1e-20}
"""With this, SCIP reads tiny coefficients as they are."""


def load_scaled(model: Model, text: bytes, scaled: Scaled) -> None:
    """`scaled` is the text's linear part, which may have gained other bounds, costs and rows."""
    epsilon = model.getParam("numerics/epsilon")
    model.setParams(FINEST)
    files.load(model, text, "cip")
    rows, _ = arrays.split_constraints(model)
    for row, factor in zip(rows, scaled.row_factors.tolist(), strict=False):
        if factor != 1 and row.getConshdlrName() == "linear":
            _scale_row(model, row, factor)
    arrays.change(model, scaled.program, first_new_row=len(rows))
    model.setParam("numerics/epsilon", epsilon)


def _scale_row(model: Model, row: Constraint, factor: float) -> None:
    variables: dict[int, Variable] = {}
    coefficients: dict[int, float] = defaultdict(float)
    for variable, value in zip(
        model.getConsVars(row) or [], model.getConsVals(row) or [], strict=True
    ):
        variables[variable.getIndex()] = variable
        coefficients[variable.getIndex()] += value
    for index, value in coefficients.items():
        model.chgCoefLinear(row, variables[index], factor * value)
    lower = model.getLhs(row)
    upper = model.getRhs(row)
    model.chgRhs(row, None)
    model.chgLhs(row, None if model.isInfinity(-lower) else factor * lower)
    model.chgRhs(row, None if model.isInfinity(upper) else factor * upper)
