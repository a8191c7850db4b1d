"""Counts and verdicts on the whole table, for searches that run side by side."""

from threading import local

from msgspec import structs

from narm_core.algorithms.auto.limits import is_allowed
from narm_core.algorithms.job import Job
from narm_core.answer.verdicts import judge_for
from narm_core.evidence.judge import Judge
from narm_core.rules.rule import Rule, RuleKey
from narm_core.rules.thresholds import meets
from narm_core.view.rowsets import RowSets


class Verdicts:
    def __init__(self, job: Job) -> None:
        self.sets = RowSets(job.table, job.ranks)
        self._job = job
        self._own = local()

    @property
    def judge(self) -> Judge:
        """Each thread has its own."""
        if not hasattr(self._own, "judge"):
            self._own.judge = judge_for(self._job.space, self._job.ranks)
        judge: Judge = self._own.judge
        return judge

    def judged(self, key: RuleKey) -> Rule | None:
        """None if the rule misses the thresholds or the scheme."""
        job = self._job
        rule = Rule(*key, self.sets.counts(*key))
        if not meets(rule.counts, job.min_support, job.min_confidence) or not is_allowed(job, key):
            return None
        return structs.replace(rule, evidence=self.judge.evidence(rule))


def verdict_of(rule: Rule | None) -> str:
    return rule.evidence.verdict if rule and rule.evidence else ""
