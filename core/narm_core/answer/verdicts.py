"""Verdicts on what a question asks: a link among rows alike, or a difference in a treatment's."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import compress
from math import log, sqrt
from operator import not_
from typing import NamedTuple

import numpy as np

from narm_core.answer.comparing import Comparer
from narm_core.answer.outcome import Outcome, numeric_conclusion, outcome_of
from narm_core.answer.treatment import Interaction
from narm_core.answer.wording import joined
from narm_core.arrays import Floats, Mask
from narm_core.counting.ranks import RankCache
from narm_core.evidence.judge import Judge, p_value
from narm_core.evidence.links import LEVEL, LOG_LEVEL, Link
from narm_core.evidence.statistics import log_normal_tail
from narm_core.evidence.wording import too_close
from narm_core.rules.matching import rule_rows, side_rows
from narm_core.rules.rule import Evidence, Rule, RuleKey, Side, Verdict, conditions_of
from narm_core.rules.text import rule_text
from narm_core.table.words import counted
from narm_core.templates.scheme import ColumnScheme, Placement, Scheme
from narm_core.templates.space import Space

_LOG_2 = log(2)
_LOG_DISTINCT_BOUNDS = log(10)
_ALLOWING = "than luck can explain, even allowing for all the rules that could have been tried."
_UNCERTAIN = (
    "That is clear at face value, but the rows are not independent, and are worth too little to "
    "rule out luck."
)


def judge_for(space: Space, ranks: RankCache) -> Judge:
    """The judge that suits the space's question."""
    if space.question.compare is not None:
        return TreatmentJudge(space, ranks)
    return AdjustedJudge(space, ranks) if space.question.adjust else Judge(space, ranks)


def holding_apart(rules: Sequence[Rule]) -> tuple[tuple[Rule, ...], list[Rule]]:
    """The rules whose own test passed, and the others."""
    holds = [rule.evidence is not None and rule.evidence.p_value <= LEVEL for rule in rules]
    return tuple(compress(rules, holds)), [*compress(rules, map(not_, holds))]


def failing_note(count: int, adjust: tuple[str, ...]) -> str:
    return f"Set aside {counted(count, 'rule')}: not clear among rows alike in {joined(adjust)}."


class _Test(NamedTuple):
    """One-sided, for `values` being higher in a group than in the rest of `rows`."""

    rows: Mask
    values: Floats
    plain: Callable[[float], float]
    """The log of the p-value, where so many rows are worth one."""


class _QuestionJudge(Judge):
    """Another test takes the place of the crude one, under the same correction and design."""

    def __init__(self, space: Space, ranks: RankCache, finding: str, doubt: str) -> None:
        super().__init__(space, ranks)
        entries = {
            role.name: ColumnScheme(Placement("both" if role.can_left else "right"), {}, role.fixed)
            for role in space.roles
        }
        self.comparer = Comparer(space.table, Scheme(entries, question=space.question))
        self._finding, self._doubt = finding, doubt
        self._log_columns = log(max(1, sum(role.can_left for role in space.roles)))

    def _test(self, outcome: Outcome, rows: Mask, group: Mask, beside: Sequence[Mask]) -> _Test:
        raise NotImplementedError

    def _of_then(self, outcome: Outcome) -> float:
        """The log of the conclusions that could have been tested. Of a mean there are two."""
        choices = map(self.links.multiplicity.of_condition, conditions_of(outcome.then))
        return _LOG_2 if outcome.is_mean else sum(choices)

    def _tested(
        self, key: RuleKey, rows: Mask, correction: float, beside: Sequence[Mask] = ()
    ) -> Link:
        group = rows & side_rows(self.comparer.table, key[0])
        test = self._test(outcome_of(key[1], self.comparer.scheme), rows, group, beside)
        log_p = at_face_value = test.plain(1.0) + correction
        if at_face_value <= LOG_LEVEL:
            dependence, arrays = self.links.dependence, (test.rows, group, test.values)
            named, recurs = self.links.named(*key), dependence.recurs(conditions_of(key[0]))
            log_p = dependence.log_p(*arrays, test.plain, named, recurs) + correction
        return Link(log_p, at_face_value)

    def link(self, key: RuleKey, beside: Sequence[Mask] = ()) -> Link:
        """If as written, or moved to the grid of bounds, which needs far less correction."""
        antecedent, then = key
        known = rule_rows(self.comparer.table, *key).known
        correction = self.links.multiplicity.of_shape(*key)
        correction += self._of_then(outcome_of(then, self.comparer.scheme))
        versions = dict.fromkeys(self.links.version(antecedent, on, np.inf) for on in (False, True))
        found = [
            self._tested((side, then), known, correction + choices + log(len(versions)), beside)
            for side, choices in versions
        ]
        return Link(*map(min, zip(*found, strict=True)))

    def evidence(self, rule: Rule) -> Evidence:
        if not rule.counts.antecedent:
            return super().evidence(rule)
        link, simpler = self.link(rule.key), ""
        verdict: Verdict = "supported"
        explanation = f"{self._finding} by more {_ALLOWING}"
        if link.at_face_value > LOG_LEVEL:
            verdict, explanation = "chance", self._doubt
        elif link.log_p > LOG_LEVEL:
            verdict, explanation = "uncertain", f"{self._finding}. {_UNCERTAIN}"
        elif (shorter := self.simplified(rule)) is not None:
            part = tuple(c for c in rule.antecedent[0] if c not in shorter[0][0])
            simpler = rule_text(Rule(*shorter, rule.counts))
            verdict, explanation = "redundant", too_close(part, simpler)
        fitted = self.links.multiplicity.fitted_figures(*rule.key)
        low, high = self.confidence_range(rule, fitted)
        return Evidence(
            verdict, explanation, p_value(link.log_p), low, high, simpler, self.units(rule)
        )

    def simplified(self, rule: Rule) -> RuleKey | None:
        """Without If's weakest condition, unless each marks off rows that clearly differ."""
        if len(rule.antecedent) > 1 or len(conditions := rule.antecedent[0]) < 2:
            return None
        table = self.comparer.table
        known = rule_rows(table, *rule.key).known
        doubts: dict[Side, float] = {}
        for condition in conditions:
            rest = (tuple(other for other in conditions if other != condition),)
            choices = min(self.links.multiplicity.of_condition(condition), _LOG_DISTINCT_BOUNDS)
            rows = known & side_rows(table, rest)
            doubts[rest] = self._tested(rule.key, rows, self._log_columns + choices).log_p
        weakest = max(doubts, key=doubts.__getitem__)
        return (weakest, rule.consequent) if doubts[weakest] > LOG_LEVEL else None


class AdjustedJudge(_QuestionJudge):
    def __init__(self, space: Space, ranks: RankCache) -> None:
        alike = f"Among rows alike in {joined(space.question.adjust)}"
        doubt = f"{alike}, what is left of the gap could be luck."
        super().__init__(space, ranks, f"{alike}, these rows still differ", doubt)

    def _test(self, outcome: Outcome, rows: Mask, group: Mask, beside: Sequence[Mask]) -> _Test:
        adjustment = self.comparer.adjustment(self.comparer.question.adjust, rows)
        bounds, rows = numeric_conclusion(outcome.then), adjustment.rows
        is_low = outcome.is_mean and bounds is not None and bounds.low is None
        tested = outcome.for_testing(self.comparer.values(outcome)[rows] * (-1 if is_low else 1))
        left = np.zeros(len(rows))
        left[rows] = adjustment.residuals(tested)
        return _Test(rows, left, cache(partial(adjustment.log_p, group[rows], tested)))


class TreatmentJudge(_QuestionJudge):
    def __init__(self, space: Space, ranks: RankCache) -> None:
        finding = f"The link with {space.question.compare} differs from that in the other rows"
        doubt = f"{finding} by no more than luck can explain, among all the groups tried."
        super().__init__(space, ranks, finding, doubt)
        self._covariates = [role.name for role in space.roles if role.can_left]
        self._interactions: dict[Outcome, Interaction] = {}

    def interaction(self, outcome: Outcome) -> Interaction:
        if outcome not in self._interactions:
            covariates = [name for name in self._covariates if name != outcome.column]
            self._interactions[outcome] = Interaction(self.comparer, outcome, covariates)
        return self._interactions[outcome]

    def _of_then(self, outcome: Outcome) -> float:
        """The outcome is fixed by the question, and the treatment may do more or less."""
        return _LOG_2

    def _test(self, outcome: Outcome, rows: Mask, group: Mask, beside: Sequence[Mask]) -> _Test:
        interaction = self.interaction(outcome)
        z, responses = interaction.score(rows, group, beside)
        return _Test(
            rows & interaction.rows,
            responses * np.sign(z),
            lambda factor: log_normal_tail(abs(z) / sqrt(factor)),
        )
