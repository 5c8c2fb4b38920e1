"""Travel in VROOM's input: from its matrices, or from coordinates and a speed."""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.core.errors import InputError
from learnopt.io.text import shown, stem_of
from learnopt.problems.vrp.model.travel import Profile
from learnopt.problems.vrp.read.formats.vroom_json import Entries, Entry
from learnopt.routing import checks
from learnopt.routing.locations import Locations
from learnopt.routing.metrics import Metric

_MATRICES = ("durations", "distances", "costs")
_UNITS = {"durations": "s", "distances": "m"}
_MAX_PROFILES = 20
_NEARLY_NO_LENGTH = 1e-9


class Site(NamedTuple):
    """Where a row of the instance is: an object, and which of its keys says so."""

    entry: Entry
    key: str
    """`location`, `start` or `end`. With `_index` after it, the key of a matrix's row."""


class Prices(NamedTuple):
    """What a vehicle's costs and limits come to, in the instance's own units."""

    distance_cost: float
    driving_cost: float
    max_distance: float


class Travel:
    """Each profile has one matrix to limit and to price besides time: its *measure*.

    The instance's own travel is that of the first vehicle, by its profile and at its speed.
    """

    def __init__(self, file: Entry, vehicles: Sequence[Entry], speed: float | None) -> None:
        self.file = file
        self.speed = speed
        self.slowness = _slowness(vehicles[0])
        self.profile = _profile(vehicles[0])
        self.matrices = _matrices(file, vehicles)
        if not self.matrices and speed is None:
            raise InputError(
                f"{file.path}: it has no matrices, and learnopt asks no routing server. Add them, "
                "or give --speed in km/h to travel in straight lines."
            )
        if self.matrices and speed is not None:
            raise InputError(f"{file.path}: it has its own travel times. Leave out --speed.")
        if speed is not None and not 0 < speed < math.inf:
            raise InputError(f"--speed must be above 0 km/h, not {speed:g}.")
        limited = {_profile(vehicle) for vehicle in vehicles if "max_travel_time" in vehicle}
        self.measures = {
            profile: _measure(matrices, profile in limited)
            for profile, matrices in self.matrices.items()
        }
        self.size = min((len(each["durations"]) for each in self.matrices.values()), default=0)

    @property
    def unit(self) -> str | None:
        """Of the measures, if they all have one."""
        units = {_UNITS.get(measure) for measure in self.measures.values()} or {"km"}
        return units.pop() if len(units) == 1 else None

    def other_profile(self, vehicle: Entry) -> str | None:
        return None if _profile(vehicle) == self.profile else _profile(vehicle)

    def speed_factor(self, vehicle: Entry) -> float:
        """Over the speed of the first vehicle."""
        return self.slowness / _slowness(vehicle)

    @property
    def pace(self) -> float:
        """Seconds for a kilometre, where there is no matrix."""
        return 1.0 if self.speed is None else self.slowness * 3600 / self.speed

    def place_of(self, site: Site) -> Hashable | None:
        """Equal for two sites at one location. None for a vehicle's open end."""
        entry, key = site
        index = f"{key}_index"
        if key != "location" and key not in entry and index not in entry:
            return None
        if not self.matrices:
            return entry.latlon(key)
        row = entry.whole(index)
        size = self.size
        if row >= size:
            raise entry.error(index, f"there is no row {row}: the matrices have 0 to {size - 1}.")
        return row

    def between(
        self, tasks: Entries, depots: Sequence[Site], labels: list[str], setups: Floats
    ) -> tuple[Locations, Floats | None, dict[str, Profile]]:
        """The locations, the durations if there is a matrix of them, and the other profiles."""

        def error(row: int, why: str) -> InputError:
            entry, key = (
                Site(tasks[row], "location") if row < len(tasks) else depots[row - len(tasks)]
            )
            return entry.error(key, why)

        name = stem_of(self.file.path)
        points = None
        if not self.matrices or (
            all(key in entry for entry, key in depots)
            and len(tasks.rows_with("location")) == len(tasks)
        ):
            points = np.vstack([tasks.latlon("location"), *(e.latlon(key) for e, key in depots)])
        if not self.matrices:
            assert points is not None
            checks.check_degrees(points, error, "VROOM's order is [longitude, latitude].")
            return Locations(Metric.GREAT_CIRCLE, points, None, labels, name, unit="km"), None, {}
        indices = tasks.wholes("location_index")
        if max(indices) >= self.size:
            self.place_of(Site(tasks[indices.index(max(indices))], "location"))
        rows = np.array([*indices, *map(self.place_of, depots)])
        checks.check_matrix_size(len(rows), self.file.path)
        profiles = {profile: self._among(profile, rows, setups) for profile in self.matrices}
        own = profiles.pop(self.profile)
        # Beside matrices, coordinates are only drawn, and VROOM lets them be of any kind.
        on_globe = points is not None and bool((np.abs(points) <= [90, 180]).all())
        if points is not None and not on_globe:
            points = points[:, ::-1].copy()
        locations = Locations(
            Metric.MATRIX, points, own.distances, labels, name, geographic=on_globe, unit=self.unit
        )
        return locations, own.durations, profiles

    def _among(self, profile: str, rows: Ints, setups: Floats) -> Profile:
        matrices = self.matrices[profile]
        measure = self.measures[profile]
        durations = matrices["durations"][np.ix_(rows, rows)] * self.slowness
        np.fill_diagonal(durations, 0)
        if measure == "durations" and not setups.any():
            return Profile(durations, durations)
        lengths = (
            durations.copy() if measure == "durations" else matrices[measure][np.ix_(rows, rows)]
        )
        np.fill_diagonal(lengths, 0)
        # A setup is skipped after a leg of no length, but by VROOM only within one location.
        if setups.any():
            needs_setup = (rows[:, None] != rows) & (setups > 0)
            lengths[needs_setup & (lengths == 0) & (durations == 0)] = _NEARLY_NO_LENGTH
        return Profile(lengths, durations)

    def prices(self, vehicle: Entry, costs: Entry) -> Prices:
        per_km = costs.number("per_km", 0)
        per_second = costs.number("per_hour", 3600) / 3600
        metres, seconds = (vehicle.number(k, math.inf) for k in ("max_distance", "max_travel_time"))
        profile = _profile(vehicle)
        speed = self.speed_factor(vehicle)
        if not self.matrices:
            return Prices(per_km, per_second, min(metres / 1000, seconds * speed / self.pace))
        measure = self.measures[profile]
        if measure == "distances":
            return Prices(per_km / 1000, per_second, metres)
        if per_km or metres < math.inf:
            entry, key = (costs, "per_km") if per_km else (vehicle, "max_distance")
            if "distances" not in self.matrices[profile]:
                raise entry.error(key, "this needs distances. Add them to the matrices.")
            other = "a matrix of costs" if measure == "costs" else "max_travel_time"
            raise entry.unsupported(key, f"{key} together with {other}")
        if measure == "durations":
            return Prices(per_second / speed, 0.0, seconds * speed)
        if per_second != 1 or seconds < math.inf:
            entry, key = (costs, "per_hour") if per_second != 1 else (vehicle, "max_travel_time")
            raise entry.unsupported(key, f"{key} together with a matrix of costs")
        return Prices(1.0, 0.0, math.inf)


def _measure(matrices: dict[str, Floats], limits_travel_time: bool) -> str:
    if "costs" in matrices:
        return "costs"
    return "distances" if "distances" in matrices and not limits_travel_time else "durations"


def _profile(vehicle: Entry) -> str:
    return str(vehicle.values.get("profile") or "car")


def _slowness(vehicle: Entry) -> float:
    """What `speed_factor` multiplies travel times by. VROOM keeps two decimals of that."""
    factor = vehicle.number("speed_factor", 1)
    if not 0.001 <= factor <= 5:
        raise vehicle.error("speed_factor", f"{factor:g} is not from 0.001 to 5.")
    return math.floor(100 / factor + 0.5) / 100


def _matrices(file: Entry, vehicles: Sequence[Entry]) -> dict[str, dict[str, Floats]]:
    """Those of each profile that a vehicle has."""
    profiles = dict.fromkeys(map(_profile, vehicles))
    if len(profiles) > _MAX_PROFILES:
        raise file.error("vehicles", f"they are over the limit of {_MAX_PROFILES} profiles.")
    if "matrices" in file:
        return {profile: _matrices_of(file, profile) for profile in profiles}
    if len(profiles) > 1:
        raise file.error("vehicles", "they have several profiles. Add `matrices` for each.")
    return {
        profile: {"durations": file.matrix("matrix")} for profile in profiles if "matrix" in file
    }


def _matrices_of(file: Entry, profile: str) -> dict[str, Floats]:
    if profile not in file.entry("matrices"):
        raise file.error("matrices", f"there are none for the profile {shown(profile)}.")
    given = file.entry("matrices").entry(profile)
    given.check_keys(_MATRICES)
    matrices = {key: given.matrix(key) for key in _MATRICES if key in given or key == "durations"}
    for key, matrix in matrices.items():
        if len(matrix) != len(matrices["durations"]):
            raise given.error(key, "this matrix is not of the same size as the durations.")
    return matrices
