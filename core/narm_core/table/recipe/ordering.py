"""The order in time that previous, next, change and a moving mean go by."""

from dataclasses import replace

import numpy as np

from narm_core.table.design.model import Design
from narm_core.table.formulas.neighbours import ACROSS_GAPS
from narm_core.table.formulas.timeline import Timeline
from narm_core.table.parsing.times import DAY
from narm_core.table.table import Column, Table
from narm_core.table.words import counted

_GLANCE = 20_000
_FEW_TIES, _MANY_TIES = 0.01, 0.05


def as_series(table: Table, design: Design) -> Design:
    """A formula that asks for the next row shows that the rows are a series, wander or not.

    Without a time, that is the date that best tells a unit's rows apart, or else the file's order.
    """
    if design.time is None and (design.is_guess or not design.in_order):
        dates = [c for c in table.columns if c.type == "date" and c.extent[0] < c.extent[1]]
        time = min(dates, key=lambda date: _share_tied(date, design.unit), default=None)
        if time is not None and design.unit is not None and _share_tied(time, design.unit) > 0.5:
            time = None  # such as each patient's date of birth
        if time is not None and design.in_order and not _tells_order(table, time, design.unit):
            time = None
        design = replace(design, time=time, in_order=time is None)
    design = _with_time_of_day(table, design)
    if design.is_guess and design.time and _share_tied(design.time, design.unit) > _FEW_TIES:
        return replace(design, unit=_unit_along(table, design.time) or design.unit)
    return design


def _tells_order(table: Table, time: Column, unit: Column | None) -> bool:
    """Whether a date is a better order than the file's, in which neighbours are alike."""
    if _share_tied(time, unit) > _FEW_TIES:
        return _unit_along(table, time) is not None
    steps = np.diff(time.values[time.known])
    return bool((steps >= 0).all() or (steps <= 0).all())


def _with_time_of_day(table: Table, design: Design) -> Design:
    """Where days repeat, an hour in a column of its own is the rest of the time."""
    time, clock = design.time, next(filter(_is_time_of_day, table.columns), None)
    if time is None or clock is None or time.type != "date":
        return design
    unit = None if design.is_guess and design.unit is clock else design.unit
    if np.nansum(time.values[:_GLANCE] % DAY) or _share_tied(time, unit) <= _FEW_TIES:
        return design
    return replace(design, unit=unit, time=replace(time, values=time.values + clock.values * 3600))


def _is_time_of_day(column: Column) -> bool:
    if column.type != "numeric" or column.is_clock:
        return column.is_clock
    if column.extent not in ((0, 23), (1, 24)):
        return False
    return len(np.unique(column.values[column.known][:_GLANCE])) == 24


def _unit_along(table: Table, time: Column) -> Column | None:
    """The column with the fewest values within which no time repeats, as a station's days."""
    found = []
    for column in table.columns:
        glance = column.values[column.known][:_GLANCE]
        units = len(np.unique(glance))
        is_apart = units <= len(glance) / 2 and _share_tied(time, column) <= _FEW_TIES
        if is_apart and not (column.is_ordered and _is_apart_by_chance(time, column)):
            found.append((units, column))
    return min(found, key=lambda entry: entry[0])[1] if found else None


def _is_apart_by_chance(time: Column, column: Column) -> bool:
    """Two sales of one day seldom have the same amount, in whatever order the amounts come."""
    shuffled = replace(column, values=np.random.default_rng(0).permutation(column.values))
    return _share_tied(time, shuffled) <= _MANY_TIES


def _share_tied(time: Column, unit: Column | None) -> float:
    """Of the earliest rows, those that share their time with another row of their unit."""
    sample = np.sort(time.values[:: 1 + len(time.values) // _GLANCE])
    last = np.nan_to_num(
        sample[min(len(sample) * _GLANCE // len(time.values), len(sample) - 1)], nan=np.inf
    )
    rows = np.flatnonzero(time.known & (time.values <= last))[: 4 * _GLANCE]
    pairs = time.values[rows] + 1j * (np.nan_to_num(unit.values[rows]) if unit else 0)
    return 1 - len(np.unique(pairs)) / max(len(rows), 1)


def timeline_of(design: Design) -> Timeline:
    """Rows with the same time keep the order of the file."""
    rows = design.order
    if design.time is not None and design.time.missing:
        rows = rows[design.time.known[rows]]
    time = design.time if design.time and design.time.is_ordered else None
    is_dated = time is not None and time.type == "date"
    times = None if time is None else time.values[rows]
    return Timeline(design.rows, rows, design.unit_of_row[rows], times, is_dated)


def order_note(design: Design, timeline: Timeline) -> str:
    order = f'by "{design.time.name}"' if design.time else "in the order of the file"
    within = f', within each "{design.unit.name}"' if design.unit else ""
    note = f"Previous and next rows are taken {order}{within}."
    if design.time is None:
        return note
    same_time = np.diff(design.time.values[timeline.rows]) == 0
    if tied := np.count_nonzero(same_time & (np.diff(timeline.units) == 0)):
        note += (
            f" In {tied:,} rows the time is that of the row before, and the file's order decides. "
            "If these are several series, say which column tells them apart."
        )
    if gaps := int(np.count_nonzero(timeline.gaps)):
        note += (
            f" The times have {counted(gaps, 'gap')}. No value is taken from beyond one, unless "
            f'the formula says so, as in next([x], 1, "{ACROSS_GAPS}").'
        )
    return note
