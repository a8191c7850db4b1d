"""Which columns may still join a rule, given the scheme and the limits on numeric columns."""

from collections.abc import Sequence

import numpy as np

from narm_core.algorithms.job import Job
from narm_core.arrays import Ints, Mask
from narm_core.templates.space import Role
from narm_core.view.encoded import Span


class Limits:
    def __init__(self, job: Job, roles: Sequence[Role]) -> None:
        self._can_left = np.array([role.can_left for role in roles])
        self._numeric = np.array([role.is_searched for role in roles])
        self.required = np.array([role.required for role in roles])
        self._max_left = job.space.max_left
        self._min_numeric = job.settings.min_numeric or 0
        most = job.settings.max_numeric
        self._max_numeric = len(roles) if most is None else most

    def is_complete(self, spans: Sequence[Span]) -> bool:
        if self._min_numeric == 0 and not self.required.any():
            return True
        return self._owed(self._used(spans))[1] == 0

    def open_columns(self, spans: Sequence[Span], thens: int, depth: int) -> Ints:
        """The last places in If are kept for what the rule still owes. `depth` yields to that."""
        used = self._used(spans)
        wanted, owed = self._owed(used)
        length = len(spans) - thens
        if length + max(owed, 1) > self._max_left:
            return np.zeros(0, np.int64)
        is_open = self._can_left & ~used
        if length + owed >= min(depth, self._max_left):
            is_open &= wanted
        numeric_room = self._max_numeric - np.count_nonzero(self._numeric & (used | self.required))
        if numeric_room <= 0:
            is_open &= ~self._numeric | self.required
        return np.flatnonzero(is_open & (numeric_room >= 0))

    def _used(self, spans: Sequence[Span]) -> Mask:
        used = np.zeros(len(self.required), bool)
        used[[span.column for span in spans]] = True
        return used

    def _owed(self, used: Mask) -> tuple[Mask, int]:
        """The columns that would bring the rule nearer to complete, and how many it needs."""
        missing = self.required & ~used
        short = self._min_numeric - int(np.count_nonzero(self._numeric & (used | missing)))
        wanted = missing | self._numeric if short > 0 else missing
        return wanted, int(np.count_nonzero(missing)) + max(short, 0)
