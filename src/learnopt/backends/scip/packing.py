"""Packing programs: the most value from bounded whole numbers, under a few dense rows."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from pyscipopt import LP, SCIP_PARAMSETTING, quicksum

from learnopt.backends.scip.session import open_session
from learnopt.core.arrays import Floats, Ints
from learnopt.core.budget import Budget

# With a lower tolerance, the LP solver prints warnings that cannot be hidden.
_SETTINGS = {"numerics/feastol": 1e-7, "presolving/maxrestarts": 0, "misc/usesymmetry": 0}
_LARGEST_COEFFICIENT = 10**6
"""Whole numbers up to this stay well apart under SCIP's tolerances."""
_LARGEST_EXACT_OBJECTIVE = 10**8
_BOUND_MARGIN = 1e-7
_BASE = 1000
_IMPROVING_ROUNDS = 12
_PRICING_ROUNDS = 400


class Row(NamedTuple):
    """Whole numbers of any size, whose sum may not exceed `most`."""

    coefficients: list[int]
    most: int

    def holds(self, counts: Ints) -> bool:
        return bool(np.array(self.coefficients, object) @ counts.astype(object) <= self.most)


class PackingProgram(NamedTuple):
    """The most of `values @ x`, for whole x from 0 to `upper`. No number is negative."""

    values: Ints
    upper: Ints
    rows: Sequence[Row]


class Packed(NamedTuple):
    counts: Ints | None
    bound: float
    finished: bool


def maximise(program: PackingProgram, start: Ints, nodes: int, budget: Budget) -> Packed:
    """Counts that keep every row exactly, as `start` must. `nodes` is for each solve; -1 is any.

    SCIP cannot tell large values apart by their last digits. So it is then asked for a solution
    that is worth 1 more, as an exact row, until there is none.
    """
    values = program.values
    packed = _solve_exactly(program, None, nodes, budget)
    best = start if packed.counts is None else max(packed.counts, start, key=values.dot)
    bound = packed.bound
    finished = packed.finished and packed.counts is not None
    if not finished or values @ program.upper <= _LARGEST_EXACT_OBJECTIVE:
        return Packed(best, bound, finished)
    for _ in range(_IMPROVING_ROUNDS):
        better = Row((-values).tolist(), -int(values @ best) - 1)
        packed = _solve_exactly(program, better, nodes, budget)
        if packed.counts is None:
            return Packed(best, bound, packed.finished)
        best = packed.counts
        if not packed.finished:
            break
    return Packed(best, bound, finished=False)


def row_prices(values: Floats, upper: Ints, shares: Floats, budget: Budget) -> Floats:
    """The relaxation's dual values, for rows `shares @ x <= 1` of shape (rows, variables).

    Column generation keeps the LP as small as the rows are few: each column is all that pays at
    the last prices. It ends early after many rounds, with the prices that gave the lowest bound.
    """
    scale = float(values @ upper)
    count = len(shares)
    master = LP(sense="maximize")
    for _ in range(count + 1):
        master.addRow([], lhs=-master.infinity(), rhs=1.0)
    prices = best = np.zeros(count)
    lowest = np.inf
    for _ in range(_PRICING_ROUNDS):
        gains = values - prices @ shares
        taken = upper * (gains > 0)
        if (bound := prices.sum() + gains @ taken) < lowest:
            best = prices
            lowest = bound
        entries = list(enumerate([*(shares @ taken).tolist(), 1.0]))
        value = 1e6 * float(values @ taken) / scale
        master.addCol([entry for entry in entries if entry[1]], obj=value)
        if master.solve(dual=False) * scale / 1e6 >= lowest * (1 - 1e-10) or budget.exhausted:
            break
        prices = np.abs(master.getDual()[:count]) * scale / 1e6
    return best


def _solve_exactly(
    program: PackingProgram, extra: Row | None, nodes: int, budget: Budget
) -> Packed:
    """Rows are cut to their leading digits, or given in full if that lets too much in."""
    bound = math.inf
    rows = [*program.rows, *([extra] if extra else [])]
    for add_row in (_add_leading_digits, _add_every_digit):
        packed = _solve(program, extra, add_row, nodes, budget)
        bound = min(bound, packed.bound)
        if (counts := packed.counts) is None or all(row.holds(counts) for row in rows):
            return packed._replace(bound=bound)
    return Packed(None, bound, finished=False)


def _solve(
    program: PackingProgram,
    extra: Row | None,
    add_row: Callable[[Any, list[Any], Row], None],
    nodes: int,
    budget: Budget,
) -> Packed:
    unit = max(1.0, int(program.values @ program.upper) / _LARGEST_EXACT_OBJECTIVE)
    with open_session(budget, {**_SETTINGS, "limits/totalnodes": nodes}) as session:
        model = session.model
        model.setSeparating(SCIP_PARAMSETTING.OFF)
        model.setPresolve(SCIP_PARAMSETTING.OFF)
        model.setMaximize()
        columns = zip(program.upper.tolist(), (program.values / unit).tolist(), strict=True)
        variables = [model.addVar("", "I", 0, most, value) for most, value in columns]
        for row in program.rows:
            add_row(model, variables, row)
        if extra is not None:
            _add_every_digit(model, variables, extra)
        ending = session.optimize()
        counts = None
        if model.getNSols():
            counts = np.array([round(model.getVal(variable)) for variable in variables])
        bound = (session.bound * (1 + _BOUND_MARGIN) + _BOUND_MARGIN) * unit
        return Packed(counts, bound, finished=ending in ("optimal", "infeasible"))


def _add_leading_digits(model: Any, variables: list[Any], row: Row) -> None:
    step = 10 ** len(str(row.most)) // _LARGEST_COEFFICIENT or 1
    terms = zip(row.coefficients, variables, strict=True)
    model.addCons(quicksum(number // step * x for number, x in terms) <= row.most // step)


def _add_every_digit(model: Any, variables: list[Any], row: Row) -> None:
    """Long addition: a constraint for each digit in `_BASE`, with a whole carry to the next."""
    numbers = row.coefficients
    most = row.most
    carry = 0
    while max(abs(most), *map(abs, numbers)) >= _BASE:
        total = carry + quicksum(n % _BASE * x for n, x in zip(numbers, variables, strict=True))
        carry = model.addVar("", "I", 0, None)
        model.addCons(total - _BASE * carry <= most % _BASE)
        numbers = [number // _BASE for number in numbers]
        most = most // _BASE
    model.addCons(carry + quicksum(n * x for n, x in zip(numbers, variables, strict=True)) <= most)
