import numpy as np
import pandas as pd
import pytest

from benchmarks import dependent
from narm_core.conditions import DatePart, Interval
from narm_core.design import series
from tests.core.design.helpers import ROWS, false_alarms, p_value, verdict


@pytest.mark.parametrize("process", dependent.PROCESSES[1:], ids=lambda process: process.__name__)
def test_unrelated_series_fool_the_test_no_more_than_its_level(process):
    def draw(rng):
        a, y = process(rng, ROWS, 2).T
        return a >= np.median(a), y

    assert false_alarms(draw, 0.05, 60, in_order=True) <= 2


def test_one_step_that_two_series_share_is_no_evidence():
    later = np.arange(ROWS) >= 333
    outcome = later + np.random.default_rng(0).normal(0, 0.01, ROWS)
    assert p_value(later, outcome, in_order=True) > 0.002


def test_a_time_that_does_not_matter_costs_little():
    rng = np.random.default_rng(0)
    group = rng.random(ROWS) < 0.3
    outcome = rng.normal(size=ROWS) + 0.6 * group
    assert p_value(group, outcome, in_order=True) < p_value(group, outcome) ** 0.5 < 1e-3


def test_a_link_from_row_to_row_shows_through_a_slow_drift():
    rng = np.random.default_rng(0)
    a, drift = dependent.noisy_walks(rng, 4000, 1)[:, 0], dependent.walks(rng, 4000, 1)[:, 0]
    group = a - pd.Series(a).rolling(300, min_periods=1).mean().to_numpy() > 0
    assert p_value(group, 0.1 * drift + 3 * group, in_order=True) < 1e-4


def test_rows_at_one_time_are_compared_with_each_other_in_any_order():
    rng = np.random.default_rng(0)
    time = np.repeat(np.arange(60), 10)
    group = dependent.walks(rng, 60, 1)[time, 0] + 3 * rng.normal(size=ROWS) > 0
    outcome = dependent.walks(rng, 60, 1)[time, 0] / 3 + group + rng.normal(size=ROWS)
    found, order = p_value(group, outcome, time=time), rng.permutation(ROWS)
    assert found < 1e-3
    assert 0.1 < p_value(group[order], outcome[order], time=time[order]) / found < 10


def test_a_few_long_series_are_not_held_to_their_number():
    rng = np.random.default_rng(0)
    unit, time = np.divmod(np.arange(ROWS), 200)
    group = dependent.short_memory(rng, ROWS, 1)[:, 0] + 0.5 * unit > 0.5
    outcome = dependent.short_memory(rng, ROWS, 1)[:, 0] + 2 * (unit == 1) + group
    assert p_value(group, outcome, unit=unit, time=time) < 1e-4


def test_three_series_that_drift_alike_by_luck_do_not_fool_it():
    unit, time = np.divmod(np.arange(ROWS), 200)
    rng = np.random.default_rng(0)
    walks = (dependent.walks(rng, 200, 3).T.ravel() for _ in range(50))
    assert min(p_value(time >= 100, walk, unit=unit, time=time) for walk in walks) > 5e-4


def test_what_moves_all_units_in_the_same_years_counts_once():
    unit, year = np.divmod(np.arange(ROWS), 20)

    def draw(rng):
        a, y = dependent.walks(rng, 20, 2)[year].T
        return a >= np.median(a), y + rng.normal(size=ROWS)

    assert false_alarms(draw, 0.05, 60, unit=unit, time=year + 1990) <= 2


def test_one_change_that_a_whole_panel_shares_is_not_dismissed_and_weekdays_of_years_are_unsure():
    rng, (unit, year) = np.random.default_rng(0), np.divmod(np.arange(ROWS), 20)
    dates = pd.to_datetime((year + 1990).astype(str))
    level = 3 * rng.normal(size=30)[unit] + rng.normal(size=(2, ROWS))
    pay = level[0] + 5 * (year >= 10) + 5 * (dates.day_of_week == 0)
    frame = pd.DataFrame({"nr": unit, "on": dates, "size": level[1], "pay": pay})
    high = Interval("pay", float(np.median(pay)), None)
    since = Interval("on", pd.Timestamp("2000").timestamp(), None, is_date=True)
    assert verdict(frame, since, high).verdict in ("supported", "uncertain")
    assert verdict(frame, DatePart("on", "weekday", (1,)), high).verdict == "uncertain"


@pytest.mark.parametrize("rows", [14, 40])
def test_a_short_series_is_not_taken_for_independent_rows(rows):
    def draw(rng):
        a, y = dependent.walks(rng, rows, 2).T
        return a >= np.median(a), y

    assert false_alarms(draw, 0.05, in_order=True) <= 2


def test_series_that_each_change_once_do_not_fool_it():
    def draw(rng):
        a, y = 3 * (np.arange(300) > rng.integers(75, 225, (2, 1))) + rng.normal(size=(2, 300))
        return a >= np.median(a), y

    assert false_alarms(draw, 0.05, in_order=True) <= 2


def test_a_link_from_row_to_row_does_not_support_a_rule_that_is_false_overall():
    rng, time = np.random.default_rng(0), np.arange(ROWS)
    group = rng.random(ROWS) < 0.9 - 0.8 * time / ROWS
    assert p_value(group, group + time / 50, in_order=True) > 0.5


def test_a_link_that_comes_late_shows_in_the_series_as_a_whole():
    rng = np.random.default_rng(0)
    group = np.repeat(rng.random(160) < 0.5, rng.integers(2, 30, 160))[:2000]
    outcome = pd.Series(group).shift(2, fill_value=False).to_numpy() * 3.0 - 2 * group
    assert p_value(group, outcome + rng.normal(0, 0.1, 2000), in_order=True) < 1e-3


def test_a_course_that_each_unit_runs_in_its_own_time_counts_for_each():
    rng, (unit, visit) = np.random.default_rng(0), np.divmod(np.arange(ROWS), 20)
    group, outcome = visit >= 10, visit + rng.normal(size=ROWS)
    assert p_value(group, outcome, unit=unit, time=visit) < 1e-3
    assert p_value(group, outcome, unit=unit, time=visit + 1990) > 2e-3


SUMMER = DatePart("day", "month", (5, 6, 7, 8, 9))


def days(years):
    return pd.date_range("2001", periods=round(365.25 * years))


@pytest.mark.parametrize(("years", "expected"), [(1.5, "uncertain"), (3, "supported")])
def test_a_season_is_supported_once_it_has_come_back(years, expected):
    day, rng = days(years), np.random.default_rng(0)
    heat = rng.normal(size=len(day)) + 4 * day.month.isin(SUMMER.values)
    frame = pd.DataFrame({"day": day, "heat": heat})
    assert verdict(frame, SUMMER, Interval("heat", 2.0, None), time="day").verdict == expected


def test_a_slow_series_is_not_taken_for_a_season():
    rng, day, high = np.random.default_rng(0), days(2), Interval("y", 0.0, None)
    draws = (dependent.smooth(rng, len(day), 1)[:, 0] for _ in range(100))
    frames = (pd.DataFrame({"day": day, "y": y - np.median(y)}) for y in draws)
    assert sum(verdict(f, SUMMER, high, time="day").verdict == "supported" for f in frames) <= 2


def test_a_period_is_no_idle_part_of_a_rule_that_holds_only_then():
    day, rng = days(2), np.random.default_rng(0)
    is_late, a = day >= day[-150], dependent.short_memory(rng, len(day), 1)[:, 0]
    y = np.where(is_late, 5 * a, -2) + 0.3 * rng.normal(size=len(day))
    frame = pd.DataFrame({"day": day, "a": a, "y": y})
    since = Interval("day", day[-150].timestamp(), None, is_date=True)
    high_a, high_y = Interval("a", 0.0, None), Interval("y", 0.0, None)
    assert verdict(frame, since, high_y, time="day").verdict == "uncertain"
    assert verdict(frame, (since, high_a), high_y, time="day").verdict in ("supported", "uncertain")


@pytest.mark.parametrize("seed", range(5))
def test_the_past_of_a_series_is_its_lags_and_a_weighted_mean_within_each_unit(seed):
    rng, past = np.random.default_rng(seed), np.empty((3, 80))
    values, opens = rng.normal(size=80), np.append(True, rng.random(79) < 0.1)
    series.fill_past(values, opens, past)
    by_unit = pd.Series(values).groupby(opens.cumsum())
    means = by_unit.transform(lambda unit: unit.ewm(alpha=0.2, adjust=False).mean().shift())
    lagged = by_unit.shift(1), by_unit.shift(2), means
    assert past == pytest.approx(np.array([s.fillna(by_unit.transform("first")) for s in lagged]))


@pytest.mark.parametrize("length", [1, 2, 7, 8, 9, 40, 41])
def test_halving_a_series_is_a_convolution_of_which_every_other_point_is_kept(length):
    values = np.random.default_rng(length).normal(size=length)
    expected = np.convolve(values, series._LOW_PASS)[::2]
    smoothed = np.empty((length + 8) // 2)
    series.halve(np.pad(values, 7), smoothed)
    assert smoothed == pytest.approx(expected)
