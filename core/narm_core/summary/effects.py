"""By how much a rule's rows differ from the others. Each figure is worked out when first asked."""

from collections.abc import Callable
from math import nan
from typing import NamedTuple

import numpy as np

from narm_core.caching import unlocked_property
from narm_core.inference.analysis import Analysis
from narm_core.inference.links import Reading
from narm_core.outcomes.outcome import Measure, Outcome
from narm_core.outcomes.rate import RISK_MEASURES
from narm_core.rules.matching import RuleRows, rule_rows
from narm_core.rules.rule import Rule, columns_of, conditions_of
from narm_core.stats.binning import bands_of
from narm_core.stats.contingency import Contingency
from narm_core.stats.estimates import Estimate, risks_of
from narm_core.summary.comparing import Contrast, Estimates, arms_in, estimates_of
from narm_core.summary.confounders import Confounder, Rivals
from narm_core.summary.levels import standardised
from narm_core.templates.question import two_values
from narm_core.terms.trends import clipped, outer_terms, scale_of

_STRATA_SHOWN = 6
_POINTS_OF_A_LINE = 13
_LUCK_OF_A_CHOICE = 0.3
"""In standard errors: what fitting a bound or a set to the outcome adds to an effect."""


class Adjusted(NamedTuple):
    """The figures among rows alike in some columns."""

    columns: tuple[str, ...]
    estimates: Estimates


class Stratum(NamedTuple):
    """The outcome's level at one level of a column: NaN where there is no row."""

    label: str
    inside_rows: int
    inside: float
    rest_rows: int
    rest: float


class Effect:
    """Of a rule whose counts are those of the analysis' table."""

    def __init__(self, analysis: Analysis, rule: Rule, rivals: Callable[[], Rivals | None]) -> None:
        self.analysis, self.rule, self._rivals = analysis, rule, rivals
        self.is_amount = analysis.is_amount(rule)
        """Whether it is about a number as a whole, and not about Then as written."""
        self._conditions = conditions_of(rule.antecedent)

    @property
    def outcome(self) -> Outcome:
        return self.analysis.outcome(self.rule.consequent, self.is_amount)

    @property
    def rows(self) -> RuleRows:
        """Not kept, since there may be many effects on a long table."""
        return rule_rows(self.analysis.table, *self.rule.key)

    @unlocked_property
    def size_of_group(self) -> int:
        """The rows that meet If and take part: not those of a third arm, or with no weight."""
        if self.analysis.is_plain:
            return self.rule.counts.antecedent
        return int(np.count_nonzero(self.rows.antecedent & self.outcome.known))

    @property
    def is_counted(self) -> bool:
        """Whether its four counts give its levels."""
        return self.analysis.is_plain and not self.is_amount

    @unlocked_property
    def levels(self) -> tuple[float, float]:
        """The outcome's rate or mean in the rule's rows, and in the others. Never adjusted."""
        if self.is_counted:
            rows, inside, hits, both, _ = self.rule.counts
            rest = rows - inside
            return both / inside if inside else nan, (hits - both) / rest if rest else nan
        return self._levels_of(self.outcome)

    @unlocked_property
    def adjusted_levels(self) -> tuple[float, float]:
        """What all the rows would have if they met If, and if they did not, among rows alike."""
        known, group, _ = self.rows
        term, settings = group[None], np.array([[1.0], [0.0]])
        inside, rest = standardised(
            self.analysis, self.outcome.on(known), term, settings, self.beside
        )
        return inside, rest

    def _levels_of(self, outcome: Outcome) -> tuple[float, float]:
        known, group, _ = self.rows
        return outcome.level(group), outcome.level(known & ~group)

    @unlocked_property
    def estimates(self) -> Estimates:
        """Crude: If against the other rows. The first leads."""
        return self._estimates_of(self.is_amount)

    def _estimates_of(self, as_amount: bool, beside: tuple[str, ...] = ()) -> Estimates:
        analysis, counts = self.analysis, self.rule.counts
        is_counted = analysis.is_plain and not (as_amount or beside)
        if is_counted and analysis.dependence.is_absent and 0 < counts.antecedent < counts.rows:
            risks = risks_of(Contingency(*counts[:4]))
            found = {measure: risks[measure.key] for measure in RISK_MEASURES}
        else:
            outcome, (known, group, _) = (
                analysis.outcome(self.rule.consequent, as_amount),
                self.rows,
            )
            found = estimates_of(analysis, outcome, known, group, self._conditions, beside)
        if analysis.question.compare is not None:
            return found
        # Only the figure that was tested had to pass a bar.
        was_tested = bool(beside) == bool(self.beside)
        return {m: self._selected(m, found[m], self._luck, was_tested) for m in found}

    @property
    def _luck(self) -> float:
        """A gradual rule's cut was chosen without the outcome, and a label offers no choice."""
        if self.rule.trend is not None:
            return 0.0
        sizes = (
            len(set(c.bounds) - {None}) if c.bounds else len(c.labels) > 1
            for c in self._conditions
            if not two_values(self.analysis.table.column(c.column))
        )
        return float(_LUCK_OF_A_CHOICE * (sum(sizes) + len(self._conditions) - 1) ** 0.5)

    def _selected(
        self, measure: Measure, estimate: Estimate, luck: float, was_tested: bool = True
    ) -> Estimate:
        """The interval of a rule that was searched for allows for the search."""
        if (evidence := self.rule.evidence) is None or evidence.margin is None:
            return estimate
        margin = evidence.margin if was_tested else np.inf
        if measure.form != "ratio":
            return estimate.selected(margin, luck)
        return estimate.log().selected(margin, luck).exp()._replace(value=estimate.value)

    @unlocked_property
    def is_of_a_number(self) -> bool:
        """Whether Then is about one numeric column, which has means as well as rates."""
        question, (first, *others) = self.analysis.question, conditions_of(self.rule.consequent)
        is_number = first.wanted_type == "numeric" and first.bounds is not None
        is_one = all(other.column == first.column for other in others)
        return is_number and is_one and question.kind is None

    @unlocked_property
    def means(self) -> tuple[float, float] | None:
        if not self.is_of_a_number:
            return None
        return self._levels_of(self.analysis.outcome(self.rule.consequent, True))

    @unlocked_property
    def medians(self) -> tuple[float, float] | None:
        if not self.is_of_a_number:
            return None
        outcome, (known, group, _) = self.analysis.outcome(self.rule.consequent, True), self.rows
        return _median(outcome, group), _median(outcome, known & ~group)

    def every_estimate(self, beside: tuple[str, ...] = ()) -> Estimates:
        """Of a number, those of Then as written and those of its mean."""
        own = self.adjusted_for(beside).estimates if beside else self.estimates
        if not self.is_of_a_number:
            return own
        other = self._estimates_of(not self.is_amount, beside)
        return other | own if self.is_amount else own | other

    @property
    def beside(self) -> tuple[str, ...]:
        """The columns that the question adjusts for, and those that the verdict holds constant."""
        held = self.rule.evidence.beside if self.rule.evidence else ()
        names = self.analysis.table.by_name
        return (*self.analysis.question.adjust, *(name for name in held if name in names))

    @unlocked_property
    def adjusted(self) -> Adjusted | None:
        return self.adjusted_for(self.beside) if self.beside and not self.contrast else None

    def adjusted_for(self, columns: tuple[str, ...]) -> Adjusted:
        if columns == self.beside and (known := vars(self).get("adjusted")):
            return Adjusted(*known)
        return Adjusted(columns, self._estimates_of(self.is_amount, columns))

    @unlocked_property
    def slope(self) -> Estimate | None:
        """Of a gradual rule: the change for each step of its column, among rows alike in `beside`.

        It is the outcome's `slope` measure.
        """
        if (trend := self.rule.trend) is None:
            return None
        column = scale_of(self.analysis.table, trend)
        outcome = self.outcome.on(column.known)
        for name in self.beside:
            outcome = outcome.on(self.analysis.table.column(name).known)
        held = outer_terms(column, trend) if trend.turns else ()
        term = clipped(column, trend.low, trend.high)
        whole = self.analysis.coefficient(outcome, term, self._conditions, self.beside, held)
        step = whole.times(trend.per / (trend.high - trend.low))
        return self._selected(outcome.slope, step if outcome.is_linear else step.exp(), 0.0)

    @unlocked_property
    def line(self) -> list[tuple[float, float]]:
        """Of a gradual rule: values from its low end to its high end, with the level expected."""
        if (trend := self.rule.trend) is None:
            return []
        column = scale_of(self.analysis.table, trend)
        outer = outer_terms(column, trend) if trend.turns else []
        terms = np.array([clipped(column, trend.low, trend.high), *outer])
        settings = np.zeros((_POINTS_OF_A_LINE, len(terms)))
        settings[:, 0] = np.linspace(0, 1, _POINTS_OF_A_LINE)
        if outer and column.extent[0] < trend.low:
            settings[:, 1] = 1
        outcome = self.outcome.on(column.known)
        levels = standardised(self.analysis, outcome, terms, settings, self.beside)
        return list(
            zip(np.linspace(trend.low, trend.high, len(levels)).tolist(), levels, strict=True)
        )

    @unlocked_property
    def confounder(self) -> Confounder | None:
        counts = self.rule.counts
        if (
            self.contrast
            or not 0 < counts.antecedent < counts.rows
            or self.beside != self.analysis.question.adjust
        ):
            return None
        if (rivals := self._rivals()) is None:
            return None
        reading = Reading(self.rule.consequent, self.is_amount)
        own = columns_of(self.rule.antecedent)
        return rivals.confounder(reading, *rivals.term_of(self.rule), own)

    @unlocked_property
    def without_confounder(self) -> Adjusted | None:
        return self.confounder and self.adjusted_for((*self.beside, self.confounder.column))

    @unlocked_property
    def contrast(self) -> Contrast | None:
        """Where the question compares a treatment."""
        if self.analysis.question.compare is None:
            return None
        outcome, (known, group, _) = self.outcome, self.rows
        inside, rest = (arms_in(self.analysis, outcome, rows) for rows in (group, known & ~group))
        return Contrast(inside, rest, outcome.difference)

    @property
    def measure(self) -> Measure:
        """What `size` is."""
        if self.is_counted:
            return RISK_MEASURES[0]
        return self.contrast.measure if self.contrast else self.outcome.lead

    def size(self, adjusted: Adjusted | None = None) -> Estimate:
        """The one figure that says by how much: crude, unless `adjusted` is given."""
        if self.contrast:
            return self._selected(self.measure, self.contrast.gap, self._luck)
        return (adjusted or self).estimates[self.measure]

    def figure(self, name: str) -> float:
        """For sorting by "level", "size" or "adjusted", by the quickest way."""
        if self.contrast:
            return (self.contrast.effects[0] if name == "level" else self.size()).value
        if name == "adjusted":
            return self.size(self.adjusted).value if self.adjusted else nan
        inside, rest = self.levels
        if name == "level" or self.measure.form != "ratio":
            return inside if name == "level" else inside - rest
        return (inside / rest if rest else np.inf) if self.is_counted else self.size().value

    def complete(self) -> "Effect":
        """Work out every figure now, so that reading them later takes no time."""
        _ = self.levels, self.estimates, self.adjusted, self.without_confounder
        _ = self.means, self.medians, self.slope, self.line, self.adjusted and self.adjusted_levels
        return self

    @property
    def columns_to_stratify(self) -> tuple[str, ...]:
        """Those along which the rule is worth seeing level by level."""
        if self.confounder:
            return *self.analysis.question.adjust, self.confounder.column
        return () if self.contrast else self.beside[: len(self.analysis.question.adjust) + 1]

    def strata(self, name: str) -> list[Stratum]:
        """The rule at each level of a column that has rows."""
        outcome, (known, group, _) = self.outcome, self.rows
        known = known & outcome.known
        bands = bands_of(self.analysis.column(name).take(known), _STRATA_SHOWN)
        of_row, strata = np.full(len(known), -1), []
        of_row[known] = bands.of_row
        for number, label in enumerate(bands.labels):
            inside, rest = ((of_row == number) & side for side in (group, ~group))
            sizes = int(np.count_nonzero(inside)), int(np.count_nonzero(rest))
            strata.append(
                Stratum(label, sizes[0], outcome.level(inside), sizes[1], outcome.level(rest))
            )
        return strata


def _median(outcome: Outcome, rows: np.ndarray) -> float:
    at = np.flatnonzero(rows & outcome.known)
    if not len(at):
        return nan
    if not outcome.is_weighted:
        return float(np.median(outcome.values[at], overwrite_input=True))
    weights = outcome.weights[at]
    return float(np.quantile(outcome.values[at], 0.5, method="inverted_cdf", weights=weights))
