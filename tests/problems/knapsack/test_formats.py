from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnopt import TSP, InputError, read, read_all, solve
from learnopt.problems.knapsack.generator import generate
from learnopt.problems.knapsack.output import summary, write_instance, write_result
from learnopt.problems.knapsack.plot import plot_result

PLAIN = "3 10\n7 4\n9 6.5\n2 1\n"
JOOKEN = "3\n0 7 4\n1 9 6.5\n2 2 1\n10\n"
PISINGER = "one\nn 3\nc 10\nz 11\ntime 0.00\n1,7,4,0\n2,9,6.5,1\n3,2,1,1\n-----\n\n"
TABLE = "name,weight,value\ntent,4,7\n=stove,6.5,9\n007,1,2\n"


def saved(folder, text, name="items.csv"):
    (folder / name).write_bytes(text.encode())
    return folder / name


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("plain", PLAIN, {}),
        ("plain.txt", (PLAIN + "0 1 1").replace("\n", "\r\n"), {}),
        ("plain.dat", "\ufeff\n" + PLAIN.replace(" ", "\t"), {"format": "knapsack"}),
        ("hard.in", JOOKEN, {}),
        ("hard.txt", JOOKEN, {}),
        ("blocks.csv", PISINGER, {}),
        ("a.csv", TABLE, {"capacity": 10}),
        ("a.csv", "Kit\n\nProfit;Item;Weight (kg)\n7;a;4\n\n9;b;6,5\n2;c;1", {"capacity": "10,0"}),
        ("a.csv", "cost,benefit\n4,7\n6.5,9\n1,2", {"capacity": 10}),
        ("a.csv", "volume,weight,price\n1,4,7\n1,6.5,9\n1,1,2", {"capacity": 10}),
        ("a.csv", "7,4\n9,6.5\n2,1", {"capacity": 10, "columns": "2,1"}),
        ("a.csv", TABLE, {"capacity": 10, "columns": "value,weight,name"}),
    ],
)
def test_every_form_gives_the_same_items(tmp_path, name, text, options):
    instance = read(saved(tmp_path, text, name), **options)
    assert instance.weights.tolist() == [4, 6.5, 1]
    assert (instance.values.tolist(), instance.capacity) == ([7, 9, 2], 10)


def test_a_file_of_several_blocks(tmp_path):
    path = saved(tmp_path, PISINGER + PISINGER.replace("one", "two").rstrip())
    assert [instance.name for instance in read_all(path)] == ["one", "two"]


def test_coordinates_are_not_taken_for_a_knapsack(tmp_path):
    assert isinstance(read(saved(tmp_path, "5 10\n7 4\n9 6\n2 1\n", "stops.txt")), TSP)


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        ("a.csv", TABLE, {}, "needs --capacity"),
        ("a.csv", TABLE, {"capacity": "lots"}, "--capacity must be a number"),
        ("a.csv", TABLE, {"capacity": "1,000"}, "could be 1.000 or 1000"),
        ("a.csv", TABLE, {"capacity": 1, "cost": "distance"}, "--cost does not apply"),
        ("a.csv", TABLE.replace("6.5", "-6"), {"capacity": 1}, "line 3: the weight -6 is negative"),
        ("a.csv", TABLE.replace("6.5", ""), {"capacity": 1}, "line 3: weight is empty"),
        ("a.csv", TABLE.replace("6.5", str(2**53 + 1)), {"capacity": 1}, "line 3.*many digits"),
        ("a.csv", TABLE + "Total,3,4", {"capacity": 1}, "line 5: 'Total' could be"),
        ("a.csv", "7,4\n9,6", {"capacity": 1}, "--columns WEIGHT,VALUE"),
        ("plain", PLAIN, {"capacity": 5}, "--capacity does not apply"),
        ("plain", PLAIN[:-4], {}, "ends after 2 of 3 items"),
        ("plain", PLAIN + "5 5\n", {}, "line 5: there are more lines"),
        ("plain", "1000000000000 5\n1 1\n", {}, "count of items"),
        ("hard.in", JOOKEN[:-3], {}, "'capacity' should follow"),
        ("blocks.csv", PISINGER.replace("n 3", "n 2"), {}, "line 8: expected '-----'"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, name, text, options, message):
    with pytest.raises(InputError, match=message):
        read(saved(tmp_path, text, name), **options)


@given(
    st.sampled_from([("knapsack", PLAIN), ("jooken", JOOKEN), ("pisinger", PISINGER)]),
    st.integers(0, 60),
    st.integers(0, 20),
    st.text("0123456789 \n,.-enc²", max_size=4),
)
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, sample, start, length, junk):
    kind, text = sample
    path = saved(tmp_path_factory.getbasetemp(), text[:start] + junk + text[start + length :])
    with suppress(InputError):
        assert all(solve(instance).status == "optimal" for instance in read_all(path, format=kind))


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_the_output_is_the_users_chosen_rows(tmp_path, suffix):
    instance = read(saved(tmp_path, TABLE), capacity=10)
    result = solve(instance)
    write_result(instance, result, tmp_path / f"out{suffix}")
    chosen = read(tmp_path / f"out{suffix}", capacity=10)
    assert chosen.labels == ("'=stove" if suffix == ".csv" else "=stove", "007")
    assert chosen.weights.tolist() == [6.5, 1]
    assert summary(instance, result) == ["2 of 3 items, value 11, weight 7.5 of 10", "=stove, 007"]


def test_a_written_instance_keeps_every_digit(tmp_path):
    instance = generate(20, np.random.default_rng(0))
    write_instance(instance, tmp_path / "a.kp")
    again = read(tmp_path / "a.kp")
    assert np.array_equal([again.weights, again.values], [instance.weights, instance.values])
    assert again.capacity == instance.capacity


def test_plot_labels_stay_text(tmp_path):
    instance = read(saved(tmp_path, TABLE.replace("tent", r"$\nope$")), capacity=10)
    plot_result(instance, solve(instance), tmp_path / "a.svg")
    assert r"$\nope$" in (tmp_path / "a.svg").read_text()


def test_names_in_columns_stand_for_a_missing_header(tmp_path):
    instance = read(saved(tmp_path, "7,tent,4\n9,stove,6"), capacity=5, columns="value,name,weight")
    assert (instance.labels, instance.weights.tolist()) == (("tent", "stove"), [4, 6])
