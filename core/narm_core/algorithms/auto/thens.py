"""The Then of a group: a class, or a range of a scale."""

from collections.abc import Iterator

import numpy as np

from narm_core.algorithms.auto.subgroups import SearchSpace, Subgroup
from narm_core.arrays import Mask
from narm_core.conditions import Condition
from narm_core.inference.targets import Target
from narm_core.rules.rule import Alternative
from narm_core.search.bounds import ANYWHERE, Wanted, fitted_range
from narm_core.search.sweeps import pack

_SLACK = 0.03
"""Where a scale is cut is our choice and no estimate, so it may cost this much to be round."""


class Thens:
    def __init__(self, space: SearchSpace, target: Target, known: Mask, is_asked: bool) -> None:
        self._job, self._target, self._known, self._is_asked = space.job, target, known, is_asked
        self._ranks = space.view.ranks[target.columns[0]] if target.is_scale else None

    def of(self, group: Subgroup) -> Iterator[Alternative]:
        """The best first. A scale that was asked about keeps one cut, so its rules compare."""
        common = self._target.then(group.sign)
        is_fixed = self._is_asked or self._ranks is None
        if is_fixed:
            yield common
        if self._ranks is not None and (self._job.min_confidence or not is_fixed):
            levels = len(self._ranks.values)
            then = self._fitted(group, (1, levels) if group.sign > 0 else (0, levels - 1))
            if then is not None and ((then,) != common or not is_fixed):
                yield (then,)
            if not is_fixed and (then is None or self._job.min_confidence):
                yield common

    def band_of(self, group: Subgroup | None) -> Condition | None:
        """The middle range that the group crowds into, if that says more than an open one."""
        then = self._fitted(group, ANYWHERE) if group else None
        if then is None or self._ranks is None:
            return None
        column = self._ranks.column
        return None if then.meets(column, column.values[self._ranks.order[[0, -1]]]).any() else then

    def _fitted(self, group: Subgroup, levels: tuple[int, int]) -> Condition | None:
        """The range of the scale in which the group is commonest."""
        if self._ranks is None:
            return None
        known = self._known
        entries = np.empty(len(known), np.int64)
        inside = (group.rows - np.count_nonzero(group.rows) / np.count_nonzero(known)) * known
        pack(inside, group.rows, known, entries)
        wanted = Wanted(1.0, self._job.min_support * len(known), 0.0, _SLACK)
        return fitted_range(self._ranks, levels, known, entries, wanted)
