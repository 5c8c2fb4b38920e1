"""What the guide sees of a leg. Only ratios enter, so the units of distance and time do not."""

from functools import partial
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.search.neighbours import Neighbours
from learnopt.routing.guide.network import Edges

FEATURES = 24
_NEAREST = 5
_TINY = 1e-12


class Legs(NamedTuple):
    """The legs between neighbours, each once.

    If direction matters, a stop is two nodes of the graph: its departure and its arrival.
    """

    graph: Edges
    stops: Ints
    """Shape (legs, 2): positions in the instance."""
    of_neighbours: Ints
    """Shape (clients, 2, width): the leg of each of the first neighbours."""


class _Stops(NamedTuple):
    """By client."""

    scale: Floats
    """Shape (2, clients): the usual distance to a predecessor, and to a successor."""
    closest: Floats
    """The same for the least proximity."""
    remoteness: Floats
    load: Floats
    """As a share of the largest vehicle."""
    opens: Floats
    closes: Floats
    service: Floats
    own: Floats
    """Shape (clients, 8): the features that do not depend on the leg."""
    usual_distance: float
    usual_time: float


def legs_of(instance: VRP, near: Neighbours, width: int) -> Legs:
    clients = instance.clients
    size, width = len(clients), min(width, near.lists.shape[2])
    others = np.searchsorted(clients, near.lists[:, :, :width])
    own = np.broadcast_to(np.arange(size)[:, None, None], others.shape)
    leaves = own < others if near.undirected else np.array([[False], [True]])
    keys = np.where(leaves, own * size + others, others * size + own)
    unique, of_neighbours = np.unique(keys, return_inverse=True)
    pairs, of_neighbours = (
        np.column_stack(np.divmod(unique, size)),
        of_neighbours.reshape(keys.shape),
    )
    ranks, proximities = np.full((len(pairs), 2), float(width)), np.empty(len(pairs))
    ranks[of_neighbours, np.broadcast_to(~leaves, keys.shape).astype(int)] = np.arange(width)
    proximities[of_neighbours] = near.proximities[:, :, :width]
    stops = _measure(instance, near)
    describe = partial(_describe, instance, near.undirected, stops, pairs, ranks, proximities)
    ends = pairs if near.undirected else pairs + np.array([0, size])
    graph = Edges(ends, size * (2 - near.undirected), FEATURES, describe)
    return Legs(graph, clients[pairs], of_neighbours)


def _squash(value: Floats, unit: Floats | float) -> Floats:
    """Linear near 0, and within -1..1."""
    return np.asarray(value / (np.abs(value) + unit + _TINY))


def _finite(values: Floats) -> Floats:
    return np.asarray(np.clip(values, -1e30, 1e30))


def _measure(instance: VRP, near: Neighbours) -> _Stops:
    clients, rules = instance.clients, instance.stops
    scale = _finite(near.distances[:, :, :_NEAREST]).mean(axis=2).T
    usual_distance = float(np.median(scale))
    service = rules.service[clients]
    driving = _finite(instance.legs(clients[:, None], near.lists[:, 1, :_NEAREST])[1])
    usual_time = float(np.median(driving) + service.mean()) + _TINY
    remoteness = near.remoteness[:, clients].mean(axis=0)
    away = remoteness * float(np.median(driving)) / (usual_distance + _TINY)
    capacities = np.array([vehicle.capacity for vehicle in instance.fleet]).max(axis=0)
    loads = np.maximum(rules.deliveries, rules.pickups)[clients] / (capacities + _TINY)
    load = np.minimum(loads.max(axis=1, initial=0), 1)
    hours = np.array([instance.hours_of(vehicle) for vehicle in instance.fleet])
    windows = rules.windows[clients]
    first = hours[:, 0].min()
    last = min(
        hours[:, 3].max(), windows.max(where=np.isfinite(windows), initial=first) + 100 * usual_time
    )
    opens = np.clip(windows[:, 0], first + away, None)
    closes = np.clip(windows[:, 1], opens, np.maximum(opens, last - away - service))
    stops_a_route = 1 / max(load.mean(), usual_time / (last - first + _TINY), 1e-3)
    own = np.broadcast_arrays(
        _squash(remoteness, usual_distance * stops_a_route),
        _squash(remoteness, 5 * scale.mean(axis=0)),
        _squash(load, load.mean()),
        _squash(np.array(stops_a_route), 12.0),
        _squash(closes - opens, 5 * usual_time),
        _squash(opens - first - away, 3 * usual_time),
        _squash(last - away - service - closes, 3 * usual_time),
        _squash(np.minimum(rules.prizes[clients], 1e30), 2 * scale.mean(axis=0)),
    )
    closest = _finite(near.proximities[:, :, 0]).T
    return _Stops(
        scale,
        closest,
        remoteness,
        load,
        opens,
        closes,
        service,
        np.array(own, np.float32).T,
        usual_distance,
        usual_time,
    )


def _describe(
    instance: VRP,
    undirected: bool,
    stops: _Stops,
    pairs: Ints,
    ranks: Floats,
    proximities: Floats,
    first: int,
    last: int,
) -> Floats:
    a, b = pairs[first:last].T
    length, driving = map(_finite, instance.legs(instance.clients[a], instance.clients[b]))
    back = (
        length
        if instance.locations.symmetric
        else _finite(instance.legs(instance.clients[b], instance.clients[a])[0])
    )
    features = np.zeros((last - first, 2, FEATURES), np.float32)
    for end, (own, other) in enumerate(((a, b), (b, a))):
        scale, nearer = stops.scale[1 - end, own], stops.remoteness[own] - stops.remoteness[other]
        seen = (
            _squash(length - scale, length + scale),
            _squash(_finite(proximities[first:last]) - stops.closest[1 - end, own], scale),
            _squash(ranks[first:last, end] - 2, 5.0),
            np.clip(nearer / (length + _TINY), -1, 1),
            _squash(stops.scale[end, other] - scale, scale),
        )
        features[:, end, :5], features[:, end, 5:13] = np.array(seen).T, stops.own[own]
        features[:, end, 13] = 0 if undirected else 1 - 2 * end
    both = [
        _squash(length, stops.usual_distance),
        np.minimum(stops.load[a] + stops.load[b], 1.2),
        _squash(back - length, 0.2 * length),
        length / (stops.remoteness[a] + stops.remoteness[b] + length + _TINY),
    ]
    if not undirected:
        busy, unit = stops.service[a] + driving, stops.usual_time
        soonest, latest = stops.opens[a] + busy, stops.closes[a] + busy
        opens, closes = stops.opens[b], stops.closes[b]
        overlap = np.minimum(latest, closes) - np.maximum(soonest, opens)
        both += [
            _squash(closes - soonest, unit / 4),
            _squash(opens - latest, 2 * unit),
            _squash(opens - soonest, 2 * unit),
            _squash(closes - latest, 2 * unit),
            _squash(overlap, 2 * unit),
            _squash(driving, unit),
        ]
    features[:, :, 14 : 14 + len(both)] = np.array(both).T[:, None]
    return features.reshape(-1, FEATURES)
