"""A link between two series, with each time scale weighed by how quiet the outcome is at it.

Unrelated series agree by luck at their slow scales, which have few independent pieces.
"""

from math import sqrt

from narm_core.arrays import Floats
from narm_core.evidence.statistics import log_normal_tail, log_student_tail
from narm_core.view.scale_weights import Caution, weighed
from narm_core.view.timescales import ScaleSums

_ENOUGH_PAIRS, _PRIOR_PAIRS = 16.0, 2.0
_SMOOTHEST = 8.0
"""The factor from one scale's variance to the next one's, for a straight line."""
_A_HINT = 2.0
"""In nats. Taking a series for slow costs little, and missing one costs much."""


class Series:
    """A group and an outcome over rows in order of time."""

    def __init__(self, sums: ScaleSums) -> None:
        self._weighed = found = weighed(
            sums, Caution(_ENOUGH_PAIRS, _PRIOR_PAIRS, _SMOOTHEST, _A_HINT)
        )
        self.is_slow = sums.by_scale.size > 0 and (sums.points < _ENOUGH_PAIRS or found.are_slow)
        """If either side is no series, the test for independent rows holds."""
        self.inflation = found.inflation
        """The factor on the variance of the plain difference between the groups."""
        self.cautious_inflation = found.cautious_inflation
        """For a test: as if there were no link, and as if the slow scales went on growing."""

    def log_p(self) -> float:
        return score_test(self._weighed.scores, self._weighed.variance)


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
