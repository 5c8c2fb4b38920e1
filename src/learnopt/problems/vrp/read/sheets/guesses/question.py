"""The part of the question that is about columns."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from difflib import get_close_matches
from functools import partial

from learnopt.io.tables.options import EVERY_OTHER
from learnopt.io.tables.vocabulary.cells import KINDS
from learnopt.io.tables.vocabulary.roles import NOTE, role_names
from learnopt.io.text import as_argument, printable, shown
from learnopt.problems.vrp.read.sheets.columns.goods import unknown_unit
from learnopt.problems.vrp.read.sheets.columns.loads import Limit
from learnopt.problems.vrp.read.sheets.columns.roles import Roles
from learnopt.problems.vrp.read.sheets.doubts import Doubt, Setting, ask
from learnopt.problems.vrp.read.sheets.guesses import loads, rows, rules, who
from learnopt.problems.vrp.read.sheets.guesses.guess import Guess, Round
from learnopt.problems.vrp.read.sheets.sheet import Sheet

_WAYS = (
    *(rows.by_weekday, who.by_shared_cells, rows.by_status, rows.by_day, who.by_title),
    *(who.by_depots, rules.by_name, loads.by_limit, loads.by_pickup, who.by_feature),
    *(rules.by_times, rules.by_cells, who.by_answers, loads.by_pieces),
)
"""The surer kinds of evidence come first."""
_OF_NUMBERS = {
    "stops": "demand, service, window_end or priority",
    "vehicles": "capacity, max_stops, max_trips, max_hours or max_km",
}
_OR_ELSE = {"appointment": " (a set time; window_end is a deadline)"}
_MOST_ROUNDS = 4
_MOST_COLUMNS = 100
_SHOWN_CELLS = 4

_Way = Callable[[Round, Sheet, int], list[Guess]]
_Guesses = dict[tuple[Sheet, int], Guess]


def column_doubts(
    stops: Sheet, vehicles: Sheet, assign: Callable[[], Roles], all_notes: bool
) -> tuple[Roles, list[Doubt]]:
    """The roles as they are if every guess is right. With `all_notes`, nothing is guessed.

    The roles are assigned again after each round of guesses, so that the options which are printed
    are known to leave no column open.
    """
    roles = assign()
    ask([_unknown_role(sheet, c) for sheet, c in roles.open_columns if c in sheet.given])
    asked = [] if all_notes else roles.open_columns
    if len(asked) > _MOST_COLUMNS:
        raise stops.table.error(
            None,
            f"{len(asked):,} columns could be rules. Name those that are with --role, and give "
            f"{Setting('role', f'{EVERY_OTHER}={NOTE}')} for the rest.",
        )
    ask([doubt for doubt, is_tied in _unmatched_options(stops, roles) if is_tied])
    guesses: _Guesses = {}
    for _ in range(_MOST_ROUNDS if asked else 0):
        round = Round(stops, vehicles, roles, guesses)
        # A column is a note only once no other's guess can give it a role.
        if not (made := list(_guesses(round, _WAYS)) or list(_guesses(round, [rules.by_nothing]))):
            break
        for guess in made:
            guesses[guess.sheet, guess.column] = guess
            guess.sheet.given[guess.column] = guess.role or NOTE
        roles = assign()
    for sheet, column in roles.open_columns:
        # A guess that did not lead to a role is withdrawn.
        guesses.pop((sheet, column), None)
        sheet.given.pop(column, None)
        sheet.notes.add(column)
    unknown = [Guess(*each, NOTE) for each in roles.open_columns if asked]
    listed = list(dict.fromkeys([*asked, *((guess.sheet, guess.column) for guess in unknown)]))
    names = partial(_name, stops=stops, vehicles=vehicles)
    meanings = {key: _meaning(guesses.get(key), *key) for key in listed}
    meanings |= {(each.sheet, each.column): _unknown(each, names(each)) for each in unknown}
    doubts = [Doubt(line) for sheet in (stops, vehicles) for line in _lines(sheet, meanings)]
    doubts += [doubt for doubt, _ in _unmatched_options(stops, roles)]
    if listed:
        settings = [
            [s for each in own for s in _settings(each, names(each))]
            for own in (guesses.values(), unknown)
        ]
        doubts.append(Doubt("", *settings))
    return roles, doubts


def _guesses(round: Round, ways: Iterable[_Way]) -> Iterator[Guess]:
    for way in ways:
        for sheet, column in list(round.open):
            for guess in way(round, sheet, column) if (sheet, column) in round.open else ():
                round.take(guess)
                yield guess


def _lines(sheet: Sheet, meanings: Mapping[tuple[Sheet, int], str]) -> Iterator[str]:
    columns = [column for each, column in meanings if each is sheet]
    if len(columns) == 1:
        yield str(sheet.table.error(None, "this column could be a rule, and is not understood:"))
    elif columns:
        yield str(sheet.table.error(None, "these columns could be rules, and are not understood:"))
    for column in columns:
        cells = sheet.sample(column)
        some = ", ".join(shown(cell, 24) for cell in cells[:_SHOWN_CELLS])
        some += ", ..." if len(cells) > _SHOWN_CELLS else ""
        yield f"  {shown(sheet.table.column_name(column))} ({some}): {meanings[sheet, column]}"


def _meaning(guess: Guess | None, sheet: Sheet, column: int) -> str:
    if guess is not None and guess.kept is not None:
        return "it may say which rows count"
    if guess is not None and guess.role == NOTE:
        return f"a note, since {guess.reason}"
    role = sheet.role_by_column().get(column, NOTE)
    if role == "direction" and sheet.chosen_cells(column) is None:
        return "it may be direction, where a service carries no load"
    return f"it may be {role}{_OR_ELSE.get(role, '')}"


def _unknown(guess: Guess, name: str) -> str:
    """What else than a note a column could be."""
    sheet, column = guess.sheet, guess.column
    if unit := unknown_unit(sheet, column):
        return f"unknown, as is its unit {shown(unit)}. Convert it to kg, t, lb, l or m3."
    cells = sheet.sample(column)
    if KINDS["amount"](cells) and not KINDS["answer"](cells):
        roles = _OF_NUMBERS[sheet.subject]
        return f"unknown. If it is a rule, give it a role such as {roles}. Others are unsupported."
    where = Setting("where", f"{name}={rows.commonest(sheet, column)}")
    return (
        f"unknown. If it says which rows count, give, say, {where}. If it is about a skill, give "
        "it and a column of the other sheet one role, with the cells that mean yes: crane:A,B."
    )


def _name(guess: Guess, stops: Sheet, vehicles: Sheet) -> str:
    """By which an option finds just this column."""
    sheet, name = guess.sheet, printable(guess.sheet.header[guess.column])
    if sheet.table.columns_called(name) != [guess.column] or name in ("", EVERY_OTHER):
        name = str(guess.column + 1)
    is_on_both = (vehicles if sheet is stops else stops).table.columns_called(name)
    return f"{sheet.subject}.{name}" if is_on_both else name


def _settings(guess: Guess, name: str) -> Iterator[Setting]:
    if guess.role:
        yield Setting("role", f"{name}={guess.role}")
    if guess.kept is not None:
        yield Setting("where", f"{name}={','.join(guess.kept)}")


def _unknown_role(sheet: Sheet, column: int) -> Doubt:
    role, known = sheet.name(column), [*role_names(sheet.subject), "label"]
    if role in sheet.roles:
        cause = f"{shown(sheet.title(role))} has that role already."
    else:
        near = get_close_matches(role.casefold()[:100], known, 1, 0.8)
        hint = f"Did you mean {near[0]}?" if near else f"The roles are: {', '.join(known)}."
        cause = f"that is no role, and no load or skill that the other sheet has too. {hint}"
    title = shown(sheet.table.column_name(column))
    return Doubt(str(sheet.table.error(None, f"--role cannot make {title} {shown(role)}: {cause}")))


def _unmatched_options(stops: Sheet, roles: Roles) -> Iterator[tuple[Doubt, bool]]:
    """For each --capacity that has no load, and whether that is since several would do."""
    for limit, found in roles.loads.unmatched:
        if limit.is_option:
            yield Doubt(f"--capacity: it {_why_unmatched(stops, limit, found)}"), bool(found)


def _why_unmatched(stops: Sheet, limit: Limit, found: list[int]) -> str:
    table, name = stops.table, limit.sheet.header[0]
    near = list(map(table.column_name, found))
    if near:
        cause = f"could limit {' or '.join(map(shown, near[:4]))} of the stops."
    else:
        load = shown("demand" if name == "capacity" else name)
        cause = f"limits {load}, and the stops have no such column."
        unused = [c for c in table.numeric_columns() if c not in stops.roles.values()]
        near = get_close_matches(name[:100], map(table.column_name, unused), 1)
    if not near:
        return f"{cause} Their columns are: {table.listed_header()}."
    option = f"--capacity {as_argument(f'{near[0]}=C')}"
    return f"{cause} Name the column that it limits, as in {option}."
