"""How many rows are worth one independent row, where neighbouring rows resemble each other.

Two unrelated series agree more often than unrelated rows do, by the factor in `scales`.
Sorting a table makes its columns look like series too, so a sorted table is
spared, except for the columns that wander on their own between rows with nearly the same key.
"""

from functools import cached_property
from math import sqrt
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Floats, Ints
from narm_core.conditions import Condition, Item
from narm_core.counting.ranks import RankCache
from narm_core.evidence.scales import Spectrum, in_series_order, spectrum_of
from narm_core.evidence.sorting import Sorting, find_sorting, is_clock, is_time
from narm_core.table.table import Column, Table

_FEWEST_ROWS = 12
_SAMPLE = 4096
_LONGEST_CYCLE = 400
_CLUMPED, _WANDERING = 2.0, 4.0
_SLIGHT = 1.1
_LINKED_Z = 5.0
_ROWS_PER_SQUARED_Z = 4.0


class Inflation(NamedTuple):
    factor: float
    """The rows that are worth one."""
    ceiling: float
    """What the sorting, or the columns' own steps, let it be at most in any test of the two."""
    cycle: int


class Series:
    """A column's ranks in row order, or for a category whether each row has one value."""

    def __init__(self, column: Column, ranks: RankCache, value: str | None) -> None:
        self.column = column
        self.rows = len(column.values)
        self._ranks = ranks
        self._value = value
        self._spectra: dict[int, Spectrum] = {}

    def at(self, rows: Ints | slice) -> Floats:
        """On the scale of ranks and centred on 0, where missing cells are put too."""
        column = self.column
        known = self.rows - column.missing
        if self._value is not None:
            levels, code = column.values[rows], column.code_of.get(self._value)
            share = 0.0 if code is None else column.label_counts[code] / max(known, 1)
            return np.where(levels < 0, 0.0, ((levels == code) - share) * known / 2)
        ranks = self._ranks[column.name]
        doubled = np.append(ranks.starts[:-1] + ranks.starts[1:] - known, np.int32(0))
        scores: Floats = doubled[ranks.levels[rows]] / 2
        return scores

    @cached_property
    def _probes(self) -> Ints:
        """Rows at uneven gaps, so that no cycle in the data can keep step with them."""
        if self.rows <= _SAMPLE:
            return np.arange(self.rows)
        return np.sort(np.random.default_rng(0).integers(0, self.rows, _SAMPLE))

    def spectrum(self, cycle: int) -> Spectrum:
        if cycle not in self._spectra:
            self._spectra[cycle] = spectrum_of(in_series_order(self.at(slice(None)), cycle))
        return self._spectra[cycle]

    @cached_property
    def drifts(self) -> bool:
        return self.spectrum(self.cycle).is_slow

    @cached_property
    def cycle(self) -> int:
        """The number of series that take turns row by row; usually 1."""
        head = self.at(slice(_SAMPLE))
        head -= head.mean()
        longest = max(1, min(_LONGEST_CYCLE, len(head) // 5))
        sums = np.correlate(head, head[:-longest])
        best = int(np.argmax(sums[1:])) + 1
        return best if sums[best] - sums[1] > sums[0] * max(0.2, 5 / sqrt(len(head))) else 1

    def steps(self, cycle: int) -> Floats:
        """The changes from row to row, over the start of a long table."""
        steps = np.diff(in_series_order(self.at(slice(16 * _SAMPLE)), cycle))
        centred: Floats = steps - steps.mean()
        return centred

    def roughness_growth(self, sorting: Sorting | None) -> float:
        """How much more it differs between rows far apart than between neighbours.

        About 1 for a trend with independent noise, and large for a random walk. Second differences
        ignore the trend, and the median over stretches of the table ignores a few jumps.
        """
        scores = self.at(slice(None) if sorting is None or sorting.order is None else sorting.order)
        if sorting is not None and len(sorting.group_starts) <= self.rows / 4:
            sizes = np.diff(sorting.group_starts, append=self.rows)
            scores -= np.repeat(np.add.reduceat(scores, sorting.group_starts) / sizes, sizes)
        far = min(max(self.rows // 60, 10), 256, self.rows // 4)
        middles = self._probes[(self._probes >= far) & (self._probes < self.rows - far)]
        near_bends, far_bends = (
            np.square(scores[middles - lag] - 2 * scores[middles] + scores[middles + lag])
            for lag in (1, far)
        )
        # Even a smooth curve has this much roughness once it is turned into ranks.
        grain = 2.0 * far
        stretches = np.array_split(np.arange(len(middles)), min(max(self.rows // 25, 3), 15))
        growth = [far_bends[part].mean() / (near_bends[part].mean() + grain) for part in stretches]
        return float(np.median(growth))


class Drift:
    """Looks at a column, or at a pair of them, only when first asked."""

    def __init__(self, table: Table, ranks: RankCache) -> None:
        self._table = table
        self._ranks = ranks
        self._series: dict[tuple[str, str | None], Series] = {}
        self._inflations: dict[tuple[Series, Series], Inflation] = {}
        self._growths: dict[Series, float] = {}
        self.drifting: set[str] = set()
        """The columns whose drift has at least halved the worth of the rows for some test."""

    def inflation(self, left: tuple[Condition, ...], right: tuple[Condition, ...]) -> Inflation:
        """For a link between two sets of conditions: that of the pair that drifts the most."""
        ones = self._drifting(right) if self._table.rows >= _FEWEST_ROWS else []
        others = self._drifting(left) if ones else []
        pairs = (self._of_pair(one, other) for one in ones for other in others)
        return max(pairs, default=Inflation(1.0, 1.0, 1))

    def _drifting(self, conditions: tuple[Condition, ...]) -> list[Series]:
        found = []
        for condition in conditions:
            key = condition.column, condition.value if isinstance(condition, Item) else None
            if key not in self._series:
                self._series[key] = Series(self._table.column(key[0]), self._ranks, key[1])
            if self._series[key].drifts:
                found.append(self._series[key])
        return found

    def _of_pair(self, one: Series, other: Series) -> Inflation:
        if (one, other) not in self._inflations:
            cycle = max(one.cycle, other.cycle)
            factor = one.spectrum(cycle).inflation(other.spectrum(cycle))
            ceiling = self._allowed_by_sorting(one, other) if factor > _SLIGHT else 1.0
            if ceiling > 1:
                ceiling = max(
                    1.0, min(ceiling, _allowed_by_steps(one.steps(cycle), other.steps(cycle)))
                )
            factor = min(factor, ceiling)
            if factor >= 2:
                self.drifting.update((one.column.name, other.column.name))
            self._inflations[one, other] = Inflation(factor, ceiling, cycle)
        return self._inflations[one, other]

    @cached_property
    def _sorting(self) -> Sorting | None:
        return find_sorting(self._table)

    def _allowed_by_sorting(self, one: Series, other: Series) -> float:
        """An even scale, such as doses 1, 2, 3, vouches only for the rules that hold it."""
        sorting, columns = self._sorting, (one.column, other.column)
        if sorting is None and not any(is_clock(c) and not is_time(c) for c in columns):
            return np.inf
        growth = max(self._growth(one), self._growth(other))
        if sorting is None or len(sorting.group_starts) > 0.9 * one.rows:
            # Tied rows keep their old order, which may clump. Without ties nothing excuses growth.
            return 1.0 if growth < max(1.5, 1 + 16 / sqrt(one.rows)) else np.inf
        return 1.0 if growth < _CLUMPED else growth if growth < _WANDERING else np.inf

    def _growth(self, series: Series) -> float:
        if series not in self._growths:
            sorting, column = self._sorting, series.column
            is_key = is_clock(column) if sorting is None else column.name in sorting.keys
            self._growths[series] = 1.0 if is_key else series.roughness_growth(sorting)
        return self._growths[series]


def _allowed_by_steps(one: Floats, other: Floats) -> float:
    """Unrelated series do not rise and fall together from row to row, however they drift."""
    products = one * other
    # Summed in blocks, so that the steps of smooth series do not count as independent.
    block = max(2, int(sqrt(len(products)) / 4))
    blocks = np.add.reduceat(products, np.arange(0, len(products), block))
    spread = float(np.square(blocks - blocks.mean()).sum())
    squared_z = float(blocks.sum()) ** 2 / spread if spread else 0.0
    smooth = max(_persistence(one), 0) * max(_persistence(other), 0) > 0.25
    if smooth or squared_z < _LINKED_Z**2:
        return np.inf
    return len(products) / (_ROWS_PER_SQUARED_Z * squared_z)


def _persistence(steps: Floats) -> float:
    return float(steps[1:] @ steps[:-1]) / (float(steps @ steps) or 1.0)
