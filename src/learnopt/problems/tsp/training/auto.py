"""`--method auto` for tours: the guide, measured by the CPU time to reach the same lengths."""

import hashlib
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.core.config import Run
from learnopt.core.model import Model
from learnopt.evaluation.split import Split
from learnopt.learn.pipeline.fine_tuning import fine_tune
from learnopt.problems.tsp.generator import generate
from learnopt.problems.tsp.instance import TSP
from learnopt.problems.tsp.reach import why_infeasible
from learnopt.problems.tsp.training.guide import GuideConfig, Sources, sized_as, train_guide
from learnopt.problems.tsp.training.time_to_reach import EFFORTS, curves, times_to_reach
from learnopt.routing.sparse import among

_FEWEST_PLACES = 20
_SMALLEST_PIECE = 0.6
"""As a share of the largest. Varied pieces keep few instances from being learned by heart."""


def auto(run: Run) -> Model:
    return fine_tune(run, GuideTask(run.options.instance_time_limit))


@dataclass
class GuideTask:
    """The `FineTuningTask` of tours."""

    time_limit: float | None

    part = "guide"
    shipped = "guide"
    measure = "CPU milliseconds to reach the same length"
    idle = f"has fewer than {_FEWEST_PLACES} different stops, or no tour"
    test_seeds = 50

    def generate(self, size: int, rng: np.random.Generator) -> TSP:
        return generate(size, rng)

    def is_idle(self, instance: TSP) -> bool:
        return _places(instance).size < _FEWEST_PLACES or bool(why_infeasible(instance))

    def content(self, instance: TSP) -> bytes:
        stops = _places(instance).points if instance.costs is None else instance.costs
        return hashlib.sha256(np.ascontiguousarray(stops).data).digest()

    def subset(self, instance: TSP, kept: Ints) -> TSP:
        return _subset(instance, kept)

    def train(self, run: Run, parts: Split[TSP], rate: float, stop: threading.Event) -> Model:
        config = sized_as(GuideConfig(learning_rate=rate, warmup_steps=10, held_out=24), run.init)
        training, validation = (
            partial(piece, [*map(_places, part)], config.size) for part in parts[:2]
        )
        # The test instances are kept for the timed comparison.
        sources = Sources(training, validation, [training(np.random.default_rng(0))])
        return train_guide(run, config, sources, stop)

    def paired_run(
        self, instance: TSP, models: Sequence[Model], seed: int, stop: threading.Event
    ) -> Floats:
        return curves(instance, models, self.time_limit, seed, stop)

    def costs(self, runs: Floats) -> list[float]:
        milliseconds, lengths = runs[..., 0], runs[..., 1]
        found = lengths[np.isfinite(lengths)]
        failure = found.max() + np.ptp(found) + 1 if found.size else 0
        return times_to_reach(milliseconds.mean(axis=0), np.minimum(lengths, failure).mean(axis=0))

    def notes(self, tested: Sequence[Sequence[float]]) -> list[str]:
        effort = f"{self.time_limit:g} s" if self.time_limit else "a quick effort"
        return [
            f"Both guides solved each instance at {len(EFFORTS)} efforts, up to {effort}, with "
            "the same seeds and all preparation timed. Only lengths that both reached count."
        ]


def piece(instances: Sequence[TSP], largest: int, rng: np.random.Generator) -> TSP:
    """The stops nearest to a random stop of a random instance, under that instance's costs."""
    instance = instances[int(rng.integers(len(instances)))]
    size = round(min(largest, instance.size) * rng.uniform(_SMALLEST_PIECE, 1))
    stops = np.arange(instance.size)
    centre = rng.integers(instance.size, size=1)
    away = np.minimum(instance.leg_costs(centre, stops), instance.leg_costs(stops, centre))
    return _subset(instance, np.sort(np.argpartition(away, size - 1)[:size]))


def _subset(instance: TSP, kept: Ints) -> TSP:
    """A path stays a path, but its ends and any fixed legs are freed."""
    if instance.costs is not None:
        return TSP(instance.metric, costs=among(instance.costs, kept), open=instance.open)
    assert instance.points is not None
    return TSP(instance.metric, instance.points[kept], open=instance.open)


def _places(instance: TSP) -> TSP:
    """The costs alone. Points are sorted, and those at one place merged, as the search does."""
    if instance.costs is not None:
        return instance
    assert instance.points is not None
    return TSP(instance.metric, np.unique(instance.points, axis=0), open=instance.open)
