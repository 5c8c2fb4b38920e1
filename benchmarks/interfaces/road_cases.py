"""Plans on the example's map, which is prepared before the timing."""

import os
from functools import cache, partial
from pathlib import Path

import numpy as np
import osmium
import osrm
from case import SEED, Case

import learnopt

MAP = Path(__file__).resolve().parents[2] / "examples/vaduz.osm.pbf"


@cache
def addresses():
    """Latitudes and longitudes of points on the map's residential streets."""
    os.environ["LEARNOPT_MAP_CACHE"] = str(Path("maps").absolute())
    ways = osmium.FileProcessor(MAP).with_locations()
    ways.with_filter(osmium.filter.TagFilter(("highway", "residential")))
    return np.array([(node.lat, node.lon) for way in ways if way.is_way() for node in way.nodes])


def day(size):
    """The stops' places, and the call that reads them."""
    places = np.random.default_rng(SEED).choice(addresses(), size, replace=False)
    rows = [f"Stop {n},{lat},{lon},{int(n > 0)}" for n, (lat, lon) in enumerate(places)]
    (path := Path(f"on-roads-{size}.csv")).write_text("\n".join(["name,lat,lon,demand", *rows]))
    return places, partial(learnopt.read, path, roads=MAP, vehicles=size, capacity=25)


def engine():
    [prepared] = Path("maps").glob("**/*.osrm.mldgr")
    path = str(prepared.with_suffix(""))
    return osrm.OSRM(storage_config=path, algorithm="MLD", use_shared_memory=False)


def coordinates(places):
    return [(lon, lat) for lat, lon in places.tolist()]


def measuring(size):
    """The size counts legs."""
    places, read = day(round(size**0.5))
    request = osrm.TableParameters(
        coordinates=coordinates(places), annotations=["duration", "distance"]
    )

    def theirs():
        reply = engine().Table(request)
        return [np.array([list(row) for row in reply[key]]) for key in ("durations", "distances")]

    return read, theirs


def drawing(suffix):
    """The peer only asks OSRM for each route's shape."""

    def calls(size):
        places, read = day(size)
        result = learnopt.solve(read(), method="savings")

        def theirs():
            router = engine()
            for route in result.solution:
                stops = coordinates(places[[0, *route["stops"], 0]])
                router.Route(osrm.RouteParameters(coordinates=stops, overview="full"))

        return partial(result.plot if suffix == ".html" else result.save, f"plan{suffix}"), theirs

    return calls


CASES = [
    Case("roads read", 40_000, "OSRM", measuring),
    Case("roads write .geojson", 100, "OSRM", drawing(".geojson")),
    Case("roads write .html", 100, "OSRM", drawing(".html")),
]
