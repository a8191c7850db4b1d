"""The items of baskets, as tick columns that keep only the rows in which they are ticked."""

from collections.abc import Iterable, Sequence
from dataclasses import MISSING, fields
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from narm_core.arrays import Codes, Ints, Mask
from narm_core.errors import InputError
from narm_core.table import limits
from narm_core.table.table import Column
from narm_core.table.ticks import TICK_LABELS

MAX_ITEMS = 100_000
_DEFAULTS = {field.name: field.default for field in fields(Column) if field.default is not MISSING}


class ItemColumn(Column):
    """Made by `item_column`. It serves as any column does, but each use of `values` costs a pass
    over all the rows, so work on many items reads `holders` instead.
    """

    holders: Codes
    """The rows that hold the item, rising."""
    rows: int

    def __new__(cls, **changed: Any) -> Column:  # type: ignore[misc]
        # `dataclasses.replace` may change the values, so it gives an ordinary column.
        return Column(**changed)

    @property
    def values(self) -> Codes:
        return _ticks(self)

    @property
    def known(self) -> Mask:
        return _all_known(self.rows)

    @property
    def missing(self) -> int:
        return 0

    @cached_property
    def label_counts(self) -> Ints:
        return np.array([self.rows - len(self.holders), len(self.holders)], np.int64)

    def cell(self, row: int) -> str:
        place = self.holders.searchsorted(np.int32(row))
        return TICK_LABELS[row in self.holders[place : place + 1]]

    def take(self, rows: Mask | Ints) -> "ItemColumn":
        ticked = np.zeros(self.rows, np.bool_)
        ticked[self.holders] = True
        ticked = ticked[rows]
        return item_column(self.name, np.flatnonzero(ticked), len(ticked), self.title, self.tied)


@lru_cache(maxsize=4)
def _ticks(column: ItemColumn) -> Codes:
    ticks = np.zeros(column.rows, np.int32)
    ticks[column.holders] = 1
    return ticks


@lru_cache(maxsize=2)
def _all_known(rows: int) -> Mask:
    return np.ones(rows, np.bool_)


def item_column(
    name: str, holders: NDArray[Any], rows: int, title: str = "", tied: frozenset[str] = frozenset()
) -> ItemColumn:
    """`holders` are distinct and rising."""
    column = object.__new__(ItemColumn)
    vars(column).update(_DEFAULTS, name=name, type="categorical", labels=TICK_LABELS, is_tick=True)
    vars(column).update(title=title, tied=tied, rows=rows, holders=np.asarray(holders, np.int32))
    return column


def item_columns(
    names: Sequence[str], items: NDArray[Any], baskets: NDArray[Any], rows: int
) -> list[ItemColumn]:
    """A column for each name, of a table in which row `baskets[i]` holds `names[items[i]]`.

    The pairs come in any order, and may repeat. One with a negative item or basket is left out.
    """
    check_items(len(names))
    keys = items.astype(np.int64) << 32 | baskets
    keys.sort()
    is_new = np.ones(len(keys), np.bool_)
    np.not_equal(keys[1:], keys[:-1], out=is_new[1:])
    keys = keys[is_new]
    starts = keys.searchsorted(np.arange(len(names) + 1, dtype=np.int64) << 32).tolist()
    holders = keys.astype(np.int32)
    return [
        item_column(name, holders[start:end], rows)
        for name, start, end in zip(names, starts, starts[1:], strict=False)
    ]


def check_items(count: int) -> None:
    if count > MAX_ITEMS:
        raise InputError(
            f"The baskets hold {count:,} different items; the limit is {MAX_ITEMS:,}. "
            "Name the items by their kind, or save a copy without the rarest."
        )


def check_columns(rows: int, columns: Iterable[Column]) -> None:
    """`limits.check_size`, in which items take no room for the rows that lack them."""
    are_items = [isinstance(column, ItemColumn) for column in columns]
    check_items(sum(are_items))
    limits.check_size(rows, len(are_items) - sum(are_items))
