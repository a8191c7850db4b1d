"""Gradual rules: when there is one, and what lists, files and predictions make of it."""

import json

import numpy as np
import pandas as pd
import pytest

import narm_core
from narm_core.export.document import read_rules
from narm_core.summary import wording
from tests.core.algorithms.auto.helpers import drawn, mine, noise
from tests.support import naive_counts


def patients(seed=0, slope=0.4, rows=1500):
    rng = np.random.default_rng(seed)
    age = rng.uniform(20, 90, rows).round(1)
    pressure = 110 + slope * age.clip(40, 70) + rng.normal(0, 3, rows)
    return pd.DataFrame({"age": age, "bp": pressure.round(1)} | noise(rng, rows, 2))


@pytest.fixture(scope="module")
def rules():
    return narm_core.mine(patients(), then="bp", jobs=1)


def test_a_slope_is_one_rule_with_round_ends_and_a_figure_for_each_step(rules):
    (rule,), effect = rules, rules.effect(rules[0])
    assert (rule.trend.low, rule.trend.high) == pytest.approx((40, 70), abs=2)
    assert (rule.trend.column, rule.trend.per, rule.verdict) == ("age", 10, "supported")
    assert 3.5 < effect.slope.low < effect.slope.value < effect.slope.high < 4.5
    assert wording.sentence(effect).startswith("The higher age, from 40 to 70, the higher bp: +")
    assert "the higher age" in repr(rules)
    assert [level for _, level in effect.line[::12]] == pytest.approx([126, 138], abs=0.5)


def test_its_cut_has_the_counts_and_the_crude_figures_of_any_rule(rules):
    frame, (cut,) = patients(), rules[0].antecedent[0]
    assert rules[0].counts == naive_counts(rules.run.dataset.table, rules[0])
    gap = frame.bp[frame.age >= cut.low].mean() - frame.bp[frame.age < cut.low].mean()
    assert rules.effect(rules[0]).size().value == pytest.approx(gap)


def test_it_is_in_the_json_and_the_sheet_and_is_read_back(rules, tmp_path):
    rules.export(tmp_path / "rules.json")
    trend = json.loads((tmp_path / "rules.json").read_text("utf-8"))["rules"][0]["trend"]
    assert trend["column"] == "age"
    expected = {"low": 40, "high": 70, "per": 10, "effect": 4}
    assert {key: trend[key] for key in expected} == pytest.approx(expected, rel=0.06)
    assert read_rules(tmp_path / "rules.json")[0].trend == rules[0].trend
    assert rules.to_frame()["trend_effect"][0] == pytest.approx(trend["effect"])


@pytest.mark.parametrize(
    ("slope", "verdict"), [(0.4, "held"), (0.03, "weaker"), (0, "failed"), (-0.4, "failed")]
)
def test_it_is_tried_on_other_data_as_a_slope(rules, slope, verdict):
    assert list(rules.apply(patients(1, slope, 3000)).verdict) == [verdict]


def test_predictions_follow_the_line_and_are_flat_beyond_it_and_a_blank_is_average(rules):
    new = pd.DataFrame({"age": [5, 40, 50, 60, 70, 120, np.nan], "noise0": 0.0, "noise1": 0.0})
    expected = [126, 126, 130, 134, 138, 138, 132]
    assert list(rules.predict(new)["Expected bp"]) == pytest.approx(expected, abs=0.7)


def test_a_slope_is_found_with_no_question_too():
    (rule,) = narm_core.mine(patients(), jobs=1)
    assert rule.trend.rises
    assert {condition.column for condition in rule.conditions} == {"age", "bp"}


@pytest.mark.parametrize("rows", [150, 3000])
def test_a_threshold_is_claimed_only_where_there_is_one(rng, rows):
    for x, error in rng.normal(size=(5, 2, rows)):
        assert mine({"x": x, "y": 3 * (x > 0.3) + error}, then="y")[0].trend is None
        assert [bool(rule.trend) for rule in mine({"x": x, "y": x + error}, then="y")] == [True]


def test_a_link_that_turns_is_two_slopes(rng):
    x = rng.uniform(0, 10, 1000)
    rules = mine({"x": x, "y": np.abs(x - 5) + rng.normal(size=1000)}, then="y")
    falling, rising = sorted(rules, key=lambda rule: rule.trend.low)
    assert falling.trend.high == rising.trend.low == pytest.approx(5, abs=0.5)
    slopes = [rules.effect(rule).slope.value for rule in (falling, rising)]
    assert slopes == pytest.approx([-1, 1], abs=0.15)


@pytest.mark.parametrize("kind", ["odds_ratio", "rate_ratio", "hazard_ratio"])
def test_the_slope_of_any_other_outcome_is_a_ratio(rng, kind):
    x, years = rng.uniform(0, 10, 3000), rng.uniform(0.5, 2, 3000)
    risk = np.exp(0.3 * (x - 5))
    time = rng.exponential(1 / risk)
    columns, asked = {
        "odds_ratio": ({"y": drawn(rng, risk / (1 + risk))}, {"then": "y=yes"}),
        "rate_ratio": (
            {"y": rng.poisson(years * risk), "t": years},
            {"then": "y", "exposure": "t"},
        ),
        "hazard_ratio": (
            {"y": time < years, "t": np.minimum(time, years)},
            {"then": "y=yes", "follow_up": "t"},
        ),
    }[kind]
    rules = mine(columns | {"x": x}, **asked)
    effect = rules.effect(rules[0])
    assert (effect.outcome.slope.key, rules[0].trend.per) == (kind, 1)
    assert np.log(effect.slope.value) == pytest.approx(0.3, abs=0.06)


def test_a_slope_that_points_the_other_way_by_itself_says_what_it_is_held_against(rng):
    size, own, error = rng.normal(size=(3, 1000))
    flaws = size + own / 2
    rules = mine({"size": size, "flaws": flaws, "y": 2 * size - flaws + error / 2}, then="y")
    rule = next(rule for rule in rules if rule.trend.column == "flaws")
    assert (rule.trend.rises, rule.evidence.beside) == (False, ("size",))
    assert wording.sentence(rules.effect(rule)).startswith("Among rows alike in size, ")


def test_a_modest_slope_in_a_small_table_is_mostly_found(rng):
    found = 0
    for x, error in rng.normal(size=(20, 2, 100)):
        found += bool(mine({"x": x, "y": 0.5 * x + error} | noise(rng, 100, 7), then="y"))
    assert found >= 16
