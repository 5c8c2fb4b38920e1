"""The torch twin of `waves/policy.py`."""

import torch
from torch import Tensor, nn

from learnopt.problems.vrp.waves.features import FEATURES
from learnopt.problems.vrp.waves.policy import WIDTH


class PriceNetwork(nn.Module):
    centre: Tensor
    spread: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(len(FEATURES)))
        self.register_buffer("spread", torch.ones(len(FEATURES)))
        self.first = nn.Linear(len(FEATURES), WIDTH)
        self.second = nn.Linear(WIDTH, WIDTH)
        self.last = nn.Linear(WIDTH, 1, bias=False)
        self.linear = nn.Parameter(torch.zeros(len(FEATURES) + 1))
        nn.init.zeros_(self.last.weight)

    def forward(self, features: Tensor) -> Tensor:
        """The logarithm of each order's price."""
        inputs = (features - self.centre) / self.spread
        hidden = self.second(self.first(inputs).tanh()).tanh()
        log_prices: Tensor = self.last(hidden)[:, 0] + inputs @ self.linear[:-1] + self.linear[-1]
        return log_prices
