import numpy as np
import pytest

from narm_core.table.table import Column
from narm_ui.data.distribution import BINS, distribution_of
from narm_ui.data.sorting import sorted_rows


def numeric(values):
    return Column("x", "numeric", np.array(values, float))


@pytest.mark.parametrize(
    "values",
    [
        [7, 7],
        [1e-9, 3e-9, np.nan],
        [1e12, 1e12 + 0.001],
        [-1e150, 0.5, 1e150],
        [np.nan, 0, 1e150],
    ],
)
def test_every_known_value_is_in_exactly_one_bin(values):
    counts, starts, _ = distribution_of(numeric(values))
    edges = [*starts, np.inf]
    assert counts.tolist() == [
        sum(edges[place] <= value < edges[place + 1] for value in values)
        for place in range(len(counts))
    ]
    assert counts.sum() == np.isfinite(values).sum()
    assert len(counts) <= BINS


def test_evenly_spread_whole_numbers_give_even_bars():
    assert distribution_of(numeric(range(30))).counts.tolist() == [2] * 15


def test_an_empty_column_has_no_bars():
    assert not len(distribution_of(numeric([np.nan])).counts)


def test_labels_sort_as_numbers_then_as_words_with_missing_cells_last():
    column = Column("k", "categorical", np.array([-1, 0, 1, 2, 3], np.int32), ("10", "9", "B", "a"))
    assert distribution_of(column).counts.tolist() == [1, 1, 1, 1]
    assert sorted_rows(column, False).tolist() == [2, 1, 4, 3, 0]
    assert sorted_rows(column, True).tolist() == [3, 4, 1, 2, 0]
    assert sorted_rows(column, False, np.array([0, 3, 4])).tolist() == [4, 3, 0]


def test_a_skewed_column_is_binned_on_a_log_scale():
    values = np.append(np.random.default_rng(0).lognormal(5, 2, 990), np.zeros(10))
    spread = distribution_of(Column("pay", "numeric", values))
    assert (spread.is_log, spread.counts.sum(), spread.counts[0]) == (True, 1000, 10)
    assert spread.counts.max() < 200
