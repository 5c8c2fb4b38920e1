"""What is asked of a back end, and what it gives back before anything is checked."""

import math
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from learnopt.backends.linear import sign_of
from learnopt.core.arrays import Floats
from learnopt.core.budget import Budget
from learnopt.core.result import SolveStats, StoppedBy

if TYPE_CHECKING:
    from learnopt.core.model import Model

Ending = Literal["optimal", "infeasible", "unbounded", "infeasible-or-unbounded", "stopped"]

LISTEN_SECONDS = 0.05
"""How often a running solve is looked at."""
PATIENCE_SECONDS = 2
"""How long one that was told to stop is waited for."""
SEEDS = 2**31


class Incumbent:
    """The best solution so far of several solves of one program, which run at once."""

    def __init__(self, maximise: bool) -> None:
        self._sign = sign_of(maximise)
        self._lock = threading.Lock()
        self.objective = self._sign * math.inf
        self.values: Floats | None = None

    def offer(self, values: Floats, objective: float) -> None:
        with self._lock:
            if self._sign * objective < self._sign * self.objective:
                self.values = values
                self.objective = objective

    def listener(self) -> Callable[[float], Floats | None]:
        """A function that gives each solution once, if it beats the caller's own objective."""
        heard: Floats | None = None

        def news(own: float) -> Floats | None:
            nonlocal heard
            with self._lock:
                gain = self._sign * (own - self.objective)
                if self.values is heard or not gain > 1e-9 * abs(self.objective):
                    return None
                heard = self.values
                return heard

        return news


@dataclass(frozen=True, eq=False)
class Request:
    """How to solve a program. The time limit and Ctrl-C are the budget's."""

    backend: str = "scip"
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The back end's own parameters, as its `parse_settings` gives them."""
    gap: float | None = None
    seed: int | None = None
    start: Floats | None = None
    """A value for each variable, or NaN where the solver is to find one."""
    cutoff: float | None = None
    """Only a better objective is wanted. If there is none, the program counts as infeasible."""
    known_gap: float = 1.0
    """Between the start and a bound that the caller has. The integral counts no wider gap."""
    log: bool = False
    """Print the solver's own log on standard error."""
    progress: Callable[[float | None, float | None], None] | None = None
    """Called many times a second with the best objective and the bound, each None if unknown."""
    model: "Model | None" = None
    """Its settings for this back end apply under `settings`, and in SCIP so do its decisions."""
    branching: Callable[..., Any] | None = None
    """A user's branching rule, for SCIP."""
    incumbent: Incumbent | None = None
    """To share solutions with other solves."""
    restarts_clock: bool = False
    """Whether the budget starts anew once the program is loaded."""

    def report(self, budget: Budget, best: float, bound: float) -> None:
        budget.report(finite(best), bound=finite(bound))
        if self.progress is not None:
            self.progress(finite(best), finite(bound))


class Run(NamedTuple):
    """A solver's claims. Objectives are in the user's units, and infinite where there is none."""

    ending: Ending
    stopped_by: StoppedBy
    best: float
    bound: float
    solutions: Iterable[Floats]
    """From the best."""
    feasibility_tolerance: float
    stats: SolveStats


def finite(number: float) -> float | None:
    return number if math.isfinite(number) else None


def relative_gap(primal: float, dual: float) -> float:
    """From 0 to 1, as in SCIP's own integral."""
    if math.isinf(primal) or math.isinf(dual) or primal * dual < 0:
        return 1.0
    return abs(primal - dual) / (max(abs(primal), abs(dual)) or 1)


def counted_seconds(budget: Budget, seconds: float, finished: bool, own_limit: float) -> float:
    """A solve that did not finish counts as its time limit, if it had one."""
    limit = min(budget.time_limit or math.inf, own_limit)
    return seconds if finished or limit == math.inf else limit
