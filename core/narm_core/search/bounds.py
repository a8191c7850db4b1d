"""Bounds, fitted to exact values and then made as round as the data allow."""

import math
from calendar import monthrange
from collections.abc import Iterator
from datetime import datetime, timedelta
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import Literal, NamedTuple

import numpy as np
from msgspec import structs

from narm_core.arrays import Bytes, Codes, Floats, Ints, Mask
from narm_core.compiling.kernel import inline_kernel, kernel
from narm_core.conditions import Condition
from narm_core.counting.ranks import Ranks
from narm_core.search.features import between_levels
from narm_core.search.sweeps import (
    Baseline,
    baseline,
    best_end,
    best_open_range,
    best_range,
    best_start,
    count_of,
    integer,
    mean_of,
    nats,
    tilted_nats,
    value_of,
)
from narm_core.table.formatting import to_datetime, to_seconds

ANYWHERE = (-1, -1)
"""In place of a range's levels: it may lie anywhere, and have one bound or two."""

_Z_TO_TELL_APART = 2.0
_MOST_GIVEN_UP = 0.05
"""Of a rule's evidence, for the sake of one round bound."""
_SLACK_OF_A_DATE = 0.02
"""The hour at which a spell began is seldom the finding."""
_PLAIN_DIGITS = 6
_STILL_THE_VALUE = 0.01
_CLEARLY_A_BAND = 1.3
_FEW_LEVELS = 12
_DEEP_DIP = 0.7
"""A bound is not moved across scores this low, which spares most of a long column."""


class Wanted(NamedTuple):
    """What a group must offer."""

    sign: float
    min_hits: float
    min_confidence: float
    slack: float = 0.0
    """The share of its evidence that it may give up for a round bound in any case."""


def fitted_range(
    ranks: Ranks, levels: tuple[int, int], rows: Mask, entries: Ints, wanted: Wanted
) -> Condition | None:
    """The best range of a column among `rows`. An end that is open in `levels` stays so."""
    width = len(ranks.values)
    if ranks.column.type == "date":
        wanted = wanted._replace(slack=max(wanted.slack, _SLACK_OF_A_DATE))
    below, near = np.zeros(width + 1, np.int64), np.zeros((4, width + 1), np.uint8)
    start, end = place_range(ranks.levels, rows, entries, wanted, levels, below, near)
    return None if start < 0 else rounded_range(ranks, (start, end), near)


def rounded_range(ranks: Ranks, levels: tuple[int, int], near: Bytes) -> Condition:
    """`near` is [start or end, level]: whether that level would do as well as the one given."""
    (start, end), values = levels, ranks.values
    is_fine = ranks.column.is_ordered and end - start > 1 and len(values) > _FEW_LEVELS
    exact = between_levels(ranks, start, end)
    if exact.bounds is None or not is_fine:
        return without_stray_digits(exact, ranks)
    rounder = _round_dates if ranks.column.type == "date" else _round_numbers
    low, high = exact.bounds
    if low is not None:
        low = next((b for b in rounder(low) if near[0, values.searchsorted(b)]), low)
    if high is not None:
        high = next((b for b in rounder(high) if near[1, values.searchsorted(b, "right")]), high)
    start = 0 if low is None else int(values.searchsorted(low))
    end = len(values) if high is None else int(values.searchsorted(high, "right"))
    if end - start == 1:
        return between_levels(ranks, start, end)
    return structs.replace(exact, low=low, high=high) if start < end else exact


def open_versions(condition: Condition, ranks: Ranks) -> list[Condition]:
    """A range with two ends, without the one and without the other."""
    if (bounds := condition.bounds) is not None:
        ends = () if None in bounds else ("low", "high")
        return [structs.replace(condition, **{end: None}) for end in ends]
    codes, width = [ranks.column.code_of[label] for label in condition.labels], len(ranks.values)
    if min(codes) == 0 or max(codes) == width - 1:
        return []
    return [between_levels(ranks, 0, max(codes) + 1), between_levels(ranks, min(codes), width)]


def without_stray_digits(condition: Condition, ranks: Ranks) -> Condition:
    """The same rows by short bounds, where values are like 2.490000009536743 or 1/3."""
    if condition.bounds is None or ranks.column.type == "date":
        return condition
    (low, high), values = condition.bounds, ranks.values
    if all(
        end is None or end == float(f"{end:.{_PLAIN_DIGITS}g}") or end % 1 == 0
        for end in (low, high)
    ):
        return condition
    start = 0 if low is None else int(values.searchsorted(low))
    end = len(values) if high is None else int(values.searchsorted(high, "right"))
    if low is not None:
        low = next((b for b in _round_numbers(low) if _is_near(b, low, values, "left")), low)
    if high is not None:
        high = next((b for b in _round_numbers(high) if _is_near(b, high, values, "right")), high)
    return structs.replace(
        condition, low=low if start else None, high=high if end < len(values) else None
    )


def _is_near(bound: float, value: float, values: Floats, side: Literal["left", "right"]) -> bool:
    is_same = values.searchsorted(bound, side) == values.searchsorted(value, side)
    return bool(is_same) and math.isclose(bound, value, rel_tol=_STILL_THE_VALUE)


@kernel
def _tally_levels(
    levels: Codes, rows: Mask, entries: Ints, wanted: Wanted, below: Ints
) -> Baseline:
    """Running sums of `rows` over the levels. Gives the baseline of all the rows."""
    total, squares, cubes = integer(0), 0.0, 0.0
    for row in range(len(levels)):
        entry = entries[row]
        value = float(value_of(entry))
        total += entry
        squares += value * value
        cubes += value * value * value
        below[np.uint64(levels[row] + 1)] += integer(rows[row]) * entry
    whole = baseline(wanted.sign, total, squares, cubes)
    total, below[0] = total - below[0], 0
    for level in range(1, len(below)):
        below[level] += below[level - 1]
    return Baseline(
        wanted.sign, total, whole.variance, whole.skew, wanted.min_hits, wanted.min_confidence
    )


@kernel
def _variances(
    levels: Codes, rows: Mask, entries: Ints, ends: tuple[int, int], below: Ints
) -> tuple[float, float]:
    """Of `rows` inside the range, and of those outside it."""
    inside = outside = 0.0
    for row in range(len(levels)):
        square = float(value_of(entries[row])) ** 2 * (rows[row] & (levels[row] >= 0))
        is_inside = (levels[row] >= ends[0]) & (levels[row] < ends[1])
        inside += square if is_inside else 0.0
        outside += 0.0 if is_inside else square
    group = below[ends[1]] - below[ends[0]]
    rest = below[len(below) - 1] - group
    return (
        max(inside / max(count_of(group), 1) - mean_of(group) ** 2, 0.0),
        max(outside / max(count_of(rest), 1) - mean_of(rest) ** 2, 0.0),
    )


@kernel
def _climb(
    base: Baseline,
    below: Ints,
    ends: tuple[int, int],
    leeway: tuple[float, ...],
    near: Bytes,
) -> int:
    """Move the first of `ends` to the best level this side of a deep dip.

    It marks the levels that score nearly as well as the one it starts from. `leeway` is the share
    of the score that may go in any case, and that for each root of the rows between the two,
    where those lie inside the range and where they lie outside. Scores have no term for skew here,
    since it would push the edge of a rare class's group outward.
    """
    (moving, fixed), (slack, inside, outside) = ends, leeway
    first, last = (1, fixed - 1) if moving < fixed else (fixed + 1, len(below) - 2)
    best = tilted_nats(base, below[max(moving, fixed)] - below[min(moving, fixed)], 0.0)
    chosen = moving
    for step in (1, -1):
        level, doubt = moving, inside if step * (fixed - moving) > 0 else outside
        while first <= level <= last:
            score = tilted_nats(base, below[max(level, fixed)] - below[min(level, fixed)], 0.0)
            if score < _DEEP_DIP * best and best > 0:
                break
            if score > best:
                best, chosen = score, level
            between = abs(count_of(below[level]) - count_of(below[moving]))
            given_up = min(max(doubt * math.sqrt(between), slack), _MOST_GIVEN_UP)
            near[level] = score >= best * (1 - given_up)
            level += step
    return chosen


@kernel
def _best_anywhere(base: Baseline, below: Ints, member: Bytes) -> tuple[int, int]:
    width = len(member)
    best, start, end = best_open_range(base, below, width)
    if best_range(base, below, member)[0] > _CLEARLY_A_BAND * best:
        start, end = width, 0
        for level in range(width):
            if member[level]:
                start, end = min(start, level), level + 1
    return start, end


@inline_kernel
def _best_cut(base: Baseline, below: Ints, is_upper: bool) -> tuple[int, int]:
    width = len(below) - 1
    if is_upper:
        return max(best_start(base, below, width)[1], 1), width
    return integer(0), min(best_end(base, below, integer(0), width)[1], width - 1)


@kernel
def place_range(
    levels: Codes,
    rows: Mask,
    entries: Ints,
    wanted: Wanted,
    given: tuple[int, int],
    below: Ints,
    near: Bytes,
) -> tuple[int, int]:
    """The best first level and end, or -1; marks in `near` those the data cannot tell from them.

    A range that leaves out only the first or the last level is swept whole. `near[2:]` is spare.
    """
    base = _tally_levels(levels, rows, entries, wanted, below)
    width, (start, end) = len(below) - 1, given
    if start < 0:
        start, end = _best_anywhere(base, below, near[2, :width])
    elif end - start == width - 1:
        start, end = _best_cut(base, below, start > 0)
    inside, outside = _variances(levels, rows, entries, (start, end), below)
    group = below[end] - below[start]
    excess = abs(value_of(group) - count_of(group) * mean_of(base.total))
    doubt = 2 * _Z_TO_TELL_APART / max(excess, 1)
    leeway = wanted.slack, doubt * math.sqrt(inside), doubt * math.sqrt(outside)
    # The last pass starts from the best levels, and leaves its marks.
    for marks in (near[2:], near[2:], near[:2]):
        start = _climb(base, below, (start, end), leeway, marks[0]) if start > 0 else start
        end = _climb(base, below, (end, start), leeway, marks[1]) if end < width else end
    return (start, end) if nats(base, below[end] - below[start]) > 0 else (-1, -1)


def _round_numbers(value: float) -> Iterator[float]:
    """Its neighbours among ever finer multiples: of 100, of 50, of 10, of 5, and so on."""
    exact = Decimal(repr(value))
    for exponent in range(
        exact.adjusted() + 1, exact.adjusted() - len(exact.as_tuple().digits), -1
    ):
        for step in (Decimal(1).scaleb(exponent), Decimal(5).scaleb(exponent - 1)):
            steps = exact / step
            sides = [steps.to_integral_value(way) for way in (ROUND_FLOOR, ROUND_CEILING)]
            for multiple in sides if steps - sides[0] <= sides[1] - steps else sides[::-1]:
                yield float(multiple * step) + 0.0


def _round_dates(seconds: float) -> Iterator[float]:
    """The starts of the years around it, then of the months, days, hours, minutes and seconds."""
    for before, after in _periods(to_datetime(seconds)):
        yield from sorted((to_seconds(before), after), key=lambda bound: abs(bound - seconds))


def _periods(moment: datetime) -> Iterator[tuple[datetime, float]]:
    """Ever shorter periods around a moment: the start of each, and its end in seconds."""
    day = datetime(moment.year, moment.month, moment.day)
    whole_day = timedelta(days=1).total_seconds()
    year, month = day.replace(month=1, day=1), day.replace(day=1)
    yield year, to_seconds(day.replace(month=12, day=31)) + whole_day
    yield month, to_seconds(month) + monthrange(day.year, day.month)[1] * whole_day
    for length in (
        timedelta(days=1),
        timedelta(hours=1),
        timedelta(minutes=1),
        timedelta(seconds=1),
    ):
        start = day + (moment - day) // length * length
        yield start, to_seconds(start) + length.total_seconds()
