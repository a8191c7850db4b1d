"""Verdicts on what a question asks: a link among rows alike, or a difference in a treatment's."""

from collections.abc import Sequence
from itertools import compress
from math import exp, log
from operator import not_

from msgspec import structs

from narm_core.answer.comparing import Comparer
from narm_core.answer.outcome import Outcome, numeric_conclusion, outcome_of
from narm_core.answer.treatment import Interaction
from narm_core.answer.wording import joined
from narm_core.arrays import Mask
from narm_core.counting.ranks import RankCache
from narm_core.evidence.judge import Judge
from narm_core.evidence.links import LEVEL
from narm_core.evidence.multiplicity import Multiplicity
from narm_core.evidence.wording import too_close
from narm_core.rules.matching import rule_rows, side_rows
from narm_core.rules.rule import Evidence, Rule, Side, conditions_of
from narm_core.rules.text import rule_text
from narm_core.table.words import counted
from narm_core.templates.scheme import ColumnScheme, Scheme
from narm_core.templates.space import Space

_LOG_LEVEL = log(LEVEL)
_LOG_SMALLEST_P = log(1e-300)
_LOG_DISTINCT_BOUNDS = log(10)
_ALLOWING = "than luck can explain, even allowing for all the rules that could have been tried."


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


class _QuestionJudge(Judge):
    """Another test takes the place of the crude one, under the same correction."""

    supported: str
    unsupported: str

    def __init__(self, space: Space, ranks: RankCache) -> None:
        super().__init__(space, ranks)
        fixed = {role.name: ColumnScheme(fixed=role.fixed) for role in space.roles}
        self.comparer = Comparer(space.table, Scheme(fixed, question=space.question))
        self._corrections = Multiplicity(space, ranks)
        self._log_columns = log(max(1, sum(role.can_left for role in space.roles)))

    def log_p(self, rule: Rule, outcome: Outcome, rows: Mask, group: Mask) -> float:
        """Uncorrected, of a group against the rest of `rows`."""
        raise NotImplementedError

    def correction(self, rule: Rule) -> float:
        """The bound that stands for high or low values is not tested, so only its side counts."""
        if not outcome_of(rule.consequent, self.comparer.scheme).is_mean:
            return self._corrections.of_rule(*rule.key)
        bounds = sum(map(self._corrections.of_condition, conditions_of(rule.antecedent)))
        return self._corrections.of_shape(*rule.key) + bounds + log(2)

    def evidence(self, rule: Rule) -> Evidence:
        crude = super().evidence(rule)
        if not rule.counts.antecedent:
            return crude
        outcome = outcome_of(rule.consequent, self.comparer.scheme)
        known, group, _ = rule_rows(self.comparer.table, *rule.key)
        log_p = self.log_p(rule, outcome, known, group) + self.correction(rule)
        p_value = exp(min(0.0, max(log_p, _LOG_SMALLEST_P)))
        evidence = Evidence(
            "chance", self.unsupported, p_value, crude.confidence_low, crude.confidence_high
        )
        if log_p > _LOG_LEVEL:
            return evidence
        if (simpler := self.simpler(rule)) is None:
            return structs.replace(evidence, verdict="supported", explanation=self.supported)
        text = rule_text(Rule(simpler, rule.consequent, rule.counts))
        part = tuple(c for c in rule.antecedent[0] if c not in simpler[0])
        explanation = too_close(part, text)
        return structs.replace(evidence, verdict="redundant", explanation=explanation, simpler=text)

    def simpler(self, rule: Rule) -> Side | None:
        """If without its weakest condition, unless each marks off rows that clearly differ."""
        if len(rule.antecedent) > 1 or len(conditions := rule.antecedent[0]) < 2:
            return None
        table, outcome = self.comparer.table, outcome_of(rule.consequent, self.comparer.scheme)
        known, group, _ = rule_rows(table, *rule.key)
        weakest, side = 0.0, None
        for condition in conditions:
            rest = (tuple(other for other in conditions if other != condition),)
            choices = min(self._corrections.of_condition(condition), _LOG_DISTINCT_BOUNDS)
            log_p = self.log_p(rule, outcome, known & side_rows(table, rest), group)
            if (shortfall := log_p + self._log_columns + choices - _LOG_LEVEL) > weakest:
                weakest, side = shortfall, rest
        return side


class AdjustedJudge(_QuestionJudge):
    def __init__(self, space: Space, ranks: RankCache) -> None:
        super().__init__(space, ranks)
        alike = f"Among rows alike in {joined(space.question.adjust)}"
        self.supported = f"{alike}, these rows still differ by more {_ALLOWING}"
        self.unsupported = f"{alike}, what is left of the gap could be luck."

    def log_p(self, rule: Rule, outcome: Outcome, rows: Mask, group: Mask) -> float:
        comparer, values = self.comparer, self.comparer.values(outcome)
        adjustment = comparer.adjustment(comparer.question.adjust, rows)
        bounds = numeric_conclusion(rule.consequent)
        is_low = outcome.is_mean and bounds is not None and bounds.low is None
        tested = outcome.for_testing(values[adjustment.rows] * (-1 if is_low else 1))
        if (log_p := adjustment.log_p(group[adjustment.rows], tested)) > _LOG_LEVEL:
            return log_p
        inflation = comparer.adjusted_inflation(adjustment, group, values, rule.antecedent)
        return (
            log_p if inflation == 1 else adjustment.log_p(group[adjustment.rows], tested, inflation)
        )


class TreatmentJudge(_QuestionJudge):
    def __init__(self, space: Space, ranks: RankCache) -> None:
        super().__init__(space, ranks)
        link = f"The link with {space.question.compare} differs from that in the other rows"
        self.supported = f"{link} by more {_ALLOWING}"
        self.unsupported = f"{link} by no more than luck can explain, among all the groups tried."
        self._covariates = [role.name for role in space.roles if role.can_left]
        self._interactions: dict[Outcome, Interaction] = {}

    def interaction(self, outcome: Outcome) -> Interaction:
        if outcome not in self._interactions:
            covariates = [name for name in self._covariates if name != outcome.column]
            self._interactions[outcome] = Interaction(self.comparer, outcome, covariates)
        return self._interactions[outcome]

    def log_p(
        self, rule: Rule, outcome: Outcome, rows: Mask, group: Mask, beside: Sequence[Mask] = ()
    ) -> float:
        return self.interaction(outcome).log_p(rows, group, beside, rule.antecedent)
