import math
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from narm_core.reading.opening import open_dataset
from narm_core.table.questions import UnclearFile
from tests.core.reading.opening import cells, contents, one_column, read


@pytest.mark.parametrize(
    ("words", "values"),
    [
        (["1,234.5", "12", "1,000,000"], [1234.5, 12, 1e6]),
        (["1.234,5", "12", "1.000.000"], [1234.5, 12, 1e6]),
        (["1 234,5", "1\xa0000", "2\u202f000,25"], [1234.5, 1000, 2000.25]),
        (["1'234.5", "1’000"], [1234.5, 1000]),
        (["12,34,567", "1,000"], [1234567, 1000]),
        (["2,666", "498"], [2666, 498]),
        (["0,125", "2,666"], [0.125, 2.666]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["1.5", "2,5", "3.5"], [1.5, 2.5, 3.5]),
        (["$1,200.50", "-$3", "$-4", "($5.00)", "$ (6)"], [1200.5, -3, -4, -5, -6]),
        (["12,50 €", "3 €", "-1,5€"], [12.5, 3, -1.5]),
        (["USD 5", "USD 7.5"], [5, 7.5]),
        (["12%", "7.5 %", "0"], [12, 7.5, 0]),
        (["(3.5)", "4.5-", "−2", "+7"], [-3.5, -4.5, -2, 7]),
        (["1e-9", "1.5E+12", ".5", "5."], [1e-9, 1.5e12, 0.5, 5]),
        (["1,5E-3", "2,5"], [0.0015, 2.5]),
        (["１２．５", "3"], [12.5, 3]),
        (["0", "1", "2"], [0, 1, 2]),
        (["007.5", "012.25"], [7.5, 12.25]),
    ],
)
def test_numbers_as_typed(words, values):
    column = one_column(words)
    assert (column.type, column.values.tolist(), column.strays) == ("numeric", values, None)


@given(st.lists(st.floats(-1e150, 1e150), min_size=3, max_size=20))
def test_numbers_keep_every_bit(values):
    values = [0.1, *values]
    words = [repr(value) for value in values]
    assert one_column(words).values.tolist() == values
    assert one_column([word.replace(".", ",") for word in words]).values.tolist() == values
    assert one_column([f"${word}" for word in words]).values.tolist() == values


@pytest.mark.parametrize(
    "text",
    [
        'k,x / a,"1,234" / b,"2,345"',
        "k;x / a;1,234 / b;2,345",
        "k;x / a;1,234 / b;2",
        "k;x / a;1.234 / b;2.345",
        "k\tx / a\t1,234 / b\t2,345",
    ],
)
def test_an_unclear_decimal_mark_is_a_question(text):
    with pytest.raises(UnclearFile, match=r'"x".*1[.,]234.*--decimal'):
        read(text)
    readings = {read(text, decimal=mark).table.column("x").values[0] for mark in ".,"}
    assert readings == {1.234, 1234}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("y;x / 2,5;1,234 / 3;2,345", 1.234),
        ("y;x / 2,5;1.234 / 3;2.345", 1234),
        ("y;x / 2.5;1.234 / 3;2.345", 1.234),
        ('y,x / 2.5,"1,234" / 3,"2,345"', 1234),
        ('y,x / 25,"1,234" / "3,000","2,345"', 1234),
        ('y,x / "1,2",1.234 / "2,3",2.345', 1.234),
    ],
)
def test_other_columns_settle_the_decimal_mark(text, value):
    assert read(text).table.column("x").values[0] == value


@pytest.mark.parametrize(
    "words",
    [
        ["007", "120", "033"],
        ['="007"', '="120"'],
        ["12345678901234567890", "12345678901234567891"],
        ["9007199254740993", "9007199254740992"],
        ["0", "1", "1"],
        ["true", "false"],
        ["1,2", "1,2,3", "2", "3"],
        ["1.2.3", "1.10.0", "2.0.11"],
        ["10:30", "11:45"],
        ["Marketing 2023", "Marketing 2024"],
        ["2009-10", "2010-11"],
        ["None", "Mild", "Severe"],
        ["NA", "EU", "AS"],
        ["Na", "K", "Cl"],
        ["+", "-", "++"],
    ],
)
def test_categories_stay_as_typed(words):
    column = one_column(words)
    assert (column.type, cells(column)) == ("categorical", [w.strip('="') for w in words])


@pytest.mark.parametrize(
    ("late", "type", "shown"),
    [
        ("007", "categorical", "007"),
        ("<5", "numeric", "<5"),
        ("True", "numeric", "True"),
        ("inf", "numeric", "inf"),
        ("NA", "numeric", ""),
        ("2.5", "numeric", "2.5"),
        ('"1,200"', "numeric", "1200"),
        ("9007199254740993", "categorical", "9007199254740993"),
    ],
)
@pytest.mark.parametrize("after", ["", "5,a\n"])
def test_a_cell_far_down_counts_as_one_at_the_top(late, type, shown, after):
    column = read("x,k\n" + "12,a\n13,b\n" * 600 + f"{late},a\n" + after).table.column("x")
    assert (column.type, column.cell(0), column.cell(1200)) == (type, "12", shown)


def test_late_grouping_in_a_european_file():
    table = read("x;y\n" + "12;1,5\n" * 600 + "1.200;1.300,5\n").table
    assert [column.values[-1] for column in table.columns] == [1200, 1300.5]


def test_pieces_of_a_long_file_are_joined_in_order(monkeypatch):
    monkeypatch.setattr("narm_core.reading.readers.pieces._CELLS_AT_A_TIME", 300)
    monkeypatch.setattr("narm_core.reading.readers.body._PIECE_BYTES", 3000)
    rows = [(str(n), f"k{n // 90}", "" if n < 400 else f"{n}.5") for n in range(2, 900)]
    table = read("n,k,x\n" + "\n".join(map(",".join, rows))).table
    assert list(zip(*map(cells, table.columns), strict=True)) == rows


@pytest.mark.parametrize("word", ["", "NA", "N/A", "n/a", "NaN", "null", "?", "-", "#N/A", "."])
def test_usual_spellings_of_a_missing_number(word):
    column = one_column(["1", "2", word, "3", "4"])
    assert (column.type, column.missing, column.strays) == ("numeric", 1, None)


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("x,k / 1,male / NA,NA / 3,female", ("female", "male")),
        ("x,k / 1,male / 2,NA / 3,female", ("female", "male")),
        ("x,k / 1,Pave / ,NA / 3,NA / 4,NA", ("NA", "Pave")),
        ("x,k / 1,male / None,None / 3,female", ("female", "male")),
        ("x,k / 1,True / 2,None / 3,False", ("False", "True")),
        ("x,k / 1,TRUE / 2,true / 3,TRUE / 4,false", ("false", "TRUE")),
        ("x,k / NA,NA / 2,US / 3,DE", ("DE", "NA", "US")),
    ],
)
def test_the_file_shows_whether_na_is_a_category(text, labels):
    assert read(text).table.column("k").labels == labels


def test_missing_words_can_be_added_and_withdrawn():
    table = read(
        "x;k / 1,5;NA / -200,0;lost / -200;a / 0;a", missing=("-200", "lost"), not_missing=("NA",)
    ).table
    assert contents(table) == {
        "x": ("numeric", ["1.5", "", "", "0"]),
        "k": ("categorical", ["NA", "", "a", "a"]),
    }
    assert one_column(["0", "1", "9"], missing=("9",)).labels == ("0", "1")


@pytest.mark.parametrize(
    ("words", "strays"),
    [
        (["1", "2", "<5", "4"], ["<5"]),
        (["1.5", "n.d.", "2.5", "3.5", "see notes"], ["n.d.", "see notes"]),
        ([*map(str, range(6, 30)), *["<5"] * 60], ["<5"] * 60),
        ([*"12345" * 20, "n.d.", "n.d.", "n.d."], ["n.d."] * 3),
        (["$5", "$6", "€7", "$8"], ["€7"]),
        (["0.12", "0.5", "15%", "0.25"], ["15%"]),
    ],
)
def test_stray_words_stay_visible_in_a_number_column(words, strays):
    column = one_column(words)
    assert column.type == "numeric"
    assert [column.cell(row) for row in np.flatnonzero(~column.known)] == strays


def test_free_text_and_row_counters_are_not_mined():
    assert one_column([f"person {n}" for n in range(30)]).type == "text"
    assert read(",a / 0,1.5 / 1,2.5 / 2,3.5").table.columns[0].type == "text"
    assert read(",a / 17,1.5 / 4,2.5 / 9,3.5").table.columns[0].type == "text"
    assert read(",a / 2001,1.5 / 2002,2.5 / 2003,3.5").table.columns[0].type == "numeric"
    assert read("17,1.5 / 4,2.5 / 9,3.5").table.columns[0].type == "numeric"


@pytest.mark.parametrize("unit", [" kg", "°C", " F", " mg/dL", "m²"])
def test_measurements_in_one_unit_are_numbers(unit):
    words = [f"{n}.5{unit}" for n in range(30)]
    assert one_column([*words, "NA"]).values[:2].tolist() == [0.5, 1.5]
    assert one_column([*words, "3 lb"]).type == "text"


def test_a_long_file_keeps_every_bit():
    rng = np.random.default_rng(0)
    values = (rng.normal(size=20_000) * 10.0 ** rng.integers(-30, 15, 20_000)).tolist()
    assert one_column(map(repr, values)).values.tolist() == values


def test_a_column_read_as_categories_keeps_its_spelling():
    assert one_column(["1.10", "1.1", "10", "9"], categorical=("x",)).labels == (
        "1.1",
        "1.10",
        "9",
        "10",
    )


@pytest.mark.parametrize(
    "format",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m/%d/%y"),
        *("%d.%m.%y", "%d %b %Y", "%d-%b-%y", "%d%b%Y", "%B %d, %Y", "%A, %B %d, %Y"),
        *("%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%dT%H:%M:%S.%f+02:00"),
        *("%m/%d/%Y %I:%M %p", "%d.%m.%Y %H:%M", "%Y-%m-%d %H:%M:%S UTC", "%Y-%m", "%b %Y"),
        *("%b-%d-%Y", "%Y-%b-%d", "%d/%b/%Y", "%b. %d, %Y", "%dth %B %Y", "%d. %B %Y"),
        *("%a, %d %b %Y %H:%M:%S GMT", "%a %b %d %Y"),
    ],
)
def test_dates_as_typed(format):
    moments = [datetime(2024, 3, 4, 15, 30), datetime(1965, 12, 25, 8, 5), datetime(2001, 1, 2)]
    words = [moment.strftime(format) for moment in moments]
    kept = "%Y-%m-%d %H:%M" if "%M" in format else "%Y-%m-%d" if "%d" in format else "%Y-%m-01"
    expected = [datetime.fromisoformat(moment.strftime(kept)) for moment in moments]
    column = one_column(words)
    assert column.type == "date"
    assert list(map(datetime.fromisoformat, cells(column))) == expected


def test_dates_in_mixed_forms_and_with_strays():
    column = one_column(["2024-03-04", "2024-03-05 10:00", "1583-01-01", "now", "25/12/2024", ""])
    assert cells(column) == [
        "2024-03-04",
        "2024-03-05 10:00:00",
        "1583-01-01",
        "now",
        "2024-12-25",
        "",
    ]
    assert math.isnan(column.values[3])


@pytest.mark.parametrize(
    "words", [["03/04/2024", "05/06/2024"], ["03/04/2024", "13/01/2024", "01/13/2024"]]
)
def test_an_unclear_date_order_is_a_question(words):
    with pytest.raises(UnclearFile, match=r"03/04/2024.*--dates day-first"):
        one_column(words)
    assert one_column(words, day_first=True).cell(0) == "2024-04-03"
    assert one_column(words, day_first=False).cell(0) == "2024-03-04"
    assert one_column(words, categorical=("x",)).cell(0) == "03/04/2024"


def test_other_columns_and_dots_settle_the_date_order():
    assert (
        read("a,b / 03/04/2024,12/25/2024 / 05/06/2024,1/1/2024").table.columns[0].cell(0)
        == "2024-03-04"
    )
    assert one_column(["03.04.2024", "05.06.2024"]).cell(0) == "2024-04-03"


MANY = [str(n) for n in range(20, 50)]
TIMES = [f"{n}:30" for n in range(1, 13)]


@pytest.mark.parametrize(
    ("words", "type"),
    [
        (["1", "2", "3"] * 3 + ["many"] * 3, "categorical"),
        (["1", "2", "3"] * 4 + ["lost"] * 2, "numeric"),
        (["1", "2", "3", "4", "5", "lost", "torn", "wet"], "numeric"),
        (["6", "7", "8"] + ["<5"] * 12, "numeric"),
        (["1", "2"] + ["<1"] * 6 + [">2"] * 6, "ordinal"),
        ([*MANY, *"abcdef"], "numeric"),
        ([*MANY, *"abcdefghij"], "text"),
        ([*MANY, *["refused"] * 20], "numeric"),
        (["0", "0.5", "1"], "numeric"),
        (["0", "1", "1", "0", "n.d."], "numeric"),
        (TIMES, "numeric"),
        ([*TIMES, "3:7"], "categorical"),
        ([*TIMES[:4], *"abcdefgh"], "categorical"),
        ([f"{n} kg" for n in range(5)], "categorical"),
        ([*(f"{n}a" for n in range(12)), "12"], "categorical"),
        ([*(f"{n}th" for n in range(4, 16)), "fourth"], "categorical"),
        (["1E2", "25", "300", "4000"], "numeric"),
        (["1E2", "2.5", "3.5"], "numeric"),
        (["10.2020", "11.2019", "12.2001"], "numeric"),
    ],
)
def test_the_type_of_a_column_that_is_not_all_plain_numbers(words, type):
    assert one_column(words).type == type


@pytest.mark.parametrize(
    ("words", "are_numbers"),
    [
        ("1 2 3 1,2 2,3 2,2 3,1", True),
        ("1 2 3 2,1 1,3 3,2 3,5", True),
        ("1 2 3 2,1 1,3", True),
        ("1 2 3 4 1,2 1,3 1,4 2,3 2,4 3,5", False),
        ("101 205 101,205 205,101", True),
        ("101 205 101,205 205,310 310,101 310,415 415,101 101,415", True),
        ("101 205 310 415 101,205 310,415 415,520 205,101", True),
    ],
)
def test_numbers_with_commas_are_lists_only_on_good_evidence(words, are_numbers):
    assert one_column(words.split()).is_ordered == are_numbers


@pytest.mark.parametrize(
    ("values", "type"),
    [
        ([1, 2, 3, 4, "1,3", "1,2", "2,3", "2,4", "1,4"], "categorical"),
        ([101, 205, 310, "101,205", "205,310", "101,310", "101,205,310"], "categorical"),
        ([15, "3-", "1-", 4, "7-", 22], "numeric"),
        ([1500, "1E2", "2E1", 3], "numeric"),
        ([1, 2, "1,5", "2,5", 3, "3,5"], "numeric"),
        ([1, 2.5, 3, "1,3", "1,2", "2,3"], "numeric"),
        ([12, 345, "007", "0815"], "categorical"),
    ],
)
def test_numbers_beside_text_in_a_sheet_are_typed_as_in_a_text_file(values, type, tmp_path):
    pd.DataFrame({"x": values * 3}).to_excel(tmp_path / "sheet.xlsx", index=False)
    (column,) = open_dataset(tmp_path / "sheet.xlsx").table.columns
    assert column.type == type
    assert cells(column) == cells(one_column(list(map(str, values * 3))))


def test_a_chosen_decimal_comma_makes_no_lists():
    assert one_column(["1", "2", "3", "1,2", "2,3"], decimal=",").values[-1] == 2.3


@pytest.mark.parametrize(
    "words",
    [
        ["1", "2", "3", "3*", "2*"],
        [
            *MANY,
            *(
                f"{n} {a}{b}"
                for n, (a, b) in enumerate(zip("bcdefn" * 2, "pppppprrrrrr", strict=True))
            ),
        ],
        [f"{n:03}{'*' * (n % 3 == 0)}" for n in range(30)],
        [*MANY[:12], "5*", *(f"note {n}" for n in range(20))],
    ],
    ids=["few values", "many marks", "codes", "mostly words"],
)
def test_marks_that_may_mean_something_stay(words):
    assert cells(one_column(words)) == words


@pytest.mark.parametrize(
    ("words", "values"),
    [
        (["12%", "30%", "7.5"], [12, 30, 7.5]),
        (["12%", "30%", "45%", "0.5"], [12, 30, 45, math.nan]),
        (["$2", "$3", "0.5"], [2, 3, 0.5]),
        (["2", "3", "4", "(5"], [2, 3, 4, math.nan]),
        (["2", "3", "4", "-5-"], [2, 3, 4, math.nan]),
    ],
)
def test_numbers_on_another_scale_or_with_odd_signs_are_strays(words, values):
    np.testing.assert_array_equal(one_column(words).values, values)


def test_durations_past_a_day_are_no_times_of_day():
    assert one_column([*TIMES, "36:15"]).cell(12) == "36:15"


@pytest.mark.parametrize(
    ("text", "type"),
    [
        ("0,1.5 / 1,2.5 / 2,4", "text"),
        ("1,1.5 / 5,2.5 / 2,4", "numeric"),
        (",a / 5,1.5 / 7,2.5", "numeric"),
        (",a / 0.5,1.5 / 7,2.5 / 9,4", "numeric"),
        (",a / -5,1.5 / 7,2.5 / 9,4", "numeric"),
        (",a / 5,1.5 / 7,2.5 / 5,4", "numeric"),
        (",a / 1900,1.5 / 7000,2.5 / 2000,4", "text"),
    ],
)
def test_an_unnamed_column_numbers_the_rows_only_if_it_could(text, type):
    assert read(text).table.columns[0].type == type


@pytest.mark.parametrize(
    ("text", "is_missing"),
    [
        ("x,k / 1,USA / NA,NA / 3,GER", True),
        ("x,k / 1,no / NA,NA / 3,si", True),
        ("x,k / 1,OK / NA,NA / 3,OK", True),
        ("x,k / 1,Pave / ,NA / 3,Dirt", True),
        ("x,k / 1,? / ,NA / 3,NA / 4,NA / 5,Pave", True),
        ("x,k / 1,Pave / 2,- / 3,Dirt", True),
        ("x,k / 1,Pave / 2,None / 3,Dirt", False),
    ],
)
def test_gaps_among_categories(text, is_missing):
    assert read(text).table.column("k").known[1] != is_missing


@pytest.mark.parametrize(
    "words",
    [
        ["03.04.2024", "13.01.2024", "01.13.2024"],
        ["85-03-12", "99-12-30", "77-01-02", "01-02-45", "03-04-05"],
    ],
)
def test_dates_that_contradict_each_other_are_not_guessed(words):
    try:
        assert one_column(words).type != "date"
    except UnclearFile as question:
        assert question.choice == "day_first"


def test_years_of_two_digits_without_a_long_gap_keep_the_usual_limit():
    years = [*range(1942, 1970, 4), *range(1976, 2040, 3)]
    assert cells(one_column([f"25-Mar-{y % 100:02}" for y in years])) == [
        f"{y}-03-25" for y in years
    ]
