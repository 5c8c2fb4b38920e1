"""Binary programs with too many inequalities to list, so a callback supplies those it needs."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from pyscipopt import SCIP_PARAMSETTING, SCIP_RESULT, Conshdlr, Variable, quicksum

from learnopt.backends.scip.session import Session, open_session
from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.core.budget import Budget

_SETTINGS = {
    # These would reason from the listed rows as if there were no others.
    "misc/usesymmetry": 0,
    "misc/allowstrongdualreds": False,
    "presolving/maxrounds": 0,
    "presolving/maxrestarts": 0,
    "conflict/enable": False,
}


class Limit(NamedTuple):
    """At most `most` of these variables are 1."""

    variables: Ints
    most: int


@dataclass(frozen=True)
class BinaryProgram:
    """Choose variables of least total cost."""

    costs: Floats
    forced: Bools
    """The variables that must be 1."""
    equations: Iterable[tuple[Ints, int]]
    """Variables, and how many of them are 1."""
    separate: Callable[[Floats], Sequence[Limit]]
    """Limits that a point breaks. It must find one for any whole point that is not a solution."""
    cutoff: float = math.inf
    """Only a solution that costs less is wanted."""


class Solved(NamedTuple):
    chosen: Bools | None
    bound: float
    """No solution costs less. It is infinite if it is proven that none lies below the cutoff."""
    finished: bool


def minimise(program: BinaryProgram, budget: Budget, tick: Callable[[], None]) -> Solved:
    """Branch and cut until it is proven or the budget ends. `tick` is called now and then."""
    with open_session(budget, _SETTINGS) as session:
        model = session.model
        model.setHeuristics(SCIP_PARAMSETTING.OFF)
        model.setSeparating(SCIP_PARAMSETTING.OFF)
        variables: list[Any] = []
        for start, stop in budget.ranges(len(program.costs), first=1000):
            columns = program.costs[start:stop].tolist(), program.forced[start:stop].tolist()
            variables += [
                model.addVar("", "B", lb, 1, cost) for cost, lb in zip(*columns, strict=True)
            ]
        for members, count in program.equations:
            if budget.exhausted:
                return Solved(None, -math.inf, finished=False)
            model.addCons(quicksum(variables[i] for i in members.tolist()) == count)
        handler = _LazyLimits(session, variables, program.separate, tick)
        # Negative priorities put it after the integrality check.
        model.includeConshdlr(
            handler,
            "lazy",
            "",
            enfopriority=-1,
            chckpriority=-2_000_000,
            sepafreq=1,
            needscons=False,
        )
        if program.cutoff < math.inf:
            model.setObjlimit(program.cutoff)
        ending = session.optimize()
        chosen = handler.values_in(model.getBestSol()) > 0.5 if model.getNSols() else None
        bound = math.inf if ending == "infeasible" else session.bound
        return Solved(chosen, bound, finished=ending != "stopped")


class _LazyLimits(Conshdlr):
    def __init__(
        self,
        session: Session,
        variables: list[Any],
        separate: Callable[[Floats], Sequence[Limit]],
        tick: Callable[[], None],
    ) -> None:
        self.session = session
        self.variables = variables
        self.separate = separate
        self.tick = tick

    def values_in(self, solution: Any) -> Floats:
        return np.array([self.model.getSolVal(solution, variable) for variable in self.variables])

    def conscheck(self, _: Any, solution: Any, *__: Any) -> dict[str, Any]:
        return self._answer(lambda: self._check(solution))

    def consenfops(self, *_: Any) -> dict[str, Any]:
        return self._answer(lambda: self._check(None))

    def consenfolp(self, *_: Any) -> dict[str, Any]:
        return self._answer(lambda: self._cut(force=True) or SCIP_RESULT.FEASIBLE)

    def conssepalp(self, *_: Any) -> dict[str, Any]:
        return self._answer(
            lambda: self._cut(force=False) or SCIP_RESULT.DIDNOTFIND, SCIP_RESULT.DIDNOTRUN
        )

    def conslock(self, *_: Any) -> None:
        """Locks guard against dual reductions, which are switched off."""

    def _answer(
        self, body: Callable[[], Any], fallback: Any = SCIP_RESULT.INFEASIBLE
    ) -> dict[str, Any]:
        return {"result": self.session.guard(body, fallback)}

    def _check(self, solution: Any) -> Any:
        broken = self.separate(self.values_in(solution))
        return SCIP_RESULT.INFEASIBLE if broken else SCIP_RESULT.FEASIBLE

    def _cut(self, force: bool) -> Any:
        """Add the limits that the relaxation breaks. None if there are none."""
        self.tick()
        model = self.model
        result = None
        point = np.fromiter(map(Variable.getLPSol, self.variables), float, len(self.variables))
        for members, most in self.separate(point):
            row = model.createEmptyRowUnspec(lhs=None, rhs=most, local=False)
            model.cacheRowExtensions(row)
            for member in members.tolist():
                model.addVarToRow(row, self.variables[member], 1.0)
            model.flushRowExtensions(row)
            infeasible = model.addCut(row, forcecut=force)
            model.addPoolCut(row)
            model.releaseRow(row)
            if infeasible:
                return SCIP_RESULT.CUTOFF
            result = SCIP_RESULT.SEPARATED
        return result
