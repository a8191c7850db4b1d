"""The frequent items of a space, and counts of the rows that they share."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from narm_core.arrays import Ints, Mask, Words
from narm_core.conditions import Condition, Item
from narm_core.rules.matching import condition_rows
from narm_core.templates.space import Role, Space

# An item in fewer than one row of this many gets no bitmap, so bitmaps take at most 4 bytes a cell.
_SPARSE = 32
_CELLS_AT_ONCE = 1 << 18


class Kind(NamedTuple):
    """All that decides how many templates an item can be part of."""

    left: bool
    right: bool
    required: bool


class Candidate(NamedTuple):
    """A categorical value or a fixed condition that the scheme allows."""

    condition: Condition
    rows: int
    kind: Kind


def candidates_of(space: Space, role: Role, min_rows: int = 0) -> list[Candidate]:
    """The items of one column that hold in at least `min_rows` rows."""
    if role.is_searched:
        return []
    if role.fixed is None:
        counts = role.column.label_counts
    else:
        counts = np.array([np.count_nonzero(condition_rows(space.table, role.fixed))])
    return [
        Candidate(
            role.fixed or Item(role.name, role.column.labels[code]),
            int(counts[code]),
            Kind(bool(role.left[code]), bool(role.right[code]), role.required),
        )
        for code in np.flatnonzero((role.left | role.right) & (counts >= min_rows))
    ]


class FrequentItems:
    """Items are known by their position here. Rare ones come first, and are counted by row lists.

    The others are only ever combined with later ones, so those counts need bitmaps alone.
    """

    def __init__(self, space: Space, min_rows: int) -> None:
        self._table = space.table
        self._min_rows = min_rows
        found = [item for role in space.roles for item in candidates_of(space, role, min_rows)]
        by_kind: dict[Kind, list[Candidate]] = {}
        for item in found:
            by_kind.setdefault(item.kind, []).append(item)
        # A set is grown from its first item, so scarce kinds come early and end hopeless sets soon.
        self.kinds = sorted(by_kind, key=lambda kind: (not kind.required, len(by_kind[kind])))
        self.items = sorted(
            (item for kind in self.kinds for item in by_kind[kind]), key=self._is_dense
        )
        self.kind_of: Ints = np.array([self.kinds.index(i.kind) for i in self.items], np.int64)
        self._names = list(dict.fromkeys(item.condition.column for item in found))
        places = {name: place for place, name in enumerate(self._names)}
        self._column_of: Ints = np.array([places[i.condition.column] for i in self.items], np.int64)
        self._first_dense = sum(not self._is_dense(item) for item in self.items)
        self._sorted_column: tuple[int, Ints, NDArray[Any]] | None = None

    def partners(self, first: int, wanted_kinds: Mask) -> Ints:
        """The later items of the wanted kinds that are frequent together with `first`."""
        if not wanted_kinds.any():
            return np.zeros(0, np.int64)
        if first < self._first_dense:
            met, counts = np.unique(self._cells[self._rows_of(first)], return_counts=True)
            later = met[(met > first) & (met < len(self.items)) & (counts >= self._min_rows)]
            return np.asarray(later[wanted_kinds[self.kind_of[later]]], np.int64)
        later = np.arange(first + 1, len(self.items))
        later = self.apart_from(first, later[wanted_kinds[self.kind_of[later]]])
        return self.frequent_with((first,), later)

    def apart_from(self, item: int, others: Ints) -> Ints:
        """Those of `others` that belong to another column."""
        apart: Ints = others[self._column_of[others] != self._column_of[item]]
        return apart

    def frequent_with(self, prefix: tuple[int, ...], later: Ints) -> Ints:
        """Those of the `later` items that are frequent together with all of `prefix`."""
        if not len(later):
            return later
        count = self._count_by_rows if prefix[0] < self._first_dense else self._count_by_bitmaps
        return later[count(prefix, later) >= self._min_rows]

    def _is_dense(self, item: Candidate) -> bool:
        return item.rows * _SPARSE >= self._table.rows

    def _mask(self, item: int) -> Mask:
        return condition_rows(self._table, self.items[item].condition)

    @cached_property
    def _bitmaps(self) -> Words:
        dense = range(self._first_dense, len(self.items))
        bitmaps = np.zeros((len(dense), -(-self._table.rows // 64)), np.uint64)
        for bitmap, item in zip(bitmaps, dense, strict=True):
            packed = np.packbits(self._mask(item))
            bitmap.view(np.uint8)[: len(packed)] = packed
        return bitmaps

    def _count_by_bitmaps(self, prefix: tuple[int, ...], later: Ints) -> Ints:
        bitmaps, offset = self._bitmaps, self._first_dense
        shared = bitmaps[prefix[0] - offset] & bitmaps[prefix[-1] - offset]
        counts = np.empty(len(later), np.int64)
        step = max(1, _CELLS_AT_ONCE // len(shared))
        for start in range(0, len(later), step):
            block = bitmaps[later[start : start + step] - offset]
            block &= shared
            counts[start : start + step] = np.bitwise_count(block).sum(axis=1)
        return counts

    @cached_property
    def _cells(self) -> NDArray[Any]:
        """[row, column]: the item that the cell holds, or one past the last."""
        none = len(self.items)
        cells = np.full((self._table.rows, len(self._names)), none, np.min_scalar_type(none))
        for place, name in enumerate(self._names):
            column, items = self._table.column(name), np.flatnonzero(self._column_of == place)
            if len(items) == 1:
                cells[self._mask(items[0]), place] = items[0]
                continue
            item_of_code = np.full(len(column.labels) + 1, none)
            for item in items.tolist():
                item_of_code[column.code_of[self.items[item].condition.labels[0]]] = item
            cells[:, place] = item_of_code[column.values]
        return cells

    def _rows_of(self, item: int) -> Ints:
        place = int(self._column_of[item])
        if self._sorted_column is None or self._sorted_column[0] != place:
            order = np.argsort(self._cells[:, place], kind="stable")
            self._sorted_column = place, order, self._cells[order, place]
        _, order, held = self._sorted_column
        start = int(held.searchsorted(held.dtype.type(item)))
        return order[start : start + self.items[item].rows]

    def _count_by_rows(self, prefix: tuple[int, ...], later: Ints) -> Ints:
        rows = self._rows_of(prefix[0])
        rows = rows[self._cells[rows, self._column_of[prefix[-1]]] == prefix[-1]]
        held = np.sort(self._cells[rows], axis=None)
        return held.searchsorted(later, "right") - held.searchsorted(later, "left")
