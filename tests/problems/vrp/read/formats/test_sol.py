from pathlib import Path

import pytest

from learnopt.core.errors import InputError
from learnopt.problems.vrp.read.formats import sol

PATH = Path("plan.sol")


def test_a_route_keeps_its_vehicle():
    plan = {2: [4, 1], 0: [3]}
    text = "Route #1: 3\nRoute #2:\nRoute #3: 4 1\nCost 12.5\n"
    assert sol.recognises(PATH, text)
    assert sol.parse(PATH, text) == plan
    assert sol.parse(PATH, "Route #1:\nCost 0\n") == {}
    assert sol.parse(PATH, "Routes: 1\nroute 2 : 1 2 \nCost: 3") == {1: [1, 2]}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Route #1: 2", "route 1 is given twice"),
        ("Route #0: 2", "routes are numbered from 1"),
        ("Route #2: 2,3", "'2,3' is not a stop"),
        ("Route #2 2 3", "expected a route"),
        ("2 3", "expected a route"),
    ],
)
def test_bad_input_is_refused_with_its_line(line, message):
    with pytest.raises(InputError, match=f"line 2: {message}"):
        sol.parse(PATH, f"Route #1: 1\n{line}\n")
