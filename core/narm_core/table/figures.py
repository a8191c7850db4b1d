"""A column's centre and spread, and the few values that stand far from all its others."""

from typing import NamedTuple

import numpy as np

from narm_core.arrays import Ints
from narm_core.table.table import Column

_FEWEST_ROWS = 30
_GLANCE = 4_000
_MOST_LONE, _LONE_SHARE = 20, 0.005
_SHORTEST_TAIL, _LONGEST_TAIL = 6, 20
_TIMES_AS_FAR = 2.5
_TAIL_LENGTHS = 6


class Figures(NamedTuple):
    mean: float
    deviation: float
    """The sample's standard deviation; NaN for a single value."""
    lower_quartile: float
    median: float
    upper_quartile: float


def figures_of(column: Column) -> Figures:
    """Of a column of numbers or dates that is not empty."""
    values = column.values[column.known]
    deviation = float(values.std(ddof=1)) if len(values) > 1 else np.nan
    return Figures(float(values.mean()), deviation, *np.percentile(values, (25, 50, 75)).tolist())


def lone_rows(column: Column) -> Ints:
    """The rows whose values look impossible, such as an age of 250 or a height in metres among cm.

    A long tail is no error, so the leap to them must also be long by the measure of that tail:
    in the logarithms of the distances from the median, where even a power law thins out evenly.
    """
    none, known = np.zeros(0, np.int64), len(column.values) - column.missing
    if not column.is_ordered or known < _FEWEST_ROWS:
        return none
    glance = column.values[:: 1 + len(column.values) // _GLANCE]
    glance = np.sort(glance[~np.isnan(glance)])
    if not len(glance) or glance[0] == glance[-1]:
        return none
    with np.errstate(all="ignore"):
        centre = (glance[len(glance) // 2] + glance[(len(glance) - 1) // 2]) / 2
        farthest = max(abs(end - centre) for end in column.extent)
        most = min(_MOST_LONE, 1 + int(known * _LONE_SHARE))
        # Of one more value than may be lone, the nearest is not: that spares most columns a pass.
        nearest = np.sort(np.abs(glance - centre))[-most - 1 :][0]
        if len(glance) > most and farthest < _TIMES_AS_FAR * nearest:
            return none
        length = min(max(known // 20, _SHORTEST_TAIL), _LONGEST_TAIL)
        distances = np.where(column.known, np.abs(column.values - centre), -np.inf)
        rows = np.argpartition(-distances, most + length)[: most + length + 1]
        rows = rows[np.argsort(-distances[rows])]
        # With the step between values added, a 2 among counts of 0 and 1 is no leap.
        logs = np.log(distances[rows] + np.median(np.diff(np.unique(glance))))
        for count in range(most, 0, -1):
            leap, tail = logs[count - 1] - logs[count], logs[count : count + length + 1]
            if leap >= max(np.log(_TIMES_AS_FAR), _TAIL_LENGTHS * np.mean(tail[:-1] - tail[-1])):
                return np.sort(rows[:count]) if distances[rows[count + length]] > 0 else none
    return none
