"""SCIP as the learners see it: episodes from the workers, validation, and the final test."""

import logging
import math
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from statistics import geometric_mean
from typing import Any

import numpy as np

from learnopt.core.budget import Budget
from learnopt.core.config import positive
from learnopt.core.model import Model
from learnopt.decode.scorer import Weights
from learnopt.evaluation.paired_runs import run_when_free, warn_of_crash
from learnopt.evaluation.split import Split
from learnopt.evaluation.statistics import shifted_geometric_mean, speedup
from learnopt.io.text import printable
from learnopt.learn.loop.trainer import Figures, StopTraining
from learnopt.learn.rl.experience import Example
from learnopt.learn.rl.replay import Transition
from learnopt.parallel import Crashed, Executor
from learnopt.problems.milp.decisions.policy import Policy, ScorerConfig, policies_of, with_policies
from learnopt.problems.milp.training.auto.evaluator import summary_of
from learnopt.problems.milp.training.auto.paired_run import PairedRun
from learnopt.problems.milp.training.corpus import Entry
from learnopt.problems.milp.training.decisions.episodes import Episode, EpisodeSpec, play
from learnopt.problems.milp.training.decisions.rewards import Reward
from learnopt.problems.milp.training.decisions.transitions import TARGETS

MOST_EMPTY_EPISODES = 40
"""After this many in a row with nothing to learn from, training ends."""


@dataclass(frozen=True)
class ExperienceConfig:
    size: int = 0
    """Zero stands for a family's small size."""
    lean: bool = True
    """Play without cuts, dear heuristics and restarts, unless --init has settings of its own."""
    network: str = "features"
    """Or `graph`."""
    width: int = positive(32)
    graph_width: int = positive(16)
    handover_depth: int = 0
    handover_nodes: int = 20_000
    shortlist: int = 0
    episode_nodes: int = positive(200)
    episode_seconds: float = positive(30.0)
    target: str = "subtree"
    open_nodes: bool = True
    """Whether branching's `step` target values a state by its open nodes."""
    label_share: float = positive(0.8)
    favourites: int = 6
    outsiders: int = positive(4)
    validation_states: int = positive(100)
    validation_instances: int = positive(8)
    validation_nodes: int = positive(1000)
    test_instances: int = 8


@dataclass
class ScipExperience:
    corpus: Split[Entry]
    decision: str
    scorer_config: ScorerConfig
    base: Model
    """The settings and the other decisions, which the trained model keeps."""
    rule: Mapping[str, Any]
    """The settings that episodes are played under, over those of `base`."""
    config: ExperienceConfig
    executor: Executor
    budget: Budget
    """For training. The test has `test_seconds` after it."""
    test_seconds: float
    reward: Reward
    _playing: deque[tuple[Entry, Future[Episode]]] = field(default_factory=deque)
    _empty_in_a_row: int = 0
    _any_experience: bool = False
    _stepped: bool = False

    def __post_init__(self) -> None:
        policies = {policy.decision: policy for policy in policies_of(self.base)}
        start = policies.pop(self.decision, None)
        self.initial_weights = start.weights if start else None
        self.shape = self.scorer_config.shape(self.decision)
        self._others = tuple(policies.values())

    def transitions(
        self, weights: Weights, epsilon: float, rng: np.random.Generator
    ) -> tuple[list[Transition], Figures]:
        config = self.config
        summarises = config.open_nodes and (self.decision, config.target) == ("branch", "step")
        episode = self._next(
            weights, rng, epsilon=epsilon, keeps_states=True, summarises=summarises
        )
        transitions = TARGETS[config.target](episode, self.reward) if episode else []
        self._note(bool(transitions))
        return transitions, {"episode_nodes": _tree_size(episode)} if episode else {}

    def examples(self, weights: Weights, rng: np.random.Generator) -> list[Example]:
        config = self.config
        labelling = {name: getattr(config, name) for name in ("favourites", "outsiders")}
        episode = self._next(weights, rng, label_share=config.label_share, **labelling)
        self._note(bool(episode and episode.labelled))
        return [Example(*labelled) for labelled in episode.labelled] if episode else []

    def held_out_examples(self, weights: Weights) -> list[Example]:
        """The expert leads, among random candidates, so that these favour no scorer."""
        config = self.config
        entries = self.corpus.validation[: config.validation_instances]
        limits = self._limits(math.ceil(2 * config.validation_states / len(entries)), 0.01)
        rated = 2 * (config.favourites + config.outsiders)
        specs = (
            self._spec(entry, weights, 0, limits, label_share=1.0, outsiders=rated)
            for entry in entries
        )
        return [Example(*pair) for episode in self._play_all(specs) for pair in episode.labelled]

    def note_step(self) -> None:
        self._stepped = True

    def validate(self, weights: Weights) -> Figures:
        """LP iterations follow the time closely, and are the same on any machine."""
        limits = self._limits(self.config.validation_nodes, 0.01)
        entries = self.corpus.validation[: self.config.validation_instances]
        episodes = list(self._play_all(self._spec(e, weights, 0, limits) for e in entries))
        work = [e.growth * _iterations(e) + 1 for e in episodes]
        return {
            "lp_iterations": geometric_mean(work or [1]),
            "nodes": shifted_geometric_mean([*map(_tree_size, episodes)] or [0], 10),
        }

    def test(self, weights: Weights) -> dict[str, Any]:
        """Against the same model without this decision, on the instances that time allows."""
        model = self.export(weights)
        budget = Budget(self.test_seconds, self.budget.stop)
        if self.decision not in model.architecture["decisions"]:
            return {"learned": f"nothing: no episode had a {self.decision} decision to learn from"}
        models = model, with_policies(self.base, list(self._others))
        seconds = min(self.config.episode_seconds, self.test_seconds / 2)
        runs = (
            (
                entry.name,
                PairedRun(entry, models, self.rule, seconds, budget.remaining, stop=budget.stop),
            )
            for entry in self.corpus.test[: self.config.test_instances]
            if not budget.exhausted
        )
        ended = run_when_free(self.executor, runs, warn_of_crash)
        ran = {name: solves[::-1] for name, solves in ended if len(solves) == len(models)}
        unfinished = [name for name, solves in ran.items() if not all(s.finished for s in solves)]
        if unfinished:
            names = printable(", ".join(unfinished))
            logging.getLogger("learnopt").warning(f"Unfinished in the test: {names}.")
        pairs = [solves for solves in ran.values() if any(s.finished for s in solves)]
        if not pairs:
            return {"unfinished": len(unfinished)} if unfinished else {}
        theirs, ours = zip(*pairs, strict=True)
        before, after = zip(*(summary_of([pair]).values for pair in pairs), strict=True)
        return {
            "instances": len(pairs),
            "unfinished": len(unfinished),
            "speedup": speedup(before, after).ratio,
            "nodes": shifted_geometric_mean([stats.nodes for stats in ours], 10),
            "nodes_without": shifted_geometric_mean([stats.nodes for stats in theirs], 10),
        }

    def export(self, weights: Weights) -> Model:
        """Weights that never took a step are random, and SCIP is better off without them."""
        learned = self._stepped or self.initial_weights is not None
        own = [Policy(self.decision, self.scorer_config, weights)] if learned else []
        return with_policies(self.base, [*self._others, *own])

    def _next(self, weights: Weights, rng: np.random.Generator, **how: Any) -> Episode | None:
        """Workers play ahead, and episodes are taken in order, so a seed fixes the run."""
        if self.budget.exhausted:
            raise StopTraining
        train = self.corpus.train
        workers = self.executor.workers
        limits = self._limits(self.config.episode_nodes, 0.1)
        limits["limits/time"] = min(limits["limits/time"], self.budget.remaining)
        while len(self._playing) < (1 if workers == 1 else 3 * workers):
            entry = train[int(rng.integers(len(train)))]
            seed = int(rng.integers(2**31))
            spec = self._spec(entry, weights, seed, limits, stop=self.budget.stop, **how)
            self._playing.append((entry, self.executor.submit(play, spec)))
        return _unless_crashed(*self._playing.popleft())

    def _note(self, has_experience: bool) -> None:
        self._any_experience |= has_experience
        self._empty_in_a_row = 0 if has_experience else self._empty_in_a_row + 1
        if self._empty_in_a_row >= MOST_EMPTY_EPISODES * (10 if self._any_experience else 1):
            raise StopTraining

    def _limits(self, most_nodes: int, share_of_run: float) -> dict[str, Any]:
        seconds = min(
            self.config.episode_seconds, share_of_run * (self.budget.time_limit or math.inf)
        )
        own_nodes = self.rule.get("limits/totalnodes", -1)
        return {
            "limits/totalnodes": most_nodes if own_nodes < 0 else min(most_nodes, own_nodes),
            "limits/time": min(seconds, self.rule.get("limits/time", math.inf)),
        }

    def _spec(
        self, entry: Entry, weights: Weights, seed: int, limits: Mapping[str, Any], **how: Any
    ) -> EpisodeSpec:
        settings = {**self.base.settings, **self.rule, **limits}
        policy = Policy(self.decision, self.scorer_config, weights)
        return replace(EpisodeSpec(entry, settings, policy, self._others, seed), **how)

    def _play_all(self, specs: Iterable[EpisodeSpec]) -> Iterator[Episode]:
        futures = [(spec.entry, self.executor.submit(play, spec)) for spec in specs]
        return filter(None, (_unless_crashed(*pair) for pair in futures))


def _unless_crashed(entry: Entry, future: Future[Episode]) -> Episode | None:
    try:
        return future.result()
    except Crashed as crash:
        warn_of_crash(entry.name, crash)
        return None


def _iterations(episode: Episode) -> int:
    return episode.marks[-1].counters.lp_iterations + episode.strong_iterations


def _tree_size(episode: Episode) -> float:
    return episode.growth * episode.marks[-1].counters.nodes
