"""The kernels' stops, with their rules of order and of time.

A shipment is a pair of stops: its pickup and its delivery. If its source is there for nothing else,
that is its pickup. Otherwise the pickup is a further stop at the same place. Pickups that follow
each other there are one visit.
"""

from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.problems.vrp.engine.data import NOBODY, SEGMENT, STOP, TIMING, WINDOW, Records
from learnopt.problems.vrp.engine.drive.limits import widened
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.stops import NO_STOP


class StopTable(NamedTuple):
    stops: Records
    rows: Ints
    """The instance's row that each stands for."""
    deliveries: Floats
    """Shape (stops, loads)."""
    pickups: Floats


def stop_table(instance: VRP, order: Ints, rank: Ints) -> StopTable:
    """The first are the instance's rows in `order`, of which `rank` is the inverse."""
    rules, size = instance.stops, instance.size
    deliveries = np.flatnonzero(rules.picked_up_at != NO_STOP)
    sources = rules.picked_up_at[deliveries]
    is_shared = np.bincount(sources, minlength=size)[sources] > 1
    has_prize = np.isfinite(rules.prizes[sources])
    is_attached = ~instance.is_only_source[sources] | (is_shared & has_prize)
    is_first = np.zeros(len(sources), bool)
    is_first[np.unique(sources, return_index=True)[1]] = True
    is_further = is_attached | ~is_first
    pickups = np.where(is_further, size + np.cumsum(is_further) - 1, rank[sources])
    rows = np.concatenate([order, sources[is_further]])

    stops = np.zeros(len(rows), STOP)
    stops["place"] = rank[rows]
    stops["pickup"] = stops["delivery"] = NOBODY
    stops["pickup"][rank[deliveries]] = pickups
    stops["delivery"][pickups] = rank[deliveries]
    stops["is_attached"][pickups] = is_attached
    stops["visits"] = 1
    stops["visits"][pickups] = ~(is_attached | is_shared)

    is_own = (stops["delivery"] == NOBODY) & ~instance.is_depot[rows]
    delivered = rules.deliveries[rows] * is_own[:, None]
    collected = rules.pickups[rows] * is_own[:, None]
    stops["needs_loading"] = delivered.any(axis=1) & (stops["pickup"] == NOBODY)
    stops["needs_unloading"] = collected.any(axis=1)
    collected[pickups] = rules.deliveries[deliveries]

    _set_losses(instance, stops, rows, is_own)
    return StopTable(stops, rows, delivered, collected)


def _set_losses(instance: VRP, stops: Records, rows: Ints, is_own: Bools) -> None:
    """A pickup that is a visit of its own is left out with its delivery, which pays for both."""
    prizes, priorities = instance.stops.prizes[rows], instance.stops.priorities[rows].astype(float)
    is_required = np.isinf(prizes) & is_own
    prizes = np.where(np.isinf(prizes), 0.0, prizes)
    weights = np.ones(len(rows))
    if instance.priorities_add_up:
        weights += priorities * len(rows)
        priorities[:] = 0
    pickups = np.flatnonzero((stops["delivery"] != NOBODY) & (stops["visits"] == 1))
    deliveries = stops["delivery"][pickups]
    prizes[deliveries] += prizes[pickups]
    weights[deliveries] += weights[pickups] * instance.is_required[rows[pickups]]
    priorities[deliveries] = np.maximum(priorities[deliveries], priorities[pickups])
    stops["prize"] = prizes * is_own
    stops["weight"] = weights * is_required
    stops["level"][is_required] = np.unique(-priorities[is_required], return_inverse=True)[1]

    # A delivery goes in after the stop that its pickup is attached to, and else if it is required.
    stops["turn"] = ~is_required
    attached = np.flatnonzero(stops["is_attached"])
    deliveries, sources = stops["delivery"][attached], stops["place"][attached]
    while (is_early := stops["turn"][deliveries] <= stops["turn"][sources]).any():
        stops["turn"][deliveries[is_early]] = stops["turn"][sources[is_early]] + 1


class TimeTables(NamedTuple):
    timings: Records
    windows: Records
    segments: Records


def time_tables(
    instance: VRP, table: StopTable, stands_alone: Bools, late_fee: float, late_cost: float
) -> TimeTables:
    """A stop `stands_alone` if no other is at its place, so that its setup is certain.

    Lateness that has no cost of its own gets that fee and that cost.
    """
    rules, rows = instance.stops, table.rows
    timings = np.zeros(len(rows), TIMING)
    is_client = ~instance.is_depot[rows]
    for name in ("service", "setup", "release", "max_late", "late_cost"):
        timings[name] = np.where(is_client, getattr(rules, name)[rows], 0.0)
    is_unpriced = (timings["late_cost"] == 0) & (timings["max_late"] > 0)
    timings["late_cost"][is_unpriced] = late_cost
    timings["late_fee"][is_unpriced] = late_fee

    first, last = np.arange(instance.size), np.arange(instance.size)
    more: list[tuple[float, float]] = []
    for stop, several in instance.several_windows.items():
        first[stop] = instance.size + len(more)
        last[stop] = first[stop] + len(several) - 1
        more += several
    timings["first_window"], timings["last_window"] = first[rows], last[rows]
    opens, closes = np.concatenate([rules.windows, np.reshape(more, (-1, 2))]).T
    windows = np.zeros(len(opens), WINDOW)
    windows["opens"], windows["closes"] = opens, widened(closes)

    segments = np.zeros(len(rows), SEGMENT)
    segments["busy"] = (timings["service"] + timings["setup"] * stands_alone) * table.stops[
        "visits"
    ]
    segments["earliest"] = np.maximum(opens[rows], timings["release"]) + segments["busy"]
    segments["latest"] = windows["closes"][rows] + timings["max_late"]
    # An attached pickup comes after the service there, when the window may have closed.
    segments["latest"][table.stops["is_attached"]] = np.inf
    return TimeTables(timings, windows, segments)
