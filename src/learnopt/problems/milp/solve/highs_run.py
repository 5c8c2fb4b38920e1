"""One solve by HiGHS, plain or with a model's settings."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from learnopt.backends.highs import session
from learnopt.backends.highs.parameters import SAFE, parse_settings
from learnopt.backends.interface import Request, Run
from learnopt.core.budget import Budget
from learnopt.core.errors import InputError
from learnopt.core.model import Model
from learnopt.problems.milp.instance import MILP


@contextmanager
def run(instance: MILP, request: Request, budget: Budget) -> Iterator[Run]:
    instance.check_linear("HiGHS")
    if request.model is not None:
        request = replace(request, settings={**settings_in(request.model), **request.settings})
    yield session.run(instance.scaled, request, budget)


def settings_in(model: Model) -> dict[str, Any]:
    """A model from a stranger can change how long a solve takes, and nothing else."""
    settings = model.architecture.get("highs", {})
    if not isinstance(settings, dict):
        raise InputError(f"The model {model.name} is damaged: its settings for HiGHS.")
    if unsafe := settings.keys() - SAFE.keys():
        raise InputError(f"The model {model.name} sets {min(unsafe)!r}, which no model may set.")
    try:
        return parse_settings(settings)
    except InputError as error:
        cause = str(error).removeprefix("--set").lstrip(": ")
        raise InputError(f"The model {model.name} has a bad setting: {cause}") from None
