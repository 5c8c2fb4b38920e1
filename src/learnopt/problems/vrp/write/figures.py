"""What one shift, or the whole plan, adds up to, in words."""

import math
from collections.abc import Sequence

from learnopt.io.text import counted
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.wording import amount, length, number, span, vehicles_in
from learnopt.problems.vrp.write.report import Report, Shift, total_distance, total_times
from learnopt.routing.travel_notes import travel_notes

Figures = list[tuple[str, str]]
_ALWAYS_SHOWN = ("duration", "driving", "service", "waiting")


def headline(report: Report) -> str:
    """Such as `38 of 40 stops with 3 vehicles, distance 78.8 km`."""
    instance = report.instance
    stops = counted(len(instance.clients), "stop")
    if report.served < len(instance.clients):
        stops = f"{report.served:,} of {stops}"
    vehicles = counted(len(report.shifts), "vehicle")
    if report.has_several_dates:
        drivers = vehicles_in((shift.driver, shift.midnight) for shift in report.shifts)
        vehicles = f"{counted(drivers, 'vehicle')} in {counted(len(report.shifts), 'shift')}"
    parts = [f"{stops} with {vehicles}"]
    if instance.has_distances:
        parts.append(f"distance {length(instance, total_distance(report.shifts))}")
    if report.has_prices:
        parts.append(f"cost {_cost(report)}")
    return ", ".join(parts)


def plan_figures(report: Report) -> Figures:
    instance = report.instance
    clients = len(instance.clients)
    used = "shifts" if report.has_several_dates else "vehicles"
    figures = [
        ("stops served", f"{report.served:,} of {clients:,}"),
        (used, f"{len(report.shifts):,} of {instance.vehicles:,}"),
    ]
    if report.has_reloads:
        figures.append(("trips", f"{sum(shift.route.trips for shift in report.shifts):,}"))
    if report.has_prices:
        figures.append(("cost", _cost(report)))
    return figures + _travel_figures(instance, report.shifts)


def shift_figures(shift: Shift) -> Figures:
    peaks = [("peak load", text) for text in peak_loads(shift)]
    return _travel_figures(shift.instance, [shift]) + peaks


def time_figures(instance: VRP, shifts: Sequence[Shift]) -> Figures:
    if not (instance.has_times and shifts):
        return []
    times = total_times(shifts)._asdict().items()
    return [(name, span(instance, time)) for name, time in times if time or name in _ALWAYS_SHOWN]


def peak_loads(shift: Shift) -> list[str]:
    """Such as `300 of 900 kg`, for each load."""
    texts = []
    for load, (peak, most) in enumerate(zip(shift.peak_loads, shift.vehicle.capacity, strict=True)):
        if most < math.inf:
            texts.append(f"{number(peak)} of {amount(shift.instance, load, most)}")
        else:
            texts.append(amount(shift.instance, load, peak))
    return texts


def shift_brief(shift: Shift) -> str:
    """Such as `12 stops in 2 trips, 41.2 km, 8:00 to 14:35, break at 12:10`."""
    instance = shift.instance
    route = shift.route
    parts = [counted(len(shift.stops), "stop")]
    if route.trips > 1:
        parts[0] += f" in {route.trips:,} trips"
    if shift.vehicle.profile:
        parts[0] += f" by {shift.vehicle.profile}"
    if done := sum(stop.done for stop in shift.stops):
        parts.append(f"{done:,} done")
    if shift.late:
        parts.append(f"{len(shift.late):,} late")
    if instance.has_distances:
        parts.append(length(instance, route.distance))
    if instance.has_times:
        parts.append(f"{shift.moment(route.departure)} to {shift.moment(route.activities[-1].end)}")
    if breaks := [shift.moment(each.start) for each in shift.activities_of("break")]:
        *earlier, last = breaks
        parts.append(
            f"breaks at {', '.join(earlier)} and {last}" if earlier else f"break at {last}"
        )
    elif shift.vehicle.rest:
        parts.append("no break due")
    if shift.times.overtime:
        parts.append(f"{span(instance, shift.times.overtime)} overtime")
    return ", ".join(parts)


def lateness(instance: VRP, late: float) -> str:
    return f"{span(instance, late)} late"


def plan_notes(report: Report) -> list[str]:
    """What a reader must know, and the figures do not say."""
    instance = report.instance
    notes = list(report.notes)
    if unreleased := report.plan.unreleased:
        notes.append(
            f"Not yet released, and so not yet planned: {counted(len(unreleased), 'order')}."
        )
    profiles = {shift.vehicle.profile for shift in report.shifts}
    if instance.locations.roads is not None or profiles - instance.profiles.keys():
        notes += travel_notes(instance.locations)
    return notes


def _cost(report: Report) -> str:
    return f"{number(report.plan.objective)} {report.instance.unit or ''}".rstrip()


def _travel_figures(instance: VRP, shifts: Sequence[Shift]) -> Figures:
    figures = time_figures(instance, shifts)
    if instance.has_distances:
        figures.insert(0, ("distance", length(instance, total_distance(shifts))))
    return figures
