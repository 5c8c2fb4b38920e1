"""What some shifts add up to, as cells by the names of their columns."""

import math
from collections.abc import Sequence

from learnopt.io.tables.cells import Cell
from learnopt.problems.vrp.write import cells
from learnopt.problems.vrp.write.report import Report, Shift, total_distance, total_times


def totals_of(report: Report, shifts: Sequence[Shift]) -> dict[str, Cell]:
    instance = report.instance
    totals: dict[str, Cell] = {"stops": sum(len(shift.stops) for shift in shifts)}
    if report.has_reloads:
        totals["trips"] = sum(shift.route.trips for shift in shifts)
    if report.late:
        totals["late_stops"] = sum(len(shift.late) for shift in shifts)
    if instance.has_distances:
        distance = total_distance(shifts)
        totals[cells.distance_name(instance)] = cells.distance_cell(instance, distance)
    if instance.has_times:
        totals |= _time_totals(report, shifts)
    for load in range(len(instance.load_names)):
        peak = math.fsum(shift.peak_loads[load] for shift in shifts)
        room = math.fsum(shift.vehicle.capacity[load] for shift in shifts)
        capacity = cells.amount_cell(room) if room < math.inf else None
        totals[cells.load_name(instance, load, "peak_load")] = cells.amount_cell(peak)
        totals[cells.load_name(instance, load, "capacity")] = capacity
    if report.has_prices:
        totals["cost"] = cells.amount_cell(math.fsum(shift.route.cost for shift in shifts), 2)
    return totals


def _time_totals(report: Report, shifts: Sequence[Shift]) -> dict[str, Cell]:
    instance = report.instance
    first = min((shift.route.departure for shift in shifts), default=None)
    last = max((shift.route.activities[-1].end for shift in shifts), default=None)
    totals = {
        "departure": cells.time_cell(instance, first),
        "return": cells.time_cell(instance, last),
    }
    times = total_times(shifts)._asdict()
    for name in report.time_names:
        totals[cells.span_name(instance, name)] = cells.span_cell(instance, times[name])
    return totals
