from math import exp

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.contingency_tables import StratifiedTable, Table2x2
from statsmodels.stats.proportion import confint_proportions_2indep

from narm_core.answer.adjusting import Adjustment
from narm_core.answer.estimates import means_of, risks_of
from narm_core.reading.frames import from_frame
from narm_core.rules.rule import Counts
from tests.support import table_of


def confounded(seed, rows=900, effect=0.0):
    random = np.random.default_rng(seed)
    age, site = random.uniform(20, 90, rows), random.integers(0, 4, rows)
    group = random.random(rows) < 1 / (1 + np.exp(-(age - 55) / 8 - site / 3))
    hits = random.random(rows) < 1 / (1 + np.exp(-(age - 70) / 7 - site / 2 - effect * group))
    frame = pd.DataFrame({"age": age, "site": np.array(list("abcd"))[site]})
    return frame, group, hits


def test_crude_figures_agree_with_statsmodels():
    risks = risks_of(Counts(500, 120, 90, 42, 500))
    table = Table2x2([[42, 78], [48, 332]])
    assert risks.risk_ratio == pytest.approx((table.riskratio, *table.riskratio_confint()))
    assert risks.odds_ratio == pytest.approx((table.oddsratio, *table.oddsratio_confint()))
    newcombe = confint_proportions_2indep(42, 120, 48, 380, method="newcomb")
    assert risks.risk_difference == pytest.approx((42 / 120 - 48 / 380, *newcombe))


def test_rows_that_are_worth_less_widen_the_intervals():
    four_times = risks_of(Counts(2000, 480, 360, 168, 2000), inflation=4)
    assert np.array(four_times) == pytest.approx(np.array(risks_of(Counts(500, 120, 90, 42, 500))))


def test_an_empty_cell_gives_an_interval_that_is_open_at_one_end():
    odds = risks_of(Counts(100, 20, 30, 20, 100)).odds_ratio
    assert 1 < odds.low < odds.value == odds.high == np.inf


def test_means_have_welchs_interval():
    random = np.random.default_rng(1)
    inside, rest = random.normal(3, 2, 12), random.normal(0, 1, 60)
    means = means_of(inside, rest)
    interval = stats.ttest_ind(inside, rest, equal_var=False).confidence_interval()
    assert means.difference[1:] == pytest.approx(tuple(interval), rel=1e-4)
    assert means[:4] == (inside.mean(), rest.mean(), np.median(inside), np.median(rest))
    assert means_of(np.array([1.5e308, 1.7e308]), rest).inside == pytest.approx(1.6e308)


def test_strata_give_mantel_and_haenszels_figures():
    frame, group, hits = confounded(0, effect=0.5)
    risks = Adjustment(from_frame(frame), ["site"]).risks(group, hits)
    pooled = StratifiedTable.from_data(0, 1, 2, np.c_[~group, ~hits, frame.site.factorize()[0]])
    assert risks.odds_ratio == pytest.approx(
        (pooled.oddsratio_pooled, *pooled.oddsratio_pooled_confint())
    )
    assert risks.risk_ratio.value == pytest.approx(pooled.riskratio_pooled)
    one = Adjustment(from_frame(frame), []).risks(group, hits).risk_ratio
    crude = Counts(len(hits), group.sum(), hits.sum(), (group & hits).sum(), len(hits))
    assert one == pytest.approx(risks_of(crude).risk_ratio)


def test_a_difference_is_the_coefficient_of_a_regression():
    frame, group, _ = confounded(2)
    values = frame.age.to_numpy() + 3 * group + np.random.default_rng(0).normal(0, 5, len(group))
    design = np.c_[group, pd.get_dummies(frame.site)].astype(float)
    fit = sm.OLS(values, design).fit(cov_type="HC1")
    difference = Adjustment(from_frame(frame), ["site"]).difference(group, values)
    assert difference == pytest.approx((fit.params[0], *fit.conf_int()[0]))


def test_a_numeric_column_is_adjusted_for_as_a_logistic_regression_would():
    frame, group, hits = confounded(3, rows=8000, effect=0.7)
    design = np.c_[group, frame.age, pd.get_dummies(frame.site)].astype(float)
    fit = sm.Logit(hits, design).fit(disp=0)
    odds = Adjustment(from_frame(frame), ["age", "site"]).risks(group, hits).odds_ratio
    assert odds == pytest.approx(np.exp([fit.params[0], *fit.conf_int()[0]]), rel=0.06)


def test_a_close_stand_in_is_not_left_over_within_the_strata():
    random = np.random.default_rng(4)
    age = random.uniform(20, 90, 50_000)
    frame = pd.DataFrame({"age": age, "weight": random.normal(size=len(age)), "z": age[::-1]})
    adjustment = Adjustment(from_frame(frame), ["age", "weight", "z"])
    older = age + random.normal(0, 2, len(age)) > 58
    assert exp(adjustment.log_p(older, age + random.normal(0, 3, len(age)))) > 0.001


@pytest.mark.parametrize("is_rate", [True, False])
def test_p_values_are_no_smaller_than_they_should_be(is_rate):
    p_values = []
    for seed in range(150):
        frame, group, hits = confounded(seed, rows=300)
        noise = np.random.default_rng(seed + 999).normal(size=300)
        values = hits if is_rate else np.exp(frame.age.to_numpy() / 30 + noise)
        p_values.append(exp(Adjustment(from_frame(frame), ["age", "site"]).log_p(group, values)))
    assert 2 <= np.sum(np.array(p_values) < 0.05) <= 14


@pytest.mark.parametrize(("inside", "both"), [(20, 4), (5, 5)])
def test_the_far_tail_of_a_rare_outcome_is_near_the_exact_one(inside, both):
    group, hits = np.arange(2000) < inside, np.arange(2000) % 100 == 99
    hits[:both] = True
    log_p = Adjustment(from_frame(pd.DataFrame({"x": group})), []).log_p(group, hits)
    assert log_p == pytest.approx(stats.hypergeom.logsf(both - 1, 2000, 20 + both, inside), abs=0.9)


ROW = np.arange(300)


@pytest.mark.parametrize(
    ("names", "group", "spread"),
    [([], ROW < 30, 8), ([], ROW < 3, 1), (["pair"], ROW % 2 == 0, 1)],
    ids=["a group that varies more", "a tiny group", "matched pairs"],
)
def test_noise_seldom_looks_higher(names, group, spread):
    adjustment = Adjustment(table_of(pair=[f"p{row // 2}" for row in ROW]), names)
    noise = np.random.default_rng(0).normal(size=(400, 300)) * np.where(group, spread, 1)
    assert np.mean([exp(adjustment.log_p(group, values)) < 0.05 for values in noise]) < 0.08


def difference(frame, group, values):
    return Adjustment(from_frame(frame), list(frame)).difference(group, values)


def numbers(rows, count):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, count))).add_prefix("x")
    return frame, random.normal(size=rows)


def labelled(frame, cuts):
    return frame.apply(lambda values: np.array(list("abcdef"))[np.searchsorted(cuts, values)])


@pytest.mark.parametrize(
    ("rows", "count", "cuts"), [(60, 1, None), (45, 7, None), (70, 12, None), (120, 6, [-1, 0, 1])]
)
def test_a_small_table_keeps_enough_rows_to_compare(rows, count, cuts):
    frame, noise = numbers(rows, count)
    group = np.arange(rows) % 2 == 0
    found = difference(labelled(frame, cuts) if cuts else frame, group, 1.5 * group + noise)
    assert 0 < found.low < 1.5 < found.high
    assert found.error < 3.2 / rows**0.5


@pytest.mark.parametrize("shape", ["bend", "product", "labels"])
def test_nothing_is_left_of_what_the_columns_explain_together(shape):
    frame, noise = numbers(600, 4)
    cause = frame.x0.abs() - 0.7 if shape == "bend" else frame.x0 * frame.x1
    if shape == "labels":
        frame, cause = labelled(frame, [0]), np.sign(cause)
    group = (cause + np.roll(noise, 1) > 0).to_numpy()
    found = difference(frame, group, 3 * cause.to_numpy() + noise / 3)
    assert abs(found.value) < 0.1


def test_the_order_of_the_columns_changes_no_figure():
    frame, noise = numbers(500, 5)
    frame = frame.assign(x0=frame.x0.round(), x2=frame.x2 > 0, x3=labelled(frame, [-1, 0, 1]).x3)
    frame["x4"] = labelled(frame[["x4"]], [-1, -0.5, 0, 0.5, 1])
    for names in (["x0", "x1"], ["x2", "x3", "x4"]):
        forward, backward = (difference(frame[names[::by]], noise > 0, noise) for by in (1, -1))
        assert forward == pytest.approx(backward)
