import json
from pathlib import Path

import pytest

import learnopt
from learnopt import InputError
from learnopt.api.options_file import with_options_file

ITEMS = "name,weight,volume,value\na,4,1,5\nb,3,5,4\nc,2,5,4\n"


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("depot").mkdir()
    Path("items.csv").write_text(ITEMS)
    Path("stops.csv").write_text("name,x,y\nA,0,0\nB,3,0\nC,3,4\n")


def saved(text):
    (path := Path("depot/options.toml")).write_text(text)
    return path


def test_one_file_serves_every_function():
    path = saved('start = "B"\nopen = true\nmethod = "exact"\ntime-limit = 5')
    result = learnopt.solve("stops.csv", options=path)
    assert (result.labels, result.objective, result.method) == (list("BAC"), 8, "exact")
    instance = learnopt.read("stops.csv", options=path)
    assert learnopt.solve_many([instance, "stops.csv"], options=path)[0].objective == 8
    assert learnopt.check("stops.csv", result, options=path) == (8, [])
    assert learnopt.solve("stops.csv", options=path, start="A").objective == 7
    path = saved("open = true")
    assert learnopt.solve("stops.csv", options=path, method="exact", open=False).objective == 12


def test_the_command_line_wins_entry_by_entry(cli):
    path = saved("json = true\n[capacity]\nweight = 5\nvolume = 5")

    def objective(*words):
        return json.loads(cli("solve", "items.csv", "--options", path, *words)[1])["objective"]

    assert objective() == 5
    assert objective("--capacity", "volume=10") == 8
    assert objective("--capacity", "volume=10", "--capacity", "weight=7") == 9


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_file_may_be_saved_as_windows_does(encoding):
    (path := saved("")).write_text('# Dépôt\nstart = "Café"\n', encoding, newline="\r\n")
    assert with_options_file(path, {}, ["start"]) == {"start": "Café"}


def test_paths_are_beside_the_file(cli):
    Path("depot/costs.csv").write_text(",A,B,C\nA,0,1,1\nB,1,0,1\nC,1,1,0\n")
    Path("costs.csv").write_text(",A,B,C\nA,0,9,9\nB,9,0,9\nC,9,9,0\n")
    path = saved('matrix = "costs.csv"\noutput = "tour.csv"\nmethod = "nearest"')
    assert cli("solve", "stops.csv", "--options", path)[0] == 0
    assert "objective 3;" in cli("check", "stops.csv", "depot/tour.csv", "--options", path)[1]


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("vehicles = 3", "3"),
        ('time_limit = "1.5"', 1.5),
        ('vehicles = "vans.xlsx"', "depot/vans.xlsx"),
        ('model = "guide"', "guide"),
        ('model = ["a.safetensors", "guide"]', "depot/a.safetensors,guide"),
        ('output = "plans/"', "depot/plans/"),
        ('record = "days"', "depot/days"),
        ('matrix = ["bike=bike.csv", "car.csv"]', ["bike=depot/bike.csv", "depot/car.csv"]),
        ('roads = "http://localhost:5000"', "http://localhost:5000"),
        ('where = { state = ["open", "new"] }', {"state": "open,new"}),
        ('initial = "/plans/monday.csv"', "/plans/monday.csv"),
        ('sheet = "stops.new"', "stops.new"),
        ("sheet = 2027-01-04", "2027-01-04"),
        ('columns = ["name", 2, 3]', "name,2,3"),
    ],
)
def test_a_value_is_what_the_command_line_would_give(line, value):
    name = line.split()[0]
    assert with_options_file(saved(line), {}, [name]) == {name: value}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time_limt = 5", "'time_limt' is not an option. Did you mean 'time_limit'"),
        ('time_limit = "5 s"', "time_limit must be a number, not '5 s'"),
        ("seed = -1", "--seed must be a whole number, 0 or more"),
        ("seed = true", "seed must be a whole number"),
        ('open = "no"', "open must be true or false"),
        ("[method]\nname = 1", "method must be text"),
        ("time_limit = 1\ntime-limit = 2", "'time-limit' is given twice"),
        ("start = A", "not a TOML file: .* line 1"),
    ],
)
def test_a_fault_is_named_with_the_file(text, message):
    with pytest.raises(InputError, match=f"options.toml: {message}"):
        learnopt.solve("stops.csv", options=saved(text))


def test_an_option_that_does_not_apply_is_refused():
    with pytest.raises(InputError, match="--gap does not apply"):
        learnopt.solve("stops.csv", options=saved("gap = 0.1"))
    with pytest.raises(InputError, match="--sheet does not apply to an instance that is already"):
        learnopt.solve(learnopt.read("stops.csv"), options=saved('sheet = "a"'))


def test_train_takes_what_it_shares_and_bench_what_solves(cli):
    path = saved('capacity = 7\nmethod = "ratio"\noutput = "packed.csv"\ntime_limit = 1')
    status, _, error = cli("train", "tsp", "--options", path)
    assert (status, error) == (2, "Error: --capacity does not apply to generated instances.\n")
    out = cli("bench", "items.csv", "--options", path, "--against", "exact", "--json")[1]
    assert [json.loads(line)["objective"] for line in out.splitlines()] == [8, 9]
