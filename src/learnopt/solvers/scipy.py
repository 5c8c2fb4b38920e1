"""`learnopt.milp`, which stands in for `scipy.optimize.milp`."""

import sys
import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from scipy import optimize, sparse

from learnopt.backends.linear import LinearProgram
from learnopt.backends.special import SpecialParts, allow_zero
from learnopt.core.errors import InputError
from learnopt.problems.milp.instance import MILP
from learnopt.solvers.call import Solved, checked_keywords, solve_program

_SCIPYS_GAP = 1e-4
_SCIPYS_OPTIONS = ("disp", "presolve", "node_limit", "time_limit", "mip_rel_gap")
_STATUSES = {
    "optimal": (0, "Optimization terminated successfully."),
    "gap": (0, "Optimization terminated successfully."),
    "time": (1, "Time limit reached."),
    "limit": (1, "It stopped at a limit, or at a prediction."),
    "interrupt": (1, "It was interrupted."),
    "infeasible": (2, "The problem is infeasible."),
    "unbounded": (3, "The problem is unbounded."),
    "infeasible-or-unbounded": (4, "The problem is unbounded or infeasible."),
    "error": (4, "No solution was found."),
}
_HIGHS_STATUSES = {
    "optimal": "7: Optimal",
    "gap": "7: Optimal",
    "infeasible": "8: Infeasible",
    "infeasible-or-unbounded": "9: Primal infeasible or unbounded",
    "unbounded": "10: Unbounded",
    "time": "13: Time limit reached",
}
"""SciPy's messages end with HiGHS's name for the outcome, and scripts search them for it."""


def milp(
    c: Any,
    *,
    integrality: Any = None,
    bounds: Any = None,
    constraints: Any = None,
    options: Mapping[str, Any] | None = None,
    **keywords: Any,
) -> optimize.OptimizeResult:
    """Minimise `c @ x`, with the arguments and the result of `scipy.optimize.milp`.

    The other keywords are those of `learnopt.solve`, such as `model` and `record`. The result also
    has learnopt's own `Result`, as `result`.
    """
    keywords = checked_keywords(keywords)
    try:
        instance = _program(c, integrality, bounds, constraints)
    except (TypeError, ValueError, InputError):
        # A script may depend on SciPy's own errors, so SciPy gets the chance to raise them.
        arguments = {"integrality": integrality, "bounds": bounds, "constraints": constraints}
        optimize.milp(c, **arguments, options={"time_limit": 0})
        raise
    options = options or {}
    settings = {name: value for name, value in options.items() if name not in _SCIPYS_OPTIONS}
    if settings:
        message = f"Unrecognized options detected: {set(settings)}. They go to the back end."
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    if options.get("node_limit") is not None:
        settings["limits/nodes"] = options["node_limit"]
    if not options.get("presolve", True):
        is_for_scip = keywords.get("method") == "scip" or not instance.is_linear
        settings["presolving/emphasis" if is_for_scip else "presolve"] = "off"
    time_limit = options.get("time_limit")
    solved = solve_program(
        instance,
        {"gap": _SCIPYS_GAP, **keywords},
        settings,
        log_to=[sys.stdout] if options.get("disp") else (),
        time_limit=None if time_limit == np.inf else time_limit,
        gap=options.get("mip_rel_gap"),
    )
    return _result_of(solved)


def _program(c: Any, integrality: Any, bounds: Any, constraints: Any) -> MILP:
    """An `integrality` of 1 is an integer, 2 is semi-continuous, and 3 is both."""
    costs = np.atleast_1d(np.asarray(c, float))
    kinds = np.broadcast_to(np.asarray(0 if integrality is None else integrality, int), costs.shape)
    if costs.ndim != 1 or not costs.size or not np.isin(kinds, range(4)).all():
        raise ValueError("`c` is a vector, and `integrality` has the values 0 to 3.")
    if not isinstance(bounds, optimize.Bounds):
        bounds = optimize.Bounds(*((0, np.inf) if bounds is None else bounds))
    lower = np.broadcast_to(bounds.lb, costs.shape).astype(float)
    upper = np.broadcast_to(bounds.ub, costs.shape).astype(float)
    semi_continuous = allow_zero(np.flatnonzero(kinds >= 2).tolist(), lower, upper)
    blocks = [optimize.LinearConstraint(np.empty((0, len(costs)))), *_blocks(constraints)]
    program = LinearProgram.of(
        costs,
        sparse.vstack([sparse.csr_array(block.A) for block in blocks]),
        row_lower=np.concatenate([block.lb for block in blocks]),
        row_upper=np.concatenate([block.ub for block in blocks]),
        lower=lower,
        upper=upper,
        integer=kinds % 2 == 1,
        names=[f"x[{column}]" for column in range(len(costs))],
    )
    return MILP(program, "milp", SpecialParts(semi_continuous=semi_continuous))


def _blocks(constraints: Any) -> list[optimize.LinearConstraint]:
    """From one constraint or several, each a `LinearConstraint` or the tuple of its arguments."""
    if isinstance(constraints, optimize.LinearConstraint):
        return [constraints]
    if not constraints:
        return []
    if len(constraints) == 3:
        with suppress(TypeError, ValueError):
            return [optimize.LinearConstraint(*constraints)]
    return [
        each if isinstance(each, optimize.LinearConstraint) else optimize.LinearConstraint(*each)
        for each in constraints
    ]


def _result_of(solved: Solved) -> optimize.OptimizeResult:
    status, message = _STATUSES[solved.ending]
    result = solved.result
    if result.method == "highs" and solved.ending in _HIGHS_STATUSES:
        message += f" (HiGHS Status {_HIGHS_STATUSES[solved.ending]})"
    was_searched = solved.values is not None and (
        solved.has_integers or not solved.instance.is_linear
    )
    return optimize.OptimizeResult(
        status=status,
        message=f"{message} {result.reason or ''}".strip(),
        success=status == 0,
        x=solved.values,
        fun=result.objective,
        mip_node_count=result.nodes if was_searched else None,
        mip_dual_bound=result.bound if was_searched else None,
        mip_gap=result.gap if was_searched else None,
        result=result,
    )
