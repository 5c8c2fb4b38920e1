"""How each vehicle travels: its profile, that profile's matrix, and its speed."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.io.tables.units import KILOMETRES
from learnopt.io.tables.vocabulary.words import says
from learnopt.problems.vrp.model.travel import Profile
from learnopt.problems.vrp.options import FleetOptions
from learnopt.problems.vrp.read.sheets.sheet import Sheet
from learnopt.problems.vrp.read.sheets.travel import Travel
from learnopt.routing.locations import Locations
from learnopt.routing.options import PROFILES


def profile_key(name: str) -> str:
    """`Bicycle` and `Fahrrad` are `bike`."""
    return next((usual for usual in PROFILES if says(name, usual)), name.casefold())


def profiles_of(vehicles: Sheet) -> list[str | None]:
    cells = vehicles.distinct("profile")
    return list(cells.by_row([profile_key(text) or None for text in cells.texts], object).tolist())


def with_speed(vehicles: Sheet, options: FleetOptions) -> FleetOptions:
    """Where the vehicles have speeds and nothing else gives times, the highest is --speed."""
    if options.speed is not None or options.matrices or options.roads or not vehicles.has("speed"):
        return options
    vehicles.refuse(
        "speed",
        vehicles.distinct("speed").rows_where(lambda cell: not cell),
        "Fill it in, or give --speed.",
    )
    return replace(options, speed=float(np.nan_to_num(_speeds(vehicles)).max()) or 1.0)


def speed_factors(vehicles: Sheet, options: FleetOptions) -> Floats:
    factors = vehicles.amounts("speed_factor", 1.0)
    if vehicles.has("speed") and options.speed is None:
        vehicles.fault(
            None,
            f"{vehicles.title('speed')} does not apply beside travel times. Give speed_factor.",
        )
    elif vehicles.has("speed"):
        factors *= np.nan_to_num(_speeds(vehicles) / (options.speed or 1.0), nan=1.0)
    role = "speed_factor" if vehicles.has("speed_factor") else "speed"
    vehicles.refuse(role, np.flatnonzero(factors == 0).tolist(), "Give a number above 0.")
    return factors


def read_profiles(
    vehicles: Sheet, matrices: Mapping[str, Locations], travel: Travel, options: FleetOptions
) -> dict[str, Profile]:
    """Those of --roads, or of --matrix NAME=FILE. Any other vehicle goes by the `travel`."""
    wanted, profiles = profiles_of(vehicles), {}
    if options.roads is not None:
        return travel.profiles
    has_speeds = vehicles.has("speed") or vehicles.has("speed_factor")
    others = set(wanted) - set(matrices)
    # One kind of vehicle goes by the matrix with no name, or by --speed. More need their speeds.
    unnamed = {*others} if None in options.matrices or options.speed or not matrices else set()
    if len(others - {None}) > 1 and not has_speeds:
        unnamed &= {
            None,
            "car" if "car" in others else next(name for name in wanted if name in others - {None}),
        }
    if matrices:
        unnamed &= {None, *PROFILES}
    for row in (row for row, name in enumerate(wanted) if name in others - unnamed):
        name = wanted[row] or "NAME"
        cause = f"the profile {name} has no travel times" if wanted[row] else "it has no profile"
        vehicles.fault(
            row, f"{cause}. Give --roads, --matrix {name}=FILE, or a column speed_factor."
        )
    for name, locations in matrices.items():
        if name not in wanted:
            vehicles.fault(
                None, f"no vehicle has the profile {name} of --matrix. Give them a column profile."
            )
        has_times = "duration" in locations.measures or any(
            unit in ("s", "min", "h") for unit in options.units
        )
        units = [
            unit for unit in options.units if not any(m.unit for m in locations.measures.values())
        ]
        own = replace(
            options, speed=None if has_times else options.speed, unit=",".join(units) or None
        )
        other = Travel(locations, own, vehicles.faults)
        if (other.has_distances, other.has_minutes) != (travel.has_distances, travel.has_minutes):
            vehicles.fault(
                None,
                f"the matrix of {name} must have what the others have: "
                "durations, distances or both, in known units.",
            )
        costs = np.asarray(other.locations.costs)
        profiles[name] = Profile(
            costs, costs * other.pace if other.durations is None else other.durations
        )
    return profiles


def _speeds(vehicles: Sheet) -> Floats:
    """In km/h, and NaN where empty."""
    in_miles = (
        "mph"
        in f"{vehicles.title('speed')} {vehicles.word_in_cells(vehicles.roles['speed'])}".lower()
    )
    return vehicles.amounts(
        "speed", math.nan, units={None: KILOMETRES["mi"] if in_miles else 1.0, "km": 1.0}
    )
