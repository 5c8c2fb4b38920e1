"""Training a policy for fleets, beforehand or on the instance itself."""

from learnopt.core.config import Run
from learnopt.core.errors import InputError
from learnopt.core.model import Model
from learnopt.core.options import Job
from learnopt.core.result import Answer
from learnopt.learn.policy import methods
from learnopt.learn.policy.active_search import search_actively
from learnopt.learn.policy.training import policy_kind
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.policy.methods import NO_POINTER, solve_by
from learnopt.problems.vrp.policy.problem import Routing

# The search labels each held-out instance, so there are fewer than for other problems.
_SIZES = {"size": 100, "validation_instances": 128, "test_instances": 128}


def active_search(instance: VRP, job: Job) -> Answer:
    return solve_by(search_actively, instance, job)


def actor_critic(run: Run) -> Model:
    tuning = {
        "smallest": 40,
        "instances": 8,
        "rollouts": 8,
        "learning_rate": 1e-3,
        "entropy": 0.005,
    }
    return methods.actor_critic(run, _problem(run), {"local": _SIZES | tuning})


def supervised(run: Run) -> Model:
    tuning = {"instances": 8, "reuse": 6.0, "pool": 2000, "validations": 5}
    return methods.supervised(run, _problem(run), {"local": _SIZES | tuning})


def _problem(run: Run) -> Routing:
    if policy_kind(run) == "pointer":
        raise InputError(f"--policy: {NO_POINTER}.")
    return Routing()
