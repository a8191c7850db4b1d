"""Pairs of conditions that matter only together, such as the squares of a checkerboard."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Bytes, Codes, Floats, Ints, Words
from narm_core.compiling.kernel import kernel
from narm_core.compiling.primitives import is_set, popcount
from narm_core.search.encoded import View
from narm_core.search.features import CYCLE, RANGE

_SLICINGS = ((2, 4, 7), (2, 4), (2,))
_VALUES_PER_SLICE = 2
_ENOUGH_WORDS = 64
_FEWEST_WORDS = 16
_WORDS_PER_PAIR = 16
"""The cost of scoring a pair, beyond counting it."""
_STRETCH = 10
"""The coarsest slices may cost this many times what was allowed."""


class Slices(NamedTuple):
    """Coarse conditions, feature by feature."""

    bins: Ints
    """[slice, (feature, first bin, end)]"""
    columns: Codes
    bitmaps: Words
    stride: int
    """The bitmaps hold the grid's words at this interval."""

    @property
    def pairs(self) -> int:
        return len(self.bins) * (len(self.bins) - 1) // 2


def slices_of(view: View, work: float) -> Slices | None:
    """The finest slices whose pairs can all be counted by reading about that many words."""
    grid = view.grid
    words = grid.below.shape[1]
    if 2 * len(view.features) ** 2 * _WORDS_PER_PAIR > _STRETCH * work:
        return None
    rows_below = np.bitwise_count(grid.below).sum(axis=1, dtype=np.int64)
    for slicing in _SLICINGS:
        bins = [
            (feature, *ends)
            for feature in range(len(view.features))
            for ends in _slices(view, feature, rows_below, slicing)
        ]
        affordable = 2 * work / max(len(bins), 1) ** 2 - _WORDS_PER_PAIR
        if affordable >= min(words, _ENOUGH_WORDS):
            break
    stride = max(1, int(words / max(affordable, _FEWEST_WORDS)))
    features, starts, ends = np.array(bins, np.int64).reshape(-1, 3).T
    below, first = grid.below[:, ::stride], grid.first[features]
    bitmaps = np.ascontiguousarray(below[first + ends] ^ below[first + starts])
    return Slices(np.stack([features, starts, ends], 1), grid.columns[features], bitmaps, stride)


def _slices(
    view: View, feature: int, rows_below: Ints, slicing: tuple[int, ...]
) -> list[tuple[int, int]]:
    below = rows_below[view.grid.first[feature] : view.grid.first[feature + 1]]
    if view.features[feature].shape not in (RANGE, CYCLE):
        counts = np.diff(below) * view.features[feature].allowed
        commonest = np.argsort(-counts, kind="stable")[: _VALUES_PER_SLICE * max(slicing)]
        return [(code, code + 1) for code in commonest.tolist() if counts[code]]
    slices: dict[tuple[int, int], None] = {}
    for parts in slicing if len(below) > 2 else ():
        shares = np.arange(1, parts)[:, None] * below[-1] / parts
        cuts = sorted({0, *(1 + abs(below[1:-1] - shares).argmin(axis=1)).tolist(), len(below) - 1})
        slices |= dict.fromkeys(pairwise(cuts))
    return list(slices)


def best_pairs(
    slices: Slices, known: Words, high: Words, is_open: Bytes, stop: Bytes
) -> tuple[Floats, Ints]:
    """For lower outcomes and for higher, each slice's best z² and the partner that gives it."""
    rows = slices.bitmaps & known[:: slices.stride]
    rows[is_open[slices.bins[:, 0]] == 0] = 0
    hits = rows & high[:: slices.stride]
    scores, partners = np.zeros((2, len(rows))), np.zeros((2, len(rows)), np.int64)
    scan_pairs(rows, hits, slices.columns, np.empty(len(rows)), stop, scores, partners)
    return scores, partners


@kernel
def scan_pairs(
    rows: Words,
    hits: Words,
    columns: Codes,
    rates: Floats,
    stop: Bytes,
    scores: Floats,
    partners: Ints,
) -> None:
    """Score each pair of slices by how far its rate of hits lies beyond that of either slice."""
    for one in range(len(rows)):
        if is_set(stop):
            return
        own_rows, own_hits = rows[one], hits[one]
        count = both = 0
        for word in range(len(own_rows)):
            count += popcount(own_rows[word])
            both += popcount(own_hits[word])
        rates[one] = both / max(count, 1)
        for other in range(one):
            if columns[other] == columns[one]:
                break
            other_rows = rows[other]
            count = both = 0
            for word in range(len(own_rows)):
                count += popcount(own_rows[word] & other_rows[word])
                both += popcount(own_hits[word] & other_rows[word])
            for side in range(2):
                rate = max(rates[one], rates[other]) if side else min(rates[one], rates[other])
                excess = (both - count * rate) * (2 * side - 1)
                # The excess is added to the variance, so that two rare hits are no marvel.
                spread = count * rate * (1 - rate) + excess / 3 + 0.25
                if excess * abs(excess) > scores[side, one] * abs(spread):
                    scores[side, one], partners[side, one] = excess * excess / spread, other
