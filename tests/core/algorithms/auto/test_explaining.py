"""One column to explain: each rule adds something, and nothing supported is lost."""

import numpy as np
import pandas as pd
import pytest

import narm_core
from narm_core.algorithms.auto.residuals import Residuals
from narm_core.algorithms.auto.subgroups import best_subgroups
from narm_core.conditions import Item
from narm_core.mining import prepare
from narm_core.reading.frames import from_frame
from narm_core.settings import Settings
from narm_core.templates.scheme import explaining
from tests.core.algorithms.auto.helpers import ifs

ROWS = 4000


def patients(rng):
    """Age dominates; `glasses` only follows age, and smoking is a weaker cause of its own."""
    age, smokes = rng.integers(20, 90, ROWS), rng.random(ROWS) < 0.3
    glasses = rng.random(ROWS) < np.where(age >= 60, 0.8, 0.2)
    dies = rng.random(ROWS) < 0.04 + 0.45 * (age >= 60) + 0.1 * smokes
    flags = {"smokes": smokes, "glasses": glasses, "dies": dies}
    return pd.DataFrame({"age": age} | {n: np.where(v, "yes", "no") for n, v in flags.items()})


def test_a_weak_cause_surfaces_and_a_stand_in_is_folded(rng):
    rules = narm_core.mine(patients(rng), then="dies")
    assert ifs(rules) == [{"age"}, {"smokes"}]
    assert {"glasses"} in ifs(rules[0].folded)


def test_the_rarer_outcome_leads_unless_the_other_is_asked_for(rng):
    frame, no = patients(rng), ((Item("dies", "no"),),)
    first = narm_core.mine(frame, then="dies")[0]
    assert first.consequent == ((Item("dies", "yes"),),)
    assert any(r.consequent == no and ifs([r]) == [{"age"}] for r in first.folded)
    assert {rule.consequent for rule in narm_core.mine(frame, then="dies=no")} == {no}


def test_adjusting_finds_a_link_that_the_crude_rates_hide(rng):
    age = rng.uniform(20, 90, ROWS)
    smokes = rng.random(ROWS) < 0.85 - age / 130
    dies = rng.random(ROWS) < (age - 20) / 110 + 0.14 * smokes
    frame = pd.DataFrame({"age": age, "smokes": smokes * 1, "dies": dies * 1})
    assert abs(dies[smokes].mean() - dies[~smokes].mean()) < 0.04
    (rule,) = narm_core.mine(frame, then="dies=1", adjust="age")
    assert rule.antecedent[0][0].text() == "smokes = 1"


def test_the_rules_on_a_number_share_one_round_cut(rng):
    frame = pd.DataFrame(rng.uniform(0, 100, (ROWS, 3)), columns=list("abc"))
    frame["y"] = (
        100 + 0.3 * frame["a"] + 0.2 * frame["b"] - 0.1 * frame["c"] + rng.normal(0, 12, ROWS)
    )
    rules = narm_core.mine(frame, then="y")
    assert set.union(*ifs(rules)) == set("abc")
    assert {bound for r in rules for bound in r.consequent[0][0].bounds} == {120, None}


def test_a_total_and_its_parts_do_not_fill_the_top(rng):
    frame = pd.DataFrame(rng.integers(0, 100, (ROWS, 3)), columns=["food", "rent", "size"])
    frame["rent"] += frame["size"] // 2
    frame["total"] = frame["food"] + frame["rent"]
    asked = ifs(narm_core.mine(frame, then="total"))
    assert asked[0] == {"size"}
    assert any("rent" in columns for columns in asked)
    assert {c.column for c in narm_core.mine(frame)[0].conditions} == {"rent", "size"}


def test_a_group_at_low_risk_is_found(rng):
    age = rng.integers(18, 90, 5000)
    ill = rng.random(5000) < np.where(age < 40, 0.005, 0.07)
    frame = pd.DataFrame({"age": age, "z": rng.normal(size=5000), "ill": ill * 1})
    (rule,) = narm_core.mine(frame, then="ill=0")
    assert rule.antecedent[0][0].high == pytest.approx(39, abs=2)


def test_supported_rules_beyond_the_list_are_kept(rng):
    base = rng.normal(size=(400, 40))
    frame = pd.DataFrame(np.hstack([base, base + rng.normal(size=base.shape)])).add_prefix("x")
    result = narm_core.mine(frame, effort="quick").run.result
    spare = [rule for rule in result.set_aside if rule.evidence.verdict == "supported"]
    assert len(result.rules) == 25
    assert len({frozenset(c.column for c in r.conditions) for r in [*result.rules, *spare]}) >= 40


def test_residuals_are_those_of_least_squares(rng):
    y, groups, known = rng.normal(size=300), rng.random((3, 300)) < 0.4, rng.random(300) < 0.9
    residuals = Residuals(y, known, None)
    explained = 0
    for group in groups:
        explained += residuals.added_by(residuals.contrast(group))
        residuals.allow_for(residuals.contrast(group))
    design = np.column_stack([np.ones(300), *groups])[known]
    expected = y[known] - design @ np.linalg.lstsq(design, y[known])[0]
    assert residuals.values[known] == pytest.approx(expected)
    assert not residuals.values[~known].any()
    assert explained == pytest.approx(1 - expected.var() / y[known].var())


def test_the_best_subgroups_of_any_number_come_first(rng):
    frame = patients(rng)
    inside = (frame["age"] <= 45) & (frame["smokes"] == "yes")
    outcome = np.where(np.arange(ROWS) % 5, rng.normal(size=ROWS) - 2 * inside, np.nan)
    job = prepare(from_frame(frame), explaining("dies"), Settings())
    best = next(best_subgroups(job, outcome))
    assert ([c.text() for c in best.conditions], best.sign) == (["age ≤ 45", "smokes = yes"], -1)


def test_two_separate_causes_get_two_plain_rules(rng):
    town, winter = rng.random((2, ROWS)) < 0.5
    ill = rng.random(ROWS) < 0.05 + 0.25 * town + 0.25 * winter
    frame = pd.DataFrame({"town": town * 1, "winter": winter * 1, "ill": ill * 1})
    assert sorted(ifs(narm_core.mine(frame, then="ill")), key=min) == [{"town"}, {"winter"}]
