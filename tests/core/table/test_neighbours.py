"""Gaps in a series, and what happens within the next rows or hours."""

import numpy as np
import pandas as pd
import pytest

from narm_core.table.dataset import Dataset
from narm_core.table.design.model import DesignChoice
from narm_core.table.formulas.upgrading import upgraded_formula
from narm_core.table.recipe.editing import with_row_meaning
from narm_core.table.recipe.preparing import with_computed
from tests.core.reading.opening import cells
from tests.support import table_of

DAYS = pd.date_range("2024-01-01", periods=400)
HOURS = pd.date_range("2024-01-01", periods=600, freq="h")


def computed(formula, unit=None, /, **columns):
    dataset = with_row_meaning(Dataset("t", table_of(**columns)), DesignChoice(unit, "at"), "")
    return with_computed(dataset, "new", formula)


def without_next(at, formula="next(x)"):
    column = computed(formula, at=at, x=np.arange(len(at)) + 0.5).table.column("new")
    return np.flatnonzero(~column.known).tolist()[:-1]


@pytest.mark.parametrize(
    ("at", "gaps"),
    [
        ([*DAYS[:30], *DAYS[210:240]], [29]),
        (DAYS[:9].delete(4), [3]),
        (DAYS[DAYS.day_of_week < 5], []),
        (DAYS[DAYS.day_of_week < 5].delete(range(10, 15)), [9]),
        (HOURS[(HOURS.hour > 8) & (HOURS.hour < 17) & (HOURS.day_of_week < 5)].delete(3), [2]),
        (pd.date_range("2020-01-01", periods=40, freq="MS").delete(7), [6]),
        ([1990, 1991, 1992, 1993, 2000, 2001], [3]),
        (DAYS[[0, 3, 40, 47, 200, 399]], []),
    ],
)
def test_next_stops_at_a_gap_but_not_at_a_weekend_or_between_irregular_visits(at, gaps):
    assert without_next(at) == gaps
    assert without_next(at, 'next(x, 1, "across gaps")') == []
    assert without_next(at, upgraded_formula("next(x)")) == []


def test_no_function_reaches_over_a_gap_and_a_note_says_so():
    formula = "count(previous(x), change(x), moving_mean(x, 2))"
    dataset = computed(formula, at=DAYS[[0, 1, 2, 90, 91]], x=[1, 2, 3, 4, 5])
    assert cells(dataset.table.column("new")) == list("03303")
    assert "1 gap" in dataset.remarks[0]


def test_previous_is_the_same_stations_though_the_file_is_sorted_by_date():
    rng = np.random.default_rng(0)
    temp = (np.tile([0, 10, 20, 30], 200) + rng.normal(size=800)).round(2)
    table = table_of(date=DAYS[:200].repeat(4), station=list("abcd") * 200, temp=temp)
    previous = with_computed(Dataset("t", table), "new", "previous(temp)").table.column("new")
    np.testing.assert_array_equal(previous.values, [np.nan] * 4 + [*temp[:-4]])


@pytest.mark.parametrize("seed", range(3))
def test_within_next_agrees_with_a_search_row_by_row(seed):
    rng = np.random.default_rng(seed)
    frame = pd.MultiIndex.from_product([list("pq"), HOURS[:60]], names=["unit", "at"]).to_frame(
        False
    )
    frame = frame.assign(event=(rng.random(120) < 0.08) + 0).sample(110, random_state=seed)
    by_time, by_rows = [], []
    for _, row in frame.iterrows():
        later = frame[(frame["unit"] == row["unit"]) & (frame["at"] > row["at"])].sort_values("at")
        hours = ((later["at"] - row["at"]) / pd.Timedelta("1h")).to_numpy()
        events = later["event"].to_numpy()
        is_watched = (hours >= 5).any() and (hours <= 5).any()
        by_time.append("yes" if events[hours <= 5].any() else "no" if is_watched else "")
        run = events[hours == np.arange(1, len(hours) + 1)][:5]
        by_rows.append("yes" if run.any() else "no" if len(run) == 5 else "")
    for formula, expected in (("event, 5, 'hours'", by_time), ("event = 1, 5", by_rows)):
        dataset = computed(f"within_next({formula})", "unit", **frame)
        assert cells(dataset.table.column("new")) == expected


def test_in_a_log_of_events_a_quiet_span_is_a_no():
    log = {"who": list("aaabb"), "at": DAYS[[0, 4, 50, 20, 99]], "x": [1] * 5}
    dataset = computed('within_next(true, 1, "week")', "who", **log)
    assert cells(dataset.table.column("new")) == ["yes", "no", "no", "no", ""]
