"""The spec of every `learnopt.Problem` that a user defines."""

from typing import TYPE_CHECKING

from learnopt.core.spec import Fit, ProblemSpec, Solver
from learnopt.decode.spec import PolicyOptions, PolicyTrainOptions, policy_methods, policy_trainers

if TYPE_CHECKING:
    from learnopt.decode.problem import Case


def _policy(name: str) -> "Solver[Case]":
    if name == "active-search":
        from learnopt.learn.policy.methods import active_search

        return active_search
    from learnopt.decode.methods import greedy, sample

    return {"greedy": greedy, "sample": sample}[name]


def _trainer(name: str) -> Fit:
    from learnopt.learn.policy.methods import actor_critic, supervised

    return {"actor-critic": actor_critic, "supervised": supervised}[name]


USER_PROBLEM = ProblemSpec(
    name="",
    plural="problems of your own",
    methods=policy_methods(_policy, None),
    solving=PolicyOptions,
    training=PolicyTrainOptions,
    trainers=policy_trainers(_trainer),
)
