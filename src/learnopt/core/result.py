"""What a method finds, and the checked result that a user gets."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

from learnopt.core.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Unbounded = Literal["unbounded", "infeasible-or-unbounded"]
Status = Literal["optimal", "feasible", "partial", "infeasible", "unknown"] | Unbounded
StoppedBy = Literal["optimality", "gap", "time", "iterations", "interrupt", "limit"]


class Instance(Protocol):
    """One thing to solve."""

    @property
    def name(self) -> str: ...

    @property
    def problem(self) -> str:
        """The problem's name, such as `tsp`."""


class SolveStats(NamedTuple):
    """What a branch-and-bound solve took."""

    seconds: float
    counted_seconds: float
    """The time limit, if it did not finish."""
    finished: bool
    """It proved its answer, or reached the gap that was asked for."""
    nodes: int
    strong_branching_lps: int
    integral: float
    """The gap between its two bounds, from 0 to 1, summed over the counted seconds."""


@dataclass(frozen=True)
class Answer:
    """A method's unchecked claim. With `proven`, the solution is optimal, or none exists."""

    solution: Any
    """Of the problem's own kind, which its spec verifies, or None."""
    proven: bool = False
    bound: float | None = None
    reason: str | None = None
    """Why there is no solution, in the user's terms."""
    unbounded: Unbounded | None = None
    effort: SolveStats | None = None
    stopped_by: StoppedBy | None = None
    """Given where the proof and the budget do not tell."""
    extras: Mapping[str, Any] = field(default_factory=dict)
    """More keys for the result, as JSON can hold them."""
    method: str | None = None
    """The method that did the work, if the default one handed it on."""
    used_models: bool = True
    """False if the job's models had no part in it."""

    @property
    def status(self) -> Status:
        if self.unbounded is not None:
            return self.unbounded
        if self.solution is None:
            return "infeasible" if self.proven else "unknown"
        return "optimal" if self.proven else "feasible"


class Verified(NamedTuple):
    """A solution that keeps every rule, as the result holds it."""

    objective: float | None
    solution: Any
    labels: list[str] | None = None
    extras: Mapping[str, Any] | None = None
    partial: bool = False
    """It leaves out something that was required."""
    plan: Any = None
    """The problem's own checked record of the solution, for its writers. It must pickle."""


class Check(NamedTuple):
    """What `learnopt.check` finds."""

    objective: float | None
    """None if the solution is too broken to have one."""
    violations: list[str]
    """A sentence for each rule that it breaks."""


class Writer(Protocol):
    """Shows a result in terms of its instance."""

    def rows(self, result: "Result") -> list[dict[str, Any]]: ...

    def save(self, result: "Result", path: Any) -> None: ...

    def plot(self, result: "Result", path: Any) -> "Figure | None": ...


def gap_between(objective: float | None, bound: float | None) -> float | None:
    if objective is None or bound is None:
        return None
    if objective == 0:
        return None if bound else 0.0
    return abs(objective - bound) / abs(objective)


@dataclass(frozen=True, repr=False)
class Result:
    """A solution whose feasibility and objective were recomputed from the instance."""

    name: str
    problem: str
    method: str
    model: str | None
    status: Status
    objective: float | None
    bound: float | None
    solution: Any
    """Of the problem's own kind, such as a list of positions, or None."""
    labels: list[str] | None
    seconds: float
    nodes: int | None = None
    reason: str | None = None
    file: str | None = None
    unit: str | None = None
    stopped_by: StoppedBy | None = None
    columns: Mapping[str, Mapping[str, str]] | None = None
    """For each sheet that was read, the role of each of its columns."""
    extras: Mapping[str, Any] = field(default_factory=dict)
    """The keys that only some problems have. Each is an attribute too."""
    interrupted: bool = False
    effort: SolveStats | None = None
    writer: Writer | None = field(default=None, compare=False)
    plan: Any = field(default=None, compare=False)
    """The problem's own checked record of the solution, which its writers read."""

    def __getattr__(self, name: str) -> Any:
        # While it is being unpickled it has no fields.
        if name not in vars(self).get("extras", ()):
            raise AttributeError(f"This result has no {name!r}.")
        return self.extras[name]

    @property
    def gap(self) -> float | None:
        """The distance to the bound, as a fraction of the objective."""
        return gap_between(self.objective, self.bound)

    def to_json(self) -> dict[str, Any]:
        """The object that `solve --json` prints."""
        hidden = ("extras", "interrupted", "effort", "writer", "plan")
        shown = {key: value for key, value in vars(self).items() if key not in hidden}
        if isinstance(self.solution, Mapping):
            shown["solution"] = dict(self.solution)
        return {**shown, "gap": self.gap, **self.extras}

    def table(self) -> list[dict[str, Any]]:
        """The rows that `--output` writes. `pandas.DataFrame` and `polars.DataFrame` take them."""
        return self._writer().rows(self)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the solution as `--output` does, in the format that the extension names."""
        if self.writer is not None and fspath(path).lower().endswith(".json"):
            # JSON can also say that there is no solution.
            self.writer.save(self, path)
        else:
            self._writer().save(self, path)

    def plot(self, path: str | PathLike[str] | None = None) -> "Figure | None":
        """The figure that `--plot` draws, also written if there is a path. A page has none."""
        return self._writer().plot(self, path)

    def _writer(self) -> Writer:
        if self.solution is None or self.writer is None:
            raise InputError(f"{self.name} has no solution to show: its status is {self.status}.")
        return self.writer

    def __repr__(self) -> str:
        parts: list[str] = [self.status]
        if self.objective is not None:
            parts.append(f"objective {self.objective:.10g} {self.unit or ''}".rstrip())
        if self.gap:
            parts.append(f"gap {self.gap:.2%}")
        return f"<Result of {self.name!r}: {', '.join(parts)}, in {self.seconds:.3g} s>"
