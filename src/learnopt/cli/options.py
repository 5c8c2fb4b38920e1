"""The command-line options that the problems declare, and the few that commands share."""

import inspect
from collections.abc import Callable, Collection, Iterator
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from learnopt.api.problems import PROBLEMS, Spec, Stage, option_classes
from learnopt.cli.command import Option
from learnopt.core import options as declared

Json = Annotated[bool, Option("--json", help="Print one JSON object a line, and nothing else.")]
OptionsFile = Annotated[
    Path | None,
    Option(
        "--options",
        metavar="FILE.toml",
        help="A file of options, a line each as NAME = VALUE. The command line wins.",
    ),
]

_CHOICES: dict[str, Callable[[Spec], Collection[str]]] = {
    "method": lambda spec: spec.methods,
    "format": lambda spec: spec.formats,
}


def by_problem(choices: Callable[[Spec], Collection[str]]) -> str:
    """For help: each problem's choices for an option."""
    specs = filter(choices, PROBLEMS.values())
    return " ".join(f"{spec.plural.capitalize()}: {', '.join(choices(spec))}." for spec in specs)


def with_options(
    command: Callable[..., None], stages: tuple[Stage, ...], left_out: Collection[str] = ()
) -> Callable[..., None]:
    """The command, with the options of these stages in place of its `**options`.

    Its own parameters come first, and take the place of any of the same name.
    """
    *own, _ = inspect.signature(command).parameters.values()
    names = {*left_out, *(parameter.name for parameter in own)}
    added = [each for each in _parameters(stages) if each.name not in names]

    @wraps(command)
    def run(**arguments: Any) -> None:
        command(**arguments)

    vars(run)["__signature__"] = inspect.Signature([*own, *added])
    return run


def _parameters(stages: tuple[Stage, ...]) -> Iterator[inspect.Parameter]:
    """Problems may give one name different meanings, but not different kinds of value."""
    users: dict[str, dict[declared.Option, list[str]]] = {}
    for spec, options in option_classes(*stages):
        for name, option in options.declared().items():
            users.setdefault(name, {}).setdefault(option, []).append(spec.plural)
    for name, meanings in users.items():
        lines = [_help(option.help, problems) for option, problems in meanings.items()]
        lines += [by_problem(_CHOICES[name])] if name in _CHOICES else []
        metavar, _, kind, _ = next(iter(meanings))
        shown = Option(declared.flag(name), metavar=metavar or None, help=" ".join(lines))
        annotation = Annotated[kind if kind is bool else kind | None, shown]  # type: ignore[valid-type]
        default = False if kind is bool else None
        yield inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
        )


def _help(text: str, problems: list[str]) -> str:
    if len(problems) == len(PROBLEMS):
        return text
    return f"{', '.join(problems).capitalize()}: {text[0].lower()}{text[1:]}"
