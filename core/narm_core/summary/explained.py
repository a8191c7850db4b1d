"""How much of an outcome a model can be expected to explain in new rows."""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

import numpy as np

from narm_core.inference.analysis import Analysis
from narm_core.rules.rule import conditions_of
from narm_core.stats.fit import Fit
from narm_core.summary.prediction import Model, Term

_FOR_COLUMNS, _FOR_VALUES = 3.0, 1.5
"""A choice counts as so many fitted numbers for each logarithm of its alternatives, as in Foster
and George's risk inflation criterion (Annals of Statistics 22, 1994)."""
_MOST_VALUES = 20
_LEAST_KEPT = 0.4
"""Of what the terms explain in their own rows. They passed a test, so some of it is real."""


class Explained(NamedTuple):
    share: float
    """R², charged for the choice of the terms."""
    at_most: float
    """R² in the table's own rows."""
    weaker_terms: int
    without: tuple[str, ...] = ()
    """The columns that only restate the outcome. Their rules were not counted."""

    @property
    def is_rough(self) -> bool:
        return self.share < 0.5 * self.at_most


def explained_by(analysis: Analysis, models: Sequence[Model]) -> Explained | None:
    """By Akaike's final prediction error. With columns to adjust for, of what they leave.

    Several models are of the classes of one column.
    """
    table, adjust = analysis.table, analysis.question.adjust
    missed = spread = charged = 0.0
    for model in models:
        outcome = analysis.outcome(model.then, model.as_amount)
        rows = outcome.rows
        if not model.is_comparable or rows < 3:
            return None
        before, after = Fit(outcome).gradient, outcome.values - model.expected(table)
        if adjust:
            fit = analysis.fit(outcome, adjust)
            before = fit.gradient
            after = fit.with_terms([term.values(table) for term in model.terms]).gradient
        numbers = min(_numbers(analysis, model.terms), rows / 2)
        left = float(outcome.weights @ np.square(after))
        missed, spread = missed + left, spread + float(outcome.weights @ np.square(before))
        charged += left * (rows + numbers) / (rows - numbers) * (rows - 1) / (rows + 1)
    if not spread:
        return None
    at_most = max(0.0, 1 - missed / spread)
    weaker = len(
        {(term.side, term.trend) for model in models for term in model.terms if term.is_weaker}
    )
    return Explained(max(1 - charged / spread, _LEAST_KEPT * at_most), at_most, weaker)


def _numbers(analysis: Analysis, terms: Sequence[Term]) -> float:
    """What a model counts for: the choice of its columns, and of each term's bounds or values."""
    choice = log(max(1, sum(role.can_left for role in analysis.space.roles)))
    numbers = 1 + _FOR_COLUMNS * choice
    for term in terms:
        columns = [analysis.table.column(c.column) for c in conditions_of(term.side)]
        sizes = (len(c.labels) or len(np.unique(c.values[: _MOST_VALUES**2])) for c in columns)
        values = sum(log(np.clip(size, 2, _MOST_VALUES) - 1) for size in sizes)
        numbers += _FOR_VALUES * (
            values / (2 if term.trend else 1) + (len(columns) - 1) * choice / 2
        )
    return max(numbers, 1.0 + len(terms))
