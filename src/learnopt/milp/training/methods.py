"""The `train` methods that learn one decision: imitation, and the four Q-learning agents."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from learnopt.core.budget import Budget, stop_on_interrupt
from learnopt.core.config import Run
from learnopt.core.errors import InputError, check_choice
from learnopt.core.executor import open_executor
from learnopt.core.model import Model
from learnopt.core.options import SolveOptions
from learnopt.learn.imitation import Imitation, ImitationConfig
from learnopt.learn.loop import fit
from learnopt.learn.q_learning import QConfig, QLearning
from learnopt.milp.decisions.cut import NO_EXPERT
from learnopt.milp.method import settings_of
from learnopt.milp.policy import DECISIONS, Design, model_of, policies_of
from learnopt.milp.training.arena import ArenaConfig, ScipArena
from learnopt.milp.training.corpus import corpus_of
from learnopt.milp.training.rewards import find_reward
from learnopt.milp.training.transitions import TARGETS
from learnopt.milp.tunable import checked_settings
from learnopt.milp.warm_up import warm_up
from learnopt.scip.parameters import LEAN, parse_settings

_TEST_SHARE = 0.1


@dataclass(frozen=True)
class ImitationSettings(ImitationConfig, ArenaConfig):
    pass


@dataclass(frozen=True)
class QSettings(QConfig, ArenaConfig):
    pass


def q_defaults(decision: str, from_weights: bool) -> QSettings:
    """Good weights would be wrecked by the errors of a fresh value network, or by wild episodes."""
    config = QSettings(target="subtree" if decision == "branch" else "step")
    if from_weights:
        return replace(config, epsilon=0.1, spread=0.05, settling_steps=500, learning_rate=1e-3)
    return config


def imitation(run: Run) -> Model:
    if run.options.reward is not None:
        raise InputError("--reward does not apply to imitation, which copies an expert.")
    if run.options.decision == "cut":
        raise InputError(NO_EXPERT)
    config = run.configure(ImitationSettings())
    with _arena(run, config) as (arena, timed):
        return fit(partial(Imitation, arena, config), config, timed, arena.budget.stop)


def _q_learning(agent: str, run: Run) -> Model:
    decision = _decision(run)
    started_with = run.identity.get("init", {}).get("decisions", {})
    config = run.configure(q_defaults(decision, decision in started_with))
    check_choice("target in --config", config.target, TARGETS if decision == "branch" else ["step"])
    reward = find_reward(run.options.reward or ("nodes" if decision == "branch" else "time"))
    with _arena(run, config) as (arena, timed):
        arena.reward = reward
        return fit(partial(QLearning, agent, arena, config), config, timed, arena.budget.stop)


dqn = partial(_q_learning, "dqn")
ddqn = partial(_q_learning, "ddqn")
dqn_per = partial(_q_learning, "dqn-per")
ddqn_per = partial(_q_learning, "ddqn-per")


def stopping_rule(run: Run) -> dict[str, Any]:
    """The user's --set, --gap and --instance-time-limit, as SCIP parameters."""
    options = run.options
    rule = settings_of(SolveOptions(set=options.set, gap=options.gap))
    if options.instance_time_limit is not None:
        rule["limits/time"] = min(options.instance_time_limit, rule.get("limits/time", 1e20))
    return rule


def design_of(config: ArenaConfig, decision: str, base: Model) -> Design:
    """A decision that `base` has keeps its network."""
    check_choice("network in --config", config.network, ("features", "graph"))
    handover = (config.handover_depth, config.handover_nodes) if decision == "branch" else (0, 0)
    widths = config.width, config.graph_width * (config.network == "graph")
    for policy in policies_of(base):
        if policy.decision == decision:
            widths = policy.design.width, policy.design.graph_width
    design = Design(*widths, *handover)
    try:
        design.shape(decision)
    except ValueError as error:
        raise InputError(f"--config: {error}.") from None
    return design


def _decision(run: Run) -> str:
    decision = run.options.decision or "branch"
    check_choice("--decision", decision, DECISIONS)
    return decision


@contextmanager
def _arena(run: Run, config: ArenaConfig) -> Iterator[tuple[ScipArena, Run]]:
    """The arena, and the run with the time that is left for the loop."""
    options, decision, base = run.options, _decision(run), run.init or model_of([])
    corpus = corpus_of(run.source, run.test, config.size, run.seed, least=1)
    design, rule = design_of(config, decision, base), stopping_rule(run)
    if config.lean and not checked_settings(base):
        lean = {**LEAN, "separating/emphasis": "fast"} if decision == "cut" else LEAN
        rule = parse_settings(lean) | rule
    warm_up(design.graph_width > 0)
    limit = options.time_limit and options.time_limit * (1 - _TEST_SHARE)
    test_seconds = options.time_limit * _TEST_SHARE if options.time_limit else float("inf")
    # One worker is this process: the learner has nothing to do while it waits for an episode.
    workers = 0 if (options.workers or 1) == 1 and not options.cluster else options.workers
    with stop_on_interrupt() as stop, open_executor(workers, options.cluster, stop) as executor:
        budget = Budget(limit, stop)
        arena = ScipArena(corpus, decision, design, base, rule, config, executor, budget)
        arena.test_seconds = test_seconds
        yield arena, replace(run, options=replace(options, time_limit=limit), threads=1)
