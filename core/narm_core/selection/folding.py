"""Whether a rule belongs under a better one that says the same."""

from collections.abc import Sequence
from math import asin, pi, sqrt
from typing import NamedTuple

from narm_core.counting.rowsets import contingency
from narm_core.rules.rule import Rule
from narm_core.selection.overlap import (
    Coverage,
    correlation,
    is_explained_by,
    is_near_copy,
    is_turned_round,
)
from narm_core.stats.contingency import Contingency

_SAME_THING = 0.8


class Candidate(NamedTuple):
    """A rule that may be listed."""

    rule: Rule
    coverage: Coverage
    is_class: bool
    """Whether its conclusion is a class rather than a range."""
    tier: int
    """Every rule of a lower tier is listed before it."""
    target: object = None
    """Rules with one target were each tested for adding to those before."""
    place: int = 0
    """Among the rules of its target."""
    added: float = 0.0
    """The share of its target's variance that the rule in this place adds."""
    new: float = 1.0
    """The part of what it explains that the earlier rules of its target do not."""
    alone: float = 0.0
    """The share of its target's variance that it explains by itself; 0 if that is not known."""
    is_suspect: bool = False
    """Whether it looks like a definition."""

    @property
    def table(self) -> Contingency:
        """The counts that it is ranked by.

        A gradual rule's cut is only for show. It gets the counts that its correlation would give
        to a cut in the middle (Sheppard's formula), so that it ranks beside groups on one scale.
        """
        table = self.coverage.table
        if not (self.rule.trend and self.alone):
            return table
        rows, correlation = table.rows, sqrt(min(self.alone, 1.0))
        outcome = table.outcome if self.is_class else rows / 2
        phi = correlation * sqrt(2 / pi) if self.is_class else asin(correlation) * 2 / pi
        group = table.group if self.is_class else rows / 2
        spread = sqrt(group * (rows - group) * outcome * (rows - outcome))
        return Contingency(
            rows, group, outcome, min(group, outcome, (group * outcome + phi * spread) / rows)
        )

    @property
    def is_best_of_class(self) -> bool:
        return self.is_class and self.place == 0


def belongs_under(rule: Candidate, leader: Candidate) -> bool:
    mine, theirs = rule.coverage, leader.coverage
    if rule.target is not None and rule.target == leader.target:
        return False
    if mine.then_columns == theirs.then_columns:
        if rule.is_best_of_class and mine.key[1] != theirs.key[1]:
            return False
        return is_near_copy(mine, theirs) or is_explained_by(mine, theirs.left)
    is_as_short = len(theirs.if_columns) <= len(mine.if_columns)
    if rule.is_best_of_class and is_as_short and not leader.is_class:
        # A class keeps its rule rather than vanish under a range that says no more.
        return False
    if not set(mine.then_columns).isdisjoint(theirs.if_columns):
        return is_turned_round(mine, theirs) or is_near_copy(mine, theirs)
    # A column that the leader does not speak of is news, unless it is the same thing renamed.
    return is_near_copy(mine, theirs, _SAME_THING)


def nearest(rule: Candidate, leaders: Sequence[Candidate]) -> int | None:
    """The place of the leader about the same columns whose If is most like its own, or unlike."""
    mine = rule.coverage
    likeness = {
        place: abs(correlation(*contingency(mine.known & c.known, mine.left, c.left)))
        for place, c in enumerate(leader.coverage for leader in leaders)
        if c.then_columns == mine.then_columns
    }
    return max(likeness, key=likeness.__getitem__, default=None)
