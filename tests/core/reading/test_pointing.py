"""A range, marked heading rows, second tables and rows that may be no cases."""

import re
from unittest.mock import patch

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from narm_core.errors import InputError
from narm_core.reading.opening import read_dataset
from narm_core.reading.readers.request import Request
from narm_core.reading.readers.separators import all_rows
from narm_core.reading.readers.text_grid import find_lines, row_starts, text_grid
from narm_core.table.cell_range import CellRange, parse_range, without_last_row
from narm_core.table.column_reading import ColumnReading
from narm_core.table.options import ReadOptions
from narm_core.table.questions import UnclearFile
from tests.core.reading.opening import cells, contents, read

NUMBERS = np.random.default_rng(0).integers(10, 900, (400, 3)).tolist()
PEOPLE = [["who", "age", "pay"], *([f"P{n}", a, b] for n, (a, b, _) in enumerate(NUMBERS[:30]))]
TOWNS = [["town", "x", "y", "z"], *([f"T{n}", *row] for n, row in enumerate(NUMBERS[30:50]))]


@pytest.fixture(params=["csv", "xlsx"])
def opened(request, tmp_path):
    """Gives the table and what was found, for rows saved as text or as a sheet."""

    def open_rows(rows, **options):
        path = tmp_path / f"t.{request.param}"
        if request.param == "csv":
            path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
        else:
            book = openpyxl.Workbook()
            for row in rows:
                book.active.append([None if cell == "" else cell for cell in row])
            book.save(path)
        reading = Request(path, ReadOptions(**options), shows_cells=True)
        return read_dataset(reading).table, reading.found

    return open_rows


def beside(left, right):
    width, height = len(left[0]), max(len(left), len(right))
    left, right = ([*rows, *[[]] * height] for rows in (left, right))
    return [[*(left[n] or [""] * width), "", *right[n]] for n in range(height)]


@pytest.mark.parametrize(
    ("text", "area"),
    [
        ("A5:F120", (4, 0, 120, 6)),
        (" $b$2 : aa3", (1, 1, 3, 27)),
        ("F120:A5", (4, 0, 120, 6)),
        ("C3:F", (2, 2, None, 6)),
        ("C3", (2, 2, None, None)),
        ("B:F", (0, 1, None, 6)),
        ("5:120", (4, 0, 120, None)),
    ],
)
def test_ways_to_write_a_range(text, area):
    assert parse_range(text) == area == parse_range(str(CellRange(*area)))


@pytest.mark.parametrize("text", ["", ":", "A0:B3", "1A:2B", "A1:B2:C3", "A1-B2", "A٣", "A" * 99])
def test_what_is_no_range(text):
    with pytest.raises(InputError, match="as in A5:F120"):
        read("a,b / 1,2", range=text)


def test_another_file_is_read_to_its_end():
    assert without_last_row("B5:F120") == "B5:F"


@given(st.text(' ,"a\n\r', max_size=30))
@settings(max_examples=300, deadline=None, derandomize=True)
def test_rows_are_found_where_the_csv_module_finds_them(text):
    data = re.sub(r'(?<=[^,\r\n])"', "", text).replace('"', '"q\n""r"').encode()
    with patch("narm_core.reading.readers.text_grid._BLOCK_BYTES", 7):
        starts = row_starts(data, ",", find_lines(data))
    grid, rows = text_grid(data, ",", starts), list(all_rows(data, ","))
    assert [grid.rows(n, n + 1)[0] for n in range(grid.bottom)] == rows
    assert grid.gaps.tolist() == [n for n, row in enumerate(rows) if not any(row)]


def test_only_the_cells_of_the_range_are_read(opened):
    clean = contents(opened(PEOPLE)[0])
    rows = [[1, 2, 3, 4, 5, 6, 7], *([7, "x", *row, 1.5, "y"] for row in PEOPLE), [8] * 9]
    table, found = opened(rows, range="C2:E32")
    assert (contents(table), found.notes, str(found.area)) == (clean, {}, "C2:E32")
    assert found.excerpt[0][0] == "1" and len(found.excerpt) == 33
    assert contents(opened([[], [], *PEOPLE], range="A1:Z999")[0]) == clean
    assert contents(opened([*PEOPLE, [], ["Source: us"]], range="A1:C")[0]) == clean


def test_a_range_far_down_a_long_file_with_quoted_line_breaks():
    text = "n,t\n" + '1,"a\nb"\n' * 5_000 + "x,y\n3,4\n5,7\n8,9\n"
    assert contents(read(text.encode(), range="A5002:B5004").table) == {
        "x": ("numeric", ["3", "5"]),
        "y": ("numeric", ["4", "7"]),
    }


def test_the_last_row_of_a_range_is_no_note(opened):
    assert opened([*PEOPLE, ["Source: us"]], range="A1:C32")[0].rows == 31


def test_the_first_row_of_a_range_holds_the_names_unless_there_is_no_heading(opened):
    table, found = opened(PEOPLE, range="B2:C31")
    assert table.rows == 29 and "--heading-rows 0" in found.notes.values()
    assert opened(PEOPLE, range="B2:C31", heading_rows=0)[0].rows == 30


@pytest.mark.parametrize("cells", ["A99:C120", "H1:K9"])
def test_an_empty_range_is_refused(opened, cells):
    with pytest.raises(UnclearFile, match=f"range {cells} .* is empty"):
        opened(PEOPLE, range=cells)


def test_marked_rows_make_the_names_and_labels(opened):
    heading = [["", "Before", "", "After"], ["", 2019, 2020, 2019], ["town", 3, 3, 3]]
    table, _ = opened([*heading, *TOWNS[1:]], range="A1:D23", heading_rows=3)
    assert list(table.by_name) == ["town", "Before 2019", "Before 2020", "After 2019"]
    assert table.rows == 20
    table, _ = opened([["A title"], TOWNS[0], ["", 1, 1, 1], *TOWNS[1:]], heading_rows=2)
    assert contents(table) == contents(opened(TOWNS)[0]) and table.columns[1].title == "x 1"


def test_three_rows_of_a_pivot_table_are_its_heading(opened):
    heading = [[*[""] * 3, "Drug", "", "Placebo"], [*[""] * 3, *["Yes", "No"] * 2]]
    rows = [
        ["NS"[n < 9], "mf"[n % 2], ["Smoker", "Not"][n % 3 > 0], *NUMBERS[n], n] for n in range(24)
    ]
    table, _ = opened([*heading, ["Area", "Sex", "Smoker"], *rows])
    assert table.rows == 24 and list(table.by_name)[2:4] == ["Smoker", "Drug Yes"]


@pytest.mark.parametrize(
    ("rows", "first", "second"),
    [
        ([*PEOPLE, [], *TOWNS], "A1:C31", "A33:D53"),
        ([["One"], *TOWNS, ["Source: us"], [], [], ["Two"], [], *PEOPLE], "A2:D22", "A28:C58"),
        (beside(PEOPLE, TOWNS), "A1:C31", "E1:H21"),
        (beside(TOWNS, [[], [], *PEOPLE]), "A1:D21", "F3:H33"),
        (beside(PEOPLE, PEOPLE), "A1:C31", "E1:G31"),
    ],
)
def test_two_tables_are_a_question(opened, rows, first, second):
    with pytest.raises(UnclearFile, match=f"2 tables: {first}, {second}.*--range {first}"):
        opened(rows)
    clean = [contents(opened(each)[0]) for each in (PEOPLE, TOWNS)]
    assert all(contents(opened(rows, range=area)[0]) in clean for area in (first, second))
    assert contents(opened(rows, range=without_last_row(first))[0]) in clean


def test_a_table_of_words_below_one_of_numbers_is_a_second(opened):
    with pytest.raises(UnclearFile, match="A1:C31, A33:B45"):
        opened([*PEOPLE, [], ["code", "meaning"], *([f"c{n}", f"m{n}"] for n in range(12))])


def test_an_empty_column_between_rows_that_line_up_is_told(opened):
    assert "--range A1:C21" in opened(beside(PEOPLE[:21], TOWNS))[1].notes.values()


def test_a_small_table_far_below_is_named_and_left_out(opened):
    long = [["a", "b", "c"], *NUMBERS * 4]
    table, found = opened([*long, [], *PEOPLE[:6]])
    assert table.rows == 1600 and list(found.notes.values()) == ["--range A1603:C1608"]
    assert {0, 1600, 1607} <= set(found.excerpt) and len(found.excerpt) < 400


@pytest.mark.parametrize(
    ("rows", "shape"),
    [
        ([*PEOPLE, [], *PEOPLE], (60, 3)),
        ([*PEOPLE, [], ["Zed", "absent", "absent"], *PEOPLE[1:]], (61, 3)),
        ([*PEOPLE[:13], [], *([mark, "as the firm told us"] for mark in "*†§‡")], (12, 3)),
        ([*PEOPLE[:11], [], *PEOPLE[11:21], [], *PEOPLE[21:]], (30, 3)),
        (beside(PEOPLE[:21], [row[1:] for row in TOWNS]), (20, 6)),
        ([["By", "Ann"], ["Rows", 5], ["Columns", 3], ["Version", 2], [], *PEOPLE[:6]], (5, 3)),
    ],
)
def test_gaps_alone_make_no_second_table(opened, rows, shape):
    table, found = opened(rows)
    assert (table.rows, len(table.columns), list(found.tables)) == (*shape, [])


def test_other_names_without_a_gap_are_pointed_out(opened):
    _, found = opened([*PEOPLE, *(row[:3] for row in TOWNS)])
    assert "--range A1:C31" in found.notes.values()


SERIES = [["month", "a", "b", "c"], *([1990 + n, *row] for n, row in enumerate(NUMBERS[:40]))]


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ([["", "-", "$", ""]], []),
        ([["Survey month", 3, 3, 3], ["Readings", 40, 40, 40]], []),
        ([], [[], ["", "", "", 0], ["", "", "", 77]]),
        ([], [["", "Price is the first close", "", "Rate is from month end"]]),
        ([], [[], [2031, 15, 17, 800]]),
    ],
)
def test_doubtful_rows_are_kept_and_the_option_in_their_note_drops_them(opened, above, below):
    rows, clean = [SERIES[0], *above, *SERIES[1:], *below], contents(opened(SERIES)[0])
    table, found = opened(rows)
    option = " ".join(found.notes.values())
    if found.doubtful:
        assert table.rows == 40 + len(found.doubtful)
        skipped = tuple(map(int, re.findall(r"--skip-row (\d+)", option)))
        table, found = opened(rows, skip_rows=skipped)
        assert ("--range A1:D41" in option) == bool(below)
    assert contents(table) == clean and not found.doubtful and found.notes


def test_survey_headings_over_one_row_are_doubtful():
    text = 'Start,Progress / Start Date,Done / "{""id"":1}","{""id"":2}" / 2024-03-01,100'
    assert "(rows 1, 2)" in read(text).notes[0] and read(text, heading_rows=3).table.rows == 1


def test_gaps_in_ordinary_rows_raise_no_doubt(opened):
    rows = [SERIES[0], [1989, 5, "", ""], *SERIES[1:], [2030, 7, "n.d.", ""]]
    assert opened(rows)[1].notes == {}


def test_whoever_gives_the_middle_answer_throughout_is_a_case(opened):
    answers = np.random.default_rng(0).integers(1, 6, (79, 12)).tolist()
    rows = [[f"R{n}", *row] for n, row in enumerate([*answers, [3] * 12])]
    assert opened([list("nabcdefghijkl"), *rows])[0].rows == 80


def test_a_total_above_two_breakdowns_is_set_aside_and_the_shorter_is_doubtful(opened):
    rows = [["year", "area", "men", "women", "young"]]
    for year, areas in enumerate(np.split(np.array(NUMBERS[:48]), 6), 2000):
        total, towns = areas.sum(0), areas.sum(0) * 3 // 5
        parts = [("All", total), ("Towns", towns), ("Country", total - towns), *enumerate(areas)]
        rows += [[year, f"Area {name}", *numbers.tolist()] for name, numbers in parts]
    table, found = opened(rows)
    assert table.rows == 60 and "Area All" not in cells(table.column("area"))
    assert opened(rows, skip_rows=tuple(found.doubtful))[0].rows == 48


def test_in_a_file_of_one_column_an_empty_cell_in_quotes_is_a_row():
    assert cells(read('x / "" / 5 / "" /  / 7 / "" / ').table.column("x")) == ["", "5", "", "7", ""]


def test_one_name_too_many_is_told():
    assert "3 column names, but the rows have 2" in read("id,size, cm / 1,5 / 2,7 / 3,4").notes[0]


def test_a_few_rows_of_a_known_table_are_all_cases():
    known = [ColumnReading("k", "categorical", "words"), ColumnReading("n", "numeric", "number")]
    options = {"columns": tuple(known)}
    assert read("k,n / a,2 / b,3 / a,1 / b,1 / c,7", **options).table.rows == 5
    assert read("Title / k,n / k,lost", **options).table.rows == 1
