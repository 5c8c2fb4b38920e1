"""The places of the stops that are planned, with the costs of any matrix."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from learnopt.core.errors import InputError
from learnopt.io.tables.names import split_columns
from learnopt.problems.vrp.options import FleetOptions
from learnopt.problems.vrp.read.sheets.profiles import profile_key
from learnopt.problems.vrp.read.sheets.rows.choose import Rows
from learnopt.routing.formats.read import own_format, with_matrix
from learnopt.routing.formats.stops import stops_at
from learnopt.routing.locations import Locations
from learnopt.routing.metrics import Metric
from learnopt.routing.options import LocationOptions


def read_locations(rows: Rows, options: FleetOptions) -> tuple[Locations, dict[str, Locations]]:
    """The instance's own, and those of each --matrix NAME=FILE.

    If they cannot be read, only their labels, so that the other faults can still be found.
    """
    table, label = rows.stops.table, rows.layout.label
    labels = None if label is None else table.column(label)
    if labels is None and rows.origins != list(range(len(table))):
        labels = list(map(str, rows.origins))
    found = Locations(Metric.EXACT, np.empty((len(table), 0)), labels=labels, source=table)
    with rows.stops.faults.collecting():
        is_unsaid = (
            table.header is None
            and own_format(options) is None
            and len(split_columns(options.columns)) < 2
        )
        places = replace(
            stops_at(table, rows.layout, not options.matrices, is_unsaid), labels=labels
        )
        costs = {
            name and profile_key(name): _with_costs(places, rows, options, given)
            for name, given in options.matrices.items()
        }
        named = {name: each for name, each in costs.items() if name}
        if None in costs or not named or (options.speed is not None and rows.layout.coordinates):
            return costs.get(None, places), named
        return next(iter(named.values())), named
    return found, {}


def _with_costs(places: Locations, rows: Rows, options: FleetOptions, matrix: object) -> Locations:
    """A matrix with no labels has a row for each row of the sheet, or else for each stop."""
    reading, whole = (
        replace(LocationOptions.among({"format": options.format}), matrix=matrix),
        rows.whole.table,
    )
    if len(rows.origins) < len(whole) and max(rows.origins) < len(whole):
        with suppress(InputError):
            every = stops_at(whole, rows.layout, need_coordinates=False, is_unsaid=False)
            chosen = with_matrix(every, whole.path, reading).among(rows.origins)
            return replace(chosen, labels=places.labels, source=places.source)
    return with_matrix(places, whole.path, reading)
