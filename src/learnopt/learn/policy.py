"""What the trainers of policies share: the config, the network, validation and export."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from learnopt.core.config import Run, positive
from learnopt.core.model import Model
from learnopt.decode.architecture import describe, read_sizes
from learnopt.decode.pointer import PointerSizes
from learnopt.decode.problem import Case, Problem
from learnopt.decode.rollout import Plan
from learnopt.learn.loop import Figures, LoopConfig
from learnopt.learn.pointer import PointerNetwork
from learnopt.learn.weights import load_weights, weights_of

Network = PointerNetwork

# Training draws from the stream of --seed alone, which no spawned stream repeats.
_VALIDATION_STREAM = np.random.SeedSequence(0, spawn_key=(1,))
_TEST_STREAM = np.random.SeedSequence(0, spawn_key=(2,))
_INSTANCES_AT_ONCE = 64


@dataclass(frozen=True)
class PolicyConfig(LoopConfig):
    size: int = positive(20)
    instances: int = positive(32)
    """In a batch."""
    validation_instances: int = positive(500)
    test_instances: int = positive(1000)
    width: int = positive(64)
    clip: float = positive(10.0)
    residual: bool = True
    uniform_init: float = 0.0
    """If not 0, every weight starts uniform within plus or minus this."""


class PolicyTrainer:
    """All of a `Trainer` but its loss."""

    def __init__(
        self, problem: Problem, config: PolicyConfig, run: Run, device: torch.device
    ) -> None:
        self.problem, self.config, self.device = problem, config, device
        self.validation = _Benchmark(
            problem, config.size, config.validation_instances, _VALIDATION_STREAM
        )
        self.features = problem.features(problem.start(self.validation.instances[:1])).shape[2]
        if run.init is None:
            sizes = PointerSizes(self.features, config.width, config.clip, config.residual)
            self.policy = self.initialised(PointerNetwork(sizes))
        else:
            self.policy = PointerNetwork(read_sizes(PointerSizes(), run.init)).to(device)
            load_weights(self.policy, run.init)
        self.networks: dict[str, torch.nn.Module] = {"policy": self.policy}

    def initialised(self, network: Any) -> Any:
        if bound := self.config.uniform_init:
            for parameter in network.parameters():
                torch.nn.init.uniform_(parameter, -bound, bound)
        return network.to(self.device)

    def draw(self, rng: np.random.Generator) -> list[Any]:
        return [self.problem.generate(self.config.size, rng) for _ in range(self.config.instances)]

    def validate(self) -> Figures:
        return self.validation.measure(self.policy)

    def test(self) -> dict[str, Any]:
        size, count = self.config.size, self.config.test_instances
        figures = _Benchmark(self.problem, size, count, _TEST_STREAM).measure(self.policy)
        return {"size": size, "instances": count, **figures}

    def export(self) -> Model:
        return Model("", self.problem.name, describe(self.policy.sizes), weights_of(self.policy))


class _Benchmark:
    """Fixed instances, with the expert's costs if the problem has one."""

    def __init__(
        self, problem: Problem, size: int, count: int, stream: np.random.SeedSequence
    ) -> None:
        rng = np.random.default_rng(stream)
        self.problem = problem
        self.instances = [problem.generate(size, rng) for _ in range(count)]
        self.expert_cost = None
        if expert := getattr(problem, "expert", None):
            self.expert_cost = np.mean(
                [Case(problem, one).evaluate(expert(one)) for one in self.instances]
            )

    def measure(self, policy: Network) -> Figures:
        decoder = policy.freeze(self.problem)
        starts = range(0, len(self.instances), _INSTANCES_AT_ONCE)
        batches = [self.instances[start : start + _INSTANCES_AT_ONCE] for start in starts]
        cost = float(np.concatenate([decoder(batch, Plan()).costs for batch in batches]).mean())
        if not self.expert_cost:
            return {"greedy_cost": cost}
        gap = 100 * (cost - self.expert_cost) / abs(self.expert_cost)
        return {"greedy_cost": cost, "gap_to_expert_percent": float(gap)}
