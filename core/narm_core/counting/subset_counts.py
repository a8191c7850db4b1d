"""Counts the rows of a subset that lie in a box, exactly, by the method that suits its columns.

Loops run over unsigned numbers: numba's check for negative subscripts would keep them scalar.
"""

import numpy as np

from narm_core.arrays import Codes, Words
from narm_core.compiling.kernel import inline_kernel
from narm_core.compiling.primitives import popcount
from narm_core.counting.ranks import HIGH, LOW
from narm_core.counting.subset_index import END, FIRST, SIZE, SubsetIndex


@inline_kernel
def count_inside(index: SubsetIndex, subset: int, box: Codes) -> int:
    """`box[column]` holds a LOW and a HIGH level; it is empty where the first is the greater."""
    first, end = index.layout[subset, FIRST], index.layout[subset, END]
    if first == end:
        return int(index.layout[subset, SIZE])
    start, stop = _positions(index.starts, subset, first, box)
    if start >= stop:
        return 0
    if end - first == 1:
        return stop - start
    if end - first == 2:
        return _count_by_grid(index, subset, box, start, stop)
    return _count_by_bitmaps(index, subset, box, start, stop)


@inline_kernel
def _positions(starts: Codes, subset: int, column: int, box: Codes) -> tuple[int, int]:
    levels = starts[np.uint64(subset), np.uint64(column)]
    low, high = box[np.uint64(column), LOW], box[np.uint64(column), HIGH]
    return int(np.int64(levels[np.uint64(low)])), int(np.int64(levels[np.uint64(high + 1)]))


@inline_kernel
def _count_by_grid(index: SubsetIndex, subset: int, box: Codes, start: int, stop: int) -> int:
    """The box with its edges moved down to grid lines, corrected by the four strips moved over."""
    first, shift = index.layout[subset, FIRST], index.grid_shift
    low, high = _positions(index.starts, subset, first + 1, box)
    if low >= high:
        return 0
    left, right, bottom, top = start >> shift, stop >> shift, low >> shift, high >> shift
    grid = index.grid[subset]
    inside = grid[top, right] - grid[top, left] - grid[bottom, right] + grid[bottom, left]
    positions, places = index.places[subset, first], index.places[subset, first + 1]
    return int(
        inside
        + _count_between(positions, right << shift, stop, low, high)
        - _count_between(positions, left << shift, start, low, high)
        + _count_between(places, top << shift, high, left << shift, right << shift)
        - _count_between(places, bottom << shift, low, left << shift, right << shift)
    )


@inline_kernel
def _count_between(numbers: Codes, start: int, stop: int, low: int, high: int) -> int:
    """How many of `numbers[start:stop]` are in [low, high)."""
    count, span = 0, np.uint32(high - low)
    for entry in range(np.uint64(start), np.uint64(stop)):
        count += int(np.uint32(numbers[entry] - low) < span)
    return count


@inline_kernel
def _count_by_bitmaps(index: SubsetIndex, subset: int, box: Codes, start: int, stop: int) -> int:
    """Each interval is the rows between its nearest cuts, with those up to its bounds flipped."""
    first, size = index.layout[subset, FIRST], index.layout[subset, SIZE]
    earlier, latest, shift = index.masks[0], index.masks[1], index.cut_shift
    first_word, end_word = np.uint64(start >> 6), np.uint64((stop + 63) >> 6)
    for column in range(first + 1, index.layout[subset, END]):
        low, high = _positions(index.starts, subset, column, box)
        if low >= high:
            return 0
        lower_cut, upper_cut = _nearest_cut(low, shift), _nearest_cut(high, shift)
        bitmaps = index.below_cut[subset, column - first - 1]
        lower, upper = bitmaps[np.uint64(lower_cut)], bitmaps[np.uint64(upper_cut)]
        if column > first + 2:
            for word in range(first_word, end_word):
                earlier[word] &= latest[word]
        target = earlier if column == first + 1 else latest
        for word in range(first_word, end_word):
            target[word] = upper[word] ^ lower[word]
        _flip_places(target, index.places[subset, column], min(lower_cut << shift, size), low)
        _flip_places(target, index.places[subset, column], min(upper_cut << shift, size), high)
    latest[first_word] &= ~np.uint64(0) << np.uint64(start & 63)
    latest[end_word - np.uint64(1)] &= ~np.uint64(0) >> np.uint64(-stop & 63)
    count = 0
    for word in range(first_word, end_word):
        count += popcount(earlier[word] & latest[word])
    return count


@inline_kernel
def _nearest_cut(position: int, shift: int) -> int:
    return (position + ((1 << shift) >> 1)) >> shift


@inline_kernel
def _flip_places(mask: Words, places: Codes, one: int, other: int) -> None:
    """Those between two positions."""
    for position in range(np.uint64(min(one, other)), np.uint64(max(one, other))):
        place = np.uint64(np.uint32(places[position]))
        mask[place >> np.uint64(6)] ^= np.uint64(1) << (place & np.uint64(63))
