"""What the sheets leave open, asked in one error with the options that settle it."""

import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from learnopt.core.errors import InputError
from learnopt.io.text import printable


class Doubt(NamedTuple):
    message: str
    options: Sequence[str] = ()
    """Those that settle it as is most likely meant, as they are typed."""


def ask(doubts: Sequence[Doubt]) -> None:
    if not doubts:
        return
    lines = [doubt.message for doubt in doubts if doubt.message]
    if options := [option for doubt in doubts for option in doubt.options]:
        lines += ["Check these guesses, and add them to the command:", f"  {' '.join(options)}"]
    raise InputError("\n".join(lines))


def typed(flag: str, value: str) -> str:
    """In double quotes if it can be, since every shell takes those."""
    value = printable(value)
    return f"{flag} {shlex.quote(value)}" if re.search(r'["$`\\!]', value) else f'{flag} "{value}"'
