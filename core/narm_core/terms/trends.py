"""A trend is a column clipped to a range. These are its term, and the choice of its ends."""

from collections.abc import Sequence
from math import ceil, floor, log10
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Floats
from narm_core.conditions import Condition, Interval, among
from narm_core.counting.ranks import Ranks, rank
from narm_core.outcomes.outcome import Outcome
from narm_core.rules.rule import Trend
from narm_core.stats.binning import round_quantile, roundest
from narm_core.stats.fit import Fit
from narm_core.table.table import Column, Table

RANGES = 55
"""Between any two of the eleven ends."""
DATE_STEPS = {"year": 31_557_600.0, "month": 2_629_800.0, "day": 86_400.0, "hour": 3600.0}

_TIME_STEPS = (36_000, 3600, 600, 60, 10, 1)
_FEWEST_VALUES = 4
_OUTER_SHARE = 0.01
_REACH = 0.03
_NARROWEST_SIDE = 0.07
_GLANCE = 2000


INNER_END, CUT = 4.0, 6.0
"""In deviance: what an end inside the column's range, and a threshold, must gain to be claimed."""
_CLEAR_ARM = 3.0


class Shape(NamedTuple):
    """One trend, or two that meet where the link turns."""

    trends: tuple[Trend, ...]
    gain: float
    """In deviance."""
    inner_ends: int


class Scale(NamedTuple):
    """A column as the numbers along which a trend may run."""

    ranks: Ranks
    ends: Floats
    """Those that a trend may have."""
    steps: tuple[str, ...]


def scale_for(ranks: Ranks, whole: Column) -> Scale | None:
    """None if it has no order, or too few values. The `ranks` may be of a sample of `whole`."""
    steps: tuple[str, ...] = ()
    if whole.type == "ordinal":
        steps = tuple(whole.labels[code] for code in np.flatnonzero(whole.label_counts))
        ranks = rank(in_steps(ranks.column, steps))
    if not ranks.column.is_ordered or whole.is_clock or len(ranks.values) < _FEWEST_VALUES:
        return None
    ends = _ends_of(ranks)
    return Scale(ranks, np.unique(ends.round().clip(1, len(steps))) if steps else ends, steps)


def in_steps(column: Column, steps: Sequence[str]) -> Column:
    """An ordered category as the numbers of its values among the steps, if there are any."""
    if not steps:
        return column
    numbers = {label: number for number, label in enumerate(steps, 1)}
    of_code = np.array([*(numbers.get(label, np.nan) for label in column.labels), np.nan])
    return Column(column.name, "numeric", of_code.take(column.values))


def scale_of(table: Table, trend: Trend) -> Column:
    """The numbers along which it runs."""
    return in_steps(table.column(trend.column), trend.steps)


def clipped(column: Column, low: float, high: float, blank: float | None = None) -> Floats:
    """From 0 at `low` to 1 at `high`. An empty cell takes `blank`, or the mean of the others."""
    term: Floats = np.fmin(np.fmax(column.values, low), high)
    term -= low
    term /= high - low
    if column.missing:
        mean = term.sum() / max(1, len(term) - column.missing)
        term += ~column.known * (mean if blank is None else blank)
    return term


def outer_terms(column: Column, trend: Trend) -> list[Floats]:
    """The column below and above the trend's range, to hold constant where it runs otherwise."""
    least, greatest = column.extent
    ranges = (least, trend.low), (trend.high, greatest)
    return [clipped(column, low, high) for low, high in ranges if low < high]


def _ends_of(ranks: Ranks) -> Floats:
    """Round values near the deciles, and near the 1st and the 99th percentile."""
    ascending, column = np.repeat(ranks.values, np.diff(ranks.starts)), ranks.column
    ends = [round_quantile(ascending, share, _REACH, column) for share in np.linspace(0.1, 0.9, 9)]
    outer = _OUTER_SHARE, 1 - _OUTER_SHARE
    ends += [round_quantile(ascending, share, 2 * _OUTER_SHARE, column) for share in outer]
    ends = sorted(set(ends)) if len(set(ends)) > 2 else sorted({*ends, *column.extent})
    if column.type == "numeric":
        # An outer end may lie a little outside the values, to be round.
        reach = 2 * _OUTER_SHARE * (ends[-1] - ends[0])
        ends[0] = roundest(ends[0], ends[0] - reach, ends[0])
        ends[-1] = roundest(ends[-1], ends[-1], ends[-1] + reach)
    return np.array(ends)


def shapes_of(scale: Scale, fits: Sequence[Fit[Outcome]], sign: int = 1) -> list[Shape]:
    """The trend over the whole range, the best with one and with two inner ends, and the best turn.

    The fits are of one outcome on different scales, with the same terms. A trend is the difference
    of two clipped versions of the column, so one small matrix of their products gives them all.
    """
    ranks, ends, _ = scale
    column, shares = ranks.column, (ends - ends[0]) / (ends[-1] - ends[0])
    pieces = np.minimum(clipped(column, ends[0], ends[-1]), shares[:, None])
    precision, last = fits[0].precision, len(ends) - 1
    if column.missing:
        known = precision * column.known
        pieces -= (pieces @ known / (known.sum() or 1.0))[:, None]
        pieces *= column.known
    products = fits[0].information(pieces)
    scores = np.array([pieces @ (f.outcome.weights * f.gradient) / f.dispersion**0.5 for f in fits])
    low, high = np.triu_indices(len(ends), 1)
    information = products[high, high] - 2 * products[low, high] + products[low, low]
    # From one value to the next there is no trend, but a step.
    values = ranks.values.searchsorted(ends[high], "right") - ranks.values.searchsorted(ends[low])
    information[(information < 1e-7 * precision.sum()) | (values < 3)] = np.inf
    z = (scores[:, high] - scores[:, low]) / np.sqrt(information)
    gains = deviance(np.square(z), fits[0]) * (z.min(axis=0) * z.max(axis=0) > 0)
    inner, shapes = (low > 0) * 1 + (high < last), []
    for count in np.unique(inner).tolist():
        best = int(np.where(inner == count, gains, -1).argmax())
        trend = _trend(scale, ends[low[best]], ends[high[best]], sign * z[0, best] > 0)
        shapes.append(Shape((trend,), float(gains[best]), count))
    if turn := _best_turn(products, scores, fits[0]):
        knot, gain, rises_first = turn
        ranges = (ends[0], ends[knot], rises_first), (ends[knot], ends[-1], not rises_first)
        arms = (_trend(scale, a, b, (sign > 0) == rises, turns=True) for a, b, rises in ranges)
        shapes.append(Shape(tuple(arms), gain, 2))
    return shapes


def deviance(chi_squared: Floats, fit: Fit[Outcome]) -> Floats:
    """From score statistics [scale, term], as their mean over the scales."""
    if fit.outcome.is_linear:
        rows = fit.outcome.rows
        chi_squared = -rows * np.log1p(-(chi_squared / rows).clip(0, 1 - 1e-9))
    mean: Floats = chi_squared.mean(axis=0)
    return mean


def _best_turn(
    products: Floats, scores: Floats, fit: Fit[Outcome]
) -> tuple[int, float, bool] | None:
    """The end where two clear, opposite trends gain most; the gain; and whether the first rises."""
    first, shared, whole = products.diagonal()[1:-1], products[-1, 1:-1], products[-1, -1]
    cross, second = shared - first, whole - 2 * shared + first
    determinant = first * second - np.square(cross)
    determinant[determinant <= 1e-9 * whole**2] = np.inf
    early, late = scores[:, 1:-1], scores[:, -1:] - scores[:, 1:-1]
    slopes = np.array([second * early - cross * late, first * late - cross * early]) / determinant
    z = slopes[:, 0] * np.sqrt(
        np.nan_to_num(determinant, posinf=0) / np.array([second, first]).clip(1e-300)
    )
    gains = deviance(slopes[0] * early + slopes[1] * late, fit)
    gains *= (z[0] * z[1] < 0) & (np.abs(z).min(axis=0) > _CLEAR_ARM)
    if not gains.any():
        return None
    best = int(gains.argmax())
    return best + 1, float(gains[best]), bool(z[0, best] > 0)


def _trend(scale: Scale, low: float, high: float, rises: bool, turns: bool = False) -> Trend:
    """With a step of which the range holds a few: a power of ten, or a year, month, day or hour."""
    column, per = (
        scale.ranks.column,
        1.0 if scale.steps else 10.0 ** floor(log10((high - low) / 1.5)),
    )
    if column.type == "date":
        per = next((step for step in DATE_STEPS.values() if 1.5 * step <= high - low), 3600.0)
    elif column.is_time:
        seconds = (high - low) * column.seconds_per_unit
        per = next((s for s in _TIME_STEPS if 1.5 * s <= seconds), 0.1) / column.seconds_per_unit
    elif per < 1 and not np.nan_to_num(column.values[:_GLANCE] % 1).any():
        per = 1.0
    return Trend(column.name, float(low), float(high), per, bool(rises), turns, scale.steps)


def cut_of(scale: Scale, trend: Trend, whole: Column) -> Condition:
    """The round cut that shows a trend best. The outcome has no say, so it cannot flatter it."""
    ranks, ends, steps = scale
    values, sizes, column = ranks.values, np.diff(ranks.starts), ranks.column
    middle = roundest(
        (trend.low + trend.high) / 2, *np.interp([0.4, 0.6], [0, 1], [trend.low, trend.high])
    )
    cuts = np.append(ends, [] if column.type == "date" else [middle])
    cuts = cuts[(cuts >= trend.low) & (cuts <= trend.high)]
    term = values.clip(trend.low, trend.high) - trend.low
    sums = np.append(0, np.cumsum((term - np.average(term, weights=sizes)) * sizes))
    levels = values.searchsorted(cuts, "left" if trend.rises else "right")
    below = ranks.starts[levels] / ranks.starts[-1]
    is_wide = np.minimum(below, 1 - below) >= _NARROWEST_SIDE
    shown = np.abs(sums[levels]) / np.sqrt(below * (1 - below)).clip(1e-3) * (0.1 + is_wide)
    cut = float(cuts[shown.argmax()])
    if steps:
        return among(whole, steps[ceil(cut) - 1 :] if trend.rises else steps[: floor(cut)])
    low, high = (cut, None) if trend.rises else (None, cut)
    return Interval(column.name, low, high, column.type == "date")
