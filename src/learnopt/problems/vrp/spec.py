"""Where each part of the fleet solver is."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from learnopt.core import spec
from learnopt.core.options import GenerateOptions, Job, given_in
from learnopt.core.result import Answer, Result, Verified
from learnopt.core.spec import Method, Trainer
from learnopt.decode.spec import policy_methods, policy_trainers
from learnopt.problems.vrp.options import (
    FleetOptions,
    FleetTrainOptions,
    NowOptions,
    PlanOptions,
    WaveOptions,
)
from learnopt.routing.options import FORMATS

if TYPE_CHECKING:
    from learnopt.core.model import Model
    from learnopt.io.source import Source
    from learnopt.problems.vrp.model.instance import VRP

_PEERS = ("pyvrp", "hgs", "vroom", "ortools")
_OF_WAVES = ("seed", "iterations", "every", "until")


def _claims(source: Source) -> bool:
    from learnopt.problems.vrp.read.formats.recognise import is_fleet

    return is_fleet(source)


def _read(source: Source, options: FleetOptions) -> list[VRP]:
    from learnopt.problems.vrp.instance import VRP
    from learnopt.problems.vrp.read.formats.read import read_instance

    return [VRP.of(read_instance(source, options))]


def _checked(method: spec.Solver[VRP], instance: VRP, job: Job) -> Answer:
    """Kernels do not check bounds, and an instance may have been made field by field."""
    from learnopt.problems.vrp.model.validity import check_instance

    check_instance(instance)
    if instance.now is None and not instance.done:
        return method(instance, job)
    from learnopt.problems.vrp.under_way.method import solve_the_rest

    return solve_the_rest(method, instance, job)


def _at_now(instance: VRP, options: NowOptions) -> VRP:
    from learnopt.problems.vrp.read.times import time_of

    moved = replace(instance, now=time_of(instance, "--now", options.now))
    # A generated instance has a name of its own.
    vars(moved)["name"] = instance.name
    return moved


def _waves(name: str) -> spec.Solver[VRP]:
    from learnopt.problems.vrp.waves import method

    methods = {"waves": method.waves, "all": method.everything, "hindsight": method.hindsight}
    return partial(_checked, methods[name])


def _as_checked(instance: VRP, options: WaveOptions) -> VRP:
    from learnopt.problems.vrp.waves.method import as_checked

    return as_checked(instance, options)


def _has_waves(options: object) -> bool:
    return bool(given_in(WaveOptions.among(options)))


def _usual_peers(model: Model | None) -> list[str]:
    if model and model.kind == "waves":
        return ["all", "none", "hindsight"]
    return list(_PEERS)


def _method(name: str) -> spec.Solver[VRP]:
    from learnopt.problems.vrp import methods

    return partial(_checked, {"search": methods.search, "savings": methods.savings}[name])


def _policy(name: str) -> spec.Solver[VRP]:
    if name == "active-search":
        from learnopt.problems.vrp.training.policy import active_search

        return partial(_checked, active_search)
    from learnopt.problems.vrp.policy import greedy, sample

    return partial(_checked, {"greedy": greedy, "sample": sample}[name])


def _default_iterations(instance: VRP) -> int:
    from learnopt.problems.vrp.engine.drive.tuning import default_iterations

    return default_iterations(instance)


def _peer(name: str) -> spec.Solver[VRP]:
    from learnopt.problems.vrp.methods import by_peer
    from learnopt.problems.vrp.peers.worker import in_worker

    # Each needs a package of its own, so only the one that is wanted is imported.
    if name == "pyvrp":
        from learnopt.problems.vrp.peers.pyvrp import solve
    elif name == "hgs":
        from learnopt.problems.vrp.peers.hgs import solve
    elif name == "vroom":
        from learnopt.problems.vrp.peers.vroom import solve
    else:
        from learnopt.problems.vrp.peers.ortools import solve
    return partial(_checked, partial(by_peer, partial(in_worker, solve)))


def _trainer(name: str) -> spec.Fit:
    from learnopt.problems.vrp.training import policy

    return {"actor-critic": policy.actor_critic, "supervised": policy.supervised}[name]


def _waves_trainer(name: str) -> spec.Fit:
    from learnopt.problems.vrp.training.waves.train import train

    return train


def _verify(instance: VRP, answer: Answer) -> Verified:
    from learnopt.problems.vrp.result import verify

    return verify(instance, answer)


def _generator(kind: str, options: GenerateOptions) -> spec.Generator[VRP]:
    from learnopt.problems.vrp.generator import SHAPES, generate
    from learnopt.problems.vrp.model.validity import MAX_STOPS

    shape = spec.shape_among(SHAPES, kind, options)
    make = partial(generate, shape=shape)
    return spec.Generator(make, f"{kind}-{shape}", ".vrp", largest_size=MAX_STOPS - 1)


def _output() -> spec.Output[VRP]:
    from learnopt.problems.vrp import output

    return output


def _overview(instance: VRP, result: Result) -> dict[str, str]:
    from learnopt.problems.vrp.write.overview import overview

    return overview(instance, result)


def _plot() -> spec.Plot[VRP]:
    from learnopt.problems.vrp import output

    return output


def _solutions() -> spec.Solutions[VRP]:
    from learnopt.problems.vrp import solutions

    return solutions


SPEC: spec.ProblemSpec[VRP] = spec.ProblemSpec(
    name="vrp",
    plural="fleets",
    formats=("vrplib", "solomon", "li-lim", "vroom", *FORMATS),
    suffixes=(".vrp", ".tsp", ".atsp", ".json", ".geojson", ".gpx"),
    claims=_claims,
    read=_read,
    reading=FleetOptions,
    reshaping=NowOptions,
    reshape=_at_now,
    methods={
        "search": Method(
            _method,
            ("seed", "iterations", "initial", "balance", "fewest_vehicles"),
            default_iterations=_default_iterations,
        ),
        "savings": Method(_method),
        "waves": Method(_waves, ("model", "initial", *_OF_WAVES), "waves", ("waves",)),
        **policy_methods(_policy, "local-vrp"),
        "pyvrp": Method(_peer, ("seed",), needs_time_limit=True),
        "hgs": Method(_peer, ("seed",), needs_time_limit=True),
        "vroom": Method(_peer),
        "ortools": Method(_peer, needs_time_limit=True),
    },
    method_for=lambda options: "waves" if _has_waves(options) else None,
    solving=PlanOptions,
    verify=_verify,
    output=_output,
    output_suffixes=(".csv", ".tsv", ".xlsx", ".sol", ".geojson", ".gpx"),
    overview=_overview,
    plot=_plot,
    plot_suffixes=(".png", ".svg", ".html"),
    solutions=_solutions,
    checking=WaveOptions,
    as_checked=_as_checked,
    kinds=("vrp",),
    generator=_generator,
    training=FleetTrainOptions,
    trainer_for=lambda options: "waves" if _has_waves(options) else None,
    trainers={
        **policy_trainers(_trainer),
        "waves": Trainer(
            _waves_trainer, ("steps", "test", "every", "until", "cluster"), takes_folder=True
        ),
    },
    benchmark=spec.Benchmark(
        peers={"all": Method(_waves, _OF_WAVES), "hindsight": Method(_waves, _OF_WAVES)},
        usual_peers=_usual_peers,
        shared=_OF_WAVES,
        optima={"optima.csv": "optimum", "best.csv": "distance"},
        has_stops=True,
    ),
)
