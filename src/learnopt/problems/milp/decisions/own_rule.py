"""A user's Python function as SCIP's branching rule. It needs no kernels."""

from collections.abc import Callable
from typing import Any

from learnopt.backends.scip.plugins import (
    BRANCHED,
    NOT_RUN,
    Guard,
    branching_candidates,
    include_branching,
)
from learnopt.core.errors import InputError

BranchingRule = Callable[[Any, list[Any]], Any]
"""From the PySCIPOpt model and the fractional variables: one of those, or None to pass."""


def install_rule(rule: BranchingRule, scip: Any, guard: Guard) -> None:
    """It is asked first. Where it passes, a model's learned rule is next, and then SCIP's."""

    def branch() -> int:
        candidates = branching_candidates(scip)
        chosen = rule(scip, list(candidates))
        if chosen is None:
            return NOT_RUN
        # `==` on a variable makes a constraint.
        if not hasattr(chosen, "ptr") or chosen.ptr() not in {each.ptr() for each in candidates}:
            raise InputError(
                f"The branching rule gave {chosen!r}. It must give one of the variables in its "
                "list of candidates, or None."
            )
        scip.branchVar(chosen)
        return BRANCHED

    include_branching(scip, branch, lambda: None, guard, users=True)
