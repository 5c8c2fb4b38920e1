"""The `train` methods that learn one decision: imitation, and the four Q-learning agents."""

import math
from dataclasses import dataclass, replace
from functools import partial
from threading import Event
from typing import Any

import torch

from learnopt.core.budget import Budget, stop_on_interrupt
from learnopt.core.config import Run
from learnopt.core.errors import InputError, check_choice
from learnopt.core.model import Model
from learnopt.core.user_code import UserCode
from learnopt.evaluation.split import Split
from learnopt.learn.loop.trainer import fit
from learnopt.learn.loop.weights import weights_of
from learnopt.learn.rl.imitation import Imitation, ImitationConfig
from learnopt.learn.rl.q_learning import QConfig, QLearning
from learnopt.learn.rl.scorer import ScorerNetwork
from learnopt.parallel import Executor, open_executor
from learnopt.problems.milp.decisions.cut import NO_EXPERT
from learnopt.problems.milp.decisions.policy import (
    DECISIONS,
    Policy,
    ScorerConfig,
    model_of,
    policies_of,
)
from learnopt.problems.milp.decisions.shortlist import USUAL_LENGTH
from learnopt.problems.milp.decisions.warm_up import warm_up
from learnopt.problems.milp.generator import GENERAL_SIZES
from learnopt.problems.milp.learned.profile import Profile, with_profile
from learnopt.problems.milp.learned.settings import has_own_network, with_network
from learnopt.problems.milp.learned.tunable import checked_settings
from learnopt.problems.milp.options import ProgramOptions, ProgramTrainOptions
from learnopt.problems.milp.solve.method import settings_of
from learnopt.problems.milp.training.corpus import Entry, corpus_of, profile_of_corpus
from learnopt.problems.milp.training.decisions.episodes import lean_settings
from learnopt.problems.milp.training.decisions.experience import ExperienceConfig, ScipExperience
from learnopt.problems.milp.training.decisions.rewards import Reward, bounds, find_reward
from learnopt.problems.milp.training.decisions.transitions import TARGETS

_TEST_SHARE = 0.1
_TEST_SECONDS = 60.0
"""For a run with no time limit."""


@dataclass(frozen=True)
class ImitationSettings(ImitationConfig, ExperienceConfig):
    pass


@dataclass(frozen=True)
class QSettings(QConfig, ExperienceConfig):
    pass


Settings = ImitationSettings | QSettings


def usual_config(method: str, decision: str, warm: bool) -> Settings:
    """`warm` says that the decision starts from trained weights."""
    config: Settings = ImitationSettings() if method == "imitation" else QSettings()
    if decision != "branch":
        # What a node or a cut was worth shows only when the solve ends.
        config = replace(config, target="step", episode_nodes=1000, reuse=10.0)
    if warm:
        config = replace(config, learning_rate=1e-3)
    if warm and isinstance(config, QSettings):
        # Wild episodes, or the errors of a fresh value network, would wreck good weights.
        config = replace(config, epsilon=0.1, anchor=0.02, settling_steps=500)
    return config


def stopping_rule(run: Run) -> dict[str, Any]:
    """The user's --set, --gap and --instance-time-limit, as SCIP parameters."""
    options = ProgramTrainOptions.among(run.options)
    rule = settings_of(ProgramOptions(set=options.set, gap=options.gap))
    if options.instance_time_limit is not None:
        rule["limits/time"] = min(options.instance_time_limit, rule.get("limits/time", math.inf))
    return rule


@dataclass(frozen=True)
class DecisionTrainer:
    corpus: Split[Entry]
    executor: Executor
    stop: Event
    profile: Profile | None = None

    def train(
        self, method: str, decision: str, config: Settings, run: Run, reward: Reward | None = None
    ) -> Model:
        """The model keeps the settings and the other decisions of `run.init`."""
        init = run.init or model_of([])
        rule = stopping_rule(run)
        base = with_profile(model_of(policies_of(init), init.settings), self.profile)
        scorer_config = _scorer_config(
            config, decision, base, ProgramTrainOptions.among(run.options).network
        )
        if not checked_settings(base) and config.lean:
            rule = lean_settings(decision) | rule
        warm_up(scorer_config.graph_width > 0)
        whole = run.options.time_limit
        share = _TEST_SHARE * bool(config.test_instances)
        limit = whole and whole * (1 - share)
        source = ScipExperience(
            *(self.corpus, decision, scorer_config, base, rule, config, self.executor),
            budget=Budget(limit, self.stop),
            test_seconds=whole * share if whole else _TEST_SECONDS,
            reward=reward or find_reward("nodes" if decision == "branch" else "time"),
        )
        run = replace(run, options=replace(run.options, time_limit=limit), threads=1)
        fresh = source.initial_weights is None
        if isinstance(config, QSettings):
            return fit(partial(QLearning, method, source, config), config, run, self.stop, fresh)
        return fit(partial(Imitation, source, config), config, run, self.stop, fresh)


def train_decision(run: Run) -> Model:
    options = ProgramTrainOptions.among(run.options)
    method = str(options.method)
    decision = options.decision or "branch"
    check_choice("--decision", decision, DECISIONS)
    if method == "imitation" and options.reward is not None:
        raise InputError("--reward does not apply to imitation, which copies an expert.")
    if method == "imitation" and not options.resume and {"target", "open_nodes"} & {*run.settings}:
        raise InputError(
            "--config: target and open_nodes do not apply to imitation, which copies an expert. "
            "Choose an agent, such as --method ddqn-per."
        )
    if method == "imitation" and decision == "cut":
        raise InputError(NO_EXPERT)
    warm = decision in run.identity.get("init", {}).get("decisions", {})
    if options.network is not None and run.init and has_own_network(run.init):
        run = replace(run, init=with_network(run.init, options.network))
    config = usual_config(method, decision, warm)
    if run.source == "milp" and decision == "branch":
        config = _for_any_program(config)
    config = run.configure(config)
    check_choice("target in --config", config.target, TARGETS if decision == "branch" else ["step"])
    reward = None if options.reward is None else find_reward(options.reward)
    if decision == "branch" and isinstance(config, QSettings):
        config = run.configure(_for_target(config, reward, options.steps))
    if options.network is not None or decision in _with_own_network(run.init):
        config = _for_own_network(config, run)
    corpus = corpus_of(run.source, run.test, config.size, run.seed, least=1)
    # One worker is this process, which has nothing else to do while it waits for an episode.
    alone = options.cluster is None and (options.workers or 1) == 1
    with (
        stop_on_interrupt() as stop,
        open_executor(0 if alone else options.workers, options.cluster, stop) as executor,
    ):
        trainer = DecisionTrainer(corpus, executor, stop, profile_of_corpus(run.source, corpus))
        return trainer.train(method, decision, config, run, reward)


def _for_any_program(config: Settings) -> Settings:
    """The general model's guesses are checked, and every family has a say in its validation."""
    families = len(GENERAL_SIZES)
    return replace(
        config, shortlist=USUAL_LENGTH, validation_instances=families, test_instances=families
    )


def _for_target(config: QSettings, reward: Reward | None, steps: int | None) -> QSettings:
    """The defaults that a branching agent's target and reward call for."""
    if config.target == "subtree" and reward is bounds:
        # A larger subtree closes more of the gap, so a sum over it would pay for bad branchings.
        return replace(config, gamma=0.0, feature_noise=0.7)
    if config.target == "step":
        # A choice moves the whole tree's value far less than a new incumbent or the end does.
        config = replace(config, feature_noise=0.7, error_clip=3.0, spread=0.005)
        return replace(config, settling_steps=min(500, steps // 3) if steps else 500)
    return config


def _with_own_network(model: Model | None) -> list[str]:
    return [p.decision for p in policies_of(model) if p.scorer_config.network] if model else []


def _for_own_network(config: Settings, run: Run) -> Settings:
    """A user's module has its own sizes, and no value of the state that could be learned first."""
    for name in ("width", "graph_width", "spread", "settling_steps"):
        if name in run.settings:
            raise InputError(f"--config: {name} does not apply to a --network of your own.")
    return replace(config, settling_steps=0) if isinstance(config, QSettings) else config


def untrained(seed: int = 0) -> Model:
    """The branching weights that a run with this seed starts from."""
    scorer_config = _scorer_config(QSettings(), "branch", model_of([]))
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        weights = weights_of(ScorerNetwork(scorer_config.shape("branch")))
    return model_of([Policy("branch", scorer_config, weights)])


def _scorer_config(
    config: ExperienceConfig, decision: str, base: Model, network: UserCode | None = None
) -> ScorerConfig:
    """A decision that `base` has keeps its network."""
    check_choice("network in --config", config.network, ("features", "graph"))
    handover = (config.handover_depth, config.handover_nodes) if decision == "branch" else (0, 0)
    widths = 0 if network else config.width, config.graph_width * (config.network == "graph")
    for policy in policies_of(base):
        if policy.decision == decision:
            if network and not policy.scorer_config.network:
                raise InputError(
                    f"--network cannot start from --init's built-in {decision} network."
                )
            network = policy.scorer_config.network
            widths = policy.scorer_config.width, policy.scorer_config.graph_width
    scorer_config = ScorerConfig(*widths, *handover, network, config.shortlist)
    try:
        scorer_config.shape(decision)
    except ValueError as error:
        raise InputError(f"--config: {error}.") from None
    return scorer_config
