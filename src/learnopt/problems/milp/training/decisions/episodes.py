"""Playing one solve with a scorer, in any process. Nothing here needs torch."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Event
from typing import Any, NamedTuple

import numpy as np

from learnopt.backends.scip.parameters import LEAN, parse_settings
from learnopt.backends.scip.session import Session
from learnopt.core.arrays import Floats, Ints
from learnopt.core.budget import Budget
from learnopt.decode.scorer import Observation
from learnopt.problems.milp.decisions.policy import DECISIONS, Policy
from learnopt.problems.milp.decisions.protocol import Choice, Decision
from learnopt.problems.milp.decisions.warm_up import warm_up
from learnopt.problems.milp.training.corpus import Entry, opened
from learnopt.problems.milp.training.decisions.open_nodes import summarise_open_nodes
from learnopt.problems.milp.training.decisions.trajectory import Mark, Trajectory

Act = Callable[[Decision, Observation], Choice]


@dataclass(frozen=True)
class EpisodeSpec:
    """An episode to play."""

    entry: Entry
    settings: Mapping[str, Any]
    policy: Policy
    others: tuple[Policy, ...]
    """The other decisions, which are already learned."""
    seed: int
    stop: Event | None = None
    epsilon: float = 0.0
    label_share: float = 0.0
    """The share of states that the expert is asked about, and then followed in."""
    favourites: int = 0
    """The expert rates this many of the scorer's best candidates,"""
    outsiders: int = 0
    """and this many others."""
    keeps_states: bool = False
    summarises: bool = False
    """Whether each state that is kept gets a summary of the open nodes."""


class Episode(NamedTuple):
    marks: list[Mark]
    parents: list[int]
    states: list[Observation]
    summaries: list[Floats]
    actions: list[int]
    labelled: list[tuple[Observation, Floats]]
    unfinished: set[int]
    growth: float
    """1 if the solve ended, or else SCIP's estimate of how many times larger the tree would get."""
    strong_iterations: int = 0
    """Those of strong branching's LPs, which the counters leave out."""


def lean_settings(decision: str) -> dict[str, Any]:
    """What episodes are usually played under. A cut selector needs cuts to choose from."""
    return parse_settings({**LEAN, "separating/emphasis": "fast"} if decision == "cut" else LEAN)


@contextmanager
def recording(
    entry: Entry, settings: Mapping[str, Any], decision: str, graph: bool, act: Act, stop: Event
) -> Iterator[tuple[Session, Trajectory]]:
    """A session, ready to optimize, in which `act` makes one kind of decision."""
    instance = opened(entry)
    warm_up(graph)
    with instance.opened(Budget(stop=stop), settings) as session:
        trajectory = Trajectory(session)

        def choose(asking: Decision) -> Choice:
            observation = asking.observe(graph)
            if observation is None:
                return None
            trajectory.decide()
            return act(asking, observation)

        DECISIONS[decision](session.model, choose, session.guard)
        yield session, trajectory


def play(spec: EpisodeSpec) -> Episode:
    player = _Player(spec)
    policy = spec.policy
    settings = {"randomization/randomseedshift": spec.seed % 2**31, **spec.settings}
    graph = policy.scorer_config.graph_width > 0
    stop = spec.stop or Event()
    with recording(spec.entry, settings, policy.decision, graph, player.act, stop) as recorder:
        session, trajectory = recorder
        for other in spec.others:
            other.install(session.model, session.guard)
        session.optimize()
        unfinished = trajectory.end()
        growth = _growth(session)
        strong_iterations = _strong_iterations(session)
    labelled = [(state, merits) for state, merits in player.labelled if np.ptp(merits) > 0]
    return Episode(
        trajectory.marks,
        trajectory.parents,
        player.states,
        player.summaries,
        player.actions,
        labelled,
        unfinished,
        growth,
        strong_iterations,
    )


def _growth(session: Session) -> float:
    if session.finished:
        return 1.0
    model = session.model
    searching = model.getStageName() == "SOLVING" and model.getNNodes()
    return max(2.0, model.getTreesizeEstimation() / model.getNNodes() if searching else 0.0)


def _strong_iterations(session: Session) -> int:
    has_searched = session.model.getStageName() in ("SOLVING", "SOLVED")
    return int(session.model.getNStrongbranchLPIterations()) if has_searched else 0


class _Player:
    def __init__(self, spec: EpisodeSpec) -> None:
        self.spec = spec
        self.scorer = spec.policy.scorer()
        self.rng = np.random.default_rng(spec.seed)
        self.states: list[Observation] = []
        self.summaries: list[Floats] = []
        self.actions: list[int] = []
        self.labelled: list[tuple[Observation, Floats]] = []

    def act(self, decision: Decision, state: Observation) -> Choice:
        scores = self.scorer(state)
        action = int(scores.argmax())
        if self.rng.random() < self.spec.epsilon:
            action = int(self.rng.integers(len(scores)))
        if self.rng.random() < self.spec.label_share:
            rated = self._to_rate(scores)
            merits = decision.advise(rated)
            self.labelled.append((state.only(rated), merits))
            return int(rated[merits.argmax()])
        if self.spec.keeps_states:
            self.states.append(state)
            self.actions.append(action)
            if self.spec.summarises:
                self.summaries.append(summarise_open_nodes(decision.scip))
            # An agent learns what it costs to branch on a candidate, so SCIP must not overrule it.
            return action
        return self.spec.policy.scorer_config.choice(scores)

    def _to_rate(self, scores: Floats) -> Ints:
        """Rating a candidate takes two LPs, and the order of the poor ones hardly matters."""
        ranked = np.argsort(-scores, kind="stable")
        favourites, rest = np.split(ranked, [self.spec.favourites])
        return np.concatenate([favourites, self.rng.permutation(rest)[: self.spec.outsiders]])
