"""Unit commitment in the tight three-binary form (Morales-España et al.; Knueven et al.).

Its data is a dictionary with the keys of pglib-uc's JSON files.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from learnopt.backends.linear import LinearProgram
from learnopt.problems.milp.families.builder import Builder


class _Unit(NamedTuple):
    """A thermal unit's variables, by hour."""

    on: list[int]
    start: list[int]
    stop: list[int]
    above_minimum: list[int]
    reserve: list[int]


def commitment_program(day: Mapping[str, Any], hours: int, imbalance_cost: float) -> LinearProgram:
    """Each MWh of shortfall or surplus has a cost, so that the balance can always be kept."""
    model = Builder()
    thermal = day["thermal_generators"]
    units = {name: _add_unit(model, name, data, hours) for name, data in thermal.items()}
    for t in range(hours):
        supply: dict[int, float] = {
            model.variable(f"shortfall({t})", imbalance_cost): 1,
            model.variable(f"surplus({t})", imbalance_cost): -1,
        }
        for name, data in day["renewable_generators"].items():
            least = data["power_output_minimum"][t]
            most = data["power_output_maximum"][t]
            supply[model.variable(f"renewable({name},{t})", 0, least, most)] = 1
        for name, unit in units.items():
            supply |= {unit.above_minimum[t]: 1, unit.on[t]: thermal[name]["power_output_minimum"]}
        model.equal(f"demand({t})", supply, day["demand"][t])
        reserves = {unit.reserve[t]: 1 for unit in units.values()}
        model.at_least(f"reserves({t})", reserves, day["reserves"][t])
    return model.program()


def _add_unit(model: Builder, name: str, data: Mapping[str, Any], hours: int) -> _Unit:
    was_on = data["unit_on_t0"]
    idle_cost = data["piecewise_production"][0]["cost"]
    must_stay_on = data["time_up_minimum"] - data["time_up_t0"] if was_on else 0
    must_stay_off = 0 if was_on else data["time_down_minimum"] - data["time_down_t0"]
    bounds = [(data["must_run"] or t < must_stay_on, t >= must_stay_off) for t in range(hours)]
    unit = _Unit(
        [model.binary(f"on({name},{t})", idle_cost, *bounds[t]) for t in range(hours)],
        [model.binary(f"start({name},{t})") for t in range(hours)],
        [model.binary(f"stop({name},{t})") for t in range(hours)],
        [model.variable(f"power({name},{t})") for t in range(hours)],
        [model.variable(f"reserve({name},{t})") for t in range(hours)],
    )
    for t in range(hours):
        _add_switching(model, f"{name},{t}", data, unit, t)
        _add_start_costs(model, f"{name},{t}", data, unit, t)
        _add_output_limits(model, f"{name},{t}", data, unit, t)
        _add_ramps(model, f"{name},{t}", data, unit, t)
        _add_fuel_costs(model, f"{name},{t}", data, unit, t)
    return unit


def _add_switching(model: Builder, key: str, data: Mapping[str, Any], unit: _Unit, t: int) -> None:
    on = unit.on[t]
    before = {unit.on[t - 1]: -1} if t else {}
    change = {on: 1, unit.start[t]: -1, unit.stop[t]: 1, **before}
    model.equal(f"switch({key})", change, 0 if t else data["unit_on_t0"])
    starts = unit.start[: t + 1][-max(1, data["time_up_minimum"]) :]
    stops = unit.stop[: t + 1][-max(1, data["time_down_minimum"]) :]
    model.at_most(f"stay_on({key})", {**dict.fromkeys(starts, 1), on: -1}, 0)
    model.at_most(f"stay_off({key})", {**dict.fromkeys(stops, 1), on: 1}, 1)


def _add_start_costs(
    model: Builder, key: str, data: Mapping[str, Any], unit: _Unit, t: int
) -> None:
    """A start is cheaper if the unit stopped not long ago."""
    kinds = data["startup"]
    starts = [model.binary(f"start_kind({key},{k})", kind["cost"]) for k, kind in enumerate(kinds)]
    model.equal(f"one_kind({key})", {**dict.fromkeys(starts, 1), unit.start[t]: -1}, 0)
    for k, start in enumerate(starts[:-1]):
        lags = range(kinds[k]["lag"], kinds[k + 1]["lag"])
        stops = {unit.stop[t - lag]: -1 for lag in lags if lag <= t}
        stopped_yesterday = not data["unit_on_t0"] and data["time_down_t0"] + t in lags
        model.at_most(f"still_warm({key},{k})", {start: 1, **stops}, stopped_yesterday)


def _add_output_limits(
    model: Builder, key: str, data: Mapping[str, Any], unit: _Unit, t: int
) -> None:
    least = data["power_output_minimum"]
    most = data["power_output_maximum"]
    at_start, at_stop = (max(0, most - data[f"ramp_{x}_limit"]) for x in ("startup", "shutdown"))
    room = {unit.above_minimum[t]: 1, unit.reserve[t]: 1, unit.on[t]: least - most}
    stopping = dict.fromkeys(unit.stop[t + 1 : t + 2], at_stop)
    if data["time_up_minimum"] > 1:
        model.at_most(f"capacity({key})", {**room, unit.start[t]: at_start, **stopping}, 0)
    else:
        model.at_most(f"capacity({key})", {**room, unit.start[t]: at_start}, 0)
        model.at_most(f"before_stop({key})", {**room, **stopping}, 0)


def _add_ramps(model: Builder, key: str, data: Mapping[str, Any], unit: _Unit, t: int) -> None:
    least = data["power_output_minimum"]
    power = unit.above_minimum
    up = data["ramp_up_limit"]
    down = data["ramp_down_limit"]
    if t and min(up, down) >= data["power_output_maximum"] - least:
        return
    slower_start = max(0, up + least - data["ramp_startup_limit"])
    slower_stop = max(0, down + least - data["ramp_shutdown_limit"])
    rise = {power[t]: 1, unit.reserve[t]: 1, unit.on[t]: -up, unit.start[t]: slower_start}
    fall = {power[t]: -1, unit.stop[t]: slower_stop}
    if t:
        model.at_most(f"ramp_up({key})", {**rise, power[t - 1]: -1}, 0)
        model.at_most(f"ramp_down({key})", {**fall, power[t - 1]: 1, unit.on[t - 1]: -down}, 0)
    else:
        initial = data["unit_on_t0"] * (data["power_output_t0"] - least)
        model.at_most(f"ramp_up({key})", rise, initial)
        model.at_most(f"ramp_down({key})", fall, data["unit_on_t0"] * down - initial)


def _add_fuel_costs(model: Builder, key: str, data: Mapping[str, Any], unit: _Unit, t: int) -> None:
    """The output is a weighted mean of the points of a convex cost curve."""
    first, *points = data["piecewise_production"]
    weights = {
        model.variable(f"weight({key},{k})", point["cost"] - first["cost"], upper=1): point["mw"]
        for k, point in enumerate(points, 1)
    }
    output = {weight: mw - first["mw"] for weight, mw in weights.items()}
    model.equal(f"output({key})", {**output, unit.above_minimum[t]: -1}, 0)
    model.at_most(f"weights({key})", {**dict.fromkeys(weights, 1), unit.on[t]: -1}, 0)
