"""What the sorting or batching of a file explains of its neighbouring rows being alike."""

import numpy as np

from narm_core.arrays import Floats, Mask
from narm_core.table.design.glance import Glance
from narm_core.table.table import Column

_SHORTEST_BATCHES = 5
_MOSTLY = 0.9
_MOST_RETURNS = 4
_TREND_DEGREE = 3


def unexplained_by_sorting(listed: Glance) -> tuple[Floats, Column | None]:
    """The scores of the columns that are no key, less each batch's mean and trend.

    Also the last key, where that sorts the rows one by one.
    """
    scores, keys = listed.scores, list[int]()
    steps, tied = np.diff(scores), np.ones(listed.rows - 1, bool)
    while (key := _next_key(listed, steps, tied)) is not None:
        keys.append(key)
        if not _makes_batches(steps[key], tied):
            return _detrended(np.delete(scores, keys, 0), tied, scores[key]), listed.measured[key]
        tied &= steps[key] == 0
    return _detrended(np.delete(scores, keys, 0), tied, None), None


def _next_key(listed: Glance, steps: Floats, tied: Mask) -> int | None:
    """The column that orders the rows which the earlier keys leave tied."""
    rises, falls = (np.count_nonzero(way & tied, axis=1) for way in (steps > 0, steps < 0))
    for place in np.argsort(rises + falls, kind="stable").tolist():
        if changes := rises[place] + falls[place]:
            # It may start again now and then, as where sorted files were joined.
            if max(rises[place], falls[place]) >= _MOSTLY * changes:
                return int(place)
            is_named = bool(listed.measured[place].labels) or tied.all()
            if is_named and _is_in_blocks(listed.scores[place], tied):
                return int(place)
    return None


def _makes_batches(steps: Floats, tied: Mask) -> bool:
    return len(steps) >= _SHORTEST_BATCHES * int(np.count_nonzero((steps != 0) | ~tied))


def _is_in_blocks(values: Floats, tied: Mask) -> bool:
    """Whether each value forms one block of a batch. The first key's values may form a few."""
    if not _makes_batches(np.diff(values), tied):
        return False
    starts = np.flatnonzero(np.append(True, (np.diff(values) != 0) | ~tied))
    batches = np.append(0, np.cumsum(~tied))[starts]
    distinct = len(np.unique(batches + 1j * values[starts]))
    return len(starts) <= distinct * (_MOST_RETURNS if tied.all() else 1)


def _detrended(scores: Floats, tied: Mask, along: Floats | None) -> Floats:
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
