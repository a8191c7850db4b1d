from hypothesis import given
from hypothesis import strategies as st

from narm_core.conditions import Interval
from narm_core.counting.ranks import RankCache
from narm_core.counting.rowsets import RowSets, row_set
from narm_core.rules.matching import condition_rows
from tests.support import awkward_table

TABLE = awkward_table(rows=40_000)
RANKS = RankCache(TABLE)
SETS = RowSets(TABLE, RANKS)
BOUNDS = st.none() | st.integers(-6, 6).map(float) | st.floats(-6, 6)


@given(st.sampled_from(["tied", "gappy", "tiny"]), BOUNDS, BOUNDS)
def test_an_intervals_rows_are_those_of_a_comparison_of_values(name, low, high):
    interval = Interval(RANKS[name].column.name, low, high)
    assert SETS.of_condition(interval) == row_set(condition_rows(TABLE, interval))
