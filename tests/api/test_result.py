import csv
import json
import pickle
from dataclasses import replace

import numpy as np
import pytest

import learnopt
from learnopt import TSP, InputError, Knapsack
from learnopt.api.generate import generate

STOPS = "name,lat,lon\nA,50,4\nB,50,5\nC,51,5\nD,51,4\n"


@pytest.fixture
def stops(tmp_path):
    (path := tmp_path / "stops.csv").write_text(STOPS)
    return path


def test_a_result_gives_the_rows_the_file_and_the_figure(stops, tmp_path):
    asked = {"output": tmp_path / "a.csv", "plot": tmp_path / "a.svg"}
    result = pickle.loads(pickle.dumps(learnopt.solve(stops, method="nearest", start="C", **asked)))
    result.save(tmp_path / "b.csv")
    assert (tmp_path / "b.csv").read_text() == asked["output"].read_text()
    written = list(csv.DictReader(asked["output"].read_text().splitlines()))
    assert [list(row) for row in result.table()] == [list(row) for row in written]
    assert [row["name"] for row in result.table()] == result.labels == list("CDAB")
    assert "stops" in result.plot(tmp_path / "b.png").axes[0].get_title()
    assert "<svg" in asked["plot"].read_text()
    assert (tmp_path / "b.png").read_bytes().startswith(b"\x89PNG")


def test_the_input_is_never_written(stops):
    with pytest.raises(InputError, match="overwrite the input"):
        learnopt.solve(stops, method="nearest", output=stops)
    with pytest.raises(InputError, match="overwrite the input"):
        learnopt.solve(stops, method="nearest").save(stops)
    assert stops.read_text() == STOPS


def test_a_batch_writes_to_a_folder(stops, tmp_path):
    learnopt.solve_many([stops, stops], method="nearest", output=tmp_path / "o")
    assert {path.name for path in (tmp_path / "o").iterdir()} == {"stops.csv", "stops-2.csv"}


def test_the_keys_say_what_was_solved_and_why_it_stopped(stops):
    record = learnopt.solve(stops, method="nearest").to_json()
    assert (record["file"], record["unit"], record["gap"]) == (str(stops), "km", None)
    exact = learnopt.solve(Knapsack(weights=[1, 2], values=[3, 4], capacity=2))
    assert (exact.file, exact.unit, exact.gap, exact.stopped_by) == (None, None, 0, "optimality")
    assert replace(exact, bound=5).gap == 0.25
    assert replace(exact, objective=0).gap is None
    tour = TSP.from_points(np.random.default_rng(0).random((300, 2)))
    assert learnopt.solve(tour, iterations=5).stopped_by == "iterations"
    assert learnopt.solve(tour, time_limit=0.01).stopped_by == "time"
    assert len(repr(learnopt.solve(tour, method="nearest"))) < 80


def test_there_is_nothing_to_save_without_a_solution(tmp_path):
    result = learnopt.solve(TSP.from_matrix([[0, 1], [None, 0]]), method="nearest")
    with pytest.raises(InputError, match="its status is infeasible"):
        result.save(tmp_path / "o.csv")


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_frames_are_solved_as_their_files_are(library, stops):
    frames = pytest.importorskip(library)
    frame = frames.read_csv(stops)
    result = learnopt.solve(frame, method="nearest")
    assert result.objective == learnopt.solve(stops, method="nearest").objective
    assert list(frames.DataFrame(result.table())["name"]) == result.labels
    costs = {"": list("DCBA"), "A": [1, 9, 9, 0], "B": [9, 9, 0, 1]}
    costs |= {"C": [9, 0, 1, 9], "D": [0, 1, 9, 9]}
    assert learnopt.solve(frame, matrix=frames.DataFrame(costs), method="nearest").objective == 4


@pytest.mark.parametrize(
    ("kind", "size", "model"),
    [("tsp", 12, None), ("tsp", 30, "guide"), ("vrp", 8, None)],
)
def test_a_model_is_named_only_if_it_was_used(kind, size, model):
    instance = next(generate(kind, size=size))
    assert learnopt.solve(instance, **{"iterations": 5} if model else {}).model == model


def test_a_model_for_another_kind_of_program_is_not_named():
    auction, cover = (next(generate(kind, size=20)) for kind in ("auction", "setcover"))
    assert learnopt.solve(cover, model="auction").model is None
    assert learnopt.solve(auction, model="milp").model == "milp"


def test_a_tour_with_no_coordinates_gets_its_page(tmp_path):
    tour = learnopt.TSP.from_matrix([[0, 1, 2], [1, 0, 3], [2, 3, 0]], labels=["Mill", "b", "c"])
    assert learnopt.solve(tour).plot(tmp_path / "tour.html") is None
    assert "Mill" in (tmp_path / "tour.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("kind", ["tsp", "knapsack", "vrp"])
def test_a_json_file_is_what_json_prints_and_is_read_back(kind, cli, tmp_path):
    path = cli("generate", kind, "--size", 8, "--output", tmp_path)[1].strip()
    printed = cli("solve", path, "--json", "--output", tmp_path / "a.json")[1]
    assert (tmp_path / "a.json").read_text() == printed
    objective = json.loads(printed)["objective"]
    assert learnopt.check(path, tmp_path / "a.json") == (pytest.approx(objective), [])


def test_a_json_file_says_that_there_is_no_solution(tmp_path):
    (path := tmp_path / "p.lp").write_text("min\n x\nst\n x >= 2\n x <= 1\nend\n")
    learnopt.solve(path, output=tmp_path / "a.json").save(tmp_path / "b.json")
    for name in ("a.json", "b.json"):
        assert json.loads((tmp_path / name).read_text())["status"] == "infeasible"
