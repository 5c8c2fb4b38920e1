"""Matching a plan to today's stops by another column, as when the order numbers are new."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from learnopt.io.text import shown
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.read.formats.plan_json import DEPARTURE
from learnopt.problems.vrp.read.formats.plan_table import Listing
from learnopt.routing.own_columns import COORDINATES, own_columns
from learnopt.routing.stop_finder import Entry, StopFinder, column_key, value_key

_NO_VISITS = ("start", "end", "break", "reload", "line", DEPARTURE)


def by_shared_column(instance: VRP, listing: Listing, stops: StopFinder) -> Listing:
    """With today's labels, if a column that both have finds over twice as many stops as theirs."""
    entries = list(listing.entries)
    lines = [line for line, e in enumerate(entries) if e.vehicle and e.step not in _NO_VISITS]
    visits = [entries[line] for line in lines]
    by_label = sum(bool(stops.labels.find(entry.label)) for entry in visits)
    if 2 * by_label >= len(visits):
        return listing
    matches = list(_matches(instance, visits))
    title, found = max(matches, key=lambda match: len(match[1]), default=("", {}))
    if len(found) <= 2 * by_label:
        return listing
    labels = dict(zip(found, instance.labels_of(list(found.values())), strict=True))
    for visit, stop in found.items():
        entries[lines[visit]] = visits[visit]._replace(label=labels[visit], position=stop)
    return Listing(entries, [*listing.notes, f"Stops were matched by {shown(title)}."])


def _matches(instance: VRP, visits: Sequence[Entry]) -> Iterator[tuple[str, dict[int, int]]]:
    """For each way to tell today's stops apart, its name and the stop of each visit it finds."""
    own = own_columns(instance.locations)
    clients = instance.clients.tolist()
    columns = [[value_key(str(cell or "")) for cell in cells] for cells in own.at(clients)]
    keys = [column_key(name) for name in own.header]
    rules = [name for name, role in instance.columns.get("stops", {}).items() if role != "note"]
    axes = [column for column, key in enumerate(keys) if key in COORDINATES]
    texts = [[c] for c, name in enumerate(own.header) if c not in axes and name not in rules]
    for chosen in filter(None, [*texts, axes]):
        today = defaultdict(list)
        for row, stop in enumerate(clients):
            today[tuple(columns[column][row] for column in chosen)].append(stop)
        today.pop(("",), None)
        # A column whose cells repeat, such as a town, groups the stops and does not name them.
        if 2 * len(today) <= len(clients):
            continue
        found = {}
        for line, entry in enumerate(visits):
            cells = (entry.cells.get(keys[column], entry.label) for column in chosen)
            if free := today.get(tuple(map(value_key, cells))):
                found[line] = free.pop(0)
        yield " and ".join(own.header[column] for column in chosen), found
