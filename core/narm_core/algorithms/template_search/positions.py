"""QuantMiner's encoding: a bound is a position in the sorted column, here from 0 to 1."""

import numpy as np

from narm_core.algorithms.randomness import uniform
from narm_core.algorithms.template_search.problem import Axes
from narm_core.algorithms.template_search.real_bounds import set_interval
from narm_core.arrays import Codes, Floats, Words
from narm_core.compiling.kernel import kernel


def new_level_table(axes: Axes, rows: int) -> Codes:
    """[column, position] gives the level there; the position past the end counts as the last."""
    table = np.empty((len(axes.levels), rows + 1), np.int32)
    _fill_level_table(axes, table)
    return table


@kernel
def _fill_level_table(axes: Axes, table: Codes) -> None:
    for column in range(len(table)):
        starts = axes.starts[column]
        for level in range(axes.levels[column]):
            for position in range(starts[level], starts[level + 1] + 1):
                table[column, position] = level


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
        for member in range(len(members)):
            for bound in range(2):
                position = np.uint64(int(members[member, column, bound] * known))
                boxes[member, column, bound] = levels[position]
