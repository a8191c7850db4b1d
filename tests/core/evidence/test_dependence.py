from math import log, sqrt

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import narm_core
from benchmarks import dependent
from narm_core.conditions import Interval, Item
from narm_core.evidence.planned import judged_as_typed
from narm_core.evidence.statistics import Shift
from narm_core.reading.frames import from_frame
from narm_core.rules.rule import Counts, Rule, columns_of
from tests.designs import ROWS, dependence_of, false_alarms, log_p, verdict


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


def test_luck_in_the_sandwich_does_not_cost_a_link_its_rows():
    rng, rows = np.random.default_rng(0), np.ones(ROWS, bool)
    dependence = dependence_of(unit=np.arange(ROWS) // 50)
    draws = ((rng.random(ROWS) < 0.5, rng.normal(size=ROWS)) for _ in range(100))
    assert np.mean([dependence.inflation(rows, *draw) for draw in draws]) < 1.3


def test_one_unit_is_no_evidence_however_far_it_stands_out():
    unit = np.repeat(np.arange(30), 20)
    outcome = np.random.default_rng(0).normal(size=ROWS) + 9 * (unit == 0)
    assert log_p(dependence_of(unit=unit), unit == 0, outcome) == pytest.approx(log(1 / 30), 0.05)


def test_a_unit_that_does_not_matter_costs_little():
    rng = np.random.default_rng(0)
    group = rng.random(ROWS) < 0.5
    outcome = rng.normal(size=ROWS) + 0.6 * group
    plain = Shift(outcome).test(group)(1.0)
    assert log_p(dependence_of(unit=np.arange(ROWS) // 6), group, outcome) <= 0.9 * plain


@pytest.mark.parametrize(("length", "in_order"), [(20, False), (20, True), (16, True)])
def test_the_inflation_is_that_of_the_difference_between_the_groups(length, in_order):
    block, rows, scores = np.arange(ROWS) // length, np.ones(ROWS, bool), []
    rng, blocks = np.random.default_rng(0), block[-1] + 1
    dependence = dependence_of(in_order=True) if in_order else dependence_of(unit=block)
    for _ in range(150):
        group = rng.permutation(blocks)[block] < blocks / 2
        outcome = rng.normal(size=blocks)[block] + rng.normal(size=ROWS)
        error = outcome.std() * sqrt(4 / ROWS * dependence.inflation(rows, group, outcome))
        scores.append((outcome[group].mean() - outcome[~group].mean()) / error)
    assert 0.75 < np.std(scores) < 1.2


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


def test_a_rule_that_names_a_town_is_about_that_town():
    frame, well_paid = towns(), Interval("pay", 1.0, None)
    assert verdict(frame, Item("town", "A"), well_paid).verdict == "supported"
    height = frame["height"][frame["town"] == "A"].iloc[0]
    by_height = verdict(frame, Interval("height", height, height), well_paid)
    assert (by_height.verdict, by_height.units) == ("uncertain", 1)
    assert "1 of 12 units" in by_height.explanation


def test_listing_the_towns_on_the_coast_is_trivial():
    listing = verdict(towns(), Item("town", "A"), Item("coast", "yes"))
    assert (listing.verdict, listing.p_value) == ("trivial", 1.0)


def test_a_rule_whose_conditions_each_rest_on_few_towns_is_uncertain_as_a_whole():
    town = np.arange(ROWS) // 50
    pay = np.random.default_rng(0).normal(size=ROWS) + 3 * (town == 0)
    frame = pd.DataFrame({"town": town, "west": town % 4 == 0, "north": town < 4, "pay": pay})
    both = tuple(Item(name, from_frame(frame).column(name).labels[1]) for name in ("west", "north"))
    assert verdict(frame, both, Interval("pay", 1.5, None), unit="town").verdict == "uncertain"


def test_an_empty_result_starts_with_its_cause_and_keeps_the_strong_links():
    frame = pd.DataFrame(dependent.walks(np.random.default_rng(1), 800, 3), columns=list("abc"))
    rules = narm_core.mine(frame, then="a")
    assert not rules
    assert "so few stretches of the file" in rules.notes[0]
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
