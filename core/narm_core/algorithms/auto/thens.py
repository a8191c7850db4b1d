"""The Then of a group: a class, or a range of a scale."""

from collections.abc import Iterator

import numpy as np
from msgspec import structs

from narm_core.algorithms.auto.bounds import ANYWHERE, Wanted, fitted_range
from narm_core.algorithms.auto.subgroups import SearchSpace, Subgroup
from narm_core.algorithms.auto.sweeps import pack
from narm_core.algorithms.auto.targets import Scale, Target, halves
from narm_core.conditions import Condition
from narm_core.rules.rule import Alternative

_SLACK = 0.03
"""Where a scale is cut is our choice and no estimate, so it may cost this much to be round."""


class Thens:
    def __init__(self, space: SearchSpace, target: Target, is_asked: bool) -> None:
        view = space.view
        self._job, self._is_asked = space.job, is_asked
        self._ranks = view.ranks[target.column] if isinstance(target, Scale) else None
        self._common: tuple[Alternative | None, Alternative]
        if isinstance(target, Scale):
            lower, upper = halves(view.ranks[target.column])
            self._common = (lower,), (upper,)
            self.outcome = target.outcome(view.ranks[target.column], upper)
        else:
            self._common = target.opposite, target.then
            self.outcome = target.outcome(view.table)

    def of(self, group: Subgroup) -> Iterator[Alternative]:
        """The best first. A scale that was asked about keeps one cut, so its rules compare."""
        return map(self._open_ended, self._choices(group))

    def _open_ended(self, then: Alternative) -> Alternative:
        """An open end marks a Then that stands for high or low values, even if it holds but one."""
        if self._ranks is None or not self._is_asked or (bounds := then[0].bounds) is None:
            return then
        if bounds[0] != bounds[1]:
            return then
        is_lowest = bounds[0] == self._ranks.values[0]
        return (structs.replace(then[0], **{"low" if is_lowest else "high": None}),)

    def _choices(self, group: Subgroup) -> Iterator[Alternative]:
        common = self._common[group.sign > 0]
        if common is not None and (self._is_asked or self._ranks is None):
            yield common
        if common is not None and self._ranks is not None:
            levels = len(self._ranks.values)
            then = self._fitted(group, (1, levels) if group.sign > 0 else (0, levels - 1))
            if then is not None and ((then,) != common or not self._is_asked):
                yield (then,)
            if not self._is_asked and (then is None or self._job.min_confidence):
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
        known = self.outcome.known
        entries = np.empty(len(known), np.int64)
        inside = (group.rows - np.count_nonzero(group.rows) / np.count_nonzero(known)) * known
        pack(inside, group.rows, known, entries)
        wanted = Wanted(1.0, self._job.min_support * len(known), 0.0, _SLACK)
        return fitted_range(self._ranks, levels, known, entries, wanted)
