"""Columns that may only number the rows or the units."""

import re

import numpy as np

from narm_core.arrays import Floats, Ints, is_whole
from narm_core.table.design.model import Design
from narm_core.table.table import Column, Table

_FEWEST_NEIGHBOURS = 19
_MANY_CODES = 100
_GLANCE = 20_000
_YEARS = (1500, 2200)
_DIGITS = re.compile(r"\d+")


@np.errstate(over="ignore")
def numbers_the_rows(column: Column) -> bool:
    """Whole numbers that never repeat, though they lie so close that measurements would."""
    if column.type != "numeric" or not _are_distinct_and_whole(column.values[:_GLANCE]):
        return False
    gaps = np.diff(np.sort(column.values))
    return bool(gaps.all() and np.sum(gaps == 1) >= _FEWEST_NEIGHBOURS and not is_years(column))


def _are_distinct_and_whole(values: Floats) -> bool:
    parts = (values[:_MANY_CODES], values)
    return all((part == np.floor(part)).all() and np.diff(np.sort(part)).all() for part in parts)


def counts_the_rows(column: Column, design: Design) -> bool:
    """Of a column that may number the rows: whether it does so from 0 or 1, as no measure would."""
    is_unit = design.unit is not None and design.unit.name == column.name
    starts_low = column.is_ordered and column.extent[0] in (0, 1)
    return not is_unit and (starts_low or column.name in design.row_numbers)


def may_be_serial(column: Column) -> bool:
    """Whether its values can be serial numbers, bare or as in "P017", and not names or amounts."""
    if column.labels:
        forms = {_DIGITS.sub("0", label) for label in column.labels[:_GLANCE]}
        return len(forms) <= 1 + len(column.labels) // 10
    if column.type != "numeric" or column.missing == column.rows or not column.is_whole:
        return False
    # An amount, such as a price, has gaps between its values and many that occur only once.
    gaps, sizes = _spacing(column)
    return bool(np.median(gaps) == 1 or np.mean(sizes == 1) < 0.25)


@np.errstate(over="ignore")
def is_numbering(column: Column) -> bool:
    """Surely so. A distance stands for a route as a number would, but its values are heaped."""
    if not (is_possible := may_be_serial(column)) or column.labels:
        return is_possible
    gaps, sizes = _spacing(column)
    is_even = sizes.mean() ** 2 >= 0.5 * np.square(sizes).mean()
    return bool(np.mean(gaps == 1) >= 0.25 or (is_even and gaps.mean() <= 4 * np.median(gaps)))


def is_calendar(column: Column) -> bool:
    """Dates, or numbers that could be years."""
    if column.type != "numeric":
        return column.type == "date"
    return _YEARS[0] <= column.extent[0] < column.extent[1] <= _YEARS[1]


def is_years(column: Column) -> bool:
    """Evenly spaced years, each in one row."""
    if column.type != "numeric" or not is_calendar(column):
        return False
    gaps = np.diff(np.sort(column.values[column.known]))
    return bool(gaps.min() > 0 and np.median(gaps) < 1.1 * gaps.min())


def _spacing(column: Column) -> tuple[Floats, Ints]:
    """The gaps between its values, and the rows of each value."""
    values, sizes = column.tally
    return np.diff(values, append=values[-1:] + 1), sizes


def numbering_columns(table: Table, design: Design) -> list[str]:
    unit = design.unit.name if design.unit and is_numbering(design.unit) else None
    if (
        unit
        and design.unit
        and not design.unit.labels
        and np.mean(_spacing(design.unit)[0] == 1) < 0.6
    ):
        unit = None
    known = (unit, *design.row_numbers)
    return [
        c.name for c in table.columns if c.name in known or numbers_the_rows(c) or _is_serial(c)
    ]


def _is_serial(column: Column) -> bool:
    """Very many codes such as "P017"; or whole numbers that rise down the file, with their first
    digits in common."""
    if column.type == "categorical":
        return len(column.labels) > _MANY_CODES and may_be_serial(column)
    if column.type != "numeric" or len(values := column.values[:_GLANCE]) <= _FEWEST_NEIGHBOURS:
        return False
    if not (values[1:] > values[:-1]).all() or not is_whole(values):
        return False
    return bool(values[0] > max(_YEARS[1], values[-1] - values[0]))
