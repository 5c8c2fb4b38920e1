"""Small days that each stand for a kind of fault."""

from pathlib import Path

import pytest

import learnopt

FAULTS = Path(__file__).parent / "faults"


def solve(name, **options):
    vans = FAULTS / f"{name}-vans.csv"
    return learnopt.solve(FAULTS / f"{name}.csv", **{"vehicles": vans, **options})


def served(result):
    return sorted(label for route in result.solution for label in route["labels"])


@pytest.mark.parametrize("seed", range(5))
def test_a_balanced_mixed_fleet_keeps_each_limit_on_distance(seed):
    result = solve("max-km", speed=30, balance="duration", seed=seed)
    assert len(served(result)) == 3
    assert all(route["distance"] <= {"A": 38, "B": 27}[route["name"]] for route in result.solution)


def test_a_matrix_with_missing_legs_keeps_each_limit_on_distance():
    assert len(served(solve("max-km-default", matrix=FAULTS / "max-km-default-legs.csv"))) == 11


def test_a_required_stop_comes_before_an_optional_shipment():
    assert served(solve("prize-first")) == ["Required"]


@pytest.mark.parametrize("name", ["far-prize", "heavy-prize"])
def test_a_pickup_for_optional_orders_is_optional(name):
    result = solve(name, vehicles=2, capacity=10)
    assert (result.status, result.objective) == ("feasible", 2 + 5)


def test_the_highest_of_many_priorities_outweighs_all_below_it():
    assert {each["label"][0] for each in solve("eleven-priorities").unserved} == {"B"}


def test_a_long_day_has_a_break_whenever_it_leaves():
    (route,) = solve("long-day", speed=30).solution
    assert [each["kind"] for each in route["activities"]].count("break") == 1


def test_no_stop_is_served_in_a_fixed_break():
    assert served(solve("lunch", speed=30)) == []


def test_two_vehicles_call_at_a_source_whose_orders_one_cannot_carry():
    result = solve("shared-pickup", vehicles=10, capacity={"kg": 900})
    assert sorted(route["labels"] for route in result.solution) == [["Mill", "A"], ["Mill", "B"]]


def test_one_vehicle_goes_back_to_a_source_if_it_may_make_two_trips():
    result = solve("shared-pickup", vehicles=1, capacity={"kg": 900}, max_trips=2)
    assert served(result) == ["A", "B", "Mill", "Mill"]


def test_a_balance_says_how_to_use_the_idle_vehicles(cli):
    options = "--vehicles", 3, "--speed", 60, "--balance", "stops"
    _, summary, _ = cli("solve", FAULTS / "idle-vans.csv", *options)
    assert "leaves out 2 idle vehicles" in summary
    assert "max_stops of 4" in summary
