import csv
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from learnopt.core.errors import InputError
from learnopt.io.text import read_text, stem_of
from learnopt.problems.vrp.check.outcome import sound_plan
from learnopt.problems.vrp.check.score import check_plan
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.read.formats import sol, vrplib
from learnopt.problems.vrp.read.formats.vrplib_writer import instance_text

PATH = Path("day.vrp")
PLAIN = """NAME : day
TYPE : CVRP
DIMENSION : 4
EDGE_WEIGHT_TYPE : EUC_2D
CAPACITY : 10
NODE_COORD_SECTION
1 0 0
2 3 4
3 1 1
4 0 7
DEMAND_SECTION
1 0
2 6
3 4
4 5
DEPOT_SECTION
1
-1
EOF
"""
RICH = """TYPE: MDVRPTW
DIMENSION: 4
VEHICLES: 4
EDGE_WEIGHT_TYPE: EUC_2D
SERVICE_TIME: 2.5
VEHICLES_MAX_DURATION: 90
VEHICLES_MAX_DISTANCE: 70
NODE_COORD_SECTION
1 0 0
2 3 4
3 1 1
4 0 7
LINEHAUL_SECTION
1 0 0
2 6 1
3 0 0
4 5 2
BACKHAUL_SECTION
4 1 0.5
3 0 0
2 0 3
1 0 0
TIME_WINDOW_SECTION
1 0 100
2 10 20
3 5 inf
4 0 50
PRIZE_SECTION
1 0
2 0
3 0
4 12
CAPACITY_SECTION
1 10 3
2 10 3
3 20 5
4 10 3
VEHICLES_FIXED_COST_SECTION
1 7
2 7
3 9
4 7
VEHICLES_DEPOT_SECTION
1 1
2 1
3 3
4 1
DEPOT_SECTION
1
3
EOF
"""
TRIPS = "VEHICLES_MAX_RELOADS: 1\n" + PLAIN.replace("3 4\n4 5", "3 0\n4 5").replace(
    "DEPOT_SECTION\n1\n",
    "RELEASE_TIME_SECTION\n1 0\n2 0\n3 0\n4 30\nVEHICLES_RELOAD_DEPOT_SECTION\n1 1\n2\n3 1 3\n"
    "DEPOT_SECTION\n1\n3\n",
)


def parse(text, rounding=None):
    return vrplib.parse(PATH, text, rounding)


def with_section(text, section):
    return text.replace("DEPOT_SECTION\n1\n-1", f"{section}\nDEPOT_SECTION\n1\n-1")


@pytest.mark.parametrize(
    ("rounding", "there_and_back"), [(None, 2), ("dimacs", 2.8), ("none", 2 * math.sqrt(2))]
)
def test_euclidean_legs_are_rounded_to_the_nearest_unless_asked(rounding, there_and_back):
    assert sound_plan(parse(PLAIN, rounding), {0: [2]}).objective == pytest.approx(there_and_back)


def test_without_vehicles_there_is_one_for_each_stop():
    instance = parse(PLAIN)
    assert instance.fleet == (Vehicle(count=3, capacity=(10,)),)
    assert instance.labels_of([0, 3]) == ["1", "4"]
    assert not instance.has_times


def test_each_section_reaches_its_rule_and_vehicles_keep_their_positions():
    instance = parse(RICH)
    small = Vehicle(capacity=(10, 3), max_duration=90, max_distance=70, fixed_cost=7)
    large = replace(small, capacity=(20, 5), fixed_cost=9, start=2, end=2)
    assert instance.fleet == (replace(small, count=2), large, small)
    assert instance.clients.tolist() == [1, 3]
    assert instance.stops.deliveries[[1, 3]].tolist() == [[6, 1], [5, 2]]
    assert instance.stops.pickups[[1, 3]].tolist() == [[0, 3], [1, 0.5]]
    assert instance.stops.service.tolist() == [0, 2.5, 0, 2.5]
    assert instance.stops.windows[1:3].tolist() == [[10, 20], [5, math.inf]]
    assert instance.stops.prizes[[1, 3]].tolist() == [math.inf, 12]


def test_allowed_clients_keep_stops_for_their_vehicles():
    instance = parse(with_section(PLAIN, "VEHICLES_ALLOWED_CLIENTS_SECTION\n2 2 3\n1 2"))
    assert instance.vehicles == 2
    assert instance.only_vehicles == {2: {1}, 3: frozenset()}


def test_a_depot_in_a_route_is_a_reload_and_its_trip_waits_for_the_release():
    instance = parse(TRIPS)
    assert [(row.trips, row.reload_depots) for row in instance.fleet] == [
        (2, (0,)),
        (1, ()),
        (2, (0, 2)),
    ]
    plan = check_plan(instance, sol.parse(PATH, "Route #1: 1 0 3"))
    assert (plan.objective, plan.violations) == (24, [])
    assert plan.routes[0].activities[-1].arrival == 30 + 14
    assert check_plan(instance, {1: [1, 0, 3]}).violations


def test_the_type_vrpb_delivers_before_it_collects():
    text = with_section(
        PLAIN.replace("3 4\n4 5", "3 0\n4 5"), "BACKHAUL_SECTION\n1 0\n2 0\n3 4\n4 0"
    )
    instance = parse(text.replace("CVRP", "VRPB"))
    assert sound_plan(instance, {0: [1, 2]}).objective == 5 + 4 + 1
    assert check_plan(instance, {0: [2, 1]}).violations
    assert not check_plan(parse(text), {0: [2, 1]}).violations


def test_open_routes_and_a_distance_that_includes_service():
    assert sound_plan(parse(PLAIN.replace("CVRP", "OVRP")), {0: [1]}).objective == 5
    instance = parse("DISTANCE : 11\nSERVICE_TIME : 2\n" + PLAIN)
    assert "works for 12" in check_plan(instance, {0: [1]}).violations[0]


def test_a_matrix_and_shipments():
    instance = parse(
        "TYPE: PDPTW\nDIMENSION: 3\nCAPACITY: 5\nEDGE_WEIGHT_TYPE: EXPLICIT\n"
        "EDGE_WEIGHT_FORMAT: FULL_MATRIX\nEDGE_WEIGHT_SECTION\n0 1 2.5\n3 0 4\n5 6 0\n"
        "PICKUP_AND_DELIVERY_SECTION\n1 0 0 99 0 0 0\n2 -5 0 50 1 3 0\n3 5 0 50 1 0 2\n"
    )
    assert sound_plan(instance, {0: [2, 1]}).objective == 2.5 + 6 + 3
    assert "without first picking up" in check_plan(instance, {0: [1, 2]}).violations[0]


@pytest.mark.parametrize(
    ("text", "old", "new", "message"),
    [
        (PLAIN, "2 6", "2 -6", "line 13: the demand -6 is negative"),
        (PLAIN, "2 6", "2 nan", "line 13: the demand nan is not a number"),
        (PLAIN, "2 6", "2 six", "line 13: 'six' is not a number"),
        (PLAIN, "2 6", "9 6", "line 13: there is no node 9"),
        (PLAIN, "2 6", "3 6", "line 14: the number 3 is repeated"),
        (PLAIN, "2 6", "2 6 1", "line 13: expected a node's number and 1 value"),
        (PLAIN, "1 0\n2 6", "1 3\n2 6", "line 12: this node is a depot"),
        (PLAIN, "4 5\n", "", "line 14: DEMAND_SECTION ends after 3 of its 4 nodes"),
        (PLAIN, "4 5\n", "4 5\n5 5\n", "line 16: DEMAND_SECTION has a line too many"),
        (PLAIN, ": 4", ": 200001", "line 3: DIMENSION '200001' .* limit of 200,000"),
        (PLAIN, "EOF", "GROUP_SECTION\n1 2", "line 19: 'GROUP_SECTION' is not supp"),
        (TRIPS, "3 1 3", "3 1 2", "node 2 of VEHICLES_RELOAD_DEPOT_SECTION is not in DEPOT"),
        (PLAIN, "CAPACITY", "CAPACTY", "line 5: .* Did you mean CAPACITY"),
        (PLAIN, "CAPACITY : 10", "CAPACITY : 10\nVEHICLES 2", "line 6: 'VEHICLES 2' is outside"),
        (PLAIN, "EOF", "EOF\n5 1", "line 20: '5 1' is outside"),
        (PLAIN, "CAPACITY : 10\n", "", "it has no CAPACITY"),
        (PLAIN, "CAPACITY : 10", "CAPACITY : 10 4", "line 5: there are 2 capacities"),
        (PLAIN, "CVRP", "VRPTW", "it has no TIME_WINDOW_SECTION"),
        (PLAIN, "CVRP", "CCVRP", "line 2: TYPE 'CCVRP' is not supported"),
        (RICH, "2 10 20", "2 20 10", "line 25: this window ends at 10, before it starts"),
        (RICH, "3 3\n4 1", "3 2\n4 1", "line 46: node 2 is not in DEPOT_SECTION"),
        (RICH, "VEHICLES: 4", "VEHICLES: 5", "line 37: CAPACITY_SECTION ends after 4 of its 5"),
        (RICH, "VEHICLES: 4", "CAPACITY: 5", "CAPACITY_SECTION cannot be used with CAPACITY"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_input_is_refused_with_its_line(text, old, new, message):
    assert old in text
    with pytest.raises(InputError, match=message):
        parse(text.replace(old, new))


def test_a_file_cut_anywhere_before_its_depots_is_refused():
    for end in range(PLAIN.index("4 5\n") + 2):
        with pytest.raises(InputError):
            parse(PLAIN[:end])


def test_a_whole_file_may_have_a_capacity_and_no_demands():
    text = PLAIN.replace("DEMAND_SECTION\n1 0\n2 6\n3 4\n4 5\n", "")
    assert sound_plan(parse(text), {0: [1, 3]}).objective == 5 + 4 + 7
    prizes = with_section(text, "PRIZE_SECTION\n1 0\n2 3\n3 4\n4 5").replace("CVRP", "CPTP")
    assert sound_plan(parse(prizes), {0: [2]}).objective == 2 + 3 + 5


def test_shipments_may_repeat_their_windows_and_number_the_depot_0():
    text = (
        "TYPE: PDPTW\nDIMENSION: 3\nCAPACITY: 5\nEDGE_WEIGHT_TYPE: EUC_2D\n"
        "NODE_COORD_SECTION\n0 0 0\n2 0 1\n3 0 2\nTIME_WINDOW_SECTION\n0 0 99\n2 0 50\n3 0 60\n"
        "PICKUP_AND_DELIVERY_SECTION\n0 0 0 99 0 0 0\n2 -5 0 50 1 3 0\n3 5 0 60 1 0 2\n"
        "DEPOT_SECTION\n1\n-1\n"
    )
    assert sound_plan(parse(text), {0: [2, 1]}).objective == 4
    with pytest.raises(InputError, match="line 12: the node 3 has another window"):
        parse(text.replace("3 0 60\n", "3 0 70\n"))


def test_a_tour_with_a_depot_has_one_vehicle_and_a_huge_leg_is_no_road():
    instance = parse(
        "TYPE: TSP\nDIMENSION: 2\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: FULL_MATRIX\n"
        "EDGE_WEIGHT_SECTION\n0 1e16\n3 0\nDEPOT_SECTION\n1\n"
    )
    assert (instance.vehicles, instance.locations.costs.tolist()) == (1, [[0, math.inf], [3, 0]])


def test_it_is_told_from_a_tour():
    assert vrplib.recognises(Path("day.txt"), PLAIN)
    assert not vrplib.recognises(Path("day.txt"), "TYPE : TSP\nDIMENSION : 3\nNODE_COORD_SECTION")


@pytest.mark.parametrize("rounding", [None, "none", "dimacs"])
@pytest.mark.parametrize("text", [RICH, TRIPS], ids=["rich", "trips"])
def test_a_written_instance_reads_back(text, rounding):
    instance = parse(text, rounding)
    again, stops = parse(instance_text(instance)), np.arange(4)
    assert again.fleet == instance.fleet
    np.testing.assert_equal(again.stops, instance.stops)
    np.testing.assert_equal(again.legs(stops[:, None], stops), instance.legs(stops[:, None], stops))


def test_a_rule_that_cannot_be_written_is_not_dropped():
    instance = replace(parse(PLAIN), fleet=(Vehicle(capacity=(10,), max_stops=2),))
    with pytest.raises(InputError, match="max_stops cannot be written"):
        instance_text(instance)


@pytest.mark.parametrize(
    ("folder", "rounding"),
    [
        *[(folder, None) for folder in ("x", "belgium", "groceries")],
        *[(folder, "dimacs") for folder in ("windows", "prizes", "trips")],
        *[(folder, "none") for folder in ("mixed-fleet", "depots", "skills")],
    ],
)
def test_published_plans_score_their_published_costs(data, folder, rounding):
    folder = data / "vrp" / folder
    optima = dict(csv.reader((folder / "optima.csv").read_text().splitlines()[1:]))
    paths = sorted(folder.glob("*.vrp*"))
    assert len(paths) == len(optima)
    for path in paths:
        instance = vrplib.parse(path, read_text(path), rounding)
        solution = folder / f"{stem_of(path)}.sol"
        plan = check_plan(instance, sol.parse(solution, read_text(solution)))
        assert (plan.violations, plan.missing) == ([], []), path
        # Unrounded sets were published with each leg rounded to thousandths.
        share = 1e-5 if rounding == "none" else 1e-12
        assert plan.objective == pytest.approx(float(optima[instance.name]), rel=share), path
