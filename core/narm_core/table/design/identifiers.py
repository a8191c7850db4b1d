"""Columns that number the rows or the units, and measure nothing."""

import re

import numpy as np

from narm_core.table.design.model import Design
from narm_core.table.table import Column, Table

_FEWEST_NEIGHBOURS = 19
_GLANCE = 20_000
_YEARS = (1000, 2200)
_DIGITS = re.compile(r"\d+")


def numbers_the_rows(column: Column) -> bool:
    """Whole numbers that never repeat, though they lie so close that measurements would."""
    if column.type != "numeric" or not _is_whole(column.values[:_GLANCE]):
        return False
    if not np.diff(np.sort(column.values[:_GLANCE])).all():
        return False
    gaps, (least, greatest) = np.diff(np.sort(column.values)), column.extent
    is_years = _YEARS[0] <= least and greatest <= _YEARS[1] and np.all(gaps[gaps > 0] == 1)
    return bool(gaps.all() and np.sum(gaps == 1) >= _FEWEST_NEIGHBOURS and not is_years)


def is_numbering(column: Column) -> bool:
    """Whether its values are serial numbers, bare or as in "P017", and not names or amounts."""
    if column.labels:
        forms = {_DIGITS.sub("0", label) for label in column.labels[:_GLANCE]}
        return len(forms) <= 1 + len(column.labels) // 10
    if column.type != "numeric" or not _is_whole(column.values[column.known]):
        return False
    # An amount, such as a price, has gaps between its values and many that occur only once.
    values, sizes = np.unique(column.values[column.known], return_counts=True)
    return bool(len(values) > 1 and (np.median(np.diff(values)) == 1 or np.mean(sizes == 1) < 0.25))


def numbering_columns(table: Table, design: Design) -> list[str]:
    unit = design.unit.name if design.unit and is_numbering(design.unit) else None
    return [c.name for c in table.columns if c.name == unit or numbers_the_rows(c)]


def _is_whole(values: np.ndarray) -> bool:
    return bool((values == np.round(values)).all())
