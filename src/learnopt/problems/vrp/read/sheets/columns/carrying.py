"""Whether a column that has no role cannot be a rule, and so may be carried along."""

import re
from itertools import islice, pairwise

from learnopt.io.tables.moments import date_of, is_moment
from learnopt.io.tables.selection import cell_key
from learnopt.io.tables.table import are_mostly
from learnopt.io.tables.vocabulary.cells import (
    KINDS,
    is_amount,
    is_clock_range,
    is_span,
    says_when,
)
from learnopt.io.tables.vocabulary.roles import NOTE, role_of, suggested_roles
from learnopt.io.tables.vocabulary.states import goes_otherwise, is_active, is_out
from learnopt.io.tables.vocabulary.words import all_concepts_in, words_in
from learnopt.problems.vrp.read.sheets.columns.goods import COUNTED, MONEY, Goods, is_like_a_load
from learnopt.problems.vrp.read.sheets.columns.skills import has_phrase
from learnopt.problems.vrp.read.sheets.sheet import Sheet, listed

_ADDRESS_ONLINE = re.compile(r"[^\s@]+@[^\s@]+|(https?://|www\.)\S+")
_PHONE = re.compile(r"(?=(\D*\d){7})([+0(][\d ()./-]{7,20}|\d{2,5}[-/][\d -]{6,15})")
_POSTCODE = re.compile(
    r"[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|\d{4} ?[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d"
    r"|\d\d-\d{3}|\d{3} \d\d"
)
_STATE = re.compile(r"[A-Z]{2}")
"""Among these, OK is Oklahoma."""
_CODE = re.compile(r"#?[A-Za-z]{1,6}[-/ #]?\d{3,}[-/\w]*|#\d+|0\d{4,}")
_FLAT = re.compile(r"[A-Za-z]?-?\d{1,4}[A-Za-z]?")
_PACKAGES = ("ea", "cs", "pk", "pack", "bx")
_MONEY = re.compile(r"[$€£¥]\s?[\d.,' ]+|[\d.,' ]+\s?([$€£¥]|EUR|USD|GBP|CHF|kr\.?|zł)")
_STREET = re.compile(r"\d+\w?,? \D{4,} \D+|\D{6,},? ?\d[\w/-]*(,.*)?")
_AFTER_NUMBER = re.compile(r"\d\s?(?:x\s?)?([^\W\d_]{2,})")
_BARE_TIME = re.compile(r"([01]?\d|2[0-4])([0-5][059](00)?)?|20\d\d[01]\d[0-3]\d")
"""Such as 9, 930, 093000 and 20270104."""
_OF_AMOUNTS = COUNTED | {"kg", "m3", "minutes", "hours"}
_ABOUT_RULES = frozenset(
    {"type", "status", "zone", "needs", "skill", "cold", "lift", "crane", "hazard", "depot"}
    | {"date", "window", "open", "closed", "time", "hours", "minutes", "shift"}
    | {"max", "priority", "other_rule", "method"}
)
_ABOUT_WHO = frozenset({"driver", "vehicle", "product", "job", "route"})
_OF_NOTES = frozenset(
    {"address", "phone", "note", "id", "name", "filler", "each", "floor"}
    | {"customer", "order", "job", "invoice", "product", "stop", "route"}
)
_NO_TIMES = MONEY | {"total", "invoice", "address", "extra"}
_OF_TIME = frozenset(
    {"from", "until", "start", "end", "open", "close", "earliest", "latest", "promised", "ready"}
    | {"time", "date", "window", "arrival", "appointment", "available"}
)
_MOST_COMPARED = 1000
_FEWEST_DIFFERENT = 5
"""With fewer different cells than this, it may be by chance that none is repeated."""


def is_carried(sheet: Sheet, column: int, other: Sheet) -> bool:
    name, cells, concepts = sheet.name(column), sheet.sample(column), sheet.concepts(column)
    if not cells or (all(cell.strip("0.,") == "" for cell in cells) and sheet.subject == "stops"):
        return True
    if concepts >= {"status", "address"} and all(map(_STATE.fullmatch, cells)):
        return True
    if "status" in concepts and any(is_active(c) or is_out(c, sheet.subject) for c in cells):
        return all(map(is_active, cells))
    is_region = "address" in concepts and "order" not in concepts and _has_address(sheet, column)
    if "status" in concepts and not is_region:
        return False
    found = role_of(sheet.subject, name, cells)
    is_note = found is not None and (
        found.role == NOTE or (found.role == "name" and "type" not in concepts)
    )
    if is_like_a_load(sheet, column) or _may_say_when(cells, concepts):
        return False
    if sheet.subject == "stops":
        is_method = "method" in concepts and not concepts & {"address", "customer", "note"}
        if is_method and len(cells) < 10 and any(map(goes_otherwise, cells)):
            return False
        may_say_who = not is_note or (concepts & _ABOUT_WHO and not concepts & {"note", "id"})
        if may_say_who and shared_column(sheet, column, other) is not None:
            return False
        if (not is_note or concepts & {"pickup", "loaded"}) and names_other_stops(sheet, column):
            return False
    if is_note or (sheet.subject == "stops" and _is_idle_unit(sheet, column)):
        return True
    if "id" in concepts and _is_beside_address(sheet, column) and not concepts & _ABOUT_RULES:
        return True
    if found or concepts & _ABOUT_RULES or suggested_roles(sheet.subject, name, cells):
        return False
    numbers = (each for each in other.free_columns() if KINDS["amount"](other.sample(each) or [""]))
    return _cannot_be_a_rule(sheet, column, sheet.subject != "stops" or any(True for _ in numbers))


def may_be_counterpart(stops: Sheet, column: int, vehicles: Sheet, has_idle_limit: bool) -> bool:
    """Whether a note could be what a capacity, a skill or a date of the vehicles is there for."""
    cells = stops.sample(column)
    if not cells or column in stops.given:
        return False
    if has_idle_limit and _may_be_limited(stops, column):
        return True
    is_undated = vehicles.has("date") and not any(role.startswith("date") for role in stops.roles)
    if is_undated and KINDS["date"](cells) and "created" not in stops.concepts(column):
        return True
    if stops.has("skills") or stops.concepts(column) & {"address", "customer", "name"}:
        return False
    theirs = shared_column(stops, column, vehicles) if vehicles.has("skills") else None
    return theirs is not None and vehicles.role_by_column().get(theirs) == "skills"


def entries_in(sheet: Sheet, column: int) -> dict[str, str]:
    """The different entries of a column's cells, each by its key."""
    texts = sheet.texts(column)[:_MOST_COMPARED]
    return {cell_key(entry): entry for text in texts for entry in listed(text)}


def shared_column(stops: Sheet, column: int, vehicles: Sheet) -> int | None:
    """The column of the vehicles that has most of this one's words, if any has enough."""
    if KINDS["answer"](stops.sample(column)) or not KINDS["plain"](stops.sample(column)):
        return None
    own, counts = entries_in(stops, column).keys(), {}
    rules = set(vehicles.roles.values()) - {
        vehicles.roles[key] for role in ("name", "skills") for key in vehicles.keys_of(role)
    }
    for theirs in (each for each in range(len(vehicles.header)) if each not in rules):
        # Small numbers are equal by chance, unless the names say that they are the same thing.
        is_alike = stops.concepts(column) & vehicles.concepts(theirs) - {"filler", "id", "count"}
        offered = entries_in(vehicles, theirs).keys()
        counts[theirs] = sum(bool(is_alike) or not is_amount(key) for key in own & offered)
        if vehicles.role_by_column().get(theirs) == "skills" and len(own) * len(offered) < 10_000:
            counts[theirs] = sum(any(has_phrase(key, each) for each in offered) for key in own)
    best = max(counts, key=counts.__getitem__, default=None)
    return best if best is not None and counts[best] and 3 * counts[best] >= len(own) else None


def names_other_stops(stops: Sheet, column: int) -> bool:
    """Whether most of its cells are the label of another row. A small number is so by chance."""
    labels = stops.cells("label")
    rows = zip(stops.column(column), labels, strict=True)
    cells = list(islice(((cell, own) for cell, own in rows if cell), _MOST_COMPARED))
    is_link = stops.concepts(column) & {"from", "at", "until", "loaded", "pickup", "predecessor"}
    known = set(map(str.casefold, labels))
    if "depot" in stops.concepts(column):
        known |= set(map(without_depot, labels[:_MOST_COMPARED]))
    others = [
        cell
        for cell, own in cells
        if own.casefold() != cell.casefold() in known
        and (is_link or len(cell) > 3 or not is_amount(cell))
    ]
    return 2 * len(others) > len(cells)


def without_depot(label: str) -> str:
    """`North depot` is also known as `north`."""
    words = label.casefold().split()
    return " ".join(w for w in words if not (w.isalpha() and "depot" in all_concepts_in(w)))


def _may_say_when(cells: list[str], concepts: frozenset[str]) -> bool:
    """Beside a word of time, as in `Store Open`, 930 and 20270104 are no identifiers."""
    if len(cells) > 1 and all(map(says_when, cells)) and not concepts & _NO_TIMES:
        return True
    is_price = concepts & (MONEY | {"total", "invoice"}) and "time" not in concepts
    if is_price or not concepts & _OF_TIME or "created" in concepts:
        return False
    return are_mostly(lambda cell: _BARE_TIME.fullmatch(cell) or date_of(cell), cells)


def _may_be_limited(stops: Sheet, column: int) -> bool:
    """As `Net`, `Order Amount` and `No of papers` may, and `Price` and `House No` may not."""
    words, cells = words_in(stops.name(column)), stops.sample(column)
    if not KINDS["amount"](cells) or all(cell.strip("0.,") == "" for cell in cells):
        return False
    concepts = Goods.of(stops, column).concepts
    if "quantity" in concepts or concepts == {"each"}:
        return True
    prices = (word for word in words if word.concepts & {*MONEY, "invoice"})
    if "money" in concepts or any("amount" not in word.concepts for word in prices):
        return False
    is_named_note = all(word.concepts & _OF_NOTES for word in words)
    is_code = are_mostly(_PHONE.fullmatch, cells) or are_mostly(_MONEY.fullmatch, cells)
    return not (is_named_note or is_code or _are_identifiers(cells, len(stops)))


def _has_address(sheet: Sheet, column: int) -> bool:
    """Whether another column is part of one, so that a `State` may be too."""
    others = (each for each in range(len(sheet.header)) if each != column)
    return any("address" in sheet.concepts(each) for each in others)


def _is_idle_unit(stops: Sheet, column: int) -> bool:
    """Whether a `Unit` is part of the address, or says how goods that go by weight are packed."""
    cells = stops.sample(column)
    if stops.concepts(column) != {"each"}:
        return False
    if are_mostly(_FLAT.fullmatch, cells):
        return _has_address(stops, column)
    loads = (each for role, each in stops.roles.items() if role.startswith(("demand", "pickup")))
    return all(Goods.of(stops, each).unit for each in loads) and all(
        cell.casefold() in _PACKAGES or all_concepts_in(cell) & {*COUNTED, "each", "quantity"}
        for cell in cells
    )


def _is_beside_address(sheet: Sheet, column: int) -> bool:
    """As the number of a house is, whatever it is called."""
    return column > 0 and "address" in sheet.concepts(column - 1)


def _is_time(cell: str) -> bool:
    return not is_amount(cell) and (is_moment(cell) or is_clock_range(cell) or is_span(cell))


def _cannot_be_a_rule(sheet: Sheet, column: int, has_limits: bool) -> bool:
    """By the cells alone, for a name in a language that is not known.

    With `has_limits`, some capacity has no load yet, so that any amount could be one.
    """
    cells = sheet.sample(column)
    if are_mostly(_is_time, cells):
        return False
    kinds = [_ADDRESS_ONLINE, _PHONE, _POSTCODE, _CODE, *[_MONEY] * (sheet.subject == "stops")]
    if any(are_mostly(kind.fullmatch, cells) for kind in kinds):
        return True
    if are_mostly(is_amount, cells):
        return _are_identifiers(cells, len(sheet)) or (_are_prices(cells) and not has_limits)
    has_states = len(cells) < 10 and any(is_out(cell, sheet.subject) for cell in cells)
    if has_states or KINDS["answer"](cells):
        return False
    filled = list(filter(None, sheet.column(column)[:_MOST_COMPARED]))
    if 3 * len(set(filled)) > 2 * len(filled) and all(map(_is_prose, cells[:3])):
        return True
    entries = [entry for cell in sheet.column(column)[:_MOST_COMPARED] for entry in listed(cell)]
    if are_mostly(_AFTER_NUMBER.match, cells) or any(":" in cell for cell in cells):
        return False
    different = len(set(entries))
    return different >= _FEWEST_DIFFERENT and (different >= 0.8 * len(entries) or different > 30)


def _is_prose(cell: str) -> bool:
    """An address or a sentence has several words, and a list of needs has few in each entry."""
    has_amounts = any(all_concepts_in(word) & _OF_AMOUNTS for word in _AFTER_NUMBER.findall(cell))
    if has_amounts or re.search(r"\d:\d\d", cell):
        return False
    return len(cell.split()) > 2 * len(listed(cell)) or bool(_STREET.fullmatch(cell[:100]))


def _are_prices(cells: list[str]) -> bool:
    """All have cents, and they are too large to be hours."""
    have_cents = all(re.fullmatch(r"[\d., ']+[.,]\d\d", cell) for cell in cells)
    return have_cents and len(cells) > 2 and are_mostly(lambda cell: len(cell) > 4, cells)


def _are_identifiers(cells: list[str], rows: int) -> bool:
    """Numbers that count the rows, or long ones of one length that are not round as amounts are."""
    if not all(cell.isdecimal() and len(cell) < 30 for cell in cells):
        return False
    if all(len(cell) > 4 and _BARE_TIME.fullmatch(cell) for cell in cells):
        return False
    steps = {int(second) - int(first) for first, second in pairwise(cells)}
    if steps == {1} and (
        len(cells[0]) > 2 or len(cells) >= max(_FEWEST_DIFFERENT, min(rows - 1, 100))
    ):
        return True
    lengths = set(map(len, cells))
    return len(lengths) == 1 and min(lengths) > 4 and not all(cell.endswith("0") for cell in cells)
