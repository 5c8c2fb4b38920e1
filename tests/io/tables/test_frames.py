import datetime as dt
from math import inf

import numpy as np
import pandas as pd
import polars as pl
import pytest

import learnopt
from learnopt import TSP, InputError
from learnopt.io.tables.frames import table_of
from learnopt.io.tables.kinds import is_frame

STOPS = {"name": ["A", "B", "C"], "lon": [5.125, 5.25, 4.0], "lat": [52.0, 51.5, 50.75]}
LATLON = [[52, 5.125], [51.5, 5.25], [50.75, 4]]
COSTS = [[0, 1, 2], [3, 0, inf], [5, 6.5, 0]]
either = pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])


@either
def test_stops_go_by_column_name(frame):
    for instance in (learnopt.read(frame(STOPS)), TSP.from_latlon(frame(STOPS))):
        assert (instance.latlon.tolist(), instance.labels) == (LATLON, ["A", "B", "C"])
    assert repr(instance) == "<TSP 'tour': round trip of 3 stops, great circle in km>"
    assert TSP.from_points(frame({"y": [1, 2], "x": [3, 4]})).points.tolist() == [[3, 1], [4, 2]]
    assert TSP.from_points(frame({"a": [1, 2], "b": [3, 4]})).points.tolist() == [[1, 3], [2, 4]]


@pytest.mark.parametrize("labels", [["A", "B", "C"], [7, 3, 5], [0, 1, 2]])
def test_a_matrix_is_aligned_by_label(labels):
    frame = pd.DataFrame(COSTS, labels, labels).iloc[:, [2, 0, 1]]
    for instance in (TSP.from_matrix(frame), learnopt.read(frame)):
        assert (instance.costs.tolist(), instance.labels) == (COSTS, list(map(str, labels)))


@either
def test_a_frame_made_from_an_array_has_no_header(frame):
    assert TSP.from_matrix(frame(np.array(COSTS))).costs.tolist() == COSTS
    assert learnopt.read(frame(np.array(COSTS))).costs.tolist() == COSTS


@either
def test_a_frame_of_costs_beside_a_frame_of_stops(frame):
    matrix = frame({"to": list("CAB"), "A": [5, 0, 3], "B": [6.5, 1, 0], "C": [0, 2, None]})
    assert learnopt.read(frame(STOPS), matrix=matrix).costs.tolist() == COSTS


def test_the_index_of_a_filtered_frame_is_no_column():
    assert table_of(pd.DataFrame(STOPS).iloc[[2, 0]]).cells(1) == ["C", "4", "50.75"]
    assert learnopt.read(pd.DataFrame(STOPS).set_index("name")).labels == ["A", "B", "C"]


@either
def test_a_frame_keeps_its_types_and_names_its_rows(frame):
    table = table_of(frame({"day": [dt.date(2027, 3, 1)], "paid": [True]}))
    assert [cell.value for cell in table.row(1)] == [dt.date(2027, 3, 1), True]
    with pytest.raises(InputError, match="frame, row 1: lat is empty"):
        learnopt.read(frame({"lat": [1.5, None], "lon": [2.5, 3.5]}))


@either
def test_a_frame_of_items(frame):
    items = frame({"item": ["a", "b"], "value": [3, 4], "weight": [1, 2]})
    assert learnopt.read(items, capacity=2).weights.tolist() == [1, 2]


def test_what_is_no_frame():
    assert not any(map(is_frame, [np.eye(2), "stops.csv", pd.Series([1]), None]))
    with pytest.raises(InputError, match="Cannot read a list"):
        learnopt.read([[1, 2]])
