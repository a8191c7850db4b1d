"""An ordered column as a ruler: its bars, and the short numbers that a bound may rest on."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from narm_core.arrays import Bytes, Floats
from narm_core.conditions.kind import Bounds
from narm_core.table.parsing.times import TIME_STEPS
from narm_core.table.table import Column

_BARS = 40
_STOPS = 200
_SAMPLE = 50_000
_VIEWS = ((0.25, 3.0), (0.01, 0.25))
_DATE_STEPS = (1, 60, 3600, 86_400)


class Scale:
    """Bars from `start` to `end`. Values beyond those share the end bars."""

    def __init__(self, column: Column, sample: Floats, start: float, end: float) -> None:
        self._values: Floats = column.values
        self.is_date = column.type == "date"
        # A copy, since the cache of scales must not keep the column itself alive.
        self._column = replace(column)
        self.least, self.greatest = column.extent
        self.start, self.end = start, end
        self._levels = np.unique(np.append(sample, column.extent))
        """The column's distinct values; of a long column, a sample of them."""
        self._median = float(sample[len(sample) // 2])
        span = end - start
        self._step = self._round_step(span / _STOPS)
        is_whole = np.array_equal(sample, np.round(sample)) and not self.is_date
        is_whole = is_whole and not column.is_time
        self.half_unit = 0.5 if is_whole else 0.0
        """How far a value's own bar reaches to either side of it."""
        self.origin = start - self.half_unit
        if is_whole:
            # Whole numbers get the same number of values in every bar.
            self.bar_width = float(math.ceil((span + 1) / _BARS))
            self.bars = math.ceil((span + 1) / self.bar_width)
        else:
            self.bars = min(_BARS, max(8, 2 * math.isqrt(len(sample))))
            self.bar_width = (span or 1.0) / self.bars

    def _round_step(self, wanted: float) -> float:
        if self.is_date:
            return max((step for step in _DATE_STEPS if step <= wanted * 4), default=1)
        if (column := self._column).is_time:
            finest = 10.0**-column.time_style.decimals
            steps = [step for step in TIME_STEPS if step <= 2 * wanted * column.seconds_per_unit]
            return max([finest, *steps]) / column.seconds_per_unit
        return 10.0 ** round(math.log10(wanted)) if wanted > 0 else 1.0

    @cached_property
    def bar_of_row(self) -> Bytes:
        """Missing cells get the number one past the last bar."""
        inside = self._values.clip(self.start, self.end)
        bars = np.minimum((inside - self.origin) / self.bar_width, self.bars - 1)
        numbers: Bytes = np.nan_to_num(bars, copy=False, nan=self.bars).astype(np.uint8)
        return numbers

    @property
    def has_bar_per_value(self) -> bool:
        return self.half_unit > 0 and self.bar_width == 1

    @property
    def middle(self) -> float:
        """A lower bound near the median that leaves some rows out."""
        bound = self.snap(self._median, is_low=True)
        return bound if bound > self.least else self.step(self.least, 1, is_low=True)

    def share_of(self, value: float) -> float:
        """Where a value lies along the bars, from 0 to 1."""
        return min(1.0, max(0.0, (value - self.origin) / (self.bar_width * self.bars)))

    def shares_of(self, bounds: Bounds) -> tuple[float, float]:
        """The stretch of the bars that an interval takes."""
        low, high = bounds
        return (
            0.0 if low is None else self.share_of(low - self.half_unit),
            1.0 if high is None else self.share_of(high + self.half_unit),
        )

    @property
    def end_labels(self) -> tuple[str, str]:
        return (
            ("≤ " if self.start > self.least else "") + self._label(self.start, self.end),
            ("≥ " if self.end < self.greatest else "") + self._label(self.end, self.start),
        )

    def _label(self, value: float, beside: float) -> str:
        return self._column.brief(value, beside)

    def value_at(self, share: float) -> float:
        return self.origin + share * self.bar_width * self.bars

    def snap(self, value: float, *, is_low: bool) -> float:
        """A round number near `value`, or the next value in the data if that is no longer."""
        rounded = round(value / self._step) * self._step
        if (column := self._column).is_time:
            rounded = round(rounded * column.seconds_per_unit, 6) / column.seconds_per_unit
        else:
            rounded = round(rounded, max(0, -math.floor(math.log10(self._step))))
        rounded = min(self.greatest, max(self.least, float(rounded)))
        levels = self._levels
        at = levels.searchsorted(rounded) if is_low else levels.searchsorted(rounded, "right") - 1
        return min(float(levels[at]), rounded, key=lambda bound: len(self.text(bound)))

    def step(self, value: float, steps: int, *, is_low: bool) -> float:
        """The bound some stops further on. Each stop takes in or leaves out at least one row."""
        levels = self._levels
        for _ in range(abs(steps)):
            at = levels.searchsorted(value) if is_low else levels.searchsorted(value, "right") - 1
            if not 0 <= (at := at + np.sign(steps)) < len(levels):
                break
            neighbour = float(levels[at])
            moved = self.snap(value + math.copysign(self._step, steps), is_low=is_low)
            value = max(moved, neighbour) if steps > 0 else min(moved, neighbour)
        return value

    def text(self, value: float) -> str:
        return self._column.format(value)


_SCALES: WeakKeyDictionary[Column, list[Scale]] = WeakKeyDictionary()


def scale_of(column: Column, bounds: Iterable[float | None] = ()) -> Scale:
    """The closest view of a column that shows all the bounds. It must have a known value.

    Far outliers would otherwise squeeze all the other rows into one bar.
    """
    if column not in _SCALES:
        known = column.values.compress(column.known) if column.missing else column.values
        sample = np.sort(known[:: max(1, len(known) // _SAMPLE)])
        least, greatest = column.extent
        views = [_view(sample, least, greatest, tail, reach) for tail, reach in _VIEWS]
        ranges = dict.fromkeys([*views, (least, greatest)])
        _SCALES[column] = [Scale(column, sample, *ends) for ends in ranges]
    scales, given = _SCALES[column], [bound for bound in bounds if bound is not None]
    return next((s for s in scales if all(s.start <= b <= s.end for b in given)), scales[-1])


def _view(
    sample: Floats, least: float, greatest: float, tail: float, reach: float
) -> tuple[float, float]:
    """The sample without its tails, widened by `reach` times itself, if that saves much room."""
    skipped = int(len(sample) * tail)
    low, high = float(sample[skipped]), float(sample[-1 - skipped])
    margin = (high - low) * reach
    if not margin or len(np.unique(sample)) <= _BARS // 2:
        return least, greatest
    decimals = 1 - math.floor(math.log10(margin))
    decimals = min(0, decimals) if low.is_integer() and high.is_integer() else decimals
    return (
        round(low - margin, decimals) if low - least > 2 * margin else least,
        round(high + margin, decimals) if greatest - high > 2 * margin else greatest,
    )
