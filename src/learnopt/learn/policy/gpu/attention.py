"""Additive attention's scores and their gradient, without an array of every sum."""

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor

_QUERIES, _ITEMS, _VECTORS = 64, 32, 16
"""How many of each a block of threads takes."""


class FusedScores(torch.autograd.Function):
    """`plain_scores`."""

    @staticmethod
    def forward(ctx: Any, *operands: Tensor) -> Tensor:
        ctx.save_for_backward(*operands)
        references, queries, v = operands
        (instances, items, width), rows = references.shape, queries.shape[1]
        scores = queries.new_empty(instances, rows, items)
        blocks = instances, triton.cdiv(rows, _QUERIES), triton.cdiv(items, _ITEMS)
        by_unit = references.mT.contiguous(), queries.mT.contiguous()
        _score[blocks](*by_unit, v, scores, rows, items, width, _QUERIES, _ITEMS)
        return scores

    @staticmethod
    def backward(ctx: Any, *slopes: Tensor) -> tuple[Tensor, ...]:
        references, queries, v = ctx.saved_tensors
        of_references, of_v = _gradients(references, queries, slopes[0].mT)
        of_queries, _ = _gradients(queries, references, slopes[0])
        return of_references * v, of_queries * v, of_v.sum((0, 1))


def _gradients(own: Tensor, others: Tensor, slopes: Tensor) -> tuple[Tensor, Tensor]:
    """With t = tanh(own + other), the sums over `others` of slope * (1 - t²) and of slope * t."""
    instances, count, width = own.shape
    inner, outer = own.new_empty(2, *own.shape)
    _sum_slopes[instances, triton.cdiv(count, _VECTORS)](
        *(own.contiguous(), others.contiguous(), slopes, inner, outer),
        *(count, others.shape[1], *slopes.stride()),
        *(width, triton.next_power_of_2(width), _VECTORS),
    )
    return inner, outer


@triton.jit
def tanh(x: tl.tensor) -> tl.tensor:
    return 2 * tl.sigmoid(2 * x) - 1


@triton.jit
def _score(
    references: tl.tensor,
    queries: tl.tensor,
    v: tl.tensor,
    scores: tl.tensor,
    rows: tl.tensor,
    items: tl.tensor,
    width: tl.constexpr,
    rows_at_once: tl.constexpr,
    items_at_once: tl.constexpr,
) -> None:
    """`references` is (instances, width, items), and `queries` (instances, width, rows)."""
    instance = tl.program_id(0).to(tl.int64)
    row = tl.program_id(1) * rows_at_once + tl.arange(0, rows_at_once)[:, None]
    item = tl.program_id(2) * items_at_once + tl.arange(0, items_at_once)[None, :]
    sums = tl.zeros((rows_at_once, items_at_once), tl.float32)
    for unit in range(width):
        line = instance * width + unit
        query = tl.load(queries + line * rows + row, row < rows, 0)
        reference = tl.load(references + line * items + item, item < items, 0)
        sums += tl.load(v + unit) * tanh(query + reference)
    tl.store(scores + (instance * rows + row) * items + item, sums, (row < rows) & (item < items))


@triton.jit
def _sum_slopes(
    own: tl.tensor,
    others: tl.tensor,
    slopes: tl.tensor,
    inner: tl.tensor,
    outer: tl.tensor,
    count: tl.tensor,
    other_count: tl.tensor,
    instance_stride: tl.tensor,
    own_stride: tl.tensor,
    other_stride: tl.tensor,
    width: tl.constexpr,
    padded_width: tl.constexpr,
    at_once: tl.constexpr,
) -> None:
    instance = tl.program_id(0).to(tl.int64)
    row = tl.program_id(1) * at_once + tl.arange(0, at_once)[:, None]
    unit = tl.arange(0, padded_width)[None, :]
    place, present = (instance * count + row) * width + unit, (row < count) & (unit < width)
    vectors = tl.load(own + place, present, 0)
    first_slope = slopes + instance * instance_stride + row * own_stride
    inner_sum, outer_sum = tl.zeros_like(vectors), tl.zeros_like(vectors)
    for other in range(other_count):
        vector = tl.load(others + (instance * other_count + other) * width + unit, unit < width, 0)
        slope = tl.load(first_slope + other * other_stride, row < count, 0)
        both = tanh(vectors + vector)
        inner_sum += slope * (1 - both * both)
        outer_sum += slope * both
    tl.store(inner + place, inner_sum, present)
    tl.store(outer + place, outer_sum, present)
