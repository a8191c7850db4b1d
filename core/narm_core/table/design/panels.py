"""The time that runs within each unit."""

import numpy as np

from narm_core.arrays import Floats
from narm_core.table.design.glance import Glance, Levels
from narm_core.table.design.identifiers import is_calendar
from narm_core.table.design.units import FEWEST_UNITS, Grouping
from narm_core.table.table import Column

_SELDOM = 0.1
_SMOOTH = 1 / 3
_LONG = 32
_CLEAR_Z = 4.0


def schedules_of(glance: Glance, grouping: Grouping) -> list[Column]:
    """The dates and numbers that no unit has twice, such as the year or the visit."""
    units = glance.levels[grouping.column]
    # A few values cannot show that they are serial numbers, except by each having every year once.
    if not grouping.is_named and (grouping.units >= FEWEST_UNITS or is_calendar(grouping.column)):
        return []
    return [
        column
        for column in glance.columns
        if column is not grouping.column
        and (is_calendar(column) or (grouping.is_named and column.is_ordered))
        and _is_a_schedule(
            units, glance.levels[column], column.type == "date" and grouping.is_a_unit(False)
        )
    ]


def time_within(glance: Glance, grouping: Grouping, schedules: list[Column]) -> Column | None:
    """The schedule along which the rows of a unit follow one another most smoothly."""
    found = [(_smoothness(glance, grouping.column, time), time) for time in schedules]
    if not grouping.is_a_unit(True):
        found = [(amounts, time) for amounts, time in found if _is_long(glance, time, amounts)]
    # A figure for the whole year, such as the national rate, is unique too, but spaced unevenly.
    best = max(found, key=lambda f: (_is_regular(f[1]), f[0].sum()), default=None)
    return best[1] if best and best[0].any() else None


def _is_long(glance: Glance, time: Column, smoothness: Floats) -> bool:
    """Whether the series alone shows its units to be units."""
    units = glance.rows / len(glance.levels[time].sizes)
    is_enough = (
        units >= FEWEST_UNITS or len(glance.levels[time].sizes) >= _LONG or is_calendar(time)
    )
    return bool(is_enough and np.median(smoothness) >= _SMOOTH)


def _is_a_schedule(units: Levels, times: Levels, may_be_own: bool) -> bool:
    """Unless each unit may have its own times, they share enough that luck would repeat some."""
    rows, allowed = len(units.order), _SELDOM * (len(units.order) - len(units.sizes))
    if units.sizes.max() - len(times.sizes) > allowed:
        return False
    pairs, twins = (each.sizes @ (each.sizes - 1.0) for each in (units, times))
    by_luck = pairs * twins / (2 * rows**2)
    allowed = allowed if may_be_own else min(allowed, _SELDOM * by_luck - 1)
    if allowed < 0:
        return False
    known = (units.of_row >= 0) & (times.of_row >= 0)
    cells = np.sort((units.of_row * len(times.sizes) + times.of_row)[known])
    return bool(len(cells) > rows / 2 and np.count_nonzero(np.diff(cells) == 0) <= allowed)


def _is_regular(time: Column) -> bool:
    values = np.unique(time.values[time.known])
    return bool((values == np.round(values)).all() or np.ptp(np.diff(values)) < 1e-6)


def _smoothness(glance: Glance, unit: Column, time: Column) -> Floats:
    """For each column that varies, how much more alike successive rows of a unit are than any."""
    rows = np.flatnonzero(unit.known & time.known)
    rows = rows[np.lexsort((time.values[rows], unit.values[rows]))]
    scores, same_unit = glance.scores_without(unit, time)[:, rows], np.diff(unit.values[rows]) == 0
    starts = np.flatnonzero(np.append(True, ~same_unit))
    sums, sizes = np.add.reduceat(scores, starts, axis=1), np.diff(starts, append=len(rows))
    within = np.square(scores).sum(axis=1) - np.square(sums) @ (1 / sizes)
    steps = np.square(np.diff(scores)) @ same_unit / 2
    closer = 1 - steps[within > 1] / within[within > 1]
    is_clear = closer * np.sqrt(same_unit.sum()) > _CLEAR_Z
    return np.where(is_clear, closer, 0.0) if len(closer) else np.zeros(1)
