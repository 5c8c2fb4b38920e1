"""What each stop needs and each vehicle has: from lists of skills, and columns of yes and no."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from learnopt.io.tables.names import name_key, words_of
from learnopt.io.text import shown
from learnopt.problems.vrp.read.sheets.loads import USUAL_LOADS
from learnopt.problems.vrp.read.sheets.names import is_like_a_rule
from learnopt.problems.vrp.read.sheets.sheet import Sheet, carry_along, listed
from learnopt.routing.checks import label_key, label_keys

_YES = frozenset({"yes", "true", "ja", "wahr", "oui", "vrai", "sí", "✓", "✔"})
_NO = frozenset({"", "no", "none", "false", "n/a", "nein", "falsch", "non", "faux", "✗", "✘"})
_ANSWERS = dict.fromkeys((*_YES, "y", "j", "x", "1"), True) | dict.fromkeys((*_NO, "n", "0"), False)
"""In a list of skills, a letter or a number may be a name, such as a zone's."""
_FILLERS = (
    "needs",
    "need",
    "needed",
    "requires",
    "required",
    "has",
    "with",
    "is",
    "a",
    "vehicle",
    "van",
    "truck",
)


class Skills(NamedTuple):
    """A set for each row."""

    needed: list[frozenset[str]]
    offered: list[frozenset[str]]


def read_skills(stops: Sheet, vehicles: Sheet) -> Skills:
    """It gives the columns of yes and no their roles, and refuses those that may be a rule."""
    skills, found = _lists(stops, vehicles), defaultdict(list)
    in_lists = {name_key(name): name for name in sorted(_all(skills.needed + skills.offered))}
    for sheet in (stops, vehicles):
        for key, column in _columns_by_skill(sheet).items():
            found[key].append((sheet, column))
    for key, columns in found.items():
        if (len(columns) > 1 or key in in_lists) and _are_answers(columns):
            sheet, column = columns[0]
            skill = in_lists.get(key, _skill_in(sheet.header[column]))
            for sheet, column in columns:
                rows = skills.needed if sheet is stops else skills.offered
                _add_skill(sheet, column, skill, rows)
    _refuse_unmatched_answers(stops, vehicles, skills)
    _refuse_shared_values(stops, vehicles)
    return skills


def _lists(stops: Sheet, vehicles: Sheet) -> Skills:
    """The columns `skills`. If all that they say is yes and no, they are about one skill."""
    sheets = stops, vehicles
    lists = {cell: _entries(cell) for sheet in sheets for cell in sheet.distinct("skills").texts}
    names = _all(lists.values())
    if names <= {*_YES, "y", "n"} and all("skills" in sheet.roles for sheet in sheets):
        only = frozenset({f"a yes under {vehicles.title('skills')}"})
        lists = {cell: only if each - {"n"} else frozenset() for cell, each in lists.items()}
    else:
        for sheet in sheets if stops.has("skills") else ():
            rows = [row for row, cell in enumerate(sheet.cells("skills")) if lists[cell] & _YES]
            sheet.refuse("skills", rows, "Write the name of the skill, such as fridge.")
    return Skills(*(list(map(lists.__getitem__, sheet.cells("skills"))) for sheet in sheets))


def _all(sets: Iterable[Iterable[str]]) -> frozenset[str]:
    return frozenset[str]().union(*filter(None, sets))


def _entries(cell: str) -> frozenset[str]:
    return frozenset() if label_key(cell) in _NO else frozenset(map(label_key, listed(cell))) - _NO


def _skill_in(title: str) -> str:
    """`Needs tail lift?` and `Has tail lift` are both about `tail lift`."""
    return " ".join(word for word in words_of(title) if word not in _FILLERS)


def _columns_by_skill(sheet: Sheet) -> dict[str, int]:
    names = {column: _skill_in(sheet.header[column]) for column in sheet.free_columns()}
    return {
        name_key(name): column
        for column, name in names.items()
        if name and name not in USUAL_LOADS and not is_like_a_rule(name)
    }


def _values(sheet: Sheet, column: int) -> set[str]:
    return set(label_keys(sheet.texts(column))) - {""}


def _are_answers(columns: list[tuple[Sheet, int]]) -> bool:
    """Whether they say yes and no. Where these words are written out, a few cells may be wrong."""
    values = _all(_values(sheet, column) for sheet, column in columns)
    answers = values & _ANSWERS.keys()
    if answers & (_YES | _NO):
        return 2 * len(answers) >= len(values)
    return bool(values) and any(values <= {*pair} for pair in ("yn", "jn", "01", "x"))


def _add_skill(sheet: Sheet, column: int, skill: str, rows: list[frozenset[str]]) -> None:
    sheet.roles[role := f"the skill {skill}"] = column
    answers = [_ANSWERS.get(label_key(cell)) for cell in sheet.column(column)]
    sheet.refuse(role, [row for row, a in enumerate(answers) if a is None], "Give yes or no.")
    rows[:] = [own | {skill} if yes else own for own, yes in zip(rows, answers, strict=True)]


def _refuse_unmatched_answers(stops: Sheet, vehicles: Sheet, skills: Skills) -> None:
    """`Chilled` on the stops may be what `Fridge` on the vehicles is there for."""

    def unmatched(sheet: Sheet, answer: bool) -> list[str]:
        return [
            sheet.header[column]
            for column in _columns_by_skill(sheet).values()
            if _are_answers([(sheet, column)])
            and any(_ANSWERS.get(label_key(cell)) is answer for cell in set(sheet.column(column)))
        ]

    unused = _all(skills.offered) - _all(skills.needed)
    offers = [
        *(("column", title) for title in unmatched(vehicles, False)),
        *(("skill", name) for name in sorted(unused)),
    ]
    for title in unmatched(stops, True) if offers else ():
        kind, name = offers[0]
        stops.fault(
            None,
            f"the column {shown(title)} looks like a rule, and is not understood. If a yes in it "
            f"needs the vehicles' {kind} {shown(name)}, call it {shown(name)} too. "
            + carry_along(title),
        )


def _refuse_shared_values(stops: Sheet, vehicles: Sheet) -> None:
    """Such as a `Zone` on both sheets, which may say whose stops they are."""
    theirs = _columns_by_skill(vehicles)
    for key, column in _columns_by_skill(stops).items():
        offered = _values(vehicles, theirs[key]) if key in theirs else set()
        if len(offered) > 1 and 2 * len(offered & (own := _values(stops, column))) > len(own):
            title = stops.header[column]
            stops.fault(
                None,
                f"the column {shown(title)} is on both sheets, and looks like a rule. If a stop "
                "needs a vehicle with the same value, put it under skills on both. "
                + carry_along(title),
            )
