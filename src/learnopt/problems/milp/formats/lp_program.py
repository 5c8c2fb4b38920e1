"""From what an LP file states, by name, to a program of arrays."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from learnopt.backends.linear import LinearProgram, SparseRows
from learnopt.backends.special import OrderedSet, Products, SpecialParts, allow_zero
from learnopt.problems.milp.formats.assembly import assembled
from learnopt.problems.milp.formats.lp_expressions import Comparison, Sum
from learnopt.problems.milp.formats.names import unescaped
from learnopt.problems.milp.instance import MILP


class ParsedSet(NamedTuple):
    label: str
    kind: int
    members: list[tuple[str, float]]
    """Each variable, and its weight."""


class Statements(NamedTuple):
    names: list[str]
    """Of every variable."""
    maximise: bool
    objective: Sum
    rows: list[Comparison]
    bounds: dict[str, tuple[float, float]]
    generals: list[str]
    binaries: list[str]
    semis: list[str]
    sets: list[ParsedSet]


def program_of(stated: Statements, name: str) -> MILP:
    column_of = {variable: column for column, variable in enumerate(stated.names)}
    conditions = {
        place: (column_of[row.condition[0]], row.condition[1])
        for place, row in enumerate(stated.rows)
        if row.condition is not None
    }
    lower = np.zeros(len(column_of))
    upper = np.full(len(column_of), math.inf)
    for variable, (least, most) in stated.bounds.items():
        lower[column_of[variable]] = least
        upper[column_of[variable]] = most
    # An indicator's variable is binary without being listed.
    binaries = [column_of[variable] for variable in stated.binaries]
    binaries += [column for column, _ in conditions.values()]
    lower[binaries] = np.maximum(lower[binaries], 0)
    upper[binaries] = np.minimum(upper[binaries], 1)
    integer = np.zeros(len(column_of), bool)
    integer[binaries + [column_of[variable] for variable in stated.generals]] = True
    semi_continuous = allow_zero(map(column_of.__getitem__, stated.semis), lower, upper)

    objective = _matrix([stated.objective], column_of)
    program = LinearProgram.of(
        np.bincount(objective.columns, objective.values, len(column_of)),
        _matrix([row.left for row in stated.rows], column_of),
        row_lower=[-math.inf if row.relation == "<=" else row.limit for row in stated.rows],
        row_upper=[math.inf if row.relation == ">=" else row.limit for row in stated.rows],
        lower=lower,
        upper=upper,
        integer=integer,
        names=list(map(unescaped, stated.names)),
        row_names=[row.label or f"r{number}" for number, row in enumerate(stated.rows, 1)],
        offset=stated.objective.constant,
        maximise=stated.maximise,
    )
    sets = [
        OrderedSet.of(label or f"sos{number}", kind, [(column_of[n], w) for n, w in members])
        for number, (label, kind, members) in enumerate(stated.sets, 1)
    ]
    special = SpecialParts(
        objective=_products(stated.objective, column_of),
        ordered_sets=sets,
        semi_continuous=semi_continuous,
    )
    products = {
        place: terms
        for place, row in enumerate(stated.rows)
        if row.left.quadratic and (terms := _products(row.left, column_of))
    }
    return assembled(name, program, special, products, conditions)


def _matrix(sums: Sequence[Sum], column_of: Mapping[str, int]) -> SparseRows:
    return SparseRows.of_entries(
        rows=np.repeat(np.arange(len(sums)), [len(total.linear) for total in sums]),
        columns=np.array([column_of[name] for total in sums for _, name in total.linear], int),
        values=np.array([factor for total in sums for factor, _ in total.linear], float),
        height=len(sums),
    )


def _products(total: Sum, column_of: Mapping[str, int]) -> Products | None:
    return Products.of((column_of[a], column_of[b], factor) for factor, (a, b) in total.quadratic)
