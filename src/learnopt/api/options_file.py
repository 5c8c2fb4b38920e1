"""The file of --options: the options of `solve`, written once in TOML."""

import os
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import date, time
from pathlib import Path
from typing import Any

from learnopt.api.problems import READING, SOLVING, option_classes
from learnopt.core.errors import InputError
from learnopt.core.options import Option
from learnopt.io.text import did_you_mean, shown
from learnopt.io.toml_text import read_toml

_OUTPUTS = {
    "output": Option("PATH", "", Path, None),
    "plot": Option("PATH", "", Path, None),
    "json": Option("", "", bool, None),
}
_EXPECTED = {bool: "true or false", int: "a whole number", float: "a number"}
_HAS_EXTENSION = re.compile(r"\.[A-Za-z]\w*$")


def with_options_file(
    path: str | os.PathLike[str] | None, keywords: Mapping[str, Any], taken: Collection[str]
) -> dict[str, Any]:
    """The keywords, and the file's options that they do not give.

    One file serves every command, so only the options in `taken` are used. Where both give
    NAME=VALUE entries for an option, a keyword's entry replaces only the file's of that name.
    """
    merged = dict(keywords)
    if path is None:
        return merged
    if not isinstance(path, str | os.PathLike):
        raise InputError("options is the path of a TOML file. Give other options as keywords.")
    declared = _declared_options()
    for name, value in _read_options(Path(path), declared).items():
        if name not in taken:
            continue
        if merged.get(name) is None:
            merged[name] = value
        elif "=" in declared[name].metavar:
            merged[name] = _merged_entries(value, merged[name])
    return merged


def _declared_options() -> dict[str, Option]:
    declared = dict(_OUTPUTS)
    for _, options in option_classes(*READING, *SOLVING):
        for name, option in options.declared().items():
            declared.setdefault(name, option)
    return declared


def _read_options(path: Path, declared: Mapping[str, Option]) -> dict[str, Any]:
    options = {}
    for key, value in read_toml(path).items():
        name = key.removeprefix("--").replace("-", "_")
        if name not in declared:
            hint = did_you_mean(name, list(declared)) or " See learnopt solve --help."
            raise InputError(f"{path}: {shown(key)} is not an option.{hint}")
        if name in options:
            raise InputError(f"{path}: {shown(key)} is given twice. Keep one.")
        option = declared[name]
        try:
            value = _typed(key, value, option)
            if option.names_file:
                value = _beside(path.parent, value, option)
            # The user's own code is imported only by a command that takes it.
            if option.check is not None and not option.names_code:
                option.check(name, value)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        options[name] = value
    return options


def _typed(key: str, value: Any, option: Option) -> Any:
    """The value as the command line would give it, or as a table of NAME=VALUE entries."""
    if option.kind in (int, float) and isinstance(value, str):
        with suppress(ValueError):
            return option.kind(value)
    if option.kind in _EXPECTED:
        is_whole_number = option.kind is float and type(value) is int
        if type(value) is not option.kind and not is_whole_number:
            raise InputError(f"{key} must be {_EXPECTED[option.kind]}, not {value!r}.")
        return option.kind(value)
    if isinstance(value, dict) and "=" in option.metavar:
        return {name: _entry_value(f"{key}.{name}", each) for name, each in value.items()}
    if option.kind == list[str]:
        values = value if isinstance(value, list) else [value]
        return [_entry_value(key, each) for each in values]
    return _text(key, value)


def _entry_value(key: str, value: Any) -> Any:
    """A number stays one: as text, 1.200 could also be read as 1200."""
    return value if isinstance(value, int | float) else _text(key, value)


def _text(key: str, value: Any) -> str:
    """A list stands for its values with commas between them."""
    values = value if isinstance(value, list) else [value]
    for each in values:
        if isinstance(each, bool) or not isinstance(each, str | int | float | date | time):
            raise InputError(f"{key} must be text in quotes, or a number, not {each!r}.")
    return ",".join(map(str, values))


def _beside(folder: Path, value: Any, option: Option) -> Any:
    """The value, with each path in it taken from the folder."""
    if isinstance(value, dict):
        return {name: _beside(folder, each, option) for name, each in value.items()}
    if isinstance(value, list):
        return [_beside(folder, each, option) for each in value]
    if not isinstance(value, str) or not value or "://" in value:
        return value
    # Unlike pathlib, this keeps the slash at the end that marks a folder.
    path = os.path.join(folder, os.path.expanduser(value))  # noqa: PTH111, PTH118
    is_always_path = option.metavar in ("FILE", "PATH", "FOLDER")
    if is_always_path or os.path.isfile(path):  # noqa: PTH113 (it never raises)
        return path
    if "=" in option.metavar and "=" in value:
        name, _, file = value.partition("=")
        return f"{name}={_beside(folder, file, option)}"
    if "," in value:
        return ",".join(_beside(folder, part.strip(), option) for part in value.split(","))
    # It may also be a number, or the name of a shipped model.
    return path if _HAS_EXTENSION.search(value) else value


def _merged_entries(from_file: Any, given: Any) -> Any:
    """An entry with no name may stand for any other, so then only what was given counts."""
    earlier, later = _by_name(from_file), _by_name(given)
    if not earlier or not later:
        return given
    kept = {name: value for name, value in earlier.items() if name not in later}
    if isinstance(given, Mapping):
        return {**kept, **given}
    entries = [given] if isinstance(given, str) else given
    return [*(f"{name}={value}" for name, value in kept.items()), *entries]


def _by_name(value: Any) -> Mapping[Any, Any] | None:
    """None unless the value is a table, or NAME=VALUE entries."""
    if isinstance(value, Mapping):
        return value
    entries = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(entry, str) and "=" in entry for entry in entries):
        return None
    pairs = (entry.split("=", 1) for entry in entries)
    return {name.strip(): text for name, text in pairs}
