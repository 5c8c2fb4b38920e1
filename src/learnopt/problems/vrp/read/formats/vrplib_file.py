"""VRPLIB's syntax: which keywords a file may have, and its sections as rows."""

import re
from difflib import get_close_matches

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.core.errors import InputError
from learnopt.io.text import shown
from learnopt.problems.vrp.model.validity import MAX_LOADS, MAX_STOPS
from learnopt.problems.vrp.read.formats.rows import Rows, lines_in
from learnopt.routing.formats.tsplib import KeywordFile

VEHICLE_FIELDS = {
    "VEHICLES_MAX_DISTANCE": "max_distance",
    "VEHICLES_MAX_DURATION": "max_duration",
    "VEHICLES_FIXED_COST": "fixed_cost",
    "VEHICLES_UNIT_DISTANCE_COST": "distance_cost",
}
"""Each is a keyword for all vehicles, or a section with a line for each."""
_EITHER = ("CAPACITY", "SERVICE_TIME", "RELEASE_TIME", "VEHICLES_MAX_RELOADS", *VEHICLE_FIELDS)
_SECTIONS = (
    *("NODE_COORD", "EDGE_WEIGHT", "DISPLAY_DATA", "DEPOT", "DEMAND", "LINEHAUL", "BACKHAUL"),
    *("TIME_WINDOW", "PRIZE", "PICKUP_AND_DELIVERY", "VEHICLES_DEPOT", "VEHICLES_ALLOWED_CLIENTS"),
    "VEHICLES_RELOAD_DEPOT",
)
_KEYWORDS = (
    *("NAME", "COMMENT", "TYPE", "DIMENSION", "VEHICLES", "DISTANCE", "BEST_KNOWN", "EOF"),
    *("EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT", "NODE_COORD_TYPE", "DISPLAY_DATA_TYPE"),
    *_EITHER,
    *(f"{name}_SECTION" for name in (*_EITHER, *_SECTIONS)),
)
_EXCLUSIVE = (
    *((key, f"{key}_SECTION") for key in _EITHER),
    ("DEMAND_SECTION", "LINEHAUL_SECTION"),
    ("DISTANCE", "VEHICLES_MAX_DURATION"),
    ("DISTANCE", "VEHICLES_MAX_DURATION_SECTION"),
    ("PICKUP_AND_DELIVERY_SECTION", "SERVICE_TIME"),
    *(
        ("PICKUP_AND_DELIVERY_SECTION", f"{name}_SECTION")
        for name in ("DEMAND", "LINEHAUL", "BACKHAUL", "SERVICE_TIME", "PRIZE")
    ),
)


class VrplibFile(KeywordFile):
    def __contains__(self, key: str) -> bool:
        return key in self.spans

    def span(self, key: str) -> tuple[int, int]:
        if key not in self:
            raise InputError(f"{self.path}: it has no {key}. Is it a whole VRPLIB file?")
        return self.spans[key]

    def at(self, key: str, message: str) -> InputError:
        return self.error(self.spans[key][0], message)

    def check_keywords(self) -> None:
        """A rule that is not understood must not be passed over."""
        for key in (key for key in self.spans if key not in _KEYWORDS):
            close = get_close_matches(key, _KEYWORDS, 1, 0.85)
            hint = f"Did you mean {close[0]}?" if close else "Remove it to plan without its rule."
            raise self.at(key, f"{shown(key)} is not supported. {hint}")
        for one, other in _EXCLUSIVE:
            if one in self and other in self:
                raise self.at(other, f"{other} cannot be used with {one}. Remove one.")
        # Lines after a keyword belong to no section: `CAPACITY 100` has lost its colon.
        keywords = [key for key in self.spans if not key.endswith("_SECTION")]
        for key in (key for key in keywords if key != "COMMENT"):
            stray = re.compile(r"\s*\n[ \t]*([-\d].*|[A-Z_]+[ \t=]+\d.*)")
            match = stray.match(self.text, self.spans[key][0 if key == "EOF" else 1])
            if match and not match[1].startswith(("NAME", "COMMENT", "DIMENSION")):
                message = "is outside any section, and is not written as KEYWORD : value."
                raise self.error(match.start(1), f"{shown(match[1])} {message}")

    def count(self, key: str) -> int:
        word = self.word(key)
        if not re.fullmatch(r"[0-9]{1,30}", word) or not 0 < int(word) <= MAX_STOPS:
            raise self.unsupported(key, f"from 1 to the limit of {MAX_STOPS:,}")
        return int(word)

    def keyword(self, key: str, several: bool = False) -> Rows:
        """A keyword's value as one row: a number, or one for each load."""
        lines = lines_in(self.text, self.span(key), 1)
        if not lines:
            raise self.at(key, f"{key} has no value.")
        width = len(lines[0][0].split(maxsplit=MAX_LOADS - 1)) if several else 1
        return Rows.of(self.path, lines, width, f"a number for {key}")

    def lines(self, key: str, count: int, what: str) -> list[re.Match[str]]:
        """A section's line for each of `count` nodes or vehicles."""
        lines = lines_in(self.text, self.span(key), count)
        if len(lines) > count:
            message = f"{key} has a line too many: there are {count:,} {what}."
            raise self.error(lines[-1].start(), message)
        self.check_count(key, len(lines), count, what, per=len(self.text))
        return lines

    def section(self, key: str, numbers: Floats | int, what: str, values: int | None) -> Rows:
        """A row for each of these nodes or vehicles, in order, or for that many.

        With `values` None, there is one for each load: as many as the first line has.
        """
        lines = self.lines(key, numbers if isinstance(numbers, int) else len(numbers), what)
        values = values or max(1, len(lines[0][0].split(maxsplit=MAX_LOADS)) - 1)
        expected = f"a {what[:-1]}'s number and {values} value{'s' * (values > 1)} in {key}"
        rows = Rows.of(self.path, lines, values + 1, expected).in_order()
        if not isinstance(numbers, int):
            listed = rows.values[:, 0]
            rows.refuse(~np.isin(listed, numbers), listed, f"there is no {what[:-1]} {{}}.")
        return rows
