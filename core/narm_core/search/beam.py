"""The beam search, compiled whole so that threads never wait for one another.

Rules grow a condition at a time. After each step all the conditions are fitted again, and idle
ones are dropped. Every rule that was fitted stays in the pool, for the caller to choose from.
"""

from typing import NamedTuple

import numpy as np

from narm_core.arrays import Bytes, Codes, Floats, Ints, Words
from narm_core.compiling.kernel import inline_kernel, kernel
from narm_core.compiling.primitives import is_set, lowest_bit
from narm_core.search.encoded import Grid
from narm_core.search.sweeps import (
    NO_FIT,
    Baseline,
    Tally,
    against,
    baseline,
    best_condition,
    count_of,
    integer,
    log_choices,
    nats,
    value_of,
)

SPENT, ALLOWED = range(2)

_REFITS = 2
_PROMISING = 0.5
"""The part of the evidence it will need that a condition must show before it is fitted."""
_CHOICE_WEIGHT = 0.8
"""With less, more rules go on to a verdict that they fail, which takes time."""
_CANDIDATES_PER_BIN = 3


class Aim(NamedTuple):
    """What one search looks for."""

    entries: Ints
    """For each row of the grid, with what is unexplained of its outcome."""
    crude: Ints
    """The same with the whole outcome, on which a rule must stand too; empty if no different."""
    known: Words
    opening: Bytes
    """[place in If, feature]: whether the feature may take that place."""
    numeric: Bytes
    numeric_room: int
    owed: int
    """So many first places hold what the user requires, and are never dropped."""
    bars: Floats
    """By a rule's length, the evidence that each condition needs beyond the cost of its choice."""
    favour: Floats
    """The weight of lower groups and of higher ones; 0 for those that are not wanted."""
    min_hits: float
    min_confidence: float
    singles: int
    width: int


class Pool(NamedTuple):
    """Rules, each in a slot. The first two slots hold the empty rules, for lower and higher;
    the last is spare.
    """

    features: Codes
    """[slot, place]"""
    members: Bytes
    """[slot, place, bin]"""
    lengths: Ints
    signs: Floats
    sums: Ints
    scores: Floats
    choices: Floats
    """The log of the number of rules like it on the same features."""
    margins: Floats
    """By how much the weakest condition clears its bar, on the unexplained and the whole alike."""
    rows: Words


class Scratch(NamedTuple):
    """One thread's working space."""

    histogram: Ints
    tally: Tally
    listed: Codes
    """The rows that were last gathered."""
    bitmaps: Words
    """For each place of the rule in hand; then one for the rows gathered."""
    beam: Ints
    offers: Floats
    """[parent, feature]"""
    offered: Bytes
    """[parent, cell]"""
    meter: Ints
    """Candidates SPENT and ALLOWED."""
    stop: Bytes


def new_workspace(
    grid: Grid, aim: Aim, seeds: int, allowed: int, stop: Bytes
) -> tuple[Pool, Scratch]:
    (rows, features), (cells, words) = grid.by_row.shape, grid.below.shape
    bins, parents = int(np.diff(grid.first).max(initial=1)), max(aim.width, 2)
    depth = max(len(aim.opening), 1)
    slots = 2 + seeds + aim.singles + (depth - 1) * 2 * aim.width + 1
    pool = Pool(
        np.zeros((slots, depth), np.int32),
        np.zeros((slots, depth, bins), np.uint8),
        np.zeros(slots, np.int64),
        np.zeros(slots),
        np.zeros(slots, np.int64),
        np.zeros(slots),
        np.zeros(slots),
        np.zeros(slots),
        np.zeros((slots, words), np.uint64),
    )
    pool.signs[:2] = -1, 1
    return pool, Scratch(
        np.empty(cells, np.int64),
        Tally(np.zeros(bins, np.int64), np.empty(bins, np.int32), np.empty(bins)),
        np.empty(rows, np.int32),
        np.empty((depth + 1, words), np.uint64),
        np.empty(parents, np.int64),
        np.empty((parents, features)),
        np.empty((parents, cells), np.uint8),
        np.array([0, allowed], np.int64),
        stop,
    )


@inline_kernel
def _width(grid: Grid, feature: int) -> int:
    return integer(grid.first[feature + 1] - grid.first[feature] - 1)


@kernel
def _draw(below: Words, first: int, member: Bytes, bitmap: Words) -> None:
    """A condition's rows, from the bitmaps at the bins where it starts and ends."""
    for word in range(len(bitmap)):
        bitmap[word] = 0
    inside = 0
    for place in range(len(member) + 1):
        if (member[place] if place < len(member) else 0) != inside:
            inside, edge = 1 - inside, below[first + place]
            for word in range(len(bitmap)):
                bitmap[word] ^= edge[word]


@kernel
def _draw_rule(grid: Grid, pool: Pool, slot: int, bitmaps: Words) -> None:
    for place in range(pool.lengths[slot]):
        feature = pool.features[slot, place]
        member = pool.members[slot, place][: _width(grid, feature)]
        _draw(grid.below, grid.first[feature], member, bitmaps[place])


@kernel
def _gather(bitmaps: Words, length: int, loose: int, within: Words, listed: Codes) -> int:
    """List the rows `within` that meet all of the drawn conditions but the loose one."""
    count, gathered = 0, bitmaps[len(bitmaps) - 1]
    for word in range(len(within)):
        gathered[word] = within[word]
    for place in range(length):
        if place != loose:
            for word in range(len(within)):
                gathered[word] &= bitmaps[place, word]
    for word in range(len(within)):
        bits = gathered[word]
        while bits:
            listed[np.uint64(count)] = 64 * word + lowest_bit(bits)
            bits &= bits - np.uint64(1)
            count += 1
    return count


@kernel
def _moments(entries: Ints, rows: Codes) -> Baseline:
    total, squares, cubes = integer(0), 0.0, 0.0
    for row in rows:
        entry = entries[np.uint32(row)]
        value = float(value_of(entry))
        total += entry
        squares += value * value
        cubes += value * value * value
    return baseline(1.0, total, squares, cubes)


@inline_kernel
def _signed(base: Baseline, sign: float, min_hits: float, min_confidence: float) -> Baseline:
    return Baseline(sign, base.total, base.variance, base.skew, min_hits, min_confidence)


@kernel
def _tally_all(grid: Grid, entries: Ints, rows: Codes, histogram: Ints) -> None:
    first = grid.first
    for cell in range(len(histogram)):
        histogram[cell] = 0
    for row in rows:
        entry, bins = entries[np.uint32(row)], grid.by_row[np.uint32(row)]
        for feature in range(len(bins)):
            histogram[np.uint64(np.uint32(first[feature]) + bins[feature])] += entry


@inline_kernel
def _may_spend(scratch: Scratch, bins: int) -> bool:
    if scratch.meter[SPENT] + _CANDIDATES_PER_BIN * bins > scratch.meter[ALLOWED]:
        return False
    scratch.meter[SPENT] += _CANDIDATES_PER_BIN * bins
    return True


@inline_kernel
def _may_join(grid: Grid, aim: Aim, pool: Pool, slot: int, feature: int) -> bool:
    """Parts of a date go together, but not in the places that are owed to required columns."""
    is_open, numeric = aim.opening[pool.lengths[slot], feature] != 0, integer(aim.numeric[feature])
    for place in range(pool.lengths[slot]):
        other = pool.features[slot, place]
        numeric += integer(aim.numeric[other])
        if grid.columns[other] == grid.columns[feature]:
            is_open &= other != feature and pool.lengths[slot] >= aim.owed
    return is_open and numeric <= aim.numeric_room


@kernel
def _offer(
    grid: Grid, aim: Aim, pool: Pool, scratch: Scratch, whole: Baseline, parents: int
) -> None:
    """For each rule of the beam, the best further condition on each feature."""
    histogram, within = scratch.histogram, whole
    for parent in range(parents):
        slot = scratch.beam[parent]
        length, sign = pool.lengths[slot], pool.signs[slot]
        if length or not parent:
            count = _gather(scratch.bitmaps, integer(0), length, pool.rows[slot], scratch.listed)
            within = _moments(aim.entries, scratch.listed[:count])
            _tally_all(grid, aim.entries, scratch.listed[:count], histogram)
        base, inside = _signed(whole, sign, aim.min_hits, aim.min_confidence), within
        needed = _PROMISING * aim.bars[length + 1] if length and length >= aim.owed else NO_FIT
        for feature in range(len(grid.shapes)):
            scratch.offers[parent, feature] = NO_FIT
            start, end = integer(grid.first[feature]), integer(grid.first[feature + 1] - 1)
            if _may_join(grid, aim, pool, slot, feature) and _may_spend(scratch, end - start):
                score, group = best_condition(
                    base,
                    grid.shapes[feature],
                    histogram[start : end + 1],
                    grid.allowed[start:end],
                    scratch.tally,
                    scratch.offered[parent][start:end],
                )
                inside = against(
                    _signed(within, sign, 0.0, 0.0), within.total - histogram[end], 0.0
                )
                if score > 0 and nats(inside, group) >= needed:
                    scratch.offers[parent, feature] = score * aim.favour[int(sign > 0)]


@kernel
def _refit(grid: Grid, aim: Aim, pool: Pool, scratch: Scratch, base: Baseline, slot: int) -> None:
    """Hold all the conditions but one still and sweep that one, until none moves."""
    length, histogram, settled = pool.lengths[slot], scratch.histogram, 0
    for step in range(_REFITS * length):
        place = step % length
        feature = pool.features[slot, place]
        member = pool.members[slot, place][: _width(grid, feature)]
        start, width, bins = grid.first[feature], len(member), grid.by_feature[feature]
        if settled >= length or not _may_spend(scratch, width):
            return
        for cell in range(width + 1):
            histogram[cell] = 0
        count = _gather(scratch.bitmaps, length, place, aim.known, scratch.listed)
        for row in scratch.listed[:count]:
            histogram[bins[np.uint32(row)]] += aim.entries[np.uint32(row)]
        moved = pool.members[len(pool.lengths) - 1, 0][:width]
        score, group = best_condition(
            base,
            grid.shapes[feature],
            histogram[: width + 1],
            grid.allowed[start : start + width],
            scratch.tally,
            moved,
        )
        before = integer(0)
        for cell in range(width):
            before += histogram[cell] * member[cell]
        settled += 1
        if score > 0 and group != before:
            settled = 1
            for cell in range(width):
                member[cell] = moved[cell]
            _draw(grid.below, start, member, scratch.bitmaps[place])


@kernel
def _weakest(
    grid: Grid, aim: Aim, pool: Pool, scratch: Scratch, entries: Ints, slot: int
) -> tuple[float, int, int]:
    """The least margin of a condition given the others, its place, and the rule's sum."""
    length, least, weakest = pool.lengths[slot], np.inf, integer(0)
    count = _gather(scratch.bitmaps, length, length, aim.known, scratch.listed)
    group = _moments(entries, scratch.listed[:count]).total
    known = pool.rows[len(pool.lengths) - 1]
    for place in range(length):
        feature = pool.features[slot, place]
        for word in range(len(known)):
            known[word] = aim.known[word] & grid.below[grid.first[feature + 1] - 1, word]
        count = _gather(scratch.bitmaps, length, place, known, scratch.listed)
        within = _signed(_moments(entries, scratch.listed[:count]), pool.signs[slot], 0.0, 0.0)
        member = pool.members[slot, place][: _width(grid, feature)]
        choices = log_choices(grid.shapes[feature], member)
        margin = nats(within, group) - aim.bars[length] - _CHOICE_WEIGHT * choices
        if margin < least and (place >= aim.owed or length <= aim.owed):
            least, weakest = margin, place
    return least, weakest, group


@kernel
def _copy_condition(pool: Pool, source: int, origin: int, slot: int, place: int) -> None:
    pool.features[slot, place] = pool.features[source, origin]
    for cell in range(pool.members.shape[2]):
        pool.members[slot, place, cell] = pool.members[source, origin, cell]


@kernel
def _settle(grid: Grid, aim: Aim, pool: Pool, scratch: Scratch, whole: Baseline, slot: int) -> bool:
    """Fit, prune and score the rule in a slot. False if it is no good, or is in the pool."""
    base = _signed(whole, pool.signs[slot], aim.min_hits, aim.min_confidence)
    while True:
        _draw_rule(grid, pool, slot, scratch.bitmaps)
        length = pool.lengths[slot]
        if length > 1:
            _refit(grid, aim, pool, scratch, base, slot)
        margin, weakest, group = _weakest(grid, aim, pool, scratch, aim.entries, slot)
        score = nats(against(base, base.total, 0.0), group)
        if margin >= 0 or length <= max(aim.owed, 1):
            break
        for place in range(weakest, length - 1):
            _copy_condition(pool, slot, place + 1, slot, place)
        pool.lengths[slot] -= 1
    for other in range(2, slot):
        is_twin = pool.sums[other] == group and pool.signs[other] == pool.signs[slot]
        if is_twin and pool.lengths[other] <= length:
            return False
    if margin >= 0 and len(aim.crude):
        margin = min(margin, _weakest(grid, aim, pool, scratch, aim.crude, slot)[0])
    pool.sums[slot], pool.scores[slot], pool.choices[slot] = group, score, 0.0
    for place in range(length):
        feature = pool.features[slot, place]
        member = pool.members[slot, place][: _width(grid, feature)]
        pool.choices[slot] += log_choices(grid.shapes[feature], member)
    pool.margins[slot] = margin if nats(base, group) > 0 else -np.inf
    _gather(scratch.bitmaps, length, length, aim.known, scratch.listed)
    for word in range(len(aim.known)):
        pool.rows[slot, word] = scratch.bitmaps[len(scratch.bitmaps) - 1, word]
    return count_of(group) > 0


@kernel
def _take_offer(grid: Grid, pool: Pool, scratch: Scratch, parents: int, slot: int) -> bool:
    """Put the best offer that is left into a slot."""
    best, parent, feature = 0.0, 0, 0
    for one in range(parents):
        for other in range(len(grid.shapes)):
            if scratch.offers[one, other] > best:
                best, parent, feature = scratch.offers[one, other], one, other
    if best <= 0:
        return False
    scratch.offers[parent, feature] = NO_FIT
    source = scratch.beam[parent]
    length = pool.lengths[source]
    for place in range(length):
        _copy_condition(pool, source, place, slot, place)
    pool.features[slot, length], pool.lengths[slot] = feature, length + 1
    pool.signs[slot] = pool.signs[source]
    for cell in range(_width(grid, feature)):
        pool.members[slot, length, cell] = scratch.offered[parent, grid.first[feature] + cell]
    return True


@kernel
def _next_beam(aim: Aim, pool: Pool, beam: Ints, start: int, end: int, length: int) -> int:
    """The best rules of a length. The narrowest beam spares no work for an unpromising rule."""
    parents, last = 0, np.inf
    while parents < aim.width:
        best, chosen = 0.0, -1
        for slot in range(start, end):
            merit = pool.scores[slot] * aim.favour[int(pool.signs[slot] > 0)]
            merit *= 1 - 1e-9 * slot
            is_worth = aim.width > 1 or pool.margins[slot] >= 0 or length <= aim.owed
            if pool.lengths[slot] == length and best < merit < last and is_worth:
                best, chosen = merit, slot
        if chosen < 0:
            break
        beam[parents], last = chosen, best
        parents += 1
    return parents


@kernel
def grow(grid: Grid, aim: Aim, pool: Pool, scratch: Scratch, seeded: int) -> int:
    """Fill the pool, and give the number of its slots in use.

    The `seeded` slots after the empty rules hold pairs of conditions to start from.
    """
    parents = integer(0)
    for slot in range(2):
        for word in range(len(aim.known)):
            pool.rows[slot, word] = aim.known[word]
        scratch.beam[parents] = slot
        parents += int(aim.favour[slot] > 0)
    count = _gather(scratch.bitmaps, integer(0), parents, aim.known, scratch.listed)
    whole, used = _moments(aim.entries, scratch.listed[:count]), 2 + seeded
    for slot in range(2, used):
        if not _settle(grid, aim, pool, scratch, whole, slot):
            pool.scores[slot], pool.margins[slot] = NO_FIT, -np.inf
    for length in range(1, len(aim.opening) + 1):
        _offer(grid, aim, pool, scratch, whole, parents)
        for _ in range(aim.singles if length == 1 else 2 * aim.width):
            if is_set(scratch.stop) or not _take_offer(grid, pool, scratch, parents, used):
                break
            used += _settle(grid, aim, pool, scratch, whole, used)
        parents = _next_beam(aim, pool, scratch.beam, integer(2), used, length)
        if not parents and (length > 1 or not seeded):
            break
    return used
