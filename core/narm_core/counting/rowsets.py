"""Sets of rows as Python integers, one bit a row: nothing to compile, and quick at any size."""

from functools import lru_cache, reduce
from operator import and_, or_
from typing import NamedTuple, TypeAlias

import numpy as np

from narm_core.arrays import Mask
from narm_core.conditions import Condition
from narm_core.counting.ranks import RankCache
from narm_core.rules.matching import condition_rows
from narm_core.rules.rule import Alternative, Counts, Side, known_columns
from narm_core.stats.contingency import Contingency
from narm_core.table.table import Table

RowSet: TypeAlias = int

_CACHE_BYTES = 32 * 2**20
_MOST_CACHED = 8192
_LONG_TABLE = 30_000
"""From here on, ranks find a range's rows sooner than its values do."""


def row_set(mask: Mask) -> RowSet:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def row_mask(rows: RowSet, size: int) -> Mask:
    packed = np.frombuffer(rows.to_bytes((size + 7) // 8, "little"), np.uint8)
    return np.unpackbits(packed, count=size, bitorder="little").view(bool)


def contingency(rows: RowSet, group: RowSet, outcome: RowSet) -> Contingency:
    group, outcome = group & rows, outcome & rows
    return Contingency(
        rows.bit_count(), group.bit_count(), outcome.bit_count(), (group & outcome).bit_count()
    )


class Comparison(NamedTuple):
    """The rows behind a test."""

    rows: RowSet
    group: RowSet
    outcome: RowSet


class RowSets:
    """The rows of one table that meet a condition or a side. Recent conditions are remembered."""

    def __init__(self, table: Table, ranks: RankCache, cache_bytes: int = _CACHE_BYTES) -> None:
        self._table = table
        self._ranks = ranks
        self.everything: RowSet = (1 << table.rows) - 1
        remember = lru_cache(min(_MOST_CACHED, 1 + 8 * cache_bytes // max(table.rows, 1)))
        self.of_condition = remember(lambda condition: row_set(self._meeting(condition)))
        self._known_in = remember(lambda name: row_set(table.column(name).known))

    def _meeting(self, condition: Condition) -> Mask:
        is_long = self._table.rows >= _LONG_TABLE
        if condition.bounds is None or not is_long or condition.column not in self._ranks:
            return condition_rows(self._table, condition)
        low, high = condition.bounds
        return self._ranks[condition.column].rows_between(
            -np.inf if low is None else low, np.inf if high is None else high
        )

    def of_alternative(self, alternative: Alternative) -> RowSet:
        return reduce(and_, map(self.of_condition, alternative), self.everything)

    def of_side(self, side: Side) -> RowSet:
        return reduce(or_, map(self.of_alternative, side))

    def comparison(self, antecedent: Side, consequent: Side) -> Comparison:
        known = self.known(antecedent, consequent)
        return Comparison(known, self.of_side(antecedent), self.of_side(consequent))

    def counts(self, antecedent: Side, consequent: Side) -> Counts:
        table = contingency(*self.comparison(antecedent, consequent))
        return Counts._make(map(int, (*table, self._table.rows)))

    def known(self, antecedent: Side, consequent: Side) -> RowSet:
        """The rows that a rule is judged on."""
        names = known_columns(antecedent + consequent)
        gappy = (self._known_in(name) for name in names if self._table.column(name).missing)
        return reduce(and_, gappy, self.everything)
