"""Auto's search where a treatment is compared: the groups in which it works more, or less.

Each row gets a noisy measure of what the treatment did there. The groups in which that is highest
or lowest are tested on the rows themselves, and listed for what they add to those above them.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from narm_core.algorithms.auto.limits import is_allowed
from narm_core.algorithms.auto.subgroups import best_subgroups
from narm_core.algorithms.job import Job, Step
from narm_core.answer.outcome import Outcome, explained_role, outcome_asked
from narm_core.answer.prediction import is_supported
from narm_core.answer.treatment import arms_in
from narm_core.answer.verdicts import TreatmentJudge
from narm_core.arrays import Mask
from narm_core.counting.ranks import RankCache
from narm_core.evidence.links import LOG_LEVEL
from narm_core.rules.matching import count_rule, rule_rows
from narm_core.rules.rule import Rule, Side
from narm_core.rules.thresholds import meets
from narm_core.templates.space import unusable

_ROUNDS, _EACH_ROUND = 3, 10
_MOST_SET_ASIDE = 5
_AS_STRONG = 1.0
"""In nats. Of a group and its mirror image, the one where the treatment does more is listed."""


class _Group(NamedTuple):
    rule: Rule
    rows: Mask
    merit: float
    does_more: bool


def search_treatment(job: Job) -> Iterator[Step]:
    role = explained_role(job.space)
    assert role is not None
    yield Step(0.0, 0)
    judge, outcome = TreatmentJudge(job.space, job.ranks), outcome_asked(role)
    groups: dict[Side, _Group] = {}
    interaction = judge.interaction(outcome)
    responses = interaction.responses()[interaction.rows]
    found = best_subgroups(_on_rows(job, interaction.rows), responses, _ROUNDS, _EACH_ROUND)
    tried = 0
    for tried, subgroup in enumerate(found if len(responses) else (), 1):
        if job.stop.requested:
            break
        key = (subgroup.conditions,), outcome.then
        rule = Rule(*key, count_rule(job.table, *key))
        if is_allowed(job, rule.key) and meets(rule.counts, job.min_support, job.min_confidence):
            groups[rule.antecedent] = _weighed(judge, outcome, rule)
        yield Step(tried / (_ROUNDS * _EACH_ROUND + 1), tried)
    ranked = sorted(groups.values(), key=lambda group: -group.merit)
    listing = _listed(judge, [group for group in ranked if is_supported(group.rule)])
    doubtful = [group.rule for group in ranked if not is_supported(group.rule)]
    yield Step(1.0, tried, listing=listing, set_aside=tuple(doubtful[:_MOST_SET_ASIDE]))


def _on_rows(job: Job, rows: Mask) -> Job:
    if rows.all():
        return job
    table = job.table.take(rows)
    roles = (replace(role, column=table.column(role.name)) for role in job.space.roles)
    usable = tuple(role for role in roles if not unusable(role.column))
    return replace(job, space=replace(job.space, table=table, roles=usable), ranks=RankCache(table))


def _weighed(judge: TreatmentJudge, outcome: Outcome, rule: Rule) -> _Group:
    known, rows, _ = rule_rows(judge.comparer.table, *rule.key)
    # Not the corrected p-value, by which half a group would come before the group itself.
    fitness = judge.interaction(outcome).score(known, rows, ())[0] ** 2 / 2
    inside, rest = (arms_in(judge.comparer, outcome, part) for part in (rows, known & ~rows))
    does_more = abs(inside.difference.value) > abs(rest.difference.value)
    judged = structs.replace(rule, fitness=fitness, evidence=judge.evidence(rule))
    return _Group(judged, rows, fitness + _AS_STRONG * does_more, does_more)


def _listed(judge: TreatmentJudge, groups: list[_Group]) -> tuple[Rule, ...]:
    """A group that adds nothing is folded under the listed one that it is most like.

    Where the treatment works is the question, so a group where it does less hides no such group.
    """
    heads: list[_Group] = []
    folded: list[list[Rule]] = []
    for group in groups:
        rivals = [n for n, head in enumerate(heads) if head.does_more or not group.does_more]
        beside = [heads[number].rows for number in rivals]
        if not beside or judge.link(group.rule.key, beside).log_p <= LOG_LEVEL:
            heads.append(group)
            folded.append([])
        else:
            likeness = [abs(np.corrcoef(rows, group.rows)[0, 1]) for rows in beside]
            folded[rivals[int(np.argmax(likeness))]].append(group.rule)
    return tuple(
        structs.replace(head.rule, folded=tuple(under))
        for head, under in zip(heads, folded, strict=True)
    )
