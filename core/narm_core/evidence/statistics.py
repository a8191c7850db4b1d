"""Tails, tests and intervals. Counts may be fractional, as effective counts are."""

from collections.abc import Callable
from math import erfc, lgamma, log, log1p, pi, sqrt

import numpy as np

from narm_core.arrays import Floats, Mask
from narm_core.view.contingency import Contingency

_EXACT_TERMS = 40
_NEGLIGIBLE = 1e-4
Z_95 = 1.959964


def log_choose(many: float, few: float) -> float:
    return lgamma(many + 1) - lgamma(few + 1) - lgamma(many - few + 1)


def log_fisher(table: Contingency) -> float:
    """The log of Fisher's one-sided p-value; 0 where the table shows no excess.

    The terms of the tail fall ever faster, so a geometric series bounds those that are not summed.
    """
    if table.excess <= 0:
        return 0.0
    rows, group, outcome, both = table
    only_group, only_outcome = group - both, outcome - both
    neither = rows - group - only_outcome
    first = (
        log_choose(outcome, both) + log_choose(rows - outcome, only_group) - log_choose(rows, group)
    )
    total = term = 1.0
    ratio = 0.0
    for step in range(_EXACT_TERMS):
        if step >= only_group or step >= only_outcome:
            return min(0.0, first + log(total))
        ratio = (only_group - step) * (only_outcome - step)
        ratio /= (both + step + 1) * (neither + step + 1)
        term *= ratio
        total += term
        if term < _NEGLIGIBLE:
            break
    return min(0.0, first + log(total + term * ratio / (1 - ratio)))


class Shift:
    """Tests groups for higher scores.

    A small group and a lopsided column give the sum a long tail, so it is read as a gamma
    variable of that skewness, through Wilson and Hilferty's cube root.
    """

    def __init__(self, scores: Floats) -> None:
        # Sums of products make no further copies, which on a long table are most of the cost.
        rows = max(1, len(scores))
        self._centred = centred = scores - scores.sum() / rows
        squares = np.square(centred)
        self._spread = spread = sqrt(squares.sum() / rows) or 1.0
        self._third = float(np.einsum("i,i", squares, centred)) / rows / spread**3
        self._fourth = float(np.einsum("i,i", squares, squares)) / rows / spread**4

    def test(self, group: Mask) -> Callable[[float], float]:
        """The log p-value, given the rows that are worth one."""
        rows, share = len(group), np.count_nonzero(group) / max(1, len(group))
        if not (variance := share * (1 - share)):
            return lambda _: 0.0
        z = float(np.einsum("i,i", self._centred, group)) / self._spread / sqrt(rows * variance)
        skewness = (1 - 2 * share) / sqrt(variance) * self._third
        kurtosis = max(0.0, 1 / variance - 6) * max(0.0, self._fourth - 3)
        bend = max(skewness, sqrt(kurtosis), 1e-3) / sqrt(rows) * max(z, 0.0) / 2
        z *= 3 * ((1 + bend) ** (1 / 3) - 1) / bend if bend else 0
        return lambda factor: log_normal_tail(z / sqrt(factor)) if z else 0.0


def log_normal_tail(z: float) -> float:
    return log(erfc(z / sqrt(2)) / 2) if z < 30 else -z * z / 2 - log(z * sqrt(2 * pi))


def log_student_tail(t: float, freedom: float) -> float:
    """For t ≥ 0, by Wallace's transformation (Annals of Mathematical Statistics 30, 1959)."""
    z = sqrt(freedom * log1p(t * t / freedom))
    return log_normal_tail(z * sqrt(max(0.0, 1 - 1 / (2 * freedom))))


def chi_squared_ratio(freedom: float, z: float) -> float:
    """The quantile of a mean square at the normal quantile `z` (Wilson and Hilferty)."""
    spread = 2 / (9 * freedom)
    return max(1 - spread + z * sqrt(spread), 0.15) ** 3


def wilson_interval(share: float, rows: float, z: float = Z_95) -> tuple[float, float]:
    """Wilson's interval for a share seen in that many independent rows."""
    if rows <= 0:
        return 0.0, 1.0
    pull = z**2 / rows
    centre = (share + pull / 2) / (1 + pull)
    reach = sqrt(pull * (share * (1 - share) + pull / 4)) / (1 + pull)
    return min(share, max(0.0, centre - reach)), max(share, min(1.0, centre + reach))
