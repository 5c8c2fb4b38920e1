"""Distances in kilometres and times in minutes, as far as the input says what its units are."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.core.errors import InputError
from learnopt.io.tables.faults import Faults
from learnopt.problems.vrp.model.travel import Profile
from learnopt.problems.vrp.options import FleetOptions
from learnopt.routing.formats.coordinates import X
from learnopt.routing.formats.replies import BOTH_FROM_OSRM
from learnopt.routing.locations import Locations, Measure
from learnopt.routing.metrics import Metric
from learnopt.routing.units import METRES, SECONDS, measure_of, unit_in

_LARGEST_KM = 20_000
"""A coordinate past this is in some smaller unit."""


class Travel:
    """The rules say what they need of it, and it reports once what is missing."""

    def __init__(
        self,
        locations: Locations,
        options: FleetOptions,
        faults: Faults,
        profiles: Sequence[str | None] = (),
    ) -> None:
        """`profiles` are the vehicles' own, with None for one that names none."""
        self._options, self._faults, self._refused = options, faults, set[str]()
        self._place = locations.source.path if locations.source else locations.name
        self.locations, self.notes = locations, list[str]()
        self.durations: Floats | None = None
        self.has_distances, self.pace = True, 1.0
        self.time_unit: str | None = None
        """That of the input. If it is known, times are now in minutes."""
        self.profiles: dict[str, Profile] = {}
        if options.roads is not None:
            self._follow_roads(profiles)
            return
        units = {measure_of(unit): unit for unit in options.units}
        (self._convert_points if locations.costs is None else self._convert_matrix)(units)
        for unit in units.values():
            self._refuse(
                f"--unit {unit} does not apply: it has no {measure_of(unit)}s without one."
            )
        if options.speed is not None:
            if self.durations is not None or not self.has_distances:
                self._refuse("--speed does not apply, since the matrix has durations.")
            self.need_kilometres("--speed")
            self.pace, self.time_unit = 60 / options.speed, "min"

    @property
    def has_minutes(self) -> bool:
        return self.time_unit is not None

    def need_times(self, rule: str, in_minutes: bool) -> None:
        """Without units, a leg takes as long as it is far, as in the field's benchmarks."""
        has_durations = self.durations is not None or not self.has_distances
        if self.has_minutes or not (in_minutes or (self.locations.unit and not has_durations)):
            return
        if has_durations or (self.locations.costs is not None and not self.locations.unit):
            self._refuse_unit(rule, "s, min or h", ", or else m, km or mi with --speed")
        else:
            self._refuse(
                f"{rule} needs travel times, and no speed is guessed. Give --speed in km/h, or a "
                "--matrix of durations.",
                "times",
            )

    def need_kilometres(self, rule: str) -> None:
        locations = self.locations
        if not self.has_distances:
            self.need_distances(rule)
        elif locations.costs is not None and locations.unit is None:
            self._refuse_unit(rule, "m, km or mi")
        elif locations.unit is None and locations.points is not None and locations.points.size:
            if np.abs(locations.points).max() > _LARGEST_KM:
                self._refuse(f"{rule} needs the unit of x and y. Give --unit m, km or mi.", "unit")
            self.locations = replace(locations, unit="km")
            self.notes.append("x and y are taken as kilometres; --unit says otherwise")

    def need_distances(self, rule: str) -> None:
        if not self.has_distances and rule != "--speed":
            self._refuse(
                f"{rule} needs distances, and the matrix has only durations. {BOTH_FROM_OSRM}",
                "distances",
            )

    def _follow_roads(self, profiles: Sequence[str | None]) -> None:
        from learnopt.routing.roads.measure import on_roads

        options = self._options
        # If the roads cannot be measured, the other faults can still be found.
        self.locations, self.time_unit = replace(self.locations, unit="km"), "min"
        for name in ("speed", "unit", "rounding"):
            if getattr(options, name) is not None:
                hint = " To change their times, give --slowdown." if name == "speed" else ""
                self._refuse(f"--{name} does not apply, since --roads measures the legs.{hint}")
        if self._refused:
            return
        with self._faults.collecting():
            # A vehicle that names no profile goes by the instance's own travel, so that is first.
            measured = on_roads(self.locations, options, sorted(profiles, key=bool))
            for name, each in measured.items():
                durations = np.asarray(each.measures["duration"].values)
                if self.durations is None:
                    self.locations, self.durations = replace(each, measures={}), durations
                else:
                    self.profiles[name] = Profile(np.asarray(each.costs), durations)

    def _convert_points(self, units: dict[str, str]) -> None:
        locations, table = self.locations, self.locations.source
        if locations.metric is not Metric.EXACT or locations.points is None:
            return
        named = (unit_in(table.column_name(c)) for c in table.matches(X)) if table else ()
        unit = next((each for each in named if each in METRES), None) or units.pop("distance", None)
        if unit is not None:
            points = locations.points * (METRES[unit] / 1000)
            self.locations = replace(locations, points=points, unit="km")

    def _convert_matrix(self, units: dict[str, str]) -> None:
        locations = self.locations
        assert locations.costs is not None
        unsaid = next(iter(units), "distance")
        measures = locations.measures or {unsaid: Measure(locations.costs, None)}
        converted: dict[str, tuple[Floats, str | None]] = {}
        for name, (values, unit) in measures.items():
            if (unit := unit or units.pop(name, None)) is None:
                converted[name] = np.asarray(values), None
            elif name == "duration":
                converted[name], self.time_unit = (
                    (np.asarray(values) * SECONDS[unit] / 60, "min"),
                    unit,
                )
            else:
                converted[name] = np.asarray(values) * METRES[unit] / 1000, "km"
        costs, unit = converted.get("distance") or converted["duration"]
        self.has_distances = "distance" in converted
        if len(converted) > 1:
            unusable = np.isinf(costs) | np.isinf(converted["duration"][0])
            costs, self.durations = (
                np.where(unusable, np.inf, converted[name][0]) for name in ("distance", "duration")
            )
        self.locations = replace(locations, costs=costs, unit=unit, measures={})

    def _refuse_unit(self, rule: str, units: str, otherwise: str = "") -> None:
        self._refuse(
            f"{rule} needs the unit of the matrix, which does not say. Give --unit {units}"
            f"{otherwise}.",
            "unit",
        )

    def _refuse(self, message: str, kind: str | None = None) -> None:
        if kind is None or kind not in self._refused:
            self._refused.add(kind or message)
            self._faults.add(InputError(f"{self._place}: {message}"))
