"""Numbering the different values of a column, without a sort where they are whole and close."""

import numpy as np

from narm_core.arrays import Ints, is_whole

_GLANCE = 100
_MOST_SPAN = 4
"""Times the number of values. Past it, counting them takes longer than sorting."""


def levels_of(values: np.ndarray) -> tuple[Ints, Ints]:
    """Each value's place among the different ones, rising, and how often each occurs. No NaN."""
    if len(values) and values.dtype.kind != "c" and is_whole(values[:_GLANCE]):
        low, high = values.min(), values.max()
        if float(high) - float(low) < _MOST_SPAN * len(values) and is_whole(values):
            offsets = (values - low).astype(np.int64)
            counts = np.bincount(offsets)
            return (np.cumsum(counts > 0) - 1).take(offsets), counts[counts > 0]
    return np.unique(values, return_inverse=True, return_counts=True)[1:]
