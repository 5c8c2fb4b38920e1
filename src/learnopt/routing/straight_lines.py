"""Telling a reader that a route between places on the globe does not follow roads."""

from learnopt.routing.locations import Locations
from learnopt.routing.metrics import Metric


def straight_line_notes(locations: Locations) -> list[str]:
    """One sentence, or none. A benchmark's own metric is meant as it is, and gets none."""
    if locations.metric is not Metric.GREAT_CIRCLE:
        return []
    return ["Legs are straight lines, and roads are longer. For roads, give --roads MAP.osm.pbf."]
