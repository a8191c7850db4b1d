"""What the sorting or batching of a file explains of its neighbouring rows being alike."""

from typing import NamedTuple

import numpy as np

from narm_core.arrays import Floats, Mask
from narm_core.table.design.glance import Glance
from narm_core.table.design.units import FEWEST_UNITS

_SHORTEST_BATCHES = 5
_MOSTLY = 0.9
_MOST_RETURNS = 4
_TREND_DEGREE = 3
_KOLMOGOROV_99 = 1.63


class Sorting(NamedTuple):
    keys: list[int]
    """Places among the measured columns, the first key first."""
    is_fine: bool
    """Whether the last key sorts the rows one by one, and not into batches."""
    unexplained: Floats
    """The scores, less each batch's mean and its trend along the last key."""


def sorting_of(listed: Glance) -> Sorting:
    scores, keys = listed.scores, list[int]()
    steps, tied = np.diff(scores), np.ones(listed.rows - 1, bool)
    for rising in np.flatnonzero((steps > 0).mean(axis=1) >= _MOSTLY).tolist():
        if _is_steady(listed.measured[rising].values):
            return Sorting([rising], True, scores)
    while (key := _next_key(listed, steps, tied)) is not None:
        keys.append(key)
        if not _makes_batches(steps[key], tied):
            return Sorting(keys, True, detrended(scores, tied, scores[key]))
        tied &= steps[key] == 0
    # It may be sorted by something that is not in it, such as the sum of two of its columns.
    place = np.linspace(-(3**0.5), 3**0.5, listed.rows)
    is_nearly_sorted = not keys and np.abs(scores @ place).max() >= _MOSTLY * listed.rows
    return Sorting(keys, False, detrended(scores, tied, place if is_nearly_sorted else None))


def _is_steady(values: Floats) -> bool:
    """Whether they rise at an even pace, as a clock does and a sorted measure seldom does."""
    behind = np.abs(values - np.linspace(values[0], values[-1], len(values))).max()
    span = values[-1] - values[0]
    # Kolmogorov's test is blind to the tails of a few rows, where a bell curve fits them better.
    is_flat = span <= values.std() * np.sqrt(2 * np.pi * np.e)
    return bool(is_flat and behind <= _KOLMOGOROV_99 * span / np.sqrt(len(values)))


def _next_key(listed: Glance, steps: Floats, tied: Mask) -> int | None:
    """The column that orders the rows which the earlier keys leave tied."""
    rises, falls = (np.count_nonzero(way & tied, axis=1) for way in (steps > 0, steps < 0))
    for place in np.argsort(rises + falls, kind="stable").tolist():
        if changes := rises[place] + falls[place]:
            # It may start again now and then, as where sorted files were joined.
            if max(rises[place], falls[place]) >= _MOSTLY * changes:
                return int(place)
            # Towns or interviewers may come back in a file. A slow yes or no would, too.
            labels = len(listed.measured[place].labels)
            returns = _MOST_RETURNS if tied.all() or labels >= FEWEST_UNITS else min(labels, 1)
            if _is_in_blocks(listed.scores[place], tied, returns):
                return int(place)
    return None


def _makes_batches(steps: Floats, tied: Mask) -> bool:
    return len(steps) >= _SHORTEST_BATCHES * int(np.count_nonzero((steps != 0) | ~tied))


def _is_in_blocks(values: Floats, tied: Mask, blocks: int) -> bool:
    """Whether each value forms at most so many blocks of a batch, on average."""
    if not _makes_batches(np.diff(values), tied):
        return False
    starts = np.flatnonzero(np.append(True, (np.diff(values) != 0) | ~tied))
    batches = np.append(0, np.cumsum(~tied))[starts]
    distinct = len(np.unique(batches + 1j * values[starts]))
    return len(starts) <= distinct * blocks


def detrended(scores: Floats, tied: Mask, along: Floats | None) -> Floats:
    """Less each batch's mean, and less a polynomial in `along` for each batch."""
    starts, batches = np.flatnonzero(np.append(True, ~tied)), np.append(0, np.cumsum(~tied))

    def summed(values: Floats) -> Floats:
        sums: Floats = np.add.reduceat(values, starts, axis=-1)[..., batches]
        return sums

    basis: list[Floats] = []
    for power in range(1 if along is None else _TREND_DEGREE + 1):
        term = np.ones(len(batches)) if along is None else along**power
        for earlier in basis:
            term = term - earlier * summed(term * earlier)
        norm = np.sqrt(summed(np.square(term)))
        basis.append(np.divide(term, norm, out=np.zeros_like(term), where=norm > 1e-6))
        scores = scores - basis[-1] * summed(scores * basis[-1])
    return scores
