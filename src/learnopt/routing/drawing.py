"""Where stops are drawn, and in which colours, in every picture of routes."""

from collections.abc import Sequence
from colorsys import hls_to_rgb
from typing import TYPE_CHECKING

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.core.errors import InputError
from learnopt.routing.locations import Locations

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# All are dark enough for white numbers. Red is kept for stops that are left out.
_COLOURS = (
    *("#1f5fa8", "#c45d00", "#1b7f4d", "#7b45b5", "#b5338a"),
    *("#00798c", "#7a5230", "#6b7500", "#2f3590", "#566573"),
)
_GOLDEN_RATIO = 0.618034


def route_colour(route: int) -> str:
    if route < len(_COLOURS):
        return _COLOURS[route]
    hue = 0.06 + 0.86 * (route * _GOLDEN_RATIO % 1)
    channels = hls_to_rgb(hue, 0.28 + 0.06 * (route % 3), 0.65)
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in channels)


def check_drawable(locations: Locations) -> None:
    if locations.points is None:
        raise InputError(
            f"--plot needs coordinates, and {locations.name} has only costs. "
            "Give a file of stops, with the costs as --matrix, or write a page, as .html."
        )


def flat_positions(locations: Locations) -> Floats:
    """Shape (stops, 2): x and y, or longitude and latitude."""
    if locations.latlon is None:
        assert locations.points is not None
        return locations.points[:, :2]
    latitudes, longitudes = locations.latlon.T
    # Cut the globe at the widest gap between stops, so a route over the date line stays whole.
    eastward = np.sort(longitudes % 360)
    west = eastward[np.argmax(np.diff(eastward, prepend=eastward[-1] - 360))]
    shifted = (longitudes % 360 - west) % 360 + west - 360 * (west > 180)
    return np.column_stack([shifted, latitudes])


def flat_line(
    locations: Locations, positions: Floats, stops: Sequence[int], profile: str | None = None
) -> Floats:
    """A route among the stops' `flat_positions`, along the roads if its legs follow them."""
    if locations.roads is None:
        return positions[list(stops)]
    latitudes, longitudes = locations.line_through(stops, profile).T
    turns = np.round((positions[stops[0], 0] - longitudes) / 360)
    return np.column_stack([longitudes + 360 * turns, latitudes])


def map_axes(locations: Locations, axes: "Axes") -> Floats:
    """Scale the axes so that distances look true, and give each stop's position on them."""
    positions = flat_positions(locations)
    aspect = 1.0
    if locations.latlon is not None:
        aspect = 1 / max(0.2, float(np.cos(np.radians(positions[:, 1].mean()))))
        axes.set(xlabel="longitude", ylabel="latitude")
    if locations.roads is not None:
        credit = "Roads © OpenStreetMap contributors"
        axes.annotate(credit, (1.02, 0), xycoords="axes fraction", size=7)
    wide, high = np.ptp(positions, axis=0) * (1, aspect)
    is_thin = min(wide, high) <= 0.2 * max(wide, high)
    axes.set_aspect(aspect, adjustable="datalim" if is_thin else "box")
    axes.spines[["top", "right"]].set_visible(False)
    return positions


def draw_arrows(axes: "Axes", route: Floats, colour: str, most: int) -> None:
    """An arrowhead halfway along the longest leg of each stretch of the route."""
    lengths = np.hypot(*np.diff(route, axis=0).T)
    style = {"arrowstyle": "-|>", "color": colour, "shrinkA": 0, "shrinkB": 0, "linewidth": 0}
    for stretch in np.array_split(np.arange(len(lengths)), most):
        if lengths[stretch].max(initial=0) > 0.01 * lengths.max(initial=0):
            leg = stretch[lengths[stretch].argmax()]
            tail, head = (
                route[leg] + share * (route[leg + 1] - route[leg]) for share in (0.4, 0.6)
            )
            axes.annotate("", head, tail, arrowprops={**style, "mutation_scale": 14})
