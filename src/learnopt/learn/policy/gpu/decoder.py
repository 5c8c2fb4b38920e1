"""The pointer network's decoder for a problem with `order_costs`, where no step needs a state."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from learnopt.core.arrays import Floats, Ints
from learnopt.decode.pointer import PointerDecoder, PointerTrace
from learnopt.decode.rollout import Plan, Rollouts
from learnopt.learn.policy.gpu.orders import Encoding, Weights, draw_orders, fits
from learnopt.learn.policy.pointer import PointerNetwork, first_input


@dataclass(frozen=True)
class OrderDecoder:
    network: PointerNetwork
    stepwise: PointerDecoder
    """For what the kernel cannot take."""

    def __call__(self, instances: Sequence[Any], plan: Plan) -> Rollouts:
        features, order = self.stepwise.read(instances, plan)
        items = features.shape[1]
        if plan.forced is None and fits(self.network.sizes, items):
            solutions = self._draw(features, order, plan)
        elif plan.forced is not None and _are_orders(plan.forced, items):
            solutions = plan.forced
        else:
            return self.stepwise.decode(instances, features, order, plan)
        problem: Any = self.network.problem
        costs = problem.order_costs(instances, solutions.reshape(len(instances), -1, items))
        return Rollouts(solutions, costs, PointerTrace(features, order, None, plan.temperature))

    @torch.no_grad()
    def _draw(self, features: Floats, order: Ints, plan: Plan) -> Ints:
        plan.check_time()
        network, (instances, items) = self.network, order.shape
        chances = network.tensor(plan.rng.random((items, instances * plan.count)).astype("f4"))
        encoding = _encode(network, network.tensor(features), network.tensor(order))
        orders = draw_orders(network.sizes, _weights(network), encoding, plan.temperature, chances)
        return orders.cpu().numpy()


def _encode(network: PointerNetwork, features: Tensor, order: Tensor) -> Encoding:
    encoded, memory = network.encode(features, order, 1)
    inputs = nn.functional.pad(features, (0, 1)), first_input(features, len(features))
    lstm = network.decoder.get_parameter
    bias = lstm("bias_ih_l0") + lstm("bias_hh_l0")
    gates = nn.functional.linear(torch.cat(inputs, 1), lstm("weight_ih_l0"), bias)
    references = network.glimpse.reference(encoded), network.pointer.reference(encoded)
    return Encoding(*(part.contiguous() for part in (encoded, *references, gates, *memory)))


def _weights(network: PointerNetwork) -> Weights:
    glimpse, pointer = network.glimpse, network.pointer
    return Weights(
        network.decoder.get_parameter("weight_hh_l0"),
        *(glimpse.query.weight, glimpse.query.bias, glimpse.v),
        *(pointer.query.weight, pointer.query.bias, pointer.v),
    )


def _are_orders(solutions: Ints, items: int) -> bool:
    return solutions.shape[1] == items and bool((np.sort(solutions) == np.arange(items)).all())
