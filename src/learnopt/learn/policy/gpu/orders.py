"""Decoding whole orders of the items in one kernel, with a block of threads for each.

Stepping the decoder from Python would leave a GPU waiting nearly all the time.
"""

from typing import NamedTuple

import torch
import triton
import triton.language as tl
from torch import Tensor

from learnopt.decode.pointer import PointerSizes
from learnopt.learn.policy.gpu.attention import tanh

_WIDTHS = (16, 32, 64, 128)
_MOST_NUMBERS = 2**14
"""In an instance's encoded items, which a block holds at once."""


class Encoding(NamedTuple):
    """A batch as the encoder leaves it. All are contiguous, and have a row for each instance."""

    items: Tensor
    """Shape (instances, items, width), as are the next two."""
    glimpse_references: Tensor
    pointer_references: Tensor
    gates: Tensor
    """Shape (instances, items + 1, 4 * width): what each item adds to the decoder's gates once it
    is chosen, and then what the start does."""
    hidden: Tensor
    cell: Tensor


class Weights(NamedTuple):
    """The decoder's, as torch keeps them."""

    recurrent: Tensor
    glimpse_weight: Tensor
    glimpse_bias: Tensor
    glimpse_v: Tensor
    pointer_weight: Tensor
    pointer_bias: Tensor
    pointer_v: Tensor


def fits(sizes: PointerSizes, items: int) -> bool:
    return sizes.width in _WIDTHS and 0 < items * sizes.width <= _MOST_NUMBERS


def draw_orders(
    sizes: PointerSizes, weights: Weights, encoding: Encoding, temperature: float, chances: Tensor
) -> Tensor:
    """Shape (rows, items), from `chances` of shape (items, rows). Each choice is as in `draw`."""
    items, rows = chances.shape
    orders = torch.empty(rows, items, dtype=torch.int64, device=chances.device)
    padded = max(16, triton.next_power_of_2(items))
    _decode[(rows,)](
        *(weights, encoding, chances, orders, items, rows // len(encoding.items)),
        *(float(temperature), sizes.clip, sizes.residual, sizes.width, padded),
        num_warps=8,
        maxnreg=128,  # So that two blocks share a multiprocessor.
        num_stages=1,
    )
    return orders


@triton.jit
def _times(matrix: tl.tensor, vector: tl.tensor, width: tl.constexpr) -> tl.tensor:
    unit = tl.arange(0, width)
    return tl.sum(tl.load(matrix + unit[:, None] * width + unit[None, :]) * vector[None, :], 1)


@triton.jit
def _gate(
    recurrent: tl.tensor,
    entering: tl.tensor,
    hidden: tl.tensor,
    number: tl.constexpr,
    width: tl.constexpr,
) -> tl.tensor:
    from_input = tl.load(entering + number * width + tl.arange(0, width))
    return from_input + _times(recurrent + number * width * width, hidden, width)


@triton.jit
def _scores(references: tl.tensor, query: tl.tensor, v: tl.tensor, allowed: tl.tensor) -> tl.tensor:
    sums = tl.load(references, allowed[:, None], 0) + query[None, :]
    return tl.sum(tanh(sums) * tl.load(v)[None, :], 1)


@triton.jit
def _draw(
    logits: tl.tensor, item: tl.tensor, temperature: tl.tensor, chance: tl.tensor
) -> tl.tensor:
    top, choice = tl.max(logits, 0, return_indices=True)
    if temperature > 0:
        odds = tl.exp((logits - top) / temperature)
        passed = (tl.cumsum(odds, 0) > chance * tl.sum(odds, 0)) & (odds > 0)
        first = tl.min(tl.where(passed, item, item.shape[0]), 0)
        choice = tl.where(first < item.shape[0], first, choice)
    return choice


@triton.jit(do_not_specialize=["items", "count"])
def _decode(
    weights: Weights,
    encoding: Encoding,
    chances: tl.tensor,
    orders: tl.tensor,
    items: tl.tensor,
    count: tl.tensor,
    temperature: tl.tensor,
    clip: tl.tensor,
    residual: tl.constexpr,
    width: tl.constexpr,
    padded: tl.constexpr,
) -> None:
    row = tl.program_id(0)
    instance, unit, item = row // count, tl.arange(0, width), tl.arange(0, padded)
    places = (instance * items + item[:, None]) * width + unit[None, :]
    hidden = tl.load(encoding.hidden + instance * width + unit)
    cell = tl.load(encoding.cell + instance * width + unit)
    allowed, choice = item < items, items
    for step in range(items):
        entering = encoding.gates + (instance * (items + 1) + choice) * 4 * width
        admitted = tl.sigmoid(_gate(weights.recurrent, entering, hidden, 0, width))
        cell *= tl.sigmoid(_gate(weights.recurrent, entering, hidden, 1, width))
        cell += admitted * tanh(_gate(weights.recurrent, entering, hidden, 2, width))
        hidden = tl.sigmoid(_gate(weights.recurrent, entering, hidden, 3, width)) * tanh(cell)

        query = _times(weights.glimpse_weight, hidden, width) + tl.load(weights.glimpse_bias + unit)
        scores = _scores(
            encoding.glimpse_references + places, query, weights.glimpse_v + unit, allowed
        )
        attention = tl.softmax(tl.where(allowed, scores, -float("inf")))
        query = tl.sum(
            attention[:, None] * tl.load(encoding.items + places, allowed[:, None], 0), 0
        )
        if residual:
            query += hidden

        query = _times(weights.pointer_weight, query, width) + tl.load(weights.pointer_bias + unit)
        scores = _scores(
            encoding.pointer_references + places, query, weights.pointer_v + unit, allowed
        )
        logits = tl.where(allowed, clip * tanh(scores), -float("inf"))
        chance = tl.load(chances + step * tl.num_programs(0) + row)
        # Weights that are not finite must not lead outside the arrays.
        choice = tl.minimum(_draw(logits, item, temperature, chance), items - 1)
        allowed &= item != choice
        tl.store(orders + row * items + step, choice)
