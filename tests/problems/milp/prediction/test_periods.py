"""Names with dates and running indices, in the spellings that the tools give them."""

from datetime import datetime, timedelta

import pandas as pd
import pulp
import pyomo.environ as pyo
import pytest
from pyomo.core.base.label import LPFileLabeler

from learnopt.problems.milp.formats.mps_writer import writable
from learnopt.problems.milp.prediction.periods import Periods

UNITS = ["chp1", "wood", 12]
HOUR, DAY = timedelta(hours=1), timedelta(days=1)
START = datetime(2025, 12, 20)


def in_pyomo(unit, period, label=lambda variable: variable.name):
    model = pyo.ConcreteModel()
    model.on = pyo.Var([unit], [period])
    return label(model.on[unit, period])


def in_pulp(unit, period):
    return pulp.LpProblem().add_variable(f"on_{(unit, period)}").name


def plainly(unit, period):
    return f"on_{unit}_{period}"


TOOLS = {
    "pyomo": in_pyomo,
    "pyomo-lp": lambda *index: in_pyomo(*index, label=LPFileLabeler()),
    "pulp": in_pulp,
    "f-string": plainly,
}
HOURS = {
    "datetime": lambda t: t,
    "pandas": pd.Timestamp,
    "time-zone": lambda t: pd.Timestamp(t, tz="UTC").tz_convert("Europe/Berlin"),
    "numpy": lambda t: str(pd.Timestamp(t).as_unit("ns").to_datetime64()),
    "iso-hour": lambda t: f"{t:%Y-%m-%dT%H}",
    "packed": lambda t: f"{t:%Y%m%d%H%M}",
    "day-first": lambda t: f"{t:%d.%m.%Y %H:%M}",
    "month-first": lambda t: f"{t:%m/%d/%Y %H:%M}",
    "running": lambda t: (t - START) // HOUR,
    "prefixed": lambda t: f"t{(t - START) // HOUR:04}",
}


def assert_recur(names_on):
    """Each name of a later day, which crosses a month's end, stands for the first day's."""
    periods = Periods.found_in([writable(names_on(day)) for day in (0, 3, 1, 8, 2)])
    first = periods.counted(writable(names_on(0)))
    assert len(set(first)) == len(first)
    for day in (11, 42, 150):
        assert periods.counted(writable(names_on(day))) == first


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("spelling", HOURS)
def test_a_horizon_of_hours(tool, spelling):
    def names_on(day):
        hours = [HOURS[spelling](START + day * DAY + hour * HOUR) for hour in range(0, 30, 5)]
        return [TOOLS[tool](unit, hour) for unit in UNITS for hour in hours]

    assert_recur(names_on)


@pytest.mark.parametrize(
    "period",
    [
        lambda n: (START + n * DAY).date(),
        lambda n: START + n * timedelta(minutes=15),
        lambda n: pd.Timestamp(START) + pd.offsets.BDay(n + 1),
        lambda n: f"{START + 7 * n * DAY:%G-W%V}",
        lambda n: str(pd.Period("2025-10") + n),
        lambda n: 2020 + n,
    ],
    ids=["dates", "quarter-hours", "working-days", "weeks", "months", "years"],
)
@pytest.mark.parametrize("tool", ["pyomo", "pulp"])
def test_a_horizon_that_rolls_by_one_period(tool, period):
    def names_on(day):
        first = min(day, 42)
        return [TOOLS[tool](unit, period(first + n)) for unit in UNITS for n in range(6)]

    assert_recur(names_on)


def test_people_who_leave_and_dates_that_stay_are_left_alone():
    staff = [[f"works[{n},{d}]" for n in range(k // 3, 5 + k // 3) for d in "ab"] for k in range(6)]
    built = [[f"build[2030-01-0{n}]" for n in range(1, 6)]] * 6
    assert Periods.found_in(staff) == Periods.found_in(built) == Periods()


def test_a_stray_date_does_not_shift_the_horizon():
    horizon = [f"on[{unit},2026-03-0{day}]" for unit in UNITS for day in (4, 5, 6)]
    counted = Periods(dates=True).counted
    assert counted([*horizon, "backlog[2026-02-11]"])[:-1] == counted(horizon)
