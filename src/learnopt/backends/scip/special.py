"""Loading the parts of a program that are not linear.

SCIP needs helper variables for most of them. They come after the user's own, and are never shown.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from pyscipopt import Expr, ExprCons, Model, Variable, quicksum

from learnopt.backends.linear import Row
from learnopt.backends.scip.arrays import limited, variables_of, weighted_sum
from learnopt.backends.special import Indicator, Products, SemiContinuous, SpecialParts
from learnopt.core.arrays import Floats

Helper = Callable[[Floats], float]
"""A helper variable's value, from those of the variables before it. NaN if one of those is."""


def load(model: Model, special: SpecialParts, objective_factor: float) -> list[Helper]:
    """Add them to a model that holds the linear part. Gives the helpers in SCIP's order."""
    if not special.kinds:
        return []
    loader = _Loader(model)
    if special.objective is not None:
        loader.add_objective(special.objective.times(objective_factor))
    for row, products, factor in special.quadratic_rows:
        row = row.times(factor)
        total = weighted_sum(loader.variables, row) + loader.sum_of(products.times(factor))
        model.addCons(limited(total, row), row.name)
    for indicator in special.indicators:
        loader.add_indicator(indicator)
    for name, kind, columns in special.ordered_sets:
        members = [loader.variables[column] for column in columns.tolist()]
        add_set = model.addConsSOS1 if kind == 1 else model.addConsSOS2
        add_set(members, list(range(1, len(members) + 1)), name)
    for variable in special.semi_continuous:
        loader.add_semi_continuous(variable)
    return loader.helpers


def with_helpers(values: Floats, helpers: Sequence[Helper]) -> Floats:
    """A value for each of SCIP's variables, from those of the user's."""
    extended = np.append(values, np.zeros(len(helpers)))
    for column, helper in enumerate(helpers, len(values)):
        extended[column] = helper(extended)
    return extended


class _Loader:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.variables = variables_of(model)
        self.helpers: list[Helper] = []

    def sum_of(self, products: Products) -> Expr:
        terms = zip(*(array.tolist() for array in products), strict=True)
        total: Expr = quicksum(c * self.variables[i] * self.variables[j] for i, j, c in terms)
        return total

    def add_objective(self, products: Products) -> None:
        """SCIP's objective is linear, so a variable that the products bound stands in for them."""
        stand_in = self.model.addVar("quadratic objective", lb=None, obj=1)
        self._note(stand_in, products.at)
        excess = self.sum_of(products) - stand_in
        maximise = self.model.getObjectiveSense() == "maximize"
        self.model.addCons(excess >= 0 if maximise else excess <= 0, "quadratic objective")

    def add_indicator(self, indicator: Indicator) -> None:
        """SCIP takes one limit at a time, and gives each a slack variable."""
        row = indicator.row.times(indicator.factor)
        at_most = row._replace(lower=-math.inf)
        at_least = Row(row.columns, -row.values, upper=-row.lower, name=row.name)
        for side in (at_most, at_least):
            if side.upper == math.inf:
                continue
            constraint = self.model.addConsIndicator(
                ExprCons(weighted_sum(self.variables, side), None, side.upper),
                binvar=self.variables[indicator.column],
                activeone=indicator.value == 1,
                name=row.name,
            )
            self._note(self.model.getSlackVarIndicator(constraint), partial(_slack, side))

    def add_semi_continuous(self, variable: SemiContinuous) -> None:
        """A binary variable says whether it is in use."""
        column, threshold = variable
        name = f"{self.variables[column].name} is semi-continuous"
        in_use = self.model.addVar(name, "B")
        self._note(in_use, partial(_is_in_use, variable))
        direction = math.copysign(1, threshold)
        self.model.addCons(direction * self.variables[column] >= abs(threshold) * in_use, name)
        is_zero = Row(np.array([column]), np.array([direction]), upper=0.0, name=name)
        self.add_indicator(Indicator(is_zero, column=len(self.variables) - 1, value=0))

    def _note(self, variable: Variable, helper: Helper) -> None:
        self.variables.append(variable)
        self.helpers.append(helper)


def _slack(row: Row, values: Floats) -> float:
    return float(np.maximum(0, row.activity(values) - row.upper))


def _is_in_use(variable: SemiContinuous, values: Floats) -> float:
    return float(np.heaviside(abs(values[variable.column]) - abs(variable.threshold) / 2, 1))
