"""The rate of a rule's other side along a histogram, where a rare outcome has no visible bar."""

import numpy as np

from narm_core.arrays import Floats
from narm_core.inspecting.spread import Split

_FEWEST_ROWS = 15
_MOST_POINTS = 12


def rates_along(split: Split) -> tuple[Floats, Floats]:
    """Places, counted in bars from the left edge, and the rate at each.

    Neighbouring bars are pooled until they hold enough rows for a rate to mean something.
    """
    enough = max(_FEWEST_ROWS, int(split.rows.sum()) // (2 * _MOST_POINTS))
    pools, pool, held = np.zeros(len(split.rows), int), 0, 0
    for bar, rows in enumerate(split.rows.tolist()):
        pools[bar], held = pool, held + rows
        if held >= enough:
            pool, held = pool + 1, 0
    pools = np.minimum(pools, max(0, pool - 1))
    sizes = np.bincount(pools, split.rows)
    places = np.bincount(pools, split.rows * (np.arange(len(pools)) + 0.5))
    filled = sizes > 0
    return places[filled] / sizes[filled], np.bincount(pools, split.meeting)[filled] / sizes[filled]
