"""A picture of a plan, or its page."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from learnopt.io.figures import save_figure
from learnopt.io.text import printable
from learnopt.problems.vrp.check.violations import CheckedPlan
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.wording import vehicle_names
from learnopt.problems.vrp.write.page import page_of
from learnopt.problems.vrp.write.summary import headline
from learnopt.routing.drawing import check_drawable, draw_arrows, map_axes, route_colour
from learnopt.routing.page.write import check_page, is_page, write_page

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_NUMBERS = 250
MOST_NAMED_ROUTES = 30
_ARROWS_A_ROUTE = 4


def check_plot(instance: VRP, path: Path) -> None:
    (check_page if is_page(path) else check_drawable)(instance.locations)


def plot_plan(
    instance: VRP, plan: CheckedPlan, reasons: Mapping[int, str], path: Path
) -> "Figure | None":
    """Write HTML, PNG or SVG, by extension."""
    if not is_page(path):
        return save_figure(figure_of(instance, plan), path)
    write_page(page_of(instance, plan, reasons), path)
    return None


def figure_of(instance: VRP, plan: CheckedPlan) -> "Figure":
    from matplotlib.collections import LineCollection
    from matplotlib.colors import to_rgba_array
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

    check_drawable(instance.locations)
    figure = Figure(figsize=(9, 9))
    axes = figure.add_subplot()
    positions, names = map_axes(instance.locations, axes), vehicle_names(instance)
    width, legend = float(np.clip(20 / np.sqrt(instance.size), 0.2, 1.4)), []
    paths, colours = [], list(map(route_colour, range(len(plan.routes))))
    for route, colour in zip(plan.routes, colours, strict=True):
        vehicle = instance.vehicle(route.vehicle)
        path = positions[[s for s in (vehicle.start, *route.stops, vehicle.end) if s is not None]]
        paths.append(path)
        if len(plan.routes) <= MOST_NAMED_ROUTES:
            line = Line2D([], [], linewidth=width, color=colour, marker="o", markersize=2.5 * width)
            legend.append((line, printable(names[route.vehicle])[:30]))
            draw_arrows(axes, path, colour, _ARROWS_A_ROUTE)
        if instance.size <= MOST_NUMBERS:
            for order, stop in enumerate(positions[route.stops], 1):
                axes.annotate(str(order), stop, (3, 3), textcoords="offset points", size=7)
    # One artist for all routes: one for each would take longer than the drawing.
    if paths:
        axes.add_collection(LineCollection(paths, colors=colours, linewidths=width))
        marks = to_rgba_array(colours).repeat(list(map(len, paths)), axis=0)
        x, y = np.vstack(paths).T
        axes.scatter(x, y, (2.5 * width + 1) ** 2, marks, linewidths=0, zorder=2)
    legend.append((axes.plot(*positions[instance.is_depot].T, "ks")[0], "depot"))
    if plan.unserved:
        legend.append((axes.plot(*positions[plan.unserved].T, "rx")[0], "not served"))
    handles, labels = zip(*legend, strict=True)
    box = axes.legend(handles, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    for text in box.get_texts():
        text.set_parse_math(False)
    axes.set_title(printable(f"{instance.name}: {headline(instance, plan)}"), parse_math=False)
    return figure
