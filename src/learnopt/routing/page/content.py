"""What a page shows. Tours and fleets each put their result in these terms."""

import datetime as dt
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from learnopt.routing.locations import Locations

Activity = Literal["driving", "service", "late", "setup", "reload", "waiting", "break"]
Figures = Sequence[tuple[str, str]]
"""Names and amounts, such as ("distance", "41.2 km")."""


class Period(NamedTuple):
    activity: Activity
    start: float
    end: float


class Line(NamedTuple):
    """A line of a driver's sheet."""

    stop: int | None
    """None for a break."""
    mark: int | str
    """A stop's number along the route, or else a word such as `start`."""
    name: str
    cells: Sequence[str]
    details: Figures = ()
    """The user's own cells by name. They share a row, so that any number fit on paper."""
    order_lines: Sequence[Figures] = ()
    """The cells of each of the user's rows, where several were merged into this visit."""
    late: str = ""
    """Such as `12 min late`."""
    done: bool = False


class Sheet(NamedTuple):
    """One route."""

    name: str
    brief: str
    """A few words, for lists of routes."""
    figures: Figures
    lines: Sequence[Line]
    periods: Sequence[tuple[Period, str]] = ()
    """For the timeline, each with its description."""
    date: dt.date | None = None
    """Given where the routes are on several dates."""
    profile: str | None = None
    """Whose roads it follows, if it follows any and not by the usual profile."""


class Page(NamedTuple):
    locations: Locations
    figures: Figures
    header: Sequence[str]
    """The names of each line's cells."""
    sheets: Sequence[Sheet]
    depots: Sequence[int]
    unserved: Sequence[tuple[int, str]] = ()
    """Each stop that is left out, with the reason."""
    ticks: Sequence[tuple[float, str]] = ()
    """The timeline's scale, from its start to its end. With none, there is no timeline."""
    held: Sequence[tuple[int, str]] = ()
    """Each stop that waits for a later wave, with how long it can wait."""
    notes: Sequence[str] = ()
    """What a reader must know before trusting the figures."""
    roles: Mapping[str, Mapping[str, str]] | None = None
    """For each of the user's sheets, the role of each column."""
