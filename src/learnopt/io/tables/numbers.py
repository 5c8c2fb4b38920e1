"""Numbers as people write them: with a decimal point or comma, and marks between thousands.

Cells are handled together, as one string with SEPARATOR around each. That is fast, and lets the
cells that can be read only one way settle those, such as 1,234, that can be read two ways.
"""

import re

SEPARATOR = "\0"
"""No text file or workbook that is read holds this character."""

_GAPS = " '\u2019\u00a0\u2009\u202f"
_MINUS = "\u2212"
_LEAD = r"[+-]?[1-9]\d{0,2}"
_SIGNS = "$€£¥°"
_NUMBER = re.compile(
    rf"[+{_MINUS}-]?(?:[{_SIGNS}][{_GAPS}]?)?"
    rf"(?:\d+(?:[.,{_GAPS}]\d{{3}})*(?:\.\d*|,\d+)?|[.,]\d+)(?:[eE][+-]?\d+)?(?:[{_GAPS}]?[{_SIGNS}])?"
)
_SIGN = re.compile(rf"(?<=[\0-])[{_SIGNS}][{_GAPS}]?(?=\d)|(?<=\d)[{_GAPS}]?[{_SIGNS}](?=\0)")


def _cell(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\0(?:{pattern})(?=\0)")


_SPACED = _cell(rf"{_LEAD}(?:[{_GAPS}]\d{{3}})+(?:[.,]\d+)?")
_GROUPED = {
    mark: _cell(rf"{_LEAD}[{mark}]\d{{3}}(?:(?:[{mark}]\d{{3}})+|(?:[{mark}]\d{{3}})*[{other}]\d+)")
    for mark, other in (",.", ".,")
}
_POINT_THEN_MARK = re.compile(r"\.\d{3}[.,]")
"""Much quicker to look for than the whole number."""
_EITHER = {mark: _cell(rf"{_LEAD}[{mark}]\d{{3}}") for mark in ",."}
_DECIMAL = {
    mark: _cell(rf"(?!{_LEAD}[{mark}]\d{{3}}\0)[+-]?\d*[{mark}]\d+(?:[eE][+-]?\d+)?")
    for mark in ",."
}
_TO_ASCII = str.maketrans(f"{_MINUS}\uff0d\uff0e\uff0c", "--.,")
_ACCOUNTANTS_NEGATIVE = _cell(rf"\(([{_SIGNS}]?\d[\d.,]*)\)|([{_SIGNS}]?\d[\d.,]*)-")
_HUNDREDS = _cell(r"[+-]?[1-9]\d\d")
_THOUSANDS = _cell(r"[+-]?[1-9]\d{3,}")
_MONEY = re.compile(rf"[$€£¥][{_GAPS}]?{_LEAD},\d{{3}}\0")
_COORDINATE = r"([+-]?\d+(?:[.,]\d+)?)°?"
_PAIR = re.compile(
    rf"(?:POINT ?\(|[(\[])? ?{_COORDINATE}( ?[,;] ?| ){_COORDINATE} ?[)\]]?", re.IGNORECASE
)


class AmbiguousNumberError(ValueError):
    """A mark could be a decimal one or stand between thousands."""

    def __init__(self, match: re.Match[str]) -> None:
        number = match[0][1:]
        super().__init__(
            f"could be {number.replace(',', '.')} or {re.sub('[.,]', '', number)}. "
            "Write the numbers with a decimal point, and no mark between thousands."
        )
        self.position = match.string.count(SEPARATOR, 0, match.start())


def is_number(cell: str) -> bool:
    """Whether a cell is written like a number, in any of the notations."""
    return _NUMBER.fullmatch(cell) is not None


def number_pair(cell: str) -> tuple[float, float] | None:
    """Two coordinates in one cell: `52.09, 5.12`, `(52.09; 5.12)` or `POINT (5.12 52.09)`."""
    match = _PAIR.fullmatch(cell.replace(_MINUS, "-")) if len(cell) < 80 else None
    if match is None or not any(mark in match[1] + match[3] for mark in ".,"):
        return None
    # 1,234.5 and 1 234,5 are one number, and 1.5,2 could be anything.
    if is_number(cell) or (match[2] == "," and not ("." in match[1] and "." in match[3])):
        return None
    return float(match[1].replace(",", ".")), float(match[3].replace(",", "."))


def in_plain_notation(
    cells: str, delimiter: str | None, width: int = 1, ungrouped: bool = False
) -> str:
    """The same cells, with each number as `float` reads it. The file's delimiter is a clue.

    The cells are rows of this `width`. `ungrouped` ones, such as degrees, never have thousands.
    """
    # Python would read 1_0 as ten.
    cells = cells.replace("_", "?")
    if not cells.isascii():
        cells = cells.translate(_TO_ASCII)
    if ")" in cells or ("-" in cells and "-\0" in cells):
        cells = _ACCOUNTANTS_NEGATIVE.sub(r"\0-\1\2", cells)
    signs = [sign for sign in _SIGNS if sign in cells]
    # Money has two decimals. Where semicolons are usual, so are a decimal comma and the euro.
    is_money = len(signs) == 1 and _MONEY.search(cells) and (delimiter, *signs) != (";", "€")
    if len(signs) == 1:
        cells = _SIGN.sub("", cells)
    if ungrouped:
        return cells.replace(",", ".")
    if any(gap in cells for gap in _GAPS):
        cells = _without(_GAPS, _SPACED, cells)[0]
    points_group = False
    if _POINT_THEN_MARK.search(cells):
        cells, points_group = _without(".", _GROUPED["."], cells)
    if "," not in cells and not points_group:
        return cells if delimiter == "," else _with_lone_points_settled(cells, delimiter, width)
    cells, commas_group = _without(",", _GROUPED[","], cells)
    decimal_point = _DECIMAL["."].search(cells) is not None
    decimal_comma = _DECIMAL[","].search(cells) is not None or points_group
    if unsure := _EITHER[","].search(cells):
        beside_hundreds = not decimal_comma and _beside_hundreds(cells, ",", width, padded=True)
        by_delimiter = delimiter == "," and (decimal_point or beside_hundreds)
        if not decimal_comma and (commas_group or is_money or by_delimiter):
            cells, commas_group = (
                _without(",", _EITHER[","], cells)[0],
                commas_group or bool(is_money),
            )
        elif commas_group or beside_hundreds or not (decimal_comma or delimiter == ";"):
            raise AmbiguousNumberError(unsure)
    if not (decimal_point or commas_group) and (unsure := _EITHER["."].search(cells)):
        # In a workbook it may be a true number, whatever the cells of text around it say.
        if not points_group or delimiter is None:
            raise AmbiguousNumberError(unsure)
        cells = _without(".", _EITHER["."], cells)[0]
    return cells.replace(",", ".")


def _with_lone_points_settled(cells: str, delimiter: str | None, width: int) -> str:
    """For cells with no comma, whose every point may stand before three digits, as in 1.200."""
    if "." not in cells or _DECIMAL["."].search(cells):
        return cells
    if not (unsure := _EITHER["."].search(cells)):
        return cells
    # Written with three decimals, 950 would be 950.000, and written with no zeros to spare, 1.200
    # would be 1.2. Semicolons come from countries that put a point between thousands.
    if delimiter == ";" and _beside_hundreds(cells, ".", width, padded=True):
        return _without(".", _EITHER["."], cells)[0]
    # A workbook's true numbers have no zeros to spare.
    if delimiter == ";" or _beside_hundreds(cells, ".", width, padded=delimiter is None):
        raise AmbiguousNumberError(unsure)
    return cells


def _beside_hundreds(cells: str, mark: str, width: int, padded: bool) -> bool:
    """Whether a column has both 950 and 1.234, or if `padded`, 1.230, and no plain 1234."""
    rows = cells.split(SEPARATOR)[1:-1]
    marked = _cell(rf"{_LEAD}[{mark}]\d\d{'0' if padded else '[0-9]'}")
    columns = (SEPARATOR.join(["", *rows[column::width], ""]) for column in range(width))
    return any(
        _HUNDREDS.search(c) and marked.search(c) and not _THOUSANDS.search(c) for c in columns
    )


def _without(marks: str, pattern: re.Pattern[str], cells: str) -> tuple[str, bool]:
    """Drop the marks from the cells that match, and say whether there were any."""
    dropped = str.maketrans("", "", marks)
    cells, count = pattern.subn(lambda match: match[0].translate(dropped), cells)
    return cells, count > 0
