"""Writing an integer program's solution, and whole programs."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from learnopt.core.result import Result, StoppedBy
from learnopt.io.files import replacing
from learnopt.io.tables.cells import Cell
from learnopt.io.text import rounded
from learnopt.problems.milp.instance import MILP

_LISTED = 8
_PREDICTED = "It stopped at the predicted solution, which may not be the best."
_STOPS = {
    "gap": "It reached the gap that was asked for.",
    "time": "It reached the time limit.",
    "interrupt": "It was interrupted.",
    "limit": "It reached a limit on nodes, solutions or memory.",
}


def check_output(instance: MILP, path: Path) -> None:
    """Every program can be written in each format."""


def result_rows(instance: MILP, result: Result) -> list[dict[str, Any]]:
    from learnopt.io.tables.writer import named_rows

    return named_rows(*_table(result))


def write_result(instance: MILP, result: Result, path: Path) -> None:
    """As SCIP reads it back, with any duals in comments, or as a table."""
    if path.suffix.lower() != ".sol":
        from learnopt.io.tables.writer import write_table

        write_table(path, *_table(result))
        return
    comments = [
        (f"# {kind} {name}", price)
        for kind in ("dual", "reduced_cost")
        for name, price in (result.extras.get(f"{kind}s") or {}).items()
        if price
    ]
    write_sol(path, result.objective, {**result.solution, **dict(comments)})


def write_sol(path: Path, objective: float | None, values: Mapping[str, float]) -> None:
    lines = map("{} {!r}\n".format, ["objective value:", *values], [objective, *values.values()])
    with replacing(path) as scratch:
        scratch.write_text("".join(lines).replace(".0\n", "\n"), encoding="utf-8")


def _table(result: Result) -> tuple[list[str], list[Sequence[Cell]]]:
    """The variables that are not zero. With duals, every variable and then every constraint."""
    if result.extras.get("duals") is None:
        return ["variable", "value"], [list(result.solution), list(result.solution.values())]
    rows: list[Sequence[Cell]] = [
        (name, result.solution.get(name, 0.0), price, None, None)
        for name, price in result.reduced_costs.items()
    ]
    rows += [(None, None, None, name, price) for name, price in result.duals.items()]
    return ["variable", "value", "reduced_cost", "constraint", "dual"], list(
        zip(*rows, strict=True)
    )


def write_instance(instance: MILP, path: Path) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(instance.text)


def summary(instance: MILP, result: Result) -> list[str]:
    assert result.objective is not None
    values = result.solution
    way = "maximised" if instance.linear_part.maximise else "minimised"
    lines = [
        f"objective {rounded(result.objective)}, {way}; nodes: {result.nodes:,}",
        f"not zero: {len(values):,} of {instance.size:,} variables",
        _not_zero(values),
    ]
    for key in ("duals", "reduced_costs"):
        if (prices := result.extras.get(key)) is not None:
            lines.append(f"{key.replace('_', ' ')}: {_not_zero(prices) or 'all zero'}")
    predicted = (result.method, result.stopped_by) == ("predict", "limit")
    why = _PREDICTED if predicted else why_stopped(result.stopped_by)
    if result.status != "optimal" and why:
        lines.append(why if result.gap is None else f"{why} The gap is {result.gap:.2%}.")
    return list(filter(None, lines))


def why_stopped(stopped_by: StoppedBy | None) -> str | None:
    return _STOPS.get(stopped_by or "")


def listed(items: Sequence[str], most: int = _LISTED) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


def _not_zero(values: Mapping[str, float]) -> str:
    return listed([f"{name} = {rounded(value)}" for name, value in values.items() if value])
