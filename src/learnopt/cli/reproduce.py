"""`learnopt reproduce`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from learnopt.cli import options as o
from learnopt.cli.command import Argument, Option
from learnopt.cli.tables import print_table
from learnopt.core.errors import InputError, check_choice, require

if TYPE_CHECKING:
    from learnopt.bench.reproduce import Measurement

_QUICK_COUNT, _QUICK_SAMPLES = 10, 256


def reproduce(
    table: Annotated[
        str, Argument(help="tour-lengths, running-times, search-budget, knapsack or branching.")
    ],
    quick: Annotated[bool, Option("--quick", help="Few instances and samples.")] = False,
    count: Annotated[
        int | None, Option(metavar="K", min=1, help="Instances in every cell. The paper took 1000.")
    ] = None,
    samples: Annotated[
        int | None, Option(metavar="N", min=1, help="Solutions drawn. The paper drew 1280000.")
    ] = None,
    threads: Annotated[int | None, Option(metavar="N", help="Cores to use.")] = None,
    as_json: o.Json = False,
    only: Annotated[
        str | None,
        Option(
            metavar="WORD,...",
            help="The cells of a policy, a method or a size, as in pointer,sampling,100. "
            "Branching: agents, rewards, transfer or larger.",
        ),
    ] = None,
    device: Annotated[
        str | None, Option(metavar="cpu|cuda", help="Where the pointer network draws its samples.")
    ] = None,
    time_limit: Annotated[
        float | None, Option(metavar="SECONDS", help="Branching: for each solve. By default, 60.")
    ] = None,
    output: Annotated[
        Path | None, Option(metavar="FOLDER", help="Branching: for the agents and their curves.")
    ] = None,
) -> None:
    """Measure a table of one of the two papers, and print their figures beside ours."""
    from learnopt.bench.paper import TABLES
    from learnopt.bench.reproduce import measure
    from learnopt.core.options import check_count, check_positive

    check_choice("table", table, [*TABLES, "branching"])
    check_count("threads", threads, least=1)
    check_positive("time_limit", time_limit)
    if table == "branching":
        if samples or device:
            raise InputError("--samples and --device do not apply to branching.")
        from learnopt.cli.reproduce_branching import reproduce_branching

        folder = output or Path("branching")
        reproduce_branching(only, quick, count, time_limit, folder, threads or 1, as_json)
        return
    if time_limit or output:
        raise InputError("--time-limit and --output apply only to branching.")
    chosen = TABLES[table]
    if chosen.optima is None and (samples or threads or device):
        raise InputError(f"--samples, --threads and --device do not apply to {table}.")
    if quick:
        count, samples = count or _QUICK_COUNT, samples or _QUICK_SAMPLES
    cells = chosen.choose(samples, only.split(",") if only else (), device)
    methods = {cell.options["method"] for cell in cells}
    for method, package in (("active-search", "torch"), ("ortools", "ortools"), ("lkh", "elkai")):
        if method in methods:
            require(package)
    measurements = measure(chosen, cells, count, threads)
    if as_json:
        for measurement in measurements:
            print(json.dumps(_flat(measurement)), flush=True)
        return
    rows = [_cells(measurement) for measurement in measurements]
    print(f"{chosen.title}. ± is the standard error.\n")
    print_table(list(rows[0]), [list(row.values()) for row in rows], labels=2)
    print("", *(f"- {difference}" for difference in chosen.differences), sep="\n")


def _flat(measurement: "Measurement") -> dict[str, object]:
    ours, gap = measurement.ours, measurement.gap or (None, None)
    errors = {"ours": ours[0], "ours_error": ours[1], "gap": gap[0], "gap_error": gap[1]}
    return asdict(measurement) | errors


def _cells(row: "Measurement") -> dict[str, str]:
    def shown(value: object, spec: str) -> str:
        return "" if value is None else format(value, spec)

    common = {
        "method": row.column,
        "policy": row.policy,
        "size": str(row.size),
        "instances": f"{row.instances:,}",
    }
    if row.gap is None:
        return common | {"paper": shown(row.paper, "g"), "ours": f"{row.ours:.4f}"}
    return common | {
        "samples": shown(row.samples, ","),
        "paper": shown(row.paper, ".2f"),
        "ours": f"{row.ours:.2f}",
        "paper's gap %": shown(row.paper_gap, ".2f"),
        "our gap %": f"{row.gap:z.3f}",
        "seconds": f"{row.seconds:.3f}",
    }
