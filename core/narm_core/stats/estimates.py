"""Figures with their 95% intervals."""

from math import erfc, exp, inf, isfinite, log, nan, sqrt
from typing import NamedTuple

import numpy as np

from narm_core.stats.contingency import Contingency
from narm_core.stats.distributions import Z_95, root, wilson_interval

_LARGEST_LOG = 700.0
_BEYOND_SELECTION = 4.0
"""In standard errors. A result this far past its bar would have been listed anyway."""


class Estimate(NamedTuple):
    """NaN stands for what the rows cannot tell."""

    value: float = nan
    low: float = nan
    high: float = nan

    @classmethod
    def around(cls, value: float, error: float, reach: float = Z_95) -> "Estimate":
        return cls(value, value - reach * error, value + reach * error)

    @property
    def error(self) -> float:
        """The standard error behind a symmetric interval."""
        return (self.high - self.low) / 2 / Z_95

    @property
    def has_interval(self) -> bool:
        return isfinite(self.low) or isfinite(self.high)

    def times(self, factor: float) -> "Estimate":
        """For a factor above zero."""
        return Estimate(*(end * factor for end in self))

    def exp(self) -> "Estimate":
        return Estimate(*(inf if end > _LARGEST_LOG else exp(end) for end in self))

    def log(self) -> "Estimate":
        return Estimate(*(log(end) if end else -inf for end in self))

    def selected(self, margin: float, luck: float) -> "Estimate":
        """The interval of a figure that is only shown because it passed a test by `margin`.

        It inverts a normal distribution truncated at the bar (Zhong and Prentice, Biostatistics 9,
        2008). The choice of bounds may have added `luck` more. Both are in standard errors. What
        the corrected test has ruled out stays out: the interval does not reach past no effect.
        """
        if not 0 < self.error < inf:
            return self
        middle = (self.low + self.high) / 2
        z = abs(middle) / self.error
        least, bar = z - Z_95, z - max(margin, 0.0)
        if bar > 0 and margin < _BEYOND_SELECTION:
            least = root(lambda mean: _beyond(z, bar, mean) - 0.025, -Z_95, least)
        inner = max(least - luck, 0.0 if margin > 0 and z > Z_95 else -inf) * self.error
        return self._replace(low=inner) if middle > 0 else self._replace(high=-inner)


def _beyond(z: float, bar: float, mean: float) -> float:
    """The chance of passing z, for a normal variable that is known to lie outside ±bar."""
    above_z, above, below = (erfc(gap / sqrt(2)) for gap in (z - mean, bar - mean, bar + mean))
    return above_z / (above + below) if above + below else 0.0


def risks_of(table: Contingency, design_effect: float = 1.0) -> dict[str, Estimate]:
    """Katz's, Woolf's and Newcombe's intervals, for a group against the other rows.

    Where a cell is empty, half a row is added to each for the intervals of the ratios.
    """
    inside, rest, hits = table.group, table.rows - table.group, table.both
    cells = hits, inside - hits, table.outcome - hits, rest - table.outcome + hits
    a, b, c, d = (cell / design_effect + (0.0 if all(cells) else 0.5) for cell in cells)
    rate, other_rate = hits / inside, cells[2] / rest
    low, high = wilson_interval(rate, inside / design_effect)
    other_low, other_high = wilson_interval(other_rate, rest / design_effect)
    gap, katz = rate - other_rate, 1 / a - 1 / (a + b) + 1 / c - 1 / (c + d)
    risk = Estimate.around(log(a / (a + b) * (c + d) / c), sqrt(max(katz, 0.0)))
    odds = Estimate.around(log(a * d / b / c), sqrt(1 / a + 1 / b + 1 / c + 1 / d))
    return {
        "risk_ratio": _holding(risk.exp(), rate, other_rate),
        "odds_ratio": _holding(odds.exp(), cells[0] * cells[3], cells[1] * cells[2]),
        "risk_difference": Estimate(
            gap,
            gap - float(np.hypot(rate - low, other_high - other_rate)),
            gap + float(np.hypot(high - rate, other_rate - other_low)),
        ),
    }


def _holding(interval: Estimate, above: float, below: float) -> Estimate:
    """The ratio as counted, in an interval that reaches it."""
    if not above and not below:
        return Estimate()
    value = above / below if below else inf
    return Estimate(value, min(interval.low, value), max(interval.high, value))
