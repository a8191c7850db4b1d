"""Rows that are no cases are set aside in view, and no line of a text file vanishes."""

import csv
from io import StringIO

import numpy as np
import pytest

from narm_core.errors import InputError
from narm_core.table.questions import UnclearFile
from tests.core.reading.opening import cells, contents, one_column, read

RANDOM = np.random.default_rng(0)
NUMBERS = np.column_stack([RANDOM.integers(18, 80, 36), RANDOM.integers(100, 900, 36)])
PEOPLE = [[f"P{n}", *row] for n, row in enumerate(NUMBERS.tolist())]


def table_of(rows, header=("who", "age", "pay"), separator=",", **options):
    lines = (separator.join(map(str, row)) for row in (header, *rows))
    return read("\n".join(lines).encode(), **options)


@pytest.mark.parametrize(
    "below",
    [
        [["Yhteensä", *NUMBERS.sum(0)]],
        [["合計", "", NUMBERS[:, 1].sum()]],
        [["Alle", NUMBERS[:, 0].mean().round(1), NUMBERS[:, 1].sum()]],
        [["Média", *NUMBERS.mean(0).round(1)], ["DP", *NUMBERS.std(0, ddof=1).round(2)]],
        [["M", *NUMBERS[2:].mean(0).round(1)]],
        [[], ["", *NUMBERS.max(0)]],
        [["a", *NUMBERS.mean(0)], ["b", *NUMBERS.min(0)], ["c", *NUMBERS.max(0)], ["d", 36, 36]],
        [["", *np.median(NUMBERS, 0)], ["", *np.ptp(NUMBERS, 0)]],
        [["n", 36, 36], ["Media", *NUMBERS.mean(0).round(2)]],
        [["Netto", "", NUMBERS[:, 1].sum()], ["MwSt", "", round(NUMBERS[:, 1].sum() * 0.19)]],
    ],
)
def test_summary_rows_are_found_by_their_arithmetic(below):
    dataset = table_of(PEOPLE + below)
    assert contents(dataset.table) == contents(table_of(PEOPLE).table)
    assert all(note.startswith("Set aside") for note in dataset.notes) and dataset.notes


@pytest.mark.parametrize("label", ["{} 小计", "", "Summe"])
@pytest.mark.parametrize("has_categories", [True, False])
@pytest.mark.parametrize("columns", [1, 2])
def test_subtotals(label, has_categories, columns):
    rows, cases, header = [], [], ["who", "a", "b"][: columns + 1]
    for group, numbers in zip("NSEW", np.split(NUMBERS[:, -columns:], [12, 15, 28]), strict=True):
        part = [[group + str(n) * (not has_categories), *row] for n, row in enumerate(numbers)]
        cases += part
        rows += [*part, [label.format(group), *numbers.sum(0)]]
    rows.append(["Alles", *NUMBERS[:, -columns:].sum(0)])
    assert contents(table_of(rows, header).table) == contents(table_of(cases, header).table)


@pytest.mark.parametrize(
    ("above", "below"),
    [([np.sum], []), ([], [np.max]), ([], [np.sum, np.mean]), ([], [np.mean, np.std, np.min])],
)
def test_figures_above_and_below_each_group(above, below):
    def figures(kinds, group, numbers):
        return [[group, "", *kind(numbers, 0).round(2)] for kind in kinds]

    rows, cases, header = [], [], ["side", "who", "a", "b"]
    for group, numbers in zip("NSEW", np.split(NUMBERS, [12, 17, 28]), strict=True):
        part = [[group, f"{group}{n}", *row] for n, row in enumerate(numbers)]
        cases += part
        rows += [*figures(above, group, numbers), *part, *figures(below, group, numbers)]
    assert contents(table_of(rows, header).table) == contents(table_of(cases, header).table)


def test_a_mean_in_the_first_row_or_without_a_column_of_labels():
    means = NUMBERS.mean(0).round(3)
    assert table_of([["", *means], *PEOPLE]).table.rows == 36
    assert table_of([*NUMBERS, means], ["a", "b"]).table.rows == 36


def test_figures_below_ticks_and_scales():
    random = np.random.default_rng(0)
    ones, answers = (random.random((50, 3)) < 0.4).astype(int), random.integers(1, 6, (50, 3))
    for cases, below in (
        (np.where(ones, "x", ""), [["Anzahl", *ones.sum(0)]]),
        (ones, [["Anteil", *(f"{share:.0%}" for share in ones.mean(0))]]),
        (answers, [["Min", 1, 1, 1], ["Max", 5, 5, 5]]),
    ):
        rows = [[n + 1, *row] for n, row in enumerate(cases)]
        assert contents(table_of(rows + below, "nabc").table) == contents(
            table_of(rows, "nabc").table
        )


def test_a_question_above_its_options_is_their_label():
    rows = [
        ["", "Price", "Taste", "Response"],
        *([n, *row, n % 7] for n, row in enumerate(NUMBERS)),
    ]
    table = table_of(rows, ["ID", "Rate", "", ""]).table
    assert [column.title for column in table.columns[:3]] == ["", "Rate Price", "Rate Taste"]


@pytest.mark.parametrize("text", ['"City, State" / ' + '"Ulm, BW" / ' * 5, "http://a / " * 5])
def test_one_column_stays_one(text):
    assert len(read(text).table.columns) == 1


def test_a_weighted_mean_without_a_label():
    rates = np.random.default_rng(1).uniform(10, 90, (36, 5))
    rows = [[f"P{n}", *row] for n, row in enumerate(rates)]
    assert table_of([*rows, ["", *np.average(rates, 0, NUMBERS[:, 0])]], "kabcde").table.rows == 36


@pytest.mark.parametrize("waves", [(1, 2, 3), (-2, -1, 0, 1), (0, 6, 12, 18), (1, 3, 2)])
@pytest.mark.parametrize("is_named", [True, False])
def test_a_wave_that_is_the_sum_of_earlier_ones_is_a_case(waves, is_named):
    random = np.random.default_rng(0)
    rows = [
        [random.choice(["ill", "well"]), f"P{n}" if is_named else n, wave]
        for n in range(60)
        for wave in waves
    ]
    assert table_of(rows).table.rows == len(rows)


def test_the_centre_of_an_experiment_and_a_last_visit_are_cases():
    corners = [[a, b, c] for a in (100, 200) for b in (10, 30) for c in (1.5, 2.5)]
    assert table_of([*corners * 2, [150, 20, 2]]).table.rows == 17
    sizes = np.sort(NUMBERS.reshape(9, 4, 2), axis=1)[:, [0, 1, 2, 2]].reshape(36, 2)
    assert table_of([["abcd"[n % 4], *row] for n, row in enumerate(sizes)]).table.rows == 36


@pytest.mark.parametrize("last", [["The New Firm of Ulm", "x"], ["The New Firm", "z", "Ulm"]])
def test_a_last_case_without_numbers_is_no_note(last):
    rows = [[f"F{n}", "xy"[n % 2], "Jena", *row, *row] for n, row in enumerate(NUMBERS)]
    assert table_of([*rows, last], "abcdefg").table.rows == 37


@pytest.mark.parametrize("seed", range(4))
def test_cases_are_not_taken_for_summaries(seed):
    random = np.random.default_rng(seed)
    for _ in range(15):
        rows, most = random.integers(5, 60), random.choice([2, 5, 10, 100])
        numbers = random.integers(0, most, (rows, random.integers(1, 6)))
        numbers = numbers.cumsum(0) if random.random() < 0.3 else numbers
        labels = random.choice(list("abc"), rows) if seed % 2 else [f"n{n}" for n in range(rows)]
        lines = [[label, *row] for label, row in zip(labels, numbers, strict=True)]
        assert table_of(lines, "kuvwxy"[: len(lines[0])]).table.rows == rows


def test_the_user_sets_any_row_aside_and_keeps_any():
    rows = [["", "years", "euros"], *PEOPLE, ["All", *NUMBERS.sum(0)]]
    assert table_of(rows).table.rows == 36
    assert cells(table_of(rows, keep_rows=(1,)).table.column("age"))[0] == "years"
    assert cells(table_of(rows, keep_rows=(38,)).table.column("who"))[-1] == "All"
    assert cells(table_of(rows, skip_rows=(2, 3)).table.column("who"))[0] == "P2"
    with pytest.raises(InputError, match="no row 39"):
        table_of(rows, skip_rows=(39,))


def test_a_total_stays_aside_when_the_user_drops_a_row_that_it_counts():
    assert table_of([*PEOPLE, ["All", *NUMBERS.sum(0)]], skip_rows=(3,)).table.rows == 35


def test_headings_among_the_rows():
    rows = [*PEOPLE[:9], ["Name", "Age", "Pay"], *PEOPLE[9:], ["P36", "absent", "absent"]]
    assert table_of(rows).table.rows == 37


@pytest.mark.parametrize(
    ("headings", "title"),
    [
        ([["", "Response", "Response"]], ""),
        ([["continuous", "discrete", "discrete"], ["", "", "class"]], ""),
        ([["id", "Are you a man?", "Do you smoke?"], ["{id}", "{q1}", "{q2}"]], "Do you smoke?"),
    ],
)
def test_rows_under_the_header(headings, title):
    rows = [[100 + n, "MF"[n % 2], "yn"[n % 3 > 0]] for n in range(40)]
    table, clean = (table_of(r, ("id", "q1", "q2")).table for r in (headings + rows, rows))
    assert contents(table) == contents(clean) and table.column("q2").title == title


def test_the_options_of_a_question_are_named_after_it():
    rows = [[n + 7, "MF"[n % 2], "Tea" * (n % 2), "Jam" * (n % 3 == 0)] for n in range(40)]
    table = table_of([["", "Response", "Tea", "Jam"], *rows], ("id", "sex", "Likes?", "")).table
    assert (list(table.by_name), table.rows) == (["id", "sex", "Likes? Tea", "Likes? Jam"], 40)
    assert table.columns[3].is_tick


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
@pytest.mark.parametrize(
    "odd",
    [
        {5: '"too long', 25: '"meh'},
        {5: '"too long', 25: 'size 5"'},
        {5: '"never closed'},
        {5: '"open', 9: '"closed"'},
        dict.fromkeys(range(1, 36, 2), '"'),
        {34: '"', 35: '"'},
    ],
)
def test_a_stray_quote_swallows_no_row(separator, odd):
    rows = [[odd.get(n, who), *numbers] for n, (who, *numbers) in enumerate(PEOPLE)]
    dataset = table_of(rows, separator=separator)
    assert cells(dataset.table.column("age")) == list(map(str, NUMBERS[:, 0]))
    assert dataset.table.column("who").cell(min(odd)) == odd[min(odd)]
    assert f": {min(odd) + 2}" in dataset.notes[0]


def test_two_ditto_marks_in_a_line():
    table = read('a,b,n / x,y,1 / ",",2 / z,y,3').table
    assert contents(table)["n"] == ("numeric", ["1", "2", "3"])


def test_ditto_marks_in_most_lines():
    rows = [['"' if n % 4 else "Ulm", '"' if n % 5 else "a", n] for n in range(40)]
    assert table_of(rows, separator=";").table.column("pay").values.tolist() == list(range(40))


def test_two_quotes_close_together_among_words():
    rows = [["xy"[n % 2], {3: '"so so', 4: 'tall"'}.get(n, "fine")] for n in range(20)]
    assert table_of(rows, "ab", "\t").table.rows == 20


def test_cells_that_span_lines_stay_whole():
    random = np.random.default_rng(1)
    bits = ["one", "two, three", "\n", "\n\n", '"', "5", ","]
    for _ in range(30):
        texts = ["x" + "".join(random.choice(bits, 4)) + "y" for _ in range(12)]
        rows, order = [[n + 7, text] for n, text in enumerate(texts)], random.choice([1, -1])
        csv.writer(text := StringIO()).writerows(row[::order] for row in [["n", "text"], *rows])
        assert cells(read(text.getvalue().encode()).table.column("text")) == texts


@pytest.mark.parametrize(
    ("cell", "meant"), [(r'"3\", wide"', '3", wide'), (r'"a \"b\""', 'a "b"'), ('"C:\\"', "C:\\")]
)
def test_quotes_escaped_with_a_backslash(cell, meant):
    assert cells(read(f"a,b / {cell},1 / x,2 / {cell},3").table.column("a")) == [meant, "x", meant]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("w,h / 65.8,159,ok / 53.5,184,no / 70.1,170,ok", ["w", "h", "Column 3"]),
        ("w,h / 65,159,ok / 53,184, / 70,170,ok", ["w", "h", "Column 3"]),
        ('"w","h" / 65,159,"ok" / 53,184,"no"', ["w", "h", "Column 3"]),
        ("w,h / Ann,65.8,159 / Bob,53.5,184", ["Column 1", "w", "h"]),
        ("Weather log 2023 / day temp rain / 1 26.0 2.9 / 2 21.3 3.4", ["day", "temp", "rain"]),
    ],
)
def test_names_stay_over_their_columns(text, names):
    dataset = read(text)
    assert list(dataset.table.by_name) == names and dataset.notes


def baskets(items):
    random = np.random.default_rng(2)
    return [list(random.permutation(items)[: random.integers(1, 5)]) for _ in range(60)]


@pytest.mark.parametrize(
    ("items", "separator", "form"),
    [
        (["bread", "eggs", "jam", "whole milk", "tea"], ",", "{line}"),
        (["bread", "eggs", "jam", "milk", "tea"], ";", "{line}{padding}"),
        (["bread", "eggs", "jam", "milk", "tea"], "\t", "T{n}\t{line}"),
        (["3", "14", "15", "92", "65"], " ", "{line}"),
        (["bread", "eggs", "jam", "milk", "tea"], " ", "{line}"),
        (["bread", "eggs", "jam", "milk", "tea"], ",", "2024-03-04,{line}"),
    ],
)
def test_a_file_of_baskets_becomes_ticks(items, separator, form):
    bought = baskets(items)
    lines = [
        form.format(n=n, line=separator.join(basket), padding=separator * (4 - len(basket)))
        for n, basket in enumerate(bought)
    ]
    table = read("\n".join(lines).encode()).table
    assert sorted(table.by_name) == sorted(items)
    for column in table.columns:
        assert column.is_tick and column.values.tolist() == [column.name in b for b in bought]


def test_below_column_names_baskets_are_offered():
    rows, names = baskets(list("abcde")), ("first", "second", "third", "fourth")
    dataset = table_of(rows, names)
    assert tuple(dataset.table.by_name) == names and "basket" in dataset.notes[0]
    table = table_of(rows, names, baskets=True).table
    assert (list(table.by_name), table.rows) == (list("abcde"), 60)


def test_among_ticks_a_row_without_any_is_a_case():
    assert read("a,b / 1, / , / ,1 / 1,1 / , / 1,").table.rows == 6


@pytest.mark.parametrize("marks", ["xxxx", "1234", "abcd", "X"])
def test_the_options_of_a_question_are_ticks_whatever_marks_them(marks):
    random = np.random.default_rng(0)
    ticked = random.random((60, 4)) < [0.9, 0.4, 0.4, 0.3]
    ticked[[0, 1, -1]] = [[True], [False], [True]]
    rows = [
        [(marks[at] if marks[1:] else random.choice(["x", "X"])) * on for at, on in enumerate(row)]
        for row in ticked.tolist()
    ]
    table = table_of(rows, "abcd").table
    assert list(table.by_name) == list("abcd") and all(c.is_tick for c in table.columns)
    assert [column.values.tolist() for column in table.columns] == ticked.T.tolist()


@pytest.mark.parametrize(
    "form",
    [
        *("{} b", "{} ep", "{}#", "{}*", "{} (p)", "{}¹", "{} 2)", "{}[1]", "{}E", "{} J", "{}?"),
        *("*{}", "~{}", "ca. {}", "[{}]", "{} )"),
    ],
)
def test_flags_on_numbers_lose_no_value(form):
    column = one_column([("{}" if n % 3 else form).format(n + 0.5) for n in range(30)] + [":"])
    assert cells(column) == [f"{n}.5" for n in range(30)] + [""]


def test_a_flag_on_a_missing_number_makes_no_heading():
    rows = [["first", ": c", ": z"], *PEOPLE[:9], ["other", ": z", ": c"], *PEOPLE[9:]]
    table = table_of(rows).table
    assert (table.rows, table.column("age").missing) == (38, 2)


def test_units_above_numbers_that_are_mostly_flagged():
    rows = [[n + 7, f"{n}.5*", f"{n}.2#"] for n in range(30)]
    assert table_of([["", "°C", "hours"], *rows]).table.rows == 30


@pytest.mark.parametrize(
    "words",
    [
        ["1", "2", "3", "1,2", "2,3"],
        ["1", "2", "3", "4", "2,1", "1,3", "4,2", "3,4"],
        ["50-", "55-", "60-"],
        ["101", "205", "310", "101,205", "205,310", "101,310", "101,205,310"],
        ["1000", "12E4", "3E10", "2200"],
    ],
)
def test_lists_of_codes_and_open_bands_are_no_numbers(words):
    assert not one_column(words * 4).is_ordered


@pytest.mark.parametrize("ending", ["b", " k", " g", " A"])
def test_other_letters_after_numbers_are_no_flags(ending):
    column = one_column([f"{n}{ending * (n == 3)}" for n in range(30)])
    assert (column.missing, column.cell(3)) == (1, f"3{ending}")


def test_codes_that_look_like_powers():
    assert one_column(["1E2", "2E1", "1E2"]).labels == ("2E1", "1E2")
    assert one_column(["1E-2", "2.5E1", "1E2"]).type == "numeric"


@pytest.mark.parametrize(
    ("words", "first"),
    [
        (["2024/03/04 11:24:11 PM GMT+1", "2024/03/14 1:30:11 AM EST"], "2024-03-04 23:24:11"),
        (["2024/03/04 1:24:11 p. m. GMT+1", "2024/03/14 1:30:11 a.m. CET"], "2024-03-04 13:24:11"),
        (["2024年3月4日", "2023年12月24日"], "2024-03-04"),
        (["2024. 3. 4.", "2023. 12. 24."], "2024-03-04"),
        (["2024년 3월", "2023년 12월"], "2024-03-01"),
        (["03/2024", "11/2023"], "2024-03-01"),
        (["03.2024", "10.2020"], "2024-03-01"),
        (["04MAR24:08:30:00", "24DEC23:18:00:00"], "2024-03-04 08:30:00"),
        (["Apr-22", "Feb-98"], "2022-04-01"),
        (["4. März 2024", "24. Dezember 2023"], "2024-03-04"),
        (["4 févr. 2024", "14 juil. 2023", "1 mars 2023"], "2024-02-04"),
        (["4 de marzo de 2024", "24 de diciembre de 2023"], "2024-03-04"),
        (["4 мая 2024", "24 декабря 2023"], "2024-05-04"),
        (["ene-23", "abr-23", "mar-23"], "2023-01-01"),
        (["MAR2024", "DEC2023"], "2024-03-01"),
        (["2024/03", "2023/11"], "2024-03-01"),
        (["03-2024", "11-2023"], "2024-03-01"),
        (["4. 3. 2024", "24. 12. 2023"], "2024-03-04"),
        (["20240304T083000"] * 2, "2024-03-04 08:30:00"),
        (["Mon Mar 04 08:30:00 +0000 2024", "Sun Dec  3 18:00:00 2023"], "2024-03-04 08:30:00"),
        (["04/Mar/2024:08:30:00 +0100"] * 2, "2024-03-04 08:30:00"),
        (["March 4, 2024 at 8:30 PM"] * 2, "2024-03-04 20:30:00"),
        (["04-MAR-24 08.30.00.000000 PM"] * 2, "2024-03-04 20:30:00"),
        (["4.3.2024 8.30"] * 2, "2024-03-04 08:30:00"),
        (["2024-03-04 08:30:00,000"] * 2, "2024-03-04 08:30:00"),
        (["2016Q3", "2012-Q1", "Q4 2019"], "2016-07-01"),
        (["2016M07", "2016M11"], "2016-07-01"),
        (["2024-W02", "2024-W30"], "2024-01-08"),
        (["85-03-12", "99-12-31"], "1985-03-12"),
        (["25-03-24", "02-11-24"], "2024-03-25"),
    ],
)
def test_typed_dates(words, first):
    column = one_column(words)
    assert (column.type, column.missing, column.cell(0)) == ("date", 0, first)


@pytest.mark.parametrize(
    "words", [["Set-10", "Set-11", "Set-12"], ["2010/11", "2011/12"], ["Mag-10", "Out-12"]]
)
def test_what_only_looks_like_months(words):
    assert one_column(words).type == "categorical"


@pytest.mark.parametrize(
    "years", [range(1925, 2000, 3), range(1931, 2008, 2), range(2020, 2055), (1945, 1999, 2035)]
)
def test_years_of_two_digits_run_on(years):
    column = one_column([f"25-Mar-{year % 100:02}" for year in years])
    assert cells(column) == [f"{year}-03-25" for year in years]


@pytest.mark.parametrize("form", ["{},-", "{},--", "Fr. {}.–", "%{}", "{},00 руб.", "{}円", "{}‰"])
def test_prices_and_shares_as_other_countries_write_them(form):
    assert one_column(list(map(form.format, range(5, 30)))).values.tolist() == [*range(5, 30)]


@pytest.mark.parametrize(
    "form", ["'{}','{}',{}", "'{}'; '{}'; '{}'", '"{},""{}"",{}"', '"{};{};{}";;', "{}~{}~{}"]
)
def test_other_ways_to_quote_and_part_cells(form):
    rows = [[n + 7, ["Ulm, Donau", "O'Hare"][n % 2], n * n] for n in range(12)]
    lines = [form.replace(",{}", ",'{}'" if form[0] == "'" else ",{}").format(*"abc")]
    table = read("\n".join([*lines, *(form.format(*row) for row in rows)]).encode()).table
    assert contents(table) == contents(table_of(rows, "abc", "|").table)


def test_the_details_of_a_logger_and_a_unit_of_one_are_no_names_or_cases():
    above = [["time", "mass", "rate", "ratio"], ["s", "kg", "1/s", 1]]
    rows = [[*row, *row] for row in NUMBERS]
    table = table_of([*above, *rows], ["TOA5", "Hill", "CR1000", 1234, "Std.22", "Hourly"]).table
    assert (list(table.by_name), table.rows) == (above[0], 36)


def test_dates_that_may_start_with_the_year_are_a_question():
    words = ["24-01-02", "24-02-28", "24-03-15"]
    with pytest.raises(UnclearFile, match="year-first"):
        one_column(words)
    assert one_column(words, day_first="year").cell(0) == "2024-01-02"
    assert one_column(words, day_first=True).cell(0) == "2002-01-24"
