"""The solver object for PuLP 3 and 4."""

import math
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from itertools import repeat
from operator import attrgetter
from pathlib import Path
from typing import Any, Self, TextIO

import numpy as np
import pulp

from learnopt.core.files import writing
from learnopt.core.result import Result
from learnopt.problems.milp.modelling.from_pulp import IS_PULP_4, translate
from learnopt.problems.milp.modelling.translation import Translation
from learnopt.solvers.call import Solved, checked_keywords, keep_files, solve_program
from learnopt.solvers.registration import NAME

_PULPS_OWN = ("gapRel", "gapAbs", "warmStart", "logPath", "maxNodes")
"""Those that `optionsDict` holds."""
_STATUSES = {
    "optimal": "Optimal",
    "gap": "GapLimit",
    "infeasible": "Infeasible",
    "unbounded": "Unbounded",
    "infeasible-or-unbounded": "Undefined",
    "time": "TimeLimit",
    "interrupt": "Interrupted",
    "limit": "Stopped",
    "error": "Undefined",
}
"""The names in PuLP 4."""


class PulpSolver(pulp.LpSolver):
    """For `problem.solve`. It takes `solve`'s keywords, `record`, and PuLP's usual ones."""

    name = NAME
    result: Result | None = None
    """That of the last solve."""

    def __init__(
        self,
        mip: bool = True,
        msg: bool = True,
        options: list[str] | None = None,
        timeLimit: float | None = None,
        keepFiles: bool = False,
        **keywords: Any,
    ) -> None:
        checked_keywords({key: keywords[key] for key in keywords.keys() - _PULPS_OWN})
        super().__init__(mip, msg, options, timeLimit, **keywords)
        self.keepFiles = keepFiles

    def available(self) -> bool:
        return True

    def copy(self) -> Self:
        return type(self)(
            self.mip, self.msg, self.options, self.timeLimit, self.keepFiles, **self.optionsDict
        )

    def actualSolve(self, lp: Any) -> Any:
        began = pulp.apis.core.clocks() if IS_PULP_4 else None
        translation = translate(lp, integers=self.mip)
        solved = self._solve(translation)
        self.result = solved.result
        if self.keepFiles:
            # These are the names that PuLP's own solvers give them.
            keep_files(Path(f"{lp.name}-pulp"), solved)
        _assign(translation, solved)
        has_solution = solved.values is not None
        if IS_PULP_4:
            status = pulp.LpSolveStatus[_STATUSES[solved.ending]]
            bound = solved.result.bound if solved.has_integers else None
            return self.buildStats(lp, status, has_solution, start=began, best_bound=bound)
        lp.assignStatus(*_statuses_of_pulp_3(solved))
        return lp.status

    def actualResolve(self, lp: Any) -> Any:
        return self.actualSolve(lp)

    def _solve(self, translation: Translation) -> Solved:
        keywords = dict(self.optionsDict)
        gap, absolute_gap, warm, log_path, nodes = (keywords.pop(key, None) for key in _PULPS_OWN)
        with ExitStack() as files:
            streams: list[TextIO] = [sys.stdout] if self.msg and "log" not in keywords else []
            if log_path:
                with writing(path := Path(log_path)):
                    streams.append(files.enter_context(path.open("w", encoding="utf-8")))
            value_of = attrgetter("value" if IS_PULP_4 else "varValue")
            return solve_program(
                translation.instance,
                keywords,
                self.options,
                start=list(map(value_of, translation.variables)) if warm else None,
                log_to=streams,
                time_limit=self.timeLimit,
                gap=gap,
                absolute_gap=absolute_gap,
                nodes=nodes,
            )


def _assign(translation: Translation, solved: Solved) -> None:
    """With no solution the values become None, or an earlier solve's would pass for this one's."""
    variables = translation.variables
    constraints = translation.constraints
    values = solved.values
    duals = solved.duals if solved.duals_are_due else None
    if IS_PULP_4:
        for variable, value in _pairs(variables, values):
            variable.set_value(value)
        for variable, value in _pairs(variables, duals.columns) if duals else ():
            variable.set_dj(value)
    else:
        _set(variables, "varValue", values)
        _set(variables, "dj", duals and duals.columns)
    _set(constraints, "pi", duals and duals.rows)
    slacks = None
    if values is not None:
        program = solved.program
        activity = program.activities(values)
        is_at_most = program.row_lower == -math.inf
        slacks = np.where(is_at_most, program.row_upper - activity, activity - program.row_lower)
    _set(constraints, "slack", slacks)


def _set(targets: list[Any], attribute: str, numbers: Any) -> None:
    for target, value in _pairs(targets, numbers):
        setattr(target, attribute, value)


def _pairs(targets: list[Any], numbers: Any) -> Iterable[tuple[Any, float | None]]:
    # A problem with no variables has one column all the same.
    return zip(targets, repeat(None) if numbers is None else numbers.tolist(), strict=False)


def _statuses_of_pulp_3(solved: Solved) -> tuple[int, int]:
    """Its first status is Optimal for any solution, and the second says whether that is proven."""
    if solved.values is not None:
        is_optimal = solved.ending in ("optimal", "gap")
        found = pulp.LpSolutionOptimal if is_optimal else pulp.LpSolutionIntegerFeasible
        return pulp.LpStatusOptimal, found
    return {
        "infeasible": (pulp.LpStatusInfeasible, pulp.LpSolutionInfeasible),
        "unbounded": (pulp.LpStatusUnbounded, pulp.LpSolutionUnbounded),
        "infeasible-or-unbounded": (pulp.LpStatusUndefined, pulp.LpSolutionNoSolutionFound),
    }.get(solved.ending, (pulp.LpStatusNotSolved, pulp.LpSolutionNoSolutionFound))


# So that `getSolver` and `getSolverFromJson` know it. PuLP 3 has no call for this.
pulp.apis._all_solvers.append(PulpSolver)
