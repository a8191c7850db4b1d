"""The rows of a table as evidence: without their copies, and with their drift."""

import numpy as np

from narm_core.counting.ranks import RankCache
from narm_core.evidence import wording
from narm_core.evidence.drift import Drift
from narm_core.evidence.repeats import original_rows
from narm_core.table.table import Table
from narm_core.view.rowsets import RowSet, RowSets, row_set

_MANY_COPIES = 0.15


class Witnesses:
    def __init__(self, table: Table, ranks: RankCache) -> None:
        self._whole = table
        originals = original_rows(table)
        self.copies = 0 if originals is None else table.rows - int(np.count_nonzero(originals))
        if originals is not None and self._has_many_copies:
            # Copies that follow their original look like drift, and must not be charged twice.
            table, originals = table.take(originals), None
            ranks = RankCache(table)
        self.sets = RowSets(table, ranks)
        self.rows: RowSet = self.sets.everything if originals is None else row_set(originals)
        self.drift = Drift(table, ranks)

    @property
    def _has_many_copies(self) -> bool:
        return self.copies > _MANY_COPIES * self._whole.rows

    @property
    def notes(self) -> tuple[str, ...]:
        notes = []
        if self._has_many_copies:
            notes.append(wording.copies_note(self.copies, self._whole.rows))
        if drifting := [name for name in self._whole.by_name if name in self.drift.drifting]:
            notes.append(wording.drift_note(drifting))
        return tuple(notes)
