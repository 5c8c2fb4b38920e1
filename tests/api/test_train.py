import csv
import json
import tomllib
from pathlib import Path

import pytest
from safetensors.numpy import load_file

import learnopt
from learnopt.cli.main import main

SMALL = {"width": 16, "validation_instances": 40, "test_instances": 4, "warmup_steps": 5}
PAPER = Path(__file__).parents[2] / "examples/paper.toml"


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("policy", ["pointer", "local"])
@pytest.mark.parametrize("method", ["actor-critic", "supervised"])
@pytest.mark.parametrize("problem", ["tsp", "knapsack"])
def test_each_trainer_improves_a_tiny_policy(problem, method, policy):
    config = {**SMALL, "learning_rate": 0.02, "instances": 16 if policy == "pointer" else 6}
    steps = 70 if policy == "pointer" else 30
    learnopt.train(problem, method=method, policy=policy, size=8, steps=steps, config=config)
    with Path(f"{problem}.run/log.csv").open() as file:
        gaps = [float(row["value"]) for row in csv.DictReader(file) if "gap" in row["name"]]
    assert gaps[-1] < 0.7 * gaps[0]


@pytest.mark.parametrize("method", ["actor-critic", "supervised"])
def test_a_seed_gives_the_same_model_with_or_without_a_break(method):
    config = {**SMALL, "instances": 4, "cooldown": 0}
    options = {"method": method, "policy": "pointer", "size": 6, "config": config, "seed": 3}
    for name, steps in (("whole", 12), ("halves", 6)):
        learnopt.train("knapsack", steps=steps, output=f"{name}.safetensors", **options)
    with pytest.raises(learnopt.InputError, match="--size differs"):
        learnopt.train("knapsack", output="halves.safetensors", resume=True, size=7)
    learnopt.train("knapsack", output="halves.safetensors", resume=True, steps=12)
    whole, halves = (load_file(f"{name}.run/last.safetensors") for name in ("whole", "halves"))
    assert all((whole[name] == halves[name]).all() for name in whole)


def test_the_command_records_itself_without_folders_and_init_sets_the_network(tmp_path, capsys):
    paper = tomllib.loads(PAPER.read_text())
    config = {**paper, "instances": 2, "validation_instances": 2, "test_instances": 2}
    first = learnopt.train("tsp", method="actor-critic", policy="pointer", steps=1, config=config)
    assert abs(first.weights["pointer.v"]).max() < 0.082
    Path("c.toml").write_text("validation_instances = 2\ntest_instances = 2\n")
    with pytest.raises(SystemExit) as stopped:
        main(
            f"train tsp --method actor-critic --size 5 --steps 1 --init {tmp_path}/tsp.safetensors "
            f"--config {tmp_path}/c.toml --output {tmp_path}/next.safetensors --json".split()
        )
    report = json.loads(capsys.readouterr().out)
    assert stopped.value.code == 0
    assert report["architecture"] == first.architecture
    assert report["training"]["command"] == (
        "learnopt train tsp --method actor-critic --size 5 --steps 1 --init tsp.safetensors "
        "--config c.toml --output next.safetensors"
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "guide"}, "Unknown knapsack training method"),
        ({"policy": "global"}, "Choose from: local, pointer"),
        ({"steps": 0}, "--steps must be"),
        ({"device": "tpu"}, "Unknown --device"),
        ({"device": "cuda:99"}, "no such GPU"),
        ({"output": "model.csv"}, "ends in .safetensors"),
        ({"resume": True}, "no checkpoint"),
        ({"init": "guide"}, "is for tsp, not knapsack"),
        ({"config": "missing.toml"}, "missing.toml: no such file"),
        ({"config": {"learning-rate": 1}}, "Unknown setting .* learning_rate"),
        ({"config": {"width": "wide"}}, "width must be a whole number"),
        ({"config": {"width": 20, "validation_instances": 1}}, "multiple of 16"),
        ({"config": {"instances": 0}}, "instances must be above 0"),
        ({"config": {"clip": 5}}, "clip does not apply to the local policy"),
        ({"config": {"rollouts": 1}}, "a baseline needs"),
    ],
)
def test_a_wrong_option_is_refused_before_anything_is_written(options, message):
    with pytest.raises(learnopt.InputError, match=message):
        learnopt.train("knapsack", **options)
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    "source", ["timetable", "nowhere:Nothing", "json:Nothing", "json:JSONDecoder"]
)
def test_a_source_that_is_no_problem_is_refused(source):
    with pytest.raises(learnopt.InputError, match=r"Cannot|lacks name, generate"):
        learnopt.train(source)
