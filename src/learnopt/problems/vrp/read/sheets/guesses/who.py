"""Guesses that a column of the stops says which vehicle may serve them."""

import re

from learnopt.io.tables.names import words_of
from learnopt.io.tables.selection import cell_key
from learnopt.io.tables.vocabulary.cells import KINDS, answer_of, direction_of
from learnopt.io.tables.vocabulary.words import all_concepts_in, says
from learnopt.problems.vrp.read.sheets.columns.carrying import (
    entries_in,
    names_other_stops,
    shared_column,
)
from learnopt.problems.vrp.read.sheets.columns.skills import (
    SKILL,
    has_phrase,
    skill_in,
    skill_key,
)
from learnopt.problems.vrp.read.sheets.guesses.guess import Guess, Round
from learnopt.problems.vrp.read.sheets.sheet import Sheet
from learnopt.routing.checks import label_keys

_FEATURES = ("cold", "lift", "crane", "hazard", "female")
_NOT_ABOUT_WHO = frozenset({"status", "date", "sequence", "after", "other_rule"})
_NO_NEEDS = frozenset({"clerical", "phone", "price", "priority", "urgent", "pickup", "other_rule"})


def by_shared_cells(round: Round, sheet: Sheet, column: int) -> list[Guess]:
    """Its cells are the names of other stops, of vehicles, or of what the vehicles have."""
    vehicles = round.vehicles
    if sheet is vehicles or sheet.concepts(column) & _NOT_ABOUT_WHO:
        return []
    if names_other_stops(sheet, column):
        return [Guess(sheet, column, "picked_up_at")] * round.is_free(sheet, "picked_up_at")
    entries, theirs = entries_in(sheet, column), shared_column(sheet, column, vehicles)
    if theirs is None:
        # The vehicles may have a column of yes and no for each of these words.
        titles = [skill_in(vehicles.name(each)) for each in round.open_in(vehicles)]
        titles = [title for title in titles if any(has_phrase(key, title) for key in entries)]
        return [_as_skills(sheet, column, titles)] if titles else []
    role = vehicles.role_by_column().get(theirs)
    is_carried = theirs in vehicles.notes and "product" not in vehicles.concepts(theirs)
    if role == "name" or is_carried:
        return [Guess(sheet, column, "vehicle")] * round.is_free(sheet, "vehicle")
    offered = entries_in(vehicles, theirs)
    if any("cold" in all_concepts_in(entry) for entry in entries.values()):
        # A vehicle that cools takes other goods too, and one that does not is no skill.
        offered = {key: entry for key, entry in offered.items() if not says(entry, "warm")}
        if not all(key in offered or says(entry, "warm") for key, entry in entries.items()):
            return []
    guess = _as_skills(sheet, column, list(offered.values()))
    return [guess, Guess(vehicles, theirs, "skills")] if role is None else [guess]


def by_depots(round: Round, sheet: Sheet, column: int) -> list[Guess]:
    """A column of the vehicles whose cells are the labels of stops."""
    labels, cells = set(label_keys(round.stops.cells("label"))), sheet.sample(column)
    if sheet is round.stops or KINDS["amount"](cells) or not labels >= set(label_keys(cells)):
        return []
    roles = ["end"] if "end" in sheet.concepts(column) else ["start", "end"]
    return [Guess(sheet, column, role) for role in roles if round.is_free(sheet, role)][:1]


def by_feature(round: Round, sheet: Sheet, column: int) -> list[Guess]:
    """Such as `Temperature` on the stops, and `Refrigerated` on the vehicles."""
    vehicles = round.vehicles
    for feature in _FEATURES if sheet is round.stops else ():
        if (needs := _cells_meaning_yes(sheet, column, feature)) is None:
            continue
        for role in vehicles.keys_of("skills"):
            for skill in entries_in(vehicles, vehicles.roles[role]).values():
                if feature in all_concepts_in(skill):
                    return [Guess(sheet, column, skill + needs)]
        paired = [each for role, each in vehicles.roles.items() if role.startswith(SKILL)]
        for theirs in (*round.open_in(vehicles), *paired):
            has = _cells_meaning_yes(vehicles, theirs, feature)
            if has == "":
                return [Guess(sheet, column, vehicles.name(theirs) + needs)]
            if has is not None:
                return [
                    Guess(sheet, column, feature + needs),
                    Guess(vehicles, theirs, feature + has),
                ]
    return []


def by_title(round: Round, sheet: Sheet, column: int) -> list[Guess]:
    """A yes under `Small truck only` asks for a vehicle that has the cell `Small`."""
    vehicles = round.vehicles
    if sheet is vehicles or not _may_be_need(sheet, column):
        return []
    lists = [vehicles.roles[role] for role in vehicles.keys_of("skills")]
    for theirs in (*lists, *round.open_in(vehicles)):
        for entry in entries_in(vehicles, theirs).values():
            is_word = len(entry) > 2 and answer_of(entry) is None
            if is_word and has_phrase(" ".join(words_of(sheet.name(column))), entry):
                listing = [Guess(vehicles, theirs, "skills")] * (theirs not in lists)
                return [Guess(sheet, column, entry), *listing]
    return []


def by_answers(round: Round, sheet: Sheet, column: int) -> list[Guess]:
    """The stops' one column of yes and no may ask for what only some vehicles have."""
    vehicles = round.vehicles
    if sheet is vehicles or not _may_be_need(sheet, column):
        return []
    needs = [each for each in round.open_in(sheet) if _may_be_need(sheet, each)]
    offers = [
        each
        for each in round.open_in(vehicles)
        if _may_be_need(vehicles, each) and not all(map(answer_of, vehicles.column(each)))
    ]
    is_pair = len(needs) == len(offers) == 1
    return [Guess(sheet, column, vehicles.name(offers[0]))] if is_pair else []


def _as_skills(stops: Sheet, column: int, offered: list[str]) -> Guess:
    """`HVAC repair` asks for `HVAC`. A word such as `standard` asks for nothing."""
    entries, needed = list(entries_in(stops, column).values()), []
    keys = set(map(skill_key, offered))
    for entry in entries:
        within = [skill for skill in offered if has_phrase(entry, skill)]
        is_no_need = says(entry, "warm", "normal", "all", "no") or direction_of(entry) == "depot"
        if skill_key(entry) in keys:
            needed.append(entry)
        elif within or not (is_no_need or "note" in stops.concepts(column)):
            needed += within or [entry]
    listing = "" if needed == entries else f":{','.join(dict.fromkeys(needed))}"
    return Guess(stops, column, f"skills{listing}")


def _may_be_need(sheet: Sheet, column: int) -> bool:
    cells = sheet.sample(column)
    is_answered = KINDS["answer"](cells) and any(map(answer_of, cells))
    return is_answered and not sheet.concepts(column) & _NO_NEEDS


def _cells_meaning_yes(sheet: Sheet, column: int, feature: str) -> str | None:
    """What follows the skill in --role, if the column is about this feature."""
    if KINDS["answer"](sheet.sample(column)):
        return "" if feature in sheet.concepts(column) else None
    letters = [cell for cell in sheet.sample(column) if cell.casefold() in ("f", "w")]
    if letters and feature == "female" and "gender" in sheet.concepts(column):
        return f":{letters[0]}"
    found = [
        entry
        for entry in entries_in(sheet, column).values()
        if feature in all_concepts_in(entry)
        and not says(entry, "warm")
        and not re.match(r"(no[nt]?|un)\b", cell_key(entry))
    ]
    return f":{','.join(found)}" if found else None
