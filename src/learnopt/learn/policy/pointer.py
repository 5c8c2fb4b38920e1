"""The pointer network: an LSTM reads the items, and another points at them one after another.

The paper embeds each item by a linear layer. That and the LSTM's input matrix are together one
linear map, so here the LSTMs read the features themselves.
"""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.core.model import Model
from learnopt.decode.architecture import describe
from learnopt.decode.pointer import CompiledScorer, PointerDecoder, PointerSizes, PointerTrace
from learnopt.decode.problem import NO_CHOICE, Problem
from learnopt.decode.rollout import Decoder, Plan, Rollouts
from learnopt.learn.loop.weights import weights_of
from learnopt.learn.policy.attention import MASKED, Attention
from learnopt.learn.policy.gpu import has_triton

Memory = tuple[Tensor, Tensor]


class PointerNetwork(nn.Module):
    def __init__(self, problem: Problem, sizes: PointerSizes) -> None:
        super().__init__()
        self.problem, self.sizes = problem, sizes
        self.encoder = nn.LSTM(sizes.features, sizes.width, batch_first=True)
        # The extra input is 1 at the first step only: its weights are the paper's start vector.
        self.decoder = nn.LSTM(sizes.features + 1, sizes.width, batch_first=True)
        self.glimpse = Attention(sizes.width)
        self.pointer = Attention(sizes.width)
        for lstm in (self.encoder, self.decoder):
            nn.init.normal_(lstm.get_parameter("weight_ih_l0"), std=sizes.features**-0.5)

    def encode(self, features: Tensor, order: Tensor, count: int) -> tuple[Tensor, Memory]:
        """The encoded items, and the decoder's first memory for `count` rows an instance."""
        groups = torch.arange(len(order), device=order.device)[:, None]
        encoded, (hidden, cell) = self.encoder(features[groups, order])
        encoded = encoded[groups, order.argsort(1)]
        return encoded, (hidden.repeat_interleave(count, 1), cell.repeat_interleave(count, 1))

    def decode(
        self, encoded: Tensor, inputs: Tensor, memory: Memory, allowed: Tensor
    ) -> tuple[Tensor, Memory]:
        """Logits like `allowed`, (rows, steps, items), and the memory after these steps."""
        outputs, memory = self.decoder(inputs, memory)
        queries = outputs.reshape(len(encoded), -1, self.sizes.width)
        mask = allowed.reshape(len(encoded), -1, allowed.shape[2])
        glimpses = self.glimpse.glimpse(encoded, queries, mask)
        queries = queries + glimpses if self.sizes.residual else glimpses
        logits = self.sizes.clip * torch.tanh(self.pointer(encoded, queries, mask))
        return logits.masked_fill(~mask, MASKED).view(allowed.shape), memory

    def log_likelihood(self, rollouts: Rollouts) -> Tensor:
        """log p(solution | instance) for each row, all steps in one pass of the LSTM."""
        trace: PointerTrace = rollouts.trace
        features, order, solutions = map(self.tensor, (*trace[:2], rollouts.solutions))
        allowed = _unchosen(solutions) if trace.allowed is None else self.tensor(trace.allowed)
        encoded, memory = self.encode(features, order, len(solutions) // len(features))
        first = first_input(features, len(solutions))
        inputs = torch.cat([first, _inputs(features, solutions[:, :-1])], dim=1)
        logits, _ = self.decode(encoded, inputs, memory, allowed)
        chosen: Tensor = (
            (logits / trace.temperature).log_softmax(2).gather(2, solutions.clamp(min=0)[..., None])
        )
        return (chosen[..., 0] * (solutions != NO_CHOICE)).sum(1)

    def freeze(self) -> Decoder:
        """A decoder with the present weights."""
        if self.pointer.v.is_cpu:
            scorer = partial(CompiledScorer, self.sizes, weights_of(self))
            return PointerDecoder(self.problem, self.sizes, scorer)
        stepwise = PointerDecoder(self.problem, self.sizes, partial(TorchScorer, self))
        if has_triton() and hasattr(self.problem, "order_costs"):
            from learnopt.learn.policy.gpu.decoder import OrderDecoder

            return OrderDecoder(self, stepwise)
        return stepwise

    def export(self) -> Model:
        return Model("", self.problem.name, describe(self.sizes), weights_of(self))

    def last_layer(self) -> list[nn.Parameter]:
        return [*self.pointer.query.parameters(), self.pointer.v]

    def tensor(self, array: Any) -> Tensor:
        return torch.as_tensor(array, device=self.pointer.v.device)


class TorchScorer:
    """What `CompiledScorer` does, on the network's own device."""

    @torch.no_grad()
    def __init__(self, network: PointerNetwork, features: Floats, order: Ints, plan: Plan) -> None:
        self.network, self.features = network, network.tensor(features)
        self.encoded, self.memory = network.encode(self.features, network.tensor(order), plan.count)

    @torch.no_grad()
    def __call__(self, allowed: Bools, previous: Ints | None) -> Floats:
        if previous is None:
            inputs = first_input(self.features, len(allowed))
        else:
            inputs = _inputs(self.features, self.network.tensor(previous)[:, None])
        mask = self.network.tensor(allowed)[:, None]
        logits, self.memory = self.network.decode(self.encoded, inputs, self.memory, mask)
        return logits[:, 0].cpu().numpy()


def _unchosen(orders: Tensor) -> Tensor:
    """Shape (rows, steps, items): whether the item is still to come."""
    steps = torch.arange(orders.shape[1], device=orders.device)
    return orders.argsort(1)[:, None] >= steps[:, None]


def first_input(features: Tensor, rows: int) -> Tensor:
    return nn.functional.pad(features.new_zeros(rows, 1, features.shape[2]), (0, 1), value=1.0)


def _inputs(features: Tensor, choices: Tensor) -> Tensor:
    """The features of the items chosen, (rows, steps), and a 0."""
    owners = torch.arange(len(choices), device=choices.device) // (len(choices) // len(features))
    return nn.functional.pad(features[owners[:, None], choices], (0, 1))
