"""Rules that were fixed in advance: planned, typed by the user, or tried on other data."""

from collections.abc import Iterator, Sequence
from math import log

import numpy as np
from msgspec import structs

from narm_core.inference.analysis import Analysis
from narm_core.inference.judge import Judge, p_value
from narm_core.inference.links import LOG_LEVEL
from narm_core.rules.applying import apply_rules, check_columns
from narm_core.rules.rule import Evidence, Replication, Rule, Side
from narm_core.stats.contingency import Contingency
from narm_core.stats.distributions import wilson_interval, z_of
from narm_core.stats.estimates import risks_of
from narm_core.table.table import Table
from narm_core.templates.adapting import adapt_scheme
from narm_core.templates.question import check_question, without_companion
from narm_core.templates.scheme import Scheme
from narm_core.templates.space import build_space

_HALF_THE_EFFECT = 0.5


def judged_as_planned(judge: Judge, then: Side) -> list[Rule]:
    """Each is tested on both sides, with Holm's correction for the list alone."""
    analysis = judge.analysis
    keys = [((conditions,), then) for conditions in dict.fromkeys(analysis.question.planned)]
    rules = [Rule(*key, analysis.sets.counts(*key), is_planned=True) for key in keys]
    tests = [judge.plain_link(r, judge.links.literal(r)._replace(sign=0)) for r in rules]
    plain = np.array([link.log_p for _, link in tests])
    order, corrected = np.argsort(plain, kind="stable"), np.empty(len(rules))
    corrected[order] = np.maximum.accumulate(plain[order] + np.log(np.arange(len(rules), 0, -1)))
    judged = []
    for rule, (test, link), log_p in zip(rules, tests, corrected.tolist(), strict=True):
        evidence = Evidence("chance", "no rows", 1.0, 0.0, 1.0)
        if rule.counts.antecedent:
            evidence = Evidence(
                "supported" if log_p <= LOG_LEVEL else "chance",
                "",
                p_value(log_p),
                *judge.confidence_range(rule, 0),
                units=judge.units(rule),
                plain_p_value=p_value(link.log_p),
                strength=judge.strength(test, 1, link.design_effect),
            )
        judged.append(structs.replace(rule, evidence=evidence))
    return judged


def judged_as_typed(rules: Sequence[Rule], table: Table, scheme: Scheme) -> list[Rule]:
    """As strictly as if the scheme's search had found them, with the plain p-value beside."""
    judge, judged = Judge(analysis_on(table, scheme)), []
    # A follow-up or an exposure belongs to the outcome that was asked about.
    free = Judge(analysis_on(table, Scheme(question=without_companion(scheme.question))))
    for rule in apply_rules(rules, table):
        role = judge.analysis.space.by_name.get(rule.consequent[0][0].column)
        own = judge if role is not None and role.can_right else free
        evidence = own.evidence(rule)
        if rule.counts.antecedent:
            plain = own.plain_link(rule, own.links.literal(rule))[1].log_p
            evidence = structs.replace(evidence, plain_p_value=p_value(plain))
        judged.append(structs.replace(rule, evidence=evidence))
    return judged


def analysis_on(table: Table, scheme: Scheme) -> Analysis:
    """A run's question, put to any table for rules that are given. Raises InputError."""
    question = structs.replace(scheme.question, planned=())
    check_question(table, question)
    adapted = adapt_scheme(structs.replace(scheme, question=question), table)[0]
    return Analysis(build_space(table, structs.replace(adapted, keeps_numbering=True)))


def retested(rules: Sequence[Rule], table: Table, scheme: Scheme) -> Iterator[Rule]:
    """Under the same question on other data. Only the number of rules is allowed for."""
    check_columns(rules, table)
    judge = Judge(analysis_on(table, scheme))
    for before in rules:
        (rule,) = apply_rules([before], table)
        evidence = Evidence("too few rows", "no rows", 1.0, 0.0, 1.0)
        if rule.counts.antecedent:
            evidence = _replication(judge, before, rule, log(len(rules)))
        yield structs.replace(rule, evidence=evidence)


def _replication(judge: Judge, before: Rule, rule: Rule, correction: float) -> Evidence:
    """Whether the link is there, and whether these rows rule out what the first ones promised."""
    analysis, reading, earlier = judge.analysis, judge.links.literal(rule), before.evidence
    beside = tuple(n for n in (earlier.beside if earlier else ()) if n in analysis.table.by_name)
    if beside and analysis.question.compare is None:
        outcome = analysis.outcome(reading.then, reading.as_amount).tested
        known = np.all([analysis.table.column(name).known for name in beside], axis=0)
        fit = analysis.fit(outcome.on(known), (*analysis.question.adjust, *beside))
        reading = reading._replace(fit=fit)
    if earlier and earlier.strength:
        # A planned or a compared group may have differed either way, and must do so again.
        reading = reading._replace(sign=(reading.sign or 1) * int(np.sign(earlier.strength)))
    test, link = judge.plain_link(rule, reading)
    low, high = judge.confidence_range(rule, 0)
    if analysis.is_plain and not (reading.as_amount or rule.trend or beside or reading.sign < 0):
        falls_short = high < _promised_confidence(before, rule) or _has_shrunk(before, rule)
    else:
        expected = abs(earlier.strength or 0.0) * rule.counts.rows**0.5 if earlier else 0.0
        seen = z_of(link.log_p) if test.rise > 0 else 0.0
        falls_short = seen + 1.645 < _HALF_THE_EFFECT * expected
    is_linked = not test.is_slight()
    verdict: Replication = "too few rows"
    if is_linked and link.log_p + correction <= LOG_LEVEL:
        verdict = "weaker" if falls_short else "held"
    elif falls_short and rule.counts.antecedent < rule.counts.rows:
        verdict = "weaker" if is_linked and link.log_p <= LOG_LEVEL else "failed"
    corrected, plain = p_value(link.log_p + correction), p_value(link.log_p)
    return Evidence(verdict, "", corrected, low, high, None, judge.units(rule), plain, beside)


def _has_shrunk(before: Rule, rule: Rule) -> bool:
    """Whether the other rows have caught up: the log odds ratio has clearly lost a third."""
    if not all(0 < each.counts.antecedent < each.counts.rows for each in (before, rule)):
        return False
    old, new = (risks_of(Contingency(*each.counts[:4]))["odds_ratio"] for each in (before, rule))
    return bool(1 < old.low > new.high and new.value < old.low ** (2 / 3))


def _promised_confidence(before: Rule, rule: Rule) -> float:
    """The lower end of the first range, raised if Then has become more common overall."""
    old, new, promised = before.counts, rule.counts, 0.0
    if before.evidence is not None:
        promised = before.evidence.confidence_low
    elif old.antecedent:
        promised = wilson_interval(old.both / old.antecedent, old.antecedent)[0]
    rise = new.consequent / new.rows - old.consequent / max(old.rows, 1)
    return promised + max(0.0, rise) * (1 - promised)
