"""Travel in VROOM's input: from its matrices, or from coordinates and a speed."""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.core.errors import InputError
from learnopt.io.text import shown, stem_of
from learnopt.problems.vrp.read.formats.vroom_json import Entries, Entry
from learnopt.routing import checks
from learnopt.routing.locations import Locations
from learnopt.routing.metrics import Metric

_MATRICES = ("durations", "distances", "costs")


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
    """An instance has one matrix to limit and to price besides time: its `measure`."""

    def __init__(self, file: Entry, vehicles: Sequence[Entry], speed: float | None) -> None:
        self.file, self.speed = file, speed
        self.slowness = _slowness(vehicles)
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
        if "costs" in self.matrices:
            self.measure = "costs"
        elif self.matrices and any("max_travel_time" in vehicle for vehicle in vehicles):
            self.measure = "durations"
        else:
            has_distances = not self.matrices or "distances" in self.matrices
            self.measure = "distances" if has_distances else "durations"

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
        row, size = entry.whole(index), len(self.matrices["durations"])
        if row >= size:
            raise entry.error(index, f"there is no row {row}: the matrices have 0 to {size - 1}.")
        return row

    def places_of(self, tasks: Entries) -> list[Hashable]:
        """As `place_of`, for each task's location."""
        if not self.matrices:
            return list(map(tuple, tasks.latlon("location").tolist()))
        rows = tasks.wholes("location_index")
        if max(rows) >= len(self.matrices["durations"]):
            return [self.place_of(Site(task, "location")) for task in tasks]
        return list(rows)

    def between(
        self, tasks: Entries, depots: Sequence[Site], labels: list[str]
    ) -> tuple[Locations, Floats | None]:
        """The locations, and the durations if there is a matrix of them."""

        def error(row: int, why: str) -> InputError:
            entry, key = (
                Site(tasks[row], "location") if row < len(tasks) else depots[row - len(tasks)]
            )
            return entry.error(key, why)

        name, points = stem_of(self.file.path), None
        if not self.matrices or (
            all(key in entry for entry, key in depots)
            and len(tasks.rows_with("location")) == len(tasks)
        ):
            points = np.vstack([tasks.latlon("location"), *(e.latlon(key) for e, key in depots)])
        if not self.matrices:
            assert points is not None
            checks.check_degrees(points, error, "VROOM's order is [longitude, latitude].")
            return Locations(Metric.GREAT_CIRCLE, points, None, labels, name, unit="km"), None
        rows = np.array([*self.places_of(tasks), *map(self.place_of, depots)])
        checks.check_matrix_size(len(rows), self.file.path)
        among = {key: self.matrices[key][np.ix_(rows, rows)] for key in {self.measure, "durations"}}
        among["durations"] *= self.slowness
        for matrix in among.values():
            np.fill_diagonal(matrix, 0)
        # Beside matrices, coordinates are only drawn, and VROOM lets them be of any kind.
        on_globe = points is not None and bool((np.abs(points) <= [90, 180]).all())
        if points is not None and not on_globe:
            points = points[:, ::-1].copy()
        unit = {"durations": "s", "distances": "m"}.get(self.measure)
        locations = Locations(
            Metric.MATRIX, points, among[self.measure], labels, name, geographic=on_globe, unit=unit
        )
        return locations, among["durations"]

    def prices(self, vehicle: Entry, costs: Entry) -> Prices:
        per_km, per_second = costs.number("per_km", 0), costs.number("per_hour", 3600) / 3600
        metres, seconds = (vehicle.number(k, math.inf) for k in ("max_distance", "max_travel_time"))
        if not self.matrices:
            return Prices(per_km, per_second, min(metres / 1000, seconds / self.pace))
        if self.measure == "distances":
            return Prices(per_km / 1000, per_second, metres)
        if per_km or metres < math.inf:
            entry, key = (costs, "per_km") if per_km else (vehicle, "max_distance")
            if "distances" not in self.matrices:
                raise entry.error(key, "this needs distances. Add them to the matrices.")
            other = "a matrix of costs" if self.measure == "costs" else "max_travel_time"
            raise entry.unsupported(key, f"{key} together with {other}")
        if self.measure == "durations":
            return Prices(per_second, 0.0, seconds)
        if per_second != 1 or seconds < math.inf:
            entry, key = (costs, "per_hour") if per_second != 1 else (vehicle, "max_travel_time")
            raise entry.unsupported(key, f"{key} together with a matrix of costs")
        return Prices(1.0, 0.0, math.inf)


def _slowness(vehicles: Sequence[Entry]) -> float:
    """What `speed_factor` multiplies travel times by. VROOM keeps two decimals of that."""
    factors = [vehicle.number("speed_factor", 1) for vehicle in vehicles]
    for vehicle, factor in zip(vehicles, factors, strict=True):
        if not 0.001 <= factor <= 5:
            raise vehicle.error("speed_factor", f"{factor:g} is not from 0.001 to 5.")
        if factor != factors[0]:
            raise vehicle.error("speed_factor", "several speeds are not supported. Give all one.")
    return math.floor(100 / factors[0] + 0.5) / 100


def _matrices(file: Entry, vehicles: Sequence[Entry]) -> dict[str, Floats]:
    profiles = [str(vehicle.values.get("profile") or "car") for vehicle in vehicles]
    for vehicle, profile in zip(vehicles, profiles, strict=True):
        if profile != profiles[0]:
            raise vehicle.error("profile", "several profiles are not supported. Give all one.")
    if "matrices" not in file:
        return {"durations": file.matrix("matrix")} if "matrix" in file else {}
    if profiles[0] not in file.entry("matrices"):
        raise file.error("matrices", f"there are none for the profile {shown(profiles[0])}.")
    given = file.entry("matrices").entry(profiles[0])
    given.check_keys(_MATRICES)
    matrices = {key: given.matrix(key) for key in _MATRICES if key in given or key == "durations"}
    for key, matrix in matrices.items():
        if len(matrix) != len(matrices["durations"]):
            raise given.error(key, "this matrix is not of the same size as the durations.")
    return matrices
