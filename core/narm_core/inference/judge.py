"""The one ladder of verdicts: trivial, redundant, chance, uncertain, supported."""

from collections.abc import Sequence
from functools import cached_property
from math import exp, log, sqrt
from typing import NamedTuple

import numpy as np
from msgspec import structs

from narm_core.conditions import Condition
from narm_core.counting.rowsets import contingency
from narm_core.inference.analysis import Analysis
from narm_core.inference.links import LOG_LEVEL, Link, Links, Reading, Route
from narm_core.inference.parts import parts_of
from narm_core.inference.testing import FisherTest, Test
from narm_core.rules.matching import rule_rows
from narm_core.rules.rule import (
    Evidence,
    Guess,
    Place,
    Reason,
    Rule,
    RuleKey,
    Verdict,
    columns_of,
    conditions_of,
    piece,
    without,
)
from narm_core.stats.contingency import Contingency
from narm_core.stats.distributions import Z_95, mean_square_quantile, wilson_interval, z_of
from narm_core.stats.sampling import spaced_rows
from narm_core.table.design.guess import design_of
from narm_core.templates.space import Space

NEARLY_EVERY_ROW = 0.95

PART_OF_AN_EFFECT = 0.4
"""Each piece of a rule must add this much of what a rule must have, to be more than slight."""
_ENOUGH_UNITS = 60
"""With rows that are worth so many, a link that does not pass is chance, and not uncertain."""
LOG_SMALLEST_P = log(1e-300)


class Standing(NamedTuple):
    verdict: Verdict
    reason: Reason = ""
    idle: Place | None = None


class Judge:
    """Judges rules, allowing for every rule that the space leaves open.

    A rule's counts are those of `space`'s table. It is tested on the rows of `analysis`, which for
    a long table may be a sample.
    """

    def __init__(self, analysis: Analysis, space: Space | None = None) -> None:
        self.analysis, self._space = analysis, space or analysis.space

    @classmethod
    def on_a_sample(cls, analysis: Analysis, most_rows: int) -> "Judge":
        rows = spaced_rows(np.ones(analysis.table.rows, bool), most_rows)
        return cls(analysis.sample(rows), analysis.space)

    @cached_property
    def links(self) -> Links:
        return Links(self.analysis)

    def judged(self, rules: Sequence[Rule]) -> list[Rule]:
        """The same rules in the same order, each with its evidence."""
        # Conclusions on one column share its ranks, of which a long table keeps only a few.
        by_column = sorted(enumerate(rules), key=lambda entry: entry[1].consequent[0][0].column)
        found = {place: self.evidence(rule) for place, rule in by_column}
        return [structs.replace(rule, evidence=found[place]) for place, rule in enumerate(rules)]

    def evidence(self, rule: Rule, beside: Reading | None = None) -> Evidence:
        """Of the rule by itself; or of what it adds to the fit of a reading."""
        if not rule.counts.antecedent:
            return Evidence("chance", "no rows", 1.0, 0.0, 1.0)
        links = self.links
        readings = [beside] if beside else links.readings(rule)
        literal = beside or links.literal(rule)
        link = links.searched(rule, readings)
        as_written = self._as_written(rule, literal)
        verdict, reason, idle = self._standing(rule, readings, literal, as_written, link)
        low, high = self.confidence_range(rule, links.multiplicity.fitted_figures(*rule.key))
        return Evidence(
            verdict,
            reason,
            p_value(link.log_p),
            low,
            high,
            idle,
            self.units(rule),
            alike_in=link.cause.column if reason == link.cause.kind else "",
            guess=self._guess(rule, verdict),
            margin=round(link.margin, 2) if verdict == "supported" else None,
            strength=self.strength(as_written, literal.sign or 1, link.design_effect),
        )

    def standing(self, rule: Rule, beside: Reading) -> Standing:
        """Only the verdict on what it adds to the fit of a reading."""
        link = self.links.searched(rule, [beside])
        return self._standing(rule, [beside], beside, self._as_written(rule, beside), link)

    def strength(self, test: Test, sign: int, design_effect: float) -> float | None:
        """None where the counts tell it."""
        if isinstance(test, FisherTest) and test.direction == sign:
            return None
        z = z_of(test.log_p(design_effect)) * test.direction * sign
        return round(z / sqrt(max(1, int(test.scores.rows.sum()))), 4)

    def plain_link(self, rule: Rule, reading: Reading) -> tuple[Test, Link]:
        """With no correction, for a rule that was fixed before the rows were seen."""
        test, subject = self.links.as_written(rule, reading), self.links.subject(rule)
        return test, self.links.best([Route(test, 0.0)], subject._replace(is_fixed=True), -np.inf)

    def _standing(
        self, rule: Rule, readings: list[Reading], literal: Reading, as_written: Test, link: Link
    ) -> Standing:
        if reason := self._why_trivial(rule, literal, as_written):
            return Standing("trivial", reason)
        # The ranks may be far apart though this very cut of them shows nothing.
        shows = literal.as_amount or as_written.log_p() <= LOG_LEVEL
        is_strong, is_real = shows and link.at_face_value <= LOG_LEVEL, link.log_p <= LOG_LEVEL
        is_amount = literal.as_amount
        parts_by = [r for r in readings if r.as_amount <= is_amount or r.fit is not None]
        if idle := self._idle_part(rule, parts_by or [literal], is_real):
            simpler = Rule(*idle[1], rule.counts)
            if simpler.consequent != rule.consequent and not literal.fit:
                readings = self.links.readings(simpler)
            if is_strong or self.links.searched(simpler, readings).at_face_value <= LOG_LEVEL:
                return idle[0]
        if not is_strong:
            return Standing("chance")
        if is_real:
            return Standing("supported")
        worth = self.analysis.table.rows / link.design_effect
        is_short = link.cause.kind == "series" or link.cause.units < _ENOUGH_UNITS
        is_short &= link.cause.kind != "copies" and worth < 5 * _ENOUGH_UNITS
        return Standing("uncertain" if is_short else "chance", link.cause.kind)

    def _as_written(self, rule: Rule, literal: Reading) -> Test:
        """By the whole table's counts, where those say it all."""
        if self.analysis.is_plain and not (literal.as_amount or literal.fit or rule.trend):
            return FisherTest(Contingency(*rule.counts[:4]), tuple)
        return self.links.as_written(rule, literal)

    def _why_trivial(self, rule: Rule, literal: Reading, as_written: Test) -> Reason:
        counts = rule.counts
        if counts.consequent == counts.rows and not literal.as_amount:
            return "then is certain"
        if counts.antecedent >= NEARLY_EVERY_ROW * counts.rows:
            return "if is usual"
        if self.analysis.question.compare is None and as_written.is_slight():
            return "opposite" if as_written.rise < 0 else "slight"
        return "restates units" if self._restates_units(rule) else ""

    def _restates_units(self, rule: Rule) -> bool:
        """No rows speak for a link between the units' names and what is fixed for each of them."""
        dependence = self.analysis.dependence
        return any(
            dependence.names_the_unit(conditions_of(naming))
            and all(dependence.is_fixed(condition.column) for condition in conditions_of(rest))
            for naming, rest in (rule.key, rule.key[::-1])
        )

    def _idle_part(
        self, rule: Rule, readings: list[Reading], with_design: bool
    ) -> tuple[Standing, RuleKey] | None:
        """The weakest piece that fails its test, and the rule without it."""
        links, dependence = self.links, self.analysis.dependence
        for part in sorted(parts_of(rule.key, links.sets), key=lambda part: part.table.excess):
            if part.place.side and all(map(self._is_demanded, piece(rule.key, part.place))):
                continue
            rows, group, _ = part.comparison
            reading = Reading(rule.antecedent) if part.place.side else readings[0]
            reason: Reason = "no better"
            if not reading.sign or not links.of_group(reading, rows, group).is_slight(
                PART_OF_AN_EFFECT
            ):
                # Beside other conditions, a period only says which dates the rule is about.
                is_period = all(map(dependence.names_the_time, piece(rule.key, part.place)))
                link = links.of_part(rule, part, readings, with_design and not is_period)
                if link.log_p <= LOG_LEVEL:
                    continue
                reason = "too close"
            return Standing("redundant", reason, part.place), without(rule.key, part.place)
        return None

    def _is_demanded(self, condition: Condition) -> bool:
        """A limit that the user set for every Then is part of the question, idle or not."""
        role = self._space.by_name.get(condition.column)
        is_set = role is not None and not role.is_searched and np.count_nonzero(role.right) == 1
        return role is not None and is_set and role.required and not role.can_left

    def _guess(self, rule: Rule, verdict: Verdict) -> Guess:
        dependence = self.analysis.dependence
        if any(condition.column in self._space.numbering for condition in rule.conditions):
            return "numbering"
        if verdict == "supported":
            is_sorted = dependence.is_sorted_by(columns_of(rule.consequent))
            return "order" if is_sorted or dependence.is_the_order(rule.antecedent[0]) else ""
        return "design" if verdict == "uncertain" and dependence.design.is_guess else ""

    def units(self, rule: Rule) -> int | None:
        """The units that have a row which meets If."""
        table = self._space.table
        if (design := design_of(table)).unit is None:
            return None
        rows = np.flatnonzero(rule_rows(table, *rule.key).antecedent)
        return int(np.count_nonzero(np.bincount(design.unit_of_row.take(rows))))

    def confidence_range(self, rule: Rule, fitted: float) -> tuple[float, float]:
        """Wilson's interval, on what the rows are worth.

        Bounds were moved to where the confidence looked best, so the lower end holds for all
        `fitted` figures at once, as in Scheffé's method.
        """
        counts, analysis, factor = rule.counts, self.analysis, 1.0
        if not analysis.dependence.is_absent:
            sets = analysis.sets.comparison(*rule.key)
            if 0 < (table := contingency(*sets)).group < table.rows:
                test = FisherTest(table, lambda: tuple(map(analysis.mask, sets)))
                factor = analysis.dependence.design_effect(test.scores, self.links.subject(rule))[0]
                factor = 1 + max(0.0, factor - 1) * counts.rows / table.rows
        share, worth = counts.both / counts.antecedent, counts.antecedent / factor
        z = sqrt((fitted + 1) * mean_square_quantile(fitted + 1, 1.645)) if fitted else Z_95
        return wilson_interval(share, worth, max(z, Z_95))[0], wilson_interval(share, worth)[1]


def p_value(log_p: float) -> float:
    return exp(min(0.0, max(log_p, LOG_SMALLEST_P)))
