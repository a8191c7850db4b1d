"""By how much a rule's rows differ from the others. Each figure is worked out when first asked."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from narm_core.answer.comparing import Comparer, Confounder
from narm_core.answer.estimates import Estimate, Means, Risks, mean_of, means_of, risks_of
from narm_core.answer.levels import bands_of
from narm_core.answer.outcome import numeric_conclusion, outcome_of
from narm_core.answer.treatment import Contrast, arms_in
from narm_core.rules.matching import RuleRows, rule_rows
from narm_core.rules.measures import MEASURES
from narm_core.rules.rule import Rule, columns_of

SORTED_FIGURES = ("level", "size", "adjusted")
_STRATA_SHOWN = 6


class Adjusted(NamedTuple):
    """The figures among rows alike in some columns."""

    columns: tuple[str, ...]
    risks: Risks
    mean_difference: Estimate | None


class Stratum(NamedTuple):
    """The outcome's rate or mean at one level of a column: NaN where there is no row."""

    label: str
    inside_rows: int
    inside: float
    rest_rows: int
    rest: float


class Effect:
    """Of a rule whose counts are those of the comparer's table."""

    def __init__(self, comparer: Comparer, rule: Rule) -> None:
        self.comparer, self.rule = comparer, rule
        self.outcome = outcome_of(rule.consequent, comparer.scheme)

    @property
    def _rows(self) -> RuleRows:
        """Not kept, since there may be many effects on a long table."""
        return rule_rows(self.comparer.table, *self.rule.key)

    @property
    def _has_both_groups(self) -> bool:
        return 0 < self.rule.counts.antecedent < self.rule.counts.rows

    @cached_property
    def risks(self) -> Risks:
        if not self._has_both_groups:
            return Risks()
        known, group, hits = self._rows
        inflation = self.comparer.inflation(
            known, group, hits.astype(np.float64), self.rule.antecedent
        )
        return risks_of(self.rule.counts, inflation)

    @cached_property
    def means(self) -> Means | None:
        """Where Then is one numeric column."""
        if numeric_conclusion(self.rule.consequent) is None or not self._has_both_groups:
            return None
        known, group, _ = self._rows
        values = self.comparer.table.column(self.outcome.column).values
        inflation = self.comparer.inflation(known, group, values, self.rule.antecedent)
        return means_of(values[group], values[known & ~group], inflation)

    def plain_means(self) -> tuple[float, float] | None:
        """As in `means`, without the medians and the interval, which cost far more."""
        if numeric_conclusion(self.rule.consequent) is None:
            return None
        known, group, _ = self._rows
        values = self.comparer.table.column(self.outcome.column).values
        return mean_of(values[group]), mean_of(values[known & ~group])

    @cached_property
    def adjusted(self) -> Adjusted | None:
        """For the columns that the question names."""
        question = self.comparer.question
        return self.adjusted_for(question.adjust) if question.adjust and not self.contrast else None

    def adjusted_for(self, columns: tuple[str, ...]) -> Adjusted:
        comparer, (known, group, hits) = self.comparer, self._rows
        adjustment = comparer.adjustment(columns, known)
        rows, antecedent = adjustment.rows, self.rule.antecedent
        inflation = comparer.adjusted_inflation(
            adjustment, group, hits.astype(np.float64), antecedent
        )
        risks, difference = adjustment.risks(group[rows], hits[rows], inflation), None
        if self.means is not None:
            values = comparer.table.column(self.outcome.column).values
            inflation = comparer.adjusted_inflation(adjustment, group, values, antecedent)
            difference = adjustment.difference(group[rows], values[rows], inflation)
        return Adjusted(columns, risks, difference)

    @cached_property
    def confounder(self) -> Confounder | None:
        if self.contrast or not self._has_both_groups:
            return None
        known, group, _ = self._rows
        own = columns_of(self.rule.antecedent + self.rule.consequent)
        return self.comparer.confounder(known, group, self.outcome, own)

    @cached_property
    def without_confounder(self) -> Adjusted | None:
        if self.confounder is None:
            return None
        return self.adjusted_for((*self.comparer.question.adjust, self.confounder.column))

    @cached_property
    def contrast(self) -> Contrast | None:
        """Where the question compares a treatment."""
        if self.comparer.question.compare is None:
            return None
        known, group, _ = self._rows
        return Contrast(*(arms_in(self.comparer, self.outcome, r) for r in (group, known & ~group)))

    def size(self, adjusted: Adjusted | None = None) -> Estimate:
        """The one figure that says by how much: crude, unless `adjusted` is given."""
        if self.contrast:
            return self.contrast.gap
        if not self.outcome.is_mean:
            return (adjusted or self).risks.risk_ratio
        crude = self.means.difference if self.means else None
        return (adjusted.mean_difference if adjusted else crude) or Estimate()

    def figure(self, name: str) -> float:
        """One of SORTED_FIGURES, by the quickest way."""
        if self.contrast:
            return (self.contrast.inside.difference if name == "level" else self.size()).value
        if name == "adjusted":
            return self.size(self.adjusted).value if self.adjusted else np.nan
        if self.outcome.is_mean and (means := self.plain_means()):
            return means[0] if name == "level" else means[0] - means[1]
        return MEASURES["confidence" if name == "level" else "risk_ratio"].of(self.rule.counts)

    def complete(self) -> "Effect":
        """Work out every figure now, so that reading them later takes no time."""
        _ = self.risks, self.means, self.adjusted, self.without_confounder
        return self

    @property
    def columns_to_stratify(self) -> tuple[str, ...]:
        """Those along which the rule is worth seeing level by level."""
        adjusted = self.without_confounder or self.adjusted
        return adjusted.columns if adjusted else ()

    def strata(self, name: str) -> list[Stratum]:
        """The rule at each level of a column that has rows."""
        known, group, _ = self._rows
        bands = bands_of(self.comparer.views.column(name).take(known), _STRATA_SHOWN)
        values, size = self.comparer.values(self.outcome)[known], len(bands.labels)
        sides = []
        for side in (group[known], ~group[known]):
            rows = side & (bands.of_row >= 0)
            counts = np.bincount(bands.of_row[rows], minlength=size)
            shares = values[rows] / counts[bands.of_row[rows]]
            means = np.where(counts, np.bincount(bands.of_row[rows], shares, size), np.nan)
            sides += [counts.tolist(), means.tolist()]
        return list(map(Stratum._make, zip(bands.labels, *sides, strict=True)))
