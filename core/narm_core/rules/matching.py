"""Which rows of a table a rule speaks of."""

from functools import reduce
from operator import and_, or_
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Mask
from narm_core.conditions import Condition
from narm_core.rules.rule import Counts, Side, known_columns
from narm_core.table.table import Column, Table


class RuleRows(NamedTuple):
    """The rows a rule is judged on, and those among them that meet each side."""

    known: Mask
    antecedent: Mask
    consequent: Mask


def column_for(table: Table, condition: Condition) -> Column:
    """The condition's column, which must be of the type that the condition was written for."""
    column = table.column(condition.column)
    condition.check(column)
    return column


def condition_rows(table: Table, condition: Condition) -> Mask:
    return condition.rows(column_for(table, condition))


def side_rows(table: Table, side: Side) -> Mask:
    """The rows that meet a side. An alternative with no condition holds everywhere."""
    return reduce(
        or_,
        (
            reduce(and_, (condition_rows(table, condition) for condition in alternative))
            if alternative
            else np.ones(table.rows, bool)
            for alternative in side
        ),
    )


def rule_rows(table: Table, antecedent: Side, consequent: Side) -> RuleRows:
    known = np.ones(table.rows, bool)
    for name in known_columns(antecedent + consequent):
        if (column := table.column(name)).missing:
            known &= column.known
    return RuleRows(
        known, side_rows(table, antecedent) & known, side_rows(table, consequent) & known
    )


def count_rule(table: Table, antecedent: Side, consequent: Side) -> Counts:
    known, left, right = rule_rows(table, antecedent, consequent)
    rows, meeting_left, meeting_right, both = (
        int(np.count_nonzero(mask)) for mask in (known, left, right, left & right)
    )
    return Counts(rows, meeting_left, meeting_right, both, table.rows)
