"""Telling a fleet's files from others."""

from collections.abc import Sequence
from pathlib import Path

from learnopt.io.source import Source
from learnopt.io.tables.names import name_key
from learnopt.io.tables.vocabulary.words import words_in
from learnopt.io.tables.workbook import sheet_names, sheets_with_numbers
from learnopt.io.text import suffix_of

_VEHICLES_SHEET = "vehicles"
_OF_VEHICLES = frozenset({"vehicle", "driver", "shift"})
_FLEET_OPTIONS = {"speed", "shift"}
OWN_FORMATS = ("vrplib", "solomon", "li-lim", "vroom")
"""Those that hold their own vehicles."""


def is_fleet(source: Source) -> bool:
    if source.is_object:
        return False
    if "vehicles" in source.options or own_format(source):
        return True
    names = visible_sheets(source.path)
    if _VEHICLES_SHEET in map(name_key, names):
        return True
    if len(names) > 1 and _FLEET_OPTIONS & source.options.keys():
        return True
    if len(names) < 2 or not (found := vehicles_sheets(names)):
        return False
    # A tour or a knapsack is on the sheet of --sheet, or else on the only one with numbers.
    numeric = [] if "sheet" in source.options else sheets_with_numbers(source.path)
    return len(numeric) > 1 and any(name in numeric for name in found)


def vehicles_sheets(names: Sequence[str]) -> list[str]:
    """Those that may hold the vehicles, by their names."""
    found = [name for name in names if name_key(name) == _VEHICLES_SHEET][:1]
    return found or [name for name in names if _is_of_vehicles(name)]


def _is_of_vehicles(name: str) -> bool:
    """As `Vans`, `Our drivers` and `Fahrzeugliste` are, and `Van 1` and `Van orders` are not."""
    words = [word for word in words_in(name) if word.text not in ("our", "my", "list", "liste")]
    is_one = any(character.isdigit() for character in name)
    return bool(words) and not is_one and all(word.concepts & _OF_VEHICLES for word in words)


def visible_sheets(path: Path) -> list[str]:
    """Empty unless it is a workbook."""
    return sheet_names(path) if suffix_of(path) in (".xlsx", ".xlsm") else []


def own_format(source: Source) -> str | None:
    """By --format, or else by the content."""
    if (format := source.options.get("format")) is not None:
        return format if format in OWN_FORMATS else None
    if (text := source.text) is None:
        return None
    from learnopt.problems.vrp.read.formats import li_lim, solomon, vroom, vrplib

    readers = {"vrplib": vrplib, "solomon": solomon, "li-lim": li_lim, "vroom": vroom}
    found = (name for name, reader in readers.items() if reader.recognises(source.path, text))
    return next(found, "vrplib" if source.suffix == ".vrp" else None)
