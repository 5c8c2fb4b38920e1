"""The solver object for CVXPY."""

import sys
from dataclasses import replace
from typing import Any, ClassVar
from weakref import WeakSet

import numpy as np
from cvxpy import Maximize, settings
from cvxpy.error import SolverError
from cvxpy.reductions.solution import Solution, failure_solution
from cvxpy.reductions.solvers import utilities
from cvxpy.reductions.solvers.conic_solvers.conic_solver import ConicSolver

from learnopt.core.result import Result
from learnopt.problems.milp.modelling.from_cvxpy import labels_in, translate
from learnopt.solvers.call import Solved, checked_keywords, solve_program

_STATUSES = {
    "optimal": settings.OPTIMAL,
    "gap": settings.OPTIMAL,
    "infeasible": settings.INFEASIBLE,
    "unbounded": settings.UNBOUNDED,
    "infeasible-or-unbounded": settings.INFEASIBLE_OR_UNBOUNDED,
}
_CONSTRUCTS = {
    "SOC": "a quadratic constraint or a Euclidean norm",
    "ExpCone": "an exponential or a logarithm",
    "PSD": "a semidefinite constraint",
}


class CvxpySolver(ConicSolver):
    """For `problem.solve(solver=...)`. It takes `solve`'s keywords, and `record`."""

    MIP_CAPABLE = BOUNDED_VARIABLES = True
    MI_SUPPORTED_CONSTRAINTS: ClassVar[list[Any]] = ConicSolver.SUPPORTED_CONSTRAINTS
    _result: Result | None = None

    def __init__(self, **keywords: Any) -> None:
        super().__init__()
        self.keywords = checked_keywords(keywords)
        self._labels: dict[int, str] = {}
        self._maximisations: WeakSet[Any] = WeakSet()

    @property
    def result(self) -> Result | None:
        """That of the last solve. Its solution gets its names only now."""
        last = self._result
        if last is not None and not isinstance(last.solution, dict | None):
            self._result = replace(last, solution=dict(last.solution))
        return self._result

    def name(self) -> str:
        return "LEARNOPT"

    def import_solver(self) -> None:
        """It is imported already."""

    def supports_quad_obj(self) -> bool:
        return True

    def cite(self, data: Any) -> str:
        return "@misc{learnopt, title = {learnopt}}"

    def can_solve(self, problem_form: Any) -> bool:
        """This is a solver's only sight of the problem as its user wrote it."""
        if not super().can_solve(problem_form):
            cones = {cone.__name__ for cone in problem_form.cones(quad_obj=True)}
            cones -= {"Zero", "NonNeg"}
            found = sorted(_CONSTRUCTS.get(cone, f"a {cone} constraint") for cone in cones)
            raise SolverError(
                f"The problem has {', and '.join(found)}. learnopt solves only those that CVXPY "
                "can give linear constraints, and a linear or quadratic objective."
            )
        self._labels |= labels_in(problem_form._problem)
        if isinstance(problem_form._problem.objective, Maximize):
            self._maximisations.add(problem_form._problem)
        return True

    def apply(self, problem: Any) -> tuple[Any, Any]:
        data, inverse = super().apply(problem)
        data[settings.OFFSET] = inverse[settings.OFFSET]
        return data, inverse

    def solve_via_data(
        self, data: Any, warm_start: bool, verbose: bool, solver_opts: Any, solver_cache: Any = None
    ) -> Solved:
        cache = {} if solver_cache is None else solver_cache
        start = None
        last = cache.get(self.name())
        if warm_start:
            start = utilities.stack_vals(data[settings.PARAM_PROB].variables, np.nan)
            if last is not None and last.shape == start.shape:
                start = np.where(np.isnan(start), last, start)
        # CVXPY asks `can_solve` only once for a problem. After that, its cache tells which it is.
        maximise = any(each._solver_cache is solver_cache for each in self._maximisations)
        solved = solve_program(
            translate(data, self._labels, maximise),
            self.keywords,
            solver_opts,
            start=start,
            # CVXPY offers the last solution unasked, so it is no fault if that no longer fits.
            start_is_guess=last is not None,
            log_to=[sys.stdout] if verbose else (),
        )
        self._result = solved.result
        if solved.values is not None:
            cache[self.name()] = solved.values
        return solved

    def invert(self, solved: Solved, inverse_data: Any) -> Any:
        result = solved.result
        stats = {settings.SOLVE_TIME: result.seconds, settings.EXTRA_STATS: result}
        limited = settings.SOLVER_ERROR if solved.values is None else settings.USER_LIMIT
        status = _STATUSES.get(solved.ending, limited)
        if status == settings.SOLVER_ERROR:
            raise SolverError(f"learnopt found no solution. {result.reason}")
        # CVXPY takes back the answer to the minimisation that it handed over.
        sign = solved.program.sign
        prices = solved.infeasibility_certificate
        if solved.duals_are_due and solved.duals is not None:
            prices = sign * solved.duals.rows
        rows = inverse_data[self.EQ_CONSTR] + inverse_data[self.NEQ_CONSTR]
        duals = {}
        if prices is not None:
            duals = utilities.get_dual_values(-prices, utilities.extract_dual_value, rows)
        if solved.values is None or result.objective is None:
            return failure_solution(status, stats, duals)
        values = {inverse_data[self.VAR_ID]: solved.values.copy()}
        return Solution(status, sign * result.objective, values, duals, stats)
