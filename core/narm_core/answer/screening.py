"""Every column at once, roughly: on a sample of the rows, and cut into a few levels each."""

from collections.abc import Iterable

import numpy as np

from narm_core.answer.levels import dense, is_measured, quantile_levels, spaced_rows
from narm_core.arrays import Floats, Ints, Mask
from narm_core.table.table import Column, Table

_CELLS = 1_000_000
_FEWEST_ROWS, _MOST_ROWS = 5000, 50_000
_MOST_BANDS = 16
_MOST_LABELS = 120
_ROWS_IN_A_LEVEL = 8


class Screen:
    """Arrays that are given to it have one entry for each of `rows`."""

    def __init__(self, table: Table, names: Iterable[str]) -> None:
        self.names = list(names)
        size = int(np.clip(_CELLS / max(1, len(self.names)), _FEWEST_ROWS, _MOST_ROWS))
        self.rows = spaced_rows(np.ones(table.rows, bool), size)
        levels = [_levels(table.column(name).take(self.rows)) for name in self.names]
        widths = [int(codes.max()) + 1 for codes in levels]
        self._starts = np.cumsum([0, *widths])
        self.levels: Ints = np.array(levels, np.int64).reshape(len(levels), len(self.rows))
        self._cells = self.levels + self._starts[:-1, None]

    def _sums(self, rows: Mask, values: Floats | None = None) -> Floats:
        cells = self._cells[:, rows]
        weights = None if values is None else np.tile(values[rows], len(cells))
        return np.bincount(cells.ravel(), weights, self._starts[-1]).astype(np.float64)

    def _by_column(self, terms: Floats) -> Floats:
        totals: Floats = np.add.reduceat(terms, self._starts[:-1]) if self.names else terms
        return totals

    def shares(self, values: Floats) -> Floats:
        """Each column's share of the values' variance, net of chance. NaN values are left out."""
        known = ~np.isnan(values)
        size = int(known.sum())
        centred = values - (values[known].mean() if size else 0)
        counts, total = self._sums(known), float(np.square(centred[known]).sum())
        between = self._by_column(self._sums(known, centred) ** 2 / np.maximum(counts, 1))
        if not total:
            return np.zeros_like(between)
        freedom = np.maximum(size - self._by_column(np.minimum(counts, 1)), 1e-9)
        shares: Floats = 1 - (1 - between / total) * (size - 1) / freedom
        return shares

    def differences(self, known: Mask, group: Mask, values: Floats) -> tuple[Floats, Floats]:
        """For each column: the group's difference within its levels, and the overlap behind it."""
        group = group & known
        counts, members = np.maximum(self._sums(known), 1), self._sums(group)
        excess = self._sums(group, values) - members * self._sums(known, values) / counts
        weights = self._by_column(members * (1 - members / counts))
        crude = max(known.sum() * group[known].var(), 1e-9) if known.any() else 1.0
        return self._by_column(excess) / np.maximum(weights, 1e-9), weights / crude


def _levels(column: Column) -> Ints:
    """Empty cells are a level of their own, and rare labels share one."""
    known, codes = column.known, np.zeros(len(column.values), np.int64)
    if is_measured(column):
        bands = int(np.clip(known.sum() // (3 * _ROWS_IN_A_LEVEL), 2, _MOST_BANDS))
        codes[known] = 1 + quantile_levels(column.values[known], bands)
    else:
        counts = column.label_counts
        common = np.argsort(-counts, kind="stable")[:_MOST_LABELS]
        level = np.ones(len(counts), np.int64)
        level[common] = np.where(counts[common] >= _ROWS_IN_A_LEVEL, 2 + common, 1)
        codes[known] = level[column.values[known]]
    return dense(codes)
