"""Counts every frequent itemset, depth first on bitmaps (Zaki's Eclat).

An itemset is grown from its rarest item, by commoner ones. Where that first item is rare, the
bitmaps are made afresh over its own rows alone, which makes them short.
"""

from collections.abc import Generator
from itertools import pairwise
from threading import Event
from typing import NamedTuple

import numpy as np

from narm_core.algorithms.apriori.items import Items
from narm_core.algorithms.apriori.lattice import COUNT, ITEM, LONGEST, PARENT, Lattice
from narm_core.algorithms.job import Job, Step
from narm_core.algorithms.threads import in_order
from narm_core.arrays import Bytes, Codes, Ints, Words
from narm_core.compiling.kernel import inline_kernel, kernel
from narm_core.compiling.primitives import is_set, popcount
from narm_core.counting.bitmaps import word_count

SHARE_OF_A_RUN = 0.2
_COMMON = 0.2
"""An item in this share of the rows gains too little from bitmaps of its own rows."""
_PARTS_A_THREAD = 6
_FEWEST_FOR_THREADS = 20_000
_TOO_MANY = -1
_ONE = np.uint64(1)


class Baskets(NamedTuple):
    """What all threads read."""

    starts: Ints
    holders: Codes
    role: Codes
    ends: Codes
    contents: Codes
    """Each row's items, rising, up to `ends[row]`. They are filled only if some item is rare."""
    first_common: int
    bitmaps: Words
    """Of the common items, end to end."""
    words: int
    min_rows: int
    longest: int
    stop: Bytes


class Work(NamedTuple):
    """What one thread writes."""

    nodes: Codes
    """[node, PARENT, ITEM or COUNT]. A parent is a place here, or for a single item its ~."""
    tally: Codes
    offset: Ints
    """Where an item's bitmap starts; negative if it has none."""
    bitmaps: Words
    shared: Words
    """For each depth, the rows that hold the itemset which is being grown."""
    stack: Ints
    """For each depth, the next node to grow and the end of its siblings."""


@kernel
def fill_contents(baskets: Baskets) -> None:
    """From the rows of each item to the items of each row. `ends` comes zeroed."""
    ends, holders = baskets.ends, baskets.holders
    for row in holders:
        ends[np.uint64(row)] += 1
    start = 0
    for row in range(len(ends)):
        start, ends[row] = start + ends[row], start
    for item in range(len(baskets.role)):
        for row in holders[baskets.starts[item] : baskets.starts[item + 1]]:
            baskets.contents[np.uint64(ends[np.uint64(row)])] = item
            ends[np.uint64(row)] += 1


@inline_kernel
def _count_shared(one: Words, other: Words) -> int:
    count = 0
    for word in range(len(one)):
        count += popcount(one[word] & other[word])
    return count


@inline_kernel
def _add(nodes: Codes, size: int, parent: int, item: int, count: int) -> int:
    nodes[size, PARENT], nodes[size, ITEM], nodes[size, COUNT] = parent, item, count
    return size + 1


@inline_kernel
def _pair_rare(baskets: Baskets, work: Work, first: int, size: int) -> int:
    """Add the frequent pairs that start with a rare item, and make their bitmaps."""
    holders = baskets.holders[baskets.starts[first] : baskets.starts[first + 1]]
    contents, tally, offset = baskets.contents, work.tally, work.offset
    for row in holders:
        place = np.uint64(baskets.ends[np.uint64(row)] - 1)
        while contents[place] != first:
            tally[np.uint64(contents[place])] += 1
            place -= _ONE
    words, pairs = (len(holders) + 63) >> 6, 0
    for item in range(first + 1, len(tally)):
        offset[item] = -1
        if tally[item] >= baskets.min_rows:
            size = _add(work.nodes, size, ~first, item, tally[item])
            offset[item] = pairs * words
            pairs += 1
        tally[item] = 0
    if pairs < 2 or baskets.longest < 3:
        return size
    for word in range(pairs * words):
        work.bitmaps[word] = 0
    for word in range(words):
        work.shared[word] = ~np.uint64(0)
    for number in range(len(holders)):
        place = np.uint64(baskets.ends[np.uint64(holders[number])] - 1)
        bit = _ONE << np.uint64(number & 63)
        while contents[place] != first:
            start = offset[np.uint64(contents[place])]
            if start >= 0:
                work.bitmaps[np.uint64(start + (number >> 6))] |= bit
            place -= _ONE
    return size


@inline_kernel
def _pair_common(baskets: Baskets, work: Work, first: int, size: int) -> int:
    words, start = baskets.words, (first - baskets.first_common) * baskets.words
    for word in range(words):
        work.shared[word] = baskets.bitmaps[start + word]
    for item in range(first + 1, len(work.offset)):
        start = work.offset[item] = (item - baskets.first_common) * words
        count = _count_shared(work.shared[:words], baskets.bitmaps[start : start + words])
        if count >= baskets.min_rows:
            size = _add(work.nodes, size, ~first, item, count)
    return size


@inline_kernel
def _deepen(
    baskets: Baskets, work: Work, bitmaps: Words, words: int, begin: int, size: int, most: int
) -> int:
    """Grow the pairs from `begin` on. A node is tried with the last items of its later siblings."""
    nodes, stack, depth = work.nodes, work.stack, 0
    stack[0, 0], stack[0, 1] = begin, size
    while depth >= 0 and not is_set(baskets.stop):
        node, end = stack[depth, 0], stack[depth, 1]
        if node >= end - 1 or depth + 3 > baskets.longest:
            depth -= 1
            continue
        if size > most or depth + 3 > LONGEST:
            return _TOO_MANY
        stack[depth, 0] += 1
        above = work.shared[depth * words : (depth + 1) * words]
        shared = work.shared[(depth + 1) * words : (depth + 2) * words]
        own = bitmaps[work.offset[nodes[node, ITEM]] :]
        for word in range(words):
            shared[word] = above[word] & own[word]
        begin, parent = size, nodes[node, PARENT]
        whole = nodes[parent, COUNT] if parent >= 0 else -1
        for sibling in range(node + 1, end):
            item = nodes[sibling, ITEM]
            if baskets.role[item] == baskets.role[nodes[node, ITEM]]:
                continue
            if max(nodes[node, COUNT], nodes[sibling, COUNT]) == whole:
                # One of the two is in every row of the parent, so there is nothing to count.
                count = min(nodes[node, COUNT], nodes[sibling, COUNT])
            else:
                count = _count_shared(shared, bitmaps[work.offset[item] :])
            if count >= baskets.min_rows:
                size = _add(nodes, size, node, item, count)
        depth += 1
        stack[depth, 0], stack[depth, 1] = begin, size
    return size


@kernel
def grow(baskets: Baskets, work: Work, begin: int, end: int, most: int) -> int:
    """Write the longer itemsets that start with these items. Returns how many, or _TOO_MANY."""
    size = 0
    for first in range(begin, end):
        if is_set(baskets.stop):
            break
        before = size
        if first < baskets.first_common:
            size = _pair_rare(baskets, work, first, size)
            held = baskets.starts[first + 1] - baskets.starts[first]
            bitmaps, words = work.bitmaps, (held + 63) >> 6
        else:
            size = _pair_common(baskets, work, first, size)
            bitmaps, words = baskets.bitmaps, baskets.words
        size = _deepen(baskets, work, bitmaps, words, before, size, most)
        if size == _TOO_MANY or size > most:
            return _TOO_MANY
    return size


class Eclat:
    """Serves any threshold from that of the items upward."""

    def __init__(self, job: Job, items: Items) -> None:
        self._job, self._items = job, items
        rows, space = job.table.rows, job.space
        first_common = int(items.counts.searchsorted(_COMMON * rows))
        self._baskets = Baskets(
            items.starts,
            items.holders,
            items.role,
            np.zeros(rows, np.int32),
            np.empty_like(items.holders),
            first_common,
            items.bitmaps(first_common).ravel(),
            word_count(rows),
            job.min_rows,
            space.max_left + space.max_right,
            job.stop.flag,
        )
        if first_common:
            fill_contents(self._baskets)

    def lattice(self, min_rows: int, most: int) -> Generator[Step, None, Lattice | None]:
        """None for more than `most` itemsets, and after a stop."""
        baskets, counts = self._baskets._replace(min_rows=min_rows), self._items.counts
        singles, first = len(counts), int(counts.searchsorted(min_rows))
        found = [np.column_stack([np.full(singles, -1), np.arange(singles), counts])]
        size, spans = singles, self._spans(first)

        is_over = Event()

        def part(span: tuple[int, int]) -> Codes:
            work = self._work(most)
            written = 0 if is_over.is_set() else grow(baskets, work, *span, most - size + first)
            if written == _TOO_MANY:
                is_over.set()
            return work.nodes[: max(written, 0)].copy()

        for nodes in in_order(self._job, part, spans):
            if nodes is None:
                yield Step(SHARE_OF_A_RUN * (len(found) - 1) / len(spans), 0)
                continue
            parents = nodes[:, PARENT]
            parents[:] = np.where(parents < 0, ~parents, parents + size)
            found.append(nodes)
            size += len(nodes)
            if size - first > most:
                is_over.set()
        if is_over.is_set() or self._job.stop.requested:
            return None
        return Lattice(self._items, np.concatenate(found, dtype=np.int32), min_rows)

    def _spans(self, first: int) -> list[tuple[int, int]]:
        items = len(self._items.conditions)
        is_small = len(self._items.holders) < _FEWEST_FOR_THREADS
        parts = 1 if is_small else self._job.threads * _PARTS_A_THREAD
        return list(pairwise(np.unique(np.linspace(first, items, parts + 1).astype(int)).tolist()))

    def _work(self, most: int) -> Work:
        """Memory that is never written to costs nothing."""
        items, entries = len(self._items.conditions), len(self._items.holders)
        return Work(
            np.empty((most + items, 3), np.int32),
            np.zeros(items, np.int32),
            np.empty(items, np.int64),
            # The items that follow one are at least as common, so their bits are this few.
            np.empty(word_count(entries) + items, np.uint64),
            np.empty(LONGEST * self._baskets.words, np.uint64),
            np.empty((LONGEST, 2), np.int64),
        )
