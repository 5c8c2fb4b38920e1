import pytest

import learnopt
from learnopt import InputError


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "in.csv").write_text(text.replace("|", "\n"), "utf-8")
        return learnopt.read(tmp_path / "in.csv", **options)

    return read


@pytest.mark.parametrize("last", ["Total,4,6,3", ",4,6,3", "Summe,,,3", "Grand total (2 stops),,,"])
def test_a_total_row_is_skipped(read, last):
    assert read(f"name,x,y,kg|A,1,2,1|B,3,4,2|{last}").labels == ["A", "B"]


def test_a_stop_that_is_only_called_total_stays(read):
    assert read("name,x,y,kg|A,1,2,1|B,3,4,2|Total,9,9,3").labels == ["A", "B", "Total"]
    with pytest.raises(InputError, match="line 3: x is empty"):
        read("name,x,y|A,1,2|Total Garage,,|B,3,4")


def test_a_tour_takes_roles_and_a_choice_of_rows(read):
    text = 'Wer,Hoch,Quer,Tag,window|A,1,2,Mo,9:00-10:00|B,3,4,Di,|C,5,6,"Di, Mo",'
    roles = ["Hoch=y", "Quer=x", "window=note"]
    tour = read(text, role=roles, where="Tag=mo")
    assert (tour.labels, tour.points.tolist()) == (["A", "C"], [[2, 1], [6, 5]])
    assert learnopt.solve(tour).columns == {
        "stops": {"Wer": "label", "Hoch": "y", "Quer": "x", "Tag": "note", "window": "note"}
    }
    costs = [[0, 1, 2], [1, 0, 3], [2, 3, 0]]
    assert read(text, role=roles, where={"Tag": ["Di"]}, matrix=costs).costs[0, 1] == 3


def test_a_knapsack_takes_roles_and_a_choice_of_rows(read):
    text = "Was,Last,Nutzen,Lager|A,1,2,Nord|B,3,4,Süd|C,5,6,Nord|Total,9,12,"
    items = read(text, capacity=5, role={"Last": "weight", "Nutzen": "value"}, where="Lager=Nord")
    assert learnopt.solve(items).labels == ["C"]
    assert items.columns == {
        "items": {"Was": "label", "Last": "weight", "Nutzen": "value", "Lager": "note"}
    }
