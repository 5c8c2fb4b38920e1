"""The best objective and the bound while a prediction is made, and their primal-dual integral."""

import math

from learnopt.backends.interface import finite, relative_gap
from learnopt.backends.linear import sign_of
from learnopt.core.budget import Budget


class Standing:
    """Its time counts from the start of the budget, to which it reports."""

    def __init__(self, budget: Budget, maximise: bool) -> None:
        self._budget = budget
        self._sign = sign_of(maximise)
        self.best = self._sign * math.inf
        self.bound: float | None = None
        self._gap = 1.0
        self._integral = 0.0
        self._until = 0.0

    def note(self, objective: float | None) -> None:
        """Call it with every objective that is found, and after a change of `bound`."""
        now = self._budget.elapsed
        self._integral = self._integral + (now - self._until) * self._gap
        self._until = now
        if objective is not None and self._sign * objective < self._sign * self.best:
            self.best = objective
        self._gap = 1.0 if self.bound is None else relative_gap(self.best, self.bound)
        self._budget.report(finite(self.best), bound=self.bound)

    def integral(self) -> float:
        self.note(None)
        return self._integral
