"""Reading a map with pyosmium: its streets, and the roads of one area as a map of their own.

It runs as a program, so that Ctrl-C ends it at once and its memory is given back. It writes to
the current folder:

    python -m learnopt.routing.roads.cut MAP [SOUTH WEST NORTH EAST]
"""

import json
import sys
from array import array
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import osmium
from osmium import osm
from osmium.filter import EntityFilter, KeyFilter

from learnopt.core.arrays import Ints
from learnopt.routing.roads.area import WORLD, Area
from learnopt.routing.roads.map_file import CUT, EXTENT, STREETS
from learnopt.routing.roads.streets import RANKS, Streets

MAIN_ROADS_KM = 50
"""Main roads and ferries are kept this far outside the area, for the way round a lake or a hill."""
_WAY_KEYS = (
    *("highway", "route", "bridge", "man_made"),
    *("railway", "platform", "public_transport", "amenity"),
)
"""OSRM's profiles take no way that has none of these."""
_NODE_KEYS = (
    *("highway", "barrier", "traffic_calming", "crossing", "railway"),
    *("access", "vehicle", "motor_vehicle", "motorcar", "hgv", "bicycle", "foot"),
)
"""A node with none of these neither stops nor slows anyone."""
_INDEX = "nodes.index"
_WAYS = "ways.osm.pbf"
_UNITS_A_DEGREE = 10**7


class _Reading:
    """One pass over the ways of a map."""

    def __init__(self) -> None:
        self._points = array("i")
        self._sizes = array("i")
        self._ranks = array("i")
        self._names: list[str] = []
        self._ends = array("i")

    def roads(self, ways: Any, area: Area) -> Iterator[Any]:
        """The ways that reach into the area, and the main roads around it."""
        near, far = (
            [round(degrees * _UNITS_A_DEGREE) for degrees in box]
            for box in (area, area.widened(MAIN_ROADS_KM))
        )
        for way in ways:
            nodes = way.nodes
            tags = way.tags
            if (size := len(nodes)) < 2:
                continue
            rank = RANKS.get(tags.get("highway", "").removesuffix("_link"))
            is_main = rank in (0, 1) or tags.get("route") in ("ferry", "shuttle_train")
            south, west, north, east = far if is_main else near
            sample = [nodes[0].location, nodes[size // 2].location, nodes[size - 1].location]
            # A map's edge may cut a way, whose other nodes then have no place.
            if not (sample := [place for place in sample if place.valid()]):
                continue
            ys, xs = [place.y for place in sample], [place.x for place in sample]
            if rank is not None:
                self._ends.extend((ys[0], xs[0], ys[-1], xs[-1]))
            if min(ys) <= north and max(ys) >= south and min(xs) <= east and max(xs) >= west:
                if rank is not None:
                    self._add_street(way, rank)
                yield way

    def _add_street(self, way: Any, rank: int) -> None:
        places = [place for node in way.nodes if (place := node.location).valid()]
        if len(places) > 1:
            self._points.extend([each for place in places for each in (place.y, place.x)])
            self._sizes.append(len(places))
            self._ranks.append(rank)
            self._names.append(" ".join(way.tags.get("name", way.tags.get("ref", "")).split()))

    def streets(self) -> Streets:
        points = np.reshape(self._points, (-1, 2)) / _UNITS_A_DEGREE
        sizes, ranks = np.array(self._sizes, np.int64), np.array(self._ranks, np.int64)
        return Streets(points, sizes, ranks, np.array(self._names, object))

    def extent(self) -> Area:
        """Of all the map's streets."""
        if not self._ends:
            raise RuntimeError("it has no roads")
        return Area.around(np.reshape(self._ends, (-1, 2)) / _UNITS_A_DEGREE)


def read_map(source: Path, area: Area | None) -> None:
    """Write the streets and the map's extent, and with an area, its roads too."""
    reading = _Reading()
    # The places of a country's nodes would take several GB of memory.
    storage = "flex_mem" if area is None else f"sparse_file_array,{_INDEX}"
    ways = osmium.FileProcessor(source, osm.NODE | osm.WAY).with_locations(storage)
    ways.with_filter(EntityFilter(osm.WAY)).with_filter(KeyFilter(*_WAY_KEYS))
    if area is None:
        deque(reading.roads(ways, WORLD), maxlen=0)
    else:
        _write_cut(source, reading.roads(ways, area))
    Path(EXTENT).write_text(json.dumps(reading.extent()))
    reading.streets().save(Path(STREETS))


def _write_cut(source: Path, ways: Iterable[Any]) -> None:
    """A map of these ways, with their nodes and turn restrictions."""
    way_ids = set()
    nodes = array("q")
    with osmium.SimpleWriter(_WAYS) as writer:
        for way in ways:
            writer.add_way(way)
            way_ids.add(way.id)
            for node in way.nodes:
                if (place := node.location).valid():
                    nodes.extend((node.ref, place.x, place.y))
    with osmium.SimpleWriter(osmium.io.File(CUT, "pbf,add_metadata=false")) as writer:
        _write_nodes(source, np.reshape(nodes, (-1, 3)), writer)
        osmium.apply(_WAYS, writer)
        relation: Any
        for relation in osmium.FileProcessor(source, osm.RELATION):
            is_restriction = relation.tags.get("type", "").startswith("restriction")
            if is_restriction and any(m.type == "w" and m.ref in way_ids for m in relation.members):
                writer.add_relation(relation)
    Path(_WAYS).unlink()


def _write_nodes(source: Path, nodes: Ints, writer: osmium.SimpleWriter) -> None:
    """From rows of id, x and y. pyosmium's IdFilter would take 1 GB, for even a small area."""
    ids, rows = np.unique(nodes[:, 0], return_index=True)
    wanted = set(ids.tolist())
    tagged = osmium.FileProcessor(source, osm.NODE).with_filter(KeyFilter(*_NODE_KEYS))
    tags = {node.id: dict(node.tags) for node in tagged if node.id in wanted}
    for id, place in zip(ids.tolist(), nodes[rows, 1:] / _UNITS_A_DEGREE, strict=True):
        writer.add_node(osm.mutable.Node(id=id, location=tuple(place.tolist()), tags=tags.get(id)))


if __name__ == "__main__":
    source, *box = sys.argv[1:]
    try:
        read_map(Path(source), Area(*map(float, box)) if box else None)
    except (RuntimeError, OSError, ValueError) as error:
        sys.exit(str(error))
    Path(_INDEX).unlink(missing_ok=True)
