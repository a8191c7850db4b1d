"""The verdict on a rule."""

from collections.abc import Sequence
from functools import cached_property
from math import exp, log, sqrt

import numpy as np
from msgspec import structs

from narm_core.counting.ranks import RankCache
from narm_core.evidence import wording
from narm_core.evidence.links import LOG_LEVEL, Link, Links
from narm_core.evidence.simpler import Part, parts_of
from narm_core.evidence.statistics import Z_95, chi_squared_ratio, log_fisher, wilson_interval
from narm_core.rules.rule import Counts, Evidence, Rule, RuleKey, Verdict
from narm_core.rules.text import side_text
from narm_core.templates.space import Space
from narm_core.view.contingency import Contingency

NEARLY_EVERY_ROW = 0.95
LEAST_EFFECT = 0.05
LEAST_IMPROVEMENT = 0.02
"""Both are shares of the outcome's rate or of its absence's, whichever is the smaller."""

_LOG_SMALLEST_P = log(1e-300)


class Judge:
    """Judges rules on one table, allowing for every rule that `space` leaves open.

    A rule's counts must be those of that table. One thread at a time may use a judge.
    """

    def __init__(self, space: Space, ranks: RankCache) -> None:
        self._space, self._ranks = space, ranks

    @cached_property
    def links(self) -> Links:
        return Links(self._space, self._ranks)

    def judged(self, rules: Sequence[Rule]) -> list[Rule]:
        """The same rules in the same order, each with its evidence."""
        # Conclusions on one column share its ranks, of which a long table keeps only a few.
        by_column = sorted(enumerate(rules), key=lambda entry: entry[1].consequent[0][0].column)
        found = {place: self.evidence(rule) for place, rule in by_column}
        return [structs.replace(rule, evidence=found[place]) for place, rule in enumerate(rules)]

    def evidence(self, rule: Rule) -> Evidence:
        if not rule.counts.antecedent:
            return Evidence("chance", wording.NO_ROWS, 1.0, 0.0, 1.0)
        link, units = self._link(rule.key), self.units(rule)
        verdict, explanation, simpler = self._verdict(rule, link, units)
        low, high = self.confidence_range(rule, self.links.multiplicity.fitted_figures(*rule.key))
        return Evidence(verdict, explanation, p_value(link.log_p), low, high, simpler, units)

    def simplified(self, rule: Rule) -> RuleKey | None:
        """The rule without the part that adds least, unless every part earns its place."""
        idle = self._idle_part(rule.key, at_face_value=False)
        return idle[0].simpler if idle else None

    def units(self, rule: Rule) -> int | None:
        """The units that have a row which meets If."""
        design = self.links.dependence.design
        if design.unit is None:
            return None
        rows, group, _ = self.links.sets.comparison(*rule.key)
        return int(np.count_nonzero(np.bincount(design.unit_of_row[self.links.mask(rows & group)])))

    def confidence_range(self, rule: Rule, fitted: float) -> tuple[float, float]:
        """Wilson's interval, on what the rows are worth.

        Bounds were moved to where the confidence looked best, so the lower end holds for all
        `fitted` figures at once, as in Scheffé's method.
        """
        counts = rule.counts
        share, rows = counts.both / counts.antecedent, counts.antecedent
        worth = rows / self.links.inflation(*rule.key)
        z = sqrt((fitted + 1) * chi_squared_ratio(fitted + 1, 1.645)) if fitted else Z_95
        return wilson_interval(share, worth, max(z, Z_95))[0], wilson_interval(share, worth)[1]

    def _verdict(self, rule: Rule, link: Link, units: int | None) -> tuple[Verdict, str, str]:
        counts, design = rule.counts, self.links.dependence.design
        if reason := why_trivial(counts):
            return "trivial", reason, ""
        if self.links.restates_units(*rule.key):
            return "trivial", wording.restates_units(design), ""
        # The ranks may be far apart though this very cut of them shows nothing.
        shows = log_fisher(Contingency(*counts[:4])) <= LOG_LEVEL
        is_strong, is_real = shows and link.at_face_value <= LOG_LEVEL, link.log_p <= LOG_LEVEL
        if idle := self._idle_part(rule.key, at_face_value=not is_real):
            part, is_better = idle
            if is_strong or self._link(part.simpler).at_face_value <= LOG_LEVEL:
                text = " => ".join(map(side_text, part.simpler))
                return "redundant", wording.redundant(part, text, is_better), text
        if not is_strong:
            return "chance", wording.chance(counts), ""
        if is_real:
            return "supported", wording.supported(counts, units), ""
        return "uncertain", wording.uncertain(counts, design, units), ""

    def _link(self, key: RuleKey) -> Link:
        links = self.links
        known, shape = links.sets.known(*key), links.multiplicity.of_shape(*key)
        link, (conditions, *alternatives) = links.test(known, *key, shape), key[0]
        dates = tuple(filter(links.dependence.names_the_time, conditions))
        rest = tuple(condition for condition in conditions if condition not in dates)
        if dates and rest and not alternatives and link.at_face_value <= LOG_LEVEL < link.log_p:
            # The rule is about these very dates, so the rest of If may show its link within them.
            period, choices = links.version((dates,), True, np.inf)
            rows = known & links.sets.of_side(period)
            within = links.test(rows, (rest,), key[1], shape + choices + log(2))
            return link._replace(log_p=min(link.log_p, max(within.log_p, link.at_face_value)))
        return link

    def _idle_part(self, key: RuleKey, at_face_value: bool) -> tuple[Part, bool] | None:
        """The weakest part that fails its test, and whether the rule looks better for it."""
        links = self.links
        parts = sorted(parts_of(key, links.sets), key=lambda part: part.table.excess)
        shape = links.multiplicity.of_shape(*key) if parts else 0.0
        for part in parts:
            is_better = is_sizeable(part.table, LEAST_IMPROVEMENT)
            if not is_better and not self._raises_the_outcome(part):
                return part, False
            link = links.test(part.comparison.rows, (part.conditions,), part.other, shape, True)
            is_plain = at_face_value or all(map(links.dependence.names_the_time, part.conditions))
            if (link.at_face_value if is_plain else link.log_p) > LOG_LEVEL:
                return part, is_better
        return None

    def _raises_the_outcome(self, part: Part) -> bool:
        """Where a number is explained, nearly all of the wider group may pass its cut already."""
        links, ((condition, *further), *others) = self.links, part.other
        is_explained = condition.column == links.multiplicity.explained and not further + others
        if (
            not is_explained
            or part.table.excess < 0
            or (scores := links.leaning(condition)) is None
        ):
            return False
        rows, group, _ = map(links.mask, part.comparison)
        inside = scores[rows & group]
        return len(inside) > 0 and inside.mean() - scores[rows].mean() >= LEAST_IMPROVEMENT / 2


def p_value(log_p: float) -> float:
    return exp(min(0.0, max(log_p, _LOG_SMALLEST_P)))


def is_sizeable(table: Contingency, least: float) -> bool:
    """A fall from 7% to 0.5% of exceptions counts as much as a rise from 0.5% to 7% of hits."""
    rise = table.confidence - table.rate
    return table.excess > 0 and rise > least * min(table.rate, 1 - table.rate)


def why_trivial(counts: Counts) -> str:
    if counts.consequent == counts.rows:
        return wording.nearly_every_row("conclusion", 1.0)
    if counts.antecedent >= NEARLY_EVERY_ROW * counts.rows:
        return wording.nearly_every_row("condition", counts.antecedent / counts.rows)
    return "" if is_sizeable(Contingency(*counts[:4]), LEAST_EFFECT) else wording.no_lift(counts)
