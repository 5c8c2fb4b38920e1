"""Giving each column of the two sheets its role, by --role, its name and its cells."""

import re
from collections import defaultdict
from typing import NamedTuple

from learnopt.io.tables.names import name_key
from learnopt.io.tables.vocabulary.cells import KINDS
from learnopt.io.tables.vocabulary.roles import NOTE, Found, role_by_name, role_of
from learnopt.io.tables.vocabulary.words import all_concepts_in, number_in
from learnopt.problems.vrp.options import FleetOptions
from learnopt.problems.vrp.read.sheets.columns.carrying import is_carried, may_be_counterpart
from learnopt.problems.vrp.read.sheets.columns.goods import is_like_a_load
from learnopt.problems.vrp.read.sheets.columns.loads import Loads, find_loads
from learnopt.problems.vrp.read.sheets.columns.skills import pair_answers
from learnopt.problems.vrp.read.sheets.sheet import Sheet
from learnopt.routing.formats.coordinates import Layout
from learnopt.routing.formats.stops import LABELS

WHERE = "where"
"""The role of a column that only chooses the rows."""
_NUMBERED = ("window", "window_start", "window_end")
_MAY_REPEAT = ("skills", "window")
_NO_LABELS = frozenset({"product", "note", "phone", "price", "invoice"})
_MOST_HOURS = 8


class Roles(NamedTuple):
    loads: Loads
    open_columns: list[tuple[Sheet, int]]
    """Those that have no role, and could be a rule."""


def assign_roles(stops: Sheet, vehicles: Sheet, layout: Layout, options: FleetOptions) -> Roles:
    """It fills the sheets' `roles` and `notes` anew, and reports nothing."""
    stops.roles, vehicles.roles = {role: c for c, role in layout.roles().items()}, {}
    for sheet in (stops, vehicles):
        unplaced = set(range(len(sheet.header))) - set(sheet.roles.values())
        sheet.notes = {column for column in unplaced if _is_called_note(sheet, column)}
        _assign_rules(sheet)
    loads = find_loads(stops, vehicles, options.capacity)
    pair_answers(stops, vehicles)
    _assign_label(stops)
    if stops.has("direction") and (order := order_column(stops)) in stops.free_columns():
        stops.give("order", order or 0)
    _assign_vehicle_name(vehicles)
    open_columns = []
    for sheet, other in ((stops, vehicles), (vehicles, stops)):
        choosing = {c for name in options.kept_cells for c in _called(sheet, name)}
        for column in sheet.free_columns():
            if column in choosing:
                sheet.give(WHERE, column)
            elif column not in sheet.given and is_carried(sheet, column, other):
                sheet.notes.add(column)
            else:
                open_columns.append((sheet, column))
    has_idle_limit = any(not found for _, found in loads.unmatched)
    for column in sorted(stops.notes):
        if may_be_counterpart(stops, column, vehicles, has_idle_limit):
            stops.notes.remove(column)
            open_columns.append((stops, column))
    if not any(
        sheet is stops and re.search(r"\d", "".join(sheet.sample(c))) for sheet, c in open_columns
    ):
        vehicles.notes |= _idle_capacities(vehicles, loads)
    return Roles(loads, [(sheet, c) for sheet, c in open_columns if c not in sheet.notes])


def _idle_capacities(vehicles: Sheet, loads: Loads) -> set[int]:
    """If the stops have nothing that these could limit, as on a day with no goods."""
    columns = {limit.column for limit, found in loads.unmatched if not (found or limit.is_option)}
    return {
        column for column in columns - vehicles.given.keys() if is_like_a_load(vehicles, column)
    }


def for_sheet(sheet_name: str, name: str) -> str:
    """A column of --role or --where, which `stops.` or `vehicles.` before it keeps to one sheet."""
    return name.removeprefix(f"{sheet_name}.")


def order_column(stops: Sheet) -> int | None:
    """The column of the orders' or the jobs' numbers."""
    if "order" in stops.roles:
        return stops.roles["order"]
    rules = {column for role, column in stops.roles.items() if role != "label"}
    for column in (each for each in range(len(stops.header)) if each not in rules):
        concepts = stops.concepts(column)
        is_plain = not concepts & {"product", "price", "total", "type", "note", "date", "status"}
        is_id = "id" in concepts or any(re.search(r"\d", cell) for cell in stops.sample(column))
        if concepts & {"order", "job"} and is_plain and is_id and _is_note(stops, column):
            return column
    return None


def _called(sheet: Sheet, name: str) -> list[int]:
    return sheet.table.columns_called(for_sheet(sheet.subject, name))


def _is_called_note(sheet: Sheet, column: int) -> bool:
    return sheet.name(column).casefold().startswith(NOTE)


def _is_note(sheet: Sheet, column: int) -> bool:
    found = role_of(sheet.subject, sheet.header[column], sheet.sample(column) or [""])
    return found is not None and found.role == NOTE


def _assign_rules(sheet: Sheet) -> None:
    claims = defaultdict(list)
    for column in sheet.free_columns():
        if (found := _claim(sheet, column)) is not None and found.role != NOTE:
            number = number_in(sheet.name(column)) if found.role in _NUMBERED else 1
            role = found.role if number < 2 else f"{found.role}_{number}"
            # A vehicle is known by the column that tells most of the rows apart.
            repeats = len(sheet) - len(sheet.texts(column)) if role == "name" else 0
            is_guessed, is_empty = column not in sheet.given, not sheet.sample(column)
            claims[role].append((is_guessed, is_empty, repeats, found.doubt, column))
    for role, rivals in claims.items():
        for *_, column in sorted(rivals)[: None if role in _MAY_REPEAT else 1]:
            sheet.give(role, column)


def _claim(sheet: Sheet, column: int) -> Found | None:
    name, cells = sheet.name(column), sheet.sample(column)
    if column in sheet.given:
        if name_key(name) in ("label", "name"):
            return Found("label" if sheet.subject == "stops" else "name", -1)
        role = "order" if name == "order" else role_by_name(sheet.subject, name)
        return None if role is None else Found(role, -1)
    if not cells:
        role = role_by_name(sheet.subject, name)
        return None if role is None else Found(role, 0)
    found = role_of(sheet.subject, name, cells)
    if found and found.role == "service":
        # A `Service` may also be `Express`.
        is_worded = not re.search(r"\d", "".join(cells))
        return None if is_worded or (found.doubt and may_be_hours(sheet, column)) else found
    return found


def may_be_hours(sheet: Sheet, column: int) -> bool:
    """For a length of time with no unit, such as 0.5, 1 and 2.5."""
    cells = sheet.sample(column)
    if all_concepts_in(sheet.name(column)) & {"minutes", "hours", "s"}:
        return False
    if not all(re.fullmatch(r"\d([.,](0|00|25|5|50|75))?", cell) for cell in cells):
        return False
    numbers = [float(cell.replace(",", ".")) for cell in cells]
    return any(number % 1 for number in numbers) and max(numbers) <= _MOST_HOURS


def _assign_label(stops: Sheet) -> None:
    """As for any table of stops, but never a product, a note or what could be a rule."""
    if "label" in stops.roles:
        return
    free, table = set(stops.free_columns()), stops.table
    unfit = {c for c in free if stops.concepts(c) & _NO_LABELS or not _may_name(stops, c)}
    label = table.label_column((set(range(table.width)) - free) | unfit | set(stops.given), LABELS)
    if label is None:
        label = order_column(stops)
    if label is not None:
        stops.give("label", label)


def _may_name(sheet: Sheet, column: int) -> bool:
    cells = sheet.sample(column)
    if not cells or _is_note(sheet, column) or name_key(sheet.header[column]) in LABELS:
        return True
    # Under a name that says nothing, only the first column of text is taken to name the rows.
    is_first = column == next(iter(sheet.table.text_columns()), None)
    is_typed = sheet.concepts(column) & {"type", "status", "zone", "cold", "date", "driver"}
    return (
        is_first
        and not is_typed
        and KINDS["text"](cells)
        and 3 * len(cells) >= min(len(sheet), 100)
    )


def _assign_vehicle_name(vehicles: Sheet) -> None:
    """The first column, if nothing else is."""
    if vehicles.has("name") or 0 not in vehicles.free_columns() or 0 in vehicles.given:
        return
    if vehicles.concepts(0) <= {"filler", "name", "id", "count", "each"} and _may_name(vehicles, 0):
        vehicles.roles["name"] = 0
