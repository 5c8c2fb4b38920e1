"""Telling a modelling tool's model from other objects, without importing any tool."""

from typing import TYPE_CHECKING, Any

from learnopt.core.errors import InputError
from learnopt.core.result import Result

if TYPE_CHECKING:
    from learnopt.problems.milp.instance import MILP

_TOOL_OF_CLASS = {
    ("pyomo", "BlockData"): "pyomo",
    ("pulp", "LpProblem"): "pulp",
    ("pyscipopt", "Model"): "pyscipopt",
    ("linopy", "Model"): "linopy",
    ("highspy", "_Highs"): "highspy",
}


def tool_of(model: object) -> str | None:
    classes = ((each.__module__.partition(".")[0], each.__name__) for each in type(model).__mro__)
    return next(filter(None, map(_TOOL_OF_CLASS.get, classes)), None)


def program_of(model: Any) -> "MILP":
    """A copy of a model that `tool_of` knows. The model is not changed."""
    from learnopt.problems.milp.instance import MILP

    match tool_of(model):
        case "pyomo":
            from learnopt.problems.milp.modelling import from_pyomo

            return from_pyomo.translate(model).instance
        case "pulp":
            from learnopt.problems.milp.modelling import from_pulp

            return from_pulp.translate(model).instance
        case "linopy":
            from learnopt.problems.milp.modelling import from_linopy

            return from_linopy.translate(model)
        case "highspy":
            from learnopt.backends.highs.copying import copy_of

            program, special = copy_of(model)
            if not program.names:
                raise InputError("This Highs has no variables.")
            return MILP(program, "model", special)
    return MILP.from_scip(model)


def hand_back(model: object, instance: "MILP", result: Result) -> None:
    """linopy takes no solver object, so `solve` itself puts the solution into its model."""
    if tool_of(model) == "linopy":
        from learnopt.problems.milp.modelling import from_linopy

        from_linopy.fill_solution(model, instance, result)
