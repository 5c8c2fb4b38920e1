"""The options of fleets."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

from learnopt.core.errors import InputError, check_choice
from learnopt.core.options import (
    Options,
    ValueCheck,
    at_least,
    check_count,
    check_positive,
    flag,
    option,
)
from learnopt.decode.spec import PolicyOptions, PolicyTrainOptions
from learnopt.routing.options import LocationOptions
from learnopt.routing.units import METRES, SECONDS, measure_of


def _one_of(*choices: str) -> ValueCheck:
    return lambda name, value: check_choice(flag(name), value, choices)


@dataclass(frozen=True)
class FleetOptions(LocationOptions):
    vehicles: Any = option("N|FILE", "How many vehicles there are, or a table of them.")
    """A number, a path, a frame, or a list of dicts."""
    capacity: float | str | Sequence[float | str] | Mapping[str, float | str] | None = option(
        "[NAME=]C", "What a vehicle takes of the demand, or of the column NAME.", list[str]
    )
    start: str | int | None = option(
        "LABEL", "The depot, also as LAT,LON. By default, the first row."
    )
    end: str | int | None = option("LABEL", "Where routes end. By default, where they start.")
    open: bool | None = option("", "Routes end at their last stop.", bool)
    shift: str | Sequence[object] | None = option("FROM-TO", "Working hours, such as 8:00-17:00.")
    speed: float | None = option("KM/H", "Gives times from distances.", float, check_positive)
    date: Any = option("DATE", "Keep that day's stops and vehicles.")
    days: Any = option("FIRST..LAST", "Plan these dates, with the same shifts on each.")
    max_trips: int | None = option("N", "Trips that a vehicle may make.", int, at_least(1))
    reload_minutes: float | str | None = option("MINUTES", "The time between two trips.")
    max_late: float | str | None = option("MINUTES", "By how much service may begin late.")
    late_cost: float | str | None = option("COST", "The cost of each minute late.")
    split: bool | None = option("", "An order too large for every vehicle may go in parts.", bool)
    unit: str | None = option(
        "|".join([*SECONDS, *METRES]),
        "The unit of a matrix, or of x and y, that does not name its own. Two as s,m.",
    )
    rounding: Any = option(
        "nearest|dimacs|none",
        "Of each leg's distance. By default, nearest for VRPLIB's EUC_2D, and none elsewhere.",
        check=_one_of("nearest", "dimacs", "none"),
    )

    @property
    def units(self) -> list[str]:
        units = [] if self.unit is None else [unit.strip() for unit in str(self.unit).split(",")]
        for unit in units:
            check_choice("--unit", unit, [*SECONDS, *METRES])
        if len({*map(measure_of, units)}) < len(units):
            raise InputError("--unit takes at most one unit of time and one of distance.")
        return units

    @property
    def vehicle_count(self) -> int | None:
        """None unless --vehicles is a number."""
        given = self.vehicles
        if isinstance(given, str) and re.fullmatch(r"\s*[+-]?[0-9]{1,18}(\.[0-9]+)?\s*", given):
            given = float(given) if "." in given else int(given)
        if not isinstance(given, Real):
            return None
        check_count("vehicles", given, least=1)
        return int(float(given))


@dataclass(frozen=True)
class NowOptions(Options):
    now: Any = option(
        "TIME", "No route leaves sooner. With --initial, what that plan has begun by then stays."
    )


@dataclass(frozen=True)
class WaveOptions(Options):
    every: Any = option("SPAN", "The time between waves, such as 60 or 1d. Orders may then wait.")
    until: Any = option("TIME", "The last wave.")


@dataclass(frozen=True)
class FleetTrainOptions(WaveOptions, PolicyTrainOptions):
    cluster: str | None = option("ADDRESS", "Run on this Ray cluster, given as HOST:PORT.")


@dataclass(frozen=True)
class PlanOptions(WaveOptions, PolicyOptions):
    balance: str | None = option(
        "duration|stops", "Even this out between the routes.", check=_one_of("duration", "stops")
    )
    fewest_vehicles: bool | None = option("", "Vehicles count first, and cost second.", bool)
