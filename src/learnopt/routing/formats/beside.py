"""Stops from one file with their costs from another, which may have more stops."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.core.errors import InputError
from learnopt.io.tables.faults import refuse_all
from learnopt.io.tables.names import has_word
from learnopt.io.text import did_you_mean, shown
from learnopt.routing import checks, sparse
from learnopt.routing.formats.matrix import match_labels
from learnopt.routing.formats.replies import PartlyPlaced
from learnopt.routing.locations import Locations, Measure
from learnopt.routing.metrics import EARTH_RADIUS_KM, Metric, unit_vectors

_ID_WORDS = ("id", "code", "no", "nr", "number", "customer", "stop", "node")
_SNAP_KM = 0.5
"""A routing service moves each stop to the nearest road. This far is always believed."""
_SAME_PLACE_KM = 0.1
"""Among more places than there are stops, the nearest may be a neighbour, so it must be closer."""


def beside(stops: Locations, matrix: Locations, place: object) -> Locations:
    """The stops with a matrix's costs, matched by label, else by coordinates, else in order."""
    assert matrix.costs is not None
    if matrix.labels is not None:
        order = _by_label(stops, list(matrix.labels), place)
    elif matrix.size >= stops.size and (paired := _by_coordinates(stops, matrix, place)):
        order = paired
    elif matrix.size == stops.size:
        order = list(range(matrix.size))
    else:
        raise _mismatch(stops, f"it has {stops.size} stops, and {place} has {matrix.size}.")
    checks.check_matrix_size(len(order), stops.name)
    costs = _among(matrix.costs, order)
    points = stops.points if stops.latlon is None else stops.latlon
    return replace(
        stops,
        metric=Metric.MATRIX,
        costs=costs,
        points=points if points is not None and points.size else None,
        geographic=stops.latlon is not None,
        unit=matrix.unit,
        measures={
            name: Measure(costs if values is matrix.costs else _among(values, order), unit)
            for name, (values, unit) in matrix.measures.items()
        },
    )


def numbered(stops: Locations, matrix: Locations, place: object, is_default: bool) -> Locations:
    """A frame with 0, 1, 2... on both axes, with those as labels if the stops' ids are they too.

    pandas gives them to a frame with no labels, so by default they may only count its rows.
    """
    labels = list(map(str, range(matrix.size)))
    ids = [names for names, may_be_key in _other_labels(stops, labels) if may_be_key]
    ids = [names for names in [list(stops.labels or ()), *ids] if names and {*names} <= {*labels}]
    if matrix.size != stops.size:
        return replace(matrix, labels=labels if ids else None)
    if ids and not is_default:
        return replace(matrix, labels=labels)
    if any(names != labels and {*names} == {*labels} for names in ids or [_index_of(stops)]):
        raise _either_order(stops, place, "ids" if ids else "index")
    return matrix


def _index_of(stops: Locations) -> list[str]:
    """That of a frame, which keeps each row's number when it is sorted or filtered."""
    table = stops.source
    if not table or table.index is None:
        return []
    return list(map(str, table.index[list(table.lines)].tolist()))


def _either_order(stops: Locations, place: object, key: str) -> InputError:
    by_label = "the matrix as frame.rename_axis('id')"
    if key == "index":
        by_label = f"the stops and {by_label}"
    return InputError(
        f"{stops.name}: the numbers 0, 1, 2... of {place} could be the stops' {key}, or count the "
        f"stops in their present order. To match by {key}, give {by_label}. To match in order, "
        "give the matrix as an array: frame.to_numpy()."
    )


def _among(costs: sparse.CostMatrix, order: list[int]) -> sparse.CostMatrix:
    places, place_of_stop = np.unique(order, return_inverse=True)
    if len(places) == len(order):
        return sparse.among(costs, order)
    return sparse.among(np.asarray(sparse.among(costs, places)), place_of_stop)


def _by_label(stops: Locations, labels: list[str], place: object) -> list[int]:
    own = stops.labels_of(range(stops.size))
    others = list(_other_labels(stops, labels))
    # A column such as a demand may hold the same numbers as the ids by chance.
    columns = [names for names, _ in sorted(others, key=lambda other: not other[1])]
    for names in [own] * (stops.labels is not None) + columns:
        if (order := match_labels(names, labels)) is not None:
            return order
    index = _index_of(stops)
    counted = list(map(str, range(stops.size)))
    if index != counted and len(index) == len(labels) and (order := match_labels(index, labels)):
        if labels == counted:
            raise _either_order(stops, place, "index")
        return order
    if (order := match_labels(own, labels)) is not None:
        return order
    # Labels that only count the stops stand for their positions.
    for first in (0, 1) if not all(map(str.isdecimal, own)) or stops.labels is None else ():
        is_id = any(may_be_key for _, may_be_key in others)
        counted = [str(first + stop) for stop in range(stops.size)]
        if not is_id and (order := match_labels(counted, labels)):
            return order
    keys = [names for names, may_be_key in others if may_be_key]
    return _picked(stops, [own, *keys] if stops.labels is not None else keys, labels, place)


def _other_labels(stops: Locations, labels: list[str]) -> Iterator[tuple[list[str], bool]]:
    """Each column that starts with one of the labels, and whether it reads as the stops' ids."""
    table = stops.source
    known = set(map(checks.label_key, labels))
    for column, cell in enumerate(table.row(0) if table else ()):
        if table and checks.label_key(cell) in known:
            names = table.column(column)
            title = table.column_name(column)
            if checks.label_key(title) in known and len(labels) != stops.size:
                raise table.error(
                    None, f"{shown(title)} could be a header or a stop. Add a header, such as name."
                )
            is_text = column in table.text_columns() and len(set(names)) == len(names)
            yield names, is_text or has_word(title, _ID_WORDS)


def _picked(
    stops: Locations, columns: list[list[str]], labels: list[str], place: object
) -> list[int]:
    """Today's stops among all those of the matrix. Two may be at one of its places."""
    if not columns:
        raise _mismatch(stops, f"it has no column with the labels of {place}.")
    exact: dict[str, list[int]] = {}
    loose: dict[str, list[int]] = {}
    for position, label in enumerate(labels):
        exact.setdefault(label, []).append(position)
        loose.setdefault(checks.label_key(label), []).append(position)
    found = [
        [exact.get(n) or loose.get(checks.label_key(n), []) for n in names] for names in columns
    ]
    counts = [sum(len(positions) == 1 for positions in column) for column in found]
    best = counts.index(max(counts))

    def fault(stop: int, name: str, is_twice: bool) -> InputError:
        cause = f"the stop {shown(name)} is {'twice' if is_twice else 'not'} in {place}."
        return _mismatch(stops, cause + ("" if is_twice else did_you_mean(name, labels)), stop)

    refuse_all(
        fault(stop, name, bool(at))
        for stop, (name, at) in enumerate(zip(columns[best], found[best], strict=True))
        if len(at) != 1
    )
    rivals = (column for column, count in zip(found, counts, strict=True) if count == stops.size)
    if columns[best] != stops.labels and any(column != found[best] for column in rivals):
        raise _mismatch(stops, f"several columns have labels of {place}. Give one to --columns.")
    return [positions[0] for positions in found[best]]


def _by_coordinates(stops: Locations, matrix: Locations, place: object) -> list[int] | None:
    """The sheet may have been sorted since the reply was fetched."""
    theirs = matrix.known_places if isinstance(matrix, PartlyPlaced) else matrix.latlon
    own = None if theirs is None else _as_degrees(stops, theirs)
    if theirs is None or own is None:
        return None
    gaps = _gaps_km(own, theirs)
    rows = np.arange(stops.size)
    is_unknown = np.isnan(theirs[:, 0])
    gaps[:, is_unknown] = 2 * EARTH_RADIUS_KM
    order = gaps.argmin(axis=1)
    limit = np.full(stops.size, _SAME_PLACE_KM)
    if matrix.size == stops.size:
        nearest = gaps[rows, order]
        # A place that the service could not find goes to a stop that is left over.
        gaps[:, is_unknown] = 0
        order = rows
        # Snapping to a road can put a stop's own place a little behind its neighbour's.
        if (gaps.diagonal() > nearest + 3 * np.median(nearest) + 0.001).any() or is_unknown.any():
            from scipy.optimize import linear_sum_assignment

            order = linear_sum_assignment(gaps)[1]
        between = _gaps_km(own, own)
        between[between < 0.001] = np.inf
        limit = np.maximum(_SNAP_KM, between.min(axis=1) / 2)
    off = gaps[rows, order]
    refuse_all(
        _mismatch(stops, f"this stop is {off[stop]:,.1f} km from its place in {place}.", stop)
        for stop in np.flatnonzero(off > limit).tolist()
    )
    return list(order.tolist())


def _as_degrees(stops: Locations, theirs: Floats) -> Floats | None:
    """Columns called x and y, or nothing, are degrees if they fall among the reply's places."""
    if stops.latlon is not None or stops.points is None or stops.points.shape[1] < 2:
        return stops.latlon
    low, high = np.nanmin(theirs, axis=0) - 0.1, np.nanmax(theirs, axis=0) + 0.1
    either = (stops.points[:, 1::-1], stops.points[:, :2])
    enough = 0.75 * np.isfinite(theirs).mean()
    return next((pair for pair in either if ((low < pair) & (pair < high)).mean() > enough), None)


def _gaps_km(origins: Floats, destinations: Floats) -> Floats:
    """Straight through the globe. Shape (origins, destinations)."""
    first, second = (unit_vectors(Metric.GREAT_CIRCLE, side) for side in (origins, destinations))
    return np.asarray(EARTH_RADIUS_KM * np.sqrt(np.maximum(0, 2 - 2 * first @ second.T)))


def _mismatch(stops: Locations, cause: str, stop: int | None = None) -> InputError:
    message = f"{cause} The matrix must have every stop."
    if stops.source is None:
        return InputError(f"{stops.name}: {message}")
    return stops.source.error(stop, message)
