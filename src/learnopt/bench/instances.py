"""The instances of a benchmark, and their optima where they are known."""

from pathlib import Path
from typing import Any

from learnopt.api.generate import generate
from learnopt.api.problems import PROBLEMS, kinds
from learnopt.api.read import as_instance, read_all
from learnopt.core.errors import InputError
from learnopt.core.options import check_count, refuse_others
from learnopt.io.tables.reader import read_table

_COUNT = 20


def choose_instances(
    source: str,
    reading: dict[str, Any],
    generating: dict[str, Any],
    size: int | None,
    min_size: int | None,
    count: int | None,
    seed: int | None,
) -> tuple[list[Any], dict[str, float]]:
    """Generate a kind's instances, or take a folder's that are within the sizes."""
    for name, value in (("size", size), ("min_size", min_size), ("count", count)):
        check_count(name, value, least=1)
    if source in kinds():
        taken = kinds()[source].reshaping.declared()
        refuse_others({**reading, "min_size": min_size}, taken, "generated instances")
        made = generate(source, size, count or _COUNT, seed or 0, **generating)
        return [as_instance(instance, reading) for instance in made], {}
    refuse_others(generating, (), "instances that are read from files")
    instances = [
        instance
        for instance in read_all(source, **reading)
        if (min_size or 0) <= instance.size <= (size or instance.size)
    ][:count]
    if not instances:
        raise InputError(f"{source}: no instance is within --min-size and --size.")
    if len({instance.problem for instance in instances}) > 1:
        raise InputError(f"{source}: it holds different problems. Give each a folder of its own.")
    folder = Path(source) if Path(source).is_dir() else Path(source).parent
    for name, column in PROBLEMS[instances[0].problem].benchmark.optima.items():
        if (folder / name).is_file():
            return instances, _read_optima(folder / name, column)
    return instances, {}


def _read_optima(path: Path, column: str) -> dict[str, float]:
    table = read_table(path, None).with_header({"name", column})
    names, optima = table.find({"name"}), table.find({column})
    if names is None or optima is None:
        raise InputError(f"{path}: it needs the columns name and {column}.")
    # An infeasible or unsolved instance has none.
    known = [row for row, cell in enumerate(table.column(optima)) if cell]
    if not known:
        return {}
    table = table.only(known)
    return dict(zip(table.column(names), table.numbers([optima])[:, 0].tolist(), strict=True))
