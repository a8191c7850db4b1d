"""Regions of boxes for the exact search, and the highest fitness that a region can hold.

Only values of hits need be bounds: moving a bound inward to the next such value loses no hit, and
makes no objective worse. Those values are a column's stops. A region is [column, LOW or HIGH,
LEAST or MOST]: for each bound, a range of stops.
"""

import math
from typing import NamedTuple

import numpy as np

from narm_core.algorithms.template_search.fitness import narrowness
from narm_core.algorithms.template_search.objectives import (
    FAILING,
    LEVERAGE,
    WEIGHTED,
    Goal,
    leverage,
    rate,
)
from narm_core.algorithms.template_search.problem import CONCLUSION, CONDITION, HITS, Problem
from narm_core.algorithms.weighted import compressed, measure
from narm_core.arrays import Codes, Floats, Ints
from narm_core.compiling.kernel import inline_kernel, kernel
from narm_core.counting.ranks import HIGH, LOW
from narm_core.counting.subset_counts import count_inside
from narm_core.counting.subset_index import SubsetIndex

LEAST, MOST = range(2)


class Tree(NamedTuple):
    """The working space of a depth-first search."""

    stops: Codes
    """[column, stop] gives a level."""
    stop_counts: Ints
    regions: Codes
    """A stack."""
    ceilings: Floats
    """For each region on the stack."""
    box: Codes
    """In levels."""
    current: Codes
    """The box, in stops, that the sweeps are improving."""


def new_tree(problem: Problem) -> Tree:
    starts, levels = problem.subsets.starts[HITS], problem.axes.levels.tolist()
    found = [np.flatnonzero(np.diff(starts[c, : count + 1])) for c, count in enumerate(levels)]
    stops = np.empty((len(found), max(map(len, found))), np.int32)
    for column, column_stops in enumerate(found):
        stops[column, : len(column_stops)] = column_stops
    # Each step down halves one range, and leaves one region waiting.
    depth = 2 * len(found) * stops.shape[1].bit_length() + 2
    return Tree(
        stops,
        np.array([len(column_stops) for column_stops in found], np.int64),
        np.empty((depth, len(found), 2, 2), np.int32),
        np.empty(depth),
        np.empty((len(found), 2), np.int32),
        np.empty((len(found), 2), np.int32),
    )


@inline_kernel
def ceiling(problem: Problem, stops: Codes, region: Codes, box: Codes) -> float:
    """No box of the region is fitter; for a region of one box it is that box's fitness.

    Hits are at most those of the largest box. Exceptions (If without Then) and omissions (Then
    without If) are at least those of the smallest box on one side and the largest on the other.
    """
    goal, index, left, end = problem.goal, problem.subsets, problem.left_columns, len(box)
    fill_box(stops, region, 0, 0, box)
    both = _count(index, HITS, box)
    if both < goal.min_rows:
        return rate(goal, both, both, both, 0.0)
    fill_box(stops, region, 0, left, box)
    exceptions = _count(index, CONDITION, box)
    if left < end:
        exceptions -= _count(index, HITS, box) if left else both
    if goal.objective < LEVERAGE:
        fill_box(stops, region, 0, end, box)
        factor = narrowness(goal.objective, problem.axes, box)
        return rate(goal, both + exceptions, both, both, factor)
    fill_box(stops, region, left, end, box)
    omissions = _count(index, CONCLUSION, box) - (_count(index, HITS, box) if left < end else both)
    fitness = rate(goal, both + exceptions, both + omissions, both, 1.0)
    if 0 < left < end and fitness > FAILING and not is_one_box(region):
        if goal.objective == WEIGHTED:
            fill_box(stops, region, 0, end, box)
            fewest = max(goal.min_rows, _count(index, HITS, box))
            return _ceiling_of_sum(goal, fewest, both, exceptions, omissions)
        # With both sides searched, leverage peaks at this many hits and falls again past it.
        both = min(both, (goal.rows - exceptions - omissions) // 2)
        return leverage(goal, both + exceptions, both + omissions, both)
    return fitness


@kernel
def _ceiling_of_sum(goal: Goal, fewest: int, most: int, exceptions: int, omissions: int) -> float:
    """Each measure at its own best number of hits, which is at an end or at one of three peaks.

    Leverage and the certainty factor peak at the first, lift at the second and gain at the third.
    """
    rows, total, value = float(goal.rows), float(goal.total), 0.0
    most = min(most, goal.rows - exceptions - omissions)
    peaks = (
        (rows - exceptions - omissions) / 2,
        math.sqrt(float(exceptions) * omissions),
        math.sqrt(exceptions * rows) - exceptions,
        0.0,
        rows,
    )
    for term in range(len(goal.terms.codes)):
        code, highest = goal.terms.codes[term], -np.inf
        for peak in peaks:
            both = min(max(peak, fewest), most)
            given, then = both + exceptions, both + omissions
            highest = max(highest, measure(code, rows, given, then, both, total))
        value += goal.terms.weights[term] * highest
    return compressed(value)


@kernel
def _count(index: SubsetIndex, subset: int, box: Codes) -> int:
    """Compiled once, however often it is called."""
    return count_inside(index, subset, box)


@inline_kernel
def fill_box(stops: Codes, region: Codes, first: int, end: int, box: Codes) -> None:
    """The region's smallest intervals from column `first` to `end`, its largest elsewhere."""
    for column in range(len(box)):
        smallest = int(first <= column < end)
        box[column, LOW] = stops[column, region[column, LOW, smallest]]
        box[column, HIGH] = stops[column, region[column, HIGH, MOST - smallest]]


@inline_kernel
def is_one_box(region: Codes) -> bool:
    for column in range(len(region)):
        for bound in range(2):
            if region[column, bound, LEAST] < region[column, bound, MOST]:
                return False
    return True


@inline_kernel
def split(region: Codes, other: Codes) -> None:
    """Halve the widest range: `region` keeps the lower half, and `other` gets the upper."""
    widest = column = bound = 0
    for c in range(len(region)):
        for b in range(2):
            least, most = region[c, b, LEAST], region[c, b, MOST]
            other[c, b, LEAST], other[c, b, MOST] = least, most
            if most - least > widest:
                widest, column, bound = most - least, c, b
    middle = region[column, bound, LEAST] + widest // 2
    region[column, bound, MOST], other[column, bound, LEAST] = middle, middle + 1
    # No low bound can pass the last high one, and no high bound precede the first low one.
    region[column, LOW, MOST] = min(region[column, LOW, MOST], region[column, HIGH, MOST])
    other[column, HIGH, LEAST] = max(other[column, HIGH, LEAST], other[column, LOW, LEAST])


@inline_kernel
def swap(region: Codes, other: Codes) -> None:
    for c in range(len(region)):
        for b in range(2):
            for end in range(2):
                region[c, b, end], other[c, b, end] = other[c, b, end], region[c, b, end]
