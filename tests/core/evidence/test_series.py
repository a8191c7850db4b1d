from math import log

import numpy as np
import pandas as pd
import pytest

from benchmarks import dependent
from narm_core.conditions import DatePart, Interval
from narm_core.evidence.series import Series
from narm_core.evidence.statistics import Shift
from narm_core.view.timescales import Timeline, scale_sums
from tests.designs import ROWS, dependence_of, false_alarms, log_p, verdict


@pytest.mark.parametrize("process", dependent.PROCESSES[1:], ids=lambda process: process.__name__)
def test_unrelated_series_fool_the_test_no_more_than_its_level(process):
    def draw(rng):
        a, y = process(rng, ROWS, 2).T
        return a >= np.median(a), y

    assert false_alarms(dependence_of(in_order=True), draw, 0.02, 150) <= 1.5


def test_one_step_that_two_series_share_is_no_evidence():
    later = np.arange(ROWS) >= 333
    outcome = later + np.random.default_rng(0).normal(0, 0.01, ROWS)
    assert log_p(dependence_of(in_order=True), later, outcome) > log(0.01)


def test_a_time_that_does_not_matter_costs_nothing():
    rng = np.random.default_rng(0)
    group = rng.random(ROWS) < 0.03
    outcome = rng.normal(size=ROWS) + 2 * group
    assert log_p(dependence_of(in_order=True), group, outcome) == Shift(outcome).test(group)(1.0)


def test_a_link_from_row_to_row_shows_through_a_slow_drift():
    rng = np.random.default_rng(0)
    a, drift = dependent.noisy_walks(rng, 4000, 1)[:, 0], dependent.walks(rng, 4000, 1)[:, 0]
    group = a - pd.Series(a).rolling(300, min_periods=1).mean().to_numpy() > 0
    assert log_p(dependence_of(4000, in_order=True), group, 0.1 * drift + 3 * group) < log(1e-8)


def test_rows_at_one_time_are_compared_with_each_other_in_any_order():
    rng = np.random.default_rng(0)
    time = np.repeat(np.arange(60), 10)
    group = dependent.walks(rng, 60, 1)[time, 0] + 3 * rng.normal(size=ROWS) > 0
    outcome = dependent.walks(rng, 60, 1)[time, 0] / 3 + group + rng.normal(size=ROWS)
    found, order = log_p(dependence_of(time=time), group, outcome), rng.permutation(ROWS)
    assert found < log(1e-4)
    assert log_p(dependence_of(time=time[order]), group[order], outcome[order]) == pytest.approx(
        found
    )


def test_a_few_long_series_are_not_held_to_their_number():
    rng = np.random.default_rng(0)
    unit, time = np.divmod(np.arange(ROWS), 200)
    group = dependent.short_memory(rng, ROWS, 1)[:, 0] + 0.5 * unit > 0.5
    outcome = dependent.short_memory(rng, ROWS, 1)[:, 0] + 2 * (unit == 1) + group
    assert log_p(dependence_of(unit=unit, time=time), group, outcome) < log(1e-9)


def test_three_series_that_drift_alike_by_luck_do_not_fool_it():
    unit, time = np.divmod(np.arange(ROWS), 200)
    dependence, rng = dependence_of(unit=unit, time=time), np.random.default_rng(0)
    walks = (dependent.walks(rng, 200, 3).T.ravel() for _ in range(300))
    assert min(log_p(dependence, time >= 100, walk) for walk in walks) > log(1e-4)


def test_what_moves_all_units_in_the_same_years_counts_once():
    unit, year = np.divmod(np.arange(ROWS), 20)

    def draw(rng):
        a, y = dependent.walks(rng, 20, 2)[year].T
        return a >= np.median(a), y + rng.normal(size=ROWS)

    assert false_alarms(dependence_of(unit=unit, time=year + 1990), draw, 0.02, 100) <= 1.5


def test_a_panel_speaks_for_its_own_years_but_not_for_their_weekdays():
    rng, (unit, year) = np.random.default_rng(0), np.divmod(np.arange(ROWS), 20)
    dates = pd.to_datetime((year + 1990).astype(str))
    level = 3 * rng.normal(size=30)[unit] + rng.normal(size=(2, ROWS))
    pay = level[0] + 5 * (year >= 10) + 5 * (dates.day_of_week == 0)
    frame = pd.DataFrame({"nr": unit, "on": dates, "size": level[1], "pay": pay})
    high = Interval("pay", float(np.median(pay)), None)
    since = Interval("on", pd.Timestamp("2000").timestamp(), None, is_date=True)
    assert verdict(frame, since, high).verdict == "supported"
    assert verdict(frame, DatePart("on", "weekday", (1,)), high).verdict == "uncertain"


@pytest.mark.parametrize("rows", [14, 40])
def test_a_short_series_is_not_taken_for_independent_rows(rows):
    def draw(rng):
        a, y = dependent.walks(rng, rows, 2).T
        return a >= np.median(a), y

    assert false_alarms(dependence_of(rows, in_order=True), draw, 0.05, 150) <= 1


def test_series_that_each_change_once_do_not_fool_it():
    def draw(rng):
        a, y = 3 * (np.arange(300) > rng.integers(75, 225, (2, 1))) + rng.normal(size=(2, 300))
        return a >= np.median(a), y

    assert false_alarms(dependence_of(300, in_order=True), draw, 0.05, 400) <= 0.9


@pytest.mark.parametrize(("process", "rows"), [(dependent.walks, 40), (dependent.smooth, 100)])
def test_the_sum_over_the_scales_keeps_its_level_by_itself(process, rows):
    rng, every = np.random.default_rng(0), np.ones(rows, bool)
    line = Timeline(np.arange(rows), np.arange(rows), np.zeros(rows, np.int64))
    draws = (process(rng, rows, 2).T for _ in range(600))
    log_ps = [Series(scale_sums(line, every, a >= np.median(a), y)).log_p() for a, y in draws]
    assert np.mean(np.array(log_ps) <= log(0.05)) <= 0.06


def test_a_link_from_row_to_row_does_not_support_a_rule_that_is_false_overall():
    rng, time = np.random.default_rng(0), np.arange(ROWS)
    group = rng.random(ROWS) < 0.9 - 0.8 * time / ROWS
    assert log_p(dependence_of(in_order=True), group, group + time / 50) == 0


def test_a_link_that_comes_late_shows_in_the_series_as_a_whole():
    rng = np.random.default_rng(0)
    group = np.repeat(rng.random(160) < 0.5, rng.integers(2, 30, 160))[:2000]
    outcome = pd.Series(group).shift(2, fill_value=False).to_numpy() * 3.0 - 2 * group
    assert log_p(dependence_of(2000, in_order=True), group, outcome) < log(1e-4)


def in_step(dependence, one, other):
    return dependence.log_p_in_step(np.ones(len(one), bool), one, other)


def test_series_bend_together_within_their_units_however_far_the_units_lie_apart():
    rng, (unit, time) = np.random.default_rng(0), np.divmod(np.arange(ROWS), 20)
    pair = rng.normal(size=ROWS) + rng.normal(size=(2, ROWS)) + rng.normal(0, 50, (2, 30))[:, unit]
    assert in_step(dependence_of(unit=unit, time=time), *pair) < log(1e-4)


def test_a_few_points_cannot_show_that_two_series_bend_together():
    zigzag = np.resize([0.0, 1.0], 20)
    assert in_step(dependence_of(20, in_order=True), zigzag, zigzag) == 0


def test_a_course_that_each_unit_runs_in_its_own_time_counts_for_each():
    rng, (unit, visit) = np.random.default_rng(0), np.divmod(np.arange(ROWS), 20)
    group, outcome = visit >= 10, visit + rng.normal(size=ROWS)
    assert log_p(dependence_of(unit=unit, time=visit), group, outcome) < log(1e-6)
    assert log_p(dependence_of(unit=unit, time=visit + 1990), group, outcome) > log(1e-3)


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
    rng, summer = np.random.default_rng(0), days(2).month.isin(SUMMER.values)
    dependence, rows = dependence_of(len(summer), in_order=True), np.ones(len(summer), bool)
    draws = (dependent.smooth(rng, len(summer), 1)[:, 0] for _ in range(300))
    log_ps = [dependence.log_p(rows, summer, y, Shift(y).test(summer), (), True) for y in draws]
    assert np.mean(np.array(log_ps) <= log(0.01)) <= 0.01


def test_a_period_only_says_which_dates_a_rule_is_about():
    day, rng = days(2), np.random.default_rng(0)
    is_late, a = day >= day[-150], dependent.short_memory(rng, len(day), 1)[:, 0]
    y = np.where(is_late, 5 * a, -2) + 0.3 * rng.normal(size=len(day))
    frame = pd.DataFrame({"day": day, "a": a, "y": y})
    since = Interval("day", day[-150].timestamp(), None, is_date=True)
    high_a, high_y = Interval("a", 0.0, None), Interval("y", 0.0, None)
    assert verdict(frame, since, high_y, time="day").verdict == "uncertain"
    assert verdict(frame, (since, high_a), high_y, time="day").verdict == "supported"
