"""The three template objectives, and the order of the rules that miss a threshold."""

from typing import NamedTuple

from narm_core.compiling.kernel import inline_kernel
from narm_core.rules.thresholds import ROUNDING_SLACK

OBJECTIVES = ("gain", "quantminer", "leverage")
GAIN, QUANTMINER, LEVERAGE = range(3)

FAILING = -1.0
"""A fitness is above this exactly if its rule meets both thresholds."""
_UNSUPPORTED = -3.0


class Goal(NamedTuple):
    objective: int
    min_rows: int
    min_confidence: float
    rows: int
    """The rows that the rule is judged on."""
    total: int


@inline_kernel
def rate(goal: Goal, antecedent: int, consequent: int, both: int, narrowness: float) -> float:
    """A rule's fitness; `narrowness` is the product of its intervals' `interval_factor`.

    A rule that lacks confidence ranks below all that meet the thresholds, and one that lacks
    support lower still; each ranks higher the nearer it comes.
    """
    if both < goal.min_rows:
        return _UNSUPPORTED + both / goal.min_rows
    surplus = (both - goal.min_confidence * antecedent) / goal.total
    if both < goal.min_confidence * antecedent * ROUNDING_SLACK:
        return FAILING + surplus
    if goal.objective == LEVERAGE:
        return leverage(goal, antecedent, consequent, both)
    return max(surplus, 0.0) * narrowness


@inline_kernel
def leverage(goal: Goal, antecedent: int, consequent: int, both: int) -> float:
    return (both - antecedent * consequent / goal.rows) / goal.total


@inline_kernel
def interval_factor(objective: int, width: float, share: float) -> float:
    """From an interval's width as a part of the range, and its share of the known rows."""
    return (1.0 - width) * (1.0 - share) if objective == QUANTMINER else 1.0 - width
