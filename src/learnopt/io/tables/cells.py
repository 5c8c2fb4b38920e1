"""A workbook's or a frame's values as the text that a table holds."""

import datetime as dt
import math

_SECONDS_AN_HOUR = 3600

Cell = str | int | float | None
"""What a table is written from."""


class TypedCell(str):
    """A cell's text, with the value to write back to a workbook: a date, a time, True, or text."""

    value: object
    number_format: str | None


def cell_of(value: object, number_format: str | None = None) -> str:
    """A value as text. It is a TypedCell if the text alone would not give its type back."""
    if isinstance(value, float):
        if math.isnan(value):
            return ""
        return str(int(value)) if value.is_integer() and abs(value) < 2**53 else str(value)
    if isinstance(value, str):
        text = value.replace("\0", "\ufffd").strip()
        return typed_cell(text, text, None) if text.lstrip("-")[:1].isdigit() else text
    if isinstance(value, dt.timedelta):
        return typed_cell(_hours(value), value, number_format)
    if isinstance(value, bool | dt.date | dt.time):
        return typed_cell(str(value).removesuffix(" 00:00:00"), value, number_format)
    return "" if value is None else str(value).replace("\0", "\ufffd").strip()


def typed_cell(text: str, value: object, number_format: str | None) -> TypedCell:
    cell = TypedCell(text)
    cell.value, cell.number_format = value, number_format
    return cell


def _hours(length: dt.timedelta) -> str:
    hours, seconds = divmod(round(abs(length.total_seconds())), _SECONDS_AN_HOUR)
    return f"{'-' * (length.days < 0)}{hours}:{seconds // 60:02}:{seconds % 60:02}"
