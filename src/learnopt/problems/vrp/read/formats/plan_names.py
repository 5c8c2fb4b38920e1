"""Finding today's vehicles by the names that a plan gives them."""

import datetime as dt
import re
from collections.abc import Sequence
from contextlib import suppress

from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.wording import has_several_dates, vehicle_names, vehicle_title
from learnopt.routing.stop_finder import Entry, Names, text_key

_DATE_COLUMNS = ("shiftdate", "date", "day", "datum", "fecha")
_DATED_NAME = re.compile(r"(.* on \w{3}) \d\d? \w{3}")


class VehicleFinder:
    def __init__(self, instance: VRP) -> None:
        self._instance = instance
        self.names = Names(vehicle_names(instance))
        self.has_several_dates = has_several_dates(instance)
        dates = map(instance.vehicle_date, instance.first_vehicles[:-1])
        self._dates = {date for date in dates if date is not None}

    def on_date(self, name: str, written: str) -> str:
        """The name of a driver's shift on a date, or just the name if that is no date."""
        if (date := self._date(written)) is None:
            return name
        return f"{name} on {date:%a} {date.day} {date:%b}"

    def with_dates(self, entries: list[Entry]) -> list[Entry]:
        """Where a plan names only the driver, a column of dates or its times give the shift."""
        if not self.has_several_dates:
            return entries
        first_times: dict[str, str] = {}
        for entry in entries:
            if isinstance(entry.departure, str) and entry.departure:
                first_times.setdefault(entry.vehicle, entry.departure)

        def dated(entry: Entry) -> Entry:
            if self.names.find(entry.vehicle) or _DATED_NAME.match(entry.vehicle):
                return entry
            cells = [first_times.get(entry.vehicle), *map(entry.cells.get, _DATE_COLUMNS)]
            written = next((cell for cell in cells if cell and self._date(cell)), "")
            return entry._replace(vehicle=self.on_date(entry.vehicle, written))

        return list(map(dated, entries))

    def _date(self, written: str) -> dt.date | None:
        """In any order of day, month and year, if that can be only one of the fleet's dates."""
        with suppress(ValueError):
            return dt.date.fromisoformat(written[:10])
        numbers = sorted(int(number) % 100 for number in re.findall(r"[0-9]{1,4}", written)[:3])
        found = [d for d in self._dates if sorted((d.day, d.month, d.year % 100)) == numbers]
        return found[0] if len(found) == 1 else None

    def _by_date(self, names: Sequence[str]) -> dict[str, int]:
        """A week's plan for one of its days, or else last week's plan by its days of the week."""
        titles = [vehicle_title(self._instance, at) for at in range(self._instance.vehicles)]
        for key in (str, _without_date):
            known = Names(list(map(key, titles)))
            found = {name: each[0] for name in names if len(each := known.find(key(name))) == 1}
            if found:
                # Of several weeks, the last counts.
                last_names = {at: name for name, at in found.items()}
                return {name: at for at, name in last_names.items()}
        return {}

    def positions(self, names: Sequence[str]) -> dict[str, int]:
        """Those of the names that stand for a vehicle."""
        fleet = self._instance.fleet
        vehicles = self._instance.vehicles
        found = {name: each[0] for name in names if (each := self.names.find(name))}
        if self._dates and not found:
            found = self._by_date(names)
        is_unnamed = not any(row.name for row in fleet)
        others = [name for name in names if name not in found]
        if is_unnamed or len(fleet) == 1:
            numbers = {name: int(name) for name in others if re.fullmatch(r"[0-9]{1,9}", name)}
            first = 0 if 0 in numbers.values() else 1
            found |= {name: n - first for name, n in numbers.items() if n - first < vehicles}
        # Where all are alike and have no names, it does not matter which is Anna's.
        if is_unnamed and len(fleet) == 1 and not self._instance.only_vehicles:
            free = iter(sorted(set(range(vehicles)) - set(found.values())))
            by_key = {text_key(name): name for name in others if name not in found}
            given = dict(zip(by_key, free, strict=False))
            found |= {name: given[text_key(name)] for name in others if text_key(name) in given}
        return found


def _without_date(name: str) -> str:
    match = _DATED_NAME.fullmatch(name)
    return match[1] if match else name
