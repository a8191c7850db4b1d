import numpy as np
import pytest

from narm_core.table.editing import with_missing, with_name, with_type
from tests.core.reading.opening import read


def dataset_of(words, name="x"):
    return read(f"{name},k\n" + "".join(f"{word},a\n" for word in words))


def kinds(dataset):
    return [notice.kind for notice in dataset.notices]


def test_strays_name_their_cells_and_can_be_settled():
    dataset = with_name(dataset_of([6, 7.5, "<5", 8, 9, "n.d."]), "x", "level")
    (notice,) = dataset.notices
    assert (notice.column, notice.rows.tolist(), notice.tokens) == ("level", [2, 5], ("<5", "n.d."))
    assert '"<5", "n.d." in rows 3, 6' in notice.message
    assert with_missing(dataset, "x", notice.tokens).notices == ()


@pytest.mark.parametrize(
    ("values", "code"),
    [
        ([*range(18, 90), -1, -1], "-1"),
        ([*range(1950, 2020), 0, 0], "0"),
    ],
)
def test_a_lone_far_value_that_repeats_is_pointed_out(values, code):
    dataset = dataset_of(values)
    notice = dataset.notices[0]
    assert (notice.kind, notice.tokens[0]) == ("missing code", code)
    settled = with_missing(dataset, "x", [notice.tokens[0] for notice in dataset.notices])
    assert settled.table.column("x").missing == sum(len(n.rows) for n in dataset.notices) >= 2
    assert settled.notices == ()


@pytest.mark.parametrize(
    "values",
    [
        [*range(1, 100), 99, 99],
        [0] * 50 + [*range(150, 800, 50)],
        [*range(-5, 6)] * 3,
        [-1, 0, 1] * 9,
        [-2, 0, 2] * 9,
        [10, 20] * 9,
        [0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 1, 1],
        [-10, 0, 10, 20] * 9,
        np.round(np.random.default_rng(0).lognormal(size=500), 1),
    ],
)
def test_ordinary_columns_get_no_notice(values):
    assert dataset_of(values).notices == ()


def test_numbers_among_many_words_never_turn_into_categories_silently():
    dataset = dataset_of(["1", "2", "some"] * 5)
    assert kinds(dataset) == ["mixed"]
    assert kinds(with_type(dataset, "x", "numeric")) == ["strays"]
    assert kinds(with_type(dataset, "x", "text")) == []


def test_dates_that_were_not_read_as_dates():
    assert kinds(dataset_of(["03/04/05", "06/07/08"])) == ["unclear dates"]
    assert kinds(dataset_of([45306, 45325], "Start date")) == []
    assert kinds(dataset_of(range(45306, 45346))) == ["date numbers"]
    assert kinds(dataset_of([20240131, 20240215])) == ["date numbers"]
    assert kinds(dataset_of([20240131, 20241315])) == []


@pytest.mark.parametrize("form", ["{:02}:30", "{}:30:00", "{}:30 pm"])
def test_times_can_be_mined_as_hours(form):
    dataset = dataset_of(map(form.format, range(1, 12)))
    hours, first = dataset.table.column("x"), 13.5 if "pm" in form else 1.5
    assert hours.is_clock and hours.values.tolist() == [first + n for n in range(11)]
    assert hours.cell(0) == ("13:30" if "pm" in form else "01:30") and dataset.notices == ()


def test_spellings_of_one_value():
    (notice,) = dataset_of(["male", "Male", "male", "female"]).notices
    assert (notice.kind, notice.rows.tolist()) == ("spellings", [1])


def test_hours_written_with_dots_are_times():
    dataset = with_type(dataset_of(f"{hour:02}.00.00" for hour in range(24)), "x", "numeric")
    assert dataset.table.column("x").values.tolist() == list(range(24))


def test_a_table_of_frequencies_is_pointed_out():
    text = "sex,ill,n / f,no,90 / f,yes,10 / m,no,70 / m,yes,{}"
    (notice,) = read(text.format(0)).notices
    assert (notice.kind, notice.column) == ("counts", "n")
    assert (
        kinds(read(text.format(2.5))) == kinds(read(text.replace("f,yes", "f,no").format(9))) == []
    )


@pytest.mark.parametrize("form", ["{a},{b},{n}", "{n},{b},{a}", "{row},{a},{b},{n}"])
@pytest.mark.parametrize("levels", ["wxyz", "1234"])
def test_a_table_of_frequencies_is_offered_as_counted_rows(form, levels):
    def counts(pairs, least=0):
        lines = [
            form.format(row=row, a=a, b=b, n=least + row * 7 % 23)
            for row, (a, b) in enumerate(pairs, 1)
        ]
        notices = read(" / ".join([form.format(row="row", a="a", b="b", n="n"), *lines])).notices
        return [notice.column for notice in notices if notice.kind == "counts"]

    pairs = [(a, b) for a in "pqr" for b in levels]
    assert counts(pairs) == counts(pairs[2:]) == ["n"]
    assert counts(pairs * 2) == counts(pairs, least=100) == []
