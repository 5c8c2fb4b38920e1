"""A ward's roster for two weeks, made anew each Monday, with staff who come and go (Pyomo).

Roster w covers days 7 w to 7 w + 14. Wishes, leave and the need for cover belong to calendar days,
so the second week of one roster is the first week of the next.
`names="stamp"` indexes by real dates, and `names="hour"` by 0, 1, 2, ...
"""

import datetime as dt
from typing import NamedTuple

import numpy as np
import pyomo.environ as pyo

START = dt.date(2026, 1, 5)
HOURS = 7.5
# name: pay factor, nurses usually needed
SHIFTS = {"early": (1.0, 4), "late": (1.1, 3), "night": (1.3, 2)}
TOO_SOON = {"late": ["early"], "night": ["early", "late"]}
MOST_DAYS_IN_A_ROW = 5
WEEKS_IN_POST = 80
USUAL = {"agency_cost": 420, "wish_cost": 60, "most_nights": 4, "most_overtime": 3}
THREEFOLD = [{name: usual * factor} for name, usual in USUAL.items() for factor in (3, 1 / 3)]
"""Keywords of `build` that change one cost or one limit."""


class Nurse(NamedTuple):
    name: str
    number: int
    wage: float
    weekly_shifts: int
    is_senior: bool
    dislikes: dict


def staff(week, posts):
    """Each post changes hands now and then, and stands empty for two weeks when it does."""
    for post in range(posts):
        holder, served = divmod(week + 37 * post, WEEKS_IN_POST)
        if served < 2:
            continue
        number = 100 * holder + post
        rng = np.random.default_rng([1, number])
        is_senior = post % 3 == 0
        name = "".join(rng.choice(list("abcdefghijklmnopqrstuvwxyz"), 5))
        wage = round(rng.uniform(19, 23) + 5 * is_senior, 2)
        dislikes = {shift: int(rng.integers(40)) for shift in SHIFTS}
        yield Nurse(name, number, wage, (5, 5, 4, 3)[post % 4], is_senior, dislikes)


def build(week, names="hour", days=14, posts=18, **changes):
    agency_cost, wish_cost, most_nights, most_overtime = (USUAL | changes).values()
    calendar = range(7 * week, 7 * week + days)
    D = [str(START + dt.timedelta(day)) if names == "stamp" else day - 7 * week for day in calendar]
    nurses = list(staff(week, posts))
    N = [nurse.name for nurse in nurses]
    m = pyo.ConcreteModel("roster")
    m.works = pyo.Var(N, D, list(SHIFTS), domain=pyo.Binary)
    m.agency = pyo.Var(D, list(SHIFTS), domain=pyo.NonNegativeIntegers)
    m.no_senior = pyo.Var(D, list(SHIFTS), bounds=(0, 1))
    m.overtime = pyo.Var(N, bounds=(0, most_overtime))
    m.undertime = pyo.Var(N, domain=pyo.NonNegativeReals)
    m.lone_day = pyo.Var(N, D, bounds=(0, 1))
    m.rules = pyo.ConstraintList()
    cost = 0
    for nurse in nurses:
        n = nurse.name
        on = [sum(m.works[n, d, s] for s in SHIFTS) for d in D]
        leave = 0
        for i, (day, d) in enumerate(zip(calendar, D, strict=True)):
            is_away = np.random.default_rng([2, nurse.number, day // 7]).random() < 0.06
            wants_off = np.random.default_rng([3, nurse.number, day]).random() < 0.08
            leave += is_away
            m.rules.add(on[i] <= 1 - is_away)
            for s, (factor, _) in SHIFTS.items():
                premium = factor - 1 + 0.3 * (day % 7 >= 5)
                bother = nurse.dislikes[s] + wish_cost * wants_off
                price = round(nurse.wage * HOURS * premium + bother, 2)
                cost += price * m.works[n, d, s]
            if i:
                for s, after in TOO_SOON.items():
                    m.rules.add(m.works[n, D[i - 1], s] + sum(m.works[n, d, a] for a in after) <= 1)
            if i >= MOST_DAYS_IN_A_ROW:
                m.rules.add(sum(on[i - MOST_DAYS_IN_A_ROW : i + 1]) <= MOST_DAYS_IN_A_ROW)
            if 0 < i < days - 1:
                m.rules.add(on[i] - on[i - 1] - on[i + 1] <= m.lone_day[n, d])
                cost += 30 * m.lone_day[n, d]
            if day % 7 == 6:
                m.rules.add(on[i] == on[i - 1])
        m.rules.add(sum(m.works[n, d, "night"] for d in D) <= most_nights)
        owed = round(nurse.weekly_shifts * (days - leave) / 7)
        m.rules.add(sum(on) - m.overtime[n] + m.undertime[n] == owed)
        paid = nurse.weekly_shifts * days / 7 + 1.5 * m.overtime[n]
        cost += HOURS * nurse.wage * paid + 40 * m.undertime[n]
    seniors = [nurse.name for nurse in nurses if nurse.is_senior]
    for day, d in zip(calendar, D, strict=True):
        busy = np.random.default_rng([4, day]).random(len(SHIFTS)) < 0.25
        for (s, (_, usual)), more in zip(SHIFTS.items(), busy, strict=True):
            needed = round(usual * posts / 18) + int(more)
            m.rules.add(sum(m.works[n, d, s] for n in N) + m.agency[d, s] >= needed)
            m.rules.add(sum(m.works[n, d, s] for n in seniors) + m.no_senior[d, s] >= 1)
            cost += agency_cost * m.agency[d, s] + 150 * m.no_senior[d, s]
    m.cost = pyo.Objective(expr=cost)
    return m
