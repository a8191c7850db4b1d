"""The order of the rows in time, and the gaps in it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from narm_core.arrays import Floats, Ints, Mask
from narm_core.table.parsing.times import DAY

_PERIODS = (DAY, 7 * DAY)
_FEWEST_PERIODS = 3
_WOBBLE = 0.12
"""By this share a step may differ from the usual one, as February does."""


def running_count(marked: Mask) -> Ints:
    """How many are marked before each place, and at last in all."""
    return np.concatenate([[0], np.cumsum(marked)]).astype(np.int64, copy=False)


@dataclass(frozen=True, eq=False)
class Timeline:
    """The rows of each unit in time order, one unit after another."""

    total: int
    """The rows of the table. Those whose unit or time is missing are not in `rows`."""
    rows: Ints
    units: Ints
    """For each of `rows`, a rising number that only the rows of its unit share."""
    times: Floats | None = None
    """For each of `rows`, if the time is a date or a number."""
    is_dated: bool = False

    @cached_property
    def _steps(self) -> Floats:
        """From each row to the next of its unit; 0 if there is none."""
        if self.times is None:
            return np.zeros(max(len(self.rows) - 1, 0))
        return np.where(np.diff(self.units) == 0, np.diff(self.times), 0.0)

    @cached_property
    def step(self) -> float | None:
        """The time from one row to the next, if most are that far apart."""
        steps = self._steps[self._steps > 0]
        if len(steps) < 2:
            return None
        usual = float(np.quantile(steps, 0.5, method="lower"))
        return usual if np.mean(np.abs(steps - usual) <= _WOBBLE * usual) > 0.5 else None

    @cached_property
    def gaps(self) -> Mask:
        """After which rows a regular series skips a time. Usual nights and weekends are none."""
        import pandas as pd

        steps, usual = self._steps, self.step
        if usual is None or self.times is None:
            return np.zeros(len(steps), np.bool_)
        gaps = steps > 1.5 * usual
        for period in _PERIODS:
            if self.is_dated and usual < period and gaps.any():
                cycle, phase = np.divmod(np.rint(self.times[:-1] / usual), round(period / usual))
                alike = pd.DataFrame({"step": steps, "cycle": cycle})[steps > 0]
                grouped = alike.groupby(phase[steps > 0])
                recurs = grouped["cycle"].transform("nunique") >= _FEWEST_PERIODS
                allowed = grouped["step"].transform("median").where(recurs, 0).to_numpy()
                gaps[steps > 0] &= steps[steps > 0] > allowed + usual / 2
        return gaps

    def stretches(self, across_gaps: bool) -> Ints:
        """As `units`, but a gap too starts a new number."""
        if across_gaps or not self.gaps.any():
            return self.units
        return self.units + running_count(self.gaps)

    def neighbours(self, distance: int, across_gaps: bool) -> Ints:
        """For each row of the table, the row so many later (or earlier), else -1."""
        found, stretches = np.full(self.total, -1), self.stretches(across_gaps)
        early, late = slice(None, -abs(distance)), slice(abs(distance), None)
        here, there = (early, late) if distance > 0 else (late, early)
        found[self.rows[here]] = np.where(stretches[early] == stretches[late], self.rows[there], -1)
        return found

    def in_order(self, values: Floats) -> Floats:
        ordered: Floats = np.broadcast_to(values, self.total)[self.rows]
        return ordered

    def by_row(self, ordered: Floats) -> Floats:
        values = np.full(self.total, np.nan)
        values[self.rows] = ordered
        return values
