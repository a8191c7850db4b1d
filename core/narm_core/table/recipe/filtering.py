"""The rows that filters keep."""

from collections.abc import Iterable, Mapping

import numpy as np

from narm_core.arrays import Mask
from narm_core.errors import InputError
from narm_core.table.options import RowFilter
from narm_core.table.table import Column


class NoRowPasses(InputError):
    pass


def passing_all(columns: Mapping[str, Column], filters: Iterable[RowFilter], rows: int) -> Mask:
    kept = np.ones(rows, np.bool_)
    for row_filter in filters:
        kept &= passing(columns[row_filter.column], row_filter)
    return kept


def check_any_pass(kept: Mask) -> None:
    if not kept.any():
        raise NoRowPasses("No row passes the filters. Widen or remove one of them.")


def passing(column: Column, row_filter: RowFilter) -> Mask:
    has_bounds = row_filter.low is not None or row_filter.high is not None
    if row_filter.values if column.is_ordered else has_bounds:
        way = "a range" if column.is_ordered else "its values"
        raise InputError(f'Column "{column.name}" is {column.type}, so filter it by {way}.')
    if column.is_ordered:
        low = -np.inf if row_filter.low is None else row_filter.low
        high = np.inf if row_filter.high is None else row_filter.high
        return (column.values >= low) & (column.values <= high)
    wanted = set(row_filter.values)
    kept: Mask = np.array([*(label in wanted for label in column.labels), False])[column.values]
    return kept
