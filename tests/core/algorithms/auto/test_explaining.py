"""One column to explain: each rule adds something, and nothing supported is lost."""

import numpy as np
import pandas as pd
import pytest

import narm_core
from narm_core.rules.text import side_text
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


@pytest.mark.parametrize("codes", [("yes", "no"), (1, 2), (2, 1)])
def test_a_list_keeps_to_the_rarer_value_unless_the_other_is_asked_for(rng, codes):
    frame = patients(rng)
    frame["dies"] = np.where(frame["dies"] == "yes", *codes)
    for then, value in (("dies", codes[0]), (f"dies={codes[1]}", codes[1])):
        rules = narm_core.mine(frame, then=then)
        every = [rule for head in rules for rule in (head, *head.folded)]
        assert {side_text(rule.consequent) for rule in every} == {f"dies = {value}"}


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


def test_a_group_that_is_low_is_found_among_the_rows_that_have_the_number(rng):
    frame = patients(rng)
    inside = (frame["age"] <= 45) & (frame["smokes"] == "yes")
    frame["y"] = np.where(np.arange(ROWS) % 5, rng.normal(size=ROWS) - 2 * inside, np.nan)
    (best,) = narm_core.mine(frame, then="y")
    assert [c.text() for c in best.antecedent[0]] == ["age ≤ 45", "smokes = yes"]
    assert best.consequent[0][0].low is None


def test_two_separate_causes_get_two_plain_rules(rng):
    town, winter = rng.random((2, ROWS)) < 0.5
    ill = rng.random(ROWS) < 0.05 + 0.25 * town + 0.25 * winter
    frame = pd.DataFrame({"town": town * 1, "winter": winter * 1, "ill": ill * 1})
    assert sorted(ifs(narm_core.mine(frame, then="ill")), key=min) == [{"town"}, {"winter"}]
