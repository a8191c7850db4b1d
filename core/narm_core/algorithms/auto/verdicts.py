"""Counts and verdicts on the whole table, for searches that run side by side."""

from threading import Lock

from msgspec import structs

from narm_core.algorithms.job import Job
from narm_core.answer.verdicts import judge_for
from narm_core.rules.rule import Rule, RuleKey
from narm_core.rules.thresholds import meets
from narm_core.view.rowsets import RowSets


class Verdicts:
    notes: tuple[str, ...] = ()

    def __init__(self, job: Job) -> None:
        self.sets = RowSets(job.table, job.ranks)
        self._job = job
        self._judge = judge_for(job.space, job.ranks)
        self._lock = Lock()

    def judged(self, key: RuleKey) -> Rule | None:
        """None if the rule misses the thresholds or the scheme."""
        job = self._job
        rule = Rule(*key, self.sets.counts(*key))
        if not meets(rule.counts, job.min_support, job.min_confidence) or not job.space.allows(
            *key
        ):
            return None
        with self._lock:
            return structs.replace(rule, evidence=self._judge.evidence(rule))


def verdict_of(rule: Rule | None) -> str:
    return rule.evidence.verdict if rule and rule.evidence else ""
