"""A workbook of several sheets, each with a heading and ready to print."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from learnopt.io.tables.cells import Cell
from learnopt.io.tables.workbook_writer import Style, check_fits, new_workbook
from learnopt.io.text import printable

_LONGEST_TAB = 31
_WIDEST_COLUMN = 26
_PIXELS_A_DIGIT = 7
_PLAIN = {
    "align": "left",
    "valign": "top",
    "text_wrap": True,
    "bottom": 1,
    "bottom_color": "#C3CBD4",
}
_SHADED = _PLAIN | {"bg_color": "#E8EDF3"}


class Sheet(NamedTuple):
    name: str
    """Any text. Its tab gets the nearest name that a workbook allows."""
    heading: Sequence[str]
    """Lines above the header, of which the first is the title."""
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    shaded: Collection[int] = ()
    """Positions among the rows."""
    footing: Sequence[str] = ()
    """Lines of text below the rows, after an empty one."""


def write_sheets(path: Path, sheets: Sequence[Sheet]) -> None:
    for sheet in sheets:
        check_fits(
            [*([line] for line in [*sheet.heading, *sheet.footing]), sheet.header, *sheet.rows],
            path,
        )
    with new_workbook(path) as book:
        title, text = Style(book, {"bold": True, "font_size": 16}, True), Style(book, {}, True)
        header = Style(book, _SHADED | {"bold": True}, as_text=True)
        plain, shaded = Style(book, _PLAIN), Style(book, _SHADED)
        for sheet, tab in zip(sheets, _tab_names(each.name for each in sheets), strict=True):
            _lay_out(page := book.add_worksheet(tab), sheet)
            for row, line in enumerate(sheet.heading):
                (text if row else title).write_row(page, row, [line])
            header.write_row(page, top := len(sheet.heading), sheet.header)
            for row, cells in enumerate(sheet.rows):
                (shaded if row in sheet.shaded else plain).write_row(page, top + 1 + row, cells)
            for row, line in enumerate(sheet.footing, top + len(sheet.rows) + 2):
                text.write_row(page, row, [line])


def is_tab_of(tab: str, name: str) -> bool:
    """Whether `write_sheets` could have given this tab to a sheet of this name."""
    ending = re.search(r" \(\d+\)$", tab)
    return tab in (_tab_name(name, ""), _tab_name(name, ending[0] if ending else ""))


def _tab_name(name: str, ending: str) -> str:
    allowed = " ".join(re.sub(r"[][:*?/\\\ufffd]", " ", printable(name)).split())
    # Excel counts an emoji as two characters.
    cut = allowed.encode("utf-16-le")[: 2 * (_LONGEST_TAB - len(ending))]
    return (cut.decode("utf-16-le", "ignore").strip("' ") or "Sheet") + ending


def _tab_names(names: Iterable[str]) -> Iterable[str]:
    taken = {"history"}  # Excel keeps this one for itself.
    numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
    for name in names:
        unused = numbers[_tab_name(name, "")]
        tabs = (_tab_name(name, f" ({number})" * (number > 1)) for number in unused)
        tab = next(each for each in tabs if each.casefold() not in taken)
        taken.add(tab.casefold())
        yield tab


def _lay_out(page: Any, sheet: Sheet) -> None:
    for column, (name, *cells) in enumerate(zip(sheet.header, *sheet.rows, strict=True)):
        texts = [*str(name).split(), *(str(cell) for cell in cells if cell is not None)]
        width = min(max(map(len, texts), default=0) + 2, _WIDEST_COLUMN)
        page.set_column_pixels(column, column, _PIXELS_A_DIGIT * width)
    page.freeze_panes(len(sheet.heading) + 1, 0)
    page.repeat_rows(0, len(sheet.heading))
    page.hide_gridlines(2)
    page.set_landscape()
    page.fit_to_pages(1, 0)
    page.set_margins(left=0.4, right=0.4, top=0.4, bottom=1)
    page.set_footer("&CPage &P of &N")
