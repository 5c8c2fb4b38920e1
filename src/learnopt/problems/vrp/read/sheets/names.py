"""The usual names of each column, and the names that look like a rule and are not understood."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from difflib import get_close_matches
from functools import cache
from itertools import islice
from typing import NamedTuple

from learnopt.io.tables.names import has_word, name_key
from learnopt.io.tables.numbers import is_number
from learnopt.io.tables.table import are_mostly
from learnopt.io.tables.times import duration_minutes
from learnopt.io.text import shown
from learnopt.problems.vrp.read.sheets.moments import is_moment, split_range
from learnopt.problems.vrp.read.sheets.sheet import Sheet, carry_along
from learnopt.routing.checks import label_key, label_keys
from learnopt.routing.formats.rules import is_rule


class Name(NamedTuple):
    """Patterns for a column's `name_key`."""

    sure: str
    possible: str = "(?!)"
    """These may mean something else, so the cells must fit, and no column may be `sure`."""
    fits: Callable[[str], object] = bool


def _is_span(cell: str) -> bool:
    return is_number(cell) or duration_minutes(cell) is not None


_UNIT = "(s|secs?|seconds|mins?|minutes|h|hrs|hours)?"
_START, _END = "(start|from|opens?|begins?|early|earliest)", "(end|to|until|closes?|late|latest)"
_WINDOW = "((time|delivery|service)?window|tw)"
_EVENT = "(time|start|arrival|delivery)?"
_DISTANCE = "(kms?|kilometres?|kilometers?|mi|miles?)"
_SKILLS = "skills?|capabilities|equipment"

STOP_NAMES = {
    "window_start": Name(
        f"({_WINDOW}{_START}(time)?|(earliest|ready){_EVENT}|ready(from|at)|notbefore"
        f"|open(ing)?time|deliver(y)?(from|after)){_UNIT}",
        "(time|available|open)?from|fromtime|start(time)?|opens?(at)?|opening|after|early|von",
        is_moment,
    ),
    "window_end": Name(
        f"({_WINDOW}{_END}(time)?|(latest|due){_EVENT}|due(date|by|at)|deadline|notafter"
        f"|clos(e|ing)time|deliver(y)?(to|by|before|until)time|deliver(y)?(by|before|until)){_UNIT}",
        "(time|available|open|deliver|delivery)?(to|until|till)|totime|end(time)?|closes?(at)?"
        "|closing|before|by|late|bis",
        is_moment,
    ),
    "window": Name(
        f"{_WINDOW}s?",
        "(time|delivery)?slot|(opening|business|delivery)?(hours|times?)|open|zeitfenster",
        split_range,
    ),
    "service": Name(
        f"(service|unload(ing)?|dwell)(time|duration)?{_UNIT}|(stop|visit)(duration|minutes)",
        f"(duration|(stop|handling)time|timeonsite){_UNIT}|minutes",
        _is_span,
    ),
    "picked_up_at": Name(
        "(pickedup|pickup|loaded|collected)(at|from)",
        "(collect|collection|fetch)(at|from)",
        lambda cell: not is_moment(cell) or cell.isdigit(),
    ),
    "skills": Name(f"(required)?({_SKILLS})(required|needed)?|requires|needs"),
    "vehicle": Name("(fixed|assigned|required|allowed)?(vehicle|van|truck)(s|id|name)?"),
    "priority": Name("priority|prio"),
    "prize": Name("prizes?|penalty"),
}
VEHICLE_NAMES = {
    "name": Name(
        "(vehicle|van|truck)?name",
        "(vehicle|van|truck|lorry)(id|no|number|type)?|id|label|type|driver(name)?|plate",
    ),
    "count": Name("count|(number|no|num)(of)?(vehicles|vans|trucks)", "quantity|qty|vehicles"),
    "start": Name("start(s?at|depot|location|stop|point)?|(home)?depot", "base|home|from"),
    "end": Name("(end|finish)(s?at|depot|location|stop|point)?|returns?to", "to"),
    "shift_start": Name(
        f"((shift|work){_START}(time)?|start(ing)?time|earliest{_EVENT}|availablefrom){_UNIT}",
        f"{_WINDOW}{_START}",
        is_moment,
    ),
    "shift_end": Name(
        f"((shift|work){_END}(time)?|(end|finish)time|latest(end|return)?|available(to|until))"
        + _UNIT,
        f"{_WINDOW}{_END}",
        is_moment,
    ),
    "shift": Name("shift", f"(shift|working|work)?(hours|times?)|{_WINDOW}", split_range),
    "max_hours": Name(
        f"max(imum)?(work|working|shift|route)?(hours|minutes|(duration|time){_UNIT})"
    ),
    "max_km": Name(f"(max(imum)?(distance)?|range){_DISTANCE}|max(imum)?distance"),
    "max_stops": Name("max(imum)?(stops|orders|jobs|tasks|drops|deliveries|visits)"),
    "skills": Name(_SKILLS),
    "break_minutes": Name(f"(break|lunch)(duration|length)?{_UNIT}"),
    "break_from": Name(f"(break|lunch)(window)?(from|start|earliest|after){_UNIT}"),
    "break_until": Name(f"(break|lunch)(window)?(until|to|latest|before|by){_UNIT}"),
    "break_window": Name("(break|lunch)(window|between)"),
    "fixed_cost": Name("fixedcosts?|costfixed|(day|daily)(rate|cost)|costperday"),
    "cost_per_km": Name(f"(cost|rate|price)s?(per)?{_DISTANCE}|(per)?{_DISTANCE}(cost|rate)"),
    "cost_per_hour": Name("(cost|rate|price)s?(per)?(hour|hr|h)|(hourly|hour)(cost|rate|wage)"),
}
STOP_RULES = (*STOP_NAMES, "demand", "pickup")
VEHICLE_RULES = (*VEHICLE_NAMES, "capacity")

_STOP_WORDS = (
    *("window", "tw", "skill", "skills", "priority", "capacity", "demand", "pickup", "picked"),
    *("vehicle", "shift", "max", "requires", "required", "optional", "mandatory", "depot"),
)
_TIMED_WORDS = ("delivery", "deliver", "visit", "arrive")
_VEHICLE_WORDS = (
    *("max", "maximum", "min", "minimum", "limit", "capacity", "shift", "break", "lunch", "cost"),
    *("rate", "speed", "skill", "skills", "available", "active", "hours", "range", "overtime"),
    *("depot", "start", "end", "window", "lat", "latitude", "lon", "lng", "longitude", "reload"),
)
_LINK_WORDS = ("from", "at", "after", "before", "with", "source", "origin", "parent", "linked")
_MOST_COMPARED = 1000
_ORDINARY = ("price", "prices", "country", "county", "account", "counter", "amount", "state")
"""Each is a letter or two from the name of a rule."""
_SIMILAR = 0.8


def assign_roles(sheet: Sheet, names: Mapping[str, Name]) -> None:
    for role, name in names.items():
        found = _called(sheet, name.sure)
        filled = [column for column in found if sheet.texts(column)]
        if len(filled) > 1:
            first, second = (shown(sheet.header[column]) for column in filled[:2])
            way_out = carry_along(sheet.header[filled[1]])
            sheet.fault(None, f"the columns {first} and {second} could each be {role}. {way_out}")
            sheet.roles |= {f"{role} {column}": column for column in filled[1:]}
        if found:
            sheet.roles[role] = (filled or found)[0]
    for role, name in names.items():
        found = [c for c in _called(sheet, name.possible) if _mostly(sheet, c, name.fits)]
        if found and not sheet.has(role):
            sheet.roles[role] = found[0]


def refuse_stop_rules(
    sheet: Sheet, loads: Collection[str], vehicles: Collection[str], labels: Sequence[str]
) -> None:
    """`vehicles` are their names, which a column such as `driver` may hold."""
    known = [*STOP_RULES, *loads, *(f"pickup_{load}" for load in loads)]
    keys = cache(lambda: set(label_keys(labels)))
    for column in sheet.free_columns():
        name, cells = sheet.header[column], sheet.texts(column)
        has_times = ":" in "".join(cells) and any(":" in c and is_moment(c) for c in cells)
        if name_key(name) == "driver" and cells and set(cells) <= set(vehicles):
            _refuse(sheet, column, ["vehicle"])
        elif has_word(name, ["service"]) and _mostly(sheet, column, _is_span):
            _refuse(sheet, column, ["service"])
        elif has_times and (has_word(name, _TIMED_WORDS) or name_key(name) == "time"):
            _refuse(sheet, column, ["window_start", "window_end"])
        elif is_rule(sheet.table, column, name) or _is_like(name, _STOP_WORDS, known):
            _refuse(sheet, column, known)
        elif other := _other_stop_in(sheet, column, labels, keys):
            sheet.fault(
                None,
                f"the column {shown(sheet.table.column_name(column))} names other stops, such as "
                f"{shown(other)}, so it looks like a rule. If the order is loaded there, call the "
                f"column picked_up_at. {carry_along(name)}",
            )


def refuse_vehicle_rules(sheet: Sheet, loads: Collection[str]) -> None:
    """`loads` are the names that a load has, or may have."""
    for column in sheet.free_columns():
        name = sheet.header[column]
        has_times = any(":" in c and (is_moment(c) or split_range(c)) for c in sheet.column(column))
        if name_key(name) in loads and _mostly(sheet, column, is_number):
            _refuse(sheet, column, [f"capacity_{name}"])
        elif has_times or _is_like(name, _VEHICLE_WORDS, VEHICLE_RULES):
            _refuse(sheet, column, VEHICLE_RULES)


def is_like_a_rule(name: str) -> bool:
    return _is_like(name, (*_STOP_WORDS, *_VEHICLE_WORDS), (*STOP_RULES, *VEHICLE_RULES))


def _other_stop_in(
    sheet: Sheet, column: int, labels: Sequence[str], known: Callable[[], Collection[str]]
) -> str | None:
    """One of its cells, if most are the label of another row. A small number is so by chance."""
    rows = zip(sheet.column(column), labels, strict=False)
    cells = list(islice(((cell, own) for cell, own in rows if cell), _MOST_COMPARED))
    is_link = has_word(sheet.header[column], _LINK_WORDS)
    others = [
        cell
        for cell, own in cells
        if cell != own
        and label_key(own) != label_key(cell) in known()
        and (is_link or len(cell) > 3 or not is_number(cell))
    ]
    return others[0] if 2 * len(others) > len(cells) else None


def _called(sheet: Sheet, pattern: str) -> list[int]:
    return [c for c in sheet.free_columns() if re.fullmatch(pattern, name_key(sheet.header[c]))]


def _mostly(sheet: Sheet, column: int, fits: Callable[[str], object]) -> bool:
    cells = sheet.texts(column)[:100]
    return bool(cells) and are_mostly(fits, cells)


def _is_like(name: str, words: Collection[str], known: Collection[str]) -> bool:
    key = name_key(name)[:100]
    keys = [name_key(each) for each in (*known, "earliest", "latest", "ready_time", "deadline")]
    return has_word(name, words) or (
        key not in _ORDINARY
        and len(key) > 3
        and bool(get_close_matches(key, keys, 1, _SIMILAR) or key.startswith(("capac", "windo")))
    )


def _refuse(sheet: Sheet, column: int, known: Collection[str]) -> None:
    if not any(sheet.column(column)):
        return
    name, by_key = sheet.header[column], {name_key(each): each for each in known}
    nearest = by_key[get_close_matches(name_key(name)[:100], by_key, 1, 0)[0]]
    hint = f"The nearest known name is {nearest}."
    if has_word(name, ["speed"]):
        hint = "All vehicles drive at --speed, or as --matrix says."
    sheet.fault(
        None,
        f"the column {shown(sheet.table.column_name(column))} looks like a rule, and is not "
        f"understood. {hint} {carry_along(name)}",
    )
