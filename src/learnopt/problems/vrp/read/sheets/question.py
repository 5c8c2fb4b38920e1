"""The one question about all that the sheets leave open, with the options that settle it."""

import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from learnopt.core.errors import InputError
from learnopt.io.tables.options import EVERY_OTHER
from learnopt.io.tables.vocabulary.roles import NOTE, role_names
from learnopt.io.text import printable, shown
from learnopt.problems.vrp.read.sheets.guesses import Guess, Guesser, why_no_guess
from learnopt.problems.vrp.read.sheets.loads import Limit
from learnopt.problems.vrp.read.sheets.roles import Roles
from learnopt.problems.vrp.read.sheets.sheet import Sheet

_MOST_ROUNDS = 3
_MOST_COLUMNS = 100
_SHOWN_CELLS = 4


class Doubt(NamedTuple):
    message: str
    """It begins with the place."""
    options: Sequence[str] = ()
    """Those that settle it as is most likely meant, as they are typed."""


def ask(doubts: Sequence[Doubt]) -> None:
    if not doubts:
        return
    lines = [doubt.message for doubt in doubts if doubt.message]
    if options := [option for doubt in doubts for option in doubt.options]:
        lines += ["Check these guesses, and add them to the command:", f"  {' '.join(options)}"]
    raise InputError("\n".join(lines))


def typed(flag: str, value: str) -> str:
    """In double quotes if it can be, since every shell takes those."""
    value = printable(value)
    return f"{flag} {shlex.quote(value)}" if re.search(r'["$`\\!]', value) else f'{flag} "{value}"'


def column_doubts(
    stops: Sheet, vehicles: Sheet, assign: Callable[[], Roles], all_notes: bool
) -> tuple[Roles, list[Doubt]]:
    """The roles as they are if every guess is right. With `all_notes`, nothing is guessed."""
    roles = assign()
    wrong = [_unknown_role(sheet, c) for sheet, c in roles.open_columns if c in sheet.given]
    wrong += [
        _unmatched(stops, limit, found)
        for limit, found in roles.loads.unmatched
        if limit.sheet is not vehicles and found
    ]
    ask(wrong)
    asked = [] if all_notes else roles.open_columns
    if len(asked) > _MOST_COLUMNS:
        raise asked[0][0].table.error(
            None,
            f"{len(asked):,} columns could be rules. Give those that are with --role, and the "
            f"rest with {typed('--role', f'{EVERY_OTHER}={NOTE}')}.",
        )
    guesses: dict[tuple[Sheet, int], Guess] = {}
    for _ in range(_MOST_ROUNDS if asked else 0):
        if not (made := list(Guesser(stops, vehicles, roles, guesses).guesses())):
            break
        for guess in made:
            guesses[guess.sheet, guess.column] = guess
            guess.sheet.given[guess.column] = guess.role or NOTE
        roles = assign()
    for sheet, column in roles.open_columns:
        # A guess that did not lead to a role is withdrawn.
        sheet.given.pop(column, None)
        sheet.notes.add(column)
        guesses |= {(sheet, column): Guess(sheet, column, NOTE)} if asked else {}
    doubts = [doubt for sheet in (stops, vehicles) for doubt in _listing(sheet, asked, guesses)]
    for limit, found in roles.loads.unmatched:
        doubts += [_unmatched(stops, limit, found)] if limit.sheet is not vehicles else []
    options = [_option(guess, stops, vehicles) for guess in guesses.values()]
    return roles, [*doubts, Doubt("", options)] if options else doubts


def _listing(
    sheet: Sheet, asked: list[tuple[Sheet, int]], guesses: dict[tuple[Sheet, int], Guess]
) -> Iterator[Doubt]:
    columns = [column for each, column in asked if each is sheet]
    if columns:
        subject = (
            "this column could be a rule, and is"
            if len(columns) == 1
            else "these columns could be rules, and are"
        )
        yield Doubt(str(sheet.table.error(None, f"{subject} not understood:")))
    for column in columns:
        cells, guess = sheet.sample(column), guesses.get((sheet, column))
        some = ", ".join(shown(cell, 24) for cell in cells[:_SHOWN_CELLS])
        some += ", ..." * (len(cells) > _SHOWN_CELLS)
        if guess is not None and guess.kept is not None:
            meaning = "it may say which rows count"
        elif guess is not None and guess.role == NOTE:
            meaning = f"a note, since {why_no_guess(sheet, column)}"
        else:
            meaning = f"it may be {sheet.role_by_column().get(column, NOTE)}"
        yield Doubt(f"  {shown(sheet.table.column_name(column))} ({some}): {meaning}")


def _option(guess: Guess, stops: Sheet, vehicles: Sheet) -> str:
    sheet, name = guess.sheet, printable(guess.sheet.header[guess.column])
    if sheet.table.columns_called(name) != [guess.column] or not name or name == EVERY_OTHER:
        name = str(guess.column + 1)
    if (vehicles if sheet is stops else stops).table.columns_called(name):
        name = f"{sheet.subject}.{name}"
    if guess.kept is None:
        return typed("--role", f"{name}={guess.role}")
    return typed("--where", f"{name}={','.join(guess.kept)}")


def _unknown_role(sheet: Sheet, column: int) -> Doubt:
    from difflib import get_close_matches

    role, known = sheet.name(column), [*role_names(sheet.subject), "label"]
    near = get_close_matches(role.casefold(), known, 1, 0.8)
    hint = f"Did you mean {near[0]}?" if near else f"The roles are: {', '.join(known)}."
    if role in sheet.roles:
        cause = f"{shown(sheet.title(role))} has that role already."
    else:
        cause = (
            f"it is no role of the {sheet.subject}, nor a load or a skill that the other sheet "
            f"has too. {hint}"
        )
    title = shown(sheet.table.column_name(column))
    return Doubt(str(sheet.table.error(None, f"--role cannot make {title} {shown(role)}: {cause}")))


def _unmatched(stops: Sheet, limit: Limit, found: list[int]) -> Doubt:
    """For a --capacity that has no load, or several."""
    from difflib import get_close_matches

    table, name = stops.table, limit.sheet.header[0]
    numeric = [
        table.column_name(c) for c in table.numeric_columns() if c not in stops.roles.values()
    ]
    titles = list(map(table.column_name, found))
    if titles:
        cause = f"could limit {' or '.join(map(shown, titles[:4]))} of the stops."
    else:
        load = shown("demand" if name == "capacity" else name)
        cause = f"limits {load}, and the stops have no such column."
    if near := titles or get_close_matches(name[:100], numeric, 1):
        way_out = f"Name the column that it limits, as in --capacity {shlex.quote(f'{near[0]}=C')}."
    else:
        way_out = f"Their columns are: {table.listed_header()}."
    return Doubt(f"--capacity: it {cause} {way_out}")
