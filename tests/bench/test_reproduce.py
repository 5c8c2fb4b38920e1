import json

import pytest

import learnopt
from learnopt.api.generate import generate
from learnopt.bench.paper import TABLES
from learnopt.bench.reproduce import measure
from learnopt.core.model import shipped_names


def reproduce(cli, *arguments):
    return cli("reproduce", *arguments)[:2]


@pytest.mark.parametrize("name", TABLES)
def test_a_table_has_both_policies_and_uses_shipped_models(name):
    cells = list(TABLES[name].cells(None))
    assert {cell.policy for cell in cells} >= {"local", "pointer"}
    models = {cell.options.get("model", "none") for cell in cells}
    assert models <= {"none", *shipped_names()}


def test_the_papers_own_budget_can_be_reached():
    cells = list(TABLES["search-budget"].cells(1_280_000))
    assert len(cells) == 2 * 3 * 5 * 2
    assert (cells[-1].options["samples"], cells[-1].size, cells[-1].paper) == (1_280_000, 100, 7.83)


def test_cells_are_chosen_by_words_and_only_the_pointers_samples_go_to_the_device():
    table = TABLES["tour-lengths"]
    [cell] = table.choose(None, ["pointer", " Active Search", "50"], "cuda")
    assert (cell.column, cell.size, cell.options["device"]) == ("Active Search", 50, "cuda")
    moved = {
        (c.policy, c.options["method"])
        for c in table.choose(None, [], "cuda")
        if "device" in c.options
    }
    assert moved == {("pointer", "sample"), ("pointer", "active-search")}


def test_each_cell_can_be_chosen_alone_and_a_wrong_word_gets_the_choices():
    for table in (TABLES["tour-lengths"], TABLES["knapsack"]):
        assert all(table.choose(None, cell.words, None) == [cell] for cell in table.cells(None))
    with pytest.raises(learnopt.InputError, match="100, 200, 50"):
        TABLES["knapsack"].choose(None, ["pointer", "20"], None)
    with pytest.raises(learnopt.InputError, match="--device applies only"):
        TABLES["knapsack"].choose(None, ["local"], "cuda")


def test_cells_are_measured_against_each_instances_optimum():
    table = TABLES["tour-lengths"]
    smallest = table.choose(16, ["20"], None)
    rows = list(measure(table, smallest, 2, workers=1))
    assert [(row.column, row.policy) for row in rows] == [(c.column, c.policy) for c in smallest]
    first, second = (
        learnopt.solve(instance, method="christofides").objective
        / learnopt.solve(instance, method="exact").objective
        for instance in generate("tsp", 20, 2)
    )
    [christofides] = [row for row in rows if row.column == "Christofides"]
    assert christofides.gap == pytest.approx(
        (50 * (first + second) - 100, 50 * abs(first - second))
    )
    assert christofides.paper_gap == pytest.approx(100 * (4.30 / 3.82 - 1))


def test_processes_give_the_figures_of_one(cli):
    def figures(threads):
        arguments = "knapsack", "--count", 2, "--samples", 16, "--threads", threads, "--json"
        return [json.loads(line)["ours"] for line in reproduce(cli, *arguments)[1].splitlines()]

    alone = figures(1)
    assert len(alone) == 21
    assert figures(2) == pytest.approx(alone)


def test_running_times_are_printed_beside_the_papers(cli):
    status, printed = reproduce(cli, "running-times", "--count", 1)
    cells = [cell.strip() for cell in printed.split("| LKH")[-1].split("|")]
    assert (status, cells[2:5]) == (0, ["100", "1", "0.88"])
    assert float(cells[5]) > 0


@pytest.mark.parametrize(
    "arguments",
    [["table-6"], ["running-times", "--samples", 5], ["knapsack", "--only", "pointer,7"]],
)
def test_wrong_arguments_are_refused(cli, arguments):
    assert reproduce(cli, *arguments) == (2, "")
