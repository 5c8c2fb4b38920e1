"""A tour in the terms of a page."""

from itertools import accumulate

import numpy as np

from learnopt.core.result import Result
from learnopt.problems.tsp.instance import TSP
from learnopt.problems.tsp.summary import amount
from learnopt.routing.own_columns import own_columns
from learnopt.routing.page.content import Line, Page, Sheet
from learnopt.routing.travel_notes import travel_notes


def page_of(instance: TSP, result: Result) -> Page:
    assert result.objective is not None
    tour = list(result.solution)
    own = own_columns(instance)
    legs = instance.leg_costs(*instance.legs_of(np.array(tour))).tolist()
    travel = [
        [amount(leg, instance.unit), amount(total, instance.unit)]
        for leg, total in zip(legs, accumulate(legs), strict=True)
    ]
    marks: list[int | str] = [*range(1, instance.size + 1), *["end"] * (not instance.open)]
    lines = [
        Line(stop, mark, instance.label_of(stop), cells, own.details_of(stop))
        for stop, mark, cells in zip([*tour, tour[0]], marks, [["", ""], *travel], strict=False)
    ]
    length = amount(result.objective, instance.unit)
    figures = [("stops", f"{instance.size:,}"), ("length", length)]
    sheet = Sheet("Path" if instance.open else "Round trip", length, figures, lines)
    return Page(
        instance,
        figures,
        ["leg", "total"],
        [sheet],
        tour[:1],
        roles=instance.columns,
        notes=travel_notes(instance),
    )
