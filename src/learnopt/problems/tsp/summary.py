"""A tour in a few lines, for people."""

import math

from learnopt.core.result import Result
from learnopt.io.tables.times import as_clock
from learnopt.problems.tsp.instance import TSP
from learnopt.routing.metrics import Metric
from learnopt.routing.travel_notes import travel_notes
from learnopt.routing.units import SECONDS

_MOST_STOPS_SHOWN = 40


def summary(instance: TSP, result: Result) -> list[str]:
    assert result.labels is not None
    assert result.objective is not None
    stops = result.labels if instance.open else [*result.labels, result.labels[0]]
    if instance.size > _MOST_STOPS_SHOWN:
        stops = [*stops[:6], f"... {len(stops) - 9:,} more ...", *stops[-3:]]
    axes = "x, y, z" if instance.points is not None and instance.points.shape[1] == 3 else "x, y"
    measure = f" (straight lines between {axes})" if instance.metric is Metric.EXACT else ""
    first = headline(instance, result.objective) + measure
    saving = _saving(instance, result.objective)
    return [first, " -> ".join(stops), *saving, *travel_notes(instance)]


def headline(instance: TSP, length: float) -> str:
    route = "path" if instance.open else "round trip"
    stops = f"{instance.size:,} stop{'s' * (instance.size > 1)}"
    return f"{route} of {stops}, length {amount(length, instance.unit)}"


def amount(length: float, unit: str | None) -> str:
    """Whole numbers in full, others to two decimals or four digits, and times as on a clock too."""
    if length == round(length) and abs(length) < 1e18:
        number = f"{length:.0f}"
    else:
        number = f"{length:.2f}" if 100 <= abs(length) < 1e18 else f"{length:.4g}"
    if unit in SECONDS and (minutes := length * SECONDS[unit] / 60) >= 1:
        return f"{number} {unit} = {as_clock(minutes)} h"
    return f"{number} {unit}" if unit else number


def _saving(instance: TSP, length: float) -> list[str]:
    try:
        listed = instance.evaluate(instance.given_order())
    except AssertionError:
        return []
    if math.isclose(listed, length):
        return ["no shorter than the order given"] if instance.size > 3 else []
    if not 0 <= length < listed:
        return []
    percent = min(100 * (1 - length / listed), 99.9 if length else 100)
    return [f"{percent:.3g}% shorter than the order given, {amount(listed, instance.unit)}"]
