"""The routes' shapes and the streets around them, packed for `roads.js`."""

from typing import Any

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.routing.drawing import flat_line
from learnopt.routing.page.content import Page

_STEPS_A_DEGREE = 100_000
"""A step is about a metre."""
_MOST_STREET_POINTS = 120_000
"""With their names, they take about 1.5 MB."""


def roads_data(page: Page, positions: Floats) -> dict[str, Any]:
    """`positions` are the stops' `flat_positions`."""
    locations = page.locations
    assert locations.roads is not None
    shapes = []
    for sheet in page.sheets:
        stops = [line.stop for line in sheet.lines if line.stop is not None]
        shapes.append(flat_line(locations, positions, stops, sheet.profile)[:, ::-1])
    streets = []
    if (every := locations.roads.streets()) is not None:
        near = every.near(np.vstack([positions[:, ::-1], *shapes]), _MOST_STREET_POINTS)
        streets = list(
            zip(near.ranks.tolist(), near.names.tolist(), near.sizes.tolist(), strict=True)
        )
    return {
        "shapes": [_packed(shape) for shape in shapes],
        "streets": streets,
        "streetPoints": _packed(near.points) if streets else "",
    }


def _packed(latlon: Floats) -> str:
    """The steps north and east to each point from the one before, which are short numbers."""
    steps = np.diff(np.round(latlon * _STEPS_A_DEGREE).astype(np.int64), axis=0, prepend=0)
    return ",".join(map(str, steps.ravel().tolist()))
