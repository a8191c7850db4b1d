"""Rows that are copies of other rows, as opposed to rows that coincide."""

import numpy as np

from narm_core.arrays import Ints, Mask, Words
from narm_core.table.design.glance import column_prints, fingerprints, some_rows
from narm_core.table.design.identifiers import numbers_the_rows
from narm_core.table.table import Column, Table

_FEWEST_PATTERNS = 12


def original_rows(table: Table) -> Mask | None:
    """The rows that are left when copies are taken out; None if there are no copies."""
    columns = [c for c in table.columns if c.type != "text" and not numbers_the_rows(c)]
    rows = some_rows(table)
    if not columns or np.diff(np.sort(fingerprints([c.take(rows) for c in columns]))).all():
        return None
    prints = fingerprints(columns)
    ascending = np.sort(prints)
    starts = np.flatnonzero(np.append(True, ascending[1:] != ascending[:-1]))
    if not _FEWEST_PATTERNS <= len(starts) < table.rows:
        return None
    order, sizes = np.argsort(prints, kind="stable"), np.diff(starts, append=table.rows)
    patterns = [column.take(order[starts]) for column in columns]
    if _is_fine(patterns) and not _has_near_misses(patterns, ascending[starts], sizes):
        kept = np.ones_like(sizes)
    elif len(columns) == len(table.columns) and len(np.unique(sizes)) > 2:
        # Among few values, copying shows only in that all the counts have a divisor.
        kept = sizes // np.gcd.reduce(sizes)
    else:
        return None
    originals = np.empty(table.rows, bool)
    originals[order] = np.arange(table.rows) - np.repeat(starts, sizes) < np.repeat(kept, sizes)
    return None if originals.all() else originals


def _is_fine(patterns: list[Column]) -> bool:
    """Whether most of the rows that the columns' values could make are not there."""
    levels = (np.unique(column.values, return_inverse=True)[1] for column in patterns)
    # Metres and inches of one height are one column.
    possible = sum(
        np.log(most + 1) for _, most in {(each.tobytes(), each.max()) for each in levels}
    )
    return bool(possible >= np.log(4 * len(patterns[0].values)))


def _has_near_misses(patterns: list[Column], prints: Words, sizes: Ints) -> bool:
    """Where rows agree by luck in every column, about as many agree in all but one."""
    misses, repeated = 0, np.count_nonzero(sizes > 1)
    for place, column in enumerate(patterns):
        rest = np.sort(prints - column_prints(column, place))
        misses += int(np.count_nonzero(np.diff(rest) == 0))
        if misses > repeated / 2:
            return True
    return False
