import numpy as np
import pandas as pd
import pytest

from narm_core.conditions import Interval
from narm_core.inspecting.carrying import most_alike
from narm_core.inspecting.rates import rates_along
from narm_core.inspecting.ruler import Ruler, is_skewed
from narm_core.inspecting.spread import Split, sample_rows, shown_slots, telling_first
from narm_core.rules.rule import Counts, Rule
from narm_core.table.dataset import Dataset
from tests.support import table_of


def column_of(values):
    return table_of(x=values).columns[0]


def test_the_thin_tail_of_a_long_table_makes_no_spike_in_the_rate():
    rows = np.array([5000, 5000, 20, 20])
    _, rates = rates_along(Split(rows, np.array([50, 50, 0, 2])))
    assert rates.max() < 0.02


@pytest.mark.parametrize("values", [np.arange(50) * 1e-320, 1 + np.arange(50) * 1e-15])
def test_values_too_small_or_too_alike_to_draw_are_spread_along_the_axis(values):
    assert np.ptp(Ruler(column_of(values)).places(values).astype(np.float32)) > 0.5


def test_the_ticks_of_a_long_series_are_whole_days():
    ticks = Ruler(column_of(pd.date_range("2020-01-01", periods=32))).ticks(8, [])
    assert [len(tick.text) for tick in ticks] == [len("2020-01-01")] * 3


def test_a_column_of_nearly_all_zeros_gets_no_log_axis():
    assert not is_skewed(column_of([0.0] * 950 + [*np.linspace(1, 99, 50)]))


def test_thinning_leaves_the_few_exceptions_to_be_seen():
    assert len(sample_rows(np.arange(100_000) < 12, 0.02)) == 12


def test_a_few_labels_keep_their_order_and_of_many_the_others_keep_some_bars():
    assert shown_slots(column_of(list("abbccc")), [2], 12) == [0, 1, 2]
    many = column_of([f"n{n % 40:02}" for n in range(400)])
    assert np.count_nonzero(np.array(shown_slots(many, range(30), 12)) >= 30) == 6


def test_a_scatter_plot_starts_on_columns_with_many_values():
    sex, age, level = table_of(
        sex=list("mf") * 100, age=np.arange(200) / 3, y=np.arange(200) / 7
    ).columns
    assert telling_first([sex, age], [level]) == [age, level, sex]


def test_a_table_with_few_of_the_rules_columns_is_not_offered_for_a_trial():
    def dataset(names):
        return Dataset(names, table_of(**dict.fromkeys(names, np.arange(9) / 2)))

    a, b, c = (Interval(name, 1.0, None) for name in "abc")
    rules, own = [Rule(((a, b),), ((c,),), Counts(9, 7, 7, 7, 9))], dataset("abc")
    assert most_alike(rules, own, [dataset("ax")]) is None
    assert most_alike(rules, own, [dataset("ax"), dataset("ab")]).name == "ab"
