import csv
import math

import numpy as np
import pytest

from learnopt.io.tables.reader import read_table
from learnopt.problems.vrp.check.score import check_plan
from learnopt.problems.vrp.model.fleet import Break, Vehicle
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.stops import Stops
from learnopt.problems.vrp.write.report import Report
from learnopt.routing.locations import Locations
from learnopt.routing.metrics import Metric

LABELS = ("Depot", "Bakery", "Café", "Dairy", "Florist", "Grocer")
PLACES = (0, 1, 2, 3, 4, 5)


@pytest.fixture
def make_day(tmp_path):
    """Places along one road, 10 km and 20 minutes apart. Service takes 10 minutes."""

    def make(labels=LABELS, names=("Anna", "Ben", "Cleo"), places=PLACES, rest=None, **changes):
        at = np.array(places, float)
        with (path := tmp_path / "stops.csv").open("w", newline="", encoding="utf-8") as file:
            rows = [
                (n, 50 + p / 10, 8, 100 * p, f"A{p}") for n, p in zip(labels, places, strict=True)
            ]
            csv.writer(file).writerows([("name", "lat", "lon", "kg", "order"), *rows])
        locations = Locations(
            Metric.MATRIX,
            np.column_stack([50 + at / 10, np.full(len(at), 8.0)]),
            10 * abs(at[:, None] - at),
            list(labels),
            "Monday",
            geographic=True,
            unit="km",
            source=read_table(path).with_header(("name", "lat", "lon")),
        )
        stops = Stops.without_rules(len(at), 1)
        stops.deliveries[:, 0], stops.service[at > 0] = 100 * at, 10
        stops.windows[at == 2] = 9 * 60 + 30, math.inf
        stops.windows[at == 1] = -math.inf, 8 * 60 + 20
        rest = Break(*rest) if rest else None
        fleet = tuple(Vehicle(n, capacity=(900,), shift_start=480, rest=rest) for n in names)
        fields = {"fleet": fleet, "pace": 2, "clock": True, "unit": "km"} | changes
        return VRP(locations, stops, load_names=("kg",), **fields)

    return make


@pytest.fixture
def planned():
    """What the writers take."""

    def plan(instance, routes=None):
        checked = check_plan(instance, {0: [1, 2], 1: [4, 3]} if routes is None else routes)
        reasons = dict.fromkeys(checked.unserved, "would fit with one more van")
        return Report(instance, checked, reasons)

    return plan
