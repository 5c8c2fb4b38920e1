"""Which columns of the stops each capacity limits."""

from typing import NamedTuple

from learnopt.core.capacity import split_capacities
from learnopt.core.errors import InputError
from learnopt.io.tables.names import name_key, words_of
from learnopt.io.tables.notation import refuse_ambiguous
from learnopt.io.tables.units import unit_in_brackets
from learnopt.io.tables.vocabulary.cells import KINDS
from learnopt.io.tables.vocabulary.words import all_concepts_in, plain, words_in
from learnopt.problems.vrp.model.validity import MAX_LOADS
from learnopt.problems.vrp.read.sheets.amounts import Load, are_kilograms
from learnopt.problems.vrp.read.sheets.columns.goods import (
    COUNTED,
    NOT_OF_A_NAME,
    Goods,
    is_a_limit,
    is_like_a_load,
    unknown_unit,
)
from learnopt.problems.vrp.read.sheets.sheet import Sheet

# How surely a limit is on a column, from the least.
_NOT, _BY_CHANCE, _ANY_LOAD, _PLAIN_LOAD, _SAME_WORDS, _SAME_KIND, _SAME_NAME = range(7)


class Limit(NamedTuple):
    """A column of the vehicles, or one --capacity."""

    sheet: Sheet
    column: int
    goods: Goods

    @property
    def is_option(self) -> bool:
        return self.sheet.subject != "vehicles"

    @property
    def name(self) -> str:
        return self.sheet.name(self.column)


class Loads(NamedTuple):
    found: list[Load]
    unmatched: list[tuple[Limit, list[int]]]
    """Each limit that has no load, with any columns of the stops that fit it equally well."""


def find_loads(stops: Sheet, vehicles: Sheet, given: object) -> Loads:
    """It gives the columns of the loads and of their limits their roles. `given` is --capacity."""
    finder = _Finder(stops)
    # Those that name no goods come last, and take a column that is left.
    for limit in sorted(_limits(stops, vehicles, given), key=lambda each: not each.goods.kinds):
        finder.add_limit(limit)
    return finder.all_loads()


def _limits(stops: Sheet, vehicles: Sheet, given: object) -> list[Limit]:
    columns = [column for column in vehicles.free_columns() if is_a_limit(vehicles, column)]
    limits = [Limit(vehicles, column, Goods.of(vehicles, column)) for column in columns]
    for name, amount in split_capacities(given):
        refuse_ambiguous("--capacity", amount, stops.table)
        cell = "nothing" if amount in ("", None) else amount
        sheet = Sheet.of_option("--capacity", {name or "capacity": cell}, stops.faults)
        limits.append(Limit(sheet, 0, Goods.of(sheet, 0)))
    if len(limits) > 2 * MAX_LOADS:
        raise InputError(f"{stops.table.path}: its loads are over the limit of {MAX_LOADS}.")
    return limits


class _Finder:
    def __init__(self, stops: Sheet) -> None:
        self._stops = stops
        self._goods = {c: Goods.of(stops, c) for c in stops.free_columns() if self._may_be_load(c)}
        self._pickups = [c for c, goods in self._goods.items() if "pickup" in goods.concepts]
        self._loads: dict[tuple[int, ...], Load] = {}
        """By their columns."""
        self._pieces: list[int] = []
        """A column that --role calls `quantity`, and that has no limit, multiplies the others."""
        self._unmatched: list[tuple[Limit, list[int]]] = []

    def add_limit(self, limit: Limit) -> None:
        deliveries = [column for column in self._goods if column not in self._pickups]
        found = self._best(limit, deliveries) or self._best(limit, self._pickups)
        is_sure = len(found) == 1 or (found and all(c in self._stops.given for c in found))
        load = self._loads.get(tuple(found))
        if not is_sure or (load and any(sheet is limit.sheet for sheet, _ in load.limits)):
            self._unmatched.append((limit, found))
            return
        load = self._loads[tuple(found)] = load or self._new_load(found[0], limit)
        if limit.is_option:
            load.limits.append((limit.sheet, limit.sheet.header[0]))
        else:
            load.limits.insert(
                0, (limit.sheet, limit.sheet.give(load.role("capacity"), limit.column))
            )

    def all_loads(self) -> Loads:
        stops, loads = self._stops, self._loads
        given = self._goods.keys() & stops.given.keys() - self._taken()
        self._pieces = [c for c in given if name_key(stops.name(c)) == "quantity" and loads]
        for column in sorted(given - {*self._pieces}):
            # With --role, a load needs no limit. A pickup belongs to a delivery, if there is one.
            if is_like_a_load(stops, column) and not (column in self._pickups and loads):
                loads[column,] = self._new_load(column, Limit(stops, column, self._goods[column]))
        for columns, load in loads.items():
            for column in columns:
                self._give_role(load, column)
        for column in sorted({*self._pickups} & {*stops.free_columns()}):
            self._add_pickup(column)
        return Loads([loads[columns] for columns in sorted(loads)], self._unmatched)

    def _taken(self) -> set[int]:
        return {column for columns in self._loads for column in columns}

    def _may_be_load(self, column: int) -> bool:
        """One that is called just like a load is one, so that its bad cells are reported."""
        stops, cells = self._stops, self._stops.sample(column)
        if not cells or KINDS["amount"](cells) or column in stops.given:
            return True
        is_named = Goods.of(stops, column).kinds or "demand" in stops.concepts(column)
        is_one_word = len(words_in(stops.name(column))) == 1
        return bool(is_named and is_one_word and not KINDS["answer"](cells))

    def _best(self, limit: Limit, columns: list[int]) -> list[int]:
        stops = self._stops
        fits = {column: fit for column in columns if (fit := self._fit(limit, column))}
        if not (limit.goods.words or limit.goods.kinds):
            fits = {c: fit for c, fit in fits.items() if c not in self._taken()} or fits
        scores = {
            c: (c in stops.given, fit, bool(stops.sample(c)), not self._goods[c].is_for_each)
            for c, fit in fits.items()
        }
        best = max(scores.values(), default=None)
        return [column for column, score in scores.items() if score == best]

    def _fit(self, limit: Limit, column: int) -> int:
        wanted, goods, name = limit.goods, self._goods[column], self._stops.name(column)
        if self._differ_in_unit(limit, column):
            return _NOT
        keys = {"".join(wanted.words), _key(limit.name), _key(limit.name).removeprefix("capacity")}
        if _key(name) in keys - {""}:
            return _SAME_NAME
        is_empty = not self._stops.sample(column)
        is_load = is_like_a_load(self._stops, column) or (is_empty and goods.kinds)
        if wanted.kinds and goods.kinds:
            return _SAME_KIND if is_load and wanted.kinds & goods.kinds else _NOT
        words = {*wanted.words} or {_bracketed(limit.name)} - {""}
        if words and words <= {*goods.words, _bracketed(name)} and not goods.is_money:
            return _SAME_WORDS
        is_plain = is_load and not (goods.kinds or goods.words)
        if is_plain and (not wanted.words or (wanted.kinds and "demand" in goods.concepts)):
            return _PLAIN_LOAD
        if wanted.words or wanted.kinds:
            return _NOT
        return _ANY_LOAD if is_load else _BY_CHANCE * (_key(name) in ("amount", "delivery"))

    def _differ_in_unit(self, limit: Limit, column: int) -> bool:
        """Whether both name a unit, and one of the two is not known."""
        own, theirs = unknown_unit(self._stops, column), unknown_unit(limit.sheet, limit.column)
        units = own or self._goods[column].unit, theirs or limit.goods.unit
        return bool((own or theirs) and all(units) and plain(own or "") != plain(theirs or ""))

    def _new_load(self, column: int, limit: Limit) -> Load:
        """The outputs show its name as the unit of its amounts."""
        stops, goods, title = self._stops, self._goods[column], self._stops.name(column)
        unit = goods.unit or limit.goods.unit
        if goods.unit is None and unit == "t":
            amounts = stops.table.numbers_or_nan([column])[:, 0]
            unit = "kg" if are_kilograms(amounts) else unit
        words = [word for word in words_of(title) if not all_concepts_in(word) & NOT_OF_A_NAME]
        names = (
            unit,
            _bracketed(title),
            stops.word_in_cells(column),
            "_".join(words),
            _bracketed(limit.name),
        )
        name = next(filter(None, (*names, "_".join(limit.goods.words))), "demand")
        if name_key(title) == "demand":
            name = "demand"
        if any(name == load.name for load in self._loads.values()):
            name = f"{'_'.join(words_of(title))}_{column + 1}"
        return Load(name, unit)

    def _give_role(self, load: Load, column: int) -> None:
        goods, others = self._goods[column], self._goods.items()
        is_pickup = column in self._pickups
        counts = [c for c, each in others if each.kinds & goods.concepts & COUNTED]
        counts = counts or [c for c, each in others if "quantity" in each.kinds]
        counts = counts or [c for c, each in others if each.kinds & COUNTED]
        is_each = goods.is_for_each and len(counts) == 1
        if self._pieces and goods.kinds & {"weight", "volume"} and "total" not in goods.concepts:
            counts, is_each = self._pieces, True
        role = load.role("pickup" if is_pickup else "demand") + ("_each" if is_each else "")
        key = self._stops.give(role, column)
        (load.pickups if is_pickup else load.deliveries).append(key)
        if is_each:
            load.times[key] = self._stops.give("quantity", counts[0])

    def _add_pickup(self, column: int) -> None:
        """It goes with the deliveries of the same goods, or else with the main ones."""
        goods, loads = self._goods[column], self._loads
        if goods.words or goods.kinds:
            alike = [
                load
                for (first, *_), load in loads.items()
                if goods.kinds & self._goods[first].kinds
                or (goods.words and goods.words == self._goods[first].words)
            ]
        else:
            alike = [load for load in loads.values() if len(loads) == 1 or load.name == "demand"]
        is_load = is_like_a_load(self._stops, column) or not self._stops.sample(column)
        if len(alike) == 1 and is_load:
            self._give_role(alike[0], column)


def _key(name: str) -> str:
    return plain(name_key(name))


def _bracketed(name: str) -> str:
    return _key(unit_in_brackets(name) or "")
