"""One solve on behalf of a modelling tool: all that the solver objects share."""

import io
import logging
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, redirect_stderr
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import numpy as np

from learnopt.api.solve import solve
from learnopt.backends.linear import LinearProgram
from learnopt.backends.settings import Given, pairs
from learnopt.core.arrays import Floats
from learnopt.core.errors import InputError, check_choice
from learnopt.core.options import given_in
from learnopt.core.result import Result
from learnopt.problems.milp.instance import MILP
from learnopt.problems.milp.options import ProgramOptions
from learnopt.problems.milp.output import write_instance
from learnopt.problems.milp.recording import write_beside_mps
from learnopt.problems.milp.solve.analysis import EXTRA_SECONDS, duals_of
from learnopt.problems.milp.solve.method import named_backend
from learnopt.problems.milp.solve.warm_start import Start

if TYPE_CHECKING:
    from learnopt.backends.highs.duals import Duals

logger = logging.getLogger("learnopt")

_KEYWORDS = (*ProgramOptions.declared(), "output")
_NO_TIME = 1e-9


@dataclass(frozen=True)
class Solved:
    """A result, as arrays in the order of the tool's own variables and constraints."""

    instance: MILP
    result: Result

    @property
    def program(self) -> LinearProgram:
        return self.instance.linear_part

    @property
    def has_integers(self) -> bool:
        return bool(self.program.integer.any())

    @property
    def ending(self) -> str:
        """A status that is proven, or else why it stopped, or `error`."""
        if self.result.status not in ("feasible", "unknown"):
            return self.result.status
        stopped_by = self.result.stopped_by
        if stopped_by in ("time", "interrupt", "limit"):
            return stopped_by
        if self.values is None:
            return "error"
        return "gap" if stopped_by == "gap" else "limit"

    @cached_property
    def values(self) -> Floats | None:
        solution = self.result.solution
        return None if solution is None else self.instance.values_of(solution)

    @property
    def duals_are_due(self) -> bool:
        """Tools give those of an LP unasked."""
        return "duals" in self.result.extras or (self.instance.is_linear and not self.has_integers)

    @cached_property
    def duals(self) -> "Duals | None":
        """With the integers fixed. They are found on first use."""
        from learnopt.backends.highs.duals import Duals

        if self.result.extras.get("duals") is not None:
            prices = self.result.duals, self.result.reduced_costs
            return Duals(*(np.array(list(each.values())) for each in prices))
        has_prices = self.instance.is_linear and (self.has_integers or self.ending == "optimal")
        if self.values is None or not has_prices:
            return None
        return duals_of(self.instance, self.values)

    @property
    def infeasibility_certificate(self) -> Floats | None:
        from learnopt.backends.highs.duals import dual_ray

        if self.ending != "infeasible" or self.has_integers:
            return None
        return dual_ray(self.program, EXTRA_SECONDS)


@contextmanager
def _in_the_tools_terms() -> Iterator[None]:
    """A script gives the back end's parameters as options, and has no `--set`."""
    try:
        yield
    except InputError as error:
        if "--set" not in str(error):
            raise
        message = str(error).replace("--set takes", "An option is")
        raise InputError(re.sub(r"--set:? ", "", message)) from None


def checked_keywords(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Refuse a wrong keyword where it is written, and not at the first solve."""
    for name in keywords:
        check_choice("option", name, _KEYWORDS)
    ProgramOptions.among(keywords)
    return given_in(keywords)


@_in_the_tools_terms()
def solve_program(
    instance: MILP,
    keywords: Mapping[str, Any],
    options: Given,
    *,
    start: Any = None,
    start_is_guess: bool = False,
    log_to: Sequence[TextIO] = (),
    **limits: float | None,
) -> Solved:
    """`keywords` are the solver object's. The tool's own `limits` and `options` win over them.

    An option is another keyword, or else a parameter of the back end. `start` has a value or None
    for each variable.
    """
    keywords = _merged(keywords, options, given_in(limits))
    # With nothing learned to use, HiGHS is the back end that takes arrays at once.
    if keywords.get("model", "none") == "none" and instance.is_linear:
        keywords.setdefault("method", named_backend(ProgramOptions.among(keywords)) or "highs")
    if start is not None and len(start) and "initial" not in keywords:
        keywords["initial"] = Start(np.array(start, float), start_is_guess)
    if log_to:
        streams = [*log_to, *([sys.stderr] if keywords.get("log") else [])]
        keywords["log"] = True
    with redirect_stderr(_Copying(streams)) if log_to else nullcontext():
        result = solve(instance, **keywords)
    solved = Solved(instance, result)
    if result.reason and (solved.ending == "error" or result.status in ("infeasible", "feasible")):
        instance.warn(result.reason)
    return solved


def keep_files(stem: Path, solved: Solved) -> list[Path]:
    """The program and its solution, for a tool's option to keep a solver's files."""
    paths = [stem.with_name(f"{stem.name}.mps")]
    write_instance(solved.instance, paths[0])
    solution_path = stem.with_name(f"{stem.name}.sol")
    if solved.result.solution is None:
        solution_path.unlink(missing_ok=True)
        return paths
    write_beside_mps(solved.instance, solved.result.solution, solution_path)
    return [*paths, solution_path]


def _merged(keywords: Mapping[str, Any], options: Given, limits: dict[str, Any]) -> dict[str, Any]:
    merged = dict(keywords)
    settings = dict(pairs(merged.pop("set", None)))
    for name, value in pairs(options):
        if name == "set":
            settings |= pairs(value)
        else:
            (merged if name in _KEYWORDS else settings)[name] = value
    for limit, setting in (("absolute_gap", "limits/absgap"), ("nodes", "limits/nodes")):
        if limit in limits:
            settings[setting] = limits.pop(limit)
    if limits.get("time_limit") == 0:
        limits["time_limit"] = _NO_TIME
    return checked_keywords(merged | limits | {"set": settings or None})


class _Copying(io.TextIOBase):
    """Stands in for standard error, where the back ends write their logs."""

    def __init__(self, streams: Sequence[TextIO]) -> None:
        self.streams = streams

    def write(self, text: str) -> int:
        for stream in self.streams:
            stream.write(text)
            stream.flush()
        return len(text)
