import csv
import json
import math
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

import learnopt
from learnopt.core.errors import InputError
from learnopt.problems.vrp.check.outcome import sound_plan
from learnopt.problems.vrp.check.score import check_plan
from learnopt.problems.vrp.read.formats import vroom

PATH = Path("day.json")


def parse(content, speed=None):
    return vroom.parse(PATH, json.dumps(content), speed)


def small(job=(), vehicle=(), **top):
    return {
        "jobs": [
            {"id": 7, "location_index": 1, **dict(job)},
            {"id": 8, "location_index": 2, "customer": "a key of the user's own"},
        ],
        "vehicles": [{"id": 3, "start_index": 0, "end_index": 0, **dict(vehicle)}],
        "matrices": {"car": {"durations": [[0, 10, 20], [11, 0, 5], [21, 6, 0]]}},
        **top,
    }


def test_jobs_come_first_and_the_cost_is_driving_time():
    instance = parse(small({"service": 100}))
    assert vroom.recognises(PATH, json.dumps(small()))
    assert not vroom.recognises(PATH, '{"durations": [[0]]}')
    assert instance.labels_of([0, 1, 2]) == ["7", "8", "depot 1"]
    assert instance.vehicle_name(0) == "Vehicle 3"
    assert sound_plan(instance, {0: [0, 1]}).objective == 10 + 5 + 21


def test_coordinates_need_a_speed():
    content = {
        "jobs": [{"id": 1, "location": [10, 51]}],
        "vehicles": [{"id": 1, "start": [10, 50], "costs": {"per_km": 2}}],
    }
    with pytest.raises(InputError, match="give --speed in km/h"):
        parse(content)
    degree = 6371.0088 * math.pi / 180
    assert sound_plan(parse(content, 60), {0: [0]}).objective == pytest.approx(degree * (60 + 2))
    content["vehicles"][0]["max_travel_time"] = 6600
    assert check_plan(parse(content, 60), {0: [0]}).violations
    assert not check_plan(parse(content, 61), {0: [0]}).violations
    with pytest.raises(InputError, match="Leave out --speed"):
        parse(small(), 60)


def test_a_break_cannot_be_avoided_by_leaving_late():
    vehicle = {"breaks": [{"id": 1, "service": 50, "time_windows": [[20, 25]]}]}
    assert check_plan(parse(small({"time_windows": [[40, 60]]}, vehicle)), {0: [0]}).violations
    assert sound_plan(parse(small({"time_windows": [[40, 70]]}, vehicle)), {0: [0]}).objective == 21


def test_steps_are_the_first_routes():
    steps = [{"type": "start"}, {"type": "job", "id": 8}, {"type": "job", "id": 7}]
    assert parse(small((), {"steps": steps})).initial == {0: [1, 0]}


def test_a_setup_is_skipped_only_within_one_location():
    def duration(index):
        content = small({"location_index": index, "setup": 100})
        content["matrices"]["car"]["durations"] = [[0, 10, 10], [10, 0, 0], [10, 0, 0]]
        return check_plan(parse(content), {0: [1, 0]}).routes[0].duration

    assert (duration(2), duration(1)) == (20, 120)


def test_a_break_with_several_windows_takes_the_widest_and_says_so():
    instance = parse(small((), {"breaks": [{"service": 5, "time_windows": [[0, 1], [30, 60]]}]}))
    assert instance.fleet[0].rest == (5, 30, 60)
    assert "the widest" in instance.notes[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (small({"time_windows": [[0, 5]] * 101}), r"jobs\[0\].time_windows: .* limit of 100"),
        (small({"time_windows": [[9, 5]]}), "ends before it starts"),
        (small({"time_windows": [5, 9]}), r"expected a window as \[start, end\]"),
        (small({"time_window": [5, 9]}), "Did you mean time_windows"),
        (small({"timeWindows": [[5, 9]]}), "Did you mean time_windows"),
        (small((), {"fixed": 500}), r"vehicles\[0\]: 'fixed' is not a key that VROOM reads here"),
        (small(breaks=[{"id": 1}]), "at the top: 'breaks' is not a key"),
        (small({"delivery": [-1]}, {"capacity": [5]}), "delivery: expected a number that is not"),
        (small({"delivery": [1]}), "it has 1 amounts, and the first vehicle's capacity has 0"),
        (small({"id": 8}), r"jobs\[1\].id: jobs\[0\] has the same id"),
        (small({"location_index": 3}), "there is no row 3"),
        (small({"service": "5"}), "service: expected a number"),
        (small((), {"max_distance": 5}), "max_distance: this needs distances"),
        (small((), {"costs": {"per_task_hour": 5}}), "costs.per_task_hour: .* not supported"),
        (small((), {"time_window": [0, 9], "breaks": [{"service": 5}] * 2}), "does not fit"),
        (small((), {"breaks": [{"id": 1, "max_load": []}]}), "max_load: .* not supported"),
        (small((), {"steps": [{"type": "job", "id": 9}]}), r"steps\[0\].id: there is no job 9"),
        (small((), {"profile": "bike"}), "none for the profile 'bike'"),
        (small((), {"start_index": None, "end_index": None}), "neither a start nor an end"),
        (small(matrices={"car": {"durations": [[0, None], [1, 0]]}}), r"durations\[0\]\[1\]: "),
        (small(matrices={"car": {"durations": [[0, 1], [1]]}}), "expected a row of 2 numbers"),
        (small(jobs=[]), "it needs at least one vehicle, and one job"),
    ],
)
def test_what_cannot_be_read_exactly_is_refused_by_name(content, message):
    with pytest.raises(InputError, match=message):
        parse(content)


def random_day(rng):
    """Two jobs and a shipment, with a random mix of VROOM's rules, for the second vehicle."""

    def whole(low, high, size=None):
        return rng.integers(low, high, size).tolist()

    def some(share=0.4, **keys):
        return {key: value for key, value in keys.items() if rng.random() < share}

    def task(number):
        opens = whole(0, 300)
        windows = [[opens, opens + whole(50, 400)]]
        if rng.random() < 0.5:
            windows = [[opens + 150, opens + 400], [opens, opens + whole(0, 100)]]
        rules = some(service=whole(0, 30), setup=whole(0, 60), time_windows=windows)
        return {"id": number, "location_index": whole(0, 5), **rules}

    def matrix(low, high):
        return (rng.integers(low, high, (6, 6)) * (1 - np.eye(6, dtype=int))).tolist()

    breaks = [
        {"id": n, "service": whole(10, 50), "time_windows": [[t, t + whole(0, 90)]]}
        for n, t in enumerate([whole(60, 120), whole(220, 290)][: whole(1, 3)])
    ]
    vehicle = {"id": 1, "start_index": 0, "capacity": [whole(6, 12), 9], "skills": [1]}
    vehicle |= some(
        0.7, end_index=5, time_window=[whole(0, 50), whole(350, 700)], breaks=breaks[::-1]
    )
    vehicle |= some(0.15, max_tasks=3) | some(speed_factor=1.3, profile="bike")
    matrices = {"durations": matrix(10, 90), "distances": matrix(100, 2000)}
    costs = {"fixed": 500, "per_hour": 9000}
    vehicle |= [
        {"costs": costs | {"per_km": 70}, "max_distance": whole(3000, 7000)},
        {"costs": costs, "max_travel_time": whole(150, 350)},
        {},
        {},
    ][kind := whole(0, 4)]
    if kind == 3:
        matrices["costs"] = matrix(1, 500)
    idle = {"id": 0, "start_index": 0, "capacity": [0, 0], "time_window": [0, 0], "max_tasks": 0}
    slower = {key: (2 * np.array(values)).tolist() for key, values in matrices.items()}
    return {
        "vehicles": [idle | some(speed_factor=0.7), vehicle],
        "jobs": [
            task(1) | some(0.7, delivery=whole(0, 6, 2), pickup=whole(0, 6, 2)),
            task(2) | {"amount": whole(0, 6, 2)} | some(0.2, skills=[whole(1, 3)]),
        ],
        "shipments": [{"pickup": task(3), "delivery": task(4), "amount": whole(0, 6, 2)}],
        "matrices": {"car": slower if "profile" in vehicle else matrices, "bike": matrices},
    }


def test_vroom_accepts_and_prices_the_same_routes(tmp_path):
    """VROOM refuses a first route that breaks a rule, and otherwise returns one no dearer."""
    peer = pytest.importorskip("vroom")
    kinds, path, outcomes = ["job", "job", "pickup", "delivery"], tmp_path / "day.json", []
    for seed in range(40):
        content = random_day(np.random.default_rng(seed))
        instance = parse(content)
        for order in permutations(range(4)):
            steps = [{"type": kinds[stop], "id": stop + 1} for stop in order]
            content["vehicles"][1]["steps"] = steps
            path.write_text(json.dumps(content))
            try:
                found = peer.Input.from_json(path).solve(0, nb_threads=1)
            except peer._vroom.VroomInputException:
                found = None
            outcomes.append(not check_plan(instance, {1: order}).violations)
            if found is None:
                # VROOM places a break by a rule of thumb, and so misses a few valid routes.
                assert not outcomes[-1] or instance.fleet[1].rest, (seed, order)
                continue
            assert outcomes[-1], (seed, order)
            route = [
                step["id"] - 1
                for step in found.to_dict()["routes"][0]["steps"]
                if step["type"] in kinds
            ]
            # It reports the cost of a duration that it has cut to whole seconds, leg by leg.
            assert sound_plan(instance, {1: route}).objective == pytest.approx(
                found.summary.cost, abs=6
            )
    assert 0.05 < np.mean(outcomes) < 0.5


def test_the_output_has_the_descriptions_and_times_in_seconds(tmp_path):
    instance = parse(small({"description": "Bakery", "service": 100.4}, {"description": "Ann"}))
    learnopt.solve(instance, output=tmp_path / "plan.csv")
    _, row, *_ = csv.DictReader((tmp_path / "plan.csv").read_text().splitlines())
    assert row["vehicle"] == "Vehicle 3 (Ann)"
    assert (row["stop"], row["description"], row["driving_s"]) == ("7", "Bakery", "10")
