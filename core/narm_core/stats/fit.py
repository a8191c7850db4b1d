"""The one fit: any outcome on any terms, by Newton's method on its gradient and curvature.

Arrays have an entry for every row of the table. Rows that take no part have a weight of 0.
"""

from collections.abc import Sequence
from copy import copy
from typing import Generic, Protocol, TypeVar

import numpy as np

from narm_core.arrays import Floats, Ints
from narm_core.caching import unlocked_property

_MOST_STEPS = 40
_LONGEST_STEP = 4.0
"""Of the predictor of any row. From a rare outcome, a full step would overshoot."""
_ROUGHLY, _EXACTLY, _EXACTLY_IF_LONG = 0.05, 1e-7, 1e-4
"""The deviance that is left to gain."""
_COLLINEAR = 1e-6
_STOPS = 6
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
        self._gram = np.zeros((0, 0))
        self._solve()

    def with_terms(self, terms: Sequence[Floats] | Floats) -> "Fit[Fitted]":
        """The fit on its own terms and these."""
        if not len(terms):
            return self
        fit = self._successor()
        fit.terms = np.vstack([self.terms, terms])
        fit.coefficients = np.append(self.coefficients, np.zeros(len(terms)))
        fit._solve()
        return fit

    def of(self, outcome: Fitted) -> "Fit[Fitted]":
        """Another outcome on the same terms."""
        if outcome is self.outcome:
            return self
        fit = self._successor()
        fit.outcome, fit.coefficients = outcome, np.zeros(len(self.terms))
        fit.predictor = np.full(len(self.predictor), outcome.intercept)
        if outcome.weights is not self.outcome.weights or not self.outcome.is_linear:
            fit._gram = np.zeros((0, 0))
        fit._solve()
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
        vars(fit).pop("freedom", None)
        return fit

    def _solve(self) -> None:
        outcome = self.outcome
        for _ in range(_MOST_STEPS):
            gradient, self.curvature = outcome.derivatives(self.predictor)
            self.precision = outcome.weights * self.curvature
            """What each row tells of the predictor."""
            self._totals = np.maximum(self._sums(self.precision), 1e-300)
            self._invert(self._gram if outcome.is_linear else self._gram[:0, :0])
            scores = outcome.weights * gradient
            shift = self._spread(self._sums(scores) / self._totals)
            step, change = np.zeros(0), shift + np.zeros(len(scores))
            if len(self.terms):
                pull = self.terms @ (scores - self.precision * shift)
                step = self._inverse @ (pull - self._ridge * self.coefficients)
                change += self._centred(step @ self.terms)
            # What is left of the gradient after the step, so the last step needs no new pass.
            self.gradient: Floats = gradient - self.curvature * change
            gain = 0.0 if outcome.is_linear else float(self.precision @ np.square(change))
            longest = np.abs(change).max(where=scores != 0, initial=1e-9) if gain else 1.0
            share = min(1.0, _LONGEST_STEP / longest)
            self.coefficients = self.coefficients + share * step
            self.predictor = self.predictor + share * change
            if gain < self._tolerance:
                break

    def _invert(self, known: Floats) -> None:
        """The inverse information of the terms. `known` is the information of the first ones."""
        gram, done = np.zeros((len(self.terms),) * 2), len(known)
        gram[:done, :done] = known
        if len(gram) and not done:
            gram = self._information()
        elif done < len(gram):
            gram[done:] = (self._centred(self.terms[done:]) * self.precision) @ self.terms.T
            gram[:done, done:] = gram[done:, :done].T
        self._gram, self._inverse, self.rank = gram, gram, 0
        if len(gram):
            # A term that the strata or the rows leave nothing of is still there as rounding errors.
            sizes = np.sqrt(np.maximum(gram.diagonal(), 1e-9 * self._totals.sum()) + self._ridge)
            penalised = gram + np.eye(len(gram)) * self._ridge
            spreads, directions = np.linalg.eigh(penalised / np.outer(sizes, sizes))
            kept = spreads > _COLLINEAR
            basis = directions[:, kept] / sizes[:, None]
            self._inverse, self.rank = (basis / spreads[kept]) @ basis.T, int(kept.sum())

    def _information(self) -> Floats:
        """Of all the terms, summed over blocks of rows that fit in the processor's cache."""
        means, roots = self._means(self.terms), np.sqrt(self.precision)
        gram, size = np.zeros((len(self.terms),) * 2), _CELLS_IN_A_BLOCK // len(self.terms) + 256
        for start in range(0, len(roots), size):
            rows = slice(start, start + size)
            block = self.terms[:, rows] - self._spread(means, rows)
            block *= roots[rows]
            gram += block @ block.T
        return gram

    def _sums(self, values: Floats) -> Floats:
        if self.strata is None:
            return np.asarray(values.sum(keepdims=True))
        return np.asarray(np.bincount(self.strata, values), np.float64)

    def _means(self, values: Floats) -> Floats:
        """In each stratum, weighted by the precision."""
        if self.strata is None:
            return (values @ self.precision)[..., None] / self._totals
        if values.ndim > 1:
            return np.array([self._means(row) for row in values])
        return self._sums(values * self.precision) / self._totals

    def _spread(self, of_strata: Floats, rows: slice = slice(None)) -> Floats:
        return of_strata if self.strata is None else of_strata.take(self.strata[rows], axis=-1)

    def _centred(self, values: Floats) -> Floats:
        return values - self._spread(self._means(values))

    def contrast(self, values: Floats) -> Floats:
        """What the terms leave of a further term, or of each of several."""
        left = self._centred(values)
        if len(self.terms):
            left -= self._centred(
                (left * self.precision) @ self.terms.T @ self._inverse @ self.terms
            )
        return left

    def last_contrast(self) -> Floats:
        """What the other terms leave of the last one; zeros if that is nothing."""
        mixture = self._inverse[-1]
        is_told = abs(float(mixture @ self._gram[-1]) - 1) < 1e-3
        return self._centred(mixture @ self.terms) / (mixture[-1] if is_told else np.inf)

    def explained(self, cross_products: Floats) -> Floats:
        """The information that the terms take from others, given [other, term] products."""
        taken: Floats = np.einsum("ok,ok->o", cross_products @ self._inverse, cross_products)
        return taken

    def gain_over(self, simpler: "Fit[Fitted]") -> float:
        """The fall in deviance, as the integral of the gradient along the way."""
        change = self.predictor - simpler.predictor
        stops = (np.arange(_STOPS) + 0.5) / _STOPS
        gradients = (self.outcome.derivatives(simpler.predictor + s * change)[0] for s in stops)
        return 2 * sum(float(g @ (self.outcome.weights * change)) for g in gradients) / _STOPS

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

    @property
    def dispersion(self) -> float:
        """The variance of a score, for each unit of its information."""
        scores = self.outcome.weights * self.gradient
        return max(float(scores @ scores) / float(self._totals.sum()), 1e-300)

    @property
    def pearson(self) -> float:
        """Pearson's estimate of the dispersion, in which every row counts alike."""
        squares = np.square(self.gradient) / np.maximum(self.curvature, 1e-12)
        return float(self.outcome.weights @ squares) / max(1, self.freedom)
