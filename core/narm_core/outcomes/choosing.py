"""The outcome that a question asks about."""

import numpy as np

from narm_core.arrays import Floats, Mask
from narm_core.outcomes.count import Count
from narm_core.outcomes.mean import Mean
from narm_core.outcomes.outcome import Outcome
from narm_core.outcomes.rate import Rate
from narm_core.outcomes.time_to_event import TimeToEvent
from narm_core.rules.matching import rule_rows
from narm_core.rules.rule import EVERY_ROW, Side, columns_of
from narm_core.rules.text import side_text, times_of
from narm_core.stats.binning import roundest
from narm_core.table.formatting import format_number
from narm_core.table.table import Table
from narm_core.templates.question import arms_of, follow_up_of, weight_column
from narm_core.templates.scheme import Question

_HORIZON_SHARES = (0.4, 0.5, 0.7)
"""Of the rows: a level is given near the median follow-up, while enough are still at risk."""


def outcome_of(table: Table, question: Question, then: Side, as_amount: bool) -> Outcome:
    """`as_amount` takes Then's one column as a whole, whatever the bounds."""
    known, _, hits = rule_rows(table, EVERY_ROW, then)
    name, values = (
        side_text(then, times_of(table.select(columns_of(then)))),
        hits.astype(np.float64),
    )
    amount = table.column(columns_of(then)[0])
    if as_amount:
        name, values = amount.name, np.where(known, amount.values, 0.0)
    for column in map(table.column, question.columns):
        known = known & column.known if column.missing else known
    if question.compare is not None:
        known = known & arms_of(table, question).known
    if question.exposure is not None:
        exposure = np.nan_to_num(table.column(question.exposure).values)
        weights = _weights(table, question, known & (exposure > 0))
        return Count(then, f"{name} per {question.exposure}", values, weights, exposure)
    weights = _weights(table, question, known)
    if question.follow_up is not None:
        lengths, unit = follow_up_of(table, question)
        low, middle, high = np.quantile(lengths[known] if known.any() else 0, _HORIZON_SHARES)
        horizon = roundest(float(middle), max(float(low), 1e-9), float(high))
        times, places = np.unique(np.nan_to_num(lengths), return_inverse=True)
        words = f"by {unit.format(format_number(horizon))}"
        return TimeToEvent(then, name, values, weights, times, places, horizon, words)
    if as_amount:
        return Mean(then, name, values, weights, timed=amount if amount.is_time else None)
    return Rate(then, name, values, weights)


def _weights(table: Table, question: Question, known: Mask) -> Floats:
    if (column := weight_column(table, question)) is None:
        return known.astype(np.float64)
    weights: Floats = np.nan_to_num(column.values) * known
    return weights * float(np.count_nonzero(weights) / (weights.sum() or 1.0))
