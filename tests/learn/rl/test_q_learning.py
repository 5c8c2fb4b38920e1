from itertools import product

import numpy as np
import pytest
import torch

from learnopt.decode.scorer import Observation, Scorer, ScorerShape
from learnopt.learn.rl.q_learning import AGENTS, QConfig, QLearning, double_q_value, expand, q_value
from learnopt.learn.rl.replay import Transition
from learnopt.learn.rl.scorer import States

CPU = torch.device("cpu")
DEEPEST = 2


def state(height):
    """The second action is the good one."""
    features = [[good, height / DEEPEST] for good in (0, 1)]
    return Observation(np.array(features, np.float32))


class Trees:
    """The good action costs 2 and ends the subtree. The other costs only 1, but above height 0 it
    leaves three subtrees. So the right action shows only through the targets.
    """

    shape, initial_weights = ScorerShape(2, 16), None

    def transitions(self, weights, epsilon, rng):
        made = []
        for height in [*range(DEEPEST + 1)] * 4:
            action = Scorer(self.shape, weights)(state(height)).argmax()
            action = int(rng.integers(2) if rng.random() < epsilon else action)
            successors = (state(height - 1),) * 3 if height and not action else ()
            made.append(Transition(state(height), action, -1.0 - action, successors))
        return made, {}

    def note_step(self):
        pass


class Queue(Trees):
    """All states look alike but for a summary, the steps that are left. The good action costs more
    at once, and saves three steps.
    """

    def __init__(self, summarised):
        self.summarised = summarised

    def transitions(self, weights, epsilon, rng):
        made = []
        # From 2 to 4, only the good action would end the episode, which would give it away.
        for left, action in product((1, 5, 6, 7, 8), (0, 1)):
            lefts = [n for n in (left, left - 1 - 3 * action) if n > 0]
            summaries = tuple(np.log([n]) for n in lefts) if self.summarised else ()
            successors = (state(0),) * (len(lefts) - 1)
            made.append(Transition(state(0), action, -1.0 - action, successors, summaries))
        return made, {}


class Bandit(Trees):
    """One step, with these rewards for each of the two actions."""

    def __init__(self, *rewards):
        self.rewards = rewards

    def transitions(self, weights, epsilon, rng):
        pairs = ((action, one) for action, own in enumerate(self.rewards) for one in own)
        return [Transition(state(0), action, reward, ()) for action, reward in pairs], {}


def trained(agent, source, steps=300, **config):
    torch.manual_seed(0)
    config = QConfig(batch=24, gamma=1.0, spread=1.0, reuse=20.0, **config)
    learner, rng = QLearning(agent, source, config, CPU), np.random.default_rng(0)
    optimizer = torch.optim.Adam(learner.online.parameters(), 0.01)
    for _ in range(steps):
        optimizer.zero_grad()
        learner.loss(rng)[0].backward()
        optimizer.step()
    return learner


def advantage(learner):
    """Of the second action over the first."""
    first, second = learner.online(States([state(0)], CPU)).detach()[0]
    return float(second - first)


def test_a_step_that_costs_now_and_saves_later_shows_only_in_a_summary():
    with_it, without = (advantage(trained("ddqn", Queue(given), 150)) for given in (True, False))
    assert without < 0 < with_it


def test_clipping_keeps_a_rare_error_from_deciding_the_ranking():
    source = Bandit([-2.0] * 10, [-1.0] * 9 + [-1e5])
    free, clipped = (advantage(trained("dqn", source, 150, error_clip=most)) for most in (0, 1))
    assert free < 0 < clipped


def test_noise_on_the_features_shrinks_an_advantage_as_ridge_regression_does():
    source = Bandit([-3.0], [-1.0])
    free, noisy = (advantage(trained("dqn", source, 100, feature_noise=size)) for size in (0, 1))
    assert 0 < noisy < 0.7 * free


@pytest.mark.parametrize("agent", AGENTS)
def test_each_agent_finds_the_true_values(agent):
    learner = trained(agent, Trees())
    values = learner.online(States([state(height) for height in range(3)], CPU)).detach()
    true = np.array([[-1, -2], [-4, -2], [-7, -2]])
    assert expand(values).numpy() * learner._reward_unit() == pytest.approx(true, rel=0.2)


def test_double_q_lets_one_network_pick_and_the_other_price():
    def online(_):
        return torch.tensor([[0.0, 1.0, -torch.inf]])

    def target(_):
        return torch.tensor([[-2.0, -5.0, -torch.inf]])

    assert q_value(online, target, None).tolist() == [-2]
    assert double_q_value(online, target, None).tolist() == [-5]


def test_the_target_network_follows_softly_and_epsilon_decays_by_episode():
    learner = QLearning("dqn", Trees(), QConfig(batch=24, tau=0.25, tau_warmup=0), CPU)
    before = learner.target.scorer.first.bias.clone()
    learner.online.scorer.first.bias.data += 4
    figures = learner.loss(np.random.default_rng(0))[1]
    assert torch.allclose(learner.target.scorer.first.bias, before + 1)
    assert figures["epsilon"] == pytest.approx(0.995 ** (figures["episodes"] - 1))
    assert figures["episodes"] == 3
