"""An integer program, kept as the text that SCIP reads."""

from dataclasses import dataclass, field
from typing import ClassVar


@dataclass(frozen=True, eq=False)
class MILP:
    """Text can be sent to a worker with no shared disk, and loses no kind of constraint."""

    problem: ClassVar[str] = "milp"

    text: bytes = field(repr=False)
    format: str
    """The extension by which SCIP knows it."""
    name: str = "milp"
