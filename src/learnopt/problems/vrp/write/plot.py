"""A picture of a plan, or its page."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.io.figures import save_figure
from learnopt.io.text import printable
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.write.figures import headline, lateness
from learnopt.problems.vrp.write.page import page_of
from learnopt.problems.vrp.write.report import Report
from learnopt.routing.drawing import check_drawable, draw_arrows, flat_line, map_axes, route_colour
from learnopt.routing.page.write import check_page, is_page, write_page

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

_MOST_NUMBERS = 250
_MOST_NAMED_ROUTES = 30
_ARROWS_A_ROUTE = 4

Legend = list[tuple["Line2D", str]]


def check_plot(instance: VRP, path: Path) -> None:
    (check_page if is_page(path) else check_drawable)(instance.locations)


def plot_plan(report: Report, path: Path) -> "Figure | None":
    """Write HTML, PNG or SVG, by extension."""
    if not is_page(path):
        return save_figure(figure_of(report), path)
    write_page(page_of(report), path)
    return None


def figure_of(report: Report) -> "Figure":
    from matplotlib.figure import Figure

    instance = report.instance
    check_drawable(instance.locations)
    figure = Figure(figsize=(9, 9))
    axes = figure.add_subplot()
    positions = map_axes(instance.locations, axes)
    legend = _draw_routes(report, axes, positions) + _draw_marks(report, axes, positions)
    _draw_texts(report, axes, positions)
    handles, labels = zip(*legend, strict=True)
    box = axes.legend(handles, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    for text in box.get_texts():
        text.set_parse_math(False)
    axes.set_title(printable(f"{instance.name}: {headline(report)}"), parse_math=False)
    return figure


def _draw_routes(report: Report, axes: "Axes", positions: Floats) -> Legend:
    from matplotlib.collections import LineCollection
    from matplotlib.colors import to_rgba_array
    from matplotlib.lines import Line2D

    paths = [positions[shift.route.path] for shift in report.shifts]
    if not paths:
        return []
    lines = [
        flat_line(report.instance.locations, positions, shift.route.path, shift.vehicle.profile)
        for shift in report.shifts
    ]
    colours = [route_colour(index) for index in range(len(paths))]
    width = float(np.clip(20 / np.sqrt(len(positions)), 0.2, 1.4))
    # One artist for all routes: one for each would take longer than the drawing.
    axes.add_collection(LineCollection(lines, colors=colours, linewidths=width))
    dots = to_rgba_array(colours).repeat(list(map(len, paths)), axis=0)
    x, y = np.vstack(paths).T
    axes.scatter(x, y, (2.5 * width + 1) ** 2, dots, linewidths=0, zorder=2)
    if len(paths) > _MOST_NAMED_ROUTES:
        return []
    legend = []
    for shift, path, colour in zip(report.shifts, lines, colours, strict=True):
        draw_arrows(axes, path, colour, _ARROWS_A_ROUTE)
        line = Line2D([], [], linewidth=width, color=colour, marker="o", markersize=2.5 * width)
        trips = f", {shift.route.trips} trips" if shift.route.trips > 1 else ""
        legend.append((line, printable(shift.name)[:40] + trips))
    return legend


def _draw_marks(report: Report, axes: "Axes", positions: Floats) -> Legend:
    done = [stop.stop for shift in report.shifts for stop in shift.stops if stop.done]
    kinds = [
        ("depot", np.flatnonzero(report.instance.is_depot).tolist(), "ks", "full"),
        ("done", done, "ko", "none"),
        ("late", [stop.stop for _, stop in report.late], "rD", "none"),
        ("held", list(report.held), "co", "none"),
        ("not served", list(report.unserved), "rx", "full"),
    ]
    legend = []
    for name, stops, style, fill in kinds:
        if stops or name == "depot":
            (marks,) = axes.plot(*positions[stops].T, style, fillstyle=fill)
            legend.append((marks, name))
    return legend


def _draw_texts(report: Report, axes: "Axes", positions: Floats) -> None:
    """Each stop's number, and each late stop's name, unless they are too many to read."""
    instance = report.instance
    if instance.size <= _MOST_NUMBERS:
        for shift in report.shifts:
            for order, stop in enumerate(shift.stops, 1):
                point = positions[stop.stop]
                axes.annotate(str(order), point, (3, 3), textcoords="offset points", size=7)
    if len(report.late) <= _MOST_NUMBERS:
        for _, stop in report.late:
            label = instance.locations.label_of(stop.stop)
            text = printable(f"{label}, {lateness(instance, stop.late)}")
            point = positions[stop.stop]
            note = axes.annotate(text, point, (5, -10), textcoords="offset points")
            note.set(size=7, color="red", parse_math=False)
