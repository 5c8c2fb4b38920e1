"""A day's row in the table that ends a batch, from which a fleet can be sized."""

import math

from learnopt.core.result import Result
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.wording import length, vehicles_in


def overview(instance: VRP, result: Result) -> dict[str, str]:
    distances = [route["distance"] for route in result.solution]
    vehicles = vehicles_in((route["name"], route.get("date")) for route in result.solution)
    return {
        "vehicles": f"{vehicles:,}",
        "distance": "" if None in distances else length(instance, math.fsum(distances)),
        "stops left out": f"{len(result.unserved):,}",
    }
