"""Places and what it costs to go between them: the part that a tour and a fleet share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.core.errors import InputError
from learnopt.io.tables.table import Table
from learnopt.io.text import shown
from learnopt.routing import checks
from learnopt.routing.metrics import GLOBE, Metric, distances, radians
from learnopt.routing.sparse import CostMatrix, among, is_symmetric

if TYPE_CHECKING:
    from learnopt.routing.roads.router import Router

MEASURES = ("duration", "distance")
"""The choices of --cost."""
_LEGS_AT_ONCE = 2**20


class Measure(NamedTuple):
    """The duration or the distance of every leg."""

    values: CostMatrix
    """Shape (origins, destinations), as `Locations.costs`."""
    unit: str | None
    """`s`, `min`, `h`, `m`, `km` or `mi`. None if the input does not say."""


@dataclass(frozen=True, eq=False)
class Locations:
    """Stops with coordinates, a matrix of costs, or both."""

    metric: Metric
    points: Floats | None = field(default=None, repr=False)
    """Shape (stops, 2 or 3). Beside a matrix they are only for drawing."""
    costs: CostMatrix | None = field(default=None, repr=False)
    """Shape (origins, destinations). The diagonal is 0, and a leg that cannot be used is inf."""
    labels: Sequence[str] | None = field(default=None, repr=False)
    name: str = "tour"
    geographic: bool = field(default=False, kw_only=True)
    """Whether the points beside a matrix are latitude and longitude."""
    unit: str | None = field(default=None, kw_only=True)
    """Of the costs, where the input says."""
    measures: Mapping[str, Measure] = field(default_factory=dict, repr=False, kw_only=True)
    """`duration` and `distance`, where the input says which it has. `costs` is one of them."""
    source: Table | None = field(default=None, repr=False, kw_only=True)
    """The user's own rows, one for each stop."""
    roads: "Router | None" = field(default=None, repr=False, kw_only=True)
    """What measured the legs, if they follow real roads."""
    columns: Mapping[str, Mapping[str, str]] = field(default_factory=dict, repr=False, kw_only=True)
    """Under `stops`, the role of each column of the source."""

    @classmethod
    def of(cls, locations: "Locations") -> Self:
        """An instance of a subclass, such as a tour, at these locations."""
        return cls(**{each.name: getattr(locations, each.name) for each in fields(Locations)})

    @classmethod
    def measured(
        cls, measures: Mapping[str, Measure], name: str, labels: Sequence[str] | None = None
    ) -> Self:
        """From durations, distances or both. The costs are the distances, if there are any."""
        costs, unit = measures.get("distance") or measures["duration"]
        return cls(Metric.MATRIX, None, costs, labels, name, unit=unit, measures=measures)

    def with_cost(self, cost: str) -> Self:
        """The same stops, with this one of the `measures` as their costs."""
        costs, unit = self.measures[cost]
        return replace(self, costs=costs, unit=unit)

    def among(self, stops: list[int]) -> Self:
        """These of the stops, in this order. One may come several times."""
        measures = {
            name: Measure(among(values, stops), unit)
            for name, (values, unit) in self.measures.items()
        }
        return replace(
            self,
            points=None if self.points is None else self.points[stops],
            costs=None if self.costs is None else among(self.costs, stops),
            labels=None if self.labels is None else self.labels_of(stops),
            measures=measures,
            source=self.source and self.source.only(stops),
        )

    def position_of(self, label: str | int, option: str) -> int:
        """The one stop with this label. Stops that have none are known by position, from 0."""
        wanted = str(label)
        labels = self.labels_of(range(self.size))
        found = [stop for stop, text in enumerate(labels) if text == wanted]
        if not found:
            key = checks.label_key(wanted)
            found = [stop for stop, text in enumerate(labels) if checks.label_key(text) == key]
        if len(found) == 1:
            return found[0]
        if found:
            lines = self.source.lines if self.source else range(self.size)
            places = ", ".join(str(lines[stop]) for stop in found[:5])
            raise InputError(
                f"{self.name}: {option} {shown(wanted)} is the label of {len(found)} stops "
                f"({'lines' if self.source else 'positions'} {places}). Rename one, or take the "
                "labels from another column with --columns."
            )
        from difflib import get_close_matches

        close = get_close_matches(wanted, labels[:10_000])
        hint = "The closest are" if close else "The first are"
        raise InputError(
            f"{self.name}: {option} {shown(wanted)} is not the label of any stop. "
            f"{hint}: {', '.join(map(shown, close or labels[:3]))}."
        )

    @property
    def size(self) -> int:
        stops = self.points if self.costs is None else self.costs
        assert stops is not None
        return len(stops)

    @cached_property
    def symmetric(self) -> bool:
        return self.costs is None or is_symmetric(self.costs)

    @property
    def latlon(self) -> Floats | None:
        """Shape (stops, 2), in decimal degrees, if the stops are places on the globe."""
        if self.points is not None and self.metric is Metric.GEO:
            return np.asarray(np.degrees(radians(self.metric, self.points)))
        return self.points if self.geographic or self.metric in GLOBE else None

    def line_through(self, stops: Sequence[int], profile: str | None = None) -> Floats:
        """Latitudes and longitudes along a route: on the roads, or else those of its stops."""
        assert self.latlon is not None
        places = self.latlon[list(stops)]
        return places if self.roads is None else self.roads.shape(places, profile)

    def leg_costs(self, origins: Ints, destinations: Ints) -> Floats:
        """The cost of each leg. The two arrays broadcast."""
        if self.costs is not None:
            return self.costs[origins, destinations]
        assert self.points is not None
        ends = self.points.take(origins, axis=0), self.points.take(destinations, axis=0)
        lengths = distances(self.metric, *ends)
        if self.metric not in (Metric.GEO, Metric.GEOM):
            return lengths
        # Their formulas give 1 from a stop to itself.
        return np.where(origins == destinations, 0.0, lengths)

    def cost_matrix(self) -> Floats:
        """A new array of shape (origins, destinations)."""
        checks.check_matrix_size(self.size, self.name)
        if self.costs is not None:
            return np.array(self.costs)
        stops = np.arange(self.size)
        matrix = np.empty((self.size, self.size))
        step = max(1, _LEGS_AT_ONCE // self.size)
        for row in range(0, self.size, step):
            matrix[row : row + step] = self.leg_costs(stops[row : row + step, None], stops)
        return matrix

    def label_of(self, stop: int) -> str:
        return str(stop) if self.labels is None else self.labels[stop]

    def labels_of(self, solution: Sequence[int]) -> list[str]:
        if self.labels is None:
            return list(map(str, solution))
        return [self.labels[stop] for stop in solution]
