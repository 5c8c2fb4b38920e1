from dataclasses import replace

import learnopt
from learnopt import VRP, Vehicle
from learnopt.problems.vrp.check.reasons import why_unserved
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
    return why_unserved(instance, check_plan(instance, plan).unserved)


def test_orders_that_cannot_be_served_are_not_counted_as_load():
    assert "come to" not in reasons(day([4, 4, 50, 9], chilled=[4]), {0: [1]})[2]
    assert reasons(day([6, 6, 50]), {0: [1]})[2] == (
        "the orders, without those that cannot be served, come to 12 and the fleet takes 10; "
        "it would fit with one more vehicle"
    )


def test_a_shortage_of_a_skill_is_named():
    instance = day([6, 6], [(100, ()), (10, COLD)], chilled=[1, 2])
    assert reasons(instance, {1: [1]})[2] == (
        "the orders that need fridge come to 12 and the vehicles for them take 10; "
        "it would fit with one more vehicle like V1"
    )


def test_a_load_is_not_blamed_for_a_stop_that_has_none_of_it():
    assert "come to" not in reasons(day([6, 6, 0]), {0: [1]})[3]


def test_one_more_vehicle_is_not_promised_for_several_stops():
    assert reasons(day([6, 6, 6, 6]), {0: [1]})[2].endswith(
        "no room was found for it or for 2 other stops; one more vehicle could take this one, "
        "but perhaps not all"
    )


def test_check_gives_a_reason_only_where_it_is_proven():
    assert learnopt.check(day([4, 4, 50]), [[1]]).violations == [
        "'2' is not served.",
        "'3' is not served, and cannot be: it needs 50; the largest vehicle takes 10.",
    ]
