import numpy as np
import pytest

from narm_core.table.recipe.editing import with_missing, with_name, with_type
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


def test_measurements_in_a_grid_or_in_few_combinations_are_no_frequencies():
    def is_offered(pairs, counts=None, note=""):
        counts = counts or [row * 7 % 23 for row in range(len(pairs))]
        lines = [
            f"{a},{b},{n},{note.format(a, b)}" for (a, b), n in zip(pairs, counts, strict=True)
        ]
        return "counts" in kinds(read(" / ".join(["a,b,n," + "note" * bool(note), *lines])))

    assert is_offered([(a, b) for a in "pqr" for b in "abcdefghij"], note="seen at {}{}")
    assert not is_offered([(a, b) for a in "pqr" for b in range(10)])
    assert not is_offered(list(zip("abcdef", "uvwxyz", strict=True)))
    assert not is_offered([(a, b) for a in "pq" for b in "xyz"], [0, 0, 2, 0, 1, 0])
    assert kinds(read("row,town,n / 1,Ulm,5 / 2,Kiel,90 / 3,Jena,31 / 4,Bonn,2")) == []


TENS, AGES, YEARS = [10, 20, 30, 40, 50] * 3, [*range(18, 90)], [*range(1950, 2020)]


def suspects(dataset, name="x"):
    return [n.tokens[0] for n in dataset.notices if (n.kind, n.column) == ("missing code", name)]


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([*TENS, 99, 99], ["99"]),
        ([*TENS, 97, 98, 99, 99], ["97", "98", "99"]),
        ([*AGES, -1, -5, -5], ["-5", "-1"]),
        ([*TENS, 100, 100], []),
        ([*TENS, 90, 99, 99], []),
        ([*range(1, 80), 99, 99], []),
        ([*AGES, -1], []),
        ([*AGES, -4.5, -4.5], []),
        ([*AGES, -1, -2, -3, -4, -4], []),
        ([*range(-10, 60), -20, -20], []),
        ([0, 0.2, 0.5, 0.9, -1, -1], []),
        ([*YEARS, 0.5, 0.5], []),
        ([*YEARS * 15, 0, 0, 5], []),
        ([1, 2, 3, 4, 100, 100], []),
        ([1, 2, -7, -7], []),
    ],
)
def test_which_far_values_may_be_codes(values, codes):
    assert suspects(dataset_of(values)) == codes


@pytest.mark.parametrize(
    ("code", "beside", "is_suspect"),
    [
        (-50, range(-48, 24), True),
        (-50, [-50] * 72, False),
        (-1, range(72), False),
        (500, range(428, 500), False),
    ],
)
def test_a_far_value_that_looks_like_a_code_is_suspect_in_other_columns(code, beside, is_suspect):
    pairs = [*zip(AGES, beside, strict=True), (code, code), (code, beside[5])]
    dataset = read(" / ".join(["x,y", *(f"{x},{y}" for x, y in pairs)]))
    assert (suspects(dataset), suspects(dataset, "y")) == ([str(code)], [str(code)] * is_suspect)


def test_a_possible_code_is_not_also_a_lone_value():
    assert kinds(dataset_of([*YEARS * 5, 0, 0])) == ["missing code"]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["0", "1", "2", "3+"] * 5, []),
        (["red", "blue", "7"] * 5, []),
        (["007", "012"] * 5, []),
        (["1", "2", "3"] * 2 + ["1;2", "2;3", "3;1"] * 2, ["lists"]),
        (["A", "a", "B", "b"], []),
    ],
)
def test_categories_that_are_meant_so_are_not_called_mixed_or_misspelt(words, expected):
    assert kinds(dataset_of(words)) == expected


@pytest.mark.parametrize(
    "amounts",
    [range(37_000, 49_000, 250), range(25_003, 45_000, 251), range(40_003, 70_000, 251)],
)
def test_salaries_are_not_taken_for_day_numbers(amounts):
    assert kinds(dataset_of(amounts)) == []


@pytest.mark.parametrize("codes", [[101, 1231], [20240131, 51230101], [10010101, 20240131]])
def test_codes_that_end_like_dates_are_not_taken_for_them(codes):
    assert kinds(dataset_of(codes)) == []


@pytest.mark.parametrize(
    "values",
    [
        [*range(20, 34), 250],
        [*AGES, 130],
        [*AGES, *range(1000, 1004)],
        [*AGES * 200, *range(1000, 1030)],
        [*[0] * 97, 1, 2, 50],
        [*[0] * 60, *[1] * 39, 3],
    ],
    ids=["few rows", "near", "a share of the rows", "many", "mostly zero", "small counts"],
)
def test_far_values_that_need_not_be_errors(values):
    assert "lone values" not in kinds(dataset_of(values))
