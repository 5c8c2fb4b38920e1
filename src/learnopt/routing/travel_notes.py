"""Telling a reader whether a route between places on the globe follows roads."""

from learnopt.routing.locations import Locations
from learnopt.routing.metrics import Metric


def travel_notes(locations: Locations) -> list[str]:
    """One sentence, or none. A benchmark's own metric is meant as it is, and gets none."""
    if locations.roads is not None:
        return [locations.roads.note]
    if locations.metric is not Metric.GREAT_CIRCLE:
        return []
    return ["Legs are straight lines, and roads are longer. For roads, give --roads MAP.osm.pbf."]
