"""`learnopt reproduce branching`."""

import json
from dataclasses import asdict, replace
from itertools import groupby
from pathlib import Path

from learnopt.bench.branching import QUICK, TABLES, Row, Scale, measure
from learnopt.cli.messages import tell
from learnopt.cli.tables import print_table
from learnopt.core.errors import check_choice, require

_METHOD = (
    "Lean settings on every side. Seconds and nodes are shifted geometric means, with the standard "
    "deviation. The slides give neither their instances nor their reward, so compare only ratios."
)


def reproduce_branching(
    only: str | None,
    quick: bool,
    count: int | None,
    time_limit: float | None,
    folder: Path,
    threads: int,
    as_json: bool,
) -> None:
    tables = [name.strip() for name in only.split(",")] if only else list(TABLES)
    for name in tables:
        check_choice("table in --only", name, TABLES)
    trains = bool({"agents", "rewards"} & set(tables))
    if trains:
        require("torch")
        tell(f"Training the agents in {folder}, where curves.png will show how they learned.")
    scale = QUICK if quick else Scale()
    scale = replace(scale, count=count, other_count=count) if count else scale
    rows = measure(tables, replace(scale, seconds=time_limit or scale.seconds), folder, threads)
    if as_json:
        for row in rows:
            print(json.dumps(asdict(row)), flush=True)
        return
    for table, group in groupby(rows, lambda row: row.table):
        cells = [_cells(row) for row in group]
        print(f"{TABLES[table]}\n")
        print_table(list(cells[0]), [list(row.values()) for row in cells], labels=2)
        print()
    print(_METHOD)


def _cells(row: Row) -> dict[str, str]:
    return {
        "instances": f"{row.family} {row.size}",
        "rule": row.solver,
        "solved": f"{row.solved}/{row.instances}",
        "seconds": f"{row.seconds:.2f} ± {row.seconds_spread:.2f}",
        "nodes": f"{row.nodes:.0f} ± {row.nodes_spread:.0%}",
        "strong LPs": f"{row.strong_branching_lps:.0f}",
        "speed-up": f"{row.speedup:.2f}",
        **({"slides": row.slides or ""} if row.table == "agents" else {}),
    }
