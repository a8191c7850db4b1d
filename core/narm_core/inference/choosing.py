"""The outcome that a question asks about."""

import numpy as np

from narm_core.outcomes.mean import Mean
from narm_core.outcomes.outcome import Outcome
from narm_core.outcomes.rate import Rate
from narm_core.rules.matching import rule_rows
from narm_core.rules.rule import EVERY_ROW, Side, columns_of
from narm_core.rules.text import side_text, times_of
from narm_core.table.table import Table
from narm_core.templates.question import arms_of, companion_of, weight_column
from narm_core.templates.scheme import Question


def outcome_of(table: Table, question: Question, then: Side, as_amount: bool) -> Outcome:
    """`as_amount` takes Then's one column as a whole, whatever the bounds."""
    known, _, hits = rule_rows(table, EVERY_ROW, then)
    for column in map(table.column, question.columns):
        known = known & column.known if column.missing else known
    if question.compare is not None:
        known = known & arms_of(table, question).known
    if companion := companion_of(table, question):
        known = known & companion.usable
    weights = known.astype(np.float64)
    if weight := weight_column(table, question):
        weights *= np.nan_to_num(weight.values)
        weights *= np.count_nonzero(weights) / (weights.sum() or 1.0)
    plain: Outcome
    if as_amount:
        amount = table.column(columns_of(then)[0])
        values = np.where(amount.known, amount.values, 0.0)
        plain = Mean(then, amount.name, values, weights, timed=amount if amount.is_time else None)
    else:
        name = side_text(then, times_of(table.select(columns_of(then))))
        plain = Rate(then, name, hits.astype(np.float64), weights)
    return companion.kind.of(plain, companion) if companion else plain
