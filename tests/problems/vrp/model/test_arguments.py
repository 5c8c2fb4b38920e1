import math

import numpy as np
import pytest

import learnopt
from learnopt import VRP, Break, InputError, Vehicle

LINE = [[0, 0], [10, 0], [20, 0]]


def test_a_stop_may_have_several_windows_and_those_that_overlap_are_joined():
    windows = [(0, 100), [(50, 60), (0, 5), (3, 8)], [(20, 30), (25, 40)]]
    instance = VRP.from_arrays(LINE, vehicles=1, windows=windows)
    assert [instance.windows_of(stop) for stop in (1, 2)] == [((0, 8), (50, 60)), ((20, 40),)]


def test_a_cost_of_lateness_allows_it_and_a_limit_bounds_it():
    rules = {"vehicles": 1, "windows": [(0, 100), (0, 4), (0, 50)], "late_cost": [0, 2, 0]}
    instance = VRP.from_arrays(LINE, **rules)
    assert instance.stops.max_late.tolist() == [0, math.inf, 0]
    assert learnopt.check(instance, [[1, 2]]) == (40 + 2 * 6, [])
    assert learnopt.check(VRP.from_arrays(LINE, max_late=5, **rules), [[1, 2]]).violations


def test_skills_and_profiles_reach_the_checker():
    bike = Vehicle(profile="bike", skills=frozenset({"keys"}), driving_cost=1)
    for skills in ({1: "keys"}, [(), ["keys"], None]):
        instance = VRP.from_arrays(
            LINE, vehicles=[Vehicle(), bike], skills=skills, profiles={"bike": np.full((3, 3), 7)}
        )
        assert learnopt.check(instance, [[2], [1]]) == (40 + 20 + 14, [])
        assert "needs keys" in learnopt.check(instance, [[1], [2]]).violations[0]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"windows": [(0, 9), [(5, 1), (7, 8)], (0, 9)]}, "the earlier one first"),
        ({"windows": [[(0, 1), (7, 8)], (0, 9)]}, "windows for 2"),
        ({"skills": ["a"]}, "an entry for each"),
        ({"skills": {1: 5}}, "must be names"),
        ({"vehicles": [Vehicle(skills=5)]}, "must be names"),
        ({"vehicles": [Vehicle(rest=(1, 2))]}, "A break is Break"),
        ({"release": [0, -1, 0]}, "-1 in release"),
        ({"profiles": {"bike": np.ones((2, 2))}}, "durations of bike"),
        ({"vehicles": [Vehicle(profile="bike")]}, "profiles does not"),
    ],
)
def test_mistakes_are_named(rules, message):
    with pytest.raises(InputError, match=message):
        VRP.from_arrays(LINE, **{"vehicles": 1, **rules})


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ({"skills": "gas"}, {"skills": frozenset({"gas"})}),
        ({"skills": ["gas", "oil"]}, {"skills": frozenset({"gas", "oil"})}),
        ({"capacity": 5}, {"capacity": (5,)}),
        ({"capacity": np.array([5])}, {"capacity": (5,)}),
        ({"capacity": {"kg": 5}}, {"capacity": (5,)}),
        ({"reload_at": [0]}, {"reload_at": (0,)}),
        ({"reload_at": 0}, {"reload_at": (0,)}),
        ({"rest": 30}, {"rest": Break(30)}),
        ({"more_breaks": [(1, 2, 3)]}, {"more_breaks": (Break(1, 2, 3),)}),
        ({"more_breaks": Break(1, 2, 3)}, {"more_breaks": (Break(1, 2, 3),)}),
    ],
)
def test_a_vehicle_takes_lists_and_single_values(given, meant):
    van = Vehicle(**{"capacity": (9,), **given})
    instance = VRP.from_arrays(LINE, vehicles=[van], demand={"kg": [0, 1, 1]})
    assert instance.fleet == (Vehicle(**{"capacity": (9,), **meant}),)
    assert learnopt.check(instance, [[1, 2]]) == (40, [])
