"""A picture of a tour, or its page."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from learnopt.core.result import Result
from learnopt.io.figures import save_figure
from learnopt.io.text import printable
from learnopt.problems.tsp.instance import TSP
from learnopt.problems.tsp.page import page_of
from learnopt.problems.tsp.summary import headline
from learnopt.routing.drawing import check_drawable, draw_arrows, flat_line, map_axes
from learnopt.routing.page.write import check_page, is_page, write_page

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_LABELS = 100
MOST_MARKERS = 3000
_MOST_ARROWS = 30
_ROUTE, _ENDS = "#1f5fa8", "#d1495b"


def check_plot(instance: TSP, path: Path) -> None:
    (check_page if is_page(path) else check_drawable)(instance)


def plot_result(instance: TSP, result: Result, path: Path) -> "Figure | None":
    """Write HTML, PNG or SVG, by extension."""
    if not is_page(path):
        return save_figure(figure_of(instance, result), path)
    write_page(page_of(instance, result), path)
    return None


def figure_of(instance: TSP, result: Result) -> "Figure":
    from matplotlib.figure import Figure

    check_drawable(instance)
    assert result.solution is not None
    assert result.objective is not None
    figure = Figure(figsize=(9, 9))
    axes = figure.add_subplot()
    positions, tour = map_axes(instance, axes), list(result.solution)
    stops = positions[tour]
    route = flat_line(instance, positions, tour if instance.open else [*tour, tour[0]])
    width = float(np.clip(20 / np.sqrt(instance.size), 0.2, 1.4))
    axes.plot(*route.T, color=_ROUTE, linewidth=width)
    if instance.size <= MOST_MARKERS:
        axes.plot(*stops.T, "o", color=_ROUTE, markersize=2.5 * width)
    axes.plot(*stops[0], "s", color=_ENDS, label="start")
    if instance.open:
        axes.plot(*stops[-1], "X", color=_ENDS, markersize=8, label="end")
    draw_arrows(axes, route, _ROUTE, _MOST_ARROWS)
    if instance.size <= MOST_LABELS:
        names = instance.labels_of(result.solution) if instance.labels else [""] * len(stops)
        for number, (name, stop) in enumerate(zip(names, stops, strict=True), 1):
            text = f"{number}. {printable(name)[:30]}" if name else str(number)
            axes.annotate(text, stop, (4, 4), textcoords="offset points", size=7, parse_math=False)
    title = f"{printable(instance.name)}: {headline(instance, result.objective)}"
    axes.set_title(title, parse_math=False)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure
