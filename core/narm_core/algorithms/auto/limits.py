"""Which features may take which place in If, given the scheme and the limits on numeric columns."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from narm_core.algorithms.job import Job
from narm_core.arrays import Bytes
from narm_core.rules.rule import RuleKey, columns_of
from narm_core.search.encoded import View


def is_allowed(job: Job, key: RuleKey) -> bool:
    """By the scheme; and a rule that was shortened must still hold enough numeric columns."""
    if not job.space.allows(*key):
        return False
    numeric = sum(job.space.by_name[name].is_searched for name in columns_of(key[0] + key[1]))
    return numeric >= (job.settings.min_numeric or 0)


class Openings(NamedTuple):
    opening: Bytes
    """[place in If, feature]"""
    numeric: Bytes
    numeric_room: int
    owed: int
    """The first places are kept for the required columns, and then for the numeric ones."""


class Limits:
    def __init__(self, job: Job, view: View) -> None:
        self._job = job
        self._places = {role.name: place for place, role in enumerate(view.roles)}
        self._columns = view.grid.columns
        self._required = np.array([role.required for role in view.roles])
        self._numeric_roles = np.array([role.is_searched for role in view.roles])
        self._numeric = np.array([feature.is_numeric for feature in view.features], bool)

    def openings(self, thens: Collection[str], closed: Collection[str], depth: int) -> Openings:
        """For a Then on those columns. `depth` yields to what the user requires."""
        settings, most = self._job.settings, self._job.space.max_left
        in_then, is_closed = self._marked(thens), self._marked([*thens, *closed])
        required = self._required & ~in_then
        numeric_so_far = int(np.count_nonzero(self._numeric_roles & (in_then | required)))
        short = max((settings.min_numeric or 0) - numeric_so_far, 0)
        needed = int(np.count_nonzero(required))
        places = min(max(depth, needed + short), most) if needed + short <= most else 0
        opening = np.tile(~is_closed[self._columns], (places, 1))
        opening[:needed] = required[self._columns]
        opening[needed : needed + short] &= self._numeric
        room = places
        if settings.max_numeric is not None:
            room = settings.max_numeric - int(np.count_nonzero(self._numeric_roles & in_then))
        numeric = self._numeric.view(np.uint8)
        return Openings(opening.view(np.uint8), numeric, room, needed + short)

    def alone(self, thens: Collection[str], closed: Collection[str], name: str) -> Bytes:
        """The opening for an If of one condition on that column; all 0 if there can be none."""
        opening, *_, required = self.openings(thens, closed, 1)
        is_own = self._columns == self._places[name]
        alone: Bytes = (opening[:1] * is_own * (required <= 1)).astype(np.uint8)
        return alone

    def _marked(self, names: Collection[str]) -> np.ndarray:
        marked = np.zeros(len(self._places), bool)
        marked[[self._places[name] for name in names if name in self._places]] = True
        return marked
