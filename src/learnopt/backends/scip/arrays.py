"""Moving a program between arrays and a SCIP model."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from pyscipopt import Constraint, Expr, ExprCons, Model, Variable
from pyscipopt.scip import Term

from learnopt.backends.linear import INFINITY, LinearProgram, Row, SparseRows
from learnopt.core.arrays import Floats

_LINEAR = ("linear", "knapsack", "varbound", "setppc", "logicor")


def variables_of(model: Model) -> list[Variable]:
    """In the order in which they were made. SCIP lists them by type."""
    return sorted(model.getVars(), key=Variable.getIndex)


def load(model: Model, program: LinearProgram) -> None:
    """The same model as SCIP's readers would make."""
    binary = program.integer & (program.lower >= 0) & (program.upper <= 1)
    binary &= program.lower <= program.upper
    kinds = np.where(binary, "B", np.where(program.integer, "I", "C")).tolist()
    lower = _clipped(program.lower)
    upper = _clipped(program.upper)
    variables = map(model.addVar, program.names, kinds, lower, upper, program.costs.tolist())
    terms = list(map(Term, variables))
    entries = list(map(terms.__getitem__, program.rows.columns.tolist()))
    values = program.rows.values.tolist()
    spans = pairwise(program.rows.starts.tolist())
    limits = _clipped(program.row_lower), _clipped(program.row_upper)
    for (start, stop), low, high, name in zip(spans, *limits, program.row_names, strict=True):
        total = Expr(dict(zip(entries[start:stop], values[start:stop], strict=True)))
        model.addCons(ExprCons(total, low, high), name, dynamic=True)
    model.addObjoffset(program.offset)
    if program.maximise:
        model.setMaximize()


def change(model: Model, program: LinearProgram, first_new_row: int) -> None:
    """Give a loaded model the bounds, the objective and the further rows of `program`."""
    variables = variables_of(model)
    costs = dict(zip(map(Term, variables), program.costs.tolist(), strict=True))
    model.setObjective(Expr(costs) + program.offset, "maximize" if program.maximise else "minimize")
    limits = _clipped(program.lower), _clipped(program.upper)
    for variable, low, high in zip(variables, *limits, strict=True):
        if low > variable.getUbOriginal():
            model.chgVarUb(variable, high)
        model.chgVarLb(variable, low)
        model.chgVarUb(variable, high)
    for row in map(program.row, range(first_new_row, len(program.row_names))):
        model.addCons(limited(weighted_sum(variables, row), row), row.name)


def weighted_sum(variables: Sequence[Variable], row: Row) -> Expr:
    terms = (Term(variables[column]) for column in row.columns.tolist())
    return Expr(dict(zip(terms, row.values.tolist(), strict=True)))


def limited(total: Expr, row: Row) -> ExprCons:
    return ExprCons(total, *_clipped(np.array([row.lower, row.upper])))


def split_constraints(model: Model) -> tuple[list[Constraint], list[Constraint]]:
    """Those that are linear rows, and the others."""
    own = set(map(Variable.getIndex, model.getVars()))
    rows: list[Constraint] = []
    others: list[Constraint] = []
    for constraint in model.getConss(False):
        # A negated variable is not among the program's own.
        is_row = constraint.getConshdlrName() in _LINEAR and own.issuperset(
            map(Variable.getIndex, model.getConsVars(constraint) or [])
        )
        (rows if is_row else others).append(constraint)
    return rows, others


def linear_part(model: Model) -> LinearProgram:
    """Every variable and linear row."""
    variables = variables_of(model)
    places = {variable.getIndex(): place for place, variable in enumerate(variables)}
    rows, _ = split_constraints(model)
    owners: list[int] = []
    columns: list[int] = []
    values: list[float] = []
    for place, row in enumerate(rows):
        if members := model.getConsVars(row):
            owners += [place] * len(members)
            columns += [places[member.getIndex()] for member in members]
            values += model.getConsVals(row) or []
    entries = np.array(owners, int), np.array(columns, int), np.array(values, float)
    return LinearProgram.of(
        [variable.getObj() for variable in variables],
        SparseRows.of_entries(*entries, height=len(rows)),
        row_lower=list(map(model.getLhs, rows)),
        row_upper=list(map(model.getRhs, rows)),
        lower=[variable.getLbOriginal() for variable in variables],
        upper=[variable.getUbOriginal() for variable in variables],
        integer=[variable.vtype() in ("BINARY", "INTEGER") for variable in variables],
        names=[variable.name for variable in variables],
        row_names=[row.name or f"r{number}" for number, row in enumerate(rows, 1)],
        offset=model.getObjoffset(),
        maximise=model.getObjectiveSense() == "maximize",
    )


def _clipped(limits: Floats) -> list[float]:
    return list(np.clip(limits, -INFINITY, INFINITY).tolist())
