"""The names and values of `--set`, for any solver."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from difflib import get_close_matches
from types import MappingProxyType
from typing import Any

from learnopt.core.errors import InputError
from learnopt.core.options import entries_of
from learnopt.io.text import shown

Given = Mapping[str, Any] | Iterable[str] | str | None

SCIP_NAMES = MappingProxyType(
    {
        "limits/time": "time_limit",
        "limits/gap": "mip_rel_gap",
        "limits/absgap": "mip_abs_gap",
        "limits/nodes": "mip_max_nodes",
        "randomization/randomseedshift": "random_seed",
    }
)
"""HiGHS's names for them. A stopping rule in SCIP's words holds for both back ends."""

_TRUTHS = {"true": True, "1": True, "false": False, "0": False}
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def gap_in(settings: Mapping[str, Any]) -> float | None:
    """The relative gap among either back end's parameters."""
    gap: float | None = settings.get("limits/gap", settings.get(SCIP_NAMES["limits/gap"]))
    return gap


def pairs(given: Given) -> Iterator[tuple[str, Any]]:
    if isinstance(given, Mapping):
        yield from ((str(name), value) for name, value in given.items())
        return
    for entry in entries_of(given):
        name, equals, value = str(entry).partition("=")
        if not equals:
            raise InputError(
                f"--set takes NAME=VALUE, such as limits/nodes=1000, not {shown(str(entry))}."
            )
        yield name.strip(), value.strip().strip('"')


def unknown(solver: str, name: str, known: Collection[str], example: str) -> InputError:
    near = get_close_matches(name.lower()[:100], known, n=3)
    hint = f"Did you mean {' or '.join(near)}?" if near else f"Names are like {example}."
    return InputError(f"--set: {solver} has no parameter {shown(name, 80)}. {hint}")


def typed(name: str, value: Any, kind: type) -> Any:
    try:
        if kind is bool:
            return _TRUTHS[str(value).lower()]
        if kind is str:
            return str(value)
        number = float(value)
        if kind is float and not math.isnan(number):
            return number
        if number.is_integer():
            return int(value if str(value).isdecimal() else number)
    except (KeyError, TypeError, ValueError):
        pass
    raise InputError(f"--set {name} takes {_KINDS[kind]}, not {shown(str(value))}.")
