"""The shortest bounds that cover the same rows."""

from calendar import monthrange
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

import numpy as np
from msgspec import structs

from narm_core.arrays import Codes, Mask
from narm_core.conditions import Condition, Interval, Item
from narm_core.counting.ranks import RankCache
from narm_core.rules.rule import Alternative
from narm_core.table.formatting import format_number, to_datetime, to_seconds
from narm_core.table.table import Table
from narm_core.templates.space import Space

_FIRST_LOOK = 64


def shortened(space: Space, ranks: RankCache, side: Alternative, other: Alternative) -> Alternative:
    """A side with the same rows, among those where the other side's columns are known."""
    conditions = list(side)
    for index, condition in enumerate(conditions):
        if isinstance(condition, Interval) and space.by_name[condition.column].is_searched:
            rest = conditions[:index] + conditions[index + 1 :]
            conditions[index] = _shortened(space.table, ranks, condition, rest, other)
    return tuple(conditions)


def _shortened(
    table: Table,
    ranks: RankCache,
    interval: Interval,
    rest: Sequence[Condition],
    other: Alternative,
) -> Interval:
    ranked, values = ranks[interval.column], table.column(interval.column).values

    def nearest(rows: Codes) -> float | None:
        """The value in the first of these rows that nothing but this interval decides."""
        start, size = 0, _FIRST_LOOK
        while start < len(rows):
            part = rows[start : start + size]
            if len(deciding := part[_meeting(table, part, rest, other)]):
                return float(values[deciding[0]])
            start, size = start + size, 8 * size
        return None

    low, high, order = interval.low, interval.high, ranked.order
    start = 0 if low is None else ranked.starts[np.searchsorted(ranked.values, low)]
    end = (
        len(order) if high is None else ranked.starts[np.searchsorted(ranked.values, high, "right")]
    )
    below, above = nearest(order[:start][::-1]), nearest(order[end:])
    least = None if below is None else nearest(order[start:end])
    greatest = None if above is None else nearest(order[start:end][::-1])
    if least is None and greatest is None:
        return interval
    first, last = values[order[[start, end - 1]]].tolist()
    if first == last:
        # `survived = 1` reads better than `survived ≥ 1`.
        return structs.replace(interval, low=first, high=first)
    if least != greatest:
        shortest = shortest_date if interval.is_date else shortest_number
        least = None if least is None or below is None else shortest(least, below)
        greatest = None if greatest is None or above is None else shortest(greatest, above)
    return structs.replace(interval, low=least, high=greatest)


def _meeting(table: Table, rows: Codes, rest: Sequence[Condition], other: Alternative) -> Mask:
    meets = np.ones(len(rows), bool)
    for condition in other:
        if (column := table.column(condition.column)).missing:
            meets &= column.known[rows]
    for condition in rest:
        column = table.column(condition.column)
        values = column.values[rows]
        if isinstance(condition, Item):
            meets &= values == column.code_of[condition.value]
        else:
            meets &= values >= (-np.inf if condition.low is None else condition.low)
            meets &= values <= (np.inf if condition.high is None else condition.high)
    return meets


def _parts(inside: float, outside: float, bound: float) -> bool:
    return outside < bound <= inside or inside <= bound < outside


def shortest_number(inside: float, outside: float) -> float:
    """The number of fewest digits from `inside` up to, but not including, `outside`."""
    if _parts(inside, outside, 0.0):
        return 0.0
    exact = Decimal(repr(inside))
    rounding = ROUND_FLOOR if outside < inside else ROUND_CEILING
    best, first = inside, exact.adjusted()
    for exponent in range(first - len(exact.as_tuple().digits) + 1, first + 2):
        rounded = float(exact.quantize(Decimal(1).scaleb(exponent), rounding))
        if not _parts(inside, outside, rounded):
            break
        best = min(best, rounded, key=_length)
    return best


def _length(number: float) -> tuple[int, int]:
    return len(Decimal(repr(number)).normalize().as_tuple().digits), len(format_number(number))


def shortest_date(inside: float, outside: float) -> float:
    """The start of a year, or else of a month, a day, an hour, a minute or a second."""
    for before, after in _periods(to_datetime(inside)):
        for bound in (to_seconds(before), after):
            if _parts(inside, outside, bound):
                return bound
    return inside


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
