"""Greedy decoding and sampling, for any problem. The two methods at the end take a user's own."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from learnopt.core.arrays import Ints
from learnopt.core.errors import InputError, naming_extras
from learnopt.core.model import Model
from learnopt.core.options import Job
from learnopt.core.result import Answer
from learnopt.decode.architecture import read_sizes
from learnopt.decode.local import LocalDecoder, LocalSizes, view_of
from learnopt.decode.pointer import CompiledScorer, PointerDecoder, PointerSizes
from learnopt.decode.problem import Case, Problem
from learnopt.decode.rollout import Abandoned, Decoder, Plan, Rollouts
from learnopt.decode.spec import OWN, PolicyOptions

SAMPLES = 1280
TEMPERATURES = {"local": 3.0, "pointer": 0.5}
"""Training leaves the local policy very sure of itself, and the pointer network not sure enough."""
_GROUP = 8
"""Sampled solutions that share a start."""
_BATCH = 128
_BATCH_CHOICES = 12_800
_BATCHES_ON_A_GPU = 32


def load_decoder(problem: Problem, model: Model, gpu: str | None = None) -> Decoder:
    if model.kind == OWN or gpu:
        with naming_extras():
            from learnopt.learn.policy.networks import torch_decoder

        return torch_decoder(problem, model, gpu)
    if model.kind == "pointer":
        pointer = read_sizes(PointerSizes(), model)
        return PointerDecoder(problem, pointer, partial(CompiledScorer, pointer, model.weights))
    local = read_sizes(LocalSizes(), model)
    return LocalDecoder(view_of(problem, model, local.features), local, model.weights)


@dataclass
class Attempt:
    """One solve by a policy, with the best solution that it has seen."""

    problem: Problem
    instance: Any
    job: Job
    objective: Callable[[float], float] = float
    """From a cost to what the user is shown."""
    temperatures: Mapping[str, float] = field(default_factory=TEMPERATURES.copy)
    """The default for each kind of trained policy."""
    entropy: Mapping[str, float] = field(default_factory=dict)
    """For a kind of policy, Active Search's first bonus for keeping choices open, as a share of
    the best cost for each item."""
    solution: Ints | None = None
    cost: float = math.inf

    def __post_init__(self) -> None:
        self.items = int(np.shape(self.problem.allowed(self.problem.start([self.instance])))[1])
        self.options = PolicyOptions.among(self.job.options)
        self.rng = np.random.default_rng(self.job.seed)

    def run(self, decoder: Decoder, starts: Ints, count: int = 1, **plan: Any) -> Rollouts:
        """Build `count` solutions from each start. Raises `Abandoned` if time runs out."""
        full_plan = Plan(count, rng=self.rng, starts=starts, budget=self.job.budget, **plan)
        rollouts = decoder([self.instance] * len(starts), full_plan)
        best = int(rollouts.costs.argmin())
        if rollouts.costs[best] < self.cost:
            self.solution, self.cost = rollouts.solution(best), float(rollouts.costs[best])
        self.job.budget.report(self.objective(self.cost))
        return rollouts

    def samples(self, usual: int) -> int | None:
        """None if a time limit without --samples is to be used up."""
        return self.options.samples or (None if self.job.budget.time_limit else usual)

    def batches(self, wanted: int | None, scale: int = 1) -> Iterator[tuple[Ints, int]]:
        """Random starts and a count for each, for all the samples but one.

        A batch is `scale` times the usual size. None depends on the clock.
        """
        groups = scale * (self.rows_at_once() // _GROUP)
        full, rest = divmod((wanted or 1) - 1, groups * _GROUP)
        for repeats in self.job.budget.slices(full if wanted else None):
            for _ in range(repeats):
                yield self.random_starts(groups), _GROUP
        if rest:
            yield self.random_starts(rest), 1

    def gpu(self, kind: str) -> str | None:
        """What --device names, unless that is the CPU."""
        device = None if self.options.device == "cpu" else self.options.device
        if device and kind != "pointer":
            raise InputError(f"--device applies to a pointer network, not to the {kind} policy.")
        return device

    def random_starts(self, count: int) -> Ints:
        return self.rng.integers(1, 2**31, count)

    def rows_at_once(self) -> int:
        return min(_BATCH, max(_GROUP, _BATCH_CHOICES // max(1, self.items)))

    def temperature(self, model: Model | None, least: float = 0.0) -> float:
        """The user's, or else the one tuned for a trained model, but not below `least`."""
        usual = self.temperatures.get(model.kind, 1.0) if model and model.training else 1.0
        return self.options.temperature or max(usual, least)

    def answer(self) -> Answer:
        if self.solution is None:
            return Answer(None, reason="It was stopped before the policy had built a solution.")
        return Answer(self.solution, stopped_by=None if self.job.budget.exhausted else "iterations")


def decode_greedily(attempt: Attempt) -> Answer:
    """The best of the likeliest solution of each model from each start."""
    decoders = [load_decoder(attempt.problem, model) for model in _models(attempt.job)]
    starts, at_once = attempt.options.starts or 1, attempt.rows_at_once()
    with suppress(Abandoned):
        for decoder in decoders:
            attempt.run(decoder, np.zeros(1, np.int64))
        for first in range(1, starts, at_once):
            for decoder in decoders:
                attempt.run(decoder, np.arange(first, min(first + at_once, starts)))
    return attempt.answer()


def decode_samples(attempt: Attempt) -> Answer:
    """The best of the greedy solution and many drawn from softmax(logits / temperature)."""
    model = _models(attempt.job)[0]
    gpu, temperature = attempt.gpu(model.kind), attempt.temperature(model)
    decoder = load_decoder(attempt.problem, model, gpu)
    scale = _BATCHES_ON_A_GPU if gpu else 1
    with suppress(Abandoned):
        # The greedy solution is the first sample, so that the answer is never worse than that.
        attempt.run(decoder, np.zeros(1, np.int64))
        for starts, count in attempt.batches(attempt.samples(SAMPLES), scale):
            attempt.run(decoder, starts, count, temperature=temperature)
    return attempt.answer()


def _models(job: Job) -> tuple[Model, ...]:
    if not job.models:
        raise InputError(
            "This method needs a trained policy: give one to --model. Only --method active-search "
            "starts from none."
        )
    return job.models


def greedy(case: Case, job: Job) -> Answer:
    return decode_greedily(Attempt(case.definition, case.instance, job))


def sample(case: Case, job: Job) -> Answer:
    return decode_samples(Attempt(case.definition, case.instance, job))
