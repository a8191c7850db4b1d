"""The rules for one target. Each is supported, and explains something that those before do not."""

from collections.abc import Collection
from math import log
from typing import NamedTuple

import numpy as np

from narm_core.algorithms.auto.adding import Addition, log_level
from narm_core.algorithms.auto.pruning import plainest
from narm_core.algorithms.auto.subgroups import (
    Lead,
    Outcome,
    SearchSpace,
    Subgroup,
    SubgroupSearch,
)
from narm_core.algorithms.auto.targets import Classes, Scale, Target
from narm_core.algorithms.auto.thens import Thens
from narm_core.algorithms.auto.verdicts import Verdicts, verdict_of
from narm_core.rules.rule import Alternative, Rule, RuleKey, columns_of
from narm_core.view.contingency import Contingency, likelihood_ratio

_SINGLES = 16
_STAND_INS = 12
_TRIES = 8
_TRIES_UNASKED = 3
_MOST_UNCERTAIN = 3
_MOST_NAMING_UNITS = 2
_NATS_FROM_FITTING = 2.0
"""When rules are chosen again, each is spared this much of the evidence that its test asks."""
_MANY_TARGETS = 600
"""With more, none is searched for a middle range, and none shows its nearest miss."""
_STRONG_SLOPE = 0.1
"""Where one group explains this share of the ranks, the middle values need no search."""
_LEAST_ADDED_UNASKED = 0.02
"""Of what the first rule explains."""
_WORTH_A_CONDITION = 0.002
"""Of what all the rules explain."""


class Finding(NamedTuple):
    rule: Rule
    added: float
    """The share of the outcome's variance that it explains beyond the rules before it."""
    alone: float
    """The share that it would explain by itself."""
    leads: bool
    """Whether it concludes the rarer class, or high values."""


class Findings(NamedTuple):
    listed: list[Finding]
    others: list[Rule]
    """All else that was judged."""
    evaluations: int


class _Option(NamedTuple):
    rule: Rule
    group: Subgroup
    log_level: float
    """For the test of what it adds."""


class Explainer:
    def __init__(
        self,
        space: SearchSpace,
        verdicts: Verdicts,
        target: Target,
        closed: Collection[str],
        is_asked: bool,
    ) -> None:
        self._space, self._verdicts, self._target = space, verdicts, target
        self._closed, self._is_asked = closed, is_asked
        self._thens = Thens(space, target, is_asked)
        self._search = SubgroupSearch(space, self._thens.outcome, closed, _SINGLES * is_asked)
        self._listed: list[Finding] = []
        self._judged: dict[RuleKey, Rule] = {}
        self._supported: dict[RuleKey, _Option] = {}
        self._evaluations = 0

    def findings(self, rounds: int) -> Findings:
        search, unit = self._search, self._space.unit
        # In a panel the units' names fit anything, so they get only what the other columns leave.
        is_panel = unit is not None and self._space.dependence.design.is_series
        if is_panel:
            self._close_the_unit()
        leads = search.leads()
        band = self._band(leads)
        best = band or self._best(leads)
        self._show_singles(leads)
        self._extend(best, rounds)
        if is_panel and len(self._listed) < rounds and not self._space.job.stop.requested:
            search.close(self._closed)
            self._extend(self._best(search.leads()), rounds)
        if self._is_asked and band is None and len(self._listed) > 1:
            self._prune(rounds)
        listed = {finding.rule.key for finding in self._listed}
        others = [rule for key, rule in self._judged.items() if key not in listed]
        return Findings(self._listed, others, self._evaluations + search.evaluations)

    def _extend(self, best: tuple[Rule, Addition] | None, rounds: int) -> None:
        search, stop, uncertain = self._search, self._space.job.stop, 0
        while best is not None:
            rule, addition = best
            if verdict_of(rule) == "supported":
                self._listed.append(self._finding(rule, addition))
            else:
                uncertain += 1
            search.take(addition.group, addition.contrast)
            if len(self._listed) >= rounds or uncertain >= _MOST_UNCERTAIN or stop.requested:
                break
            named = sum(self._space.unit in columns_of(f.rule.antecedent) for f in self._listed)
            if named == (_MOST_NAMING_UNITS if self._is_asked else 1):
                self._close_the_unit()
            best = self._best(search.leads())

    def _close_the_unit(self) -> None:
        self._search.close([*self._closed, *filter(None, [self._space.unit])])

    def _finding(self, rule: Rule, addition: Addition) -> Finding:
        group, favour = addition.group, self._thens.outcome.favour
        alone = addition.residuals.explained_alone(group.rows)
        return Finding(rule, addition.share, alone, favour[group.sign > 0] == max(favour))

    def _best(self, leads: list[Lead]) -> tuple[Rule, Addition] | None:
        """The first supported rule that adds something; or else the first uncertain one."""
        space, residuals, fallback = self._space, self._search.residuals, None
        tries = _TRIES if self._is_asked else _TRIES_UNASKED
        waiting = [lead for lead in reversed(leads) if lead.is_promising]
        while waiting and tries and not space.job.stop.requested:
            lead = waiting.pop()
            level = log_level(space, lead)
            tries -= 1
            addition = Addition.of(self._search.placed(lead), residuals)
            rule = self._rule(addition.group, level) if self._seems_new(addition, level) else None
            verdict = verdict_of(rule)
            if rule and verdict == "supported":
                if not self._listed or addition.log_p(space) <= level:
                    return rule, addition
            elif rule and verdict in ("redundant", "uncertain"):
                fallback = fallback or ((rule, addition) if verdict == "uncertain" else None)
                waiting += self._shorter(lead, addition.group, rule)
        return fallback

    def _seems_new(self, addition: Addition, level: float) -> bool:
        """Enough to matter, and beyond luck if the rows are independent."""
        if not addition.residuals.groups:
            return True
        least = 0.0
        if self._listed and not self._is_asked:
            least = _LEAST_ADDED_UNASKED * self._listed[0].added
        return addition.share >= least and addition.log_p_at_face_value() <= level

    def _shorter(self, lead: Lead, group: Subgroup, rule: Rule) -> list[Lead]:
        """The lead without the condition that the judge finds idle, if there is one."""
        simpler = self._verdicts.judge.simplified(rule) if len(lead.features) > 1 else None
        if simpler is None or simpler[1] != rule.consequent:
            return []
        features = zip(sorted(lead.features), group.conditions, strict=True)
        kept = [lead.features.index(n) for n, condition in features if condition in simpler[0][0]]
        shorter = tuple(lead.features[place] for place in kept)
        return [lead._replace(features=shorter, members=lead.members[kept])]

    def _rule(self, group: Subgroup, level: float) -> Rule | None:
        """With the first Then that makes it supported, or else with the first that it can take."""
        chosen = None
        for then in self._thens.of(group):
            rule = self._verdict_on(group.conditions, then)
            chosen = rule if verdict_of(rule) == "supported" else chosen or rule
            if rule is not None and verdict_of(rule) == "supported":
                self._supported[rule.key] = _Option(rule, group, level)
            # Another cut is no cure for too few units or stretches of time.
            if verdict_of(rule) in ("supported", "uncertain"):
                break
        if chosen is not None:
            self._judged[chosen.key] = chosen
        return chosen

    def _verdict_on(self, conditions: Alternative, then: Alternative) -> Rule | None:
        key = (conditions,), (then,)
        return self._judged.get(key) or self._verdicts.judged(key)

    def _show_singles(self, leads: list[Lead]) -> None:
        """Judge the best single columns too, so that the user can see how each fares alone."""
        singles = [lead for lead in leads if len(lead.features) == 1]
        shown = [lead for lead in singles if lead.is_promising][: _STAND_INS * self._is_asked]
        if not self._judged and self._space.outcomes <= _MANY_TARGETS:
            shown = shown or singles[:1]
        for lead in shown:
            if not self._space.job.stop.requested:
                self._rule(self._search.placed(lead), log_level(self._space, lead))

    def _prune(self, most: int) -> None:
        """Choose again among all the supported rules, and test each anew in its new place."""
        options, residuals = list(self._supported.values()), self._search.residuals.afresh()
        explained = min(sum(finding.added for finding in self._listed), 0.99)
        favour = np.array([self._search.weight_of(option.group) for option in options])
        lengths = np.array([len(option.group.conditions) for option in options])
        nats = np.array([-option.log_level - _NATS_FROM_FITTING for option in options])
        costs = 2 * nats / residuals.rows + _WORTH_A_CONDITION * lengths * explained / (
            1 - explained
        )
        groups = np.array([residuals.contrast(o.group.rows) * o.group.sign for o in options])
        listed: list[Finding] = []
        for number in plainest(groups, residuals.values, costs / favour, favour):
            rule, group, level = options[number]
            addition = Addition.of(group, residuals)
            is_new = self._seems_new(addition, level)
            if (
                len(listed) < most
                and is_new
                and (not listed or addition.log_p(self._space) <= level)
            ):
                listed.append(self._finding(rule, addition))
                residuals.allow_for(addition.contrast)
        cost_of = dict(zip(self._supported, costs.tolist(), strict=True))

        def loss(findings: list[Finding]) -> float:
            left = max(1 - sum(finding.added for finding in findings), 1e-9)
            return log(left) + sum(cost_of[finding.rule.key] for finding in findings)

        self._listed = min(listed, self._listed, key=loss)

    def _band(self, leads: list[Lead]) -> tuple[Rule, Addition] | None:
        """A rule whose rows crowd into the middle of a scale, where their mean shows little."""
        space, thens, outcome = self._space, self._thens, self._thens.outcome
        is_open = all(outcome.favour) and space.outcomes <= _MANY_TARGETS
        lead = _first_promising(leads)
        slope = 2 * lead.nats / len(space.view.sample) if lead else 0.0
        if not isinstance(self._target, Scale) or not is_open or slope > 2 * _STRONG_SLOPE:
            return None
        then = thens.band_of(lead and self._search.placed(lead))
        if then is None and slope < _STRONG_SLOPE:
            central = -np.abs(outcome.amounts - 0.5)
            middle = outcome._replace(amounts=central, hits=central > -0.25, favour=(0, 1))
            then = thens.band_of(self._best_group(middle))
        group = then and self._best_group(Classes((then,)).outcome(space.view.table))
        if not group or not (then := thens.band_of(group)):
            return None
        rule = self._verdict_on(group.conditions, (then,))
        if rule is None or verdict_of(rule) != "supported":
            return None
        if lead is not None and likelihood_ratio(Contingency(*rule.counts[:4])) < lead.nats:
            return None
        self._judged[rule.key] = rule
        return rule, Addition.of(group, self._search.residuals)

    def _best_group(self, outcome: Outcome) -> Subgroup | None:
        search = SubgroupSearch(self._space, outcome, self._closed, 1)
        lead = _first_promising(search.leads())
        self._evaluations += search.evaluations
        return lead and search.placed(lead)


def _first_promising(leads: list[Lead]) -> Lead | None:
    return next((lead for lead in leads if lead.is_promising), None)
