"""What a trainer is given, and the filling of its config dataclass."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from time import monotonic
from typing import Any, TypeVar

from learnopt.core.errors import InputError, check_choice
from learnopt.core.model import Model
from learnopt.core.options import TrainOptions

Config = TypeVar("Config")
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


@dataclass(frozen=True)
class Run:
    """What a trainer's function gets."""

    source: Any
    """A kind of instance, a list of instances, or a user's Problem."""
    options: TrainOptions
    """A trainer gets its problem's own with their types as `OwnOptions.among(run.options)`."""
    output: Path
    command: str
    init: Model | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The table of --config."""
    identity: Mapping[str, Any] = field(default_factory=dict)
    """The options that a resumed run must share with the run that it continues."""
    test: Sequence[Any] = ()
    """The instances of --test."""
    threads: int = 1
    """For torch."""
    began: float = field(default_factory=monotonic)
    files: Sequence[str | None] = ()
    """For a list of instances, the file that each was read from."""

    @property
    def seed(self) -> int:
        return self.options.seed or 0

    def configure(self, defaults: Config) -> Config:
        """A config dataclass with the values of --config and --size in place of its own."""
        size = {} if self.options.size is None else {"size": self.options.size}
        config: Config = fill(defaults, {**self.settings, **size})
        return config


def fill(defaults: Any, settings: Mapping[str, Any]) -> Any:
    """Replace fields, each by a value of its default's type.

    No number may be negative, and none may be zero where the field is declared by `positive`.
    """
    declared = {entry.name: entry for entry in fields(defaults)}
    values = {}
    for name, value in settings.items():
        check_choice("setting in --config", name, declared)
        kind = type(getattr(defaults, name))
        if kind is float and type(value) is int:
            value = float(value)
        if kind is tuple and isinstance(value, list):
            value = tuple(value)
        if type(value) is not kind:
            raise InputError(f"--config: {name} must be {_KINDS.get(kind, 'a list')}: {value!r}.")
        if kind in (int, float):
            may_be_zero = not declared[name].metadata.get("positive")
            if not (0 < value < math.inf or (value == 0 and may_be_zero)):
                least = "0 or more" if may_be_zero else "above 0"
                raise InputError(f"--config: {name} must be {least}, not {value!r}.")
        values[name] = value
    return replace(defaults, **values)


def positive(default: Config) -> Config:
    """Declare a config field that --config may not set to zero."""
    return field(default=default, metadata={"positive": True})
