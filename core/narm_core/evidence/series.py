"""A link between two series, with each time scale weighed by how quiet the outcome is at it.

Unrelated series agree by luck at their slow scales, which have few independent pieces.
"""

from math import inf, sqrt

import numpy as np

from narm_core.arrays import Floats
from narm_core.evidence.statistics import log_normal_tail, log_student_tail
from narm_core.view.timescales import AA, AY, ScaleSums, has_slow_scales

_ENOUGH_PAIRS, _PRIOR_PAIRS = 16, 2
_SMOOTHEST = 8
"""The factor from one scale's variance to the next one's, for a straight line."""
_A_HINT = 2.0
"""In nats. Taking a series for slow costs little, and missing one costs much."""


class Series:
    """A group and an outcome over rows in order of time. Its lists have a number for each scale."""

    def __init__(self, sums: ScaleSums) -> None:
        self._points, self._by_stretch = sums.points, sums.by_stretch
        self._aa, self._ay, self._yy, self._counts = sums.by_scale.tolist()
        self._slope = sum(self._ay) / (sum(self._aa) or 1.0)

    @property
    def is_slow(self) -> bool:
        """If either side is no series, the test for independent rows holds."""
        slow = (has_slow_scales(side, self._counts, _A_HINT) for side in (self._aa, self._yy))
        return bool(self._counts) and (self._points < _ENOUGH_PAIRS or all(slow))

    @property
    def inflation(self) -> float:
        """The factor on the variance of the plain difference between the groups."""
        slope, scales = self._slope, zip(self._aa, self._ay, self._yy, strict=True)
        residual = [max(yy - 2 * slope * ay + slope**2 * aa, 0) for aa, ay, yy in scales]
        return self._bartlett(residual, 1)

    @property
    def cautious_inflation(self) -> float:
        """For a test: as if there were no link, and as if the slow scales went on growing."""
        return self._bartlett(self._yy, _SMOOTHEST)

    def log_p(self) -> float:
        quiet = [1 / v if v > 1e-9 else 0.0 for v in self._variances(self._yy, _SMOOTHEST)]
        sums = np.einsum("s,st->t", quiet, self._by_stretch[AY])
        return score_test(sums, self._weighed(quiet))

    def _weighed(self, weights: list[float]) -> float:
        return float(sum(aa * weight for aa, weight in zip(self._aa, weights, strict=True)))

    def _bartlett(self, energies: list[float], most_growth: float) -> float:
        """His factor, or what the stretches show where both sides jump at the same places."""
        sums = self._by_stretch.sum(axis=1)
        sums = sums[AY] - self._slope * sums[AA]
        variance = max(self._weighed(self._variances(energies, most_growth)), (sums * sums).sum())
        plain = sum(self._aa) * sum(energies) / sum(self._counts)
        return max(1.0, float(variance / (plain or 1.0)))

    def _variances(self, energies: list[float], most: float) -> list[float]:
        """Scales with few pairs of blocks lean on the last rate of growth, up to `most`."""
        variances = [energy / count for energy, count in zip(energies, self._counts, strict=True)]
        sure = max([2, *(n for n, count in enumerate(self._counts, 1) if count >= _ENOUGH_PAIRS)])
        for scale in range(sure, len(variances)):
            growth = min(max(variances[scale - 1] / (variances[scale - 2] or inf), 1), most)
            expected = _PRIOR_PAIRS * growth * variances[scale - 1]
            blended = (energies[scale] + expected) / (self._counts[scale] + _PRIOR_PAIRS)
            variances[scale] = max(variances[scale], blended)
        return variances


def score_test(by_stretch: Floats, variance: float) -> float:
    """A sum must stand out from its expected spread, and from its parts in stretches of time.

    Otherwise one step that two series happen to share would be enough.
    """
    score, count = sum(sums := by_stretch.tolist()), len(by_stretch)
    if score <= 0 or count < 2:
        return 0.0
    scatter = sqrt(sum([(part * count - score) ** 2 for part in sums]) / count / (count - 1)) + 1e-9
    as_expected = log_normal_tail(score / sqrt(variance))
    return max(as_expected, log_student_tail(score / scatter, count - 1))
