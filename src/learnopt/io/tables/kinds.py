"""Telling what a table was given as, without the time that importing the readers takes."""

from collections.abc import Mapping
from pathlib import Path

from learnopt.io.text import suffix_of

FRAME_PATH = Path("frame")
"""What messages call a frame. Its rows are numbered from 0."""
OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")
"""These are known, and refused."""


def is_workbook(path: Path) -> bool:
    return suffix_of(path) in (".xlsx", ".xlsm", *OTHER_WORKBOOKS)


def is_frame(given: object) -> bool:
    return any(
        kind.__name__ == "DataFrame" and kind.__module__.partition(".")[0] in ("pandas", "polars")
        for kind in type(given).__mro__
    )


def are_records(given: object) -> bool:
    """Whether it is a list of mappings, one for each row. A plan's routes are not rows."""
    return (
        isinstance(given, list | tuple)
        and bool(given)
        and all(isinstance(each, Mapping) for each in given)
        and not any(isinstance(given[0].get(key), list) for key in ("stops", "labels"))
    )
