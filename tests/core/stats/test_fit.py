"""The kernels of the one fit and the one test, against plain numpy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from narm_core.inference.moments import hc2, moments
from narm_core.outcomes.mean import Mean
from narm_core.outcomes.rate import Rate
from narm_core.stats.fit import Fit, advance, sweep
from narm_core.stats.strata import Strata

ROWS = 90
randoms = st.integers(0, 999).map(np.random.default_rng)


@given(randoms)
def test_sweeping_inverts_and_passes_over_a_term_that_repeats_earlier_ones(rng):
    terms = rng.normal(size=(5, ROWS))
    terms[2] = terms[0] - 3 * terms[1]
    matrix, kept = terms @ terms.T, np.ix_(*[[0, 1, 3, 4]] * 2)
    expected = np.zeros((5, 5))
    expected[kept] = np.linalg.inv(matrix[kept])
    assert sweep(matrix, 1e-6 * matrix.diagonal()) == 4
    assert matrix == pytest.approx(expected, abs=1e-9)


@given(randoms)
def test_a_step_moves_the_gradient_and_is_measured_on_the_rows_that_take_part(rng):
    change, gradient = rng.normal(size=(2, ROWS))
    curvature, weights = rng.random(ROWS), rng.integers(0, 3, ROWS)
    moved, precision = gradient.copy(), weights * curvature
    gain, longest = advance(change, precision, weights * gradient, curvature, moved)
    assert (gain, longest) == pytest.approx((precision @ change**2, abs(change[weights > 0]).max()))
    assert moved == pytest.approx(gradient - curvature * change)


@given(randoms)
def test_strata_are_summed_and_subtracted_as_by_indexing(rng):
    values, weights, codes = rng.normal(size=(3, ROWS)), rng.random(ROWS), rng.integers(0, 7, ROWS)
    sums = Strata(codes).sums(values, weights)
    assert sums == pytest.approx(np.array([np.bincount(codes, v * weights) for v in values]))
    assert Strata(codes).subtract(sums, values.copy()) == pytest.approx(values - sums[:, codes])


@given(randoms)
def test_the_moments_are_plain_sums(rng):
    rows, (weights, curvature) = rng.random(ROWS) < 0.8, rng.random((2, ROWS))
    contrast, gradient, values = rng.normal(size=(3, ROWS)) * rows
    found = moments(rows, weights, curvature, contrast, gradient, values, 0.3, 2.0)
    c, g, h = weights * contrast, 2 * gradient, curvature * rows
    left = g - 2 * 0.3 * h * contrast
    assert found == pytest.approx(
        [
            *(c**power @ h for power in (0, 2, 3, 4)),
            *((g**power).sum() for power in (2, 3, 4)),
            *(c**2 @ each**2 for each in (g, left, 2 * values)),
            weights**2 @ g**2 / (weights**2 @ h),
        ]
    )


@given(randoms, st.booleans())
def test_what_a_fit_leaves_of_further_terms_is_their_residual_by_least_squares(rng, has_strata):
    terms, further, codes = rng.random((3, ROWS)), rng.random((2, ROWS)), np.arange(ROWS) % 4
    outcome = Rate((), "", (rng.random(ROWS) < 0.4) * 1.0, rng.random(ROWS))
    fit = Fit(outcome, terms[:1], codes if has_strata else None).with_terms(terms[1:])
    design = np.vstack([terms, np.eye(4)[codes].T if has_strata else np.ones(ROWS)]).T
    roots = np.sqrt(fit.precision)[:, None]
    left = further - (design @ np.linalg.lstsq(design * roots, further.T * roots)[0]).T
    assert fit.contrast(further) == pytest.approx(left, abs=1e-9)
    assert fit.information(further) == pytest.approx((left * fit.precision) @ left.T)


def test_the_gain_of_a_term_is_nearly_the_fall_in_deviance(rng):
    one, other = rng.normal(size=(2, 5000))
    hits = rng.logistic(size=5000) < 0.5 * (one + other)
    fit = Fit(Rate((), "", hits * 1.0, np.ones(5000)), [one], exactly=True)

    def deviance(predictor):
        return 2 * np.logaddexp(0, np.where(hits, -predictor, predictor)).sum()

    fall = deviance(fit.predictor) - deviance(fit.with_terms([other]).predictor)
    assert 0.97 * fall < fit.gain_of(other[None]) <= fall


def test_nothing_adds_to_a_perfect_fit(rng):
    term, other = rng.random((2, ROWS))
    fit = Fit(Mean((), "", 3 * term + 1, np.ones(ROWS)), [term])
    assert (other @ fit.gradient) ** 2 / fit.information(other[None]) / fit.dispersion < 1e-3


@given(randoms)
def test_the_sandwich_raises_each_part_for_its_leverage(rng):
    (parts, contrast), precision = rng.standard_cauchy((2, ROWS)), rng.random(ROWS)
    shares = precision * contrast**2 / (information := precision @ contrast**2)
    expected = parts**2 @ (1 / (1 - (shares + 0.1).clip(0, 0.9))), shares @ shares
    assert hc2(parts, contrast, precision, information, 0.1) == pytest.approx(expected)
