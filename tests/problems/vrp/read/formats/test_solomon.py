"""Solomon's format, and Li and Lim's, which extends it."""

import math
from pathlib import Path

import pytest

from learnopt.core.errors import InputError
from learnopt.io.text import read_text
from learnopt.problems.vrp.check.outcome import sound_plan
from learnopt.problems.vrp.check.score import check_plan
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.read.formats import li_lim, solomon

PATH = Path("day.txt")
SOLOMON = """DAY

VEHICLE
NUMBER     CAPACITY
  2         30

CUSTOMER
CUST NO.  XCOORD.   YCOORD.    DEMAND   READY TIME  DUE DATE   SERVICE   TIME

    0      0      0      0      0    100      0
    1      3      4     10     20     30      5
    2      1      1     15      0     24      2
"""
LI_LIM = "2\t30\t1\n0\t0\t0\t0\t0\t100\t0\t0\t0\n1 3 4 -10 0 50 5 2 0\n2 0 4 10 0 50 2 0 1\n"


def test_solomon_s_columns():
    instance = solomon.parse(PATH, SOLOMON)
    assert instance.fleet == (Vehicle(count=2, capacity=(30,)),)
    assert instance.stops.deliveries.tolist() == [[0], [10], [15]]
    assert sound_plan(instance, {0: [2, 1]}).objective == pytest.approx(
        math.sqrt(2) + math.sqrt(13) + 5
    )
    assert sound_plan(
        solomon.parse(PATH, SOLOMON, "dimacs"), {0: [2, 1]}
    ).objective == pytest.approx(10)
    assert "serves '2' at 28.61" in check_plan(instance, {0: [1, 2]}).violations[0]


def test_a_shipment_is_on_board_from_its_pickup_to_its_delivery():
    plan = check_plan(li_lim.parse(PATH, LI_LIM), {1: [2, 1]})
    assert (plan.objective, plan.violations) == (12, [])
    assert [each.load for each in plan.routes[0].activities] == [(0,), (10,), (0,), (0,)]


def test_each_is_told_from_the_other_and_from_a_matrix():
    texts = (SOLOMON, LI_LIM, "0 1 2\n1 0 3\n2 3 0\n")
    assert [solomon.recognises(PATH, text) for text in texts] == [True, False, False]
    assert [li_lim.recognises(PATH, text) for text in texts] == [False, True, False]


@pytest.mark.parametrize(
    ("reader", "old", "new", "message"),
    [
        (solomon, "20     30", "30     20", "line 11: this window ends at 20"),
        (solomon, " 15 ", " -15 ", "line 12: the demand -15 is negative"),
        (solomon, "24      2\n", "2", "line 12: expected .* truncated"),
        (solomon, "2         30", "0 30", "line 5: there cannot be 0 vehicles"),
        (li_lim, "2 0 4 10 0 50 2 0 1\n", "", "line 3: there is no node 2"),
        (li_lim, "-10", "-9", "line 3: the demand -9 is not the opposite"),
        (li_lim, "2 0 1\n", "2 1 0\n", "line 3: the node 2 does not name this one"),
        (li_lim, "30\t1", "30\t2", "line 1: the speed 2 is not supported"),
    ],
)
def test_bad_input_is_refused_with_its_line(reader, old, new, message):
    text = SOLOMON if reader is solomon else LI_LIM
    assert old in text
    with pytest.raises(InputError, match=message):
        reader.parse(PATH, text.replace(old, new))


@pytest.mark.parametrize(("reader", "folder"), [(solomon, "solomon"), (li_lim, "shipments")])
def test_the_published_files(data, reader, folder):
    paths = sorted((data / "vrp" / folder).glob("*.txt"))
    assert paths
    for path in paths:
        assert reader.recognises(path, read_text(path))
        instance = reader.parse(path, read_text(path))
        assert (instance.vehicles, len(instance.clients) // 20) == (25, 5)
