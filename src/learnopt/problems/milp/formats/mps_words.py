"""The numbers and the names of an MPS file."""

import re

from learnopt.backends.scip.files import Unreadable
from learnopt.io.text import shown

_LONGEST_NAME = 255
NUMBER = re.compile(r"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:[ed][-+]?\d+)?|inf(?:inity)?)", re.I | re.A)


class Numbers(dict[str, float]):
    """Numbers by the way that they are written. Most come many times."""

    def __missing__(self, word: str) -> float:
        if not NUMBER.fullmatch(word):
            hint = " Write it with a decimal point." if "," in word else ""
            raise Unreadable(f"expected a number, not {shown(word)}.{hint}")
        self[word] = number = float(word.lower().replace("d", "e"))
        return number


def new_name(name: str, kind: str, taken: bool) -> str:
    if taken:
        together = ", or put its entries together" if kind == "column" else ""
        raise Unreadable(f"two {kind}s are named {shown(name)}. Rename one{together}.")
    if len(name) > _LONGEST_NAME:
        raise Unreadable(f"a name is over the limit of {_LONGEST_NAME} characters.")
    if name[0] == "$":
        raise Unreadable(f"$ begins a comment. Rename {shown(name)}.")
    return name


def no_such(kind: str, name: str) -> str:
    return f"there is no {kind} named {shown(name)}. Is it misspelt?"


def no_entries(line: str) -> str:
    return f"expected a column, then rows and numbers: {shown(line)}."


def unknown_section(word: str) -> str:
    return f"the section {shown(word)} is not supported. Is it misspelt?"
