"""Where each part of the knapsack solver is."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from learnopt.core import spec
from learnopt.core.options import GenerateOptions
from learnopt.core.spec import Method, Trainer
from learnopt.decode.spec import PolicyOptions, PolicyTrainOptions, policy_methods, policy_trainers
from learnopt.problems.knapsack.options import ItemOptions

if TYPE_CHECKING:
    from learnopt.io.source import Source
    from learnopt.problems.knapsack.instance import Knapsack

_ORTOOLS = ("branch-and-bound", "dynamic", "divide-and-conquer", "cp-sat", "scip")


def _claims(source: Source) -> bool:
    from learnopt.problems.knapsack.formats import claims

    return claims(source)


def _read(source: Source, options: ItemOptions) -> list[Knapsack]:
    from learnopt.problems.knapsack.formats import read

    return read(source, options)


def _exact(name: str) -> spec.Solver[Knapsack]:
    from learnopt.problems.knapsack.exact import exact

    return exact


def _policy(name: str) -> spec.Solver[Knapsack]:
    if name == "active-search":
        from learnopt.problems.knapsack.training.policy import active_search

        return active_search
    from learnopt.problems.knapsack.policy import greedy, sample

    return {"greedy": greedy, "sample": sample}[name]


def _baseline(name: str) -> spec.Solver[Knapsack]:
    from learnopt.problems.knapsack.baselines import random, ratio

    return {"ratio": ratio, "random": random}[name]


def _peer(name: str) -> spec.Solver[Knapsack]:
    from learnopt.problems.knapsack import peers

    solvers: dict[str, spec.Solver[Knapsack]] = {
        "ortools-branch-and-bound": peers.ortools_branch_and_bound,
        "ortools-dynamic": peers.ortools_dynamic,
        "ortools-divide-and-conquer": peers.ortools_divide_and_conquer,
        "ortools-cp-sat": peers.ortools_cp_sat,
        "ortools-scip": peers.ortools_scip,
    }
    return solvers[name]


def _trainer(name: str) -> spec.Fit:
    from learnopt.problems.knapsack.training import auto, policy

    policies = {"actor-critic": policy.actor_critic, "supervised": policy.supervised}
    return {**policies, "auto": auto.auto}[name]


def _generator(kind: str, options: GenerateOptions) -> spec.Generator[Knapsack]:
    from learnopt.problems.knapsack.generator import SHAPES, generate

    shape = spec.shape_among(SHAPES, kind, options)
    return spec.Generator(partial(generate, shape=shape), f"{kind}-{shape}", ".kp")


def _output() -> spec.Output[Knapsack]:
    from learnopt.problems.knapsack import output

    return output


def _solutions() -> spec.Solutions[Knapsack]:
    from learnopt.problems.knapsack import solutions

    return solutions


def _plot() -> spec.Plot[Knapsack]:
    from learnopt.problems.knapsack import plot

    return plot


SPEC: spec.ProblemSpec[Knapsack] = spec.ProblemSpec(
    name="knapsack",
    plural="knapsacks",
    formats=("items", "knapsack", "pisinger", "jooken"),
    suffixes=(".in", ".kp"),
    claims=_claims,
    read=_read,
    reading=ItemOptions,
    methods={
        "exact": Method(_exact, ("initial",)),
        **policy_methods(_policy, "local-knapsack"),
        "ratio": Method(_baseline),
        "random": Method(_baseline, ("seed", "samples")),
    },
    solving=PolicyOptions,
    maximises=lambda instance: True,
    output=_output,
    output_suffixes=(".csv", ".tsv", ".xlsx"),
    solutions=_solutions,
    plot=_plot,
    plot_suffixes=(".png", ".svg"),
    kinds=("knapsack",),
    generator=_generator,
    training=PolicyTrainOptions,
    trainers={**policy_trainers(_trainer), "auto": Trainer(_trainer, ("test",), takes_folder=True)},
    benchmark=spec.Benchmark(
        peers={f"ortools-{solver}": Method(_peer) for solver in _ORTOOLS},
        usual_peers=lambda model: ("ratio", "ortools-cp-sat"),
    ),
)
