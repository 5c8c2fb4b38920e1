"""What is asked of OSRM. Its bindings and its server take the same requests and reply alike."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.core.errors import InputError
from learnopt.io.progress import progress_bar
from learnopt.routing.roads.streets import Streets


class Router(ABC):
    """Places are rows of latitude and longitude. A router is pickled with its instance."""

    name: str
    """For messages and the summary."""
    most_places: int
    """In one request for a route."""

    def __init__(self, profiles: list[str]) -> None:
        self.profiles = profiles
        """Those of the instance. A vehicle that names none of them goes by the first."""
        self.note = ""
        """A sentence for the summary and the page."""

    @abstractmethod
    def ask(self, profile: str, service: str, places: Floats, **parameters: Any) -> Any:
        """The reply of one of OSRM's services. Raises InputError with OSRM's own words."""

    @abstractmethod
    def block_shape(self, destinations: int) -> tuple[int, int]:
        """How many origins and destinations go in one request for a table."""

    def streets(self) -> Streets | None:
        """Those of the map, if it is at hand."""
        return None

    def snap_distances(self, profile: str, places: Floats) -> Floats:
        """Metres by which OSRM moves each place, to a road that is joined to the others."""
        stops = np.arange(len(places))
        width = self.block_shape(len(places))[1]
        replies = [
            self._block(profile, places, stops[:1], stops[first : first + width])
            for first in range(0, len(places), width)
        ]
        return np.array([end["distance"] for reply in replies for end in reply["destinations"]])

    def nearest_road(self, profile: str, place: Floats) -> float:
        """Metres to any road, even one that is joined to no other."""
        return float(self.ask(profile, "nearest", place[None])["waypoints"][0]["distance"])

    def table(self, profile: str, places: Floats) -> tuple[Floats, Floats]:
        """Seconds and metres of the quickest way between each pair, or inf if there is none."""
        size = len(places)
        stops = np.arange(size)
        height, width = self.block_shape(size)
        seconds, metres = np.empty((size, size)), np.empty((size, size))
        with progress_bar("Measuring the roads") as show:
            for top in range(0, size, height):
                for left in range(0, size, width):
                    show(top / size, profile)
                    rows, columns = slice(top, top + height), slice(left, left + width)
                    reply = self._block(profile, places, stops[rows], stops[columns])
                    seconds[rows, columns] = [list(row) for row in reply["durations"]]
                    metres[rows, columns] = [list(row) for row in reply["distances"]]
        has_no_way = np.isnan(seconds) | np.isnan(metres)
        for values in (seconds, metres):
            # Between two places on one stretch of road, OSRM's rounding can fall below 0.
            np.maximum(values, 0, out=values)
            values[has_no_way] = np.inf
            np.fill_diagonal(values, 0)
        return seconds, metres

    def shape(self, places: Floats, profile: str | None = None) -> Floats:
        """The points of the roads that lead through these places in order. Shape (points, 2)."""
        if len(places) < 2:
            return places
        if profile is None or profile not in self.profiles:
            profile = self.profiles[0]
        parts = []
        step = self.most_places - 1
        for first in range(0, len(places) - 1, step):
            reply = self.ask(
                profile,
                "route",
                places[first : first + step + 1],
                overview="full",
                geometries="geojson",
                # A table takes each leg alone, so a vehicle may turn round at a stop.
                continue_straight=False,
            )
            parts += [list(point) for point in reply["routes"][0]["geometry"]["coordinates"]]
        points = np.array(parts, dtype=float)[:, ::-1]
        return np.asarray(points[np.append(True, np.diff(points, axis=0).any(axis=1))])

    def _block(self, profile: str, places: Floats, origins: Ints, destinations: Ints) -> Any:
        sent = np.union1d(origins, destinations)
        return self.ask(
            profile,
            "table",
            # OSRM refuses a table of one place.
            places[sent.repeat(2) if len(sent) == 1 else sent],
            sources=np.searchsorted(sent, origins).tolist(),
            destinations=np.searchsorted(sent, destinations).tolist(),
            annotations=["duration", "distance"],
        )

    def error(self, message: str) -> InputError:
        return InputError(f"{self.name}: {message}")


def coordinates_of(places: Floats) -> list[tuple[float, float]]:
    """As OSRM takes them: the longitude first, within -180..180, and to its six decimals."""
    return [(round(lon - 360 * (lon > 180), 6), round(lat, 6)) for lat, lon in places.tolist()]
