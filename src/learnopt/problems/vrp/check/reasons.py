"""Why each stop was left out. "Cannot be served" is said only where that is proven."""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from learnopt.io.text import counted
from learnopt.problems.vrp.check.bounds import Work
from learnopt.problems.vrp.check.kinds import kinds_of
from learnopt.problems.vrp.check.proofs import proofs_for
from learnopt.problems.vrp.check.route import follow_route
from learnopt.problems.vrp.check.schedule import excess
from learnopt.problems.vrp.check.violations import broken_rules
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Plan
from learnopt.problems.vrp.model.stops import NO_STOP
from learnopt.problems.vrp.model.wording import amount, number, stop_name, vehicle_title

_MOST_WORK = 250_000
"""In looks at a kind of vehicle. Once it is spent, reasons say only that no place was found."""
_WORK_OF_A_ROUTE = 400
_LONGEST_CHAIN = 20


def why_unserved(instance: VRP, plan: Plan) -> dict[int, str]:
    explainer = _Explainer(instance, plan)
    # The required stops are the first to be listed, so they get the work.
    return {stop: explainer.reason(stop) for stop in dict.fromkeys(plan.missing + plan.unserved)}


def unservable(instance: VRP, stops: list[int]) -> list[int]:
    """Those that no plan can serve, and the sources that are there only for such stops."""
    return sorted(_with_their_sources(instance, list(proofs_for(instance, stops))))


def _with_their_sources(instance: VRP, stops: list[int]) -> set[int]:
    sources = instance.stops.picked_up_at
    of_others = np.delete(sources, stops)
    only_theirs = np.setdiff1d(sources[stops], [NO_STOP, *np.unique(of_others)])
    return {*stops, *only_theirs[instance.is_only_source[only_theirs]].tolist()}


class _Explainer:
    def __init__(self, instance: VRP, plan: Plan) -> None:
        self.instance = instance
        self.sources = instance.stops.picked_up_at.tolist()
        self.deliveries = {source: stop for stop, source in reversed([*enumerate(self.sources)])}
        """The first one of each source."""
        self.vehicle_of = {stop: route.vehicle for route in plan.routes for stop in route.stops}
        self.used = {route.vehicle for route in plan.routes}
        self.proofs = proofs_for(instance, plan.unserved)
        self.unservable = _with_their_sources(instance, list(self.proofs))
        self.without_room = {
            stop
            for stop in set(plan.missing) - self.unservable
            if not instance.is_only_source[stop]
        }
        kept = [stop for stop in self.vehicle_of if instance.is_required[stop]]
        self.highest_priority = instance.stops.priorities[kept].max(initial=0)
        self.samples = [
            next((each for each in kind.positions if each not in self.used), kind.positions[0])
            for kind in kinds_of(instance)
        ]
        """A vehicle of each kind: an idle one, if there is one."""
        self.have_one_trip = all(row.trips == 1 for row in instance.fleet)
        self.reloads_in_one_trip = any(
            row.reload_at and row.max_trips is None for row in instance.fleet
        )
        self.work = Work(_MOST_WORK)
        self.shortages = cache(self._shortages)

    def reason(self, stop: int) -> str:
        instance = self.instance
        if stop in self.proofs:
            return f"cannot be served: {self.proofs[stop]}"
        if instance.is_only_source[stop]:
            name = stop_name(instance, self.deliveries[stop])
            return f"is only visited to pick up for {name}, which is left out"
        if (prize := instance.stops.prizes[stop]) < math.inf:
            return (
                "is optional, and no place was found that costs less than its prize of "
                f"{number(prize)}"
            )
        shortage = self._shortage(stop)
        has_load = instance.stops.deliveries[stop].any() or instance.stops.pickups[stop].any()
        trips = ""
        if (shortage and self.have_one_trip) or (has_load and self.reloads_in_one_trip):
            trips = "; a higher max_trips lets a vehicle go again"
        return shortage + self._no_room(stop) + self._priority(stop) + trips

    def _no_room(self, stop: int) -> str:
        instance, chain = self.instance, self._chain(stop)
        others = len(self.without_room) - len(self.without_room.intersection(chain))
        plain = "no room was found for it"
        if others:
            plain += f" or for {counted(others, 'other stop')}"
        for source in () if stop in instance.only_vehicles else chain[:-1]:
            if source in self.vehicle_of and not self._may_be_shared(source):
                name = vehicle_title(instance, self.vehicle_of[source])
                return (
                    f"no room was found for it on {name}, which picks up at "
                    f"{stop_name(instance, source)}"
                )
        kept_for = [instance.only_vehicles[s] for s in chain if s in instance.only_vehicles]
        if not self.work.allows(len(kept_for[0] if kept_for else self.samples)):
            return plain
        broken = ""
        for position in self._candidates(chain, sorted(kept_for[0]) if kept_for else self.samples):
            if len(chain) == _LONGEST_CHAIN or not self.work.allows(_WORK_OF_A_ROUTE):
                return plain
            name = vehicle_title(instance, position)
            if broken := self._broken_alone(position, chain):
                broken = f"{name}, going there alone, {broken}"
            elif position not in self.used:
                return f"no place was found for it, though {name} is idle and could serve it alone"
            elif kept_for:
                return f"no room was found for it on {name}, which it is kept for"
            else:
                like = f" like {name}" if len(instance.fleet) > 1 else ""
                if others:
                    return (
                        f"{plain}; one more vehicle{like} could take this one, but perhaps not all"
                    )
                return f"it would fit with one more vehicle{like}"
        return f"no place was found for it: {broken or 'no vehicle may both fetch and serve it'}"

    def _may_be_shared(self, source: int) -> bool:
        return bool(self.instance.is_only_source[source]) and (
            self.instance.stops.prizes[source] == math.inf
        )

    def _chain(self, stop: int) -> list[int]:
        """The stops that must come before it, and then itself."""
        chain = [stop]
        while self.sources[chain[0]] != NO_STOP and len(chain) < _LONGEST_CHAIN:
            chain.insert(0, self.sources[chain[0]])
        return chain

    def _candidates(self, chain: list[int], positions: list[int]) -> Iterator[int]:
        """Those that may serve the whole chain, with the idle ones first."""
        for position in sorted(positions, key=self.used.__contains__):
            if all(self.instance.may_serve(position, stop) for stop in chain):
                yield position

    def _broken_alone(self, position: int, chain: list[int]) -> str:
        """The first rule that a route of these stops breaks, with the calls at a depot it needs."""
        instance, vehicle = self.instance, self.instance.vehicle(position)
        depot = list(vehicle.reload_depots[:1])
        loads = not vehicle.loads_at_start and instance.stops.deliveries[chain[0]].any()
        unloads = not vehicle.unloads_at_end and instance.stops.pickups[chain].any()
        calls = (depot if loads else []) + chain + (depot if unloads else [])
        return next(broken_rules(instance, follow_route(instance, position, calls)), "")

    def _priority(self, stop: int) -> str:
        instance = self.instance
        if instance.priorities_add_up or instance.stops.priorities[stop] >= self.highest_priority:
            return ""
        order = f" ({instance.priority_order})" if instance.priority_order else ""
        return f"; stops of a higher priority come first{order}"

    def _shortage(self, stop: int) -> str:
        """The start of a sentence, if a load of this stop is more than there is room for."""
        rules = self.instance.stops
        for are_pickups in (False, True) if self.sources[stop] == NO_STOP else (True,):
            own = (rules.pickups if are_pickups else rules.deliveries)[stop]
            for skills in (self.instance.skills.get(stop, frozenset()), frozenset()):
                for load, sentence in (
                    self.shortages(skills, are_pickups).items() if own.any() else ()
                ):
                    if own[load]:
                        return sentence
        return ""

    def _shortages(self, skills: frozenset[str], are_pickups: bool) -> dict[int, str]:
        """By load: the orders that need these skills, against the vehicles that have them."""
        instance, rules = self.instance, self.instance.stops
        brought = instance.is_required & ((rules.picked_up_at == NO_STOP) | are_pickups)
        loads = rules.pickups if are_pickups else rules.deliveries
        orders, fleet = "the pickups" if are_pickups else "the orders", "the fleet takes"
        if skills:
            if not self.work.allows(len(instance.skills) + len(instance.fleet)):
                return {}
            needing = [stop for stop, needs in instance.skills.items() if skills <= needs]
            brought &= np.isin(np.arange(instance.size), needing)
            orders += f" that need {' and '.join(sorted(skills))}"
            fleet = "the vehicles for them take"
        if brought[impossible := list(self.unservable)].any():
            brought[impossible] = False
            orders += ", without those that cannot be served,"
        vehicles = [vehicle for vehicle in instance.fleet if skills <= vehicle.skills]
        in_trips = " in all trips" if any(vehicle.trips > 1 for vehicle in vehicles) else ""
        found = {}
        for load, total in enumerate(loads[brought].sum(axis=0).tolist()):
            room = sum(each.count * each.trips * each.capacity[load] for each in vehicles)
            if excess(total, room):
                needed, offered = amount(instance, load, total), amount(instance, load, room)
                found[load] = f"{orders} come to {needed} and {fleet} {offered}{in_trips}; "
        return found
