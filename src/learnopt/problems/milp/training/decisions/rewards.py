"""What an agent is paid. A reward compares the solver's counters before and after some work."""

from typing import Any, NamedTuple, Protocol

from learnopt.core.errors import InputError, check_choice
from learnopt.core.user_code import load_user_code


class Counters(NamedTuple):
    """Where a solve stands."""

    nodes: int
    lp_iterations: int
    seconds: float
    primal: float
    """The incumbent's objective, which is infinite until there is one."""
    dual: float
    gap: float
    """Between the two bounds, from 0 to 1."""
    depth: int
    """Of the node in hand."""


class Reward(Protocol):
    """Asked about each stretch of a solve. A stretch never spans two nodes or two decisions, so the
    rewards can be summed along the solver's steps or over subtrees. More is better, at any scale.
    """

    def __call__(self, before: Counters, after: Counters) -> float: ...


def nodes(before: Counters, after: Counters) -> float:
    return before.nodes - after.nodes


def subtree_size(before: Counters, after: Counters) -> float:
    """Minus the size of each branching's subtree, paid as it grows: a node is in one a level."""
    return (before.nodes - after.nodes) * after.depth


def time(before: Counters, after: Counters) -> float:
    return before.seconds - after.seconds


def lp_iterations(before: Counters, after: Counters) -> float:
    return before.lp_iterations - after.lp_iterations


def bounds(before: Counters, after: Counters) -> float:
    """The gap that was closed. Every solve closes it all, so the discount makes sooner better."""
    return before.gap - after.gap


REWARDS: dict[str, Reward] = {
    "nodes": nodes,
    "subtree-size": subtree_size,
    "time": time,
    "lp-iterations": lp_iterations,
    "bounds": bounds,
}


def find_reward(given: Any) -> Reward:
    """From a name, `module:Class`, a class or a Reward."""
    if isinstance(given, str) and ":" not in given:
        check_choice("--reward", given, [*REWARDS, "module:Class"])
        return REWARDS[given]
    reward = load_user_code(given) if isinstance(given, str) else given
    reward = reward() if isinstance(reward, type) else reward
    if not callable(reward):
        raise InputError(f"--reward: {given} needs a method __call__(self, before, after).")
    found: Reward = reward
    return found
