"""Li and Lim's instances: Solomon's columns, and then each stop's pickup and delivery."""

import re
from pathlib import Path

from learnopt.core.errors import InputError
from learnopt.problems.vrp.model.instance import VRP, Rounding
from learnopt.problems.vrp.read.formats import solomon
from learnopt.problems.vrp.read.formats.rows import Rows, lines_in

# A line of three numbers, and then the depot's nine, which begin and end with zeros.
_START = re.compile(r"\s*\d+([ \t]+[\d.]+){2}[ \t]*\n\s*0([ \t]+[-\d.]+){6}([ \t]+0){2}[ \t]*\n")


def recognises(path: Path, text: str) -> bool:
    return _START.match(text[: solomon.HEAD]) is not None


def parse(path: Path, text: str, rounding: Rounding | None = None) -> VRP:
    first = lines_in(text, (0, len(text)), 0)
    if not first:
        raise InputError(f"{path}: the file is empty.")
    vehicles = Rows.of(path, first, 3, "the number of vehicles, their capacity and a speed")
    # The published files have 0 or 1, and in all of them a leg's time is its distance.
    speed = vehicles.values[:, 2]
    vehicles.refuse((speed != 0) & (speed != 1), speed, "the speed {} is not supported. Write 1.")
    columns = f"{solomon.COLUMNS}, and then the numbers of a pickup and a delivery"
    rows = solomon.read_stops(path, text, first[0].end(), 9, columns)
    shipments = rows.shipments(solomon.DEMAND, solomon.DEPOTS)
    return solomon.instance_of(vehicles, rows, rounding, *shipments)
