"""A tour to find: the stops, what each leg costs, and the shape of the route."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from learnopt.core.arrays import Ints
from learnopt.core.errors import InputError
from learnopt.routing import checks
from learnopt.routing.formats.frames import named_locations
from learnopt.routing.locations import Locations
from learnopt.routing.metrics import Metric


@dataclass(frozen=True, eq=False, repr=False)
class TSP(Locations):
    """Make one with `from_points`, `from_latlon`, `from_matrix` or `learnopt.read`.

    Each takes an array, or a frame, which is read by its labels and its columns' names.
    """

    problem: ClassVar[str] = "tsp"

    fixed_edges: tuple[tuple[int, int], ...] = ()
    """Legs that the tour must use: either way round if the costs are symmetric."""
    start: int | None = None
    end: int | None = None
    open: bool = False

    @classmethod
    def from_points(
        cls, xy: ArrayLike, labels: Iterable[object] | None = None, name: str = "tour"
    ) -> Self:
        """Stops of shape (stops, 2 or 3), joined by straight lines."""
        if named := named_locations(xy, "points"):
            return cls._named(named, labels, name)
        points = checks.as_points(xy, widths=(2, 3))
        return cls(Metric.EXACT, points, labels=checks.as_labels(labels, len(points)), name=name)

    @classmethod
    def from_latlon(
        cls, degrees: ArrayLike, labels: Iterable[object] | None = None, name: str = "tour"
    ) -> Self:
        """Stops as rows of latitude and longitude. Costs are great-circle kilometres."""
        if named := named_locations(degrees, "latlon"):
            return cls._named(named, labels, name)
        points = checks.as_points(degrees, widths=(2,))
        checks.check_degrees(points, checks.at_row)
        names = checks.as_labels(labels, len(points))
        return cls(Metric.GREAT_CIRCLE, points, labels=names, name=name, unit="km")

    @classmethod
    def from_matrix(
        cls, costs: ArrayLike, labels: Iterable[object] | None = None, name: str = "tour"
    ) -> Self:
        """Costs with rows as origins. None or inf forbids a leg, and the diagonal is ignored."""
        if named := named_locations(costs, "matrix"):
            return cls._named(named, labels, name)
        matrix = checks.as_costs(costs)
        names = checks.as_labels(labels, len(matrix))
        return cls(Metric.MATRIX, costs=matrix, labels=names, name=name)

    @classmethod
    def _named(cls, locations: Locations, labels: Iterable[object] | None, name: str) -> Self:
        names = checks.as_labels(labels, locations.size) or locations.labels
        return cls.of(replace(locations, labels=names, name=name))

    def __repr__(self) -> str:
        costs = self.metric.name.lower().replace("_", " ") + (f" in {self.unit}" * bool(self.unit))
        route = "path" if self.open else "round trip"
        return f"<TSP {self.name!r}: {route} of {self.size:,} stop{'s' * (self.size > 1)}, {costs}>"

    def with_route(
        self, start: str | int | None = None, end: str | int | None = None, open: bool | None = None
    ) -> Self:
        """The same stops from and to these labels. An end makes a path, unless it is the start."""
        first = self.start if start is None else self.position_of(start, "--start")
        last = self.end if end is None else self.position_of(end, "--end")
        if last is None:
            return replace(self, start=first, open=self.open if open is None else bool(open))
        if last != first:
            return replace(self, start=first, end=last, open=True)
        if open and self.size > 1:
            raise InputError(
                "--open does not apply when --start and --end are one stop: that is a round trip."
            )
        return replace(self, start=first, end=None, open=False)

    def as_solution(self, order: Ints) -> Ints:
        """A round trip as it is reported, from the start or else stop 0. A path stays as it is."""
        first = 0 if self.open else (order == (self.start or 0)).argmax()
        return np.concatenate((order[first:], order[:first]))

    def given_order(self) -> Ints:
        """The stops as they are listed, with a path's given ends moved into place."""
        stops = np.arange(self.size)
        if not self.open:
            return self.as_solution(stops) if self.start else stops
        place: Ints = (stops == self.end).astype(int) - (stops == self.start)
        return place.argsort(kind="stable")

    def legs_of(self, solution: Ints) -> tuple[Ints, Ints]:
        """The origin and the destination of each leg, the way home included."""
        if self.open:
            return solution[:-1], solution[1:]
        return solution, np.concatenate((solution[1:], solution[:1]))

    def length_of(self, order: Ints) -> float:
        """Whether or not it keeps the rules."""
        return float(self.leg_costs(*self.legs_of(order)).sum())

    def evaluate(self, solution: ArrayLike) -> float:
        """The length of a tour. Raises AssertionError if it is not feasible."""
        order = np.asarray(solution)
        is_list_of_stops = order.shape == (self.size,) and order.dtype.kind in "iu"
        if not is_list_of_stops or (np.sort(order) != np.arange(self.size)).any():
            raise AssertionError("The tour does not visit each stop exactly once.")
        if self.start not in (None, order[0]) or self.end not in (None, order[-1]):
            raise AssertionError("The tour does not start or end where it must.")
        if self.fixed_edges:
            self._check_fixed_edges(*self.legs_of(order))
        length = self.length_of(order)
        if length == np.inf:
            raise AssertionError("The tour takes a leg that cannot be used.")
        return length

    def _check_fixed_edges(self, origins: Ints, destinations: Ints) -> None:
        following = np.full(self.size, -1)
        following[origins] = destinations
        tails, heads = np.array(self.fixed_edges).T
        kept = following[tails] == heads
        if self.symmetric:
            kept |= following[heads] == tails
        if not kept.all():
            raise AssertionError("The tour leaves out a fixed edge.")
