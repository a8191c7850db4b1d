"""Rows that share a value of some column, and are alike in what a model leaves of the outcome."""

from collections.abc import Iterator, Sequence
from math import log
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Codes, Floats, Ints, Mask
from narm_core.compiling.kernel import kernel
from narm_core.design.scores import Cause, Route, Scores
from narm_core.stats.distributions import log_f_tail, mean_square_quantile, z_of

MANY_UNITS = 10
"""Fewer cannot show by their own scatter how far a link varies."""

_LOG_ALIKE = log(0.01)
_UPPER_95, _CLEARLY = -1.645, 2.33
_WORTH_A_MENTION = 1.2
_MOSTLY = 0.4
_A_FEW = 2.5
_SHARES = (0.7, 0.2, 0.1)
"""Of the level: for the link as it stands, and within the one and the two worst groupings."""

UNITS, SIZES, BETWEEN, ROUGH, CONTRASTS, SANDWICH, LEVERAGES = range(_FIGURES := 7)


class Grouping(NamedTuple):
    name: str
    codes: Codes
    """Each row's unit, in the order of the column's values."""
    is_ordered: bool
    is_design: bool
    """Whether the rows were stated, or guessed, to be about these units. It then always counts."""
    is_laid_out: bool = True
    """Whether its units are of one size or stand in blocks, as a plan would leave them."""


class Units:
    def __init__(self, groupings: Sequence[Grouping]) -> None:
        self.groupings = groupings
        self._codes = np.array([grouping.codes for grouping in groupings], np.int32)
        self._widths = self._codes.max(axis=1, initial=0).astype(np.int64) + 1
        self._is_ordered = np.array([grouping.is_ordered for grouping in groupings])
        self._is_measure = np.array(
            [g.is_ordered and not (g.is_design or g.is_laid_out) for g in groupings]
        )
        self.is_design = np.array([grouping.is_design for grouping in groupings])

    def routes(self, scores: Scores, chosen: Mask, own: Mask) -> Iterator[Route]:
        """A link may also pass within the units that would otherwise cost it most.

        `chosen` marks the groupings to try, and `own` those that are the columns under test.
        """
        plain, held = scores.statistic, np.zeros_like(chosen)
        shown = plain
        for share in _SHARES:
            factor, worst, cause = self._worst(scores, chosen, own, held)
            yield Route(max(1.0, factor * plain / (shown or 1e-300)), share, cause)
            if worst is None or held[worst]:
                return
            held[worst] = True
            scores = _within(scores, self._codes[worst])
            if (products := scores.contrast * scores.gradient).sum() <= 0:
                return
            # Where only a few rows differ from the rest of their unit, they are all the evidence.
            shown = min(scores.statistic, float(products.sum() ** 2 / (products @ products)))

    def design_effect(self, scores: Scores, chosen: Mask, own: Mask) -> tuple[float, float]:
        """For an interval, with its degrees of freedom. The design's units get the sandwich, and a
        measure is no unit of its own effect."""
        numbers, figures = self._tallied(scores, chosen & ~(own & self._is_measure))
        factors, _ = self._factors(scores, figures, np.zeros(len(numbers), bool), 0.0)
        units, products = figures[UNITS], scores.contrast * scores.residuals
        sandwich = figures[SANDWICH] / (products @ products or 1) * units / (units - 1).clip(1)
        is_stated = self.is_design[numbers] & (units >= MANY_UNITS)
        factors = np.where(is_stated, sandwich, factors)
        for at in np.argsort(-factors):
            is_large = factors[at] > _WORTH_A_MENTION
            if is_stated[at] or (is_large and self._counts(numbers[at], figures[:, at], scores)):
                return float(factors[at]), max(1.0, float(units[at] - 1))
        return 1.0, np.inf

    def _worst(
        self, scores: Scores, chosen: Mask, own: Mask, held: Mask
    ) -> tuple[float, int | None, Cause]:
        numbers, figures = self._tallied(scores, chosen)
        factors, sandwich = self._factors(scores, figures, own[numbers], _UPPER_95)
        # A unit's rows may also drift together, or have a link of their own. Along a measure, such
        # as age, that is an interaction, and no reason for doubt.
        may_vary = (figures[UNITS] >= MANY_UNITS) & ~self._is_measure[numbers]
        factors = np.where(may_vary, np.maximum(factors, sandwich), factors)
        # However close the fit, a few units can fall into line by luck.
        at_most = figures[CONTRASTS] / (float(scores.contrast @ scores.contrast) or 1.0)
        fit = scores.statistic / scores.size
        is_stated = self.is_design[numbers] & (~own[numbers] | (fit > _MOSTLY))
        factors = np.maximum(factors, is_stated * at_most * fit)
        # However far one or two whole units stand out, some had to be the highest.
        resting_on = float(scores.contrast @ scores.contrast) ** 2 / figures[LEVERAGES].clip(1e-300)
        is_whole = is_stated & (at_most * figures[UNITS] > 0.5 * scores.size)
        for at in np.flatnonzero(is_whole & (resting_on < _A_FEW) & (figures[UNITS] >= MANY_UNITS)):
            luck = z_of(-resting_on[at] * log(figures[UNITS, at] / resting_on[at]))
            factors[at] = max(factors[at], scores.statistic / luck**2)
        for at in np.argsort(-factors, kind="stable").tolist():
            number = int(numbers[at])
            if factors[at] <= (1 if self.is_design[number] else _WORTH_A_MENTION):
                continue
            if held[number] or self._counts(number, figures[:, at], scores, bool(own[number])):
                cause = Cause("units", self.groupings[number].name, int(figures[UNITS, at]))
                return float(factors[at]), number, cause
        return 1.0, None, Cause()

    def _counts(self, number: int, figures: Floats, scores: Scores, is_own: bool = False) -> bool:
        """By an F test. Neighbouring values of a measure are compared, since it may well have a
        smooth link of its own."""
        if self.is_design[number] and (not is_own or scores.statistic > 0.9 * scores.size):
            return True
        # A few grades that all but tell the outcome are likelier to be its result than its units.
        is_telling = figures[BETWEEN] > _MOSTLY * float(scores.residuals @ scores.residuals)
        if is_telling and figures[UNITS] < MANY_UNITS and not self.groupings[number].is_laid_out:
            return False
        is_ordered = self._is_ordered[number]
        ratio, freedom = _ratios(scores, figures, ROUGH if is_ordered else BETWEEN)
        spare = float(scores.size - figures[UNITS])
        return spare >= 1 and log_f_tail(float(ratio), float(freedom), spare) < _LOG_ALIKE

    def _factors(
        self, scores: Scores, figures: Floats, is_own: Mask, z: float
    ) -> tuple[Floats, Floats]:
        """Kish's design effect, with the intraclass correlation at the quantile `z` of its
        estimate; and the cluster-robust one, where that is clearly larger."""
        rows, spread = scores.size, float(scores.contrast @ scores.contrast) or 1.0
        ratio, freedom = np.where(
            is_own, _ratios(scores, figures, ROUGH), _ratios(scores, figures, BETWEEN)
        )
        ratio = ratio / mean_square_quantile(freedom, z) if z else ratio
        rows_each = ((rows - figures[SIZES] / rows) / (figures[UNITS] - 1).clip(1)).clip(1)
        correlation = ((ratio - 1) / (ratio + rows_each - 1).clip(1e-9)).clip(0, 1)
        factors = 1 + correlation * (figures[CONTRASTS] / spread - 1).clip(0)
        products = scores.contrast * scores.residuals
        sandwich = figures[SANDWICH] / (float(products @ products) or 1.0)
        freedom = (spread**2 / figures[LEVERAGES].clip(1e-300) - 1).clip(1)
        is_larger = ~is_own & (sandwich > factors * mean_square_quantile(freedom, _CLEARLY))
        return factors, sandwich * is_larger / mean_square_quantile(freedom, _UPPER_95)

    def _tallied(self, scores: Scores, chosen: Mask) -> tuple[Ints, Floats]:
        numbers = np.flatnonzero(chosen)
        figures, room = np.zeros((_FIGURES, len(numbers))), np.empty((self._widths.max(), 5))
        arrays = np.flatnonzero(scores.rows), scores.contrast, scores.residuals
        tally_units(self._codes, self._widths, numbers, *arrays, room, figures)
        return numbers, figures


def _ratios(scores: Scores, figures: Floats, which: int) -> tuple[Floats, Floats]:
    """The mean square between units over that within them, and the former's degrees of freedom."""
    units, squares = figures[UNITS], float(scores.residuals @ scores.residuals)
    # What a perfect fit leaves is rounding, however alike.
    rounding = 1e-9 * float(scores.gradient @ scores.gradient) + 1e-300
    within = np.maximum(squares - figures[BETWEEN], rounding)
    within /= np.maximum(scores.size - units, 1)
    freedom = np.maximum(units - 1 - scores.freedom, 1)
    # Successive differences overlap, and so are worth two thirds of their number.
    return figures[which] / freedom / within, np.maximum(freedom * (1 - (which == ROUGH) / 3), 1)


def _within(scores: Scores, codes: Codes) -> Scores:
    sizes = np.maximum(np.bincount(codes, scores.rows), 1)
    contrast, gradient, *held = (
        (values - (np.bincount(codes, values * scores.rows) / sizes)[codes]) * scores.rows
        for values in (scores.contrast, scores.gradient, *scores.held)
    )
    if held:
        terms, pair = np.array(held), np.array([contrast, gradient])
        slopes = np.linalg.pinv(terms @ terms.T, 1e-9, hermitian=True) @ (terms @ pair.T)
        contrast, gradient = pair - slopes.T @ terms
    if (spread := float(contrast @ contrast)) < 1e-9 * (scores.contrast @ scores.contrast):
        contrast, spread = 0 * contrast, 1.0
    residuals = gradient - contrast * (contrast @ gradient) / spread
    # Each unit's mean was fitted, which leaves its rows that much less to vary by.
    spare = max(1, scores.size - int(np.count_nonzero(np.bincount(codes, scores.rows))))
    gradient = residuals + (gradient - residuals) * (spare / scores.size) ** 0.5
    return scores._replace(
        contrast=contrast, gradient=gradient, residuals=residuals, held=tuple(held)
    )


@kernel
def tally_units(
    codes: Codes,
    widths: Ints,
    numbers: Ints,
    rows: Ints,
    contrast: Floats,
    residuals: Floats,
    room: Floats,
    figures: Floats,
) -> None:
    """For each chosen grouping, sums of squares over its units, into `figures[:, place]`."""
    for place in range(len(numbers)):
        units, width = codes[numbers[place]], widths[numbers[place]]
        for unit in range(width):
            for part in range(5):
                room[unit, part] = 0.0
        for row in rows:
            at, one, other = np.uint32(units[row]), contrast[row], residuals[row]
            room[at, 0] += 1.0
            room[at, 1] += other
            room[at, 2] += one
            room[at, 3] += one * other
            room[at, 4] += one * one
        last_size = last_mean = 0.0
        for unit in range(width):
            size = room[unit, 0]
            if size:
                mean = room[unit, 1] / size
                figures[UNITS, place] += 1.0
                figures[SIZES, place] += size * size
                figures[BETWEEN, place] += size * mean * mean
                figures[ROUGH, place] += (
                    (mean - last_mean) ** 2 * size * last_size / (size + last_size)
                )
                figures[CONTRASTS, place] += room[unit, 2] ** 2
                figures[SANDWICH, place] += room[unit, 3] ** 2
                figures[LEVERAGES, place] += room[unit, 4] ** 2
                last_size, last_mean = size, mean
