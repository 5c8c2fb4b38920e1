"""The stop that a cell or an option names."""

from collections import defaultdict

from learnopt.core.errors import InputError
from learnopt.problems.vrp.read.sheets.sheet import Sheet
from learnopt.routing.checks import label_key
from learnopt.routing.locations import Locations


class Labels:
    def __init__(self, locations: Locations) -> None:
        self._locations = locations
        self._stops: dict[str, list[int]] = defaultdict(list)
        self._errors: dict[str, str] = {}

    def find(self, sheet: Sheet, role: str, row: int) -> int | None:
        """None, with a fault, unless just one stop has the label in this cell."""
        label, locations = sheet.cells(role)[row], self._locations
        if not self._stops:
            for stop, text in enumerate(locations.labels_of(range(locations.size))):
                self._stops[label_key(text)].append(stop)
        if len(found := self._stops.get(label_key(label), [])) == 1:
            return found[0]
        if label not in self._errors:
            try:
                return locations.position_of(label, "")
            except InputError as error:
                self._errors[label] = str(error).removeprefix(f"{locations.name}: ")
        sheet.fault(row, sheet.title(role) + self._errors[label])
        return None
