"""What the rules lead one to expect of a row, whether or not its outcome is known.

Rules overlap, so their rates cannot simply be read off. A row's expected value is a regression on
which of the rules it meets: linear for a mean, logistic for a rate.
"""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from narm_core.answer.levels import spaced_rows, times
from narm_core.answer.outcome import Outcome
from narm_core.answer.regression import Link, coefficients, expected_from
from narm_core.arrays import Floats
from narm_core.rules.matching import side_rows
from narm_core.rules.rule import Rule, Side, columns_of
from narm_core.table.table import Table
from narm_core.templates.scheme import Scheme

MOST_RULES = 40
_MOST_OUTCOMES = 12
_MOST_ROWS = 200_000
_RIDGE = 1.0
_LARGEST_WEIGHT = 1e300


class Model(Struct, frozen=True, omit_defaults=True):
    """It goes with a list of rules, which it names by their positions from 0."""

    outcome: int
    """The rule whose Then is predicted."""
    is_mean: bool
    intercept: float
    rules: tuple[int, ...]
    weights: tuple[float, ...]
    unit: float = 1.0
    """Of the intercept and the weights. It is 1 unless their sums could pass the largest float."""

    def fits(self, count: int) -> bool:
        """Whether it can go with a list of so many rules."""
        named = (self.outcome, *self.rules)
        return len(self.rules) == len(self.weights) and all(0 <= at < count for at in named)

    def outcome_among(self, rules: Sequence[Rule]) -> Outcome:
        return Outcome(rules[self.outcome].consequent, self.is_mean)

    def expected(self, table: Table, rules: Sequence[Rule]) -> Floats:
        """A row with an empty cell in a rule's If does not meet that rule."""
        predictor = np.full(table.rows, self.intercept)
        for position, weight in zip(self.rules, self.weights, strict=True):
            predictor += weight * side_rows(table, rules[position].antecedent)
        return times(expected_from(predictor, _link(self.is_mean)), self.unit)


def _link(is_mean: bool) -> Link:
    return "identity" if is_mean else "logit"


def fit_model(
    table: Table, rules: Sequence[Rule], position: int, is_mean: bool, values: Floats
) -> Model:
    """From the first rules that are believed; if none is, from the first rules."""
    believed = [n for n, rule in enumerate(rules) if is_supported(rule)] or range(len(rules))
    distinct: dict[Side, int] = {}
    for number in believed:
        if len(distinct) < MOST_RULES:
            distinct.setdefault(rules[number].antecedent, number)
    rows = spaced_rows(~np.isnan(values), _MOST_ROWS)
    design = np.array([np.ones(len(rows)), *(side_rows(table, side)[rows] for side in distinct)])
    largest = float(np.abs(values[rows]).max(initial=0)) or 1.0
    unit = max(1.0, largest / _LARGEST_WEIGHT)
    found = largest / unit * coefficients(design, values[rows] / largest, _link(is_mean), _RIDGE)
    intercept, *weights = found.tolist()
    return Model(position, is_mean, intercept, tuple(distinct.values()), tuple(weights), unit)


def is_supported(rule: Rule) -> bool:
    return rule.evidence is not None and rule.evidence.verdict == "supported"


def models_for(table: Table, scheme: Scheme, rules: Sequence[Rule]) -> list[Model]:
    """One for each value that the rules conclude, or one for the mean, if they share a column.

    The groups in which a treatment works say nothing of what to expect, and have none.
    """
    concluded = {columns_of(rule.consequent) for rule in rules}
    if [len(names) for names in concluded] != [1] or scheme.question.compare is not None:
        return []
    column = table.column(columns_of(rules[0].consequent)[0])
    is_mean = column.type == "numeric" and scheme.column(column.name).fixed is None
    firsts: dict[Side, int] = {}
    for position, rule in enumerate(rules):
        firsts.setdefault(rule.consequent, position)
    is_nominal = column.type == "categorical" and np.count_nonzero(column.label_counts) > 2
    return [
        fit_model(table, rules, position, is_mean, Outcome(then, is_mean).values(table))
        for then, position in list(firsts.items())[: _MOST_OUTCOMES if is_nominal else 1]
    ]
