"""The sums that the tests on two series need, each from one compiled pass over the rows.

A search judges thousands of rules, and in numpy these took most of its time.
"""

import math
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Floats, Ints, Mask
from narm_core.compiling.kernel import inline_kernel, kernel

FEWEST_STRETCHES = 32
AA, AY, YY, PAIRS = range(4)


class Timeline(NamedTuple):
    """A table's rows, unit by unit in order of time."""

    order: Ints
    points: Ints
    """For the rows in that order, a number that changes with the unit or the time."""
    units: Ints
    """For the rows in that order."""


class ScaleSums(NamedTuple):
    """Of the Haar contrasts of a group (a) and of an outcome with variance 1 (y).

    Rows at one point in time have no order, and their differences count as the fastest scale.
    """

    points: int
    by_scale: Floats
    """[AA to PAIRS, scale]"""
    by_stretch: Floats
    """[AA or AY, scale, stretch of time]"""


def scale_sums(line: Timeline, rows: Mask, group: Mask, outcome: Floats) -> ScaleSums:
    size = len(rows)
    by_scale = np.zeros((4, size.bit_length() + 2))
    by_stretch = np.zeros((2, by_scale.shape[1], max(FEWEST_STRETCHES, math.isqrt(size))))
    arrays = _plain(rows, bool), _plain(group, bool), _plain(outcome, np.float64)
    points, scales = sum_scales(*line[:2], *arrays, np.empty((size + 1, 3)), by_scale, by_stretch)
    stretches = max(2, min(points, max(FEWEST_STRETCHES, math.isqrt(points))))
    return ScaleSums(points, by_scale[:, :scales], by_stretch[:, :scales, :stretches])


def bend_sums(line: Timeline, rows: Mask, one: Floats, other: Floats) -> tuple[Floats, float]:
    """The products of two series' second differences: by stretch of time, and their squares' sum.

    There are no stretches where the points in time are few.
    """
    sums = np.zeros(max(FEWEST_STRETCHES, math.isqrt(len(rows))))
    arrays = _plain(rows, bool), _plain(one, np.float64), _plain(other, np.float64)
    stretches, squares = sum_bends(*line, *arrays, sums)
    return sums[:stretches], squares


def _plain(values: np.ndarray, dtype: type) -> np.ndarray:
    """A kernel would compile again for an array that is read-only or strided."""
    return values if values.dtype == dtype and values.flags.carray else np.array(values, dtype)


@inline_kernel
def _stretches(points: int) -> int:
    return min(points, max(FEWEST_STRETCHES, int(math.sqrt(points))))


@inline_kernel
def _add(
    by_scale: Floats, by_stretch: Floats, scale: int, stretch: int, sums: tuple[float, ...]
) -> None:
    by_stretch[AA, scale, stretch] += sums[AA]
    by_stretch[AY, scale, stretch] += sums[AY]
    for kind in range(len(sums)):
        by_scale[kind, scale] += sums[kind]


@kernel
def _sum_ties(
    order: Ints,
    points: Ints,
    sides: tuple[Mask, Mask, Floats],
    standard: tuple[float, float],
    running: Floats,
    by_scale: Floats,
    by_stretch: Floats,
) -> None:
    (rows, group, outcome), (mean, unit), count = sides, standard, len(running) - 1
    point, last, aa, ay, yy, tied = 0, -1, 0.0, 0.0, 0.0, 0.0
    for place in range(len(order)):
        row = np.uint64(order[place])
        if rows[row]:
            point, last = point + (points[place] != last), points[place]
            n = running[point, 0] - running[point - 1, 0]
            if n > 1:
                a = group[row] - (running[point, 1] - running[point - 1, 1]) / n
                y = outcome[row] - mean - (running[point, 2] - running[point - 1, 2]) / n
                aa, ay, yy, tied = aa + a * a, ay + a * y * unit, yy + (y * unit) ** 2, tied + 1
                if tied == n:
                    stretch = (point - 1) * _stretches(count) // count
                    _add(by_scale, by_stretch, 0, stretch, (aa, ay, yy, n - 1))
                    aa = ay = yy = tied = 0.0


@kernel
def sum_scales(
    order: Ints,
    points: Ints,
    rows: Mask,
    group: Mask,
    outcome: Floats,
    running: Floats,
    by_scale: Floats,
    by_stretch: Floats,
) -> tuple[int, int]:
    """Gives the points in time and the scales. `running` is room for the rows, a and y so far."""
    size, count, last, total = 0, 0, -1, 0.0
    for place in range(len(order)):
        row = np.uint64(order[place])
        if rows[row]:
            size, count, last = size + 1, count + (points[place] != last), points[place]
            total += outcome[row]
    if size < 2:
        return count, 0
    mean, stretches, has_ties = total / size, _stretches(count), count < size
    point, last = 0, -1
    n = a = y = energy = 0.0
    running[0, 0] = running[0, 1] = running[0, 2] = 0.0
    for place in range(len(order)):
        row = np.uint64(order[place])
        if rows[row]:
            point, last, value = point + (points[place] != last), points[place], outcome[row] - mean
            n, a, y, energy = n + 1, a + group[row], y + value, energy + value * value
            at = np.uint64(point)
            running[at, 0], running[at, 1], running[at, 2] = n, a, y
    unit = math.sqrt(size / energy) if energy > 0 else 1.0
    if has_ties:
        sides = rows, group, outcome
        _sum_ties(order, points, sides, (mean, unit), running[: count + 1], by_scale, by_stretch)
    scale, half = int(has_ties), 1
    by_scale[PAIRS, scale] = count < 2
    while half < count:
        middle = half
        for stretch in range(stretches):
            aa = ay = yy = pairs = 0.0
            while middle * stretches < (stretch + 1) * count:
                first, end = np.uint64(middle - half), np.uint64(min(middle + half, count))
                at = np.uint64(middle)
                early, late = running[at, 0] - running[first, 0], running[end, 0] - running[at, 0]
                a = (running[at, 1] - running[first, 1]) * late
                a -= (running[end, 1] - running[at, 1]) * early
                y = (running[at, 2] - running[first, 2]) * late
                y = (y - (running[end, 2] - running[at, 2]) * early) * unit
                weight = 1 / (early * late * (early + late))
                aa, ay, yy = aa + a * a * weight, ay + a * y * weight, yy + y * y * weight
                pairs, middle = pairs + 1, middle + 2 * half
            _add(by_scale, by_stretch, scale, stretch, (aa, ay, yy, pairs))
        scale, half = scale + 1, 2 * half
    return count, scale + (count < 2)


@kernel
def sum_bends(
    order: Ints, points: Ints, units: Ints, rows: Mask, one: Floats, other: Floats, sums: Floats
) -> tuple[int, float]:
    count, last = 0, -1
    for place in range(len(order)):
        if rows[np.uint64(order[place])]:
            count, last = count + (points[place] != last), points[place]
    if count < FEWEST_STRETCHES:
        return 0, 0.0
    stretches, stretch, point, place, squares = _stretches(count - 2), 0, 0, 0, 0.0
    before = earlier = (0.0, 0.0, np.int64(-1))
    while place < len(order):
        first, n, a, y = place, 0.0, 0.0, 0.0
        while place < len(order) and points[place] == points[first]:
            row = np.uint64(order[place])
            if rows[row]:
                n, a, y = n + 1, a + one[row], y + other[row]
            place += 1
        if n:
            a, y = (a / n, y / n) if n > 1 else (a, y)
            if point >= 2 and units[first] == earlier[2]:
                while (point - 2) * stretches >= (stretch + 1) * (count - 2):
                    stretch += 1
                term = (a - 2 * before[0] + earlier[0]) * (y - 2 * before[1] + earlier[1])
                sums[stretch] += term
                squares += term * term
            earlier, before, point = before, (a, y, units[first]), point + 1
    return stretches, squares
