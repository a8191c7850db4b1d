"""Auto's kernels. Each step holds all conditions but one still, and sweeps the bounds of that one.

A rule is an array of spans, [condition, (column, low level, high level)], those of Then first.
"""

import math
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Bytes, Codes, Floats, Ints
from narm_core.compiling.kernel import inline_kernel, kernel
from narm_core.compiling.primitives import is_set
from narm_core.rules.thresholds import ROUNDING_SLACK
from narm_core.view.encoded import Grid

WHOLE, SHARP, BROAD = range(3)
"""Likelihood ratio against all other rows; likelihood ratio against a given rate; leverage."""
MISSES, OUTSIDE, IGNORED = 1, 2, 4
SPENT, ALLOWED, VISITED = range(3)
SCORE, EVIDENCE, LOW, HIGH = range(4)
NO_FIT = -1e18

_ALL_PAIRS_UP_TO = 40
_ROUNDS = 4
_SECOND_BOUND_NATS = 3.0
_SECOND_BOUND_SHARE = 0.015


class Goal(NamedTuple):
    kind: int
    min_hits: int
    min_confidence: float
    rate: float = 0.0
    """The confidence that a SHARP rule must beat."""
    anchored: bool = False
    """Whether each condition keeps its middle row, and so cannot leap to a rival rule's place."""


class Scratch(NamedTuple):
    """One thread's working space."""

    left_out: Bytes
    """IGNORED for the rows that the search is to pass over."""
    states: Bytes
    rows: Codes
    misses: Bytes
    histogram: Codes
    points: Codes
    """The levels that occur among `rows`."""
    rows_below: Codes
    hits_below: Codes
    meter: Ints
    """Candidates SPENT and ALLOWED, and cells VISITED."""
    stop: Bytes


def new_scratch(grid: Grid, allowed: int, stop: Bytes) -> Scratch:
    rows, width = grid.levels.shape[1], int(grid.widths.max()) + 1
    return Scratch(
        np.zeros(rows, np.uint8),
        np.empty(rows, np.uint8),
        np.empty(rows, np.int32),
        np.empty(rows, np.uint8),
        np.empty(2 * width, np.int32),
        np.empty(width, np.int32),
        np.zeros(width, np.int32),
        np.zeros(width, np.int32),
        np.array([0, allowed, 0], np.int64),
        stop,
    )


@kernel
def gather(
    levels: Codes, spans: Codes, thens: int, loose: int, scratch: Scratch
) -> tuple[int, int, int]:
    """List the rows that meet the side of span `loose` without it, and whether they miss the other.

    Gives their number, the rows known in all the columns, and those that meet the other side.
    """
    states, rows, misses, left_out = scratch.states, scratch.rows, scratch.misses, scratch.left_out
    for row in range(len(states)):
        states[row] = left_out[row]
    for span in range(len(spans)):
        column, low, high = levels[spans[span, 0]], spans[span, 1], spans[span, 2]
        mark = np.uint8(OUTSIDE if (span < thens) == (loose < thens) else MISSES)
        mark = np.uint8(0) if span == loose else mark
        for row in range(len(states)):
            level = column[row]
            state = mark if (level < low) | (level > high) else np.uint8(0)
            states[row] |= np.uint8(IGNORED) if level < 0 else state
    known = outcomes = 0
    for row in range(len(states)):
        known += states[row] < IGNORED
        outcomes += (states[row] & (IGNORED | MISSES)) == 0
    count = 0
    for row in range(len(states)):
        rows[np.uint64(count)] = row
        misses[np.uint64(count)] = states[row]
        count += states[row] < OUTSIDE
    scratch.meter[VISITED] += 2 * len(states)
    return count, known, outcomes


@kernel
def tally(column: Codes, width: int, count: int, scratch: Scratch) -> int:
    """Running totals of the gathered rows over a column's levels. Gives the number of points."""
    histogram, rows, misses = scratch.histogram, scratch.rows, scratch.misses
    for cell in range(2 * width + 2):
        histogram[cell] = 0
    for index in range(count):
        histogram[np.uint64(2 * column[np.uint32(rows[index])] + 2 + misses[index])] += 1
    points = rows_so_far = hits_so_far = 0
    for level in range(width):
        hits = histogram[np.uint64(2 * level + 2)]
        here = hits + histogram[np.uint64(2 * level + 3)]
        rows_so_far += here
        hits_so_far += hits
        scratch.points[np.uint64(points)] = level
        scratch.rows_below[np.uint64(points + 1)] = rows_so_far
        scratch.hits_below[np.uint64(points + 1)] = hits_so_far
        points += here > 0
    scratch.meter[VISITED] += count + width
    return points


@inline_kernel
def _whole(number: int) -> int:
    """One type for constants and array items, so that a kernel that takes them compiles once."""
    return int(np.int64(number))


@inline_kernel
def _information(x_log_x: Floats, rows: int, hits: int) -> float:
    return float(
        x_log_x[np.uint64(rows)] - x_log_x[np.uint64(hits)] - x_log_x[np.uint64(rows - hits)]
    )


@inline_kernel
def _evidence(x_log_x: Floats, rows: int, hits: int, all_rows: int, all_hits: int) -> float:
    """The log likelihood ratio of some rows having more hits than the rest."""
    if hits * all_rows <= rows * all_hits:
        return 0.0
    return (
        _information(x_log_x, all_rows, all_hits)
        - _information(x_log_x, rows, hits)
        - _information(x_log_x, all_rows - rows, all_hits - hits)
    )


@inline_kernel
def _score(goal: Goal, x_log_x: Floats, rows: int, hits: int, against: tuple[int, int]) -> float:
    """Below the thresholds it is negative, and the higher the nearer they are."""
    all_rows, all_hits = against
    if hits * all_rows <= rows * all_hits or hits <= goal.rate * rows:
        return NO_FIT
    unconfident = goal.min_confidence * rows * ROUNDING_SLACK - hits
    if hits < goal.min_hits or unconfident > 0:
        return -max(unconfident, 0.0) - max(goal.min_hits - hits, 0)
    if goal.kind == WHOLE:
        return _evidence(x_log_x, rows, hits, all_rows, all_hits)
    if goal.kind == BROAD:
        return hits - rows * all_hits / all_rows
    at_rate = hits * math.log(goal.rate) + (rows - hits) * math.log(1 - goal.rate)
    return -at_rate - _information(x_log_x, rows, hits)


@inline_kernel
def _between(scratch: Scratch, start: int, end: int) -> tuple[int, int]:
    """The rows and the hits from one point up to another, which is left out."""
    first, last = np.uint64(start), np.uint64(end)
    rows = scratch.rows_below[last] - scratch.rows_below[first]
    return rows, scratch.hits_below[last] - scratch.hits_below[first]


@kernel
def best_stretch(
    goal: Goal,
    x_log_x: Floats,
    scratch: Scratch,
    against: tuple[int, int],
    starts: tuple[int, int],
    ends: tuple[int, int],
) -> tuple[float, int, int]:
    """The best score, start and end, with each of the two in its half-open range of points."""
    best, best_start, best_end = NO_FIT, starts[0], ends[0]
    for start in range(starts[0], starts[1]):
        first_end = max(ends[0], start + 1)
        candidates = max(ends[1] - first_end, 0)
        if scratch.meter[SPENT] + candidates > scratch.meter[ALLOWED]:
            break
        scratch.meter[SPENT] += candidates
        for end in range(first_end, ends[1]):
            rows, hits = _between(scratch, start, end)
            score = _score(goal, x_log_x, rows, hits, against)
            if score > best:
                best, best_start, best_end = score, start, end
    return best, best_start, best_end


@kernel
def stretch_evidence(
    x_log_x: Floats, scratch: Scratch, inner: tuple[int, int], outer: tuple[int, int]
) -> float:
    rows, hits = _between(scratch, inner[0], inner[1])
    all_rows, all_hits = _between(scratch, outer[0], outer[1])
    return _evidence(x_log_x, rows, hits, all_rows, all_hits)


@kernel
def best_condition(
    grid: Grid,
    column: int,
    goal: Goal,
    scratch: Scratch,
    against: tuple[int, int],
    now: tuple[int, int, int],
) -> tuple[float, int, int]:
    """The best value or interval of a tallied column. `now` is (start, end, points).

    An interval gets a second bound only if each bound cuts off significantly worse rows.
    """
    table, (start, end, points) = grid.x_log_x, now
    zero = _whole(0)
    best = (NO_FIT, start, end)
    is_anchored = goal.anchored and start < end
    if grid.first_item[column] >= 0:
        for point in range(start if is_anchored else zero, end if is_anchored else points):
            if grid.item_allowed[grid.first_item[column] + scratch.points[point]]:
                item = best_stretch(
                    goal, table, scratch, against, (point, point + 1), (point + 1, point + 2)
                )
                best = item if item[0] > best[0] else best
        return best
    starts = ends = (zero + 1, points)
    if is_anchored:
        after_middle = (start + end + 1) // 2
        starts, ends = (zero + 1, after_middle), (after_middle, points)
    best = best_stretch(goal, table, scratch, against, (zero, zero + 1), ends)
    upper = best_stretch(goal, table, scratch, against, starts, (points, points + 1))
    best = upper if upper[0] > best[0] else best
    if points <= _ALL_PAIRS_UP_TO:
        band = best_stretch(goal, table, scratch, against, starts, ends)
    elif start > 0:
        band = best_stretch(goal, table, scratch, against, (start, start + 1), ends)
        band = best_stretch(goal, table, scratch, against, starts, (band[2], band[2] + 1))
    else:
        band = best_stretch(goal, table, scratch, against, starts, (end, end + 1))
        band = best_stretch(goal, table, scratch, against, (band[1], band[1] + 1), ends)
    if band[0] <= best[0]:
        return best
    stretch = (band[1], band[2])
    weaker_bound = min(
        stretch_evidence(table, scratch, stretch, (zero, band[2])),
        stretch_evidence(table, scratch, stretch, (band[1], points)),
    )
    needed = max(
        math.log(scratch.rows_below[points]) + _SECOND_BOUND_NATS,
        _SECOND_BOUND_SHARE * stretch_evidence(table, scratch, stretch, (zero, points)),
    )
    return band if weaker_bound >= needed or best[0] < 0 else best


@kernel
def propose(
    fine: Grid,
    coarse: Grid,
    spans: Codes,
    thens: int,
    columns: Ints,
    goal: Goal,
    scratch: Scratch,
    proposals: Floats,
) -> None:
    """For each column, the best condition to add to If, in the levels of the coarse grid.

    Its SCORE is that of the longer rule; its EVIDENCE is within the rows of the shorter one.
    """
    zero = _whole(0)
    count, known, outcomes = gather(fine.levels, spans, thens, len(spans), scratch)
    for index in range(len(columns)):
        if is_set(scratch.stop):
            return
        column = columns[index]
        points = tally(coarse.levels[column], _whole(coarse.widths[column]), count, scratch)
        parent = _between(scratch, zero, points)
        whole = (known - count + parent[0], outcomes - scratch.histogram[0])
        against = whole if goal.kind == BROAD else parent
        score, start, end = best_condition(
            coarse, column, goal, scratch, against, (zero, points, points)
        )
        if score > NO_FIT:
            rows, hits = _between(scratch, start, end)
            proposal = proposals[index]
            proposal[SCORE] = _score(goal, fine.x_log_x, rows, hits, whole)
            proposal[EVIDENCE] = stretch_evidence(
                fine.x_log_x, scratch, (start, end), (zero, points)
            )
            proposal[LOW], proposal[HIGH] = _levels(coarse, column, scratch, start, end, points)


@inline_kernel
def _levels(
    grid: Grid, column: int, scratch: Scratch, start: int, end: int, points: int
) -> tuple[int, int]:
    """A bound that cuts off none of the gathered rows is opened."""
    takes_intervals = grid.first_item[column] < 0
    low = 0 if takes_intervals and start == 0 else scratch.points[start]
    high = grid.widths[column] - 1 if takes_intervals and end == points else scratch.points[end - 1]
    return low, high


@kernel
def refit(
    grid: Grid,
    spans: Codes,
    thens: int,
    first: int,
    goal: Goal,
    scratch: Scratch,
    evidence: Floats,
) -> tuple[int, int, int, int]:
    """Move the spans from `first` on, last first, until none can do better.

    Gives rows, if, then and both, and fills in each span's evidence given the others.
    """
    zero = _whole(0)
    counts = (zero, zero, zero, zero)
    loose, settled = len(spans), 0
    for _ in range(_ROUNDS * len(spans)):
        loose = loose - 1 if loose > first else len(spans) - 1
        column = _whole(spans[loose, 0])
        count, known, outcomes = gather(grid.levels, spans, thens, loose, scratch)
        points = tally(grid.levels[column], _whole(grid.widths[column]), count, scratch)
        start = end = zero
        for point in range(points):
            start += scratch.points[point] < spans[loose, 1]
            end += scratch.points[point] <= spans[loose, 2]
        settled += 1
        # Bounds of Then are fitted like those of If, where the confidence runs the other way.
        confidence = goal.min_confidence if loose >= thens else 0.0
        aim = Goal(goal.kind, goal.min_hits, confidence, goal.rate, goal.anchored)
        best = best_condition(grid, column, aim, scratch, (known, outcomes), (start, end, points))
        if best[0] > NO_FIT and (best[1] != start or best[2] != end):
            start, end, settled = best[1], best[2], 1
        if start < end:
            spans[loose, 1], spans[loose, 2] = _levels(grid, column, scratch, start, end, points)
        evidence[loose] = stretch_evidence(grid.x_log_x, scratch, (start, end), (zero, points))
        rows, hits = _between(scratch, start, end)
        counts = (known, rows, outcomes, hits) if loose >= thens else (known, outcomes, rows, hits)
        if settled >= len(spans) - first or is_set(scratch.stop):
            break
    return counts
