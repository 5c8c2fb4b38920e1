"""Fitting a `Calibration` on past days, each with its own solution left out of the vote."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import islice, pairwise

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.evaluation.paired_runs import run_when_free, warn_of_crash
from learnopt.problems.milp.formats.mps_writer import writable
from learnopt.problems.milp.prediction.calibration import Calibration, Examples
from learnopt.problems.milp.prediction.learned import Predictor, guess_of
from learnopt.problems.milp.prediction.periods import Moment, Periods
from learnopt.problems.milp.training.auto.evaluator import Evaluator
from learnopt.problems.milp.training.corpus import Entry, opened

_MOST_DAYS = 40
_SAMPLED_NAMES = 500


def calibration_for(
    evaluator: Evaluator,
    days: Mapping[Entry, Floats],
    predictor_for: Callable[[Entry], Predictor],
    periods: Periods,
    seconds: float,
) -> Calibration:
    time_left = evaluator.pipeline.deadline(seconds)
    day_before = _days_before(days, periods)

    def task(entry: Entry) -> Callable[[], Examples | None]:
        earlier = None
        if (before := day_before.get(entry)) is not None:
            listed = opened(before).linear_part.by_name(days[before])
            earlier = opened(entry).values_of(listed, missing=np.nan)
        predictor = predictor_for(entry)
        return partial(_examples, entry, days[entry], predictor, earlier, evaluator.limit)

    runs = ((entry, task(entry)) for entry in islice(days, _MOST_DAYS) if time_left() > 0)
    ended = run_when_free(evaluator.executor, runs, lambda e, why: warn_of_crash(e.name, why))
    return Calibration.fitted([examples for _, examples in ended if examples is not None])


def _days_before(days: Iterable[Entry], periods: Periods) -> dict[Entry, Entry]:
    """For each day, the one whose horizon ends next before its own."""

    def end_of(entry: Entry) -> Moment:
        names = opened(entry).linear_part.names
        sample = list(islice(names, 0, None, 1 + len(names) // _SAMPLED_NAMES))
        return max(periods.moments(writable(sample)))

    by_end = {end_of(entry): entry for entry in days}
    return {by_end[later]: by_end[earlier] for earlier, later in pairwise(sorted(by_end))}


def _examples(
    entry: Entry, solution: Floats, predictor: Predictor, earlier: Floats | None, seconds: float
) -> Examples | None:
    instance = opened(entry)
    vote = guess_of(predictor, None, instance, seconds, earlier)
    if vote is None or vote.relaxation is None:
        return None
    return Examples.of(instance.linear_part, vote, solution)
