"""How a plan differs from the one that it started from."""

from collections.abc import Mapping
from typing import TypedDict

from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Routes
from learnopt.problems.vrp.model.wording import vehicle_names


class Change(TypedDict):
    """A stop whose vehicle is not the same. None stands for no vehicle."""

    label: str
    before: str | None
    after: str | None


def changes_between(
    instance: VRP,
    initial: Routes,
    plan: Routes,
    stranded: Mapping[int, str],
    cancelled: Mapping[str, str],
) -> list[Change]:
    """`stranded` stops had a vehicle that is gone, and `cancelled` ones are gone themselves."""
    names = vehicle_names(instance)

    def vehicles_in(routes: Routes) -> dict[int, str]:
        # Of two visits to a stop, the first counts.
        return {int(s): names[vehicle] for vehicle in reversed([*routes]) for s in routes[vehicle]}

    before, after = {**stranded, **vehicles_in(initial)}, vehicles_in(plan)
    stops = [stop for stop in instance.clients.tolist() if before.get(stop) != after.get(stop)]
    changes = [
        Change(label=label, before=before.get(stop), after=after.get(stop))
        for stop, label in zip(stops, instance.labels_of(stops), strict=True)
    ]
    return changes + [
        Change(label=label, before=name, after=None) for label, name in cancelled.items()
    ]
