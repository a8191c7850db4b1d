"""The template objectives, and the order of the rules that miss a threshold."""

from typing import NamedTuple

from narm_core.algorithms.weighted import CODES, NO_TERMS, Terms, compressed, weighted_sum
from narm_core.compiling.kernel import inline_kernel
from narm_core.rules.thresholds import ROUNDING_SLACK

OBJECTIVES = ("gain", "quantminer", "leverage")
GAIN, QUANTMINER, LEVERAGE, WEIGHTED = range(4)

FAILING = -1.0
"""A fitness is above this exactly if its rule meets both thresholds."""
_UNSUPPORTED = -3.0
_WITHOUT_THEN = {CODES[name] for name in ("support", "confidence", "coverage", "if_only_support")}


class Goal(NamedTuple):
    objective: int
    min_rows: int
    min_confidence: float
    rows: int
    """The rows that the rule is judged on."""
    total: int
    terms: Terms = NO_TERMS
    """Of a WEIGHTED objective."""

    @property
    def needs_consequent(self) -> bool:
        """Whether it asks how many rows meet Then."""
        if self.objective == WEIGHTED:
            return not set(self.terms.codes.tolist()) <= _WITHOUT_THEN
        return self.objective == LEVERAGE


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
    if goal.objective == WEIGHTED:
        value = weighted_sum(goal.terms, goal.rows, antecedent, consequent, both, goal.total)
        return compressed(value)
    return max(surplus, 0.0) * narrowness


@inline_kernel
def leverage(goal: Goal, antecedent: int, consequent: int, both: int) -> float:
    return (both - antecedent * consequent / goal.rows) / goal.total


@inline_kernel
def interval_factor(objective: int, width: float, share: float) -> float:
    """From an interval's width as a part of the range, and its share of the known rows."""
    return (1.0 - width) * (1.0 - share) if objective == QUANTMINER else 1.0 - width
