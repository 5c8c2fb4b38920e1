"""What the sheets leave open, asked in one error with the options that settle it."""

import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from learnopt.core.errors import InputError
from learnopt.io.text import printable
from learnopt.problems.vrp.options import FleetOptions

_Read = TypeVar("_Read")
_ANY_SPEED = 30


class Setting(NamedTuple):
    """An option, by its keyword, with its value."""

    name: str
    value: str

    def __str__(self) -> str:
        """In double quotes if it can be, since every shell takes those."""
        value = printable(self.value)
        quoted = shlex.quote(value) if re.search(r'["$`\\!]', value) else f'"{value}"'
        return f"--{self.name} {quoted}"


class Doubt(NamedTuple):
    message: str
    guesses: Sequence[Setting] = ()
    """They settle it as is most likely meant."""
    unknown: Sequence[Setting] = ()
    """They carry along columns of which there is no guess."""


class QuestionError(InputError):
    def __init__(self, doubts: Sequence[Doubt]) -> None:
        self.doubts = doubts
        lines = [doubt.message for doubt in doubts if doubt.message]
        guesses = [str(each) for doubt in doubts for each in doubt.guesses]
        unknown = [str(each) for doubt in doubts for each in doubt.unknown]
        if guesses:
            lines += ["Check these guesses, and add them to the command:", f"  {' '.join(guesses)}"]
        if unknown:
            verb = "give instead" if guesses else "give"
            lines.append(f"Only if no unknown column is a rule, {verb}:")
            lines.append(f"  {' '.join([*guesses, *unknown])}")
        super().__init__("\n".join(lines))

    def __reduce__(self) -> tuple[type[InputError], tuple[str]]:
        return InputError, (str(self),)


def ask(doubts: Sequence[Doubt]) -> None:
    if doubts:
        raise QuestionError(doubts)


def asking_once(read: Callable[[FleetOptions], _Read], options: FleetOptions) -> _Read:
    """A question also gets whatever would be asked, or be wrong, once it is answered as guessed."""
    try:
        return read(options)
    except QuestionError as question:
        doubts = list(question.doubts)
    if options.roads is not None:
        # Measuring the roads would take long, and tell nothing about the sheets.
        roads = dict.fromkeys(("roads", "profile", "slowdown", "max_off_road"))
        options = replace(options, speed=_ANY_SPEED, **roads)
    answered = _with_settings(options, doubts)
    try:
        if answered != options:
            read(answered)
    except QuestionError as further:
        doubts += [doubt for doubt in further.doubts if doubt not in doubts]
    except InputError as error:
        lines = [line for line in str(error).split("\n") if "--roads" not in line]
        if lines:
            doubts.append(Doubt("\n".join(["With these guesses, this is still wrong:", *lines])))
    raise QuestionError(doubts)


def _with_settings(options: FleetOptions, doubts: Sequence[Doubt]) -> FleetOptions:
    roles, kept, others = options.roles, options.kept_cells, {}
    for name, value in (each for doubt in doubts for each in (*doubt.guesses, *doubt.unknown)):
        if name == "role":
            roles |= FleetOptions(role=value).roles
        elif name == "where":
            for column, cells in FleetOptions(where=value).kept_cells.items():
                kept[column] = [*kept.get(column, ()), *cells]
        else:
            others[name] = value
    return replace(options, role=roles or None, where=kept or None, **others)  # type: ignore[arg-type]
