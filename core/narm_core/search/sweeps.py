"""One sweep over a histogram finds the best condition of any shape, for any outcome.

A row's entry is one integer with three fields: a count of 1, whether the row meets Then, and what
is still unexplained of its outcome. One addition tallies all three, and sums are exact, so no
order of work can change a result.
"""

import math
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Bytes, Codes, Floats, Ints, Mask
from narm_core.compiling.kernel import inline_kernel, kernel
from narm_core.rules.thresholds import ROUNDING_SLACK
from narm_core.search.features import CYCLE, RANGE

_FIELD_BITS = 18
MOST_ROWS = 2**_FIELD_BITS - 1
_VALUE_SHIFT = 2 * _FIELD_BITS
_VALUE_RANGE = 2.0**26
NO_FIT = -1.0

_SECOND_BOUND_NATS = 5.0
_SECOND_BOUND_SHARE = 0.03
_LENGTH_COST = 0.06
"""A set must explain this much more for each time that it grows e-fold, to be worth reading."""


class Baseline(NamedTuple):
    """The rows that a group is set against, and what the group must offer."""

    sign: float
    """1 for a group whose outcome is higher, -1 for a lower one."""
    total: int
    """The sum of the rows' entries."""
    variance: float
    skew: float
    """The third moment over the variance."""
    min_hits: float
    min_confidence: float


class Tally(NamedTuple):
    """Working space for the sweep of one feature."""

    below: Ints
    """The sum of the entries before each bin."""
    order: Codes
    keys: Floats


@kernel
def pack(values: Floats, hits: Mask, known: Mask, entries: Ints) -> None:
    """Values are scaled so that no sum of them can overflow its field."""
    size = 0.0
    for row in range(len(values)):
        size += abs(values[row])
    scale = _VALUE_RANGE / size if size > 1e-9 else 0.0
    for row in range(len(values)):
        value = math.floor(values[row] * scale + 0.5)
        entry = (np.int64(value) << _VALUE_SHIFT) + (np.int64(hits[row]) << _FIELD_BITS) + 1
        entries[row] = entry if known[row] else 0


@inline_kernel
def integer(number: int) -> int:
    """One type for constants and array items, so that a kernel that takes them compiles once."""
    return int(np.int64(number))


@inline_kernel
def count_of(entry: int) -> int:
    return int(entry & MOST_ROWS)


@inline_kernel
def value_of(entry: int) -> int:
    return entry >> _VALUE_SHIFT


@inline_kernel
def mean_of(entry: int) -> float:
    return value_of(entry) / max(count_of(entry), 1)


@inline_kernel
def against(base: Baseline, total: int, min_confidence: float) -> Baseline:
    return Baseline(base.sign, total, base.variance, base.skew, base.min_hits, min_confidence)


@inline_kernel
def baseline(sign: float, total: int, squares: float, cubes: float) -> Baseline:
    """From the sums of the first three powers of the rows' values. It asks nothing of a group."""
    rows, mean = max(count_of(total), 1), mean_of(total)
    variance = max(squares / rows - mean * mean, 1.0)
    third = cubes / rows - 3 * mean * squares / rows + 2 * mean * mean * mean
    return Baseline(sign, total, variance, third / variance, 0.0, 0.0)


@inline_kernel
def nats(base: Baseline, group: int) -> float:
    """About the log likelihood ratio of the group's mean being apart from that of the rest.

    It is z²/2 with Bernstein's term for skew, so that a few cases of a rare outcome are no marvel,
    and a large group without any is.
    """
    return tilted_nats(base, group, tilt_of(base, group))


@inline_kernel
def tilt_of(base: Baseline, group: int) -> float:
    """What each unit of the group's excess adds to its variance."""
    share = count_of(group) * (1.0 / max(count_of(base.total), 1))
    return 0.25 * base.sign * base.skew * (1 - 2 * share)


@inline_kernel
def tilted_nats(base: Baseline, group: int, tilt: float) -> float:
    rows, all_rows = count_of(group), count_of(base.total)
    share = rows * (1.0 / max(all_rows, 1))
    excess = base.sign * (value_of(group) - share * value_of(base.total))
    hits = (group >> _FIELD_BITS) & MOST_ROWS
    hits = hits if base.sign > 0 else rows - hits
    spread = base.variance * rows * (1 - share) + 1e-9
    score = excess * excess / (2 * (spread + max(tilt * excess, -0.25 * spread)))
    # No branch, since on unrelated columns none could be predicted.
    needed = max(base.min_hits, base.min_confidence * ROUNDING_SLACK * rows)
    return score if (excess > 0) & (rows < all_rows) & (hits >= needed) else NO_FIT


@kernel
def best_end(base: Baseline, below: Ints, start: int, width: int) -> tuple[float, int]:
    best, chosen = NO_FIT, width
    for end in range(start + 1, width):
        score = nats(base, below[end] - below[start])
        if score > best:
            best, chosen = score, end
    return best, chosen


@kernel
def best_start(base: Baseline, below: Ints, end: int) -> tuple[float, int]:
    best, chosen = NO_FIT, 0
    for start in range(1, end):
        score = nats(base, below[end] - below[start])
        if score > best:
            best, chosen = score, start
    return best, chosen


@inline_kernel
def _end_of_greatest_excess(sign: float, below: Ints, width: int) -> int:
    mean = mean_of(below[width])
    lowest, greatest, chosen = 0.0, 0.0, width
    for end in range(1, width):
        excess = sign * (value_of(below[end]) - mean * count_of(below[end]))
        if excess - lowest > greatest:
            greatest, chosen = excess - lowest, end
        lowest = min(lowest, excess)
    return chosen


@kernel
def best_open_range(base: Baseline, below: Ints, width: int) -> tuple[float, int, int]:
    """The score, the first bin and the end of the best range that is open on one side."""
    lower, end = best_end(base, below, integer(0), width)
    upper, start = best_start(base, below, width)
    return (upper, start, width) if upper > lower else (lower, 0, end)


@kernel
def best_range(base: Baseline, below: Ints, member: Bytes) -> tuple[float, int]:
    """A range gets a second bound only if that is clearly better than an open end."""
    width = len(member)
    best, start, end = best_open_range(base, below, width)
    band_end = _end_of_greatest_excess(base.sign, below, width)
    if band_end < width:
        band, band_start = best_start(base, below, band_end)
        if band > 0.5 * best:
            band, band_end = best_end(base, below, band_start, width)
            band, band_start = best_start(base, below, band_end)
            band -= max(_SECOND_BOUND_NATS, _SECOND_BOUND_SHARE * band)
            if band > max(best, 0.0) and band_end < width:
                best, start, end = band, band_start, band_end
    for place in range(width):
        member[place] = start <= place < end
    return best, below[end] - below[start]


@kernel
def best_arc(base: Baseline, below: Ints, member: Bytes) -> tuple[float, int]:
    """A range that may wrap round, as 22:00 to 04:00 does."""
    width = len(member)
    best, best_sum, arc_start, arc_end, wraps = NO_FIT, integer(0), 0, 0, False
    for start in range(width):
        for end in range(start + 1, width):
            inside = below[end] - below[start]
            for group in (inside, below[width] - inside):
                score = nats(base, group)
                if score > best:
                    best, best_sum, arc_start, arc_end = score, group, start, end
                    wraps = group != inside
    for place in range(width):
        member[place] = (arc_start <= place < arc_end) != wraps
    return best, best_sum


@kernel
def _sort_descending(order: Codes, keys: Floats, size: int) -> None:
    """Shell's sort, since a kernel cannot allocate."""
    gap = size
    while gap > 1:
        gap = 1 if gap < 5 else gap * 5 // 11
        for index in range(gap, size):
            moved, place = order[index], index
            while place >= gap and keys[order[place - gap]] < keys[moved]:
                order[place] = order[place - gap]
                place -= gap
            order[place] = moved


@kernel
def _best_prefix(base: Baseline, tally: Tally, size: int, present: int) -> tuple[float, int, int]:
    """The values in order. Each costs what it adds to the number of sets that were open."""
    _sort_descending(tally.order, tally.keys, size)
    best, best_sum, best_size = NO_FIT, integer(0), 0
    group, sets = integer(0), -math.log(present)
    for index in range(min(size, present - 1)):
        group += tally.below[tally.order[index] + 1] - tally.below[tally.order[index]]
        sets += math.log((present - index) / (index + 1))
        further_values = min(index, present - index - 2)
        score = nats(base, group) * (1 - _LENGTH_COST * math.log(1 + further_values))
        score -= sets
        if score > max(best, 0.0):
            best, best_sum, best_size = score, group, index + 1
    return best, best_sum, best_size


@kernel
def best_set(base: Baseline, tally: Tally, allowed: Bytes, member: Bytes) -> tuple[float, int]:
    """Values are sorted by their means and swept like numbers; then once more, by the evidence
    that each belongs inside and not outside, so that a rare value is not named by luck.
    """
    below, order, keys, width = tally.below, tally.order, tally.keys, len(member)
    best, best_sum, single = NO_FIT, integer(0), 0
    size = present = integer(0)
    for value in range(width):
        entry, member[value] = below[value + 1] - below[value], 0
        present += entry != 0
        if entry != 0 and allowed[value]:
            order[size], keys[value] = value, base.sign * mean_of(entry)
            size += 1
            score = nats(base, entry)
            if score > best:
                best, best_sum, single = score, entry, value
    if present < 2:
        return NO_FIT, best_sum
    score, group, chosen = NO_FIT, best_sum, 0
    if present > 2:
        score, group, chosen = _best_prefix(base, tally, size, present)
    if chosen > 1 and present > 3:
        midway = (mean_of(group) + mean_of(base.total - group)) / 2
        for value in range(width):
            entry = below[value + 1] - below[value]
            keys[value] = base.sign * (value_of(entry) - midway * count_of(entry))
        score, group, chosen = _best_prefix(base, tally, size, present)
    if score <= best:
        member[single] = 1
        return best, best_sum
    _mark_set(tally, allowed, member, chosen, 2 * chosen > present)
    return score, group


@inline_kernel
def _mark_set(tally: Tally, allowed: Bytes, member: Bytes, chosen: int, is_most: bool) -> None:
    """A value that these rows lack goes with the many, and so is not named."""
    for value in range(len(member)):
        member[value] = is_most and allowed[value] and tally.below[value + 1] == tally.below[value]
    for index in range(chosen):
        member[tally.order[index]] = 1


@kernel
def best_condition(
    base: Baseline, shape: int, histogram: Ints, allowed: Bytes, tally: Tally, member: Bytes
) -> tuple[float, int]:
    """Marks the best bins of a feature in `member`. Gives their score, and their entries' sum.

    The rows where the feature is unknown count neither way. If no group reaches the minimum
    confidence the best is given all the same, since a further condition may yet lift it there.
    """
    below, width = tally.below, len(member)
    for place in range(width):
        below[place + 1] = below[place] + histogram[place]
    best, group = NO_FIT, integer(0)
    for attempt in range(2 if base.min_confidence > 0 else 1):
        aim = against(base, base.total - histogram[width], 0.0 if attempt else base.min_confidence)
        if shape == RANGE:
            best, group = best_range(aim, below, member)
        elif shape == CYCLE:
            best, group = best_arc(aim, below, member)
        else:
            best, group = best_set(aim, tally, allowed, member)
        if best > 0:
            return best, group
    return NO_FIT, group


@kernel
def log_choices(shape: int, member: Bytes) -> float:
    """About how many conditions like this one the feature offers."""
    width, inside = len(member), 0
    for place in range(width):
        inside += integer(member[place])
    if shape == CYCLE or (shape == RANGE and not member[0] and not member[width - 1]):
        return 2 * math.log(width)
    if shape == RANGE:
        return math.log(2 * (width - 1))
    choices = 0.0
    for index in range(min(inside, width - inside)):
        choices += math.log((width - index) / (index + 1))
    return choices
