from dataclasses import replace
from math import log, sqrt

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import narm_core
from benchmarks import dependent
from narm_core.conditions import DatePart, Interval, Item
from narm_core.evidence.dependence import Dependence
from narm_core.evidence.planned import judged_as_typed
from narm_core.evidence.statistics import shift_test
from narm_core.reading.frames import from_frame
from narm_core.rules.rule import Counts, Rule, columns_of
from narm_core.table.design.guess import chosen_design
from narm_core.table.design.model import DesignChoice

ROWS = 600


def dependence_of(rows=ROWS, in_order=False, **columns):
    table = from_frame(pd.DataFrame({"x": np.arange(rows) / 7, **columns}))
    choice = DesignChoice(*(n if n in columns else None for n in ("unit", "time")), in_order)
    return Dependence(replace(table, design=chosen_design(table, choice)))


def log_p(dependence, group, outcome):
    rows = np.ones(len(group), bool)
    return dependence.log_p(rows, group, outcome * 1.0, shift_test(group, outcome * 1.0))


def false_alarms(dependence, draw, level, tries=300):
    """As a multiple of the level."""
    rng = np.random.default_rng(0)
    return np.mean([log_p(dependence, *draw(rng)) <= log(level) for _ in range(tries)]) / level


def test_units_that_are_slightly_alike_fool_the_test_no_more_than_its_level():
    unit = np.repeat(np.arange(8), 75)

    def draw(rng):
        return unit < 4, 0.2 * rng.normal(size=8)[unit] + rng.normal(size=ROWS)

    assert false_alarms(dependence_of(unit=unit), draw, 0.05) <= 0.8


def test_rows_that_drift_within_their_units_do_not_fool_it():
    unit = np.repeat(np.arange(20), 30)

    def draw(rng):
        a, y = rng.normal(size=(2, 20, 30)).cumsum(axis=2)
        return (a > a.mean(axis=1, keepdims=True)).ravel(), y.ravel()

    assert false_alarms(dependence_of(unit=unit), draw, 0.02) <= 1.5


def test_one_unit_is_no_evidence_however_far_it_stands_out():
    unit = np.repeat(np.arange(30), 20)
    outcome = np.random.default_rng(0).normal(size=ROWS) + 9 * (unit == 0)
    assert log_p(dependence_of(unit=unit), unit == 0, outcome) == pytest.approx(log(1 / 30), 0.05)


def test_a_unit_that_does_not_matter_costs_little():
    rng = np.random.default_rng(0)
    group = rng.random(ROWS) < 0.5
    outcome = rng.normal(size=ROWS) + 0.6 * group
    plain = shift_test(group, outcome)(1.0)
    assert log_p(dependence_of(unit=np.arange(ROWS) // 6), group, outcome) <= 0.9 * plain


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
    assert log_p(dependence_of(in_order=True), group, outcome) == shift_test(group, outcome)(1.0)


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


@pytest.mark.parametrize("design", [{"unit": np.arange(ROWS) // 20}, {"in_order": True}])
def test_the_inflation_is_that_of_the_difference_between_the_groups(design):
    rng, dependence = np.random.default_rng(0), dependence_of(**design)
    block, rows, scores = np.arange(ROWS) // 20, np.ones(ROWS, bool), []
    for _ in range(150):
        group = rng.permutation(30)[block] < 15
        outcome = rng.normal(size=30)[block] + rng.normal(size=ROWS)
        error = outcome.std() * sqrt(4 / ROWS * dependence.inflation(rows, group, outcome))
        scores.append((outcome[group].mean() - outcome[~group].mean()) / error)
    assert 0.6 < np.std(scores) < 1.2


def towns():
    rng = np.random.default_rng(0)
    town = rng.integers(0, 12, ROWS)
    names = np.array(list("ABCDEFGHIJKL"))
    return pd.DataFrame(
        {
            "town": names[town],
            "height": rng.normal(size=12).round(3)[town],
            "coast": np.where(town % 2 == 0, "yes", "no"),
            "pay": rng.normal(size=ROWS) + 2 * (town == 0),
        }
    )


def verdict(frame, condition, conclusion):
    rule = Rule(((condition,),), ((conclusion,),), Counts(0, 0, 0, 0, 0))
    return judged_as_typed([rule], from_frame(frame))[0].evidence


def test_a_rule_that_names_a_town_is_about_that_town():
    frame, well_paid = towns(), Interval("pay", 1.0, None)
    assert verdict(frame, Item("town", "A"), well_paid).verdict == "supported"
    height = frame["height"][frame["town"] == "A"].iloc[0]
    by_height = verdict(frame, Interval("height", height, height), well_paid)
    assert (by_height.verdict, by_height.units) == ("uncertain", 1)
    assert "1 of 12 units" in by_height.explanation


def test_listing_the_towns_on_the_coast_is_trivial():
    assert verdict(towns(), Item("town", "A"), Item("coast", "yes")).verdict == "trivial"


def test_an_empty_result_starts_with_its_cause_and_keeps_the_strong_links():
    frame = pd.DataFrame(dependent.walks(np.random.default_rng(1), 800, 3), columns=list("abc"))
    rules = narm_core.mine(frame, then="a")
    assert not rules
    assert "so few stretches of time" in rules.notes[0]
    assert not any("unrelated" in note or "one column to explain" in note for note in rules.notes)
    assert rules.run.result.set_aside[0].evidence.verdict == "uncertain"
    assert narm_core.mine(frame, then="a", independent=True)


@pytest.mark.parametrize("algorithm", ["auto", "genetic"])
def test_a_column_that_numbers_the_units_is_not_mined(algorithm):
    frame = dependent.within_units(np.random.default_rng(0)).frame[["a", "b", "noise7", "y"]]
    frame["Nr"] = frame.groupby("noise7").ngroup() + 100
    rules = narm_core.mine(frame, then="y", algorithm=algorithm, max_left=1, min_confidence=0.3)
    assert rules.notes[0].endswith("about 150 units, by Nr.")
    assert rules[0].evidence.units > 20
    assert not any("Nr" in columns_of(rule.antecedent) for rule in rules)


NAMES = [*"tuvwxyz", "time", "id", "date", "no", "Zeit"]
DESIGNED = (dependent.loose_units, dependent.series_in_units, dependent.within_a_series)


@settings(max_examples=9)
@given(st.sampled_from(DESIGNED), st.integers(0, 999))
def test_neither_names_nor_the_order_of_the_rows_change_a_verdict(kind, seed):
    rng = np.random.default_rng(seed)
    frame = made.frame if isinstance(made := kind(rng), tuple) else made
    names = [name for name in frame if frame[name].dtype == float]
    frame[names[1]] += frame[names[0]]

    def evidence(frame, names):
        sides = [((Interval(name, frame[name].median(), None),),) for name in names]
        rules = [Rule(sides[0], side, Counts(0, 0, 0, 0, 0)) for side in sides[1:]]
        found = [rule.evidence for rule in judged_as_typed(rules, from_frame(frame))]
        return [e.verdict for e in found], [log(e.p_value) for e in found]

    verdicts, log_ps = evidence(frame, names)
    new_names = dict(zip(frame, rng.permutation(NAMES).tolist(), strict=False))
    renamed = frame.rename(columns=new_names), [new_names[name] for name in names]
    assert evidence(*renamed) == (verdicts, log_ps)
    shuffled = frame.sample(frac=1, random_state=seed)
    assert evidence(shuffled, names) == (verdicts, pytest.approx(log_ps, abs=1e-6))
