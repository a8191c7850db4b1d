import numpy as np
import pandas as pd
import pytest

from narm_core.stats.binning import bands_of, calendar_columns
from tests.support import table_of

DAY = 86_400


def labels(values, most, bounds=(None, None)):
    return bands_of(table_of(x=values).columns[0], most, bounds).labels


def test_every_month_has_a_level_of_its_own():
    (day,) = table_of(day=pd.date_range("2020-01-01", periods=800)).columns
    month = calendar_columns(day)[-1]
    assert bands_of(month, 8).labels[:3] == ("Jan", "Feb", "Mar")


def test_dates_are_cut_where_a_year_begins():
    days = pd.date_range("2018-02-10", "2022-01-20")
    assert labels(days, 2) == ("before 2020-01-01", "from 2020-01-01")


@pytest.mark.parametrize(("hours", "cut"), [(4800, "2020-01-03"), (96, "2020-01-03 07:00:00")])
def test_a_rule_s_time_of_day_is_shown_only_in_a_short_series(hours, cut):
    moments = pd.date_range("2020-01-01", periods=hours, freq="h")
    assert labels(moments, 2, (moments[55].timestamp(), None))[0] == f"before {cut}"


def test_small_whole_numbers_are_counts_and_large_ones_are_amounts():
    assert labels(np.arange(300), 3)[1] == "100 to 199"
    assert labels(np.arange(300) * 107, 3)[1] == "10000 to <20000"


@pytest.mark.parametrize(("ends", "cut"), [((-42, 58), "0"), ((26, 46), "35")])
def test_a_cut_moves_to_zero_or_to_a_five(ends, cut):
    assert labels(np.linspace(*ends, 500), 2) == (f"< {cut}", f"≥ {cut}")


def test_values_that_differ_only_in_a_late_digit_keep_it():
    assert labels([1.0000001, 1.0000002, 2.0000001] * 9, 3) == ("1.0000001", "1.0000002", "2")


def test_of_many_labels_both_ends_are_named_however_lopsided():
    codes = np.arange(1000) % 20
    outcome = np.where(codes < 8, 10.0 + codes, -codes / 100)
    (column,) = table_of(x=[f"n{code:02}" for code in codes]).columns
    assert {"n07", "n19"} <= set(bands_of(column, 4, outcome=outcome).labels)


def test_a_cut_at_a_long_value_is_written_short():
    values = np.log([1] * 400 + [*range(2, 12)] * 60)
    assert labels(values, 3)[1].startswith("0.693 to ")


def test_an_upper_bound_belongs_to_the_range_below_it():
    values = np.arange(10, 70) / 10
    bands = bands_of(table_of(x=values).columns[0], 3, (None, 1.9))
    assert bands.labels == ("≤ 1.9", ">1.9 to <5", "≥ 5")
    assert np.array_equal(bands.of_row == 0, values <= 1.9)


@pytest.mark.parametrize("seed", range(20))
def test_each_value_meets_the_label_of_its_own_range_and_no_other(seed):
    random = np.random.default_rng(seed)
    values = (random.lognormal(size=300) * 10).round(seed % 3)
    low, high = np.sort(random.choice(values, 2)).tolist()
    bands = bands_of(table_of(x=values).columns[0], 6, (low, high))
    signs = {"<": np.less, "≤": np.less_equal, ">": np.greater, "≥": np.greater_equal}
    for number, label in enumerate(bands.labels):
        ends = (
            [label] if label[0] in signs and " to " not in label else (label.split(" to ") * 2)[:2]
        )
        tests = [
            signs[end[0]](values, float(end[1:]))
            if end[0] in signs
            else signs[s](values, float(end))
            for end, s in zip(ends, "≥≤", strict=False)
        ]
        assert np.array_equal(np.all(tests, axis=0), bands.of_row == number), label
    inside = (values >= low) & (values <= high)
    assert set(bands.of_row[inside]).isdisjoint(bands.of_row[~inside])
