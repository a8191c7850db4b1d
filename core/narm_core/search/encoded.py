"""The one encoded view of a table: every feature of every column, cut into a few bins."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from narm_core.arrays import Bytes, Codes, Ints, Mask, Words
from narm_core.compiling.kernel import kernel
from narm_core.counting.ranks import RankCache
from narm_core.search.features import Feature
from narm_core.table.table import Table
from narm_core.templates.space import Role

Bins: TypeAlias = NDArray[np.uint16]

_MOST_BITMAP_BITS = 2**31

WORTH_SAMPLING = 1.25
"""A table is taken whole unless it is so much longer than its sample."""


class Grid(NamedTuple):
    """What the kernels read. A cell is one bin of one feature; a feature's last is for unknowns."""

    by_row: Bins
    """[row, feature]"""
    by_feature: Bins
    """[feature, row]"""
    first: Codes
    """Each feature's first cell, and the number of cells."""
    shapes: Bytes
    """Each feature's `Feature.shape`."""
    allowed: Bytes
    """For each cell, whether a condition may hold it."""
    below: Words
    """For each cell, the bitmap of the rows in its feature's earlier cells."""
    columns: Codes
    """Each feature's column, as a position among the roles."""


class View:
    """Features over the rows of `table`, and the grid of the `sample` of them that is searched."""

    def __init__(
        self,
        table: Table,
        ranks: RankCache,
        roles: Sequence[Role],
        features: Sequence[Feature],
        sample: Ints,
    ) -> None:
        self.table = table
        self.ranks = ranks
        self.roles = roles
        self.features = features
        first = np.cumsum([0, *(feature.width + 1 for feature in features)], dtype=np.int32)
        self.sample = sample[:: 1 + len(sample) * int(first[-1]) // _MOST_BITMAP_BITS].copy()
        by_feature = np.empty((len(features), len(self.sample)), np.uint16)
        allowed = np.zeros(first[-1], np.uint8)
        for number, feature in enumerate(features):
            by_feature[number] = feature.bins(self.sample)
            allowed[first[number] : first[number + 1] - 1] = feature.allowed
        below = np.zeros((first[-1], words_for(len(self.sample))), np.uint64)
        fill_below(by_feature, first, below)
        places = {role.name: place for place, role in enumerate(roles)}
        self.grid = Grid(
            np.ascontiguousarray(by_feature.T),
            by_feature,
            first,
            np.array([feature.shape for feature in features], np.uint8),
            allowed,
            below,
            np.array([places[feature.column.name] for feature in features], np.int32),
        )

    def bitmap(self, rows: Mask) -> Words:
        """Of the sample's rows among `rows`."""
        packed = np.zeros(8 * self.grid.below.shape[1], np.uint8)
        sampled = rows if len(rows) == len(self.sample) else rows[self.sample]
        packed[: (len(sampled) + 7) // 8] = np.packbits(sampled, bitorder="little")
        return packed.view(np.uint64)


def words_for(rows: int) -> int:
    return (rows + 63) // 64


@kernel
def fill_below(by_feature: Bins, first: Codes, below: Words) -> None:
    for feature in range(len(by_feature)):
        start, end = first[feature], first[feature + 1]
        for row in range(by_feature.shape[1]):
            cell = start + by_feature[feature, row] + 1
            if cell < end:
                below[cell, row >> 6] |= np.uint64(1) << np.uint64(row & 63)
        for cell in range(start + 1, end):
            for word in range(below.shape[1]):
                below[cell, word] |= below[cell - 1, word]


def sample_rows(table: Table, roles: Sequence[Role], size: int, seed: int, rare_rows: int) -> Ints:
    """Random rows, and enough further rows of each rare class for its rules to be found."""
    total = table.rows
    if total <= WORTH_SAMPLING * size:
        return np.arange(total)
    generator = np.random.default_rng(seed)
    chosen, room = [generator.choice(total, size, replace=False, shuffle=False)], size // 4
    for role in roles:
        column = table.column(role.name)
        if not column.labels or not role.can_right:
            continue
        counts = column.label_counts
        rare = np.flatnonzero(role.right & (counts * size < rare_rows * total))
        # Many rare values make a long tail, not a rare class.
        if 0 < len(rare) * rare_rows <= room:
            room -= len(rare) * rare_rows
            chosen.extend(
                generator.permutation(np.flatnonzero(column.values == code))[:rare_rows]
                for code in rare
            )
    is_chosen = np.zeros(total, bool)
    is_chosen[np.concatenate(chosen)] = True
    return np.flatnonzero(is_chosen)
