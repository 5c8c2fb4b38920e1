"""One solve on behalf of a modelling tool: all that the solver objects share."""

import io
import logging
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, redirect_stderr
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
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
from learnopt.io.text import printable
from learnopt.problems.milp.instance import MILP
from learnopt.problems.milp.options import ProgramOptions
from learnopt.problems.milp.solve.analysis import EXTRA_SECONDS, duals_of
from learnopt.problems.milp.solve.method import named_backend
from learnopt.problems.milp.solve.warm_start import Start
from learnopt.solvers.recording import record

if TYPE_CHECKING:
    from learnopt.backends.highs.duals import Duals

logger = logging.getLogger("learnopt")

_KEYWORDS = (*ProgramOptions.declared(), "output", "record")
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
        return "duals" in self.result.extras or not self.has_integers

    @cached_property
    def duals(self) -> "Duals | None":
        """With the integers fixed. They are found on first use."""
        from learnopt.backends.highs.duals import Duals

        if self.result.extras.get("duals") is not None:
            prices = self.result.duals, self.result.reduced_costs
            return Duals(*(np.array(list(each.values())) for each in prices))
        if self.values is None or not (self.has_integers or self.ending == "optimal"):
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
    if not isinstance(keywords.get("record") or "", str | PathLike):
        raise InputError(f"record is the path of a folder, not {keywords['record']!r}.")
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
    folder = keywords.pop("record", None)
    if start is not None and len(start) and "initial" not in keywords:
        keywords["initial"] = Start(np.array(start, float), start_is_guess)
    if log_to:
        streams = [*log_to, *([sys.stderr] if keywords.get("log") else [])]
        keywords["log"] = True
    with redirect_stderr(_Copying(streams)) if log_to else nullcontext():
        result = solve(instance, **keywords)
    solved = Solved(instance, result)
    if result.reason and (solved.ending == "error" or result.status in ("infeasible", "feasible")):
        logger.warning(printable(f"{instance.name}: {result.reason}"))
    if folder is not None:
        record(Path(folder), instance, result)
    return solved


def _merged(keywords: Mapping[str, Any], options: Given, limits: dict[str, Any]) -> dict[str, Any]:
    merged = dict(keywords)
    settings = dict(pairs(merged.pop("set", None)))
    for name, value in pairs(options):
        if name == "set":
            settings |= pairs(value)
        else:
            (merged if name in _KEYWORDS else settings)[name] = value
    if "absolute_gap" in limits:
        settings["limits/absgap"] = limits.pop("absolute_gap")
    if limits.get("time_limit") == 0:
        limits["time_limit"] = _NO_TIME
    merged = checked_keywords(merged | limits | {"set": settings or None})
    # With nothing learned to use, HiGHS is the back end that takes arrays at once.
    if merged.get("model", "none") == "none":
        merged.setdefault("method", named_backend(ProgramOptions.among(merged)) or "highs")
    return merged


class _Copying(io.TextIOBase):
    """Stands in for standard error, where the back ends write their logs."""

    def __init__(self, streams: Sequence[TextIO]) -> None:
        self.streams = streams

    def write(self, text: str) -> int:
        for stream in self.streams:
            stream.write(text)
            stream.flush()
        return len(text)
