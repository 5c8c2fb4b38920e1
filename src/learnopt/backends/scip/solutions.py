"""Solutions of a loaded program, as the values of the user's variables in order."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from pyscipopt import SCIP_EVENTTYPE, SCIP_HEURTIMING, SCIP_RESULT, Heur, Model, Variable
from pyscipopt.scip import Solution

from learnopt.backends.interface import Incumbent
from learnopt.backends.scip.arrays import variables_of
from learnopt.backends.scip.session import Session
from learnopt.backends.scip.special import with_helpers
from learnopt.core.arrays import Floats


def found(session: Session) -> Iterator[Floats]:
    """From the best."""
    model = session.model
    variables = _users_variables(session)
    return (_values_of(model, variables, solution) for solution in model.getSols())


def is_feasible(model: Model, values: Floats, tolerance: float) -> bool:
    """Check every kind of constraint, to SCIP's relative tolerance."""
    if model.getStageName() == "PROBLEM":
        # Before this stage, SCIP raises an error for an indicator or an SOS that is broken.
        model.setParams({"numerics/feastol": tolerance, "presolving/maxrounds": 0})
        model.presolve()
    solution = _filled(model, model.createOrigSol(), variables_of(model), values)
    try:
        return bool(model.checkSol(solution, printreason=False, original=True))
    finally:
        model.freeSol(solution)


def start_from(session: Session, start: Floats) -> None:
    """SCIP completes one that has NaNs, whatever the settings say of heuristics."""
    model = session.model
    start = with_helpers(start, session.helpers)
    if np.isnan(start).any():
        completing = {"maxunknownrate": 1.0, "freq": 0}
        model.setParams({f"heuristics/completesol/{key}": v for key, v in completing.items()})
        solution = model.createPartialSol()
    else:
        solution = model.createOrigSol()
    model.addSol(_filled(model, solution, variables_of(model), start))


def share(session: Session, incumbent: Incumbent) -> None:
    """Offer each new best solution, and take the better ones that others find."""
    model = session.model
    news = incumbent.listener()
    variables = variables_of(model)
    users_variables = _users_variables(session)

    def offer() -> None:
        best = model.getBestSol()
        assert best is not None
        incumbent.offer(_values_of(model, users_variables, best), session.objective_of(best))

    def take() -> bool:
        if (values := news(session.best)) is None:
            return False
        values = with_helpers(values, session.helpers)
        solution = _filled(model, model.createOrigSol(taker), variables, values)
        return bool(model.trySol(solution, printreason=False))

    class Taker(Heur):
        def heurexec(self, *_: Any) -> dict[str, Any]:
            taken = session.guard(take, False)
            return {"result": SCIP_RESULT.FOUNDSOL if taken else SCIP_RESULT.DIDNOTRUN}

    taker = Taker()
    timing = SCIP_HEURTIMING.BEFORENODE | SCIP_HEURTIMING.DURINGLPLOOP | SCIP_HEURTIMING.AFTERLPNODE
    model.includeHeur(taker, "shared", "", "&", priority=1_000_000, timingmask=timing)
    model.attachEventHandlerCallback(
        lambda *_: session.guard(offer, None), [SCIP_EVENTTYPE.BESTSOLFOUND], name="shared"
    )


def fix(model: Model, variable: Variable, value: float) -> None:
    model.chgVarLb(variable, None)
    model.chgVarUb(variable, value)
    model.chgVarLb(variable, value)


def _users_variables(session: Session) -> list[Variable]:
    variables = variables_of(session.model)
    return variables[: len(variables) - len(session.helpers)]


def _values_of(model: Model, variables: Sequence[Variable], solution: Solution) -> Floats:
    return np.fromiter(map(partial(model.getSolVal, solution), variables), float, len(variables))


def _filled(
    model: Model, solution: Solution, variables: Sequence[Variable], values: Floats
) -> Solution:
    for variable, value in zip(variables, values.tolist(), strict=True):
        if not math.isnan(value):
            model.setSolVal(solution, variable, value)
    return solution
