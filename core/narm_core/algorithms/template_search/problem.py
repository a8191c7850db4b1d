"""One box to optimise, in the form that kernels take."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from narm_core.algorithms.template_search.objectives import Goal
from narm_core.arrays import Codes, Floats, Ints, Mask
from narm_core.compiling.kernel import inline_kernel, kernel
from narm_core.counting.ranks import Ranks
from narm_core.counting.scratch import Scratch
from narm_core.counting.subset_index import Subset, SubsetIndex, index_subsets
from narm_core.stopping import Stop

HITS, CONDITION, CONCLUSION = range(3)


class Axes(NamedTuple):
    """The columns whose bounds are searched, those of If first. Rows are padded to one length."""

    levels: Ints
    """[column] gives its number of levels."""
    scaled: Floats
    """[column, level] gives the value, on a scale where the column runs from 0 to 1."""
    starts: Codes
    """[column, level] gives how many known rows sort below the level."""


class Problem(NamedTuple):
    goal: Goal
    left_columns: int
    axes: Axes
    subsets: SubsetIndex
    """HITS are the rows that meet what is fixed on both sides, CONDITION and CONCLUSION those
    that meet it on one. Where Then has no searched column, CONDITION leaves the hits out."""


def pose(
    goal: Goal,
    left: Mask,
    right: Mask,
    columns: Sequence[Ranks],
    left_columns: int,
    stop: Stop,
    scratch: Scratch,
) -> Problem:
    """`left` and `right` are the judged rows that meet what is fixed on each side."""
    end = len(columns)
    subsets = (
        Subset(left & right, range(end)),
        Subset(left if left_columns < end else left & ~right, range(left_columns)),
        Subset(right, range(left_columns, end) if goal.needs_consequent else range(0)),
    )
    index = index_subsets(columns, subsets, stop, scratch)
    return Problem(goal, left_columns, _axes(columns, scratch), index)


def _axes(columns: Sequence[Ranks], scratch: Scratch) -> Axes:
    levels = [len(ranks.values) for ranks in columns]
    scaled = scratch.empty("scaled", (len(columns), max(levels)), np.float64)
    starts = scratch.empty("axes", (len(columns), max(levels) + 1), np.int32)
    for column, (ranks, count) in enumerate(zip(columns, levels, strict=True)):
        _scale(ranks.values, scaled[column])
        starts[column, : count + 1] = ranks.starts
    return Axes(np.array(levels, np.int64), scaled, starts)


@kernel
def _scale(values: Floats, scaled: Floats) -> None:
    least, greatest = values[0], values[-1]
    for level in range(len(values)):
        scaled[level] = share_of_range(least, greatest, least, values[level])


@inline_kernel
def share_of_range(least: float, greatest: float, low: float, high: float) -> float:
    """The width from `low` to `high` as a part of that from `least` to `greatest`."""
    return float((high - low) / (greatest - least))
