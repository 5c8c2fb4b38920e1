"""SOAP (Vyas et al., 2024): Adam, run in the eigenbasis of each matrix's gradient covariances.

The networks here are small, so the rotations cost little beside the steps that they save.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.9
MEMORY = 0.99
STEPS_PER_BASIS = 20


class Soap(torch.optim.Optimizer):
    """Parameters that are not matrices get plain Adam."""

    def __init__(self, parameters: Iterable[Tensor], lr: float) -> None:
        super().__init__(parameters, {"lr": lr})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            alike = defaultdict(list)
            for parameter in group["params"]:
                if parameter.grad is not None:
                    done = int(self.state[parameter].get("step", 0))
                    alike[parameter.shape, done].append(parameter)
            for (_, done), parameters in alike.items():
                self._move(parameters, done + 1, group["lr"])

    def _move(self, parameters: list[Any], step: int, rate: float) -> None:
        """Parameters of one shape move as one stack: torch's calls cost more than their work."""
        states = [self.state[parameter] for parameter in parameters]
        stacked = {name: torch.stack([state[name] for state in states]) for name in states[0]}
        directions = _directions(stacked, torch.stack([each.grad for each in parameters]), step)
        for name, values in stacked.items():
            for state, value in zip(states, values, strict=True):
                state[name] = value
        for parameter, direction in zip(parameters, directions, strict=True):
            parameter.sub_(direction, alpha=rate)


def _directions(state: dict[str, Tensor], gradients: Tensor, step: int) -> Tensor:
    if not state:
        state.update(mean=gradients * 0, square=gradients * 0)
    state["step"] = torch.full((len(gradients),), float(step))
    mean = state["mean"].lerp_(gradients, 1 - MOMENTUM)
    rotates = gradients.ndim == 3
    if rotates:
        _track_basis(state, "rows", gradients @ gradients.mT, step)
        _track_basis(state, "columns", gradients.mT @ gradients, step)
        gradients = state["rows"].mT @ gradients @ state["columns"]
        mean = state["rows"].mT @ mean @ state["columns"]
    square = state["square"].lerp_(gradients.square(), 1 - MEMORY)
    spread = (square / (1 - MEMORY**step)).sqrt_().add_(1e-8)
    # Just after the basis turns, a direction's history can understate its size.
    directions: Tensor = (mean / spread).div_(1 - MOMENTUM**step).clamp_(-1, 1)
    return state["rows"] @ directions @ state["columns"].mT if rotates else directions


def _track_basis(state: dict[str, Tensor], side: str, products: Tensor, step: int) -> None:
    """Keep `state[side]` near the eigenvectors of the running mean of `products`, largest first.

    Matrices this small are factorised sooner by the CPU than by a GPU.
    """
    if step == 1:
        state[f"{side}_covariance"] = products
        basis = torch.linalg.eigh(products.cpu().double()).eigenvectors.flip(2)
        state[side] = basis.to(products).contiguous()
    covariance = state[f"{side}_covariance"].lerp_(products, 1 - MEMORY)
    if step % STEPS_PER_BASIS == 0:
        stretched = covariance @ state[side]
        order = (state[side] * stretched).sum(1, keepdim=True).argsort(descending=True)
        basis = torch.linalg.qr(stretched.take_along_dim(order, 2).cpu()).Q
        state[side] = basis.to(products).contiguous()
        along = (order.mT, 1) if side == "rows" else (order, 2)
        state["square"] = state["square"].take_along_dim(*along)
