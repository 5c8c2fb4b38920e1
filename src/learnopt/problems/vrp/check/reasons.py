"""Why each stop was left out. "Cannot be served" is said only where that is proven."""

import math
from collections.abc import Iterator
from functools import cache, cached_property

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.io.text import counted
from learnopt.problems.vrp.check.route import follow_route
from learnopt.problems.vrp.check.rules import broken_rules
from learnopt.problems.vrp.check.timing import excess
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import NO_STOP, VRP
from learnopt.problems.vrp.model.wording import amount, length, moment, number, span, stop_name
from learnopt.routing.metrics import Metric

_DISTANCE, _TIME = range(2)
_TRUE_METRICS = (Metric.EXACT, Metric.GREAT_CIRCLE)
_LARGEST_SEARCHED = 10_000
"""Stops. Beyond it, rounded distances give no lower bound."""


def why_unserved(instance: VRP, unserved: list[int]) -> dict[int, str]:
    explainer = _Explainer(instance, unserved)
    return {stop: explainer.reason(stop) for stop in unserved}


def why_unservable(instance: VRP, stops: list[int]) -> dict[int, str]:
    """For each of the stops that no plan can serve, the proof."""
    explainer = _Explainer(instance, stops)
    return {stop: proof for stop in stops if (proof := explainer.proof_of_chain(stop))}


def unservable(instance: VRP, stops: list[int]) -> list[int]:
    """Those that no plan can serve, and the sources that are there only for such stops."""
    return sorted(_Explainer(instance, stops).unservable)


def _has_no_load(instance: VRP, stop: int) -> bool:
    return not (instance.stops.deliveries[stop].any() or instance.stops.pickups[stop].any())


class _Explainer:
    def __init__(self, instance: VRP, unserved: list[int]) -> None:
        self.instance, self.unserved = instance, unserved
        self.least, self.proof = cache(self._least), cache(self._proof)
        self.shortages = cache(self._shortages)

    @cached_property
    def unservable(self) -> set[int]:
        instance, sources = self.instance, self.instance.stops.picked_up_at
        proven = set(filter(self.proof_of_chain, self.unserved))
        for source in set(sources[list(proven)].tolist()) - {NO_STOP}:
            if _has_no_load(instance, source) and proven >= set(np.flatnonzero(sources == source)):
                proven.add(source)
        return proven

    @cached_property
    def without_room(self) -> set[int]:
        """The required stops that are left out, though no proof says that they must be."""
        prizes = self.instance.stops.prizes
        return {stop for stop in self.unserved if prizes[stop] == math.inf} - self.unservable

    def proof_of_chain(self, stop: int) -> str:
        if proof := self.proof(stop):
            return proof
        for source in self.chain(stop)[:-1]:
            if proof := self.proof(source):
                return f"it is picked up at {stop_name(self.instance, source)}, and there {proof}"
        return ""

    def reason(self, stop: int) -> str:
        rules = self.instance.stops
        if proof := self.proof_of_chain(stop):
            return f"cannot be served: {proof}"
        deliveries = np.flatnonzero(rules.picked_up_at == stop).tolist()
        if deliveries and _has_no_load(self.instance, stop):
            name = stop_name(self.instance, deliveries[0])
            return f"is only visited to pick up for {name}, which is left out"
        if rules.prizes[stop] < math.inf:
            prize = number(rules.prizes[stop])
            return f"is optional, and no place was found that costs less than its prize of {prize}"
        return self._no_room(self.chain(stop))

    def _no_room(self, chain: list[int]) -> str:
        instance, broken = self.instance, ""
        for position in self._candidates(chain[-1]):
            route = follow_route(instance, position, chain)
            if not (broken := next(broken_rules(instance, route), "")):
                name = instance.vehicle_name(position)
                if chain[-1] in instance.only_vehicles:
                    return f"no room was found for it on {name}, which it is kept for"
                like = f" like {name}" if len(instance.fleet) > 1 else ""
                others = len(self.without_room) - len(self.without_room.intersection(chain))
                fix = f"it would fit with one more vehicle{like}"
                if others:
                    fix = (
                        f"no room was found for it or for {counted(others, 'other stop')}; one "
                        f"more vehicle{like} could take this one, but perhaps not all"
                    )
                return self._shortage(chain[-1]) + fix
            broken = f"{instance.vehicle_name(position)}, going there alone, {broken}"
        return f"no place was found for it: {broken}"

    def _shortage(self, stop: int) -> str:
        """The start of a sentence, if a load of this stop is more than there is room for."""
        rules = self.instance.stops
        if rules.picked_up_at[stop] == NO_STOP:
            for skills in (self.instance.skills.get(stop, frozenset()), frozenset()):
                for load, sentence in self.shortages(skills).items():
                    if rules.deliveries[stop, load]:
                        return sentence
        return ""

    def _shortages(self, skills: frozenset[str]) -> dict[int, str]:
        """By load: the orders that need these skills, against the vehicles that have them."""
        instance, rules = self.instance, self.instance.stops
        brought = np.isinf(rules.prizes) & (rules.picked_up_at == NO_STOP) & ~instance.is_depot
        orders, fleet = "the orders", "the fleet takes"
        if skills:
            needing = [stop for stop, needs in instance.skills.items() if skills <= needs]
            brought &= np.isin(np.arange(instance.size), needing)
            orders = f"the orders that need {' and '.join(sorted(skills))}"
            fleet = "the vehicles for them take"
        if brought[impossible := list(self.unservable)].any():
            brought[impossible] = False
            orders += ", without those that cannot be served,"
        vehicles, found = [v for v in instance.fleet if skills <= v.skills], {}
        for load, total in enumerate(rules.deliveries[brought].sum(axis=0).tolist()):
            room = sum(vehicle.count * vehicle.capacity[load] for vehicle in vehicles)
            if excess(total, room):
                needed, offered = amount(instance, load, total), amount(instance, load, room)
                found[load] = f"{orders} come to {needed} and {fleet} {offered}; "
        return found

    def chain(self, stop: int) -> list[int]:
        """The stops that must come before it, and then itself."""
        source = int(self.instance.stops.picked_up_at[stop])
        return [stop] if source == NO_STOP else [*self.chain(source), stop]

    def _candidates(self, stop: int) -> list[int]:
        """Vehicles that may serve it, one for each row of the fleet at least."""
        instance = self.instance
        positions = sorted(instance.only_vehicles.get(stop, instance.first_vehicles[:-1]))
        return [position for position in positions if instance.may_serve(position, stop)]

    def _proof(self, stop: int) -> str:
        """Each test leaves the vehicles that pass it. The one that leaves none is the reason."""
        instance = self.instance
        vehicles = [instance.vehicle(position) for position in self._candidates(stop)]
        if not vehicles:
            return _no_vehicle(instance, stop)
        which = "vehicle that may serve it" if len(vehicles) < len(instance.fleet) else "vehicle"
        for test in (self._loads, self._times, self._limits):
            for misses, sentence in test(stop, vehicles, which):
                if all(misses):
                    return sentence
                which = "vehicle that could take it" if any(misses) else which
                vehicles[:] = [v for v, miss in zip(vehicles, misses, strict=True) if not miss]
        return ""

    def _loads(
        self, stop: int, vehicles: list[Vehicle], which: str
    ) -> Iterator[tuple[list[float], str]]:
        instance = self.instance
        needs = np.maximum(instance.stops.deliveries[stop], instance.stops.pickups[stop])
        for load, need in enumerate(needs.tolist()):
            most = amount(instance, load, max(v.capacity[load] for v in vehicles))
            yield (
                [excess(need, v.capacity[load]) for v in vehicles],
                f"it needs {amount(instance, load, need)}; the largest {which} takes {most}",
            )

    def _times(
        self, stop: int, vehicles: list[Vehicle], which: str
    ) -> Iterator[tuple[list[float], str]]:
        instance, closes = self.instance, self.instance.stops.windows[stop, 1]
        arrivals = [self._arrival(vehicle, stop) for vehicle in vehicles]
        yield [time == math.inf for time in arrivals], f"no {which} has a usable leg to it"
        arrivals = [self._arrival(vehicle, stop) for vehicle in vehicles]
        yield (
            [excess(time, closes) for time in arrivals],
            f"it closes at {moment(instance, min(closes, *arrivals))}, and no {which} can be there "
            f"before {moment(instance, min(arrivals))}",
        )
        returns = [self._done(v, stop) + self.least(_TIME, v.end, False)[stop] for v in vehicles]
        if min(returns) == math.inf:
            yield [True] * len(returns), "no usable leg leads back from it"
        ends = [instance.hours_of(vehicle)[3] for vehicle in vehicles]
        back, end = min(zip(returns, ends, strict=True), key=lambda pair: pair[0] - pair[1])
        yield (
            list(map(excess, returns, ends)),
            f"no {which} can finish in time: at best at {moment(instance, back)}, for a day that "
            f"ends at {moment(instance, min(end, back))}",
        )

    def _limits(
        self, stop: int, vehicles: list[Vehicle], which: str
    ) -> Iterator[tuple[list[float], str]]:
        instance = self.instance
        for measure, name, word in (
            (_DISTANCE, "max_distance", length),
            (_TIME, "max_duration", span),
        ):
            trips = [
                self.least(measure, v.start, True)[stop]
                + self.least(measure, v.end, False)[stop]
                + measure * instance.stops.service[stop]
                for v in vehicles
            ]
            limits = [getattr(vehicle, name) for vehicle in vehicles]
            trip, limit = min(zip(trips, limits, strict=True), key=lambda pair: pair[0] - pair[1])
            if trip < math.inf:
                yield (
                    list(map(excess, trips, limits)),
                    f"the trip takes {word(instance, trip)} at least, and the limit is "
                    f"{word(instance, min(limit, trip))}",
                )

    def _arrival(self, vehicle: Vehicle, stop: int) -> float:
        source = int(self.instance.stops.picked_up_at[stop])
        if source == NO_STOP:
            leaves = self.instance.hours_of(vehicle)[0]
            return float(leaves + self.least(_TIME, vehicle.start, True)[stop])
        return float(self._done(vehicle, source) + self.least(_TIME, source, True)[stop])

    def _done(self, vehicle: Vehicle, stop: int) -> float:
        rules = self.instance.stops
        return float(
            max(self._arrival(vehicle, stop), rules.windows[stop, 0]) + rules.service[stop]
        )

    def _least(self, measure: int, place: int | None, outward: bool) -> Floats:
        """The least distance or time between a place and each stop, by way of any others.

        In a matrix, and after rounding, the direct leg need not be the shortest way.
        """
        instance, stops = self.instance, np.arange(self.instance.size)

        def legs(stop: int) -> Floats:
            ends = np.array(stop), stops
            return np.array(instance.legs(*(ends if outward else ends[::-1]))[measure], float)

        direct = instance.rounding == "none" and instance.durations is None
        if place is not None and direct and instance.locations.metric in _TRUE_METRICS:
            return legs(place)
        if place is None or instance.size > _LARGEST_SEARCHED:
            return np.zeros(instance.size)
        least, pending = legs(place), ~instance.is_depot
        while (near := np.where(pending, least, np.inf)).min() < np.inf:
            stop = int(near.argmin())
            pending[stop] = False
            least = np.minimum(
                least, least[stop] + measure * instance.stops.service[stop] + legs(stop)
            )
        return least


def _no_vehicle(instance: VRP, stop: int) -> str:
    needs = instance.skills.get(stop, frozenset())
    lacking = needs - frozenset().union(*(vehicle.skills for vehicle in instance.fleet))
    skills = " and ".join(sorted(lacking or needs))
    if lacking or not any(needs <= vehicle.skills for vehicle in instance.fleet):
        return f"it needs {skills}, which no vehicle has"
    if not instance.only_vehicles[stop]:
        return "no vehicle is allowed to serve it"
    return f"it needs {skills}, which the vehicle that it is kept for lacks"
