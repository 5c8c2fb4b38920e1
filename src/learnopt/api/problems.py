"""The table of problems, and the options that they declare."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from learnopt.api.user_problem import USER_PROBLEM
from learnopt.core.errors import check_choice
from learnopt.core.options import Options, given_in
from learnopt.core.spec import ProblemSpec
from learnopt.problems.knapsack import spec as knapsack
from learnopt.problems.milp import spec as milp
from learnopt.problems.tsp import spec as tsp
from learnopt.problems.vrp import spec as vrp

if TYPE_CHECKING:
    from learnopt.problems.knapsack.instance import Knapsack
    from learnopt.problems.milp.instance import MILP
    from learnopt.problems.tsp.instance import TSP
    from learnopt.problems.vrp.model.instance import VRP

    BuiltInInstance = TSP | VRP | Knapsack | MILP
    """Only for editors and type checkers."""

Spec = ProblemSpec[Any]
Stage = Literal["reading", "reshaping", "solving", "checking", "generating", "training"]
"""The field of a spec that holds a class of options."""
READING: tuple[Stage, ...] = ("reading", "reshaping")
SOLVING: tuple[Stage, ...] = ("solving",)
CHECKING: tuple[Stage, ...] = ("checking",)
TRAINING: tuple[Stage, ...] = ("training",)

_SPECS: tuple[Spec, ...] = (vrp.SPEC, tsp.SPEC, milp.SPEC, knapsack.SPEC)
PROBLEMS = {spec.name: spec for spec in _SPECS}
"""In the order in which they may claim a file."""


def spec_of(problem: str) -> Spec:
    return PROBLEMS.get(problem, USER_PROBLEM)


def kinds() -> dict[str, Spec]:
    """What can be generated, and the problem of each."""
    return {kind: spec for spec in PROBLEMS.values() for kind in spec.kinds}


def option_classes(*stages: Stage) -> Iterable[tuple[Spec, type[Options]]]:
    return [(spec, getattr(spec, stage)) for stage in stages for spec in PROBLEMS.values()]


def option_names(*stages: Stage) -> Mapping[str, None]:
    classes: tuple[Any, ...] = tuple(each for _, each in option_classes(*stages))
    return _names_in(classes)


@cache
def _names_in(classes: tuple[type[Options], ...]) -> Mapping[str, None]:
    return dict.fromkeys(name for each in classes for name in each.declared())


def split_keywords(keywords: Mapping[str, Any], *groups: tuple[Stage, ...]) -> list[dict[str, Any]]:
    """The options that were given, by group of stages. A name that no problem has is refused."""
    names = [option_names(*group) for group in groups]
    for name in keywords:
        if not any(name in group for group in names):
            check_choice("option", name, (known for group in names for known in group))
    given = given_in(keywords)
    return [{name: value for name, value in given.items() if name in group} for group in names]
