"""Options. Each is declared once, as a field, and is then a keyword and a command-line option.

These are the ones that every problem has. A problem adds its own in subclasses. The command line
imports all of them to print its help, so such modules import nothing slow.
"""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache, partial
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from learnopt.core.budget import Budget
from learnopt.core.errors import InputError

if TYPE_CHECKING:
    from learnopt.core.model import Model, ModelSource

ValueCheck = Callable[[str, Any], object]
"""Refuses a wrong value of the named option."""


def flag(name: str) -> str:
    """An option as it is typed on the command line."""
    return "--" + name.replace("_", "-")


def check_positive(name: str, value: object) -> None:
    if value is not None and not (isinstance(value, Real) and 0 < float(value) < math.inf):
        raise InputError(f"{flag(name)} must be a number above 0, not {value!r}.")


def check_gap(gap: object) -> None:
    if gap is not None and not (isinstance(gap, Real) and 0 <= float(gap) <= 1):
        raise InputError(f"--gap is a fraction from 0 to 1, such as 0.01 for 1%, not {gap!r}.")


def check_count(name: str, value: object, least: int) -> None:
    if value is not None and not (isinstance(value, Integral) and int(value) >= least):
        raise InputError(f"{flag(name)} must be a whole number, {least} or more, not {value!r}.")


def at_least(least: int) -> ValueCheck:
    return partial(check_count, least=least)


def entries_of(given: object) -> list[Any]:
    """The values of an option that may be repeated: none, one, or a list of them."""
    if given is None:
        return []
    return list(given) if isinstance(given, list | tuple) else [given]


def given_in(options: object) -> dict[str, Any]:
    """Those of a mapping's or a dataclass's options that were given."""
    values = options if isinstance(options, Mapping) else vars(options)
    return {name: v for name, v in values.items() if v is not None and v is not False}


def refuse_others(options: object, allowed: Collection[str], subject: str) -> None:
    """An option that was given and does not apply is an error, never ignored."""
    for name in given_in(options):
        if name not in allowed:
            raise InputError(f"{flag(name)} does not apply to {subject}.")


class Option(NamedTuple):
    metavar: str
    help: str
    kind: Any
    """What the command line gives: str, int, float, Path, bool, or list[str] if it may repeat."""
    check: ValueCheck | None

    @property
    def names_file(self) -> bool:
        """Whether a value may be a path, as the metavar tells the user."""
        return any(word in self.metavar for word in ("FILE", "PATH", "FOLDER"))

    @property
    def names_code(self) -> bool:
        """Whether a value may be the user's own function or class."""
        return "MODULE:" in self.metavar


def option(metavar: str, help: str, kind: Any = str, check: ValueCheck | None = None) -> Any:
    """Declare a field of an `Options`."""
    return field(default=None, metadata={"option": Option(metavar, help, kind, check)})


@dataclass(frozen=True)
class Options:
    """None means not given."""

    def __post_init__(self) -> None:
        for name, declaration in self.declared().items():
            if declaration.check is not None and (value := getattr(self, name)) is not None:
                declaration.check(name, value)

    @classmethod
    @cache
    def declared(cls) -> Mapping[str, Option]:
        return {each.name: each.metadata["option"] for each in fields(cls)}

    @classmethod
    def among(cls, options: object) -> Self:
        """This class's options, out of a mapping or of other options."""
        return cls(**{name: v for name, v in given_in(options).items() if name in cls.declared()})


@dataclass(frozen=True)
class ReadOptions(Options):
    """How to read a file."""

    format: str | None = option("NAME", "What a file holds, where that is unclear.")
    columns: str | Sequence[str] | None = option(
        "NAME,...",
        "A table's columns, by name or number from 1: [LABEL,]X,Y or FROM,TO,COST or "
        "[LABEL,]WEIGHT,VALUE. If it has no header, names here stand for one.",
    )
    sheet: str | None = option("NAME", "The sheet of an xlsx workbook.")
    hidden_rows: str | None = option("skip|keep", "What to do with a workbook's hidden rows.")


@dataclass(frozen=True)
class SolveOptions(Options):
    """How to solve an instance."""

    method: str | None = option("NAME", "By default, the first of the problem's.")
    model: "ModelSource | Sequence[ModelSource] | None" = option(
        "NAME|PATH|none", "The model, several as A,B,C, or none for no learning."
    )
    time_limit: float | None = option("SECONDS", "Time for each instance.", float, check_positive)
    iterations: int | None = option("N", "Steps that the search makes.", int, at_least(0))
    seed: int | None = option("N", "Seeds the random choices. By default, 0.", int, at_least(0))
    initial: Any = option("FILE", "A solution to start from, as --output writes it.", Path)
    threads: int | None = option("N", "Cores to use. A batch uses them all.", int, at_least(1))
    cluster: str | None = option("ADDRESS", "Run on this Ray cluster, given as HOST:PORT.")


@dataclass(frozen=True)
class GenerateOptions(Options):
    """What kind of random instance to make."""

    shape: str | None = option("NAME", "Such as uniform (the default), clustered, grid or roads.")


@dataclass(frozen=True)
class TrainOptions(Options):
    """How to train a model."""

    method: str | None = option("NAME", "By default, auto for a folder, and else the first.")
    size: int | None = option("N", "The size of generated instances.", int, at_least(1))
    time_limit: float | None = option("SECONDS", "Time to train for.", float, check_positive)
    steps: int | None = option("N", "Gradient steps in the whole run.", int, at_least(1))
    seed: int | None = option("N", "Seeds the weights and the instances.", int, at_least(0))
    init: "ModelSource | None" = option("NAME|PATH", "A model to start from.")
    config: str | Path | Mapping[str, Any] | None = option(
        "FILE.toml", "A file of hyperparameters.", Path
    )
    """In Python, also its table."""
    resume: bool | None = option("", "Go on from the last checkpoint.", bool)
    workers: int | None = option(
        "N", "Cores to compute on. By default 1, or all for auto.", int, at_least(1)
    )
    device: str | None = option("cpu|cuda|cuda:N", "Where to compute. By default, cpu.")
    output: str | Path | None = option(
        "PATH", "The model to write. By default, SOURCE.safetensors.", Path
    )
    instance_time_limit: float | None = option(
        "SECONDS", "The time that you allow each solve.", float, check_positive
    )
    test: Any = option("FOLDER", "Instances to report on.", Path)
    """In Python, also a list of them."""


@dataclass(frozen=True)
class Job:
    """What a method gets beside its instance. With learning off, `models` is empty."""

    options: SolveOptions = field(default_factory=SolveOptions)
    """A method gets its problem's own with their types as `OwnOptions.among(job.options)`."""
    models: "tuple[Model, ...]" = ()
    budget: Budget = field(default_factory=Budget)
    initial: Any = None
    """The solution of --initial, as the problem's `read_solution` gave it."""

    @property
    def seed(self) -> int:
        return self.options.seed or 0
