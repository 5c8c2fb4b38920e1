import csv
import datetime as dt
import gc

import openpyxl
import pytest

from learnopt.core.errors import InputError
from learnopt.io.tables.cells import cell_of
from learnopt.io.tables.reader import parse_table, read_table
from learnopt.io.tables.writer import unused_name, write_table

TEXTS = ["=1+1", "@SUM(A1)", "-2+3", "+cmd", "007", "-3.5", "1e5", "#N/A", "12345678901234567890"]


def test_csv_holds_no_live_formula(tmp_path):
    write_table(tmp_path / "t.csv", ["=head"], [TEXTS])
    cells = [row[0] for row in csv.reader((tmp_path / "t.csv").read_text().splitlines())]
    assert cells == ["'=head", *(f"'{text}" for text in TEXTS[:4]), *TEXTS[4:]]


def test_a_workbook_keeps_text_as_text_and_numbers_as_numbers(tmp_path):
    write_table(tmp_path / "t.xlsx", TEXTS, [["bell\a"], [2.5], *[[None]] * (len(TEXTS) - 2)])
    first, second = openpyxl.load_workbook(tmp_path / "t.xlsx").active.rows
    assert [cell.value for cell in first] == [-3.5 if t == "-3.5" else t for t in TEXTS]
    assert {cell.data_type for cell in first} == {"s", "n"}
    assert [cell.value for cell in second[:2]] == ["bell\ufffd", 2.5]


def test_csv_follows_the_notation_of_its_source(tmp_path):
    like = parse_table("t.csv", "Zoë;1,5")
    write_table(tmp_path / "t.csv", ["a", "b", "c"], [*like.columns_at([0]), [2.25]], like)
    assert (tmp_path / "t.csv").read_bytes().decode() == "\ufeffa;b;c\r\nZoë;1,5;2,25\r\n"


def test_an_added_column_takes_no_name_of_the_users():
    assert unused_name("order", ["Order", "order_2"]) == "order_3"
    assert unused_name("Name", ["Name"]) == "Name_2"


def test_a_cell_that_a_workbook_cannot_hold_is_not_cut_short(tmp_path):
    with pytest.raises(InputError, match=r"row 2: .* has 40,000 characters"):
        write_table(tmp_path / "t.xlsx", ["notes"], [["x" * 40_000]])
    assert not list(tmp_path.iterdir())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", [1, 5000])
def test_a_full_disk_gives_one_message(tmp_path, rows):
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, before[1]))
    try:
        with pytest.raises(InputError, match=r"t\.xlsx: cannot write it"):
            write_table(tmp_path / "t.xlsx", ["name"], [[f"stop {row}" for row in range(rows)]])
        gc.collect()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert not list(tmp_path.iterdir())


def test_text_that_looks_like_a_workbooks_own_markup_stays_text(tmp_path):
    texts = ["<r><t>a</t></r>", "_x0041_", "a & b"]
    write_table(tmp_path / "t.xlsx", ["name"], [texts])
    assert read_table(tmp_path / "t.xlsx").column(0)[1:] == texts


def test_a_time_past_midnight_keeps_its_day_in_a_workbook(tmp_path):
    values = [dt.datetime(1900, 1, 1, 1), dt.timedelta(hours=30), dt.time(9, 30)]
    write_table(tmp_path / "t.xlsx", ["when"], [list(map(cell_of, values))])
    assert [row[0] for row in openpyxl.load_workbook(tmp_path / "t.xlsx").active.values][
        1:
    ] == values


def test_a_formula_among_negative_numbers_is_still_quoted(tmp_path):
    write_table(tmp_path / "t.csv", ["a", "b"], [["-1.5", "-2", " -2+3"], [-0.0, None, 2.50]])
    assert (tmp_path / "t.csv").read_text().splitlines()[1:] == ["-1.5,0", "-2,", "' -2+3,2.5"]


def test_a_workbook_keeps_text_that_looks_like_its_own_markup(tmp_path):
    texts = ["<r>a & b</r>", "<r><t>x</t></r>", "<r> </r>", "a_x0041_b", "{=1+1}", "mailto:a"]
    write_table(tmp_path / "t.xlsx", ["notes"], [texts])
    assert read_table(tmp_path / "t.xlsx").column(0) == ["notes", *texts]
