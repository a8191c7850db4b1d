"""Sets, blanks, ordered answers, the calendar and ticks, found with nothing to set."""

import numpy as np
import pandas as pd
import pytest

import narm_core
from benchmarks import kinds
from benchmarks.synthetic import holds_noise
from narm_core.conditions import DatePart, Missing
from narm_core.reading.frames import from_frame
from narm_core.rules.rule import columns_of, conditions_of
from narm_core.rules.text import rule_text

SEED = 100
"""Not one of the benchmark's seeds."""


@pytest.mark.parametrize("with_range", [False, True])
@pytest.mark.parametrize("signal", kinds.SIGNALS, ids=lambda signal: signal.__name__)
def test_a_planted_condition_is_found_without_noise_columns(signal, with_range):
    truth = kinds.planted(signal, np.random.default_rng(SEED), with_range=with_range)
    keys = [rule.key for rule in kinds.rules_of(truth.frame, "y" if with_range else None)]
    assert truth.overlap(from_frame(truth.frame), keys) >= 0.9
    assert not any(map(holds_noise, keys))


@pytest.mark.parametrize("kind", kinds.NOISE, ids=lambda kind: kind.__name__)
def test_unrelated_columns_give_no_rule(kind):
    assert not kinds.rules_of(kind(np.random.default_rng(SEED)), None)


def test_a_night_wraps_round_midnight():
    truth = kinds.planted(kinds.weekend_nights, np.random.default_rng(SEED), with_range=False)
    (conditions,) = kinds.rules_of(truth.frame, "y")[0].antecedent
    assert set(conditions) == {
        DatePart("x", "hour", (0, 1, 2, 3, 22, 23)),
        DatePart("x", "weekday", (6, 7)),
    }


def test_a_blank_is_concluded_only_when_asked_for():
    rng = np.random.default_rng(SEED)
    age = rng.integers(18, 90, 1000)
    pay = np.where(rng.random(1000) < np.where(age > 60, 0.7, 0.1), np.nan, rng.normal(size=1000))
    frame = pd.DataFrame({"age": age, "pay": pay, "z": rng.normal(size=1000)})
    thens = [c for rule in narm_core.mine(frame) for c in conditions_of(rule.consequent)]
    assert thens
    assert not any(isinstance(condition, Missing) for condition in thens)
    first = narm_core.mine(frame, then="pay is missing")[0]
    assert (columns_of(first.antecedent), first.consequent) == (("age",), ((Missing("pay"),),))


def test_a_date_is_not_explained_by_its_own_parts():
    rng = np.random.default_rng(SEED)
    day = pd.to_datetime(rng.integers(18_262, 18_262 + 365, 1000), unit="D")
    assert not narm_core.mine(pd.DataFrame({"day": day, "z": rng.normal(size=1000)}))


def test_what_is_present_comes_before_what_is_absent():
    rng = np.random.default_rng(SEED)
    tea, bread = rng.random((2, 2000)) < 0.4
    bought = {
        "tea": tea,
        "coffee": rng.random(2000) < np.where(tea, 0.02, 0.7),
        "bread": bread,
        "jam": rng.random(2000) < np.where(bread, 0.5, 0.25),
    }
    frame = pd.DataFrame({name: np.where(ticks, "x", None) for name, ticks in bought.items()})
    first, *rest = narm_core.mine(frame)
    assert {c.column for c in first.conditions} == {"bread", "jam"}, rule_text(first)
    assert any({c.column for c in rule.conditions} == {"tea", "coffee"} for rule in rest)


def test_labelled_scales_give_the_links_of_their_codes():
    rng = np.random.default_rng(SEED)
    traits = rng.normal(size=(1500, 2)) @ rng.normal(size=(2, 8)) + rng.normal(size=(1500, 8))
    codes = pd.DataFrame((traits + 2.5).round().clip(0, 5).astype(int)).add_prefix("q")
    labelled = codes.apply(lambda c: pd.Categorical.from_codes(c, kinds.SCALE, ordered=True))
    one, other = (
        {frozenset(c.column for c in rule.conditions) for rule in kinds.rules_of(frame, None)}
        for frame in (codes, labelled)
    )
    assert len(one) > 6
    assert len(one & other) >= 0.7 * len(one | other)
