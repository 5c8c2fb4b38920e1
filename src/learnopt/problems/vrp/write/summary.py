"""A plan in a few lines, for a terminal."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from learnopt.io.text import counted, printable
from learnopt.problems.vrp.model.wording import number
from learnopt.problems.vrp.write import figures
from learnopt.problems.vrp.write.report import Report

_MOST_LINES = 20
_LINES_WHEN_CUT = 10
_LONGEST_NAME = 30

Entries = list[tuple[str, str]]
"""Names, each with what is said of it."""


def summary(report: Report) -> list[str]:
    lines = [figures.headline(report), *_time_lines(report), *_shift_lines(report)]
    lines += _late_lines(report)
    unserved = f"{counted(len(report.unserved), 'stop')} not served:"
    lines += _reason_lines(report, unserved, report.unserved)
    held = f"{counted(len(report.held), 'order')} held for a later wave:"
    lines += _reason_lines(report, held, report.held)
    return [printable(line) for line in lines]


def balance_summary(report: Report, base: float, extra: float) -> str:
    """`base` is the objective without --balance, and `extra` what it added."""
    if extra <= 0:
        return "the balance cost nothing"
    share = f" ({extra / base:.1%})" if base else ""
    if unit := report.instance.unit:
        return f"the balance cost {number(extra)} {unit}{share}"
    what = "cost" if report.has_prices else "total travel"
    return f"the balance raised the {what} from {number(base)} to {number(base + extra)}{share}"


def idle_summary(report: Report) -> list[str]:
    """--balance evens out the routes that there are, and adds none."""
    instance = report.instance
    routes = report.plan.routes
    idle = min(instance.vehicles, len(instance.clients)) - len(routes)
    if idle <= 0 or not routes:
        return []
    each = math.ceil(sum(len(route.stops) for route in routes) / (len(routes) + idle))
    noun = "idle shift" if report.has_several_dates else "idle vehicle"
    unused = counted(instance.vehicles - len(routes), noun)
    way_out = f"give the vehicles' sheet a max_stops of {each}, or a lower max_hours"
    return [f"the balance leaves out {unused}; to use all, {way_out}"]


def changes_summary(changes: Sequence[Mapping[str, Any]]) -> list[str]:
    """What differs from the plan of --initial. Moves come first, since nobody asked for them."""
    moved, added, dropped = [], [], []
    for change in changes:
        label, before, after = change["label"], change["before"], change["after"]
        if before is None:
            added.append((label, f"added to {after}"))
        elif after is None:
            dropped.append((label, f"dropped from {before}"))
        else:
            moved.append((label, f"moved from {before} to {after}"))
    counts = (
        f"since the initial plan: {counted(len(added), 'stop')} added, {len(dropped):,} dropped, "
        f"{len(moved):,} moved to another vehicle"
    )
    first = [*moved, *added, *dropped][: _shown_of(len(changes))]
    return [counts, *map(printable, _listed(first, len(changes), "change", "--json"))]


def _time_lines(report: Report) -> list[str]:
    times = dict(figures.time_figures(report.instance, report.shifts))
    if not times:
        return []
    whole = f"duration {times.pop('duration')}"
    if overtime := times.pop("overtime", None):
        whole += f", of which {overtime} overtime"
    return [f"{whole}: " + ", ".join(f"{name} {time}" for name, time in times.items())]


def _shift_lines(report: Report) -> list[str]:
    entries = [
        (shift.name, ", ".join([figures.shift_brief(shift), *figures.peak_loads(shift)]))
        for shift in report.shifts[: _shown_of(len(report.shifts))]
    ]
    return _listed(entries, len(report.shifts), "shift" if report.has_several_dates else "vehicle")


def _late_lines(report: Report) -> list[str]:
    """The list is never cut, since each of these customers has to be told."""
    entries = []
    for shift, stop in report.late:
        label = report.instance.locations.label_of(stop.stop)
        late = figures.lateness(report.instance, stop.late)
        entries.append((label, f"{late}, at {shift.moment(stop.start)} with {shift.name}"))
    if not entries:
        return []
    return [f"{counted(len(entries), 'stop')} late:", *_listed(entries, len(entries), "stop")]


def _reason_lines(report: Report, title: str, reasons: Mapping[int, str]) -> list[str]:
    if not reasons:
        return []
    first = list(reasons)[: _shown_of(len(reasons))]
    labels = report.instance.labels_of(first)
    entries = [(label, reasons[stop]) for stop, label in zip(first, labels, strict=True)]
    return [title, *_listed(entries, len(reasons), "stop")]


def _shown_of(count: int) -> int:
    return count if count <= _MOST_LINES else _LINES_WHEN_CUT


def _listed(entries: Entries, count: int, noun: str, see: str = "--output") -> list[str]:
    names = [_shortened(name) for name, _ in entries]
    width = max(map(len, names), default=0)
    lines = [
        f"  {name:{width}}  {text}".rstrip() for name, (_, text) in zip(names, entries, strict=True)
    ]
    if count > len(entries):
        lines.append(f"  ... and {counted(count - len(entries), f'more {noun}')}: see {see}")
    return lines


def _shortened(name: str) -> str:
    """The middle is cut, since names often differ only in a number or a date at their end."""
    if len(name) <= _LONGEST_NAME:
        return name
    kept = (_LONGEST_NAME - 3) // 2
    return f"{name[: kept + 1]}...{name[-kept:]}"
