"""Training a policy for knapsacks, beforehand or on the instance itself."""

from learnopt.core.config import Run
from learnopt.core.model import Model
from learnopt.knapsack.policy.problem import Packing
from learnopt.learn import methods


def actor_critic(run: Run) -> Model:
    tuning = {
        "pointer": {"size": 50, "entropy": 0.002},
        "local": {"size": 50, "instances": 32, "learning_rate": 1e-3, "entropy": 0.0005},
    }
    return methods.actor_critic(run, Packing(), tuning)


def supervised(run: Run) -> Model:
    tuning = {"pointer": {"size": 50}, "local": {"size": 50, "instances": 32, "reuse": 1.0}}
    return methods.supervised(run, Packing(), tuning)
