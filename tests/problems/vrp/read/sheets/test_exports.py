"""Sheets as other programs export them: each plans at once, or after the printed options."""

import json
from datetime import date
from math import inf
from pathlib import Path

import openpyxl
import pytest

import learnopt
from learnopt import InputError

PLACES = ["52.09,5.12", "52.11,5.09", "52.07,5.16", "52.12,5.17", "52.05,5.08"]


def sheet(header, *rows):
    """The first row is the depot's. Each row gets a place."""
    lines = [f"{row},{place}" for row, place in zip(rows, PLACES, strict=False)]
    return "|".join([f"{header},lat,lon", *lines])


def labels(instance):
    return instance.labels_of(instance.clients.tolist())


ORDINARY = [
    "Order No,Customer No,Customer,Address,City,Postcode,Phone,E-mail,Notes,Price",
    "SO #,Acct,Ship-to Name,Address Line 1,State,ZIP,Mobile,Email,Delivery Instructions,Amount",
    "Ref,Account Code,Contact Name,Street,Town,Post Code,Tel.,Mail,Driver Comments,Order Total",
    "Auftragsnr.,Kundennummer,Firma,Straße,Ort,PLZ,Telefon,E-Mail,Bemerkung,Warenwert (€)",
    "Ordernummer,Klantnr,Klantnaam,Adres,Plaats,Postcode,Telefoonnummer,E-mailadres,Opmerkingen,Prijs",
    "N° commande,Code client,Raison sociale,Adresse,Ville,Code postal,Tél,Courriel,Remarque,TTC",
    "Nº pedido,Cód. cliente,Nombre,Dirección,Población,C.P.,Teléfono,Correo,Observaciones,Importe",
    "N. ordine,Codice cliente,Ragione sociale,Indirizzo,Città,CAP,Telefono,Email,Note,Prezzo",
    "Pedido,Código do cliente,Nome,Endereço,Cidade,CEP,Telefone,E-mail,Observações,Valor total",
    "Nr zamówienia,Nr klienta,Nazwa klienta,Ulica,Miasto,Kod pocztowy,Telefon,E-mail,Uwagi,Wartość",
    "Ordernr,Kundnr,Kundnamn,Gatuadress,Postort,Postnummer,Telefon,E-post,Anteckningar,Belopp",
    "Tilausnumero,Asiakasnumero,Nimi,Osoite,Kaupunki,Postinumero,Puhelin,Sähköposti,Lisätiedot,Hinta",
    "Sipariş No,Müşteri Kodu,Müşteri,Adres,İlçe,Posta Kodu,Telefon,E-posta,Notlar,Tutar",
    "Номер заказа,Код клиента,Клиент,Адрес,Город,Индекс,Телефон,Почта,Комментарий,Сумма",
    "注文番号,顧客コード,顧客名,住所,市区町村,郵便番号,電話番号,メールアドレス,備考,金額",
    "订单号,客户编号,客户名称,收货地址,城市,邮编,联系电话,邮箱,备注,订单金额",
]


@pytest.mark.parametrize("header", ORDINARY)
def test_columns_that_cannot_be_a_rule_are_carried_along(export, header):
    rows = [
        f"10{n},{n}7,Shop {n},{n} Mill Rd,Utrecht,351{n},030 123456{n},s{n}@example.org,call,{n}0"
        for n in (1, 2, 3)
    ]
    instance, options = export(sheet(header, ",,Depot,,,,,,,", *rows))
    assert (options, len(instance.clients), instance.has_times) == ([], 3, True)
    assert {*instance.columns["stops"].values()} == {"label", "note", "latitude", "longitude"}


@pytest.mark.parametrize(
    "cells",
    [
        ["+31 30 1234567", "+31 30 1234567", "030-7654321"],
        ["a@example.org", "a@example.org", "b@example.org"],
        ["INV-1001", "INV-1002", "INV-1002"],
        ["€12.50", "€7", "€7"],
        ["48151", "62342", "48151"],
        ["ring twice and wait", "leave it by the shed", ""],
    ],
)
def test_under_an_unknown_name_the_cells_show_that_it_is_no_rule(export, cells):
    rows = [f"{name},{cell}" for name, cell in zip("ABC", cells, strict=True)]
    assert export(sheet("name,Xyzzy", "Depot,", *rows))[1] == []


@pytest.mark.parametrize(
    "cells",
    [
        ["3", "12", "7"],
        ["2 qux", "1 qux", ""],
        ["9:00", "", ""],
        ["2027-03-01", "2027-03-01", ""],
        ["8-12", "", "13-17"],
        ["kyllä", "ei", "ei"],
        ["Foo", "Bar", "Foo"],
        ["Z1", "Z2", "Z3"],
    ],
)
def test_under_an_unknown_name_other_cells_are_asked_about(export, cells):
    rows = [f"{name},{cell}" for name, cell in zip("ABC", cells, strict=True)]
    stops = sheet("name,Xyzzy", "Depot,", *rows)
    assert export(stops)[1][0].startswith("Xyzzy=")
    instance, options = export(stops, role=["*=note"])
    assert (options, instance.columns["stops"]["Xyzzy"]) == ([], "note")


def test_one_question_has_every_open_column_of_both_sheets(export):
    stops = sheet(
        "Customer,Status,Stairs,Pallets,Delivery Date",
        *("Depot,,,,", "A,Open,2,1,2027-03-01", "B,Cancelled,1,1,2027-03-01"),
        *("C,Open,3,1,2027-03-02", "D,Confirmed,2,1,2027-03-01"),
    )
    instance, options = export(stops, "Van,Status,Max Height|V1,Off road,2|V2,OK,3")
    assert sorted(options) == [
        *("2027-03-01", "Max Height=note", "Pallets=note", "Stairs=note"),
        *("stops.Status=Open,Confirmed", "vehicles.Status=OK"),
    ]
    assert (labels(instance), [each.name for each in instance.fleet]) == (["A", "D"], ["V2"])
    with pytest.raises(InputError, match=r"'Max Height' \('2', '3'\).*unsupported"):
        learnopt.read("stops.csv", vehicles="vans.csv")


@pytest.mark.parametrize(
    ("stops", "vans", "asks"),
    [
        ("Gewicht (kg),Zeitfenster,Entladezeit", "Fahrzeug,Nutzlast,Dienstbeginn,Dienstende", 0),
        ("Poids,Créneau,Durée (min)", "Véhicule,Charge utile,Heure de départ,Heure de retour", 0),
        ("Peso kg,Franja horaria,Tiempo de servicio", "Chofer,Capacidad,Inicio turno,Fin turno", 0),
        ("Aantal colli,Tijdvenster,Lostijd", "Wagen,Max colli,Starttijd,Eindtijd", 0),
        ("Waga,Okno czasowe,Czas rozładunku", "Pojazd,Ładowność,Praca od,Praca do", 0),
        ("Litres,Delivery Window,Mins on site", "Reg,Tank Litres,Clock in,Clock out", 0),
        ("Pupils,Pickup Time Window,Dwell", "Bus,Seats,Start,Finish", 0),
        ("Qux,Quux,Corge", "Grault,Garply,Waldo,Fred", 1),
    ],
)  # fmt: skip
def test_loads_and_times_in_other_words(export, stops, vans, asks):
    rows = ["Depot,,,", "A,42,08:00-10:00,15", "B,7,09:00-12:00,10"]
    instance, options = export(sheet(f"name,{stops}", *rows), f"{vans}|V1,90,07:00,16:00")
    van, rules = instance.fleet[0], instance.stops
    assert (van.name, van.capacity, van.shift_start, van.shift_end) == ("V1", (90,), 420, 960)
    assert (rules.deliveries[:, 0].tolist(), rules.service.tolist()) == ([0, 42, 7], [0, 15, 10])
    assert (rules.windows[1].tolist(), bool(options)) == ([480, 600], asks)


@pytest.mark.parametrize(
    ("stops", "vehicles", "load", "capacity"),
    [
        ("Weight (kg)|800", {"vehicles": "name,Payload (t)|V,1.1"}, 800, 1100),
        ("Tonnes|0.8", {"capacity": "kg=900"}, 0.8, 0.9),
        ("Weight|800 kg", {"vehicles": "name,Capacity|V,1.5 t"}, 800, 1500),
        ("kg|0.5 t", {"vehicles": "name,Capacity|V,1000 kg"}, 500, 1000),
        ("Litres|500", {"vehicles": "name,Max m³|V,2"}, 500, 2000),
        ("Order|2 pallets", {"vehicles": "name,Max Pallets|V,6"}, 2, 6),
        ("Gewicht|800", {"vehicles": "name,Nutzlast t|V,3.5"}, 800, 3500),
        ("Tonnes|0.8", {"vehicles": "name,Payload|V,3500"}, 0.8, 3.5),
        ("Load|2 pallets", {"vehicles": "name,Pallet Spaces|V,6"}, 2, 6),
    ],
)
def test_units_convert(export, stops, vehicles, load, capacity):
    header, cell = stops.split("|")
    instance, options = export(sheet(f"name,{header}", "Depot,", f"A,{cell}"), **vehicles)
    assert (instance.stops.deliveries[1, 0], instance.fleet[0].capacity) == (load, (capacity,))
    assert options == []


@pytest.mark.parametrize(
    "header", ["Qty,Unit Weight (kg)", "Boxes,kg per box", "Menge,Stückgewicht"]
)
def test_a_weight_for_each_piece_is_multiplied(export, header):
    instance, _ = export(sheet(f"name,{header}", "Depot,,", "A,100,20"), capacity="kg=900")
    assert instance.stops.deliveries.tolist() == [[0], [2000]]


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("Type", ("Collection", "Delivery")),
        ("Auftragsart", ("Abholung", "Lieferung")),
        ("Collection?", ("Yes", "No")),
        ("Activity", ("Pick-up", "Install")),
    ],
)
def test_a_collection_is_a_pickup(export, column, cells):
    stops = sheet(f"name,kg,{column}", "Depot,,", f"A,800,{cells[0]}", f"B,100,{cells[1]}")
    rules = export(stops, capacity="kg=900")[0].stops
    assert (rules.pickups[:, 0].tolist(), rules.deliveries[:, 0].tolist()) == (
        [0, 800, 0],
        [0, 0, 100],
    )


def test_a_pickup_and_a_delivery_of_one_order_are_a_shipment(export):
    rows = [
        ",Depot,,",
        "J1,Mill,Pickup,5",
        "J1,Shop,Dropoff,5",
        "J2,Farm,Pickup,3",
        "J3,Inn,Dropoff,2",
    ]
    rules = export(sheet("Job,Name,Type,kg", *rows), capacity=9)[0].stops
    assert rules.picked_up_at.tolist() == [-1, -1, 1, -1, -1]
    assert (rules.deliveries[:, 0].tolist(), rules.pickups[:, 0].tolist()) == (
        [0, 0, 5, 0, 2],
        [0, 0, 0, 3, 0],
    )


LINES = (
    "Order No,Customer,lat,lon,Product,Crates,Service Time,Slot|,Bakery,52.09,5.12,,,,|"
    "SO1,Oak,52.11,5.09,Bread,2,15,8:00-10:00|SO2,Elm,52.07,5.16,Cake,1,5,|"
    "SO1,Oak,52.11,5.09,Rolls,3,15,|SO1,Oak,52.11,5.09,Cake,4,15,14:00-15:00|Total,,,,,10,,"
)


def test_lines_with_one_label_and_place_are_one_visit_unless_their_rules_differ(export):
    instance, options = export(LINES, capacity="crates=60")
    assert (options, instance.locations.labels) == ([], ["Bakery", "Oak", "Elm", "Oak"])
    assert instance.stops.deliveries[:, 0].tolist() == [0, 5, 1, 4]
    assert instance.stops.service.tolist() == [0, 15, 5, 15]
    assert instance.locations.source.row(1)[4:6] == ["Bread; Rolls", "5"]
    assert [line[4] for line in instance.order_lines[1]] == ["Bread", "Rolls"]


def test_two_jobs_for_one_customer_each_take_their_time(export):
    stops = "Name,Job No,lat,lon,Duration|Depot,,52.09,5.12,|Oak,71,52.1,5.1,60|Oak,72,52.1,5.1,60"
    assert export(stops)[0].stops.service.tolist() == [0, 60, 60]


def test_a_matrix_with_no_labels_may_have_a_row_for_each_line(export):
    costs = [[abs(a - b) for b in (0, 1, 5, 1, 1)] for a in (0, 1, 5, 1, 1)]
    instance, _ = export(LINES, capacity="crates=60", matrix=costs, unit="km")
    assert instance.locations.costs[0].tolist() == [0, 1, 5, 1]


@pytest.mark.parametrize(
    ("stops", "start"),
    [
        (sheet("Job,Duration", "WO1,90", "WO2,60"), None),
        (sheet("Order,Customer", "SO1,Oak", "SO2,Elm"), None),
        (sheet("name,service", "A,5", "Yard,", "B,5"), 1),
        (sheet("name,phone", "A,1", "B,2", "Main Depot,3"), 2),
    ],
)
def test_a_first_row_that_is_a_job_is_not_taken_for_the_depot(export, stops, start):
    instance, options = export(stops)
    assert (len(options), instance.fleet[0].start, instance.is_depot[0]) == (1, start, False)


def test_the_depot_may_be_marked_or_given_as_coordinates(export):
    marked = export(sheet("name,Type", "A,Delivery", "Hub,Depot"))[0]
    assert (marked.fleet[0].start, labels(marked)) == (1, ["A"])
    placed = export(sheet("Job,Duration", "WO1,90"), start="52.2,5.3")[0]
    assert (placed.locations.points[placed.fleet[0].start].tolist(), labels(placed)) == (
        [52.2, 5.3],
        ["WO1"],
    )


def test_a_depots_service_is_the_time_to_load_and_its_other_rules_are_refused(export):
    instance, _ = export(sheet("name,service", "Depot,30", "A,5"), shift="8:00-17:00", max_trips=2)
    assert (instance.fleet[0].shift_start, instance.fleet[0].reload_duration) == (510, 30)
    with pytest.raises(InputError, match=r"line 2: this is a depot.*skills would not count"):
        export(sheet("name,skills", "Depot,gas", "A,gas"))


@pytest.mark.parametrize("cell", ["-", "OFF", "Urlaub", ""])
def test_a_vehicle_with_no_shift_is_off_duty_where_others_have_one(export, cell):
    instance, _ = export(sheet("name", "Depot", "A"), f"Technician,shift|A,{cell}|B,9-5")
    assert [(each.name, each.shift_start, each.shift_end) for each in instance.fleet] == [
        ("B", 540, 1020)
    ]


@pytest.mark.parametrize(
    ("column", "first", "second"),
    [
        ("Priority", "3", "1"),
        ("Priority", "P1", "P3"),
        ("Priority", "A", "C"),
        ("Priority (1 = highest)", "1", "3"),
        ("Priority", "1 - High", "3 - Low"),
        ("Priorität", "hoch", ""),
        ("Rank", "1", ""),
        ("Urgent", "Yes", "No"),
    ],
)
def test_the_more_urgent_stop_has_the_higher_priority(export, column, first, second):
    instance, _ = export(sheet(f"name,{column}", "Depot,", f"A,{first}", f"B,{second}"))
    assert instance.stops.priorities[1] > instance.stops.priorities[2]


def test_a_length_of_time_that_looks_like_hours_is_asked_about(export):
    instance, options = export(sheet("name,Duration", "Depot,", "A,1.5", "B,2"))
    assert (options, instance.stops.service.tolist()) == (
        ["Duration=service (hours)"],
        [0, 90, 120],
    )


def test_a_role_is_a_name_of_the_reference(export):
    stops = sheet("Wer,Was,Wann,Rest", "Depot,,,", "A,3,9:00,x")
    roles = {"Wer": "label", "Was": "kg", "Wann": "due", "*": "note"}
    instance, _ = export(stops, role=roles, capacity="kg=9")
    assert (instance.stops.deliveries[1, 0], instance.stops.windows[1].tolist()) == (3, [-inf, 540])
    assert learnopt.solve(instance, iterations=0).to_json()["columns"] == {
        "stops": {
            "Wer": "label", "Was": "demand_kg", "Wann": "window_end", "Rest": "note",
            "lat": "latitude", "lon": "longitude",
        }
    }  # fmt: skip


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"role": ["Wass=note"]}, "no column 'Wass' for --role. Did you mean 'Was'"),
        ({"role": ["Was=servce"]}, "cannot make 'Was' 'servce'.*Did you mean service"),
        ({"role": ["Was"]}, '--role takes "COLUMN=ROLE"'),
        ({"where": ["Was=4"]}, "none of its stops is kept by --where"),
        ({"role": ["*=note"], "date": "soon"}, "'soon' is no date"),
    ],
)
def test_a_wrong_option_is_refused(export, options, message):
    with pytest.raises(InputError, match=message):
        export(sheet("name,Was", "Depot,", "A,3"), **options)


@pytest.mark.parametrize(
    "days",
    [
        ("2027-01-04", "2027-01-08"),
        ("04/01/2027", "08/01/2027"),
        ("1/4/2027", "1/8/2027"),
        ("Mon 4 Jan 2027", "8-Jan-27"),
        ("20270104", "20270108"),
        ("46391", "46395"),
    ],
)
def test_orders_of_several_days_need_a_date(export, days):
    stops = sheet("name,Delivery Date", "Depot,", f"A,{days[0]}", f"B,{days[1]}")
    assert (labels((asked := export(stops))[0]), asked[1]) == (["A"], ["2027-01-04"])
    instance, _ = export(stops, date=date(2027, 1, 8))
    assert (labels(instance), instance.first_day) == (["B"], date(2027, 1, 8))


def test_a_failed_formula_in_a_rule_is_refused(export):
    with pytest.raises(InputError, match="line 3: skills is '#N/A', a spreadsheet's error"):
        export(sheet("name,skills", "Depot,", "A,#N/A"))


def test_a_list_of_records_is_a_table(tmp_path):
    records = [
        {"name": "Depot", "place": {"lat": 52.09, "lon": 5.12}},
        {"name": "A", "place": {"lat": 52.11, "lon": 5.09}, "skills": ["gas", "roof"]},
    ]
    Path(path := tmp_path / "stops.json").write_text(json.dumps(records))
    for given in (records, path):
        assert learnopt.read(given, vehicles=[{"skills": "gas"}]).skills == {1: {"gas", "roof"}}
        assert learnopt.read(given).labels == ["Depot", "A"]


def test_a_row_with_two_places_is_a_pickup_and_a_delivery(export):
    stops = (
        "Job,Pickup Address,Pickup Lat,Pickup Lng,Ready At,Drop Address,Drop Lat,Drop Lng,"
        "Deliver By,Parcels|J1,1 Mill Rd,52.0,5.0,9:00,2 Oak St,52.1,5.1,11:00,2"
    )
    instance, options = export(stops, "Rider,Home Lat,Home Lng,Max parcels|R1,52.2,5.2,5")
    assert (options, labels(instance)) == ([], ["J1 pickup", "J1 delivery"])
    assert instance.locations.points[:2].tolist() == [[52.0, 5.0], [52.1, 5.1]]
    assert instance.stops.windows[:2].tolist() == [[540, inf], [-inf, 660]]
    rules = instance.stops
    assert (rules.picked_up_at[1], rules.deliveries[:, 0].tolist()) == (0, [0, 2, 0])
    assert not rules.pickups.any()


def test_a_workbook_may_have_its_depots_and_customers_on_sheets_of_their_own(tmp_path):
    sheets = {
        "Orders": [("Order No", "Customer No", "kg"), ("SO1", "C2", 5), ("SO2", "C1", 6)],
        "Customers": [
            ("Customer No", "lat", "lon", "Opening Hours"),
            ("C1", 52.1, 5.1, "9:00-12:00"),
            ("C2", 52.2, 5.2, "13:00-15:00"),
        ],
        "Depots": [("Depot", "lat", "lon", "Opening Hours"), ("North", 52.3, 5.3, "7:00-18:00")],
        "Fahrzeuge": [("Van", "Depot", "Max kg"), ("V1", "North", 900)],
        "Read me": [("Ask before changing",)],
    }
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        page = book.create_sheet(name)
        for row in rows:
            page.append(row)
    book.save(tmp_path / "day.xlsx")
    instance = learnopt.read(tmp_path / "day.xlsx", speed=30)
    assert (labels(instance), instance.fleet[0].start) == (["SO1", "SO2"], 2)
    assert instance.locations.points[:, 0].tolist() == [52.2, 52.1, 52.3]
    assert instance.stops.windows.tolist() == [[780, 900], [540, 720], [420, 1080]]
    assert "sheets that are not read: Read me" in instance.notes


def test_an_orders_total_on_each_of_its_lines_counts_once(export):
    lines = [f"SO{n},52.1{n},5.1,{n}0" for n in (1, 1, 2, 2, 2)]
    for column, loads in (("Order Weight", [0, 10, 20]), ("Weight", [0, 20, 60])):
        stops = "|".join([f"Order No,lat,lon,{column}", "Depot,52.0,5.0,", *lines])
        assert export(stops, capacity=99)[0].stops.deliveries[:, 0].tolist() == loads


def test_a_vehicles_number_is_no_count_and_a_past_date_is_no_day_to_plan(export):
    stops = sheet("name,Last Delivery", "Depot,", "A,2026-11-01", "B,2026-11-02")
    instance, _ = export(stops, "Bus No,Return to depot|12,Yes|14,No")
    assert [(each.name, each.count, each.end) for each in instance.fleet] == [
        ("12", 1, 0),
        ("14", 1, None),
    ]
    assert labels(instance) == ["A", "B"]


def test_of_a_column_for_each_weekday_that_of_the_orders_date_is_guessed(export):
    stops = sheet("name,Delivery Date", "Depot,", "A,2027-01-05")
    instance, _ = export(stops, "Driver,Mon,Tue|A,7-3,OFF|B,7-3,9-5")
    assert [(each.name, each.shift_start) for each in instance.fleet] == [("B", 540)]


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("Status", ("Open", "Cancelled by customer", "Open")),
        ("Status", ("Not delivered", "Not ready", "Partly delivered")),
        ("Durum", ("Bekliyor", "Teslim Edildi", "Bekliyor")),
        ("Order state", ("Foo", "Bar", "Foo")),
        ("Job Code", ("Install", "Cancelled", "Install")),
        ("Status", ("Confirmed", "Awaiting Stock", "Awaiting delivery")),
        ("Shipping method", ("Standard", "Local pickup", "Express")),
        ("Lieferung", ("ja", "nein", "ja")),
        ("Liefersperre", ("", "X", "")),
        ("Activa", ("Sí", "No", "Sí")),
        ("På pause", ("nej", "ja", "nej")),
        ("Will Call", ("N", "Y", "N")),
        ("Notes", ("Side door", "CANCELLED, do not deliver", "")),
    ],
)
def test_the_printed_options_leave_out_a_row_that_does_not_count(export, column, cells):
    rows = [f'{name},"{cell}"' for name, cell in zip("ABC", cells, strict=True)]
    assert labels(export(sheet(f"name,{column}", "Depot,", *rows))[0]) == ["A", "C"]


def test_a_column_with_no_guess_is_called_unknown_and_is_not_among_the_guesses(export):
    export(sheet("name,Xyzzy,Paid", "Depot,,", "A,no,yes", "B,yes,no", "C,no,no"))
    with pytest.raises(InputError) as question:
        learnopt.read("stops.csv", vehicles=1)
    lines = str(question.value).split("\n")
    assert "unknown" in lines[1]
    assert '--where "Xyzzy=no"' in lines[1]
    assert lines[-3::2] == ['  --role "Paid=note"', '  --role "Paid=note" --role "Xyzzy=note"']


def test_the_question_also_has_what_would_come_after_it(export):
    stops = sheet(
        "name,Status,Earliest,Latest", "Depot,,,", "A,Open,700,900", "B,Cancelled,800,1000"
    )
    instance, _ = export(stops)
    assert (labels(instance), instance.stops.windows[1].tolist()) == (["A"], [420, 540])
    Path("stops.csv").write_text(
        sheet("name,Paid,service", "Depot,,", "A,no,-5").replace("|", "\n")
    )
    with pytest.raises(InputError, match=r"(?s)still wrong.*line 3: service is '-5'.*Paid=note"):
        learnopt.read("stops.csv", vehicles=1, speed=30)


def test_a_unit_that_is_not_known_is_never_taken_for_another(export):
    Path("stops.csv").write_text(sheet("name,Weight (stone)", "Depot,", "A,5").replace("|", "\n"))
    with pytest.raises(InputError, match="unknown, as is its unit 'stone'"):
        learnopt.read("stops.csv", vehicles=[{"capacity_kg": 9}])


def test_thousands_are_told_by_the_other_sheet(export):
    stops = "name;lat;lon;Litros|Depot;52,09;5,12;|A;52,11;5,09;1.500"
    instance, _ = export(stops, "name;Capacidad (l)|V;4.000")
    assert (instance.stops.deliveries[1, 0], instance.fleet[0].capacity) == (1500, (4000,))


def test_a_quantity_multiplies_a_weight_that_is_the_products_own(export):
    stops = sheet("name,Product,Qty,kg", "Depot,,,", "A,Keg,2,60", "B,Keg,3,60")
    instance, options = export(stops, capacity="kg=900")
    assert (options, instance.stops.deliveries[:, 0].tolist()) == (["Qty=quantity"], [0, 120, 180])


@pytest.mark.parametrize("options", [{}, {"columns": "Foo,Bar"}])
def test_degrees_under_unknown_names_are_neither_a_matrix_nor_flat(export, options):
    stops = "Hof,Foo,Bar,kg,service|Depot,52.091,5.121,0,0|A,52.111,5.091,4,5|B,52.071,5.161,6,5"
    instance, asked = export(stops, capacity=9, **options)
    assert (bool(asked), instance.locations.latlon[1].tolist()) == (True, [52.111, 5.091])


def test_a_column_of_the_vehicles_that_names_stops_is_their_start(export):
    stops = sheet("name,Typ", "Nord,Depot", "Süd,Depot", "A,Kunde")
    instance, _ = export(stops, "name,Xyzzy|V,Nord|W,Süd")
    assert ([each.start for each in instance.fleet], labels(instance)) == ([0, 1], ["A"])


def test_an_unknown_column_of_times_beside_a_start_is_the_end(export):
    instance, _ = export(sheet("name,From,Xyzzy", "Depot,,", "A,0700,0900", "B,1200,1400"))
    assert instance.stops.windows[1:].tolist() == [[420, 540], [720, 840]]


def test_a_site_called_hospital_is_no_status(export):
    rows = [f"M{at},{site}" for at, site in enumerate(["Base", "Hospital", "Gym", "School"])]
    assert len(export(sheet("id,Xyzzy", *rows))[0].clients) == 3


@pytest.mark.parametrize(
    "names", ["Dalle,Alle", "Cellar Opens,Cellar Closes", "Xyzzy,Plugh", "Phone A,Phone B"]
)
def test_times_with_a_point_are_not_taken_for_prices(export, names):
    rows = ["A,9.30,11.00", "B,12.00,14.30", "C,10.30,12.00"]
    instance, _ = export(sheet(f"name,{names}", "Depot,,", *rows))
    assert instance.stops.windows[1:].tolist() == [[570, 660], [720, 870], [630, 720]]


@pytest.mark.parametrize("column", ["Price", "Deposit", "Quote (£)", "Total", "Discount %"])
def test_prices_that_look_like_times_are_carried_along(export, column):
    instance, options = export(sheet(f"name,{column}", "Depot,", "A,9.30", "B,12.00", "C,15.00"))
    assert (options, instance.locations.columns["stops"][column]) == ([], "note")


@pytest.mark.parametrize(
    ("column", "opens"),
    [("Promise Time", -inf), ("Dostawa do godz.", -inf), ("Xyzzy", -inf), ("Appointment", 600)],
)
def test_a_single_time_for_goods_is_a_deadline(export, column, opens):
    instance, _ = export(sheet(f"name,kg,{column}", "Depot,,", "A,5,10:00"), capacity=9)
    assert instance.stops.windows[1].tolist() == [opens, 600]


def test_a_percentage_is_no_service_time(export):
    _, options = export(sheet("name,Tank %", "Depot,", "A,20", "B,15", "C,30"))
    assert options == ["Tank %=note"]


def test_a_service_among_deliveries_and_pickups_is_asked_about_and_carries_nothing(export):
    rows = ["A,Deliver,4", "B,Pick Up,6", "C,Service,5"]
    instance, options = export(sheet("name,Action,demand", "Depot,,", *rows), capacity=6)
    assert options == ["Action=direction"]
    assert instance.stops.deliveries[:, 0].tolist() == [0, 4, 0, 0]
    assert instance.stops.pickups[:, 0].tolist() == [0, 0, 6, 0]


def test_a_round_that_is_next_due_later_is_not_planned_now(export):
    stops = sheet("name,Next Due", "Depot,", "A,2027-01-04", "B,2027-01-18")
    assert labels(export(stops)[0]) == ["A"]


def test_x_and_y_are_asked_about_only_if_they_are_like_degrees(export):
    instance, _ = export("name,Y,X|Depot,39.960,-83.001|A,39.981,-82.990")
    assert instance.locations.latlon[1].tolist() == [39.981, -82.99]
    for flat in ("Depot,39.960,83.001|A,12.981,52.990", "Depot,0.960,0.001|A,0.981,0.090"):
        assert export(f"name,x,y|{flat}")[1] == []


def test_a_priority_that_is_not_known_can_be_named(export):
    stops = sheet("name,Priority", "Depot,", "A,Routine", "B,Xyzzy")
    with pytest.raises(InputError, match='--role "Priority=priority:A,B"'):
        export(stops)
    for instance, _ in (
        export(stops, role=["Priority=priority:Xyzzy"]),
        export(stops.replace("Xyzzy", "STAT")),
    ):
        assert instance.stops.priorities[2] > instance.stops.priorities[1]


def test_vehicles_are_named_by_their_unit_and_counted_by_how_many(export):
    instance, options = export(sheet("name", "Depot", "A"), "Unit,How Many|Ranger,2")
    assert (options, instance.fleet[0].name, instance.fleet[0].count) == ([], "Ranger", 2)


@pytest.mark.parametrize("column", ["No of Papers", "Mail Pieces", "Street Signs", "Sales Qty"])
def test_a_load_that_is_called_like_a_note_keeps_its_capacity(export, column):
    stops = sheet(f"name,House No,{column}", "Depot,,", "A,7,120", "B,31,340")
    instance, _ = export(stops, "Van,Capacity|V,500")
    assert instance.stops.deliveries[:, 0].tolist() == [0, 120, 340]
    assert instance.fleet[0].capacity == (500,)


@pytest.mark.parametrize("cells", [("AM", "PM"), ("8-10", "12-2")])
def test_hours_under_the_name_of_a_note_are_asked_about(export, cells):
    stops = sheet("name,Delivery Code", "Depot,", f"A,{cells[0]}", f"B,{cells[1]}")
    instance, options = export(stops)
    assert (options, instance.stops.windows[2, 0]) == (["Delivery Code=window"], 720)


def test_flats_and_postcodes_are_no_times(export):
    stops = sheet("name,Flat,Postnr,House", "Depot,,,", "A,1a,0150,8-10", "B,2a,0230,12-14")
    assert export(stops)[1] == []
