"""The one fit: any outcome on any terms, by Newton's method on its gradient and curvature.

Arrays have an entry for every row of the table. Rows that take no part have a weight of 0.
"""

from collections.abc import Sequence
from copy import copy
from typing import Generic, Protocol, TypeVar

import numpy as np

from narm_core.arrays import Floats, Ints
from narm_core.caching import unlocked_property
from narm_core.compiling.kernel import kernel, summing_kernel
from narm_core.stats.strata import Strata

_MOST_STEPS = 40
_LONGEST_STEP = 4.0
"""Of the predictor of any row. From a rare outcome, a full step would overshoot."""
_ROUGHLY, _EXACTLY, _EXACTLY_IF_LONG = 0.05, 1e-7, 1e-4
"""The deviance that is left to gain."""
_COLLINEAR, _ROUNDING = 1e-6, 1e-11
"""A term is left out if no more remains of its variance, or of its sum of squares."""
_GAUSS_LEGENDRE = ((0.1127016654, 5 / 18), (0.5, 8 / 18), (0.8872983346, 5 / 18))
_LONG = 10_000
_CELLS_IN_A_BLOCK = 50_000


class Likelihood(Protocol):
    @property
    def weights(self) -> Floats: ...
    @property
    def is_linear(self) -> bool: ...
    @property
    def intercept(self) -> float: ...
    def derivatives(self, predictor: Floats) -> tuple[Floats, Floats]: ...


Fitted = TypeVar("Fitted", bound=Likelihood)


class Fit(Generic[Fitted]):
    """Each of the `strata` has an intercept of its own; without them there is one for all rows.

    `ridge` is one number, or one for each term.
    """

    def __init__(
        self,
        outcome: Fitted,
        terms: Sequence[Floats] | Floats = (),
        strata: Ints | None = None,
        *,
        ridge: Floats | float = 0.0,
        exactly: bool = False,
    ) -> None:
        rows = len(outcome.weights)
        self.outcome, self.strata, self._ridge = outcome, strata, ridge
        self._tolerance = (
            _ROUGHLY if not exactly else _EXACTLY if rows < _LONG else _EXACTLY_IF_LONG
        )
        self.terms: Floats = np.asarray(terms, np.float64).reshape(len(terms), rows)
        """[term, row]"""
        self.coefficients = np.zeros(len(terms))
        self.predictor: Floats = np.full(rows, outcome.intercept)
        self._strata = Strata(strata)
        self._rounding = 0.0
        """All that a perfect fit leaves of the squared scores."""
        self.curvature: Floats
        self.precision: Floats
        """What each row tells of the predictor."""
        self._totals: Floats
        self._gram: Floats
        self._means: Floats
        self._inverse: Floats
        self._solve()

    def with_terms(self, terms: Sequence[Floats] | Floats) -> "Fit[Fitted]":
        """The fit on its own terms and these."""
        if not len(terms):
            return self
        fit = self._successor()
        fit.terms = np.vstack([self.terms, terms])
        fit.coefficients = np.append(self.coefficients, np.zeros(len(terms)))
        fit._solve(len(self.terms))
        return fit

    def of(self, outcome: Fitted) -> "Fit[Fitted]":
        """Another outcome on the same terms."""
        if outcome is self.outcome:
            return self
        fit = self._successor()
        fit.outcome, fit.coefficients, fit._rounding = outcome, np.zeros(len(self.terms)), 0.0
        fit.predictor = np.full(len(self.predictor), outcome.intercept)
        is_alike = outcome.weights is self.outcome.weights and self.outcome.is_linear
        fit._solve(len(self.terms) if is_alike and outcome.is_linear else 0)
        return fit

    def unpooled(self, outcome: Fitted, groups: Ints) -> "Fit[Fitted]":
        """For the rows that were pooled by `groups`. Its terms and strata stay those of the groups,
        so it gives each row's figures but takes no further term."""
        fit = self._successor()
        fit.outcome, fit.predictor = outcome, self.predictor[groups]
        fit.gradient, fit.curvature = outcome.derivatives(fit.predictor)
        fit.precision = outcome.weights * fit.curvature
        return fit

    def _successor(self) -> "Fit[Fitted]":
        fit = copy(self)
        for figure in ("freedom", "dispersion"):
            vars(fit).pop(figure, None)
        return fit

    def _solve(self, known: int = 0) -> None:
        """The first step keeps the curvature and the information of the first `known` terms."""
        outcome = self.outcome
        for _ in range(_MOST_STEPS):
            gradient, curvature = outcome.derivatives(self.predictor)
            if not known:
                self.curvature, self.precision = curvature, outcome.weights * curvature
                self._totals = np.maximum(self._strata.sums(curvature, outcome.weights), 1e-300)
            self._invert(known)
            pulls = self._strata.sums(gradient, outcome.weights)
            scores = outcome.weights * gradient
            self._rounding = self._rounding or 1e-18 * float(scores @ scores)
            pull = self.terms @ scores - self._means @ pulls - self._ridge * self.coefficients
            step = self._inverse @ pull
            change = self._combined(step, pulls / self._totals)
            # What is left of the gradient after the step, so the last step needs no new pass.
            gain, longest = advance(change, self.precision, scores, self.curvature, gradient)
            share = 1.0 if outcome.is_linear else min(1.0, _LONGEST_STEP / longest)
            self.gradient, self.coefficients = gradient, self.coefficients + share * step
            self.predictor = self.predictor + (change if share == 1 else share * change)
            if outcome.is_linear or gain < self._tolerance:
                break
            known = 0

    def _invert(self, known: int) -> None:
        """The inverse information of the terms. Those that repeat earlier ones get zeros."""
        gram, means = (
            np.empty((len(self.terms),) * 2),
            np.empty((len(self.terms), len(self._totals))),
        )
        if known:
            gram[:known, :known], means[:known] = self._gram, self._means
        means[known:] = self._strata.sums(self.terms[known:], self.precision) / self._totals
        self._gram, self._means = gram, means
        gram[known:] = self._products(self.terms[known:], means[known:], self.terms, means)
        gram[:known, known:] = gram[known:, :known].T
        self._inverse = gram + np.eye(len(gram)) * self._ridge
        least = _COLLINEAR * gram.diagonal() + _ROUNDING * (np.square(means) @ self._totals)
        self.rank = sweep(self._inverse, least)

    def _products(self, one: Floats, means: Floats, other: Floats, other_means: Floats) -> Floats:
        """Of terms about their strata's means, in blocks of rows that fit the processor's cache."""
        products: Floats = -(means * self._totals) @ other_means.T
        size = _CELLS_IN_A_BLOCK // max(1, len(one)) + 256
        for start in range(0, len(self.precision) if products.size else 0, size):
            rows = slice(start, start + size)
            products += (one[:, rows] * self.precision[rows]) @ other[:, rows].T
        return products

    def _combined(self, amounts: Floats, levels: Floats) -> Floats:
        """So much of each centred term, plus a level for each stratum."""
        return self._strata.subtract(amounts @ self._means - levels, amounts @ self.terms)

    def _overlap(self, values: Floats) -> tuple[Floats, Floats]:
        """Further terms' means in the strata, and their products with the fit's own."""
        means = self._strata.sums(values, self.precision) / self._totals
        return means, self._products(values, means, self.terms, self._means)

    def contrast(self, values: Floats) -> Floats:
        """What the terms leave of a further term, or of each of several."""
        means, products = self._overlap(np.atleast_2d(values))
        left = self._combined(-products @ self._inverse, -means).reshape(values.shape)
        left += values
        return left

    def information(self, values: Floats) -> Floats:
        """What the rows tell of the coefficients of further terms, as a matrix."""
        means, products = self._overlap(values)
        return self._products(values, means, values, means) - products @ self._inverse @ products.T

    def last_contrast(self) -> Floats:
        """What the other terms leave of the last one; zeros if that is nothing."""
        mixture = self._inverse[-1]
        return self._combined(mixture / (mixture[-1] or np.inf), 0 * self._totals)

    def explained(self, cross_products: Floats) -> Floats:
        """The information that the terms take from others, given [other, term] products."""
        taken: Floats = np.einsum("ok,ok->o", cross_products @ self._inverse, cross_products)
        return taken

    def gain_of(self, terms: Floats) -> float:
        """The fall in deviance from further terms, where the others only make room for them.

        It is the integral of the gradient along the way.
        """
        fit = self._successor()
        fit.terms = self.contrast(terms) if len(self.terms) else terms
        fit.coefficients = np.zeros(len(terms))
        fit._solve()
        change, derivatives = fit.predictor - self.predictor, self.outcome.derivatives
        weighted = self.outcome.weights * change
        return 2 * sum(
            weight * float(derivatives(self.predictor + stop * change)[0] @ weighted)
            for stop, weight in _GAUSS_LEGENDRE
        )

    def wald(self, terms: slice) -> float:
        """The chi-squared that is lost if those terms are left out."""
        coefficients = self.coefficients[terms]
        information = np.linalg.pinv(self._inverse[terms, terms], 1e-10, hermitian=True)
        return float(coefficients @ information @ coefficients) / self.dispersion

    @unlocked_property
    def freedom(self) -> int:
        """The rows, less the numbers that were fitted to them."""
        strata = np.count_nonzero(self._totals > 1e-300)
        return int(np.count_nonzero(self.outcome.weights) - strata - self.rank)

    @unlocked_property
    def dispersion(self) -> float:
        """The variance of a score, for each unit of its information."""
        scores = self.outcome.weights * self.gradient
        return max(max(float(scores @ scores), self._rounding) / float(self._totals.sum()), 1e-300)

    @property
    def pearson(self) -> float:
        """Pearson's estimate of the dispersion, in which every row counts alike."""
        squares = np.square(self.gradient) / np.maximum(self.curvature, 1e-12)
        return float(self.outcome.weights @ squares) / max(1, self.freedom)


@summing_kernel
def advance(
    change: Floats, precision: Floats, scores: Floats, curvature: Floats, gradient: Floats
) -> tuple[float, float]:
    """Moves the gradient along a change. Returns the gain in deviance, and the longest move."""
    gain, longest = 0.0, 1e-9
    for row in range(len(change)):
        gain += precision[row] * change[row] ** 2
        gradient[row] -= curvature[row] * change[row]
    for row in range(len(change)):
        if abs(change[row]) > longest and scores[row]:
            longest = abs(change[row])
    return gain, longest


@kernel
def sweep(matrix: Floats, least: Floats) -> int:
    """Inverts in place, by Goodnight's sweep operator, and returns the rank.

    A pivot that is not above its `least` gets a row and a column of zeros.
    """
    rank = 0
    for pivot in range(len(matrix)):
        own, is_kept = matrix[pivot], matrix[pivot, pivot] > least[pivot]
        scale, own[pivot] = 1 / own[pivot] if is_kept else 0.0, 1.0
        rank += is_kept
        for column in range(len(own)):
            own[column] *= scale
        for number in range(len(matrix)):
            if number != pivot:
                other = matrix[number]
                factor, other[pivot] = other[pivot], 0.0
                for column in range(len(own)):
                    other[column] -= factor * own[column]
    return rank
