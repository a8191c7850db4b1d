"""A column as the axis of a plot: where its values lie, and where its ticks go."""

import math
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Floats, Ints
from narm_core.conditions import Condition
from narm_core.inspecting.spread import is_stepped, shown_labels
from narm_core.table.formatting import brief_number, format_date
from narm_core.table.parsing.times import TIME_STEPS
from narm_core.table.table import Column

_JITTER = 0.3
_HALF_SLOT = 0.45
_DAY = 86_400
_SAMPLE = 5_000
_CROWDED = 0.15
"""A column is skewed if nine in ten of its rows lie in this share of its range."""
_PLAIN_SIZES = (1e-9, 1e12)
_PLAIN_DIGITS = 1e-6


class Tick(NamedTuple):
    place: float
    text: str


def takes_log(column: Column) -> bool:
    return column.type == "numeric" and not column.is_time and not is_stepped(column)


def is_skewed(column: Column) -> bool:
    """Whether a few large values would squeeze the others into a corner of a plain axis."""
    least, greatest = column.extent if takes_log(column) else (-1, 0)
    if least < 0 or least == greatest:
        return False
    known = column.values[column.known]
    most = float(np.quantile(known[:: max(1, len(known) // _SAMPLE)], 0.9, method="lower"))
    return least < most < least + _CROWDED * (greatest - least)


class Ruler:
    """Most values are their own places. Those too large or too alike to draw are put on 0 to 1.

    A log axis is plain between 0 and the least value beyond it, so zeros have their place too.
    """

    def __init__(
        self, column: Column, *, log: bool = False, view: tuple[float, float] | None = None
    ) -> None:
        self.column, self.is_log = column, log and takes_log(column)
        self._is_stepped = is_stepped(column)
        whole = column.extent if column.is_ordered else (0, len(column.labels) - 1)
        least, greatest = view or whole
        self._least: float = least
        self._greatest: float = greatest
        size = max(abs(least), abs(greatest))
        self._is_scaled = (
            column.type == "numeric"
            and size > 0
            and not (
                _PLAIN_SIZES[0] < size < _PLAIN_SIZES[1]
                and (self._is_stepped or not 0 < greatest - least < size * _PLAIN_DIGITS)
            )
        )
        self._is_stepped &= not self._is_scaled
        if self.is_log:
            sizes = np.abs(column.values)
            self._first_power = math.floor(
                np.log10(np.min(sizes, where=sizes > 0, initial=size or 1))
            )
        start, end = self.places(np.array([least, greatest], np.float64)).tolist()
        margin = 0.6 if self._is_stepped else (end - start) * 0.03 or max(1.0, abs(end) / 10)
        self.ends: tuple[float, float] = start - margin, end + margin

    def places(self, values: Floats) -> Floats:
        if self.is_log:
            with np.errstate(divide="ignore"):
                powers = np.log10(np.abs(values)) - self._first_power
            logs: Floats = np.sign(values) * np.maximum(powers + 0.5, 0)
            return logs
        if self._is_scaled:
            unit = max(abs(self._least), abs(self._greatest))
            # A power of two, so that scaling rounds nothing off.
            least, greatest, inside = (
                np.ldexp(v, -math.frexp(unit)[1])
                for v in (self._least, self._greatest, values.clip(self._least, self._greatest))
            )
            scaled: Floats = (inside - least) / (greatest - least or 1)
            return scaled
        return values

    def of_rows(self, rows: Ints, seed: int) -> Floats:
        """Rows on one step are spread out a little."""
        places = self.places(self.column.values[rows].astype(np.float64))
        if self._is_stepped:
            return places + np.random.default_rng(seed).uniform(-_JITTER, _JITTER, len(rows))
        return places

    def stretches(self, condition: Condition) -> list[tuple[float, float]]:
        """The parts of the axis that meet a condition; none for one such as "is missing"."""
        if condition.column != self.column.name:
            return []
        if condition.bounds is not None:
            low, high = condition.bounds
            return [(self._bound(low, -1), self._bound(high, 1))]
        known = self.column.code_of
        codes = sorted(known[label] for label in condition.labels if label in known)
        runs = np.split(codes, np.flatnonzero(np.diff(codes) > 1) + 1) if codes else []
        return [(int(run[0]) - _HALF_SLOT, int(run[-1]) + _HALF_SLOT) for run in runs]

    def ticks(self, most: int, wanted: list[str]) -> list[Tick] | None:
        """None where the plot's own round numbers do. Of the labels, `wanted` come first."""
        column, least, greatest = self.column, self._least, self._greatest
        if not column.is_ordered:
            return [Tick(code, column.labels[code]) for code in shown_labels(column, wanted, most)]
        if self.is_log:
            return self._log_ticks(most)
        if self._is_scaled:
            return [
                Tick(0.0, column.brief(least, greatest)),
                Tick(float(greatest > least), column.brief(greatest, least)),
            ]
        if column.type == "date":
            unit = _DAY if greatest - least > 6 * _DAY else 1
            moments = np.round((least + (greatest - least) * np.array([0.15, 0.5, 0.85])) / unit)
            return [Tick(moment, format_date(moment)) for moment in moments * unit]
        if column.is_time:
            unit = column.seconds_per_unit
            gap = max((greatest - least) * unit / most, 10.0**-column.time_style.decimals)
            step = next((s for s in TIME_STEPS if s >= gap), math.ceil(gap / _DAY) * _DAY)
            steps = range(
                math.ceil(least * unit / step - 1e-6), math.floor(greatest * unit / step + 1e-6) + 1
            )
            return [Tick(n * step / unit, column.brief(n * step / unit)) for n in steps]
        if self._is_stepped:
            first, last = math.ceil(least), math.floor(greatest)
            return [
                Tick(n, brief_number(n)) for n in range(first, last + 1, (last - first) // most + 1)
            ]
        return None

    def _bound(self, bound: float | None, side: int) -> float:
        if bound is None:
            return self.ends[side > 0]
        if self._is_stepped:
            bound = (math.floor if side > 0 else math.ceil)(bound) + side * _HALF_SLOT
        return float(np.clip(self.places(np.array([bound], np.float64))[0], *self.ends))

    def _log_ticks(self, most: int) -> list[Tick]:
        powers = range(self._first_power, self._first_power + math.ceil(max(map(abs, self.ends))))
        leads = next((ls for ls in ((1, 2, 5), (1, 3)) if len(ls) * len(powers) <= most + 3), (1,))
        sizes = [float(f"{lead}e{p}") for p in powers[:: len(powers) // most + 1] for lead in leads]
        values = np.array([0.0, *sizes, *(-size for size in sizes)])
        values = values[(self._least <= values) & (values <= self._greatest)]
        if len(values) < 2:
            values = np.array([self._least, self._greatest])
        return list(map(Tick, self.places(values).tolist(), map(brief_number, values.tolist())))
