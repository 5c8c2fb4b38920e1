"""Which column of a table of items is what. Of two that could be meant, neither is guessed."""

import re
from collections.abc import Collection, Sequence

from learnopt.core.capacity import Capacity
from learnopt.core.errors import InputError
from learnopt.io.tables.names import has_word, name_key
from learnopt.io.tables.table import Table
from learnopt.io.tables.units import unit_in_brackets
from learnopt.io.tables.vocabulary.cells import answer_of
from learnopt.io.tables.vocabulary.words import plain, spellings
from learnopt.io.text import as_argument, shown
from learnopt.problems.knapsack.instance import Columns

TAKEN = "taken"
"""The column that --output adds where there are quantities."""
_WEIGHTS = spellings("mass")
_SIZES = spellings("bulk")
_VALUES = spellings("value")
_BENEFITS = spellings("benefit")
# A cost is what an item is worth beside a weight, and what it uses up beside a value.
_EITHER = ("cost", "price")
_LABELS = spellings("item")
ROLES = ("label", "name", "weight", "value", "quantity", "note")
"""Those that --role may give."""
NAMES = frozenset((*_WEIGHTS, *_SIZES, *_VALUES, *_BENEFITS, *_EITHER))

# These are matched against a whole `_key`.
_QUANTITIES = "|".join(spellings("copies"))
_COUNTS = "|".join(spellings("copies", "stock"))
_QUANTITY = re.compile(
    rf"(max|maximum|(number|num|no)(of)?)?((in|item|en|de|d)?({_COUNTS}))+(max|left)?"
)
_ALSO_OF_TEXT = ("stock", "units", "unites", "unidades", "supply", "nombre", "stuck", "nb")
"""A stock may be a company, units may be kg, and a nombre is a name in Spanish."""
_OTHER_VALUES = spellings("price")
_PERHAPS_QUANTITY = re.compile(r"amount|number(ofitems)?|num|n|q|max|maximum|limit|(upper)?bound")
_OTHER_RULE = re.compile(
    rf"(min|minimum)({_COUNTS}|order)?|({_COUNTS})min|required?|requires|mandatory|forced|"
    r"must(have|take|include|do)?|dependson|prerequisites?|excludes?|excluded|conflicts(with)?|"
    r"incompatible(with)?"
)


def names_items(table: Table) -> bool:
    return bool(table.matches(_WEIGHTS + _SIZES) and table.matches(_VALUES + _BENEFITS))


def find_columns(table: Table, given: list[str], capacities: Sequence[Capacity]) -> Columns:
    """`given` is --columns. The limits come in the order of the capacities."""
    named = {name: _limited(table, name) for name, _ in capacities if name is not None}
    needs_weight = not capacities or len(named) < len(capacities)
    quantity = None
    if given:
        weight, value, label, quantity = _chosen(table, given, needs_weight, named.values())
        if not needs_weight and weight is not None and weight not in named.values():
            raise _no_limit(table, Columns([*named.values()], weight, value, label), quantity)
    else:
        weight, value = _by_name(table, named.values(), needs_weight)
        label = None
    found = [weight if name is None else named[name] for name, _ in capacities]
    limits = [column for column in found if column is not None]
    if len(set(limits)) < len(limits):
        raise table.error(None, "--capacity limits the same column twice. Give one limit for it.")
    used = {*limits, value, label}
    _refuse_other_rules(table, used)
    if quantity is None:
        quantity = _quantity(table, used, ask=not given)
    if quantity is not None and not given:
        _refuse_line_totals(table, [*limits, value])
    if label is None:
        label = table.label_column(
            [c for c in (*limits, value, quantity) if c is not None], _LABELS
        )
    return Columns(limits, value, quantity, label)


def _limited(table: Table, name: str) -> int:
    """The column with this name or number, or else with it as a word or as its unit."""
    try:
        return table.choose([name])[0]
    except InputError:
        units = [(unit_in_brackets(cell) or "").casefold() for cell in table.header or ()]
        found = table.matches([name_key(name)])
        found = found or [column for column, unit in enumerate(units) if unit == name.casefold()]
    if len(found) != 1:
        raise table.error(
            None,
            f"--capacity {as_argument(f'{name}=C')} needs one column called {shown(name)}, and "
            f"{_known(table)}. Give its whole name, or its number from 1.",
        )
    return found[0]


def _by_name(table: Table, limited: Collection[int], needs_weight: bool) -> tuple[int | None, int]:
    def called(names: Sequence[str]) -> list[int]:
        free = [column for column in table.matches(names) if column not in limited]
        return [c for c in free if c in numeric] if numeric.intersection(free) else free

    def one(what: str, columns: list[int]) -> int:
        columns = sorted(numeric.intersection(columns) or set(columns))
        if len(columns) == 1:
            return columns[0]
        cause = f"cannot tell which column is the {what}: {_known(table)}"
        if columns:
            cause = f"{_either(table, columns)} could be the {what}"
        way = ", or name what is limited with --capacity NAME=C" if what == "weight" else ""
        raise table.error(
            None, f"{cause}. Choose with --columns WEIGHT,VALUE, by name or by number{way}."
        )

    numeric = set(table.numeric_columns())
    weights = table.matches(_WEIGHTS)
    values = called(_VALUES)
    either = called(_EITHER)
    # Beside the very words `weight` and `value`, a price or a cost is only a remark.
    literal = any(has_word(table.column_name(column), ["value", "values"]) for column in values)
    values += called(_BENEFITS)
    if not values:
        prices = [column for column in either if column not in weights]
        values = prices or [c for c in table.matches(_VALUES + _BENEFITS) if c in limited]
    elif not literal and (weights or not needs_weight):
        values += called(["price"])
    given = {role: column for column, role in table.given_roles.items()}
    value = given["value"] if "value" in given else one("value", values)
    if not needs_weight or "weight" in given:
        return given.get("weight"), value
    if not (weights and literal):
        weights = (weights or called(_SIZES)) + either
    return one("weight", [column for column in weights if column != value]), value


def _chosen(
    table: Table, given: list[str], needs_weight: bool, limited: Collection[int]
) -> tuple[int | None, int, int | None, int | None]:
    """The weight, value, label and quantity, in --columns' order unless they show another."""
    columns = table.choose(given)
    if not 1 + needs_weight <= len(columns) <= 4:
        raise table.error(None, "for items, --columns is [LABEL,]WEIGHT,VALUE[,QUANTITY].")
    counts = [c for c in columns if _QUANTITY.fullmatch(_key(table.column_name(c)))]
    quantity = label = None
    has_no_weight = not needs_weight and len(columns) > 1 and columns[-2] not in limited
    values = table.matches(_VALUES + _BENEFITS + _OTHER_VALUES)
    ends_in_count = columns[-1] in counts and columns[-1] not in limited
    follows_value = (
        has_no_weight and columns[-2] in values and columns[-1] not in (*values, *limited)
    )
    if (
        len(columns) == 4
        or (len(columns) == 3 and columns[-1] in counts and not _text(table, columns))
        or (has_no_weight and ends_in_count and not _text(table, columns[-2:]))
        or (follows_value and columns[-1] not in table.matches(_WEIGHTS + _SIZES + _EITHER))
    ):
        quantity = counts[0] if len(counts) == 1 else columns[-1]
        columns.remove(quantity)
    if len(columns) == 3 or (not needs_weight and len(columns) == 2 and _text(table, columns)):
        named = table.label_column(set(range(table.width)) - set(columns), _LABELS)
        label = columns[0] if named is None else named
        columns.remove(label)
    if len(columns) == 1:
        return None, columns[0], label, quantity
    weight, value = columns
    if weight in table.matches(_VALUES) and value in table.matches(_WEIGHTS):
        weight, value = value, weight
    return weight, value, label, quantity


def _no_limit(table: Table, meant: Columns, quantity: int | None) -> InputError:
    """`meant` is the other reading of --columns, in which what was the weight is the value."""
    name = table.column_name(meant.value)
    message = f"{shown(name)} has no limit. Add --capacity {as_argument(f'{name}=C')}."
    if quantity is None and meant.label is not None and meant.quantity is not None:
        columns = [meant.label, meant.limits[0], meant.value, meant.quantity]
        names = [table.column_name(column) for column in columns]
        words = [str(c + 1) if "," in n else n for c, n in zip(columns, names, strict=True)]
        message += (
            f" If it is the value, and {shown(names[-1])} the quantity, give --columns "
            f"{as_argument(','.join(words))}."
        )
    return table.error(None, message)


def _key(name: str) -> str:
    """A `name_key` without accents."""
    return plain(name_key(name))


def _quantity(table: Table, used: Collection[int | None], ask: bool) -> int | None:
    """A column with a word such as `qty` is an error, and with `ask` any that may be a quantity."""
    numeric = table.numeric_columns()
    sure = []
    unsure = []
    for column, name in enumerate(table.names):
        key = _key(name)
        cells = table.sample_columns[column]
        if column in used or not any(cells or table.column(column)):
            continue
        if _QUANTITY.fullmatch(key):
            has_answers = any(answer_of(cell) is not None for cell in cells)
            if column in numeric or has_answers or key not in _ALSO_OF_TEXT:
                sure.append(column)
        elif column in numeric and (
            _PERHAPS_QUANTITY.fullmatch(key) or has_word(name, _COUNTS.split("|"))
        ):
            unsure.append(column)
    likely = [c for c in unsure if has_word(table.column_name(c), _QUANTITIES.split("|"))]
    unsure = unsure if ask else likely
    if len(sure) > 1 or (unsure and not sure):
        raise table.error(
            None,
            f"{_either(table, sure or unsure)} could be how many of an item may be taken. If so, "
            "call it 'quantity', or give --columns LABEL,WEIGHT,VALUE,QUANTITY. If not, give "
            "--role COLUMN=note" + ("." if sure or likely else ", or give --columns WEIGHT,VALUE."),
        )
    return sure[0] if sure else None


def _refuse_other_rules(table: Table, used: Collection[int | None]) -> None:
    for column, name in enumerate(table.names):
        is_rule = column not in used and _OTHER_RULE.fullmatch(name_key(name))
        if is_rule and {c.casefold() for c in table.column(column)} - {"", "0", "no", "false"}:
            raise table.error(
                None,
                f"the column {shown(name)} looks like a rule, and a knapsack has only limits and "
                "quantities. To keep the rule, write an integer program. To drop it, give "
                f"--role {as_argument(f'{name}=note')}.",
            )


def _refuse_line_totals(table: Table, columns: Sequence[int]) -> None:
    for name in map(table.column_name, columns):
        if has_word(name, ["total", "line", "extended"]):
            raise table.error(
                None,
                f"{shown(name)} could be for one copy, or for the whole quantity. It must be for "
                "one copy: choose such columns with --columns WEIGHT,VALUE.",
            )


def _text(table: Table, columns: Sequence[int]) -> bool:
    return bool(set(columns) & set(table.text_columns()))


def _either(table: Table, columns: Sequence[int]) -> str:
    return " or ".join(f"{shown(table.column_name(c))} (column {c + 1})" for c in columns[:4])


def _known(table: Table) -> str:
    return f"its columns are {table.listed_header()}" if table.header else "it has no header"
