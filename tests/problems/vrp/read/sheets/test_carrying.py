"""Which columns are carried along, and what is guessed for those that are not."""

import pytest

from learnopt import InputError

VAN = "Van,Capacity|V,500"


def stops(header, *cells):
    rows = [f"{'ABC'[at]},52.1{at},5.1,{cell}" for at, cell in enumerate(cells)]
    return "|".join([f"name,lat,lon,{header}", "Depot,52.09,5.12,", *rows])


def served(instance):
    return "".join(instance.labels_of(instance.clients.tolist()))


@pytest.mark.parametrize(
    ("column", "amounts"),
    [("Net", [12.25, 31.75]), ("Gross", [12.25, 31.75]), ("Order Amount", [120, 345])],
)
def test_a_capacity_that_limits_nothing_asks_about_the_numbers_beside_it(export, column, amounts):
    assert export(stops(column, *amounts))[1] == []
    instance, _ = export(stops(column, *amounts), VAN)
    assert instance.stops.deliveries[1:, 0].tolist() == amounts
    assert instance.fleet[0].capacity == (500,)


@pytest.mark.parametrize("column", ["Total", "Order Amount", "Tip"])
def test_what_is_as_likely_a_price_is_not_guessed_to_be_the_load(day, column):
    with pytest.raises(InputError, match=f"'{column}' .*: unknown"):
        day(f"{column}||12.25|31.75", VAN)


@pytest.mark.parametrize("column", ["Price", "Tax Amount", "House No", "Order No", "Amount ($)"])
def test_prices_and_identifiers_are_no_load_for_an_idle_capacity(export, column):
    assert export(stops(column, 120, 345), VAN)[1] == []


@pytest.mark.parametrize(
    ("column", "other", "role"), [("Notes", "ring bell", "skills:gas"), ("Job Code", "", "skills")]
)
def test_a_skill_that_only_a_note_names_is_asked_about(export, column, other, role):
    _, options = export(stops(column, "gas", other), "Van,skills|V,gas|W,")
    assert options == [f"{column}={role}"]


def test_dates_of_vehicles_ask_about_dates_that_the_stops_carry(export):
    sheet = stops("Customer Wish", "2027-01-04", "2027-01-05")
    assert "Customer Wish=date" in export(sheet, "Van,date|V,2027-01-04|W,2027-01-05")[1]


@pytest.mark.parametrize(
    "names", ["Store Open,Store Close", "Contact From,Contact To", "Phone After,Call Before"]
)
def test_bare_times_under_a_word_of_time_are_no_identifiers(export, names):
    sheet = stops(names, "930,1145", "1015,1400").replace("5.12,", "5.12,,")
    assert export(sheet)[0].stops.windows[1:].tolist() == [[570, 705], [615, 840]]


@pytest.mark.parametrize("column", ["Customer Date", "LFDAT"])
def test_compact_dates_are_no_identifiers(day, column):
    with pytest.raises(InputError, match="could be a rule"):
        day(f"{column}||20270104|20270112")


@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        ("Tip,Shipping,Freight,Tax,Subtotal,Shipping Cost,Duties,Postage", (5, 10, 15)),
        ("Amount Due,Ship To Zip,Unit #,Document No", (930, 1100, 1015)),
        ("Ship State,State/Province,Country/Region Code", ("TX", "OK", "TX")),
        ("Payment Method,Payment Terms,Coupon,Summary", ("Visa", "Visa", "Cash")),
    ],
)
def test_plain_columns_of_shops_and_accounts_are_not_asked_about(export, columns, cells):
    for column in columns.split(","):
        assert export(stops(column, *cells))[1] == [], column


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("Cancelled at", ("", "2027-01-02 10:11:00 -0500", "")),
        ("Date Closed", ("", "2027-01-02", "")),
        ("Closed At", ("", "1/2/2027 14:05", "")),
        ("On Backorder", ("No", "Yes", "No")),
        ("Shipping Method Title", ("Local delivery", "Local pickup", "Local delivery")),
        ("Ship Via", ("Our Truck", "UPS Ground", "Our Truck")),
        ("Status", ("Pending Fulfillment", "Billed", "Partially Fulfilled")),
    ],
)
def test_orders_that_need_no_vehicle_are_left_out(export, column, cells):
    assert served(export(stops(column, *cells))[0]) == "AC"


@pytest.mark.parametrize(
    "column",
    [
        *("Inside Delivery", "Forklift Available", "Leave at Door", "Ship Complete"),
        *("Cancel on Backorder", "Allow Backorder", "Cancel if late"),
    ],
)
def test_a_yes_about_something_else_leaves_no_order_out(export, column):
    assert served(export(stops(column, "Y", "N", "Y"))[0]) == "ABC"


@pytest.mark.parametrize(
    ("column", "cells", "role"),
    [
        ("Travel Time", (10, 25), "note"),
        ("Lead Time", (10, 25), "note"),
        ("Posting Date", ("2027-01-04", "2027-01-05"), "note"),
        ("Date Closed", ("2027-01-04", "2027-01-05"), "note"),
        ("Date Opened", ("2027-01-04", "2027-01-05"), "note"),
        ("Order Due Date", ("2027-01-04", "2027-01-05"), "date_until"),
        ("Shipment Date", ("2027-01-04", "2027-01-04"), "date"),
    ],
)
def test_times_and_dates_of_accounts_get_their_role(export, column, cells, role):
    assert export(stops(column, *cells))[0].columns["stops"][column] == role


@pytest.mark.parametrize("column", ["Odometer", "GVWR", "MPG", "Doors", "Fuel Capacity"])
def test_a_vehicles_own_figures_are_no_capacity(export, column):
    instance, _ = export(stops("Qty", 2, 3), f"Van,{column}|V,35")
    assert instance.columns["vehicles"][column] == "note"


def with_address(columns, *cells):
    rows = (f"{at} High Street,{cell}" for at, cell in enumerate(cells, 1))
    return stops(f"Address,{columns}", *rows)


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("Floor", ("2", "0", "5")),
        ("Floor", ("Ground", "1st", "Ground")),
        ("Unit", ("4B", "", "12")),
        ("Unit", ("EA", "Box", "EA")),
    ],
)
def test_a_floor_and_a_unit_that_change_no_load_are_not_asked_about(export, column, cells):
    sheet = with_address(f"kg,{column}", *(f"20,{cell}" for cell in cells))
    assert export(sheet, "Van,Capacity (kg),Doors|V,500,4")[1] == []


@pytest.mark.parametrize(
    ("columns", "cells", "asked"),
    [
        ("Weight,Unit", ("20,kg", "1,t"), "Unit"),
        ("Qty,Unit", ("20,Box", "1,Pallet"), "Unit"),
        ("Unit", ("20", "12"), "Unit"),
        ("Qty,Floor Spaces", ("20,2", "12,1"), "Floor Spaces"),
    ],
)
def test_a_floor_or_a_unit_that_may_change_a_load_is_asked_about(export, columns, cells, asked):
    options = export(with_address(columns, *cells), VAN)[1]
    assert asked.lower() in " ".join(options).lower()
