"""The bitmap index: for each column, the sets of rows that sort below each of its cuts.

An interval is the difference of two such sets, less the few rows between each bound and its cut.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Codes, Floats, Ints, Words
from narm_core.compiling.kernel import inline_kernel, kernel
from narm_core.compiling.primitives import popcount
from narm_core.counting.ranks import Ranks
from narm_core.stopping import Stop

MAX_CUTS = 256
MEMORY_BUDGET = 512 * 2**20
UNUSED, LEFT, RIGHT = range(3)


class Index(NamedTuple):
    """Several columns, end to end. Column c's level v is entry `first_level[c] + v`."""

    rows: int
    first_level: Ints
    """Each column has one entry more than it has levels, for the end of its last level."""
    values: Floats
    starts: Codes
    """How many known rows sort below the level."""
    cut_below: Codes
    """The last cut at or before the level's start, as a row of `below_cut`."""
    cut_positions: Codes
    below_cut: Words
    """[cut, word]. A column's last cut holds all of its known rows."""
    order: Codes
    """[column, position] gives a row."""


def word_count(rows: int) -> int:
    return (rows + 63) // 64


def build_index(columns: Sequence[Ranks], stop: Stop | None = None) -> Index:
    """After a stop the index is left unfinished, and must not be used."""
    rows = len(columns[0].column.values)
    affordable = MEMORY_BUDGET // (8 * word_count(rows) * len(columns))
    cuts = [_cut_positions(ranks, min(MAX_CUTS, max(affordable, 4))) for ranks in columns]
    first_cut = np.cumsum([0, *map(len, cuts)])
    first_level = np.cumsum([0, *(len(ranks.starts) for ranks in columns)])
    index = Index(
        rows,
        first_level,
        np.empty(first_level[-1]),
        np.empty(first_level[-1], np.int32),
        np.empty(first_level[-1], np.int32),
        np.concatenate(cuts),
        np.zeros((first_cut[-1], word_count(rows)), np.uint64),
        np.zeros((len(columns), rows), np.int32),
    )
    for column, ranks in enumerate(columns):
        if stop is not None and stop.requested:
            break
        _enter_column(index, column, ranks, slice(first_cut[column], first_cut[column + 1]))
    return index


def _enter_column(index: Index, column: int, ranks: Ranks, cuts: slice) -> None:
    first, end = index.first_level[column : column + 2]
    positions = index.cut_positions[cuts]
    index.values[first : end - 1], index.values[end - 1] = ranks.values, np.inf
    index.starts[first:end] = ranks.starts
    levels_per_cut = np.diff(np.searchsorted(ranks.starts, positions), append=end - first)
    numbers = np.arange(cuts.start, cuts.stop, dtype=np.int32)
    index.cut_below[first:end] = np.repeat(numbers, levels_per_cut)
    index.order[column, : len(ranks.order)] = ranks.order
    fill_bitmaps(ranks.order, positions, index.below_cut[cuts])


def _cut_positions(ranks: Ranks, most: int) -> Codes:
    """Level starts, about evenly spread; all of them where there are few."""
    if len(ranks.starts) <= most + 1:
        return np.unique(ranks.starts)
    even = np.linspace(0, len(ranks.order), most + 1).astype(np.int32)
    return np.unique(ranks.starts[np.searchsorted(ranks.starts, even)])


@kernel
def fill_bitmaps(order: Codes, positions: Codes, below_cut: Words) -> None:
    """Set, in zeroed bitmaps, the rows that come before each position of `order`."""
    for cut in range(1, len(positions)):
        previous, bitmap = below_cut[cut - 1], below_cut[cut]
        for word in range(len(bitmap)):
            bitmap[word] = previous[word]
        for position in range(positions[cut - 1], positions[cut]):
            row = order[position]
            bitmap[row >> 6] |= np.uint64(1) << np.uint64(row & 63)


@inline_kernel
def level_count(index: Index, column: int) -> int:
    return int(index.first_level[column + 1] - index.first_level[column] - 1)


@inline_kernel
def known_count(index: Index, column: int) -> int:
    return int(index.starts[index.first_level[column + 1] - 1])


@inline_kernel
def level_at(index: Index, column: int, position: int) -> int:
    """The level of the row at a position of the column's order."""
    first = np.uint64(index.first_level[column])
    entry, span = first, np.uint64(level_count(index, column))
    while span > 1:
        half = span >> np.uint64(1)
        entry += half * np.uint64(index.starts[entry + half] <= position)
        span -= half
    return int(np.int64(entry - first))


@inline_kernel
def has_row(mask: Words, row: int) -> bool:
    return bool((mask[row >> 6] >> np.uint64(row & 63)) & np.uint64(1))


@kernel
def level_of_row(index: Index, column: int, row: int) -> int:
    """-1 where the cell is missing. It costs about as much as counting one interval."""
    before = index.cut_below[index.first_level[column]]
    after = index.cut_below[index.first_level[column + 1] - 1]
    if not has_row(index.below_cut[after], row):
        return -1
    while after - before > 1:
        middle = (before + after) // 2
        if has_row(index.below_cut[middle], row):
            after = middle
        else:
            before = middle
    position = int(np.int64(index.cut_positions[before]))
    level = level_at(index, column, position)
    if index.starts[index.first_level[column] + level + 1] == index.cut_positions[after]:
        return level
    while index.order[column, position] != row:
        position += 1
    return level_at(index, column, position)


@inline_kernel
def _clear_rows(mask: Words, order: Codes, start: int, end: int) -> None:
    for position in range(np.uint64(start), np.uint64(end)):
        row = np.uint64(order[position])
        mask[row >> np.uint64(6)] &= ~(np.uint64(1) << (row & np.uint64(63)))


@inline_kernel
def apply_interval(
    index: Index, column: int, low: int, high: int, mask: Words, afresh: bool
) -> None:
    """Narrow `mask` to the rows whose level is in [low, high]; or, `afresh`, set it to them."""
    first = index.first_level[column]
    start, end = index.starts[first + low], index.starts[first + high + 1]
    lower_cut, upper_cut = index.cut_below[first + low], index.cut_below[first + high + 1]
    if index.cut_positions[upper_cut] < end:
        upper_cut += 1
    lower, upper = index.below_cut[lower_cut], index.below_cut[upper_cut]
    if afresh:
        for word in range(len(mask)):
            mask[word] = upper[word] & ~lower[word]
    else:
        for word in range(len(mask)):
            mask[word] &= upper[word] & ~lower[word]
    _clear_rows(mask, index.order[column], index.cut_positions[lower_cut], start)
    _clear_rows(mask, index.order[column], end, index.cut_positions[upper_cut])


def new_masks(index: Index) -> Words:
    """Working space for one thread: the known rows (at UNUSED), and those of LEFT and RIGHT."""
    return np.empty((3, word_count(index.rows)), np.uint64)


@inline_kernel
def note_gaps(index: Index, column: int, known: Words, had_gaps: bool) -> bool:
    """Narrow `known` to the column's known rows. It holds nothing until this has returned True."""
    end = index.first_level[column + 1] - 1
    if index.starts[end] == index.rows:
        return had_gaps
    present = index.below_cut[index.cut_below[end]]
    for word in range(len(known)):
        known[word] = known[word] & present[word] if had_gaps else present[word]
    return True


@inline_kernel
def count_sides(total: int, masks: Words, has_gaps: bool) -> tuple[int, int, int, int]:
    """Rows, if, then and both. With gaps, only the rows in `masks[UNUSED]` count."""
    known, left, right = masks[UNUSED], masks[LEFT], masks[RIGHT]
    rows = total
    if has_gaps:
        rows = 0
        for word in range(len(known)):
            rows += popcount(known[word])
            left[word] &= known[word]
            right[word] &= known[word]
    antecedent = consequent = both = 0
    for word in range(len(left)):
        antecedent += popcount(left[word])
        consequent += popcount(right[word])
        both += popcount(left[word] & right[word])
    return rows, antecedent, consequent, both
