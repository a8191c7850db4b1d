"""The widest groups in which a share of the rows are hits.

Under that constraint no single bound can move, so the search relaxes it (Lagrange): a group is
worth its hits less a price for each row, and is improved one condition at a time. As the price
rises the groups shrink, like the boxes of Friedman and Fisher's PRIM. Those met on the way are
then widened until they just reach the share.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, reduce
from typing import NamedTuple, TypeAlias

import numpy as np

from narm_core.arrays import Bytes, Floats, Ints, Mask, Words
from narm_core.rules.rule import Alternative
from narm_core.rules.thresholds import ROUNDING_SLACK
from narm_core.search.encoded import View
from narm_core.search.features import CYCLE, SET
from narm_core.search.sweeps import log_choices
from narm_core.stats.contingency import Contingency, likelihood_ratio

_PRICES = np.array([0.0, 0.1, 0.22, 0.35, 0.48, 0.6, 0.7, 0.8, 0.88, 0.95])
"""As shares of the way from the usual rate to the highest that is looked for."""
_KEPT, _EXTENDED = 6, 3
_PASSES = 3
_NATS_FOR_AN_END = 4.0
_EDGE = 0.6
"""How far the rows at a box's edge fall short of it, as a share of its rise over the usual."""

Span: TypeAlias = tuple[int, bytes]
"""A feature, and a flag for each of its bins."""
Box: TypeAlias = frozenset[Span]


class Tally(NamedTuple):
    rows: int
    hits: int

    def reaches(self, share: float) -> bool:
        return self.rows > 0 and self.hits >= share * self.rows * ROUNDING_SLACK


class BoxRules(NamedTuple):
    """What a box may hold."""

    features: Sequence[int]
    opening: Bytes
    """[place in If, feature]"""
    numeric_room: int
    required: int
    """The first places, which are filled whether or not they help."""
    bars: Floats
    """By the box's length, the evidence that each condition needs beside that for its choice."""
    min_hits: float


class Boxes:
    """The search among some rows of a view, on its bins."""

    def __init__(self, view: View, rules: BoxRules, rows: Mask, hits: Mask, highest: float) -> None:
        """It looks for shares up to about `highest`."""
        self._view, self._rules = view, rules
        self._rows, self._hits = view.bitmap(rows), view.bitmap(rows & hits)
        self._of_span = lru_cache(None)(self._span_rows)
        self._binned = lru_cache(None)(self._bin_counts)
        self.tally = lru_cache(None)(self._tally)
        self._met: dict[Box, None] = {}
        everything = self.tally(frozenset())
        usual, boxes = everything.hits / max(everything.rows, 1), list[Box]()
        self._usual = usual
        for price in (usual + (highest - usual) * _PRICES).tolist():
            boxes = self._improved(boxes, price)

    @property
    def evaluations(self) -> int:
        return self._binned.cache_info().misses

    @property
    def purest(self) -> float:
        tallies = (self.tally(box) for box in self._met if self._earns(box))
        return max((tally.hits / tally.rows for tally in tallies), default=0.0)

    def reaching(self, share: float, starts: int = 1, *, earned: bool = True) -> list[Alternative]:
        """For each set of features its `starts` widest boxes that reach the share, or nearly do.

        With `earned`, only those in which every condition seems to be beyond chance. They come in
        order of promise.
        """

        def promise(box: Box) -> float:
            """About the rows that it would have at just the share."""
            rows, hits = self.tally(box)
            excess = hits - share * rows
            return rows + excess / (_EDGE if excess > 0 else _EDGE / 2) / (share - self._usual)

        found: dict[Box, None] = {}
        taken: Counter[frozenset[int]] = Counter()
        for box in sorted(self._met if share > self._usual else (), key=promise, reverse=True):
            has_room = taken[_features(box)] < starts and len(found) < _KEPT * starts
            if has_room and promise(box) > 0:
                versions = (self._widened(box, share), box)
                if kept := [b for b in versions if not earned or self._earns(b)]:
                    found[kept[0]] = None
                    taken[_features(box)] += 1
        features = self._view.features
        return [
            tuple(features[number].condition(_flags(member)) for number, member in sorted(box))
            for box in found
            if self.tally(box).reaches(share) or any(features[n].is_numeric for n, _ in box)
        ]

    def _improved(self, boxes: list[Box], price: float) -> list[Box]:
        """The boxes refitted to a price, and the best of each length with a further condition."""

        def best(some: Iterable[Box], most: int) -> list[Box]:
            ranked: dict[frozenset[int], Box] = {}
            for box in sorted(some, key=lambda b: price * self.tally(b).rows - self.tally(b).hits):
                ranked.setdefault(_features(box), box)
            return list(ranked.values())[:most]

        kept: list[Box] = []
        shorter: list[Box] = [frozenset()]
        for length in range(1, len(self._rules.opening) + 1):
            longer = (box for parent in shorter for box in self._extended(parent, price))
            starts = [*best(longer, _EXTENDED), *(box for box in boxes if len(box) == length)]
            shorter = best((self._refitted(box, price) for box in starts), _EXTENDED)
            kept += shorter
            if length >= self._rules.required:
                self._met |= dict.fromkeys(shorter)
        return kept

    def _extended(self, box: Box, price: float) -> Iterator[Box]:
        rules, features, columns = self._rules, self._view.features, self._view.grid.columns
        taken = {columns[number] for number, _ in box}
        has_room = sum(features[number].is_numeric for number, _ in box) < rules.numeric_room
        for number in rules.features:
            is_open = rules.opening[len(box), number] and columns[number] not in taken
            if is_open and (has_room or not features[number].is_numeric):
                # With a price that no part of the box is worth, the box's own rate leads the way.
                rate = self.tally(box).hits / max(self.tally(box).rows, 1)
                spans = (self._priced(box, number, asked) for asked in (price, rate))
                if (span := next(filter(None, spans), None)) is not None:
                    yield box | {span}

    def _refitted(self, box: Box, price: float) -> Box:
        for _ in range(_PASSES):
            before = box
            for span in sorted(before):
                others = box - {span}
                box = others | {self._priced(others, span[0], price) or span}
            if box == before:
                break
        return box

    def _priced(self, others: Box, number: int, price: float) -> Span | None:
        """The bins that are worth most among the rows of the other conditions."""
        feature, (rows, hits) = self._view.features[number], self._binned(others, number)
        worth = hits - price * rows
        if feature.shape == SET:
            member = (worth > 0) & feature.allowed
        else:
            member = _richest_run(worth)
            if feature.shape == CYCLE:
                member = max(member, ~_richest_run(-worth), key=lambda m: float(worth @ m))
            else:
                member = _without_idle_ends(member, rows, hits)
        is_fit = hits @ member >= self._rules.min_hits and rows @ member < rows.sum()
        return (number, member.tobytes()) if is_fit else None

    def _widened(self, box: Box, share: float) -> Box:
        """Each set takes in its next best values. Ranges are left to `Placing`."""
        for span in sorted(box):
            others, feature = box - {span}, self._view.features[span[0]]
            if feature.shape == SET:
                rows, hits = self._binned(others, span[0])
                member = _flags(span[1]).copy()
                spare = np.flatnonzero(~member & feature.allowed & (hits > 0))
                spare = spare[np.argsort(-hits[spare] / rows[spare], kind="stable")]
                slack = hits - share * ROUNDING_SLACK * rows
                member[spare[slack @ member + np.cumsum(slack[spare]) >= 0]] = True
                wider = others | {(span[0], member.tobytes())}
                if rows @ member < rows.sum() and self.tally(wider).reaches(share):
                    box = wider
        return box

    def _earns(self, box: Box) -> bool:
        inside, rules = self.tally(box), self._rules
        for number, member in box if len(box) > rules.required else ():
            rows, hits = self._binned(box - {(number, member)}, number)
            table = Contingency(int(rows.sum()), inside.rows, int(hits.sum()), inside.hits)
            choice = log_choices(
                self._view.features[number].shape, np.frombuffer(member, np.uint8).copy()
            )
            if likelihood_ratio(table) < rules.bars[len(box)] + choice * (len(box) > 1):
                return False
        return True

    def _span_rows(self, span: Span) -> Words:
        grid, member = self._view.grid, _flags(span[1])
        edges = np.flatnonzero(np.diff(member, prepend=False, append=False))
        rows: Words = np.bitwise_xor.reduce(grid.below[grid.first[span[0]] + edges])
        return rows

    def _inside(self, box: Box) -> Words:
        return reduce(np.bitwise_and, map(self._of_span, box), self._rows)

    def _tally(self, box: Box) -> Tally:
        inside = self._inside(box)
        return Tally(*(int(np.bitwise_count(b).sum()) for b in (inside, inside & self._hits)))

    def _bin_counts(self, box: Box, number: int) -> tuple[Ints, Ints]:
        """The rows and the hits of the box in each bin of a feature."""
        grid = self._view.grid
        below = grid.below[grid.first[number] : grid.first[number + 1]] & self._inside(box)
        rows, hits = (np.bitwise_count(b).sum(1, np.int64) for b in (below, below & self._hits))
        return rows[1:] - rows[:-1], hits[1:] - hits[:-1]


def _flags(member: bytes) -> Mask:
    return np.frombuffer(member, bool)


def _features(box: Box) -> frozenset[int]:
    return frozenset(number for number, _ in box)


def _richest_run(worth: Floats) -> Mask:
    """The neighbouring bins with the greatest sum; none if no sum is above 0."""
    below = np.concatenate([[0.0], np.cumsum(worth)])
    end = int((below - np.minimum.accumulate(below)).argmax())
    member = np.zeros(len(worth), bool)
    member[int(below[: end + 1].argmin()) : end] = True
    return member


def _without_idle_ends(member: Mask, rows: Ints, hits: Ints) -> Mask:
    """Of two bounds, the weaker goes unless the rows beyond it are clearly worse."""
    if member[0] or member[-1] or not member.any():
        return member
    first, inside, inside_hits = int(member.argmax()), int(rows @ member), int(hits @ member)

    def evidence(beyond: slice) -> float:
        wider, wider_hits = inside + int(rows[beyond].sum()), inside_hits + int(hits[beyond].sum())
        return likelihood_ratio(Contingency(wider, inside, wider_hits, inside_hits))

    weaker = min(slice(first), slice(first + int(member.sum()), None), key=evidence)
    member[weaker] = evidence(weaker) < _NATS_FOR_AN_END
    return member
