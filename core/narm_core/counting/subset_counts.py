"""Counts the rows of a subset that lie in a box, exactly, by the method that suits its columns.

Loops run over unsigned numbers: numba's check for negative subscripts would keep them scalar.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from narm_core.arrays import Codes, Ints, Words
from narm_core.compiling.kernel import inline_kernel
from narm_core.compiling.primitives import LANES, lanes_between, popcount
from narm_core.counting.ranks import HIGH, LOW
from narm_core.counting.subset_index import (
    END,
    FIRST,
    LINES,
    MOST_CROSSED,
    SHIFT,
    SIZE,
    SubsetIndex,
    slot,
)

_Tests: TypeAlias = tuple[tuple[Codes, int, int], ...]
"""Each has the rows' positions in another column, and the interval that they must lie in."""
_Pairs: TypeAlias = tuple[tuple[Words, Words], ...]
_EXACT, _CUT, _TESTED = 0, 2, 4
"""In `spans`, where a column's LOW and HIGH start."""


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
    if end - first <= MOST_CROSSED:
        return _count_crossed(index, subset, box, start, stop)
    return _count_by_flipping(index, subset, box, start, stop)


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
    # Whole blocks of LANES are aligned with the cache's lines, and twice as quick to read.
    block = start & -LANES
    passing = _passing(block, tests) & ~_bits_below(start - block)
    while stop - block > LANES:
        count += popcount(passing)
        block += LANES
        passing = _passing(block, tests)
    count += popcount(passing & _bits_below(stop - block))
    return count if end > origin else -count


@inline_kernel
def _passing(start: int, tests: _Tests) -> np.uint64:
    passing = ~np.uint64(0)
    for positions, low, high in tests:
        passing &= lanes_between(positions, start, low, high)
    return passing


@inline_kernel
def _count_crossed(index: SubsetIndex, subset: int, box: Codes, start: int, stop: int) -> int:
    """As in space, with the rough count from bitmaps. The first column is exact from the start."""
    first, size = index.layout[subset, FIRST], index.layout[subset, SIZE]
    spans, shift = index.spans[: index.layout[subset, END] - first], index.cut_shift
    spans[0, _TESTED + LOW], spans[0, _TESTED + HIGH] = start, stop
    for own in range(1, len(spans)):
        ends = _positions(index.starts, subset, first + own, box)
        if ends[LOW] >= ends[HIGH]:
            return 0
        for bound in range(2):
            spans[own, _EXACT + bound] = ends[bound]
            spans[own, _CUT + bound] = cut = _nearest_cut(ends[bound], shift)
            spans[own, _TESTED + bound] = min(cut << shift, size)
    below, places = index.below_cut[subset], index.places[subset]
    pairs = _pair(below, spans, 1), _pair(below, spans, 2), _pair(below, spans, 3)
    if len(spans) == 4:
        count = _between(pairs, start, stop)
    else:
        further_pairs = _pair(below, spans, 4), _pair(below, spans, len(spans) - 1)
        count = _between(pairs + further_pairs, start, stop)
    for own in range(1, len(spans)):
        exact, tested = spans[own, _EXACT:], spans[own, _TESTED:]
        span = _Span(exact[LOW], exact[HIGH], 0, 0, tested[LOW], tested[HIGH])
        tests = (
            _test(places, spans, own, 0),
            _test(places, spans, own, 1),
            _test(places, spans, own, 2),
        )
        if len(spans) == 4:
            count += _correction(span, tests)
        else:
            further = _test(places, spans, own, 3), _test(places, spans, own, len(spans) - 2)
            count += _correction(span, tests + further)
        tested[LOW], tested[HIGH] = span.low, span.high
    return count


@inline_kernel
def _test(places: Codes, spans: Ints, own: int, number: int) -> tuple[Codes, int, int]:
    """Of the other column with that number."""
    other = np.uint64(number + (number >= own))
    positions = places[np.uint64(slot(own, int(np.int64(other))))]
    return positions, spans[other, _TESTED + LOW], spans[other, _TESTED + HIGH]


@inline_kernel
def _pair(below_cut: Words, spans: Ints, own: int) -> tuple[Words, Words]:
    bitmaps, cuts = below_cut[np.uint64(own - 1)], spans[np.uint64(own), _CUT:]
    return bitmaps[np.uint64(cuts[LOW])], bitmaps[np.uint64(cuts[HIGH])]


@inline_kernel
def _between(pairs: _Pairs, start: int, stop: int) -> int:
    """The places from `start` to `stop` that lie between each pair of cuts."""
    first, last = np.uint64(start >> 6), np.uint64(stop >> 6)
    count = popcount(_word_between(pairs, last) & _bits_below(stop))
    for word in range(first, last):
        count += popcount(_word_between(pairs, np.uint64(word)))
    return count - popcount(_word_between(pairs, first) & _bits_below(start))


@inline_kernel
def _word_between(pairs: _Pairs, word: np.uint64) -> np.uint64:
    inside = ~np.uint64(0)
    for lower, upper in pairs:
        inside &= upper[word] ^ lower[word]
    return inside


@inline_kernel
def _bits_below(place: int) -> np.uint64:
    return (np.uint64(1) << np.uint64(place & 63)) - np.uint64(1)


@inline_kernel
def _count_by_flipping(index: SubsetIndex, subset: int, box: Codes, start: int, stop: int) -> int:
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
