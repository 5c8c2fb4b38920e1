"""What the trainers of policies share: the config, the network, validation and export."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import torch

from learnopt.core.config import Run, positive
from learnopt.core.errors import InputError, check_choice
from learnopt.core.model import Model
from learnopt.decode.data_set import DataSet
from learnopt.decode.local import LocalDecoder
from learnopt.decode.problem import Case, Problem
from learnopt.decode.rollout import Plan, Rollouts
from learnopt.decode.spec import OWN, PolicyTrainOptions
from learnopt.learn.loop.trainer import Figures, LoopConfig
from learnopt.learn.policy.networks import Network, load_network, new_network

# Training draws from the stream of --seed alone, which no spawned stream repeats.
_STREAMS = {
    "validation": np.random.SeedSequence(0, spawn_key=(1,)),
    "test": np.random.SeedSequence(0, spawn_key=(2,)),
}
_INSTANCES_AT_ONCE = 64


@dataclass(frozen=True)
class PolicyConfig(LoopConfig):
    size: int = positive(20)
    instances: int = positive(32)
    """In a batch."""
    validation_instances: int = positive(500)
    test_instances: int = positive(1000)
    width: int = positive(32)
    blocks: int = positive(2)
    clip: float = positive(10.0)
    residual: bool = True
    uniform_init: float = 0.0
    """If not 0, every weight starts uniform within plus or minus this."""


Config = TypeVar("Config", bound=PolicyConfig)

SIZES = {"local": ("width", "blocks"), "pointer": ("width", "clip", "residual"), OWN: ()}
"""The fields of the config that shape each policy's network."""


def policy_kind(run: Run) -> str:
    """What --policy says, or else the kind of --init, or else local."""
    chosen = PolicyTrainOptions.among(run.options).policy
    kind = chosen or (run.init.kind if run.init and run.init.kind in SIZES else "local")
    check_choice("--policy", kind, SIZES)
    if run.init and run.init.kind != kind:
        raise InputError(f"--init: {run.init.name} is a {run.init.kind} network, not a {kind} one.")
    return kind


def configure(run: Run, defaults: Config) -> Config:
    """The run's config, in which the network's sizes are those of --init if there is one."""
    kind = policy_kind(run)
    for name in run.settings:
        if name not in SIZES[kind] and any(name in names for names in SIZES.values()):
            raise InputError(f"--config: {name} does not apply to the {kind} policy.")
    config = run.configure(defaults)
    if isinstance(run.source, DataSet):
        config = _sized_by(run.source, config, run)
    if run.init is None:
        return config
    inherited: dict[str, Any] = {name: run.init.architecture.get(name) for name in SIZES[kind]}
    for name, value in inherited.items():
        if run.settings.get(name, value) != value:
            raise InputError(f"--config: {name} must be {value}, as in the model of --init.")
    return replace(config, **inherited)


def _sized_by(data: DataSet, config: Config, run: Run) -> Config:
    fixed: dict[str, Any] = {
        "size": data.size,
        "validation_instances": len(data.validation),
        "test_instances": len(data.test),
    }
    for name, value in fixed.items():
        is_given = name in run.settings or (name == "size" and run.options.size is not None)
        if is_given and getattr(config, name) != value:
            raise InputError(f"{name} is {value} in this DataSet. Leave it out.")
    return replace(config, **fixed)


class PolicyTrainer:
    """All of a `Trainer` but its loss."""

    def __init__(
        self, problem: Problem, config: PolicyConfig, run: Run, device: torch.device
    ) -> None:
        self.problem, self.config, self.device = problem, config, device
        # A user's own steps need not be safe on threads, and would hold the GIL.
        self.threads = run.threads if hasattr(problem, "local_view") else 1
        self.validation = self._held_out("validation", config.validation_instances)
        self.example = self.validation.instances[0]
        if run.init is None:
            kind = policy_kind(run)
            sizes = {name: getattr(config, name) for name in SIZES[kind]}
            self.policy: Network = self.initialised(
                new_network(problem, kind, self.example, **sizes)
            )
        else:
            self.policy = load_network(problem, run.init).to(device)
        self.networks: dict[str, torch.nn.Module] = {"policy": self.policy}

    def initialised(self, network: Any) -> Any:
        if bound := self.config.uniform_init:
            for parameter in network.parameters():
                torch.nn.init.uniform_(parameter, -bound, bound)
        return network.to(self.device)

    def roll_out(self, instances: Sequence[Any], plan: Plan) -> Rollouts:
        decoder = self.policy.freeze()
        if self.threads > 1 and isinstance(decoder, LocalDecoder):
            return decoder.on_threads(instances, plan, self.threads)
        return decoder(instances, plan)

    def validate(self) -> Figures:
        return self.validation.measure(self.policy)

    def test(self) -> dict[str, Any]:
        size, count = self.config.size, self.config.test_instances
        figures = self._held_out("test", count).measure(self.policy)
        return {"size": size, "instances": count, **figures}

    def export(self) -> Model:
        return self.policy.export()

    def _held_out(self, part: str, count: int) -> "_Benchmark":
        problem: Any = self.problem
        if isinstance(problem, DataSet):
            return _Benchmark(problem, getattr(problem, part))
        rng = np.random.default_rng(_STREAMS[part])
        return _Benchmark(problem, [problem.generate(self.config.size, rng) for _ in range(count)])


class _Benchmark:
    """Fixed instances, with the expert's costs if the problem has one."""

    def __init__(self, problem: Any, instances: list[Any]) -> None:
        self.instances = instances
        self.expert_cost = None
        if expert := getattr(problem, "expert", None):
            self.expert_cost = np.mean(
                [Case(problem, one).evaluate(expert(one)) for one in self.instances]
            )

    def measure(self, policy: Network) -> Figures:
        decoder = policy.freeze()
        starts = range(0, len(self.instances), _INSTANCES_AT_ONCE)
        batches = [self.instances[start : start + _INSTANCES_AT_ONCE] for start in starts]
        cost = float(np.concatenate([decoder(batch, Plan()).costs for batch in batches]).mean())
        if not self.expert_cost:
            return {"greedy_cost": cost}
        gap = 100 * (cost - self.expert_cost) / abs(self.expert_cost)
        return {"greedy_cost": cost, "gap_to_expert_percent": float(gap)}
