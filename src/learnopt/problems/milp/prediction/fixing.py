"""From a guess to a checked solution: fix what is sure, solve for the rest, widen on failure."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from learnopt.backends.feasibility import TOLERANCE
from learnopt.backends.highs.parameters import NO_HEURISTICS
from learnopt.backends.highs.relaxation import Relaxation, solve_relaxation
from learnopt.backends.interface import Request, relative_gap
from learnopt.backends.linear import LinearProgram, Row, SparseRows
from learnopt.core.arrays import Bools, Floats
from learnopt.core.budget import Budget
from learnopt.parallel import Crashed
from learnopt.problems.milp.instance import MILP
from learnopt.problems.milp.prediction.guess import Guess
from learnopt.problems.milp.prediction.standing import Standing
from learnopt.problems.milp.solve.checked import parse_settings
from learnopt.problems.milp.solve.retries import solve_program

_HIGHS_BRIEF = {
    "mip_allow_restart": False,
    "mip_detect_symmetry": False,
    "mip_pscost_minreliable": 0,
    "mip_root_presolve_only": True,
    "mip_pool_soft_limit": 100,
    "mip_allow_cut_separation_at_nodes": False,
}
_HIGHS_LIGHT = {"presolve_mode": 2, "mip_pool_soft_limit": 10, "mip_lp_age_limit": 3}
_SCIP_BRIEF = {
    "presolving/emphasis": "fast",
    "presolving/maxrestarts": 0,
    "heuristics/emphasis": "fast",
    "misc/usesymmetry": 0,
    "branching/pscost/priority": 20_000,
}
_SCIP_BARE = {
    **_SCIP_BRIEF,
    "presolving/emphasis": "off",
    "heuristics/emphasis": "off",
    "heuristics/simplerounding/freq": 1,
    "heuristics/rounding/freq": 10,
    "heuristics/oneopt/freq": 1,
    "separating/emphasis": "off",
    "conflict/enable": False,
    "propagating/maxrounds": 0,
    "timing/statistictiming": False,
}
_SCIP_FEW_CUTS = {
    **_SCIP_BARE,
    "presolving/emphasis": "fast",
    "separating/emphasis": "fast",
    "separating/maxroundsroot": 5,
    "separating/maxrounds": 0,
}
SOLVERS: dict[str, tuple[str, dict[str, Any]]] = {
    "highs": ("highs", {}),
    "highs-brief": ("highs", {**NO_HEURISTICS, **_HIGHS_BRIEF}),
    "highs-light": ("highs", {**NO_HEURISTICS, **_HIGHS_BRIEF, **_HIGHS_LIGHT}),
    "scip": ("scip", {}),
    "scip-brief": ("scip", {**_SCIP_BRIEF, "separating/emphasis": "fast"}),
    "scip-few-cuts": ("scip", _SCIP_FEW_CUTS),
    "scip-no-cuts": ("scip", {**_SCIP_BRIEF, "separating/emphasis": "off"}),
    "scip-bare": ("scip", _SCIP_BARE),
}
"""The back ends and settings for what is left of a program. Model files hold these names."""
MOST_NODES = 10**9
_SHORT_ROW = 4
_HOPS = 6
_LEAST_CHANGES = 10
_CHANGED_SHARE = 0.05


@dataclass(frozen=True)
class FixingRule:
    """What to fix, and how to solve for the rest."""

    doubt: float
    """A variable is fixed if its doubt is no greater,"""
    asks_relaxation: bool
    """and, if this is set, the relaxation has the same value."""
    solver: str
    gap: float
    seconds: float
    """For all attempts together."""
    nodes: int = 1000
    """For each attempt."""
    core: float = 0.0
    """If above 0, all but a core are fixed as the relaxation has them, whatever `doubt` is.

    The core has this many variables for each that is fractional in the relaxation.
    """

    def __post_init__(self) -> None:
        if self.solver not in SOLVERS or not (0 <= self.gap <= 1 and self.seconds > 0):
            raise ValueError("its rule for fixing variables")
        if type(self.nodes) is not int or not 0 < self.nodes <= MOST_NODES:
            raise ValueError("its limit on nodes")
        if not (0 <= self.doubt <= 1 and 0 <= self.core < np.inf):
            raise ValueError("its threshold for fixing variables")


class Prediction(NamedTuple):
    """Values that hold in the whole program."""

    values: Floats
    objective: float
    tolerance: float
    bound: float | None
    """The relaxation's, if that was solved. No bound of a fixed program is a true one."""
    nodes: int
    integral: float = 0.0
    """The primal-dual integral of the time that it took."""
    relaxation: Relaxation | None = None
    """Of the scaled program."""

    @property
    def gap(self) -> float:
        return 1.0 if self.bound is None else relative_gap(self.objective, self.bound)

    def is_within(self, gap: float) -> bool:
        """Whether its bound proves it to that gap, of whichever of the two is nearer to zero."""
        return self.gap < gap / (1 + gap)


def relaxation_of(instance: MILP, seconds: float) -> Relaxation | None:
    """Of the scaled program. Its objective is a true bound, so a quadratic objective has none."""
    if instance.special.objective is not None:
        return None
    return solve_relaxation(instance.scaled.program, seconds)


def complete(instance: MILP, guess: Guess, rule: FixingRule, budget: Budget) -> Prediction | None:
    """None says nothing of whether the program has a solution."""
    program = instance.linear_part
    relaxation = guess.relaxation
    standing = Standing(budget, program.maximise)
    rounded = None
    # The bound of a fixed program is not passed on.
    budget = Budget(
        min(rule.seconds, budget.remaining), budget.stop, lambda _, best, *__: standing.note(best)
    )
    if rule.asks_relaxation:
        relaxation = relaxation or relaxation_of(instance, budget.remaining)
        if relaxation is None:
            return None
    if relaxation is not None:
        standing.bound = relaxation.objective / instance.scaled.objective_factor
        rounded = _rounded(instance, relaxation)
        standing.note(rounded and rounded.objective)
    found = None
    for found in _attempts(instance, *_sure(program, guess, rule, relaxation), rule, budget):
        if found is not None or budget.exhausted:
            break
    # A rounded relaxation is too poor to count as a prediction, unless the user will not wait.
    if rounded and (found or budget.stop.is_set()):
        found = best_of(program, found or rounded, rounded)
    if found is None:
        return None
    return found._replace(bound=standing.bound, integral=standing.integral(), relaxation=relaxation)


def fixed_by_reduced_costs(instance: MILP, start: Prediction, limit: float) -> MILP:
    """It keeps the start, and every solution whose objective is better than the limit.

    Moving an integer off its bound costs at least its reduced cost more than the relaxation.
    """
    if start.relaxation is None or start.bound is None:
        return instance
    program = instance.linear_part
    room = abs(limit - start.bound) + TOLERANCE * max(1, abs(limit))
    costs = np.abs(start.relaxation.reduced_costs) / instance.scaled.objective_factor
    values = start.values.round()
    fixed = program.integer & (costs > room)
    fixed &= np.abs(start.relaxation.values - values) <= TOLERANCE
    return instance.restricted(*_bounds_fixing(program, values, fixed))


def _bounds_fixing(program: LinearProgram, values: Floats, fixed: Bools) -> tuple[Floats, Floats]:
    return np.where(fixed, values, program.lower), np.where(fixed, values, program.upper)


def best_of(program: LinearProgram, *predictions: Prediction) -> Prediction:
    """The first of those with the best objective."""
    return (max if program.maximise else min)(predictions, key=lambda one: one.objective)


def _rounded(instance: MILP, relaxation: Relaxation) -> Prediction | None:
    """Rounding up solves a covering program at once, and rounding down a packing one."""
    program = instance.linear_part
    values = relaxation.values
    for whole in (np.ceil(values - TOLERANCE), np.floor(values + TOLERANCE)):
        rounded = np.where(program.integer, whole, values)
        if instance.holds(rounded):
            return Prediction(rounded, instance.objective(rounded), TOLERANCE, None, 0)
    return None


def _sure(
    program: LinearProgram, guess: Guess, rule: FixingRule, relaxation: Relaxation | None
) -> tuple[Floats, Bools]:
    """A value for each variable, and whether it is to be fixed there."""
    values = guess.values
    sure = guess.doubts <= rule.doubt
    if rule.asks_relaxation and relaxation is not None:
        if rule.core:
            values = relaxation.values.round()
            sure = program.integer & ~_core(program, guess, relaxation, rule.core)
        sure &= np.abs(relaxation.values - values) <= TOLERANCE
    return values, sure & (values >= program.lower) & (values <= program.upper)


def _core(program: LinearProgram, guess: Guess, relaxation: Relaxation, size: float) -> Bools:
    """The integers that the relaxation is least sure of, by reduced cost and by the guess."""
    columns = np.flatnonzero(program.integer)
    values = relaxation.values[columns]
    doubts = guess.doubts[columns]
    fractional = np.abs(values - values.round()) > TOLERANCE
    dissent = np.where(guess.values[columns] == values.round(), doubts, 1 - doubts)
    dissent = np.where(np.isinf(doubts), 0, dissent.clip(0, 1))
    costs = np.abs(relaxation.reduced_costs[columns])
    ranks = np.searchsorted(np.sort(costs), costs) / len(costs)
    # Full dissent counts for nearly as much as going from the last rank to the first.
    order = np.lexsort((np.log(ranks + 0.1) - 2 * np.sqrt(dissent), ~fractional))
    core = np.zeros_like(program.integer)
    core[columns[order[: round(size * fractional.sum())]]] = True
    return core


def _attempts(
    instance: MILP, values: Floats, sure: Bools, rule: FixingRule, budget: Budget
) -> Iterator[Prediction | None]:
    """Each wider than the last."""
    program = instance.linear_part
    yield _solve_fixed(instance, values, sure, rule, budget)
    moved = _must_move(instance.scaled.program, values, sure, budget)
    if moved is not None and moved.any():
        yield _solve_fixed(instance, values, sure & ~_around(program, moved), rule, budget)
    if moved is not None and sure.any():
        near = instance.restricted(rows=[_trust_region(program, values, sure & ~moved)])
        yield _solve(near, replace(rule, solver=SOLVERS[rule.solver][0]), budget)


def _solve_fixed(
    instance: MILP, values: Floats, fixed: Bools, rule: FixingRule, budget: Budget
) -> Prediction | None:
    program = instance.linear_part
    if not instance.is_linear or fixed.all():
        return _solve(instance.restricted(*_bounds_fixing(program, values, fixed)), rule, budget)
    whole = np.where(fixed, values, 0.0)
    in_users_units = replace(instance.scaled.program, costs=program.costs, offset=program.offset)
    rest = _substituted(in_users_units, whole, ~fixed)
    found = None if rest is None else _solve(MILP.from_linear(rest), rule, budget)
    if found is None:
        return None
    whole[~fixed] = found.values
    if not instance.holds(whole, found.tolerance):
        return None
    return found._replace(values=whole, objective=program.objective(whole))


def _solve(instance: MILP, rule: FixingRule, budget: Budget) -> Prediction | None:
    solver = rule.solver if instance.is_linear else "scip"
    request = _request(solver, rule.nodes)
    with suppress(Crashed):
        solved = solve_program(instance, replace(request, gap=rule.gap), budget)
        if solved.values is not None and solved.objective is not None:
            nodes = solved.stats.nodes
            return Prediction(solved.values, solved.objective, solved.tolerance, None, nodes)
    return None


@cache
def _request(solver: str, nodes: int) -> Request:
    backend, settings = SOLVERS[solver]
    return Request(backend, parse_settings(backend, {**settings, "limits/nodes": nodes}))


def _substituted(program: LinearProgram, values: Floats, free: Bools) -> LinearProgram | None:
    """The program in its free variables alone, which loads far sooner than with fixed bounds.

    `values` is zero at those. None if a row that has none of them is broken.
    """
    rows = program.rows
    taken = program.activities(values)
    entries = free[rows.columns]
    lengths = rows.sums(entries.astype(float)).astype(np.int32)
    live = lengths > 0
    lower = program.row_lower - taken
    upper = program.row_upper - taken
    if ((lower > TOLERANCE) | (upper < -TOLERANCE))[~live].any():
        return None
    matrix = SparseRows(
        np.concatenate([[0], np.cumsum(lengths[live])]),
        (np.cumsum(free) - 1)[rows.columns[entries]],
        rows.values[entries],
    )
    return LinearProgram.of(
        program.costs[free],
        matrix,
        row_lower=lower[live],
        row_upper=upper[live],
        lower=program.lower[free],
        upper=program.upper[free],
        integer=program.integer[free],
        offset=program.objective(values),
        maximise=program.maximise,
    )


def _directions(program: LinearProgram, values: Floats, sure: Bools) -> Floats:
    """1 or -1 for a sure value at its lower or upper bound, which makes its distance linear."""
    return np.asarray(sure * (1.0 * (values == program.lower) - (values == program.upper)))


def _must_move(program: LinearProgram, values: Floats, sure: Bools, budget: Budget) -> Bools | None:
    """The sure variables that differ in the relaxation's point nearest to them, if it has any."""
    nearest = replace(program, costs=_directions(program, values, sure), maximise=False)
    found = solve_relaxation(nearest, budget.remaining)
    return None if found is None else sure & (np.abs(found.values - values) > TOLERANCE)


def _around(program: LinearProgram, reached: Bools) -> Bools:
    """With the variables that a few short rows link to them, such as a unit's next hours."""
    rows = program.rows
    owners = rows.owners
    short = np.diff(rows.starts) <= _SHORT_ROW
    reached = reached.copy()
    for _ in range(_HOPS):
        touched = short & (rows.sums(reached[rows.columns].astype(float)) > 0)
        reached[rows.columns[touched[owners]]] = True
    return reached


def _trust_region(program: LinearProgram, values: Floats, sure: Bools) -> Row:
    """One row that bounds how many of the sure values change."""
    directions = _directions(program, values, sure)
    columns = np.flatnonzero(directions)
    changes = max(_LEAST_CHANGES, round(_CHANGED_SHARE * len(columns)))
    return Row(columns, directions[columns], upper=float(directions @ values) + changes)
