"""The learned decisions of a model file: their description, and their greedy choices."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from learnopt.backends.scip.plugins import Guard
from learnopt.core.arrays import Floats
from learnopt.core.clock import clock
from learnopt.core.errors import InputError
from learnopt.core.model import Model
from learnopt.core.user_code import UserCode
from learnopt.decode.architecture import WIDEST
from learnopt.decode.scorer import Observation, Scorer, ScorerShape, Weights
from learnopt.nn.lanes import LANES
from learnopt.problems.milp.decisions.branch import Branching
from learnopt.problems.milp.decisions.branch_graph import COLUMN_FEATURES, ROW_FEATURES
from learnopt.problems.milp.decisions.cut import CutSelection
from learnopt.problems.milp.decisions.node import NodeSelection
from learnopt.problems.milp.decisions.protocol import Choice, Decision, Shortlist

DECISIONS: dict[str, type[Decision]] = {
    "branch": Branching,
    "node": NodeSelection,
    "cut": CutSelection,
}


@dataclass(frozen=True)
class ScorerConfig:
    """What a model file says of one decision. A zero stands for none."""

    width: int
    """Zero for a user's own network."""
    graph_width: int = 0
    handover_depth: int = 0
    """From this depth on, SCIP's own rule decides."""
    handover_nodes: int = 0
    """And once the tree has this many nodes."""
    network: UserCode | None = None
    """Makes that network. It is no part of the file."""
    shortlist: int = 0
    """How many candidates the network puts forward for strong branching. With none, it branches."""

    def choice(self, scores: Floats) -> int | Shortlist:
        return Shortlist(scores, self.shortlist) if self.shortlist else int(scores.argmax())

    def describe(self) -> dict[str, int]:
        return {name: value for name, value in vars(self).items() if name != "network"}

    def shape(self, decision: str) -> ScorerShape:
        widths = (self.width, self.graph_width)
        if not all(type(value) is int and value >= 0 for value in self.describe().values()):
            raise ValueError("its sizes must be whole numbers")
        if not (self.width or self.network) or any(
            width % LANES or width > WIDEST for width in widths
        ):
            raise ValueError(f"a width must be a multiple of {LANES}, up to {WIDEST}")
        if self.graph_width and decision != "branch":
            raise ValueError("only branching has a graph")
        if self.shortlist and decision != "branch":
            raise ValueError("only branching has a shortlist")
        features = DECISIONS[decision].FEATURES
        return ScorerShape(features, *widths, COLUMN_FEATURES, ROW_FEATURES, self.network)


@dataclass(frozen=True)
class Policy:
    """One learned decision."""

    decision: str
    scorer_config: ScorerConfig
    weights: Weights

    def scorer(self) -> Callable[[Observation], Floats]:
        shape = self.scorer_config.shape(self.decision)
        if shape.network is None:
            return Scorer(shape, self.weights)
        # Only this needs torch, which takes seconds to import.
        with clock.paused():
            from learnopt.learn.rl.own import frozen

            scorer: Callable[[Observation], Floats] = frozen(
                shape.network, shape.features, self.weights
            )
        return scorer

    def install(self, scip: Any, guard: Guard) -> None:
        scorer = self.scorer()
        graph = self.scorer_config.graph_width > 0
        depth = self.scorer_config.handover_depth
        nodes = self.scorer_config.handover_nodes

        def choose(decision: Decision) -> Choice:
            if (depth and scip.getDepth() >= depth) or (nodes and scip.getNTotalNodes() > nodes):
                return None
            observation = decision.observe(graph)
            return None if observation is None else self.scorer_config.choice(scorer(observation))

        DECISIONS[self.decision](scip, choose, guard)


def policies_of(model: Model) -> list[Policy]:
    policies = []
    try:
        for decision, description in model.architecture["decisions"].items():
            network = _network_of(model) if description["width"] == 0 else None
            scorer_config = ScorerConfig(**description, network=network)
            prefix = f"{decision}."
            shapes = scorer_config.shape(decision).weight_shapes()
            if network is None:
                model.check_shapes({prefix + name: shape for name, shape in shapes.items()})
            own = (name for name in model.weights if name.startswith(prefix))
            weights = {name.removeprefix(prefix): model.weights[name] for name in own}
            policies.append(Policy(decision, scorer_config, weights))
    except InputError:
        raise
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"The model {model.name} is damaged: {error}.") from error
    return policies


def _network_of(model: Model) -> UserCode:
    if model.network is None:
        raise InputError(
            f"The model {model.name} holds the weights of a network of your own. Give that again, "
            "as --network module:Class."
        )
    return model.network


def with_policies(model: Model, policies: list[Policy]) -> Model:
    """The model with these decisions in place of its own."""
    learned = model_of(policies)
    others = {n: w for n, w in model.weights.items() if n.partition(".")[0] not in DECISIONS}
    architecture = {**model.architecture, **learned.architecture}
    weights = {**others, **learned.weights}
    return replace(model, architecture=architecture, weights=weights, network=learned.network)


def model_of(policies: list[Policy], settings: dict[str, Any] | None = None) -> Model:
    return Model(
        name="milp",
        problem="milp",
        architecture={
            "kind": "scip",
            "decisions": {p.decision: p.scorer_config.describe() for p in policies},
        },
        weights={f"{p.decision}.{name}": w for p in policies for name, w in p.weights.items()},
        settings=settings or {},
        network=next(filter(None, (p.scorer_config.network for p in policies)), None),
    )
