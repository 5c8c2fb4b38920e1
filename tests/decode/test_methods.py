"""Greedy decoding, sampling and Active Search, with weights that know nothing."""

import subprocess
import sys
import threading
from dataclasses import replace

import numpy as np
import pytest

import learnopt
from learnopt import TSP, InputError
from learnopt.api.task import Task
from learnopt.decode.methods import load_decoder
from learnopt.decode.rollout import Plan
from learnopt.learn.policy import active_search
from learnopt.problems.tsp.policy.problem import Tours

TOUR = TSP.from_points(np.random.default_rng(0).random((12, 2)))


def blank(kind, seed=0):
    return active_search.untrained(Tours(), kind, TOUR, seed).export()


def length(**options):
    return learnopt.solve(TOUR, **options).objective


@pytest.fixture(params=["pointer", "local"])
def model(request):
    return blank(request.param)


def test_several_models_give_the_best_of_their_tours():
    models = [blank("pointer", 1), blank("local", 2), blank("pointer", 3)]
    lengths = [length(method="greedy", model=model) for model in models]
    assert length(method="greedy", model=models) == min(lengths) < max(lengths)
    with pytest.raises(InputError, match="only to --method greedy"):
        length(method="sample", model=models)


def test_more_starts_give_a_shorter_tour(model):
    assert length(method="greedy", model=model, starts=12) < length(method="greedy", model=model)


def test_a_pointer_network_sees_the_cities_turned_or_mirrored_at_each_start():
    instance = Tours().generate(6, np.random.default_rng(0))
    decoder = load_decoder(Tours(), blank("pointer"))
    views, _ = decoder.read([instance] * 16, Plan(starts=np.arange(16)))
    distances = np.linalg.norm(views[:, :, None] - views[:, None], axis=3)
    assert np.allclose(distances, distances[0], atol=1e-5)
    assert len(np.unique(views.round(3), axis=0)) == 16
    assert np.array_equal(views[:1], decoder.read([instance], Plan())[0])


def test_sampling_follows_its_seed_and_count(model):
    few, again, other, many = (
        length(method="sample", model=model, samples=samples, seed=seed)
        for samples, seed in ((200, 1), (200, 1), (200, 2), (2000, 1))
    )
    assert many < few == again != other


@pytest.mark.parametrize("method", ["sample", "active-search"])
@pytest.mark.parametrize("samples", [1, 2, 129, 300])
def test_exactly_the_samples_asked_for_are_built(method, samples, monkeypatch):
    rows, cost = [], Tours.cost
    monkeypatch.setattr(Tours, "cost", lambda s, at: rows.append(len(at.tours)) or cost(s, at))
    length(method=method, model=blank("pointer"), samples=samples)
    assert sum(rows) == samples


@pytest.mark.parametrize("update", ["all", "layer"])
def test_active_search_changes_its_own_copy_and_not_the_callers(model, update, monkeypatch):
    before, copies, load = blank(model.kind).weights, [], active_search.load_network
    monkeypatch.setattr(
        active_search, "load_network", lambda *given: copies.append(load(*given)) or copies[0]
    )
    length(method="active-search", model=model, samples=300, update=update)
    assert all((model.weights[name] == before[name]).all() for name in before)
    after = copies[0].export().weights
    changed = {name.split(".")[0] for name in before if (after[name] != before[name]).any()}
    layer = {"pointer"} if model.kind == "pointer" else {"readout", "logit"}
    assert changed == layer if update == "layer" else changed > layer


def test_active_search_from_scratch_beats_sampling_from_the_same_weights():
    instance = TSP.from_points(np.random.default_rng(1).random((20, 2)))
    learned = learnopt.solve(instance, method="active-search", model="none", samples=1000)
    blind = learnopt.solve(instance, method="sample", model=blank("local"), samples=1000)
    assert learned.objective < 0.85 * blind.objective


def test_policy_names_the_network_that_starts_from_random_weights(model):
    options = {"method": "active-search", "samples": 1}
    assert length(model="none", policy=model.kind, **options) == length(model=model, **options)
    with pytest.raises(InputError, match="--model none too"):
        length(policy="pointer", **options)
    with pytest.raises(InputError, match="reads x and y"):
        learnopt.solve(TSP.from_matrix(np.ones((3, 3))), model="none", policy="pointer", **options)


@pytest.mark.parametrize("method", ["greedy", "sample", "active-search"])
def test_ctrl_c_gives_the_best_so_far_and_no_time_gives_no_tour(method, model):
    endless = {"starts" if method == "greedy" else "samples": 10**12}
    stop = threading.Event()
    task = Task(TOUR, {"method": method, "model": model, **endless})
    result = task.run(stop, progress=lambda share, best: stop.set())
    assert (result.interrupted, result.status) == (True, "feasible")
    assert learnopt.solve(TOUR, method=method, model=model, time_limit=1e-9).status == "unknown"


def test_a_time_limit_without_a_count_is_used_up(model):
    assert learnopt.solve(TOUR, method="sample", model=model, time_limit=0.3).seconds >= 0.3


@pytest.mark.parametrize("method", ["greedy", "active-search"])
@pytest.mark.parametrize(
    "sizes", [{"width": 2**40}, {"width": 48}, {"width": "32"}, {"width": 0}, {"features": 3}]
)
def test_a_model_that_misstates_its_sizes_is_refused(model, method, sizes):
    with pytest.raises(InputError, match="is damaged"):
        length(method=method, model=replace(model, architecture=model.architecture | sizes))


def test_decoding_needs_no_torch(tmp_path):
    paths = [str(tmp_path / f"{kind}.safetensors") for kind in ("pointer", "local")]
    for path, kind in zip(paths, ("pointer", "local"), strict=True):
        blank(kind).save(path)
    script = (
        "import sys, learnopt\n"
        "tour = learnopt.TSP.from_points([[0, 0], [1, 1], [0, 1], [1, 0], [2, 0]])\n"
        "for path in sys.argv[1:]:\n"
        "    assert learnopt.solve(tour, method='sample', model=path, samples=9).solution\n"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, *paths], check=True)
