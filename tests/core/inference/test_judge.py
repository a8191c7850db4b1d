import numpy as np
import pandas as pd
import pytest

from narm_core.conditions import Interval, Item
from narm_core.inference.analysis import Analysis
from narm_core.inference.judge import Judge
from narm_core.inference.replication import judged_as_typed
from narm_core.inference.wording import explanation, simpler_text
from narm_core.reading.frames import from_frame
from narm_core.rules.applying import apply_rules
from narm_core.rules.rule import Counts, Rule
from narm_core.templates.items import scheme_from_items
from narm_core.templates.scheme import Scheme
from narm_core.templates.space import build_space

YES = (Item("y", "yes"),)
HIGH_A, HIGH_B = Interval("a", 0.0, None), Interval("b", 0.0, None)


def judged(frame, *alternatives, then=YES):
    rule = Rule(alternatives, (then,), Counts(0, 0, 0, 0, 0))
    return judged_as_typed([rule], from_frame(frame), Scheme())[0]


def evidence(frame, *alternatives, then=YES):
    return judged(frame, *alternatives, then=then).evidence


def frame_of(rows, within, elsewhere, seed=0):
    """`y` follows `a`, and `b` is noise."""
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(2, rows))
    hit = rng.random(rows) < np.where(a >= 0, within, elsewhere)
    return pd.DataFrame({"a": a, "b": b, "y": np.where(hit, "yes", "no")})


def test_a_strong_link_is_supported_and_its_interval_holds_the_truth():
    found = evidence(frame_of(500, 0.8, 0.2), (HIGH_A,))
    assert found.verdict == "supported"
    assert found.p_value < 1e-20
    assert 0.65 < found.confidence_low < 0.8 < found.confidence_high < 0.9


def test_a_link_that_only_a_plain_test_would_pass_is_chance():
    """60 of 100 against 40 of 100 has a plain p-value of 0.004."""
    frame = pd.DataFrame(
        {"a": np.arange(200) - 99.5, "y": np.repeat(["yes", "no", "yes", "no"], [40, 60, 60, 40])}
    ).sample(frac=1, random_state=0)
    found = evidence(frame, (HIGH_A,))
    assert (found.verdict, found.p_value) == ("chance", 1.0)


@pytest.mark.parametrize(
    ("condition", "reason"),
    [
        (Interval("a", -2.5, None), "condition holds for nearly every row"),
        (HIGH_B, "hardly differ"),
        (Interval("a", None, 0.0), "opposite direction"),
    ],
)
def test_a_rule_that_says_nothing_is_trivial(condition, reason):
    found = judged(frame_of(5000, 0.8, 0.2), (condition,))
    assert found.verdict == "trivial"
    assert reason in explanation(found)


@pytest.mark.parametrize("within", [0.8, 1.0], ids=["noisy", "a tie"])
def test_an_idle_condition_makes_a_rule_redundant_and_the_simpler_one_is_named(within):
    found = judged(frame_of(2000, within, 1 - within), (HIGH_A, HIGH_B))
    assert (found.verdict, simpler_text(found)) == ("redundant", "a ≥ 0 => y = yes")


def test_an_idle_alternative_makes_a_rule_redundant():
    found = judged(frame_of(2000, 0.8, 0.2), (HIGH_A,), (Interval("a", None, -1.5),))
    assert (found.verdict, simpler_text(found)) == ("redundant", "a ≥ 0 => y = yes")


def test_conditions_that_each_matter_are_supported():
    frame = frame_of(1000, 0.9, 0.1)
    frame.loc[frame["b"] < 0, "y"] = "no"
    assert evidence(frame, (HIGH_A, HIGH_B)).verdict == "supported"


def table_of_counts(hits, rows, other_hits, other_rows):
    y = np.append(np.arange(rows) < hits, np.arange(other_rows) < other_hits)
    frame = pd.DataFrame(
        {"a": np.repeat([1.5, -1.5], [rows, other_rows]), "y": np.where(y, "yes", "no")}
    )
    return frame.sample(frac=1, random_state=0)


def test_a_low_risk_is_as_much_a_finding_as_a_high_one():
    assert evidence(table_of_counts(1650, 1658, 3450, 3597), (HIGH_A,)).verdict == "supported"


def test_a_slight_link_is_trivial_however_sure():
    found = evidence(table_of_counts(26_000, 50_000, 24_500, 50_000), (HIGH_A,))
    assert (found.verdict, found.p_value < 1e-9) == ("trivial", True)


def test_a_typed_rule_also_has_its_plain_p_value():
    found = evidence(table_of_counts(268, 295, 255, 307), (HIGH_A,))
    assert found.plain_p_value == pytest.approx(0.0032, abs=1e-4)
    assert found.p_value > found.plain_p_value


def test_no_better_is_said_only_of_a_rule_that_is_no_better():
    frame = frame_of(120, 0.6, 0.05)
    frame.loc[(frame["a"] >= 0) & (frame["b"] >= 0.9), "y"] = "yes"
    better = judged(frame, (HIGH_A, Interval("b", 0.9, None)))
    worse = judged(frame, (HIGH_A, Interval("b", None, 0.9)))
    assert better.verdict == worse.verdict == "redundant"
    assert "cannot be told apart" in explanation(better)
    assert "adds next to nothing" in explanation(worse)


def test_a_condition_that_helps_a_very_little_is_redundant_however_sure():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 400_000)).round()
    hit = rng.random(len(a)) < np.where(a >= 0, 0.5 + 0.02 * (b >= 0), 0.1)
    frame = pd.DataFrame({"a": a, "b": b, "y": np.where(hit, "yes", "no")})
    assert evidence(frame, (HIGH_A, HIGH_B)).reason == "no better"


def shifted(seed=3):
    rng = np.random.default_rng(seed)
    a = rng.normal(size=600)
    return pd.DataFrame({"a": a, "b": rng.normal(size=600) + 0.45 * (a >= 0)})


def test_a_numeric_conclusion_is_tested_on_its_ranks():
    assert evidence(shifted(), (HIGH_A,), then=(Interval("b", 1.2, None),)).verdict == "supported"


def test_a_cut_that_shows_nothing_does_not_borrow_the_evidence_of_the_ranks():
    frame = shifted()
    top = Interval("b", frame["b"][frame["a"] >= 0].max(), None)
    assert evidence(frame, (HIGH_A,), then=(top,)).verdict != "supported"


@pytest.mark.parametrize("noise", [0.3, 0.9], ids=["all pass the cut", "nearly all do"])
def test_a_condition_may_earn_its_place_by_raising_only_the_column_that_is_explained(noise):
    a, b, error = np.random.default_rng(0).normal(size=(3, 400))
    frame = pd.DataFrame({"a": a, "b": b, "y": 3 * (a >= 0) + (b >= 0) + noise * error})
    table, high_y = from_frame(frame), (Interval("y", 1.7, None),)
    (rule,) = apply_rules([Rule(((HIGH_A, HIGH_B),), (high_y,), Counts(0, 0, 0, 0, 0))], table)
    asked = Judge(Analysis(build_space(table, scheme_from_items(table, [], ["y"]))))
    assert asked.evidence(rule).verdict == "supported"
    assert evidence(frame, (HIGH_A, HIGH_B), then=high_y).verdict == "redundant"


def test_a_link_at_the_very_edge_of_a_range_is_tested_as_it_is_written():
    a = np.arange(4000) - 2930.0
    frame = pd.DataFrame({"a": a, "y": np.where((a >= 0) & (a < 30), "yes", "no")})
    assert evidence(frame.sample(frac=1, random_state=0), (HIGH_A,)).verdict == "supported"


def test_a_rule_is_not_sent_to_a_simpler_one_that_is_luck_too():
    assert evidence(frame_of(100, 0.6, 0.4), (HIGH_A, HIGH_B)).verdict == "chance"


def test_the_range_reaches_lower_the_more_columns_and_values_there_were_to_choose_from():
    frame, rng = frame_of(500, 0.8, 0.2), np.random.default_rng(0)
    few = frame.assign(a=np.where(frame["a"] >= 0, "p", "q"))
    more_values = few.assign(a=np.where(few["a"] == "p", "p", np.resize(list("qrstuvw"), 500)))
    more_columns = few.assign(**{name: rng.normal(size=500) for name in "cdefghij"})
    lows = (evidence(f, (Item("a", "p"),)).confidence_low for f in (few, more_values, more_columns))
    assert next(lows) > max(lows)


def test_the_range_reaches_lower_for_each_bound_that_was_fitted():
    frame = frame_of(500, 0.8, 0.2)
    one, two = (evidence(frame, (a,)) for a in (HIGH_A, Interval("a", 0.0, 99.0)))
    assert two.confidence_low < one.confidence_low
    assert two.confidence_high == one.confidence_high


@pytest.mark.parametrize("numbered", [False, True])
def test_copies_of_rows_add_no_evidence(numbered):
    few = frame_of(60, 0.75, 0.25)
    copied = pd.concat([few] * 10).sample(frac=1, random_state=0, ignore_index=True)
    found = evidence(copied.assign(id=range(1, 601)) if numbered else copied, (HIGH_A,))
    assert 0.5 < found.p_value / evidence(few, (HIGH_A,)).p_value < 3
    assert found.confidence_low == pytest.approx(evidence(few, (HIGH_A,)).confidence_low, abs=0.02)
    assert evidence(frame_of(600, 0.75, 0.25), (HIGH_A,)).p_value < 1e-12 < found.p_value


def test_rows_that_coincide_by_having_few_values_all_count():
    frame = frame_of(1000, 0.7, 0.3).assign(a=lambda f: np.floor(f["a"]), b=lambda f: f["b"] > 0)
    assert evidence(frame, (HIGH_A,)).p_value < 1e-20


def test_unrelated_walks_that_move_together_are_at_most_uncertain():
    rng = np.random.default_rng(0)
    then, explained = (HIGH_B,), []
    for _ in range(20):
        walks = pd.DataFrame(rng.normal(size=(1000, 2)).cumsum(axis=0), columns=["a", "b"])
        found = evidence(walks - walks.median(), (HIGH_A,), then=then)
        assert found.verdict != "supported"
        explained.append((found.verdict, found.reason) == ("uncertain", "series"))
    assert sum(explained) >= 5


def test_series_that_really_move_together_are_supported():
    rng = np.random.default_rng(0)
    a = rng.normal(size=2000).cumsum()
    series = pd.DataFrame({"a": a, "b": a + rng.normal(0, 0.5, 2000)})
    assert evidence(series - series.median(), (HIGH_A,), then=(HIGH_B,)).verdict == "supported"


@pytest.mark.parametrize("keys", [["y"], ["a"], ["y", "a"]], ids=" ".join)
def test_sorting_a_table_changes_no_verdict(keys):
    frame = frame_of(300, 0.8, 0.2)
    assert evidence(frame.sort_values(keys), (HIGH_A,)) == evidence(frame, (HIGH_A,))
