"""`learnopt solve`."""

from pathlib import Path
from typing import Annotated, Any

from learnopt.cli.command import Argument, Exit, Option
from learnopt.cli.options import Json, OptionsFile, by_problem
from learnopt.core.options import given_in

_OUTPUT = "Write the solution; a .json file gets what --json prints. For a batch, a folder. "
_OUTPUT += by_problem(lambda spec: spec.output_suffixes)
_PLOT = "Draw the solution. For a batch, a folder. " + by_problem(lambda s: s.plot_suffixes)


def solve(
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="Instance files, or folders of them.")
    ],
    as_json: Json = False,
    output: Annotated[str | None, Option(metavar="PATH", help=_OUTPUT)] = None,
    plot: Annotated[str | None, Option(metavar="PATH", help=_PLOT)] = None,
    options_file: OptionsFile = None,
    **options: Any,
) -> None:
    """Solve the instances in files. Ctrl-C gives the best solution so far."""
    from learnopt.api.options_file import with_options_file
    from learnopt.cli.batch import Batch

    typed = {**options, "output": output, "plot": plot, "json": as_json}
    options = with_options_file(options_file, given_in(typed), typed)
    output = options.pop("output", None)
    plot = options.pop("plot", None)
    as_json = options.pop("json", False)
    batch = Batch(options, as_json)
    batch.prepare(files, output, plot)
    raise Exit(batch.run())
