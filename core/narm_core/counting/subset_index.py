"""An index for one template: a few subsets of the rows, each over a run of the same columns.

A subset's rows are numbered in the order of its first column, so an interval of that column is a
range of places, and one column needs nothing more. Two columns get a summed-area grid. Further
columns get bitmaps over the places, of which a count reads only the first column's range.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Codes, Ints, Mask, Words
from narm_core.compiling.kernel import inline_kernel, kernel
from narm_core.counting.ranks import Ranks
from narm_core.stopping import Stop

BITMAP_BUDGET = 256 * 2**20
FIRST, END, SIZE = range(3)

_FEWEST_CUTS, _MOST_CUTS = 8, 256
_SMALL_GRID, _LARGE_GRID = 256, 1024
_SHORT_FRINGE_SHIFT = 8


class Subset(NamedTuple):
    rows: Mask
    """All of the subset's columns must be known in these rows."""
    columns: range


class SubsetIndex(NamedTuple):
    """A position is a row's number in one column's order; a place, that in the first column's."""

    layout: Ints
    """[subset] gives its FIRST column, the END of its columns, and its SIZE in rows."""
    starts: Codes
    """[subset, column, level] gives how many of the subset's rows sort below the level."""
    places: Codes
    """[subset, column, position] gives a place. The first of two columns holds the inverse."""
    grid_shift: int
    grid: Codes
    """[subset, j, i] counts the rows before position `j << grid_shift` and place `i << ...`."""
    cut_shift: int
    below_cut: Words
    """[subset, further column, cut] holds the places before position `cut << cut_shift`."""
    masks: Words
    """Working space, so an index serves one thread."""


def index_subsets(columns: Sequence[Ranks], subsets: Sequence[Subset], stop: Stop) -> SubsetIndex:
    """Subsets with no column come last, since the index keeps no arrays for those.

    After a stop the index is left unfinished, and must not be used.
    """
    layout = [(s.columns.start, s.columns.stop, int(np.count_nonzero(s.rows))) for s in subsets]
    index = _allocate(layout, [len(ranks.starts) for ranks in columns])
    rows = len(subsets[0].rows)
    place_of_row, work = np.empty(rows, np.int32), np.empty(rows + 1, np.int32)
    for number, subset in enumerate(subsets):
        for column in subset.columns:
            if stop.requested:
                return index
            order, starts = columns[column].order, columns[column].starts
            _add_column(index, number, column, order, starts, subset.rows, place_of_row, work)
    return index


def _allocate(layout: list[tuple[int, int, int]], level_ends: list[int]) -> SubsetIndex:
    shapes = [(end - first, size) for first, end, size in layout]
    kept = 1 + max(subset for subset, (columns, _) in enumerate(shapes) if columns)
    largest = max(size for columns, size in shapes if columns)
    in_grid = max((size for columns, size in shapes if columns == 2), default=0)
    in_bitmaps = max((size for columns, size in shapes if columns > 2), default=0)

    # A grid stays small enough for the processor's cache until its fringes would grow long.
    grid_shift = min(
        _shift(in_grid, _SMALL_GRID), max(_shift(in_grid, _LARGE_GRID), _SHORT_FRINGE_SHIFT)
    )
    lines = (in_grid >> grid_shift) + 2
    further, words = max(len(level_ends) - 1, 1), in_bitmaps // 64 + 1
    affordable = BITMAP_BUDGET // (8 * words * further * kept)
    cut_shift = _shift(in_bitmaps, min(max(affordable, _FEWEST_CUTS), _MOST_CUTS))
    return SubsetIndex(
        np.array(layout, np.int64),
        np.empty((kept, len(level_ends), max(level_ends)), np.int32),
        np.empty((kept, len(level_ends), largest + 1), np.int32),
        grid_shift,
        np.zeros((kept, lines, lines), np.int32),
        cut_shift,
        np.zeros((kept, further, (in_bitmaps >> cut_shift) + 2, words), np.uint64),
        np.empty((2, words), np.uint64),
    )


def _shift(rows: int, most_steps: int) -> int:
    """The smallest power of two that divides the rows into at most so many steps."""
    return (rows // most_steps).bit_length()


@kernel
def _add_column(
    index: SubsetIndex,
    subset: int,
    column: int,
    order: Codes,
    starts: Codes,
    members: Mask,
    place_of_row: Codes,
    work: Codes,
) -> None:
    """A subset's columns come in turn, and the first fills `place_of_row` for the others.

    Each loop does one thing, so that its reads from all over the table need not wait in line.
    """
    first, end = index.layout[subset, FIRST], index.layout[subset, END]
    places = index.places[subset, column]
    if column == first:
        _gather(members, order, work)
        size = _count_members(work[: len(order) + 1])
        if end - first > 1:
            _number_rows(order, work, place_of_row)
    else:
        _gather(place_of_row, order, work)
        size = _keep_members(work[: len(order) + 1], places)
    _gather(work, starts, index.starts[subset, column])
    if column > first and end - first == 2:
        _fill_grid(places[:size], index.grid_shift, index.grid[subset], index.places[subset, first])
    elif column > first:
        _fill_bitmaps(places[:size], index.cut_shift, index.below_cut[subset, column - first - 1])


@inline_kernel
def _gather(source: Codes | Mask, subscripts: Codes, target: Codes) -> None:
    for entry in range(len(subscripts)):
        target[entry] = source[np.uint32(subscripts[entry])]


@inline_kernel
def _count_members(entries: Codes) -> int:
    """Each 1 or 0 becomes the number of members before it; the last entry is for their total."""
    members = 0
    for entry in range(len(entries) - 1):
        entries[entry], members = members, members + entries[entry]
    entries[-1] = members
    return members


@inline_kernel
def _number_rows(order: Codes, before: Codes, place_of_row: Codes) -> None:
    """-1 for a row that is no member."""
    if len(order) < len(place_of_row):
        place_of_row[:] = -1
    for entry in range(len(order)):
        is_member = before[entry + 1] - before[entry]
        place_of_row[np.uint32(order[entry])] = before[entry] | (is_member - 1)


@inline_kernel
def _keep_members(entries: Codes, places: Codes) -> int:
    """As `_count_members`, for entries that are places or -1. It lists the places."""
    members = 0
    for entry in range(len(entries) - 1):
        # A -1 is written too, and then overwritten: that is faster than a branch.
        places[np.uint64(members)] = place = entries[entry]
        entries[entry] = members
        members += int(place >= 0)
    entries[-1] = members
    return members


@inline_kernel
def _fill_grid(places: Codes, shift: int, grid: Codes, inverse: Codes) -> None:
    for position in range(len(places)):
        inverse[np.uint32(places[position])] = position
    lines = (len(places) >> shift) + 2
    for j in range(1, lines):
        line, previous, in_line = grid[j], grid[j - 1], 0
        for place in places[(j - 1) << shift : j << shift]:
            line[np.uint32((place >> shift) + 1)] += 1
        for i in range(np.uint64(lines)):
            in_line += line[i]
            line[i] = previous[i] + in_line


@inline_kernel
def _fill_bitmaps(places: Codes, shift: int, below_cut: Words) -> None:
    for cut in range(1, (len(places) >> shift) + 2):
        previous, bitmap = below_cut[cut - 1], below_cut[cut]
        for word in range(len(places) // 64 + 1):
            bitmap[word] = previous[word]
        for position in range((cut - 1) << shift, min(cut << shift, len(places))):
            place = places[position]
            bitmap[place >> 6] |= np.uint64(1) << np.uint64(place & 63)
