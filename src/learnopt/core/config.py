"""The options of `train`, and the filling of a trainer's config dataclass."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from time import monotonic
from typing import Any, TypeVar

from learnopt.core.errors import InputError, check_choice
from learnopt.core.files import read_toml
from learnopt.core.model import Model, ModelSource
from learnopt.core.options import check_count, check_gap, check_positive
from learnopt.core.user_code import UserCode, users_callable

Config = TypeVar("Config")
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


@dataclass(frozen=True)
class TrainOptions:
    """How to train: one field for each keyword and command-line option. None means not given."""

    method: str | None = None
    policy: str | None = None
    size: int | None = None
    time_limit: float | None = None
    steps: int | None = None
    seed: int | None = None
    init: ModelSource | None = None
    config: str | Path | Mapping[str, Any] | None = None
    """A TOML file, or its table."""
    resume: bool = False
    workers: int | None = None
    device: str | None = None
    output: str | Path | None = None
    cluster: str | None = None
    decision: str | None = None
    reward: Any = None
    """A name, `module:Class` or a Reward."""
    network: UserCode | None = None
    """Makes a user's own torch module, from the number of a candidate's features."""
    gap: float | None = None
    set: Mapping[str, object] | Sequence[str] | None = None
    instance_time_limit: float | None = None
    test: Any = None
    """A folder, or instances."""

    def __post_init__(self) -> None:
        check_gap(self.gap)
        if self.network is not None:
            users_callable("network", self.network)
        for name in ("time_limit", "instance_time_limit"):
            check_positive(name, getattr(self, name))
        for name in ("size", "steps", "workers"):
            check_count(name, getattr(self, name), least=1)
        check_count("seed", self.seed, least=0)


@dataclass(frozen=True)
class Run:
    """What a trainer's function gets."""

    source: Any
    """A kind of instance, a list of instances, or a user's Problem."""
    options: TrainOptions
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


def read_settings(source: str | Path | Mapping[str, Any] | None) -> dict[str, Any]:
    return read_toml(Path(source)) if isinstance(source, str | Path) else dict(source or {})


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
