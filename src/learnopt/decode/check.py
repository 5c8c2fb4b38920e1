"""Checking a user's Problem, so that a slip gets a message and not a policy that fails to learn."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.core.errors import InputError
from learnopt.core.options import check_count
from learnopt.decode.problem import NO_CHOICE, Case, Problem, check_members

_ROWS = 7
_STEPS_PER_ITEM = 100


def check_problem(problem: Problem, size: int = 10) -> None:
    """Build random solutions, together and alone, and raise InputError at the first fault."""
    check_members(problem)
    check_count("size", size, least=1)
    checker, rng = _Checker(problem), np.random.default_rng(0)
    instances = [checker.call("generate", size, rng) for _ in range(_ROWS)]
    choices, costs = checker.walk(instances, rng)
    for row, instance in enumerate(instances):
        _, alone = checker.walk([instance], rng, choices[row])
        if not np.isclose(alone[0], costs[row], rtol=1e-5):
            raise checker.disagreement(f"costs {alone[0]:g}, not {costs[row]:g}")
    if hasattr(problem, "expert"):
        checker.place = "on a generated instance"
        solution = np.asarray(checker.call("expert", instances[0]))
        try:
            Case(problem, instances[0]).evaluate(solution)
        except (AssertionError, IndexError) as error:
            raise checker.fault("expert", f"gave choices that are no solution: {error}") from error


class _Checker:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.place = "at the start"
        self.shape: tuple[int, ...] = ()
        """The items and the features, once they are known."""

    def walk(
        self, instances: Sequence[Any], rng: np.random.Generator, script: Ints | None = None
    ) -> tuple[Ints, Floats]:
        """Choose at random, or by the script for one row. Returns the choices and the costs."""
        rows = len(instances)
        batch = "a batch of one" if rows == 1 else f"a batch of {rows}"
        self.place = f"in {batch}"
        state = self.call("start", instances)
        steps: list[Ints] = []
        while not (finished := self.array("finished", state, (rows,), "b")).all():
            allowed = self._look(state, finished)
            choices = np.where(finished, NO_CHOICE, (rng.random(allowed.shape) + allowed).argmax(1))
            if script is not None:
                choices = script[len(steps) : len(steps) + 1]
                if not len(choices) or choices[0] == NO_CHOICE or not allowed[0, choices[0]]:
                    raise self.disagreement("cannot be built again")
            if len(steps) > _STEPS_PER_ITEM * allowed.shape[1]:
                raise self.fault("finished", "is still False: does step() record the choice?")
            steps.append(choices)
            state = self.call("step", state, choices.copy())
            self.place = f"after {len(steps)} choices in {batch}"
        if not steps and script is None:
            raise self.fault("finished", "is True before any choice is made")
        return np.transpose(steps), self.array("cost", state, (rows,), "fiu")

    def _look(self, state: Any, finished: Bools) -> Bools:
        rows = len(finished)
        self.shape = self.shape or np.shape(self.call("features", state))[1:]
        if len(self.shape) != 2:
            raise self.fault("features", "must have the shape (rows, items, features)")
        self.array("features", state, (rows, *self.shape), "fiub")
        allowed: Bools = self.array("allowed", state, (rows, self.shape[0]), "b")
        if not (allowed.any(axis=1) | finished).all():
            raise self.fault("allowed", "gave an empty mask for a solution that is not finished")
        return allowed

    def array(self, method: str, state: Any, shape: tuple[int, ...], kinds: str) -> Any:
        array = np.asarray(self.call(method, state))
        if array.shape != shape:
            raise self.fault(method, f"gave the shape {array.shape}, not {shape}")
        if array.dtype.kind not in kinds:
            wanted = "booleans" if kinds == "b" else "numbers"
            raise self.fault(method, f"gave {array.dtype}, not {wanted}")
        if not np.isfinite(array).all():
            raise self.fault(method, f"gave {'NaN' if np.isnan(array).any() else 'infinity'}")
        return array

    def call(self, method: str, *arguments: Any) -> Any:
        try:
            result = getattr(self.problem, method)(*arguments)
        except Exception as error:
            raise self.fault(method, f"raised {type(error).__name__}: {error}") from error
        if result is None:
            raise self.fault(method, "returned nothing")
        return result

    def fault(self, method: str, what: str) -> InputError:
        text = f"{type(self.problem).__name__}.{method}(), {self.place}, {what}"
        return InputError(text if text.endswith(("?", ".")) else f"{text}.")

    def disagreement(self, what: str) -> InputError:
        return InputError(
            f"{type(self.problem).__name__}: in a batch of one, a solution from a larger batch "
            f"{what}. Does one row depend on another, or does step() change an instance?"
        )
