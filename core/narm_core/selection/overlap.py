"""Whether one rule only repeats another: as a near copy, a mirror image or a fragment."""

from functools import cached_property
from math import sqrt
from operator import sub

from narm_core.counting.rowsets import RowSet, RowSets, contingency
from narm_core.rules.rule import RuleKey, columns_of, conditions_of
from narm_core.stats.contingency import Contingency, likelihood_ratio

_NEARLY_THE_SAME = 0.49
"""For the product of two correlations: that of the Ifs and that of the Thens."""
_MUCH_THE_SAME = 0.5
_NATS_LEFT = 12.0
_SHARE_LEFT = 0.12


class Coverage:
    """The rows of the sample that a rule speaks of."""

    def __init__(self, key: RuleKey, sets: RowSets) -> None:
        antecedent, consequent = key
        self.key = key
        self.sets = sets
        self.if_columns = columns_of(antecedent)
        self.then_columns = columns_of(consequent)
        self.known = sets.known(antecedent, consequent)
        self.left = sets.of_side(antecedent) & self.known
        self.right = sets.of_side(consequent) & self.known
        self.table = contingency(self.known, self.left, self.right)

    @cached_property
    def strength(self) -> float:
        return likelihood_ratio(self.table)

    def rows_of(self, column: str) -> RowSet:
        conditions = conditions_of(self.key[0] + self.key[1])
        return self.sets.of_condition(next(c for c in conditions if c.column == column))


def correlation(rows: float, one: float, other: float, both: float) -> float:
    """The phi coefficient of two sets of rows: 1 if they are the same, -1 if they are opposites."""
    spread = one * (rows - one) * other * (rows - other)
    return (both * rows - one * other) / sqrt(spread) if spread > 0 else 0.0


def is_near_copy(
    rule: Coverage, leader: Coverage, least_for_then: float = _NEARLY_THE_SAME
) -> bool:
    """Side by side the same rows, or the opposite ones; in the same direction or turned round."""
    if rule.known == leader.known:
        rows, mine, theirs = rule.table.rows, rule.table, leader.table
    else:
        known = rule.known & leader.known
        rows = known.bit_count()
        mine, theirs = (contingency(known, r.left, r.right) for r in (rule, leader))
    if 2 * rows < rule.table.rows:
        return False
    sides = (leader.left, theirs.group), (leader.right, theirs.outcome)
    for (for_if, if_size), (for_then, then_size) in (sides, sides[::-1]):
        thens = correlation(rows, mine.outcome, then_size, (rule.right & for_then).bit_count())
        if abs(thens) >= least_for_then:
            ifs = correlation(rows, mine.group, if_size, (rule.left & for_if).bit_count())
            if ifs * thens >= _NEARLY_THE_SAME:
                return True
    return False


def is_explained_by(rule: Coverage, leading_rows: RowSet) -> bool:
    """Whether its link fades once the rows inside and outside another If are taken apart."""
    inside = contingency(rule.known & leading_rows, rule.left, rule.right)
    outside = Contingency(*map(sub, rule.table, inside))
    left_over = likelihood_ratio(inside) + likelihood_ratio(outside)
    return left_over < min(max(_NATS_LEFT, _SHARE_LEFT * rule.strength), rule.strength / 2)


def is_turned_round(rule: Coverage, leader: Coverage) -> bool:
    """Whether it is the leader, or a piece of it, with a condition of If put in Then."""
    mine, theirs = rule.then_columns[0], leader.then_columns[0]
    if mine not in leader.if_columns or theirs not in rule.if_columns:
        return False
    known = rule.known & leader.known
    return is_explained_by(rule, leader.left) or all(
        abs(correlation(*contingency(known, rule.rows_of(name), leader.rows_of(name))))
        >= _MUCH_THE_SAME
        for name in (mine, theirs)
    )
