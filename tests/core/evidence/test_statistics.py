from fractions import Fraction
from math import comb, log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from narm_core.evidence.statistics import (
    Shift,
    log_fisher,
    log_student_tail,
    wilson_interval,
)
from narm_core.view.contingency import Contingency, likelihood_ratio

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


def test_wilsons_interval():
    assert wilson_interval(0.5, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert wilson_interval(1.0, 10) == pytest.approx((0.7225, 1.0), abs=1e-4)
    assert wilson_interval(0.5, 0) == (0.0, 1.0)


@pytest.mark.parametrize(("t", "freedom"), [(2.0, 3), (4.0, 10), (9.0, 31), (30.0, 60)])
def test_students_tail_is_never_too_small_and_never_far_too_large(t, freedom):
    exact = stats.t.logsf(t, freedom)
    assert exact <= log_student_tail(t, freedom) <= 0.9 * exact


@pytest.mark.parametrize("lopsided", [[0, 1], [-1, 1]], ids=["skewed", "long at both ends"])
def test_the_shift_test_allows_for_a_small_group_and_a_lopsided_column(lopsided):
    rng, group = np.random.default_rng(0), np.arange(400) < 8
    scores = np.append(np.resize(lopsided, 12), np.zeros(388))
    log_ps = np.array([Shift(rng.permutation(scores)).test(group)(1.0) for _ in range(3000)])
    assert np.mean(log_ps < np.log(0.001)) <= 0.002
