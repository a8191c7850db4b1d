"""An index for one template: a few subsets of the rows, each over a run of the same columns.

A subset's rows are numbered in the order of its first column, so an interval of that column is a
range of places, and one column needs nothing more. Two or three columns get a summed-area grid.
More get bitmaps over the places, of which a count reads only the first column's range. Either way
the count is rough, and the few rows between each bound and its line or cut put it right.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Codes, Ints, Mask, Words
from narm_core.compiling.kernel import inline_kernel, kernel
from narm_core.compiling.primitives import LANES
from narm_core.counting.ranks import Ranks
from narm_core.counting.scratch import Scratch
from narm_core.stopping import Stop

BITMAP_BUDGET = 256 * 2**20
FIRST, END, SIZE, SHIFT, LINES = range(5)
MOST_IN_A_GRID = 3
MOST_CROSSED = 6
"""Up to so many columns, each is kept in the order of every other. That takes quadratic memory."""

_FEWEST_CUTS, _MOST_CUTS = 8, 256
_FINEST_SHIFT, _SHORT_FRINGE_SHIFT = 6, 10
_GRID_LINES = {2: (256, 1024), 3: (48, 128)}
"""For two and for three columns: the most lines that the processor's cache holds, and the most."""


class Subset(NamedTuple):
    rows: Mask
    """All of the subset's columns must be known in these rows."""
    columns: range


class SubsetIndex(NamedTuple):
    """A position is a row's number in one column's order; a place, that in the first column's."""

    layout: Ints
    """[subset] gives its FIRST column, the END of its columns, and its SIZE in rows.

    For a grid it also gives the LINES along each column, which are `1 << SHIFT` positions apart.
    """
    starts: Codes
    """[subset, column, level] gives how many of the subset's rows sort below the level."""
    places: Codes
    """[subset, slot, position] gives that row's position in another column; see `slot`."""
    grid: Codes
    """[subset, cell] counts the rows before one line of each column. The last varies fastest."""
    cut_shift: int
    below_cut: Words
    """[subset, further column, cut] holds the places before position `cut << cut_shift`."""
    spans: Ints
    masks: Words
    """Both are working space, so an index serves one thread."""


@inline_kernel
def slot(own: int, other: int) -> int:
    """Where the rows are in the order of one column, with their positions in another.

    Columns count from the subset's first. Past MOST_CROSSED, slot `own` has the places instead.
    """
    later = max(own, other)
    return later * (later - 1) + 2 * min(own, other) + (own > other)


def index_subsets(
    columns: Sequence[Ranks], subsets: Sequence[Subset], stop: Stop, scratch: Scratch
) -> SubsetIndex:
    """Subsets with no column come last, since the index keeps no arrays for those.

    It lasts until `scratch` serves another. After a stop it is unfinished, and must not be used.
    """
    layout = [(s.columns.start, s.columns.stop, int(np.count_nonzero(s.rows))) for s in subsets]
    index = _allocate(layout, [len(ranks.starts) for ranks in columns], scratch)
    rows = len(subsets[0].rows)
    place_of_row = scratch.empty("place of row", (rows,), np.int32)
    work = scratch.empty("work", (rows + 1,), np.int32)
    for number, subset in enumerate(subsets):
        for column in subset.columns:
            if stop.requested:
                return index
            order, starts = columns[column].order, columns[column].starts
            _add_column(index, number, column, order, starts, subset.rows, place_of_row, work)
    return index


def _allocate(
    layout: list[tuple[int, int, int]], level_ends: list[int], scratch: Scratch
) -> SubsetIndex:
    shapes = [(end - first, size) for first, end, size in layout]
    kept = 1 + max(subset for subset, (columns, _) in enumerate(shapes) if columns)
    largest = max(size for columns, size in shapes if columns)
    grids = [_grid_shape(*shape) for shape in shapes]
    cells = max(lines**columns for (_, lines), (columns, _) in zip(grids, shapes, strict=True))
    slots = max(n * (n - 1) if 1 < n <= MOST_CROSSED else n for n, _ in shapes)
    in_bitmaps = max((size for columns, size in shapes if columns > MOST_IN_A_GRID), default=0)
    further, words = max(len(level_ends) - 1, 1), (in_bitmaps // 512 + 1) * 8
    affordable = BITMAP_BUDGET // (8 * words * further * kept)
    cut_shift = _shift(in_bitmaps, min(max(affordable, _FEWEST_CUTS), _MOST_CUTS))
    return SubsetIndex(
        np.hstack([layout, grids]).astype(np.int64),
        scratch.empty("starts", (kept, len(level_ends), max(level_ends)), np.int32),
        scratch.empty("places", (kept, slots, (largest // LANES + 1) * LANES), np.int32),
        scratch.empty("grid", (kept, cells), np.int32),
        cut_shift,
        scratch.empty("bitmaps", (kept, further, (in_bitmaps >> cut_shift) + 2, words), np.uint64),
        np.empty((MOST_CROSSED, 6), np.int64),
        np.empty((2, words), np.uint64),
    )


def _grid_shape(columns: int, size: int) -> tuple[int, int]:
    """Its SHIFT and LINES. It stays within the cache until its fringes would grow long."""
    if columns not in _GRID_LINES:
        return 0, 1
    coarse, fine = (_shift(size, lines) for lines in _GRID_LINES[columns])
    shift = max(_FINEST_SHIFT, min(coarse, max(fine, _SHORT_FRINGE_SHIFT)))
    return shift, (size >> shift) + 2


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
    own, is_crossed = column - first, end - first <= MOST_CROSSED
    places = index.places[subset, slot(own, 0) if is_crossed and own else own]
    # Without ties a level is a position, so the counts are made where they are wanted.
    has_ties = len(starts) <= len(order)
    before = (work if has_ties else index.starts[subset, column])[: len(order) + 1]
    if column == first:
        _gather(members, order, before)
        size = _count_members(before)
        if end - first > 1:
            _number_rows(order, before, place_of_row)
    else:
        _gather(place_of_row, order, before)
        size = _keep_members(before, places)
    if has_ties:
        _gather(before, starts, index.starts[subset, column])
    if own and is_crossed:
        _cross(index.places[subset], own, size)
    if own and end - first > MOST_IN_A_GRID:
        _fill_bitmaps(places[:size], index.cut_shift, index.below_cut[subset, own - 1])
    elif own and column == end - 1:
        _fill_grid(index, subset, own + 1)


@inline_kernel
def _gather(source: Codes | Mask, subscripts: Codes, target: Codes) -> None:
    for entry in range(len(subscripts)):
        target[entry] = source[np.uint32(subscripts[entry])]


@inline_kernel
def _clear(entries: Codes | Words) -> None:
    for entry in range(len(entries)):
        entries[entry] = 0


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
def _cross(places: Codes, own: int, size: int) -> None:
    """Fill the slots between a column and each earlier one, from its places."""
    in_order, positions = places[slot(own, 0), :size], places[slot(0, own)]
    for position in range(size):
        positions[np.uint32(in_order[position])] = position
    for other in range(1, own):
        _gather(places[slot(0, other)], in_order, places[slot(own, other)])
        _gather(positions, places[slot(other, 0), :size], places[slot(other, own)])


@inline_kernel
def _fill_grid(index: SubsetIndex, subset: int, columns: int) -> None:
    """Count the rows of each cell, and then sum the cells up along each column in turn."""
    shape = index.layout[subset]
    size, shift, lines = shape[SIZE], shape[SHIFT], shape[LINES]
    places, grid = index.places[subset], index.grid[subset]
    second, third = places[slot(0, 1)], places[slot(0, columns - 1)]
    _clear(grid[: lines**columns])
    for place in range(size):
        cell = ((place >> shift) + 1) * lines + (second[place] >> shift) + 1
        if columns == 3:
            cell = cell * lines + (third[place] >> shift) + 1
        grid[np.uint64(cell)] += 1
    for start in range(0, lines**columns, lines):
        total = 0
        for cell in range(np.uint64(start), np.uint64(start + lines)):
            total += grid[cell]
            grid[cell] = total
    for power in range(1, columns):
        stride = lines**power
        for start in range(stride, lines**columns, stride):
            if start % (stride * lines):
                later, earlier = grid[start : start + stride], grid[start - stride : start]
                for cell in range(stride):
                    later[cell] += earlier[cell]


@inline_kernel
def _fill_bitmaps(places: Codes, shift: int, below_cut: Words) -> None:
    _clear(below_cut[0])
    for cut in range(1, (len(places) >> shift) + 2):
        previous, bitmap = below_cut[cut - 1], below_cut[cut]
        for word in range(len(places) // 64 + 1):
            bitmap[word] = previous[word]
        for position in range((cut - 1) << shift, min(cut << shift, len(places))):
            place = np.uint64(np.uint32(places[np.uint64(position)]))
            bitmap[place >> np.uint64(6)] |= np.uint64(1) << (place & np.uint64(63))
