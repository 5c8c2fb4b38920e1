"""These tests also run alone, with only the roads extra and pytest, and no other fixtures."""

from html import escape
from itertools import pairwise, product
from pathlib import Path

import pytest

SIDE, STEP = 18, 0.002
"""OSRM takes a grid of this many streets for a network of its own, and not for a small island."""


class Town:
    """A made-up map. Latitudes run north from 47, and longitudes east from 9.

    The town is a grid. A bridge too low for a truck leads east to a farm, a lane closed to
    trucks to a shop, and a footpath north to a hut. A large island and a small one lie to the
    south, with no way to them.
    """

    depot, corner, middle = (47.0, 9.001), (47.034, 9.033), (47.016, 9.017)
    farm, shop, hut = (47.0, 9.06), (47.034, 9.06), (47.05, 9.0)
    large_island, small_island = (46.91, 9.011), (46.98, 9.001)

    def __init__(self, folder: Path):
        self._nodes, self._ways = {}, []
        for south in (47.0, 46.9):
            for line, along in product(range(SIDE), (1, -1)):
                steps = [(line * STEP, each * STEP)[::along] for each in range(SIDE)]
                name = f"{'Row' if along == 1 else 'Avenue'} {line}"
                self._way([(south + y, 9 + x) for y, x in steps], "residential", name=name)
        self._way([(47.0, 9.034), (47.0, 9.04)], "residential", maxheight="3")
        self._way([(47.0, 9.04), self.farm], "residential", name="</script><b>Farm & lane")
        self._way([(47.034, 9.034), self.shop], "residential", hgv="no")
        self._way([(47.034, 9.0), self.hut], "footway")
        self._way([(46.98, 9.0), (46.98, 9.002)], "residential")
        self.map = folder / "town.osm"
        self.map.write_text(self._xml())

    def _way(self, places, highway, **tags):
        places = [(round(lat, 6), round(lon, 6)) for lat, lon in places]
        nodes = [self._nodes.setdefault(place, len(self._nodes) + 1) for place in places]
        self._ways += [(pair, {"highway": highway, **tags}) for pair in pairwise(nodes)]

    def _xml(self):
        lines = [f'<node id="{n}" lat="{y}" lon="{x}"/>' for (y, x), n in self._nodes.items()]
        for way, (nodes, tags) in enumerate(self._ways, 1):
            inside = [f'<nd ref="{node}"/>' for node in nodes]
            inside += [f'<tag k="{key}" v="{escape(value)}"/>' for key, value in tags.items()]
            lines.append(f'<way id="{way}">{"".join(inside)}</way>')
        return "\n".join(['<osm version="0.6">', *lines, "</osm>"])


@pytest.fixture(scope="session")
def town(tmp_path_factory):
    return Town(tmp_path_factory.mktemp("town"))


@pytest.fixture(scope="session")
def _shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("maps")


@pytest.fixture(autouse=True)
def _keep_maps_apart(_shared_cache, monkeypatch):
    monkeypatch.setenv("LEARNOPT_MAP_CACHE", str(_shared_cache))


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    """The folder of entries, in a cache that no other test has used."""
    monkeypatch.setenv("LEARNOPT_MAP_CACHE", str(tmp_path / "my cache"))
    return tmp_path / "my cache" / "learnopt-maps"


@pytest.fixture
def sheet(tmp_path):
    """Write a file of stops, from their latitudes and longitudes by name."""

    def write(**places):
        path = tmp_path / "stops.csv"
        rows = [f"{name},{lat},{lon}\n" for name, (lat, lon) in places.items()]
        path.write_text("".join(["name,lat,lon\n", *rows]))
        return path

    return write
