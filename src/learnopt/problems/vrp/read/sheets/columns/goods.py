"""What a column of amounts measures, by its name and its cells."""

from typing import NamedTuple

from learnopt.io.tables.units import KILOGRAMS, LITRES, unit_among, unit_in_brackets
from learnopt.io.tables.vocabulary.cells import KINDS
from learnopt.io.tables.vocabulary.words import all_concepts_in, words_in
from learnopt.problems.vrp.read.sheets.sheet import Sheet

COUNTED = frozenset(
    {"pallets", "parcels", "crates", "cages", "bins", "passengers", "wheelchairs", "ldm"}
)
NOT_OF_A_NAME = frozenset(
    {"capacity", "max", "vehicle", "filler", "demand", "delivery", "pickup", "each", "count"}
    | {"needs", "planned"}
)
"""These only say that a column is a load or a limit, and not of what."""
MONEY = frozenset({"price", "cost", "money"})
_NO_GOODS = frozenset({"phone", "note", "time", "duration", "minutes", "hours"})


class Goods(NamedTuple):
    words: tuple[str, ...]
    """Those of its name that say of what it is."""
    kinds: frozenset[str]
    """Such as `weight` or `pallets`."""
    unit: str | None
    concepts: frozenset[str]

    @classmethod
    def of(cls, sheet: Sheet, column: int) -> "Goods":
        name, title = sheet.name(column), sheet.header[column]
        in_cells = sheet.word_in_cells(column)
        words = tuple(word.text for word in words_in(name) if not word.concepts & NOT_OF_A_NAME)
        texts = (name, unit_in_brackets(title) or "", in_cells)
        concepts = frozenset[str]().union(*map(all_concepts_in, texts))
        places = (unit_in_brackets(name) or "", title, name, in_cells)
        unit = next(filter(None, (unit_among(text, KILOGRAMS | LITRES) for text in places)), None)
        if unit is not None:
            kinds = frozenset({"weight" if unit in KILOGRAMS else "volume"})
        else:
            kinds = concepts & {"weight", "volume"} or concepts & COUNTED or concepts & {"quantity"}
        return cls(words, kinds, unit, concepts)

    @property
    def is_for_each(self) -> bool:
        """As `Unit weight` and `kg per box` are."""
        is_per_thing = "per" in self.concepts and not self.concepts & {"order", "stop", "delivery"}
        is_each = "each" in self.concepts or is_per_thing
        return bool(is_each and self.kinds & {"weight", "volume"} and "total" not in self.concepts)

    @property
    def is_money(self) -> bool:
        """A `charge` with a unit of weight is French, and a load."""
        return bool(self.concepts & MONEY) and not (self.unit and "demand" in self.concepts)


def unknown_unit(sheet: Sheet, column: int) -> str | None:
    """What stands in brackets, or as a short last word, in the name of a weight or a volume."""
    goods, name = Goods.of(sheet, column), sheet.name(column)
    if goods.unit or not goods.kinds & {"weight", "volume"}:
        return None
    bracketed = unit_in_brackets(name)
    if bracketed and not all(word.concepts for word in words_in(bracketed)):
        return bracketed
    last = words_in(name)[-1]
    return last.text if len(last.text) < 4 and not last.concepts else None


def is_like_a_load(sheet: Sheet, column: int) -> bool:
    """Whether a column of numbers is called like an amount of goods, or like a limit on one."""
    goods, cells = Goods.of(sheet, column), sheet.sample(column)
    own = "pickup" if sheet.subject == "stops" else "capacity"
    if not (goods.kinds or goods.concepts & {"demand", own}):
        return False
    if not (cells and KINDS["amount"](cells)) or goods.is_money or goods.concepts & _NO_GOODS:
        return False
    # `Pallet No` is a number that names one, and `No. of pallets` counts them.
    words = words_in(sheet.name(column))
    is_named_id = any("id" in word.concepts for word in words[1:]) or "count" not in goods.concepts
    return not ("id" in goods.concepts and is_named_id and KINDS["identifier"](cells))


def is_a_limit(vehicles: Sheet, column: int) -> bool:
    goods, cells = Goods.of(vehicles, column), vehicles.sample(column)
    if not cells or (goods.concepts & {*MONEY, "min"} and "capacity" not in goods.concepts):
        return False
    says_limit = goods.concepts & {"capacity", "max", "demand"}
    # A bare `Weight` may be the vehicle's own, and a gross weight includes that.
    is_bare = "weight" in goods.concepts and not says_limit
    if "weight" in goods.kinds and (is_bare or "total" in goods.concepts):
        return False
    return "capacity" in goods.concepts or bool(
        (says_limit or goods.kinds) and KINDS["amount"](cells)
    )
