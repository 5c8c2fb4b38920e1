"""`learnopt bench`."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from learnopt.cli import options as o
from learnopt.cli.messages import INTERRUPTED, announce_compiling, tell
from learnopt.cli.tables import print_table
from learnopt.core.errors import InputError, check_choice
from learnopt.core.text import rounded

if TYPE_CHECKING:
    from learnopt.bench.race import Standing

_PLOT_EFFORTS = "0.25,0.5,2,4"


def bench(
    source: Annotated[str, Argument(help="tsp, knapsack, a file, or a folder.")],
    size: Annotated[
        int | None, Option(metavar="N", help="The size to generate, or the largest file to take.")
    ] = None,
    min_size: Annotated[int | None, Option(metavar="N", help="The smallest file to take.")] = None,
    count: Annotated[int | None, Option(metavar="K", help="How many instances.")] = None,
    shape: Annotated[str | None, Option(metavar="NAME", help="The shape to generate.")] = None,
    against: Annotated[
        str | None,
        Option(metavar="PEER,...", help="none (learning off), lkh-tuned, fast-tsp, or any method."),
    ] = None,
    efforts: Annotated[
        str | None,
        Option(metavar="X,...", help="Also run at these multiples of the time or the iterations."),
    ] = None,
    plot: Annotated[
        Path | None, Option(metavar="PATH", help="Draw gap against time: .png or .svg.")
    ] = None,
    method: o.Method = None,
    model: o.Model = None,
    time_limit: o.TimeLimit = None,
    iterations: o.Iterations = None,
    seed: o.Seed = None,
    threads: Annotated[
        int, Option(metavar="N", min=1, help="Instances to run at once, each on one core.")
    ] = 1,
    as_json: o.Json = False,
    format: o.Format = None,
    columns: o.Columns = None,
    sheet: o.Sheet = None,
    start: o.Start = None,
    end: o.End = None,
    open: o.Open = False,
    matrix: o.Matrix = None,
    cost: o.Cost = None,
    capacity: o.Capacity = None,
    samples: o.Samples = None,
    temperature: o.Temperature = None,
    starts: o.Starts = None,
    update: o.Update = None,
) -> None:
    """Run learnopt and its peers on the same instances, and compare quality and time."""
    arguments = {**locals(), "threads": None}
    from learnopt.bench.contenders import line_up
    from learnopt.bench.instances import choose_instances
    from learnopt.bench.race import race, standings
    from learnopt.core.figures import PLOT_SUFFIXES
    from learnopt.core.options import ReadOptions, SolveOptions

    if plot is not None:
        check_choice("plot extension", plot.suffix.lower(), PLOT_SUFFIXES)
    multiples = _multiples(efforts or (_PLOT_EFFORTS if plot else "1"))
    reading = o.fields_of(ReadOptions, arguments)
    instances, optima = choose_instances(source, reading, size, min_size, count, shape, seed)
    peers = None if against is None else [name.strip() for name in against.split(",") if name]
    options = SolveOptions(**o.fields_of(SolveOptions, arguments))
    contenders = line_up(instances[0].problem, options, peers, multiples)
    announce_compiling()
    heats = race(instances, contenders, threads)
    table = standings(heats, contenders, optima)
    title = f"{Path(source).name}, {len(heats)} instances"
    if as_json:
        for row in table:
            print(json.dumps({**asdict(row), "gap": row.gap.mean, "gap_error": row.gap.error}))
    elif table:
        reference = "the listed optima" if optima else "the best solution of this run"
        print(f"{title}. Gaps are to {reference}.\n")
        _print_standings(table)
    for name in sorted({entrant.name for entrant in contenders} - {row.solver for row in table}):
        tell(f"{name} solved none of these instances.")
    if plot is not None and table:
        from learnopt.bench.plot import plot_standings

        plot_standings(table, title, plot)
        tell(f"Wrote {plot}")
    if len(heats) < len(instances):
        raise Exit(INTERRUPTED)


def _multiples(text: str) -> list[float]:
    try:
        multiples = [float(part) for part in text.split(",")]
    except ValueError:
        multiples = [0]
    if not all(0 < multiple < 1e6 for multiple in multiples):
        raise InputError(f"--efforts takes numbers above 0, such as 0.5,2, not {text!r}.")
    return multiples


def _print_standings(table: Sequence["Standing"]) -> None:
    header = (
        "solver",
        "solved",
        "objective",
        "gap %",
        "worst %",
        "at best",
        "seconds",
        "time ratio",
    )
    rows = [
        (
            row.solver if row.effort == 1 else f"{row.solver} x{row.effort:g}",
            str(row.solved),
            rounded(row.objective),
            f"{row.gap:.3f}",
            f"{row.worst_gap:.3f}",
            str(row.at_best),
            f"{row.seconds:.4f}",
            f"{row.seconds / table[0].seconds:.2f}",
        )
        for row in table
    ]
    print_table(header, rows)
