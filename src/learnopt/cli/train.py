"""`learnopt train`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from learnopt.api.problems import kinds
from learnopt.cli.command import Argument, Exit, Option
from learnopt.cli.messages import INTERRUPTED, tell
from learnopt.cli.options import by_problem
from learnopt.io.text import printable

if TYPE_CHECKING:
    from learnopt.core.model import Model

_METHODS = by_problem(lambda spec: spec.trainers)
_VERDICT = ("speedup", "low", "high", "kept")


def train(
    source: Annotated[
        str,
        Argument(
            help=f"A folder of your instances; one of {', '.join(kinds())}; a problem's name, such "
            "as milp, for its kinds together; or module:Class for your own problem."
        ),
    ],
    output: Annotated[
        Path | None, Option(help="The model to write. By default, SOURCE.safetensors.")
    ] = None,
    method: Annotated[
        str | None,
        Option(help=f"By default, auto for a folder, and else the first. {_METHODS}"),
    ] = None,
    size: Annotated[int | None, Option(help="The size of generated instances.")] = None,
    time_limit: Annotated[float | None, Option(help="Seconds to train for.")] = None,
    steps: Annotated[int | None, Option(help="Gradient steps in the whole run.")] = None,
    seed: Annotated[int | None, Option(help="Seeds the weights and the instances.")] = None,
    init: Annotated[str | None, Option(help="A model to start from, by name or path.")] = None,
    config: Annotated[Path | None, Option(help="A TOML file of hyperparameters.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on from the last checkpoint.")] = False,
    workers: Annotated[
        int | None, Option(help="Cores to compute on. By default 1, or all for auto.")
    ] = None,
    device: Annotated[str | None, Option(help="cpu, cuda or cuda:N. By default, cpu.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print the report as JSON.")] = False,
    policy: Annotated[str | None, Option(help="Policies: local, pointer or own.")] = None,
    decision: Annotated[
        str | None, Option(help="Integer programs: learn only branch, node or cut.")
    ] = None,
    reward: Annotated[
        str | None,
        Option(help="Agents: nodes, subtree-size, time, lp-iterations, bounds or module:Class."),
    ] = None,
    network: Annotated[
        str | None, Option(help="Agents and imitation: your own torch module, as module:Class.")
    ] = None,
    instance_time_limit: Annotated[
        float | None, Option(help="The seconds that you allow each solve.")
    ] = None,
    test: Annotated[Path | None, Option(help="A folder of instances to report on.")] = None,
    **options: Any,
) -> None:
    """Train a model. Logs, checkpoints and the report go to a folder beside it."""
    arguments = dict(locals())
    del arguments["source"], arguments["as_json"], arguments["options"]
    from learnopt.api.train import train as train_model
    from learnopt.core.model import SUFFIX

    try:
        model = train_model(source, **arguments, **options)
    except KeyboardInterrupt:
        tell("Interrupted. If a checkpoint was written, --resume goes on from it.")
        raise Exit(INTERRUPTED) from None
    path = output or Path(model.name + SUFFIX)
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
