"""An MPS file's columns are read in pieces, which may end at any line."""

import pytest

from learnopt.backends.scip.files import Unreadable
from learnopt.problems.milp.formats import mps

COLUMNS = " x c 1 r 2\n* note\n x free 3\n x s 4\n M 'MARKER' 'INTORG'\n y free 1\n\n RHS r 5\n"
PIECES = [1, 12, 30, 10**6]


def program(columns):
    return f"NAME\nROWS\n N c\n G r\n L s\n N free\nCOLUMNS\n{columns}RHS\n R r 1\nENDATA\n"


@pytest.mark.parametrize("piece", PIECES)
def test_each_entry_is_read_once(monkeypatch, piece):
    monkeypatch.setattr(mps, "_PIECE", piece)
    read = mps.parse(program(COLUMNS), "pieces").linear_part
    assert (read.names, read.row_names) == (["x", "y", "RHS"], ["r", "s"])
    assert (read.costs.tolist(), read.integer.tolist()) == ([1, 0, 0], [False, True, True])
    assert read.matrix.toarray().tolist() == [[2, 0, 5], [4, 0, 0]]


@pytest.mark.parametrize("piece", PIECES)
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (" x r 7", "two entries in the row 'r'"),
        (" x t 7", "no row named 't'"),
        (" z r 1,5", "expected a number"),
        (" z r", "expected a column"),
    ],
)
def test_the_first_fault_is_named_with_its_line(monkeypatch, piece, line, cause):
    monkeypatch.setattr(mps, "_PIECE", piece)
    with pytest.raises(Unreadable, match=cause) as caught:
        mps.parse(program(COLUMNS.replace(" x s 4\n", f" x s 4\n{line}\n w nowhere one\n")), "")
    assert caught.value.line == 12
