"""Figures with their 95% intervals, for a group of rows against the other rows."""

from math import exp, frexp, inf, isfinite, nan, sqrt
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Floats
from narm_core.evidence.statistics import wilson_interval
from narm_core.rules.rule import Counts

Z_95 = 1.959964
_LARGEST_LOG = 700.0


class Estimate(NamedTuple):
    """NaN stands for what the rows cannot tell."""

    value: float = nan
    low: float = nan
    high: float = nan

    @classmethod
    def around(cls, value: float, error: float) -> "Estimate":
        return cls(value, value - Z_95 * error, value + Z_95 * error)

    @classmethod
    def ratio(cls, above: float, below: float, log_variance: float) -> "Estimate":
        if above <= 0 or below <= 0:
            return cls(0.0 if below > 0 else inf if above > 0 else nan)
        reach = exp(min(Z_95 * sqrt(log_variance), _LARGEST_LOG)) if log_variance >= 0 else nan
        return cls(above / below, above / below / reach, above / below * reach)

    @property
    def error(self) -> float:
        """The standard error behind a symmetric interval."""
        return (self.high / 2 - self.low / 2) / Z_95

    @property
    def has_interval(self) -> bool:
        return isfinite(self.low) or isfinite(self.high)


class Risks(NamedTuple):
    risk_ratio: Estimate = Estimate()
    odds_ratio: Estimate = Estimate()
    risk_difference: Estimate = Estimate()


class Means(NamedTuple):
    inside: float
    rest: float
    median_inside: float
    median_rest: float
    difference: Estimate


def risks_of(counts: Counts, inflation: float = 1.0) -> Risks:
    """Katz's, Woolf's and Newcombe's intervals, on what the rows are worth under their design.

    Where a cell is empty, half a row is added to each for the intervals of the ratios.
    """
    inside, rest = counts.antecedent, counts.rows - counts.antecedent
    if not inside or not rest:
        return Risks()
    hits, other_hits = counts.both, counts.consequent - counts.both
    cells = hits, inside - hits, other_hits, rest - other_hits
    a, b, c, d = (cell / inflation + (0.0 if all(cells) else 0.5) for cell in cells)
    risk = Estimate.ratio(a / (a + b), c / (c + d), 1 / a - 1 / (a + b) + 1 / c - 1 / (c + d))
    odds = Estimate.ratio(a * d, b * c, 1 / a + 1 / b + 1 / c + 1 / d)
    rate, other_rate = hits / inside, other_hits / rest
    low, high = wilson_interval(rate, inside / inflation)
    other_low, other_high = wilson_interval(other_rate, rest / inflation)
    gap = rate - other_rate
    return Risks(
        _holding(risk, rate, other_rate),
        _holding(odds, cells[0] * cells[3], cells[1] * cells[2]),
        Estimate(
            gap,
            gap - float(np.hypot(rate - low, other_high - other_rate)),
            gap + float(np.hypot(high - rate, other_rate - other_low)),
        ),
    )


def _holding(interval: Estimate, above: float, below: float) -> Estimate:
    """The ratio as counted, in an interval that reaches it."""
    value = Estimate.ratio(above, below, 0).value
    if np.isnan(value):
        return Estimate()
    return Estimate(value, min(interval.low, value), max(interval.high, value))


def mean_of(values: Floats) -> float:
    """NaN of none; and finite even where the sum is not."""
    if not len(values):
        return nan
    with np.errstate(over="ignore", invalid="ignore"):
        mean = float(values.mean())
    if isfinite(mean):
        return mean
    unit = float(np.abs(values).max())
    return float((values / unit).mean()) * unit


def means_of(inside: Floats, rest: Floats, inflation: float = 1.0) -> Means | None:
    """With Welch's interval for the difference."""
    if not len(inside) or not len(rest):
        return None
    largest = max(np.abs(inside).max(), np.abs(rest).max())
    # A power of two changes no digit, and keeps the squares of huge values finite.
    unit = 2.0 ** (frexp(largest)[1] - 1)
    parts = inside / unit, rest / unit
    first, second = (float(part.mean()) for part in parts)
    error = nan
    if min(map(len, parts)) > 1:
        shares = [float(part.var(ddof=1)) / len(part) for part in parts]
        spread = sum(share**2 / (len(part) - 1) for share, part in zip(shares, parts, strict=True))
        freedom = sum(shares) ** 2 / spread if spread else inf
        error = sqrt(sum(shares) * inflation) * _student_95(freedom) / Z_95
    gap = Estimate(*(unit * end for end in Estimate.around(first - second, error)))
    medians = (float(np.median(part) * unit) for part in parts)
    return Means(first * unit, second * unit, next(medians), next(medians), gap)


def _student_95(freedom: float) -> float:
    """Student's quantile, by the Cornish-Fisher series."""
    z = Z_95
    terms = (z**3 + z) / 4, (5 * z**5 + 16 * z**3 + 3 * z) / 96
    third = (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384
    return z + sum(term / freedom**power for power, term in enumerate((*terms, third), 1))
