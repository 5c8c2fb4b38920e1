"""The options that say what a table's columns mean, and which of its rows count."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from learnopt.core.errors import InputError
from learnopt.core.options import ReadOptions, entries_of, option

EVERY_OTHER = "*"


@dataclass(frozen=True)
class TableOptions(ReadOptions):
    role: str | Sequence[str] | Mapping[str, str] | None = option(
        "COLUMN=ROLE",
        'Read a column as if it had this name, as the label, or as a note. "*=note" carries along '
        "all that have no role. It may be repeated.",
        list[str],
    )
    where: str | Sequence[str] | Mapping[str, object] | None = option(
        "COLUMN=A,B",
        "Keep the rows that have one of these cells, or with != the others. It may be repeated.",
        list[str],
    )

    @property
    def roles(self) -> dict[str, str]:
        """By column. Of two for one column, the last counts."""
        roles = {column: str(role).strip() for column, role in _pairs("--role", self.role, "ROLE")}
        for column, role in roles.items():
            if not role:
                raise InputError(f"--role needs a role after {column}=, such as note.")
        if roles.get(EVERY_OTHER, "note") != "note":
            raise InputError('For every other column, --role takes only "*=note".')
        return roles

    @property
    def kept_cells(self) -> dict[str, list[object]]:
        """By column, the cells of --where. A text is one cell, or several between commas."""
        kept: dict[str, list[object]] = {}
        for column, given in _pairs("--where", self.where, "A,B"):
            cells = [given, *given.split(",")] if isinstance(given, str) else given
            kept.setdefault(column, []).extend(cells if isinstance(cells, Iterable) else [cells])
        return kept


def _pairs(flag: str, given: object, value: str) -> list[tuple[str, object]]:
    if isinstance(given, Mapping):
        return [(str(column).strip(), each) for column, each in given.items()]
    pairs: list[tuple[str, object]] = []
    for entry in map(str, entries_of(given)):
        # A name may hold an equals sign, as in `Priority (1=high)`.
        column, _, each = entry.rpartition("=")
        if not column.strip():
            raise InputError(f'{flag} takes "COLUMN={value}", not {entry!r}.')
        pairs.append((column.strip(), each))
    return pairs
