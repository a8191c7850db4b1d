"""A cell is changed only where the values leave no doubt, and never in silence."""

from dataclasses import replace

import numpy as np
import pytest

from narm_core.reading.collecting import from_values
from narm_core.reading.column_types import typed_table
from narm_core.table.dataset import Dataset
from narm_core.table.options import ReadOptions
from narm_core.table.recipe.editing import with_missing, with_type
from narm_core.table.settling import with_values_back, with_zeros
from narm_core.table.value_labels import with_value_labels
from tests.core.reading.opening import cells, one_column, read

PRICES = [9, 12, 15, 19, 25, 29] * 5
COUNTS = [0] * 20 + [1] * 25 + [2] * 15 + [3] * 8 + [4] * 3 + [5]
HOURS = [str(n) for n in range(4, 40)]


def table(**columns):
    rows = zip(*columns.values(), strict=True)
    return read("\n".join("|".join(map(str, row)) for row in [columns, *rows]))


def beside_a_key(words):
    return table(x=words, k=[f"k{row % 2}" for row in range(len(words))])


def kinds(dataset):
    return [notice.kind for notice in dataset.notices]


@pytest.mark.parametrize("others", [["EMEA", "APAC", "LATAM"], ["Europe", "Asia"], ["EU", "AS"]])
def test_a_common_na_is_a_region_until_the_user_says_otherwise(others):
    dataset = table(x=["NA", *others] * 10, sales=range(100, 110 + 10 * len(others)))
    (notice,) = dataset.notices
    assert (dataset.table.column("x").missing, notice.kind) == (0, "maybe missing")
    settled = with_missing(dataset, "x", notice.tokens)
    assert (settled.table.column("x").missing, settled.notices) == (10, ())


@pytest.mark.parametrize("word", ["NA", "n/a", "-", "?", "#N/A"])
@pytest.mark.parametrize("rows", [30, 30_000])
def test_every_emptied_cell_is_counted_and_comes_back(word, rows):
    dataset = table(
        x=[word, "2.5", "3.5"] * (rows // 3),
        y=["", "4", word, "7", "5", "6"] * (rows // 6),
        k=["male", word, "female"] * (rows // 3),
    )
    words, numbers = dataset.notices
    assert f'{rows // 3:,} cells with "{word}" in column "k"' in words.message
    assert f'{rows // 2:,} cells with "{word}" in columns "x", "y"' in numbers.message
    back = with_values_back(dataset, "xyk")
    assert word in back.table.column("k").labels
    assert cells(back.table.column("y"))[:3] == ["", "4", word]
    assert kinds(back) == ["strays", "strays"]


def test_none_among_counts_is_noticed_and_can_be_zero():
    dataset = beside_a_key(["none", "1", "2", "3", "5"] * 8)
    (notice,) = dataset.notices
    assert (notice.kind, len(notice.rows)) == ("maybe zero", 8)
    zeros = with_zeros(dataset, "x", notice.tokens)
    assert (zeros.table.column("x").values[0], zeros.notices) == (0, ())


@pytest.mark.parametrize(
    ("values", "value"), [(PRICES, 99), (PRICES, 999), (PRICES, -100), (COUNTS, 99)]
)
def test_a_possible_amount_stays_with_a_notice(values, value):
    dataset = beside_a_key([*values, *[value] * 4])
    (notice,) = dataset.notices
    assert dataset.table.column("x").missing == 0
    assert (notice.kind, notice.tokens) == ("missing code", (str(value),))


def test_a_possible_amount_is_a_code_where_another_column_has_it():
    both = table(x=[*PRICES, 99, 99], y=[99, 99, *PRICES]).table
    assert [column.missing for column in both.columns] == [2, 2]


def test_a_small_negative_number_is_a_code_in_the_rows_of_another_code():
    spread = [round(0.2 + n / 100, 2) for n in range(30)]
    both = table(x=[-9.99] * 5 + spread, y=[-0.99] * 5 + spread)
    assert both.table.column("y").missing_codes == (-0.99,)
    apart = table(x=[-9.99] * 5 + spread, y=spread + [-0.99] * 5)
    assert apart.table.column("y").missing == 0
    assert ("missing code", "y") in [(notice.kind, notice.column) for notice in apart.notices]


@pytest.mark.parametrize("odd", ["7 d", "97.8 F", "30 s", "2 (h)"])
def test_a_letter_that_may_be_a_unit_makes_a_stray(odd):
    dataset = beside_a_key([*HOURS, odd, odd])
    assert (dataset.table.column("x").missing, kinds(dataset)) == (2, ["strays"])


def test_such_a_letter_is_a_flag_in_a_file_with_other_flags():
    assert one_column([*HOURS, "7 d", "8 b"]).values[-2:].tolist() == [7, 8]


def test_pairs_beside_decimal_points_stay_as_typed_and_can_be_numbers():
    dataset = table(x=["1", "3", "1,4", "2,3"] * 5, y=np.arange(20) + 0.5)
    assert (cells(dataset.table.column("x"))[2], kinds(dataset)) == ("1,4", ["maybe decimals"])
    assert with_type(dataset, "x", "numeric").table.column("x").values[2] == 1.4


def test_numbers_that_name_things_keep_their_lettered_fellows():
    assert cells(one_column([*HOURS[:14], "C", "D"]))[-2:] == ["C", "D"]
    assert one_column([*HOURS[:14], "C", "D"]).missing == 0


@pytest.mark.parametrize("huge", ["1e200", "-1.7e+308"])
def test_numbers_too_large_to_square_are_set_aside_with_a_notice(huge):
    dataset = beside_a_key([*HOURS, huge])
    (notice,) = dataset.notices
    assert dataset.table.column("x").extent == (4, 39)
    assert "1e+150" in notice.message
    assert float(notice.tokens[0]) == float(huge)


def test_words_that_a_file_declares_missing_are_counted_and_come_back():
    written = replace(from_values("x", ["a", "b", "z", "z"]), missing_words=("z",))
    labelled = with_value_labels(written, {"z": "Refused"}, "nominal")
    dataset = Dataset("survey", typed_table([labelled], ReadOptions()))
    assert '2 cells with "Refused"' in dataset.notices[0].message
    assert dataset.table.column("x").missing == 2
    assert cells(with_values_back(dataset, "x").table.column("x"))[-1] == "Refused"
