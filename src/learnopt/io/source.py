"""What a user gave to be read. Each problem may look at it, and it is read only once."""

from collections.abc import Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from learnopt.core.options import refuse_others
from learnopt.io.tables.kinds import FRAME_PATH, are_records, is_frame, is_workbook
from learnopt.io.text import read_text, suffix_of

if TYPE_CHECKING:
    from learnopt.io.tables.table import Table

_WORKBOOK_OPTIONS = {"sheet", "hidden_rows"}


class Source:
    """A file, a frame, records or some other object, with the reading options that were given."""

    def __init__(self, value: Any, options: Mapping[str, Any] | None = None) -> None:
        self.value = value
        self.options = options or {}
        self.is_file = isinstance(value, str | PathLike)
        self.is_object = not (self.is_file or is_frame(value) or are_records(value))
        other = Path(type(value).__name__) if self.is_object else FRAME_PATH
        self.path = Path(value) if self.is_file else other
        """What messages call it."""
        self.suffix = suffix_of(self.path) if self.is_file else ""

    @cached_property
    def text(self) -> str | None:
        """None for a workbook, a frame or an object."""
        if not self.is_file or is_workbook(self.path) or _WORKBOOK_OPTIONS & self.options.keys():
            return None
        return read_text(self.path)

    @cached_property
    def table(self) -> "Table":
        """A file or a frame as a table, whether or not it looks like one."""
        from learnopt.io.tables.frames import table_of
        from learnopt.io.tables.reader import parse_table, read_table, table_of_records

        if self.text is not None:
            return parse_table(self.path, self.text)
        if self.is_file:
            return read_table(self.path, self.options.get("sheet"), self.options.get("hidden_rows"))
        refuse_others(self.options, self.options.keys() - _WORKBOOK_OPTIONS, "a frame")
        return (
            table_of(self.value)
            if is_frame(self.value)
            else table_of_records(self.path, self.value)
        )
