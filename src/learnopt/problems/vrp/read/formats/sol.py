"""A plan as CVRPLIB writes it: `Route #k:` is vehicle k, and stops count from 0 in the instance.

A depot among the stops is a reload.
"""

import re
from pathlib import Path

from learnopt.core.errors import InputError
from learnopt.io.text import shown
from learnopt.problems.vrp.model.plan import Routes
from learnopt.problems.vrp.model.validity import MAX_STOPS
from learnopt.problems.vrp.read.formats.rows import error_at

_ROUTE = re.compile(r"^[ \t]*Route[ \t]*#?[ \t]*([0-9]{1,9})[ \t]*:(.*)", re.M | re.I)
# Any line but a route, or a note such as `Cost 27591`, may be stops that would be lost.
_STRAY = re.compile(r"^[ \t]*(Route[ \t#]*[^a-z \t#\n].*|[0-9].*)", re.M | re.I)


def recognises(path: Path, text: str) -> bool:
    return _ROUTE.search(text[:4096]) is not None


def parse(path: Path, text: str) -> dict[int, list[int]]:
    """The routes as they are written, whatever they name or break. The cost is not read."""
    for line in (line for line in _STRAY.finditer(text) if not _ROUTE.match(line[0])):
        message = f"expected a route, such as 'Route #1: 4 2 7', not {shown(line[1])}."
        raise error_at(path, text, line.start(), message)
    plan: dict[int, list[int]] = {}
    visits = 0
    for line in _ROUTE.finditer(text):
        vehicle, words = int(line[1]) - 1, line[2].split(maxsplit=2 * MAX_STOPS)
        visits += len(words)
        if fault := _fault(plan, vehicle, words, visits):
            raise error_at(path, text, line.start(), fault)
        plan[vehicle] = list(map(int, words))
    if not plan:
        raise InputError(f"{path}: it has no route, such as 'Route #1: 4 2 7'.")
    return {vehicle: stops for vehicle, stops in plan.items() if stops}


def _fault(plan: Routes, vehicle: int, words: list[str], visits: int) -> str | None:
    if max(visits, len(plan)) > 2 * MAX_STOPS:
        return f"the plan is over the limit of {2 * MAX_STOPS:,} visits or routes."
    if vehicle in plan:
        return f"route {vehicle + 1} is given twice."
    if words and vehicle < 0:
        return "routes are numbered from 1."
    for word in words:
        if not (word.isascii() and word.isdecimal() and len(word) <= 9):
            return f"{shown(word)} is not a stop's number. Give whole numbers, parted by spaces."
    return None
