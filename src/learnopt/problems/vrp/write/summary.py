"""A plan in a few lines, for a terminal."""

import math
from collections.abc import Mapping, Sequence

from learnopt.io.text import counted, printable
from learnopt.problems.vrp.check.changes import Change
from learnopt.problems.vrp.check.violations import CheckedPlan
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.wording import length, number, vehicle_names
from learnopt.problems.vrp.write.totals import (
    has_prices,
    route_brief,
    route_figures,
    time_figures,
    times_by_route,
    total_of,
)

_MOST_LINES = 20
_LINES_WHEN_CUT = 10
_LONGEST_NAME = 30


def summary(instance: VRP, plan: CheckedPlan, reasons: Mapping[int, str]) -> list[str]:
    lines = [headline(instance, plan)]
    spent = times_by_route(instance, plan.routes)
    figures = time_figures(instance, plan.routes, total_of(spent))
    if times := [f"{name} {time}" for name, time in figures]:
        lines.append(f"{times[0]}: {', '.join(times[1:])}")
    names, routes = vehicle_names(instance), plan.routes[: _shown_of(len(plan.routes))]
    entries = []
    for route, own in zip(routes, spent, strict=False):
        loads = [text for name, text in route_figures(instance, route, own) if name == "peak load"]
        entries.append((names[route.vehicle], ", ".join([route_brief(instance, route), *loads])))
    lines += _listed(entries, len(plan.routes), "vehicle")
    if unserved := unserved_with_reasons(plan, reasons):
        lines.append(f"{counted(len(unserved), 'stop')} not served:")
        first = unserved[: _shown_of(len(unserved))]
        entries = [(instance.labels_of([stop])[0], reason) for stop, reason in first]
        lines += _listed(entries, len(unserved), "stop")
    return [printable(line) for line in lines]


def changes_summary(changes: Sequence[Change]) -> list[str]:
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


def headline(instance: VRP, plan: CheckedPlan) -> str:
    stops = counted(len(instance.clients), "stop")
    if plan.unserved:
        stops = f"{len(instance.clients) - len(plan.unserved):,} of {stops}"
    parts = [f"{stops} with {counted(len(plan.routes), 'vehicle')}"]
    if instance.has_distances:
        parts.append("distance " + length(instance, math.fsum(r.distance for r in plan.routes)))
    if has_prices(instance):
        parts.append(f"cost {number(plan.objective)} {instance.unit or ''}".rstrip())
    return ", ".join(parts)


def unserved_with_reasons(plan: CheckedPlan, reasons: Mapping[int, str]) -> list[tuple[int, str]]:
    """The required stops come first."""
    stops = dict.fromkeys([*plan.missing, *plan.unserved])
    return [(stop, reasons.get(stop, "")) for stop in stops]


def _shown_of(count: int) -> int:
    return count if count <= _MOST_LINES else _LINES_WHEN_CUT


def _listed(
    entries: list[tuple[str, str]], count: int, noun: str, see: str = "--output"
) -> list[str]:
    names = [n if len(n) <= _LONGEST_NAME else f"{n[: _LONGEST_NAME - 3]}..." for n, _ in entries]
    width = max(map(len, names), default=0)
    lines = [f"  {n:{width}}  {text}".rstrip() for n, (_, text) in zip(names, entries, strict=True)]
    if count > len(entries):
        lines.append(f"  ... and {counted(count - len(entries), f'more {noun}')}: see {see}")
    return lines
