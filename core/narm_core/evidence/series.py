"""A link between two series, with each time scale weighed by how quiet the outcome is at it.

Unrelated series agree by luck at their slow scales, which have few independent pieces.
"""

from math import isqrt, sqrt

import numpy as np

from narm_core.arrays import Floats, Ints
from narm_core.evidence.statistics import log_normal_tail, log_student_tail
from narm_core.table.design.scales import haar_of, slow_share

_ENOUGH_PAIRS, _PRIOR_PAIRS = 16, 2
_FEWEST_STRETCHES = 32
_MARGIN = 1.5
_SMOOTHEST = 8
"""The factor from one scale's variance to the next one's, for a straight line."""
_A_HINT = 2.0
"""In nats. Taking a series for slow costs little, and missing one costs much."""


class Series:
    """A contrast and an outcome, both with mean 0, over rows in order of time.

    Rows at one point in time have no order, and their differences count as the fastest scale.
    """

    def __init__(self, points: Ints, contrast: Floats, outcome: Floats) -> None:
        pair, starts = np.stack([contrast, outcome]), np.flatnonzero(np.diff(points, prepend=-1))
        self._points = len(starts)
        haar, has_ties = haar_of(max(2, len(starts))), len(starts) < len(points)
        sizes = np.diff(starts, append=len(points))
        sums = np.add.reduceat(pair, starts, axis=1) if has_ties else pair
        if len(starts) < 2:
            sums, sizes = np.zeros((2, 2)), np.ones(2, np.int64)
        a, y = haar.contrasts(sums, sizes if has_ties else None)
        self._products = np.stack([a * a, a * y, y * y])
        self._places, self._pieces, self._counts = haar.middles, haar.counts, haar.counts
        if has_ties:
            a, y = pair - np.repeat(sums / sizes, sizes, axis=1)[:, : len(points)]
            within = np.add.reduceat(np.stack([a * a, a * y, y * y]), starts, axis=1)
            self._products = np.hstack([within, self._products])
            self._places = np.append(np.arange(len(starts)), haar.middles)
            self._pieces = np.append(len(starts), haar.counts)
            self._counts = np.append(len(points) - len(starts), haar.counts)
        firsts = np.cumsum(self._pieces) - self._pieces
        self._aa, ay, self._yy = np.add.reduceat(self._products, firsts, axis=1)
        self._slope = ay.sum() / (self._aa.sum() or 1.0)
        self._residual = np.maximum(self._yy - 2 * self._slope * ay + self._slope**2 * self._aa, 0)
        self._stretches = _stretches(self._places, self._points)

    @property
    def is_slow(self) -> bool:
        """If either side is no series, the test for independent rows holds."""
        slow = slow_share(np.stack([self._aa, self._yy]), self._counts, _A_HINT)
        return self._points < _ENOUGH_PAIRS or bool(slow.all())

    @property
    def inflation(self) -> float:
        """The factor on the variance of the plain difference between the groups."""
        return self._bartlett(self._residual, 1)

    @property
    def cautious_inflation(self) -> float:
        """For a test: as if there were no link, and as if the slow scales went on growing."""
        return _MARGIN * self._bartlett(self._yy, _SMOOTHEST)

    def log_p(self) -> float:
        variances = self._variances(self._yy, _SMOOTHEST)
        quiet = np.divide(1, variances, np.zeros_like(variances), where=variances > 1e-9)
        terms = self._products[1] * np.repeat(quiet, self._pieces)
        return _score_test(terms, self._stretches, float(self._aa @ quiet))

    def _bartlett(self, energies: Floats, most_growth: float) -> float:
        """His factor, or what the stretches show where both sides jump at the same places."""
        sums = np.bincount(self._stretches, self._products[1] - self._slope * self._products[0])
        variance = max(self._aa @ self._variances(energies, most_growth), np.square(sums).sum())
        plain = self._aa.sum() * energies.sum() / self._counts.sum()
        return max(1.0, float(variance / (plain or 1.0)))

    def _variances(self, energies: Floats, most: float) -> Floats:
        """Scales with few pairs of blocks lean on the last rate of growth, up to `most`."""
        variances: Floats = energies / self._counts
        sure = max(2, int(np.flatnonzero(np.append(True, self._counts >= _ENOUGH_PAIRS))[-1]))
        for scale in range(sure, len(variances)):
            growth = min(max(variances[scale - 1] / (variances[scale - 2] or np.inf), 1), most)
            expected = _PRIOR_PAIRS * growth * variances[scale - 1]
            blended = (energies[scale] + expected) / (self._counts[scale] + _PRIOR_PAIRS)
            variances[scale] = max(variances[scale], blended)
        return variances


def log_p_in_step(points: Ints, units: Ints, pair: Floats) -> float:
    """Unrelated series do not bend together from one point to the next, however they drift."""
    starts = np.flatnonzero(np.diff(points, prepend=-1))
    if len(starts) < _FEWEST_STRETCHES:
        return 0.0
    means = np.add.reduceat(pair, starts, axis=1) / np.diff(starts, append=len(points))
    terms = np.diff(means, 2).prod(axis=0) * (units[starts[2:]] == units[starts[:-2]])
    return _score_test(terms, _stretches(np.arange(len(terms)), len(terms)), 0.0)


def _stretches(places: Ints, points: int) -> Ints:
    return places * min(points, max(_FEWEST_STRETCHES, isqrt(points))) // points


def _score_test(terms: Floats, stretches: Ints, expected: float) -> float:
    """The sum must also stand out from its own parts, singly and added up in stretches of time.

    Otherwise one step that two series happen to share would be enough.
    """
    score, sums = float(terms.sum()), np.bincount(stretches, terms)
    if score <= 0 or len(sums) < 2:
        return 0.0
    scatter = sqrt(len(sums)) * float(sums.std(ddof=1)) + 1e-9
    singly = score / sqrt(max(expected, float(np.square(terms).sum())))
    return max(log_normal_tail(singly), log_student_tail(score / scatter, len(sums) - 1))
