import numpy as np
import pytest
from sklearn.metrics import roc_auc_score, roc_curve
from statsmodels.api import WLS
from statsmodels.stats.proportion import proportion_confint

from narm_core.stats.distributions import Z_95
from narm_core.stats.roc import accuracy_of, roc_of


def sample(seed, rows=200):
    random = np.random.default_rng(seed)
    is_case = random.random(rows) < 0.3
    return (random.normal(size=rows) + is_case).round(1), is_case, random.lognormal(size=rows)


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_the_curve_and_its_area_are_scikit_learn_s(seed, is_weighted):
    marker, is_case, weights = sample(seed)
    weights = weights if is_weighted else np.ones(len(marker))
    roc = roc_of(marker, is_case, weights)
    alarms, found, _ = roc_curve(is_case, marker, sample_weight=weights, drop_intermediate=False)
    assert np.allclose(roc[:2], (alarms, found))
    assert roc.area.value == pytest.approx(roc_auc_score(is_case, marker, sample_weight=weights))


def test_the_interval_is_delong_s_from_all_the_pairs():
    marker, is_case, _ = sample(0)
    wins = (1 + np.sign(marker[is_case, None] - marker[~is_case])) / 2
    variance = sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1))
    area = roc_of(marker, is_case, np.ones(200)).area
    assert area.high - area.value == pytest.approx(Z_95 * variance**0.5)


def test_the_weighted_interval_holds_the_true_area():
    areas = [roc_of(*sample(seed, 600)).area for seed in range(300)]
    assert 0.91 < np.mean([area.low < 0.7602 < area.high for area in areas]) < 0.98


def test_plain_shares_have_wilson_s_intervals():
    marker, is_case, _ = sample(1)
    flagged = marker >= 0.5
    among = flagged[is_case], ~flagged[~is_case], is_case[flagged], ~is_case[~flagged]
    for found, right in zip(accuracy_of(flagged, is_case, np.ones(200)), among, strict=True):
        interval = proportion_confint(right.sum(), len(right), method="wilson")
        assert found == pytest.approx((right.mean(), *interval), abs=1e-5)


def test_a_weighted_share_is_as_uncertain_as_a_weighted_regression_finds_it():
    marker, is_case, weights = sample(2, 20_000)
    found = accuracy_of(marker >= 0.5, is_case, weights).sensitivity
    hits = (marker >= 0.5)[is_case].astype(float)
    fit = WLS(hits, np.ones(len(hits)), weights[is_case]).fit(cov_type="HC0")
    assert found == pytest.approx((fit.params[0], *fit.conf_int()[0]), abs=5e-4)


def test_copies_within_a_unit_add_no_certainty():
    marker, is_case, weights = sample(3)
    thrice = [np.repeat(each, 3) for each in (marker, is_case, weights, np.arange(200))]
    assert roc_of(*thrice).area == pytest.approx(roc_of(marker, is_case, weights).area)
    once = accuracy_of(marker > 0, is_case, np.ones(200))
    assert np.allclose(accuracy_of(thrice[0] > 0, thrice[1], np.ones(600), thrice[3]), once)


def test_what_the_rows_cannot_tell_is_left_open():
    marker, ones = np.arange(6.0), np.ones(6)
    area = roc_of(marker, marker > 2, ones).area
    assert area.value == 1
    assert not area.has_interval
    accuracy = accuracy_of(marker > 9, marker > 2, ones)
    assert np.isnan(accuracy.positive_predictive_value.value)
    assert accuracy.specificity == pytest.approx((1, 0.4385, 1), abs=1e-4)
