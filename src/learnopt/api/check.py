"""Scoring a solution that someone else made."""

from os import PathLike
from typing import Any

from learnopt.api.problems import spec_of
from learnopt.api.read import as_instance
from learnopt.core.errors import InputError
from learnopt.core.result import Check, Result
from learnopt.core.spec import Solutions
from learnopt.io.source import Source


def check(
    instance: Any, solution: Any, *, options: str | PathLike[str] | None = None, **keywords: Any
) -> Check:
    """A solution's objective, and each rule that it breaks. The keywords are those of `read`.

    The solution is a file or frame as `output` writes it, a Result, or a Result's `solution`.
    """
    instance = as_instance(instance, keywords, options)
    return _solutions(instance).check_solution(instance, solution_in(solution, instance))


def solution_in(given: Any, instance: Any) -> Any:
    if isinstance(given, Result):
        if given.solution is None:
            raise InputError(f"The result of {given.name} has no solution: it is {given.status}.")
        return given.solution
    source = Source(given)
    return given if source.is_object else _solutions(instance).read_solution(instance, source)


def _solutions(instance: Any) -> Solutions[Any]:
    spec = spec_of(instance.problem)
    if spec.solutions is None:
        raise InputError(f"Solutions of {spec.plural} cannot be read or checked.")
    return spec.solutions()
