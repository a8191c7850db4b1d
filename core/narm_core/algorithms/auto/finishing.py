"""From a fit on the sample to a rule on the table: exact bounds, short numbers, counts, verdict."""

from functools import cached_property

import numpy as np
from msgspec import structs

from narm_core.algorithms.auto.bounds import shortened
from narm_core.algorithms.auto.fitting import Fit, fit
from narm_core.algorithms.auto.sweeps import SPENT, new_scratch
from narm_core.algorithms.job import Job
from narm_core.conditions import Condition
from narm_core.counting.ranks import RankCache
from narm_core.evidence.judge import Judge
from narm_core.rules.rule import Alternative, Rule, RuleKey
from narm_core.rules.thresholds import meets, min_rows
from narm_core.table.table import Table
from narm_core.view.encoded import View
from narm_core.view.rowsets import RowSets

_MOST_POLISHED_ROWS = 1_000_000
_SAFETY = 1.005
"""Thresholds are raised by this factor where even the polish sees only some of the rows."""


class Finisher:
    def __init__(self, job: Job, sample: View, candidates: int) -> None:
        self.judge = Judge(job.space, job.ranks)
        self.evaluations = 0
        self._job = job
        self._sample = sample
        self._candidates = candidates
        self._sets = RowSets(job.table, job.ranks)
        self._places = {name: place for place, name in enumerate(job.table.by_name)}

    def rough(self, found: Fit) -> RuleKey:
        """With the bounds that the sample gave."""
        return self._key([self._sample.condition(span) for span in found.spans], found.thens)

    def finished(self, found: Fit, polish: bool) -> Rule | None:
        """None after a stop, and where `judged` gives none."""
        job = self._job
        is_sampled = self._sample.rows < job.table.rows
        (left,), (right,) = self._polished(found) if polish and is_sampled else self.rough(found)
        if job.stop.requested:
            return None
        antecedent = (shortened(job.space, job.ranks, left, right),)
        consequent = (shortened(job.space, job.ranks, right, left),)
        return self.judged((antecedent, consequent))

    def judged(self, key: RuleKey) -> Rule | None:
        """Counted on the whole table; None if it misses the thresholds or the scheme."""
        job, (antecedent, consequent) = self._job, key
        rule = Rule(*key, self._sets.counts(*key))
        if not meets(rule.counts, job.min_support, job.min_confidence):
            return None
        if not job.space.allows(antecedent, consequent):
            return None
        return structs.replace(rule, evidence=self.judge.evidence(rule))

    def _key(self, conditions: list[Condition], thens: int) -> RuleKey:
        return (self._in_table_order(conditions[thens:]),), (
            self._in_table_order(conditions[:thens]),
        )

    def _in_table_order(self, conditions: list[Condition]) -> Alternative:
        return tuple(sorted(conditions, key=lambda condition: self._places[condition.column]))

    @cached_property
    def _polishing_rows(self) -> tuple[Table, RankCache]:
        table = self._job.table
        if table.rows <= _MOST_POLISHED_ROWS:
            return table, self._job.ranks
        table = table.take(
            np.random.default_rng(0).random(table.rows) < _MOST_POLISHED_ROWS / table.rows
        )
        return table, RankCache(table)

    def _polished(self, found: Fit) -> RuleKey:
        """Fitted again, from where the sample left it, to far more rows."""
        job, rough = self._job, self._sample
        fine = View([rough.roles[span.column] for span in found.spans], *self._polishing_rows)
        for role in fine.roles:
            # Ranking a long column takes a while, so Stop is heeded between them.
            if job.stop.requested:
                return self.rough(found)
            fine.width(role)
        spans = tuple(fine.span(i, rough.condition(span)) for i, span in enumerate(found.spans))
        safety = 1.0 if fine.rows == job.table.rows else _SAFETY
        goal = found.goal._replace(
            min_hits=min_rows(job.min_support * safety, fine.rows),
            min_confidence=min(1.0, job.min_confidence * safety),
            anchored=True,
        )
        scratch = new_scratch(fine.grid, self._candidates - self.evaluations, job.stop.flag)
        polished = fit(fine.grid, scratch, spans, found.thens, goal, found.moved_then)
        self.evaluations += int(scratch.meter[SPENT])
        return self._key([fine.condition(span) for span in polished.spans], found.thens)
