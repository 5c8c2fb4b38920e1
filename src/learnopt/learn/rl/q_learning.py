"""Deep Q-learning. The four agents are two target rules and two replay buffers."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from learnopt.core.config import positive
from learnopt.core.model import Model
from learnopt.decode.scorer import ScorerShape
from learnopt.learn.loop.trainer import Figures, LoopConfig
from learnopt.learn.loop.weights import weights_of
from learnopt.learn.policy.observations import Batch
from learnopt.learn.rl.experience import ExperienceSource
from learnopt.learn.rl.own import OwnQNetwork
from learnopt.learn.rl.replay import PrioritisedReplay, Replay, Transition
from learnopt.learn.rl.scorer import QNetwork, States

QFunction = QNetwork | OwnQNetwork
TargetRule = Callable[[QFunction, QFunction, States], Tensor]


@dataclass(frozen=True)
class QConfig(LoopConfig):
    """The first five are the slides' numbers."""

    batch: int = positive(120)
    memory: int = positive(5000)
    gamma: float = 0.99
    tau: float = positive(0.001)
    epsilon_decay: float = 0.995
    """Epsilon is multiplied by this after each episode."""
    tau_warmup: float = 20.0
    """At step t, tau is at least this / (this + t). A value climbs one level of the tree each time
    the target catches up, so with 0.001 from the start a short run would look two levels deep.
    """
    epsilon: float = 1.0
    least_epsilon: float = 0.05
    reuse: float = positive(40.0)
    """How many times a transition is drawn, on average."""
    priority_alpha: float = 0.6
    priority_beta: float = 0.5
    settling_steps: int = 0
    """For these first steps, only the value of a state is learned."""
    spread: float = positive(0.05)
    """What a unit of score is worth in Q. If it is large, the scorer fits the noise of values."""
    anchor: float = 0.0
    """The weight of a penalty on moving away from the first scorer's ranking."""
    feature_noise: float = 0.0
    """The standard deviation of noise on the features that are learned from."""
    error_clip: float = 0.0
    """No TD error moves the ranking more than this many times the batch's median one does."""
    optimizer: str = "adam"
    validations: int = positive(5)


def q_value(online: QFunction, target: QFunction, states: States) -> Tensor:
    """The target network both picks each state's action and prices it. Shape (states,)."""
    values: Tensor = target(states).amax(dim=1)
    return values


def double_q_value(online: QFunction, target: QFunction, states: States) -> Tensor:
    """The online network picks each state's action and the target network prices it."""
    values: Tensor = target(states).gather(1, online(states).argmax(dim=1, keepdim=True))[:, 0]
    return values


def uniform(config: QConfig) -> Replay:
    return Replay(config.memory)


def prioritised(config: QConfig) -> Replay:
    return PrioritisedReplay(config.memory, config.priority_alpha, config.priority_beta)


AGENTS: dict[str, tuple[TargetRule, Callable[[QConfig], Replay]]] = {
    "dqn": (q_value, uniform),
    "ddqn": (double_q_value, uniform),
    "dqn-per": (q_value, prioritised),
    "ddqn-per": (double_q_value, prioritised),
}


def compress(values: Tensor) -> Tensor:
    """Networks give values on a log scale: one subtree may be a million times another."""
    return values.sign() * values.abs().log1p()


def expand(values: Tensor) -> Tensor:
    return values.sign() * values.abs().clamp(max=30).expm1()


def _with_clipped_advantage(chosen: Tensor, values: Tensor, states: Batch, most: float) -> Tensor:
    """The same values. A state's mean gets its whole gradient, and the rest a clipped one."""

    def clipped(gradient: Tensor) -> Tensor:
        limit = most * gradient.abs().median()
        return gradient.clamp(-limit, limit)

    means = states.mean(values[states.present])
    advantages = chosen - means
    advantages.register_hook(clipped)
    return means + advantages


def _q_network(shape: ScorerShape, config: QConfig) -> QFunction:
    if shape.network is not None:
        return OwnQNetwork(shape.network, shape.features)
    network = QNetwork(shape)
    network.spread.fill_(config.spread)
    return network


class QLearning:
    """A checkpoint holds no transitions: a resumed run fills its memory again."""

    def __init__(
        self, agent: str, source: ExperienceSource, config: QConfig, device: torch.device
    ) -> None:
        self.source, self.config, self.device = source, config, device
        self.target_rule, make_replay = AGENTS[agent]
        self.replay = make_replay(config)
        self.online = _q_network(source.shape, config).to(device)
        if source.initial_weights is not None:
            self.online.scorer.start_from(source.initial_weights)
        self.target = deepcopy(self.online).requires_grad_(False)
        self.progress = torch.nn.Module()
        for name in ("episodes", "updates", "reward_unit"):
            self.progress.register_buffer(name, torch.zeros((), dtype=torch.float64))
        self.networks = {"online": self.online, "target": self.target, "progress": self.progress}
        if config.anchor:
            self.networks["anchor"] = deepcopy(self.target.scorer)
        self.drawn = 0

    def loss(self, rng: np.random.Generator) -> tuple[Tensor, Figures]:
        config, figures = self.config, {}
        updates = self._count("updates")
        self._soft_update(max(config.tau, config.tau_warmup / (config.tau_warmup + updates + 1)))
        self.drawn += config.batch
        while self.replay.added < config.batch + self.drawn / config.reuse:
            figures = self._play(rng)
        self.source.note_step()
        slots, transitions, weights = self.replay.sample(config.batch, rng)
        self.online.scorer.requires_grad_(updates >= config.settling_steps)
        summaries = [summary for t in transitions for summary in t.summaries[:1]]
        states = States([t.state for t in transitions], self.device, summaries)
        states.add_noise(config.feature_noise, rng)
        values = self.online(states)
        actions = [transition.action for transition in transitions]
        chosen = values[range(len(actions)), actions]
        if config.error_clip:
            chosen = _with_clipped_advantage(chosen, values, states, config.error_clip)
        errors = chosen - self.targets(transitions)
        self.replay.learned(slots, errors.detach().cpu().numpy())
        loss = (self._tensor(weights) * errors.square()).mean()
        return loss + config.anchor * self._drift(states) if config.anchor else loss, figures

    @torch.no_grad()
    def targets(self, transitions: Sequence[Transition]) -> Tensor:
        """Y = r + gamma * the summed values of the successors, of which the last step has none."""
        returns = self._tensor([t.reward for t in transitions]) / self._reward_unit()
        successors = [state for transition in transitions for state in transition.successors]
        if successors:
            summaries = [summary for t in transitions for summary in t.summaries[1:]]
            states = States(successors, self.device, summaries)
            values = self.target_rule(self.online, self.target, states)
            counts = torch.tensor([len(t.successors) for t in transitions], device=self.device)
            returns.index_add_(
                0, torch.repeat_interleave(counts), self.config.gamma * expand(values)
            )
        return compress(returns)

    def validate(self) -> Figures:
        return self.source.validate(weights_of(self.online.scorer))

    def test(self) -> dict[str, Any]:
        return self.source.test(weights_of(self.online.scorer))

    def export(self) -> Model:
        return self.source.export(weights_of(self.online.scorer))

    def _play(self, rng: np.random.Generator) -> Figures:
        config, episodes = self.config, self._count("episodes")
        epsilon = max(config.least_epsilon, config.epsilon * config.epsilon_decay**episodes)
        transitions, figures = self.source.transitions(weights_of(self.online.scorer), epsilon, rng)
        for transition in transitions:
            self.replay.add(transition)
        return {**figures, "epsilon": epsilon, "episodes": episodes + 1}

    def _drift(self, states: Batch) -> Tensor:
        """TD errors say little of the candidates that are never taken, and those would wander."""
        then, now = (
            states.table(scorer(states)[:, 0], -1e9).log_softmax(dim=1)
            for scorer in (self.networks["anchor"], self.online.scorer)
        )
        return torch.nn.functional.kl_div(now, then, reduction="batchmean", log_target=True)

    @torch.no_grad()
    def _soft_update(self, tau: float) -> None:
        for slow, fast in zip(self.target.parameters(), self.online.parameters(), strict=True):
            slow.lerp_(fast, tau)

    def _reward_unit(self) -> float:
        """The typical size of the first rewards, so that no reward needs scaling by its author."""
        unit = self.progress.get_buffer("reward_unit")
        if not unit:
            sizes = [abs(t.reward) for t in self.replay.transitions if t.reward]
            unit.fill_(float(np.median(sizes)) if sizes else 0)
        return float(unit) or 1.0

    def _count(self, name: str) -> int:
        """How many there were before this one."""
        return int(self.progress.get_buffer(name).add_(1)) - 1

    def _tensor(self, values: Any) -> Tensor:
        return torch.tensor(values, dtype=torch.float32, device=self.device)
