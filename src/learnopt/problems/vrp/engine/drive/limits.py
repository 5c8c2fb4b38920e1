"""Limits as the kernels hold them: a little wider, and left out where they cannot bind."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import VRP

_WIDENING = 1e-12
"""A tenth of what the checker allows, so that rounding cannot make the two disagree."""


def widened(limit: Any) -> Any:
    return limit + _WIDENING * np.maximum(1.0, np.abs(limit))


def binding_fleet(instance: VRP, longest_leg: tuple[float, float]) -> tuple[Vehicle, ...]:
    """The fleet without the limits that no route could reach, which would only slow the search."""
    stops = instance.stops
    legs = 2 * len(instance.clients) + 1
    openings = [stops.windows[:, 0].max(), stops.release.max()]
    openings += [windows[-1][0] for windows in instance.several_windows.values()]
    last_opening = max(openings)
    longest_visit = float((stops.service + stops.setup).max())

    def binding(vehicle: Vehicle) -> Vehicle:
        step = longest_leg[1] / vehicle.speed_factor + max(longest_visit, vehicle.reload_duration)
        latest_return = max(last_opening, vehicle.shift_start) + legs * step
        if vehicle.rest or vehicle.more_breaks:
            latest_return = math.inf
        longest_day = min(latest_return, vehicle.shift_end) - vehicle.shift_start
        reached = {
            "max_stops": legs,
            "max_distance": legs * longest_leg[0],
            "shift_end": latest_return,
            "max_duration": longest_day,
            "overtime_after": longest_day,
            "break_after": longest_day,
            "max_driving": longest_day + vehicle.driven,
        }
        idle = [name for name, most in reached.items() if most <= getattr(vehicle, name) < math.inf]
        unlimited: dict[str, Any] = dict.fromkeys(idle, math.inf)
        return replace(vehicle, **unlimited) if idle else vehicle

    return tuple(map(binding, instance.fleet))
