"""The nearest range on a fixed grid of quantiles, which is finer for ranges of fewer rows.

Neighbouring bounds are nearly the same test, so testing the grid's range needs a far smaller
correction than counting every bound (Walther, Annals of Statistics 38, 2010).
"""

from math import ceil, floor, log, log2

import numpy as np
from msgspec import structs

from narm_core.conditions import Condition
from narm_core.counting.ranks import Ranks

FEWEST_LEVELS = 32
"""A column with fewer values is its own grid."""

_STEPS = 4
"""Between one size of range and twice that size."""


def on_the_grid(condition: Condition, ranks: Ranks) -> tuple[Condition, float]:
    """For a condition with bounds: the grid's, and the log of the choices that it is one of."""
    values, starts, rows = ranks.values, ranks.starts, int(ranks.starts[-1])
    low, high = condition.bounds or (None, None)
    first = 0 if low is None else int(starts[values.searchsorted(low)])
    end = rows if high is None else int(starts[values.searchsorted(high, "right")])
    is_closed = first > 0 and end < rows
    size = end - first if is_closed else min(end - first, rows - end + first)
    octave = floor(log2(rows / max(size, 1)))
    step = rows / 2 ** (octave + 1) / _STEPS

    def level_at(place: int) -> int:
        wanted = min(round(place / step) * step, rows)
        # For a key of another type, numpy would convert all of `starts`.
        level = max(1, int(starts.searchsorted(np.int32(ceil(wanted)))))
        return level - int(wanted - starts[level - 1] <= starts[level] - wanted)

    lowest = min(level_at(first), len(values) - 1)
    highest = max(level_at(end) - 1, lowest)
    moved = structs.replace(condition, low=float(values[lowest]), high=float(values[highest]))
    # Half the share goes to the open ranges. Each half is shared among the octaves as 1/2, 1/6…
    rank = octave + is_closed
    places = rows / step if is_closed else 4
    return moved, log(2 * rank * (rank + 1) * (_STEPS + 1) * places)
