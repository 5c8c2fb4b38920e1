"""What stops and costs must satisfy, whether they come from a file or from Python."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from operator import length_hint
from typing import Any

import numpy as np

from learnopt.core.arrays import Bools, Floats
from learnopt.core.errors import InputError
from learnopt.io.tables.faults import refuse_all

MAX_STOPS = 2_000_000
MAX_MATRIX_STOPS = 10_000
MAX_NUMBER = 1e100
"""Squares and sums of numbers up to this are far from overflowing."""

_composed = partial(unicodedata.normalize, "NFC")

Fault = Callable[[int, str], InputError]
"""Makes the error for a row, which a file's reader turns into a line."""


def at_row(row: int, message: str) -> InputError:
    return InputError(f"Row {row}: {message}")


def check_size(size: int, place: object) -> None:
    if size > MAX_STOPS:
        raise InputError(f"{place}: {size:,} stops are over the limit of {MAX_STOPS:,}.")


def check_matrix_size(size: int, place: object) -> None:
    if size > MAX_MATRIX_STOPS:
        raise InputError(
            f"{place}: a cost matrix of {size:,} stops is over the limit of {MAX_MATRIX_STOPS:,}. "
            "The method search solves larger instances from their coordinates."
        )


def check_points(points: Floats, fault: Fault) -> None:
    def unusable(row: int) -> InputError:
        value = points[row, usable[row].argmin()]
        cause = f"over the limit of {MAX_NUMBER:g}" if np.isfinite(value) else "not a finite number"
        return fault(row, f"the coordinate {value:g} is {cause}.")

    usable = np.abs(points) <= MAX_NUMBER
    if not usable.all():
        refuse_all(map(unusable, np.flatnonzero(~usable.all(axis=1)).tolist()))


def check_degrees(
    points: Floats, fault: Fault, hint: str = "Are the lat and lon columns swapped?"
) -> None:
    """`hint` follows the message about a latitude."""

    def outside(row: int) -> InputError:
        lat, lon = points[row]
        if abs(lat) > 90:
            return fault(row, f"latitude {lat:.10g} is outside -90..90. {hint}")
        return fault(row, f"longitude {lon:.10g} is outside -180..360. Give decimal degrees.")

    bad = (np.abs(points[:, 0]) > 90) | (points[:, 1] < -180) | (points[:, 1] > 360)
    refuse_all(map(outside, np.flatnonzero(bad).tolist()))


def are_costs(values: Floats) -> Bools:
    return np.asarray(((values >= -MAX_NUMBER) & (values <= MAX_NUMBER)) | (values == np.inf))


def settle_costs(costs: Floats, fault: Fault) -> Floats:
    """Zero the diagonal in place, and refuse any other cost that is not a number or inf."""
    np.fill_diagonal(costs, 0)
    usable = are_costs(costs)
    if not usable.all():
        row, column = divmod(int(usable.argmin()), len(costs))
        value = costs[row, column]
        cause = f"over the limit of {MAX_NUMBER:g}" if np.isfinite(value) else "not a cost"
        raise fault(row, f"{value:g} is {cause}. Write inf for a leg that cannot be used.")
    return costs


def as_points(given: Any, widths: tuple[int, ...]) -> Floats:
    points = _as_array(given, "points", np.nan)
    if points.shape[1] not in widths:
        raise InputError(
            f"The points have shape {points.shape}. Give a row of "
            f"{' or '.join(map(str, widths))} coordinates for each stop."
        )
    check_size(len(points), "The points")
    check_points(points, at_row)
    return points


def as_costs(given: Any) -> Floats:
    check_matrix_size(length_hint(given), "The costs")
    costs = _as_array(given, "costs", np.inf)
    if costs.shape[0] != costs.shape[1]:
        raise InputError(f"The costs have shape {costs.shape}, and a matrix must be square.")
    return settle_costs(costs, at_row)


def as_labels(given: Iterable[object] | None, size: int) -> list[str] | None:
    labels = None if given is None else list(map(str, given))
    if labels is not None and len(labels) != size:
        raise InputError(f"There are {size} stops but {len(labels)} labels. Give one for each.")
    return labels


def label_key(label: str) -> str:
    """A label without the differences that people do not mean: case, spacing, accents' encoding."""
    return spelling(label).casefold()


def label_keys(labels: Sequence[str]) -> list[str]:
    """`label_key` of each."""
    return list(map(str.casefold, map(" ".join, map(str.split, map(_composed, labels)))))


def spelling(label: str) -> str:
    """A label without the differences that people cannot see."""
    return " ".join(_composed(label).split())


def _as_array(given: Any, what: str, missing: float) -> Floats:
    """A copy as rows of floats, with `missing` for None and for masked entries."""
    try:
        raw = np.asarray(given)
    except ValueError:
        _check_even(given)
        raise InputError(f"The {what} must be rows of numbers.") from None
    if raw.ndim == 1 and raw.dtype == object:
        _check_even(raw)
    if raw.size == 0:
        raise InputError(f"The {what} are empty. A tour needs at least one stop.")
    if raw.ndim != 2 or raw.dtype.kind in "cmM":
        raise InputError(f"The {what} must be rows of real numbers, one row for each stop.")
    try:
        numbers = raw.astype(np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"The {what} must be numbers: {error!s:.80}.") from None
    if raw.dtype == object:
        numbers[np.equal(raw, np.array(None))] = missing
    if type(given) is not np.ndarray and np.ma.isMaskedArray(given):
        numbers[np.ma.getmaskarray(given)] = missing
    return numbers


def _check_even(rows: Iterable[Any]) -> None:
    lengths = [len(row) if hasattr(row, "__len__") else 1 for row in rows]
    for row in (row for row, length in enumerate(lengths) if length != lengths[0]):
        raise at_row(row, f"it has {lengths[row]} entries, and row 0 has {lengths[0]}.") from None
