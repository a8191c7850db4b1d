"""Counts the rows of a subset that lie in a box, exactly, by the method that suits its columns.

Loops run over unsigned numbers: numba's check for negative subscripts would keep them scalar.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from narm_core.arrays import Codes, Words
from narm_core.compiling.kernel import inline_kernel
from narm_core.compiling.primitives import LANES, lanes_between, popcount
from narm_core.counting.ranks import HIGH, LOW
from narm_core.counting.subset_index import END, FIRST, LINES, SHIFT, SIZE, SubsetIndex, slot

_Tests: TypeAlias = tuple[tuple[Codes, int, int], ...]
"""Each has the rows' positions in another column, and the interval that they must lie in."""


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
        return _count_in_plane(index, subset, box, start, stop)
    if end - first == 3:
        return _count_in_space(index, subset, box, start, stop)
    return _count_by_bitmaps(index, subset, box, start, stop)


@inline_kernel
def _positions(starts: Codes, subset: int, column: int, box: Codes) -> tuple[int, int]:
    levels = starts[np.uint64(subset), np.uint64(column)]
    low, high = box[np.uint64(column), LOW], box[np.uint64(column), HIGH]
    return int(np.int64(levels[np.uint64(low)])), int(np.int64(levels[np.uint64(high + 1)]))


class _Span(NamedTuple):
    """An interval of positions, and the same with its ends moved to the nearest lines of a grid."""

    low: int
    high: int
    low_line: int
    high_line: int
    rough_low: int
    rough_high: int


@inline_kernel
def _span(index: SubsetIndex, subset: int, low: int, high: int) -> _Span:
    size, shift = index.layout[subset, SIZE], index.layout[subset, SHIFT]
    lower, upper = _nearest_cut(low, shift), _nearest_cut(high, shift)
    return _Span(low, high, lower, upper, min(lower << shift, size), min(upper << shift, size))


@inline_kernel
def _in_lines(grid: Codes, row: int, lines: int, last: _Span) -> int:
    start = row * lines
    return int(grid[np.uint64(start + last.high_line)] - grid[np.uint64(start + last.low_line)])


@inline_kernel
def _in_cells(grid: Codes, plane: int, lines: int, one: _Span, last: _Span) -> int:
    upper = _in_lines(grid, plane * lines + one.high_line, lines, last)
    return upper - _in_lines(grid, plane * lines + one.low_line, lines, last)


@inline_kernel
def _count_in_plane(index: SubsetIndex, subset: int, box: Codes, start: int, stop: int) -> int:
    """The box with its edges moved to grid lines, corrected for one column after the other."""
    low, high = _positions(index.starts, subset, index.layout[subset, FIRST] + 1, box)
    if low >= high:
        return 0
    x, y = _span(index, subset, start, stop), _span(index, subset, low, high)
    places, lines = index.places[subset], index.layout[subset, LINES]
    rough_y, exact_x = (
        (places[slot(0, 1)], y.rough_low, y.rough_high),
        (places[slot(1, 0)], start, stop),
    )
    inside = _in_cells(index.grid[subset], 0, lines, x, y)
    return inside + _correction(x, (rough_y,)) + _correction(y, (exact_x,))


@inline_kernel
def _count_in_space(index: SubsetIndex, subset: int, box: Codes, start: int, stop: int) -> int:
    """As in the plane. Each correction takes earlier columns exact, and later ones rough."""
    first = index.layout[subset, FIRST]
    low, high = _positions(index.starts, subset, first + 1, box)
    near, far = _positions(index.starts, subset, first + 2, box)
    if low >= high or near >= far:
        return 0
    x, y = _span(index, subset, start, stop), _span(index, subset, low, high)
    z = _span(index, subset, near, far)
    places, grid, lines = index.places[subset], index.grid[subset], index.layout[subset, LINES]
    inside = _in_cells(grid, x.high_line, lines, y, z) - _in_cells(grid, x.low_line, lines, y, z)
    inside += _correction(
        x,
        (
            (places[slot(0, 1)], y.rough_low, y.rough_high),
            (places[slot(0, 2)], z.rough_low, z.rough_high),
        ),
    )
    inside += _correction(
        y, ((places[slot(1, 0)], start, stop), (places[slot(1, 2)], z.rough_low, z.rough_high))
    )
    return inside + _correction(
        z, ((places[slot(2, 0)], start, stop), (places[slot(2, 1)], low, high))
    )


@inline_kernel
def _correction(span: _Span, tests: _Tests) -> int:
    """The rows that pass the tests in the exact interval, less those in the rough one."""
    return _fringe(span.rough_high, span.high, tests) - _fringe(span.rough_low, span.low, tests)


@inline_kernel
def _fringe(origin: int, end: int, tests: _Tests) -> int:
    """The positions from `origin` to `end` that pass; negative if `end` is the lower."""
    start, stop, count = min(origin, end), max(origin, end), 0
    while stop - start > LANES:
        count += popcount(_passing(start, tests))
        start += LANES
    count += popcount(_passing(start, tests) & np.uint64((1 << (stop - start)) - 1))
    return count if end > origin else -count


@inline_kernel
def _passing(start: int, tests: _Tests) -> np.uint64:
    """There are one or two tests. The compiler drops a repeat of the only one."""
    (one, low, high), (other, near, far) = tests[0], tests[-1]
    return lanes_between(one, start, low, high) & lanes_between(other, start, near, far)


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
        _flip_places(
            target, index.places[subset, column - first], min(lower_cut << shift, size), low
        )
        _flip_places(
            target, index.places[subset, column - first], min(upper_cut << shift, size), high
        )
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
