"""A PuLP problem as arrays. PuLP 3 keeps it in Python objects, and PuLP 4 in a Rust core."""

import math
from collections.abc import Callable
from typing import Any

import pulp

from learnopt.backends.special import OrderedSet, SpecialParts
from learnopt.core.errors import InputError
from learnopt.problems.milp.modelling.translation import Columns, Rows, Translation, assemble

IS_PULP_4 = hasattr(pulp, "LpSolveStats")

_Terms = Callable[[Any], tuple[list[int], list[float]]]
"""The columns and coefficients of a constraint or the objective."""


def translate(problem: Any, integers: bool = True) -> Translation:
    """Without `integers`, the linear relaxation. PuLP 4's objects are those of its core."""
    if IS_PULP_4 and problem.has_sos():
        raise InputError(
            f"{problem.name}: it has special ordered sets, which cannot be passed on from PuLP 4. "
            "Write an LP file, and solve that."
        )
    variables, columns, terms = (_columns_of_pulp_4 if IS_PULP_4 else _columns_of_pulp_3)(problem)
    if not integers:
        columns = columns._replace(integer=[False] * len(variables))
    constraints = _named_constraints(problem)
    rows = Rows()
    for name, constraint in constraints:
        side = -float(constraint.constant)
        sense = constraint.sense
        lower = -math.inf if sense == pulp.LpConstraintLE else side
        upper = math.inf if sense == pulp.LpConstraintGE else side
        rows.add(name, *terms(constraint), lower, upper)
    sets = []
    for name, kind, members in [] if IS_PULP_4 else _sets_of_pulp_3(problem):
        sets.append(OrderedSet.of(name, kind, zip(*terms(members), strict=True)))
    objective = problem.objective
    instance = assemble(
        problem.name,
        columns,
        rows,
        ([], []) if objective is None else terms(objective),
        constant=0 if objective is None else objective.constant,
        maximise=problem.sense == pulp.LpMaximize,
        special=SpecialParts(ordered_sets=sets),
    )
    return Translation(instance, variables, [constraint for _, constraint in constraints])


def _sets_of_pulp_3(problem: Any) -> list[tuple[str, int, dict[Any, float]]]:
    """Each one's name and kind, and the weight of each of its variables."""
    return [
        (str(name), kind, members)
        for kind, sets in ((1, problem.sos1), (2, problem.sos2))
        for name, members in sets.items()
    ]


def _columns_of_pulp_3(problem: Any) -> tuple[list[Any], Columns, _Terms]:
    in_sets = [variable for _, _, members in _sets_of_pulp_3(problem) for variable in members]
    variables = list({id(each): each for each in [*problem.variables(), *in_sets]}.values())
    # Not by name, which two variables may share.
    column = {id(variable): place for place, variable in enumerate(variables)}
    columns = Columns(
        [variable.name for variable in variables],
        [variable.lowBound for variable in variables],
        [variable.upBound for variable in variables],
        [variable.cat == pulp.LpInteger for variable in variables],
    )

    def terms(row: Any) -> tuple[list[int], list[float]]:
        items = row.items()
        return [column[id(variable)] for variable, _ in items], [value for _, value in items]

    return variables, columns, terms


def _columns_of_pulp_4(problem: Any) -> tuple[list[Any], Columns, _Terms]:
    """Its public classes wrap each variable anew at every look-up, which takes twice as long."""
    variables = problem._model.list_variables()
    continuous = pulp._rustcore.Category.Continuous
    columns = Columns(
        [variable.name for variable in variables],
        [variable.lb for variable in variables],
        [variable.ub for variable in variables],
        [variable.category != continuous for variable in variables],
    )

    def terms(row: Any) -> tuple[list[int], list[float]]:
        items = (row._constr if isinstance(row, pulp.LpConstraint) else row._expr).items()
        return [variable.id() for variable, _ in items], [value for _, value in items]

    return variables, columns, terms


def _named_constraints(problem: Any) -> list[tuple[str, Any]]:
    if IS_PULP_4:
        return [(constraint.name, constraint) for constraint in problem.constraints()]
    # An unnamed constraint has its name only here, and the public mapping is deprecated.
    return list(problem._constraints.items())
