"""The options, methods and trainers that every problem with a policy has in its spec."""

from collections.abc import Callable
from dataclasses import dataclass

from learnopt.core.options import SolveOptions, TrainOptions, at_least, check_positive, option
from learnopt.core.spec import Fit, Instance, Method, Solver, Trainer

POLICIES = ("local", "pointer")
OWN = "own"
"""The kind of policy that a user's Problem brings, as a torch module."""
KINDS = (*POLICIES, OWN)


@dataclass(frozen=True)
class PolicyOptions(SolveOptions):
    samples: int | None = option("N", "Solutions to draw from a policy.", int, at_least(1))
    temperature: float | None = option("T", "Above 1, samples vary more.", float, check_positive)
    starts: int | None = option("N", "Greedy runs to take the best of.", int, at_least(1))
    update: str | None = option("PART", "The weights that active-search changes.")
    policy: str | None = option(
        "local|pointer", "The network that active-search starts from, with --model none."
    )
    device: str | None = option("cpu|cuda", "Where a pointer network samples and learns.")


@dataclass(frozen=True)
class PolicyTrainOptions(TrainOptions):
    policy: str | None = option("local|pointer|own", "The kind of network for a policy.")


def policy_methods(
    load: Callable[[str], Solver[Instance]], model: str | None
) -> dict[str, Method[Instance]]:
    sampling = ("model", "seed", "samples", "temperature", "device")
    return {
        "greedy": Method(load, ("model", "starts"), model, KINDS, takes_several_models=True),
        "sample": Method(load, sampling, model, KINDS),
        "active-search": Method(load, (*sampling, "update", "policy"), model, KINDS),
    }


def policy_trainers(load: Callable[[str], Fit]) -> dict[str, Trainer]:
    return dict.fromkeys(("actor-critic", "supervised"), Trainer(load, ("steps", "policy")))
