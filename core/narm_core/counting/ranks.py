"""Columns in rank space, where every search works."""

from dataclasses import dataclass
from functools import cached_property
from threading import Lock

import numpy as np

from narm_core.arrays import Bytes, Codes, Floats, Ints, Mask
from narm_core.table.table import MISSING_CODE, Column, Table

LOW, HIGH = range(2)
"""The two bounds of an interval, where an array holds just those."""

_SLICES = 255
_ROWS_AT_A_TIME = 2**15


@dataclass(frozen=True, eq=False)
class Ranks:
    """A level is one distinct value. Those of a categorical column are its labels' codes."""

    column: Column
    values: Floats
    """Each level's value, ascending."""
    order: Codes
    """The known rows, by ascending value. Ties are in no set order."""
    starts: Codes
    """Level v's rows are `order[starts[v]:starts[v + 1]]`."""

    @cached_property
    def levels(self) -> Codes:
        """Each row's level, -1 where missing. The indexes do without it."""
        if not self.column.is_ordered:
            return self.column.values
        ascending = np.zeros(len(self.order), np.int32)
        ascending[self.starts[1:-1]] = 1
        levels = np.full(len(self.column.values), MISSING_CODE, np.int32)
        levels[self.order] = np.cumsum(ascending, out=ascending)
        return levels

    def middles(self) -> Floats:
        """Each row's mean rank, from 0 to 1, and a half where missing."""
        starts, middles = self.starts, np.full(len(self.column.values), 0.5)
        of_level = (starts[:-1] + starts[1:]) / 2 / starts[-1]
        has_ties = len(of_level) != len(self.order) or not self.column.is_ordered
        middles[self.order] = of_level.repeat(np.diff(starts)) if has_ties else of_level
        return middles

    def rows_between(self, low: float, high: float) -> Mask:
        """On a long table the reading is all the cost, so this reads one byte for each row."""
        first = int(self.starts[self.values.searchsorted(low)])
        end = int(self.starts[self.values.searchsorted(high, "right")])
        size, slice_of_row = self._slices
        lowest = -(-first // size)
        whole = max(0, end // size - lowest)
        inside: Mask = slice_of_row - np.uint8(lowest) < whole
        inside[self.order[first : min(end, lowest * size)]] = True
        inside[self.order[(lowest + whole) * size : end]] = True
        return inside

    @cached_property
    def _slices(self) -> tuple[int, Bytes]:
        """The size of the equal slices of `order`, and each row's; the last if it is missing."""
        size = len(self.order) // _SLICES + 1
        slice_of_row = np.full(len(self.column.values), _SLICES, np.uint8)
        slice_of_row[self.order] = np.arange(_SLICES, dtype=np.uint8).repeat(size)[
            : len(self.order)
        ]
        return size, slice_of_row


def rank(column: Column) -> Ranks:
    if not column.is_ordered:
        order = np.argsort(column.values)[column.missing :].astype(np.int32)
        starts = np.concatenate([[0], np.cumsum(column.label_counts)]).astype(np.int32)
        return Ranks(column, np.arange(len(column.labels), dtype=np.float64), order, starts)
    counting = np.arange(len(column.values) + 1, dtype=np.int32)
    order, ascending = _sort(column, counting[:-1])
    opens_level = np.ones(len(order) + 1, bool)
    np.not_equal(ascending[1:], ascending[:-1], out=opens_level[1:-1])
    if opens_level.all():
        return Ranks(column, ascending, order, counting[: len(opens_level)])
    openings = np.flatnonzero(opens_level)
    return Ranks(column, ascending[openings[:-1]], order, openings.astype(np.int32))


def _sort(column: Column, rows: Codes) -> tuple[Codes, Floats]:
    """The known rows by ascending value, and their values.

    A plain sort is several times as fast as `argsort`, so each row's number rides in the last
    bits of its value. Values that differ only in those bits are put right afterwards.
    """
    values = column.values
    row_bits = (1 << len(values).bit_length()) - 1
    keys = values.view(np.int64) & ~row_bits
    keys |= rows
    if column.missing:
        keys = keys[column.known]
    keys.view(np.float64).sort()
    order, ascending = np.empty(len(keys), np.int32), keys.view(np.float64)
    # The values take the keys' place, since on a long column fresh memory costs as much as this.
    for start in range(0, len(keys), _ROWS_AT_A_TIME):
        part = slice(start, start + _ROWS_AT_A_TIME)
        order[part] = sorted_rows = keys[part] & row_bits
        values.take(sorted_rows, out=ascending[part], mode="clip")
    if len(descents := np.flatnonzero(ascending[1:] < ascending[:-1])):
        unsorted = _sharing_a_key(ascending, descents, row_bits)
        in_order = unsorted[np.argsort(ascending[unsorted])]
        order[unsorted], ascending[unsorted] = order[in_order], ascending[in_order]
    return order, ascending


def _sharing_a_key(values: Floats, positions: Ints, row_bits: int) -> Ints:
    """Where values equal one of those at `positions`, apart from their last bits.

    They are in order but for those bits, which is enough for a binary search between such runs.
    """
    leading = np.unique(values[positions].view(np.int64) & ~row_bits)
    ends = np.sort(np.stack([leading, leading | row_bits]).view(np.float64), axis=0)
    first = values.searchsorted(ends[0])
    lengths = values.searchsorted(ends[1], "right") - first
    found = np.repeat(first + lengths - np.cumsum(lengths), lengths) + np.arange(lengths.sum())
    return np.unique(found)


class RankCache:
    """Ranks each column of a table when first asked, from any thread."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._locks = {column.name: Lock() for column in table.columns}
        self._ranks: dict[str, Ranks] = {}
        self._order_lock = Lock()
        self.most_kept: int | None = None
        """Past this many columns, the one that was asked for longest ago is forgotten."""

    def __getitem__(self, name: str) -> Ranks:
        with self._locks[name]:
            ranks = self._ranks.get(name) or rank(self._table.column(name))
            if self.most_kept is None:
                self._ranks[name] = ranks
            else:
                self._keep_as_latest(name, ranks, self.most_kept)
        return ranks

    def _keep_as_latest(self, name: str, ranks: Ranks, most: int) -> None:
        with self._order_lock:
            self._ranks.pop(name, None)
            self._ranks[name] = ranks
            while len(self._ranks) > most:
                del self._ranks[next(iter(self._ranks))]

    def __contains__(self, name: str) -> bool:
        """Whether that column is ranked already."""
        return name in self._ranks
