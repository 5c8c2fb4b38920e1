"""What a column that is not understood most likely means, as the options that would say so."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from learnopt.io.tables.names import name_key, words_of
from learnopt.io.tables.numbers import is_number
from learnopt.io.tables.selection import cell_key
from learnopt.io.tables.table import are_mostly
from learnopt.io.tables.times import duration_minutes
from learnopt.io.tables.vocabulary.cells import KINDS, PRIORITY_WORDS, answer_of, direction_of
from learnopt.io.tables.vocabulary.roles import UNSUPPORTED, suggested_roles
from learnopt.io.tables.vocabulary.words import all_concepts_in, corrected, says, words_in
from learnopt.io.text import shown
from learnopt.problems.vrp.read.sheets.carrying import entries_in, names_other_stops, shared_column
from learnopt.problems.vrp.read.sheets.loads import Goods, is_like_a_load
from learnopt.problems.vrp.read.sheets.roles import Roles, may_be_hours
from learnopt.problems.vrp.read.sheets.sheet import Sheet, listed
from learnopt.problems.vrp.read.sheets.skills import skill_in, skill_key

_FEATURES = ("cold", "lift", "crane", "hazard")
_OUT = {"stops": ("inactive",), "vehicles": ("inactive", "out_of_service", "off")}
_PERIODS = {
    "stops": ("window", "window_start", "window_end"),
    "vehicles": ("shift", "shift_start", "shift_end"),
}


class Guess(NamedTuple):
    sheet: Sheet
    column: int
    role: str = ""
    """For --role."""
    kept: tuple[str, ...] | None = None
    """For --where."""


class Guesser:
    """It makes one round of guesses, of which no two give the same role."""

    def __init__(
        self, stops: Sheet, vehicles: Sheet, roles: Roles, settled: Collection[tuple[Sheet, int]]
    ) -> None:
        self._stops, self._vehicles, self._roles = stops, vehicles, roles
        self._open = [each for each in roles.open_columns if each not in settled]
        self._taken = {(s, role) for s in (stops, vehicles) for role in s.roles if s.has(role)}

    def guesses(self) -> Iterator[Guess]:
        """The surer kinds of evidence come first."""
        ways = (self._who, self._rows, self._by_name, self._load, self._feature, self._by_cells)
        for way in ways:
            for sheet, column in list(self._open):
                for guess in way(sheet, column) if (sheet, column) in self._open else ():
                    self._open = [each for each in self._open if each != guess[:2]]
                    self._taken.add((guess.sheet, guess.role))
                    yield guess

    def _open_in(self, sheet: Sheet) -> list[int]:
        return [column for each, column in self._open if each is sheet]

    def _who(self, sheet: Sheet, column: int) -> list[Guess]:
        """The stops' cells are the names of vehicles, of their skills or of other stops."""
        vehicles = self._vehicles
        if sheet is vehicles or sheet.concepts(column) & {"status", "date"}:
            return []
        if names_other_stops(sheet, column):
            is_order = sheet.concepts(column) & {"sequence", "after"}
            is_free = (sheet, "picked_up_at") not in self._taken
            return [Guess(sheet, column, "picked_up_at")] if is_free and not is_order else []
        entries, theirs = entries_in(sheet, column), shared_column(sheet, column, vehicles)
        if theirs is None:
            # The vehicles may have a column of yes and no for each of these words.
            titles = {skill_key(skill_in(vehicles.name(c))) for c in self._open_in(vehicles)}
            found = [entry for entry in entries.values() if skill_key(entry) in titles]
            return [self._as_skills(column, found)] if found else []
        role = vehicles.role_by_column().get(theirs)
        if role == "name" or (
            role is None
            and theirs in vehicles.notes
            and not vehicles.concepts(theirs) & {"product"}
        ):
            return [] if (sheet, "vehicle") in self._taken else [Guess(sheet, column, "vehicle")]
        offered = entries_in(vehicles, theirs)
        is_cold = any("cold" in all_concepts_in(entry) for entry in entries.values())
        if is_cold and not all(k in offered or says(e, "warm") for k, e in entries.items()):
            return []
        needed = [
            e for k, e in entries.items() if k in offered and not (is_cold and says(e, "warm"))
        ]
        return [
            self._as_skills(column, needed),
            *[Guess(vehicles, theirs, "skills")] * (role is None),
        ]

    def _as_skills(self, column: int, offered: list[str]) -> Guess:
        """A word such as `standard`, which no vehicle has, asks for nothing."""
        entries = list(entries_in(self._stops, column).values())
        needed = [e for e in entries if e in offered or not says(e, "warm", "normal", "all", "no")]
        return Guess(self._stops, column, "skills" + f":{','.join(needed)}" * (needed != entries))

    def _rows(self, sheet: Sheet, column: int) -> list[Guess]:
        """The column says whether a row counts, or on which day."""
        concepts, cells = sheet.concepts(column), list(dict.fromkeys(sheet.table.column(column)))
        if sheet is self._stops and "" not in sheet.table.column(column)[1:]:
            cells = list(filter(None, cells))  # The first row is the depot, which stays.
        if len(cells) > 30:
            return []
        kept = None
        if KINDS["answer"](sheet.sample(column)):
            if concepts & {"cancelled", "done"}:
                kept = [cell for cell in cells if not answer_of(cell)]
            elif concepts & {"available", "status"}:
                kept = [
                    cell
                    for cell in cells
                    if answer_of(cell) or (not cell and "x" not in map(str.lower, cells))
                ]
        elif "type" not in concepts and any(_is_out(sheet, cell) for cell in cells):
            kept = [cell for cell in cells if not _is_out(sheet, cell)]
        else:
            days = [day for cell in sheet.sample(column) for day in listed(cell)]
            is_day = (
                are_mostly(lambda day: says(day, "weekday"), days) and len(max(days, key=len)) > 1
            )
            if is_day or (
                concepts >= {"date"}
                and len(words_in(sheet.name(column))) < 3
                and not KINDS["date"](days)
                and not KINDS["clock"](days)
                and not concepts & {"cost", "price", "max", "created"}
            ):
                kept = [days[0], *[""] * ("" in sheet.column(column)[1:])]
        return [] if kept is None else [Guess(sheet, column, kept=tuple(kept))]

    def _by_name(self, sheet: Sheet, column: int) -> list[Guess]:
        cells, concepts = sheet.sample(column), sheet.concepts(column)
        if is_like_a_load(sheet, column):
            return []
        if concepts & {"created", "invoice"} or (concepts >= {"order", "date"}):
            self._open.remove((sheet, column))
            return []
        for role in suggested_roles(sheet.subject, sheet.name(column), cells):
            if role == UNSUPPORTED:
                self._open.remove((sheet, column))
                return []
            if role in (
                "skills",
                "vehicle",
                "picked_up_at",
                "start",
                "end",
                "name",
            ) and not _is_slip(sheet, column):
                continue
            if (sheet, role) not in self._taken:
                in_hours = role == "service" and may_be_hours(sheet, column)
                return [Guess(sheet, column, role + " (hours)" * in_hours)]
        return []

    def _load(self, sheet: Sheet, column: int) -> list[Guess]:
        """A limit of the vehicles, with the columns of the stops that it may be for."""
        stops, cells = self._stops, sheet.sample(column)
        if not KINDS["amount"](cells):
            return []
        if sheet is stops:
            loads, goods = self._roles.loads.found, Goods.of(stops, column)
            is_pickup = "pickup" in goods.concepts and is_like_a_load(stops, column) and loads
            return (
                [Guess(stops, column, loads[0].role("pickup"))]
                if is_pickup and not goods.kinds
                else []
            )
        tied = [
            found for limit, found in self._roles.loads.unmatched if limit[:2] == (sheet, column)
        ]
        goods = Goods.of(sheet, column)
        found = (tied[0] if tied else []) or self._limited_by(column, goods, bool(tied))
        found = [each for each in found if each in self._open_in(stops)]
        if not found:
            return []
        totals = [
            c for c in found if "total" in stops.concepts(c) and "net" not in stops.concepts(c)
        ]
        kinds = {Goods.of(stops, each).kinds for each in found}
        found = totals[:1] or found[: None if len(kinds) == 1 else 1]
        name = (
            Goods.of(stops, found[0]).unit or goods.unit or "_".join(words_of(stops.name(found[0])))
        )
        if len(found) > 1 or not name:
            name = goods.unit or next(iter(goods.kinds or kinds.pop()), "load")
        return [
            Guess(sheet, column, f"capacity_{name}"),
            *(
                Guess(stops, each, name)
                for each in found
                if name_key(stops.name(each)) != name_key(name)
            ),
        ]

    def _limited_by(self, column: int, goods: Goods, is_limit: bool) -> list[int]:
        stops, vehicles = self._stops, self._vehicles
        if goods.concepts & {"cost", "price", "money", "total", "size", "hours", "minutes", "km"}:
            return []
        room = max(_numbers(vehicles.sample(column)), default=0.0)
        scores = {}
        for each in self._open_in(stops):
            own, amounts = Goods.of(stops, each), _numbers(stops.sample(each))
            is_alike = bool(goods.kinds & own.kinds or {*goods.words} & {*own.words})
            differs = goods.kinds and own.kinds - {"quantity"} and not is_alike
            is_needed = is_limit or not self._roles.loads.found
            if amounts and not differs and (is_alike or (is_needed and max(amounts) <= room)):
                scores[each] = (
                    is_alike,
                    is_like_a_load(stops, each),
                    not _are_like_minutes(amounts),
                    max(amounts),
                )
        return [max(scores, key=scores.__getitem__)] if scores else []

    def _feature(self, sheet: Sheet, column: int) -> list[Guess]:
        """Such as `Temperature` on the stops, and `Refrigerated` on the vehicles."""
        vehicles = self._vehicles
        if sheet is vehicles:
            return []
        for feature in _FEATURES:
            if (needs := _meaning_yes(sheet, column, feature)) is None:
                continue
            for role in vehicles.keys_of("skills"):
                skills = entries_in(vehicles, vehicles.roles[role]).values()
                if found := [skill for skill in skills if feature in all_concepts_in(skill)]:
                    return [Guess(sheet, column, found[0] + needs)]
            paired = [c for role, c in vehicles.roles.items() if role.startswith("skill ")]
            for theirs in (*self._open_in(vehicles), *paired):
                if (has := _meaning_yes(vehicles, theirs, feature)) == "":
                    return [Guess(sheet, column, vehicles.name(theirs) + needs)]
                if has is not None:
                    return [
                        Guess(sheet, column, feature + needs),
                        Guess(vehicles, theirs, feature + has),
                    ]
        return []

    def _by_cells(self, sheet: Sheet, column: int) -> list[Guess]:
        cells, (both, start, end) = sheet.sample(column), _PERIODS[sheet.subject]
        is_free = not any((sheet, role) in self._taken for role in (both, start, end))
        clocks = [c for c in self._open_in(sheet) if KINDS["clock"](sheet.sample(c))]
        if KINDS["clock_range"](cells) or are_mostly(
            lambda c: says(c, "morning", "afternoon"), cells
        ):
            roles = (
                [both] if is_free else ["window_2"] if sheet is self._stops else ["break_window"]
            )
        elif column in clocks and is_free and len(clocks) > 1:
            return [Guess(sheet, clocks[0], start), Guess(sheet, clocks[1], end)]
        elif column in clocks:
            has_one = not is_free or sheet is self._vehicles
            roles = [start, end] if has_one else ["appointment"]
        elif KINDS["date"](cells):
            roles = ["date"]
        else:
            roles = self._of_stops(column) if sheet is self._stops else []
        return [
            Guess(sheet, column, role)
            for role in roles
            if (sheet, role.partition(" (")[0]) not in self._taken
        ][:1]

    def _of_stops(self, column: int) -> list[str]:
        stops, cells = self._stops, self._stops.sample(column)
        if is_like_a_load(stops, column):
            return []
        pickups = [cell for cell in cells if direction_of(cell) == "pickup"]
        if KINDS["answer"](cells):
            if "pickup" in stops.concepts(column):
                return [f"direction:{','.join(filter(answer_of, cells))}"]
            return ["priority"] * bool(stops.concepts(column) & {"priority", "urgent"})
        if pickups:
            return [f"direction:{','.join(pickups)}"]
        if are_mostly(lambda cell: says(cell, *PRIORITY_WORDS), cells) and any(
            says(c, "high", "urgent") for c in cells
        ):
            return ["priority"]
        is_written = are_mostly(lambda cell: duration_minutes(cell) is not None, cells)
        return ["service"] * (is_written or _are_like_minutes(_numbers(cells)))


def _is_out(sheet: Sheet, cell: str) -> bool:
    """Also where the word only begins the cell, as in `Cancelled by customer`."""
    first = re.split(r"\s[-\u2013(]|[:(,]", cell)[0]
    return any(says(text, *_OUT[sheet.subject]) for text in (cell, first, *cell.split()[:1]))


def _is_slip(sheet: Sheet, column: int) -> bool:
    """Whether the name is a known one with a slip of the hand, such as `skils`."""
    words = words_in(sheet.name(column))
    return all(corrected(word).concepts for word in words) and not all(w.concepts for w in words)


def _meaning_yes(sheet: Sheet, column: int, feature: str) -> str | None:
    """What follows the skill in --role, if the column is about this feature."""
    cells = sheet.sample(column)
    if KINDS["answer"](cells):
        return "" if feature in sheet.concepts(column) else None
    entries = entries_in(sheet, column).values()
    found = [e for e in entries if feature in all_concepts_in(e) and not says(e, "warm")]
    found = [entry for entry in found if not re.match(r"(no[nt]?|un)\b", cell_key(entry))]
    return f":{','.join(found)}" if found else None


def _numbers(cells: list[str]) -> list[float]:
    """Roughly, and only to compare columns."""
    digits = (re.match(r"\d{1,15}", re.sub(r"[., ](?=\d{3}\b)", "", cell)) for cell in cells)
    return [float(found[0]) for found in digits if found and is_number(found[0])]


def _are_like_minutes(numbers: list[float]) -> bool:
    return any(numbers) and all(number % 5 == 0 and number <= 240 for number in numbers)


def why_no_guess(sheet: Sheet, column: int) -> str:
    """For a column that would only be carried along."""
    name, cells = sheet.name(column), sheet.sample(column)
    if is_like_a_load(sheet, column) and sheet.subject == "stops":
        return (
            f"no capacity limits it. If one should, give the vehicles a capacity for {shown(name)}"
        )
    if is_like_a_load(sheet, column):
        return "no column of the stops has such a load"
    if UNSUPPORTED in suggested_roles(sheet.subject, name, cells)[
        :1
    ] or "sequence" in sheet.concepts(column):
        return "as a rule it is unsupported"
    if KINDS["answer"](cells):
        return "the other sheet has no such skill"
    return "it is like no rule that learnopt has"
