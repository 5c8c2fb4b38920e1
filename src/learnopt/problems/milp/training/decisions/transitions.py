"""The two ways to read an episode: along the solver's steps, or down its tree."""

from collections import defaultdict

from learnopt.learn.rl.replay import Transition
from learnopt.problems.milp.training.decisions.episodes import Episode
from learnopt.problems.milp.training.decisions.rewards import Reward
from learnopt.problems.milp.training.decisions.trajectory import payments


def step_by_step(episode: Episode, reward: Reward) -> list[Transition]:
    """The slides' target. A state's successor is the next one, wherever in the tree that is."""
    paid: dict[int, float] = defaultdict(float)
    for mark, amount in payments(episode.marks, reward):
        paid[mark.latest] += amount
    states = episode.states
    # The last state of a solve that was cut short is not terminal: its future is unknown.
    known = len(states) - (episode.growth > 1)
    return [
        Transition(
            states[step],
            episode.actions[step],
            paid[step],
            successors=tuple(states[step + 1 : step + 2]),
            summaries=tuple(episode.summaries[step : step + 2]),
        )
        for step in range(known)
    ]


def by_subtree(episode: Episode, reward: Reward) -> list[Transition]:
    """A branching is paid for the work at its children, and its successors are their branchings."""
    paid: dict[int, float] = defaultdict(float)
    for mark, amount in payments(episode.marks, reward):
        paid[mark.owner] += amount
    children = defaultdict(list)
    for state, parent in zip(episode.states, episode.parents, strict=True):
        children[parent].append(state)
    return [
        Transition(state, episode.actions[step], paid[step], tuple(children[step]))
        for step, state in enumerate(episode.states)
        if step not in episode.unfinished
    ]


TARGETS = {"subtree": by_subtree, "step": step_by_step}
