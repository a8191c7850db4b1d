"""Rules for what the search has found, each with its verdict as it stands by itself."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
from msgspec import structs

from narm_core.algorithms.auto.limits import is_allowed
from narm_core.algorithms.auto.shaping import best_shape
from narm_core.algorithms.auto.subgroups import Lead, SearchSpace, Subgroup, SubgroupSearch
from narm_core.algorithms.auto.thens import Thens
from narm_core.arrays import Floats, Mask
from narm_core.inference.judge import Standing
from narm_core.inference.links import Reading
from narm_core.inference.targets import Target
from narm_core.outcomes.mean import Mean
from narm_core.outcomes.outcome import Outcome
from narm_core.rules.rule import Alternative, Evidence, Rule, RuleKey, Trend
from narm_core.rules.thresholds import meets
from narm_core.stats.contingency import Contingency, likelihood_ratio
from narm_core.stats.fit import Fit
from narm_core.terms.trends import Scale, clipped, cut_of

_RULES_FOR_A_COLUMN = 3
_STRONG_SLOPE = 0.1
"""Where one group explains this share of the ranks, the middle values need no search."""


class Proposal(NamedTuple):
    rule: Rule
    term: Floats
    sign: int
    """Of the link of the term's rows, or of a trend's If, with the target's outcome."""


def judged(space: SearchSpace, key: RuleKey, trend: Trend | None = None) -> Rule | None:
    """With the whole table's counts. None if it misses the thresholds or the scheme."""
    job = space.job
    rule = Rule(*key, space.sets.counts(*key), trend=trend)
    has_thresholds = job.min_support or job.min_confidence or space.analysis.is_plain
    if has_thresholds and not meets(rule.counts, job.min_support, job.min_confidence):
        return None
    return (
        structs.replace(rule, evidence=space.judge.evidence(rule)) if is_allowed(job, key) else None
    )


class Proposer:
    def __init__(
        self, space: SearchSpace, target: Target, search: SubgroupSearch, is_asked: bool
    ) -> None:
        self._space, self._target, self._search, self._first = space, target, search, search.fit
        self._thens = Thens(space, target, search.fit.outcome.known, is_asked)
        self.judged: dict[RuleKey, Rule] = {}
        self.evaluations = 0

    def standing(self, proposal: Proposal, fit: Fit[Outcome]) -> Standing | Evidence | None:
        """The verdict on what it adds to a fit. A group of several conditions must also stand by
        itself."""
        rule = proposal.rule
        must_stand = len(rule.antecedent[0]) > 1 and rule.verdict != "supported"
        if fit is self._first or must_stand:
            return rule.evidence
        return self._space.judge.standing(rule, self.beside(proposal, fit))

    def beside(self, proposal: Proposal, fit: Fit[Outcome]) -> Reading:
        return self._target.reading._replace(sign=proposal.sign * fit.outcome.direction, fit=fit)

    def of_group(self, group: Subgroup) -> Proposal | None:
        """With the first Then that makes it supported, or else with the first that it can take."""
        chosen = None
        for then in self._thens.of(group):
            rule = self._rule(group.conditions, then)
            chosen = rule if rule and rule.verdict == "supported" else chosen or rule
            # Another cut is no cure for too few units or stretches of time.
            if rule and rule.verdict in ("supported", "uncertain"):
                break
        if chosen is None:
            return None
        self.judged[chosen.key] = chosen
        return Proposal(chosen, group.rows.astype(np.float64), group.sign)

    def of_column(self, name: str, closed: Collection[str]) -> Iterator[list[Proposal]]:
        """The best shape of its link beside the search's fit; then the next best, and so on.

        A trend that bends is still one rule, so a second trend ends the list.
        """
        space, has_trend, scale = self._space, False, None
        may_trend = space.job.space.by_name[name].fixed is None and self._first.outcome.has_trends
        may_trend &= bool(space.limits.alone(self._target.columns, closed, name).any())
        for _ in range(_RULES_FOR_A_COLUMN):
            step, shape = self._search.best_single(name, closed), None
            if may_trend and (scale := space.scales(name)):
                fits = self.scales(self._search.fit)
                shape = best_shape(scale, fits, self._target.sign, step)
            if shape is not None and has_trend:
                return
            trends = (self._of_trend(scale, t) for t in shape.trends) if shape and scale else ()
            proposals = list(filter(None, trends))
            has_trend |= bool(proposals)
            if not proposals and step is not None:
                proposals = list(filter(None, [self.of_group(step)]))
            yield proposals

    def scales(self, fit: Fit[Outcome]) -> list[Fit[Outcome]]:
        """The fit; and where that is of a number's ranks, the same in the number's own units."""
        analysis, target = self._space.analysis, self._target
        outcome = analysis.outcome(*target.reading[:2])
        is_number = analysis.table.column(target.columns[0]).is_ordered
        has_units = is_number and outcome.tested is not outcome and fit.outcome is outcome.tested
        return [fit, fit.of(outcome.tamed)] if has_units else [fit]

    def _of_trend(self, scale: Scale, trend: Trend) -> Proposal | None:
        cut, sign = (
            cut_of(scale, trend, self._space.job.table.column(trend.column)),
            self._target.sign,
        )
        if (rule := self._rule((cut,), self._target.then(sign), trend)) is None:
            return None
        self.judged[rule.key] = rule
        term = clipped(scale.ranks.column, trend.low, trend.high)
        return Proposal(rule, term if trend.rises else 1 - term, sign)

    def _rule(
        self, conditions: Alternative, then: Alternative, trend: Trend | None = None
    ) -> Rule | None:
        known = self.judged.get(key := ((conditions,), (then,)))
        return known if known and known.trend == trend else judged(self._space, key, trend)

    def band(self, leads: list[Lead], closed: Collection[str]) -> Proposal | None:
        """A rule whose rows crowd into the middle of a scale, where their mean shows little."""
        space, thens, outcome = self._space, self._thens, self._first.outcome
        lead = _first_promising(leads)
        slope = 2 * lead.nats / len(space.view.sample) if lead else 0.0
        is_open = self._target.is_scale and all(self._target.favour) and space.analysis.is_plain
        if not is_open or slope > 2 * _STRONG_SLOPE:
            return None
        then = thens.band_of(lead and self._search.placed(lead))
        if then is None and slope < _STRONG_SLOPE:
            central = -np.abs(space.view.ranks[self._target.columns[0]].middles() - 0.5)
            middle = Mean(outcome.then, outcome.name, central, outcome.weights)
            then = thens.band_of(self._best_group(Fit(middle), central > -0.25, closed))
        if then is None:
            return None
        fit = space.analysis.tested(((then,),))
        group = self._best_group(fit, fit.outcome.values > 0, closed)
        if group is None or (then := thens.band_of(group)) is None:
            return None
        rule = self._rule(group.conditions, (then,))
        if rule is None or rule.verdict != "supported":
            return None
        on_sample = Contingency(*space.analysis.sets.counts(*rule.key)[:4])
        if lead is not None and likelihood_ratio(on_sample) < lead.nats:
            return None
        self.judged[rule.key] = rule
        return Proposal(rule, group.rows.astype(np.float64), group.sign)

    def _best_group(
        self, fit: Fit[Outcome], hits: Mask, closed: Collection[str]
    ) -> Subgroup | None:
        search = SubgroupSearch(self._space, fit, hits, (0.0, 1.0), 1)
        search.close(closed)
        lead = _first_promising(search.leads())
        self.evaluations += search.evaluations
        return lead and search.placed(lead)


def _first_promising(leads: list[Lead]) -> Lead | None:
    return next((lead for lead in leads if lead.is_promising), None)
