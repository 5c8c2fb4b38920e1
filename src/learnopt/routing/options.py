"""The reading options that tours and fleets share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from learnopt.core.errors import InputError, check_choice
from learnopt.core.options import ReadOptions, check_positive, flag, option

COST_FORMATS = ("matrix", "legs", "edges", "osrm")
FORMATS = ("points", "latlon", "geojson", "gpx", *COST_FORMATS)
PROFILES = ("car", "truck", "bike", "foot")
MAX_OFF_ROAD = 500.0
ROAD_OPTIONS = ("roads", "profile", "slowdown", "max_off_road")


@dataclass(frozen=True)
class LocationOptions(ReadOptions):
    matrix: Any = option("FILE", "The costs between the stops.", Path)
    """A path, a frame or an array."""
    cost: str | None = option("duration|distance", "Which to use, if a file has both.")
    roads: Any = option(
        "FILE.osm.pbf|URL", "Travel on real roads: those of a map, or of your OSRM server."
    )
    profile: str | None = option("|".join(PROFILES), "What travels on them. By default, car.")
    slowdown: float | None = option(
        "FACTOR", "Multiplies the times on the roads, such as by 1.2.", float, check_positive
    )
    max_off_road: float | None = option(
        "METRES",
        f"How far a stop may be from a road. By default, {MAX_OFF_ROAD:g}.",
        float,
        check_positive,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ROAD_OPTIONS:
            if self.roads is None and getattr(self, name) is not None:
                raise InputError(f"{flag(name)} applies only with --roads.")
        if self.roads is not None and self.matrix is not None:
            raise InputError("--roads and --matrix both give the travel. Give one of them.")
        if self.profile is not None:
            check_choice("--profile", self.profile, PROFILES)
