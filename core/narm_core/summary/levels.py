"""An outcome's rate or mean along the values of a column."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Floats, Mask
from narm_core.inference.analysis import Analysis
from narm_core.outcomes.outcome import Outcome, expected_from
from narm_core.stats.binning import Bounds, bands_of
from narm_core.stats.fit import Fit
from narm_core.table.table import Column

_FEWEST_BANDS, _MOST_BANDS, _MOST_LABELS = 3, 7, 8
_FEWEST_ROWS_QUOTED = 5
_BLANK = "missing"


class Point(NamedTuple):
    label: str
    rows: int
    value: float
    """The outcome's level; where a treatment is compared, its effect."""


def bands(
    column: Column, outcome: Outcome, rows_each: int, bounds: Bounds = (None, None)
) -> Iterator[tuple[str, Mask]]:
    """Every row whose outcome is known lies in one."""
    known = outcome.known
    most = int(
        np.clip(np.count_nonzero(known & column.known) // rows_each, _FEWEST_BANDS, _MOST_BANDS)
    )
    is_long = column.type == "categorical" and len(column.labels) > _MOST_LABELS
    residuals = Fit(outcome.tested).gradient * outcome.weights if is_long else None
    found = bands_of(column, most if column.is_ordered else _MOST_LABELS, bounds, residuals)
    for number, label in (*enumerate(found.labels), (-1, _BLANK)):
        if (rows := known & (found.of_row == number)).any():
            yield label, rows


def points(
    analysis: Analysis, outcome: Outcome, parts: Sequence[tuple[str, Mask]], beside: Sequence[str]
) -> list[Point]:
    """With columns `beside`, each level is what all the rows would have in that band."""
    sizes = [int(np.count_nonzero(rows)) for _, rows in parts]
    levels = [outcome.level(rows) for _, rows in parts]
    if beside and len(parts) > 1:
        terms = np.array([rows for _, rows in parts[1:]])
        settings = np.vstack([np.zeros(len(terms)), np.eye(len(terms))])
        levels = standardised(analysis, outcome, terms, settings, beside)
    return list(map(Point, (label for label, _ in parts), sizes, levels))


def standardised(
    analysis: Analysis,
    outcome: Outcome,
    terms: Floats | Mask,
    settings: Floats,
    beside: Sequence[str],
) -> list[float]:
    """The level that a regression expects of all the rows, were the terms at each setting."""
    for name in beside:
        outcome = outcome.on(analysis.column(name).known)
    if not outcome.known.any():
        return [np.nan] * len(settings)
    fit, _ = analysis.regression(outcome, list(terms), beside, exactly=False)
    outcome, own = fit.outcome, fit.coefficients[-len(terms) :]
    rest = fit.predictor - own @ fit.terms[-len(terms) :] + outcome.offset(fit.predictor)
    shares = outcome.stakes / outcome.stakes.sum()
    return [float(shares @ expected_from(rest + shift, outcome.link)) for shift in settings @ own]


def extremes(found: Sequence[Point], *, is_steady: bool = False) -> tuple[Point, Point]:
    """The lowest and the highest point, in their order, passing over those of very few rows.

    Of a steady trend they are its ends: what lies beyond those in between is luck.
    """
    known = [point for point in found if not np.isnan(point.value)] or list(found)
    solid = [point for point in known if point.rows >= _FEWEST_ROWS_QUOTED]
    if is_steady and len(along := [point for point in solid if point.label != _BLANK]) > 1:
        return along[0], along[-1]
    by_value = sorted(solid if len(solid) > 1 else known, key=lambda point: point.value)
    first, last = sorted((by_value[0], by_value[-1]), key=list(found).index)
    return first, last
