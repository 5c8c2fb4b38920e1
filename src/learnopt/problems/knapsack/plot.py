"""A picture of a knapsack: every item by weight and value, with the chosen ones marked."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from learnopt.core.result import Result
from learnopt.io.figures import save_figure
from learnopt.io.text import printable
from learnopt.problems.knapsack.instance import Knapsack
from learnopt.problems.knapsack.output import headline

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LABELLED_ITEMS = 40
_VECTOR_ITEMS = 10_000


def check_plot(instance: Knapsack, path: Path) -> None:
    """Every knapsack can be drawn."""


def plot_result(instance: Knapsack, result: Result, path: Path) -> "Figure":
    return save_figure(figure_of(instance, result), path)


def figure_of(instance: Knapsack, result: Result) -> "Figure":
    from matplotlib.figure import Figure

    chosen = np.zeros(instance.size, np.bool_)
    chosen[result.solution or []] = True
    figure = Figure(figsize=(7, 5))
    axes = figure.subplots()
    for items, name, colour in ((~chosen, "left out", "0.7"), (chosen, "chosen", "tab:blue")):
        axes.scatter(
            instance.weights[items],
            instance.values[items],
            s=np.clip(4000 / max(1, instance.size), 2, 36),
            color=colour,
            label=name,
            rasterized=instance.size > _VECTOR_ITEMS,
        )
    if instance.labels and instance.size <= _LABELLED_ITEMS:
        for label, *point in zip(instance.labels, instance.weights, instance.values, strict=True):
            axes.annotate(
                printable(label[:30]),
                (point[0], point[1]),
                xytext=(4, 4),
                textcoords="offset points",
                fontsize=8,
                parse_math=False,
            )
    title = f"{printable(instance.name)}\n{printable(headline(instance, result))}"
    axes.set_title(title, parse_math=False)
    axes.set_xlabel(printable(instance.limits[0].name), parse_math=False)
    axes.set_ylabel("value")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure
