"""Folding rules that repeat one another under the best of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from narm_core.rules.rule import Rule, Side
from narm_core.selection.overlap import (
    Coverage,
    is_explained_by,
    is_near_copy,
    is_turned_round,
)
from narm_core.stopping import Stop
from narm_core.view.contingency import Contingency, likelihood_ratio
from narm_core.view.rowsets import RowSet

CONDITION_COST = 0.93
"""A condition must add about 7% to a rule's evidence to be worth the reading."""
SELDOM_RIGHT = 1 / 3

_BROADER = 1.02
_AS_GOOD = 0.9
_CLASS_FIRST = 1.15
_SURER_FIRST = 0.3
_TIE_BREAK = 1e-3
_SAME_THING = 0.8


@dataclass(frozen=True, eq=False)
class Candidate:
    """A supported rule."""

    rule: Rule
    coverage: Coverage
    is_class: bool
    """Whether its conclusion is a class rather than a range."""

    @cached_property
    def table(self) -> Contingency:
        return Contingency(*self.rule.counts[:4])

    @cached_property
    def merit(self) -> float:
        length = len(self.coverage.if_columns)
        preference = _CLASS_FIRST if self.predicts_a_class else 1.0
        # A rule ties with its own negation; the rarer conclusion says more.
        preference -= _TIE_BREAK * self.table.rate
        return likelihood_ratio(self.table) * CONDITION_COST**length * preference

    @property
    def predicts_a_class(self) -> bool:
        return self.is_class and self.table.confidence >= SELDOM_RIGHT

    @property
    def precedence(self) -> float:
        """A rule and its mirror images about tie in merit, so the one that is surer leads."""
        certainty = (self.table.confidence - self.table.rate) / (1 - self.table.rate)
        return self.merit * (1 + _SURER_FIRST * certainty)


@dataclass(eq=False)
class Family:
    leader: Candidate
    is_kept: bool
    """Whether it is a class's best or broadest rule."""
    members: list[Candidate] = field(default_factory=list)
    covered: RowSet = 0
    """The If rows of the leader and of the better leaders with the same Then."""


def repeats(rule: Coverage, leader: Coverage) -> bool:
    """For two rules about the same columns in Then."""
    return is_near_copy(rule, leader) or is_explained_by(rule, leader.left)


def fold_within(candidates: Iterable[Candidate], is_target: bool) -> list[Family]:
    """The families among rules with the same columns in Then, best first.

    Where the user asked about those columns, no class loses its best or its broadest rule.
    """
    ordered = sorted(candidates, key=lambda candidate: -candidate.merit)
    kept = _best_and_broadest(ordered, is_target)
    families: list[Family] = []
    covered: dict[Side, RowSet] = {}
    for candidate in ordered:
        coverage, then = candidate.coverage, candidate.rule.consequent
        home = None if is_target and candidate in kept else _home_among(families, coverage)
        if home is not None:
            home.members.append(candidate)
        else:
            covered[then] = covered.get(then, 0) | coverage.left
            families.append(Family(candidate, candidate in kept, covered=covered[then]))
    return families


def _home_among(families: Sequence[Family], coverage: Coverage) -> Family | None:
    alone = (f for f in families if repeats(coverage, f.leader.coverage))
    together = (
        family
        for family in families
        if family.covered != family.leader.coverage.left
        and not _is_counterpart(coverage, family.leader.coverage)
        and is_explained_by(coverage, family.covered)
    )
    return next(alone, None) or next(together, None)


def _is_counterpart(rule: Coverage, leader: Coverage) -> bool:
    """Another class drawn on the same columns, like the other colour of a checkerboard."""
    return rule.key[1] != leader.key[1] and set(rule.if_columns) >= set(leader.if_columns)


def _best_and_broadest(ordered: Sequence[Candidate], with_broadest: bool) -> set[Candidate]:
    by_class: dict[Side, list[Candidate]] = {}
    for candidate in ordered:
        if candidate.is_class:
            by_class.setdefault(candidate.rule.consequent, []).append(candidate)
    kept = {rules[0] for rules in by_class.values()}
    for rules in by_class.values() if with_broadest else ():
        most = max(rule.table.excess for rule in rules)
        kept.add(next(rule for rule in rules if rule.table.excess * _BROADER >= most))
    return kept


def fold_across(
    families: Iterable[Family], is_target: bool, most: int, stop: Stop | None
) -> list[Family]:
    """Join families with different columns in Then, until there are `most` or a stop."""
    joined: list[Family] = []
    for family in sorted(families, key=lambda family: -family.leader.precedence):
        is_safe = is_target and family.is_kept
        if (len(joined) >= most and not is_safe) or (stop is not None and stop.requested):
            continue
        home = None if is_safe else next((h for h in joined if _belongs(family, h.leader)), None)
        if home is None:
            joined.append(Family(family.leader, family.is_kept, list(family.members)))
        else:
            home.members += [family.leader, *family.members]
    return joined


def _belongs(family: Family, leader: Candidate) -> bool:
    mine, theirs = family.leader.coverage, leader.coverage
    if mine.then_columns == theirs.then_columns:
        return False
    if family.leader.predicts_a_class and len(theirs.if_columns) <= len(mine.if_columns):
        # A class keeps its rules rather than vanish under a range that says no more.
        if not leader.is_class:
            return False
        # Where any of several classes follows from the others, the data cannot say which to ask.
        is_rotation = len(mine.if_columns) > 1 and mine.then_columns[0] in theirs.if_columns
        if is_rotation and family.is_kept and family.leader.merit >= _AS_GOOD * leader.merit:
            return False
    if not set(mine.then_columns).isdisjoint(theirs.if_columns):
        return is_turned_round(mine, theirs) or is_near_copy(mine, theirs)
    # A column that the leader does not speak of is news, unless it is the same thing renamed.
    return is_near_copy(mine, theirs, _SAME_THING)
