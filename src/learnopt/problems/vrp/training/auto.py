"""`--method auto` for fleets: the guide, measured by the CPU time to reach the same costs."""

import hashlib
import math
import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from learnopt.core.arrays import Ints
from learnopt.core.config import Run
from learnopt.core.model import Model
from learnopt.core.options import Job
from learnopt.evaluation.split import Split
from learnopt.learn.pipeline.fine_tuning import fine_tune
from learnopt.problems.vrp.check.violations import check_plan
from learnopt.problems.vrp.generator import generate
from learnopt.problems.vrp.methods import search
from learnopt.problems.vrp.model.instance import NO_STOP, VRP, Stops
from learnopt.problems.vrp.training.guide import FleetGuideConfig, FleetLabeller
from learnopt.routing.locations import Locations
from learnopt.routing.training.guide import Sources, sized_as, train_guide
from learnopt.routing.training.time_to_reach import TimeToReach

_FEWEST_STOPS = 20
_QUICK_ITERATIONS = 500
"""For each stop."""
_FEWEST_KEPT = 0.6
"""As a share of a day's stops. Varied days keep a few from being learned by heart."""


def auto(run: Run) -> Model:
    return fine_tune(run, GuideTask(run.options.instance_time_limit))


class GuideTask(TimeToReach):
    part, shipped = "guide", "vrp-guide"
    measure = "CPU milliseconds to reach the same cost"
    idle = f"has fewer than {_FEWEST_STOPS} stops"
    test_seeds = 20

    def generate(self, size: int, rng: np.random.Generator) -> VRP:
        return generate(size, rng)

    def is_idle(self, instance: VRP) -> bool:
        return len(instance.clients) < _FEWEST_STOPS

    def content(self, instance: VRP) -> bytes:
        locations = instance.locations
        places = locations.points if locations.costs is None else locations.costs
        arrays = (np.ascontiguousarray(each) for each in (places, *instance.stops))
        return hashlib.sha256(b"".join(each.tobytes() for each in arrays)).digest()

    def subset(self, instance: VRP, kept: Ints) -> VRP:
        return subset(instance, kept)

    def train(self, run: Run, parts: Split[VRP], rate: float, stop: threading.Event) -> Model:
        config = FleetGuideConfig(learning_rate=rate, warmup_steps=10, held_out=8, batch=2, uses=8)
        config = sized_as(config, run.init)
        training, validation = (partial(_thinned, part, 2 * config.size) for part in parts[:2])
        # The test instances are kept for the timed comparison.
        sources = Sources(training, validation, [training(np.random.default_rng(0))])
        return train_guide(run, config, FleetLabeller(config, run.init), sources, stop)

    def quick_iterations(self, instance: VRP) -> int:
        return _QUICK_ITERATIONS * len(instance.clients)

    def solve(self, instance: VRP, job: Job) -> float:
        """A missing stop counts for ten usual ones, as a user's days may never fit whole."""
        plan = check_plan(instance, search(instance, job).solution)
        served = len(instance.clients) - len(plan.unserved)
        return plan.objective * (1 + 10 * len(plan.missing) / served) if served else math.inf


def _thinned(days: Sequence[VRP], largest: int, rng: np.random.Generator) -> VRP:
    """A random day, with some of its orders cancelled."""
    day = days[int(rng.integers(len(days)))]
    size = round(min(largest, len(day.clients)) * rng.uniform(_FEWEST_KEPT, 1))
    return subset(day, rng.choice(day.clients, size, replace=False))


def subset(instance: VRP, stops: Ints) -> VRP:
    """With the depots. A delivery whose source is not kept comes from the depot."""
    kept = np.union1d(stops, np.flatnonzero(instance.is_depot))
    new = {old: place for place, old in enumerate(kept.tolist())}
    rules, locations = Stops(*(each[kept] for each in instance.stops)), instance.locations
    sources = np.array([new.get(source, NO_STOP) for source in rules.picked_up_at.tolist()])
    square = np.ix_(kept, kept)
    return replace(
        instance,
        locations=Locations(
            locations.metric,
            None if locations.points is None else locations.points[kept],
            None if locations.costs is None else locations.costs[square],
            name=instance.name,
        ),
        stops=rules._replace(picked_up_at=sources),
        fleet=tuple(replace(v, start=new.get(v.start), end=new.get(v.end)) for v in instance.fleet),
        other_depots=tuple(new[depot] for depot in instance.other_depots),
        skills={new[stop]: each for stop, each in instance.skills.items() if stop in new},
        only_vehicles={new[stop]: v for stop, v in instance.only_vehicles.items() if stop in new},
        durations=None if instance.durations is None else instance.durations[square],
    )
