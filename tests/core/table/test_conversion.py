"""What a change of type makes of a column's cells."""

import pytest

from narm_core.errors import InputError
from narm_core.table.conversion import converted
from narm_core.table.options import ReadOptions
from narm_core.table.questions import UnclearFile
from tests.core.reading.opening import cells, one_column


def as_type(column, type, **options):
    return converted(column, type, ReadOptions(**options))


@pytest.mark.parametrize(
    ("numbers", "dates"),
    [
        ([30500, 36000], ["1983-07-03", "1998-07-24"]),
        ([45306.5, 60000], ["2024-01-15 12:00:00", "2064-04-08"]),
        ([1999, 2024], ["1999-01-01", "2024-01-01"]),
        ([20240131, 19991224], ["2024-01-31", "1999-12-24"]),
        ([1_704_067_200, 946_684_800], ["2024-01-01", "2000-01-01"]),
    ],
)
def test_numbers_become_the_dates_that_fit_their_size(numbers, dates):
    assert cells(as_type(one_column(numbers), "date")) == dates


@pytest.mark.parametrize(
    "numbers", [[5, 40000], [40000, 90000], [2024, 5000], [20240131, 20241301], [2e12, 3e12]]
)
def test_other_numbers_are_refused_as_dates(numbers):
    with pytest.raises(InputError, match="cannot be a date"):
        as_type(one_column(numbers), "date")


@pytest.mark.parametrize(
    ("words", "type", "option", "first"),
    [
        (["1,234", "2,345"], "numeric", {"decimal": ","}, "1.234"),
        (["03/04/2024", "05/06/2024"], "date", {"day_first": False}, "2024-03-04"),
        (["24-01-02", "24-02-28", "24-03-15"], "date", {"day_first": "year"}, "2024-01-02"),
    ],
)
def test_unclear_words_are_a_question_here_too(words, type, option, first):
    column = one_column(words, categorical=("x",))
    with pytest.raises(UnclearFile):
        as_type(column, type)
    assert as_type(column, type, **option).cell(0) == first


@pytest.mark.parametrize(
    ("words", "numbers"),
    [(["1.234", "2.345"], ["1.234", "2.345"]), (["1,234", "2,5"], ["1.234", "2.5"])],
)
def test_the_words_or_else_custom_give_the_decimal_mark(words, numbers):
    assert cells(as_type(one_column(words, categorical=("x",)), "numeric")) == numbers


def test_ticks_become_0_and_1_and_ordered_numbers_stay_themselves():
    assert cells(as_type(one_column(["x", ""] * 2), "numeric")) == ["1", "0"] * 2
    ordered = as_type(one_column([10, 30, 20]), "ordinal")
    assert cells(as_type(ordered, "numeric")) == ["10", "30", "20"]


def test_bands_that_were_kept_as_typed_get_their_order():
    column = one_column(["10-19", "<5", "5-9"], categorical=("x",))
    assert column.type == "categorical"
    assert as_type(column, "ordinal").labels == ("<5", "5-9", "10-19")
