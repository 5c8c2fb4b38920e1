import pytest

import learnopt
from learnopt.problems.vrp.read.formats.plan import read_plan

SHOPS = [("Oak", 5), ("Elm", 6), ("Ash", -4), ("Fir", -7)]


def day(path, first_order, shops, column="Customer"):
    rows = [f"SO{first_order + at},{shop},{x},1,5" for at, (shop, x) in enumerate(shops)]
    path.write_text("\n".join([f"Order No,{column},x,y,kg", "Depot,,0,0,", *rows]))
    return learnopt.read(path, vehicles=2, capacity="kg=10")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".geojson"])
@pytest.mark.parametrize("column", ["Customer", "Client"])
def test_a_plan_with_old_order_numbers_is_matched_by_a_shared_column(tmp_path, suffix, column):
    yesterday = day(tmp_path / "monday.csv", 100, SHOPS)
    if suffix == ".geojson":
        text = (tmp_path / "monday.csv").read_text().replace("x,y", "lat,lon")
        (tmp_path / "monday.csv").write_text(text.replace("Depot,,0,0", "Depot,,0,1"))
        yesterday = learnopt.read(tmp_path / "monday.csv", vehicles=2, capacity="kg=10")
    learnopt.solve(yesterday, method="savings", output=tmp_path / f"plan{suffix}")
    today = day(tmp_path / "tuesday.csv", 200, SHOPS[::-1], column)
    routes = read_plan(today, tmp_path / f"plan{suffix}").routes
    is_shared = column == "Customer" or suffix != ".geojson"
    assert sorted(map(sorted, routes.values())) == ([[1, 2], [3, 4]] if is_shared else [])


def test_a_typed_plan_may_name_the_stops_by_any_of_their_columns(tmp_path):
    today = day(tmp_path / "today.csv", 200, SHOPS, "Kunde")
    (tmp_path / "plan.csv").write_text("vehicle,Kunde\n1,Elm\n1,Oak\n2,Yew\n2,Fir\n")
    plan = read_plan(today, tmp_path / "plan.csv")
    assert (plan.routes, list(plan.unknown_stops)) == ({0: [2, 1], 1: [4]}, ["Yew"])
