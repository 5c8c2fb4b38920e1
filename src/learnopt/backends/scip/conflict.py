"""SCIP's finder of infeasible subsystems. It takes any constraint, and drops no bound."""

from collections.abc import Collection

from pyscipopt import Constraint, Model

from learnopt.backends.scip.library import collecting_errors

_LONGEST = 1e20


def conflict_in(model: Model, seconds: float) -> list[str]:
    """Constraints that it says cannot all hold within the bounds, if it finds any in time."""
    model.setParams({"iis/silent": True, "iis/time": min(seconds, _LONGEST)})
    with collecting_errors():
        try:
            found = model.generateIIS()
        except MemoryError:
            raise
        except Exception:  # PySCIPOpt raises the base class.
            return []
    return constraint_names(found.getSubscip()) if found.isSubscipInfeasible() else []


def constraint_names(model: Model) -> list[str]:
    return list(dict.fromkeys(map(_name_of, model.getConss(False))))


def keep_only(model: Model, names: Collection[str]) -> None:
    """Leave these constraints, and no objective."""
    for constraint in model.getConss(False):
        if _name_of(constraint) not in names:
            model.delCons(constraint)
    model.setObjective(0)


def _name_of(constraint: Constraint) -> str:
    """An indicator and the row that SCIP makes for it count as one."""
    name = str(constraint.name).removeprefix("indlin_")
    return name or f"unnamed {constraint.getConshdlrName()} constraints"
