"""The reading options that tours and fleets share."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from learnopt.core.errors import InputError, check_choice
from learnopt.core.options import check_positive, flag, option
from learnopt.io.tables.options import TableOptions

COST_FORMATS = ("matrix", "legs", "edges", "osrm")
FORMATS = ("points", "latlon", "geojson", "gpx", *COST_FORMATS)
PROFILES = ("car", "truck", "bike", "foot")
MAX_OFF_ROAD = 500.0
ROAD_OPTIONS = ("roads", "profile", "slowdown", "max_off_road")


@dataclass(frozen=True)
class LocationOptions(TableOptions):
    matrix: Any = option(
        "[NAME=]FILE",
        "The costs between the stops. With NAME, for that profile of a fleet.",
        list[str],
    )
    """A path, a frame or an array, or a mapping from profiles to those."""
    places: Any = option(
        "FILE", "Coordinates for stops that have none, by a column that both tables have.", Path
    )
    """A path, a frame or a list of dicts."""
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
        if list(self.matrices) == [None]:
            object.__setattr__(self, "matrix", self.matrices[None])
        for name in ROAD_OPTIONS:
            if self.roads is None and getattr(self, name) is not None:
                raise InputError(f"{flag(name)} applies only with --roads.")
        if self.roads is not None and self.matrix is not None:
            raise InputError("--roads and --matrix both give the travel. Give one of them.")
        if self.profile is not None:
            check_choice("--profile", self.profile, PROFILES)

    @property
    def matrices(self) -> dict[str | None, Any]:
        """By profile. The one with no name is under None."""
        given = self.matrix
        if isinstance(given, Mapping):
            return {name or None: each for name, each in given.items()}
        if given is None:
            return {}
        # Any other list is the rows of one matrix.
        is_list_of_paths = (
            isinstance(given, list) and given and all(isinstance(e, str | Path) for e in given)
        )
        found: dict[str | None, Any] = {}
        for entry in given if is_list_of_paths else [given]:
            named = re.fullmatch(r"([\w -]+)=(.+)", entry) if isinstance(entry, str) else None
            name = named[1].strip() if named and not Path(entry).is_file() else None
            if name in found:
                raise InputError("--matrix is given twice. For a fleet's profiles, give NAME=FILE.")
            found[name] = named[2] if named and name else entry
        return found
