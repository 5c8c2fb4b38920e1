"""A Pyomo model as arrays. Parameters and fixed variables become numbers."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from pyomo.core import Block, Constraint, Objective, SOSConstraint, Suffix, Var, maximize
from pyomo.core.base.component import ActiveComponent
from pyomo.core.expr.visitor import identify_variables
from pyomo.repn.linear import LinearRepnVisitor
from pyomo.repn.quadratic import QuadraticRepnVisitor

from learnopt.backends.special import OrderedSet, Products, SpecialParts
from learnopt.core.errors import InputError
from learnopt.io.text import shown
from learnopt.problems.milp.modelling.translation import Columns, Rows, Translation, assemble

_PASSED_ON = (Block, Constraint, Objective, SOSConstraint, Suffix)


class _Variables:
    """Numbers the variables as the visitor meets them."""

    def __init__(self) -> None:
        self.var_map: dict[int, Any] = {}
        self.column: dict[int, int] = {}
        self.var_order = self.column

    def add(self, variable: Any) -> None:
        if not variable.fixed:
            self.place_of(variable)

    def place_of(self, variable: Any) -> int:
        self.var_map[id(variable)] = variable
        return self.column.setdefault(id(variable), len(self.column))


class _Terms(NamedTuple):
    columns: list[int]
    coefficients: list[float]
    constant: float = 0.0
    products: Products | None = None


def translate(model: Any) -> Translation:
    _refuse_other_components(model)
    objective = _objective(model)
    found = _Variables()
    linear_visitor = LinearRepnVisitor({}, var_recorder=found)
    quadratic_visitor = QuadraticRepnVisitor({}, var_recorder=found)

    def terms_of(component: Any, expression: Any) -> _Terms:
        form = linear_visitor.walk_expression(expression)
        products = None
        if form.nonlinear is not None:
            form = quadratic_visitor.walk_expression(expression)
            pairs = (form.quadratic or {}).items()
            products = Products.of((found.column[a], found.column[b], v) for (a, b), v in pairs)
        if form.nonlinear is not None:
            raise InputError(
                f"{_name(model)}: {component.name} has the nonlinear term "
                f"{shown(str(form.nonlinear), 80)}. It may be quadratic at most."
            )
        columns = [found.column[key] for key in form.linear]
        return _Terms(columns, list(form.linear.values()), form.constant, products)

    costs = _Terms([], []) if objective is None else terms_of(objective, objective.expr)
    constraints = list(model.component_data_objects(Constraint, active=True))
    rows = Rows()
    for place, constraint in enumerate(constraints):
        lower, body, upper = constraint.to_bounded_expression(evaluate_bounds=True)
        terms = terms_of(constraint, body)
        lower = -math.inf if lower is None else lower - terms.constant
        upper = math.inf if upper is None else upper - terms.constant
        rows.add(constraint.name, terms.columns, terms.coefficients, lower, upper)
        if terms.products is not None:
            rows.products[place] = terms.products
    special = SpecialParts(costs.products, ordered_sets=list(_ordered_sets(model, found)))
    _add_multiplied_by_zero(model, constraints + ([] if objective is None else [objective]), found)
    variables = list(found.var_map.values())
    instance = assemble(
        _name(model),
        _columns(model, variables),
        rows,
        objective=(costs.columns, costs.coefficients),
        constant=costs.constant,
        maximise=objective is not None and objective.sense == maximize,
        special=special,
    )
    return Translation(instance, variables, constraints)


def _ordered_sets(model: Any, found: _Variables) -> Iterator[OrderedSet]:
    """A fixed member still has its place in the order, so it becomes a column too."""
    for constraint in model.component_data_objects(SOSConstraint, active=True):
        if constraint.level not in (1, 2):
            raise InputError(f"{_name(model)}: {constraint.name} must be an SOS of type 1 or 2.")
        members = [(found.place_of(member), weight) for member, weight in constraint.get_items()]
        yield OrderedSet.of(constraint.name, constraint.level, members)


def _name(model: Any) -> str:
    """Pyomo's default would read as a status."""
    return "model" if model.name == "unknown" else str(model.name)


def _refuse_other_components(model: Any) -> None:
    if not model.parent_component().is_constructed():
        raise InputError(f"{_name(model)} is an abstract model. Call create_instance first.")
    for kind in model.collect_ctypes(active=True, descend_into=True):
        # Derivatives and integrals change their kind once they are discretised.
        constrains = issubclass(kind, ActiveComponent) or kind.__module__.startswith("pyomo.dae")
        if constrains and kind not in _PASSED_ON:
            for component in model.component_data_objects(kind, active=True):
                raise InputError(
                    f"{_name(model)}: {component.name} is a {kind.__name__}, which cannot be "
                    "passed on. Transform it into linear constraints, or deactivate it."
                )


def _objective(model: Any) -> Any:
    objectives = list(model.component_data_objects(Objective, active=True))
    if len(objectives) > 1:
        raise InputError(
            f"{_name(model)}: it has several active objectives, such as {objectives[0].name} and "
            f"{objectives[1].name}. Deactivate all but one, or add them up."
        )
    return objectives[0] if objectives else None


def _add_multiplied_by_zero(model: Any, components: list[Any], found: _Variables) -> None:
    """The visitor skips them, yet their expressions cannot be evaluated until they have values."""
    if any(not v.fixed and id(v) not in found.column for v in model.component_data_objects(Var)):
        for component in components:
            for variable in identify_variables(component.expr, include_fixed=False):
                found.add(variable)


def _columns(model: Any, variables: list[Any]) -> Columns:
    bounds = [(each.value, each.value) if each.fixed else each.bounds for each in variables]
    integer = [variable.is_integer() for variable in variables]
    for variable, is_integer in zip(variables, integer, strict=True):
        if not (is_integer or variable.is_continuous()):
            raise InputError(
                f"{_name(model)}: the domain of {variable.name} is not a range of real or whole "
                "numbers. Choose among its values with binary variables."
            )
    names = [variable.name for variable in variables]
    return Columns(names, [lower for lower, _ in bounds], [upper for _, upper in bounds], integer)
