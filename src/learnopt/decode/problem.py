"""The protocol that every trainer and decoder of policies is written against."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.core.errors import InputError

NO_CHOICE = -1


class Problem(Protocol):
    """A problem whose solution is built by choosing one item at a time.

    An instance is any object. A state is any object that holds a batch of partial solutions, a
    row each, of instances with equally many items.

    Five more members are optional. `expert(instance)` returns good choices, in order, for
    supervised training to imitate. `network()` returns a torch module from features and what is
    allowed to logits. `local_view` gives compiled rollouts: see `decode.local.View`.
    `order_costs(instances, orders)` is for a problem whose solutions are all the orders of its
    items, and lets a GPU draw them whole. From (instances, count, items), it gives a cost a row.
    `symmetries`, of shape (count, features, features), are linear maps of the features that change
    no cost, the identity first. A pointer network's starts take them in turn.
    """

    name: str

    def generate(self, size: int, rng: np.random.Generator) -> Any:
        """A random instance with `size` items."""

    def start(self, instances: Sequence[Any]) -> Any:
        """The state in which nothing is chosen, with a row for each instance."""

    def features(self, state: Any) -> Floats:
        """Shape (rows, items, features), each of about unit size.

        The local policy reads them before every choice, and the pointer network only at the start.
        """

    def allowed(self, state: Any) -> Bools:
        """Shape (rows, items). A row that is not finished must allow something."""

    def step(self, state: Any, choices: Ints) -> Any:
        """The state after each row's choice, which is -1 in a finished row. May change `state`."""

    def finished(self, state: Any) -> Bools:
        """Shape (rows,)."""

    def cost(self, state: Any) -> Floats:
        """Shape (rows,), once all are finished. Lower is better."""


_MEMBERS = ("name", "generate", "start", "features", "allowed", "step", "finished", "cost")


def check_members(problem: object) -> None:
    if missing := [member for member in _MEMBERS if not hasattr(problem, member)]:
        raise InputError(
            f"{type(problem).__name__} is not a learnopt.Problem: it lacks {', '.join(missing)}."
        )


@dataclass(frozen=True, eq=False)
class Case:
    """One instance of a user's problem, for `learnopt.solve`."""

    definition: Problem
    instance: Any = field(repr=False)
    name: str = "case"

    def __post_init__(self) -> None:
        check_members(self.definition)

    @property
    def problem(self) -> str:
        return self.definition.name

    def evaluate(self, solution: Ints) -> float:
        """The cost of these choices, each of which must be allowed in its turn."""
        problem = self.definition
        state = problem.start([self.instance])
        for choice in solution:
            if problem.finished(state)[0]:
                raise AssertionError("the solution goes on after it is finished")
            allowed = problem.allowed(state)[0]
            if not 0 <= choice < len(allowed):
                raise AssertionError(f"{choice} is not an item")
            if not allowed[choice]:
                raise AssertionError(f"item {choice} is not allowed in its turn")
            state = problem.step(state, np.array([choice]))
        if not problem.finished(state)[0]:
            raise AssertionError("the solution is not finished")
        return float(problem.cost(state)[0])

    def labels_of(self, solution: Sequence[int]) -> list[str]:
        return list(map(str, solution))
