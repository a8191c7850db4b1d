import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from narm_core.counting.ranks import RankCache, rank
from narm_core.table.table import Column
from tests.support import awkward_table


@given(st.integers(0, 10_000), st.sampled_from([3, 50, 1000]))
def test_ranks_agree_with_numpy_unique(seed, rows):
    for column in awkward_table(seed, rows).columns:
        ranks, known = rank(column), column.values[column.known]
        values, counts = np.unique(known, return_counts=True)
        assert ranks.values.tolist() == values.tolist()
        assert np.diff(ranks.starts).tolist() == counts.tolist()
        assert column.values[ranks.order].tolist() == sorted(known)
        assert ranks.values[ranks.levels[column.known]].tolist() == known.tolist()
        assert (ranks.levels[~column.known] == -1).all()


def test_a_column_is_ranked_once():
    cache = RankCache(awkward_table())
    assert cache["tied"] is cache["tied"]


@given(st.lists(st.floats(allow_infinity=False), min_size=1), st.integers(0, 10_000))
def test_any_numbers_sort_rightly_however_little_they_differ(numbers, seed):
    rng = np.random.default_rng(seed)
    values = rng.choice(numbers, 200)
    for _ in range(3):
        values = np.where(rng.random(200) < 0.5, np.nextafter(values, 0), values)
    ranks = rank(Column("x", "numeric", values))
    known = ~np.isnan(values)
    assert ranks.values.tolist() == np.unique(values[known]).tolist()
    assert ranks.values[ranks.levels[known]].tolist() == values[known].tolist()
    assert sorted(ranks.order) == np.flatnonzero(known).tolist()


def test_past_its_limit_the_cache_forgets_the_column_asked_for_longest_ago():
    table = awkward_table()
    cache, (first, second, third, *_) = RankCache(table), (c.name for c in table.columns)
    cache.most_kept = 2
    kept, forgotten = cache[first], cache[second]
    assert cache[first] is kept and cache[third] is cache[third] and cache[first] is kept
    assert cache[second] is not forgotten
    assert cache[second].order.tolist() == forgotten.order.tolist()


@given(st.integers(0, 10_000), st.integers(1, 300))
def test_values_that_differ_only_in_their_last_bits_are_sorted(seed, rows):
    random = np.random.default_rng(seed)
    near = random.choice([0.0, -0.0, 1.0, -1.0, 1e308], rows)
    last_bits = random.integers(0, 4 * rows, rows) * random.integers(0, 2, rows)
    values = (near.view(np.int64) + last_bits).view(np.float64)
    ranks = rank(Column("x", "numeric", values))
    assert values[ranks.order].tolist() == sorted(values)
    assert ranks.values.tolist() == np.unique(values).tolist()


@given(st.integers(0, 10_000), st.sampled_from([3, 254, 255, 256, 510, 1000]))
def test_the_rows_between_two_values_and_the_mean_ranks_agree_with_plain_ones(seed, rows):
    rng = np.random.default_rng(seed)
    for column in awkward_table(seed, rows).columns:
        ranks, values = rank(column), np.where(column.known, column.values, np.nan)
        middles = (pd.Series(values).rank() - 0.5) / column.known.sum()
        assert np.allclose(ranks.middles(), middles.fillna(0.5))
        for low, high in rng.choice([-np.inf, 0.3, np.inf, *rng.choice(ranks.values, 6)], (20, 2)):
            assert (ranks.rows_between(low, high) == ((values >= low) & (values <= high))).all()
