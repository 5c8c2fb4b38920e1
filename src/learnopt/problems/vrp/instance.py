"""A fleet's day as users have it: the model, with the ways to make one."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike

from learnopt.core.options import given_in, refuse_others
from learnopt.io.source import Source
from learnopt.problems.vrp.model import instance as model
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.validity import check_instance
from learnopt.problems.vrp.options import FleetOptions
from learnopt.problems.vrp.read import arrays


class VRP(model.VRP):
    """A vehicle routing problem. Make one with `from_tables`, `from_arrays` or `learnopt.read`.

    The constructors need the readers, which need the model, so they cannot be part of it.
    """

    @staticmethod
    def of(instance: model.VRP) -> "VRP":
        """The same day, with all that has been worked out about it."""
        own = object.__new__(VRP)
        vars(own).update(vars(instance))
        return own

    @staticmethod
    def from_tables(stops: Any, vehicles: Any = None, **options: Any) -> "VRP":
        """From paths or frames, as `learnopt.read` takes them, with the same keywords."""
        # The readers take long to import.
        from learnopt.problems.vrp.read.formats.read import read_instance

        given = given_in({"vehicles": vehicles, **options})
        refuse_others(given, FleetOptions.declared(), "fleets")
        return VRP.of(read_instance(Source(stops, given), FleetOptions(**given)))

    @staticmethod
    def from_arrays(
        points: ArrayLike | None = None,
        *,
        latlon: ArrayLike | None = None,
        distances: ArrayLike | None = None,
        durations: ArrayLike | None = None,
        speed: float | None = None,
        vehicles: int | Sequence[Vehicle],
        capacity: float | Mapping[str, float] | None = None,
        depot: int | None = None,
        demand: ArrayLike | Mapping[str, ArrayLike] | None = None,
        pickup: ArrayLike | Mapping[str, ArrayLike] | None = None,
        picked_up_at: ArrayLike | None = None,
        windows: ArrayLike | Sequence[ArrayLike] | None = None,
        service: ArrayLike | None = None,
        prizes: ArrayLike | None = None,
        priorities: ArrayLike | None = None,
        release: ArrayLike | None = None,
        setup: ArrayLike | None = None,
        max_late: ArrayLike | None = None,
        late_cost: ArrayLike | None = None,
        skills: Mapping[int, Iterable[str]] | Sequence[Iterable[str]] | None = None,
        profiles: Mapping[str, ArrayLike | tuple[ArrayLike, ArrayLike]] | None = None,
        labels: Iterable[object] | None = None,
        name: str = "fleet",
    ) -> "VRP":
        """Each array has a row for each stop, with the depots, as in `Stops`.

        Times are in the unit of `durations`, in minutes with a `speed` in distance an hour, or
        else in that of the distances. Several loads are given by their names. A stop's entry in
        `windows` is a pair, or a list of pairs. A profile is a matrix of durations, or a pair of
        matrices: distances and durations.
        """

        locations = arrays.locations_of(points, latlon, distances, labels, name)
        size = locations.size
        hulls, several_windows = arrays.windows_of(windows, size)
        stops, load_names = arrays.stops_of(
            size,
            demand,
            pickup,
            picked_up_at=picked_up_at,
            windows=hulls,
            service=service,
            prizes=prizes,
            priorities=priorities,
            release=release,
            setup=setup,
            max_late=math.inf if max_late is None and late_cost is not None else max_late,
            late_cost=late_cost,
        )
        if max_late is None:
            stops.max_late[stops.late_cost == 0] = 0
        instance = VRP(
            locations,
            stops,
            arrays.fleet_of(vehicles, capacity, depot, load_names),
            load_names=load_names,
            skills=arrays.skills_of(skills, size),
            several_windows=several_windows,
            priority_order="" if priorities is None else "a larger number is more urgent",
            profiles=arrays.profiles_of(profiles, locations),
            **arrays.times_of(durations, speed),
        )
        check_instance(instance)
        arrays.refuse_mistakes(instance)
        return instance
