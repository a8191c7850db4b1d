"""The one test, of a term beside a fit. Four counts are a shortcut to it, and make it exact."""

from collections.abc import Callable
from math import log, sqrt
from typing import TypeAlias

import numpy as np

from narm_core.arrays import Floats, Mask
from narm_core.caching import unlocked_property
from narm_core.design.scores import Scores
from narm_core.inference.moments import Moments, moments
from narm_core.outcomes.outcome import Outcome
from narm_core.outcomes.rate import LEAST_RISE
from narm_core.stats.contingency import Contingency, log_fisher, log_fisher_two_sided
from narm_core.stats.distributions import log_chi_squared_tail, log_normal_tail
from narm_core.stats.fit import Fit

_SHARE_OF_NULL_SANDWICH = 0.5
"""That variance holds the link itself, so it only bounds what a few rows can show."""


class ScoreTest:
    """Rao's test that the outcome is higher where `term` is; among `rows`, if they are given.

    With a `sign` of -1 it is for lower, and with 0 for either. A term that was fitted with more
    than one degree of `freedom` gets a chi-squared test.
    """

    def __init__(
        self,
        fit: Fit[Outcome],
        term: Floats,
        rows: Mask | None = None,
        sign: int = 1,
        freedom: int = 1,
    ) -> None:
        self._fit, self.term, self._is_two_sided, self.freedom = fit, term, not sign, freedom
        outcome, precision, gradient = fit.outcome, fit.precision, fit.gradient
        weights, self._rows = (
            outcome.weights,
            outcome.known if rows is None else outcome.known & rows,
        )
        self._is_whole = rows is None or np.count_nonzero(self._rows) == outcome.rows
        if self._is_whole:
            contrast = fit.contrast(term)
        else:
            contrast, frame = fit.contrast(np.array([term * self._rows, self._rows]))
            along = frame / max(float(precision @ np.square(frame)), 1e-9)
            contrast = (contrast - along * (precision @ (frame * contrast))) * self._rows
            gradient = gradient - fit.curvature * along * (frame @ (weights * gradient))
            gradient *= self._rows
        self._information = float(precision @ np.square(contrast))
        if self._information <= 1e-9 * float(precision @ np.square(term)):
            contrast, self._information = 0 * contrast, np.inf
        score = float((weights * contrast) @ gradient)
        self.direction = sign or (1 if score >= 0 else -1)
        self._score = self.direction * score
        self._contrast = contrast
        self._gradient = gradient if outcome.rows == len(term) else gradient * self._rows

    @property
    def gain(self) -> float:
        """The chi-squared under the model's own variance: about the fall in deviance."""
        return self._score**2 / self._information / self._fit.dispersion

    @property
    def information(self) -> float:
        """What the rows tell of the term's coefficient; 0 if the fit leaves nothing of the term."""
        return self._information if self._information < np.inf else 0.0

    @property
    def slope(self) -> float:
        """The term's coefficient, by one step of Newton's method."""
        return self.direction * self._score / self._information

    @property
    def rise(self) -> float:
        """Of a group: how far its predictor lies from that of all the rows compared."""
        inside = float(self._fit.precision @ (self.term * self._rows))
        share = inside / max(float(self._fit.precision @ self._rows), 1e-300)
        return self._score / self._information * (1 - share)

    def is_slight(self, part: float = 1.0) -> bool:
        return self.rise <= part * self._fit.outcome.least_effect

    @unlocked_property
    def scores(self) -> Scores:
        fit, held = self._fit, list[Floats]()
        if len(fit.terms) or fit.strata is not None:
            held = [self.term - self._contrast, fit.outcome.values - self._gradient]
        explained = fit.curvature * self._contrast * self.slope
        weighted = fit.outcome.weights * self.direction * self._contrast
        series = weighted, self._gradient, self._gradient - explained * self._rows, *held
        return Scores.levelled(
            self._rows, series, fit.outcome.spreads(fit), self.freedom, self.z**2
        )

    def on_its_own_scale(self) -> "ScoreTest":
        """For a piece of a rule, which as a whole has had to stand out on every scale."""
        self.z = self._own_z()
        return self

    @unlocked_property
    def z(self) -> float:
        """The least of those on each scale that the outcome has; 0 if any points the other way."""
        z, rows = self._own_z(), None if self._is_whole else self._rows
        for fit, term in self._fit.outcome.other_scales(self.term, rows) if z else ():
            z = min(z, ScoreTest(fit, term, None, self.direction)._own_z())
        return z

    def _own_z(self) -> float:
        """With the larger of the model's variance and the sandwich, as either may be too small."""
        fit, outcome, rows = self._fit, self._fit.outcome, int(np.count_nonzero(self._rows))
        spare, unit = rows * fit.freedom / max(1, outcome.rows), fit.dispersion**-0.5
        if self._score <= 0 or spare < 2:
            return 0.0
        arrays = outcome.weights, fit.curvature, self._contrast, self._gradient, outcome.values
        sums = Moments(*moments(self._rows, *arrays, self.slope, unit))
        dispersion = max(sums.dispersion * rows / spare, outcome.least_dispersion * unit**2)
        variance = max(
            dispersion * sums.spread,
            min(sums.sandwich, sums.null_sandwich) * rows / (spare - 1),
            sums.null_sandwich * _SHARE_OF_NULL_SANDWICH,
        )
        if variance <= 1e-18 * sums.magnitude or not sums.spread * sums.errors:
            return 0.0
        # A small group and a lopsided outcome give the sum a long tail, so it is read as a gamma
        # variable of that skewness, through Wilson and Hilferty's cube root.
        z = self._score * unit / sqrt(variance)
        skewness = self.direction * sums.cubes * sqrt(sums.curvature) / sums.spread**1.5
        skewness *= sums.error_cubes / sums.errors**1.5
        kurtosis = max(0.0, sums.fourths * sums.curvature / sums.spread**2 - 3)
        kurtosis *= max(0.0, sums.error_fourths / sums.errors**2 - 3 / rows)
        bend = max(skewness, sqrt(kurtosis), 1e-6) * z / 2
        return float(z * 3 * ((1 + bend) ** (1 / 3) - 1) / bend)

    def log_p(self, design_effect: float = 1.0) -> float:
        if self.z <= 0:
            return 0.0
        if self.freedom > 1:
            return log_chi_squared_tail(self.z**2 / design_effect, self.freedom)
        return log_normal_tail(self.z / sqrt(design_effect)) + log(1 + self._is_two_sided)


class FisherTest:
    """The same for a plain rate. `rows` gives the rows compared, the group and the hits."""

    freedom = 1

    def __init__(
        self, table: Contingency, rows: Callable[[], tuple[Mask, ...]], sign: int = 1
    ) -> None:
        self.direction = sign or (1 if table.excess >= 0 else -1)
        self._table = table if self.direction > 0 else table.turned
        self._rows, self._is_two_sided = rows, not sign

    @property
    def rise(self) -> float:
        """A fall from 7% to 0.5% of exceptions counts as much as a rise from 0.5% to 7% of hits."""
        rate = self._table.rate
        return (self._table.confidence - rate) / (min(rate, 1 - rate) or np.inf)

    def is_slight(self, part: float = 1.0) -> bool:
        return self.rise <= part * LEAST_RISE

    @unlocked_property
    def scores(self) -> Scores:
        rows, group, hits = self._rows()
        table = self._table
        contrast = (group - table.group / table.rows) * rows
        gradient = ((hits if self.direction > 0 else ~hits) - table.rate) * rows
        slope = table.excess / (table.group * (1 - table.group / table.rows) or 1)
        return Scores(rows, contrast, gradient, gradient - slope * contrast)

    def log_p(self, design_effect: float = 1.0) -> float:
        if self._is_two_sided and design_effect == 1:
            return log_fisher_two_sided(self._table)
        log_p = log_fisher(self._table.shrunk(design_effect))
        return min(0.0, log_p + log(1 + self._is_two_sided))


Test: TypeAlias = ScoreTest | FisherTest
