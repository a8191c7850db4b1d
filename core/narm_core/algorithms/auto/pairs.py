"""Pairs of conditions that matter only together, such as the squares of a checkerboard."""

from typing import NamedTuple

import numpy as np

from narm_core.arrays import Bytes, Floats, Ints, Mask, Words
from narm_core.compiling.kernel import kernel
from narm_core.compiling.primitives import is_set, popcount
from narm_core.view.encoded import Span, View

_SLICINGS = ((2, 4, 7), (2, 4), (4,), (3,))
_VALUES_PER_SLICE = 2
_FEWEST_ROWS = 1024
_WORDS_PER_PAIR = 8
"""The cost of scoring a pair, beyond counting it."""


class Cells(NamedTuple):
    """Coarse conditions, column by column, and their rows."""

    spans: list[Span]
    columns: Ints
    bitmaps: Words
    stride: int
    """The bitmaps hold every row of the sample at this interval."""

    @property
    def pairs(self) -> int:
        return len(self.spans) * (len(self.spans) - 1) // 2

    def of_columns(self, columns: Ints) -> "Cells":
        kept = np.flatnonzero(np.isin(self.columns, columns))
        spans = [self.spans[cell] for cell in kept]
        return Cells(spans, self.columns[kept], self.bitmaps[kept], self.stride)

    def affordable_columns(self, words: float) -> int:
        """How many columns can be paired by reading that many words."""
        cells = (2 * words / (self.bitmaps.shape[1] + _WORDS_PER_PAIR)) ** 0.5
        return int(cells / max(len(self.spans), 1) * len(np.unique(self.columns)))


def cells_of(sample: View, words: float) -> Cells:
    """The finest cells whose pairs can all be counted by reading about that many words."""
    columns = [column for column, role in enumerate(sample.roles) if role.can_left]
    fewest_words = min(sample.rows, 4 * _FEWEST_ROWS) / 64 + _WORDS_PER_PAIR
    for slicing in _SLICINGS:
        spans = [span for column in columns for span in _slices(sample, column, slicing)]
        words_per_pair = 2 * words / max(len(spans), 1) ** 2
        if words_per_pair >= fewest_words:
            break
    rows = max(64 * (words_per_pair - _WORDS_PER_PAIR), _FEWEST_ROWS)
    stride = max(1, int(sample.rows / rows))
    levels = np.ascontiguousarray(sample.grid.levels[:, ::stride])
    bitmaps = np.zeros((len(spans), (levels.shape[1] + 63) // 64), np.uint64)
    for bitmap, (column, low, high) in zip(bitmaps, spans, strict=True):
        bitmap[:] = _packed((levels[column] >= low) & (levels[column] <= high))
    return Cells(spans, np.array([span.column for span in spans], np.int64), bitmaps, stride)


def _slices(sample: View, column: int, slicing: tuple[int, ...]) -> list[Span]:
    role = sample.roles[column]
    if role.fixed is not None:
        return [Span(column, 1, 1)]
    if not role.is_searched:
        counts = role.column.label_counts * role.left
        commonest = np.argsort(-counts, kind="stable")[: _VALUES_PER_SLICE * max(slicing)]
        return [Span(column, code, code) for code in commonest.tolist() if counts[code]]
    spans: dict[Span, None] = {}
    for slices in slicing if sample.width(role) > 1 else ():
        edges = sample.slice_edges(role, np.arange(1, slices) / slices).tolist()
        spans |= {Span(column, edges[i], edges[i + 1] - 1): None for i in range(len(edges) - 1)}
    return list(spans)


def _packed(mask: Mask) -> Words:
    return np.packbits(np.pad(mask, (0, -len(mask) % 64))).view(np.uint64)


def best_pairs(
    cells: Cells, known: Mask, hits: Mask, stop: Bytes
) -> list[tuple[float, Span, Span]]:
    """Each cell's best partner, as (z², cell, partner), best first."""
    rows = cells.bitmaps & _packed(known[:: cells.stride])
    both = rows & _packed(hits[:: cells.stride])
    rates = np.bitwise_count(both).sum(axis=1) / np.bitwise_count(rows).sum(axis=1).clip(1)
    scores, partners = np.zeros(len(rows)), np.zeros(len(rows), np.int64)
    scan_pairs(rows, both, cells.columns, rates, stop, scores, partners)
    return [
        (float(scores[cell]), cells.spans[cell], cells.spans[partners[cell]])
        for cell in np.argsort(-scores, kind="stable")[:64]
        if scores[cell] > 0
    ]


@kernel
def scan_pairs(
    rows: Words,
    hits: Words,
    columns: Ints,
    rates: Floats,
    stop: Bytes,
    scores: Floats,
    partners: Ints,
) -> None:
    """Score each pair of cells by how far its rate of hits is above that of either cell."""
    for one in range(len(rows)):
        if is_set(stop):
            return
        own_rows, own_hits = rows[one], hits[one]
        for other in range(one):
            if columns[other] == columns[one]:
                break
            other_rows = rows[other]
            count = both = 0
            for word in range(len(own_rows)):
                count += popcount(own_rows[word] & other_rows[word])
                both += popcount(own_hits[word] & other_rows[word])
            rate = max(rates[one], rates[other])
            excess = both - count * rate
            # The excess is added to the variance, so that two hits of a rare class are no marvel.
            score = excess * excess / (count * rate * (1 - rate) + excess / 3 + 0.25)
            if excess > 0 and score > scores[one]:
                scores[one], partners[one] = score, other
