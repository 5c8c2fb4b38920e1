"""Decoding with the local policy, without torch.

Before each choice, a transformer scores the few items in view. It has no memory and no idea of an
instance's size, so one set of weights serves all sizes.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.core.config import positive
from learnopt.core.errors import InputError
from learnopt.core.model import Model
from learnopt.decode.architecture import check_width, linear_layer, linear_shapes
from learnopt.decode.problem import Problem
from learnopt.decode.rollout import (
    Plan,
    Rollouts,
    check_items,
    padded,
    read_features,
    roll_out,
    with_first_choices,
)
from learnopt.nn.lanes import LANES
from learnopt.nn.transformer import DecisionLog, Transformer, decide_rows
from learnopt.parallel import run_all

DETAIL = 3.0
"""See `DecisionLog.detail`. At 3, the omitted ones add about a third to a gradient's variance."""
MOST_BLOCKS = 32
MOST_IN_FULL_VIEW = 1000
MOST_TOKENS = 200_000
"""In a trace. This bounds a gradient's memory, and the time for which it cannot be interrupted."""


@dataclass(frozen=True)
class LocalSizes:
    kind: ClassVar[str] = "local"

    features: int = positive(1)
    width: int = positive(32)
    blocks: int = positive(2)

    def __post_init__(self) -> None:
        check_width(self.width)
        if self.blocks > MOST_BLOCKS:
            raise InputError(f"blocks must be at most {MOST_BLOCKS}, not {self.blocks}.")

    def shapes(self) -> dict[str, tuple[int, ...]]:
        width = self.width
        shapes = linear_shapes("embed", self.features, width)
        for block in range(self.blocks):
            shapes |= linear_shapes(f"blocks.{block}.expand", width, 2 * width)
            shapes |= linear_shapes(f"blocks.{block}.contract", 2 * width, width)
            shapes |= linear_shapes(f"blocks.{block}.attend", width, 3 * width)
        return shapes | linear_shapes("readout", width, width) | {"logit.weight": (1, width)}


class LocalTrace(NamedTuple):
    """The decisions that a log kept."""

    views: Floats
    counts: Ints
    slots: Ints
    rows: Ints
    weights: Floats
    log_likelihood: Floats
    temperature: float


class View(Protocol):
    """What the local policy sees of a problem, and the rollouts that show it.

    A problem may bring its own, compiled: `local_view(model)` returns it, for a model that is to be
    run, or for None when a new one is to be trained.
    """

    @property
    def features(self) -> int: ...

    def roll_out(
        self, policy: "LocalDecoder", instances: Sequence[Any], plan: Plan
    ) -> Rollouts: ...

    def complete(self, model: Model) -> Model:
        """The model with whatever else this view needs in its file."""


def view_of(problem: Problem, model: Model | None, features: int) -> View:
    """`features` counts those that the problem itself gives."""
    view: View = (
        problem.local_view(model) if hasattr(problem, "local_view") else FullView(problem, features)
    )
    if model is not None and model.architecture["features"] != view.features:
        raise InputError(f"The model {model.name} reads other features than {problem.name} gives.")
    return view


class LocalDecoder:
    def __init__(self, view: View, sizes: LocalSizes, weights: dict[str, Floats]) -> None:
        self.view, self.sizes = view, sizes
        blocks = [
            np.stack([linear_layer(weights, f"blocks.{i}.{name}") for i in range(sizes.blocks)])
            for name in ("expand", "contract", "attend")
        ]
        embed, readout = linear_layer(weights, "embed"), linear_layer(weights, "readout")
        self.layers = embed, *blocks, readout, np.array(weights["logit.weight"])

    def __call__(self, instances: Sequence[Any], plan: Plan) -> Rollouts:
        return self.view.roll_out(self, instances, plan)

    def on_threads(self, instances: Sequence[Any], plan: Plan, threads: int) -> Rollouts:
        """Recorded rollouts from the usual start, with a part of the instances on each thread."""
        parts = np.array_split(np.arange(len(instances)), min(threads, len(instances)))
        firsts = [int(part[0]) * plan.count for part in parts]
        seeds = plan.rng.integers(2**63, size=len(parts))

        def roll_out_part(index: int) -> Rollouts:
            rows = slice(firsts[index], firsts[index] + len(parts[index]) * plan.count)
            forced = None if plan.forced is None else plan.forced[rows]
            own = replace(plan, rng=np.random.default_rng(seeds[index]), forced=forced)
            return self([instances[number] for number in parts[index]], own)

        solutions, costs, traces = zip(
            *run_all(roll_out_part, range(len(parts)), threads), strict=True
        )
        shifted = (
            trace._replace(rows=trace.rows + first)[:-1]
            for trace, first in zip(traces, firsts, strict=True)
        )
        arrays = map(np.concatenate, zip(*shifted, strict=True))
        trace = LocalTrace._make([*arrays, plan.temperature])
        return Rollouts(padded([*chain(*solutions)]), np.concatenate(costs), trace)

    def network(self, view: int) -> Transformer:
        """The weights, with new room to compute on this many tokens."""
        width = self.sizes.width
        shapes = (view, width), (view, 3 * width), (view, width), (view, view + LANES), (view,)
        return Transformer(*self.layers, *(np.zeros(shape, np.float32) for shape in shapes))

    def new_log(self, plan: Plan, rows: int, decisions: int, view: int) -> DecisionLog:
        """Room for this many decisions in all."""
        entries = 1 + decisions * plan.record
        return DecisionLog(
            float(plan.temperature),
            DETAIL * plan.record,
            np.zeros((entries, view, self.sizes.features), np.float32),
            np.empty(entries, np.int64),
            np.empty(entries, np.int64),
            np.empty(entries, np.int64),
            np.empty(entries, np.float32),
            np.zeros(1, np.int64),
            np.zeros(rows),
        )


def trace_of(logs: Sequence[DecisionLog], plan: Plan) -> LocalTrace:
    """The kept decisions of logs that are about the same rows."""
    views, counts, slots, rows, weights = (
        np.concatenate([getattr(log, name)[: log.kept[0]] for log in logs])
        for name in ("views", "counts", "slots", "rows", "weights")
    )
    log_likelihood = np.sum([log.log_likelihood for log in logs], axis=0)
    stride = 1 + views.shape[0] * views.shape[1] // MOST_TOKENS
    some = np.sort(plan.rng.permutation(len(views))[::stride]) if stride > 1 else slice(None)
    weights = weights[some] * np.float32(len(weights) / max(1, len(weights[some])))
    decisions = views[some], counts[some], slots[some], rows[some], weights
    return LocalTrace(*decisions, log_likelihood, plan.temperature)


@dataclass(frozen=True)
class FullView:
    """Every allowed item, with the problem's own features. Starts differ in the first choice."""

    problem: Problem
    features: int

    def roll_out(self, policy: LocalDecoder, instances: Sequence[Any], plan: Plan) -> Rollouts:
        allowed = np.asarray(self.problem.allowed(self.problem.start(instances)))
        check_items("The local policy, with all in view,", allowed.shape[1], MOST_IN_FULL_VIEW)
        network, logs = policy.network(allowed.shape[1]), []
        plan = with_first_choices(self.problem, instances, plan)

        def choose(state: Any, allowed: Bools, choices: Ints) -> None:
            rows, items = allowed.shape
            log = policy.new_log(plan, rows, rows, items)
            features = read_features(self.problem, state, self.features)
            decide_rows(network, log, features, allowed, plan.rng.random((rows, 2)), choices)
            if plan.record:
                logs.append(log)

        solutions, costs = roll_out(self.problem, instances, plan, choose)
        return Rollouts(solutions, costs, trace_of(logs, plan) if logs else None)

    def complete(self, model: Model) -> Model:
        return model
