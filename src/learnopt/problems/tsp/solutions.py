"""Someone else's tour: reading it, what it breaks, and the whole tour that it can become."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from learnopt.core.arrays import Ints
from learnopt.core.errors import InputError
from learnopt.core.result import Check
from learnopt.io.json_text import parse_json
from learnopt.io.source import Source
from learnopt.io.tables.names import name_key
from learnopt.io.tables.table import SAMPLE_ROWS, Table
from learnopt.io.text import shown
from learnopt.problems.tsp.formats import tsplib
from learnopt.problems.tsp.instance import TSP
from learnopt.routing.checks import MAX_STOPS
from learnopt.routing.formats.maps import geojson_table, gpx_table, is_geojson
from learnopt.routing.formats.tsplib import KeywordFile
from learnopt.routing.own_columns import COORDINATES
from learnopt.routing.stop_finder import Entry, StopFinder, column_key

_SEQUENCES = ("order", "sequence", "seq", "position")
_MOST_INSERTION_LEGS = 50_000_000
"""A start that lacks more stops than this allows for is no better than the search's own."""


class ReadTour(NamedTuple):
    stops: list[int]
    """Some may be missing, or there twice."""
    unknown: list[str]


def read_solution(instance: TSP, source: Source) -> ReadTour:
    path, text = source.path, (source.text or "").lstrip()
    if source.suffix == ".tour" or tsplib.recognises(text[:4096]):
        return _from_tsplib(instance, path, source.text or "")
    if source.suffix == ".gpx":
        return _from_table(instance, gpx_table(path, text))
    if source.suffix not in (".json", ".geojson") and not text.startswith("{"):
        return _from_table(instance, source.table)
    document = parse_json(path, source.text or "")
    if is_geojson(document):
        return _from_table(instance, geojson_table(path, document))
    given = document if isinstance(document, dict) else {"solution": document}
    if not isinstance(labels := given.get("labels"), list):
        return _as_read(instance, given.get("solution"), f"{path}: its solution")
    hints = given.get("solution")
    hints = hints if isinstance(hints, list) and len(hints) == len(labels) else [None] * len(labels)
    names = list(map(str, labels))
    return _from_lines(
        StopFinder(instance), names, lambda n: Entry("", names[n], position=hints[n])
    )


def check_solution(instance: TSP, solution: Any) -> Check:
    stops, unknown = _as_read(instance, solution)
    if len(stops) > 1 and stops[0] == stops[-1] and not instance.open:
        stops = stops[:-1]
    order, visits = np.array(stops, np.int64), Counter(stops)
    names = instance.labels_of(range(instance.size))
    violations = [
        *(f"{shown(label)} is not a stop of {instance.name}." for label in unknown),
        *(f"{shown(names[stop])} is visited {n} times." for stop, n in visits.items() if n > 1),
        *(
            f"{shown(name)} is not visited."
            for stop, name in enumerate(names)
            if stop not in visits
        ),
    ]
    if not stops:
        return Check(None, violations)
    # A round trip may be written from any of its stops.
    for verb, wanted, found in (("start", instance.start, 0), ("end", instance.end, -1)):
        if instance.open and wanted is not None and wanted != stops[found]:
            violations.append(f"The tour must {verb} at {shown(names[wanted])}.")
    origins, destinations = instance.legs_of(order)
    costs = instance.leg_costs(origins, destinations)
    for leg in np.flatnonzero(costs == np.inf).tolist():
        origin, destination = shown(names[origins[leg]]), shown(names[destinations[leg]])
        violations.append(f"The leg from {origin} to {destination} cannot be used.")
    legs = (
        {*zip(origins.tolist(), destinations.tolist(), strict=True)} if instance.fixed_edges else ()
    )
    for a, b in instance.fixed_edges:
        if (a, b) not in legs and not (instance.symmetric and (b, a) in legs):
            violations.append(
                f"The fixed leg from {shown(names[a])} to {shown(names[b])} is left out."
            )
    length = float(costs.sum())
    return Check(length if length < np.inf else None, violations)


def starting_tour(instance: TSP, solution: Any) -> Ints | None:
    """With each missing stop where it adds least. None if that breaks a rule."""
    ends = [stop for stop in (instance.start, instance.end) if instance.open and stop is not None]
    kept = [stop for stop in dict.fromkeys(_as_read(instance, solution).stops) if stop not in ends]
    first = [instance.start] if instance.start in ends else []
    order: Ints = np.array([*first, *kept, *ends[len(first) :]], np.int64)
    missing = np.setdiff1d(np.arange(instance.size), order)
    if not len(order) or len(missing) * instance.size > _MOST_INSERTION_LEGS:
        return None
    for stop in missing:
        order = np.insert(order, _cheapest_place(instance, order, stop), stop)
    order = instance.as_solution(order)
    try:
        instance.evaluate(order)
    except AssertionError:
        return None
    return order


def _cheapest_place(instance: TSP, order: Ints, stop: int) -> int:
    new = np.full(len(order), stop)
    to_it, from_it = instance.leg_costs(order, new), instance.leg_costs(new, order)
    with np.errstate(invalid="ignore"):
        added = to_it + np.roll(from_it, -1) - instance.leg_costs(order, np.roll(order, -1))
    in_front = from_it[0] if instance.open and instance.start is None else np.inf
    if instance.open:
        added[-1] = to_it[-1] if instance.end is None else np.inf
    return int(np.nan_to_num(np.append(in_front, added), nan=np.inf).argmin())


def _as_read(instance: TSP, solution: Any, subject: str = "A tour") -> ReadTour:
    if isinstance(solution, ReadTour):
        return solution
    stops: list[Any] = list(solution) if isinstance(solution, list | tuple | np.ndarray) else [None]
    if not all(isinstance(stop, int | np.integer) for stop in stops):
        raise InputError(f"{subject} must be a list of the stops' positions, from 0.")
    unknown = [f"position {stop}" for stop in stops if not 0 <= stop < instance.size]
    return ReadTour([int(stop) for stop in stops if 0 <= stop < instance.size], unknown)


def _from_tsplib(instance: TSP, path: Path, text: str) -> ReadTour:
    numbers = KeywordFile(path, text).numbers("TOUR_SECTION", 2 * MAX_STOPS).tolist()
    numbers = numbers[: numbers.index(-1)] if -1 in numbers else numbers
    stop_of = {number: stop for stop, number in enumerate(tsplib.node_numbers(instance))}
    unknown = [f"{number:.15g}" for number in numbers if number not in stop_of]
    return ReadTour([stop_of[number] for number in numbers if number in stop_of], unknown)


def _from_table(instance: TSP, table: Table) -> ReadTour:
    finder = StopFinder(instance)
    if table.width > 1 or not finder.labels.find(table.cells(0)[0]):
        known = {*map(name_key, finder.header), *_SEQUENCES, "stop", "name"}
        table = table.with_header(known)
    keys = [column_key(name) for name in table.header or [""] * table.width]
    label, rows = _label_column(instance, finder, table, keys), list(range(len(table)))
    # A sheet may have been sorted since it was written. Its numbers then still give the order.
    own, counts = [*map(name_key, finder.header)], {*map(str, range(len(rows) + 1))}
    for column, key in enumerate(keys):
        cells = table.column(column) if key.rstrip("0123456789") in _SEQUENCES else []
        if key not in own and len(counts.intersection(cells)) == len(rows):
            rows.sort(key=list(map(int, cells)).__getitem__)
            break
    written = [""] * len(rows) if label is None else table.column(label)
    labels = list(map(written.__getitem__, rows))

    def entry_at(line: int) -> Entry:
        return Entry("", labels[line], cells=dict(zip(keys, table.row(rows[line]), strict=True)))

    return _from_lines(finder, labels, entry_at)


def _label_column(instance: TSP, finder: StopFinder, table: Table, keys: list[str]) -> int | None:
    """None where stops have no labels, and are known by their coordinates."""
    if (named := column_key(finder.label_column)) in keys:
        return keys.index(named)
    if instance.labels is None and len({*keys} & {*COORDINATES}) > 1:
        return None
    matches = [
        (key not in _SEQUENCES) * sum(bool(finder.labels.find(c)) for c in cells[:SAMPLE_ROWS])
        for key, cells in zip(keys, table.sample_columns, strict=True)
    ]
    if not any(matches):
        wanted = shown(finder.label_column)
        raise table.error(None, f"no column holds the stops' labels. Call one {wanted}.")
    return matches.index(max(matches))


def _from_lines(
    finder: StopFinder, labels: list[str], entry_at: Callable[[int], Entry]
) -> ReadTour:
    stops = finder.take_all(labels, entry_at)
    strangers = (entry_at(line) for line, stop in enumerate(stops) if stop is None)
    unknown = (entry.label or ", ".join(entry.cells.values()) for entry in strangers)
    return ReadTour([stop for stop in stops if stop is not None], list(dict.fromkeys(unknown)))
