"""Training a policy for tours, beforehand or on the instance itself."""

from dataclasses import replace

from learnopt.core.config import Run
from learnopt.core.errors import InputError
from learnopt.core.model import Model, load_model
from learnopt.core.options import Job
from learnopt.core.result import Answer
from learnopt.learn.policy import methods
from learnopt.learn.policy.active_search import search_actively
from learnopt.learn.policy.training import policy_kind
from learnopt.problems.tsp.instance import TSP
from learnopt.problems.tsp.policy.methods import solve_by
from learnopt.problems.tsp.policy.problem import Tours


def active_search(instance: TSP, job: Job) -> Answer:
    return solve_by(search_actively, instance, job)


def actor_critic(run: Run) -> Model:
    tuning: methods.Tuning = {
        "pointer": {"entropy": 0.02},
        "local": {
            "size": 100,
            "smallest": 20,
            "instances": 8,
            "rollouts": 16,
            "learning_rate": 1e-3,
            "entropy": 0.003,
        },
    }
    return methods.actor_critic(*_with_problem(run), tuning)


def supervised(run: Run) -> Model:
    return methods.supervised(*_with_problem(run), {"local": {"size": 100, "instances": 16}})


def _with_problem(run: Run) -> tuple[Run, Tours]:
    """A local policy keeps a copy of its guide: the one that the setting `guide` names, or else
    that of --init, or else the shipped one."""
    if policy_kind(run) != "local":
        return run, Tours(from_corner=True)
    settings = dict(run.settings)
    name = settings.pop("guide", None if run.init else "guide")
    # A resumed run has its copy.
    guide = None if name is None or run.options.resume else load_model(str(name))
    if guide and (guide.problem, guide.kind) != (Tours.name, "guide"):
        raise InputError(f"--config: guide must name a guide for tours, and {name} is not one.")
    return replace(run, settings=settings), Tours(guide)
