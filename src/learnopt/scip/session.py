"""One SCIP model from opening to freeing, with a budget and callbacks that may raise."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal, TypeVar

import pyscipopt

from learnopt.core.budget import Budget

Outcome = TypeVar("Outcome")
Ending = Literal["optimal", "infeasible", "unbounded", "infeasible-or-unbounded", "stopped"]

_ENDINGS: dict[str, Ending] = {
    "optimal": "optimal",
    "infeasible": "infeasible",
    "unbounded": "unbounded",
    "inforunbd": "infeasible-or-unbounded",
}


class Session:
    """A model that `open_session` made."""

    def __init__(self, model: Any, budget: Budget) -> None:
        self.model = model
        self.budget = budget
        self._error: BaseException | None = None

    def guard(self, callback: Callable[[], Outcome], fallback: Outcome) -> Outcome:
        """Run a callback's body, and stop the solve if it raises or the budget has ended.

        SCIP would turn an exception into "unspecified error", so `optimize` raises it afterwards.
        """
        outcome = fallback
        try:
            if self._error is None:
                outcome = callback()
        except BaseException as error:
            self._error = error
        if self._error is not None or self.budget.exhausted:
            self.model.interruptSolve()
        return outcome

    def optimize(self) -> Ending:
        """Solve within the budget. Other threads may run meanwhile."""
        self.model.setParam("limits/time", min(self.budget.remaining, self.model.infinity()))
        self.model.optimizeNogil()
        if self._error is not None:
            raise self._error
        return _ENDINGS.get(self.model.getStatus(), "stopped")

    @property
    def bound(self) -> float:
        """The proven bound on the objective, which may be infinite."""
        bound = float(self.model.getDualbound())
        return math.copysign(math.inf, bound) if self.model.isInfinity(abs(bound)) else bound


@contextmanager
def open_session(budget: Budget, settings: Mapping[str, Any]) -> Iterator[Session]:
    """A silent, empty model with these parameters."""
    model = pyscipopt.Model()
    try:
        model.hideOutput()
        # Ctrl-C belongs to the budget: SCIP's own handler would hide it from the rest of a batch.
        model.setParams({"misc/catchctrlc": False, **settings})
        yield Session(model, budget)
    finally:
        # A model and its plugins refer to each other.
        model.free()
