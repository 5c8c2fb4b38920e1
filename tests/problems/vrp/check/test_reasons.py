import math
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

import learnopt
from learnopt import VRP, Break, Vehicle
from learnopt.problems.vrp.check import proofs
from learnopt.problems.vrp.check import reasons as reasons_module
from learnopt.problems.vrp.check.reasons import unservable, why_unserved
from learnopt.problems.vrp.check.score import check_plan

COLD = frozenset({"fridge"})


def day(demand, fleet=((10, ()),), chilled=()):
    vehicles = [
        Vehicle(f"V{n}", capacity=(c,), skills=frozenset(s)) for n, (c, s) in enumerate(fleet)
    ]
    points = [[x, 0] for x in range(len(demand) + 1)]
    instance = VRP.from_arrays(points, vehicles=vehicles, demand=[0, *demand])
    return replace(instance, skills=dict.fromkeys(chilled, COLD))


def reasons(instance, plan):
    return why_unserved(instance, check_plan(instance, plan))


def test_orders_that_cannot_be_served_are_not_counted_as_load():
    assert "come to" not in reasons(day([4, 4, 50, 9], chilled=[4]), {0: [1]})[2]
    assert reasons(day([6, 6, 50]), {0: [1]})[2] == (
        "the orders, without those that cannot be served, come to 12 and the fleet takes 10; "
        "it would fit with one more vehicle; a higher max_trips lets a vehicle go again"
    )


def test_a_shortage_of_a_skill_is_named():
    instance = day([6, 6], [(100, ()), (10, COLD)], chilled=[1, 2])
    assert reasons(instance, {1: [1]})[2] == (
        "the orders that need fridge come to 12 and the vehicles for them take 10; "
        "it would fit with one more vehicle like V1; a higher max_trips lets a vehicle go again"
    )


def test_a_load_is_not_blamed_for_a_stop_that_has_none_of_it():
    assert "come to" not in reasons(day([6, 6, 0]), {0: [1]})[3]


def test_one_more_vehicle_is_not_promised_for_several_stops():
    assert reasons(day([6, 6, 6, 6]), {0: [1]})[2].endswith(
        "no room was found for it or for 2 other stops; one more vehicle could take this one, "
        "but perhaps not all; a higher max_trips lets a vehicle go again"
    )


def test_check_gives_a_reason_only_where_it_is_proven():
    assert learnopt.check(day([4, 4, 50]), [[1]]).violations == [
        "'2' is not served.",
        "'3' is not served, and cannot be: it needs 50; the largest vehicle takes 10.",
    ]


def test_one_more_vehicle_is_not_asked_for_while_one_is_idle():
    assert reasons(day([6, 6], [(10, ()), (5, ()), (10, ())]), {0: [1]})[2] == (
        "no place was found for it, though V2 is idle and could serve it alone"
    )


def test_trips_count_towards_what_the_fleet_takes():
    instance = replace(day([6, 6, 9]), fleet=(Vehicle(capacity=(10,), max_trips=2),))
    assert reasons(instance, {0: [1, 0, 2]})[3].startswith(
        "the orders come to 21 and the fleet takes 20 in all trips; "
    )


def test_max_trips_is_pointed_at_where_one_trip_is_too_few():
    lorry = Vehicle(capacity=(10,), reload_at=(1,))
    instance = VRP.from_arrays(np.eye(5, 2), vehicles=[lorry], pickup=[0, 0, 8, 8, 8])
    reason = reasons(instance, {0: [2, 1]})[3]
    assert reason.startswith("the pickups come to 24 and the fleet takes 10; ")
    assert "max_trips" in reason
    twice = replace(instance, fleet=(replace(lorry, max_trips=2),))
    assert "max_trips" not in reasons(twice, {0: [2, 1, 3, 1]})[4]


def test_an_order_that_is_too_large_names_split():
    stops = [{"name": "Depot", "x": 0, "y": 0}, {"name": "A", "x": 1, "y": 0, "kg": 50}]
    instance = learnopt.read(stops, vehicles=1, capacity={"kg": 10})
    assert reasons(instance, {})[1].endswith("takes 10 kg; --split lets it go in parts")


def test_a_stop_dropped_by_numbers_says_which_way_they_were_read():
    instance = VRP.from_arrays(
        [[0, 0], [1, 0], [2, 0]], vehicles=1, capacity=9, demand=[0, 6, 6], priorities=[0, 1, 3]
    )
    assert "first (a larger number is more urgent)" in reasons(instance, {0: [2]})[1]
    assert "priority" not in reasons(instance, {0: [1]})[2]


def test_a_source_with_a_load_of_its_own_binds_its_deliveries_to_one_vehicle():
    points, sources = [[0, 0], [1, 0], [2, 0], [3, 0]], [-1, -1, 1, 1]
    options = {"vehicles": 3, "capacity": 10, "picked_up_at": sources}
    bound = VRP.from_arrays(points, demand=[0, 1, 6, 6], **options)
    assert reasons(bound, {0: [1, 2]})[3].endswith("on Vehicle 1, which picks up at '1'")
    shared = VRP.from_arrays(points, demand=[0, 0, 6, 6], **options)
    assert "Vehicle 2 is idle" in reasons(shared, {0: [1, 2]})[3]


def test_a_source_is_unservable_only_with_all_its_deliveries():
    options = {"vehicles": 1, "capacity": 10, "picked_up_at": [-1, -1, 1, 1]}
    for demand, expected in ([0, 0, 20, 6], [2]), ([0, 0, 20, 20], [1, 2, 3]):
        instance = VRP.from_arrays(np.eye(4, 2), demand=demand, **options)
        assert unservable(instance, [1, 2, 3]) == expected


ALWAYS = (0, math.inf)


@pytest.mark.parametrize(
    ("vehicle", "rules", "expected"),
    [
        ({}, {"windows": [ALWAYS, (0, 25)], "release": [0, 20]}, "can be there before 30"),
        ({}, {"windows": [ALWAYS, (0, 5)], "max_late": 2}, "must begin by 7, with the lateness"),
        ({}, {"windows": [ALWAYS, (0, 5)], "max_late": 5}, None),
        ({"shift_end": 50}, {"windows": [ALWAYS, [(0, 5), (45, 60)]]}, "at best at 55"),
        ({"shift_end": 55}, {"windows": [ALWAYS, [(0, 5), (45, 60)]]}, None),
        ({"rest": Break(60, 100, 100)}, {"windows": [ALWAYS, (110, 140)]}, "begin before 160"),
        ({"rest": Break(5), "break_after": 30}, {"service": [0, 40]}, "more than 30 without"),
        ({"speed_factor": 0.5}, {"windows": [ALWAYS, (0, 15)]}, "can be there before 20"),
        ({"profile": "bike"}, {"profiles": {"bike": [[0, math.inf], [1, 0]]}}, "reach it by road"),
        ({"day": 0, "shift_end": 600}, {"windows": [ALWAYS, (1500, 1600)]}, "has a shift while"),
    ],
)
def test_each_rule_has_its_proof(vehicle, rules, expected):
    instance = VRP.from_arrays([[0, 0], [10, 0]], vehicles=[Vehicle(**vehicle)], **rules)
    reason = reasons(instance, {})[1]
    assert reason.startswith("cannot be served") == (expected is not None)
    assert (expected or "is idle") in reason


def test_an_island_is_found_when_the_matrix_is_too_large_to_search(monkeypatch):
    legs = np.ones((30, 30)) - np.eye(30)
    legs[:28, 28:] = legs[0, 27] = math.inf
    monkeypatch.setattr(proofs, "_MOST_LEGS", 10_000)
    assert unservable(VRP.from_arrays(distances=legs, vehicles=1), [27, 28, 29]) == [28, 29]


def test_reasons_stay_true_when_the_work_is_spent(monkeypatch):
    monkeypatch.setattr(proofs, "_PAIRS_FOR_A_KIND", math.inf)
    monkeypatch.setattr(reasons_module, "_MOST_WORK", 0)
    assert reasons(day([0, 0], chilled=[2]), {0: [1]}) == {2: "no room was found for it"}


def tiny(seed):
    """Two depots and three stops, with any mix of rules, and no triangle inequality."""
    rng = np.random.default_rng(seed)

    def maybe(value, otherwise):
        return value if rng.random() < 0.3 else otherwise

    def matrix():
        return np.where(rng.random((5, 5)) < maybe(0.3, 0), math.inf, rng.integers(1, 30, (5, 5)))

    def window():
        opens = rng.integers(0, 50)
        return maybe([(opens, opens + 5), (opens + 30, opens + 35)], (opens, opens + 10))

    vehicles = [
        Vehicle(
            start=maybe(1, 0),
            end=maybe(None, 0),
            capacity=(maybe(4, 10),),
            shift_end=maybe(70, math.inf),
            max_duration=maybe(45, math.inf),
            max_distance=maybe(35, math.inf),
            rest=maybe(Break(15, 20, 25), Break(5)),
            break_after=maybe(12, math.inf),
            max_trips=2,
            reload_at=maybe((0, 1), ()),
            reload_duration=maybe(6, 0),
            loads_at_start=maybe(False, True),
            profile=maybe("bike", None),
            speed_factor=maybe(2, 1),
        )
        for _ in range(2)
    ]
    instance = VRP.from_arrays(
        distances=matrix(),
        profiles={"bike": (matrix(), matrix())},
        vehicles=vehicles,
        demand=[0, 0, maybe(0, 3), *rng.integers(0, 7, 2)],
        picked_up_at=[-1, -1, -1, -1, maybe(2, -1)],
        windows=[ALWAYS, ALWAYS, *(maybe(ALWAYS, window()) for _ in range(3))],
        **{
            rule: rng.integers(0, most, 5) * maybe(1, 0)
            for rule, most in [("service", 15), ("setup", 9), ("release", 40), ("max_late", 9)]
        },
    )
    return replace(instance, other_depots=(0, 1))


@pytest.mark.parametrize("seed", range(40))
def test_no_route_serves_a_stop_that_has_a_proof(seed):
    instance = tiny(seed)
    proven = set(proofs.proofs_for(instance, [2, 3, 4]))
    routes = (calls for size in range(1, 5) for calls in permutations(range(5), size))
    for calls in filter(proven.intersection, routes):
        assert all(check_plan(instance, {vehicle: calls}).violations for vehicle in (0, 1))
