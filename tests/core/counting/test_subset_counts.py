import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from narm_core.counting import subset_index
from narm_core.counting.ranks import rank
from narm_core.counting.scratch import Scratch
from narm_core.counting.subset_counts import count_inside
from narm_core.counting.subset_index import Subset, index_subsets
from narm_core.stopping import Stop
from narm_core.table.table import Column

USED = Scratch()
"""Each index is built over what the last one left."""


def check_against_masks(seed, rows, width):
    """Subsets over all the columns, the first few and the others, as a template has them."""
    rng = np.random.default_rng(seed)
    values = np.round(rng.normal(size=(width, rows)) * rng.choice([1, 30, 1e6], (width, 1)))
    values[:, 1:][rng.random((width, rows - 1)) < 0.03] = np.nan
    ranks = [rank(Column("x", "numeric", column)) for column in values]
    known, middle = ~np.isnan(values).any(axis=0), int(rng.integers(width + 1))
    subsets = [
        Subset(known & (rng.random(rows) < rng.choice([0, 0.4, 1], p=[0.1, 0.6, 0.3])), columns)
        for columns in (range(width), range(middle), range(middle, width))
    ]
    index = index_subsets(ranks, subsets, Stop(), USED)
    ends = np.array([[len(column.values) - 1] for column in ranks])
    for _ in range(25):
        # Mostly wide, often to a column's very end, and now and then empty.
        box = np.rint(rng.uniform([-0.2, 0.4], [0.5, 1.2], (width, 2)).clip(0, 1) * ends)
        box = box.astype(np.int32)
        for number, subset in enumerate(subsets):
            inside = subset.rows.copy()
            for column in subset.columns:
                low, high = ranks[column].values[box[column]]
                inside &= (values[column] >= low) & (values[column] <= high)
            assert count_inside(index, number, box) == np.count_nonzero(inside)


@pytest.mark.parametrize("width", [1, 2, 3, 4, 5, 6, 8])
@given(st.integers(0, 10_000), st.sampled_from([1, 63, 64, 65, 255, 256, 257, 1024, 3000]))
def test_counts_equal_numpy_masks(width, seed, rows):
    check_against_masks(seed, rows, width)


@given(st.integers(0, 10_000), st.sampled_from([7, 64, 100, 3000]))
def test_counts_stay_exact_when_memory_allows_few_cuts(seed, rows):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(subset_index, "BITMAP_BUDGET", 1)
        check_against_masks(seed, rows, 4)


@pytest.mark.parametrize("width", [2, 3, 4])
def test_counts_stay_exact_on_a_long_table(width):
    check_against_masks(1, 300_000, width)
