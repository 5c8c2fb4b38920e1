"""A table's bad rows, reported together so that one round of corrections is enough."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from learnopt.core.errors import InputError

MOST_LISTED = 10
_MOST_REPEATED = 3
_MOST_NAMED = 20
_MOST_COUNTED = 10_000
_AT_ROW = re.compile(r"(.*?, (?:line|row) )(\d+): (.*)")


class Faults:
    """Collects errors, a line each. It raises at `check`, or as soon as there are too many."""

    def __init__(self, most: int = MOST_LISTED) -> None:
        self._most = most
        self._count = 0
        self._places: dict[tuple[str, str], dict[str, None]] = {}
        """By file and cause, the rows that have it."""

    def add(self, error: InputError) -> None:
        for message in str(error).split("\n"):
            found = _AT_ROW.fullmatch(message)
            key, row = ((found[1], found[3]), found[2]) if found else (("", message), "")
            self._places.setdefault(key, {})[row] = None
            self._count += 1
        if len(self._places) > self._most or self._count > _MOST_COUNTED:
            raise InputError(
                "\n".join([*self._messages()[: self._most], "There are more."])
            ) from None

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Keep the block's InputError for later, and go on after the block."""
        try:
            yield
        except InputError as error:
            self.add(error)

    def check(self) -> None:
        if self._places:
            raise InputError("\n".join(self._messages()))

    def _messages(self) -> list[str]:
        """A cause that many rows have is given once, with their count."""
        messages = []
        for (file, cause), (first, *others) in self._places.items():
            if len(others) < _MOST_REPEATED:
                messages += [f"{file}{row}: {cause}" if row else cause for row in (first, *others)]
                continue
            listed = ", ".join(others[:_MOST_NAMED])
            if len(others) > _MOST_NAMED:
                listed += ", ..."
            messages.append(
                f"{file}{first}: {cause} The same holds for {len(others):,} more: {listed}"
            )
        return messages


def refuse_all(errors: Iterable[InputError]) -> None:
    """Raise these errors as one, if there are any. Only the first few are ever made."""
    faults = Faults()
    for error in errors:
        faults.add(error)
    faults.check()
