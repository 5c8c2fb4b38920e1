import csv
import gzip
import io
import zipfile
from contextlib import suppress

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnopt.core.errors import InputError
from learnopt.io import text
from learnopt.io.tables import workbook as workbook_module
from learnopt.io.tables.reader import parse_table, read_table

NAMES = ("name", "x", "y")
ROWS = [["Zoë, Ltd", 1.5, -2], ["007", 1200.25, 4]]


def table_of(content, columns=None):
    return parse_table("t.csv", content).with_header(NAMES, columns)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    "content",
    [
        'name,x,y\n"Zoë, Ltd",1.5,-2\n007,1200.25,4',
        '\ufeffNAME , X (m), y\r\n"Zoë, Ltd", 1.5 , -2\r\n,,\r\n\r\n007,"1,200.25",4\r\n',
        "Stops, week 3;;\n;;\nName;X;Y\nZoë, Ltd;1,5;-2\n007;1.200,25;4\n",
        "sep=;\ry;name;stop_x\r\u22122;Zoë, Ltd;1,5\r4;007;1 200,25\r",
        "Printed:\t2024\nname\tnote\tx\ty\nZoë, Ltd\ta; b\t1,5\t-2\n007\t\t1200,25\t4\n",
        '# name x y\n"Zoë, Ltd"   1.5 -2\n  007 1200.25 4e0\n',
        "name|x|y\nZoë, Ltd|$1.50|-$2\n007|$1,200.25|$4\n",
    ],
)
def test_a_table_as_people_save_it(tmp_path, content):
    path = tmp_path / "t.csv"
    path.write_bytes(content.encode())
    table = read_table(path).with_header(NAMES)
    columns = [table.find(["x"]), table.find(["y"])]
    assert table.numbers(columns).tolist() == [row[1:] for row in ROWS]
    assert table.column(table.label_column(columns)) == ["Zoë, Ltd", "007"]


@pytest.mark.parametrize(
    ("content", "numbers"),
    [
        ("x;y\n1,234;2", [1.234, 2]),
        ("x\ty\n1.234\t2", [1.234, 2]),
        ("x;y\n1.234;2.5", [1.234, 2.5]),
        ("x;y\n1.234;2.000,5", [1234, 2000.5]),
        ('x,y\n"1,234",2.5', [1234, 2.5]),
        ('x,y\n"1,234","2,5"', [1.234, 2.5]),
        ('x,y\n"1,234","2,000,000"', [1234, 2e6]),
        ("x;y\n1'234.5;3,5 €", [1234.5, 3.5]),
        ("x,y\n(1.5),2.5-", [-1.5, -2.5]),
        ("x,y\n\uff11\uff0e\uff15,2", [1.5, 2]),
        ("```csv\nx,y\n1,2\n```", [1, 2]),
        ("1,5 2,5", [1.5, 2.5]),
        ("1,5;2,5", [1.5, 2.5]),
        ("# 1 stop\n1 2", [1, 2]),
    ],
)
def test_the_other_numbers_settle_what_a_mark_means(content, numbers):
    assert table_of(content).numbers([0, 1]).tolist() == [numbers]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('x,y\n1,2\n"1,234",2', "line 3: 1,234 could be 1.234 or 1234"),
        ("x;y\n48.137;2,5", "line 2: 48.137 could be"),
        ("x,y\n\n1,nan", "line 3: y is 'nan'"),
        ("x,y\n1,1_0", "line 2: y is '1_0'"),
        ("x,y\n$1,€2", "line 2: x is"),
        ("x,y\n1,2\n3", "line 3: y is empty"),
        ("x,y\n1,2,5", "line 2: this row has 3 cells"),
        ("#N/A,2\n3,4", "line 1: column 1 is '#N/A'"),
        ('x,y,name\n1,2,"a\n3,4,b\n5,6,"c"\n', "line 2: a quote"),
        ('x,y,name\n1,2,"a\nb"\n3,?,c', "line 4: y is"),
        ("Depot,,\nA,1,2\nB,3,4", "line 1: 'Depot' could be a title"),
        ("x,y\n", "no rows of data"),
    ],
)
def test_a_fault_names_its_line(content, message):
    with pytest.raises(InputError, match=message):
        table_of(content).numbers([0, 1])


def test_a_first_row_that_starts_with_a_hash_is_data():
    assert table_of("#1,3,4\n#2,5,6").column(0) == ["#1", "#2"]


def test_columns_by_name_and_by_number():
    table = table_of("Pick-up X,drop_x,Y\n1,2,3")
    assert table.choose("pickup x, 3") == [0, 2]
    with pytest.raises(InputError, match=r"'Pick-up X' \(1\) and 'drop_x' \(2\).*--columns"):
        table.find(["x"])
    with pytest.raises(InputError, match="no column 'z'"):
        table.choose(["z"])


cell = st.text(st.characters(categories=["L", "P", "Zs"]) | st.sampled_from(',;"\n'), max_size=8)
number = st.floats(allow_nan=False, allow_infinity=False)


@given(st.lists(st.tuples(cell, number, number), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_whatever_csv_writes_reads_back(rows, delimiter):
    file = io.StringIO()
    mark = "," if delimiter == ";" else "."
    written = [[name, *(repr(x).replace(".", mark) for x in xy)] for name, *xy in rows]
    csv.writer(file, delimiter=delimiter, lineterminator="\n").writerows([NAMES, *written])
    table = table_of(file.getvalue())
    assert table.column(0) == [row[0].strip() for row in rows]
    assert table.numbers([1, 2]).tolist() == [list(row[1:]) for row in rows]


def test_a_workbook_with_a_title_a_margin_and_a_sheet_of_notes(tmp_path):
    rows = [[None, "Stops"], [], [None, *NAMES], [None, *ROWS[0]], [None, 7, *ROWS[1][1:]]]
    path = workbook(tmp_path / "t.xlsx", notes=[["Read me"]], stops=rows)
    book = openpyxl.load_workbook(path)
    book["stops"]["B5"].number_format = "000"
    book.save(path)
    table = read_table(path).with_header(NAMES)
    assert table.column(1) == ["Zoë, Ltd", "007"]
    assert table.numbers([2, 3]).tolist() == [row[1:] for row in ROWS]
    assert list(table.lines) == [4, 5]


def test_two_sheets_of_data_need_a_choice(tmp_path):
    path = workbook(tmp_path / "t.xlsx", Mon=[[1, 2]], Tue=[[3, 4]])
    assert read_table(path, "tue").cells(0) == ["3", "4"]
    with pytest.raises(InputError, match="--sheet: 'Mon', 'Tue'"):
        read_table(path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", b"x,y\n1,2\nZo\x81", "this is not UTF-8.*Save it as"),
        ("t.csv", "x,y".encode("utf-16-le"), "not UTF-8"),
        ("t.csv", b" \n", "empty"),
        ("t.csv.gz", gzip.compress(b"1,2\n" * 99, mtime=0)[:-9], "truncated"),
        ("t.xlsx", b"x,y", "not an xlsx workbook"),
        ("t.xls", b"x,y", "Save it as .xlsx"),
        ("t.csv", b"1," * 20_000, "limit of 16,384 columns"),
    ],
)
def test_a_file_that_is_not_a_table(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / name)


def test_the_size_limit_counts_unpacked_bytes(tmp_path, monkeypatch):
    for module in (text, workbook_module):
        monkeypatch.setattr(module, "MAX_BYTES", 2**20)
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(b"1,2\n" * 2**20))
    with zipfile.ZipFile(workbook(tmp_path / "t.xlsx", a=ROWS), "a", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/more.xml", b" " * 2**21)
    for name in ("t.csv.gz", "t.xlsx"):
        with pytest.raises(InputError, match="limit of 1 MiB"):
            read_table(tmp_path / name)


def test_a_formula_with_no_saved_value_is_not_an_empty_cell(tmp_path):
    assert read_table(workbook(tmp_path / "t.xlsx", a=[[1, "=A1*2"]])).cells(0) == ["1", "=A1*2"]


@pytest.mark.parametrize(
    ("compression", "size", "message"),
    [(zipfile.ZIP_DEFLATED, 2**23, "100 times its size"), (zipfile.ZIP_BZIP2, 9, "compressed as")],
)
def test_a_workbook_that_could_unpack_without_end(tmp_path, compression, size, message):
    with zipfile.ZipFile(workbook(tmp_path / "t.xlsx", a=ROWS), "a", compression) as book:
        book.writestr("xl/more.xml", b" " * size)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / "t.xlsx")


def test_a_workbooks_true_number_is_not_reread_for_the_text_beside_it(tmp_path):
    table = read_table(workbook(tmp_path / "t.xlsx", a=[[1.234, "2.000,5"]]))
    with pytest.raises(InputError, match=r"1\.234 could be"):
        table.numbers([0, 1])


@given(st.integers(0, 700), st.integers(0, 9), st.sampled_from([b"", b"9", b"<", b"-", b'"', b"e"]))
def test_a_damaged_sheet_is_read_or_refused(tmp_path_factory, at, cut, junk):
    path = tmp_path_factory.getbasetemp() / "sheet.xlsx"
    whole = zipfile.ZipFile(workbook(io.BytesIO(), a=[NAMES, *ROWS]))
    with zipfile.ZipFile(path, "w") as book:
        for name in whole.namelist():
            part = whole.read(name)
            book.writestr(name, part[:at] + junk + part[at + cut :] if "sheet1" in name else part)
    with suppress(InputError):
        table = read_table(path)
        assert all(len(table.cells(row)) == table.width for row in range(len(table)))


@pytest.mark.parametrize("units", [",m,m", "-,[m],[m]", "Unit:,(m),in m"])
def test_a_row_of_units_joins_the_header(units):
    table = table_of(f"name,x,y (m)\n{units}\nA,1,2\nB,3,4\n")
    assert table.header == ("name", "x (m)", "y (m)")
    assert (table.numbers([1, 2]).tolist(), list(table.lines)) == ([[1, 2], [3, 4]], [3, 4])


@pytest.mark.parametrize("row", ["Depot,m,m", "m,,", ",n/a,n/a", ",m,5", ",rad,rad", ",km,km"])
def test_a_row_that_may_be_a_bad_one_is_no_row_of_units(row):
    with pytest.raises(InputError, match="line 2"):
        table_of(f"name,x,y (m)\n{row}\nA,1,2\nB,3,4\n").numbers([1, 2])
