"""The row that a cell or an option names."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from learnopt.core.errors import InputError
from learnopt.io.tables.vocabulary.words import concepts_in
from learnopt.io.text import stem_of
from learnopt.problems.vrp.read.sheets.columns.carrying import without_depot
from learnopt.problems.vrp.read.sheets.sheet import Sheet
from learnopt.routing.checks import label_key, label_keys
from learnopt.routing.locations import Locations
from learnopt.routing.metrics import Metric

_MOST_SHORTENED = 1000


class Labels:
    def __init__(self, stops: Sheet, labels: Sequence[str] | None) -> None:
        """Rows that have no labels are known by position, from 0."""
        self._stops, self._errors = stops, dict[str, str]()
        points, table = np.empty((len(stops), 0)), stops.table
        self._locations = Locations(
            Metric.EXACT, points, labels=labels, name=stem_of(table.path), source=table
        )

    def of(self, row: int) -> str:
        return self._locations.label_of(row)

    def rows_called(self, label: str) -> list[int]:
        """By the label, or else by any column that is carried along, such as an address."""
        key = label_key(label)
        return self._by_label.get(key) or self._by_note.get(key, [])

    def find(self, sheet: Sheet, role: str, row: int, label: str) -> int | None:
        """None, with a fault in this row of the sheet, unless just one stop has the label."""
        found = self.rows_called(label)
        if not found and role == "picked_up_at" and "depot" in concepts_in(sheet.title(role)):
            # The header says the rest: `North` under `Depot` is `North depot`.
            found = self._by_short_name.get(label_key(label), [])
        if len(found) == 1:
            return found[0]
        if label not in self._errors:
            try:
                return self._locations.position_of(label, "")
            except InputError as error:
                self._errors[label] = str(error).removeprefix(f"{self._locations.name}: ")
        sheet.fault(row, sheet.title(role) + self._errors[label])
        return None

    @cached_property
    def _by_label(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, key in enumerate(label_keys(self._locations.labels_of(range(len(self._stops))))):
            rows[key].append(row)
        return rows

    @cached_property
    def _by_note(self) -> dict[str, list[int]]:
        rows: dict[str, set[int]] = defaultdict(set)
        for column in self._stops.notes:
            for row, key in enumerate(label_keys(self._stops.column(column))):
                rows[key].add(row)
        return {key: sorted(found) for key, found in rows.items() if key}

    @cached_property
    def _by_short_name(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = defaultdict(list)
        for key, found in islice(self._by_label.items(), _MOST_SHORTENED):
            rows[without_depot(key)] += found
        return {name: found for name, found in rows.items() if name}
