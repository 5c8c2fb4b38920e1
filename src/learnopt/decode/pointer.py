"""Decoding with the pointer network, without torch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.core.config import positive
from learnopt.decode.architecture import check_width, linear_layer, linear_shapes
from learnopt.decode.problem import Problem
from learnopt.decode.rollout import Plan, Rollouts, check_items, read_features, roll_out
from learnopt.nn import pointer as kernels
from learnopt.nn.choice import draw_rows

MOST_ITEMS = 10_000
MOST_ITEMS_TO_LEARN = 1000
"""A gradient holds several numbers for each item at each step."""


@dataclass(frozen=True)
class PointerSizes:
    kind: ClassVar[str] = "pointer"

    features: int = positive(2)
    width: int = positive(64)
    clip: float = positive(10.0)
    """Logits are `clip * tanh(u)`."""
    residual: bool = True
    """Whether the glimpse is added to the decoder's output. In the paper it replaces it."""

    def __post_init__(self) -> None:
        check_width(self.width)

    def shapes(self) -> dict[str, tuple[int, ...]]:
        width = self.width
        shapes: dict[str, tuple[int, ...]] = {}
        for name, inputs in (("encoder", self.features), ("decoder", self.features + 1)):
            shapes[f"{name}.weight_ih_l0"] = (4 * width, inputs)
            shapes[f"{name}.weight_hh_l0"] = (4 * width, width)
            shapes[f"{name}.bias_ih_l0"] = shapes[f"{name}.bias_hh_l0"] = (4 * width,)
        for name in ("glimpse", "pointer"):
            shapes |= linear_shapes(f"{name}.reference", width, width)
            shapes |= linear_shapes(f"{name}.query", width, width)
            shapes[f"{name}.v"] = (width,)
        return shapes


class PointerTrace(NamedTuple):
    features: Floats
    """Shape (instances, items, features)."""
    order: Ints
    """Shape (instances, items): the order in which the encoder read them."""
    allowed: Bools | None
    """Shape (rows, steps, items). None if every item was allowed until it was chosen."""
    temperature: float


Scorer = Callable[[Bools, Ints | None], Floats]
"""Float32 logits (rows, items), from what is allowed and the choices of the step before."""


@dataclass(frozen=True)
class PointerDecoder:
    """Starts differ in the order in which the items are read, and in the problem's symmetries."""

    problem: Problem
    sizes: PointerSizes
    encode: Callable[[Floats, Ints, Plan], Scorer]

    def __call__(self, instances: Sequence[Any], plan: Plan) -> Rollouts:
        return self.decode(instances, *self.read(instances, plan), plan)

    def read(self, instances: Sequence[Any], plan: Plan) -> tuple[Floats, Ints]:
        """The features, and the order in which the encoder is to read the items."""
        features = read_features(self.problem, self.problem.start(instances), self.sizes.features)
        if plan.record:
            check_items("To learn, the pointer network", features.shape[1], MOST_ITEMS_TO_LEARN)
        check_items("The pointer network", features.shape[1], MOST_ITEMS)
        order = np.tile(np.arange(features.shape[1]), (len(instances), 1))
        # Active Search learns one instance sooner if it always sees it the same way up.
        symmetries = None if plan.record else getattr(self.problem, "symmetries", None)
        for group, start in enumerate(() if plan.starts is None else plan.starts):
            if start:
                np.random.default_rng(start).shuffle(order[group])
            if symmetries is not None:
                features[group] = features[group] @ symmetries[start % len(symmetries)]
        return features, order

    def decode(
        self, instances: Sequence[Any], features: Floats, order: Ints, plan: Plan
    ) -> Rollouts:
        score = self.encode(features, order, plan)
        masks: list[Bools] = []
        previous = None

        def choose(state: Any, allowed: Bools, choices: Ints) -> None:
            nonlocal previous
            logits, previous = score(allowed, previous), choices
            draw_rows(
                logits, allowed, float(plan.temperature), plan.rng.random(len(choices)), choices
            )
            if plan.record:
                masks.append(allowed)

        solutions, costs = roll_out(self.problem, instances, plan, choose)
        if not masks:
            return Rollouts(solutions, costs, None)
        trace = PointerTrace(features, order, np.stack(masks, axis=1), plan.temperature)
        return Rollouts(solutions, costs, trace)


class CompiledScorer:
    """Encodes a batch when it is made, and takes a step of the decoder when it is called."""

    def __init__(
        self,
        sizes: PointerSizes,
        weights: dict[str, Floats],
        features: Floats,
        order: Ints,
        plan: Plan,
    ) -> None:
        self.sizes, self.features = sizes, features
        groups, width = np.arange(len(features)), sizes.width
        self.owners = np.repeat(groups, plan.count)
        encoder = _cell(weights, "encoder", len(groups))
        encoded = np.empty((*order.shape, width), np.float32)
        for items in order.T:
            plan.check_time()
            encoder.hidden[:, width:] = features[groups, items]
            kernels.advance(encoder)
            encoded[groups, items] = encoder.hidden[:, :width]
        self.encoded = encoded.reshape(-1, width)
        self.glimpse = _attention(weights, "glimpse", self.encoded)
        self.pointer = _attention(weights, "pointer", self.encoded)
        self.cell = _cell(weights, "decoder", len(self.owners))
        self.cell.hidden[:, :width] = encoder.hidden[self.owners, :width]
        self.cell.memory[:] = encoder.memory[self.owners]

    def __call__(self, allowed: Bools, previous: Ints | None) -> Floats:
        hidden, width = self.cell.hidden, self.sizes.width
        hidden[:, -1] = previous is None
        if previous is not None:
            hidden[:, width:-1] = self.features[self.owners, previous]
        kernels.advance(self.cell)
        query = hidden[:, :width] * np.float32(self.sizes.residual)
        kernels.glimpse(self.encoded, _scores(self.glimpse, hidden, allowed), allowed, query)
        return np.float32(self.sizes.clip) * np.tanh(_scores(self.pointer, query, allowed))


def _cell(weights: dict[str, Floats], name: str, rows: int) -> kernels.Cell:
    recurrent, entering = weights[f"{name}.weight_hh_l0"], weights[f"{name}.weight_ih_l0"]
    bias = weights[f"{name}.bias_hh_l0"] + weights[f"{name}.bias_ih_l0"]
    layer = np.ascontiguousarray(np.vstack([recurrent.T, entering.T, bias]))
    columns = (len(layer) - 1, recurrent.shape[1], len(bias))
    return kernels.Cell(layer, *(np.zeros((rows, count), np.float32) for count in columns))


def _attention(weights: dict[str, Floats], name: str, encoded: Floats) -> kernels.Attention:
    references = _project(encoded, linear_layer(weights, f"{name}.reference"))
    query_layer = linear_layer(weights, f"{name}.query")
    return kernels.Attention(references, query_layer, weights[f"{name}.v"][None])


def _project(inputs: Floats, layer: Floats) -> Floats:
    outputs = np.empty((len(inputs), layer.shape[1]), np.float32)
    kernels.project(inputs, layer, outputs)
    return outputs


def _scores(attention: kernels.Attention, inputs: Floats, allowed: Bools) -> Floats:
    scores = np.zeros(allowed.shape, np.float32)
    queries = _project(inputs, attention.query_layer)
    kernels.score(attention.references, queries, attention.v, allowed, scores)
    return scores
