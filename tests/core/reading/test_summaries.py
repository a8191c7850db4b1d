"""Rows that come near to summing up others and are cases, and summaries that are hard to see."""

from itertools import chain

import numpy as np
import pandas as pd
import pytest

from narm_core.reading.frames import from_frame
from narm_core.reading.summaries import find_summaries
from tests.core.reading.opening import read

NUMBERS = {
    "scale": lambda rng, shape: rng.integers(1, 6, shape),
    "counts": lambda rng, shape: rng.integers(10, 900, shape),
    "sparse": lambda rng, shape: rng.integers(2, 90, shape) * (rng.random(shape) < 0.25),
    "signed": lambda rng, shape: rng.normal(0, 50, shape).round(),
    "losses": lambda rng, shape: -rng.integers(10, 900, shape),
    "tenths": lambda rng, shape: rng.normal(20, 5, shape).round(1),
    "fine": lambda rng, shape: rng.normal(20, 5, shape).round(6),
    "rising": lambda rng, shape: rng.integers(1, 90, shape).cumsum(0),
    "tens": lambda rng, shape: 10 * rng.integers(1, 90, shape),
    "doses": lambda rng, shape: rng.choice([10, 15], shape),
    "constant": lambda rng, shape: np.where(np.arange(shape[1]), 7, rng.integers(10, 99, shape)),
    "gappy": lambda rng, shape: np.where(
        rng.random(shape) < 0.1, np.nan, rng.integers(9, 99, shape)
    ),
}
LABELS = {
    "names": lambda rng, rows: [f"P{n}" for n in range(rows)],
    "some blank": lambda rng, rows: [None if n == 2 else f"P{n}" for n in range(rows)],
    "often blank": lambda rng, rows: [None if n % 3 else f"P{n}" for n in range(rows)],
    "kinds": lambda rng, rows: list(rng.choice(list("abc"), rows)),
    "days": lambda rng, rows: list(pd.date_range("2024-01-01", periods=rows)),
    "none": lambda rng, rows: [None] * rows,
}
FIGURES = {
    "sum": lambda cases: np.nansum(cases, 0).round(6),
    "rounded sum": lambda cases: np.nansum(cases, 0).round(),
    "sum before rounding": lambda cases: np.nansum(cases, 0).round(6) + 1,
    "mean": lambda cases: np.nanmean(cases, 0).round(2),
    "earlier mean": lambda cases: np.nanmean(cases[:-2], 0).round(9),
    "rough mean": lambda cases: np.nanmean(cases, 0).round(),
    "median": lambda cases: np.nanmedian(cases, 0),
    "greatest": lambda cases: np.nanmax(cases, 0),
    "copy": lambda cases: cases[-1],
}


def found_in(labels, numbers):
    frame = pd.DataFrame(np.array(numbers, float)).add_prefix("x")
    if any(labels):
        frame.insert(0, "label", labels)
    return find_summaries(from_frame(frame))


def drawn(numbers, labels, rows, columns):
    rng = np.random.default_rng(rows)
    return NUMBERS[numbers](rng, (rows, columns)), LABELS[labels](rng, rows)


# A case whose numbers are its own, or happen to be a figure of the others.
CASES = [
    ("tens", "none", 40, 3, "rough mean", False),
    ("counts", "names", 5, 5, "finer", True),
    ("doses", "none", 40, 5, "finer", False),
    ("fine", "days", 40, 5, "own", True),
    ("gappy", "kinds", 8, 4, "rough mean", False),
    ("gappy", "none", 8, 4, "copy", False),
    ("losses", "names", 5, 4, "rough mean", False),
    ("losses", "none", 12, 4, "finer", False),
    ("rising", "days", 8, 3, "rough mean", False),
    ("rising", "none", 4, 1, "rough mean", False),
    ("rising", "some blank", 4, 5, "rough mean", False),
    ("sparse", "none", 25, 5, "rough mean", False),
]


@pytest.mark.parametrize(("numbers", "labels", "rows", "columns", "last", "is_blank"), CASES)
def test_a_last_case_stays(numbers, labels, rows, columns, last, is_blank):
    cases, names = drawn(numbers, labels, rows, columns)
    cases = [
        *cases[:-1],
        {"own": lambda _: cases[-1], "finer": lambda _: cases[-1] + 0.05, **FIGURES}[last](
            cases[:-1]
        ),
    ]
    assert found_in([*names[:-1], None if is_blank else names[-1]], cases).rows == {}


BELOW = [
    ("tenths", "kinds", 4, 2, ("rounded sum",), None),
    ("constant", "none", 25, 2, ("sum", "mean"), None),
    ("counts", "names", 8, 1, ("sum before rounding",), None),
    ("gappy", "names", 4, 2, ("sum", "greatest"), None),
    ("gappy", "none", 25, 1, ("rounded sum",), "All"),
    ("scale", "none", 4, 3, ("sum", "greatest"), None),
    ("signed", "none", 4, 4, ("rounded sum",), None),
]


@pytest.mark.parametrize(("numbers", "labels", "rows", "columns", "figures", "label"), BELOW)
def test_figures_below_the_cases_are_found(numbers, labels, rows, columns, figures, label):
    cases, names = drawn(numbers, labels, rows, columns)
    below = [FIGURES[figure](cases) for figure in figures]
    names += [label and f"{label} {n}" for n in range(len(below))]
    assert list(found_in(names, [*cases, *below]).rows) == [*range(rows, len(names))]


GROUPS = [
    ("counts", "none", (5, 1, 7, 4), 3, "mean", "All"),
    ("gappy", "none", (3, 3, 3, 3), 1, "sum", "All"),
    ("losses", "kinds", (9, 12, 8), 3, "greatest", None),
    ("signed", "kinds", (4, 6), 1, "sum", None),
    ("tenths", "none", (4, 6), 2, "sum", None),
]


@pytest.mark.parametrize(("numbers", "labels", "sizes", "columns", "figure", "label"), GROUPS)
def test_figures_below_each_group_are_found(numbers, labels, sizes, columns, figure, label):
    cases, names = drawn(numbers, labels, sum(sizes), columns)
    ends = np.cumsum(sizes)
    figures = [FIGURES[figure](group) for group in np.split(cases, ends[:-1])]
    names = np.insert(np.array(names, object), ends, [label and label.format(n) for n in ends])
    found = found_in(list(names), np.insert(cases.astype(float), ends, figures, 0))
    assert sorted(found.rows) == (ends + np.arange(len(ends))).tolist()


def rows_of(*lines):
    return [line[0] for line in lines], [line[1:] for line in lines]


@pytest.fixture
def people():
    cases, names = drawn("counts", "names", 36, 3)
    return cases, [[name, *case] for name, case in zip(names, cases, strict=True)]


def test_a_total_in_the_first_row_but_not_in_a_short_list_of_names(people):
    cases, lines = people
    assert found_in(*rows_of(["All", *cases.sum(0)], *lines)).rows == {0: "total"}
    assert found_in(*rows_of(["All", *cases[:12].sum(0)], *lines[:12])).rows == {}


def test_a_first_row_is_a_mean_only_if_both_its_label_and_its_numbers_say_so(people):
    cases, lines = people
    assert found_in(*rows_of(["Ann", *cases.mean(0).round()], *lines)).rows == {}
    assert found_in(*rows_of([None, 5, 700, 31], *lines)).rows == {}


def test_below_a_total_a_row_with_gaps_is_a_figure_and_a_full_one_is_not(people):
    cases, lines = people
    total = ["Net", *cases.sum(0)]
    assert list(found_in(*rows_of(*lines, total, ["Tax", None, None, 19.5])).rows) == [36, 37]
    assert 37 not in found_in(*rows_of(*lines, total, ["Zed", 400, 31, 77])).rows


def test_only_a_last_row_that_adds_up_and_has_a_name_is_pointed_out(people):
    cases, lines = people
    total = cases[:8].sum(0)
    assert found_in(*rows_of(*lines[:8], ["All", *total])).possible == [8]
    assert found_in(*rows_of(*lines[:9])).possible == []
    assert list(found_in([None] * 9, [*cases[:8], total]).rows) == [8]
    mean = found_in(*rows_of(*lines[:12], ["Mean", *cases[:12].mean(0).round(2)]))
    assert mean.rows == {12: "statistic"}


def test_summaries_below_a_long_table():
    cases, names = drawn("counts", "names", 21_000, 2)
    assert list(found_in([*names, "All"], [*cases, cases.sum(0)]).rows) == [21_000]
    assert list(found_in([*names, None], [*cases, cases.mean(0).round(2)]).rows) == [21_000]


def test_subtotals_are_found_though_one_is_wrong(people):
    cases, lines = people
    for group in reversed(range(12)):
        lines.insert(
            3 * group + 3, [None, *cases[3 * group : 3 * group + 3].sum(0) + (group == 1) * 50]
        )
    assert sorted(found_in(*rows_of(*lines)).rows) == [3, *range(11, 48, 4)]


def test_a_case_without_a_label_is_no_subtotal_of_one_row(people):
    cases, lines = people
    groups = [[*lines[at : at + 4], [None, *cases[at : at + 4].sum(0)]] for at in range(0, 24, 4)]
    found = found_in(*rows_of(*chain(*groups), lines[30], [None, *cases[31]], *lines[32:]))
    assert sorted(found.rows) == [*range(4, 30, 5)]


def test_below_subtotals_a_short_table_has_its_total_set_aside(people):
    cases, lines = people
    first, second = (["Part", *cases[at : at + 4].sum(0)] for at in (0, 4))
    found = found_in(*rows_of(*lines[:4], first, *lines[4:8], second, ["All", *cases[:8].sum(0)]))
    assert sorted(found.rows) == [4, 9, 10]


def test_a_summary_may_hold_means_and_constants_but_few_other_numbers(people):
    cases, lines = people
    (total, *_), (_, *means) = cases.sum(0), cases.mean(0).round(2)
    assert list(found_in(*rows_of(*lines, ["All", total, *means])).rows) == [36]
    dated = [[*line, 2024, 7, 7, 7] for line in lines]
    assert list(found_in(*rows_of(*dated, [None, *cases.std(0).round(2), 2024, 7, 7, 7])).rows) == [
        36
    ]
    assert found_in(*rows_of(*dated, [None, total, 31, 850, 2024, 7, 7, 7])).rows == {}


def test_a_gap_among_the_numbers_is_no_odd_label(people):
    cases, lines = people
    assert found_in(*rows_of(*lines, ["Zed", None, None, cases[:, 2].mean().round()])).rows == {}


def test_a_case_can_equal_the_sum_of_rare_or_of_signed_values():
    names = [f"P{n}" for n in range(200)]
    assert found_in([*names[:40], None], [[57], *[[0]] * 39, [57]]).rows == {}
    changes = [[3], *([sign * size] for size in range(2, 101) for sign in (1, -1)), [3]]
    assert found_in(names, changes).rows == {}


def test_a_tiny_score_has_no_more_digits_than_the_others():
    scores = np.random.default_rng(0).normal(size=(40, 2))
    assert found_in([None] * 41, [*scores, [1 / 7000, 1 / 9000]]).rows == {}


@pytest.mark.parametrize("text", ["a,b / 0,0 / 1,1", "k,a,b / p,0,0 / q,, / r,, / s,1,1"])
def test_a_last_row_of_ones_counts_nothing(text):
    assert read(text).table.rows == text.count(" / ")


@pytest.mark.parametrize(
    "text", ["k,n / a,2 / b,3 / a,1 / b,1 / ,7", "a,b / x,x / x, / ,x / x,x / 3,3"]
)
def test_no_last_row_is_set_aside_where_the_user_skips_none(text):
    assert (read(text).table.rows, read(text, skip_last=0).table.rows) == (4, 5)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("least", [-1, 0.5])
def test_the_largest_numbers_open_without_a_warning(least):
    numbers = np.random.default_rng(0).uniform(least, 1, (60, 2)) * 1e149
    dataset = read(pd.DataFrame(numbers, columns=["a", "b"]).to_csv(index=False))
    assert dataset.table.column("a").values.tolist() == numbers[:, 0].tolist()
    assert (dataset.notices, dataset.design.line) == ((), "60 independent rows")


@pytest.mark.parametrize("size", [70, 7_000])
@pytest.mark.parametrize("label", [None, "All"])
def test_subtotals_in_a_long_table(size, label):
    cases, names = drawn("counts", "kinds", 21_000, 3)
    ends = np.arange(size, 21_001, size)
    sums = [group.sum(0) for group in np.split(cases, ends[:-1])]
    names = np.insert(np.array(names, object), ends, label)
    found = found_in(list(names), np.insert(cases, ends, sums, 0))
    assert sorted(found.rows) == (ends + np.arange(len(ends))).tolist()
