"""Seeded inputs that nothing was tuned on. Files are written to the working folder."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from case import SEED

import learnopt
from learnopt.api.destinations import output_of
from learnopt.api.generate import generate

VAN_LOAD = 60


def instances(kind, size, count=1, **options):
    return list(generate(kind, size, count, SEED, **options))


def instance_file(kind, suffix, size, **options):
    [instance] = instances(kind, size, **options)
    return saved(instance, f"{kind}-{size}{suffix}")


def saved(instance, name):
    output_of(instance).write_instance(instance, path := Path(name))
    return path


def stops(size):
    lat, lon = np.random.default_rng(SEED).uniform([52, 5], [52.3, 5.5], (size, 2)).round(6).T
    return pd.DataFrame({"name": [f"Stop {n}" for n in range(size)], "lat": lat, "lon": lon})


def addresses(size):
    """In a CSV file, each name needs quotes."""
    return stops(size).assign(name=[f"{n} High Street, Utrecht" for n in range(size)])


def orders(size):
    """Stops with loads and windows. The first is the depot."""
    rng = np.random.default_rng(SEED + 1)
    opens = rng.integers(8, 14, size)
    rules = {"demand": rng.integers(1, 10, size), "service": rng.integers(2, 9, size)}
    rules |= {"window_start": [f"{h}:00" for h in opens]}
    rules |= {"window_end": [f"{h + 4}:00" for h in opens]}
    return stops(size).join(pd.DataFrame(rules, dtype=object)[1:])


def items(size):
    weight, value = np.random.default_rng(SEED).integers(1, 1000, (2, size))
    names = [f"Item {n}" for n in range(size)]
    return pd.DataFrame({"name": names, "weight": weight, "value": value})


def matrix(size):
    costs = np.random.default_rng(SEED).uniform(1, 900, (size, size)).round(1)
    np.fill_diagonal(costs, 0)
    return pd.DataFrame(costs, *[list(stops(size).name)] * 2)


def square(cells):
    return matrix(round(cells**0.5)).reset_index(names="name")


def legs(cells):
    return square(cells).melt("name").set_axis(["from", "to", "cost"], axis=1)


def options_for(table, size):
    """What `read` needs beside this table."""
    fleet = {"vehicles": size // 4, "capacity": VAN_LOAD, "speed": 40}
    return {orders: fleet, items: {"capacity": 200 * size}}.get(table, {})


def table_file(table, suffix, size):
    frame, path = table(size), Path(f"{table.__name__}-{size}{suffix}")
    (frame.to_excel if suffix == ".xlsx" else frame.to_csv)(path, index=False)
    return path


def text_file(name, *lines):
    Path(name).write_text("\n".join(lines) + "\n")
    return Path(name)


def osrm(cells):
    durations = matrix(round(cells**0.5)).to_numpy().tolist()
    return text_file("osrm.json", json.dumps({"code": "Ok", "durations": durations}))


def geojson(size):
    features = [
        {
            "type": "Feature",
            "properties": {"name": name},
            "geometry": {"type": "Point", "coordinates": [lon, lat]},
        }
        for name, lat, lon in stops(size).to_numpy()
    ]
    collection = {"type": "FeatureCollection", "features": features}
    return text_file("stops.geojson", json.dumps(collection))


def gpx(size):
    points = (
        f'<wpt lat="{lat}" lon="{lon}"><name>{name}</name></wpt>'
        for name, lat, lon in stops(size).to_numpy()
    )
    root = '<gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1">'
    return text_file("stops.gpx", root, *points, "</gpx>")


def vroom(size):
    jobs = [
        {"id": number, "location": [lon, lat], "delivery": [3], "time_windows": [[0, 36000]]}
        for number, (_, lat, lon) in enumerate(stops(size).to_numpy())
    ]
    vans = [{"id": n, "start": [5.2, 52.1], "capacity": [VAN_LOAD]} for n in range(size // 10)]
    return text_file("vroom.json", json.dumps({"jobs": jobs, "vehicles": vans}))


def vroom_matrix(cells):
    durations = matrix(size := round(cells**0.5)).to_numpy(int).tolist()
    jobs = [{"id": row, "location_index": row, "delivery": [3]} for row in range(1, size)]
    vans = [{"id": n, "start_index": 0, "capacity": [VAN_LOAD]} for n in range(1 + size // 10)]
    day = {"jobs": jobs, "vehicles": vans, "matrices": {"car": {"durations": durations}}}
    return text_file("vroom.json", json.dumps(day))


def li_lim(size):
    """Each odd stop is a pickup, and the next one its delivery."""
    xy = np.random.default_rng(SEED).integers(0, 1000, (size + 1, 2))
    rules = ("-5 0 9000 10 {before} 0", "5 0 9000 10 0 {after}")
    rows = [
        f"{n} {x} {y} {rules[n % 2].format(before=n - 1, after=n + 1)}"
        for n, (x, y) in enumerate(xy)
    ]
    return text_file("li-lim.txt", f"{size} {VAN_LOAD} 1", "0 500 500 0 0 9000 0 0 0", *rows[1:])


def pisinger(size):
    rows = (f"{n + 1},{value},{weight},0" for n, _, weight, value in items(size).itertuples())
    head = "items", f"n {size}", f"c {200 * size}", "z 0", "time 0.00"
    return text_file("pisinger.csv", *head, *rows, "-----")


def setcover(size):
    """OR-Library's format, with 1,000 columns of which 50 cover each row."""
    rng = np.random.default_rng(SEED)
    rows = [
        rng.integers(1, 100, 1000),
        *([50, *rng.permutation(1000)[:50] + 1] for _ in range(size)),
    ]
    return text_file("scp.txt", f"{size} 1000", *(" ".join(map(str, row)) for row in rows))


def solomon(size):
    xy = np.random.default_rng(SEED).integers(0, 1000, (size, 2))
    rows = (f"{n} {x} {y} {n and 5} 0 9000 {n and 10}" for n, (x, y) in enumerate(xy))
    columns = "CUST NO. XCOORD. YCOORD. DEMAND READY TIME DUE DATE SERVICE TIME"
    head = "day", "VEHICLE", "NUMBER CAPACITY", f"{size} {VAN_LOAD}", "CUSTOMER", columns
    return text_file("solomon.txt", *head, *rows)


def program_file(suffix, size):
    from pyscipopt import Model

    path = instance_file("setcover", ".mps", size)
    if suffix == ".lp":
        model = Model()
        model.hideOutput()
        model.readProblem(str(path))
        model.writeProblem(str(path := path.with_suffix(suffix)), verbose=False)
    return path


def solved(problem, size):
    """An instance as a user would have read it, and a quick solution to write or check."""
    if problem == "program":
        instance = learnopt.read(instance_file("indset", ".mps", size))
        quickly = {"limits/solutions": 2, "presolving/maxrounds": 0}
        return instance, learnopt.solve(instance, method="scip", set=quickly)
    table, options = {
        "tour": (stops, {"iterations": 1}),
        "fleet": (orders, {"method": "savings"}),
        "knapsack": (items, {"method": "ratio"}),
    }[problem]
    instance = learnopt.read(table_file(table, ".csv", size), **options_for(table, size))
    return instance, learnopt.solve(instance, **options)
