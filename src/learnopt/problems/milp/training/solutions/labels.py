"""The solutions to learn from: the user's own `NAME.sol` files, and those that solving finds."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Event
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.core.budget import Budget
from learnopt.core.errors import InputError
from learnopt.core.model import Model
from learnopt.evaluation.paired_runs import run_when_free, warn_of_crash
from learnopt.io.files import replacing
from learnopt.io.progress import progress_bar
from learnopt.io.source import Source
from learnopt.io.text import printable, stem_of
from learnopt.problems.milp.decisions.policy import model_of
from learnopt.problems.milp.instance import MILP
from learnopt.problems.milp.learned.settings import backend_of
from learnopt.problems.milp.prediction.calibration import Calibration
from learnopt.problems.milp.prediction.fixing import (
    MOST_NODES,
    FixingRule,
    best_of,
    complete,
    relaxation_of,
)
from learnopt.problems.milp.prediction.guess import Guess
from learnopt.problems.milp.prediction.history import History
from learnopt.problems.milp.prediction.trust import USUAL_GAP
from learnopt.problems.milp.solutions import check_solution, placed, read_solution
from learnopt.problems.milp.training.auto.evaluator import TRIAL_DAYS, Evaluator
from learnopt.problems.milp.training.auto.paired_run import PairedRun, costs_of
from learnopt.problems.milp.training.corpus import Entry, opened
from learnopt.problems.milp.training.tuning.parameter_space import QUICK, configured

_START_SHARE = 0.25
"""Of a solve's time limit."""
_START_NODES = 200
_PATIENCE = 1.5


class _Label(NamedTuple):
    values: Floats
    is_proven: bool
    """Whether it is from a solve that finished."""
    seconds: Mapping[str, float] = {}
    """What each back end took."""


def solved(
    evaluator: Evaluator,
    entries: Sequence[Entry],
    model: Model | None,
    seconds: float,
    predictor_of: Callable[[Mapping[Entry, Floats]], History | None] = lambda _: None,
) -> dict[Entry, Floats]:
    """A solution for each instance that has one already, and for those that time allows.

    With no `model`, both back ends' quick settings get the first few, and the quicker the rest.
    Each solve starts from what those before it predict. That is faster, and among equally good
    solutions it keeps to one, so that fewer variables seem to vary. Where time would not pay for
    solving all the rest, that start is taken as it is.
    The run's folder keeps those that are found, for --resume. The note `unproven` gets the places
    of the instances whose solutions are from no solve that finished.
    """
    pipeline = evaluator.pipeline
    run = evaluator.pipeline.run
    time_left = pipeline.deadline(seconds)
    files: Mapping[Entry, str | None] = dict(zip(run.source, run.files, strict=False))
    paths = {entry: pipeline.parts / f"solution-{n}.npy" for n, entry in enumerate(entries)}
    known: dict[Entry, Floats] = {}
    for entry in entries:
        values = _stored(entry, paths[entry]) if paths[entry].exists() else None
        if values is None and (file := files.get(entry)):
            values = _given(opened(entry), Path(file))
        if values is not None:
            known[entry] = values

    timings = pipeline.notes.setdefault("quick_seconds", {}) if model is None else {}

    def solving(entry: Entry) -> Callable[[], _Label | None]:
        is_trial = model is None and len(timings.get(evaluator.backends[0], ())) < TRIAL_DAYS
        backends = evaluator.backends if is_trial else [evaluator.quickest]
        models = [model] if model else [configured(model_of([]), QUICK[name]) for name in backends]
        run = evaluator.paired_run(entry, models, total_seconds=time_left(), patience=_PATIENCE)
        history = predictor_of(known)
        for_each = time_left() * evaluator.executor.workers / (len(entries) - len(known))
        is_dear = history is not None and for_each < evaluator.quick_seconds
        hurried = not is_trial and (evaluator.is_hard or is_dear)
        return partial(_solution, run, history, evaluator.is_hard, hurried)

    runs = ((entry, solving(entry)) for entry in entries if entry not in known and time_left() > 0)
    with progress_bar("Solving") as show:
        ended = run_when_free(evaluator.executor, runs, lambda e, why: warn_of_crash(e.name, why))
        for entry, label in ended:
            show(1 - time_left() / seconds, entry.name)
            if label is not None:
                known[entry] = label.values
                for backend, own in label.seconds.items():
                    timings.setdefault(backend, []).append(own)
                if label.is_proven:
                    # The defaults may only have been unlucky in their first few days.
                    pipeline.notes["hard"] = evaluator.is_hard and model is not None
                else:
                    pipeline.notes.setdefault("unproven", []).append(entries.index(entry))
                    pipeline.save()
                with replacing(paths[entry]) as scratch, scratch.open("wb") as stream:
                    np.save(stream, label.values)
    pipeline.check_stop()
    return {entry: known[entry] for entry in entries if entry in known}


def _solution(run: PairedRun, history: History | None, hard: bool, hurried: bool) -> _Label | None:
    """A `hard` solve may be cut off before it has a fair solution, so it needs a better start."""
    instance = opened(run.entry)
    seconds = _START_SHARE * run.seconds
    budget = Budget(seconds, run.stop or Event())
    guess = _guess(instance, history, seconds)
    rules = [FixingRule(0.04, True, "highs-light", USUAL_GAP / 2, seconds, _START_NODES)]
    if hard:
        rules = [
            FixingRule(0.1, True, "scip-bare", USUAL_GAP / 2, seconds / 2, MOST_NODES, core=3.5),
            FixingRule(0.04, True, "highs", USUAL_GAP / 2, seconds / 2),
        ]
    elif hurried:
        rules.append(replace(rules[0], doubt=0.01))
    found = [*filter(None, (guess and complete(instance, guess, rule, budget) for rule in rules))]
    start = best_of(instance.linear_part, *found) if found else None
    if start and hurried:
        return _Label(start.values, is_proven=False)
    solves = replace(run, start=start).whole() or []
    known = [one.values for one in solves if one.values is not None]
    if not known:
        return None
    best = min(known, key=lambda values: instance.linear_part.sign * instance.objective(values))
    backends = [backend_of(model) for model in run.models if model]
    stats = [one.stats for one in solves]
    is_proven = any(one.finished for one in stats)
    return _Label(best, is_proven, dict(zip(backends, costs_of(stats), strict=True)))


def _guess(instance: MILP, history: History | None, seconds: float) -> Guess | None:
    """Until there is a history, it goes by the relaxation alone."""
    program = instance.linear_part
    if (relaxation := relaxation_of(instance, seconds)) is None:
        return None
    vote = history and history.guess(program)
    vote = vote or Guess(np.zeros(instance.size), np.full(instance.size, np.inf))
    return Calibration().applied_to(program, vote._replace(relaxation=relaxation))


def _stored(entry: Entry, path: Path) -> Floats | None:
    with suppress(OSError, ValueError, EOFError):
        values: Floats = np.load(path)
        return values if opened(entry).holds(values) else None
    return None


def _given(instance: MILP, file: Path) -> Floats | None:
    path = file.with_name(f"{stem_of(file)}.sol")
    if not path.is_file():
        return None
    try:
        solution = read_solution(instance, Source(path))
        faults = [f"{path}: {fault}" for fault in check_solution(instance, solution).violations]
    except InputError as error:
        faults = [str(error)]
    if not faults:
        return np.nan_to_num(placed(instance, solution).values)
    logging.getLogger("learnopt").warning(printable(f"{faults[0]} That solution is not used."))
    return None
