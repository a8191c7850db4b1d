"""A column cut into a few levels: of like size, or with round ends for a reader."""

import math
from decimal import ROUND_FLOOR, Context, Decimal
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from narm_core.arrays import Floats, Ints
from narm_core.conditions.date_part import NAMES, DatePart, parts_of, positions_of
from narm_core.table.table import Column

Bounds: TypeAlias = tuple[float | None, float | None]

_MONTHS = 12
_DAY, _MANY_DAYS = 86_400, 60
_SPARSE = 8
_LARGEST_COUNT = 1000
_ROUNDING_REACH = 0.25
"""How far a cut may move to a round number, as a share of the rows between two cuts."""


def dense(codes: Ints) -> Ints:
    """The same groups, numbered from 0 without gaps."""
    if not len(codes) or codes.max() > _SPARSE * len(codes):
        return np.unique(codes, return_inverse=True)[1]
    numbers: Ints = (np.cumsum(np.bincount(codes) > 0) - 1)[codes]
    return numbers


def quantile_levels(values: Floats, most: int) -> Ints:
    """Each distinct value, if there are at most `most`; else that many bands of like size."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) > most:
        bands = (np.cumsum(counts) - counts / 2) * most // len(values)
        distinct = distinct[np.diff(bands, prepend=-1) > 0]
    return np.searchsorted(distinct[1:], values, "right")


class Bands(NamedTuple):
    """Levels to show to the user."""

    of_row: Ints
    """-1 where the cell is empty."""
    labels: tuple[str, ...]


def bands_of(
    column: Column, most: int, bounds: Bounds = (None, None), outcome: Floats | None = None
) -> Bands:
    """Ranges with round ends and of like size; or the commonest labels, and one for the rest.

    `bounds` become ends of ranges, so that a step is seen where a rule found it. Given the
    residuals of an `outcome`, the labels named are those in which it is most clearly high or low.
    """
    if column.is_ordered:
        return _ranges(column, most, bounds)
    counts = column.label_counts
    present = np.flatnonzero(counts)
    if len(present) <= (max(most, _MONTHS) if column.type == "ordinal" else most):
        groups = [[code] for code in present]
        labels = [column.labels[code] for code in present]
    elif column.type == "categorical":
        merits = counts if outcome is None else _standing_out(column, outcome)
        common = np.sort(np.argsort(-merits, kind="stable")[: most - 1])
        groups = [*([code] for code in common), list(np.setdiff1d(present, common))]
        labels = [*(column.labels[code] for code in common), f"{len(groups[-1]):,} others"]
    else:
        groups = [list(part) for part in np.array_split(present, most)]
        labels = [" to ".join(dict.fromkeys(column.labels[g[i]] for i in (0, -1))) for g in groups]
    band = np.full(len(column.labels) + 1, -1)
    for number, group in enumerate(groups):
        band[group] = number
    return Bands(band[column.values], tuple(labels))


def _standing_out(column: Column, outcome: Floats) -> Floats:
    """For each label; the highest and the lowest take turns."""
    known, size = column.known, len(column.labels)
    rows = np.bincount(column.values[known], minlength=size)
    held = np.flatnonzero(rows)
    z = np.bincount(column.values[known], outcome[known], size)[held] / np.sqrt(rows[held])
    merits = np.where(column.label_counts > 0, -1.0, -2.0)
    merits[held] = np.abs(z.argsort().argsort() - (len(held) - 1) / 2 + 0.25)
    return merits


def calendar_columns(column: Column) -> list[Column]:
    """A date's hour, weekday and month, or a time's hour, named as conditions name them."""
    return [
        Column(
            DatePart(column.name, part, ()).subject(column.name),
            "ordinal",
            positions_of(column, part).astype(np.int32),
            tuple(name if part == "hour" else name[:3] for name in NAMES[part]),
        )
        for part in (parts_of(column) if column.is_ordered else ())
    ]


def _ranges(column: Column, most: int, bounds: Bounds) -> Bands:
    values = np.sort(column.values[column.known])
    distinct, sizes = np.unique(values, return_counts=True)
    if len(distinct) <= most:
        cuts = distinct[1:].tolist()
        labels = [_value_label(value, distinct, column) for value in distinct]
    else:
        reach = _ROUNDING_REACH / most
        wanted = {round_quantile(values, step / most, reach, column) for step in range(1, most)}
        # A lowest value that fills a range, such as 0 calls, is often the finding.
        after_lowest = [float(distinct[1])] if sizes[0] * most >= len(values) else []
        own = _cuts_at(column, distinct, _by_day(column, bounds))
        for cut in (*after_lowest, *own):
            gaps = {
                other: abs(values.searchsorted(other) - values.searchsorted(cut))
                for other in wanted - own.keys()
            }
            wanted -= {other for other, gap in gaps.items() if gap <= len(values) / most / 2}
            wanted.add(cut)
        # Two cuts with no row between them are one cut.
        by_rows = {int(values.searchsorted(cut)): cut for cut in (*sorted(wanted), *own)}
        cuts = sorted(cut for below, cut in by_rows.items() if below) or [float(distinct[1])]
        cuts = [cut if cut in own else _shortened(cut, distinct, column) for cut in cuts]
        labels = _range_labels(column, cuts, own, _are_counts(distinct))
        if cuts[-1] > distinct[-2] and column.type != "date":
            labels[-1] = _value_label(distinct[-1], distinct, column)
        if cuts[0] <= distinct[1] and column.type != "date":
            labels[0] = _value_label(distinct[0], distinct, column)
    band = np.searchsorted(cuts, column.values, "right")
    return Bands(np.where(column.known, band, -1), tuple(labels))


def _value_label(value: float, distinct: Floats, column: Column) -> str:
    """Six digits, if they tell it from its neighbours."""
    if column.type == "date" or value % 1 == 0:
        return column.format(value)
    is_apart = np.count_nonzero(np.isclose(distinct, value, rtol=1e-4, atol=0)) == 1
    return column.format(float(f"{value:.6g}") if is_apart else value)


def _shortened(cut: float, distinct: Floats, column: Column) -> float:
    """With three digits or as many more as it takes to have the same values below it."""
    if column.type == "date" or cut % 1 == 0 or cut == float(f"{cut:.6g}"):
        return cut
    below, exact = distinct.searchsorted(cut), Decimal(repr(float(cut)))
    shorter = (float(Context(digits, ROUND_FLOOR).plus(exact)) for digits in range(3, 18))
    return next((short for short in shorter if distinct.searchsorted(short) == below), cut)


def _by_day(column: Column, bounds: Bounds) -> Bounds:
    if column.type != "date" or column.extent[1] - column.extent[0] < _MANY_DAYS * _DAY:
        return bounds
    low, high = (None if end is None else float(round(end / _DAY) * _DAY) for end in bounds)
    return low, high


def _cuts_at(column: Column, distinct: Floats, bounds: Bounds) -> dict[float, float]:
    """Each with its bound. A range begins at a lower bound, and just after an upper one."""
    (low, high), cuts = bounds, {}
    if low is not None:
        cuts[low] = low
    if high is not None and column.type == "date":
        step = 1 if (distinct % _DAY).any() else _DAY
        is_rounded = step == 1 and not high % _DAY
        cuts[high if is_rounded else high + step] = high
    elif high is not None:
        cuts[math.nextafter(high, math.inf)] = high
    return {cut: bound for cut, bound in cuts.items() if distinct[0] < cut <= distinct[-1]}


def _are_counts(distinct: Floats) -> bool:
    is_small = bool(np.abs(distinct[len(distinct) // 2]) < _LARGEST_COUNT)
    return is_small and np.array_equal(distinct, distinct.round())


def _range_labels(
    column: Column, cuts: list[float], bounds: dict[float, float], is_count: bool
) -> list[str]:
    """Each value belongs to just one label, and a rule's bound stands as the rule has it."""
    show = column.format
    if column.type == "date":
        return [f"before {show(cuts[0])}", *(f"from {show(cut)}" for cut in cuts)]
    if is_count:
        firsts = [math.ceil(cut) for cut in cuts]
        between = (dict.fromkeys((show(a), show(b - 1))) for a, b in pairwise(firsts))
        return [f"≤ {show(firsts[0] - 1)}", *map(" to ".join, between), f"≥ {show(firsts[-1])}"]
    # Each cut's number, and whether that number belongs to the range below it.
    ends = [(show(bounds.get(cut, cut)), bounds.get(cut, cut) < cut) for cut in cuts]
    ranges = [
        low if low == high else f"{'>' * is_past}{low} to {'' if is_held else '<'}{high}"
        for (low, is_past), (high, is_held) in pairwise(ends)
    ]
    (first, is_held), (last, is_past) = ends[0], ends[-1]
    return [f"{'≤' if is_held else '<'} {first}", *ranges, f"{'>' if is_past else '≥'} {last}"]


def round_quantile(ascending: Floats, share: float, reach: float, column: Column) -> float:
    """A round number, or the start of a period, that is at most `reach` from that quantile."""
    last = len(ascending) - 1
    low, middle, high = (
        float(ascending[min(max(int((share + step * reach) * len(ascending)), 0), last)])
        for step in (-1, 0, 1)
    )
    if column.type == "date":
        moment = np.datetime64(int(middle), "s")
        starts = (moment.astype(f"datetime64[{unit}]").astype(moment.dtype) for unit in "YMDh")
        return next((s for s in (float(s.astype(int)) for s in starts) if s >= low), middle)
    return roundest(middle, low, high)


def roundest(value: float, low: float, high: float) -> float:
    """The number near `value` with the fewest digits that lies between the two ends."""
    if low <= 0 <= high:
        return 0.0
    largest = math.floor(math.log10(max(abs(low), abs(high))))
    for digits in range(-largest, 9 - largest):
        for cut in (round(value, digits), round(round(value / 5, digits + 1) * 5, digits + 1)):
            if low <= cut <= high:
                return cut
    return value
