"""The options of knapsacks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from learnopt.core.options import option
from learnopt.io.tables.options import TableOptions


@dataclass(frozen=True)
class ItemOptions(TableOptions):
    capacity: float | str | Sequence[float | str] | Mapping[str, float | str] | None = option(
        "[NAME=]C", "A limit on the weight, or on the column NAME. It may be repeated.", list[str]
    )
