"""Additive attention: u_i = v . tanh(W_ref r_i + W_q q)."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from learnopt.learn.policy.gpu import has_triton
from learnopt.nn import pointer as kernels

MASKED = -1e9
"""A logit with no probability. Minus infinity would make a finished row's softmax NaN."""


class Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.reference = nn.Linear(width, width)
        self.query = nn.Linear(width, width)
        self.v = nn.Parameter(torch.empty(width).uniform_(-(width**-0.5), width**-0.5))

    def forward(self, encoded: Tensor, queries: Tensor, allowed: Tensor) -> Tensor:
        """Scores like `allowed`, (instances, queries, items). Those not allowed mean nothing."""
        operands = self.reference(encoded), self.query(queries), self.v
        scores: Tensor
        if encoded.is_cpu:
            scores = CompiledScores.apply(*operands, allowed)  # type: ignore[no-untyped-call]
        elif has_triton():
            from learnopt.learn.policy.gpu.attention import FusedScores

            scores = FusedScores.apply(*operands)  # type: ignore[no-untyped-call]
        else:
            scores = plain_scores(*operands)
        return scores

    def glimpse(self, encoded: Tensor, queries: Tensor, allowed: Tensor) -> Tensor:
        """For each query, the mean of the encoded items, weighted by the attention they get."""
        scores: Tensor = self(encoded, queries, allowed)
        return scores.masked_fill(~allowed, MASKED).softmax(2) @ encoded


def plain_scores(references: Tensor, queries: Tensor, v: Tensor) -> Tensor:
    return torch.tanh(references[:, None] + queries[:, :, None]) @ v


class CompiledScores(torch.autograd.Function):
    """`plain_scores` where it is allowed, without its (instances, queries, items, width) array."""

    @staticmethod
    def forward(ctx: Any, *tensors: Tensor) -> Tensor:
        ctx.save_for_backward(*tensors)
        *operands, allowed = map(_matrix, tensors)
        scores = torch.zeros(tensors[-1].shape)
        kernels.score(operands[0], operands[1], operands[2], allowed, _matrix(scores))
        return scores

    @staticmethod
    def backward(ctx: Any, *slopes: Tensor) -> tuple[Tensor | None, ...]:
        *operands, allowed = ctx.saved_tensors
        gradients = [torch.zeros(operand.shape) for operand in operands]
        kernels.score_backward(
            kernels.Operands(*map(_matrix, operands)),
            _matrix(allowed),
            _matrix(slopes[0]),
            kernels.Operands(*map(_matrix, gradients)),
        )
        return (*gradients, None)


def _matrix(tensor: Tensor) -> Any:
    return np.ascontiguousarray(tensor.detach().numpy()).reshape(-1, tensor.shape[-1])
