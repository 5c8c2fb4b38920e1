"""`--roads`: the times and distances between stops, and the refusal of stops far from any road."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import TypeVar

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.core.errors import InputError, check_choice
from learnopt.io.text import printable, shown
from learnopt.routing.checks import MAX_MATRIX_STOPS
from learnopt.routing.locations import Locations, Measure
from learnopt.routing.metrics import Metric
from learnopt.routing.options import MAX_OFF_ROAD, PROFILES, LocationOptions
from learnopt.routing.roads.area import Area
from learnopt.routing.roads.map_file import MARGIN_KM, MapFile, OffTheMapError
from learnopt.routing.roads.router import Router

_MOST_LISTED = 50
_SWAPPED = " Its latitude and longitude look swapped."

Located = TypeVar("Located", bound=Locations)


def on_roads(
    stops: Located, options: LocationOptions, profiles: Sequence[str | None] = ()
) -> dict[str, Located]:
    """For each profile, the stops with their `measures` on the roads, in minutes and kilometres.

    None stands for the profile of the options. A stop that a profile's roads do not reach has
    infinite legs there.
    """
    usual = options.profile or "car"
    names = list(dict.fromkeys(profile or usual for profile in profiles or (None,)))
    for name in names:
        check_choice("profile for --roads", name, PROFILES)
    if options.profile is not None and usual not in names:
        raise InputError("--profile does not apply, since each vehicle has its own.")
    latlon = _latlon(stops)
    places, place_of = np.unique(latlon, axis=0, return_inverse=True)
    limit = options.max_off_road or MAX_OFF_ROAD
    try:
        router = _router(options.roads, names, places)
    except OffTheMapError as error:
        raise _off_the_map(stops, latlon, error.extent, options.roads) from None
    moved = {name: router.snap_distances(name, places)[place_of] for name in names}
    _refuse_far_stops(stops, latlon, router, moved, limit)
    measured = {}
    for name in names:
        seconds, metres = router.table(name, places)
        is_cut_off = np.zeros(len(places), bool)
        is_cut_off[place_of] = moved[name] > limit
        for values in (seconds, metres):
            values[is_cut_off], values[:, is_cut_off] = np.inf, np.inf
            np.fill_diagonal(values, 0)
        seconds *= (options.slowdown or 1) / 60
        metres /= 1000
        pairs = np.ix_(place_of, place_of)
        measures = {
            "duration": Measure(seconds[pairs], "min"),
            "distance": Measure(metres[pairs], "km"),
        }
        located = replace(stops, metric=Metric.MATRIX, points=latlon, geographic=True)
        measured[name] = replace(located, measures=measures, roads=router).with_cost("distance")
    router.note = _note(router, options.slowdown)
    if not isinstance(router, MapFile):
        _refuse_one_profile_for_all(router, measured)
    return measured


def _note(router: Router, slowdown: float | None) -> str:
    if isinstance(router, MapFile):
        source = f"{printable(Path(router.name).name)}, by {' and '.join(router.profiles)}"
    else:
        source = f"the server {router.name}"
    slower = f", with OSRM's times multiplied by {slowdown:g}" if slowdown else ""
    return f"Legs follow the roads of {source}{slower}."


def _latlon(stops: Locations) -> Floats:
    place = stops.source.path if stops.source else stops.name
    if stops.costs is not None:
        raise InputError(f"--roads does not apply to {place}, which holds costs of its own.")
    if (latlon := stops.latlon) is None:
        raise InputError(
            f"{place}: --roads needs each stop's latitude and longitude. If its coordinates are "
            "degrees, call the columns lat and lon."
        )
    if stops.size > MAX_MATRIX_STOPS:
        raise InputError(
            f"{place}: {stops.size:,} stops are over the limit of {MAX_MATRIX_STOPS:,} for --roads."
        )
    return np.column_stack([latlon[:, 0], latlon[:, 1] - 360 * (latlon[:, 1] > 180)])


def _router(roads: object, profiles: list[str], places: Floats) -> Router:
    if isinstance(roads, str) and "://" in roads:
        from learnopt.routing.roads.server import Server

        return Server(roads, profiles)
    if not isinstance(roads, str | os.PathLike):
        raise InputError(f"roads= takes a path or an address, not a {type(roads).__name__}.")
    return MapFile(Path(roads), profiles, places)


def _refuse_far_stops(
    stops: Locations, latlon: Floats, router: Router, moved: dict[str, Floats], limit: float
) -> None:
    """OSRM moves a stop to a road however far that is, and also off a small island of roads.

    A stop on such an island is no mistake of the user's, so it is only left with no way to it.
    """

    def nearest(place: Floats, known: float = np.inf) -> float:
        with suppress(InputError):
            return min(known, *(router.nearest_road(profile, place) for profile in moved))
        return known

    least = np.min(list(moved.values()), axis=0)
    causes: dict[int, str] = {}
    for stop in np.flatnonzero(least > limit).tolist():
        if len(causes) <= _MOST_LISTED and (metres := nearest(latlon[stop], least[stop])) > limit:
            hint = _swap_hint(latlon[stop], lambda place: nearest(place) <= limit)
            causes[stop] = f"is {_length(metres)} from the nearest road.{hint}"
    if causes:
        raise _listed(
            stops,
            causes,
            f"A stop must be within {_length(limit)} of a road for {' or '.join(moved)} in "
            f"{router.name}. Correct the coordinates, take a map that covers them, or raise "
            "--max-off-road.",
        )


def _off_the_map(stops: Locations, latlon: Floats, extent: Area, roads: object) -> InputError:
    causes = {
        stop: f"is {_length(1000 * km)} off the map."
        + _swap_hint(latlon[stop], lambda place: extent.km_to(place) <= MARGIN_KM)
        for stop, km in enumerate(extent.km_to(latlon[: _MOST_LISTED + 1]).tolist())
    }
    return _listed(
        stops,
        causes,
        f"No stop is on {roads}, which covers latitudes {extent.south:.2f} to {extent.north:.2f} "
        f"and longitudes {extent.west:.2f} to {extent.east:.2f}.",
    )


def _swap_hint(place: Floats, is_on_map: Callable[[Floats], object]) -> str:
    return _SWAPPED if abs(place[1]) <= 90 and is_on_map(place[::-1]) else ""


def _listed(stops: Locations, causes: dict[int, str], way_out: str) -> InputError:
    lines = []
    for stop, label in zip(causes, stops.labels_of(list(causes)), strict=True):
        message = f"{shown(label) if stops.labels else 'the stop'} {causes[stop]}"
        if stops.source is None:
            lines.append(f"{stops.name}, stop {stop}: {message}")
        else:
            lines.append(str(stops.source.place_error(stop, message)))
    if len(lines) > _MOST_LISTED:
        lines[_MOST_LISTED:] = ["There are more."]
    return InputError("\n".join([*lines, way_out]))


def _length(metres: float) -> str:
    if metres < 1000:
        return f"{metres:.0f} m"
    return f"{metres / 1000:,.{int(metres < 100_000)}f} km"


def _refuse_one_profile_for_all(router: Router, measured: Mapping[str, Locations]) -> None:
    for first, second in combinations(measured, 2):
        ours, theirs = (measured[name].measures["duration"].values for name in (first, second))
        if np.array_equal(ours, theirs) and np.any(ours):
            raise router.error(
                f"it gives the same times for {first} and {second}, since an OSRM server has one "
                "profile. Give --roads a map file, or an address with {profile} in its path."
            )
