"""Each stop's likeliest predecessors and successors, and the stops that are ruined with it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learnopt.core.arrays import Floats, Ints
from learnopt.problems.vrp.model.instance import VRP
from learnopt.routing.metrics import GLOBE, unit_vectors

WIDTH, ADJACENT = 32, 48
_PAIRS_AT_ONCE = 2**16
_ALL_PAIRS_UP_TO = 1500
_WAITING, _LATENESS = 0.2, 1.0


class Neighbours(NamedTuple):
    """Rows are the instance's clients, in order. Entries are positions of stops, best first."""

    lists: Ints
    """Shape (clients, 2, width): predecessors, and successors."""
    distances: Floats
    proximities: Floats
    adjacent: Ints
    """Shape (clients, width)."""
    remoteness: Floats
    """Shape (2, stops): the distance from the nearest depot, and back to one."""
    undirected: bool
    """A stretch of a route is as good backwards."""


def is_timed(instance: VRP) -> bool:
    """Whether the time of day can make a stop late."""
    return bool(np.isfinite(instance.stops.windows[instance.clients, 1]).any())


def find_neighbours(instance: VRP) -> Neighbours:
    """Ranked by Vidal's proximity: the distance, and the waiting or lateness that a leg forces.

    A lone stop is its own neighbour.
    """
    clients, timed = instance.clients, is_timed(instance)
    candidates, count = _candidates(instance, timed)
    width, ruined = (max(1, min(most, count - 1)) for most in (WIDTH, ADJACENT))
    undirected = instance.locations.symmetric and not timed
    shape, rows = (len(clients), 2, width), max(1, _PAIRS_AT_ONCE // count)
    ranked = np.empty(shape, np.int64), np.empty(shape), np.empty(shape)
    adjacent = np.empty((len(clients), ruined), np.int64)
    speed = _usual_speed(instance) if timed else 0.0
    for first in range(0, len(clients), rows):
        part = slice(first, first + rows)
        stops, others, sides = clients[part, None], candidates(part), []
        for side, (a, b) in enumerate([(others, stops), (stops, others)][: 2 - undirected]):
            distances, durations = instance.legs(a, b)
            misfit = speed * _misfit(instance, a, b, durations) if timed else 0.0
            sides.append(np.where(a == b, np.nan, distances + misfit))
            chosen = _least(sides[-1], ruined if undirected else width)
            for into, values in zip(ranked, (others, distances, sides[-1]), strict=True):
                into[part, side : side + 1 + undirected] = _pick(values, chosen[:, :width])[:, None]
        adjacent[part] = _pick(others, chosen if undirected else _least(np.minimum(*sides), ruined))
    return Neighbours(*ranked, adjacent, _remoteness(instance), undirected)


def _remoteness(instance: VRP) -> Floats:
    stops, remoteness = np.arange(instance.size), np.full((2, instance.size), np.inf)
    for side, name in enumerate(("start", "end")):
        depots = {getattr(vehicle, name) for vehicle in instance.fleet} - {None}
        depots.update(depot for vehicle in instance.fleet for depot in vehicle.reload_at)
        for depot in depots or {0}:
            ends = (stops, np.array(depot)) if side else (np.array(depot), stops)
            remoteness[side] = np.minimum(remoteness[side], instance.legs(*ends)[0])
    return remoteness.clip(max=remoteness.max(where=np.isfinite(remoteness), initial=0))


def _candidates(instance: VRP, timed: bool) -> tuple[Callable[[slice], Ints], int]:
    """What gives some clients' candidates, and how many each has."""
    clients, locations = instance.clients, instance.locations
    if locations.costs is not None or len(clients) <= _ALL_PAIRS_UP_TO:
        everyone = np.broadcast_to(clients, (len(clients), len(clients)))
        return everyone.__getitem__, len(clients)
    from scipy.spatial import KDTree

    assert locations.points is not None
    points = locations.points[clients]
    points = unit_vectors(locations.metric, points) if locations.metric in GLOBE else points
    tree, count = KDTree(points), 3 * ADJACENT if timed and len(points) < 30_000 else ADJACENT + 1
    return lambda part: clients[tree.query(points[part], count)[1]], count


def _misfit(instance: VRP, a: Ints, b: Ints, durations: Floats) -> Floats:
    (opens, closes), busy = instance.stops.windows.T, instance.stops.service[a] + durations
    with np.errstate(invalid="ignore"):
        waiting, lateness = opens[b] - closes[a] - busy, opens[a] + busy - closes[b]
    return np.asarray(_WAITING * np.fmax(waiting, 0) + _LATENESS * np.fmax(lateness, 0))


def _usual_speed(instance: VRP) -> float:
    """Distance for each unit of time."""
    distances, durations = instance.legs(instance.clients, np.roll(instance.clients, 1))
    usable = np.isfinite(distances) & np.isfinite(durations) & (durations > 0)
    return float(np.median(distances[usable] / durations[usable])) if usable.any() else 1.0


def _least(values: Floats, count: int) -> Ints:
    """The columns of each row's least values, in order. NaN comes last."""
    if values.shape[1] < 2 * count + 2:
        return np.argsort(values, axis=1, kind="stable")[:, :count]
    chosen = np.argpartition(values, count, axis=1)[:, :count]
    return _pick(chosen, np.argsort(_pick(values, chosen), axis=1, kind="stable"))


def _pick(values: NDArray[Any], columns: Ints) -> NDArray[Any]:
    return np.take_along_axis(values, columns, axis=1)
