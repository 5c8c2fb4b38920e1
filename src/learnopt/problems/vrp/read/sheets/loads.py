"""Which column of the stops each capacity limits."""

import math
import re
from dataclasses import dataclass
from difflib import get_close_matches

from learnopt.core.capacity import split_capacities
from learnopt.core.errors import InputError
from learnopt.io.tables.cells import cell_of
from learnopt.io.tables.names import has_word, name_key, words_of
from learnopt.io.tables.notation import refuse_ambiguous
from learnopt.io.text import as_argument, shown
from learnopt.problems.vrp.model.validity import MAX_LOADS
from learnopt.problems.vrp.read.sheets.sheet import Sheet

USUAL_LOADS = (
    *("demand", "load", "weight", "kg", "lbs", "volume", "m3", "quantity", "qty", "units"),
    *("parcels", "packages", "pallets", "boxes", "crates", "amount", "delivery"),
)
_CAPACITY = ("capacity", "cap", "payload")
_LIMIT = (*_CAPACITY, "max", "maximum", "limit")
_FILLERS = ("vehicle", "van", "truck", "in", "of")
_RATES = ("per", "price", "cost")
_PICKUP = ("pickup", "pickups")


@dataclass
class Load:
    name: str
    """In both sheets, its columns have roles that are made of this."""
    capacity: float | None = None
    """That of --capacity, for the vehicles that have none of their own."""

    def role(self, kind: str) -> str:
        """For `demand`, `pickup` or `capacity`."""
        return kind if self.name == "demand" else f"{kind}_{self.name}"


def find_loads(stops: Sheet, vehicles: Sheet, given: object) -> list[Load]:
    """The loads of the vehicles' columns and of --capacity. It gives their columns their roles."""
    finder = _Finder(stops)
    limits: list[tuple[str, str, Sheet, int]] = []
    for column in vehicles.free_columns():
        title = vehicles.header[column]
        words = [word for word in words_of(title) if word not in (*_LIMIT, *_FILLERS)]
        name = "_".join(words)
        is_load = has_word(title, _LIMIT) and (name == "load" or finder.columns_of(name))
        if (is_load or has_word(title, _CAPACITY)) and any(vehicles.column(column)):
            limits.append((name, _bracketed(title), vehicles, column))
    for called, amount in split_capacities(given):
        refuse_ambiguous("--capacity", amount, stops.table)
        cells = {called or "capacity": cell_of(amount) or "nothing"}
        limits.append((called or "", "", Sheet.of_option("--capacity", cells, stops.faults), 0))
    if len(limits) > 2 * MAX_LOADS:
        raise InputError(f"{stops.table.path}: its loads are over the limit of {MAX_LOADS}.")
    # Those with no name come last, and take a column that is left.
    for name, unit, sheet, column in sorted(limits, key=lambda limit: not any(limit[:2])):
        load = finder.load_of(name, unit, sheet, column)
        if sheet is not vehicles:
            capacity = sheet.amounts(sheet.header[0], math.inf)[0]
            if load is not None:
                load.capacity = float(capacity)
        elif load is None or load.role("capacity") in vehicles.roles:
            vehicles.roles[f"capacity {column}"] = column
            if load is not None:
                vehicles.fault(None, f"two columns give the capacity for {load.name}. Keep one.")
        else:
            vehicles.roles[load.role("capacity")] = column
    return finder.all_loads()


def unlimited_loads(stops: Sheet) -> list[str]:
    """A note for each column that is called like a load, and is only carried along."""
    numeric = stops.table.numeric_columns()
    titles = [stops.header[column] for column in stops.free_columns() if column in numeric]
    return [no_limit_on(title) for title in titles if _is_usual(title)]


def no_limit_on(load: str) -> str:
    option = f"--capacity {as_argument(f'{load}=C')}"
    return f"there is no limit on {load}: a vehicle may get any amount, unless you give {option}"


def _is_usual(title: str) -> bool:
    """For a column of numbers. `amount` and `delivery` are as often money and ids."""
    words = (*words_of(title), _bracketed(title))
    return any(word in USUAL_LOADS[:-2] for word in words) and not has_word(title, _RATES)


class _Finder:
    def __init__(self, stops: Sheet) -> None:
        self._stops, self._loads = stops, dict[int, Load]()
        self._columns = stops.free_columns()
        self._pickups = [c for c in self._columns if _is_pickup(stops.header[c])]

    def columns_of(self, name: str, pickups: bool = False) -> list[int]:
        """Those that have this name, or else have it as a word or a unit: `weight (kg)`."""
        header, key = self._stops.header, name_key(name)
        columns = [c for c in self._columns if (c in self._pickups) == pickups]
        exact = [c for c in columns if name_key(header[c]) == key]
        worded = [
            column
            for column in columns
            if key
            in (*words_of(header[column]), _bracketed(header[column]), _after_kind(header[column]))
            and not has_word(header[column], _RATES)
        ]
        return (exact or worded) if key else []

    def load_of(self, name: str, unit: str, sheet: Sheet, column: int) -> Load | None:
        """None, with a fault, unless just one column can be meant."""
        header, wanted = self._stops.header, name or unit
        found = self.columns_of(wanted) or self.columns_of(wanted, pickups=True)
        if not found and name in ("", "load", "demand"):
            found, wanted = self._usual(), ""
        subject = "it" if sheet.table.lines[0] < 0 else f"the column {shown(sheet.header[column])}"
        if len(found) != 1:
            sheet.fault(None, f"{subject} {self._why_not(wanted, found, subject == 'it')}")
            return None
        title = header[found[0]]
        own = _bracketed(title)
        if unit and own and unit != own:
            sheet.fault(None, f"{subject} and the stops' {shown(title)} differ in their units.")
        called = own or wanted or unit or "_".join(words_of(title))
        called = "demand" if called in ("load", *_PICKUP) else called
        if found[0] not in self._loads and any(called == x.name for x in self._loads.values()):
            called = f"{'_'.join(words_of(title))}_{found[0] + 1}"
        return self._loads.setdefault(found[0], Load(called))

    def all_loads(self) -> list[Load]:
        """With `demand` and `pickup`, which are loads even if no capacity limits them."""
        stops, loads = self._stops, self._loads
        plain = [c for c in self._pickups if not _after_kind(stops.header[c]) and c not in loads]
        demand = [c for c in self._columns if name_key(stops.header[c]) == "demand"]
        for column in (demand or ([] if loads else plain))[:1]:
            if any(stops.column(column)) and all(x.name != "demand" for x in loads.values()):
                loads.setdefault(column, Load("demand"))
        for column, load in loads.items():
            stops.roles[load.role("pickup" if column in self._pickups else "demand")] = column
        for column, load in loads.items():
            own = self.columns_of(stops.header[column], True) or self.columns_of(load.name, True)
            is_main = len(loads) == 1 or column in demand
            for pickup in (own or plain * is_main)[:1]:
                if pickup not in stops.roles.values():
                    stops.roles.setdefault(load.role("pickup"), pickup)
        return [loads[column] for column in sorted(loads)]

    def _usual(self) -> list[int]:
        header, numeric = self._stops.header, self._stops.table.numeric_columns()
        usual = [
            column
            for column in self._columns
            if name_key(header[column]) in USUAL_LOADS
            or (column in numeric and has_word(header[column], USUAL_LOADS[:-2]))
        ]
        usual = [c for c in usual if c not in self._pickups and any(self._stops.column(c))]
        left = [column for column in usual if column not in self._loads]
        return self.columns_of("demand") or left or usual or self._pickups

    def _why_not(self, name: str, found: list[int], is_option: bool) -> str:
        table = self._stops.table
        numeric = [table.column_name(c) for c in table.numeric_columns() if c in self._columns]
        titles = [table.column_name(column) for column in found or self._usual()]
        nearest = get_close_matches(name[:100], numeric, 1) or titles
        if found:
            cause = f"could limit {' or '.join(map(shown, titles[:4]))} of the stops."
        else:
            cause = f"limits {shown(name or 'demand')}, and the stops have no such column."
        if not nearest:
            return f"{cause} Their columns are: {table.listed_header()}."
        option = f"--capacity {as_argument(f'{nearest[0]}=C')}"
        example = option if is_option else f"capacity_{nearest[0]}"
        return f"{cause} Name the column that it limits, as in {example}."


def _bracketed(title: str) -> str:
    return name_key("".join(re.findall(r"[(\[]([^)\]]*)", title)[:1]))


def _is_pickup(title: str) -> bool:
    return has_word(title, _PICKUP) or name_key(title).startswith("pickup")


def _after_kind(title: str) -> str:
    """The name of the load in `pickup_kg`."""
    return re.sub(r"^(pickups?|demand|delivery)", "", name_key(title))
