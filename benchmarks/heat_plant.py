"""A district-heating plant with a heat store and a battery, planned on a rolling horizon (Pyomo).

Day d plans hours 24 d to 24 d + HOURS, so today's hour 0 is yesterday's hour 24. Forecasts of one
hour agree from day to day, up to an error that grows with the lead time.
`names="stamp"` indexes by real timestamps, as pandas users do, and `names="hour"` by 0, 1, 2, ...
"""

import datetime as dt

import numpy as np
import pyomo.environ as pyo

START = dt.datetime(2026, 1, 5)
# name: least heat, most heat, power per heat, fuel cost, running cost, start cost, minimum hours on
UNITS = {
    "chp1": (22, 40, 0.90, 78, 210, 900, 5),
    "chp2": (14, 24, 0.85, 77, 140, 520, 4),
    "chp3": (8, 13, 0.80, 76, 85, 260, 3),
    "wood": (10, 22, 0.0, 24, 160, 1100, 6),
    "gas": (5, 35, 0.0, 47, 60, 90, 1),
    "pump": (6, 12, -0.33, 2, 40, 110, 2),
}


def with_factor(unit, field, factor):
    numbers = list(UNITS[unit])
    numbers[field] *= factor
    return {"units": {**UNITS, unit: tuple(numbers)}}


THREEFOLD = [
    change
    for factor in (3, 1 / 3)
    for change in (
        with_factor("wood", 3, factor),
        with_factor("gas", 3, factor),
        with_factor("chp1", 5, factor),
        with_factor("gas", 1, factor),
        {"store": 70 * factor},
        {"price_factor": factor},
    )
]
"""Keywords of `build` that change one cost or one limit."""


def forecasts(day, hours):
    t = np.arange(24 * day, 24 * day + hours)
    weather = np.random.default_rng(7).normal(size=(2, 24 * 400))
    slow = [np.convolve(w, np.ones(36) / 6, "same")[t] for w in weather]
    error = np.random.default_rng(day).normal(size=(2, hours)) * np.linspace(0.3, 1, hours)
    clock = t % 24
    peaks = np.exp(-((clock - 8) ** 2) / 6) + 1.2 * np.exp(-((clock - 18) ** 2) / 8)
    heat = 55 + 14 * peaks + 7 * slow[0] + 2 * error[0]
    price = 48 + 38 * peaks + 8 * slow[1] + 4 * error[1] - 8 * (t // 24 % 7 >= 5)
    return heat.round(1), price.round(2)


def build(day, names="hour", hours=30, units=UNITS, store=70, price_factor=1.0, heat_factor=1.0):
    heat, price = forecasts(day, hours)
    heat, price = heat * heat_factor, price * price_factor

    def stamp(h):
        return f"{START + dt.timedelta(hours=24 * day + h):%Y-%m-%dT%H}"

    T = [stamp(h) if names == "stamp" else h for h in range(hours)]
    U = list(units)
    m = pyo.ConcreteModel("heat")
    m.on = pyo.Var(U, T, domain=pyo.Binary)
    m.start = pyo.Var(U, T, bounds=(0, 1))
    m.heat = pyo.Var(U, T, domain=pyo.NonNegativeReals)
    m.store = pyo.Var(T, bounds=(0, store))
    m.charging = pyo.Var(T, domain=pyo.Binary)
    m.charge = pyo.Var(T, bounds=(0, 10))
    m.discharge = pyo.Var(T, bounds=(0, 10))
    m.soc = pyo.Var(T, bounds=(0, 30))
    m.unmet = pyo.Var(T, domain=pyo.NonNegativeReals)
    for name in ["most", "least", "starts", "stays"]:
        m.add_component(name, pyo.Constraint(U, T))
    for name in ["balance", "battery", "fills", "drains", "grid"]:
        m.add_component(name, pyo.Constraint(T))
    opening = float(np.random.default_rng(1000 + day).uniform(0.2, 0.6) * store)
    cost = 0
    for h, t in enumerate(T):
        for u, (least, most, _, fuel, running, start, hours_on) in units.items():
            m.most[u, t] = m.heat[u, t] <= most * m.on[u, t]
            m.least[u, t] = m.heat[u, t] >= least * m.on[u, t]
            m.starts[u, t] = m.start[u, t] >= m.on[u, t] - (m.on[u, T[h - 1]] if h else u == "wood")
            m.stays[u, t] = (
                sum(m.start[u, s] for s in T[max(0, h - hours_on + 1) : h + 1]) <= m.on[u, t]
            )
            cost += fuel * m.heat[u, t] + running * m.on[u, t] + start * m.start[u, t]
        before = 0.995 * m.store[T[h - 1]] if h else opening
        m.balance[t] = before + sum(m.heat[u, t] for u in U) + m.unmet[t] - m.store[t] == heat[h]
        m.battery[t] = (
            m.soc[t] == (m.soc[T[h - 1]] if h else 10) + 0.94 * m.charge[t] - m.discharge[t] / 0.94
        )
        m.fills[t] = m.charge[t] <= 10 * m.charging[t]
        m.drains[t] = m.discharge[t] <= 10 * (1 - m.charging[t])
        sold = sum(units[u][2] * m.heat[u, t] for u in U) + m.discharge[t] - m.charge[t]
        m.grid[t] = (-15, sold, 55)
        cost += 1000 * m.unmet[t] - price[h] * sold
    m.closing = pyo.Constraint(expr=m.store[T[-1]] >= 0.4 * store)
    m.cost = pyo.Objective(expr=cost)
    return m
