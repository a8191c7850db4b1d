"""Previous, next, change and the moving mean: functions of the rows before and after a row."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Ints
from narm_core.table.formulas.operators import subtract
from narm_core.table.formulas.values import Value, exact, number

MOST_ROWS_AWAY = 100_000


@dataclass(frozen=True, eq=False)
class Timeline:
    """The rows of each unit in time order, one unit after another."""

    total: int
    """The rows of the table. Those whose unit or time is missing are not in `rows`."""
    rows: Ints
    units: Ints
    """For each of `rows`, a number that only the rows of its unit share."""

    def neighbours(self, distance: int) -> Ints:
        """For each row of the table, the row so many later (or earlier) in its unit, else -1."""
        found = np.full(self.total, -1)
        early, late = slice(None, -abs(distance)), slice(abs(distance), None)
        here, there = (early, late) if distance > 0 else (late, early)
        same_unit = self.units[early] == self.units[late]
        found[self.rows[here]] = np.where(same_unit, self.rows[there], -1)
        return found


def _previous(timeline: Timeline, value: Value, rows: int) -> Value:
    return value.take(timeline.neighbours(-rows))


def _next(timeline: Timeline, value: Value, rows: int) -> Value:
    return value.take(timeline.neighbours(rows))


def _change(timeline: Timeline, value: Value, rows: int) -> Value:
    now = value if value.kind == "date" else number(value.numbers)
    return subtract(now, _previous(timeline, now, rows))


def _moving_mean(timeline: Timeline, value: Value, rows: int) -> Value:
    """Missing until a unit has had so many rows. As in mean(), blanks are passed over."""
    import pandas as pd

    in_order = np.broadcast_to(value.numbers, timeline.total)[timeline.rows]
    sums = pd.Series(in_order).rolling(rows, min_periods=1).sum().to_numpy(copy=True)
    known_so_far = np.concatenate([[0], np.cumsum(~np.isnan(in_order))])
    counts = known_so_far[rows:] - known_so_far[:-rows]
    whole = timeline.units[rows - 1 :] == timeline.units[: len(counts)]
    means = np.full(timeline.total, np.nan)
    totals = exact(sums[rows - 1 :], value.decimals).data
    means[timeline.rows[rows - 1 :]] = np.where(whole, totals / counts, np.nan)
    return number(means)


class Neighbourly(NamedTuple):
    usage: str
    meaning: str
    fewest: int
    apply: Callable[[Timeline, Value, int], Value]
    reach: Callable[[int], list[tuple[int, int]]]
    """The rows that it reads, as ranges of distances from the row itself."""


NEIGHBOURLY = {
    "previous": Neighbourly(
        "previous(value, rows)",
        "Its value one row earlier, or so many",
        1,
        _previous,
        lambda rows: [(-rows, -rows)],
    ),
    "next": Neighbourly(
        "next(value, rows)",
        "Its value one row later, or so many",
        1,
        _next,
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
}
