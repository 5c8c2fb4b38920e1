"""A power system's day: which thermal units run in each hour, given demand, wind and sun."""

from typing import Any, NamedTuple

import numpy as np

from learnopt.backends.linear import LinearProgram
from learnopt.problems.milp.families.commitment_model import commitment_program

HOURS = 24
PEAK_TO_CAPACITY = 0.72
RESERVE_SHARE = 0.03
IMBALANCE_COST = 100
"""Of a MWh on the balancing market."""


class _Technology(NamedTuple):
    megawatts: tuple[int, int]
    least_share: float
    ramp_share: float
    hours_up: tuple[int, int]
    cost_per_mwh: float
    start_cost_per_mw: float
    starts_on: bool


_COAL = _Technology((150, 400), 0.4, 0.35, (6, 10), 21, 70, True)
_COMBINED_CYCLE = _Technology((100, 300), 0.45, 0.5, (3, 7), 28, 45, False)
_TURBINE = _Technology((20, 90), 0.35, 1.0, (1, 3), 42, 15, False)
_MIX = (_COAL, _TURBINE, _COMBINED_CYCLE, _TURBINE)


def generate(size: int, plant: np.random.Generator, day: np.random.Generator) -> LinearProgram:
    """`size` units. Each day has its own load, wind, sun and price of gas."""
    gas = day.uniform(0.95, 1.05)
    kinds = [_MIX[number % len(_MIX)] for number in range(size)]
    units = {f"g{n}": _unit(k, 1 if k is _COAL else gas, plant) for n, k in enumerate(kinds, 1)}
    peak = PEAK_TO_CAPACITY * sum(unit["power_output_maximum"] for unit in units.values())
    hours = np.arange(HOURS)

    def bump(centre: float, width: float) -> Any:
        return np.exp(-(((hours - centre) / width) ** 2))

    shape = 0.55 + 0.33 * bump(plant.uniform(9, 12), 3.5) + 0.43 * bump(plant.uniform(17, 20), 3)
    drift = np.cumsum(day.normal(0, 0.006, HOURS))
    demand = peak * shape * (day.uniform(0.9, 1.1) + drift)
    wind = 0.1 * peak * np.clip(day.uniform(0.2, 0.8) + np.cumsum(day.normal(0, 0.05, HOURS)), 0, 1)
    sun = 0.08 * peak * day.uniform(0.4, 1) * bump(12.5, 3)
    renewables = {
        name: {"power_output_minimum": np.zeros(HOURS), "power_output_maximum": most.round(1)}
        for name, most in (("wind", wind), ("sun", sun))
    }
    data = {"demand": demand.round(1), "reserves": (RESERVE_SHARE * demand).round(1)}
    return commitment_program(
        {**data, "thermal_generators": units, "renewable_generators": renewables},
        HOURS,
        IMBALANCE_COST,
    )


def _unit(kind: _Technology, fuel: float, plant: np.random.Generator) -> dict[str, Any]:
    most = int(plant.integers(*kind.megawatts))
    least = round(kind.least_share * most)
    ramp = round(kind.ramp_share * most)
    up, down = plant.integers(*kind.hours_up, 2).tolist()
    rate = fuel * kind.cost_per_mwh * plant.uniform(0.85, 1.15)
    start = kind.start_cost_per_mw * most * plant.uniform(0.7, 1.3)
    outputs = np.linspace(least, most, 4).round()
    costs = rate * (plant.uniform(0.08, 0.16) * most + 0.75 * outputs + 0.15 * outputs**2 / most)
    return {
        "must_run": 0,
        "power_output_minimum": least,
        "power_output_maximum": most,
        **dict.fromkeys(("ramp_up_limit", "ramp_down_limit"), ramp),
        **dict.fromkeys(("ramp_startup_limit", "ramp_shutdown_limit"), max(least, ramp)),
        "time_up_minimum": up,
        "time_down_minimum": down,
        "unit_on_t0": int(kind.starts_on),
        "power_output_t0": kind.starts_on * round(0.75 * most),
        "time_up_t0": kind.starts_on * HOURS,
        "time_down_t0": 0 if kind.starts_on else down,
        "startup": [
            {"lag": down, "cost": round(start)},
            {"lag": down + 4, "cost": round(1.6 * start)},
        ],
        "piecewise_production": [
            {"mw": mw, "cost": round(cost, 2)} for mw, cost in zip(outputs, costs, strict=True)
        ],
    }
