"""`learnopt train`."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option


def train(
    source: Annotated[str, Argument(help="tsp, knapsack, or module:Class for your own problem.")],
    output: Annotated[
        Path | None, Option(help="The model to write. By default, PROBLEM.safetensors.")
    ] = None,
    method: Annotated[
        str | None, Option(help="guide (tours only), actor-critic or supervised.")
    ] = None,
    policy: Annotated[str | None, Option(help="The policy to build: local or pointer.")] = None,
    size: Annotated[int | None, Option(help="Cities or items in a training instance.")] = None,
    time_limit: Annotated[float | None, Option(help="Seconds to train for.")] = None,
    steps: Annotated[int | None, Option(help="Gradient steps in the whole run.")] = None,
    seed: Annotated[int | None, Option(help="Seeds the weights and the instances.")] = None,
    init: Annotated[str | None, Option(help="A model to start from, by name or path.")] = None,
    config: Annotated[Path | None, Option(help="A TOML file of hyperparameters.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on from the last checkpoint.")] = False,
    workers: Annotated[int | None, Option(help="Threads to compute on. By default, 1.")] = None,
    device: Annotated[str | None, Option(help="cpu, cuda or cuda:N. By default, cpu.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Train a model. Logs, checkpoints and the report go to a folder beside it."""
    from learnopt.api.train import output_path
    from learnopt.api.train import train as train_model

    try:
        model = train_model(
            source,
            output=output,
            method=method,
            policy=policy,
            size=size,
            time_limit=time_limit,
            steps=steps,
            seed=seed,
            init=init,
            config=config,
            resume=resume,
            workers=workers,
            device=device,
        )
    except KeyboardInterrupt:
        typer.echo("Interrupted. If a checkpoint was written, --resume goes on from it.", err=True)
        raise typer.Exit(130) from None
    path = output_path(model.problem, output)
    if as_json:
        typer.echo(json.dumps({"model": str(path), **model.describe()}))
        return
    training = model.training
    typer.echo(f"Wrote {path} after {training['steps']:,} steps in {training['seconds']:,.0f} s.")
    for name, value in model.results.items():
        shown = f"{value:.5g}" if isinstance(value, float) else value
        typer.echo(f"  {name.replace('_', ' ')}: {shown}")
