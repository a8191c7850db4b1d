"""The rules for one target. Each is supported, and explains something that those before do not."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from math import comb, log, sqrt
from typing import NamedTuple

import numpy as np

from narm_core.algorithms.auto.bounds import ANYWHERE, Wanted, fitted_range
from narm_core.algorithms.auto.subgroups import Lead, Outcome, SearchSpace, Subgroup, SubgroupSearch
from narm_core.algorithms.auto.sweeps import log_choices, pack
from narm_core.algorithms.auto.targets import Classes, Scale, Target
from narm_core.algorithms.auto.verdicts import Verdicts, verdict_of
from narm_core.arrays import Floats
from narm_core.conditions import Condition
from narm_core.evidence.links import LEVEL
from narm_core.evidence.statistics import log_normal_tail
from narm_core.rules.rule import Alternative, Rule, RuleKey
from narm_core.view.contingency import Contingency, likelihood_ratio
from narm_core.view.features import SET

_SINGLES = 16
_TRIES = 8
_TRIES_UNASKED = 3
_MOST_UNCERTAIN = 3
_STAND_INS = 10
_NATS_FROM_FITTING = 2.0
_MANY_TARGETS = 600
"""With more, none is searched for a middle range, and none shows its nearest miss."""
_LOG_DISTINCT_BOUNDS = log(8)
"""About as many conditions on one ordered feature pick clearly different rows."""
_THEN_SLACK = 0.03
"""Where a scale is cut is our choice and no estimate, so it may cost this much to be round."""
_STRONG_SLOPE = 0.1
"""Where one group explains this share of the ranks, the middle values need no search."""
_LEAST_ADDED = 0.001
"""Of the outcome's variance. On a long table, far less than this can be beyond chance."""
_LEAST_ADDED_UNASKED = 0.02
"""Of what the first rule explains."""


class Finding(NamedTuple):
    rule: Rule
    added: float
    """The share of the outcome's variance that it explains beyond the rules before it."""
    alone: float
    """The share that it would explain by itself."""
    leads: bool
    """Whether it concludes the rarer class, or high values."""


@dataclass
class Findings:
    listed: list[Finding] = field(default_factory=list)
    others: dict[RuleKey, Rule] = field(default_factory=dict)
    """All else that was judged."""
    evaluations: int = 0


class _Choice(NamedTuple):
    rule: Rule
    group: Subgroup
    contrast: Floats


class Explainer:
    def __init__(
        self,
        space: SearchSpace,
        verdicts: Verdicts,
        target: Target,
        closed: Collection[str],
        is_asked: bool,
    ) -> None:
        view = space.view
        self._space, self._verdicts, self._target = space, verdicts, target
        self._closed, self._is_asked = closed, is_asked
        self._is_one_of_many = space.outcomes > _MANY_TARGETS
        self._findings = Findings()
        self._tried: set[tuple[object, ...]] = set()
        self._thens: tuple[Alternative | None, Alternative]
        if isinstance(target, Scale):
            lower, upper = target.halves(view.table, view.ranks)
            self._thens = (lower,), (upper,)
            self._outcome = target.outcome(view.table, view.ranks, upper)
        else:
            self._thens = target.opposite, target.then
            self._outcome = target.outcome(view.table)
        self._search = self._search_of(self._outcome, _SINGLES if is_asked else 1)

    def _search_of(self, outcome: Outcome, singles: int) -> SubgroupSearch:
        return SubgroupSearch(self._space, outcome, self._closed, singles)

    def findings(self, rounds: int) -> Findings:
        findings, search, stop = self._findings, self._search, self._space.job.stop
        leads, uncertain = search.leads(), 0
        choice = self._band(leads) or self._best(leads)
        self._show_others(leads)
        while choice is not None and not stop.requested:
            self._take(choice)
            uncertain += verdict_of(choice.rule) != "supported"
            if len(findings.listed) >= rounds or uncertain >= _MOST_UNCERTAIN:
                break
            choice = self._best(search.leads())
        findings.evaluations += search.evaluations
        return findings

    def _take(self, choice: _Choice) -> None:
        residuals, findings = self._search.residuals, self._findings
        before, alone = residuals.explained, residuals.explained_alone(choice.group.rows)
        self._search.take(choice.group, choice.contrast)
        if verdict_of(choice.rule) == "supported":
            del findings.others[choice.rule.key]
            leads = self._outcome.favour[choice.group.sign > 0] == max(self._outcome.favour)
            findings.listed.append(Finding(choice.rule, residuals.explained - before, alone, leads))

    def _best(self, leads: list[Lead]) -> _Choice | None:
        """The first supported rule that adds something; or else the first uncertain one."""
        residuals, fallback = self._search.residuals, None
        tries = _TRIES if self._is_asked else _TRIES_UNASKED
        waiting = [lead for lead in reversed(leads) if lead.is_promising]
        while waiting and tries and not self._space.job.stop.requested:
            lead = waiting.pop()
            outline = (lead.sign, *sorted(lead.features))
            # The last tries are kept for single conditions, which no simpler rule can beat.
            is_too_long = tries <= 1 + self._is_asked and len(lead.features) > 1
            if outline in self._tried or is_too_long or self._is_hopeless(lead):
                continue
            tries -= 1
            group = self._search.placed(lead)
            contrast = residuals.contrast(group.rows)
            rule = self._rule(group) if self._seems_to_add(lead, contrast) else None
            verdict = verdict_of(rule)
            if rule and verdict == "supported" and self._surely_adds(lead, group, contrast):
                return _Choice(rule, group, contrast)
            self._tried.add(outline)
            if rule and verdict == "uncertain":
                fallback = fallback or _Choice(rule, group, contrast)
            if rule and verdict in ("redundant", "uncertain") and len(lead.features) > 1:
                waiting += self._shorter(lead, group, rule)
        return fallback

    def _shorter(self, lead: Lead, group: Subgroup, rule: Rule) -> list[Lead]:
        """The lead without the condition that the judge finds idle, if there is one."""
        simpler = self._verdicts.judge.simplified(rule)
        if simpler is None or simpler[1] != rule.consequent:
            return []
        features = zip(sorted(lead.features), group.conditions, strict=True)
        kept = [lead.features.index(n) for n, condition in features if condition in simpler[0][0]]
        shorter = tuple(lead.features[place] for place in kept)
        return [lead._replace(features=shorter, members=lead.members[kept])]

    def _is_hopeless(self, lead: Lead) -> bool:
        """Whether exact bounds could not lift it to the bar, so that it needs no test."""
        if not self._search.residuals.groups:
            return False
        return log_normal_tail(sqrt(2 * (lead.nats + _NATS_FROM_FITTING))) > self._bar(lead)

    def _bar(self, lead: Lead) -> float:
        """The log of the level, corrected for the clearly different Ifs of this shape."""
        space, choices = self._space, 0.0
        for number, member in zip(lead.features, lead.members, strict=False):
            feature = space.view.features[number]
            offered = log_choices(feature.shape, member[: feature.width].view(np.uint8))
            choices += offered if feature.shape == SET else min(offered, _LOG_DISTINCT_BOUNDS)
        ifs = comb(space.columns, min(len(lead.features), space.columns))
        return log(LEVEL) - log(ifs) - choices

    def _seems_to_add(self, lead: Lead, contrast: Floats) -> bool:
        """Enough to matter, and beyond luck if the rows are independent."""
        residuals, listed = self._search.residuals, self._findings.listed
        if not residuals.groups:
            return True
        least = _LEAST_ADDED
        if listed and not self._is_asked:
            least = max(least, _LEAST_ADDED_UNASKED * listed[0].added)
        z = lead.sign * residuals.z_score(contrast)
        return residuals.added_by(contrast) >= least and log_normal_tail(z) <= self._bar(lead)

    def _surely_adds(self, lead: Lead, group: Subgroup, contrast: Floats) -> bool:
        """Beyond luck, on what the rows are worth. Of the dates it names, rows are the evidence."""
        residuals, dependence = self._search.residuals, self._space.dependence
        is_dated = any(map(dependence.names_the_time, group.conditions))
        if not self._findings.listed or dependence.is_absent or is_dated:
            return True
        z = lead.sign * residuals.z_score(contrast)
        log_p = dependence.log_p(
            residuals.known,
            group.rows,
            lead.sign * residuals.values,
            lambda factor: log_normal_tail(z / sqrt(factor)),
            group.conditions,
        )
        return log_p <= self._bar(lead)

    def _rule(self, group: Subgroup) -> Rule | None:
        """With the first Then that makes it supported, or else with the first that was judged."""
        first = None
        for then in self._thens_for(group):
            rule = self._judged(group.conditions, then)
            if verdict_of(rule) == "supported":
                if first is not None:
                    del self._findings.others[first.key]
                return rule
            if first is not None and rule is not None and rule.key != first.key:
                del self._findings.others[rule.key]
            first = first or rule
        return first

    def _judged(self, conditions: Alternative, then: Alternative) -> Rule | None:
        key, others = ((conditions,), (then,)), self._findings.others
        if any(finding.rule.key == key for finding in self._findings.listed):
            return None
        if key not in others and (rule := self._verdicts.judged(key)) is not None:
            others[key] = rule
        return others.get(key)

    def _thens_for(self, group: Subgroup) -> Iterator[Alternative]:
        """A scale that was asked about keeps one cut, so that its rules can be compared."""
        common = self._thens[group.sign > 0]
        if common is not None and (self._is_asked or isinstance(self._target, Classes)):
            yield common
        if common is not None and isinstance(self._target, Scale):
            levels = len(self._space.view.ranks[self._target.column].values)
            then = self._fitted_then(group, (1, levels) if group.sign > 0 else (0, levels - 1))
            if then is not None and ((then,) != common or not self._is_asked):
                yield (then,)
            if not self._is_asked and (then is None or self._space.job.min_confidence):
                yield common

    def _fitted_then(self, group: Subgroup, levels: tuple[int, int]) -> Condition | None:
        """The range of the scale in which the group is most at home."""
        view, known = self._space.view, self._search.residuals.known
        (name,) = self._target.columns
        entries = np.empty(len(known), np.int64)
        inside = (group.rows - np.count_nonzero(group.rows) / np.count_nonzero(known)) * known
        pack(inside, group.rows, known, entries)
        wanted = Wanted(1.0, self._space.job.min_support * len(known), 0.0, _THEN_SLACK)
        return fitted_range(
            view.table.column(name), view.ranks[name], levels, known, entries, wanted
        )

    def _band(self, leads: list[Lead]) -> _Choice | None:
        """A rule whose rows crowd into the middle of a scale, where their mean shows little."""
        outcome, view = self._outcome, self._space.view
        if not isinstance(self._target, Scale) or not all(outcome.favour) or self._is_one_of_many:
            return None
        search, lead = self._search, _first_promising(leads)
        if lead is not None and 2 * lead.nats > 2 * _STRONG_SLOPE * len(view.sample):
            return None
        then = lead and self._band_of(search.placed(lead))
        if not then and (lead is None or 2 * lead.nats < _STRONG_SLOPE * len(view.sample)):
            central = -np.abs(outcome.amounts - 0.5)
            then = self._band_of(
                self._best_group(
                    outcome._replace(amounts=central, hits=central > -0.25, favour=(0, 1))
                )
            )
        group = then and self._best_group(Classes((then,)).outcome(view.table))
        if not group or not (then := self._band_of(group)):
            return None
        rule = self._judged(group.conditions, (then,))
        if rule is None or verdict_of(rule) != "supported":
            return None
        if lead is not None and likelihood_ratio(Contingency(*rule.counts[:4])) < lead.nats:
            return None
        return _Choice(rule, group, search.residuals.contrast(group.rows))

    def _best_group(self, outcome: Outcome) -> Subgroup | None:
        search = self._search_of(outcome, 1)
        lead = _first_promising(search.leads())
        self._findings.evaluations += search.evaluations
        return lead and search.placed(lead)

    def _band_of(self, group: Subgroup | None) -> Condition | None:
        then = group and self._fitted_then(group, ANYWHERE)
        if not then:
            return None
        column = self._space.view.table.column(then.column)
        ends = column.extent if column.is_ordered else np.flatnonzero(column.label_counts)[[0, -1]]
        return None if then.meets(column, np.array(ends)).any() else then

    def _show_others(self, leads: list[Lead]) -> None:
        """Judge the best single columns too, so that the user can see how each fares alone."""
        singles = [lead for lead in leads if len(lead.features) == 1]
        shown = [lead for lead in singles if lead.is_promising][: _STAND_INS * self._is_asked]
        is_silent = not self._findings.others
        if is_silent and not self._is_one_of_many:
            shown = shown or singles[:1]
        for lead in shown:
            if not self._space.job.stop.requested:
                self._rule(self._search.placed(lead))


def _first_promising(leads: list[Lead]) -> Lead | None:
    return next((lead for lead in leads if lead.is_promising), None)
