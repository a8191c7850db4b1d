"""The columns that only repeat a part of a date column, such as its month. Told from the values."""

from collections.abc import Iterator

import numpy as np

from narm_core.arrays import Floats, Ints
from narm_core.table.table import Column, Table

_MOST_DATES = 10
"""Each is compared with every column."""
_ROWS_COMPARED = 1_000
_FEWEST_ROWS = 20
_FEWEST_NAMES = 4
_ROWS_FOR_A_NAME = 3


@np.errstate(over="ignore", invalid="ignore")
def calendar_ties(table: Table) -> dict[str, set[str]]:
    """For a date and for each column that repeats a part of it, the others of that family."""
    tied: dict[str, set[str]] = {}
    for date in [column for column in table.columns if column.type == "date"][:_MOST_DATES]:
        rows = np.flatnonzero(date.known)
        rows = np.random.default_rng(0).choice(rows, min(len(rows), _ROWS_COMPARED), replace=False)
        parts = dict(date_parts(date.values[rows]))
        family = {date.name} | {c.name for c in table.columns if _repeats(c, rows, parts)}
        for name in family if len(family) > 1 else ():
            tied.setdefault(name, set()).update(family - {name})
    return tied


def date_parts(seconds: Floats) -> Iterator[tuple[str, Ints]]:
    """All but the year are counted from 0."""
    moments = np.floor(seconds).astype(np.int64)
    days = (moments // 86_400).astype("datetime64[D]")
    months, years = days.astype("datetime64[M]"), days.astype("datetime64[Y]")
    yield "year", years.astype(np.int64) + 1970
    yield "quarter", months.astype(np.int64) % 12 // 3
    yield "month", months.astype(np.int64) % 12
    yield "day of the year", (days - years).astype(np.int64)
    yield "day", (days - months).astype(np.int64)
    yield "weekday", days.astype(np.int64) % 7
    yield "hour", moments // 3_600 % 24
    yield "minute", moments // 60 % 60


def _repeats(column: Column, rows: Ints, parts: dict[str, Ints]) -> bool:
    """To follow from the date is not enough: so does the day's weather, in a table of one year."""
    if column.type in ("date", "text") or len(column.labels) > 12:
        return False
    values = column.values[rows]
    known = ~np.isnan(values) if column.is_ordered else values >= 0
    values = values[known]
    if len(values) < _FEWEST_ROWS or values.min() == values.max():
        return False
    if not column.is_ordered:
        named = ("quarter", "month", "weekday")
        return any(_are_names_of(values, parts[name][known]) for name in named)
    if column.is_clock:
        return bool((np.floor(values) == parts["hour"][known]).all())
    if (values % 1).any():
        return False
    # A week may start on any day, and anything may be counted from 0 or from 1.
    if np.ptp(values) < 7 and np.ptp((values - parts["weekday"][known]) % 7) == 0:
        return True
    # Some count 29 February in every year.
    if np.ptp(values) > 31 and np.isin(values - parts["day of the year"][known], (1, 2)).all():
        return True
    return any((values == part[known] + first).all() for part in parts.values() for first in (0, 1))


def _are_names_of(codes: Ints, part: Ints) -> bool:
    names = len(np.unique(part))
    return _FEWEST_NAMES <= names <= len(codes) / _ROWS_FOR_A_NAME and len(
        np.unique(codes)
    ) == names == len(np.unique(codes.astype(np.int64) * 12 + part))
