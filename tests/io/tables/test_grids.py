"""A frame's columns, and a file's rows of any size, give the cells that a small file does."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import learnopt
from learnopt.io.tables import grids
from learnopt.io.tables.distinct import Distinct
from learnopt.io.tables.frames import table_of
from learnopt.io.tables.reader import parse_table


@pytest.mark.parametrize(("at_once", "narrow"), [(1, 1), (8, 16), (10**6, 16)])
def test_short_rows_have_empty_cells_however_many_are_split_at_once(monkeypatch, at_once, narrow):
    monkeypatch.setattr(grids, "_NARROW", narrow)
    monkeypatch.setattr(grids, "_CELLS_A_PART", at_once)
    monkeypatch.setattr(grids, "_CELLS_AT_ONCE", at_once)
    monkeypatch.setattr(grids, "_CELLS_FOR_ONE_COLUMN", at_once)
    table = parse_table(Path("t.csv"), "a, 1,2\nb,3\n , ,\nc ,4,5\nd,6,7\n")
    assert list(table.lines) == [1, 2, 4, 5]
    assert (table.column(0), table.column(2)) == (["a", "b", "c", "d"], ["2", "", "5", "7"])
    assert table.columns_at([2, 1]) == [["c", "b"], ["4", "3"], ["5", ""]]
    numbers = table.numbers_or_nan([2, 1], missing=[""])
    assert numbers.tolist() == [[2, 1], [np.inf, 3], [5, 4], [7, 6]]


def test_a_frames_numbers_are_those_of_its_text():
    frame = pd.DataFrame(
        {
            "a": [0.1 + 0.2, np.nan, 1.234, 950],
            "b": [2**53 + 1, 0, -3, 7],
            "c": [1, None, 2.5, 1e-7],
        }
    ).astype({"c": object})
    texts = parse_table(Path("t.csv"), frame.to_csv(index=False)).below(1)
    table = table_of(frame).below(1)
    assert table.grid.numbers([0, 1, 2]) is not None
    for missing in ([], [""]):
        found, wanted = (each.numbers_or_nan([2, 0, 1], missing) for each in (table, texts))
        np.testing.assert_array_equal(found, wanted)


def test_a_wide_frames_columns_keep_their_order_and_their_kinds():
    kinds = [[1, 2**53 + 1], [0.5, np.nan], ["a", None], [True, False]]
    table = table_of(pd.DataFrame({f"c{n}": kinds[n % 4] for n in range(40)}))
    assert table.row(1) == ["1", "0.5", "a", "True"] * 10
    assert table.row(2) == [str(2**53 + 1), "", "", "False"] * 10


def test_an_instance_keeps_a_frames_values_as_they_were_read():
    class Local:
        def __str__(self):
            return "gate"

    frame = pd.DataFrame({"name": [*"abc"], "x": [1.5, 2, 3], "y": [4, 5, 6], "at": [Local()] * 3})
    instance = learnopt.read(frame)
    frame.iloc[0, :3] = "z", 9.5, 9
    assert pickle.loads(pickle.dumps(instance)).source.row(0) == ["a", "1.5", "4", "gate"]


def test_distinct_texts_know_their_rows():
    cells = Distinct.of(["b", "b", "A", "b", "a", "c"])
    assert cells.first_rows().tolist() == [0, 2, 4, 5]
    lower = cells.changed(str.lower)
    assert (lower.texts, lower.rows_where("a".__eq__)) == (["b", "a", "c"], [2, 4])
