"""A fleet's rules, exported sheets, and days that change."""

import json
from functools import partial
from pathlib import Path

import inputs
import numpy as np
import pandas as pd
import peers
from case import SEED, Case

import learnopt

BRIEFLY = {"iterations": 2000}
HOUR = 3600
CAPACITY = 60


def town(size):
    """Seconds between a depot and the stops, and each one's load."""
    rng = np.random.default_rng(SEED)
    seconds = np.rint(peers.distances(rng.uniform(0, HOUR / 2, (size + 1, 2)))).astype(int)
    return seconds, [0, *rng.integers(1, 10, size).tolist()]


def with_vroom(rule):
    """Both read one file of VROOM's JSON. VROOM explores as little as it can."""

    def calls(size):
        seconds, loads = town(size)
        tasks = [{"id": n, "location_index": n, "service": 300} for n in range(1, size + 1)]
        van = {"start_index": 0, "end_index": 0, "capacity": [CAPACITY]}
        van["time_window"] = [8 * HOUR, 17 * HOUR]
        if rule == "breaks":
            van["breaks"] = [{"id": 1, "service": 1800, "time_windows": [[9 * HOUR, 10 * HOUR]]}]
        day = {"vehicles": [van | {"id": n} for n in range(2 + size // 8)]}
        day["matrices"] = {"car": {"durations": seconds.tolist()}}
        if rule == "shipments":
            day["shipments"] = [
                {"pickup": pickup, "delivery": delivery, "amount": [loads[pickup["id"]]]}
                for pickup, delivery in zip(tasks[::2], tasks[1::2], strict=True)
            ]
        else:
            day["jobs"] = [task | {"delivery": [loads[task["id"]]]} for task in tasks]
        path = inputs.text_file(f"{rule}-{size}.json", json.dumps(day))
        return partial(objective, path, **BRIEFLY), partial(peers.vroom, path)

    return calls


def with_pyvrp(rule):
    def calls(size):
        seconds, loads = town(size)
        vans, trips = (1 + size // 30, 4) if rule == "trips" else (size // 4, 1)
        prizes = [40 * load for load in loads] if rule == "prizes" else None

        def ours():
            fleet = [learnopt.Vehicle(count=vans, capacity=(CAPACITY,), max_trips=trips)]
            given = {"demand": loads, "prizes": prizes and [np.inf, *prizes[1:]]}
            day = learnopt.VRP.from_arrays(distances=seconds, vehicles=fleet, **given)
            return objective(day, **BRIEFLY)

        return ours, partial(peers.pyvrp_rules, seconds, loads, CAPACITY, vans, trips, prizes)

    return calls


def objective(day, **options):
    return float(learnopt.solve(day, threads=1, **options).objective)


def export(size):
    """A shop system's order lines, two for each visit, of which some are cancelled."""
    rng = np.random.default_rng(SEED)
    visits = inputs.addresses(size // 2).set_axis(["Address", "Latitude", "Longitude"], axis=1)
    visits.insert(0, "Customer", [f"Customer {n}" for n in visits.index])
    visits.insert(0, "Order No", [f"SO-{10_000 + n}" for n in visits.index])
    visits["Delivery Date"] = "2027-03-02"
    visits["Time Window"] = [f"{h}:00-{h + 4}:00" for h in rng.integers(8, 14, len(visits))]
    visits["Service Time"] = rng.choice(["5 min", "10 min", "0:15"], len(visits))
    visits["Status"] = rng.choice(["Open", "Cancelled"], len(visits), p=[0.95, 0.05])
    visits["Phone"] = [f"+31 30 {n:07}" for n in visits.index]
    lines = visits.loc[visits.index.repeat(2)].reset_index(drop=True)
    lines["Quantity"] = rng.integers(1, 6, len(lines))
    lines["Unit weight (kg)"] = rng.uniform(1, 20, len(lines)).round(1)
    depot = pd.DataFrame([{"Customer": "Depot", "Latitude": 52.1, "Longitude": 5.2}])
    return pd.concat([depot, lines])[lines.columns]


def reading_export(suffix):
    def calls(size):
        path = inputs.table_file(export, suffix, size)
        fleet = {"vehicles": size // 10, "capacity": {"kg": 900}, "shift": "7:00-18:00"}
        options = {"where": {"Status": "Open"}, "speed": 40}
        peer = peers.read_xlsx if suffix == ".xlsx" else pd.read_csv
        return partial(learnopt.read, path, **fleet, **options), partial(peer, path)

    return calls


def orders_of(size):
    path = inputs.table_file(inputs.orders, ".csv", size)
    return path, inputs.options_for(inputs.orders, size) | {"shift": "8:00-20:00"}


def under_way(size):
    """The peer is planning the whole day anew."""
    path, options = orders_of(size)
    learnopt.solve(path, output=(plan := Path("morning.csv")), **options, **BRIEFLY)
    solve = partial(learnopt.solve, path, threads=1, **options, **BRIEFLY)
    return partial(solve, now="11:00", initial=plan), solve


def one_wave(size):
    """The peer is sending every order now."""
    path, options = orders_of(size)
    solve = partial(learnopt.solve, path, now="8:00", threads=1, **options, **BRIEFLY)
    return partial(solve, every=60), solve


def day_of_waves(size):
    """The peer is the same day with no policy."""
    [day] = inputs.instances("vrp", size, shape="waves")
    replay = partial(objective, day, every=HOUR, **BRIEFLY)
    return replay, partial(replay, model="none")


def stepping_waves(size):
    env = learnopt.WavesEnv(inputs.instances("vrp", size, shape="waves"), every=HOUR, iterations=2)

    def episode():
        orders, is_over = env.reset(seed=0)[0], False
        while not is_over:
            orders, _, is_over, *_ = env.step(np.ones(len(orders)))

    return episode, None


CASES = [
    Case("read fleet export .csv", 2000, "pandas", reading_export(".csv")),
    Case("read fleet export .xlsx", 500, "openpyxl", reading_export(".xlsx")),
    Case("solve fleet vroom json", 60, "VROOM", with_vroom("jobs")),
    Case("solve fleet breaks", 60, "VROOM", with_vroom("breaks")),
    Case("solve fleet shipments", 60, "VROOM", with_vroom("shipments")),
    Case("solve fleet trips", 60, "PyVRP", with_pyvrp("trips")),
    Case("solve fleet prizes", 60, "PyVRP", with_pyvrp("prizes")),
    Case("solve fleet under way", 200, "a new plan", under_way),
    Case("waves one", 200, "sending all", one_wave),
    Case("waves whole day", 100, "no policy", day_of_waves),
    Case("step waves", 100, "", stepping_waves),
]
