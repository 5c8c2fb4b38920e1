"""An instance made of some of another's stops."""

from dataclasses import replace

import numpy as np

from learnopt.core.arrays import Ints
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.stops import NO_STOP, Stops
from learnopt.problems.vrp.model.travel import Profile
from learnopt.routing.locations import Locations
from learnopt.routing.sparse import among


def with_rows(instance: VRP, rows: Ints, fleet: tuple[Vehicle, ...] | None = None) -> VRP:
    """The rows must include every depot. A `fleet` names its depots by their old positions.

    A row that comes a second time is a new stop at the same place, with no rules.
    """
    new = {old: position for position, old in reversed(list(enumerate(rows.tolist())))}
    is_repeat = np.ones(len(rows), bool)
    is_repeat[list(new.values())] = False
    stops = Stops._make(rule[rows] for rule in instance.stops)
    stops.picked_up_at[:] = [new.get(source, NO_STOP) for source in stops.picked_up_at.tolist()]
    blank = Stops.without_rules(int(is_repeat.sum()), len(instance.load_names))
    for rule, none in zip(stops, blank, strict=True):
        rule[is_repeat] = none
    square = np.ix_(rows, rows)
    return replace(
        instance,
        locations=_locations(instance, rows),
        stops=stops,
        fleet=tuple(_moved(vehicle, new) for vehicle in fleet or instance.fleet),
        other_depots=tuple(new[depot] for depot in np.flatnonzero(instance.is_depot).tolist()),
        skills={new[s]: each for s, each in instance.skills.items() if s in new},
        only_vehicles={new[s]: each for s, each in instance.only_vehicles.items() if s in new},
        several_windows={new[s]: each for s, each in instance.several_windows.items() if s in new},
        done={new[s]: each for s, each in instance.done.items() if s in new},
        profiles={
            name: Profile(profile.distances[square], profile.durations[square])
            for name, profile in instance.profiles.items()
        },
        durations=None if instance.durations is None else instance.durations[square],
        order_lines={},
        initial=None,
    )


def _locations(instance: VRP, rows: Ints) -> Locations:
    locations = instance.locations
    return Locations(
        locations.metric,
        None if locations.points is None else locations.points[rows],
        None if locations.costs is None else among(locations.costs, rows),
        instance.labels_of(rows.tolist()),
        instance.name,
        geographic=locations.geographic,
        unit=locations.unit,
    )


def _moved(vehicle: Vehicle, new: dict[int, int]) -> Vehicle:
    start, end, base = (
        None if depot is None else new[depot]
        for depot in (vehicle.start, vehicle.end, vehicle.base)
    )
    reload_at = tuple(new[depot] for depot in vehicle.reload_at)
    return replace(vehicle, start=start, end=end, base=base, reload_at=reload_at)
