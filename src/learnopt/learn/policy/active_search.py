"""Active Search, the paper's Algorithm 2: policy gradient on the one instance to be solved."""

import math
import threading
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import torch
import torch._dynamo  # Else the first optimiser imports it, on the clock of a solve.
from torch import Tensor

from learnopt.core.arrays import Floats
from learnopt.core.errors import InputError, check_choice
from learnopt.core.result import Answer
from learnopt.decode.methods import Attempt
from learnopt.decode.problem import Problem
from learnopt.decode.rollout import Abandoned
from learnopt.decode.spec import KINDS
from learnopt.learn.loop.hardware import computing, find_device
from learnopt.learn.loop.soap import Soap
from learnopt.learn.policy.actor_critic import policy_gradient_loss
from learnopt.learn.policy.networks import Network, load_network, new_network

SAMPLES = 12_800
MOST_ITEMS = 10_000
ALPHA = 0.99
"""The old baseline's share in the next, for a trained policy. Fresh weights improve so fast that
such a baseline would be above every cost, so theirs is the batch's own mean."""
UPDATES = ("all", "layer")

_seeding = threading.Lock()


def search_actively(attempt: Attempt) -> Answer:
    """The best solution sampled while a copy of the policy learns this instance."""
    options, model = attempt.options, next(iter(attempt.job.models), None)
    update = options.update or UPDATES[0]
    check_choice("--update", update, UPDATES)
    kind = options.policy or KINDS[0]
    check_choice("--policy", kind, KINDS)
    if options.policy and model is not None:
        raise InputError("--policy chooses a network with random weights. Give --model none too.")
    if attempt.items > MOST_ITEMS:
        raise InputError(
            f"active-search takes at most {MOST_ITEMS:,} items, not {attempt.items:,}. Choose "
            "another --method."
        )
    if model is None:
        policy = untrained(attempt.problem, kind, attempt.instance, attempt.job.seed)
    else:
        with _seeding, torch.random.fork_rng(devices=[]):
            policy = load_network(attempt.problem, model)
    kind = kind if model is None else model.kind
    trained = model is not None and bool(model.training)
    policy.to(find_device(attempt.gpu(kind))).requires_grad_(False)
    parameters = policy.last_layer() if update == "layer" else list(policy.parameters())
    for parameter in parameters:
        parameter.requires_grad_(True)
    optimizer = _optimizer(parameters, kind, trained, update, attempt.samples(SAMPLES))
    # The steps themselves sharpen the policy, so it starts no sharper than it was trained.
    settings = _Settings(
        attempt.temperature(model, least=1.0), ALPHA * trained, attempt.entropy.get(kind, 0.0)
    )
    with computing(threads=1), suppress(Abandoned):
        _search(attempt, policy, optimizer, settings)
    return attempt.answer()


def _optimizer(
    parameters: list[Any], kind: str, trained: bool, update: str, samples: int | None
) -> torch.optim.Optimizer:
    is_pointer = kind == "pointer"
    rate = 3e-3
    if trained and update == "all":
        rate = 1e-3 if is_pointer else 3e-4
    elif is_pointer and not trained and samples:
        # Fresh weights have as far to go in a short run as in a long one.
        rate = min(0.02, max(rate, 256 / samples))
    return Soap(parameters, rate) if is_pointer else torch.optim.Adam(parameters, rate)


class _Settings(NamedTuple):
    temperature: float
    alpha: float
    entropy: float


def _search(
    attempt: Attempt, policy: Network, optimizer: torch.optim.Optimizer, settings: _Settings
) -> None:
    attempt.run(policy.freeze(), np.zeros(1, np.int64))
    budget, wanted = attempt.job.budget, attempt.samples(SAMPLES)
    baseline, drawn = None, 0
    for starts, count in attempt.batches(wanted):
        rollouts = attempt.run(
            policy.freeze(), starts, count, temperature=settings.temperature, record=True
        )
        if rollouts.trace is None or budget.exhausted:
            return
        mean, drawn = float(rollouts.costs.mean()), drawn + len(rollouts.costs)
        baseline = baseline if settings.alpha and baseline is not None else mean
        # The bonus falls to zero, as the temperature does in simulated annealing.
        done = max(drawn / (wanted or math.inf), budget.elapsed / (budget.time_limit or math.inf))
        bonus = settings.entropy * (1 - done) * abs(attempt.cost) / max(1, attempt.items)
        optimizer.zero_grad()
        _loss(rollouts.costs, baseline, bonus, policy.log_likelihood(rollouts)).backward()
        torch.nn.utils.clip_grad_norm_(policy.parameters(), 1.0)
        optimizer.step()
        baseline = settings.alpha * baseline + (1 - settings.alpha) * mean


def _loss(costs: Floats, baseline: float, bonus: float, log_likelihood: Tensor) -> Tensor:
    """In units of the batch's spread, so that the instance's own units do not matter."""
    level, spread = abs(float(costs.mean())), float(costs.std())
    unit = spread if spread > 1e-9 * level else level or 1.0
    advantages = log_likelihood.new_tensor((costs - baseline) / unit)
    sureness = log_likelihood - log_likelihood.mean()
    return policy_gradient_loss(advantages + bonus / unit * sureness, log_likelihood)


def untrained(problem: Problem, kind: str, instance: Any, seed: int) -> Network:
    """Fresh weights that depend on the seed alone, whatever other threads draw."""
    with _seeding, torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        return new_network(problem, kind, instance)
