"""`train --method auto` on tours."""

import threading
from dataclasses import replace

import numpy as np
import pytest

import learnopt
from learnopt import TSP, InputError
from learnopt.learn.loop.folder import Log
from learnopt.problems.tsp.generator import generate
from learnopt.problems.tsp.search.schedule import quick_iterations
from learnopt.problems.tsp.training.auto import GuideTask, piece
from learnopt.problems.tsp.training.time_to_reach import EFFORTS, times_to_reach

TIMES = np.array([1.0, 2, 4, 8])
LENGTHS = np.array([108.0, 104, 102, 101])


def speed_up(theirs, ours):
    before, after = times_to_reach(*np.stack([theirs, ours], axis=1))
    return before / after


def test_the_same_lengths_in_a_third_of_the_time_are_three_times_as_fast():
    assert speed_up((TIMES, LENGTHS), (TIMES / 3, LENGTHS)) == pytest.approx(3)


def test_shorter_tours_count_as_the_time_that_they_save():
    ahead = np.array([104, 102, 101, 100.5])
    assert speed_up((TIMES, LENGTHS), (TIMES, ahead)) == pytest.approx(2)
    assert speed_up((TIMES, ahead), (TIMES, LENGTHS)) == pytest.approx(1 / 2)


def test_quicker_kicks_that_achieve_less_are_no_gain():
    behind = np.array([116.0, 108, 104, 102])
    assert speed_up((TIMES, LENGTHS), (TIMES / 2, behind)) == pytest.approx(1)


def test_no_time_is_extrapolated_and_rounding_is_no_difference():
    assert 4 < speed_up((TIMES, LENGTHS), (TIMES, np.full(4, 50.0))) <= TIMES[-1] / TIMES[0]
    optimal = np.full(4, 0.1 + 0.2)
    assert speed_up((TIMES, optimal), (TIMES, [0.1 + 0.2, 0.3, 0.3, 0.3])) == pytest.approx(1)


def test_finding_no_tour_is_worse_than_any_tour():
    curves = [[TIMES, [np.inf, np.inf, np.inf, 100]], [TIMES, np.full(4, 100)]]
    before, after = GuideTask(None).costs(np.array([curves]).swapaxes(2, 3))
    assert before > after


def test_a_paired_run_holds_the_lengths_that_solve_gives():
    instance, guide = generate(150, np.random.default_rng(0)), learnopt.load_model("guide")
    run = GuideTask(None).paired_run(instance, [guide], 3, threading.Event())
    assert run.shape == (1, len(EFFORTS), 2)
    quick = learnopt.solve(instance, seed=3, iterations=quick_iterations(instance))
    assert run[0, -1, 1] == quick.objective


def test_a_piece_is_a_neighbourhood_under_the_same_costs():
    rng = np.random.default_rng(0)
    globe = piece([TSP.from_latlon(rng.uniform(0, 40, (5000, 2)))], 50, rng)
    assert 30 <= globe.size <= 50
    assert 100 < globe.cost_matrix().max() < 1200

    ahead = np.arange(200)[None, :] - np.arange(200)[:, None]
    one_way = TSP.from_matrix(np.where(ahead > 0, ahead, -3 * ahead)).with_route(start=7, end=9)
    part = piece([one_way], 50, rng)
    assert np.array_equal(part.costs, one_way.costs[: part.size, : part.size])
    assert (part.open, part.start, part.end) == (True, None, None)


def test_the_same_stops_in_another_order_count_once(tmp_path, caplog):
    rng = np.random.default_rng(0)
    tours = [generate(30, rng) for _ in range(11)]
    tours += [TSP.from_points(tours[0].points[::-1]), TSP.from_points(np.zeros((30, 2)))]
    with pytest.raises(InputError, match="there are 11, not counting 1"):
        learnopt.train(tours, output=tmp_path / "mine.safetensors")
    assert "Left out 1 of 13" in caplog.text


def test_a_guide_that_misleads_is_mended_and_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(Log, "plot", lambda log: None)
    shipped, rng = learnopt.load_model("guide"), np.random.default_rng(0)
    score = {
        "score.weight": -1e-2 * shipped.weights["score.weight"],
        "score.bias": np.full(1, -1.5),
    }
    misleading = replace(shipped, weights={**shipped.weights, **score})
    tours = [TSP.from_latlon(rng.random((100, 2)), name=f"secret-{n}") for n in range(16)]
    output, config = (
        tmp_path / "mine.safetensors",
        {"steps": 15, "heats": 12, "learning_rate": 0.002},
    )
    model = learnopt.train(tours, init=misleading, config=config, output=output, workers=1)
    assert model.results["kept"] == ["guide"]
    assert b"secret" not in output.read_bytes()

    def length(guide):
        return sum(learnopt.solve(tour, model=guide, iterations=0).objective for tour in tours)

    assert length(output) < 0.99 * length(misleading)
