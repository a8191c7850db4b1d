"""Some of the rows of a long table, drawn alike on every run."""

import numpy as np

from narm_core.arrays import Ints, Mask


def spaced_rows(rows: Mask, most: int) -> Ints:
    """At most so many of the rows, in order."""
    positions = np.flatnonzero(rows)
    if len(positions) <= most:
        return positions
    return np.sort(np.random.default_rng(0).choice(positions, most, replace=False, shuffle=False))
