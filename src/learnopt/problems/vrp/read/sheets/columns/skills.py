"""What each stop needs and each vehicle has: from lists of skills, and columns of yes and no."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from learnopt.io.tables.names import words_of
from learnopt.io.tables.vocabulary.cells import are_answers
from learnopt.io.tables.vocabulary.words import plain, says, words_in
from learnopt.problems.vrp.read.sheets.sheet import Sheet, listed
from learnopt.routing.checks import label_key

SKILL = "skill "
"""Before a skill's name, the role of a column that says yes or no about it."""
_NOT_OF_A_NAME = frozenset({"needs", "has", "filler", "vehicle"})
_NO_SKILLS = frozenset({"available", "cancelled", "done", "status", "split", "urgent"})


class Skills(NamedTuple):
    """A set for each row."""

    needed: list[frozenset[str]]
    offered: list[frozenset[str]]


def pair_answers(stops: Sheet, vehicles: Sheet) -> None:
    """Give its role to each column of yes and no that the other sheet has too, or lists."""
    in_lists = {
        key: name for sheet in (vehicles, stops) for key, name in listed_skills(sheet).items()
    }
    found = defaultdict(list)
    for sheet in (stops, vehicles):
        for column in sheet.free_columns():
            name = skill_in(sheet.name(column))
            if name and not sheet.concepts(column) & _NO_SKILLS:
                found[skill_key(name)].append((sheet, column, name))
    for key, columns in found.items():
        said = [(s, c) for s, c, _ in columns if s.chosen_cells(c) is None]
        cells = [cell for sheet, column in said for cell in sheet.sample(column)]
        is_answered = are_answers(cells) if cells else len(said) < len(columns)
        if is_answered and (len({sheet.subject for sheet, _, _ in columns}) > 1 or key in in_lists):
            for sheet, column, _ in columns:
                sheet.give(SKILL + in_lists.get(key, columns[0][2]), column)


def listed_skills(sheet: Sheet) -> dict[str, str]:
    """The names under `skills`, by their keys."""
    lists = (each for role in sheet.keys_of("skills") for each in _lists(sheet, role).values())
    return {skill_key(name): name for names in lists for name in names}


def read_skills(stops: Sheet, vehicles: Sheet) -> Skills:
    names = listed_skills(stops) | listed_skills(vehicles)
    # If all that the lists say is yes and no, they are about one skill.
    is_one = bool(names) and all(says(name, "yes") or name in "yn" for name in names.values())
    is_one = is_one and all("skills" in sheet.roles for sheet in (stops, vehicles))
    only = f"a yes under {vehicles.title('skills')}" if is_one else None
    needed, offered = (_skills_of(sheet, names, only) for sheet in (stops, vehicles))
    if not is_one:
        for sheet in (stops, vehicles) if stops.has("skills") else ():
            rows = sheet.distinct("skills").rows_where(lambda cell: says(cell, "yes"))
            sheet.refuse("skills", rows, "Write the name of the skill, such as fridge.")
    every, of_all = _all(needed), {name for name in names.values() if says(name, "all")}
    return Skills(
        [own - of_all for own in needed] if of_all else needed,
        [own | every if own & of_all else own for own in offered],
    )


def skill_in(title: str) -> str:
    """`Needs tail lift?` and `Has tail lift` are both about `tail lift`."""
    kept = (
        word
        for word in words_of(title)
        if not words_in(word) or not all(part.concepts & _NOT_OF_A_NAME for part in words_in(word))
    )
    return " ".join(kept)


def has_phrase(text: str, phrase: str) -> bool:
    """Whether a text has these whole words, as `HVAC repair` has `hvac`."""
    whole, part = (" ".join(re.findall(r"[^\W_]+", plain(each))) for each in (text, phrase))
    return bool(part) and f" {part} " in f" {whole} "


def skill_key(name: str) -> str:
    return re.sub(r"[\s_.-]", "", plain(name))


def _skills_of(sheet: Sheet, names: dict[str, str], only: str | None) -> list[frozenset[str]]:
    rows = [frozenset[str]()] * len(sheet)
    for role in sheet.keys_of("skills"):
        lists = {}
        for text, entries in _lists(sheet, role).items():
            lists[text] = frozenset(names[skill_key(entry)] for entry in entries)
            if only is not None:
                lists[text] = frozenset({only} if lists[text] - {"n"} else ())
        rows = [own | lists[cell] for own, cell in zip(rows, sheet.cells(role), strict=True)]
    for role, column in sheet.roles.items():
        if role.startswith(SKILL):
            skill = sheet.role_by_column()[column].removeprefix(SKILL)
            answers = sheet.answers(role)
            rows = [own | {skill} if yes else own for own, yes in zip(rows, answers, strict=True)]
    return rows


def _lists(sheet: Sheet, role: str) -> dict[str, list[str]]:
    """The skills in each different cell. If --role lists some, only those, wherever they stand."""
    texts, chosen = sheet.distinct(role).texts, sheet.chosen_cells(sheet.roles[role])
    if chosen is None:
        return {text: _entries(text) for text in texts}
    names = sorted(name for name in chosen if "," not in name)
    return {text: [name for name in names if has_phrase(text, name)] for text in texts}


def _all(sets: Iterable[Iterable[str]]) -> frozenset[str]:
    return frozenset[str]().union(*filter(None, sets))


def _entries(cell: str) -> list[str]:
    entries = [] if says(cell, "no") else listed(cell)
    return [label_key(entry) for entry in entries if not says(entry, "no")]
