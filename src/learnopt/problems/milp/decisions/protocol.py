"""What the three decisions have in common."""

from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple, Protocol

from learnopt.backends.scip.plugins import Guard
from learnopt.core.arrays import Floats, Ints
from learnopt.decode.scorer import Observation


class Decision(Protocol):
    """Making one adds it to a SCIP model. Whenever SCIP asks, it calls `choose` with itself."""

    FEATURES: ClassVar[int]

    scip: Any

    def __init__(self, scip: Any, choose: "Chooser", guard: Guard) -> None: ...

    def observe(self, graph: bool) -> Observation | None:
        """The candidates, or None if there is nothing to choose."""

    def candidates(self) -> list[Any]:
        """Those that were just observed, in their order, as PySCIPOpt's objects."""

    def advise(self, candidates: Ints) -> Floats:
        """An expert's merit for each of these: at least 0, and final once the solve has ended."""


class Shortlist(NamedTuple):
    """A choice of branching, which leaves it to SCIP to try the candidates that score best."""

    scores: Floats
    length: int


Choice = int | Shortlist | None
"""The place of an observed candidate, a few of them, or None to leave the decision to SCIP."""
Chooser = Callable[[Decision], Choice]
