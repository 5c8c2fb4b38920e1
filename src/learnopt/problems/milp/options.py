"""The options of integer programs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

from learnopt.core.errors import InputError
from learnopt.core.options import (
    GenerateOptions,
    Options,
    SolveOptions,
    TrainOptions,
    at_least,
    check_gap,
    option,
)
from learnopt.core.user_code import UserCode, users_callable


def _check_folder(name: str, value: object) -> None:
    if not isinstance(value, str | PathLike):
        raise InputError(f"{name} is the path of a folder, not {value!r}.")


@dataclass(frozen=True)
class SolverSettings(Options):
    """What both solving and training pass to the back end."""

    gap: float | None = option(
        "FRACTION", "Stop this near to the bound.", float, lambda _, gap: check_gap(gap)
    )
    set: Mapping[str, object] | Sequence[str] | None = option(
        "NAME=VALUE", "A parameter of SCIP or HiGHS. It may be repeated.", list[str]
    )


@dataclass(frozen=True)
class ProgramOptions(SolverSettings, SolveOptions):
    branching: UserCode | None = option(
        "MODULE:FUNCTION", "Your own branching rule, for SCIP.", str, users_callable
    )
    network: UserCode | None = option(
        "MODULE:CLASS", "Your own network, which --model was trained with.", str, users_callable
    )
    log: bool | None = option("", "Print the solver's own log on standard error.", bool)
    duals: bool | None = option("", "Add duals and reduced costs, with the integers fixed.", bool)
    explain: bool | None = option("", "If it is infeasible, name what cannot all hold.", bool)
    record: str | PathLike[str] | None = option(
        "FOLDER", "Keep the program and its solution there, for train.", str, _check_folder
    )


@dataclass(frozen=True)
class ProgramTrainOptions(SolverSettings, TrainOptions):
    cluster: str | None = option("ADDRESS", "Run on this Ray cluster, given as HOST:PORT.")
    decision: str | None = option("branch|node|cut", "Learn only this decision.")
    reward: Any = option(
        "NAME|MODULE:CLASS",
        "What an agent earns: nodes, subtree-size, time, lp-iterations, bounds or your own.",
    )
    """In Python, also a Reward."""
    network: UserCode | None = option(
        "MODULE:CLASS", "Your own torch module, for an agent or imitation.", str, users_callable
    )


@dataclass(frozen=True)
class FamilyOptions(GenerateOptions):
    plant: int | None = option(
        "N", "Which plant the days of commitment, lotsizing or network are of.", int, at_least(0)
    )
