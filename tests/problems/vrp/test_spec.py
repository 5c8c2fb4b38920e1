import json
from dataclasses import replace
from math import inf, nan

import numpy as np
import pytest

import learnopt
from learnopt import VRP, InputError, Vehicle
from learnopt.bench.contenders import line_up
from learnopt.bench.race import race, shortfalls, standings
from learnopt.problems.vrp.output import summary

LINE = [[0, 0], [10, 0], [20, 0], [-5, 0]]


def line(**changes):
    given = {"vehicles": 2, "capacity": 10, "demand": [0, 5, 5, 5], "labels": "DABC"}
    return VRP.from_arrays(LINE, **{**given, **changes})


def test_the_json_of_a_partial_plan():
    windows = [[0, inf], [30, 40], [0, 100], [0, inf]]
    instance = line(vehicles=1, demand=[0, 5, 5, 11], windows=windows, service=[0, 2, 90, 0])
    result = json.loads(json.dumps(learnopt.solve(instance, iterations=200).to_json()))
    assert (result["problem"], result["status"], result["objective"]) == ("vrp", "partial", 40)
    activities = result["solution"][0].pop("activities")
    assert [(each["kind"], each["stop"], each["start"]) for each in activities] == [
        ("start", 0, 20),
        ("stop", 1, 30),
        ("stop", 2, 42),
        ("end", 0, 152),
    ]
    assert result["solution"] == [
        {
            **{"vehicle": 0, "name": "Vehicle 1", "stops": [1, 2], "labels": ["A", "B"]},
            **{"distance": 40, "duration": 132, "departure": 20, "service_starts": [30, 42]},
            "break_start": None,
        }
    ]
    (left_out,) = result["unserved"]
    assert (left_out["stop"], left_out["label"], "11" in left_out["reason"]) == (3, "C", True)


def test_an_optional_stop_left_out_costs_its_prize():
    result = learnopt.solve(line(prizes=[inf, inf, 3, inf]), iterations=200)
    assert (result.status, result.objective, len(result.unserved)) == ("feasible", 33, 1)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".sol"])
def test_an_output_is_checked_and_started_from(tmp_path, suffix):
    path = tmp_path / f"plan{suffix}"
    assert learnopt.solve(line(), iterations=200, output=path).objective == 50
    assert learnopt.check(line(), path) == (50, [])
    assert learnopt.solve(line(), initial=path, iterations=0).objective == 50


def test_check_lists_what_a_stale_plan_breaks_and_a_start_drops_it(tmp_path):
    instance = line(vehicles=[Vehicle("Van", capacity=(10,))], capacity=None)
    path = tmp_path / "plan.csv"
    path.write_text("vehicle,stop\nVan,A\nVan,D\nVan,Gone\nVan,A\nVan,B\nCar,C\n")
    violations = "\n".join(learnopt.check(instance, path).violations)
    for broken in (
        "'Car' is not a v",
        "'Gone' is not a s",
        "2 times",
        "makes 2 trips",
        "'C' is not served",
    ):
        assert broken in violations
    (route,) = learnopt.solve(instance, initial=path, iterations=200).solution
    assert len(set(route["stops"])) == len(route["stops"]) == 2


def test_check_lists_the_unknown_stops_and_vehicles_of_a_sol_file(tmp_path):
    (path := tmp_path / "plan.sol").write_text("Route #1: 1 99 2\nRoute #3: 3\n")
    assert learnopt.check(line(), path).violations == [
        "'Route #3' is not a vehicle of the fleet.",
        "'99' is not a stop of fleet.",
        "'C' is not served.",
    ]


def test_the_summary_says_what_changed_since_the_initial_plan(tmp_path):
    instance = line(vehicles=[Vehicle("Van", capacity=(15,))], capacity=None)
    (path := tmp_path / "plan.csv").write_text("vehicle,stop\nVan,A\nVan,Gone\nCar,C\n")
    result = learnopt.solve(instance, initial=path, iterations=100)
    assert json.loads(json.dumps(result.to_json()))["changes"][0] == {
        "label": "B",
        "before": None,
        "after": "Van",
    }
    assert summary(instance, result)[2:] == [
        "since the initial plan: 1 stop added, 1 dropped, 1 moved to another vehicle",
        "  C     moved from Car to Van",
        "  B     added to Van",
        "  Gone  dropped from Van",
    ]
    assert learnopt.solve(instance, initial=result, iterations=100).changes == []


def test_the_initial_plan_is_never_replaced(tmp_path, cli):
    stops, path = tmp_path / "stops.csv", tmp_path / "plan.csv"
    stops.write_text("name,x,y\nD,0,0\nA,1,0\n")
    path.write_text(typed := "vehicle,stop\n1,A\n")
    options = {"vehicles": 1, "initial": path, "iterations": 10}
    status, _, error = cli("solve", stops, "--vehicles", 1, "--initial", path, "--output", path)
    assert (status, "would overwrite the input" in error) == (2, True)
    with pytest.raises(InputError, match="would overwrite the input"):
        learnopt.solve(stops, output=path, **options)
    with pytest.raises(InputError, match="would overwrite the input"):
        learnopt.solve(stops, **options).save(path)
    assert path.read_text() == typed


def test_the_cost_of_a_balance_with_no_unit_says_what_rose():
    instance = line(vehicles=[Vehicle(count=2, capacity=(10,), fixed_cost=5)], capacity=None)
    result = learnopt.solve(instance, iterations=100)
    result = replace(
        result, extras={**result.extras, "unbalanced_objective": 50, "balance_cost": 10}
    )
    assert summary(instance, result)[-1] == "the balance raised the cost from 50 to 60 (20.0%)"


def test_a_peer_is_not_credited_with_a_broken_or_partial_plan(monkeypatch):
    pytest.importorskip("pyvrp")
    monkeypatch.setattr(
        "learnopt.problems.vrp.peers.worker.in_worker", lambda solve, *given: solve(*given)
    )
    for plan, cause in (({0: [1, 2, 3]}, "breaks a rule"), ({0: [1]}, "leaves out")):
        monkeypatch.setattr("learnopt.problems.vrp.peers.pyvrp.solve", lambda *_, p=plan: p)
        contenders = line_up("vrp", {"iterations": 100}, ["pyvrp"])
        runs = race([line()], contenders)
        assert [row.solver for row in standings(runs, contenders, {})] == ["learnopt"]
        assert [cause in text for text in shortfalls(runs, contenders)] == [True]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"demand": [0, nan, 1, 1]}, "stop 'A' has nan in deliveries"),
        ({"demand": [0, 1]}, "shape of demand"),
        ({"demand": [1, 1, 1, 1]}, "is a depot"),
        ({"service": -1}, "-1 in service"),
        ({"prizes": 1e300}, "in prizes"),
        ({"windows": [9, 8]}, "window from 9 to 8"),
        ({"picked_up_at": [-1, 2, 1, -1]}, "round to itself"),
        ({"picked_up_at": [-1, 0, -1, -1]}, "depot"),
        ({"picked_up_at": [-1, 9, -1, -1]}, "positions from 0 to 3"),
        ({"durations": -np.ones((4, 4))}, "the leg from stop 'D' to stop 'A' is -1"),
        ({"durations": np.ones((3, 3))}, "shape of durations"),
        ({"capacity": {"kg": 1}}, "capacity for 'kg'"),
        ({"capacity": nan}, "nan as its capacity"),
        ({"depot": 4}, "has the depot 4"),
        ({"vehicles": 0}, "whole number"),
        ({"vehicles": [], "capacity": None}, "at least one vehicle"),
        ({"vehicles": [Vehicle()], "capacity": None}, "capacity for each"),
    ],
)
def test_arrays_out_of_range_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        line(**changes)


def test_an_instance_made_field_by_field_is_checked_before_it_is_solved():
    good = line()
    with pytest.raises(InputError, match="has the depot 99"):
        learnopt.solve(VRP(good.locations, good.stops, (Vehicle(end=99),), good.load_names))
