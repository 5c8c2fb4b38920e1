"""TSPLIB's instances, with the extensions that Concorde and LKH write."""

import re
from pathlib import Path

from learnopt.core.arrays import Floats
from learnopt.core.errors import InputError
from learnopt.io.text import shown, stem_of
from learnopt.problems.tsp.instance import TSP
from learnopt.routing import checks
from learnopt.routing.formats.tsplib import WEIGHT_TYPES as WEIGHT_TYPES
from learnopt.routing.formats.tsplib import (
    KeywordFile,
    read_drawing,
    read_matrix,
)
from learnopt.routing.metrics import GLOBE, Metric

_UNITS = {Metric.GEO: "km", Metric.GEOM: "m"}
_SECTIONS = ("NODE_COORD", "EDGE_WEIGHT", "DISPLAY_DATA", "FIXED_EDGES", "TOUR")


def recognises(text: str) -> bool:
    pattern = r"^[ \t]*(DIMENSION[ \t]*:|EDGE_WEIGHT_TYPE\b|(NODE_COORD|TOUR)_SECTION\b)"
    return re.search(pattern, text, re.MULTILINE | re.IGNORECASE) is not None


def parse_instance(path: Path, text: str) -> TSP:
    file = KeywordFile(path, text)
    kind = file.word("TYPE") if "TYPE" in file.spans else "TSP"
    if kind == "TOUR":
        raise InputError(f"{path}: this is a tour, not an instance. Give the .tsp file it solves.")
    if kind not in ("TSP", "ATSP"):
        raise file.unsupported("TYPE", "TSP or ATSP")
    for key, (start, end) in file.spans.items():
        if key.endswith("_SECTION") and key.removesuffix("_SECTION") not in _SECTIONS:
            raise file.error(start, f"{shown(key)} is not supported in a tour's instance.")
        if key == "EOF" and re.match(r"\s*\d", text[start:end]):
            raise file.error(start, "there are numbers after EOF. Move it to the end.")
    size, weights = file.dimension(), file.word("EDGE_WEIGHT_TYPE")
    points: Floats | None
    if weights == "EXPLICIT":
        metric, costs, points = Metric.MATRIX, read_matrix(file, size), read_drawing(file, size)
        numbers = list(range(1, size + 1))
    elif weights in WEIGHT_TYPES:
        (metric, dimensions), costs = WEIGHT_TYPES[weights], None
        numbers, points = file.nodes("NODE_COORD_SECTION", size, dimensions)
        if metric in GLOBE:
            checks.check_degrees(
                points,
                lambda row, why: file.at_number("NODE_COORD_SECTION", 3 * row, why),
                f"{weights} takes latitude and then longitude. For a plane, write EUC_2D.",
            )
    else:
        raise file.unsupported("EDGE_WEIGHT_TYPE", f"EXPLICIT, {', '.join(WEIGHT_TYPES)}")
    return TSP(
        metric,
        points,
        costs,
        labels=list(map(str, numbers)),
        name=stem_of(path),
        fixed_edges=_fixed_edges(file, numbers),
        unit=_UNITS.get(metric),
    )


def node_numbers(instance: TSP) -> list[int]:
    """What TSPLIB calls each stop: its label if the labels are 1 to n, or its position from 1."""
    usual = range(1, instance.size + 1)
    labels = instance.labels
    if labels and labels[0].isdecimal() and set(labels) == set(map(str, usual)):
        return list(map(int, labels))
    return list(usual)


def _fixed_edges(file: KeywordFile, numbers: list[int]) -> tuple[tuple[int, int], ...]:
    key = "FIXED_EDGES_SECTION"
    if key not in file.spans:
        return ()
    ends = file.positions(key, numbers, 4 * len(numbers))
    if len(ends) % 2:
        raise file.at_number(key, len(ends) - 1, "this fixed edge has only one end.")
    edges = list(zip(ends[::2], ends[1::2], strict=True))
    for index in (index for index, (tail, head) in enumerate(edges) if tail == head):
        raise file.at_number(key, 2 * index, "this fixed edge joins a node to itself.")
    return tuple(dict.fromkeys(edges))
