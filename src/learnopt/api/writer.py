"""What `Result.table`, `save` and `plot` do."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from learnopt.api.destinations import Destinations, PathLike, output_of, plot_of
from learnopt.core.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class InstanceWriter(NamedTuple):
    instance: Any
    inputs: Sequence[Path]

    def rows(self, result: Result) -> list[dict[str, Any]]:
        return output_of(self.instance).result_rows(self.instance, result)

    def save(self, result: Result, path: PathLike) -> None:
        self._write(result, path, None)

    def plot(self, result: Result, path: PathLike | None) -> "Figure | None":
        if path is None:
            return plot_of(self.instance).figure_of(self.instance, result)
        drawn: Figure | None = self._write(result, None, path)
        return drawn

    def _write(self, result: Result, output: PathLike | None, plot: PathLike | None) -> Any:
        (destination,) = Destinations(output, plot, self.inputs, batch=False).of(self.instance)
        return destination.write(result)
