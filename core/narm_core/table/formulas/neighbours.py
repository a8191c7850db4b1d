"""Previous, next, change, the moving mean and within_next: functions of the rows around a row."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Floats, Ints, Mask
from narm_core.table.formulas.functions import whole_number
from narm_core.table.formulas.operators import subtract
from narm_core.table.formulas.timeline import Timeline, running_count
from narm_core.table.formulas.values import Misuse, Value, exact, number, truth
from narm_core.table.parsing.times import DAY

MOST_ROWS_AWAY = 100_000
ACROSS_GAPS = "across gaps"
SECONDS_IN = {"seconds": 1, "minutes": 60, "hours": 3600, "days": DAY, "weeks": 7 * DAY}


def _distance(rows: Value | None) -> int:
    return 1 if rows is None else whole_number(rows, 1, MOST_ROWS_AWAY)


def _word(value: Value) -> str:
    return value.labels[0].casefold() if value.is_typed and value.labels else ""


def _crosses(gaps: Value | None) -> bool:
    if gaps is not None and _word(gaps) != ACROSS_GAPS:
        raise Misuse(f'Write "{ACROSS_GAPS}" here, or nothing.', gaps)
    return gaps is not None


def _away(
    direction: int,
    timeline: Timeline,
    value: Value,
    rows: Value | None = None,
    gaps: Value | None = None,
) -> Value:
    return value.take(timeline.neighbours(direction * _distance(rows), _crosses(gaps)))


def _change(timeline: Timeline, value: Value, *reach: Value) -> Value:
    now = value if value.kind in ("date", "number") else number(value.numbers)
    return subtract(now, _away(-1, timeline, now, *reach))


def _moving_mean(timeline: Timeline, value: Value, span: Value, gaps: Value | None = None) -> Value:
    """Missing until a stretch has had so many rows. As in mean(), blanks are passed over."""
    import pandas as pd

    rows, stretches = _distance(span), timeline.stretches(_crosses(gaps))
    in_order = timeline.in_order(value.numbers)
    sums = pd.Series(in_order).rolling(rows, min_periods=1).sum().to_numpy(copy=True)
    known_so_far = running_count(~np.isnan(in_order))
    counts = known_so_far[rows:] - known_so_far[:-rows]
    whole = stretches[rows - 1 :] == stretches[: len(counts)]
    means = np.full(len(in_order), np.nan)
    totals = exact(sums[rows - 1 :], value.decimals).data
    means[rows - 1 :] = np.where(whole, totals / counts, np.nan)
    return number(timeline.by_row(means))


def _within_next(timeline: Timeline, test: Value, span: Value, unit: Value | None = None) -> Value:
    """No only where the whole span was watched; missing where the series ends first."""
    truths = timeline.in_order(test.truths)
    if unit is None or _word(unit) in ("row", "rows"):
        start, end, is_watched = _next_rows(timeline, _distance(span))
    else:
        start, end, is_watched = _next_times(timeline, _duration(timeline, span, unit))

    def count(rows: Mask) -> Ints:
        so_far = running_count(rows)
        return so_far[end] - so_far[start]

    happens = count(truths == 1) > 0
    # In a log of events, a span without rows is one in which nothing happened.
    is_quiet = (start == end) & (timeline.step is None)
    is_known = happens | (is_watched & ((count(truths == 0) > 0) | is_quiet))
    return Value("truth", timeline.by_row(truth(happens, is_known).data))


def _next_rows(timeline: Timeline, rows: int) -> tuple[Ints, Ints, Mask]:
    """For each place in time order: where its span starts and ends, and whether it is whole."""
    stretches = timeline.stretches(across_gaps=False)
    start, last = np.arange(1, len(stretches) + 1), stretches.searchsorted(stretches, "right")
    return start, np.minimum(start + rows, last), start + rows <= last


def _next_times(timeline: Timeline, duration: float) -> tuple[Ints, Ints, Mask]:
    times, units = timeline.times, timeline.units
    assert times is not None
    # Complex numbers sort by their real part first, which keeps each search within its unit.
    moments, until = units + 1j * np.round(times, 6), np.round(times + duration, 6)
    start, end = (moments.searchsorted(at, "right") for at in (moments, units + 1j * until))
    last: Floats | float = np.max(times, initial=-np.inf)
    if timeline.step is not None:
        last = times[units.searchsorted(units, "right") - 1]
    return start, end, until <= np.round(last, 6)


def _duration(timeline: Timeline, span: Value, unit: Value) -> float:
    if not (span.is_typed and span.kind == "number" and 0 < span.data[0] < 1e15):
        raise Misuse("Type a number above 0 here.", span)
    if timeline.times is None:
        raise Misuse('The rows have no time, so count "rows", or say what the rows are.', unit)
    lengths = SECONDS_IN if timeline.is_dated else {"units": 1}
    if (word := _word(unit).removesuffix("s") + "s") not in lengths:
        if timeline.is_dated:
            raise Misuse('Write "rows", "seconds", "minutes", "hours", "days" or "weeks".', unit)
        raise Misuse('The time is a number, so write "rows", or "units" of that number.', unit)
    return float(span.data[0]) * lengths[word]


class Neighbourly(NamedTuple):
    usage: str
    meaning: str
    fewest: int
    apply: Callable[..., Value]
    reach: Callable[[int], list[tuple[int, int]]]
    """The rows that it reads, as ranges of distances from the row itself."""


NEIGHBOURLY = {
    "previous": Neighbourly(
        "previous(value, rows)",
        "Its value one row earlier, or so many",
        1,
        partial(_away, -1),
        lambda rows: [(-rows, -rows)],
    ),
    "next": Neighbourly(
        "next(value, rows)",
        "Its value one row later, or so many",
        1,
        partial(_away, 1),
        lambda rows: [(rows, rows)],
    ),
    "change": Neighbourly(
        "change(value, rows)",
        "Its value less the previous one",
        1,
        _change,
        lambda rows: [(-rows, -rows), (0, 0)],
    ),
    "moving_mean": Neighbourly(
        "moving_mean(value, rows)",
        "The mean of so many rows, up to this one",
        2,
        _moving_mean,
        lambda rows: [(1 - rows, 0)],
    ),
    "within_next": Neighbourly(
        'within_next(test, count, "hours")',
        "Whether it happens within so many later rows, hours or days",
        2,
        _within_next,
        lambda _: [(1, MOST_ROWS_AWAY)],
    ),
}
