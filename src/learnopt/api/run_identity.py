"""What a training run records of its options, and how --resume takes them up again."""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from learnopt.api.subject import Subject
from learnopt.core.errors import InputError, naming_extras
from learnopt.core.model import SUFFIX, Model
from learnopt.core.options import Option, TrainOptions, flag, given_in

_FREE_ON_RESUME = (
    *("time_limit", "steps", "resume", "init", "output", "test"),
    *("workers", "device", "cluster"),
)
"""A resumed run must share every other option with the run that it continues."""


def identity_of(subject: Subject, options: TrainOptions, init: Model | None) -> dict[str, Any]:
    return {
        "problem": subject.problem,
        "source": _source_name(subject),
        "init": init.architecture if init else {},
        **{name: _recorded(options, name) for name in _kept_on_resume(options)},
    }


def saved_identity(subject: Subject, output: Path) -> dict[str, Any]:
    with naming_extras():
        from learnopt.learn.loop.checkpoint import read_record
        from learnopt.learn.loop.folder import RunFolder

    checkpoint = RunFolder(output).last
    if not checkpoint.is_file():
        raise InputError(f"--resume: there is no checkpoint {checkpoint}. Check --output.")
    saved = dict(read_record(checkpoint).identity)
    for theirs, ours in (
        (saved.get("problem"), subject.problem),
        (saved.get("source", saved.get("problem")), _source_name(subject)),
    ):
        if theirs != ours:
            raise InputError(f"--resume: {checkpoint} is for {theirs}, not {ours}.")
    return saved


def resumed_options(options: TrainOptions, saved: Mapping[str, Any], output: Path) -> TrainOptions:
    """The options with the first run's in place of those not given. They may not disagree."""
    kept = _kept_on_resume(options)
    for name in kept:
        if _recorded(options, name) not in (None, saved.get(name)):
            raise InputError(
                f"--resume: {flag(name)} differs from the run's own. Leave it out, or start a new "
                f"run with --init {output} and another --output."
            )
    missing = {name: saved.get(name) for name in kept if getattr(options, name) is None}
    for name, value in missing.items():
        # Nothing that a checkpoint names is imported.
        if kept[name].names_code and ":" in str(value):
            raise InputError(f"--resume: give {flag(name)} {value} again.")
    changes: Any = missing
    return replace(options, **changes)


def command_of(source: Any, options: TrainOptions, reading: Mapping[str, Any]) -> str:
    """The command that repeats this run, wherever it computes."""
    words = ["learnopt", "train", _word(source)]
    for name, value in given_in(options).items():
        if name != "cluster":
            repeats = options.declared()[name].kind == list[str]
            words += _option_words(name, value, repeats)
    for name, value in reading.items():
        words += _option_words(name, value, repeats=isinstance(value, Mapping | list))
    return shlex.join(words)


def _kept_on_resume(options: TrainOptions) -> dict[str, Option]:
    return {name: each for name, each in options.declared().items() if name not in _FREE_ON_RESUME}


def _source_name(subject: Subject) -> str:
    return f"{len(subject.source)} instances" if subject.is_collection else subject.name


def _recorded(options: TrainOptions, name: str) -> Any:
    """An option as a checkpoint holds it."""
    value = getattr(options, name)
    option = options.declared()[name]
    if value is None:
        return None
    if option.kind == list[str]:
        return _entries(value)
    return _word(value) if option.names_code else value


def _option_words(name: str, value: Any, repeats: bool) -> Iterator[str]:
    if value is True:
        yield flag(name)
    else:
        for word in _entries(value) if repeats else [_word(value)]:
            yield from (flag(name), word)


def _entries(given: Any) -> list[str]:
    """The values of an option that may be repeated."""
    if isinstance(given, Mapping):
        return [f"{name}={value}" for name, value in given.items()]
    return [given] if isinstance(given, str) else list(map(str, given))


def _word(value: Any) -> str:
    """Folders are left out of paths, because models get shared."""
    if isinstance(value, Model):
        return value.name + SUFFIX
    if isinstance(value, Mapping):
        return "config.toml"
    if isinstance(value, list | tuple):
        return "instances"
    if isinstance(value, str | Path):
        return Path(value).name or "."
    if hasattr(value, "real"):
        return f"{value:g}" if isinstance(value, float) else str(value)
    named = value if hasattr(value, "__qualname__") else type(value)
    return f"{named.__module__}:{named.__qualname__}"
