"""Scoring a solution that someone else made."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

from learnopt.api.options_file import with_options_file
from learnopt.api.problems import CHECKING, option_names, spec_of
from learnopt.api.read import as_instance
from learnopt.core.errors import InputError
from learnopt.core.options import given_in, refuse_others
from learnopt.core.result import Check, Result
from learnopt.core.spec import Solutions
from learnopt.io.source import Source


def check(
    instance: Any, solution: Any, *, options: str | PathLike[str] | None = None, **keywords: Any
) -> Check:
    """A solution's objective, and each rule that it breaks. The keywords are those of `read`.

    The solution is a file or frame as `output` writes it, a Result, or a Result's `solution`.
    """
    instance = instance_to_check(instance, keywords, options)
    return _solutions(instance).check_solution(instance, solution_in(solution, instance))


def instance_to_check(
    source: Any, keywords: Mapping[str, Any], options_file: str | PathLike[str] | None
) -> Any:
    names = option_names(*CHECKING)
    reading = {name: value for name, value in keywords.items() if name not in names}
    instance = as_instance(source, reading, options_file)
    own = {name: value for name, value in keywords.items() if name in names}
    spec, checking = (
        spec_of(instance.problem),
        given_in(with_options_file(options_file, own, names)),
    )
    refuse_others(checking, spec.checking.declared(), spec.plural)
    return spec.as_checked(instance, spec.checking.among(checking)) if checking else instance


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
