"""The files in `released/` were written by the first release, and must always open."""

from pathlib import Path

import pytest

import learnopt

FOLDER = Path(__file__).parent / "released"


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "json", "geojson", "gpx", "sol"])
def test_a_released_plan_has_its_cost_and_breaks_no_rule(suffix):
    day = learnopt.read(FOLDER / "stops.csv", vehicles=FOLDER / "vans.csv", speed=30)
    checked = learnopt.check(day, FOLDER / f"plan.{suffix}")
    assert checked.objective == pytest.approx(84.519433)
    [violation] = checked.violations
    assert "'Harbour' is not served" in violation


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_released_plan_can_be_planned_again(suffix):
    day = learnopt.read(FOLDER / f"plan.{suffix}", vehicles=FOLDER / "vans.csv", speed=30)
    assert sorted(day.stops.deliveries[:, 0]) == [0, 200, 300, 350, 400, 500, 2000]
