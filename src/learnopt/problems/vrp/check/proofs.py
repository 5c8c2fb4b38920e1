"""Proofs that a stop can be served by no plan: every kind of vehicle lacks something for it.

The work is bounded. A stop for which it does not suffice simply has no proof.
"""

from collections.abc import Callable

import numpy as np

from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.problems.vrp.check.bounds import DirectTravel, LeastTravel, Work
from learnopt.problems.vrp.check.kinds import Access, Kind, kinds_of
from learnopt.problems.vrp.check.needs import Needs, all_windows, is_over
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.stops import NO_STOP
from learnopt.problems.vrp.model.wording import stop_name

_MOST_PAIRS = 1_500_000
"""Of a stop and a kind of vehicle."""
_PAIRS_FOR_A_KIND = 2000
"""What it costs to try a kind at all."""
_MOST_LEGS = 20_000_000
_NO_VEHICLE = -1


def proofs_for(instance: VRP, stops: list[int]) -> dict[int, str]:
    """For each of the stops that no plan can serve, why not."""
    if not stops:
        return {}
    sources, wanted = instance.stops.picked_up_at.tolist(), set[int]()
    for stop in stops:
        while stop != NO_STOP and stop not in wanted:
            wanted.add(stop)
            stop = sources[stop]
    own = _own_proofs(instance, np.array(sorted(wanted)))
    blamed = {NO_STOP: NO_STOP, **{stop: stop for stop in own}}
    proofs = {}
    for stop in stops:
        chain = [stop]
        while chain[-1] not in blamed:
            chain.append(sources[chain[-1]])
        cause = blamed[chain[-1]]
        blamed.update(dict.fromkeys(chain, cause))
        if cause == stop:
            proofs[stop] = own[stop]
        elif cause != NO_STOP:
            source = stop_name(instance, cause)
            proofs[stop] = f"it is picked up at {source}, and there {own[cause]}"
    return proofs


def _own_proofs(instance: VRP, stops: Ints) -> dict[int, str]:
    """The direct legs clear most stops, which saves looking for the shortest ways."""
    kinds, access, windows = kinds_of(instance), Access(instance, stops), all_windows(instance)
    for travel in DirectTravel(instance), LeastTravel(instance, Work(_MOST_LEGS)):
        trial = _Trial(travel, windows, access, stops)
        trial.try_all(kinds)
        stops = trial.stops
    all_skills = {kind.vehicle.skills for kind in kinds}
    lacks: dict[int, str] = {}
    proofs = {}
    for stop in stops.tolist():
        if trial.furthest[stop] != _NO_VEHICLE:
            proofs[stop] = trial.sentence(stop, len(kinds))
            continue
        group = access.group_of[stop]
        if group not in lacks:
            lacks[group] = _no_vehicle(all_skills, *access.groups[group])
        proofs[stop] = lacks[group]
    return proofs


class _Trial:
    """Tries each kind of vehicle on the stops that no kind has passed yet.

    A stop's reason is the need that the furthest kinds failed, with the numbers of the closest.
    """

    def __init__(self, travel: DirectTravel, windows: Floats, access: Access, stops: Ints) -> None:
        self.travel, self.windows, self.access = travel, windows, access
        self.stops = stops
        size = travel.instance.size
        self.furthest = np.full(size, _NO_VEHICLE)
        self.least, self.limit = np.zeros(size), np.zeros(size)
        self.kinds_allowed, self.kinds_furthest = np.zeros(size, int), np.zeros(size, int)
        self.sentences: dict[int, Callable[[str, float, float], str]] = {}

    def try_all(self, kinds: list[Kind]) -> None:
        work = Work(max(_MOST_PAIRS, 4 * len(self.stops) * len(self.windows)))
        for kind in kinds:
            if not len(self.stops):
                return
            allowed = self.access.may_serve(kind, self.stops)
            pairs = _PAIRS_FOR_A_KIND + allowed.sum() * len(self.windows)
            if not work.allows(pairs + len(self.access.groups)):
                self.stops = self.stops[:0]
            elif allowed.any():
                is_left = ~allowed
                is_left[allowed] = ~self._passes(kind, self.stops[allowed])
                self.stops = self.stops[is_left]

    def _passes(self, kind: Kind, stops: Ints) -> Bools:
        self.kinds_allowed[stops] += 1
        passes = np.ones(len(stops), bool)
        for index, need in enumerate(Needs(self.travel, self.windows, kind.vehicle, stops)):
            self.sentences[index] = need.sentence
            if (fails := passes & is_over(need.least, need.limit)).any():
                limits = np.broadcast_to(need.limit, len(stops))
                self._note(index, stops[fails], need.least[fails], limits[fails])
                passes &= ~fails
                if not passes.any():
                    break
        return passes

    def _note(self, index: int, stops: Ints, least: Floats, limit: Floats) -> None:
        is_further, is_as_far = self.furthest[stops] < index, self.furthest[stops] == index
        self.kinds_furthest[stops[is_further]] = 1
        self.kinds_furthest[stops[is_as_far]] += 1
        is_closer = least - limit < self.least[stops] - self.limit[stops]
        kept = is_further | (is_as_far & is_closer)
        self.furthest[stops[kept]] = index
        self.least[stops[kept]] = least[kept]
        self.limit[stops[kept]] = limit[kept]

    def sentence(self, stop: int, kinds: int) -> str:
        which = "vehicle"
        if self.kinds_furthest[stop] < self.kinds_allowed[stop]:
            which = "vehicle that could take it"
        elif self.kinds_allowed[stop] < kinds:
            which = "vehicle that may serve it"
        sentence = self.sentences[int(self.furthest[stop])]
        return sentence(which, float(self.least[stop]), float(self.limit[stop]))


def _no_vehicle(
    all_skills: set[frozenset[str]], needs: frozenset[str], only: frozenset[int] | None
) -> str:
    skills = " and ".join(sorted(needs.difference(*all_skills) or needs))
    if not any(needs <= each for each in all_skills):
        return f"it needs {skills}, which no vehicle has"
    if not only:
        return "no vehicle is allowed to serve it"
    return f"it needs {skills}, which the vehicle that it is kept for lacks"
