"""The streets of a map, for drawing."""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.routing.roads.area import KM_A_DEGREE

_HIGHWAYS = (
    "motorway trunk primary",
    "secondary tertiary",
    "unclassified residential living_street pedestrian road",
    "service track cycleway footway path steps",
)
RANKS = {tag: rank for rank, tags in enumerate(_HIGHWAYS) for tag in tags.split()}
"""Of OpenStreetMap's `highway` tags, from main roads to paths."""
_REACH_KM = np.array([8.0, 4.0, 1.5, 0.3])
"""Streets of each rank are drawn at least this far from a route, if there is room."""
_MOST_HALVINGS = 12


class Streets(NamedTuple):
    points: Floats
    """Shape (points, 2): the latitude and longitude along each street in turn."""
    sizes: Ints
    """How many points each street has."""
    ranks: Ints
    names: NDArray[np.object_]

    def save(self, path: Path) -> None:
        """The names hold no line feeds."""
        names = np.frombuffer("\n".join(self.names).encode(errors="replace"), np.uint8)
        np.savez(path, points=self.points, sizes=self.sizes, ranks=self.ranks, names=names)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as file:
            sizes = file["sizes"]
            names = file["names"].tobytes().decode().split("\n")
            return cls(file["points"], sizes, file["ranks"], np.array(names[: len(sizes)], object))

    def near(self, route_points: Floats, most_points: int) -> "Streets":
        """Those around the routes: the main ones from further away, and fewer if they are many."""
        street_of = np.repeat(np.arange(len(self.sizes)), self.sizes)
        rank_of = self.ranks[street_of]
        kept = np.zeros(len(self.sizes), bool)
        for halvings in range(_MOST_HALVINGS):
            kept[:] = False
            for rank, km in enumerate(_REACH_KM / 2**halvings):
                own = np.flatnonzero(rank_of == rank)
                kept[street_of[own[_are_near(self.points[own], route_points, km)]]] = True
            if self.sizes[kept].sum() <= most_points:
                break
        return Streets(
            self.points[kept[street_of]], self.sizes[kept], self.ranks[kept], self.names[kept]
        )


def _are_near(points: Floats, others: Floats, km: float) -> Bools:
    """Whether each point is in or beside a square of this size that holds one of the others."""
    scale = np.array([1, np.cos(np.radians(others[:, 0].mean()))]) * KM_A_DEGREE / km
    row = 2**31

    def squares(latlon: Floats) -> Ints:
        return np.asarray(np.floor(latlon * scale).astype(np.int64) @ [row, 1])

    beside = np.add.outer([-row, 0, row], [-1, 0, 1]).ravel()
    return np.isin(squares(points), np.add.outer(np.unique(squares(others)), beside))
