"""A map file, prepared for OSRM once and then asked through its bindings."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from functools import lru_cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.core.errors import require
from learnopt.io.progress import Show, progress_bar
from learnopt.io.text import printable
from learnopt.routing.roads import cache
from learnopt.routing.roads.area import Area
from learnopt.routing.roads.router import Router, coordinates_of
from learnopt.routing.roads.streets import Streets

CUT = "roads.osm.pbf"
EXTENT = "extent.json"
STREETS = "streets.npz"
LARGE_BYTES = 8 << 20
"""Of a larger map, only the area around the stops is prepared."""
MARGIN_KM = 5.0
_LEAST_MARGIN = 0.6
"""An earlier cut serves other stops if it leaves this share of the margin around them."""
_LAYOUT = 1
"""Raise it when the cut, the streets' file or the truck changes, so that maps are prepared anew."""
_SUFFIXES = (".pbf", ".osm", ".osm.bz2", ".osm.gz")
_LUA = {"car": "car", "truck": "truck", "bike": "bicycle", "foot": "foot"}
_LEGS_AT_ONCE = 500_000
"""OSRM's reply takes about 200 bytes a leg."""
_NO_ROOM = re.compile("No space left|[Qq]uota exceeded|File too large|File size limit")
_NEARLY_FULL_BYTES = 16 << 20


class OffTheMapError(Exception):
    """No place is near the map, which covers `extent`."""

    def __init__(self, extent: Area) -> None:
        self.extent = extent


class MapFile(Router):
    most_places = 10_000

    def __init__(self, path: Path, profiles: list[str], places: Floats) -> None:
        """Read the part of the map that these places need, unless that is in the cache."""
        super().__init__(profiles)
        self.name = str(path)
        self._path = path.absolute()
        if not path.name.endswith(_SUFFIXES):
            raise self.error(
                "--roads takes an OpenStreetMap file, named like NAME.osm.pbf, or a server's "
                "address, which starts with http:// or https://."
            )
        try:
            is_large = path.stat().st_size > LARGE_BYTES
            for package in ("osrm", "osmium", "platformdirs"):
                require(package)
            self._key = f"map-{_LAYOUT}-{cache.digest_of(path)}"
        except OSError as error:
            raise self.error(f"cannot read it: {error.strerror}.") from error
        self._area = self._area_for(places) if is_large else None
        self._prepared: dict[str, Path] = {}
        extent = Area(*json.loads((self._read() / EXTENT).read_text()))
        if not _near(extent, places).size:
            raise OffTheMapError(extent)

    def block_shape(self, destinations: int) -> tuple[int, int]:
        return max(1, _LEGS_AT_ONCE // destinations), destinations

    def streets(self) -> Streets:
        return Streets.load(self._read() / STREETS)

    def ask(self, profile: str, service: str, places: Floats, **parameters: Any) -> Any:
        import osrm

        # A copy of this router may be on another machine by now, or the cache may be gone.
        if profile not in self._prepared or not self._prepared[profile].exists():
            self._prepared[profile] = self._prepare(profile)
        request = getattr(osrm, f"{service.title()}Parameters")(
            coordinates=coordinates_of(places), generate_hints=False, **parameters
        )
        try:
            return getattr(_engine(self._prepared[profile]), service.title())(request)
        except RuntimeError as error:
            raise self.error(f"OSRM says: {error}") from None

    def _area_for(self, places: Floats) -> Area:
        """One that is in the cache if it is wide enough, since stops change from day to day."""
        if (bounds := self._stated_bounds()) is not None:
            # One stop with a wrong digit must not have the whole country prepared.
            places = _near(bounds, places)
            if not places.size:
                raise OffTheMapError(bounds)
        stops = Area.around(places)
        for entry in sorted(cache.root().glob(f"{self._key}@*")):
            area = Area(*map(float, entry.name.partition("@")[2].split("_")))
            if area.holds(stops.widened(_LEAST_MARGIN * MARGIN_KM)) and cache.is_whole(entry):
                return area
        return Area(*(round(edge, 3) for edge in stops.widened(MARGIN_KM)))

    def _stated_bounds(self) -> Area | None:
        import osmium

        try:
            box = osmium.FileProcessor(self._path).header.box()
        except RuntimeError as error:
            raise self._damaged(str(error)) from None
        low = box.bottom_left
        high = box.top_right
        return Area(low.lat, low.lon, high.lat, high.lon) if box.valid() else None

    def _entry(self, kind: str = "") -> Path:
        name = f"{self._key}{kind}"
        if self._area is not None:
            name += "@" + "_".join(map(str, self._area))
        return cache.root() / name

    def _read(self) -> Path:
        """The folder with the streets, and with the cut of a large map."""
        if not cache.is_whole(entry := self._entry()):
            with progress_bar("Reading the map") as show, cache.making(entry) as folder:
                program = [sys.executable, "-m", f"{__package__}.cut"]
                command = [*program, str(self._path), *map(str, self._area or ())]
                modules = os.pathsep.join(str(Path(each).absolute()) for each in sys.path)
                if failure := _run(command, folder, show, PYTHONPATH=modules):
                    raise self._damaged(failure)
        return entry

    def _prepare(self, profile: str) -> Path:
        """The folder with OSRM's files for multi-level Dijkstra, which is quick to prepare."""
        if cache.is_whole(entry := self._entry(f"-{profile}-{version('osrm-bindings')}")):
            return entry
        source = self._path if self._area is None else self._read() / CUT
        package = Path(str(files("osrm")))
        lua_path = f"{package}/share/profiles/?.lua;{Path(__file__).parent}/?.lua"
        label = f"Preparing the map for {profile}"
        with progress_bar(label) as show, cache.making(entry) as folder:
            # OSRM's programs refuse a path with a space, so all that they read is put beside them.
            name = "map" + next(suffix for suffix in _SUFFIXES if source.name.endswith(suffix))
            shutil.copyfile(source, folder / name)
            (folder / "profile.lua").write_text(f'return require("{_LUA[profile]}")')
            for program, *arguments in (
                ("osrm-extract", "--profile", "profile.lua", "--output", "map", name),
                ("osrm-partition", "map"),
                ("osrm-customize", "map"),
            ):
                command = [str(package / "bin" / program), *arguments, "--verbosity", "ERROR"]
                if failure := _run(command, folder, show, LUA_PATH=lua_path):
                    raise self.error(
                        f"OSRM could not prepare it for the profile {profile}: {failure}. "
                        "Does the map have such roads around the stops?"
                    )
            (folder / name).unlink()
        return entry

    def _damaged(self, cause: str) -> Exception:
        return self.error(
            f"cannot read it as a map: {cause}. If it is an OpenStreetMap file, its download may "
            "have been cut off: fetch it again."
        )


def _near(area: Area, places: Floats) -> Floats:
    """The places that are on or beside an area."""
    return np.asarray(places[area.km_to(places) <= MARGIN_KM])


def _run(command: list[str], folder: Path, show: Show, **environment: str) -> str | None:
    """Run a program in a folder. If it fails, its last words are returned."""
    with subprocess.Popen(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=os.environ | environment,
        text=True,
        errors="replace",
    ) as process:
        try:
            output = None
            while output is None:
                show(None, "only this once")
                with suppress(subprocess.TimeoutExpired):
                    output = process.communicate(timeout=0.2)[0]
        finally:
            process.kill()
            process.wait()
    if process.returncode == 0:
        return None
    if process.returncode < 0 and not output.strip():
        output = f"it was ended by a signal: {signal.strsignal(-process.returncode)}"
    if _NO_ROOM.search(output) or shutil.disk_usage(folder).free < _NEARLY_FULL_BYTES:
        raise cache.unwritable("the disk is full")
    lines = [line.rpartition("] ")[2].replace("\x1b[0m", "") for line in output.splitlines()]
    last = next((line.strip(" .") for line in reversed(lines) if line.strip()), "")
    return printable(last.removeprefix("what():").strip()) or "it failed"


@lru_cache(maxsize=4)
def _engine(folder: Path) -> Any:
    import osrm

    path = str(folder / "map.osrm")
    return osrm.OSRM(storage_config=path, algorithm="MLD", use_shared_memory=False)
