"""What a rule or a run is about: the mean of a numeric column, or the rate of a conclusion."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from narm_core.answer.levels import midranks
from narm_core.arrays import Floats, Mask
from narm_core.conditions import Condition, Interval, Item
from narm_core.rules.matching import rule_rows
from narm_core.rules.rule import Rule, Side, columns_of, conditions_of
from narm_core.rules.text import side_text
from narm_core.table.table import Table
from narm_core.templates.question import two_values
from narm_core.templates.scheme import Scheme
from narm_core.templates.space import Role, Space

EVERY_ROW: Side = ((),)


class Outcome(NamedTuple):
    then: Side
    is_mean: bool = False
    """Whether it is the values of Then's one column, whatever the bounds."""

    @property
    def column(self) -> str:
        return columns_of(self.then)[0]

    @property
    def text(self) -> str:
        return self.column if self.is_mean else side_text(self.then)

    def values(self, table: Table) -> Floats:
        """For each row: its value, or 1 or 0 for whether it meets Then. NaN where not known."""
        if self.is_mean:
            return table.column(self.column).values
        known, _, hits = rule_rows(table, EVERY_ROW, self.then)
        return np.where(known, hits, np.nan)

    def for_testing(self, values: Floats) -> Floats | Mask:
        """Known values as the tests take them: a mask, or ranks, which no far value can sway."""
        return midranks(values) if self.is_mean else values > 0


def numeric_conclusion(then: Side) -> Interval | None:
    """The range, where Then is about one numeric column and nothing else."""
    first, *others = conditions_of(then)
    is_numeric = first.wanted_type == "numeric" and all(c.column == first.column for c in others)
    return Interval(first.column, *first.bounds) if first.bounds and is_numeric else None


def outcome_of(then: Side, scheme: Scheme) -> Outcome:
    """Of a column to explain, a bound that the search chose only stands for high or low values."""
    bounds = numeric_conclusion(then)
    return Outcome(
        then,
        bounds is not None
        and len(conditions_of(then)) == 1
        and (bounds.low is None) != (bounds.high is None)
        and scheme.column(bounds.column).fixed is None
        and scheme.column(bounds.column).placement.position == "right",
    )


def explained_role(space: Space) -> Role | None:
    """The one column that may go in Then, if there is only one."""
    roles = [role for role in space.roles if role.can_right]
    return roles[0] if len(roles) == 1 else None


def outcome_asked(role: Role, rules: Sequence[Rule] = ()) -> Outcome:
    """For a column with labels: the rarer of two; of more, what the first rule concludes."""
    column = role.column
    if role.fixed is not None:
        return Outcome(((role.fixed,),))
    if column.type != "numeric" and rules and not two_values(column):
        return Outcome(rules[0].consequent)
    condition: Condition
    if column.labels:
        rarest = np.where(role.right, column.label_counts, np.inf)[::-1].argmin()
        condition = Item(column.name, column.labels[-1 - int(rarest)])
    else:
        values = column.values[column.known]
        above = values[values > column.extent[0]]
        middle = max(np.quantile(values, 0.5, method="higher"), above.min())
        condition = Interval(column.name, float(middle), None, column.type == "date")
    return Outcome(((condition,),), column.type == "numeric")
