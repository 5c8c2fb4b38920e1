"""Both policies are true distributions, their gradients are right, and their twins agree."""

from functools import partial
from itertools import permutations

import numpy as np
import pytest
import torch

from learnopt.decode.pointer import PointerDecoder
from learnopt.decode.rollout import Plan
from learnopt.learn.loop.soap import Soap
from learnopt.learn.policy.active_search import untrained
from learnopt.learn.policy.actor_critic import baselines, policy_gradient_loss
from learnopt.learn.policy.attention import CompiledScores, plain_scores
from learnopt.learn.policy.critic import Critic
from learnopt.learn.policy.networks import new_network
from learnopt.learn.policy.pointer import TorchScorer
from learnopt.problems.knapsack.policy.problem import Packing
from learnopt.problems.tsp.policy.problem import Tours

KINDS = ("pointer", "local")


def opinionated(problem, kind, instance):
    """Random weights, large enough that the choices are far from equally likely."""
    policy = untrained(problem, kind, instance, seed=1)
    with torch.no_grad():
        policy.last_layer()[-1].mul_(3 if kind == "pointer" else 25)
    return policy


def every_tour(kind):
    """Of 5 cities. The local policy is given its first city, and the pointer network chooses it."""
    return np.array([tour for tour in permutations(range(5)) if kind == "pointer" or tour[0] == 0])


def gradient(loss, policy):
    return torch.cat([part.ravel() for part in torch.autograd.grad(loss, policy.parameters())])


@pytest.fixture
def five():
    return Tours().generate(5, np.random.default_rng(0))


@pytest.mark.parametrize("temperature", [1.0, 2.0])
@pytest.mark.parametrize("kind", KINDS)
def test_probabilities_of_all_tours_sum_to_one_and_sampling_follows_them(kind, temperature, five):
    policy, tours = opinionated(Tours(), kind, five), every_tour(kind)
    scored = policy.freeze()([five], Plan(len(tours), temperature, forced=tours, record=True))
    probabilities = policy.log_likelihood(scored).exp().detach().numpy()
    assert probabilities.sum() == pytest.approx(1, abs=1e-5)
    assert probabilities.max() > 1.5 * probabilities.min()
    sampled = policy.freeze()([five], Plan(20_000, temperature)).solutions
    shares = (sampled[:, None] == tours).all(axis=2).mean(axis=0)
    assert (abs(shares - probabilities) < 4.5 * np.sqrt(probabilities / 20_000) + 1e-4).all()


@pytest.mark.parametrize("kind", KINDS)
def test_the_sampled_gradient_agrees_with_the_exact_one(kind, five, monkeypatch):
    policy, tours = opinionated(Tours(), kind, five), every_tour(kind)
    sampled = policy.freeze()([five], Plan(6000, 1.0, record=True))
    costs = torch.tensor(sampled.costs).view(-1, 8)
    advantages = (costs - baselines(costs, None)).ravel()
    estimate = gradient(policy_gradient_loss(advantages, policy.log_likelihood(sampled)), policy)

    monkeypatch.setattr("learnopt.decode.local.DETAIL", 1e30)
    every = policy.freeze()([five], Plan(len(tours), 1.0, forced=tours, record=True))
    expected_length = policy.log_likelihood(every).exp().double() @ torch.tensor(every.costs)
    exact = gradient(expected_length, policy)
    assert (estimate - exact).norm() < 0.15 * exact.norm()


@pytest.mark.parametrize("residual", [True, False])
@pytest.mark.parametrize("problem", [Tours(), Packing()], ids=["tsp", "knapsack"])
def test_the_compiled_pointer_network_chooses_as_torch_does(problem, residual):
    instances = [problem.generate(12, np.random.default_rng(seed)) for seed in range(3)]
    torch.manual_seed(0)
    policy = new_network(problem, "pointer", instances[0], width=32, residual=residual)
    in_torch = PointerDecoder(problem, policy.sizes, partial(TorchScorer, policy))
    compiled, plain = (
        decoder(instances, Plan(4, 0.05, starts=np.arange(3))).solutions
        for decoder in (policy.freeze(), in_torch)
    )
    np.testing.assert_array_equal(compiled, plain)


@pytest.mark.parametrize("problem", [Tours(), Packing()], ids=["tsp", "knapsack"])
def test_the_compiled_local_policy_gives_torch_probabilities(problem, monkeypatch):
    monkeypatch.setattr("learnopt.decode.local.DETAIL", 1e30)
    instances = [problem.generate(30, np.random.default_rng(seed)) for seed in range(2)]
    policy = opinionated(problem, "local", instances[0])
    trace = policy.freeze()(instances, Plan(3, 1.0, record=True)).trace
    logits = policy(torch.tensor(trace.views), torch.tensor(trace.counts))
    chosen = logits.log_softmax(1)[np.arange(len(logits)), trace.slots].detach().numpy()
    np.testing.assert_allclose(np.bincount(trace.rows, chosen), trace.log_likelihood, atol=1e-3)


def test_a_thinned_trace_still_weighs_as_much_as_all_decisions(monkeypatch):
    instance = Tours().generate(30, np.random.default_rng(0))
    policy = opinionated(Tours(), "local", instance)
    with torch.no_grad():
        policy.logit.weight.mul_(4)
    monkeypatch.setattr("learnopt.decode.local.DETAIL", 1e30)
    whole = policy.freeze()([instance], Plan(400, 1.0, record=True))
    monkeypatch.setattr("learnopt.decode.local.DETAIL", 1.0)
    monkeypatch.setattr("learnopt.decode.local.MOST_TOKENS", 20_000)
    thinned = policy.freeze()([instance], Plan(400, 1.0, record=True))

    def doubt(trace):
        chances = policy(torch.tensor(trace.views), torch.tensor(trace.counts)).softmax(1)
        return (1 - chances[np.arange(len(chances)), trace.slots].detach().numpy()) @ trace.weights

    assert len(thinned.trace.views) <= 20_000 / 8 < len(whole.trace.views) / 4
    assert doubt(thinned.trace) == pytest.approx(doubt(whole.trace), rel=0.05)


def test_compiled_attention_has_the_plain_values_and_gradients():
    torch.manual_seed(0)
    operands = [torch.randn(shape, requires_grad=True) for shape in ((2, 5, 32), (2, 3, 32), (32,))]
    allowed, slopes = torch.rand(2, 3, 5) < 0.6, torch.randn(2, 3, 5)
    compiled, plain = CompiledScores.apply(*operands, allowed), plain_scores(*operands) * allowed
    torch.testing.assert_close(compiled, plain, atol=1e-3, rtol=0)
    ours, theirs = (torch.autograd.grad(scores, operands, slopes) for scores in (compiled, plain))
    torch.testing.assert_close(ours, theirs, atol=2e-3, rtol=0)


def test_the_critic_beats_a_constant():
    torch.manual_seed(0)
    critic = Critic(features=2, width=16)
    optimizer = Soap(critic.parameters(), lr=0.01)

    def batch():
        points = torch.randn(64, 5, 2)
        return points, 1000 * (points - points.roll(1, 1)).norm(dim=2).sum(1)

    for _ in range(120):
        points, lengths = batch()
        critic.track(lengths)
        optimizer.zero_grad()
        ((critic(points) - lengths) / critic.spread).square().mean().backward()
        optimizer.step()
    points, lengths = batch()
    assert (critic(points) - lengths).square().mean() < 0.5 * lengths.var()


def test_a_baseline_leaves_out_its_own_cost():
    costs = torch.tensor([[1.0, 2.0, 6.0]])
    assert baselines(costs, None).tolist() == [[4, 3.5, 1.5]]
    assert baselines(costs, torch.tensor([1.0]))[0, 0] == 3
    assert baselines(costs[:, :1], torch.tensor([7.0])).tolist() == [[7]]


def test_an_order_needs_no_record_of_what_was_allowed(five):
    policy = opinionated(Tours(), "pointer", five)
    rollouts = policy.freeze()([five, five], Plan(3, 1.0, record=True))
    bare = rollouts._replace(trace=rollouts.trace._replace(allowed=None))
    torch.testing.assert_close(policy.log_likelihood(bare), policy.log_likelihood(rollouts))
    costs = Tours().order_costs([five, five], rollouts.solutions.reshape(2, 3, 5))
    np.testing.assert_allclose(costs, rollouts.costs)


@pytest.mark.parametrize("problem", [Tours(), Packing()], ids=["tsp", "knapsack"])
def test_rollouts_on_threads_give_the_gradient_of_one_thread(problem, monkeypatch):
    monkeypatch.setattr("learnopt.decode.local.DETAIL", 1e30)
    instances = [problem.generate(30, np.random.default_rng(seed)) for seed in range(5)]
    policy = opinionated(problem, "local", instances[0])
    shared = policy.freeze().on_threads(instances, Plan(2, 1.0, record=True), threads=3)
    alone = policy.freeze()(instances, Plan(2, 1.0, forced=shared.solutions, record=True))
    np.testing.assert_allclose(shared.costs, alone.costs)
    ours, theirs = (
        gradient(policy.log_likelihood(rollouts) @ torch.arange(10.0), policy)
        for rollouts in (shared, alone)
    )
    assert (ours - theirs).norm() < 1e-3 * theirs.norm()
