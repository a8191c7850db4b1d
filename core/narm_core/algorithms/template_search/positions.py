"""QuantMiner's encoding: a bound is a position in the sorted column, here from 0 to 1."""

import numpy as np

from narm_core.algorithms.randomness import uniform
from narm_core.algorithms.template_search.problem import Axes
from narm_core.algorithms.template_search.real_bounds import set_interval
from narm_core.arrays import Codes, Floats, Words
from narm_core.compiling.kernel import inline_kernel, kernel

_LONG_COLUMN, _LONG_SHIFT = 2**17, 4
"""A long column's table holds every 16th position, so that it stays in the processor's cache."""


def new_level_table(axes: Axes) -> Codes:
    """[column, position >> shift] gives the level at the first such position."""
    known = axes.starts[np.arange(len(axes.levels)), axes.levels].tolist()
    table = np.empty((len(known), 1 + max(rows >> _shift(rows) for rows in known)), np.int32)
    _fill_level_table(axes, table)
    return table


@inline_kernel
def _shift(known: int) -> int:
    return _LONG_SHIFT if known > _LONG_COLUMN else 0


@inline_kernel
def _advance(axes: Axes, column: int, level: int, position: int) -> int:
    """From `level` on to the one at `position`; the position past the end counts as the last."""
    starts, last = axes.starts[column], axes.levels[column] - 1
    while level < last and starts[np.uint64(level + 1)] <= position:
        level += 1
    return level


@kernel
def _fill_level_table(axes: Axes, table: Codes) -> None:
    for column in range(len(table)):
        known, level = axes.starts[column, axes.levels[column]], 0
        for entry in range((known >> _shift(known)) + 1):
            table[column, entry] = level = _advance(axes, column, level, entry << _shift(known))


@kernel
def spread_out(random: Words, members: Floats, min_support: float) -> None:
    """Widths fall evenly from the whole column to the minimum support, at random offsets."""
    for member in range(len(members)):
        width = 1 - (1 - min_support) * member / max(len(members) - 1, 1)
        for column in range(members.shape[1]):
            low = uniform(random) * (1 - width)
            set_interval(members[member], column, low, low + width)


@kernel
def decode(axes: Axes, level_table: Codes, members: Floats, boxes: Codes) -> None:
    for column in range(len(level_table)):
        known, levels = axes.starts[column, axes.levels[column]], level_table[column]
        shift = _shift(known)
        for member in range(len(members)):
            for bound in range(2):
                position = int(members[member, column, bound] * known)
                level = levels[np.uint64(position >> shift)]
                boxes[member, column, bound] = (
                    _advance(axes, column, level, position) if shift else level
                )
