"""A date that is spread over columns of numbers, such as a year, a month and a day."""

from collections.abc import Collection, Sequence
from itertools import product

import numpy as np

from narm_core.table.design.glance import Glance
from narm_core.table.design.identifiers import is_calendar
from narm_core.table.table import Column

_EVEN = 0.8
_DAYS_IN_MONTH = np.array([31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
_SECONDS_IN_YEAR = 365.2425 * 86_400
_PARTS_OF_A_YEAR = (12, 52, 53, 365, 366, 4)


def calendar_parts(glance: Glance, serials: Collection[Column]) -> tuple[str, ...]:
    """Their names, the slowest first; or nothing. `serials` number units, as twelve firms might."""
    if any(column.type == "date" for column in glance.columns):
        return ()
    whole = [c for c in glance.columns if c.type == "numeric" and _is_even_and_whole(glance, c)]
    year = [column for column in whole if is_calendar(column)][:1]
    months = [column for column in whole if 1 <= column.extent[0] < column.extent[1] <= 12]
    for month, day in product(months, (c for c in whole if c.extent == (1, 31))):
        if _has_the_days_of_each_month(month, day):
            return tuple(column.name for column in (*year, month, day))
    for count, part in product(_PARTS_OF_A_YEAR, (c for c in whole if c not in serials)):
        if year and part.extent == (1, count):
            # Many things have four levels, so quarters must also tell the rows apart.
            times = len(np.unique(year[0].values * count + part.values))
            if count > 4 or times == glance.rows:
                return year[0].name, part.name
    return ()


def assembled(parts: Sequence[Column]) -> Column:
    """Right to within a few days, which is enough to put the rows in order."""
    years, step = np.zeros(len(parts[0].values)), 1.0
    for part in parts:
        if is_calendar(part):
            years += part.values - 1970
        else:
            step /= part.extent[1] if part is parts[-1] else 12
            years += (part.values - 1) * step
    return Column(", ".join(part.name for part in parts), "date", years * _SECONDS_IN_YEAR)


def _is_even_and_whole(glance: Glance, column: Column) -> bool:
    sizes = (levels := glance.levels[column]).sizes
    is_dense = 1 < len(sizes) == column.extent[1] - column.extent[0] + 1
    # A first or last year is often short.
    return is_dense and levels.evenness >= (_EVEN / 2 if is_calendar(column) else _EVEN)


def _has_the_days_of_each_month(month: Column, day: Column) -> bool:
    known = month.known & day.known
    last = _DAYS_IN_MONTH[month.values[known].astype(np.int64) - 1]
    return bool((last < 31).any() and (day.values[known] <= last).all())
