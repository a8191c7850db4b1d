"""What a file declares holds: types, formats, order, labels, weights, nulls and indexes."""

import json
import struct
from datetime import date, datetime
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
from arro3.core import Array, DataType, Field, Schema, Table
from arro3.io import write_parquet

from narm_core.reading.frames import from_frame
from narm_core.reading.opening import open_dataset
from narm_core.table.missing_codes import with_codes_restored
from narm_core.table.options import ReadOptions
from tests.core.reading.opening import cells, contents, read
from tests.core.reading.writing import dbase_bytes, write_ods

SPSS_2024 = (datetime(2024, 2, 15) - datetime(1582, 10, 14)).total_seconds()
WRITERS = {
    "sav": pyreadstat.write_sav,
    "por": pyreadstat.write_por,
    "dta": pyreadstat.write_dta,
    "xpt": pyreadstat.write_xport,
}


@pytest.mark.parametrize(
    ("kind", "format", "stored", "shown"),
    [
        ("dta", "%tdnn/dd/CCYY", 23376, "2024-01-01"),
        ("dta", "%tcnn/dd/CCYY_HH:MM", 2019690000000, "2024-01-01 01:00:00"),
        ("dta", "%tm", 769, "2024-02-01"),
        ("dta", "%tq", 257, "2024-04-01"),
        ("dta", "%th", 129, "2024-07-01"),
        ("dta", "%tw", 64 * 52 + 1, "2024-01-08"),
        ("dta", "%tcHH:MM", 30_600_000, "08:30"),
        ("sav", "ADATE10", SPSS_2024, "2024-02-15"),
        ("sav", "MOYR8", SPSS_2024, "2024-02-01"),
        ("sav", "QYR8", SPSS_2024, "2024-01-01"),
        ("sav", "DTIME11", 59.5 * 3600, "59:30:00"),
        ("sav", "TIME8", 30 * 3600, "30:00:00"),
        ("por", "DATE11", SPSS_2024, "2024-02-15"),
        ("xpt", "MONYY7.", 23376, "2024-01-01"),
        ("xpt", "DATETIME20.", 23376 * 86400 + 60, "2024-01-01 00:01:00"),
        ("xpt", "TIME8.", 30_600, "08:30"),
        ("xpt", "MMSS5.", 1800, "0:30:00"),
        ("xpt", "PERCENT8.1", 0.07, "7"),
    ],
)
def test_dates_and_times_follow_the_variables_format(tmp_path, kind, format, stored, shown):
    frame = pd.DataFrame({"V": [float(stored), np.nan], "X": [1.5, 2.5]})
    WRITERS[kind](frame, tmp_path / "f", variable_format={"V": format})
    assert cells(open_dataset(tmp_path / "f").table.column("V")) == [shown, ""]


@pytest.mark.parametrize("kind", WRITERS)
def test_declared_strings_and_variable_labels(tmp_path, kind):
    frame = pd.DataFrame({"V": ["1.10", "1.1", "NA"]})
    WRITERS[kind](frame, tmp_path / "f", column_labels=["The version"])
    column = open_dataset(tmp_path / "f").table.column("V")
    assert (cells(column), column.title) == (["1.10", "1.1", "NA"], "The version")


def test_declared_missing_codes_stay_in_view(tmp_path):
    frame = pd.DataFrame({"x": [5.5, 2500, 7, 3000]})
    pyreadstat.write_sav(frame, tmp_path / "f", missing_ranges={"x": [{"lo": 2000, "hi": 3000}]})
    column = open_dataset(tmp_path / "f").table.column("x")
    assert column.missing == 2 and cells(column) == ["5.5", "2500", "7", "3000"]
    assert with_codes_restored(column).missing == 0


@pytest.mark.parametrize(("width", "place"), [(3, 2), (20, 4), (600, 77)])
def test_a_declared_weight_counts_the_rows(tmp_path, width, place):
    path = tmp_path / "f.sav"
    pyreadstat.write_sav(pd.DataFrame({"k": ["a" * width, "b"], "n": [90, 10], "x": [2, 3]}), path)
    data = path.read_bytes()
    path.write_bytes(data[:76] + struct.pack("<i", place) + data[80:])
    table = open_dataset(path).table
    assert (table.rows, list(table.by_name)) == (100, ["k", "x"])


@pytest.mark.parametrize(
    ("attribute", "rows", "shown"),
    [
        ('date "MM/dd/yyyy"', ["01/02/2000", "x"], ["2000-01-02", "x"]),
        ("date yy-MM-dd", ["24-01-02"], ["2024-01-02"]),
        ("date \"yyyy-MM-dd'T'HH:mm\"", ["2024-01-02T08:30"], ["2024-01-02 08:30:00"]),
        ("date", ["2024-01-02T08:30:00"], ["2024-01-02 08:30:00"]),
        ("string % a remark", ["1.10", "'?'", "?", "'5 % off'"], ["1.10", "?", "", "5 % off"]),
    ],
)
@pytest.mark.parametrize("form", ["{},7", "{}\t7", "{} 7 % first"])
def test_arff_attributes(attribute, rows, shown, form):
    text = f"@relation r\n@attribute v {attribute}\n@attribute n numeric\n@data\n"
    table = read((text + "\n".join(map(form.format, rows))).encode()).table
    assert (cells(table.column("v")), table.column("n").extent) == (shown, (7, 7))


def test_parquet_with_the_notes_of_pandas(tmp_path):
    long, text = DataType.int64(), DataType.utf8()
    categories = DataType.dictionary(DataType.int32(), text)
    arrays = {
        "version": Array(["1.10", "1.1", "NA"], text),
        "health": Array(["poor", "good", "fair"], text).cast(categories),
        "latency": Array([0, 885, None], long).cast(DataType.duration("ms")),
        "month": Array([648, 649, None], long),
    }
    period = {"ARROW:extension:name": "pandas.period", "ARROW:extension:metadata": '{"freq": "M"}'}
    notes = {
        "index_columns": [{"name": "year", "start": 1960, "stop": 1963, "step": 1}],
        "columns": [{"field_name": "health", "metadata": {"ordered": True}}],
    }
    fields = [Field(n, a.type, metadata=period if n == "month" else {}) for n, a in arrays.items()]
    schema = Schema(fields, metadata={"pandas": json.dumps(notes)})
    write_parquet(Table.from_arrays(list(arrays.values()), schema=schema), tmp_path / "f")
    table = open_dataset(tmp_path / "f").table
    assert contents(table) == {
        "year": ("numeric", ["1960", "1961", "1962"]),
        "version": ("categorical", ["1.10", "1.1", "NA"]),
        "health": ("ordinal", ["poor", "good", "fair"]),
        "latency": ("numeric", ["0.000 s", "0.885 s", ""]),
        "month": ("date", ["2024-01-01", "2024-02-01", ""]),
    }
    assert table.column("health").labels == ("poor", "good", "fair")


def test_parquet_with_an_ordered_dictionary_and_int96_timestamps():
    """Written by pyarrow, in two row groups; the library used here can write neither."""
    health, until = open_dataset(Path(__file__).with_name("ordered_int96.parquet")).table.columns
    assert (health.type, health.labels) == ("ordinal", ("poor", "fair", "good"))
    assert cells(health) == ["good", "poor", "", "good"]
    assert cells(until) == ["9999-12-31", "", "1500-01-01", "2020-01-01"]


def test_ordered_numbers_of_a_parquet_file_rise(tmp_path):
    stages = Array([30, 10, 20], DataType.int64())
    stages = stages.cast(DataType.dictionary(DataType.int32(), stages.type))
    notes = {"columns": [{"field_name": "stage", "metadata": {"ordered": True}}]}
    schema = Schema([Field("stage", stages.type)], metadata={"pandas": json.dumps(notes)})
    write_parquet(Table.from_arrays([stages], schema=schema), tmp_path / "f")
    (stage,) = open_dataset(tmp_path / "f").table.columns
    assert (stage.type, stage.labels) == ("ordinal", ("10", "20", "30"))


def test_an_order_that_a_parquet_file_has_lost_is_not_made_up(tmp_path):
    health = Array(["good", "poor", "fair"], DataType.utf8())
    health = health.cast(DataType.dictionary(DataType.int32(), health.type))
    notes = {"columns": [{"field_name": "health", "metadata": {"ordered": True}}]}
    schema = Schema([Field("health", health.type)], metadata={"pandas": json.dumps(notes)})
    table = Table.from_arrays([health], schema=schema)
    write_parquet(table, tmp_path / "f", dictionary_enabled=False)
    assert open_dataset(tmp_path / "f").table.column("health").type == "categorical"


@pytest.mark.parametrize(
    ("code_page", "stored", "shown"),
    [
        (None, "Zürich".encode(), "Zürich"),
        (None, "Zürich".encode("cp1252"), "Zürich"),
        (None, "Café".encode("cp1252"), "Café"),
        ("88591", "Zürich".encode("latin-1"), "Zürich"),
        ("ANSI 1251", "Жук".encode("cp1251"), "Жук"),
        ("UTF-8", "Neuchatelé".encode()[:10], "Neuchatel"),
    ],
)
def test_dbase_text_and_empty_numbers(tmp_path, code_page, stored, shown):
    fields = [("CITY", "C", 10, 0), ("POP", "N", 5, 0)]
    (tmp_path / "f.dbf").write_bytes(dbase_bytes(fields, [[stored, bytes(5)], [b"NA", b"12"]]))
    if code_page:
        (tmp_path / "f.cpg").write_text(code_page, "ascii")
    assert contents(open_dataset(tmp_path / "f.dbf").table) == {
        "CITY": ("categorical", [shown, "NA"]),
        "POP": ("numeric", ["", "12"]),
    }


def test_foxpro_null_flags(tmp_path):
    fields = [("A", "I", 4, 2), ("B", "I", 4, 0), ("V", "V", 4, 2), ("_NullFlags", "0", 1, 5)]
    zero = bytes(4)
    rows = [[zero, zero, b"ab \x02", b"\x03"], [zero, zero, b"abcd", b"\0"], [zero] * 3 + [b"\4"]]
    (tmp_path / "f.dbf").write_bytes(dbase_bytes(fields, rows, version=0x32))
    columns = open_dataset(tmp_path / "f.dbf").table.columns
    assert list(map(cells, columns)) == [["", "0", "0"], ["0"] * 3, ["ab", "abcd", ""]]


@pytest.fixture
def workbook(tmp_path):
    def opened(fill, **options):
        with xlsxwriter.Workbook(tmp_path / "b.xlsx") as book:
            fill(book, book.add_worksheet())
        return open_dataset(tmp_path / "b.xlsx", ReadOptions(**options))

    return opened


def test_percentages_have_the_scale_that_is_shown(workbook):
    def fill(book, sheet):
        sheet.write_row("B2", ["built in", "own", "some text", "a letter"])
        for column, format in enumerate([9, "0.0 %", "0%", '0.00"%"'], 1):
            sheet.write_column(
                2, column, [0.07, 0.6, 0.29], book.add_format({"num_format": format})
            )
        sheet.write("D4", "60%")

    assert list(map(cells, workbook(fill).table.columns)) == [
        *[["7", "60", "29"]] * 3,
        ["0.07", "0.6", "0.29"],
    ]


def test_percentages_and_hidden_rows_of_an_ods(tmp_path):
    write_ods(tmp_path / "f", [[None, "x"], *([None, [x]] for x in (0.07, 0.6, 0.29))], hidden=[2])
    table = open_dataset(tmp_path / "f", ReadOptions(skip_hidden=True)).table
    assert cells(table.column("x")) == ["7", "29"]


def test_a_merged_cell_of_an_ods_holds_for_its_rows(tmp_path):
    write_ods(
        tmp_path / "f", [["k", "x"], [("a", 2), 1], [None, 5], [None, 2], [("b", 5), 9], ["c", 4]]
    )
    assert cells(open_dataset(tmp_path / "f").table.column("k")) == ["a", "a", "", "b", "c"]


def test_a_list_of_contents_is_not_the_table(workbook):
    def fill(book, sheet):
        for row in range(15):
            sheet.write_row(row, 0, [row, f"Tabelle {row}", 2 * row] if row else "NTS")
        data = book.add_worksheet()
        for row, line in enumerate(["abc", *np.random.default_rng(0).random((99, 3))]):
            data.write_row(row, 0, line)

    assert list(workbook(fill).table.by_name) == list("abc")


def test_an_unnamed_index_is_kept_if_it_holds_dates(tmp_path):
    numbers = Array([0, 86_400], DataType.int64())
    days = numbers.cast(DataType.timestamp("s"))
    columns = {"x": numbers, "__index_level_0__": numbers, "__index_level_1__": days}
    write_parquet(Table.from_pydict(columns), tmp_path / "f")
    assert [c.type for c in open_dataset(tmp_path / "f").table.columns] == ["numeric", "date"]


def test_formulas_give_what_the_sheet_shows(workbook):
    def fill(_, sheet):
        sheet.write_row("A1", ["change", "nothing", "third", "never"])
        for row, x in enumerate([51.3, 48.7, 1234.4], 1):
            for column, value in enumerate(
                [x + 0.3 - x, x + 0.3 - x - 0.3 + (row == 1) * 2, x / 7]
            ):
                sheet.write_formula(row, column, "=1", None, value)
            sheet.write_formula(row, 3, "=A1*2")

    dataset = workbook(fill)
    change, nothing, third, never = dataset.table.columns
    assert (cells(change), cells(nothing)) == (["0.3"] * 3, ["2", "0", "0"])
    assert third.values[0] == 51.3 / 7
    assert never.missing == 3 and "never calculated" in dataset.notes[0]


def test_hidden_rows_are_told_and_can_be_left_out(workbook):
    def fill(_, sheet):
        sheet.write_column("A2", ["x", 11, None, 12, 13, 14])
        for row in (4, 6, 50):
            sheet.set_row(row, options={"hidden": True})

    assert workbook(fill).table.rows == 4 and "filters out: 2" in workbook(fill).notes[0]
    assert cells(workbook(fill, skip_hidden=True).table.column("x")) == ["11", "13"]


@pytest.mark.parametrize("variables", [2, 30])
def test_a_description_is_not_the_table(workbook, variables):
    names = [f"v{n}" for n in range(variables)]

    def fill(book, sheet):
        for row, line in enumerate([["列", "意味", "桁"], *([n, f"on {n}", 8] for n in names)]):
            sheet.write_row(row, 0, line)
        data = book.add_worksheet()
        for row, line in enumerate([names, *np.random.default_rng(0).random((8, variables))]):
            data.write_row(row, 0, line)

    assert list(workbook(fill).table.by_name) == names


def measured(rows, columns=3):
    return [list("abcdefgh"[:columns]), *np.random.default_rng(0).random((rows, columns)).tolist()]


def worded(rows, names="pq"):
    return [list(names), *([f"{name}{row % 7}" for name in names] for row in range(rows))]


@pytest.mark.parametrize(
    ("first", "second", "chosen"),
    [
        (measured(15), measured(200), 1),
        (measured(4), measured(200), 2),
        (measured(4), measured(12), 1),
        (worded(20), measured(15), 2),
        (worded(60), measured(200), 1),
        ([["n", "k"], *([1990 + n, "x"] for n in range(15))], measured(200, 8), 1),
        ([["n", "k"], *([n * 7 % 15, "x"] for n in range(15))], measured(200, 8), 1),
        ([[f"Line {n} of the notes"] for n in range(60)], measured(30), 2),
        ([[1990 + n] for n in range(10)], measured(10), 2),
        (measured(15), [["name", "about"], *([n, "a number"] for n in "abc")], 1),
        ([["k", "x"], *([k, n + 0.5] for n, k in enumerate("abcdefghijklm"))], measured(15), 1),
        ([["k", "x"], *(["a", n + 0.5] for n in range(15))], [["a", "a"], [1, 2]], 1),
    ],
)
def test_which_of_two_sheets_is_the_table(workbook, first, second, chosen):
    def fill(book, sheet):
        for page, lines in ((sheet, first), (book.add_worksheet(), second)):
            for row, line in enumerate(lines):
                page.write_row(row, 0, line)

    assert any(f'This is sheet "Sheet{chosen}"' in note for note in workbook(fill).notes)


def test_fractions_among_percentages_have_lost_their_format(workbook):
    def fill(book, sheet):
        sheet.write_row("A1", ["bare", "whole", "typed"])
        sheet.write_row("A2", [0.5, 0.5], book.add_format({"num_format": "0%"}))
        sheet.write("C2", "50%")
        for row, line in enumerate([[0.25, 25, 0.25], [0.1, 10, 0.1]], 2):
            sheet.write_row(row, 0, line)

    assert list(map(cells, workbook(fill).table.columns)) == [["50", "25", "10"]] * 3


def test_text_among_the_numbers_of_a_sheet_is_read_in_their_light(workbook):
    def fill(_, sheet):
        sheet.write_column("A1", ["flagged", "4.5 b", *range(5, 20)])
        sheet.write_column("B1", ["comma", "1,2", "2,3", "2", "3", *np.arange(12) + 0.5])
        sheet.write_column("C1", ["tiny", *(np.arange(1, 17) / 7e12)])

    table = workbook(fill).table
    assert [column.values[0] for column in table.columns] == pytest.approx(
        [4.5, 1.2, 1 / 7e12], rel=1e-9, abs=0
    )


def test_a_number_among_dates_is_a_stray_and_backslashes_do_no_harm(tmp_path):
    book = openpyxl.Workbook()
    for value in ["visit", date(2024, 1, 1), 5300, date(2024, 1, 3), date(2024, 1, 4)]:
        book.active.append([value])
    book.save(tmp_path / "a.xlsx")
    with ZipFile(tmp_path / "a.xlsx") as old, ZipFile(tmp_path / "b.xlsx", "w") as new:
        for member in old.infolist():
            content = old.read(member)
            member.filename = member.filename.replace("/", "\\")
            new.writestr(member, content)
    visit = open_dataset(tmp_path / "b.xlsx").table.column("visit")
    assert (visit.type, visit.missing, visit.cell(1)) == ("date", 1, "5300")


@pytest.mark.parametrize("style", ["DATE11", "MOYR8"])
def test_a_date_outside_the_calendar_stays_in_view(style, tmp_path):
    frame = pd.DataFrame({"x": [SPSS_2024, 9e11, np.nan, 9e11]})
    pyreadstat.write_sav(frame, tmp_path / "f", variable_format={"x": style})
    dataset = open_dataset(tmp_path / "f")
    assert cells(dataset.table.column("x"))[1:] == ["900000000000", "", "900000000000"]
    assert [(n.kind, n.rows.tolist()) for n in dataset.notices] == [("strays", [1, 3])]


def test_so_does_one_of_a_frame():
    days = np.array(["2024-02-15", "12000-01-01", "NaT"], "datetime64[s]")
    column = from_frame(pd.DataFrame({"x": days})).column("x")
    assert (column.missing, cells(column)) == (2, ["2024-02-15", "12000-01-01T00:00:00", ""])
