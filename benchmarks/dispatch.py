"""A dispatcher's day with every rule: against VROOM, balanced, and planned again with new orders.

python benchmarks/dispatch.py vroom|rules|balance|initial|command [SEED]
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import learnopt
from learnopt.routing import shapes

SPEED = 35


def clock(minutes):
    return f"{int(minutes) // 60}:{int(minutes) % 60:02}"


def day(size, seed, stops_a_van=14):
    """Two sheets, for a town 25 km across. With the default fleet, not every stop always fits."""
    rng = np.random.default_rng([size, seed])
    points = np.vstack([shapes.uniform(size // 2, rng), shapes.clustered(size - size // 2, rng)])
    points = 25 * np.vstack([[0.5, 0.5], [0.2, 0.7], rng.permutation(points)])
    vans = max(3, round(size / stops_a_van))
    stops = [{"name": "Depot"}, {"name": "Yard"}]
    for number in range(size):
        stop = {"name": f"Shop {number}", "service": int(rng.choice([5, 10, 15, 20]))}
        stop |= {"kg": round(rng.gamma(2, 25), 1), "crates": int(rng.integers(1, 6))}
        if rng.random() < 0.6:
            opens = 60 * rng.integers(8, 14)
            closes = opens + 60 * rng.choice([1, 2, 3])
            stop |= {"window_start": clock(opens), "window_end": clock(closes)}
        stop["skills"] = "fridge" if rng.random() < 0.15 else None
        stop["priority"] = int(rng.random() < 0.1)
        if number % 20 == 1:
            stop["vehicle"] = f"Van {rng.integers(vans)}"
            stop["skills"] = None
        elif number % 20 == 5:
            stop["pickup_kg"] = round(rng.gamma(2, 15), 1)
        elif number % 20 == 10:
            source = stops[-1]
            source.update(kg=None, crates=None, window_start=None, window_end=None)
            source.update(skills=stop["skills"], priority=stop["priority"])
            stop["picked_up_at"] = source["name"]
        stops.append(stop)
    fleet = [
        {
            "name": f"Van {van}",
            "start": "Yard" if van % 4 == 3 else "Depot",
            "end": "anywhere" if van % 5 == 4 else None,
            "capacity_kg": 1400 if van % 3 == 0 else 800,
            "capacity_crates": 70 if van % 3 == 0 else 50,
            "shift_start": "7:00" if van % 2 else "8:00",
            "shift_end": "15:30" if van % 2 else "16:30",
            "max_stops": 22,
            "skills": "fridge" if van % 3 != 1 else None,
            "break_minutes": 30,
            "break_from": "11:30",
            "break_until": "13:30",
            "fixed_cost": 60 if van % 3 == 0 else 40,
            "cost_per_km": 0.5 if van % 3 == 0 else 0.35,
            "cost_per_hour": 24,
        }
        for van in range(vans)
    ]
    return pd.DataFrame(stops).assign(x=points[:, 0], y=points[:, 1]), pd.DataFrame(fleet)


def instance(stops, vehicles):
    return learnopt.VRP.from_tables(stops, vehicles, speed=SPEED)


def timed(problem, **options):
    began = time.perf_counter()
    return learnopt.solve(problem, **options), time.perf_counter() - began


def against_vroom(seed):
    print("stops vans | left out, cost, seconds: learnopt | VROOM | ratio of the times")
    for size in (60, 60, 60, 100, 100, 200, 200, 500):
        seed += 1
        problem = instance(*day(size, seed, stops_a_van=20 if seed % 2 else 14))
        runs = timed(problem), timed(problem, method="vroom")
        cells = [f"{len(r.unserved):3} {r.objective:9.1f} {seconds:6.2f}" for r, seconds in runs]
        print(f"{size:5} {problem.vehicles:4}", *cells, f"{runs[0][1] / runs[1][1]:.2f}", sep=" | ")


def vroom_day(size, seed, stops_a_van):
    """VROOM's input, with lunch hours, two breaks a shift, shared addresses, vans and bikes."""
    rng, hour = np.random.default_rng([size, seed]), 3600
    places = 3 * size // 4
    points = [[[0.5, 0.5]], shapes.uniform(places // 2, rng), shapes.clustered(places // 2, rng)]
    points = 20_000 * np.vstack(points)
    straight = np.linalg.norm(points[:, None] - points, axis=2)
    matrices = {}
    for profile, detour, km_an_hour in (("car", 1.4, 32), ("bike", 1.15, 17)):
        metres = straight * detour * rng.uniform(1, 1.15, straight.shape)
        seconds = np.rint(metres * 3.6 / km_an_hour).astype(int)
        matrices[profile] = {"durations": seconds.tolist()}
    jobs = []
    for number in range(size):
        job = {"id": number, "location_index": int(rng.integers(1, len(points)))}
        job |= {"setup": 300, "service": 60 * int(rng.choice([3, 5, 10, 15]))}
        job["delivery"] = [int(rng.integers(1, 10))]
        opens, kind = int(rng.integers(8, 12)), rng.random()
        if kind < 0.35:
            job["time_windows"] = [[opens * hour, 12 * hour], [14 * hour, 16 * hour]]
        elif kind < 0.7:
            job["time_windows"] = [[(opens + h) * hour, (opens + h + 1) * hour] for h in (0, 2, 4)]
        jobs.append(job)
    vehicles = []
    for number in range(max(3, round(size / stops_a_van))):
        is_bike, begins = number % 3 == 2, (7 + number % 2) * hour
        breaks = [
            {"id": 1, "service": 900, "time_windows": [[begins + 2 * hour, begins + 3 * hour]]},
            {"id": 2, "service": 1800, "time_windows": [[begins + 5 * hour, begins + 6 * hour]]},
        ]
        vehicle = {"id": number, "start_index": 0, "end_index": 0, "breaks": breaks}
        vehicle["time_window"] = [begins, begins + 9 * hour]
        vehicle["profile"], vehicle["capacity"] = ("bike", [60]) if is_bike else ("car", [130])
        vehicle["costs"] = {"fixed": 900, "per_hour": 1800} if is_bike else {"fixed": 3600}
        vehicle["speed_factor"] = 0.8 if number % 6 == 0 else 1
        vehicles.append(vehicle)
    return {"jobs": jobs, "vehicles": vehicles, "matrices": matrices}


def priced_by_vroom(content, solution, path):
    """VROOM's cost of our routes, and how many rules it finds broken, from its plan mode."""
    import vroom

    vehicles = []
    for route in solution:
        vehicle = content["vehicles"][route["vehicle"]]
        breaks = [{"type": "break", "id": each["id"]} for each in vehicle["breaks"]]
        # VROOM also lists the breaks that fall before the departure or after the return.
        taken = sum(activity["kind"] == "break" for activity in route["activities"])
        passed = sum(each["time_windows"][0][1] <= route["departure"] for each in vehicle["breaks"])
        steps = [breaks.pop(0) for _ in range(min(passed, len(breaks) - taken))]
        for activity in route["activities"]:
            if activity["kind"] == "stop":
                steps.append({"type": "job", "id": activity["stop"]})
            elif activity["kind"] == "break":
                steps.append(breaks.pop(0))
        vehicles.append(vehicle | {"steps": [{"type": "start"}, *steps, *breaks, {"type": "end"}]})
    path.write_text(json.dumps(content | {"vehicles": vehicles}))
    routes = vroom.Input.from_json(path).check().to_dict()["routes"]
    return sum(route["cost"] for route in routes), sum(len(r["violations"]) for r in routes)


def rules(seed, sizes=(100, 100, 200, 200, 300, 300, 500, 500)):
    """Both read the same file. learnopt gets a third of the time that VROOM's best effort took."""
    import vroom

    print("stops vans | left out, cost, seconds: learnopt | VROOM | cost, time ratios | broken")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "day.json")
        path.write_text(json.dumps(vroom_day(12, 0, 4)))
        learnopt.solve(path, threads=1)  # Loads the kernels of these rules.
        for size in sizes:
            seed += 1
            content = vroom_day(size, seed, stops_a_van=21 if seed % 2 else 14)
            path.write_text(json.dumps(content))
            began = time.perf_counter()
            theirs = vroom.Input.from_json(path).solve(5, nb_threads=1).summary
            their_seconds = time.perf_counter() - began
            # A tenth of that third is left for reading the file and checking the plan.
            ours, seconds = timed(path, time_limit=0.3 * their_seconds, threads=1)
            cost, broken = priced_by_vroom(content, ours.solution, path)
            print(
                f"{size:5} {len(content['vehicles']):4}",
                f"{len(ours.unserved):3} {cost:8} {seconds:6.2f}",
                f"{theirs.unassigned:3} {theirs.cost:8} {their_seconds:6.2f}",
                f"{cost / theirs.cost:.3f} {seconds / their_seconds:.2f}",
                broken,
                sep=" | ",
                flush=True,
            )


def balance(seed):
    print("stops | longest less shortest day, in minutes: plain, balanced | extra cost | seconds")
    for size in (60, 60, 100, 100, 200, 200, 500):
        seed += 1
        problem = instance(*day(size, seed))
        plain, (even, seconds) = learnopt.solve(problem), timed(problem, balance="duration")
        spreads = (np.ptp([route["duration"] for route in r.solution]) for r in (plain, even))
        extra = even.objective / plain.objective - 1
        print(f"{size:5} |", *(f"{s:4.0f}" for s in spreads), f"| {extra:+.1%} | {seconds:.1f}")


def initial(seed):
    print("stops that keep their vehicle | cost above a fresh plan's | left out: again, fresh")
    for own in range(seed, seed + 8):
        stops, vehicles = day(205, own)
        before, after = instance(stops[:-5], vehicles), instance(stops, vehicles)
        with tempfile.TemporaryDirectory() as folder:
            old = learnopt.solve(before, output=Path(folder, "plan.xlsx"))
            new, fresh = learnopt.solve(after, initial=Path(folder, "plan.xlsx")), timed(after)[0]
        was, now = ({s: r["name"] for r in p.solution for s in r["labels"]} for p in (old, new))
        kept = np.mean([now.get(stop) == name for stop, name in was.items()])
        extra = new.objective / fresh.objective - 1
        print(f"{kept:.1%} | {extra:+.1%} | {len(new.unserved)}, {len(fresh.unserved)}")


def with_every_rule(stops, vehicles, seed):
    """A day's sheets, with a second window, setups, releases, lateness, trips and overtime."""
    rng = np.random.default_rng(seed)

    def some(share, value):
        chosen = (rng.random(len(stops)) < share) & stops["kg"].notna()
        return pd.Series(value, stops.index).where(chosen & stops["picked_up_at"].isna())

    has_window = stops["window_end"].notna()
    stops = stops.assign(
        window_2=some(0.3, "16:15-17:00").where(has_window),
        setup=some(0.3, 4),
        release=some(0.2, "10:00").where(~has_window),
        max_late=some(0.5, 20).where(has_window),
        prize=some(0.05, 40),
        split=some(0.1, "yes"),
    )
    stops["late_cost"] = stops["max_late"] / 20
    vehicles = vehicles.assign(
        capacity_kg=vehicles["capacity_kg"] / 2,
        shift_end="18:00",
        max_trips=3,
        reload_minutes=15,
        break_after=4.5,
        max_driving=2,
        overtime_after=8,
        overtime_cost_per_hour=12,
        speed_factor=np.where(vehicles.index % 3, 1, 0.85),
    )
    return stops, vehicles


def command(seed):
    print("seconds for the whole command on 200 stops, with the workbook and the page")
    with tempfile.TemporaryDirectory() as folder:
        for own in range(seed, seed + 5):
            with pd.ExcelWriter(Path(folder, "day.xlsx")) as workbook:
                sheets = with_every_rule(*day(200, own), own)
                for name, sheet in zip(("stops", "vehicles"), sheets, strict=True):
                    sheet.to_excel(workbook, sheet_name=name, index=False)
            words = f"solve day.xlsx --speed {SPEED} --output {own}.xlsx --plot {own}.html".split()
            began = time.perf_counter()
            run = subprocess.run(
                [sys.executable, "-m", "learnopt", *words], cwd=folder, stdout=subprocess.PIPE
            )
            print(f"{time.perf_counter() - began:.2f}", *run.stdout.decode().splitlines()[:2])


if __name__ == "__main__":
    jobs = {"vroom": against_vroom, "rules": rules, "balance": balance}
    jobs |= {"initial": initial, "command": command}
    learnopt.solve(instance(*day(20, 0)))  # Loads the kernels.
    jobs[sys.argv[1]](int(sys.argv[2]) if len(sys.argv) > 2 else 0)
