"""Rules that were fixed in advance: tried on other data, or typed by the user."""

from collections.abc import Iterator, Sequence
from math import log

from msgspec import structs

from narm_core.counting.ranks import RankCache
from narm_core.evidence import wording
from narm_core.evidence.judge import LEAST_EFFECT, Judge, is_sizeable, p_value
from narm_core.evidence.links import LOG_LEVEL
from narm_core.evidence.statistics import wilson_interval
from narm_core.rules.applying import apply_rules, check_columns
from narm_core.rules.rule import Evidence, Replication, Rule
from narm_core.table.table import Table
from narm_core.templates.scheme import Scheme
from narm_core.templates.space import build_space
from narm_core.view.contingency import Contingency


def _judge_of(table: Table) -> Judge:
    return Judge(build_space(table, Scheme()), RankCache(table))


def judged_as_typed(rules: Sequence[Rule], table: Table) -> list[Rule]:
    """As strictly as if a search had found them, with the plain p-value beside the verdict."""
    judge, judged = _judge_of(table), []
    for rule in apply_rules(rules, table):
        plain = p_value(judge.links.plain_log_p(*rule.key))
        evidence = structs.replace(judge.evidence(rule), plain_p_value=plain)
        judged.append(structs.replace(rule, evidence=evidence))
    return judged


def retested(rules: Sequence[Rule], table: Table) -> Iterator[Rule]:
    """Counted on other data. Nothing was searched there, so only their number is allowed for."""
    check_columns(rules, table)
    judge = _judge_of(table)
    for before in rules:
        (rule,) = apply_rules([before], table)
        evidence = Evidence("too few rows", wording.NO_ROWS, 1.0, 0.0, 1.0)
        if rule.counts.antecedent:
            plain, (low, high) = judge.links.plain_log_p(*rule.key), judge.confidence_range(rule, 0)
            log_p, units = plain + log(len(rules)), judge.units(rule)
            verdict = _replication(before, rule, high, log_p, plain)
            reason = wording.replication(verdict, before.counts, rule.counts)
            evidence = Evidence(
                verdict, reason, p_value(log_p), low, high, "", units, p_value(plain)
            )
        yield structs.replace(rule, evidence=evidence)


def _replication(before: Rule, rule: Rule, high: float, log_p: float, plain: float) -> Replication:
    """Whether the link is there, and whether these rows rule out what the first ones promised."""
    old, new = before.counts, rule.counts
    promised, old_rate = 0.0, old.consequent / max(old.rows, 1)
    if before.evidence is not None:
        promised = before.evidence.confidence_low
    elif old.antecedent:
        promised = wilson_interval(old.both / old.antecedent, old.antecedent)[0]
    falls_short = high < promised + max(0.0, new.consequent / new.rows - old_rate) * (1 - promised)
    is_linked = is_sizeable(Contingency(*new[:4]), LEAST_EFFECT)
    if is_linked and log_p <= LOG_LEVEL:
        return "weaker" if falls_short else "held"
    if falls_short and new.antecedent < new.rows:
        return "weaker" if is_linked and plain <= LOG_LEVEL else "failed"
    return "too few rows"
