"""Copying the program out of a user's PySCIPOpt model, which is left as it was."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pyscipopt

from learnopt.backends.linear import INFINITY, LinearProgram, Row
from learnopt.backends.scip import arrays, files
from learnopt.backends.scip.parameters import defaults
from learnopt.backends.scip.scaling import FINEST
from learnopt.backends.scip.session import open_session
from learnopt.core.budget import Budget
from learnopt.core.errors import InputError

_KINDS = {
    "nonlinear": "quadratic or other nonlinear terms",
    "SOS1": "SOS constraints",
    "SOS2": "SOS constraints",
    "bounddisjunction": "semi-continuous variables",
}


class ScipText(NamedTuple):
    """A program in SCIP's own format, CIP."""

    content: bytes
    kinds: list[str]
    """Its kinds of constraint that are not linear, in words."""


def copy_of(model: object) -> tuple[LinearProgram, ScipText | None]:
    """The linear part and, if the model has more than that, the whole as text."""
    if not isinstance(model, pyscipopt.Model):
        raise InputError(f"MILP.from_scip takes a pyscipopt.Model, not a {type(model).__name__}.")
    _refuse_plugins(model)
    _check_names(model)
    with TemporaryDirectory(prefix="learnopt-") as folder:
        path = Path(folder, "program.cip")
        model.writeProblem(str(path), verbose=False)
        content = path.read_bytes()
    with open_session(Budget(), FINEST) as session:
        try:
            files.load(session.model, content, "cip")
        except files.Unreadable as error:
            raise InputError(f"MILP.from_scip: SCIP cannot copy this program: {error}") from None
        if not session.model.getNVars(False):
            raise InputError("MILP.from_scip: the model has no variables.")
        program = arrays.linear_part(session.model)
        handlers = {other.getConshdlrName() for other in arrays.split_constraints(session.model)[1]}
    kinds = sorted({_KINDS.get(handler, f"{handler} constraints") for handler in handlers})
    program = _with_objective_limit(program, model.getObjlimit())
    return program, ScipText(content, kinds) if kinds else None


def _with_objective_limit(program: LinearProgram, limit: float) -> LinearProgram:
    """As a row, it holds for either back end, for `check` and for `--explain`."""
    if abs(limit) >= INFINITY:
        return program
    columns = np.flatnonzero(program.costs)
    row = Row(columns, program.costs[columns], name="objective_limit")
    limit -= program.offset
    row = row._replace(lower=limit) if program.maximise else row._replace(upper=limit)
    return program.restricted(rows=[row])


def _refuse_plugins(model: pyscipopt.Model) -> None:
    parameters = model.getParams()
    added = parameters.keys() - defaults().keys()
    if parameters.get("constraints/benders/active") or any(
        name.startswith(("constraints/", "pricers/", "benders/")) for name in added
    ):
        raise InputError(
            "MILP.from_scip: a constraint handler, pricer or Benders decomposition of your own is "
            "part of this program, and cannot be copied. Solve the model itself, after "
            "learnopt.load_model(...).attach(model)."
        )


def _check_names(model: pyscipopt.Model) -> None:
    names: set[str] = set()
    for variable in model.getVars():
        if variable.name in names or re.search(r"[<>\n]", variable.name):
            raise InputError(
                f"MILP.from_scip: a solution gives values by name, so each variable needs its own, "
                f"without < or >. Rename {variable.name!r}."
            )
        names.add(variable.name)
