"""One row for each order, customer or day."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from narm_core.arrays import Ints, Mask
from narm_core.errors import InputError
from narm_core.table.cells import cells_of
from narm_core.table.formulas.aggregates import Groups
from narm_core.table.items import ItemColumn, item_column, item_columns
from narm_core.table.table import Column
from narm_core.table.words import natural

_MOST_VARYING = 0.01
"""In a real export, a few orders' lines differ by a minute or a slip."""


def cell_numbers(column: Column) -> Ints:
    """Equal for equal cells, from 0; -1 for an empty one. Among numbers, "C5363" is a cell too."""
    import pandas as pd

    numbers = pd.factorize(column.values)[0] if column.is_ordered else column.values
    if column.strays is not None:
        after = numbers.max(initial=-1) + 1
        numbers = np.where(column.strays.known, column.strays.values + after, numbers)
    return numbers.astype(np.int64)


def groups_of(keys: Sequence[Column], used: Mask | None = None) -> Groups:
    """In the order of their first rows. A row that lacks a part of the key is in none."""
    import pandas as pd

    of_row = cell_numbers(keys[0])
    if used is not None:
        of_row[~used] = -1
    for key in keys[1:]:
        part = cell_numbers(key)
        paired = pd.factorize(of_row * (part.max(initial=0) + 1) + part)[0]
        of_row = np.where((of_row < 0) | (part < 0), -1, paired)
    known = of_row >= 0
    of_row[known], distinct = pd.factorize(of_row[known])
    if not len(distinct):
        names = " and ".join(f'"{key.name}"' for key in keys)
        raise InputError(f"No row has a value in {names} to group it by. Choose another column.")
    return Groups(of_row, len(distinct))


def first_values(column: Column, groups: Groups) -> Column:
    """Each group's first cell that is not empty."""
    filled = column.known if column.strays is None else column.known | column.strays.known
    rows = groups.first_rows(np.flatnonzero(filled))
    if (rows < 0).any():
        rows = np.where(rows < 0, groups.first_rows(np.flatnonzero(~filled)), rows)
    return column.take(rows)


def varying_groups(column: Column, groups: Groups) -> int:
    """In how many groups the cells that are not empty differ."""
    cells = cell_numbers(column)
    firsts = cells[groups.first_rows(np.flatnonzero(cells >= 0))]
    return int(np.count_nonzero(groups.sizes((cells >= 0) & (cells != firsts[groups.of_row]))))


def constant_columns(columns: Iterable[Column], groups: Groups) -> tuple[str, ...]:
    """The names of those that have one value in nearly every group."""

    def is_constant(column: Column) -> bool:
        several = int(np.count_nonzero(groups.sizes(column.known) > 1))
        return varying_groups(column, groups) <= _MOST_VARYING * several

    return tuple(c.name for c in columns if not isinstance(c, ItemColumn) and is_constant(c))


def tick_columns(
    columns: Sequence[Column], groups: Groups, taken: Collection[str], listed: Sequence[str]
) -> list[ItemColumn]:
    """One named for each value in the groups, or "column: value" if that name is taken.

    Those that are `listed` are there even if no group has the item.
    """
    ticks: dict[str, ItemColumn] = {}
    wanted = set(listed)
    for column in columns:
        cells = cells_of(column).spelled_out(column.type)
        found = item_columns(cells.words, cells.codes, groups.of_row, groups.count)
        for item in sorted(found, key=lambda item: natural(item.name)):
            name = item.name
            while name in taken or name in ticks or f"{column.name}: {name}" in wanted:
                name = f"{column.name}: {name}"
            if len(item.holders):
                ticks[name] = item_column(name, item.holders, groups.count)
    absent = (name for name in listed if name not in ticks)
    return [*ticks.values(), *(item_column(name, np.zeros(0), groups.count) for name in absent)]
