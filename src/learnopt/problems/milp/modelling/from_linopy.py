"""A linopy model as arrays, and the way back for its solution."""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from linopy import constants
from scipy.sparse import csr_array, diags_array, vstack

from learnopt.backends.linear import LinearProgram
from learnopt.backends.special import OrderedSet, Products, SpecialParts, allow_zero
from learnopt.core.arrays import Floats, Ints
from learnopt.core.result import Result
from learnopt.problems.milp.formats.assembly import assembled
from learnopt.problems.milp.instance import MILP
from learnopt.problems.milp.solve.analysis import duals_of

_WITH_NO_SOLUTION = {
    "infeasible": "infeasible",
    "unbounded": "unbounded",
    "infeasible-or-unbounded": "infeasible_or_unbounded",
}
_WITH_A_SOLUTION = {"optimality": "optimal", "gap": "optimal", "time": "time_limit"}


def translate(model: Any) -> MILP:
    """linopy's arrays are in the units of its `scaling`, which is undone for all but the rows."""
    arrays = model.matrices
    scales = arrays.var_scaling
    empty = csr_array((0, len(scales)))
    blocks = [empty if block is None else block for block in (arrays.A, arrays.indicator_A)]
    sides = np.concatenate([arrays.b, arrays.indicator_b])
    senses = np.concatenate([arrays.sense, arrays.indicator_sense])
    lower = arrays.lb / scales
    upper = arrays.ub / scales
    semi_continuous = allow_zero(np.flatnonzero(arrays.vtypes == "S").tolist(), lower, upper)
    row_names = _names(model.constraints.regular, arrays.clabels)
    first_indicator = len(row_names)
    row_names += [f"indicator[{number}]" for number in range(len(arrays.indicator_b))]
    program = LinearProgram.of(
        arrays.c * scales / model.objective.scaling,
        vstack(blocks) @ diags_array(scales),
        row_lower=np.where(senses == "<", -np.inf, sides),
        row_upper=np.where(senses == ">", np.inf, sides),
        lower=lower,
        upper=upper,
        integer=np.isin(arrays.vtypes, ["B", "I"]),
        names=_names(model.variables, arrays.vlabels),
        row_names=row_names,
        maximise=model.sense == "max",
    )
    special = SpecialParts(
        objective=_products(arrays.Q, scales, model.objective.scaling),
        ordered_sets=list(_ordered_sets(model)),
        semi_continuous=semi_continuous,
    )
    conditions = zip(
        arrays.indicator_binvar.tolist(), arrays.indicator_binval.tolist(), strict=True
    )
    return assembled("model", program, special, {}, dict(enumerate(conditions, first_indicator)))


def fill_solution(model: Any, instance: MILP, result: Result) -> None:
    """As `model.solve` does: the values, the objective, the status and, for an LP, the duals."""
    model.reset_solution()
    if result.solution is None:
        status = constants.Status.from_termination_condition(_WITH_NO_SOLUTION.get(result.status))
        model.assign_result(constants.Result(status, constants.Solution()))
        return
    arrays = model.matrices
    values = instance.values_of(result.solution)
    primal = _by_label(model.variables, arrays.vlabels, values * arrays.var_scaling)
    solution = constants.Solution(primal, objective=result.objective * model.objective.scaling)
    is_solved_lp = result.status == "optimal" and not instance.linear_part.integer.any()
    wants_duals = instance.is_linear and (is_solved_lp or "duals" in result.extras)
    if wants_duals and (duals := duals_of(instance, values)):
        prices = duals.rows * model.objective.scaling
        solution.dual = _by_label(model.constraints, arrays.clabels, prices)
    condition = _WITH_A_SOLUTION.get(result.stopped_by or "", "terminated_by_limit")
    status = constants.Status.from_termination_condition(condition)
    model.assign_result(constants.Result(status, solution, solver_name="learnopt"))


def _by_label(components: Mapping[str, Any], labels: Ints, values: Floats) -> Floats:
    count = max((component.range[1] for _, component in components.items()), default=0)
    spread = np.full(count, np.nan)
    spread[labels] = values
    return spread


def _names(components: Mapping[str, Any], labels: Ints) -> list[str]:
    """Such as `on[gas,2026-01-05 03:00:00]`, for each of these labels."""
    by_label: dict[int, str] = {}
    for name, component in components.items():
        own = component.labels
        axes = [list(map(str, own.get_index(dimension))) for dimension in own.dims]
        entries = (f"{name}[{','.join(at)}]" if at else name for at in itertools.product(*axes))
        by_label.update(zip(own.values.ravel().tolist(), entries, strict=True))
    return [by_label[label] for label in labels.tolist()]


def _products(matrix: Any, scales: Floats, objective_scale: float) -> Products | None:
    """The objective has half of `x @ matrix @ x`."""
    if matrix is None:
        return None
    entries = matrix.tocoo()
    values = entries.data * scales[entries.row] * scales[entries.col] / (2 * objective_scale)
    return Products.of(zip(entries.row, entries.col, values, strict=True))


def _ordered_sets(model: Any) -> Iterator[OrderedSet]:
    """linopy orders a set as its members were declared, whatever their coordinates are."""
    column_of = model.variables.label_index.label_to_pos
    for name, variable in model.variables.sos.items():
        dimension = variable.attrs[constants.SOS_DIM_ATTR]
        kind = int(variable.attrs[constants.SOS_TYPE_ATTR])
        size = variable.labels.sizes[dimension]
        sets = variable.labels.transpose(..., dimension).values.reshape(-1, size)
        for number, labels in enumerate(sets.tolist()):
            members = [
                (column_of[label], place) for place, label in enumerate(labels) if label != -1
            ]
            if members:
                yield OrderedSet.of(f"{name}[{number}]", kind, members)
