"""Writing a tour as the user's rows, a TSPLIB tour or GeoJSON, and an instance as TSPLIB."""

import json
import re
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from learnopt.core.arrays import Ints
from learnopt.core.errors import InputError
from learnopt.core.result import Result
from learnopt.io.files import replacing
from learnopt.io.tables.cells import Cell
from learnopt.io.tables.table import Table
from learnopt.io.tables.writer import named_rows, unused_name, write_table
from learnopt.io.text import printable
from learnopt.problems.tsp.formats.tsplib import WEIGHT_TYPES, node_numbers
from learnopt.problems.tsp.instance import TSP
from learnopt.problems.tsp.summary import headline
from learnopt.problems.tsp.summary import summary as summary
from learnopt.routing.geojson import point_features, route_feature
from learnopt.routing.own_columns import made_columns


def check_output(instance: TSP, path: Path) -> None:
    if path.suffix.lower() == ".geojson" and instance.latlon is None:
        raise InputError(
            f"{path}: GeoJSON needs latitude and longitude, and {instance.name} has none. "
            "Write .csv, .xlsx or .tour."
        )


def write_result(instance: TSP, result: Result, path: Path) -> None:
    """Write a tour in the format that the extension names."""
    check_output(instance, path)
    tour = np.array(result.solution)
    if path.suffix.lower() == ".tour":
        _write_lines(path, _tsplib_tour(instance, tour))
    elif path.suffix.lower() == ".geojson":
        _write_lines(path, [json.dumps(_geojson(instance, result), ensure_ascii=False)])
    else:
        write_table(path, *_visits(instance, tour), like=instance.source)


def result_rows(instance: TSP, result: Result) -> list[dict[str, Cell]]:
    """The rows that `--output` writes to a table, each by the names of its columns."""
    header, columns = _visits(instance, np.array(result.solution))
    keys: list[str] = []
    for column, name in enumerate(header):
        keys.append(unused_name(name or f"column {column}", keys))
    return named_rows(keys, columns)


def write_instance(instance: TSP, path: Path) -> None:
    """Write TSPLIB that reads back with exactly the same costs."""
    keywords: dict[str, object] = {
        "NAME": instance.name,
        "TYPE": "TSP" if instance.symmetric else "ATSP",
        "DIMENSION": instance.size,
    }
    types = {rule: name for name, rule in WEIGHT_TYPES.items()}
    if (
        instance.points is not None
        and (rule := (instance.metric, len(instance.points[0]))) in types
    ):
        keywords["EDGE_WEIGHT_TYPE"], section = types[rule], "NODE_COORD_SECTION"
        rows = np.column_stack([np.arange(instance.size) + 1, instance.points])
    else:
        keywords.update(EDGE_WEIGHT_TYPE="EXPLICIT", EDGE_WEIGHT_FORMAT="FULL_MATRIX")
        section, rows = "EDGE_WEIGHT_SECTION", instance.cost_matrix()
    numbers = (" ".join(repr(x).removesuffix(".0") for x in row.tolist()) for row in rows)
    edges = [f"{tail + 1} {head + 1}" for tail, head in instance.fixed_edges]
    fixed = ["FIXED_EDGES_SECTION", *edges, "-1"] if edges else []
    _write_lines(path, chain(_keyword_lines(keywords), [section], numbers, fixed, ["EOF"]))


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in lines)


def _keyword_lines(keywords: dict[str, object]) -> list[str]:
    return [f"{key} : {printable(str(value))}" for key, value in keywords.items()]


def _tsplib_tour(instance: TSP, tour: Ints) -> list[str]:
    keywords = {
        "NAME": f"{instance.name}.tour",
        "COMMENT": headline(instance, instance.evaluate(tour)),
        "TYPE": "TOUR",
        "DIMENSION": instance.size,
    }
    visits = "\n".join(map(str, map(node_numbers(instance).__getitem__, tour.tolist())))
    return [*_keyword_lines(keywords), "TOUR_SECTION", visits, "-1", "EOF"]


def _visits(instance: TSP, tour: Ints) -> tuple[list[str], list[list[Cell]]]:
    """A header and columns: each stop, the leg that leaves it, and the total after that."""
    own, cells = _own_columns(instance, tour.tolist())
    legs = np.pad(instance.leg_costs(*instance.legs_of(tour)), (0, int(instance.open)))
    totals = np.cumsum(legs)
    # Summed in another order, the last digits could differ from the reported length.
    totals[-1 - instance.open :] = instance.evaluate(tour)
    unit = f"_{instance.unit}" if instance.unit else ""
    added = [unused_name(name, own) for name in ("order", f"leg_to_next{unit}", f"total{unit}")]
    columns = [[*range(1, len(tour) + 1)], *cells, legs.tolist(), totals.tolist()]
    return [added[0], *own, *added[1:]], columns


def _own_columns(instance: TSP, tour: list[int]) -> tuple[list[str], list[list[Cell]]]:
    if (table := instance.source) is None:
        made = made_columns(instance)
        return made.header, made.at(tour)
    header, earlier = table.header or (), _earlier_output(table)
    cells = [each for column, each in enumerate(table.columns_at(tour)) if column not in earlier]
    return [name for column, name in enumerate(header) if column not in earlier], cells


def _earlier_output(table: Table) -> set[int]:
    """The columns that `_visits` added, if it wrote this table. A user's own `order` stays."""
    names = [name.casefold() for name in table.header or ()]

    def latest(pattern: str) -> list[int]:
        """Ours got the highest number, since the user's had the other names."""
        found = [
            (re.fullmatch(rf"{pattern}(?:_(\d+))?", name), at) for at, name in enumerate(names)
        ]
        return [at for _, at in sorted((int(m[1] or 1), at) for m, at in found if m)[-1:]]

    legs = latest("leg_to_next(?:_[a-z]+)?")
    if not legs:
        return set()
    total = re.sub(r"_\d+$", "", names[legs[0]]).replace("leg_to_next", "total")
    totals = [at for at in latest(total) if at > legs[0]]
    orders = [
        at for at in latest("order") if all(map(str.isdecimal, filter(None, table.column(at))))
    ]
    return {*orders, *legs, *totals}


def _geojson(instance: TSP, result: Result) -> dict[str, Any]:
    assert instance.latlon is not None
    places = instance.latlon[result.solution]
    about = {"name": printable(instance.name), "length": result.objective, "unit": instance.unit}
    tour = list(result.solution)
    line = route_feature(instance, tour if instance.open else [*tour, tour[0]], about)
    points = point_features(places, result_rows(instance, result))
    return {"type": "FeatureCollection", "features": [line, *points]}
