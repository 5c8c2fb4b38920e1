"""Where each part of the tour solver is."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from learnopt.core import spec
from learnopt.core.options import GenerateOptions
from learnopt.core.spec import Method, Trainer
from learnopt.decode.spec import PolicyOptions, PolicyTrainOptions, policy_methods, policy_trainers
from learnopt.problems.tsp.options import RouteOptions
from learnopt.routing.options import FORMATS, LocationOptions

if TYPE_CHECKING:
    from learnopt.io.source import Source
    from learnopt.problems.tsp.instance import TSP

_SUFFIXES = (".tsp", ".atsp", ".json", ".geojson", ".gpx")


def _claims(source: Source) -> bool:
    from learnopt.problems.tsp.formats.tsplib import recognises

    head = (source.text or "")[:4096]
    return source.suffix in _SUFFIXES or head.lstrip().startswith("{") or recognises(head)


def _read(source: Source, options: LocationOptions) -> list[TSP]:
    from learnopt.problems.tsp.formats.read import read_tour

    return [read_tour(source, options)]


def _search(name: str) -> spec.Solver[TSP]:
    from learnopt.problems.tsp.search.method import search

    return search


def _default_iterations(instance: TSP) -> int:
    from learnopt.problems.tsp.search.schedule import default_iterations

    return default_iterations(instance)


def _policy(name: str) -> spec.Solver[TSP]:
    if name == "active-search":
        from learnopt.problems.tsp.training.policy import active_search

        return active_search
    from learnopt.problems.tsp.policy import greedy, sample

    return {"greedy": greedy, "sample": sample}[name]


def _baseline(name: str) -> spec.Solver[TSP]:
    from learnopt.problems.tsp.baselines import christofides, nearest

    return {"christofides": christofides, "nearest": nearest}[name]


def _exact(name: str) -> spec.Solver[TSP]:
    from learnopt.problems.tsp.exact import exact

    return exact


def _peer(name: str) -> spec.Solver[TSP]:
    from learnopt.problems.tsp import peers

    lkh = {"lkh": peers.lkh, "lkh-tuned": peers.tuned_lkh, "lkh-popmusic": peers.popmusic_lkh}
    return {**lkh, "ortools": peers.ortools, "fast-tsp": peers.fast_tsp}[name]


def _default_trials(instance: TSP) -> int:
    from learnopt.problems.tsp.peers import default_trials

    return default_trials(instance)


def _trainer(name: str) -> spec.Fit:
    from learnopt.problems.tsp.training import auto, guide, policy

    policies = {"actor-critic": policy.actor_critic, "supervised": policy.supervised}
    return {"guide": guide.guide, **policies, "auto": auto.auto}[name]


def _generator(kind: str, options: GenerateOptions) -> spec.Generator[TSP]:
    from learnopt.problems.tsp.generator import SHAPES, generate

    shape = spec.shape_among(SHAPES, kind, options)
    return spec.Generator(partial(generate, shape=shape), f"{kind}-{shape}", ".tsp")


def _output() -> spec.Output[TSP]:
    from learnopt.problems.tsp import output

    return output


def _plot() -> spec.Plot[TSP]:
    from learnopt.problems.tsp import plot

    return plot


def _solutions() -> spec.Solutions[TSP]:
    from learnopt.problems.tsp import solutions

    return solutions


_TUNED_LKH = Method(_peer, ("iterations",), default_iterations=_default_trials)

SPEC: spec.ProblemSpec[TSP] = spec.ProblemSpec(
    name="tsp",
    plural="tours",
    formats=("tsplib", *FORMATS),
    suffixes=_SUFFIXES,
    claims=_claims,
    takes_unclaimed=True,
    read=_read,
    reading=LocationOptions,
    reshaping=RouteOptions,
    reshape=lambda instance, route: instance.with_route(route.start, route.end, route.open),
    methods={
        "search": Method(
            _search,
            ("model", "seed", "iterations", "initial"),
            "guide",
            ("guide",),
            default_iterations=_default_iterations,
        ),
        **policy_methods(_policy, "local-tsp"),
        "christofides": Method(_baseline),
        "nearest": Method(_baseline),
        "exact": Method(_exact, ("model", "seed"), "guide", ("guide",)),
        "ortools": Method(_peer),
        "lkh": Method(_peer, ("seed",)),
    },
    solving=PolicyOptions,
    output=_output,
    output_suffixes=(".csv", ".tsv", ".xlsx", ".tour", ".geojson"),
    plot=_plot,
    plot_suffixes=(".png", ".svg", ".html"),
    solutions=_solutions,
    kinds=("tsp",),
    generator=_generator,
    training=PolicyTrainOptions,
    trainers={
        "guide": Trainer(_trainer, ("steps", "policy")),
        **policy_trainers(_trainer),
        "auto": Trainer(_trainer, ("test", "instance_time_limit"), takes_folder=True),
    },
    benchmark=spec.Benchmark(
        peers={
            "lkh-tuned": _TUNED_LKH,
            "lkh-popmusic": _TUNED_LKH,
            "fast-tsp": Method(_peer, needs_time_limit=True),
        },
        usual_peers=lambda model: [
            *(["none"] if model and model.kind == "guide" else []),
            *("lkh", "lkh-tuned", "ortools", "fast-tsp"),
        ],
        has_stops=True,
    ),
)
