"""Where each part of the solver of integer programs is."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from learnopt.core import spec
from learnopt.core.errors import InputError
from learnopt.core.options import ReadOptions, SolveOptions, TrainOptions, refuse_others
from learnopt.core.result import Answer, Verified
from learnopt.core.spec import Method, Trainer
from learnopt.problems.milp.modelling.recognise import hand_back, program_of, tool_of
from learnopt.problems.milp.options import FamilyOptions, ProgramOptions, ProgramTrainOptions

if TYPE_CHECKING:
    from learnopt.core.model import Model, ModelSource
    from learnopt.io.source import Source
    from learnopt.problems.milp.instance import MILP

_SETTINGS = ("gap", "set", "seed")
_ANALYSIS = ("initial", "log", "duals", "explain", "record")
_PEERS = ("pscost", "random", "strong", "lean", "lean-pscost", "lean-pscost-cuts")
_TRAINING = ("cluster", "gap", "set", "instance_time_limit", "test")


def _claims(source: Source) -> bool:
    from learnopt.problems.milp.formats.recognise import format_of

    return (tool_of(source.value) if source.is_object else format_of(source)) is not None


def _read(source: Source, options: ReadOptions) -> list[MILP]:
    from learnopt.problems.milp.formats.read import read_program

    if source.is_object:
        refuse_others(options, (), "a modelling tool's model")
        return [program_of(source.value)]
    return [read_program(source, options)]


def _solver(name: str) -> spec.Solver[MILP]:
    from learnopt.problems.milp import dispatch
    from learnopt.problems.milp.solve.analysis import with_analysis

    return partial(with_analysis, dispatch.predict if name == "predict" else dispatch.solve)


def _check(options: SolveOptions) -> None:
    from learnopt.problems.milp.solve.method import named_backend, settings_of

    if ProgramOptions.among(options).network is not None and options.model in (None, "none"):
        raise InputError("--network needs the --model that was trained with it.")
    settings_of(options, named_backend(options) or "scip")


def _verify(instance: MILP, answer: Answer) -> Verified:
    values, tolerance = answer.solution
    return Verified(instance.evaluate(values, tolerance), values)


def _peer(name: str) -> spec.Solver[MILP]:
    from learnopt.problems.milp.peers.scip_presets import PEERS

    return PEERS[name]


def _cpsat(name: str) -> spec.Solver[MILP]:
    from learnopt.problems.milp.peers.cpsat import cpsat

    return cpsat


def _warm_up() -> MILP:
    from learnopt.problems.milp.peers.scip_presets import warm_up_program

    return warm_up_program()


def _usual_peers(model: Model | None) -> list[str]:
    has_both = model is not None and model.settings and model.architecture.get("decisions")
    return ["scip", "none"] if has_both else ["scip"]


def _settings_alone(model: Model | None) -> Model:
    if model is None:
        raise InputError("--against none is a model's settings alone. Give a --model.")
    from learnopt.problems.milp.learned.settings import settings_alone

    return settings_alone(model)


def _with_model(options: SolveOptions, model: ModelSource) -> SolveOptions:
    from learnopt.core.model import load_model
    from learnopt.problems.milp.learned.settings import has_own_network

    own = ProgramOptions.among(options)
    network = own.network if has_own_network(load_model(model)) else None
    return replace(own, model=model, network=network, branching=None)


def _trainer(name: str) -> spec.Fit:
    from learnopt.problems.milp.training.auto import pipeline
    from learnopt.problems.milp.training.decisions import methods

    return pipeline.auto if name == "auto" else methods.train_decision


def _trainer_for(given: TrainOptions) -> str | None:
    """Imitation has no reward and no expert for cuts, so those options ask for an agent."""
    options = ProgramTrainOptions.among(given)
    if options.reward is not None or options.decision == "cut":
        return "ddqn-per"
    return "imitation" if options.decision or options.network else None


def _generator(kind: str, options: FamilyOptions) -> spec.Generator[MILP]:
    from learnopt.problems.milp.generator import MAX_SIZES, PLANT_SIZES, USUAL_SIZES, generate

    refuse_others(options, ["plant"] if kind in PLANT_SIZES else [], kind)
    make = partial(generate, kind, plant=options.plant or 0)
    label = f"{kind}-plant{options.plant or 0}" if kind in PLANT_SIZES else kind
    return spec.Generator(make, label, ".mps", USUAL_SIZES[kind], MAX_SIZES[kind])


def _output() -> spec.Output[MILP]:
    from learnopt.problems.milp import output

    return output


def _solutions() -> spec.Solutions[MILP]:
    from learnopt.problems.milp import solutions

    return solutions


_METHOD = Method(_solver, (*_SETTINGS, *_ANALYSIS, "model"), model_kinds=("scip",), check=_check)
_SCIP = _METHOD._replace(options=(*_METHOD.options, "branching", "network"))

SPEC: spec.ProblemSpec[MILP] = spec.ProblemSpec(
    name="milp",
    plural="integer programs",
    formats=("mps", "lp", "setcover"),
    suffixes=(".mps", ".lp"),
    claims=_claims,
    read=_read,
    methods={"scip": _SCIP, "highs": _METHOD, "predict": _METHOD._replace(needs_model=True)},
    solving=ProgramOptions,
    verify=_verify,
    hand_back=hand_back,
    maximises=lambda instance: instance.linear_part.maximise,
    hints={"infeasible": "--explain names the constraints that cannot all hold."},
    isolated=True,
    uses_kernels=False,
    output=_output,
    output_suffixes=(".sol", ".csv", ".tsv", ".xlsx"),
    solutions=_solutions,
    kinds=(
        *("setcover", "auction", "facility", "indset", "commitment", "lotsizing", "network"),
        *("multiknapsack", "genassign", "setpartition", "maxcut", "mtz", "cutstock"),
        *("maxsat", "jobshop", "fixedcharge", "maxcover"),
    ),
    generator=_generator,
    generating=FamilyOptions,
    training=ProgramTrainOptions,
    trainers={
        **dict.fromkeys(
            ("imitation", "dqn", "ddqn", "dqn-per", "ddqn-per"),
            Trainer(
                _trainer, (*_TRAINING, "steps", "decision", "reward", "network"), takes_folder=True
            ),
        ),
        "auto": Trainer(_trainer, _TRAINING, takes_folder=True),
    },
    trainer_for=_trainer_for,
    benchmark=spec.Benchmark(
        peers={
            **dict.fromkeys(_PEERS, Method(_peer, _SETTINGS, check=_check)),
            "cpsat": Method(_cpsat, ("gap", "seed")),
        },
        usual_peers=_usual_peers,
        learning_off=_settings_alone,
        with_model=_with_model,
        own_code="branching",
        shared=_SETTINGS,
        exact=True,
        warm_up=_warm_up,
        briefly={"time_limit": None, "gap": None, "set": {"limits/nodes": 30}},
    ),
)
