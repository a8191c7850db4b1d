import json
import weakref
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import narm_core
from benchmarks.questions import has_rule, null_cases, overlap, patients, planted
from narm_core.conditions import Interval, Item
from narm_core.errors import InputError
from narm_core.reading.frames import from_frame
from narm_core.rules.matching import count_rule
from narm_core.rules.rule import Rule, columns_of
from narm_core.stats.binning import bands_of
from narm_core.summary import wording
from narm_core.summary.answer import answer_to
from narm_core.summary.asking import Asking, asked_in, question_text, scheme_asking
from narm_core.templates.adapting import adapt_scheme, rename_columns
from narm_core.templates.items import scheme_arguments
from narm_core.templates.scheme import Question, Scheme


@pytest.fixture(scope="module")
def frame():
    """Age and smoking kill; the young smoke; glasses only go with age."""
    random = np.random.default_rng(0)
    frame = patients(random, 4000)
    smokes = random.random(4000) < np.where(frame.age < 55, 0.7, 0.2)
    dies = random.random(4000) < 1 / (1 + np.exp(-(frame.age - 75) / 9 - 1.0 * smokes))
    return frame.assign(
        smoker=np.where(smokes, "yes", "no"),
        died=np.where(dies, "yes", "no"),
        bp=(100 + frame.age / 2 + 12 * (frame.weight > 85) + random.normal(0, 8, 4000)).round(),
    )


@pytest.fixture(scope="module")
def deaths(frame):
    return narm_core.mine(frame.drop(columns="bp"), then="died", jobs=1)


@pytest.fixture(scope="module")
def pressures(frame):
    return narm_core.mine(frame.drop(columns="died"), then="bp", jobs=1)


def effect_of(rules, condition, then):
    key = ((condition,),), ((then,),)
    return rules.effect(Rule(*key, count_rule(rules.run.dataset.table, *key)))


def test_a_stand_in_names_its_column_and_the_stronger_column_is_not_marked(deaths):
    died = Item("died", "yes")
    assert effect_of(deaths, Item("glasses", "yes"), died).confounder == ("age", False)
    assert effect_of(deaths, Interval("age", 70, None), died).confounder is None
    assert effect_of(deaths, Interval("weight", 80, None), died).confounder is None


def test_a_paradox_is_shown_as_reversed_and_stratum_by_stratum(deaths):
    effect = effect_of(deaths, Item("smoker", "yes"), Item("died", "no"))
    assert effect.confounder == ("age", True)
    assert effect.size().low > 1 > effect.size(effect.without_confounder).high
    strata = effect.strata("age")
    assert sum(s.inside_rows for s in strata) == effect.rule.counts.antecedent
    assert all(s.inside < s.rest for s in strata[-3:])
    smoker = next(f for f in answer_to(deaths.run).summary.findings if f.column == "smoker")
    assert (smoker.points[0].label, smoker.caution) == ("yes", "among rows alike in age")


def test_adjusting_lists_the_hidden_cause_and_no_stand_in(frame):
    rules = narm_core.mine(frame.drop(columns="bp"), then="died=yes", adjust="age", jobs=1)
    assert [rule.antecedent for rule in rules] == [((Item("smoker", "yes"),),)]
    assert rules[0].evidence.verdict == "supported"
    figures = rules.to_frame().iloc[0]
    assert figures.risk_ratio < 1 < figures.adjusted_risk_ratio_low
    assert figures.adjusted_odds_ratio_low < np.e < figures.adjusted_odds_ratio_high


def test_other_algorithms_set_aside_what_fails_among_rows_alike(frame):
    asked = {"if_": ["years", "weight"], "then": "bp>=140", "algorithm": "exact", "max_left": 1}
    asked |= {"min_support": 0.02, "min_confidence": 0.1}
    rules = narm_core.mine(frame, adjust="age", jobs=1, **asked)
    assert [columns_of(rule.antecedent) for rule in rules] == [("weight",)]
    assert [columns_of(rule.antecedent) for rule in rules.run.result.set_aside] == [("years",)]


def test_a_numeric_outcome_is_told_in_means(frame, pressures):
    effect = effect_of(pressures, Interval("weight", 85.1, None), Interval("bp", 130, None))
    heavy = frame.weight > 85
    inside, rest = frame.bp[heavy], frame.bp[~heavy]
    assert wording.sentence(effect) == (
        f"In the {heavy.sum()} rows with weight ≥ 85.1, bp averages {inside.mean():.0f} (median "
        f"{inside.median():.0f}), against {rest.mean():.0f} (median {rest.median():.0f}) in the "
        "other rows."
    )
    assert wording.then_text(effect) == "bp is higher"


def test_the_json_has_the_fixed_keys(frame, pressures, tmp_path):
    pressures.export(tmp_path / "r.json")
    entry = json.loads((tmp_path / "r.json").read_text("utf-8"))["rules"][0]
    meets = pressures.predict(frame).filter(like="Rule 1:").iloc[:, 0] != "does not apply"
    expected = {"if": frame.bp[meets].mean(), "rest": frame.bp[~meets].mean()}
    assert entry["mean"] == pytest.approx(expected)
    counts = entry["counts"]
    rest = (counts["then"] - counts["both"]) / (counts["rows"] - counts["if"])
    assert entry["risk_ratio"] == pytest.approx(entry["confidence"] / rest)
    assert entry["risk_difference"] == pytest.approx(entry["confidence"] - rest)


def test_the_summary_ranks_the_causes_and_is_honest_about_what_is_explained(frame, pressures):
    answer = answer_to(pressures.run)
    first, second, *others = answer.summary.findings
    assert (first.column, second.column) == ("age", "weight")
    assert {found.column for found in others} <= {"years", "savings", "glasses", "smoker"}
    assert sum(point.rows for point in first.points) == len(frame)
    assert 0.5 < answer.explained.share < 1 - 8**2 / frame.bp.var() + 0.03
    assert not answer.summary.giveaways


def test_a_date_matters_by_its_month():
    random = np.random.default_rng(0)
    days = pd.Series(
        pd.Timestamp("2019-01-01") + pd.to_timedelta(random.integers(0, 1461, 2000), "D")
    )
    frame = pd.DataFrame(
        {"day": days, "sales": random.normal(size=2000) + 2 * (days.dt.month == 12)}
    )
    rules = narm_core.mine(frame, then="sales", independent=True, jobs=1)
    found = answer_to(rules.run).summary.findings[0]
    assert (found.column, max(found.points, key=lambda point: point.value).label) == (
        "month of day",
        "Dec",
    )


def test_a_time_of_day_matters_by_its_hour():
    random = np.random.default_rng(0)
    hours = random.integers(0, 24, 1000)
    load = random.normal(size=1000) + 2 * ((hours >= 22) | (hours < 4))
    frame = pd.DataFrame({"at": [f"{hour:02}:30" for hour in hours], "load": load})
    assert "hour of at" in narm_core.mine(frame, then="load", independent=True, jobs=1).summary


def test_a_give_away_is_pointed_out_and_keeps_its_rules(frame):
    again = frame.bp + np.random.default_rng(1).normal(0, 3, len(frame))
    rules = narm_core.mine(frame.assign(again=again), then="bp", jobs=1)
    assert answer_to(rules.run).summary.giveaways == ("again",)
    assert "again" in columns_of(rules[0].antecedent)


def test_noise_has_no_column_that_matters(frame):
    rules = narm_core.mine(frame[["weight", "dose", "site", "died"]], then="died", jobs=1)
    assert not answer_to(rules.run).summary.findings
    assert "No rule about it stands out" in rules.summary


def test_rows_without_an_outcome_get_the_rates_that_come_true(frame, deaths):
    found = deaths.predict(frame.drop(columns="died").set_axis(frame.index + 7))
    assert found.index[0] == 7
    assert set(found.filter(like="Rule ").stack()) == {"applies", "does not apply"}
    expected, then = (
        found["Expected rate of died = yes"].to_numpy(),
        deaths[0].consequent[0][0].value,
    )
    for part in (expected > 0.5, expected <= 0.5):
        assert expected[part].mean() == pytest.approx((frame.died[part] == then).mean(), abs=0.03)
    with pytest.raises(InputError, match='no column "age"'):
        deaths.predict(frame.drop(columns="age"))


def test_a_typing_error_is_the_greatest_surprise(frame):
    typed = frame[["age", "weight", "bp"]].copy()
    typed.loc[typed.age.idxmin(), "bp"] = 175
    first = narm_core.mine(typed, then="bp", jobs=1).surprises(3).iloc[0]
    assert (first.Row, first.bp) == (typed.age.idxmin() + 1, 175)


@pytest.mark.parametrize("is_rate", [False, True])
def test_the_group_where_a_treatment_works_is_found(is_rate):
    (frame, asked), group = planted(np.random.default_rng(0), 4000, is_rate)
    assert overlap((frame, asked), group) >= 0.8
    rules = narm_core.mine(frame, jobs=1, **asked | {"then": "y=yes" if is_rate else "y"})
    inside, rest = rules.effect(rules[0]).contrast.effects
    assert inside.value == pytest.approx(0.4 if is_rate else 1, rel=0.25)
    assert rest.value == pytest.approx(0, abs=0.12)


def test_nothing_is_found_where_there_is_nothing():
    cases = null_cases(np.random.default_rng(0), 2000)
    assert [name for name, case in cases if has_rule(case)] == []


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"then": "died", "adjust": "agee"}, 'no column "agee"'),
        ({"then": "died", "compare": "site"}, "Name the two arms"),
        ({"then": "died", "compare": "smoker=often"}, 'no value "often"'),
        ({"compare": "smoker"}, "choose one column to explain"),
        ({"then": "died", "compare": "smoker", "algorithm": "vmo"}, "Choose Auto"),
        ({"then": "died", "compare": "smoker", "adjust": "smoker"}, "only one part"),
        ({"then": "died", "adjust": "died"}, "no other part"),
        ({"then": "bp", "toward": "up"}, "high, low"),
    ],
)
def test_a_question_that_cannot_be_answered_says_why(frame, asked, message):
    with pytest.raises(InputError, match=message):
        narm_core.mine(frame, **asked)


@pytest.mark.parametrize(
    ("asking", "text", "arguments"),
    [
        (Asking(), "What goes together?", ""),
        (Asking("died", "yes"), "What goes with died = yes?", "--then died=yes"),
        (
            Asking("bp", limit=Interval("bp", 140.0, None), question=Question(("age", "site"))),
            "What goes with bp ≥ 140, among rows alike in age and site?",
            "--then bp>=140 --adjust age --adjust site",
        ),
        (
            Asking("bp", question=Question(toward="low")),
            "What goes with low bp?",
            "--then bp --toward low",
        ),
    ],
)
def test_a_question_becomes_a_scheme_and_reads_back(frame, asking, text, arguments):
    table = from_frame(frame)
    earlier = Asking("dose", limit=Interval("dose", 5.0, None), left_out=("years",))
    scheme = scheme_asking(table, scheme_asking(table, Scheme(), earlier), asking)
    assert asked_in(table, scheme) == asking
    assert question_text(table, scheme) == text
    assert scheme_arguments(table, scheme) == arguments.split()


def test_a_question_follows_its_columns(frame):
    scheme = rename_columns(Scheme(question=Question(("years", "gone"), "arm")), {"arm": "smoker"})
    adapted, notes = adapt_scheme(scheme, from_frame(frame))
    assert adapted.question == Question(("years",), "smoker")
    assert len(notes) == 1


def test_bands_have_round_ends_that_hold_their_rows(frame):
    bands = bands_of(from_frame(frame).column("age"), 4)
    assert bands.labels == ("< 40", "40 to <55", "55 to <70", "≥ 70")
    assert (bands.of_row == np.searchsorted([40, 55, 70], frame.age, "right")).all()


def test_a_chart_gives_a_common_lowest_value_a_level_and_shows_no_stray_digits():
    rng = np.random.default_rng(0)
    calls = rng.integers(10, 50, 1000) * (rng.random(1000) < 0.26)
    table = from_frame(pd.DataFrame({"calls": calls, "level": np.log(rng.integers(2, 12, 1000))}))
    bands = bands_of(table.column("calls"), 7)
    assert bands.labels[0] == "0"
    assert np.array_equal(bands.of_row == 0, calls == 0)
    for most in (7, 10):
        assert max(map(len, bands_of(table.column("level"), most).labels)) <= len("0.693 to 1.09")


def test_runs_that_are_kept_do_not_all_keep_their_answers(frame):
    first = narm_core.mine(frame, then="smoker", jobs=1).run
    runs = [replace(first) for _ in range(8)]
    answers = [weakref.ref(answer_to(run)) for run in runs]
    assert answers[0]() is None
    assert answers[-2]() is answer_to(runs[-2])
