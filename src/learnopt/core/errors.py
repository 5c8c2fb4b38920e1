"""The errors that a user can put right."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec

_EXTRA_OF_PACKAGE = {
    **dict.fromkeys(("torch", "tensorboard", "gymnasium"), "train"),
    **dict.fromkeys(("elkai", "fast_tsp", "ortools", "pyvrp", "hygese", "vroom"), "bench"),
    **dict.fromkeys(("osrm", "osmium", "platformdirs"), "roads"),
    "ray": "cluster",
}


class InputError(ValueError):
    """A file, value or option is wrong. The message names the place, the cause and the way out."""


class MissingExtraError(ImportError):
    """An optional dependency is not installed."""

    def __init__(self, package: str) -> None:
        extra, where = _EXTRA_OF_PACKAGE[package], "In learnopt's folder"
        if extra == "roads" and sys.version_info < (3, 12):
            where = (
                f"It needs Python 3.12 or later, and this is 3.{sys.version_info.minor}. "
                "With that Python, in learnopt's folder"
            )
        super().__init__(
            f'This needs {package}, which is not installed. {where}, run: pip install ".[{extra}]"'
        )


def require(package: str) -> None:
    """Stop with the install command unless an optional package is there."""
    if find_spec(package) is None:
        raise MissingExtraError(package)


@contextmanager
def naming_extras() -> Iterator[None]:
    """Give a missing optional dependency's install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        if package in _EXTRA_OF_PACKAGE:
            raise MissingExtraError(package) from None
        raise


def check_choice(what: str, given: str, choices: Iterable[str]) -> None:
    """Refuse a value that is not one of the choices, and list them."""
    names = list(choices)
    if given not in names:
        raise InputError(f"Unknown {what} {given!r}. Choose from: {', '.join(names)}.")
