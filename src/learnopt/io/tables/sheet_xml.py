"""What openpyxl does not tell of a sheet in read-only mode, found in the sheet's own XML.

Any tag may have a prefix, and any attribute either kind of quotes.
"""

import re
from typing import NamedTuple

_PREFIX = rb"(?:\w+:)?"
_FORMULA_CELL = re.compile(
    rb"<%(p)sc\b(?P<attributes>[^<>]*)>\s*<%(p)sf\b[^<>]*>(?:[^<]*</%(p)sf>)?\s*"
    rb"(?P<has_value><%(p)sv\b[^<>]*>(?P<value>[^<]*)|<%(p)sis\b)?" % {b"p": _PREFIX}
)
_FORMULA = re.compile(rb"[<:]f[ >]")
_IS_TEXT = re.compile(rb"""\st=["'](?:str|inlineStr)["']""")
_ROW = re.compile(rb"<%srow\b[^<>]*>" % _PREFIX)
_ROW_NUMBER = re.compile(rb"""\sr=["'](\d+)""")
_HIDDEN = re.compile(rb"""hidden=["'](?:1|true)| ht=["']0(?:\.0*)?["']""")
_MERGED = re.compile(rb"""<%smergeCell\s[^<>]*?ref=["']([A-Z]+\d+:[A-Z]+\d+)""" % _PREFIX)


class MergedRange(NamedTuple):
    top: int
    bottom: int
    """Both are rows' numbers, from 1, and both are in the range."""
    columns: range
    """From 0."""


def lacks_results(sheet: bytes, asks_for_calculation: bool) -> bool:
    """Whether some formula was never calculated.

    openpyxl saves a formula with no value. XlsxWriter saves 0, and asks for a calculation.
    """
    if not _FORMULA.search(sheet):
        return False
    for cell in _FORMULA_CELL.finditer(sheet):
        if cell["has_value"] is None:
            return True
        is_empty = cell["value"] is not None and not cell["value"].strip()
        if is_empty and not _IS_TEXT.search(cell["attributes"]):
            return True
        if asks_for_calculation and cell["value"] == b"0":
            return True
    return False


def hidden_rows(sheet: bytes) -> set[int]:
    """A filter hides rows just as a person does."""
    if not (b"hidden=" in sheet or b" ht=" in sheet) or not _HIDDEN.search(sheet):
        return set()
    hidden = set()
    line = 0
    for tag in _ROW.findall(sheet):
        line = int(number[1]) if (number := _ROW_NUMBER.search(tag)) else line + 1
        if _HIDDEN.search(tag):
            hidden.add(line)
    return hidden


def merged_ranges(sheet: bytes) -> list[MergedRange]:
    from openpyxl.utils import range_boundaries

    if b"mergeCell" not in sheet:
        return []
    corners = (range_boundaries(found.decode()) for found in _MERGED.findall(sheet))
    return [
        MergedRange(top, bottom, range(left - 1, right)) for left, top, right, bottom in corners
    ]
