import pytest

import learnopt
from learnopt import InputError

ORDERS = [
    {"Order": "Depot", "Postcode": "ls1 1aa", "City": "Leeds"},
    {"Order": "SO1", "Postcode": "LS2 2BB", "City": "Leeds"},
]
PLACES = [
    {"postcode": "LS22BB", "city": "Leeds", "lat": 53.9, "lon": -1.6},
    {"postcode": "LS11AA", "city": "Leeds", "lat": 53.8, "lon": -1.5},
]


@pytest.mark.parametrize("fleet", [{}, {"vehicles": 1}])
def test_stops_get_coordinates_by_the_column_that_tells_them_apart(fleet):
    instance = learnopt.read(ORDERS, places=PLACES, **fleet)
    assert getattr(instance, "locations", instance).latlon.tolist() == [[53.8, -1.5], [53.9, -1.6]]


def test_a_stops_own_coordinates_stay():
    orders = [{"id": 7, "Customer No": 1, "x": 5, "y": 5}, {"id": 8, "Customer No": 2}]
    places = [{"customer_id": number, "x": number, "y": 1} for number in (1, 2)]
    assert learnopt.read(orders, places=places).points.tolist() == [[5, 5], [2, 1]]


@pytest.mark.parametrize("fleet", [{}, {"vehicles": 1}])
def test_a_stop_with_no_place_is_refused(fleet):
    with pytest.raises(InputError, match=r"Postcode is 'ls1 1aa', and .* has no place"):
        learnopt.read(ORDERS, places=[PLACES[0], {**PLACES[1], "postcode": "X"}], **fleet)
    with pytest.raises(InputError, match=r"--places FILE.*geocoder"):
        learnopt.read(ORDERS, **fleet)


CUSTOMERS = "customer_no,name,address,lat,lon\nC0,Works,1 Mill St,53.8,-1.5\nC1,Bakery,2 High St,{}"


def test_a_fleet_takes_names_and_addresses_and_keeps_its_labels(tmp_path):
    (places := tmp_path / "customers.csv").write_text(CUSTOMERS.format("53.9,-1.6"))
    orders = [{"customer_no": "C0"}, {"customer_no": "C1"}]
    result = learnopt.solve(orders, places=places, vehicles=1, output=tmp_path / "plan.csv")
    assert result.solution[0]["labels"] == ["C1"]
    assert "Bakery,2 High St" in (tmp_path / "plan.csv").read_text()
    assert learnopt.check(orders, tmp_path / "plan.csv", places=places, vehicles=1).violations == []


@pytest.mark.parametrize("fleet", [{}, {"vehicles": 1}])
@pytest.mark.parametrize("place", ["153.9,-1.6", "0,0"])
def test_bad_coordinates_are_reported_where_they_stand(tmp_path, fleet, place):
    (places := tmp_path / "customers.csv").write_text(CUSTOMERS.format(place))
    with pytest.raises(InputError, match=r"customers\.csv, line 3: "):
        learnopt.read([{"customer_no": "C0"}, {"customer_no": "C1"}], places=places, **fleet)
