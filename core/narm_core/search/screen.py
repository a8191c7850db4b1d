"""Every column at once, roughly: what it would add to a fit."""

from collections.abc import Container, Iterator, Sequence
from itertools import islice

import numpy as np

from narm_core.arrays import Floats
from narm_core.counting.ranks import RankCache, Ranks
from narm_core.outcomes.outcome import Outcome
from narm_core.stats.fit import Fit
from narm_core.terms.columns import is_graded

_MOST_LABELS = 12
_FEW_VECTORS = 6


class Screen:
    """A few terms for each column, in one matrix of single precision."""

    def __init__(self, ranks: RankCache, names: Sequence[str], rows: int) -> None:
        self.names = list(names)
        self._name_order = np.argsort(np.argsort(np.array(self.names, object)))
        terms = [[t.astype(np.float32) for t in _terms(ranks[name])] for name in names]
        self._sizes = np.array([len(each) for each in terms], np.int64)
        self._terms = np.array([t for each in terms for t in each], np.float32).reshape(-1, rows)
        self._terms -= self._terms.mean(axis=1, keepdims=True)
        self._squares = np.square(self._terms)
        self._plain_variances: np.ndarray = self._squares.mean(axis=1)

    def gains(self, fit: Fit[Outcome]) -> Floats:
        """For each column: the sum of its terms' chi-squared, less what luck would give."""
        if not self.names or not fit.precision.any():
            return np.zeros(len(self.names))
        precision = fit.precision / fit.precision.sum()
        singles = np.empty((2 + len(fit.terms), len(precision)), np.float32)
        singles[0], singles[1] = fit.outcome.weights * fit.gradient / fit.dispersion**0.5, precision
        np.multiply(fit.terms, precision, out=singles[2:], casting="same_kind")
        is_even = not len(fit.terms) and precision.min() == precision.max()
        sums, total = self._products(singles[: 1 if is_even else None]), float(fit.precision.sum())
        if is_even:
            left = self._plain_variances * total + 1e-9
        else:
            whole = (self._squares @ singles[1] - np.square(sums[:, 1])) * total
            products = (sums[:, 2:] - np.outer(sums[:, 1], singles[2:].sum(axis=1))) * total
            left = np.maximum(whole - fit.explained(products), 1e-3 * whole + 1e-9)
        gains: Floats = np.add.reduceat(
            sums[:, 0] ** 2 / left, np.cumsum(self._sizes) - self._sizes
        )
        return gains - self._sizes

    def _products(self, singles: np.ndarray) -> np.ndarray:
        """[term, vector]. BLAS repacks the whole matrix for a product, which few do not repay."""
        if len(singles) <= _FEW_VECTORS:
            return np.array([self._terms @ vector for vector in singles]).T
        return np.asarray(self._terms @ singles.T)

    def leading(
        self, fit: Fit[Outcome], most: int, barred: Container[str | None]
    ) -> list[tuple[float, str]]:
        """The greatest gains, with their columns. Of equal ones, the later name comes first."""
        gains = self.gains(fit)
        order = np.lexsort((self._name_order, gains))[::-1]
        found = ((float(gains[n]), self.names[n]) for n in order if self.names[n] not in barred)
        return list(islice(found, most))

    def best(self, fit: Fit[Outcome]) -> list[str]:
        return [self.names[number] for number in np.argsort(-self.gains(fit), kind="stable")]


def _terms(ranks: Ranks) -> Iterator[Floats]:
    column = ranks.column
    if is_graded(column):
        yield (middles := ranks.middles() - 0.5)
        if len(ranks.values) > 2:
            squares = np.square(middles)
            yield squares - middles * (squares @ middles) / (middles @ middles or 1.0)
    else:
        counts = column.label_counts
        most = 1 if np.count_nonzero(counts) <= 2 else min(_MOST_LABELS, np.count_nonzero(counts))
        yield from (column.values == code for code in np.argsort(-counts, kind="stable")[:most])
    if column.missing:
        yield column.known.astype(np.float64)
