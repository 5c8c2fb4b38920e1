"""`learnopt train`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from learnopt.api.problems import kinds
from learnopt.cli.command import Argument, Exit, Option
from learnopt.cli.messages import INTERRUPTED, showing_progress_lines, tell
from learnopt.cli.options import OptionsFile, by_problem
from learnopt.core.options import TrainOptions, given_in
from learnopt.io.text import printable

if TYPE_CHECKING:
    from learnopt.core.model import Model

_METHODS = TrainOptions.declared()["method"].help + " " + by_problem(lambda spec: spec.trainers)
_VERDICT = ("speedup", "low", "high", "kept")


def train(
    source: Annotated[
        str,
        Argument(
            help=f"A folder of your instances; one of {', '.join(kinds())}; a problem's name, such "
            "as milp, for its kinds together; or module:Class for your own problem."
        ),
    ],
    method: Annotated[str | None, Option(metavar="NAME", help=_METHODS)] = None,
    as_json: Annotated[bool, Option("--json", help="Print the report as JSON.")] = False,
    options_file: OptionsFile = None,
    **options: Any,
) -> None:
    """Train a model. Logs, checkpoints and the report go to a folder beside it."""
    from learnopt.api.train import train as train_model
    from learnopt.core.model import SUFFIX

    try:
        with showing_progress_lines():
            model = train_model(source, method=method, options=options_file, **given_in(options))
    except KeyboardInterrupt:
        tell("Interrupted. If a checkpoint was written, --resume goes on from it.")
        raise Exit(INTERRUPTED) from None
    path = options["output"] or Path(model.name + SUFFIX)
    if as_json:
        results = model.results
        verdict = {key: results[key] for key in _VERDICT} if "kept" in results else {}
        print(json.dumps({"model": str(path), **verdict, **model.describe()}))
    else:
        print(*map(printable, _summary(model, path)), sep="\n")


def _summary(model: "Model", path: Path) -> Iterator[str]:
    from learnopt.evaluation.report import headline, part_lines

    training, results = model.training, model.results
    if "kept" in results:
        yield headline(results)
        yield from (f"  {part}: {outcome}" for part, outcome in part_lines(results))
        yield from results["notes"]
        page = path.with_suffix(".run") / "report.html"
        yield f"Wrote {path} and {page} in {training['seconds']:,.0f} s."
        return
    yield f"Wrote {path} after {training['steps']:,} steps in {training['seconds']:,.0f} s."
    for name, value in results.items():
        yield f"  {name.replace('_', ' ')}: {f'{value:.5g}' if isinstance(value, float) else value}"
