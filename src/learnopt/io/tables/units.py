"""Units as a table gives them: in brackets after a column's name, or in a row below the names."""

import re
from collections.abc import Collection

from learnopt.io.tables.numbers import is_number
from learnopt.io.tables.vocabulary.words import all_concepts_in

MINUTES = {"s": 1 / 60, "minutes": 1.0, "hours": 60.0}
KILOMETRES = {"m": 0.001, "km": 1.0, "mi": 1.609344}
KILOGRAMS = {"kg": 1.0, "t": 1000.0, "q": 100.0, "g": 0.001, "lb": 0.45359237}
LITRES = {"l": 1.0, "hl": 100.0, "m3": 1000.0, "ft3": 28.316846592, "gal": 3.785411784}
"""Each by its concept in the vocabulary. The gallon is that of the United States."""
_AMOUNT = re.compile(r"(.*\d)\s?([^\W\d_][\w./]{0,14})")

# Only what a header may hold too. Radians or thousands would change what the numbers mean.
_UNIT = re.compile(
    r"[mk]?g|t|lbs?|oz|(kilo)?grams?|tonnes?|tons?|pounds?|m?l|lit(re|er)s?|gal|"
    r"([mck]?m|ft)[23²³]?|(kilo)?met(re|er)s?|mi|miles?|feet|°[NE]?|deg|degrees?|"
    r"s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|days?|h?h:mm(:ss)?|km/h|"
    r"k?[$€£¥]|k?(EUR|USD|GBP|CHF|JPY|CAD|AUD)|euros?|dollars?|%|"
    r"pcs|pieces|pallets|boxes|points|pts|kWh?",
    re.IGNORECASE,
)
_NO_UNIT = ("", "-", "\u2013", "\u2014", "unit", "units", "text")


def unit_in_brackets(name: str) -> str | None:
    """The kg of `Weight (kg)`."""
    match = re.search(r".[(\[]\s*([^()\[\]]*[^()\[\]\s])\s*[)\]]$", name)
    return match and match[1]


def unit_among(text: str, units: Collection[str]) -> str | None:
    """The one of these that a name or a word has, in any language. One in brackets comes first."""
    for part in (unit_in_brackets(text) or "", text):
        if len(found := all_concepts_in(part).intersection(units)) == 1:
            return next(iter(found))
    return None


def split_amount(cell: str) -> tuple[str, str]:
    """The number and the word of `1.5 t`. Any other cell comes back whole, with no word."""
    match = _AMOUNT.fullmatch(cell)
    return (
        (match[1], match[2])
        if match and is_number(match[1]) and not is_number(cell)
        else (cell, "")
    )


def unit_of_cell(cell: str) -> str | None:
    """The kg of a cell that says `kg`, `[kg]` or `in kg`, and nothing else."""
    match = _UNIT.fullmatch(_bare(cell))
    return match and match[0]


def says_no_unit(cell: str) -> bool:
    """Whether a row of units could have this cell for a column that has none."""
    return _bare(cell).casefold() in _NO_UNIT


def _bare(cell: str) -> str:
    return cell.strip("()[]: ").removeprefix("in ")
