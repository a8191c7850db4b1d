"""Ordered categories, labels, ticks, lists and missing codes."""

from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from narm_core.reading.collecting import from_array
from narm_core.reading.column_types import typed_table
from narm_core.reading.frames import from_frame, to_frame
from narm_core.reading.opening import open_dataset
from narm_core.table.conversion import blanked, converted, reordered
from narm_core.table.missing_codes import with_codes_restored
from narm_core.table.options import ReadOptions
from narm_core.table.storage import read_table, write_table
from narm_core.table.table import COLUMN_TYPES, Table
from narm_core.table.ticks import as_ticks, holds_lists
from narm_core.table.value_labels import with_value_labels
from tests.core.reading.opening import cells, one_column, read

AGREEMENT = {1: "Strongly disagree", 2: "Disagree", 3: "Neither", 4: "Agree", 5: "Strongly agree"}


def retyped(column, *types):
    for type in types:
        column = converted(column, type, ReadOptions())
    return column


@pytest.fixture
def labelled(tmp_path):
    def column(codes, labels, measure="unknown"):
        pyreadstat.write_sav(
            pd.DataFrame({"q": np.array(codes, float)}),
            tmp_path / "s.sav",
            column_labels=["Often feel blue"],
            variable_value_labels={"q": labels},
            variable_measure={"q": measure},
        )
        return open_dataset(tmp_path / "s.sav").table.column("q")

    return column


@pytest.mark.parametrize(
    "bands",
    [
        ["<18", "18-24", "25–34", "35+"],
        ["under 18", "18 to 64", "65 or older"],
        ["Less than $10,000", "$10,000 to $19,999", "$20,000 - $99,999", "$100,000 or more"],
        ["bis 1.000 €", "1.001 bis 2.500 €", "über 2.500 €"],
        ["(-5, 0]", "(0, 10]", "(10, 200]"],
        ["0", "1", "2", "3+"],
        ["0", "1-2", "3-5", "6-10", ">10"],
        ["<1", "1", "2", "3", "4", "5-9"],
        ["under 1", "1", "2", "3", ">3"],
        ["0 days", "1 day", "2-3 days", "4-7 days"],
    ],
)
def test_bands_are_in_order(bands):
    column = one_column(sorted(bands) * 5)
    assert (column.type, column.labels) == ("ordinal", tuple(bands))


@pytest.mark.parametrize(
    "words",
    [
        ["1-0", "2-1", "1-3"],
        ["Type 1", "Type 2", "Type 3"],
        ["1-5", "3-8", "9-12"],
        ["18-24", "25-34", "Prefer not to say"],
        ["1-5", "6-9"],
        ["1-5", "1 to 5", "6-9"],
        ["1-0", "3-2", "5-4"],
        ["1x2", "3x4", "5x6"],
        ["(2, 1)", "(4, 3)", "(6, 5)"],
        ["1-2", "ward 3", "ward 4", "ward 5"],
        ["1a", "2", "3+"],
        ["1.2.3.4.5", "6-7", "8-9"],
    ],
)
def test_other_labels_with_numbers_have_no_order(words):
    assert one_column(words * 5).type == "categorical"


def test_ordered_categories_of_pandas_keep_their_order_both_ways():
    health = pd.Categorical(["Good", "Poor", None], ["Poor", "Fair", "Good"], ordered=True)
    table = from_frame(pd.DataFrame({"health": health}))
    assert table.columns[0].type == "ordinal"
    assert to_frame(table)["health"].dtype == health.dtype
    assert cells(retyped(table.columns[0], "numeric")) == ["3", "1", ""]


@pytest.mark.parametrize("through", COLUMN_TYPES[:3])
def test_codes_labels_and_title_survive_a_change_of_type(labelled, through):
    column = labelled([5, 1, 2, 4, 9, np.nan], AGREEMENT | {9: "Don't know"})
    assert (column.type, column.labels) == ("ordinal", tuple(AGREEMENT.values()))
    assert cells(retyped(column, through, "numeric")) == ["5", "1", "2", "4", "9", ""]
    back = retyped(column, through, "ordinal")
    assert (cells(back), back.title, back.missing) == (cells(column), "Often feel blue", 2)
    assert with_codes_restored(back).labels[-1] == "Don't know"


def test_scales_with_few_or_repeated_labels_keep_every_level(labelled):
    ends = labelled(range(11), {0: "No trust", 10: "Complete trust"}, "scale")
    assert ends.labels == ("0 No trust", *map(str, range(1, 10)), "10 Complete trust")
    dots = labelled(range(1, 6), {1: "never", 2: ".", 3: ".", 4: ".", 5: "always"})
    assert (dots.type, dots.labels) == ("ordinal", ("never", "2", "3", "4", "always"))


def test_names_of_things_have_no_order(labelled):
    assert labelled([1, 2, 3], {1: "Ulm", 2: "Kiel", 3: "Jena"}, "nominal").type == "categorical"
    assert labelled([1, 2, 3], {1: "Jena", 2: "Kiel", 3: "Ulm"}).type == "categorical"


ODD = {1: "low", 2: "high"}
FIVE = [1, 2, 3, 4, 5]


def with_labels(codes, labels, measure="unknown"):
    numbers = from_array("q", np.array(codes, float))
    return typed_table([with_value_labels(numbers, labels, measure)], ReadOptions()).columns[0]


@pytest.mark.parametrize(
    ("codes", "labels", "measure", "type"),
    [
        (range(101), {0: "cold", 100: "warm"}, "scale", "numeric"),
        (range(7), {0: "none"}, "scale", "numeric"),
        (range(7), {6: "or more"}, "scale", "numeric"),
        (range(7), {0: "none"}, "ordinal", "ordinal"),
        (range(7), {0: "none"}, "nominal", "categorical"),
        (FIVE, {1: "never", 2: "seldom", 3: "often"}, "scale", "ordinal"),
        (FIVE, {1: "Ulm", 2: "Kiel", 3: "Jena"}, "nominal", "categorical"),
        (FIVE, {1: "bad", 5: "good"}, "nominal", "ordinal"),
        ([1, 2], ODD, "unknown", "categorical"),
        ([1, 2], ODD, "ordinal", "ordinal"),
        (range(26), dict(enumerate("qwertzuiopasdfghjklyxcvbnm")), "unknown", "categorical"),
        ([1, 2, 3], {1: "1st", 2: "2nd", 3: "3rd"}, "unknown", "ordinal"),
    ],
)
def test_labelled_codes_are_measurements_scales_or_names(codes, labels, measure, type):
    assert with_labels(codes, labels, measure).type == type


@pytest.mark.parametrize(
    ("codes", "labelled", "measure", "missing"),
    [
        (FIVE, [-1, 8, 9], "ordinal", (-1, 8, 9)),
        (FIVE, [9], "nominal", ()),
        (FIVE, [6, 7], "ordinal", ()),
        (FIVE, [25], "ordinal", ()),
        (FIVE, [90], "ordinal", ()),
        ([1, 2, 3], [5], "ordinal", ()),
        ([4, 5, 6], [1], "ordinal", ()),
        ([-2, -1, 0, 1], [-5], "ordinal", ()),
    ],
)
def test_a_labelled_code_beside_a_scale_is_missing(codes, labelled, measure, missing):
    labels = {code: f"answer {-code}" for code in (*codes, *labelled)}
    assert with_labels(list(labels), labels, measure).missing_codes == missing


def test_an_unlabelled_value_beside_a_scale_stays():
    assert with_labels([*FIVE, 9], AGREEMENT).missing == 0


@pytest.mark.parametrize(
    ("labels", "measure", "shown"),
    [
        ({1: "1 bad", 2: "", 3: "3. good"}, "ordinal", ("1 bad", "2", "3. good")),
        ({1: "--", 2: "other", 3: "other"}, "nominal", ("--", "2 other", "3 other")),
        ({1: "Ulm", 2: "", 3: "Kiel", 4: "Jena"}, "nominal", ("1 Ulm", "2", "3 Kiel", "4 Jena")),
        ({1: "Ulm", 2: "Kiel", 3: ""}, "nominal", ("Ulm", "Kiel", "3")),
    ],
)
def test_a_code_goes_before_its_label_only_where_needed(labels, measure, shown):
    assert (
        with_labels(list(labels), {c: w for c, w in labels.items() if w}, measure).labels == shown
    )


def test_an_answer_that_nobody_gave_is_a_level_only_inside_a_scale():
    assert with_labels([2, 4], AGREEMENT, "ordinal").labels == ("Disagree", "Neither", "Agree")
    assert with_labels([2, 4], AGREEMENT, "nominal").labels == ("Disagree", "Agree")


def test_declared_categories_that_are_bands_get_their_order():
    table = from_frame(pd.DataFrame({"age": pd.Categorical(["10-19", "<5", "5-9"])}))
    assert (table.columns[0].type, table.columns[0].labels) == ("ordinal", ("<5", "5-9", "10-19"))


def test_the_user_orders_values():
    column = reordered(one_column(["b", "c", "a", "d"]), ["c", "b", "z"])
    assert (column.type, column.labels) == ("ordinal", ("c", "b", "z", "a", "d"))
    assert cells(column) == ["b", "c", "a", "d"]


@pytest.mark.parametrize("mark", ["1", "x", "Yes", "✓", "Bread"])
def test_ticked_or_blank_is_yes_or_no(mark):
    column = one_column([mark, "", ""] * 4)
    assert column.is_tick and cells(column)[:2] == ["yes", "no"]
    assert column.title == ("Bread" if mark == "Bread" else "")
    assert one_column([mark, "", ""] * 4, categorical=("x",)).missing == 8


@pytest.mark.parametrize(
    "words",
    [
        *(["US"] * 19 + [""], ["2020", ""] * 9, ["No", ""] * 9, ["7", ""] * 9),
        *(["x", *[""] * 9], ["see letter", "", ""] * 3, ["1", "1", "", "lost"] * 2),
    ],
)
def test_a_constant_with_gaps_is_no_tick(words):
    assert not one_column(words).is_tick


@pytest.mark.parametrize(
    ("marks", "last", "are_ticks"),
    [
        ("x x", "x", [True] * 3),
        ("a", "7", [True, False]),
        ("a b", "7", [True] * 3),
        *(("a b", last, [True, True, False]) for last in ("0", "2.5", "2020")),
    ],
)
def test_a_nearly_full_column_is_a_tick_in_the_company_of_ticks(marks, last, are_ticks):
    rows = [[m * (n % 2) for m in marks.split()] + [last * (n > 0), f"k{n % 3}"] for n in range(20)]
    names = "pqrs"[: len(rows[0])]
    table = read(" / ".join(map(",".join, [names, *rows]))).table
    assert [column.is_tick for column in table.columns[:-1]] == are_ticks


@pytest.mark.parametrize(("codes", "are_ticks"), [("37", False), ("357", True)])
def test_columns_that_each_hold_their_own_code_are_ticks_from_three_on(codes, are_ticks):
    columns = {f"q{code}": [int(code), None] * 10 for code in codes}
    assert {column.is_tick for column in from_frame(pd.DataFrame(columns)).columns} == {are_ticks}


def test_a_mark_is_a_tick_wherever_another_column_shows_it_to_be():
    table = read("a,k,b / x,p,x / x,q, / " + ",p, / ,q, / " * 3).table
    assert table.column("a").is_tick and table.column("b").is_tick


def test_baskets_in_zeros_and_ones_are_ticks():
    ones = np.random.default_rng(0).random((50, 6)) < 0.2
    assert all(column.is_tick for column in from_frame(pd.DataFrame(ones.astype(int))).columns)
    assert not from_frame(pd.DataFrame(ones[:, :2])).columns[0].is_tick
    assert not from_frame(pd.DataFrame(~ones)).columns[0].is_tick
    beside = pd.DataFrame(ones).assign(age=range(50), pay=range(100, 150))
    assert not from_frame(beside).columns[0].is_tick


@pytest.mark.parametrize("form", ["{},{}", "{}; {}", "['{}', '{}']"])
def test_lists_are_offered_as_ticks(form):
    pairs = [form.format(*pair) for pair in ("12", "13", "24", "34", "23")]
    column = one_column([*pairs, "1", "2", "3", "4", ""])
    assert holds_lists(column)
    ticks = as_ticks(column)
    assert [tick.name for tick in ticks] == ["x: 1", "x: 2", "x: 3", "x: 4"]
    assert ticks[3].values.tolist() == [0, 0, 1, 1, 0, 0, 0, 0, 1, 0]


@pytest.mark.parametrize(
    ("lists", "items"),
    [
        (["fish, fried;tea", "fish, fried", "tea"], ["fish, fried", "tea"]),
        (["a,b", "b,c", "a,c", "c,a", "c,d;e"], ["a", "b", "c", "d;e"]),
        (["Pets (cats, dogs), Books", "Books"], ["Books", "Pets (cats, dogs)"]),
    ],
)
def test_a_sign_inside_an_item_does_not_split_it(lists, items):
    assert [tick.name for tick in as_ticks(one_column(lists))] == [f"x: {item}" for item in items]


def test_what_only_looks_like_lists():
    assert not holds_lists(one_column([f"{t}, {c}" for t in "ABCD" for c in ("DE", "FR")]))
    assert not holds_lists(one_column(["Ann", "Lee", "Lee, Ann", "Ann, Lee"]))
    remarks = ["late, cold", "cold, rude", "rude, late", "slow, dear, late"]
    assert not holds_lists(one_column(remarks))
    for decimals in (["1", "1,5", "2,5", "3,5", "5"], ["1,3", "1,7", "2", "2,3", "2,7", "1", "3"]):
        assert one_column(decimals).type == "numeric"


def test_a_code_that_is_plain_in_one_column_needs_a_smaller_gap_in_another():
    weights, ages = [*range(100, 880, 20), 999], [*range(20, 58), 999, 999]
    assert from_frame(pd.DataFrame({"weight": weights})).column("weight").missing == 0
    both = from_frame(pd.DataFrame({"age": ages, "weight": weights}))
    assert both.column("weight").missing == 1


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (range(2, 1500, 7), [-999]),
        (np.round(np.linspace(-20, 35, 50), 1), [-999]),
        (np.round(np.linspace(0, 3, 50), 2), [-9.99]),
        (range(18, 90), [9999]),
        (range(18, 90), [-3.4e38, 1e20]),
        ([1, 2, 3, 4, 5], [98, 99]),
        ([1, 2, 3, 4, 5], [-9, -8]),
        ([1, 2, 3, 4, 5], [-77]),
        ([0, 1], [-999]),
        (range(0, 90_000, 500), [-9]),
        (range(18, 90), [-9999, 999]),
        ([9, 19, 29, 39], [8888]),
    ],
)
def test_plain_codes_are_missing_in_view_and_come_back(values, codes):
    words = [f"{value:g}" for value in [*values, *codes, *codes]]
    for column in (
        one_column(words),
        from_frame(pd.DataFrame({"x": list(map(float, words))})).columns[0],
    ):
        assert (column.missing_codes, column.missing) == (tuple(codes), 2 * len(codes))
        restored = with_codes_restored(column)
        assert cells(column) == cells(restored) == words and restored.missing == 0
        assert blanked(column, [words[-1]]).cell(len(words) - 1) == ""
    assert one_column(words, not_missing=tuple(map(str, codes))).missing == 0


@pytest.mark.parametrize(
    "values",
    [
        [0] * 50 + [*range(150, 800, 50)],
        [*range(1, 100), 99, 99],
        [*range(18, 90), -999],
        [-100, 0, 100, 200] * 5,
        [*range(-9, 10)] * 2,
        [0.99, 1.49, 1.99, 2.49, 99.99, 99.99],
        [0, 100, 9000, 20_000, 27_000, 34_000, 41_000, 99_999, 99_999],
        [*range(1, 800), 999, 999],
        [*range(18, 90), 950, 999, 999],
        [*range(0, 3000, 100), -100, -100],
        [*range(0, 3000, 100), -9, -9, -8],
        [*range(0, 90, 10), -9, -9],
        [*range(2000, 2050), 999, 999],
        [*range(-2050, -2000), -999, -999],
    ],
)
def test_real_spikes_stay(values):
    assert one_column(values).missing == 0


def test_a_code_that_is_plain_in_one_column_holds_in_the_others():
    rows = [f"{n},{n * 70}" for n in range(30)]
    dataset = read(" / ".join(["a,b", *rows, "-200,-200", "-200,5"]))
    assert [column.missing for column in dataset.table.columns] == [2, 1]
    (notice,) = dataset.notices
    assert (notice.column, notice.others) == ("a", ("b",)) and "3 cells" in notice.message


@pytest.mark.parametrize(
    ("code", "others", "is_code"),
    [
        (999, range(0, 800, 10), True),
        (999, range(0, 800, 100), False),
        (999, range(980), False),
        (-9, np.arange(-6, 20, 0.5), False),
    ],
)
def test_a_known_code_needs_less_of_a_gap_but_some(code, others, is_code):
    rows = [f"{n % 5 + 1},{value}" for n, value in enumerate(others)]
    first, second = read(" / ".join(["a,b", f"{code},{code}", f"{code},5", *rows])).table.columns
    assert (first.missing, second.missing) == (2, is_code)


def test_all_that_describes_a_column_is_stored(labelled):
    columns = (
        labelled([5, 1, 2, 9] * 3, AGREEMENT | {9: "Don't know"}),
        *read("t,at / " + " / ".join(f"{'x' * (n % 2)},{n}:30" for n in range(12))).table.columns,
    )
    with ZipFile(BytesIO(), "w") as archive:
        write_table(archive, "t", Table(columns))
        stored = read_table(archive, "t").columns
    assert [c.is_tick for c in stored] == [False, True, False] and stored[2].is_clock
    for old, new in zip(columns, stored, strict=True):
        assert cells(old) == cells(new)
        for name in ("type", "labels", "title", "value_labels", "missing_codes"):
            assert getattr(old, name) == getattr(new, name)
