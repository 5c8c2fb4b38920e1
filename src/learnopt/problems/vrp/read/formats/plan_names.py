"""Finding today's vehicles by the names that a plan gives them."""

import re
from collections.abc import Sequence

from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.wording import vehicle_names
from learnopt.routing.stop_finder import Names, text_key


class VehicleFinder:
    def __init__(self, instance: VRP) -> None:
        self._instance, self.names = instance, Names(vehicle_names(instance))

    def positions(self, names: Sequence[str]) -> dict[str, int]:
        """Those of the names that stand for a vehicle."""
        fleet, vehicles = self._instance.fleet, self._instance.vehicles
        found = {name: each[0] for name in names if (each := self.names.find(name))}
        is_unnamed = not any(row.name for row in fleet)
        others = [name for name in names if name not in found]
        if is_unnamed or len(fleet) == 1:
            numbers = {name: int(name) for name in others if re.fullmatch(r"[0-9]{1,9}", name)}
            first = 0 if 0 in numbers.values() else 1
            found |= {name: n - first for name, n in numbers.items() if n - first < vehicles}
        # Where all are alike and have no names, it does not matter which is Anna's.
        if is_unnamed and len(fleet) == 1 and not self._instance.only_vehicles:
            free = iter(sorted(set(range(vehicles)) - set(found.values())))
            by_key = {text_key(name): name for name in others if name not in found}
            given = dict(zip(by_key, free, strict=False))
            found |= {name: given[text_key(name)] for name in others if text_key(name) in given}
        return found
