"""A solve's counters at each node and decision, and the decision that each stretch is due to."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from learnopt.backends.interface import relative_gap
from learnopt.backends.scip.plugins import on_each_node
from learnopt.backends.scip.session import Session
from learnopt.core.errors import InputError
from learnopt.problems.milp.training.decisions.rewards import Counters, Reward

NOBODY = -1


class Mark(NamedTuple):
    """The end of a stretch of work. Decisions are numbered from 0."""

    counters: Counters
    latest: int
    """The last decision before the stretch."""
    owner: int
    """The nearest decision among the ancestors of the stretch's node."""


class Trajectory:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.marks: list[Mark] = []
        self.parents: list[int] = []
        """For each decision, the owner of its node."""
        self._child_owners: dict[int, int] = {}
        """For each node's number, the owner of its children."""
        self._owner = NOBODY
        self._number = 0
        self._depth = 0
        self._nodes = 0
        self._restarted = 0
        on_each_node(session.model, self._enter, session.guard)

    def decide(self) -> None:
        """Note that a decision is made now."""
        self._mark()
        self._child_owners[self._number] = len(self.parents)
        self.parents.append(self._owner)

    def end(self) -> set[int]:
        """Close the last stretch. Returns the decisions with a child that was never finished."""
        self._mark()
        model = self.session.model
        unfinished = set(range(self._restarted))
        if model.getStageName() == "SOLVING":
            waiting = (node.getParent() for group in model.getOpenNodes() for node in group)
            unfinished |= {
                self._child_owners[node.getNumber()] for node in waiting if node is not None
            }
        elif model.getStageName() != "SOLVED":
            # It stopped in a restart, which had thrown the tree away.
            unfinished = set(range(len(self.parents)))
        return unfinished

    def _enter(self, node: Any) -> None:
        self._mark()
        parent = node.getParent()
        if parent is None:
            self._restarted = len(self.parents)
        self._owner = NOBODY if parent is None else self._child_owners[parent.getNumber()]
        self._number = node.getNumber()
        self._depth = node.getDepth()
        self._child_owners[self._number] = self._owner
        self._nodes += 1

    def _mark(self) -> None:
        model = self.session.model
        seconds = self.session.model.getSolvingTime()
        primal = self.session.best
        dual = self.session.bound
        gap = 0.0 if primal == dual else relative_gap(primal, dual)
        iterations = model.getNLPIterations() if self._nodes else 0
        counters = Counters(self._nodes, iterations, seconds, primal, dual, gap, self._depth)
        self.marks.append(Mark(counters, len(self.parents) - 1, self._owner))


def payments(marks: Sequence[Mark], reward: Reward) -> Iterator[tuple[Mark, float]]:
    """The reward for each stretch between marks."""
    for before, after in pairwise(marks):
        paid = float(reward(before.counters, after.counters))
        if not math.isfinite(paid):
            raise InputError(
                f"The reward gave {paid}, between {before.counters} and {after.counters}. It must "
                "be a finite number, even while a bound is infinite."
            )
        yield after, paid
