"""Scales with round ticks, and the frame of a plot."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from narm_core.pictures.shapes import LINE, Sheet, Spot, Stroke, Text

_RATIOS = ((1, 1.25, 1.5, 2, 3, 5), (1, 2, 5), (1,))
"""The ticks in each power of ten, from the finest choice to the coarsest."""
_LARGEST_RATIO = 100.0


class Axis(NamedTuple):
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    is_log: bool = False

    def share(self, value: float) -> float:
        """How far along it a value lies; one that is beyond it lies at its end."""
        value = min(max(value, self.low), self.high)
        if self.is_log:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)


def number_text(value: float) -> str:
    return f"{value:z,.12g}".replace("-", "−")


def share_text(value: float) -> str:
    return f"{number_text(round(100 * value, 8))}%"


def linear_axis(
    values: Iterable[float], write: Callable[[float], str] = number_text, most: int = 5
) -> Axis:
    """From the least to the greatest finite value, with at most `most` round ticks."""
    finite = [float(value) for value in values if math.isfinite(value)] or [0.0]
    low, high = min(finite), max(finite)
    if high - low <= 1e-12 * abs(high):
        low, high = (low - abs(low) / 10, high + abs(high) / 10) if low else (0.0, 1.0)
    unit = 10.0 ** math.floor(math.log10((high - low) / most))
    steps = (1, 2, 5, 10, 20) if unit == 1 else (1, 2, 2.5, 5, 10, 20)
    step = next(s * unit for s in steps if (high - low) / (s * unit) < most - 1e-9)
    numbers = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return Axis(low, high, [(n * step, write(n * step)) for n in numbers])


def ratio_axis(values: Iterable[float]) -> Axis:
    """Logarithmic, and always reaching past 1 on both sides."""
    finite = [value for value in values if 0 < value < math.inf]
    low = max(min([1 / 1.25, *finite]), 1 / _LARGEST_RATIO) / 1.04
    high = min(max([1.25, *finite]), _LARGEST_RATIO) * 1.04
    for marks in _RATIOS:
        above = [mark * 10.0**power for power in range(3) for mark in marks]
        ticks = sorted({t for m in above for t in (m, round(1 / m, 2)) if low <= t <= high})
        if len(ticks) <= 6:
            break
    return Axis(low, high, [(tick, number_text(tick)) for tick in ticks], True)


def write_ticks(
    sheet: Sheet, axis: Axis, left: float, width: float, keep: float = math.nan
) -> None:
    """Below what is on the sheet. Labels that would touch are left out, but never `keep`'s."""
    taken: list[tuple[float, float]] = []
    for value, text in sorted(axis.ticks, key=lambda tick: tick[0] != keep):
        x, half = left + width * axis.share(value), sheet.ruler(text) / 2
        sheet.add(Stroke([(x, sheet.top), (x, sheet.top + 3)], "other"))
        x = min(max(x, half), sheet.width - half)
        if all(abs(x - other) > half + reach + 5 for other, reach in taken):
            sheet.add(Text(x, sheet.top + 3 + LINE / 2, text, "middle", "muted"))
            taken.append((x, half))
    sheet.add(Stroke([(left, sheet.top), (left + width, sheet.top)], "other"))
    sheet.top += 3 + LINE


class Frame:
    """Two axes, drawn below what is on a sheet."""

    def __init__(
        self,
        sheet: Sheet,
        x: Axis,
        y: Axis,
        height: float,
        title: str,
        margin: float = 0.0,
        widest: float = math.inf,
    ) -> None:
        self._x, self._y, self._top, self._height = x, y, sheet.top + LINE / 2, height
        self.left = max(sheet.widest([text for _, text in y.ticks]) + 6, margin)
        self.width = min(sheet.width - self.left - 12, widest)
        for value, text in y.ticks:
            start, end = self.at(x.low, value), self.at(x.high, value)
            sheet.add(
                Stroke([start, end], "grid"), Text(start[0] - 5, end[1], text, "end", "muted")
            )
        sheet.top = self._top + height
        write_ticks(sheet, x, self.left, self.width)
        title = sheet.fitted(title, self.width)
        sheet.add(Text(self.left + self.width / 2, sheet.top + LINE / 2, title, "middle", "muted"))
        sheet.top += LINE

    def at(self, x: float, y: float) -> Spot:
        down = self._height * (1 - self._y.share(y))
        return self.left + self.width * self._x.share(x), self._top + down

    def spots(self, points: Iterable[Spot]) -> list[Spot]:
        return [self.at(x, y) for x, y in points if math.isfinite(x + y)]
