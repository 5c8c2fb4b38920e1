"""A plan as rows: the user's own columns for each step, and the plan's beside them."""

import datetime as dt
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.io.tables.cells import Cell, cell_of, typed_cell
from learnopt.io.tables.times import MINUTES_A_DAY, as_clock
from learnopt.io.tables.writer import named_rows, unused_name
from learnopt.problems.vrp.check.violations import CheckedPlan
from learnopt.problems.vrp.model.instance import NO_STOP, VRP
from learnopt.problems.vrp.model.wording import vehicle_names
from learnopt.problems.vrp.write.steps import Steps, or_none, steps_of
from learnopt.problems.vrp.write.summary import unserved_with_reasons
from learnopt.routing.own_columns import OwnColumns, own_columns

_DECIMALS = 9


class PlanTable(NamedTuple):
    """The steps of every route, and then the unserved."""

    header: list[str]
    columns: list[list[Cell]]
    stops: list[int]
    """Each row's, or NO_STOP."""


def time_cell(instance: VRP, time: float | None) -> Cell:
    """Text such as 9:05, which a workbook gets as a real time. 25:30 is on the next day."""
    if time is None or not instance.clock:
        return amount_cell(time)
    return _clock_cell(round(time), instance.first_day)


@lru_cache(maxsize=4 * MINUTES_A_DAY)
def _clock_cell(minute: int, first_day: dt.date | None) -> Cell:
    since = dt.timedelta(minutes=minute)
    if first_day is not None:
        dated = dt.datetime.combine(first_day, dt.time()) + since
        return typed_cell(f"{dated:%Y-%m-%d %H:%M}", dated, "yyyy-mm-dd hh:mm")
    if 0 <= minute < MINUTES_A_DAY:
        return typed_cell(as_clock(minute), (dt.datetime.min + since).time(), "h:mm")
    return typed_cell(as_clock(minute), since, "[h]:mm")


def span_cell(instance: VRP, time: float | None) -> Cell:
    return amount_cell(time, _span_decimals(instance))


def distance_cell(instance: VRP, distance: float | None) -> Cell:
    return amount_cell(distance, _distance_decimals(instance))


def _span_decimals(instance: VRP) -> int:
    return 1 if instance.clock else _DECIMALS


def _distance_decimals(instance: VRP) -> int:
    return 3 if instance.locations.unit else _DECIMALS


def amount_cell(value: float | None, decimals: int = _DECIMALS) -> Cell:
    """Without the dust that sums of floats leave."""
    if value is None:
        return None
    if value % 1 == 0 and abs(value) < 1e12:
        return float(value) + 0.0
    return float(f"{round(value, decimals):.12g}") + 0.0


def amount_cells(values: Floats, decimals: int = _DECIMALS) -> list[Cell]:
    """NumPy's rounding is that of `amount_cell`, except near a tie and past 12 digits."""
    scaled = values * 10**decimals
    cells = or_none(np.where(values % 1 == 0, values, np.rint(scaled) / 10**decimals) + 0.0)
    unsure = (np.abs(scaled % 1 - 0.5) < 1e-3) | ((np.abs(scaled) >= 1e12) & (values % 1 != 0))
    for row in np.flatnonzero(unsure | (np.abs(values) >= 1e12)).tolist():
        cells[row] = amount_cell(float(values[row]), decimals)
    return cells


def _time_cells(instance: VRP, times: Floats) -> list[Cell]:
    if not instance.clock:
        return amount_cells(times)
    minutes, rows = np.unique(np.rint(times), return_inverse=True)
    cells = [time_cell(instance, minute) for minute in or_none(minutes)]
    return list(map(cells.__getitem__, rows.tolist()))


def span_name(instance: VRP, name: str) -> str:
    unit = "min" if instance.clock else instance.time_unit
    return f"{name}_{unit}" if unit else name


def distance_name(instance: VRP) -> str:
    return f"distance_{instance.locations.unit}" if instance.locations.unit else "distance"


def load_name(instance: VRP, load: int) -> str:
    return "load" if instance.load_names[load] == "demand" else f"load_{instance.load_names[load]}"


def added_columns(instance: VRP, steps: Steps) -> list[tuple[str, list[Cell]]]:
    """Each with its name."""
    columns, decimals = list[tuple[str, list[Cell]]](), _span_decimals(instance)
    if instance.has_times:
        columns += [
            ("arrival", _time_cells(instance, steps.arrival)),
            (span_name(instance, "wait"), amount_cells(steps.wait, decimals)),
            ("service_start", _time_cells(instance, steps.service_start)),
            ("departure", _time_cells(instance, steps.departure)),
        ]
    if (instance.stops.picked_up_at != NO_STOP).any():
        columns.append(("to_collect", [goods or None for goods in steps.to_collect]))
    for load, amounts in enumerate(steps.loads.T):
        columns.append((load_name(instance, load), amount_cells(amounts)))
    if instance.has_times:
        columns.append((span_name(instance, "driving"), amount_cells(steps.driving, decimals)))
    if instance.has_distances:
        distances = amount_cells(steps.distance, _distance_decimals(instance))
        columns.append((distance_name(instance), distances))
    return columns


def own_cells(own: OwnColumns, steps: Steps, more: Sequence[int] = ()) -> list[list[Cell]]:
    """The user's columns for the steps, and then for `more` stops. A break has only its name."""
    columns = own.at([*steps.stop.tolist(), *more])
    for step in np.flatnonzero(steps.stop == NO_STOP).tolist():
        for column, cells in enumerate(columns):
            cells[step] = steps.name[step] if column == own.label else None
    return columns


def plan_header(own: OwnColumns, before: list[str], after: list[str]) -> list[str]:
    """Names that all differ. Where one is also the user's, the user's column keeps it."""
    header: list[str] = []
    for name in [*own.header, *after]:
        header.append(unused_name(name, header))
    return [*(unused_name(name, header) for name in before), *header]


def plan_table(instance: VRP, plan: CheckedPlan, reasons: Mapping[int, str]) -> PlanTable:
    own, steps = own_columns(instance.locations), steps_of(instance, plan.routes)
    added, names = added_columns(instance, steps), vehicle_names(instance)
    drivers = [cell_of(names[route.vehicle]) for route in plan.routes]
    unserved = dict(unserved_with_reasons(plan, reasons))
    blank = [None] * len(unserved)
    columns: list[list[Cell]] = [
        [*map(drivers.__getitem__, steps.route.tolist()), *blank],
        [*or_none(steps.order, steps.order == 0), *blank],
        [*steps.kind, *["unserved"] * len(unserved)],
        *own_cells(own, steps, list(unserved)),
        *([*cells, *blank] for _, cells in added),
        [*[None] * len(steps.kind), *unserved.values()],
    ]
    header = plan_header(own, ["vehicle", "order", "step"], [*(n for n, _ in added), "reason"])
    return PlanTable(header, columns, [*steps.stop.tolist(), *unserved])


def result_rows(
    instance: VRP, plan: CheckedPlan, reasons: Mapping[int, str]
) -> list[dict[str, Cell]]:
    """The rows that `--output` writes to a CSV file, each by the names of its columns."""
    header, columns, _ = plan_table(instance, plan, reasons)
    return named_rows(header, columns)
