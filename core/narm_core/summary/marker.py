"""A rule with one bound on a number, taken as a diagnostic test for its Then."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from narm_core.inference.analysis import Analysis
from narm_core.outcomes.outcome import Outcome
from narm_core.rules.rule import Rule, conditions_of
from narm_core.rules.text import condition_text, name_in, percent
from narm_core.stats.binning import dense
from narm_core.stats.estimates import Estimate
from narm_core.stats.roc import Accuracy, Roc, accuracy_of, roc_of
from narm_core.summary.figures import UNKNOWN, Figure
from narm_core.templates.question import two_values

AREA = "Area under the ROC curve"
_CURVES: WeakKeyDictionary[Outcome, tuple[tuple[str, int], Roc]] = WeakKeyDictionary()
"""The latest of each outcome, since dragging a bound leaves the curve as it is."""


class MarkerLine(NamedTuple):
    label: str
    figure: Figure
    meaning: str
    counts: str = ""
    """Such as "56 of 109", unless the rows are weighted."""


class Marker(NamedTuple):
    """Its figures are never adjusted, and take the bound as given."""

    name: str
    bound: str
    outcome: str
    roc: Roc
    accuracy: Accuracy
    cells: tuple[int, int, int, int]
    """The rows that are true and false positives, and false and true negatives."""
    is_weighted: bool

    @property
    def lines(self) -> list[MarkerLine]:
        (hits, alarms, misses, clear), then, bound = self.cells, self.outcome, self.bound
        shares = (
            ("Sensitivity", f"Of the rows with {then}, those that have {bound}", hits, misses),
            ("Specificity", f"Of the rows without {then}, those that lack {bound}", clear, alarms),
            (
                "Positive predictive value",
                f"Of the rows with {bound}, those that have {then}",
                hits,
                alarms,
            ),
            (
                "Negative predictive value",
                f"Of the rows without {bound}, those that lack {then}",
                clear,
                misses,
            ),
        )
        area = self.roc.area
        interval = f"{area.low:.3f} to {area.high:.3f}" if area.has_interval else ""
        meaning = f"How well {self.name} ranks the rows: 0.5 is a coin toss, and 1 is perfect"
        lines = [MarkerLine(AREA, Figure(f"{area.value:.3f}", interval), meaning)]
        for (label, meaning, right, wrong), estimate in zip(shares, self.accuracy, strict=True):
            counts = "" if self.is_weighted else f"{right:,} of {right + wrong:,}"
            lines.append(MarkerLine(label, _share(estimate), meaning, counts))
        return lines


def _share(estimate: Estimate) -> Figure:
    if not estimate.has_interval:
        return Figure(UNKNOWN, "")
    value, low, high = map(percent, estimate)
    return Figure(value, f"{low} to {high}")


def marker_of(analysis: Analysis, rule: Rule) -> Marker | None:
    """None unless If is one bound on a number, and Then holds for some rows and not for others."""
    condition, *further = conditions_of(rule.antecedent) or (None,)
    if condition is None or further or (condition.bounds or ()).count(None) != 1:
        return None
    column, question = analysis.table.column(condition.column), analysis.question
    if column.type != "numeric" or question.compare is not None or analysis.is_amount(rule):
        return None
    outcome = analysis.outcome(rule.consequent)
    known = outcome.known & column.known
    is_case = outcome.values[known] > 0
    if not outcome.is_literal or is_case.all() or not is_case.any() or two_values(column):
        return None
    values, weights = column.values[known], outcome.weights[known]
    design = analysis.dependence.design
    units = dense(design.unit_of_row[known]) if design.unit else None
    key = column.name, 1 if condition.bounds and condition.bounds[1] is None else -1
    if (held := _CURVES.get(outcome)) is None or held[0] != key:
        held = _CURVES[outcome] = key, roc_of(key[1] * values, is_case, weights, units)
    is_flagged = condition.meets(column, values)
    hits, flagged, cases = (
        int(np.count_nonzero(m)) for m in (is_flagged & is_case, is_flagged, is_case)
    )
    return Marker(
        name_in(analysis.table, column.name),
        condition_text(condition, analysis.table),
        outcome.name,
        held[1],
        accuracy_of(is_flagged, is_case, weights, units),
        (hits, flagged - hits, cases - hits, len(values) - flagged - cases + hits),
        outcome.is_weighted,
    )
