"""Comparing a group with the rows that are alike in some columns.

Rows are alike when they share a stratum: the same labels, and the same narrow band of each numeric
column. Within the strata, a linear spline takes out what is left of each numeric column's trend.
Where there are only strata, every figure is Mantel and Haenszel's. Their formulas need nothing but
means within strata, so the spline enters by putting fitted values in the place of those means.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import log, nan, sqrt

import numpy as np

from narm_core.answer.estimates import Estimate, Risks
from narm_core.answer.levels import dense, is_measured, midranks, quantile_levels, scaled
from narm_core.arrays import Floats, Ints, Mask
from narm_core.evidence.statistics import log_normal_tail
from narm_core.table.table import Column, Table

_ROWS_IN_A_STRATUM = 15
_MOST_BANDS = 200
_MOST_KNOTS = 6
_ROWS_FOR_A_KNOT = 40
_MOST_DUMMIES = 40
_MOST_CROSSED_TRENDS = 4
_NEGLIGIBLE = 1e-9
_NEWTON_STEPS = 40


class Adjustment:
    """Of the given rows, those where all the named columns are known: `rows`.

    Every array that is given or returned has one entry for each of `rows`. Where so many
    rows at a time, `rows_each`, are about one unit, the strata are that much larger.
    """

    def __init__(
        self, table: Table, names: Sequence[str], rows: Mask | None = None, rows_each: float = 1.0
    ) -> None:
        columns = [table.column(name) for name in names]
        self.rows: Mask = np.ones(table.rows, bool) if rows is None else rows.copy()
        for column in columns:
            self.rows &= column.known
        self.size = int(np.count_nonzero(self.rows))
        self.strata, trends = _strata_and_trends(columns, self.rows, self.size / rows_each)
        self._sizes = np.bincount(self.strata)
        self._trends = self._orthonormal(trends)
        self.freedom = self.size - (len(self._sizes) + len(self._trends)) * rows_each
        """The rows, less the numbers that were fitted to them."""

    def _stratum_means(self, values: Floats) -> Floats:
        means: Floats = (np.bincount(self.strata, values) / self._sizes)[self.strata]
        return means

    def _orthonormal(self, trends: list[Floats]) -> Floats:
        if not trends:
            return np.empty((0, self.size))
        within = np.array([trend - self._stratum_means(trend) for trend in trends])
        lengths = np.linalg.norm(within, axis=1)
        within = within[lengths > _NEGLIGIBLE] / lengths[lengths > _NEGLIGIBLE, None]
        spreads, directions = np.linalg.eigh(within @ within.T)
        kept = spreads > _NEGLIGIBLE
        basis: Floats = (directions[:, kept] / np.sqrt(spreads[kept])).T @ within
        return basis

    def fitted(self, values: Floats | Mask) -> Floats:
        """What the columns lead one to expect of each row, by least squares."""
        amounts = values.astype(np.float64, copy=False)
        expected: Floats = self._stratum_means(amounts) + (self._trends @ amounts) @ self._trends
        return expected

    def residuals(self, values: Floats | Mask) -> Floats:
        return values - self.fitted(values)

    def overlap(self, group: Mask) -> float:
        """The share of the group's contrast with the other rows that is left among rows alike."""
        crude = self.size * float(group.var()) if self.size else 0.0
        return float(self.residuals(group) @ group) / crude if crude else 0.0

    def difference(self, group: Mask, values: Floats | Mask, inflation: float = 1.0) -> Estimate:
        """Of means, or of rates: the group's coefficient, with its HC1 sandwich interval."""
        contrast = self.residuals(group)
        weight = float(contrast @ contrast)
        if weight < _NEGLIGIBLE or self.freedom < 2:
            return Estimate()
        unit = float(np.abs(values).max()) or 1.0
        left = self.residuals(values / unit)
        slope = float(contrast @ left) / weight
        spread = float(np.square(contrast * (left - slope * contrast)).sum())
        error = sqrt(spread * inflation * self.size / (self.freedom - 1)) / weight
        return Estimate.around(slope * unit, error * unit)

    def risks(self, group: Mask, hits: Mask, inflation: float = 1.0) -> Risks:
        """With the variances of Greenland and Robins, and of Robins, Breslow and Greenland."""
        difference = self.difference(group, hits, inflation)
        if np.isnan(difference.value):
            return Risks()
        a, c = group & hits, ~group & hits
        share_a, share_b, share_c = map(self.fitted, (a, group & ~hits, c))
        inside = share_a + share_b
        share_d = 1 - inside - share_c
        above, below = _total(1 - inside, a), _total(inside, c)
        spread = _total(inside * (1 - inside), hits) - _total(share_c, a)
        risk_variance = spread / (above * below) if above and below else nan
        r, s, agreeing = _total(share_d, a), _total(share_b, c), share_a + share_d
        odds_variance = nan
        if r and s:
            of_r, of_s = _total(agreeing * share_d, a) / r, _total(agreeing * share_b, c) / s
            odds_variance = ((of_r + of_s) / r + (2 - of_r - of_s) / s) / 2
        return Risks(
            Estimate.ratio(above, below, risk_variance * inflation),
            Estimate.ratio(r, s, odds_variance * inflation),
            difference,
        )

    def log_p(self, group: Mask, values: Floats | Mask, inflation: float = 1.0) -> float:
        """The log of the one-sided p-value that the group's values are higher, among rows alike.

        Give a yes/no outcome as a mask. Amounts are tested by their ranks.
        """
        contrast = self.residuals(group)
        weight = float(contrast @ contrast)
        if weight < _NEGLIGIBLE or self.freedom < 2:
            return 0.0
        inflation *= self.size / self.freedom
        if values.dtype == bool:
            chances = self.fitted(values).clip(1 / self.size, 1 - 1 / self.size)
            return _log_saddlepoint_tail(contrast, chances, float(contrast @ values), inflation)
        left = self.residuals(midranks(values.astype(np.float64)))
        score = float(contrast @ left)
        pooled = weight * float(left @ left) / self.size
        sandwich = float(np.square(contrast * (left - score / weight * contrast)).sum())
        if score <= _NEGLIGIBLE:
            return 0.0
        return log_normal_tail(score / sqrt(max(pooled, sandwich) * inflation))


def _total(values: Floats, rows: Mask) -> float:
    total = float(values @ rows)
    return total if total > _NEGLIGIBLE else 0.0


def _log_saddlepoint_tail(
    weights: Floats, chances: Floats, score: float, inflation: float
) -> float:
    """Of a weighted sum of centred coin tosses. The normal curve is far off for rare outcomes."""
    if score <= _NEGLIGIBLE:
        return 0.0
    target, odds = score + float(weights @ chances), np.log(chances / (1 - chances))
    tilt, low, high, curvature = 0.0, 0.0, 60 / float(np.abs(weights).max()), 1.0
    for _ in range(_NEWTON_STEPS):
        tilted = 1 / (1 + np.exp(-odds - tilt * weights))
        gap = float(weights @ tilted) - target
        curvature = float(np.square(weights) @ (tilted * (1 - tilted))) + _NEGLIGIBLE
        if abs(gap) < 1e-4 * score:
            break
        low, high = (tilt, high) if gap < 0 else (low, tilt)
        step = tilt - gap / curvature
        tilt = step if low < step < high else (low + high) / 2
    cumulant = float((np.logaddexp(0, odds + tilt * weights) - np.logaddexp(0, odds)).sum())
    root = sqrt(max(2 * (tilt * target - cumulant), 0.0))
    if root > 1:
        # Barndorff-Nielsen's correction; near the edge of what is possible it would overshoot.
        root += min(0.0, log(tilt * sqrt(curvature) / root) / root)
    return log_normal_tail(root / sqrt(inflation))


def _strata_and_trends(
    columns: Sequence[Column], rows: Mask, worth: float
) -> tuple[Ints, list[Floats]]:
    """Columns are crossed as long as the strata stay large enough; the rest only add up."""
    size = int(np.count_nonzero(rows))
    strata, trends = np.zeros(size, np.int64), list[Floats]()
    if not size:
        return strata, trends
    room = worth // _ROWS_IN_A_STRATUM
    labelled = [dense(column.values[rows]) for column in columns if not is_measured(column)]
    for codes in sorted(labelled, key=lambda codes: -codes.max()):
        crossed = dense(strata * (codes.max() + 1) + codes)
        if crossed.max() < room or codes.max() >= _MOST_DUMMIES:
            strata = crossed
        else:
            trends += [(codes == code).astype(np.float64) for code in range(1, codes.max() + 1)]
    amounts = [column.values[rows] for column in columns if is_measured(column)]
    amounts.sort(key=lambda values: len(np.unique(values)))
    for number, values in enumerate(amounts):
        bands = (room / (strata.max() + 1)) ** (1 / (len(amounts) - number))
        codes = quantile_levels(values, int(np.clip(bands, 1, _MOST_BANDS)))
        strata = dense(strata * (codes.max() + 1) + codes)
        trends += _spline(scaled(values), min(_MOST_KNOTS, int(worth // _ROWS_FOR_A_KNOT)))
    if 1 < len(amounts) <= _MOST_CROSSED_TRENDS:
        trends += [one * other for one, other in combinations(map(scaled, amounts), 2)]
    return strata, trends


def _spline(values: Floats, knots: int) -> Iterator[Floats]:
    yield values
    for knot in np.unique(np.quantile(values, np.linspace(0.05, 0.95, knots), method="lower")):
        yield np.maximum(values - knot, 0)
