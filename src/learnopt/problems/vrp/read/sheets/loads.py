"""Which columns of the stops each capacity limits, and how much each row and vehicle has."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.core.capacity import split_capacities
from learnopt.core.errors import InputError
from learnopt.io.tables.names import name_key, words_of
from learnopt.io.tables.notation import refuse_ambiguous
from learnopt.io.tables.units import KILOGRAMS, LITRES, unit_among, unit_in_brackets
from learnopt.io.tables.vocabulary.cells import KINDS
from learnopt.io.tables.vocabulary.words import all_concepts_in, plain, words_in
from learnopt.problems.vrp.model.validity import MAX_LOADS
from learnopt.problems.vrp.read.sheets.sheet import Sheet

_COUNTED = frozenset(
    {"pallets", "parcels", "crates", "cages", "bins", "passengers", "wheelchairs", "ldm"}
)
_NOT_OF_A_NAME = frozenset(
    {"capacity", "max", "vehicle", "filler", "demand", "delivery", "pickup", "each", "count"}
)
_UNITS = KILOGRAMS | LITRES


class Goods(NamedTuple):
    """What a column's name and cells say that it measures."""

    words: tuple[str, ...]
    """Without those that only say that it is a load or a limit."""
    kinds: frozenset[str]
    """Such as `weight` or `pallets`."""
    unit: str | None
    concepts: frozenset[str]

    @classmethod
    def of(cls, sheet: Sheet, column: int) -> "Goods":
        name, in_cells = sheet.name(column), sheet.word_in_cells(column)
        words = tuple(word.text for word in words_in(name) if not word.concepts & _NOT_OF_A_NAME)
        texts = (name, unit_in_brackets(sheet.header[column]) or "", in_cells)
        concepts = frozenset[str]().union(*map(all_concepts_in, texts))
        places = (unit_in_brackets(name) or "", sheet.header[column], name, in_cells)
        unit = next(filter(None, (unit_among(text, _UNITS) for text in places)), None)
        kinds = concepts & {"weight", "volume"}
        if unit is not None:
            kinds = frozenset({"weight" if unit in KILOGRAMS else "volume"})
        return cls(words, kinds or concepts & _COUNTED or concepts & {"quantity"}, unit, concepts)

    @property
    def is_for_each(self) -> bool:
        """As `Unit weight` and `kg per box` are."""
        things = self.concepts & {*_COUNTED, "product"}
        is_measured = bool(self.kinds & {"weight", "volume"})
        is_each = "each" in self.concepts or ("per" in self.concepts and things)
        return bool(is_measured and is_each and "total" not in self.concepts)


@dataclass
class Load:
    name: str
    unit: str | None
    """A concept of the vocabulary, if the stops or else a limit name one."""
    deliveries: list[str] = field(default_factory=list)
    """Keys of the stops' roles."""
    pickups: list[str] = field(default_factory=list)
    times: dict[str, str] = field(default_factory=dict)
    """For a column that is for one piece, that of the number of pieces."""
    limits: list[tuple[Sheet, str]] = field(default_factory=list)
    """The vehicles' column and then --capacity, which fills its empty cells."""

    def role(self, kind: str) -> str:
        """For `demand`, `pickup` or `capacity`."""
        return kind if self.name == "demand" else f"{kind}_{self.name}"

    def amounts(self, sheet: Sheet, role: str, empty: float) -> Floats:
        """In the load's unit, whichever the column or a cell has."""
        if self.unit is None:
            return sheet.amounts(role, empty)
        known = KILOGRAMS if self.unit in KILOGRAMS else LITRES
        factors: dict[str | None, float] = {u: known[u] / known[self.unit] for u in known}
        own = sheet.unit(role, known) or unit_among(sheet.word_in_cells(sheet.roles[role]), known)
        return sheet.amounts(role, empty, units=factors | {None: factors.get(own, 1.0)})

    def total(self, stops: Sheet, roles: list[str]) -> Floats:
        """For each row, of the `deliveries` or of the `pickups`."""
        total = np.zeros(len(stops))
        for role in roles:
            pieces = stops.amounts(self.times[role], 1.0) if role in self.times else 1.0
            total += self.amounts(stops, role, 0.0) * pieces
        return total


class Limit(NamedTuple):
    """A column of the vehicles, or one --capacity."""

    sheet: Sheet
    column: int
    goods: Goods


class Loads(NamedTuple):
    found: list[Load]
    unmatched: list[tuple[Limit, list[int]]]
    """Each limit that has no load, with any columns of the stops that fit it equally well."""


def find_loads(stops: Sheet, vehicles: Sheet, given: object) -> Loads:
    """It gives the columns of the loads and of their limits their roles."""
    offered = {c: Goods.of(stops, c) for c in stops.free_columns() if _may_be_load(stops, c)}
    pickups = {c: goods for c, goods in offered.items() if "pickup" in goods.concepts}
    deliveries = {c: goods for c, goods in offered.items() if c not in pickups}
    loads, unmatched = dict[tuple[int, ...], Load](), []
    # Those with no name come last, and take a column that is left.
    for limit in sorted(_limits(stops, vehicles, given), key=lambda each: not each.goods.kinds):
        taken = {column for columns in loads for column in columns}
        found = _best(stops, limit, deliveries, taken) or _best(stops, limit, pickups, taken)
        is_sure = len(found) == 1 or (found and all(column in stops.given for column in found))
        load = loads.get(tuple(found))
        if not is_sure or (load and any(sheet is limit.sheet for sheet, _ in load.limits)):
            unmatched.append((limit, found))
            continue
        load = loads.setdefault(tuple(found), _new_load(stops, limit, found[0], offered, loads))
        load.unit = load.unit or limit.goods.unit
        is_option = limit.sheet is not vehicles
        role = (
            limit.sheet.header[0]
            if is_option
            else vehicles.give(load.role("capacity"), limit.column)
        )
        load.limits.insert(len(load.limits) if is_option else 0, (limit.sheet, role))
    for column in offered.keys() & stops.given.keys() - {c for each in loads for c in each}:
        # With --role, a load needs no limit. A pickup belongs to a delivery, if there is one.
        if is_like_a_load(stops, column) and not (column in pickups and loads):
            limit = Limit(stops, column, offered[column])
            loads[(column,)] = _new_load(stops, limit, column, offered, loads)
    for columns, load in loads.items():
        for column in columns:
            _add_column(stops, load, column, offered)
    _add_pickups(stops, loads, pickups, offered)
    return Loads([loads[columns] for columns in sorted(loads)], unmatched)


def is_like_a_load(sheet: Sheet, column: int) -> bool:
    """Whether a column of numbers is called like an amount of goods, or like a limit on one."""
    goods, cells = Goods.of(sheet, column), sheet.sample(column)
    is_named = goods.kinds or goods.concepts & {
        "demand",
        "pickup" if sheet.subject == "stops" else "capacity",
    }
    if not (is_named and cells and KINDS["amount"](cells)):
        return False
    is_id = "id" in goods.concepts and KINDS["identifier"](cells)
    is_price = goods.concepts & {"price", "cost", "money"} and not (
        goods.unit and "demand" in goods.concepts
    )
    return not (is_id or is_price or goods.concepts & {"phone", "note"})


def _may_be_load(stops: Sheet, column: int) -> bool:
    cells = stops.sample(column)
    is_named = Goods.of(stops, column).kinds or "demand" in stops.concepts(column)
    return (
        not cells
        or KINDS["amount"](cells)
        or column in stops.given
        or (
            bool(is_named) and len(words_in(stops.name(column))) == 1 and not KINDS["answer"](cells)
        )
    )


def _limits(stops: Sheet, vehicles: Sheet, given: object) -> list[Limit]:
    limits = []
    for column in vehicles.free_columns():
        goods, cells = Goods.of(vehicles, column), vehicles.sample(column)
        says_limit = goods.concepts & {"capacity", "max", "demand"}
        # A bare `Weight` may be the vehicle's own, and a gross weight includes that.
        is_own = "weight" in goods.kinds and (
            "total" in goods.concepts or ("weight" in goods.concepts and not says_limit)
        )
        is_limit = (says_limit or goods.kinds) and not (
            is_own
            or (
                goods.concepts & {"cost", "price", "min"} - says_limit
                and "demand" not in goods.concepts
                and "capacity" not in goods.concepts
            )
        )
        if cells and is_limit and (KINDS["amount"](cells) or "capacity" in goods.concepts):
            limits.append(Limit(vehicles, column, goods))
    for name, amount in split_capacities(given):
        refuse_ambiguous("--capacity", amount, stops.table)
        cell = "nothing" if amount in ("", None) else amount
        sheet = Sheet.of_option("--capacity", {name or "capacity": cell}, stops.faults)
        limits.append(Limit(sheet, 0, Goods.of(sheet, 0)))
    if len(limits) > 2 * MAX_LOADS:
        raise InputError(f"{stops.table.path}: its loads are over the limit of {MAX_LOADS}.")
    return limits


def _best(stops: Sheet, limit: Limit, offered: dict[int, Goods], taken: set[int]) -> list[int]:
    fits = {column: _fit(stops, limit, column, goods) for column, goods in offered.items()}
    if not (limit.goods.words or limit.goods.kinds) and any(
        fit for column, fit in fits.items() if column not in taken
    ):
        fits = {column: fit for column, fit in fits.items() if column not in taken}
    scores = {
        column: (
            column in stops.given,
            fit,
            bool(stops.sample(column)),
            not offered[column].is_for_each,
        )
        for column, fit in fits.items()
        if fit
    }
    return [column for column, score in scores.items() if score == max(scores.values())]


def _fit(stops: Sheet, limit: Limit, column: int, goods: Goods) -> int:
    """How surely a limit is on a column, or 0."""
    wanted, name = limit.goods, stops.name(column)
    own = limit.sheet.name(limit.column)
    keys = {"".join(wanted.words), name_key(own), name_key(own).removeprefix("capacity")} - {""}
    if plain(name_key(name)) in map(plain, keys):
        return 6
    is_load = is_like_a_load(stops, column) or (goods.kinds and not stops.sample(column))
    if wanted.kinds and wanted.kinds & goods.kinds:
        return 5 if is_load else 0
    words = {*goods.words, plain(name_key(unit_in_brackets(name) or ""))}
    wanted_words = {*wanted.words} or {plain(name_key(unit_in_brackets(own) or ""))} - {""}
    if wanted_words and wanted_words <= words and not goods.concepts & {"price", "cost", "money"}:
        return 0 if wanted.kinds and goods.kinds else 4
    if is_load and not goods.kinds and not goods.words and (wanted.kinds or not wanted.words):
        return 3 if not wanted.words or "demand" in goods.concepts else 0
    if wanted.words or wanted.kinds:
        return 0
    return 2 if is_load else int(name_key(name) in ("amount", "delivery"))


def _new_load(
    stops: Sheet,
    limit: Limit,
    column: int,
    offered: dict[int, Goods],
    others: dict[tuple[int, ...], Load],
) -> Load:
    goods, title = offered[column], stops.name(column)
    bracketed = unit_in_brackets(title) or unit_in_brackets(limit.sheet.name(limit.column))
    own = [word for word in words_of(title) if not all_concepts_in(word) & _NOT_OF_A_NAME]
    names = (goods.unit, bracketed and name_key(bracketed), "_".join(own), limit.goods.unit)
    name = next(filter(None, (*names, "_".join(limit.goods.words))), "demand")
    if name_key(title) == "demand":
        name = "demand"
    if any(name == load.name for columns, load in others.items() if column not in columns):
        name = f"{'_'.join(words_of(title))}_{column + 1}"
    return Load(name, goods.unit)


def _add_column(stops: Sheet, load: Load, column: int, offered: dict[int, Goods]) -> None:
    goods = offered[column]
    kind, roles = (
        ("pickup", load.pickups) if "pickup" in goods.concepts else ("demand", load.deliveries)
    )
    counts = [c for c, each in offered.items() if each.kinds & goods.concepts & _COUNTED]
    counts = counts or [c for c, each in offered.items() if "quantity" in each.kinds]
    is_each = goods.is_for_each and len(counts) == 1
    roles.append(stops.give(load.role(kind) + "_each" * is_each, column))
    if is_each:
        load.times[roles[-1]] = stops.give("quantity", counts[0])


def _add_pickups(
    stops: Sheet,
    loads: dict[tuple[int, ...], Load],
    pickups: dict[int, Goods],
    offered: dict[int, Goods],
) -> None:
    """Each goes with the deliveries of the same goods. One that names none goes with the main."""
    for column in pickups.keys() & set(stops.free_columns()):
        goods = pickups[column]
        alike = [
            load
            for (first, *_), load in loads.items()
            if goods.kinds & offered[first].kinds
            or (goods.words and goods.words == offered[first].words)
        ]
        if not (goods.words or goods.kinds):
            alike = [load for load in loads.values() if len(loads) == 1 or load.name == "demand"]
        if len(alike) == 1 and (is_like_a_load(stops, column) or not stops.sample(column)):
            _add_column(stops, alike[0], column, offered)


def capacities(load: Load, vehicles: Sheet) -> Floats:
    """For each row of the vehicles."""
    values, empty = np.full(len(vehicles), math.inf), np.ones(len(vehicles), bool)
    for sheet, role in load.limits:
        if sheet.subject == "vehicles":
            values = load.amounts(vehicles, role, math.inf)
            empty = np.array([not cell for cell in vehicles.cells(role)])
        elif empty.any():
            values[empty] = load.amounts(sheet, role, math.inf)[0]
        else:
            vehicles.fault(
                None, f"--capacity for {load.name} does not apply, since each vehicle has its own."
            )
    return values
