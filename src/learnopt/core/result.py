"""What a method finds, and the checked result that a user gets."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from learnopt.core.arrays import Ints

Status = Literal["optimal", "feasible", "infeasible", "unknown"]


class Instance(Protocol):
    """One thing to solve."""

    @property
    def name(self) -> str: ...

    @property
    def problem(self) -> str:
        """The problem's name, such as `tsp`."""

    def evaluate(self, solution: Ints) -> float:
        """The objective in the input's own units. Raises AssertionError if it is not feasible."""

    def labels_of(self, solution: Sequence[int]) -> list[str]:
        """The input's own names for these positions."""


@dataclass(frozen=True)
class Answer:
    """A method's unchecked claim. With `proven`, the solution is optimal, or none exists."""

    solution: Ints | None
    proven: bool = False
    bound: float | None = None
    reason: str | None = None
    """Why there is no solution, in the user's terms."""

    @property
    def status(self) -> Status:
        if self.solution is None:
            return "infeasible" if self.proven else "unknown"
        return "optimal" if self.proven else "feasible"


@dataclass(frozen=True)
class Result:
    """A solution whose feasibility and objective were recomputed from the instance."""

    name: str
    problem: str
    method: str
    model: str | None
    status: Status
    objective: float | None
    bound: float | None
    solution: list[int] | None = field(repr=False)
    labels: list[str] | None = field(repr=False)
    seconds: float
    nodes: int | None = None
    reason: str | None = None
    interrupted: bool = False

    def to_json(self) -> dict[str, Any]:
        """The object that `solve --json` prints."""
        return {key: value for key, value in vars(self).items() if key != "interrupted"}
