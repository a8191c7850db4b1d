from fractions import Fraction
from math import comb, log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.contingency_tables import Table2x2
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from narm_core.stats import distributions
from narm_core.stats.contingency import (
    Contingency,
    likelihood_ratio,
    log_fisher,
    log_fisher_two_sided,
)
from narm_core.stats.estimates import Estimate, risks_of
from narm_core.stats.ranks import midranks, normal_scores

CELLS = st.tuples(*[st.integers(0, 400)] * 4).filter(any)


def table_of_cells(both, only_group, only_outcome, neither):
    rows = both + only_group + only_outcome + neither
    return Contingency(rows, both + only_group, both + only_outcome, both)


@given(CELLS)
def test_fishers_p_value_is_the_exact_tail_or_slightly_more(cells):
    rows, group, outcome, both = table = table_of_cells(*cells)
    ways = sum(comb(outcome, k) * comb(rows - outcome, group - k) for k in range(both, group + 1))
    tail = Fraction(ways, comb(rows, group))
    exact = log(tail.numerator) - log(tail.denominator) if table.excess > 0 else 0
    assert exact - 1e-8 <= log_fisher(table) <= exact + 0.01


@given(CELLS)
def test_the_likelihood_ratio_is_half_the_g_statistic(cells):
    rows, group, outcome, _ = table = table_of_cells(*cells)
    expected = [a * b / rows for a in (group, rows - group) for b in (outcome, rows - outcome)]
    half_g = sum(n * log(n / e) for n, e in zip(cells, expected, strict=True) if n)
    assert likelihood_ratio(table) == pytest.approx(half_g if table.excess > 0 else 0, abs=1e-8)


@given(CELLS)
def test_fishers_two_sided_p_value(cells):
    expected = stats.fisher_exact(np.reshape(cells, (2, 2))).pvalue
    assert log_fisher_two_sided(table_of_cells(*cells)) == pytest.approx(log(expected), abs=0.02)


@given(st.tuples(*[st.integers(1, 400)] * 4))
def test_the_intervals_of_katz_woolf_newcombe_and_wilson(cells):
    (a, b, c, d), expected = cells, Table2x2(np.reshape(cells, (2, 2)))
    risks = risks_of(table_of_cells(*cells))
    assert risks["risk_ratio"] == pytest.approx((expected.riskratio, *expected.riskratio_confint()))
    assert risks["odds_ratio"] == pytest.approx((expected.oddsratio, *expected.oddsratio_confint()))
    gap = confint_proportions_2indep(a, a + b, c, c + d, method="newcomb")
    assert risks["risk_difference"][1:] == pytest.approx(gap, abs=1e-6)
    share = proportion_confint(a, a + b, method="wilson")
    assert distributions.wilson_interval(a / (a + b), a + b) == pytest.approx(share)


STATISTICS, FREEDOMS = st.floats(1e-3, 900), st.sampled_from([1, 2, 3.5, 7, 40, 300, 5000])


@given(STATISTICS, FREEDOMS)
def test_the_tail_of_chi_squared(statistic, freedom):
    found = distributions.log_chi_squared_tail(statistic, freedom)
    assert found == pytest.approx(stats.chi2.logsf(statistic, freedom), rel=1e-6, abs=1e-9)


@given(st.floats(1e-3, 12), st.sampled_from([1, 2, 3.5, 7, 40]), FREEDOMS)
def test_the_tail_of_f(ratio, above, below):
    found = distributions.log_f_tail(ratio, above, below)
    assert found == pytest.approx(stats.f.logsf(ratio, above, below), rel=1e-6, abs=1e-9)


@given(FREEDOMS)
def test_students_quantile(freedom):
    assert distributions.student_95(freedom) == pytest.approx(stats.t.isf(0.025, freedom), rel=1e-4)


@given(st.floats(0, 200))
def test_the_normal_tail_and_its_inverse(z):
    assert distributions.log_normal_tail(z) == pytest.approx(stats.norm.logsf(z), rel=1e-5)
    assert distributions.z_of(stats.norm.logsf(z)) == pytest.approx(z, abs=1e-3)


@pytest.mark.parametrize("freedom", [5, 20, 300])
@pytest.mark.parametrize("z", [-1.645, 2.33])
def test_the_quantile_of_a_mean_square(freedom, z):
    expected = stats.chi2.ppf(stats.norm.cdf(z), freedom) / freedom
    assert distributions.mean_square_quantile(freedom, z) == pytest.approx(expected, rel=0.02)


def test_ranks_and_normal_scores(rng):
    values = rng.exponential(size=200).round(1)
    ranks = (stats.rankdata(values) - 0.5) / 200
    assert midranks(values) == pytest.approx(ranks)
    assert normal_scores(ranks) == pytest.approx(stats.norm.ppf(ranks), abs=1e-3)


@pytest.mark.parametrize("truth", [1.0, 2.0, 3.0])
def test_the_interval_of_a_figure_that_had_to_pass_a_bar_holds_the_truth(rng, truth):
    passed = stats.truncnorm(3 - truth, np.inf, truth).rvs(300, random_state=rng)
    plain = [Estimate.around(z, 1.0) for z in passed]
    allowing = [each.selected(each.value - 3, 0.0) for each in plain]
    before, after = (
        np.mean([e.low <= truth <= e.high for e in each]) for each in (plain, allowing)
    )
    assert after >= max(before, 0.94)
